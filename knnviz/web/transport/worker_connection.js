// The static site's counterpart of connection.js: the session runs in site/worker.js. A worker that
// dies is replaced, and the client restores its session as it does on a new server.

import { catalog, translate } from "../i18n.js";
import { CrashPolicy } from "./crash_policy.js";
import { DownloadReceiver } from "./download_receiver.js";
import { OPENING_ACTIONS } from "./outbox.js";

/** @import { ClientMessage, Opening, Welcome, WorkerJob } from "../protocol.js" */
/** @import { ConnectionHandlers } from "./connection.js" */

/** @typedef {"loading" | "ready" | "failed"} PythonStatus */

/**
 * @typedef {{ type: "hello", connectionIndex: number, text: string }
 *   | { type: "message", text: string, blob?: Blob, isDragging: boolean, isUnbatched: boolean,
 *       skipsLayers: boolean, needsOfflineAssets: boolean }} PageMessage
 */

/**
 * @typedef {{ type: "lock", lockName: string }
 *   | { type: "progress", fraction: number }
 *   | { type: "ready", welcome: Welcome }
 *   | { type: "job", job: WorkerJob | null }
 *   | { type: "update", connectionIndex: number, text: string }
 *   | { type: "chunk", connectionIndex: number, blob: Blob }
 *   | { type: "crash" }} WorkerMessage
 */

// A job cannot be interrupted. Once it has run for about the duration of a restart, it may be
// superseded by terminating the worker.
export const STALL_TIMEOUT_MS = 2000;
const STALL_CHECK_INTERVAL_MS = 100;
const MAX_LOAD_ATTEMPTS = 2;
const RESTARTING_STATUS = translate(
  "Restarting Python. What you do is kept, and applied when it is ready.",
);
const FAILED_STATUS = translate("Python is not running. Reload the page to try again.");

export class WorkerConnection {
  offlineStatus = RESTARTING_STATUS;
  /** @type {Worker | null} */
  #worker = null;
  /** @type {Welcome | null} Set while the worker is ready. */
  #welcome = null;
  #isConnectRequested = false;
  /** Counts the `Hello` messages. The replies to an earlier one are discarded. */
  #connectionIndex = 0;
  /** @type {WorkerJob | null} */
  #runningJob = null;
  #stallTimer = 0;
  #failedLoadCount = 0;
  #crashPolicy = new CrashPolicy();
  #downloadReceiver = new DownloadReceiver();
  /** @type {Promise<Opening | null>} */
  #opening = fetch(new URL(`../opening.${catalog.language}.json`, import.meta.url))
    .then((response) => response.json())
    .catch(() => null);

  /**
   * @param {ConnectionHandlers} handlers
   * @param {(status: PythonStatus, fraction: number) => void} onStatusChange
   */
  constructor(handlers, onStatusChange) {
    this.handlers = handlers;
    this.onStatusChange = onStatusChange;
    this.#startWorker();
  }

