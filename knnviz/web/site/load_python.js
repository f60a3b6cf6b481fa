// Downloads and starts Pyodide in a worker.
//
// The large files are gzip streams, as a static host may not compress them. Their extension is not
// `.gz`, which some hosts serve with a `Content-Encoding` header.

import { ARCHIVE_NAMES, createRuntimeOptions, limitHeapSize } from "./python_runtime.js";

// The rest of the progress is the start of the interpreter, and the caller's imports.
const DOWNLOAD_PROGRESS = 0.8;
const STARTED_PROGRESS = 0.9;

/**
 * Return a Pyodide on which `knnviz` is importable. Rejects if a download or the start fails.
 * @param {string | URL} baseUrl The directory of this version's assets, with a trailing slash.
 * @param {(fraction: number) => void} onProgress
 * @returns {Promise<any>}
 */
export async function loadPython(baseUrl, onProgress) {
  const indexURL = new URL("python/", baseUrl).href;
  const names = ["pyodide.asm.wasm.gzip", "pyodide.asm.mjs.gzip", ...ARCHIVE_NAMES];
  /** @type {import("./python_runtime.js").Manifest} */
  const manifest = await (await fetchFile(`${indexURL}manifest.json`)).json();
  const totalSize = names.reduce((sum, name) => sum + manifest.archiveSizes[name], 0);
  let receivedSize = 0;
  let reportedPercent = 0;
  /** @param {number} chunkSize */
  const reportChunk = (chunkSize) => {
    receivedSize += chunkSize;
    const percent = Math.floor((100 * DOWNLOAD_PROGRESS * receivedSize) / totalSize);
    if (percent > reportedPercent) onProgress(percent / 100);
    reportedPercent = percent;
  };
  const [{ loadPyodide }, wasm, emscriptenSource, ...archives] = await Promise.all([
    import(`${indexURL}pyodide.js`),
    ...names.map((name) => downloadGzip(indexURL + name, reportChunk)),
  ]);
  // Pyodide only logs a compile error, and then never settles.
  if (!WebAssembly.validate(wasm)) throw new Error("This browser cannot compile Pyodide.");

  const emscriptenUrl = URL.createObjectURL(
    new Blob([emscriptenSource], { type: "text/javascript" }),
  );
  const createPyodideModule = (await import(emscriptenUrl)).default;
  URL.revokeObjectURL(emscriptenUrl);

  limitHeapSize();
  // Pyodide has no option to pass these two files as bytes, so they are served to its `fetch`.
  // The standard library is among `archives`.
  const responses = new Map([
    ["pyodide.asm.wasm", new Response(wasm, { headers: { "Content-Type": "application/wasm" } })],
    ["python_stdlib.zip", new Response("")],
  ]);
  const originalFetch = globalThis.fetch;
  globalThis.fetch = async (url, options) =>
    responses.get(String(url).slice(indexURL.length)) ?? originalFetch(url, options);
  try {
    const options = createRuntimeOptions(manifest, archives);
    const pyodide = await loadPyodide({ ...options, indexURL, createPyodideModule });
    onProgress(STARTED_PROGRESS);
    return pyodide;
  } finally {
    globalThis.fetch = originalFetch;
  }
}

/** @param {string | URL} url A versioned URL, so a cached response is never stale. */
export async function fetchFile(url) {
  let response = await fetch(url, { cache: "force-cache" });
  // The HTTP cache may hold an error response.
  if (!response.ok) response = await fetch(url, { cache: "reload" });
  if (!response.ok) throw new Error(`Expected status 200 for ${url}; got ${response.status}.`);
  return response;
}

/** @param {string} url @param {(compressedSize: number) => void} onChunk */
async function downloadGzip(url, onChunk) {
  const counter = new TransformStream({
    transform(chunk, controller) {
      onChunk(chunk.byteLength);
      controller.enqueue(chunk);
    },
  });
  const { body } = await fetchFile(url);
  const stream = body?.pipeThrough(counter).pipeThrough(new DecompressionStream("gzip"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}
