"""Minkowski lengths between all pairs of embedded points."""

import math
from collections.abc import Iterable

import numpy as np

from knnviz.arrays import FloatArray
from knnviz.knn.search import capabilities

if capabilities.HAS_SCIPY:
    from scipy.spatial.distance import cdist

# The number of differences in memory at once.
_CHUNK_SIZE = 60_000
_CDIST_METRICS = {1: "cityblock", 2: "euclidean", math.inf: "chebyshev"}


def compute_lengths(
    queries: FloatArray, points: FloatArray, power: float, min_difference: float
) -> FloatArray:
    """Return (queries, rows). A difference below `min_difference` may count as that value."""
    if power not in _CDIST_METRICS:
        return _compute_general_lengths(queries, points, power, min_difference)
    if capabilities.HAS_SCIPY:
        return cdist(queries, points, _CDIST_METRICS[power])
    column_pairs = zip(queries.T, points.T, strict=True)
    differences = (query_column[:, np.newaxis] - column for query_column, column in column_pairs)
    return take_root(sum_powers(differences, power), power)


def sum_powers(differences: Iterable[FloatArray], power: float) -> FloatArray:
    """Return Σ |difference| ** `power`, or the maximum if `power` is infinite.

    `differences` has one array for each dimension, and they are overwritten.
    """
    combine, total = np.maximum if power == math.inf else np.add, None
    for terms in differences:
        if power == 2:
            terms *= terms
        else:
            np.abs(terms, out=terms)
            if power not in (1, math.inf):
                terms **= power
        total = terms if total is None else combine(total, terms, out=total)
    assert total is not None
    return total


def take_root(sums: FloatArray, power: float) -> FloatArray:
    """Convert the results of `sum_powers` to lengths."""
    return sums if power in (1, math.inf) else sums ** (1 / power)


def _compute_general_lengths(
    queries: FloatArray, points: FloatArray, power: float, min_difference: float
) -> FloatArray:
    """Unlike `cdist`, `np.power` is vectorized, and so is faster."""
    sums = np.empty((len(queries), len(points)))
    step = _CHUNK_SIZE // points.shape[1] + 1
    for start in range(0, len(points), step):
        chunk = slice(start, start + step)
        for query, query_sums in zip(queries, sums, strict=True):
            terms = np.abs(points[chunk] - query)
            np.maximum(terms, min_difference, out=terms)  # a base of 0 is several times slower
            query_sums[chunk] = np.einsum("ij->i", np.power(terms, power, out=terms))
    return np.power(sums, 1 / power, out=sums)
