"""The interface of a candidate generator, which quickly lists the rows that could be nearest.

A generator may approximate distances, provided that it gives a lower bound on the distance of every
row that it does not list. Throughout this package, `width` is the number of candidates per query.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from knnviz.arrays import BoolArray, FloatArray, IntArray
from knnviz.knn.nearest import is_farther


@dataclass(frozen=True)
class DistanceBounds:
    """Guaranteed bounds on each candidate's distance, (queries, width), sorted by `lower`."""

    lower: FloatArray
    upper: FloatArray

    def find_overlaps(self) -> BoolArray:
        """Return whether each candidate could tie, or swap ranks, with another."""
        running_upper = np.maximum.accumulate(self.upper[:, :-1], axis=1)
        overlaps_previous = ~is_farther(self.lower[:, 1:], running_upper)
        overlaps = np.zeros(self.lower.shape, dtype=bool)
        overlaps[:, 1:] = overlaps_previous
        overlaps[:, :-1] |= overlaps_previous
        return overlaps

    def infer_exact_distances(self) -> FloatArray | None:
        """Given that squared distances are integers, return the distances if each is determined."""
        squares = np.ceil(np.square(self.lower))
        return np.sqrt(squares) if (np.square(self.upper) < squares + 1).all() else None


@dataclass(frozen=True)
class Candidates:
    rows: IntArray  # (queries, width)
    unlisted_bound: FloatArray  # (queries,): a lower bound on the distance of every other row
    distances: FloatArray | None = None  # set only if they are exact and sorted
    bounds: DistanceBounds | None = None


class CandidateGenerator(ABC):
    block_size: int  # the number of queries that takes about 0.25 s
    overhead: int  # the fixed cost of a query, in units of the cost of one candidate
    # Whether rounding can put `unlisted_bound` below the distances of the last candidates.
    is_approximate = True

    @abstractmethod
    def find_candidates(self, queries: FloatArray, width: int) -> Candidates: ...
