import assert from "node:assert/strict";
import { beforeEach, describe, test } from "node:test";
import { deflateSync } from "node:zlib";
import { IDBObjectStore } from "fake-indexeddb";

import {
  DATABASE_NAME,
  DATABASE_VERSION,
  MAX_BROWSING_ENTRIES,
  MAX_WORK_ENTRIES,
} from "../../knnviz/web/transport/database.js";
import { FakeTab, resetProfile, waitUntilIdle } from "./browser_profile.js";

const EDIT = { type: "set_cells", cells: [[1, 0, "a"]] };
const UNDO = { type: "undo" };

let tab;

beforeEach(async () => {
  resetProfile();
  tab = await FakeTab.openPage();
  await tab.receiveWork();
});

function awaitRequest(request) {
  return new Promise((resolve, onerror) => {
    Object.assign(request, { onsuccess: () => resolve(request.result), onerror });
  });
}

async function readStore(name, method = "getAll") {
  const database = await awaitRequest(indexedDB.open(DATABASE_NAME));
  const values = await awaitRequest(database.transaction(name).objectStore(name)[method]());
  database.close();
  return values;
}

const listFileKeys = () => readStore("files", "getAllKeys");
const listTitles = ({ writer }) => writer.workEntries.map(({ title }) => title);
const getEdits = ({ store }) => store.storedSession.snapshots.edits;

async function listStoredEdits() {
  const texts = await readStore("snapshots");
  return texts.map((text) => JSON.parse(text).edits.join()).sort();
}

async function resumeLatestWork() {
  const newTab = await FakeTab.openPage();
  newTab.queue = await newTab.store.resumeEntry(newTab.writer.workEntries[0].id);
  await waitUntilIdle();
  return newTab;
}

function mockQuotaError(mock, storeName) {
  const { put } = IDBObjectStore.prototype;
  return mock.method(IDBObjectStore.prototype, "put", function (...args) {
    if (this.name === storeName) throw new DOMException("Full.", "QuotaExceededError");
    return put.apply(this, args);
  });
}

describe("reload", () => {
  test("a new tab has no previous id, session or queue", async () => {
    const { store, queue } = await FakeTab.openPage();
    assert.deepEqual([store.previousTabId, store.storedSession, queue], [null, null, []]);
  });

  test("the session and its file are restored, in a single entry", async () => {
    await tab.uploadFile("a.csv", { edits: ["x"], k: 5 });
    const { store } = await (await tab.reloadPage()).reloadPage();
    const expected = { appliedSequenceNumber: 7, settings: { k: 5 }, snapshots: { edits: ["x"] } };
    assert.deepEqual(store.storedSession, expected);
    assert.equal(await store.files.get("key-a.csv").text(), "a.csv");
    assert.equal((await readStore("entries")).length, 1);
  });

  test("a file is restored in a browser that cannot store a Blob", async ({ mock }) => {
    const { put } = IDBObjectStore.prototype;
    mock.method(IDBObjectStore.prototype, "put", function (value, key) {
      if (value instanceof Blob) throw new DOMException("Cannot store a Blob.", "UnknownError");
      return put.call(this, value, key);
    });
    await tab.uploadFile("a.csv");
    assert.equal(tab.writer.failure, null);
    const { store } = await tab.reloadPage();
    assert.equal(await store.files.get("key-a.csv").text(), "a.csv");
  });

  test("a reloaded tab generates a new id and reports the previous one", async () => {
    const { store } = await tab.reloadPage();
    assert.equal(store.previousTabId, tab.store.tabId);
    assert.notEqual(store.tabId, tab.store.tabId);
  });

  test("an edit is unsaved until it is written, and survives an unload before that", async () => {
    tab.writer.database.writeRecord = () => new Promise(() => {});
    tab.enqueueAction(EDIT);
    assert.equal(tab.writer.hasUnsavedWork, true);
    tab.store.prepareUnload();
    const reloaded = await tab.reloadPage();
    assert.deepEqual(reloaded.queue[0].action, EDIT);
    assert.equal(sessionStorage.has("knnviz.unsaved"), false);
  });

  test("a failed restore does not overwrite the stored work", async () => {
    await tab.receiveWork({ edits: ["x"] });
    tab.enqueueAction(UNDO);
    await waitUntilIdle();
    await (await tab.reloadPage()).receiveWork();
    assert.deepEqual(await listStoredEdits(), ["", "x"]);
  });

  test("the sessionStorage of the previous release is moved to the database", async () => {
    const legacyItems = Object.entries({
      state: { applied: 2, settings: { k: 3 } },
      work: { edits: ["x"] },
      pending: [{ type: "working", shown: true }, { action: EDIT }],
      file: { key: "key", packed: deflateSync("x,é").toString("base64") },
    }).map(([name, value]) => [`knnviz.${name}`, JSON.stringify(value)]);
    const reloaded = await (await FakeTab.openPage(legacyItems)).reloadPage();
    assert.deepEqual([...sessionStorage.keys()].sort(), ["knnviz.entry", "knnviz.tab"]);
    assert.deepEqual(getEdits(reloaded), ["x"]);
    assert.deepEqual(
      reloaded.queue.map(({ action }) => action),
      [EDIT],
    );
    assert.equal(await reloaded.store.files.get("key").text(), "x,é");
  });
});

