// The stored form of one tab's work, and its conversion from and to the protocol's types.

import { CONTINUOUS_ACTIONS, EDITS_TABLE_ACTIONS, VIEW_ONLY_ACTIONS } from "./action_kinds.js";

/** @import { Action, SessionState, StoredSession, WorkSummary } from "../protocol.js" */
/** @import { OutboxEntry } from "./outbox.js" */

/**
 * @typedef {object} StoredAction An unacknowledged action.
 * @property {Action} action
 * @property {boolean} [skipsPendingFile]
 * @property {string} [attachmentId]
 */

/**
 * @typedef {object} WorkRecord
 * @property {string} title
 * @property {string} tableKey Identifies the open table.
 * @property {number} undoStepCount
 * @property {boolean} hasUserWork
 * @property {boolean} hasAppliedWork `hasUserWork`, not counting the actions in `queue`.
 * @property {boolean} hasEarlierWork The undo history may hold user work on another table.
 * @property {number} changedAt In milliseconds since the epoch.
 * @property {number} appliedSequenceNumber
 * @property {unknown} settings
 * @property {string} snapshotsJson
 * @property {StoredAction[]} queue
 * @property {string[]} fileKeys Includes the ids of the attachments in `queue`.
 */

/**
 * Return the record of the work that the server has acknowledged.
 * @param {SessionState} state
 * @param {WorkSummary} summary
 * @param {string} snapshotsJson
 * @param {WorkRecord | null} previous
 * @returns {WorkRecord}
 */
export function createRecord(state, { title, hasUserWork, fileKeys }, snapshotsJson, previous) {
  return {
    title,
    tableKey: `${state.file?.key ?? ""}/${title}`,
    undoStepCount: state.undoStepCount,
    hasUserWork,
    hasAppliedWork: hasUserWork,
    hasEarlierWork: Boolean(previous?.hasUserWork || previous?.hasEarlierWork),
    changedAt: 0,
    appliedSequenceNumber: state.appliedSequenceNumber,
    settings: state.settings,
    snapshotsJson,
    queue: [],
    fileKeys,
  };
}

/**
 * Return `record` with `outboxQueue` as its unacknowledged actions.
 * @param {WorkRecord} record @param {OutboxEntry[]} outboxQueue @returns {WorkRecord}
 */
export function attachQueue(record, outboxQueue) {
  const queue = outboxQueue
    .filter(({ action }) => !VIEW_ONLY_ACTIONS.includes(action.type))
    .map(({ action, skipsPendingFile, attachment }) => ({
      action,
      skipsPendingFile,
      attachmentId: attachment?.id,
    }));
  const attachmentIds = queue.flatMap(({ attachmentId }) => attachmentId ?? []);
  const hasEdit = queue.some(({ action }) => EDITS_TABLE_ACTIONS.includes(action.type));
  const upload = queue
    .map(({ action }) => action)
    .findLast((action) => action.type === "open_file");
  return {
    ...record,
    title: upload?.fileName ?? record.title,
    hasUserWork: record.hasUserWork || hasEdit || attachmentIds.length > 0,
    queue,
    fileKeys: [...record.fileKeys, ...attachmentIds],
  };
}

/** The inverse of `attachQueue`. @param {WorkRecord} record @returns {WorkRecord} */
export function detachQueue(record) {
  const attachmentIds = record.queue.map(({ attachmentId }) => attachmentId);
  const fileKeys = record.fileKeys.filter((key) => !attachmentIds.includes(key));
  return { ...record, hasUserWork: record.hasAppliedWork, fileKeys, queue: [] };
}

/**
 * Return the outbox queue of `record`, up to the first action whose attachment is not in `files`.
 * Later actions may depend on that one.
 * @param {WorkRecord} record @param {Map<string, Blob>} files @returns {OutboxEntry[]}
 */
export function restoreQueue(record, files) {
  const entries = [];
  for (const { action, skipsPendingFile, attachmentId: id } of record.queue) {
    const blob = id && files.get(id);
    if (id && !blob) break;
    entries.push({ action, skipsPendingFile, attachment: blob ? { id, blob } : undefined });
  }
  return entries;
}

/** @param {WorkRecord} record @returns {StoredSession} */
export function toStoredSession({ appliedSequenceNumber, settings, snapshotsJson }) {
  try {
    return { appliedSequenceNumber, settings, snapshots: JSON.parse(snapshotsJson) };
  } catch {
    return { appliedSequenceNumber, settings, snapshots: null }; // the server reports it as invalid
  }
}

/**
 * Classify the difference between two records. "minor" is a change of only k or the query.
 * @param {WorkRecord | null} previous @param {WorkRecord} record
 * @returns {"none" | "minor" | "major"}
 */
export function compareRecords(previous, record) {
  if (previous?.snapshotsJson !== record.snapshotsJson) return "major";
  if (serializeMajorFields(previous) !== serializeMajorFields(record)) return "major";
  const [before, after] = [previous, record].map(({ settings, queue }) =>
    JSON.stringify([settings, queue]),
  );
  return before === after ? "none" : "minor";
}

/** @param {WorkRecord} record */
function serializeMajorFields({ title, hasUserWork, fileKeys, queue }) {
  const actions = queue.filter(({ action }) => !CONTINUOUS_ACTIONS.includes(action.type));
  return JSON.stringify([title, hasUserWork, fileKeys, actions]);
}
