"""Exact measurement and sorting of candidates."""

import numpy as np

from knnviz.arrays import FloatArray, IntArray
from knnviz.knn.metrics import Metric
from knnviz.knn.search.candidates import Candidates

# The number of values measured at once.
_CHUNK_SIZE = 60_000
# If a larger fraction of the candidates has overlapping bounds, measuring them all is faster.
_MAX_OVERLAP_FRACTION = 0.6


def sort_candidates(
    candidates: Candidates,
    points: FloatArray,
    metric: Metric,
    queries: FloatArray,
    needs_distances: bool,
) -> tuple[IntArray, FloatArray]:
    """Return the rows and their distances, (queries, width), nearest first.

    Without `needs_distances`, a candidate whose bounds determine its rank is not measured, and its
    lower bound is returned as its distance.
    """
    if candidates.distances is not None:
        return candidates.rows, candidates.distances
    rows, width = candidates.rows, candidates.rows.shape[1]
    bounds = None if needs_distances else candidates.bounds
    if bounds is None or (overlaps := bounds.find_overlaps()).mean() > _MAX_OVERLAP_FRACTION:
        distances = _measure_rows(points, metric, rows, queries, np.arange(len(queries)))
    else:
        flat_indices, distances = np.flatnonzero(overlaps), bounds.lower.copy()
        overlapping_rows = rows.take(flat_indices)[:, np.newaxis]
        measured = _measure_rows(points, metric, overlapping_rows, queries, flat_indices // width)
        distances.put(flat_indices, measured)
    # The candidates of most queries are already sorted.
    unsorted = np.flatnonzero((distances[:, 1:] < distances[:, :-1]).any(axis=1))
    order = np.argsort(distances[unsorted], axis=1) + unsorted[:, np.newaxis] * width
    rows[unsorted], distances[unsorted] = rows.take(order), distances.take(order)
    return rows, distances


def _measure_rows(
    points: FloatArray, metric: Metric, rows: IntArray, queries: FloatArray, query_indices: IntArray
) -> FloatArray:
    """Return the distance from each `points[rows[i, j]]` to `queries[query_indices[i]]`."""
    distances = np.empty(rows.shape)
    step = max(_CHUNK_SIZE // ((rows.shape[1] + 1) * points.shape[1]), 1)
    for start in range(0, len(query_indices), step):
        chunk = slice(start, start + step)
        chunk_queries = queries.take(query_indices[chunk], axis=0)[:, np.newaxis]
        distances[chunk] = metric.compute_distances(points.take(rows[chunk], axis=0), chunk_queries)
    return distances