describe("resume", () => {
  test("a sample is offered only while it has user work", async () => {
    await tab.receiveWork({ k: 9 });
    assert.deepEqual(listTitles(tab), []);
    await tab.receiveWork({ edits: ["x"], undoStepCount: 1 });
    assert.deepEqual(listTitles(tab), ["Movies"]);
    tab.enqueueAction(UNDO);
    await tab.receiveWork({ redoStepCount: 1 });
    assert.deepEqual(listTitles(tab), []);
  });

  test("unacknowledged actions are resumed with their attachments", async () => {
    tab.enqueueAction({ type: "set_viewport" });
    tab.enqueueAction({ type: "open_file", fileName: "a.csv" }, { id: "a", blob: new Blob(["x"]) });
    tab.enqueueAction(EDIT);
    await waitUntilIdle();
    assert.deepEqual(listTitles(tab), ["a.csv"]);
    tab.closePage();
    const { queue } = await resumeLatestWork();
    assert.deepEqual(
      queue.map(({ action }) => action.type),
      ["open_file", "set_cells"],
    );
    assert.equal(await queue[0].attachment.blob.text(), "x");
  });

  test("each table has an entry, and Undo returns to the earlier one", async () => {
    await tab.uploadFile("a.csv", { undoStepCount: 1 });
    await tab.uploadFile("b.csv", { undoStepCount: 2, fileKeys: ["key-b.csv", "key-a.csv"] });
    assert.deepEqual(listTitles(tab), ["b.csv", "a.csv"]);
    tab.enqueueAction(UNDO);
    const fileKeys = ["key-a.csv", "key-b.csv"];
    await tab.receiveWork({ title: "a.csv", undoStepCount: 1, fileKeys });
    assert.deepEqual(listTitles(tab), ["a.csv", "b.csv"]);
    assert.ok(tab.writer.workEntries.every(({ queue }) => !queue.length));
  });

  test("reopening a sample keeps the earlier work on it", async () => {
    await tab.receiveWork({ edits: ["x"], undoStepCount: 1 });
    await tab.receiveWork({ undoStepCount: 2 });
    await tab.receiveWork({ edits: ["y"], undoStepCount: 3 });
    assert.deepEqual(await listStoredEdits(), ["x", "y"]);
  });

  test("an entry that no longer exists leaves the tab unchanged", async () => {
    await tab.receiveWork({ edits: ["x"] });
    assert.equal(await tab.store.resumeEntry("unknown"), null);
    assert.deepEqual(getEdits(tab), ["x"]);
  });
});

