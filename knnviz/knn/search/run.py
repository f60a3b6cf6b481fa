"""One indexed search of many queries, which can be interrupted and resumed."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knnviz.arrays import FloatArray, IntArray
from knnviz.knn.nearest import Ranking
from knnviz.knn.search.index import SearchIndex
from knnviz.knn.search.plan import SearchJob
from knnviz.knn.search.threads import BlockSchedule
from knnviz.numeric import find_unique_rows
from knnviz.progress import ProgressCallback


class SearchRun:
    def __init__(
        self,
        index: SearchIndex,
        job: SearchJob,
        queries: FloatArray,
        excluded_rows: IntArray | None,
    ) -> None:
        self._inverse: IntArray | slice = slice(None)
        if index.has_duplicates and excluded_rows is None:
            # If the rows have duplicates, the queries usually do too.
            first_indices, self._inverse = find_unique_rows(queries)
            queries = queries[first_indices]
        self._index, self._queries, self._excluded_rows = index, queries, excluded_rows
        plan, self._query_order = index.plan_search(job, queries, excluded_rows)
        self._plan = plan
        self._schedule = BlockSchedule(len(queries), plan.min_queries_per_thread, plan.block_size)
        # The query indices and the reducer's result of each finished batch.
        self._batch_results: list[tuple[IntArray, NDArray[Any]]] = []
        self._results: NDArray[Any] | None = None

    def reduce_rankings(
        self, reducer: Callable[[Ranking], NDArray[Any]], progress: ProgressCallback | None
    ) -> NDArray[Any]:
        """Return the results of `reducer`, (values, queries). Finished blocks are not repeated."""

        def process_block(block: slice) -> None:
            indices = self._query_order[block]
            exclusions = None if self._excluded_rows is None else self._excluded_rows[indices]
            rankings = self._index.iter_rankings(self._plan, self._queries[indices], exclusions)
            for batch, ranking in rankings:
                self._batch_results.append((indices[batch], reducer(ranking)))

        if self._results is None:
            self._schedule.run_blocks(process_block, progress)
            self._results = self._merge_batches()
        return self._results

    def _merge_batches(self) -> NDArray[Any]:
        batches = self._batch_results
        results = np.empty((len(self._queries), len(batches[0][1])), batches[0][1].dtype)
        while batches:
            query_indices, values = batches.pop()
            results[query_indices] = values.T
        return results[self._inverse].T
