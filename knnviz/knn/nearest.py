"""Steps 1 to 3: measure the distances, sort the rows, and take the nearest k."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knnviz.arrays import BoolArray, FloatArray, IntArray
from knnviz.knn.metrics import Metric

# The relative tolerance of a tie: 0.3 - 0.1 and 0.5 - 0.3 are equal, but differ as floats.
TOLERANCE = 1e-9


@dataclass(frozen=True)
class Ranking:
    """The k rows nearest to each query, nearest first.

    A rank is a position in that order. Each array has the shape (k ranks, queries).
    """

    rows: IntArray  # row indices
    distances: FloatArray
    is_tied: BoolArray  # whether the distance equals that of the previous rank
    boundary_ties: BoundaryTies | None


def find_nearest(
    points: FloatArray, metric: Metric, queries: FloatArray, k: int, excluded_rows: IntArray | None
) -> Ranking:
    """Rank `points`, (rows, features), for each of `queries`, (queries, features)."""
    distances = measure_distances(points, metric, queries, excluded_rows)
    rows, distances = sort_by_distance(distances)
    return take_nearest(k, rows, distances)


def measure_distances(
    points: FloatArray, metric: Metric, queries: FloatArray, excluded_rows: IntArray | None
) -> FloatArray:
    """Step 1. Return the distance from every row to every query, (rows, queries)."""
    distances = metric.compute_distances(points[:, np.newaxis], queries)
    if excluded_rows is not None:
        # Leave-one-out: when a query is itself a training row, that row must not vote.
        distances[excluded_rows, np.arange(len(queries))] = np.inf
    return distances


def sort_by_distance(distances: FloatArray) -> tuple[IntArray, FloatArray]:
    """Step 2. Return the row indices and their distances, nearest first."""
    rows = np.argsort(distances, axis=0)
    distances = np.take_along_axis(distances, rows, axis=0)
    return sort_ties_by_row(rows, distances), distances


def take_nearest(k: int, rows: IntArray, distances: FloatArray) -> Ranking:
    """Step 3. Return the first k ranks, and the further rows that tie with the k-th."""
    is_tied = find_ties(distances)
    # The tie at rank k continues for as long as each row ties with the previous row.
    is_boundary_tie = np.logical_and.accumulate(is_tied[k:], axis=0)
    extra_count = int(is_boundary_tie.any(axis=1).sum())
    boundary_ties = None
    if extra_count:
        boundary_ties = BoundaryTies(rows[k : k + extra_count], is_boundary_tie[:extra_count])
    return Ranking(rows[:k], distances[:k], is_tied[:k], boundary_ties)


# The rest of this module handles distance ties: rows that are equally far from a query.


def find_ties(distances: FloatArray) -> BoolArray:
    """Return whether each of the sorted `distances` equals the previous one."""
    is_tied = np.zeros(distances.shape, dtype=bool)
    is_tied[1:] = ~is_farther(distances[1:], distances[:-1])
    return is_tied


def is_farther(distances: FloatArray, other_distances: FloatArray) -> BoolArray:
    return distances * (1 - TOLERANCE) > other_distances


def sort_ties_by_row(rows: IntArray, distances: FloatArray) -> IntArray:
    """Put tied rows in table order, as a calculation by hand would."""
    tie_groups = np.cumsum(~find_ties(distances), axis=0)
    order = np.lexsort((rows, tie_groups), axis=0)
    return np.take_along_axis(rows, order, axis=0)


# Maps row indices, (ranks, queries), to the vote vectors of vote.py, (ranks, classes, queries).
type VoteEncoder = Callable[[IntArray], NDArray[Any]]


@dataclass(frozen=True)
class BoundaryTies:
    """The rows beyond rank k whose distance equals that of the k-th nearest row."""

    rows: IntArray  # (further ranks, queries)
    is_tied: BoolArray  # which entries of `rows` are such rows

    def sum_votes(self, encode_votes: VoteEncoder) -> NDArray[Any]:
        return (encode_votes(self.rows) * self.is_tied[:, np.newaxis]).sum(axis=0)
