// The tab's side of a session. It sends actions, receives updates, and restores the session on a
// server that does not have it.

import { formatFileName } from "../controls/paste.js";
import { catalog, joinSentences, translate } from "../i18n.js";
import { Outbox } from "./outbox.js";
import { generateId, WorkStore } from "./storage.js";

/** @import { Action, DownloadKind, Hello, Opening, SessionState } from "../protocol.js" */
/** @import { Update, Welcome, WorkerJob } from "../protocol.js" */
/** @import { ConnectionHandlers, Transport } from "./connection.js" */

/**
 * @typedef {object} Host Where the session runs.
 * @property {(handlers: ConnectionHandlers) => Transport} createConnection
 * @property {boolean} isSite Whether that is the static site's worker, rather than a server.
 */

/**
 * @typedef {object} ClientHandlers
 * @property {(update: Update) => void} onChange Receives an empty update for a local change.
 * @property {(welcome: Welcome) => void} onWelcome
 * @property {() => void} onStorageChange
 * @property {(message: string) => void} onError An action or Resume failed in the tab.
 */

const APP_ADVICE = translate("The knnviz app opens larger files.");
/** @type {Record<WorkerJob["kind"], string>} */
const REJECTED_JOB_MESSAGES = {
  start: translate("The stored work was not restored, as Python stopped twice while opening it."),
  file: translate("The table was not restored, as Python stopped twice while reading its file."),
  action: translate("A change was not made, as Python stopped twice while applying it."),
  download: translate("The download was not made, as Python stopped twice while generating it."),
  layer: translate(
    "The plot’s background and scores are omitted, as Python stopped twice while computing them.",
  ),
};
const CRASH_ADVICE = translate(
  "It may need more memory than this browser allows. Try the knnviz app.",
);

export class Client {
  outbox = new Outbox(
    (message, blob) => this.connection.sendMessage(message, blob),
    () => this.#handleChange(),
  );
  /** @type {Welcome | null} */
  welcome = null;
  connectionId = "";
  isOffline = false;
  /** The view models are still those of the work that Resume replaces. */
  isResuming = false;
  /** @type {string | undefined} Identifies the server that this tab last received a state from. */
  #lastTicket;
  /** @type {Map<string, number>} For each answered file request, the last action sent before it. */
  #answeredFileKeys = new Map();
  /** @type {Map<DownloadKind, { plotSvg?: string, isRequested: boolean }>} */
  #pendingDownloads = new Map();
  /** @type {(() => void)[]} */
  #emptyQueueCallbacks = [];

  /**
   * @param {ClientHandlers} handlers @param {Host} host
   * @param {boolean} isPersistent If false, the work is held in memory only.
   */
  constructor(handlers, host, isPersistent) {
    this.handlers = handlers;
    this.isSite = host.isSite;
    this.store = new WorkStore(() => handlers.onStorageChange(), isPersistent);
    this.connection = host.createConnection({
      onOpen: (welcome) => this.#handleOpen(welcome),
      onUpdate: (update) => this.#handleUpdate(update),
      onDisconnect: () => this.#handleDisconnect(),
      onOpening: (opening) => this.#handleOpening(opening),
      onJobStall: (job) => this.#handleJobStall(job),
      onJobRejection: (job) => this.#handleJobRejection(job),
    });
    // Corrupt storage must not prevent connecting.
    this.store
      .loadTabWork()
      .catch(() => [])
      .then((queue) => {
        this.outbox.queue.unshift(...queue);
        this.connection.connectToServer();
      });
  }

  /** In bytes. Until it is known, the server refuses an oversized file itself. */
  get maxFileSize() {
    return this.welcome?.maxFileSize ?? Infinity;
  }

  /** Whether the server is waiting for the open table's file, which the tab is sending. */
  get isRestoringFile() {
    const state = this.outbox.sessionState;
    return Boolean(state?.isFilePending && this.#answeredFileKeys.has(state.file?.key ?? ""));
  }

  get isBusy() {
    const requestCount = this.#pendingDownloads.size + this.#answeredFileKeys.size;
    return this.outbox.queue.length > 0 || requestCount > 0 || this.isResuming;
  }

  /**
   * Enqueue `action`, unless it is over the upload limit.
   * @param {Action} action @param {Blob} [blob] The file, if `action` carries one.
   */
  sendAction(action, blob) {
    // Text that is pasted into a single cell or field is part of the action itself.
    if ((blob?.size ?? JSON.stringify(action).length) > this.maxFileSize) {
      const message = describeOversizedAction(action, this.maxFileSize);
      this.handlers.onError(this.isSite ? joinSentences([message, APP_ADVICE]) : message);
    } else if (blob instanceof File) {
      this.#enqueueUpload(action, blob);
    } else {
      this.outbox.enqueueAction(action, blob && { id: generateId(), blob });
    }
  }

  /**
   * Send a copy of `file`, as the one on disk may be modified before it has to be resent.
   * @param {Action} action @param {File} file
   */
  async #enqueueUpload(action, file) {
    const attachment = { id: generateId(), blob: file, isLoading: true };
    this.outbox.enqueueAction(action, attachment);
    const content = await file.arrayBuffer().catch(() => null);
    this.outbox.finishLoading(attachment, content && new Blob([content]));
    if (content) return;
    this.handlers.onError(translate("{file_name} could not be read.", { file_name: file.name }));
    this.#handleChange();
  }

  /** Start a new session from the stored entry `entryId`. @param {string} entryId */
  async resumeWork(entryId) {
    if (this.isResuming) return;
    this.isResuming = true;
    this.handlers.onChange({});
    const queue = await this.store.resumeEntry(entryId);
    if (!queue) {
      this.isResuming = false;
      this.handlers.onError(translate("That work is no longer stored in this browser."));
      this.handlers.onChange({});
      return;
    }
    // The first state of the earlier session may have reset this during the `await`.
    this.isResuming = true;
    this.#lastTicket = undefined;
    this.#pendingDownloads.clear();
    this.#resetConnectionState();
    this.outbox.queue = queue;
    this.connection.restartSession();
    this.handlers.onChange({});
  }

