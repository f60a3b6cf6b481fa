// The WebSocket to server/connection.py, which reconnects indefinitely.

import { DownloadReceiver } from "./download_receiver.js";

/** @import { ClientMessage, Hello, Opening, Update, Welcome, WorkerJob } from "../protocol.js" */

/**
 * @typedef {object} ConnectionHandlers
 * @property {(welcome: Welcome) => Hello} onOpen Returns the first message to send.
 * @property {(update: Update) => void} onUpdate
 * @property {() => void} onDisconnect Also called after each failed attempt to connect.
 * @property {(opening: Opening) => void} onOpening Only a worker calls this and the following.
 * @property {(job: WorkerJob) => boolean} onJobStall Returns whether `job` is superseded.
 * @property {(job: WorkerJob) => void} onJobRejection `job` has crashed repeatedly.
 */

/**
 * @typedef {Pick<Connection, "connectToServer" | "sendMessage" | "restartSession">
 *   & { offlineStatus?: string }} Transport `offlineStatus` replaces the default status text.
 */

const CHUNK_SIZE = 2 ** 18;
const RECONNECT_DELAY_MS = 500;
const PING_INTERVAL_MS = 1000;
const PING_REPLY = "{}";
const MISSED_PINGS_LIMIT = 20;

export class Connection {
  /** @type {WebSocket | null} */
  #socket = null;
  // Raised by 2 after each timeout, up to MISSED_PINGS_LIMIT, as the connection may only be slow.
  #maxMissedPings = 4;
  #downloadReceiver = new DownloadReceiver();
  #pingTimer = 0;

  /** @param {ConnectionHandlers} handlers */
  constructor(handlers) {
    this.handlers = handlers;
  }

  /**
   * @param {ClientMessage} message
   * @param {Blob} [blob] Sent in binary chunks before `message`. The socket preserves their order.
   */
  sendMessage(message, blob) {
    for (let start = 0; blob && start < blob.size; start += CHUNK_SIZE) {
      this.#socket?.send(blob.slice(start, start + CHUNK_SIZE));
    }
    this.#socket?.send(JSON.stringify(message));
  }

  /** Replace the socket at once, to send a new `Hello`. Without one, a reconnection is under way. */
  restartSession() {
    if (!this.#socket) return;
    this.#closeSocket(this.#socket);
    this.connectToServer();
  }

  /** Call once. After that, the connection restores itself. */
  async connectToServer() {
    const baseUrl = new URL("knnviz/", document.baseURI).href;
    /** @type {Welcome} */
    let welcome;
    try {
      const signal = AbortSignal.timeout(this.#maxMissedPings * PING_INTERVAL_MS);
      welcome = await (await fetch(`${baseUrl}welcome`, { signal })).json();
    } catch {
      this.#scheduleReconnect();
      return;
    }
    this.#openSocket(`${baseUrl.replace(/^http/, "ws")}socket`, welcome);
  }

  /** @param {string} url @param {Welcome} welcome */
  #openSocket(url, welcome) {
    const socket = new WebSocket(url);
    this.#socket = socket;
    let missedPingCount = 0;
    const handleClose = () => {
      this.#closeSocket(socket);
      this.#scheduleReconnect();
    };
    // A broken connection often fires no close event, so only a timeout detects it.
    this.#pingTimer = setInterval(() => {
      const isOpen = socket.readyState === WebSocket.OPEN;
      if (++missedPingCount > this.#maxMissedPings) {
        if (isOpen) this.#maxMissedPings = Math.min(this.#maxMissedPings + 2, MISSED_PINGS_LIMIT);
        handleClose();
      } else if (isOpen) {
        this.sendMessage({ type: "ping" });
      }
    }, PING_INTERVAL_MS);
    socket.onclose = handleClose;
    socket.onopen = () => socket.send(JSON.stringify(this.handlers.onOpen(welcome)));
    socket.onmessage = ({ data }) => {
      missedPingCount = 0;
      if (data instanceof Blob) this.#downloadReceiver.addChunk(data);
      else if (data !== PING_REPLY) this.#receiveUpdate(JSON.parse(data));
    };
  }

  /** @param {WebSocket} socket */
  #closeSocket(socket) {
    socket.onopen = socket.onmessage = socket.onclose = this.#socket = null;
    socket.close();
    clearInterval(this.#pingTimer);
    this.#downloadReceiver.discardChunks();
  }

  #scheduleReconnect() {
    this.handlers.onDisconnect();
    setTimeout(() => this.connectToServer(), RECONNECT_DELAY_MS);
  }

  /** @param {Update} update */
  #receiveUpdate(update) {
    if (update.download) this.#downloadReceiver.finishDownload(update.download);
    this.handlers.onUpdate(update);
  }
}
