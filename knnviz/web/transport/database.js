// The IndexedDB database of recent work, which all tabs of one origin share.
//
// Its name, its stores and the fields of `WorkRecord` are a released format. To change one, raise
// DATABASE_VERSION and migrate the stored entries in `upgradeDatabase`.

/** @import { WorkRecord } from "./work_record.js" */

/**
 * @typedef {Omit<WorkRecord, "snapshotsJson"> & { id: string }} Entry
 *   The snapshots have a store of their own, so that a change of k does not rewrite them.
 * @typedef {{ id: string, changedAt: number }} Predecessor
 *   An entry that a record continues. It is deleted, unless it has changed since `changedAt`.
 * @typedef {Record<"entries" | "snapshots" | "files", IDBObjectStore>} Stores
 */

/**
 * @typedef {object} WriteResult
 * @property {string[]} missingFileKeys The record's files that are neither stored nor supplied.
 * @property {string[]} evictedIds
 */

export const DATABASE_NAME = "knnviz";
export const DATABASE_VERSION = 1;
export const MAX_WORK_ENTRIES = 10;
// An entry without user work is never offered. It only lets its tab continue after a reload.
export const MAX_BROWSING_ENTRIES = 20;
const STORE_NAMES = ["entries", "snapshots", "files"];
const OPEN_TIMEOUT_MS = 10_000;
// Files are stored as ArrayBuffers, because WebKit's private sessions refuse a Blob. That cannot be
// detected by trying, as a refusal can block all later transactions. Chromium and Firefox store
// Blobs, because storing an ArrayBuffer blocks the page for about 7 ms per MB.
const STORES_BLOBS = /Chrome\/|Firefox\//.test(navigator.userAgent);

export class WorkDatabase {
  /** @type {Promise<IDBDatabase> | null} */
  #connection = null;
  /** The snapshots of the last successful write. */
  #written = { id: "", snapshotsJson: "" };

  /** Return the entries with user work, most recent first. */
  async listWork() {
    const entries = await this.#runTransaction("readonly", readEntries);
    return entries.filter(({ hasUserWork }) => hasUserWork);
  }

  /** @param {string} id @returns {Promise<WorkRecord | null>} */
  readRecord(id) {
    return this.#runTransaction("readonly", async ({ entries, snapshots }) => {
      const requests = [entries.get(id), snapshots.get(id)];
      const [entry, snapshotsJson] = await Promise.all(requests.map(awaitRequest));
      return entry && snapshotsJson ? { ...entry, snapshotsJson } : null;
    });
  }

  /** @param {string[]} keys @returns {Promise<Map<string, Blob>>} Those that are stored. */
  readFiles(keys) {
    return this.#runTransaction("readonly", async ({ files }) => {
      const blobs = new Map();
      for (const key of keys) {
        const content = await awaitRequest(files.get(key));
        if (content) blobs.set(key, content instanceof Blob ? content : new Blob([content]));
      }
      return blobs;
    });
  }

  /**
   * Write `record` atomically. Any part that another tab has deleted is written again.
   * @param {string} id
   * @param {WorkRecord} record
   * @param {Map<string, Blob>} blobs By key.
   * @param {Predecessor | null} predecessor
   * @returns {Promise<WriteResult>}
   */
  async writeRecord(id, { snapshotsJson, ...fields }, blobs, predecessor) {
    const files = STORES_BLOBS ? blobs : await this.#readNewBuffers(fields.fileKeys, blobs);
    const result = await this.#runTransaction("readwrite", async (stores) => {
      /** @type {[Entry | undefined, Entry | undefined, IDBValidKey[]]} */
      const [previous, predecessorEntry, storedKeys] = await Promise.all([
        awaitRequest(stores.entries.get(id)),
        awaitRequest(stores.entries.get(predecessor?.id ?? "")),
        readFileKeys(stores),
      ]);
      stores.entries.put({ ...fields, id });
      if (!previous || this.#written.id !== id || this.#written.snapshotsJson !== snapshotsJson) {
        stores.snapshots.put(snapshotsJson, id);
      }
      const newKeys = fields.fileKeys.filter((key) => !storedKeys.includes(key));
      for (const key of newKeys) if (files.has(key)) stores.files.put(files.get(key), key);
      if (predecessor && predecessorEntry?.changedAt === predecessor.changedAt) {
        deleteEntry(stores, predecessor.id);
      }
      const needsCleanup =
        previous?.hasUserWork !== fields.hasUserWork ||
        String(previous.fileKeys) !== String(fields.fileKeys);
      return {
        missingFileKeys: newKeys.filter((key) => !files.has(key)),
        evictedIds: needsCleanup ? await collectGarbage(stores, id) : [],
      };
    });
    this.#written = { id, snapshotsJson };
    return result;
  }

  /** @param {string} id */
  deleteRecord(id) {
    return this.#runTransaction("readwrite", (stores) => {
      deleteEntry(stores, id);
      return collectGarbage(stores, id);
    });
  }

  clearStores() {
    return this.#runTransaction("readwrite", async (stores) => {
      for (const store of Object.values(stores)) store.clear();
    });
  }

  /**
   * Return the bytes of those `blobs` that are among `keys` and not yet stored.
   * @param {string[]} keys @param {Map<string, Blob>} blobs
   */
  async #readNewBuffers(keys, blobs) {
    const storedKeys = blobs.size ? await this.#runTransaction("readonly", readFileKeys) : [];
    /** @type {Map<string, ArrayBuffer>} */
    const buffers = new Map();
    for (const key of keys) {
      const blob = blobs.get(key);
      if (blob && !storedKeys.includes(key)) buffers.set(key, await blob.arrayBuffer());
    }
    return buffers;
  }

  /**
   * Resolve with the result of `callback` once the transaction has committed.
   * @template T
   * @param {IDBTransactionMode} mode
   * @param {(stores: Stores) => Promise<T>} callback May await only requests of this transaction.
   */
  async #runTransaction(mode, callback) {
    this.#connection ??= openDatabase(() => {
      this.#connection = null;
    });
    let transaction;
    try {
      transaction = (await this.#connection).transaction(STORE_NAMES, mode);
    } catch (error) {
      this.#connection = null;
      throw error;
    }
    const [entries, snapshots, files] = STORE_NAMES.map((name) => transaction.objectStore(name));
    /** @type {Promise<boolean>} */
    const isCommitted = new Promise((resolve) => {
      transaction.oncomplete = () => resolve(true);
      transaction.onabort = () => resolve(false);
    });
    const result = callback({ entries, snapshots, files });
    // `abort` throws if a failed request has already aborted the transaction.
    result.catch(() => transaction.abort()).catch(() => {});
    if (await isCommitted) return result;
    if (!transaction.error) await result; // rethrows the exception of `callback`
    throw transaction.error ?? new DOMException("The transaction was aborted.", "AbortError");
  }
}

