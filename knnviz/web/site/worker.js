// The Web Worker that runs worker/connection.py. transport/worker_connection.js is the other end.

import { fetchFile, loadPython } from "./load_python.js";

/** @import { WorkerJob } from "../protocol.js" */
/** @import { PageMessage, WorkerMessage } from "../transport/worker_connection.js" */

// A layer waits for a drag to pause this long, as a time slice would delay the next answer.
const DRAG_PAUSE_MS = 100;

const baseUrl = new URL("../", import.meta.url).href;
// Unlike a timer, a channel has no minimum delay, and is not throttled in a hidden tab.
const jobChannel = new MessageChannel();
/** @type {any} */
let pyodide;
/** @type {any} The Python class. */
let Connection;
/** @type {any} Its instance for the last `Hello`. */
let connection;
let connectionIndex = 0;
let skipsLayers = false;
let isJobScheduled = false;
let lastDragTime = -Infinity;
let layerTimer = 0;

/** @param {WorkerMessage} message */
function sendMessage(message) {
  postMessage(message);
}

/** @param {unknown} error */
function reportCrash(error) {
  console.error(error);
  sendMessage({ type: "crash" });
}

/** @param {PageMessage} message */
async function receiveMessage(message) {
  if (message.type === "hello") {
    connection?.destroy();
    connectionIndex = message.connectionIndex;
    connection = Connection(message.text, sendUpdate, sendChunk);
  } else {
    if (message.isUnbatched) runPendingJobs();
    // Python reports a missing attachment to the user.
    const attachment = await readAttachment(message).catch(() => null);
    if (attachment) {
      const buffer = pyodide.toPy(new Uint8Array(attachment));
      const bytes = buffer.tobytes();
      buffer.destroy();
      connection.receive_message(message.text, bytes);
      bytes.destroy();
    } else {
      connection.receive_message(message.text);
    }
    skipsLayers = message.skipsLayers;
    if (message.isDragging) lastDragTime = performance.now();
    if (message.isUnbatched) runPendingJobs();
  }
  scheduleJob();
}

/** @param {{ blob?: Blob, needsOfflineAssets: boolean }} message */
async function readAttachment({ blob, needsOfflineAssets }) {
  return (needsOfflineAssets ? await fetchOfflineAssets() : blob)?.arrayBuffer();
}

/** Return the JSON of export/offline_assets.py's `OfflineAssets`. */
async function fetchOfflineAssets() {
  /** @param {string} path */
  const fetchText = async (path) => (await fetchFile(baseUrl + path)).text();
  /** @type {string[]} */
  const paths = JSON.parse(await fetchText("offline_assets.json"));
  const entries = await Promise.all(paths.map(async (path) => [path, await fetchText(path)]));
  return new Blob([JSON.stringify(Object.fromEntries(entries))]);
}

/** @param {string} text */
function sendUpdate(text) {
  sendMessage({ type: "update", connectionIndex, text });
}

/** @param {any} bytes A proxy of Python's `bytes`. */
function sendChunk(bytes) {
  sendMessage({ type: "chunk", connectionIndex, blob: new Blob([bytes.toJs()]) });
}

/** The job runs after the messages that have already arrived. */
function scheduleJob() {
  if (!isJobScheduled) jobChannel.port2.postMessage(null);
  isJobScheduled = true;
}

function handleJobTask() {
  isJobScheduled = false;
  clearTimeout(layerTimer);
  const layerDelayMs = lastDragTime + DRAG_PAUSE_MS - performance.now();
  if (runNextJob({ allowsLayer: !skipsLayers && layerDelayMs <= 0 })) scheduleJob();
  else if (layerDelayMs > 0) layerTimer = setTimeout(scheduleJob, layerDelayMs + 1);
}

function runPendingJobs() {
  while (runNextJob({ allowsLayer: false }));
}

/** Return whether a job ran. @param {{ allowsLayer: boolean }} options */
function runNextJob({ allowsLayer }) {
  /** @type {WorkerJob | null} */
  const job = JSON.parse(connection.encode_next_job());
  if (!job || (job.kind === "layer" && !allowsLayer)) return false;
  sendMessage({ type: "job", job });
  connection.run_next_job();
  sendMessage({ type: "job", job: null });
  return true;
}

/** Hold a lock for the worker's lifetime: no event tells the page that a worker was killed. */
function acquireLifetimeLock() {
  const lockName = `knnviz.worker.${crypto.getRandomValues(new Uint32Array(4)).join(".")}`;
  const holdLock = () => {
    sendMessage({ type: "lock", lockName });
    return new Promise(() => {});
  };
  // Locks are unavailable in an insecure context, and refused if storage is disabled.
  navigator.locks?.request(lockName, holdLock).catch(() => {});
}

async function startPython() {
  pyodide = await loadPython(baseUrl, (fraction) => sendMessage({ type: "progress", fraction }));
  Connection = pyodide.pyimport("knnviz.worker.connection").Connection;
  const welcome = JSON.parse(pyodide.pyimport("knnviz.worker.startup").encode_site_welcome());
  // Reading an attachment is asynchronous, and must not reorder the messages.
  let lastMessageTask = Promise.resolve();
  addEventListener("message", ({ data }) => {
    lastMessageTask = lastMessageTask.then(() => receiveMessage(data)).catch(reportCrash);
  });
  // An uncaught exception reaches the page as an `error` event.
  jobChannel.port1.onmessage = handleJobTask;
  sendMessage({ type: "ready", welcome });
}

acquireLifetimeLock();
startPython().catch(reportCrash);
