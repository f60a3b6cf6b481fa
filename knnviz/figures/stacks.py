"""Rows that are drawn at the same position: a stack."""

from dataclasses import dataclass

import numpy as np

from knnviz.arrays import FloatArray, IntArray
from knnviz.numeric import find_unique_rows

# Within these limits, a stack is labelled with its row count. Otherwise its size encodes that.
_MAX_LABELLED_STACKS, _MAX_POSITIONS_FOR_LABELS = 12, 100
_MAX_GROWTH, _MIN_MIXED_SCALE = 1.2, 1.4


@dataclass(frozen=True, eq=False)
class Stacks:
    """One symbol is drawn for each distinct pair of position and style.

    The symbols at one position are nested: each is smaller than those of lower style indices, which
    are drawn under it. Symbols are sorted by style index, which is their drawing order.
    """

    first_markers: IntArray  # for each symbol, the index of its first marker
    scales: FloatArray  # for each symbol, its size as a multiple of the marker size
    symbol_indices: IntArray  # for each marker, the index of its symbol
    labelled_row_counts: dict[int, int]  # by the index of the stack's first marker


def build_stacks(
    positions: FloatArray, style_indices: IntArray, row_counts: IntArray, *, allows_labels: bool
) -> Stacks:
    """Each array has one item per marker."""
    first_stack_markers, stack_indices = find_unique_rows(positions)
    totals = np.bincount(stack_indices, row_counts)
    codes = style_indices.astype(np.intp) * len(totals) + stack_indices
    _, first_markers, symbol_indices = np.unique(codes, return_index=True, return_inverse=True)
    symbol_stacks = stack_indices[first_markers]
    symbol_counts = np.bincount(symbol_stacks)

    labelled_stacks = np.flatnonzero(totals > 1)
    stack_scales = np.ones(len(totals))
    is_crowded = (
        len(labelled_stacks) > _MAX_LABELLED_STACKS or len(totals) > _MAX_POSITIONS_FOR_LABELS
    )
    if is_crowded or not allows_labels:
        labelled_stacks = labelled_stacks[:0]
        stack_scales += _MAX_GROWTH * np.sqrt((totals - 1) / max(9, totals.max()))
    stack_scales = np.maximum(stack_scales, np.where(symbol_counts > 1, _MIN_MIXED_SCALE, 1))

    # A symbol's area follows the rows in it and above it. Equal steps in the radius are blended in,
    # so that a class with few of the rows stays visible.
    scales = stack_scales[symbol_stacks]
    symbol_row_counts = np.bincount(symbol_indices, row_counts)
    remaining_rows, remaining_symbols = totals.copy(), symbol_counts.copy()
    for symbol in np.flatnonzero(symbol_counts[symbol_stacks] > 1).tolist():
        stack = symbol_stacks[symbol]
        row_fraction = remaining_rows[stack] / totals[stack]
        scales[symbol] *= (row_fraction**0.5 + remaining_symbols[stack] / symbol_counts[stack]) / 2
        remaining_rows[stack] -= symbol_row_counts[symbol]
        remaining_symbols[stack] -= 1
    labels = {int(first_stack_markers[stack]): int(totals[stack]) for stack in labelled_stacks}
    return Stacks(first_markers, scales, symbol_indices, labels)