describe("two tabs", () => {
  const copyFactories = {
    duplicated: () => FakeTab.openPage(sessionStorage),
    resumed: resumeLatestWork,
  };
  for (const [name, openCopy] of Object.entries(copyFactories)) {
    test(`a ${name} tab and its original keep separate entries and share the file`, async () => {
      await tab.uploadFile("a.csv", { edits: ["original"] });
      const copy = await openCopy();
      await copy.receiveWork({ title: "a.csv", fileKeys: ["key-a.csv"], edits: ["copy"] });
      assert.deepEqual(await listStoredEdits(), ["copy", "original"]);
      assert.deepEqual(await listFileKeys(), ["key-a.csv"]);
    });
  }
});

describe("limits", () => {
  test("the oldest work is evicted with its file, and its open tab is unsaved", async () => {
    await tab.uploadFile("oldest.csv");
    const otherTab = await FakeTab.openPage();
    for (let index = 0; index < MAX_WORK_ENTRIES; index++) await otherTab.uploadFile(`${index}`);
    assert.equal(listTitles(otherTab).length, MAX_WORK_ENTRIES);
    assert.equal((await listFileKeys()).includes("key-oldest.csv"), false);
    assert.equal(tab.writer.hasUnsavedWork, true);
    tab.store.prepareUnload();
    await waitUntilIdle();
    assert.equal((await listFileKeys()).includes("key-oldest.csv"), true);
  });

  test("tabs without user work never evict work", async () => {
    await tab.uploadFile("a.csv");
    for (let count = 0; count <= MAX_BROWSING_ENTRIES; count++) {
      const browsingTab = await FakeTab.openPage();
      await browsingTab.receiveWork();
      browsingTab.closePage();
    }
    assert.deepEqual(listTitles(tab), ["a.csv"]);
    assert.equal((await readStore("entries")).length, MAX_BROWSING_ENTRIES + 1);
  });

  test("changes of k are batched, and rewrite neither snapshots nor files", async ({ mock }) => {
    await tab.uploadFile("a.csv");
    const put = mock.method(IDBObjectStore.prototype, "put");
    for (let k = 1; k <= 50; k++) tab.receiveUpdate({ title: "a.csv", fileKeys: ["key-a.csv"], k });
    assert.equal(tab.writer.hasUnsavedWork, false);
    await tab.writer.flushWrites();
    assert.deepEqual(
      put.mock.calls.map((call) => [call.this.name, call.arguments[0].settings.k]),
      [["entries", 50]],
    );
  });

  test("a rejected file is stored only once a correction opens it", async () => {
    await tab.uploadFile("a.csv", { title: "Movies", fileKeys: [], rejection: {} });
    assert.deepEqual(await listFileKeys(), []);
    await tab.receiveWork({ title: "a.csv", fileKeys: ["key-a.csv"] });
    assert.deepEqual(await listFileKeys(), ["key-a.csv"]);
  });
});