  /** @returns {Promise<void>} Resolves once all actions are applied, and `onChange` has run. */
  waitForEmptyQueue() {
    if (!this.outbox.queue.length) return Promise.resolve();
    return new Promise((resolve) => this.#emptyQueueCallbacks.push(resolve));
  }

  /** @param {DownloadKind} kind @param {string} [plotSvg] The plot of a handout. */
  requestDownload(kind, plotSvg) {
    if (!this.#pendingDownloads.has(kind)) {
      this.#pendingDownloads.set(kind, { plotSvg, isRequested: false });
    }
    this.#handleChange();
  }

  /**
   * Show the first scene before there is a session, unless the tab has other work. The scene is
   * also the base on which the queued actions are stored, so that they survive a reload.
   * @param {Opening} opening
   */
  #handleOpening({ welcome, update }) {
    this.welcome = welcome;
    this.handlers.onWelcome(welcome);
    const { store } = this;
    if (store.record && !store.isShownByUpdate(update)) return;
    if (!store.record) store.applyUpdate(update, []);
    this.#handleChange(update);
  }

  /** A pending download is of the open table, so that must not be replaced. @param {WorkerJob} job */
  #handleJobStall({ sequenceNumber }) {
    return !this.#pendingDownloads.size && this.outbox.removeSupersededActions(sequenceNumber);
  }

  /** @param {WorkerJob} job */
  #handleJobRejection({ kind, sequenceNumber }) {
    if (kind === "download") this.#pendingDownloads.clear();
    const action = kind === "action" ? this.outbox.removeAction(sequenceNumber) : null;
    const message =
      action?.type === "open_file"
        ? translate("{file_name} was not opened, as Python stopped twice while reading it.", {
            file_name: formatFileName(action.fileName),
          })
        : REJECTED_JOB_MESSAGES[kind];
    this.handlers.onError(joinSentences([message, CRASH_ADVICE]));
  }

  /** @param {Welcome} welcome @returns {Hello} */
  #handleOpen(welcome) {
    this.welcome = welcome;
    this.handlers.onWelcome(welcome);
    this.connectionId = generateId();
    return {
      ticket: welcome.ticket,
      tab: this.store.tabId,
      previousTab: this.store.previousTabId,
      storedSession: this.store.storedSession,
      lastTicket: this.#lastTicket,
      language: catalog.language,
    };
  }

  #handleDisconnect() {
    this.isOffline = true;
    this.#resetConnectionState();
    this.#handleChange();
  }

  #resetConnectionState() {
    this.#answeredFileKeys.clear();
    this.outbox.handleDisconnect();
    for (const download of this.#pendingDownloads.values()) download.isRequested = false;
  }

  /** @param {Update} update */
  #handleUpdate(update) {
    const { sessionState, download } = update;
    this.isOffline = false;
    if (download) this.#pendingDownloads.delete(download.kind);
    this.store.applyUpdate(update, this.outbox.queue);
    if (sessionState) {
      if (!this.outbox.sessionState) this.isResuming = false;
      this.#lastTicket = this.welcome?.ticket;
      this.outbox.acknowledgeActions(sessionState);
      this.#sendRequestedFiles(sessionState);
    }
    this.#handleChange(update);
  }

  /** @param {Update} update */
  #handleChange(update = {}) {
    const { queue, sessionState } = this.outbox;
    this.store.saveQueue(queue);
    if (!queue.length) for (const resolve of this.#emptyQueueCallbacks.splice(0)) resolve();
    // A download is requested only when the queue is empty, so that it includes the last edit.
    const hasAllFiles = !sessionState?.isFilePending && !sessionState?.requestedFileKeys.length;
    if (!queue.length && sessionState && hasAllFiles) {
      for (const [kind, download] of this.#pendingDownloads) {
        if (download.isRequested) continue;
        this.connection.sendMessage({ type: "download", kind, plotSvg: download.plotSvg });
        download.isRequested = true;
      }
    }
    this.handlers.onChange(update);
  }

  /**
   * Answer each request once. A message without chunks tells the server that the tab lacks the file.
   * @param {SessionState} state
   */
  #sendRequestedFiles({ requestedFileKeys, appliedSequenceNumber }) {
    for (const [key, sequenceNumber] of this.#answeredFileKeys) {
      // Once a later action is applied, the answer has arrived, and a listed key is a new request.
      if (!requestedFileKeys.includes(key) || appliedSequenceNumber > sequenceNumber) {
        this.#answeredFileKeys.delete(key);
      }
    }
    for (const key of requestedFileKeys) {
      if (this.#answeredFileKeys.has(key)) continue;
      this.#answeredFileKeys.set(key, this.outbox.lastSequenceNumber);
      const blob = this.store.files.get(key);
      const isSendable = blob && blob.size <= this.maxFileSize;
      this.connection.sendMessage({ type: "file", fileId: key }, isSendable ? blob : undefined);
    }
  }
}

/** @param {Action} action @param {number} maxFileSize In bytes. */
function describeOversizedAction(action, maxFileSize) {
  const limit = `${maxFileSize / 2 ** 20} MB`;
  const isUpload =
    action.type === "open_second_file" || (action.type === "open_file" && !action.isPasted);
  return isUpload
    ? translate("{file_name} was not opened. The file is over the limit of {limit}.", {
        file_name: action.fileName,
        limit,
      })
    : translate("The pasted text was not used. It is over the limit of {limit}.", { limit });
}
