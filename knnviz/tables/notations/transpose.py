"""Transposed tables, which have a row for each column."""

import re
from dataclasses import replace
from itertools import pairwise, zip_longest

import numpy as np

from knnviz.messages import Message
from knnviz.tables.grid import HEAD_ROW_COUNT, Grid, Row
from knnviz.tables.limits import check_shape
from knnviz.tables.notations.rows import build_grid, classify_cell
from knnviz.tables.numbers import is_number, is_word

_MAX_SAMPLE_SIZE = 2_000  # cells
_LABEL_NAME = re.compile(r"(?i)y|y_?i|f\(x\)|class(es)?|labels?|target|category|output")
_TRANSPOSED = Message(
    "table_transposed",
    "The table lay on its side, so its rows were read as columns. This can be switched off.",
)


def transpose_if_needed(grid: Grid, turn: bool | None) -> Grid:
    """Transpose `grid` if `turn` is true, or if it is None and the grid looks transposed."""
    if turn is False or (not turn and len(grid) >= HEAD_ROW_COUNT) or not grid.filled_widths.any():
        return grid
    indices, width = np.flatnonzero(grid.filled_widths), int(grid.filled_widths.max())
    offsets = grid.row_offsets
    filled_counts = np.add.reduceat(grid.cells.is_filled, offsets, dtype=np.intp)[indices]
    # Captions and footnotes remain above and below.
    is_body = filled_counts > filled_counts.max() / 2
    start = is_body.argmax()
    end = np.flatnonzero(is_body | (grid.filled_widths[indices] > (1 if turn else width)))[-1] + 1
    body = [grid.cells[offsets[i] : offsets[i] + grid.row_widths[i]] for i in indices[start:end]]
    check_shape(width, len(body))
    indent = min(int(cells.is_filled.argmax()) for cells in body)
    if not turn:
        step = width * len(body) // _MAX_SAMPLE_SIZE + 1
        sample = [cells[indent:width:step].to_list() for cells in body]
        if len(indices) - len(body) > 3 or not is_transposed(sample, step):
            return grid
    grid.check_rows()
    above, below = (
        [[" ".join(filter(None, grid.get_row(index)))] for index in part.tolist()]
        for part in (indices[:start], indices[end:])
    )
    rows = zip_longest(*(cells[indent:width].to_list() for cells in body), fillvalue="")
    result = build_grid([*above, *map(list, rows), *below])
    grid = replace(grid, notes=grid.notes if turn else (*grid.notes, _TRANSPOSED), declarations={})
    return replace(
        grid, cells=result.cells, row_widths=result.row_widths, line_numbers=result.line_numbers
    )


def is_transposed(rows: list[Row], step: int = 1) -> bool:
    """Whether each row, sampled at every `step`-th cell, is a name and values of one type."""
    names = [row[0] for row in rows]
    if len(set(names)) < max(2, len(rows)) or is_number(names[0]):
        return False
    # A dash can be a class.
    values = [
        [cell for cell in row[1:] if cell == "-" or classify_cell(cell) != "M"] for row in rows
    ]
    if min(map(len, values)) < 3 or not all(map(is_word, names[1:])):
        return False
    numeric_shares = [sum(map(is_number, row)) / len(row) for row in values]
    if any(0.2 < share < 0.8 for share in numeric_shares):
        return False
    is_numeric = [share > 0.5 for share in numeric_shares]
    has_repeats = [len(set(row)) <= max(2, 0.6 * len(row)) for row in values]
    is_wide = max(map(len, values)) * step > len(rows)
    if not any(is_numeric):
        disjoint_count = sum(set(row).isdisjoint(next_row) for row, next_row in pairwise(values))
        return is_wide and all(has_repeats[1:]) and 2 < len(rows) <= 2 * disjoint_count
    for index, row in enumerate(values):
        # Words above all the numbers may be a header and its units, instead of classes.
        may_be_label = index > is_numeric.index(True) or (index == 0 and is_wide and has_repeats[0])
        if may_be_label and not is_numeric[index] and 1 < len(set(row)) < len(row):
            return True
    if _LABEL_NAME.fullmatch(names[-1]) and (len(names[-1]) > 1 or names[0][:1] in ("x", "X")):
        return is_wide or has_repeats[-1]
    return is_wide and all(is_numeric) and has_repeats[-1] and not any(has_repeats[:-1])
