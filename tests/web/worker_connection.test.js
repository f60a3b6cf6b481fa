import assert from "node:assert/strict";
import { afterEach, beforeEach, mock, test } from "node:test";
import { setImmediate as yieldToEventLoop } from "node:timers/promises";

import { Client } from "../../knnviz/web/transport/client.js";
import { MAX_RECENT_CRASHES } from "../../knnviz/web/transport/crash_policy.js";
import {
  STALL_TIMEOUT_MS,
  WorkerConnection,
} from "../../knnviz/web/transport/worker_connection.js";
import { resetProfile } from "./browser_profile.js";

const WELCOME = { ticket: "", maxFileSize: 100 };
const STATE = { appliedSequenceNumber: 0, requestedFileKeys: [], fileKeys: {}, settings: {} };
const UPLOAD = { type: "open_file", fileName: "large.csv" };
const OPEN_SAMPLE = { type: "open_sample", key: "iris" };
const EDIT = { type: "set_cells", cells: [[1, 0, "a"]] };

let worker;
let client;
let errors;
let status;

class FakeWorker {
  messages = [];
  isTerminated = false;

  constructor() {
    worker = this;
  }

  get actions() {
    return this.messages.flatMap(({ text }) => JSON.parse(text).action ?? []);
  }

  postMessage(message) {
    this.messages.push(message);
  }

  terminate() {
    this.isTerminated = true;
  }

  emitMessage(data) {
    this.onmessage?.({ data });
  }

  startSession(stateFields = {}) {
    this.emitMessage({ type: "ready", welcome: WELCOME });
    const text = JSON.stringify({ sessionState: { ...STATE, ...stateFields } });
    this.emitMessage({ type: "update", connectionIndex: this.messages[0].connectionIndex, text });
  }

  startJob(kind, sequenceNumber, fileId = null) {
    this.emitMessage({ type: "job", job: { kind, sequenceNumber, fileId } });
  }

  simulateCrash(...jobFields) {
    this.startJob(...jobFields);
    this.onerror();
  }
}

beforeEach(async () => {
  resetProfile();
  mock.timers.enable({ apis: ["setTimeout"] });
  mock.method(globalThis, "fetch", () => Promise.reject(new Error("There is no opening.json.")));
  globalThis.Worker = FakeWorker;
  errors = [];
  const handlers = {
    onChange() {},
    onWelcome() {},
    onStorageChange() {},
    onError: (message) => errors.push(message),
  };
  const createConnection = (connectionHandlers) =>
    new WorkerConnection(connectionHandlers, (newStatus) => {
      status = newStatus;
    });
  client = new Client(handlers, { isSite: true, createConnection }, false);
  await yieldToEventLoop();
});

afterEach(() => mock.reset());

test("actions that precede the worker, or a crash, are sent in order", () => {
  client.sendAction(EDIT);
  client.sendAction(OPEN_SAMPLE);
  worker.startSession();
  assert.deepEqual(worker.actions, [EDIT, OPEN_SAMPLE]);
  worker.simulateCrash("action", 2);
  worker.startSession();
  assert.deepEqual(worker.actions, [EDIT, OPEN_SAMPLE]);
  assert.deepEqual(errors, []);
});

/** Return a file, and the resolvers of the promise that its `arrayBuffer` returns. */
function createSlowFile() {
  const { promise, resolve, reject } = Promise.withResolvers();
  const file = Object.assign(new File(["x"], UPLOAD.fileName), { arrayBuffer: () => promise });
  return { file, resolve, reject };
}

for (const isFilePending of [false, true]) {
  test(`no action overtakes a file being read (isFilePending: ${isFilePending})`, async () => {
    const { file, resolve } = createSlowFile();
    worker.startSession({ isFilePending });
    client.sendAction(UPLOAD, file);
    client.sendAction(OPEN_SAMPLE);
    assert.deepEqual(worker.actions, []);
    resolve(new TextEncoder().encode("copy"));
    await yieldToEventLoop();
    assert.deepEqual(worker.actions, [UPLOAD, OPEN_SAMPLE]);
    assert.equal(await worker.messages[1].blob.text(), "copy");
  });
}

test("a file that cannot be read is reported, and later actions are sent", async () => {
  const { file, reject } = createSlowFile();
  worker.startSession();
  client.sendAction(UPLOAD, file);
  client.sendAction(OPEN_SAMPLE);
  reject(new DOMException("The file was deleted.", "NotFoundError"));
  await yieldToEventLoop();
  assert.deepEqual([worker.actions, errors], [[OPEN_SAMPLE], ["large.csv could not be read."]]);
});