  /** Call once. After that, the connection restores itself. */
  async connectToServer() {
    this.#isConnectRequested = true;
    this.restartSession();
    const opening = await this.#opening;
    if (opening && !this.#connectionIndex) this.handlers.onOpening(opening);
  }

  /** @param {ClientMessage} message @param {Blob} [blob] */
  sendMessage(message, blob) {
    const policy = this.#crashPolicy;
    const action = message.type === "action" ? message.action : null;
    if (action) policy.recordAction(action);
    const isFileSkipped = message.type === "file" && policy.skippedFileIds.delete(message.fileId);
    const isDragging = Boolean(action && "isDragging" in action && action.isDragging);
    // An action can supersede only a job that it is not part of.
    const canSupersede = OPENING_ACTIONS.includes(action?.type ?? "");
    this.#postMessage({
      type: "message",
      text: JSON.stringify(message),
      blob: isFileSkipped ? undefined : blob,
      isDragging,
      isUnbatched: canSupersede || (policy.isBatchingDisabled && !isDragging),
      skipsLayers: policy.skipsLayers,
      needsOfflineAssets: message.type === "download" && message.kind === "page",
    });
  }

  /** Send a new `Hello`. A worker that is still loading is sent one when it is ready. */
  restartSession() {
    if (!this.#welcome || !this.#isConnectRequested) return;
    const hello = this.handlers.onOpen(this.#welcome);
    if (this.#crashPolicy.skipsStoredSession && hello.storedSession) {
      hello.storedSession = { ...hello.storedSession, snapshots: null }; // reported as invalid
    }
    this.#crashPolicy.skipsStoredSession = false;
    this.#downloadReceiver.discardChunks();
    const connectionIndex = ++this.#connectionIndex;
    this.#postMessage({ type: "hello", connectionIndex, text: JSON.stringify(hello) });
  }

  /** @param {PageMessage} message */
  #postMessage(message) {
    if (this.#welcome) this.#worker?.postMessage(message);
  }

  #startWorker() {
    this.onStatusChange("loading", 0);
    const worker = new Worker(new URL("../site/worker.js", import.meta.url), { type: "module" });
    this.#worker = worker;
    worker.onmessage = ({ data }) => this.#receiveMessage(worker, data);
    worker.onerror = () => this.#handleCrash(worker);
  }

  #stopWorker() {
    const worker = this.#worker;
    if (worker) worker.onmessage = worker.onerror = null;
    worker?.terminate();
    this.#worker = this.#welcome = null;
    this.#setRunningJob(null);
  }

  /** @param {Worker} worker @param {WorkerMessage} message */
  #receiveMessage(worker, message) {
    if ("connectionIndex" in message && message.connectionIndex !== this.#connectionIndex) return;
    switch (message.type) {
      case "lock":
        navigator.locks.request(message.lockName, () => this.#handleCrash(worker)).catch(() => {});
        break;
      case "progress":
        this.onStatusChange("loading", message.fraction);
        break;
      case "ready":
        this.#welcome = message.welcome;
        this.#failedLoadCount = 0;
        this.restartSession();
        break;
      case "job":
        if (this.#runningJob?.kind === "start") this.onStatusChange("ready", 1);
        this.#setRunningJob(message.job);
        break;
      case "update": {
        const update = JSON.parse(message.text);
        if (update.download) this.#downloadReceiver.finishDownload(update.download);
        this.handlers.onUpdate(update);
        break;
      }
      case "chunk":
        this.#downloadReceiver.addChunk(message.blob);
        break;
      case "crash":
        this.#handleCrash(worker);
    }
  }

  /** @param {WorkerJob | null} job */
  #setRunningJob(job) {
    this.#runningJob = job;
    clearTimeout(this.#stallTimer);
    // A new worker would repeat the start, so superseding it would restart indefinitely.
    if (!job || job.kind === "start") return;
    this.#stallTimer = setTimeout(() => this.#handleStall(job), STALL_TIMEOUT_MS);
  }

  /** @param {WorkerJob} job */
  #handleStall(job) {
    if (this.handlers.onJobStall(job)) {
      this.#stopWorker();
      this.#startWorker();
      this.handlers.onDisconnect();
    } else {
      this.#stallTimer = setTimeout(() => this.#handleStall(job), STALL_CHECK_INTERVAL_MS);
    }
  }

  /** @param {Worker} worker */
  #handleCrash(worker) {
    if (worker !== this.#worker) return;
    const job = this.#runningJob;
    if (!this.#welcome) this.#failedLoadCount++;
    this.#stopWorker();
    const isJobRejected = this.#crashPolicy.recordCrash(job);
    if (this.#crashPolicy.isExhausted || this.#failedLoadCount >= MAX_LOAD_ATTEMPTS) {
      this.offlineStatus = FAILED_STATUS;
      this.onStatusChange("failed", 0);
    } else {
      this.#startWorker();
    }
    if (job && isJobRejected) this.handlers.onJobRejection(job);
    this.handlers.onDisconnect();
  }
}
