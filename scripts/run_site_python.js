// Usage: node scripts/run_site_python.js SITE_DIRECTORY SCRIPT.py [ARGUMENT...]
// Runs a script on the Python of a built site: the same runtime, libraries and knnviz package.
// The script's directory and the working directory are mounted at their own paths.

import { globSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { gunzipSync } from "node:zlib";
import { loadPyodide } from "pyodide";
import {
  ARCHIVE_NAMES,
  createRuntimeOptions,
  limitHeapSize,
} from "../knnviz/web/site/python_runtime.js";

const [siteDirectory = "", scriptPath, ...scriptArguments] = process.argv.slice(2);
const [pythonDirectory] = globSync("*/python", { cwd: siteDirectory });
if (!scriptPath || !pythonDirectory) {
  console.error("Usage: node scripts/run_site_python.js SITE_DIRECTORY SCRIPT.py [ARGUMENT...]");
  process.exit(2);
}
const readAsset = (path) => readFileSync(join(siteDirectory, pythonDirectory, path));
const archives = ARCHIVE_NAMES.map((name) => gunzipSync(readAsset(name)));
const options = createRuntimeOptions(JSON.parse(readAsset("manifest.json")), archives);
limitHeapSize();
// Any file that is not a zip archive will do, as the standard library is among `archives`.
const pyodide = await loadPyodide({ ...options, stdLibURL: import.meta.filename });

for (const directory of new Set([dirname(resolve(scriptPath)), process.cwd()].sort())) {
  const isMounted =
    pyodide.FS.analyzePath(directory).object?.mount.type === pyodide.FS.filesystems.NODEFS;
  if (!isMounted) pyodide.mountNodeFS(directory, directory);
}
pyodide.FS.chdir(process.cwd());
pyodide.globals.set("arguments", pyodide.toPy([resolve(scriptPath), ...scriptArguments]));
try {
  pyodide.runPython(`
import runpy, sys

sys.argv = arguments
# The working directory may hold the source of knnviz, which must not shadow the built package.
sys.path.append(sys.path.pop(sys.path.index("")))
try:
    runpy.run_path(sys.argv[0], run_name="__main__")
except SystemExit as error:
    if error.code:
        raise
finally:
    sys.stdout.flush()
`);
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
