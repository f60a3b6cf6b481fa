"""Exact rankings without measuring every row: list candidates, measure them, widen if needed."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from knnviz.arrays import BoolArray, FloatArray, IntArray
from knnviz.knn.metrics import Metric
from knnviz.knn.nearest import Ranking, is_farther, sort_ties_by_row, take_nearest
from knnviz.knn.search.candidates import Candidates
from knnviz.knn.search.duplicates import find_duplicate_groups
from knnviz.knn.search.plan import SearchJob, SearchPlan, get_retry_width
from knnviz.knn.search.sorting import sort_candidates
from knnviz.knn.search.strategy import GeneratorSelector
from knnviz.knn.search.threads import limit_blas_threads, run_in_background
from knnviz.knn.search.tree import sort_by_locality

# The number of candidates in memory at once.
_MAX_BATCH_CANDIDATES = 500_000
_TRIAL_QUERY_COUNT = 40


class _ResolvedBatch(NamedTuple):
    """Queries whose candidates provably include the k nearest rows and their boundary ties."""

    query_indices: IntArray
    rows: IntArray  # (queries, width), nearest first
    distances: FloatArray  # (queries, width)
    neighbour_counts: IntArray  # how many of its candidates each query needs


class SearchIndex:
    """If the table has many duplicates, only its unique rows are indexed."""

    def __init__(self, points: FloatArray, metric: Metric) -> None:
        self._duplicates = find_duplicate_groups(points)
        self.has_duplicates = self._duplicates is not None
        self._points = points[self._duplicates.first_indices] if self._duplicates else points
        self._metric, self._selector = metric, GeneratorSelector(self._points, metric)
        self._mean_group_size = len(points) / len(self._points)

    def plan_search(
        self, job: SearchJob, queries: FloatArray, excluded_rows: IntArray | None
    ) -> tuple[SearchPlan, IntArray]:
        """Return a plan for `queries`, and the fastest order in which to process them."""
        estimated_count = min(job.k, int(2 * job.k / self._mean_group_size) + 4)
        plan = self._create_plan(job, len(queries), estimated_count)
        if len(queries) < 20 * _TRIAL_QUERY_COUNT:
            return plan, np.arange(len(queries))
        if not (self._duplicates or self._selector.should_use_tree(estimated_count)):
            return self._tune_plan(plan, queries, excluded_rows), np.arange(len(queries))
        with run_in_background(lambda: sort_by_locality(queries)) as get_query_order:
            return self._tune_plan(plan, queries, excluded_rows), get_query_order()

    def iter_rankings(
        self, plan: SearchPlan, queries: FloatArray, excluded_rows: IntArray | None
    ) -> Iterator[tuple[IntArray, Ranking]]:
        """Yield batches of indices into `queries`, each with the ranking of those queries."""
        job = plan.job
        for resolved in self._resolve_queries(plan, queries, excluded_rows):
            query_count = len(resolved.query_indices)
            batch_size = math.ceil(query_count / math.ceil(query_count / job.batch_size))
            for start in range(0, query_count, batch_size):
                batch = slice(start, start + batch_size)
                indices = resolved.query_indices[batch]
                width = resolved.neighbour_counts[batch].max()
                rows, distances = resolved.rows[batch, :width], resolved.distances[batch, :width]
                if self._duplicates:
                    exclusions = None if excluded_rows is None else excluded_rows[indices]
                    yield indices, self._duplicates.expand_ranking(job, rows, distances, exclusions)
                    continue
                rows, distances = rows.T, np.ascontiguousarray(distances.T)
                if job.needs_table_order:
                    rows = sort_ties_by_row(rows, distances)
                yield indices, take_nearest(job.k, rows, distances)

    def _create_plan(self, job: SearchJob, query_count: int, neighbour_count: int) -> SearchPlan:
        generator = self._selector.select_generator(query_count, neighbour_count)
        return SearchPlan(job, generator, neighbour_count)

    def _tune_plan(
        self, plan: SearchPlan, queries: FloatArray, excluded_rows: IntArray | None
    ) -> SearchPlan:
        """Ties need more candidates. Measure how many on a sample, so that few queries retry."""
        sample = slice(0, None, len(queries) // _TRIAL_QUERY_COUNT)
        exclusions = None if excluded_rows is None else excluded_rows[sample]
        with limit_blas_threads():
            trial_plan = replace(plan, neighbour_count=2 * plan.neighbour_count + 30)
            batches = list(self._resolve_queries(trial_plan, queries[sample], exclusions))
        sample_counts = np.concatenate([batch.neighbour_counts for batch in batches])
        return self._create_plan(plan.job, len(queries), plan.choose_neighbour_count(sample_counts))

    def _resolve_queries(
        self, plan: SearchPlan, queries: FloatArray, excluded_rows: IntArray | None
    ) -> Iterator[_ResolvedBatch]:
        """Search with an increasing width until every query is resolved."""
        pending, width = np.arange(len(queries)), plan.initial_width
        while len(pending):
            width = min(width, len(self._points))
            batch_count = min(math.ceil(len(pending) * width / _MAX_BATCH_CANDIDATES), len(pending))
            unresolved = []
            for batch in np.array_split(pending, batch_count):
                batch_queries = queries if len(batch) == len(queries) else queries[batch]
                exclusions = None if excluded_rows is None else excluded_rows[batch]
                rows, distances, unlisted_bound = self._find_candidates(plan, batch_queries, width)
                if exclusions is not None and not self._duplicates:
                    rows, distances = _remove_excluded_rows(exclusions, rows, distances)
                counts = self._count_neighbours(
                    plan.job.k, rows, distances, unlisted_bound, exclusions
                )
                if counts.any():
                    resolved = slice(None) if counts.all() else counts > 0
                    selection = (resolved, slice(counts.max()))
                    yield _ResolvedBatch(
                        batch[resolved], rows[selection], distances[selection], counts[resolved]
                    )
                unresolved.append(batch[counts == 0])
            pending, width = np.concatenate(unresolved), get_retry_width(width)

    def _find_candidates(
        self, plan: SearchPlan, queries: FloatArray, width: int
    ) -> tuple[IntArray, FloatArray, FloatArray]:
        """Return the sorted rows, their distances, and `Candidates.unlisted_bound`."""
        if width < len(self._points):
            candidates = plan.generator.find_candidates(queries, width)
        else:
            all_rows = np.tile(np.arange(width), (len(queries), 1))
            candidates = Candidates(all_rows, np.full(len(queries), np.inf))
        rows, distances = sort_candidates(
            candidates, self._points, self._metric, queries, plan.job.needs_distances
        )
        # The bound may be a view of `distances`, which `_remove_excluded_rows` modifies.
        return rows, distances, candidates.unlisted_bound.copy()

    def _count_neighbours(
        self,
        k: int,
        rows: IntArray,
        distances: FloatArray,
        unlisted_bound: FloatArray,
        excluded_rows: IntArray | None,
    ) -> IntArray:
        """Count the candidates that cover k rows and their ties; 0 if some may be unlisted."""
        offset = 0 if self._duplicates else k - 1
        distances = distances[:, offset:]
        is_tie_end: BoolArray = is_farther(unlisted_bound[:, np.newaxis], distances)
        is_tie_end[:, :-1] &= is_farther(distances[:, 1:], distances[:, :-1])
        if self._duplicates:
            is_tie_end &= self._duplicates.count_voters(rows, excluded_rows).cumsum(axis=1) >= k
        return np.where(is_tie_end.any(axis=1), offset + is_tie_end.argmax(axis=1) + 1, 0)


def _remove_excluded_rows(
    excluded_rows: IntArray, rows: IntArray, distances: FloatArray
) -> tuple[IntArray, FloatArray]:
    """Remove each query's excluded row from its candidates. This may modify the arguments."""
    if (rows[:, 0] == excluded_rows).all():
        return rows[:, 1:], distances[:, 1:]
    # Later candidates shift left by one, and the last position gets an infinite distance.
    is_shifted = np.logical_or.accumulate(rows == excluded_rows[:, np.newaxis], axis=1)
    rows[:, :-1] = np.where(is_shifted[:, :-1], rows[:, 1:], rows[:, :-1])
    distances[:, :-1] = np.where(is_shifted[:, :-1], distances[:, 1:], distances[:, :-1])
    distances[is_shifted[:, -1], -1] = np.inf
    return rows, distances
