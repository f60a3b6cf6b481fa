// Decides what to omit after a worker's crash, so that its replacement does not crash in a loop.

import { REPLACES_TABLE_ACTIONS } from "./action_kinds.js";

/** @import { Action, WorkerJob } from "../protocol.js" */

// A single crash may be unrelated to the job that it interrupted.
const MAX_CRASHES_PER_JOB = 2;
export const MAX_RECENT_CRASHES = 8;
const RECENT_PERIOD_MS = 120_000;

export class CrashPolicy {
  skipsStoredSession = false;
  /** Until the table is replaced. */
  skipsLayers = false;
  /** @type {Set<string>} Files to report as unavailable when the session next requests them. */
  skippedFileIds = new Set();
  /** @type {Map<string, number>} By job. */
  #crashCounts = new Map();
  /** @type {number[]} */
  #crashTimes = [];

  get #recentCrashCount() {
    return this.#crashTimes.filter((time) => performance.now() - time < RECENT_PERIOD_MS).length;
  }

  /** After a crash, each action is a job of its own, which identifies the one that crashes. */
  get isBatchingDisabled() {
    return this.#recentCrashCount > 0;
  }

  /** Whether restarting has not helped. */
  get isExhausted() {
    return this.#recentCrashCount >= MAX_RECENT_CRASHES;
  }

  /**
   * Return whether `job` is rejected. The caller must drop a rejected action or download.
   * @param {WorkerJob | null} job The job that was running.
   */
  recordCrash(job) {
    this.#crashTimes.push(performance.now());
    if (!job) return false;
    // Each restart adds view actions, so only an action has a stable sequence number.
    const key = `${job.kind} ${job.kind === "action" ? job.sequenceNumber : job.fileId}`;
    const crashCount = (this.#crashCounts.get(key) ?? 0) + 1;
    this.#crashCounts.set(key, crashCount);
    if (crashCount < MAX_CRASHES_PER_JOB) return false;
    this.#crashCounts.delete(key);
    if (job.kind === "start") this.skipsStoredSession = true;
    if (job.kind === "layer") this.skipsLayers = true;
    if (job.fileId) this.skippedFileIds.add(job.fileId);
    return true;
  }

  /** @param {Action} action */
  recordAction(action) {
    if (REPLACES_TABLE_ACTIONS.includes(action.type)) this.skipsLayers = false;
  }
}