/** @param {() => void} onClose @returns {Promise<IDBDatabase>} */
async function openDatabase(onClose) {
  const request = indexedDB.open(DATABASE_NAME, DATABASE_VERSION);
  request.onupgradeneeded = ({ oldVersion }) => upgradeDatabase(request.result, oldVersion);
  let timer = 0;
  /** @type {Promise<never>} */
  const timeout = new Promise((_, reject) => {
    const message = `The database did not open within ${OPEN_TIMEOUT_MS} ms.`;
    timer = setTimeout(() => reject(new DOMException(message, "TimeoutError")), OPEN_TIMEOUT_MS);
  });
  const opening = awaitRequest(request).then((database) => {
    database.onclose = onClose;
    // An open connection would block a later release from upgrading the database.
    database.onversionchange = () => {
      database.close();
      onClose();
    };
    return database;
  });
  return Promise.race([opening, timeout]).finally(() => clearTimeout(timer));
}

/** @param {IDBDatabase} database @param {number} oldVersion 0 for a new database. */
function upgradeDatabase(database, oldVersion) {
  if (oldVersion < 1) {
    database.createObjectStore("entries", { keyPath: "id" });
    database.createObjectStore("snapshots"); // JSON text, by entry id
    // Blobs or ArrayBuffers, by SHA-256 or, until acknowledged, by attachment id.
    database.createObjectStore("files");
  }
}

/** @template T @param {IDBRequest<T>} request @returns {Promise<T>} */
function awaitRequest(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** @param {Stores} stores @returns {Promise<Entry[]>} Most recent first. */
async function readEntries({ entries }) {
  return (await awaitRequest(entries.getAll())).sort((a, b) => b.changedAt - a.changedAt);
}

/** @param {Stores} stores */
function readFileKeys({ files }) {
  return awaitRequest(files.getAllKeys());
}

/** @param {Stores} stores @param {string} id */
function deleteEntry({ entries, snapshots }, id) {
  entries.delete(id);
  snapshots.delete(id);
}

/**
 * Evict the oldest entries over the limits and return their ids. Delete unreferenced files.
 * @param {Stores} stores @param {string} protectedId Is not evicted, whatever its age.
 */
async function collectGarbage(stores, protectedId) {
  const entries = await readEntries(stores);
  entries.sort((a, b) => Number(b.id === protectedId) - Number(a.id === protectedId));
  const evicted = [
    ...entries.filter(({ hasUserWork }) => hasUserWork).slice(MAX_WORK_ENTRIES),
    ...entries.filter(({ hasUserWork }) => !hasUserWork).slice(MAX_BROWSING_ENTRIES),
  ];
  for (const { id } of evicted) deleteEntry(stores, id);
  const usedKeys = new Set(
    entries.flatMap((entry) => (evicted.includes(entry) ? [] : entry.fileKeys)),
  );
  for (const key of await readFileKeys(stores)) {
    if (!usedKeys.has(String(key))) stores.files.delete(key);
  }
  return evicted.map(({ id }) => id);
}
