"""Conversion of SciPy's sparse matrices and arrays to the dense arrays that `knn` takes."""

import math
import sys
from typing import Any

from knnviz.errors import InputError

MAX_DENSIFIED_CELLS = 50_000_000  # 400 MB of floats


def convert_sparse(values: Any, parameter: str) -> Any:
    """Return sparse `values` as a dense array, and any other object unchanged."""
    # A sparse object implies that SciPy is loaded, so other callers never pay for its import.
    sparse_module = sys.modules.get("scipy.sparse")
    if sparse_module is None:
        return values
    if isinstance(values, list | tuple) and values and sparse_module.issparse(values[0]):
        raise InputError(
            "sparse_rows_unsupported",
            "{parameter} is a list of sparse rows. Join them with scipy.sparse.vstack first.",
            parameter=parameter,
        )
    if not sparse_module.issparse(values):
        return values
    if math.prod(values.shape) > MAX_DENSIFIED_CELLS:
        raise InputError(
            "sparse_input_too_large",
            "{parameter} is a sparse matrix of shape {shape}. knnviz converts sparse input to a "
            "dense array of at most {max_count:,} cells, so pass fewer rows or features.",
            parameter=parameter,
            shape=values.shape,
            max_count=MAX_DENSIFIED_CELLS,
        )
    return values.toarray()
