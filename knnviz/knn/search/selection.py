"""Partial selection of the lowest scores, for many queries at once."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knnviz.arrays import FloatArray, IntArray

# The number of scores in memory at once.
_CHUNK_SIZE = 800_000
# Up to this length, `np.partition` is several times faster per element.
_FAST_PARTITION_LENGTH = 256
_INDEX_MASK = 2**29 - 1


def find_lowest_scores(
    compute_scores: Callable[[slice], NDArray[Any]],
    query_shape: tuple[int, ...],
    row_count: int,
    width: int,
) -> tuple[IntArray, FloatArray]:
    """Return the `width` lowest-scoring rows and their scores, (queries, width), lowest first.

    `compute_scores` maps a slice of the queries to their scores, (queries, row_count).
    """
    query_count, column_count = query_shape
    # A matrix product with many columns is efficient only for many queries at once.
    step = max(_CHUNK_SIZE // row_count, min(column_count, 512, 16 * _CHUNK_SIZE // row_count), 1)
    chunks = [slice(start, start + step) for start in range(0, query_count, step)]
    keys = np.concatenate([_select_by_groups(compute_scores(chunk), width) for chunk in chunks])
    keys.sort()
    bits = keys.view(np.int64)
    return (bits & _INDEX_MASK).astype(np.intp, copy=False), (bits & ~_INDEX_MASK).view(float)


def _select_by_groups(scores: NDArray[Any], width: int) -> FloatArray:
    """Like `_select_keys`, but most scores are only compared, which costs less than selection."""
    query_count, row_count = scores.shape
    group_size = min(max(_FAST_PARTITION_LENGTH // (width + 1), 3), 16)
    if row_count < max(_FAST_PARTITION_LENGTH, group_size * (width + 1)):
        return _select_keys(scores, np.arange(row_count), width)
    # The lowest scores are in the groups with the lowest minima, or in the ungrouped remainder.
    group_count = row_count // group_size
    grouped_count = group_count * group_size
    minima = scores[:, :grouped_count].reshape(query_count, group_size, group_count).min(axis=1)
    best_groups = _select_by_groups(minima, width).view(np.int64) & _INDEX_MASK
    member_offsets = np.arange(group_size)[:, None] * group_count
    member_count = group_size * width
    rows = np.empty((query_count, member_count + row_count % group_size), np.intp)
    rows[:, :member_count] = (best_groups[:, None, :] + member_offsets).reshape(query_count, -1)
    rows[:, member_count:] = np.arange(grouped_count, row_count)
    query_starts = np.arange(query_count)[:, None] * row_count
    return _select_keys(scores.reshape(-1).take(rows + query_starts), rows, width)


def _select_keys(scores: NDArray[Any], indices: IntArray, width: int) -> FloatArray:
    """Return each query's `width` lowest scores, unordered, as keys that also hold their indices.

    `partition` is several times faster than `argpartition`, so each index is stored in the low 29
    bits of its score. A float32 leaves those bits free; a float64 is rounded down to free them.
    """
    keys = scores.astype(float)
    bits = keys.view(np.int64)
    if scores.dtype != np.float32:
        bits &= ~_INDEX_MASK
    bits |= indices
    keys.partition(width - 1, axis=1)
    return keys[:, :width].copy()
