"""The optional capabilities of the Python runtime. They change the speed, and never a result.

Pyodide has neither. Read them as attributes of this module, so that tests can replace them.
"""

from importlib.util import find_spec

from knnviz.host import IS_PYODIDE

HAS_SCIPY = find_spec("scipy") is not None
HAS_THREADS = not IS_PYODIDE