test("only the action that crashes twice is rejected", () => {
  client.sendAction(UPLOAD, new Blob(["x"]));
  client.sendAction(EDIT);
  for (const sequenceNumber of [2, 1, 1]) {
    worker.startSession();
    worker.simulateCrash("action", sequenceNumber);
  }
  worker.startSession();
  assert.deepEqual(worker.actions, [EDIT]);
  assert.match(errors.join(), /^large\.csv was not opened/);
});

test("a requested file that crashes twice is reported as unavailable", () => {
  client.store.files.set("key", new Blob(["x"]));
  const hasBlobs = [0, 1, 2].map(() => {
    worker.startSession({ isFilePending: true, requestedFileKeys: ["key"] });
    const { blob } = worker.messages.at(-1);
    worker.simulateCrash("file", 0, "key");
    return Boolean(blob);
  });
  assert.deepEqual(hasBlobs, [true, true, false]);
});

test("layers that crash twice are skipped until the table is replaced", () => {
  for (const sequenceNumber of [1, 2]) {
    worker.startSession();
    worker.simulateCrash("layer", sequenceNumber);
  }
  worker.startSession();
  client.sendAction(EDIT);
  client.sendAction(OPEN_SAMPLE);
  const flags = worker.messages.slice(1).map(({ skipsLayers }) => skipsLayers);
  assert.deepEqual(flags, [true, false]);
});

test("a worker that always crashes is not restarted indefinitely", () => {
  for (let count = 0; count < MAX_RECENT_CRASHES; count++) {
    assert.equal(status, "loading");
    worker.startSession();
    worker.onerror();
  }
  assert.equal(status, "failed");
});

test("opening another table supersedes a stalled upload", () => {
  const stalledWorker = worker;
  worker.startSession();
  client.sendAction(UPLOAD, new Blob(["x"]));
  worker.startJob("action", 1);
  mock.timers.tick(STALL_TIMEOUT_MS);
  assert.equal(stalledWorker.isTerminated, false);
  client.sendAction(OPEN_SAMPLE);
  mock.timers.tick(STALL_TIMEOUT_MS);
  assert.equal(stalledWorker.isTerminated, true);
  worker.startSession({ isFilePending: true });
  assert.deepEqual(worker.actions, [OPEN_SAMPLE]);
});

test("a slow start is never superseded, as the next worker would repeat it", () => {
  const slowWorker = worker;
  client.sendAction(OPEN_SAMPLE);
  worker.emitMessage({ type: "ready", welcome: WELCOME });
  worker.startJob("start", 0);
  mock.timers.tick(STALL_TIMEOUT_MS);
  assert.equal(slowWorker.isTerminated, false);
});

test("Resume stays in progress if the earlier session's first state arrives during it", async () => {
  const { promise, resolve } = Promise.withResolvers();
  mock.method(client.store, "resumeEntry", () => promise);
  client.resumeWork("id");
  worker.startSession();
  resolve([]);
  await yieldToEventLoop();
  assert.equal(client.isResuming, true);
});

test("waitForEmptyQueue resolves when the last action is acknowledged", async () => {
  worker.startSession();
  client.sendAction(EDIT);
  const onEmpty = mock.fn();
  client.waitForEmptyQueue().then(onEmpty);
  const callCounts = [];
  for (const appliedSequenceNumber of [0, 1]) {
    const text = JSON.stringify({ sessionState: { ...STATE, appliedSequenceNumber } });
    worker.emitMessage({ type: "update", connectionIndex: 1, text });
    await yieldToEventLoop();
    callCounts.push(onEmpty.mock.callCount());
  }
  assert.deepEqual(callCounts, [0, 1]);
});

test("an edit is never superseded", () => {
  const stalledWorker = worker;
  worker.startSession();
  client.sendAction(EDIT);
  worker.startJob("action", 1);
  client.sendAction(OPEN_SAMPLE);
  mock.timers.tick(STALL_TIMEOUT_MS);
  assert.equal(stalledWorker.isTerminated, false);
});

test("a reply to an earlier Hello is discarded", () => {
  worker.startSession();
  client.connection.restartSession();
  const text = JSON.stringify({ sessionState: { ...STATE, appliedSequenceNumber: 5 } });
  worker.emitMessage({ type: "update", connectionIndex: 1, text });
  assert.equal(client.outbox.sessionState.appliedSequenceNumber, 0);
});

test("a client that is not persistent writes nothing to sessionStorage", () => {
  client.store.prepareUnload();
  assert.equal(sessionStorage.size, 0);
});