describe("failures", () => {
  test("a file over the quota is reported, and the edits are still stored", async ({ mock }) => {
    const put = mockQuotaError(mock, "files");
    await tab.uploadFile("a.csv", { edits: ["x"] });
    assert.deepEqual([tab.writer.failure, tab.writer.hasUnsavedWork], ["full", true]);
    assert.deepEqual(await listStoredEdits(), ["x"]);
    put.mock.restore();
    await tab.store.retryStorage();
    assert.deepEqual([tab.writer.failure, tab.writer.hasUnsavedWork], [null, false]);
    assert.deepEqual(await listFileKeys(), ["key-a.csv"]);
  });

  test("a file that was not stored is still reported after a reload", async ({ mock }) => {
    mockQuotaError(mock, "files");
    await tab.uploadFile("a.csv");
    assert.equal((await tab.reloadPage()).writer.failure, "missing_file");
  });

  test("a file that the tab never held is not reported", async () => {
    await tab.receiveWork({ fileKeys: ["startup-file"] });
    assert.equal(tab.writer.failure, null);
  });

  test("a failed write leaves the earlier entry intact", async ({ mock }) => {
    await tab.receiveWork({ edits: ["x"], k: 1 });
    mockQuotaError(mock, "snapshots");
    await tab.receiveWork({ edits: ["x", "y"], k: 2 });
    assert.equal(tab.writer.failure, "full");
    assert.deepEqual((await readStore("entries"))[0].settings, { k: 1 });
  });

  test("with all storage disabled, the work is held in memory", async () => {
    for (const name of ["indexedDB", "sessionStorage", "localStorage"]) delete globalThis[name];
    const offlineTab = new FakeTab();
    assert.deepEqual(await offlineTab.store.loadTabWork(), []);
    await offlineTab.receiveWork();
    assert.equal(offlineTab.writer.hasUnsavedWork, false);
    await offlineTab.receiveWork({ edits: ["x"] });
    assert.equal(offlineTab.writer.failure, "unavailable");
    assert.equal(offlineTab.writer.hasUnsavedWork, true);
    assert.deepEqual(getEdits(offlineTab), ["x"]);
  });

  test("an open tab does not block a later version of the database, or write to it", async () => {
    await awaitRequest(indexedDB.open(DATABASE_NAME, DATABASE_VERSION + 1));
    await tab.receiveWork({ edits: ["x"] });
    assert.equal(tab.writer.failure, "unavailable");
  });
});

describe("forgetting", () => {
  test("all stores are cleared, and no open tab writes its work again unasked", async () => {
    await tab.uploadFile("a.csv");
    const otherTab = await FakeTab.openPage();
    await otherTab.uploadFile("b.csv");
    await otherTab.receiveWork({ title: "Iris", fileKeys: ["key-b.csv"], hasUserWork: false });
    await tab.store.deleteAllWork();
    await waitUntilIdle();
    for (const openTab of [tab, otherTab]) {
      await openTab.receiveWork({ edits: ["x"] });
      openTab.store.prepareUnload();
      assert.equal(openTab.writer.failure, "forgotten");
    }
    await waitUntilIdle();
    for (const name of ["entries", "snapshots", "files"])
      assert.deepEqual(await readStore(name), []);
    assert.equal(sessionStorage.has("knnviz.unsaved"), false);
  });

  test("a tab without user work stores what is done after forgetting", async () => {
    await tab.store.deleteAllWork();
    await tab.uploadFile("a.csv");
    assert.deepEqual(listTitles(tab), ["a.csv"]);
  });

  test("a closed tab that is reopened does not restore its unsaved record", async ({ mock }) => {
    tab.enqueueAction(EDIT);
    tab.store.prepareUnload();
    const closedTabItems = [...sessionStorage];
    tab.closePage();
    const laterTime = Date.now() + 1000;
    mock.method(Date, "now", () => laterTime);
    await (await FakeTab.openPage()).store.deleteAllWork();
    assert.equal((await FakeTab.openPage(closedTabItems)).store.storedSession, null);
  });
});

test("an entry of database version 1 is resumed", async () => {
  resetProfile();
  const request = indexedDB.open("knnviz", 1);
  request.onupgradeneeded = () => {
    request.result.createObjectStore("files").put(new Blob(["x,y"]), "key");
    request.result.createObjectStore("snapshots").put('{"edits":["x"]}', "id");
    request.result.createObjectStore("entries", { keyPath: "id" }).put({
      id: "id",
      title: "a.csv",
      tableKey: "key/a.csv",
      undoStepCount: 1,
      hasUserWork: true,
      hasAppliedWork: true,
      hasEarlierWork: false,
      changedAt: 1,
      appliedSequenceNumber: 2,
      settings: { k: 3 },
      queue: [{ action: EDIT }],
      fileKeys: ["key"],
    });
  };
  (await awaitRequest(request)).close();
  const resumed = await resumeLatestWork();
  assert.deepEqual([getEdits(resumed), resumed.queue[0].action], [["x"], EDIT]);
  assert.equal(await resumed.store.files.get("key").text(), "x,y");
});
