"""Array utilities that several layers share."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from knnviz.arrays import FloatArray, IntArray

# The squares of larger values, summed over many columns, would overflow.
MAX_MAGNITUDE = 1e150
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # 2⁶⁴ divided by the golden ratio


def sample_indices(total_count: int, max_count: int) -> IntArray:
    """Return a sorted, deterministic sample of at most `max_count` of `range(total_count)`."""
    if total_count <= max_count:
        return np.arange(total_count)
    indices = np.random.default_rng(0).choice(total_count, max_count, replace=False)
    return np.sort(indices).astype(np.intp, copy=False)


def is_continuous(unique_values: FloatArray, row_count: int) -> bool:
    """Whether a column has too many `unique_values` for them to be classes."""
    unique_count = len(unique_values)
    if unique_count > 100 or (unique_count > 10 and (unique_values % 1 != 0).any()):
        return True
    return unique_count >= 5 and unique_count > row_count / 2


def encode_missing_values(points: FloatArray) -> FloatArray:
    """Return `points` with 0 for NaN, and one more column per feature: 0 if NaN, or else 1."""
    is_present = ~np.isnan(points)
    return np.concatenate([np.where(is_present, points, 0), is_present], axis=-1)


def compute_lower_medians(points: FloatArray) -> FloatArray:
    """Return each column's lower median, ignoring NaN, or 0 if the column has no value."""
    ranks = np.maximum(np.count_nonzero(~np.isnan(points), axis=0) - 1, 0) // 2
    return np.nan_to_num(np.take_along_axis(np.sort(points, axis=0), ranks[np.newaxis], axis=0)[0])


def fill_with_medians(points: FloatArray) -> FloatArray:
    is_missing = np.isnan(points)
    return (
        np.where(is_missing, compute_lower_medians(points), points) if is_missing.any() else points
    )


class UniqueRows(NamedTuple):
    """The `index` and `inverse` results of `np.unique`, in order of first occurrence."""

    first_indices: IntArray  # for each unique row, the index of its first occurrence
    inverse: IntArray  # for each row, the index of its unique row


def find_unique_rows(points: FloatArray) -> UniqueRows:
    """Like `np.unique(points, axis=0)`, but by hashing, which is about 30 times as fast."""
    row_indices = np.arange(len(points))
    weights = np.sin(np.arange(1.0, points.shape[1] + 1) ** 2) + 2
    # Adding 0.0 normalizes -0.0.
    hashes = (np.einsum("ij,j->i", points, weights) + 0.0).view(np.int64)
    if np.isnan(hashes.view(float)).any() and np.isnan(points).any():
        return find_unique_rows(encode_missing_values(points))  # NaN counts as equal to NaN
    if np.diff(np.sort(hashes)).all():
        return UniqueRows(row_indices, row_indices)
    unique = find_unique_codes(hashes)
    representatives = unique.first_indices[unique.inverse]
    is_equal = np.ones(len(row_indices), dtype=bool)
    for column in points.T:
        is_equal &= column[representatives] == column
    if is_equal.all():
        return unique
    collision_codes = np.unique(points[~is_equal] + 0.0, axis=0, return_inverse=True)[1]
    representatives[~is_equal] = len(row_indices) + collision_codes.ravel()
    return find_unique_codes(representatives)


def find_unique_codes(codes: IntArray) -> UniqueRows:
    """Group equal `codes` in a hash table. Only the codes that collide there are sorted."""
    indices, bit_count = np.arange(len(codes)), len(codes).bit_length() + 1
    hashes = codes.astype(np.int64, copy=False).view(np.uint64) * _HASH_MULTIPLIER
    hashes >>= 64 - bit_count
    buckets, first_by_bucket = hashes.view(np.int64), np.full(2**bit_count, len(codes), np.intp)
    np.minimum.at(first_by_bucket, buckets, indices)
    representatives = first_by_bucket[buckets]
    if len(collisions := np.flatnonzero(codes[representatives] != codes)):
        _, first, inverse = np.unique(codes[collisions], return_index=True, return_inverse=True)
        representatives[collisions] = collisions[first][inverse]
    first_indices = np.flatnonzero(representatives == indices)
    ranks = np.empty_like(indices)
    ranks[first_indices] = np.arange(len(first_indices))
    return UniqueRows(first_indices, ranks[representatives])


def compute_value_codes(values: NDArray[Any]) -> IntArray:
    """Number the unique integers or floats of `values` from 0, in order of first occurrence."""
    is_float = values.dtype.kind == "f"
    return find_unique_codes((values + 0.0).view(np.int64) if is_float else values).inverse
