"""k-nearest-neighbours that shows its working."""

from importlib import import_module
from typing import TYPE_CHECKING

from knnviz.errors import InputError

__all__ = ["Explanation", "InputError", "Model", "Neighbour", "classify", "fit", "read_table"]

if TYPE_CHECKING:
    from knnviz.api import Model, classify, fit
    from knnviz.api.read_table import read_table
    from knnviz.knn.predictions import Explanation, Neighbour
else:
    # The API is imported on first access: `knnviz --help` must not wait for NumPy, and Pyodide has
    # no pandas. Pyodide is Python 3.14, which ignores `__lazy_modules__`.
    _MODULE_NAMES = {
        "Explanation": "knnviz.knn.predictions",
        "Model": "knnviz.api",
        "Neighbour": "knnviz.knn.predictions",
        "classify": "knnviz.api",
        "fit": "knnviz.api",
        "read_table": "knnviz.api.read_table",
    }

    def __getattr__(name: str) -> object:
        if name not in _MODULE_NAMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return globals().setdefault(name, getattr(import_module(_MODULE_NAMES[name]), name))

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
