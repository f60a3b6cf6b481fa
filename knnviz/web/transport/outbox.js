// The queue of actions for the server. An action stays queued until it is acknowledged and carries
// a sequence number, so it is applied exactly once despite disconnections and server restarts.

import { COALESCED_ACTIONS, EDITS_TABLE_ACTIONS, REPLACES_TABLE_ACTIONS } from "./action_kinds.js";

/** @import { Action, ActionMessage, SessionState } from "../protocol.js" */

/**
 * @typedef {object} ActionDispatcher The interface through which components send actions.
 * @property {(action: Action) => void} dispatchAction
 * @property {(...types: Action["type"][]) => boolean} isPending
 *   Whether an action of one of `types` is unacknowledged.
 */

/** @typedef {{ id: string, blob: Blob }} Attachment A file, with the id that the tab gave it. */

/**
 * @typedef {object} OutboxEntry
 * @property {Action} action
 * @property {Attachment} [attachment]
 * @property {boolean} [skipsPendingFile] Applied even while the server is waiting for a file.
 * @property {number} [sequenceNumber] Assigned on transmission.
 */

// Drag actions are throttled and pipelined. Waiting for each acknowledgement would halve their
// rate on a slow connection.
export const DRAG_INTERVAL_MS = 25;
export const MAX_IN_FLIGHT = 14;

// The result of each is independent of the open table.
export const OPENING_ACTIONS = ["open_sample", "open_lesson", "open_link", "open_file"];

export class Outbox {
  /** @type {OutboxEntry[]} */
  queue = [];
  /** @type {SessionState | null} The latest state received on the current connection. */
  sessionState = null;
  /** The number of leading queue entries that were sent on the current connection. */
  #inFlightCount = 0;
  #lastDragTime = 0;

  /**
   * @param {(message: ActionMessage, blob?: Blob) => void} sendMessage
   * @param {() => void} onEnqueue
   */
  constructor(sendMessage, onEnqueue) {
    this.sendMessage = sendMessage;
    this.onEnqueue = onEnqueue;
  }

  /** The sequence number of the last action that was sent on the current connection or applied. */
  get lastSequenceNumber() {
    return (this.sessionState?.appliedSequenceNumber ?? 0) + this.#inFlightCount;
  }

  /** @param {Action} action @param {Attachment} [attachment] */
  enqueueAction(action, attachment) {
    const lastEntry = this.queue.at(-1);
    const isRepeated = lastEntry?.action.type === action.type && !lastEntry.sequenceNumber;
    if (isRepeated && COALESCED_ACTIONS.includes(action.type)) this.queue.pop();
    // An action that replaces the table does not need the pending file, so it overtakes the
    // actions that do.
    if (this.sessionState?.isFilePending && REPLACES_TABLE_ACTIONS.includes(action.type)) {
      this.queue.splice(this.#inFlightCount, 0, { action, attachment, skipsPendingFile: true });
    } else {
      this.queue.push({ action, attachment });
    }
    this.#flushQueue();
    this.onEnqueue();
  }

  /** @param {Action["type"][]} types */
  isPending(...types) {
    return this.queue.some(({ action }) => types.includes(action.type));
  }

  /**
   * Remove the actions that the server has applied, and send those not yet in flight.
   * @param {SessionState} state
   */
  acknowledgeActions(state) {
    const unacknowledged = this.queue.filter(
      ({ sequenceNumber }) => !sequenceNumber || sequenceNumber > state.appliedSequenceNumber,
    );
    const acknowledgedCount = this.queue.length - unacknowledged.length;
    this.#inFlightCount = Math.max(this.#inFlightCount - acknowledgedCount, 0);
    this.queue = unacknowledged;
    // The server discards actions while a file is pending, so those in flight have to be resent.
    if (state.isFilePending && !this.queue[0]?.skipsPendingFile) {
      this.#inFlightCount = 0;
      for (const entry of this.queue) delete entry.sequenceNumber;
    }
    this.sessionState = state;
    this.#flushQueue();
  }

  /** Remove and return an action. Call `handleDisconnect` next. @param {number} sequenceNumber */
  removeAction(sequenceNumber) {
    const index = this.queue.findIndex((entry) => entry.sequenceNumber === sequenceNumber);
    return index < 0 ? null : this.queue.splice(index, 1)[0].action;
  }

  /**
   * If an action that has not started opens another table, remove those before it, unless one is
   * an edit. Return whether that was done; if so, call `handleDisconnect` next.
   * @param {number} startedSequenceNumber Of the last action that the session has started.
   */
  removeSupersededActions(startedSequenceNumber) {
    const index = this.queue.findLastIndex(
      ({ action, sequenceNumber = Infinity }) =>
        OPENING_ACTIONS.includes(action.type) && sequenceNumber > startedSequenceNumber,
    );
    if (index < 0) return false;
    const earlierEntries = this.queue.slice(0, index);
    if (earlierEntries.some(({ action }) => EDITS_TABLE_ACTIONS.includes(action.type)))
      return false;
    this.queue = this.queue.slice(index);
    // The next session need not read the file of the table that is being replaced.
    this.queue[0].skipsPendingFile = true;
    return true;
  }

  handleDisconnect() {
    this.sessionState = null;
    this.#inFlightCount = 0;
  }

  #flushQueue() {
    while (this.sessionState && this.#inFlightCount < this.queue.length) {
      const entry = this.queue[this.#inFlightCount];
      const { action, attachment, skipsPendingFile } = entry;
      if (this.sessionState.isFilePending && !skipsPendingFile) return;
      if ("isDragging" in action && action.isDragging && entry === this.queue.at(-1)) {
        if (this.#inFlightCount >= MAX_IN_FLIGHT) return;
        const delayMs = this.#lastDragTime + DRAG_INTERVAL_MS - performance.now();
        if (delayMs > 0) {
          setTimeout(() => this.#flushQueue(), delayMs + 1);
          return;
        }
        this.#lastDragTime = performance.now();
      }
      const sequenceNumber = this.lastSequenceNumber + 1;
      entry.sequenceNumber = sequenceNumber;
      this.sendMessage(
        { type: "action", sequenceNumber, action, fileId: attachment?.id, skipsPendingFile },
        attachment?.blob,
      );
      this.#inFlightCount++;
    }
  }
}
