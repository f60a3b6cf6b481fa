"""The entry point of the search: points, a metric and queries -> rankings."""

# Ranking a few queries needs neither SciPy nor threadpoolctl.
__lazy_modules__ = ["knnviz.knn.search.index", "knnviz.knn.search.run"]

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knnviz.arrays import FloatArray, IntArray
from knnviz.knn.checkpoint import get_resumed_state
from knnviz.knn.metrics import Metric
from knnviz.knn.nearest import TOLERANCE, Ranking, sort_by_distance, take_nearest
from knnviz.knn.search.index import SearchIndex
from knnviz.knn.search.plan import SearchJob
from knnviz.knn.search.run import SearchRun
from knnviz.progress import ProgressCallback

# Up to this many queries, building an index costs more than it saves.
_MAX_UNINDEXED_QUERIES = 8
# This many values fit in the CPU cache.
_CHUNK_SIZE = 60_000


class NeighbourSearch:
    def __init__(self, points: FloatArray, metric: Metric) -> None:
        """`points`, and all queries, must come from `metric.prepare_points`."""
        self._points, self._metric = points, metric

    def rank_query(self, query: FloatArray, k: int, excluded_row: int | None) -> Ranking:
        """Rank one `query`, (features,), by measuring every row and sorting only the nearest."""
        chunks = np.array_split(self._points, self._points.size // _CHUNK_SIZE + 1)
        distances = np.concatenate(
            [self._metric.compute_distances(chunk, query) for chunk in chunks]
        )
        if excluded_row is not None:
            distances[excluded_row] = np.inf
        # Ties chain from row to row, so each row can extend a tie by one more tolerance.
        max_distance = np.partition(distances, k - 1)[k - 1] * (1 + 2 * TOLERANCE * len(distances))
        rows = np.flatnonzero(distances <= max_distance)
        order, distances = sort_by_distance(distances[rows, np.newaxis])
        return take_nearest(k, rows[order], distances)

    def map_rankings(
        self,
        reducer: Callable[[Ranking], NDArray[Any]],
        queries: FloatArray,
        k: int,
        excluded_rows: IntArray | None,
        *,
        needs_distances: bool,
        needs_table_order: bool,
        batch_size: int,
        progress: ProgressCallback | None = None,
    ) -> NDArray[Any]:
        """Return the results of `reducer` for the rankings of all `queries`, (values, queries).

        `reducer` is called from several threads, with up to `batch_size` queries at a time. Without
        `needs_distances`, only the order of the distances and their ties are correct. Without
        `needs_table_order`, tied rows are in arbitrary order.
        """
        if len(queries) <= _MAX_UNINDEXED_QUERIES:
            exclusions = [None] * len(queries) if excluded_rows is None else excluded_rows.tolist()
            rankings = (
                self.rank_query(query, k, excluded_row)
                for query, excluded_row in zip(queries, exclusions, strict=True)
            )
            return np.concatenate([reducer(ranking) for ranking in rankings], axis=1)
        job = SearchJob(
            k, excluded_rows is not None, needs_distances, needs_table_order, batch_size
        )

        def build_key() -> object:
            exclusions = None if excluded_rows is None else excluded_rows.tobytes()
            return job, self._points.shape, queries.tobytes(), exclusions

        def start_run() -> SearchRun:
            return SearchRun(self._index, job, queries, excluded_rows)

        return get_resumed_state(build_key, start_run).reduce_rankings(reducer, progress)

    @cached_property
    def _index(self) -> SearchIndex:
        return SearchIndex(self._points, self._metric)
