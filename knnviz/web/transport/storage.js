// One tab's work: what a server needs to restore its session. It is held in memory, and stored so
// that it survives a reload and the tab itself.
//
// Tabs cannot overwrite each other, because a page writes only entries whose ids it generated. To
// continue an entry, after a reload, a duplication or Resume, a page moves it to a new id. If the
// entry's own page is still open, that page then writes it again.

import {
  clearTabWork,
  readItem,
  readLegacyFiles,
  readTabRecord,
  writeItem,
} from "./tab_storage.js";
import {
  attachQueue,
  compareRecords,
  createRecord,
  detachQueue,
  restoreQueue,
  toStoredSession,
} from "./work_record.js";
import { WorkWriter } from "./work_writer.js";

/** @import { SessionState, Update, WorkSummary } from "../protocol.js" */
/** @import { Predecessor } from "./database.js" */
/** @import { OutboxEntry } from "./outbox.js" */
/** @import { WorkRecord } from "./work_record.js" */
/** @import { TabMessage } from "./work_writer.js" */

export function generateId() {
  const words = crypto.getRandomValues(new Uint32Array(4));
  return Array.from(words, (word) => word.toString(36)).join("");
}

/** Identifies a position in the undo history. @param {WorkRecord} record */
function getHistoryKey({ tableKey, undoStepCount }) {
  return `${undoStepCount}/${tableKey}`;
}

export class WorkStore {
  /** @type {string | null} The tab's id before the last reload. */
  previousTabId = null;
  // Never restored from storage, because a duplicated tab receives a copy of the storage.
  tabId = generateId();
  entryId = generateId();
  /** @type {WorkRecord | null} The current work, including unacknowledged actions. */
  record = null;
  /** @type {Map<string, Blob>} By the server's key or, until acknowledged, by attachment id. */
  files = new Map();
  /** @type {WorkRecord | null} `record` without the unacknowledged actions. */
  #acknowledged = null;
  /** @type {SessionState | null} */
  #state = null;
  /** @type {WorkSummary | null} */
  #summary = null;
  /** @type {Map<string, string>} The entries that this page has left, by `getHistoryKey`. */
  #earlierEntryIds = new Map();
  #lastChangedAt = 0;

  /**
   * @param {() => void} onChange Called when the stored work or `writer.failure` has changed.
   * @param {boolean} isPersistent If false, the work is held in memory only.
   */
  constructor(onChange, isPersistent) {
    this.isPersistent = isPersistent;
    if (isPersistent) {
      this.previousTabId = readItem("tab");
      writeItem("tab", this.tabId);
    }
    this.writer = new WorkWriter({
      onWrite: (id) => this.#handleWrite(id),
      onMessage: (message) => this.#handleMessage(message),
      onChange,
    });
  }

  get storedSession() {
    return this.record && toStoredSession(this.record);
  }

  /** Whether the acknowledged work is the one that `update` shows. @param {Update} update */
  isShownByUpdate({ snapshots, sessionState }) {
    const { record } = this;
    const hasSameSettings =
      JSON.stringify(record?.settings) === JSON.stringify(sessionState?.settings);
    return hasSameSettings && record?.snapshotsJson === JSON.stringify(snapshots);
  }

  /** Load the work that the tab had before a reload, and return its unacknowledged actions. */
  async loadTabWork() {
    if (!this.isPersistent) return [];
    const { database } = this.writer;
    this.writer.refreshEntries();
    const id = readItem("entry");
    const stored = id ? await database.readRecord(id).catch(() => null) : null;
    const record = readTabRecord() ?? stored;
    if (!record) return [];
    const storedFiles = await database.readFiles(record.fileKeys).catch(() => []);
    const files = new Map([...(await readLegacyFiles()), ...storedFiles]);
    const predecessor = id && stored ? { id, changedAt: stored.changedAt } : null;
    return this.#loadRecord(record, files, predecessor);
  }

  /**
   * Replace the tab's work with the entry `id`, and return its unacknowledged actions. The tab's
   * earlier work stays stored. Return null, and change nothing, if the entry cannot be read.
   * @param {string} id
   */
  async resumeEntry(id) {
    const { writer } = this;
    await writer.flushWrites();
    const record = await writer.database.readRecord(id).catch(() => null);
    const files = record && (await writer.database.readFiles(record.fileKeys).catch(() => null));
    if (!files) {
      await writer.refreshEntries();
      return null;
    }
    if (writer.failure) writer.pendingWrites.clear();
    writer.clearFailure();
    if (this.record?.hasUserWork) this.entryId = generateId();
    this.#earlierEntryIds.clear();
    return this.#loadRecord(record, files, { id, changedAt: record.changedAt });
  }

