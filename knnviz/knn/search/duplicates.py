"""Deduplication: each group of identical rows is searched as one unique row.

A group index is the position of a unique row, and a row index is a position in the full table.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from knnviz.arrays import BoolArray, FloatArray, IntArray
from knnviz.knn.nearest import BoundaryTies, Ranking, VoteEncoder, find_ties
from knnviz.knn.search.plan import SearchJob
from knnviz.numeric import UniqueRows, find_unique_rows

# Unless the average row is in a larger group than this, duplicates are searched as ordinary ties.
_MIN_MEAN_GROUP_SIZE = 1.5
# The number of rows whose votes are encoded at once.
_CHUNK_SIZE = 50_000


def find_duplicate_groups(points: FloatArray) -> DuplicateGroups | None:
    """Return None if `points` has too few duplicates for deduplication to save time."""
    unique_rows = find_unique_rows(points)
    sizes = np.bincount(unique_rows.inverse)
    if np.square(sizes, dtype=float).sum() > _MIN_MEAN_GROUP_SIZE * len(points):
        return DuplicateGroups(unique_rows, sizes)
    return None


class _GroupVotes(NamedTuple):
    """A sparse array of (groups, classes) in CSR format. Entries of the same class add up."""

    starts: IntArray  # (groups + 1,): the index of each group's first entry
    class_indices: IntArray
    totals: FloatArray
    class_count: int


class DuplicateGroups:
    def __init__(self, unique_rows: UniqueRows, sizes: IntArray) -> None:
        self.first_indices, self._group_by_row = unique_rows
        self._sizes, self._starts = sizes, sizes.cumsum() - sizes
        # The row indices, sorted by group. NumPy sorts narrow integer types much faster.
        sort_keys = self._group_by_row.astype(np.min_scalar_type(len(sizes)))
        self._rows = np.argsort(sort_keys, kind="stable")
        self._vote_sums: dict[VoteEncoder, _GroupVotes] = {}

    def count_voters(self, groups: IntArray, excluded_rows: IntArray | None) -> IntArray:
        """Return the size of each of `groups`, (queries, width), without the excluded row."""
        sizes = self._sizes.take(groups)
        return sizes if excluded_rows is None else sizes - self._contains_row(groups, excluded_rows)

    def expand_ranking(
        self,
        job: SearchJob,
        groups: IntArray,
        distances: FloatArray,
        excluded_rows: IntArray | None,
    ) -> Ranking:
        """Convert sorted `groups` and their `distances`, (queries, width), to a ranking of rows.

        `groups` must include every group that ties with the k-th row.
        """
        k, query_indices = job.k, np.arange(len(groups))
        voter_counts = self.count_voters(groups, excluded_rows)
        preceding_counts = voter_counts.cumsum(axis=1) - voter_counts
        dense_ranks = np.cumsum(~find_ties(distances.T).T, axis=1)
        kth_positions = (preceding_counts < k).sum(axis=1) - 1
        radius_rank = dense_ranks[query_indices, kth_positions][:, np.newaxis]
        if job.needs_table_order:
            # Any of the tied groups may contain the rows that come first in the table.
            take_counts = np.minimum(voter_counts, k) * (dense_ranks <= radius_rank)
        else:
            take_counts = np.clip(k - preceding_counts, 0, voter_counts)
        rows, sources = self._take_first_rows(groups, take_counts, excluded_rows)
        if job.needs_table_order:
            query_offsets = query_indices[:, np.newaxis] * dense_ranks.shape[1]
            tie_ids = (dense_ranks + query_offsets).take(sources).astype(np.int64, copy=False)
            lengths = take_counts.sum(axis=1)
            positions = (lengths.cumsum() - lengths)[:, np.newaxis] + np.arange(k)
            order = np.argsort(tie_ids * len(self._rows) + rows)[positions]
            rows, sources = rows[order], sources[order]
        rows, sources = rows.reshape(-1, k).T, sources.reshape(-1, k).T.copy()

        is_on_radius = dense_ranks == radius_rank
        subtracted_rows, is_subtracted = rows, is_on_radius.take(sources)
        if excluded_rows is not None:
            has_excluded_row = is_on_radius & self._contains_row(groups, excluded_rows)
            subtracted_rows = np.vstack([rows, excluded_rows])
            is_subtracted = np.vstack([is_subtracted, has_excluded_row.any(axis=1)])
        boundary_ties = _GroupedBoundaryTies(
            subtracted_rows, is_subtracted, self, groups[is_on_radius], is_on_radius.sum(axis=1)
        )
        distances = distances.take(sources)
        return Ranking(rows, distances, find_ties(distances), boundary_ties)

    def sum_group_votes(
        self, encode_votes: VoteEncoder, groups: IntArray, group_counts: IntArray
    ) -> FloatArray:
        """Return the total vote of each query's groups, (classes, queries).

        `groups` is flat: `group_counts`, (queries,), has the number that belong to each query.
        """
        if encode_votes not in self._vote_sums:
            self._vote_sums[encode_votes] = self._build_group_votes(encode_votes)
        votes, query_count = self._vote_sums[encode_votes], len(group_counts)
        starts = votes.starts.take(groups)
        entry_counts = votes.starts.take(groups + 1) - starts
        entries = _concatenate_ranges(starts, entry_counts)
        query_indices = np.arange(query_count).repeat(group_counts).repeat(entry_counts)
        cells = votes.class_indices.take(entries) * query_count + query_indices
        totals = np.bincount(cells, votes.totals.take(entries), votes.class_count * query_count)
        return totals.reshape(-1, query_count).astype(float, copy=False)

    def _build_group_votes(self, encode_votes: VoteEncoder) -> _GroupVotes:
        row_groups, entries = np.arange(len(self._sizes)).repeat(self._sizes), []
        for start in range(0, len(self._rows), _CHUNK_SIZE):
            chunk = slice(start, start + _CHUNK_SIZE)
            votes = encode_votes(self._rows[np.newaxis, chunk])[0]
            # A run is the non-zero votes of one class in one group, which are consecutive.
            flat_indices = np.flatnonzero(votes)
            class_indices, positions = np.divmod(flat_indices, votes.shape[1])
            groups = row_groups[chunk].take(positions)
            is_run_start = np.ones(len(groups), bool)
            is_run_start[1:] = (np.diff(groups) != 0) | (np.diff(class_indices) != 0)
            runs = np.flatnonzero(is_run_start)
            totals = np.add.reduceat(votes.take(flat_indices), runs, dtype=float)
            entries.append((groups[runs], class_indices[runs], totals))
        groups, class_indices, totals = map(np.concatenate, zip(*entries, strict=True))
        order = np.argsort(groups, kind="stable")
        starts = np.append(0, np.bincount(groups, minlength=len(self._sizes)).cumsum())
        return _GroupVotes(starts, class_indices[order], totals[order], len(votes))

    def _contains_row(self, groups: IntArray, rows: IntArray) -> BoolArray:
        """Whether each of `groups`, (queries, width), contains its query's entry in `rows`."""
        return groups == self._group_by_row[rows][:, np.newaxis]

    def _take_first_rows(
        self, groups: IntArray, counts: IntArray, excluded_rows: IntArray | None
    ) -> tuple[IntArray, IntArray]:
        """Return the first `counts` rows of each group, and each one's flat index in `groups`."""
        counts = counts.ravel()
        sources = np.arange(len(counts)).repeat(counts)
        positions = _concatenate_ranges(self._starts.take(groups).ravel(), counts)
        if excluded_rows is not None:
            # A group is in table order, so positions from the excluded row on advance by one.
            skipped_rows = np.where(
                self._contains_row(groups, excluded_rows), excluded_rows[:, None], len(self._rows)
            )
            positions += self._rows.take(positions) >= skipped_rows.ravel().repeat(counts)
        return self._rows.take(positions), sources


@dataclass(frozen=True)
class _GroupedBoundaryTies(BoundaryTies):
    """Boundary ties stored as groups rather than row indices, because there can be millions.

    Their votes are those of all `tied_groups`, minus those of the inherited `rows`. Here these are
    the members of the groups that are already in the first k ranks, or are excluded.
    """

    duplicates: DuplicateGroups
    tied_groups: IntArray  # flat, in order of query
    group_counts: IntArray  # (queries,)

    def sum_votes(self, encode_votes: VoteEncoder) -> NDArray[Any]:
        totals = self.duplicates.sum_group_votes(encode_votes, self.tied_groups, self.group_counts)
        return totals - super().sum_votes(encode_votes)


def _concatenate_ranges(starts: IntArray, counts: IntArray) -> IntArray:
    """Return `range(start, start + count)` for each of `starts` and `counts`, as one array."""
    offsets = (starts - (counts.cumsum() - counts)).repeat(counts)
    return offsets + np.arange(len(offsets))
