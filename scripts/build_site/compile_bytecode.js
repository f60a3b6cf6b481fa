// Usage: node compile_bytecode.js DIRECTORY
// Compiles each module.py in DIRECTORY, which is the root of Pyodide's file system on the site,
// to module.pyc. The bytecode has no docstrings, assertions or column numbers.

import { loadPyodide } from "pyodide";

// A fixed hash seed makes the bytecode, and so the site's version, reproducible.
const pyodide = await loadPyodide({ env: { PYTHONHASHSEED: "0", PYTHONNODEBUGRANGES: "1" } });
pyodide.mountNodeFS("/input", process.argv[2]);
try {
  pyodide.runPython(`
from pathlib import Path
from py_compile import PycInvalidationMode, compile

for path in sorted(Path("/input").rglob("*.py")):
    compile(
        str(path),
        cfile=f"{path}c",
        dfile=str(path).removeprefix("/input"),
        doraise=True,
        optimize=2,
        invalidation_mode=PycInvalidationMode.UNCHECKED_HASH,
    )
`);
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
