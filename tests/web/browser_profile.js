// Fakes of a browser profile's storage, and of a tab that drives a WorkStore as the client does.

import { setImmediate as yieldToEventLoop } from "node:timers/promises";
import { IDBFactory } from "fake-indexeddb";

import { WorkStore } from "../../knnviz/web/transport/storage.js";

const IDLE_ITERATION_COUNT = 200;

export class FakeStorage extends Map {
  getItem = (key) => this.get(key) ?? null;
  setItem = this.set;
  removeItem = this.delete;
}

class FakeChannel {
  static instances = new Set();

  constructor() {
    FakeChannel.instances.add(this);
    FakeChannel.latest = this;
  }

  postMessage(data) {
    for (const channel of FakeChannel.instances) {
      if (channel !== this) setImmediate(() => channel.onmessage?.({ data }));
    }
  }
}

/** Only the tab that was opened last has a sessionStorage that later page loads can rely on. */
export function resetProfile() {
  FakeChannel.instances.clear();
  const [localStorage, sessionStorage] = [new FakeStorage(), new FakeStorage()];
  const indexedDB = new IDBFactory();
  const globals = { indexedDB, localStorage, sessionStorage, BroadcastChannel: FakeChannel };
  for (const [name, value] of Object.entries(globals)) {
    Object.defineProperty(globalThis, name, { value, configurable: true, writable: true });
  }
}

/** fake-indexeddb runs one request in each iteration of the event loop, and uses no timers. */
export async function waitUntilIdle() {
  for (let count = 0; count < IDLE_ITERATION_COUNT; count++) await yieldToEventLoop();
}

export class FakeTab {
  /** Load a page with a copy of `items` as its sessionStorage. */
  static async openPage(items = []) {
    globalThis.sessionStorage = new FakeStorage(items);
    const tab = new FakeTab();
    tab.queue = await tab.store.loadTabWork();
    await waitUntilIdle();
    return tab;
  }

  store = new WorkStore(() => {}, true);
  writer = this.store.writer;
  channel = FakeChannel.latest;
  queue = [];

  closePage() {
    this.channel.onmessage = null;
  }

  reloadPage() {
    this.closePage();
    return FakeTab.openPage(sessionStorage);
  }

  enqueueAction(action, attachment) {
    this.queue.push({ action, attachment });
    this.store.saveQueue(this.queue);
  }

  /** Receive an update that acknowledges the whole queue. An attachment's key is `key-<id>`. */
  receiveUpdate({ title = "Movies", edits = [], fileKeys = [], k = 3, ...state } = {}) {
    const ids = this.queue.flatMap(({ attachment }) => attachment?.id ?? []);
    const sessionState = {
      appliedSequenceNumber: 7,
      settings: { k },
      file: fileKeys.length ? { key: fileKeys[0] } : null,
      fileKeys: Object.fromEntries(ids.map((id) => [id, `key-${id}`])),
      undoStepCount: 0,
      ...state,
    };
    const hasUserWork = state.hasUserWork ?? edits.length + fileKeys.length > 0;
    const workSummary = { title, hasUserWork, fileKeys };
    this.store.applyUpdate({ sessionState, workSummary, snapshots: { edits } }, this.queue);
    this.queue = [];
    this.store.saveQueue(this.queue);
  }

  async receiveWork(work) {
    this.receiveUpdate(work);
    await this.writer.flushWrites();
    await waitUntilIdle();
  }

  /** Upload a file whose name and text are both `name`. */
  async uploadFile(name, work = {}) {
    this.enqueueAction({ type: "open_file", fileName: name }, { id: name, blob: new Blob([name]) });
    await this.receiveWork({ title: name, fileKeys: [`key-${name}`], ...work });
  }
}
