"""The kind of Python that runs this package."""

import sys

# The static site runs on Pyodide, which is 32-bit and has neither threads nor subprocesses.
IS_PYODIDE = sys.platform == "emscripten"
