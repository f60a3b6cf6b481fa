// Writes one tab's records to the database in the background, tracks which are not yet safe, and
// tells the other tabs what changed.

import { WorkDatabase } from "./database.js";
import { invalidateUnsavedRecords } from "./tab_storage.js";

/** @import { Entry, Predecessor } from "./database.js" */
/** @import { WorkRecord } from "./work_record.js" */

/** @typedef {"unavailable" | "full" | "missing_file" | "forgotten"} StorageFailure */

/**
 * @typedef {object} PendingWrite
 * @property {WorkRecord} record
 * @property {Map<string, Blob>} files
 * @property {boolean} isMajor See `compareRecords`.
 * @property {Predecessor | null} predecessor
 */

/**
 * @typedef {object} TabMessage Broadcast to the other tabs after a change to the database.
 * @property {string[]} [evictedIds]
 * @property {string} [continuedId] An entry that the sender has replaced with its own copy.
 * @property {boolean} [isForgotten] The database was cleared.
 */

/**
 * @typedef {object} WriterHandlers
 * @property {(id: string) => void} onWrite The entry `id` is up to date, apart from missing files.
 * @property {(message: TabMessage) => void} onMessage
 * @property {() => void} onChange `workEntries` or `failure` may have changed.
 */

export const MINOR_WRITE_INTERVAL_MS = 250;

export class WorkWriter {
  database = new WorkDatabase();
  /** @type {Entry[]} The stored work of all tabs, most recent first. */
  workEntries = [];
  /** @type {Map<string, PendingWrite>} By entry id. A write stays here until it has succeeded. */
  pendingWrites = new Map();
  /** @type {StorageFailure | null} While it is "forgotten", nothing is written. */
  failure = null;
  /** @type {Set<string>} Files that could not be written. Each retry would copy them again. */
  #rejectedFileKeys = new Set();
  /** @type {BroadcastChannel | undefined} */
  #channel;
  #lastTask = Promise.resolve();
  #lastFlushTime = -Infinity;
  #timer = 0;

  /** @param {WriterHandlers} handlers */
  constructor(handlers) {
    this.handlers = handlers;
    try {
      this.#channel = new BroadcastChannel("knnviz.work");
    } catch {
      return; // storage is disabled, so the tabs share nothing
    }
    this.#channel.onmessage = ({ data }) => {
      handlers.onMessage(data);
      this.refreshEntries();
    };
  }

  /** Whether closing the tab now would lose user work. */
  get hasUnsavedWork() {
    return [...this.pendingWrites.values()].some(
      ({ record, isMajor }) => record.hasUserWork && (isMajor || this.failure !== null),
    );
  }

  /** Add a write without starting it. @param {string} id @param {PendingWrite} write */
  addWrite(id, write) {
    const replaced = this.pendingWrites.get(id);
    this.pendingWrites.set(id, {
      ...write,
      isMajor: write.isMajor || Boolean(replaced?.isMajor),
      predecessor: write.predecessor ?? replaced?.predecessor ?? null,
    });
  }

  /** Flush at most once in MINOR_WRITE_INTERVAL_MS, so that a drag causes few writes. */
  scheduleFlush() {
    const delayMs = this.#lastFlushTime + MINOR_WRITE_INTERVAL_MS - performance.now();
    if (delayMs <= 0) this.flushWrites();
    else this.#timer ||= setTimeout(() => this.flushWrites(), delayMs);
  }

  /** Resolve when every pending write has been attempted. Never rejects. */
  flushWrites() {
    clearTimeout(this.#timer);
    this.#timer = 0;
    this.#lastFlushTime = performance.now();
    this.#lastTask = this.#lastTask.then(() => this.#runPendingWrites());
    return this.#lastTask;
  }

  clearFailure() {
    this.failure = null;
    this.#rejectedFileKeys.clear();
  }

  async refreshEntries() {
    this.workEntries = await this.database.listWork().catch(() => []);
    this.handlers.onChange();
  }

  /** Clear the database for all tabs. Rejects if that fails. */
  async clearDatabase() {
    invalidateUnsavedRecords();
    await this.#lastTask;
    await this.database.clearStores();
    this.#channel?.postMessage({ isForgotten: true });
    await this.refreshEntries();
  }

  /** Delete the entry `id`, after any write in progress. @param {string} id */
  deleteRecord(id) {
    this.#lastTask = this.#lastTask.then(async () => {
      await this.database.deleteRecord(id).catch(() => {});
      await this.#broadcastChange({});
    });
  }

  async #runPendingWrites() {
    const earlierFailure = this.failure;
    /** @type {StorageFailure | null} */
    let failure = null;
    for (const id of [...this.pendingWrites.keys()]) {
      const write = this.failure === "forgotten" ? null : this.pendingWrites.get(id);
      if (write) failure = (await this.#runWrite(id, write)) ?? failure;
    }
    if (this.failure !== "forgotten") this.failure = failure;
    if (this.failure || earlierFailure) this.handlers.onChange();
  }

  /** @param {string} id @param {PendingWrite} write @returns {Promise<StorageFailure | null>} */
  async #runWrite(id, write) {
    const { files, isMajor, predecessor } = write;
    let result;
    try {
      result = await this.#writeRecord(id, write);
    } catch (error) {
      const isFull = error instanceof DOMException && error.name === "QuotaExceededError";
      return isFull ? "full" : "unavailable";
    }
    const { missingFileKeys, evictedIds } = result;
    if (this.pendingWrites.get(id) === write) {
      if (missingFileKeys.length) Object.assign(write, { isMajor: false, predecessor: null });
      else this.pendingWrites.delete(id);
      this.handlers.onWrite(id);
    }
    if (isMajor || predecessor || evictedIds.length) {
      this.#broadcastChange({ evictedIds, continuedId: predecessor?.id });
    }
    if (!missingFileKeys.length) return null;
    return missingFileKeys.some((key) => files.has(key)) ? "full" : "missing_file";
  }

  /** @param {string} id @param {PendingWrite} write */
  async #writeRecord(id, { record, files, predecessor }) {
    const blobs = new Map([...files].filter(([key]) => !this.#rejectedFileKeys.has(key)));
    try {
      return await this.database.writeRecord(id, record, blobs, predecessor);
    } catch (error) {
      if (!blobs.size) throw error;
      // Store the edits and settings without the new files, which the user can open again.
      const result = await this.database.writeRecord(id, record, new Map(), predecessor);
      for (const key of result.missingFileKeys) this.#rejectedFileKeys.add(key);
      return result;
    }
  }

  /** @param {TabMessage} message */
  #broadcastChange(message) {
    this.#channel?.postMessage(message);
    return this.refreshEntries();
  }
}
