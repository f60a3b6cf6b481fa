"""Grouping of duplicate rows into one marker."""

from dataclasses import dataclass

import numpy as np

from knnviz.arrays import IntArray
from knnviz.knn.model import FittedKNN
from knnviz.numeric import compute_value_codes, find_unique_codes, find_unique_rows


@dataclass(frozen=True, eq=False)
class MarkerGroups:
    first_rows: IntArray  # for each marker, the index of its first row
    row_counts: IntArray  # for each marker, the number of its rows
    marker_indices: IntArray  # for each row, the index of its marker


def group_rows_into_markers(model: FittedKNN) -> MarkerGroups:
    """Group the rows that have equal values and labels, as their votes are always equal."""
    row_count = len(model.points)
    first_rows: IntArray = np.arange(row_count)
    marker_indices = first_rows
    # With `distance_ties="first"`, a row can vote while its duplicate does not.
    if model.hyperparameters.distance_ties != "first":
        first_rows, marker_indices = find_unique_rows(model.points)
    if len(first_rows) < row_count:
        target_codes = compute_value_codes(model.targets)
        first_rows, marker_indices = find_unique_codes(marker_indices * row_count + target_codes)
    return MarkerGroups(first_rows, np.bincount(marker_indices), marker_indices)
