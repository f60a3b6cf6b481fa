// Pyodide's configuration and file system, in the site's worker and under Node.js.

const TAR_BLOCK_SIZE = 512;
const WASM_PAGE_SIZE = 2 ** 16;
// Tables at the site's limits need under half of this.
const MAX_HEAP_SIZE = 2 ** 30;
export const ARCHIVE_NAMES = ["libraries.tar.gzip", "knnviz.tar.gzip"];

/**
 * @typedef {object} Manifest The contents of python/manifest.json.
 * @property {Record<string, number>} archiveSizes Compressed, in bytes, by file name.
 * @property {string} standardLibraryPath
 * @property {object} runtimeInfo The `info` of Pyodide's lock file.
 */

/**
 * @typedef {object} FileSystem The part of Emscripten's `FS` that is used here.
 * @property {(path: string) => void} mkdirTree
 * @property {(path: string, content: Uint8Array, options: { canOwn: boolean }) => void} writeFile
 */

/**
 * Return the options for `loadPyodide` that install the standard library and the packages.
 * @param {Manifest} manifest
 * @param {Uint8Array[]} archives Each of `ARCHIVE_NAMES`, decompressed.
 */
export function createRuntimeOptions(manifest, archives) {
  return {
    env: { PYTHONPATH: manifest.standardLibraryPath },
    // No package is loaded from Pyodide's own index.
    lockFileContents: { info: manifest.runtimeInfo, packages: {} },
    /** @param {FileSystem} fileSystem */
    async fsInit(fileSystem) {
      const files = archives.flatMap((archive) => [...readTarMembers(archive)]);
      for (const { path, content } of files) {
        fileSystem.mkdirTree(path.slice(0, path.lastIndexOf("/")));
        fileSystem.writeFile(path, content, { canOwn: true });
      }
    },
  };
}

/** Make Python's allocations fail at `MAX_HEAP_SIZE`, before the system kills the whole tab. */
export function limitHeapSize() {
  const { grow } = WebAssembly.Memory.prototype;
  WebAssembly.Memory.prototype.grow = function (pageCount) {
    if (this.buffer.byteLength + pageCount * WASM_PAGE_SIZE > MAX_HEAP_SIZE) {
      throw new RangeError(`The heap is limited to ${MAX_HEAP_SIZE} bytes.`);
    }
    return grow.call(this, pageCount);
  };
}

/** @param {Uint8Array} archive In the ustar format, with regular files only. */
function* readTarMembers(archive) {
  const decoder = new TextDecoder();
  let offset = 0;
  /** @param {number} start @param {number} length */
  const readField = (start, length) =>
    decoder.decode(archive.subarray(offset + start, offset + start + length)).split("\0")[0];
  while (archive[offset]) {
    const [prefix, name] = [readField(345, 155), readField(0, 100)];
    const size = Number.parseInt(readField(124, 12), 8);
    offset += TAR_BLOCK_SIZE;
    const content = new Uint8Array(archive.buffer, archive.byteOffset + offset, size);
    yield { path: prefix ? `/${prefix}/${name}` : `/${name}`, content };
    offset += Math.ceil(size / TAR_BLOCK_SIZE) * TAR_BLOCK_SIZE;
  }
}
