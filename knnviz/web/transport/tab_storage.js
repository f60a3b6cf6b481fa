// What a tab passes to its next page load, through sessionStorage. Unlike IndexedDB, that can be
// written synchronously while the page unloads. A duplicated tab receives a copy of it.

import { decompressBase64 } from "../dom.js";

/** @import { StoredAction, WorkRecord } from "./work_record.js" */

/**
 * @typedef {object} StoredItems The JSON value under each key `knnviz.<name>`.
 * @property {string} tab The tab's id.
 * @property {string} entry The id of the tab's entry in the database.
 * @property {WorkRecord} unsaved A record that was not yet in the database when the page unloaded.
 * @property {{ applied: number, settings: unknown }} state Legacy.
 * @property {unknown} work Legacy: the snapshots.
 * @property {StoredAction[]} pending Legacy.
 * @property {{ key: string, packed: string }} file Legacy. `packed` is compressed, in base64.
 */

// In localStorage, because a closed tab can be reopened with its sessionStorage.
const FORGOTTEN_AT_KEY = "knnviz.forgottenAt";

/**
 * @template {keyof StoredItems} Name
 * @param {Name} name @returns {StoredItems[Name] | null}
 */
export function readItem(name) {
  try {
    return JSON.parse(sessionStorage.getItem(`knnviz.${name}`) ?? "null");
  } catch {
    return null; // storage is disabled, or the item is corrupt
  }
}

/**
 * A failed write leaves no stale value behind.
 * @template {keyof StoredItems} Name
 * @param {Name} name @param {StoredItems[Name] | null} value Null removes the item.
 */
export function writeItem(name, value) {
  try {
    sessionStorage.removeItem(`knnviz.${name}`);
    if (value !== null) sessionStorage.setItem(`knnviz.${name}`, JSON.stringify(value));
  } catch {
    // The quota is exceeded, or storage is disabled. The next page load reads the database.
  }
}

/** Remove the unsaved record and the legacy items. */
export function clearTabWork() {
  for (const name of /** @type {const} */ (["unsaved", "state", "work", "pending", "file"])) {
    writeItem(name, null);
  }
}

/** Invalidate the unsaved records of all tabs, including closed ones. */
export function invalidateUnsavedRecords() {
  try {
    localStorage.setItem(FORGOTTEN_AT_KEY, String(Date.now()));
  } catch {
    // Web storage is disabled, so there are no unsaved records.
  }
}

/** Return the record in sessionStorage, if any. It is more recent than the tab's entry. */
export function readTabRecord() {
  const record = readItem("unsaved");
  if (!record) return readLegacyRecord();
  if (record.changedAt > readForgottenAt()) return record;
  clearTabWork();
  return null;
}

/** @returns {Promise<[string, Blob][]>} The legacy file, if any, with its key. */
export async function readLegacyFiles() {
  const file = readItem("file");
  const bytes = file && (await decompressBase64(file.packed).catch(() => null));
  return bytes ? [[file.key, new Blob([bytes])]] : [];
}

function readForgottenAt() {
  try {
    return Number(localStorage.getItem(FORGOTTEN_AT_KEY));
  } catch {
    return 0;
  }
}

/**
 * Read the items of a release without the database. Its page reloads when the server is upgraded.
 * @returns {WorkRecord | null}
 */
function readLegacyRecord() {
  const [state, snapshots, file] = [readItem("state"), readItem("work"), readItem("file")];
  if (!state || !snapshots) return null;
  return {
    title: "",
    tableKey: "",
    undoStepCount: 0,
    hasUserWork: false, // unknown until the server has restored it
    hasAppliedWork: false,
    hasEarlierWork: true,
    changedAt: 0,
    appliedSequenceNumber: state.applied,
    settings: state.settings,
    snapshotsJson: JSON.stringify(snapshots),
    // An entry with no `action` is from a release with another protocol, and would be rejected.
    queue: (readItem("pending") ?? []).filter((entry) => entry.action),
    fileKeys: file ? [file.key] : [],
  };
}
