"""Detection of duplicate rows.

A duplicate is the nearest neighbour of its original, so it inflates the score at k = 1.
"""

import numpy as np

from knnviz.arrays import IntArray
from knnviz.numeric import compute_value_codes, find_unique_codes, find_unique_rows
from knnviz.tables.dataset import Dataset
from knnviz.tables.inference.traits import is_id

# Equal rows count as duplicates if they are this many times as frequent as expected by chance.
_MIN_EXCESS_RATIO = 3


def find_original_indices(dataset: Dataset) -> IntArray:
    """Return, for each training row, the index of the first row that it duplicates, or its own.

    Low-cardinality columns, such as ratings, make many rows equal by chance, and those are not
    duplicates. Their expected number is estimated from the pairs that differ in exactly one column.
    """
    if (known_indices := dataset.table.original_indices) is not None:
        first_indices, inverse = find_unique_codes(known_indices[dataset.voter_indices])
        return first_indices[inverse]
    row_count = len(dataset.points)
    row_indices = np.arange(row_count)
    if len(find_unique_rows(dataset.points).first_indices) == row_count:
        return row_indices
    column_codes = _encode_columns(dataset)
    # A row's hash is a sum of random 63-bit values, one per cell, so collisions are negligible.
    rng = np.random.default_rng(0)
    column_hashes = [
        rng.integers(2**63, size=int(codes.max()) + 1)[codes] for codes in column_codes
    ]
    row_hashes = np.sum(column_hashes, axis=0)
    equal_pair_count = _count_equal_pairs(row_hashes)
    for codes, cell_hashes in zip(column_codes, column_hashes, strict=True):
        match_rate = _count_equal_pairs(codes) / (row_count * (row_count - 1) / 2)
        near_match_count = _count_equal_pairs(row_hashes - cell_hashes) - equal_pair_count
        expected_count = near_match_count * match_rate / (1 - match_rate) if match_rate < 1 else 0
        if equal_pair_count <= _MIN_EXCESS_RATIO * expected_count + 2:
            return row_indices
    first_indices, inverse = find_unique_codes(row_hashes)
    return first_indices[inverse]


def _encode_columns(dataset: Dataset) -> list[IntArray]:
    """Return the codes of every column that a duplicate must match: all except unused ids."""
    table, used_names = dataset.table, {*dataset.roles.features, dataset.roles.label}
    unused_columns = [
        column.cells.unique.inverse[dataset.voter_indices]
        for column in table.columns
        if column.name not in used_names and not is_id(table, column)
    ]
    columns = (*dataset.points.T, dataset.targets, *unused_columns)
    return [compute_value_codes(values) for values in columns]


def _count_equal_pairs(values: IntArray) -> float:
    group_sizes = np.bincount(compute_value_codes(values))
    return float((group_sizes * (group_sizes - 1.0)).sum() / 2)