  /**
   * Record what the server has applied. Call `saveQueue` afterwards.
   * @param {Update} update
   * @param {OutboxEntry[]} queue Before the acknowledged actions are removed from it.
   */
  applyUpdate({ sessionState, workSummary, snapshots }, queue) {
    if (!sessionState && !workSummary && !snapshots) return;
    this.#state = sessionState ?? this.#state;
    this.#summary = workSummary ?? this.#summary;
    const previous = this.#acknowledged;
    const snapshotsJson = snapshots ? JSON.stringify(snapshots) : previous?.snapshotsJson;
    if (!this.#state || !this.#summary || !snapshotsJson) return;
    const record = createRecord(this.#state, this.#summary, snapshotsJson, previous);
    if (previous && this.isPersistent) this.#selectEntry(previous, record, queue);

    const files = new Map(this.files);
    for (const { attachment } of queue) {
      const key = attachment && this.#state.fileKeys[attachment.id];
      if (key) files.set(key, attachment.blob);
    }
    // The tab never held the file of `knnviz app FILE`, so that one is not missing from storage.
    record.fileKeys = record.fileKeys.filter(
      (key) => files.has(key) || previous?.fileKeys.includes(key),
    );
    // A rejected file is not part of the work, but becomes so if a correction opens it.
    const keepsAllFiles = Boolean(this.#state.rejection);
    this.files = new Map(
      [...files].filter(([key]) => keepsAllFiles || record.fileKeys.includes(key)),
    );
    this.#acknowledged = record;
  }

  /** Store the work with `queue` as its unacknowledged actions. @param {OutboxEntry[]} queue */
  saveQueue(queue) {
    if (!this.#acknowledged) return;
    for (const { attachment } of queue) {
      if (attachment) this.files.set(attachment.id, attachment.blob);
    }
    const record = attachQueue(this.#acknowledged, queue);
    const difference = compareRecords(this.record, record);
    this.record = record;
    if (difference === "none") return;
    this.#addWrite(record, difference === "major");
    if (difference === "major") this.writer.flushWrites();
    else this.writer.scheduleFlush();
  }

  /** Call when the page may be about to unload, which can abort a write to the database. */
  prepareUnload() {
    const write = this.writer.pendingWrites.get(this.entryId);
    if (write && this.writer.failure !== "forgotten") writeItem("unsaved", write.record);
    this.writer.flushWrites();
  }

  /** Delete the stored work of all tabs. Rejects if the database cannot be cleared. */
  deleteAllWork() {
    this.#stopStoring();
    return this.writer.clearDatabase();
  }

  /** Store the work again after a failure, or after it was forgotten. */
  retryStorage() {
    this.writer.clearFailure();
    if (this.record) this.#addWrite(this.record, true);
    return this.writer.flushWrites();
  }

  /**
   * @param {WorkRecord} record @param {Map<string, Blob>} files
   * @param {Predecessor | null} predecessor
   */
  #loadRecord(record, files, predecessor) {
    this.#acknowledged = detachQueue(record);
    this.record = record;
    this.files = files;
    this.#state = this.#summary = null;
    this.#addWrite(record, false, predecessor);
    this.writer.flushWrites();
    return restoreQueue(record, files);
  }

  /**
   * If `next` is other work than `previous`, leave that as an entry of its own, as the undo history
   * that also holds it is bounded. Undo and Redo return to the earlier entry.
   * @param {WorkRecord} previous @param {WorkRecord} next @param {OutboxEntry[]} queue
   */
  #selectEntry(previous, next, queue) {
    const isUndo = queue.some(({ action }) => action.type === "undo");
    const isRedo = queue.some(({ action }) => action.type === "redo");
    if (previous.tableKey === next.tableKey) {
      const isFirstChangeUndone = isUndo && !next.hasUserWork && this.#state?.redoStepCount;
      if (previous.hasUserWork === next.hasUserWork || isFirstChangeUndone) return;
    }
    const previousId = this.entryId;
    const nextKey = getHistoryKey(next);
    const canReturn = (isUndo || isRedo) && next.hasUserWork;
    const earlierId = canReturn ? this.#earlierEntryIds.get(nextKey) : undefined;
    this.#earlierEntryIds.delete(nextKey);
    if (previous.hasUserWork) {
      this.#addWrite(previous, true);
      this.#earlierEntryIds.set(getHistoryKey(previous), previousId);
    }
    this.entryId = earlierId ?? (previous.hasUserWork ? generateId() : previousId);
    if (this.entryId === previousId) return;
    this.record = null; // so that `saveQueue` writes the new entry
    if (!previous.hasUserWork) {
      this.writer.pendingWrites.delete(previousId);
      this.writer.deleteRecord(previousId);
    }
  }

  /**
   * @param {WorkRecord} record @param {boolean} isMajor
   * @param {Predecessor | null} predecessor
   */
  #addWrite(record, isMajor, predecessor = null) {
    if (!this.isPersistent) return;
    this.#lastChangedAt = Math.max(Date.now(), this.#lastChangedAt + 1);
    this.writer.addWrite(this.entryId, {
      record: { ...record, changedAt: this.#lastChangedAt },
      files: this.files,
      isMajor,
      predecessor,
    });
  }

  /** @param {string} id */
  #handleWrite(id) {
    if (id !== this.entryId) return;
    writeItem("entry", id);
    clearTabWork();
  }

  /** @param {TabMessage} message */
  #handleMessage({ evictedIds, continuedId, isForgotten }) {
    const { entryId, record, writer } = this;
    if (!record || !this.isPersistent) return;
    if (isForgotten) {
      this.#stopStoring();
      // A write may have committed between the clearing and this message.
      if (writer.failure) writer.deleteRecord(entryId);
    }
    // An evicted entry is written at the next change or unload. Writing it now would evict another.
    if (isForgotten || continuedId === entryId || evictedIds?.includes(entryId)) {
      this.#addWrite(record, true);
    }
    if (continuedId === entryId) writer.flushWrites();
  }

  /** A tab that holds user work must not store it again unasked, as that would undo forgetting. */
  #stopStoring() {
    const { record, writer } = this;
    writer.pendingWrites.clear();
    writer.clearFailure();
    if (record?.hasUserWork || record?.hasEarlierWork) writer.failure = "forgotten";
    clearTabWork();
  }
}
