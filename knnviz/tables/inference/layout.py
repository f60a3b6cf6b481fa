"""The header and the first data row of a grid."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from knnviz.arrays import IntArray
from knnviz.errors import InputError
from knnviz.messages import Message
from knnviz.tables.cells import Cells
from knnviz.tables.column import classify_cells
from knnviz.tables.grid import HEAD_ROW_COUNT, ColumnDeclaration, Grid, Row, measure_filled_width
from knnviz.tables.inference.declarations import parse_declaration_rows, parse_name_prefixes
from knnviz.tables.inference.head_rows import HeadRows
from knnviz.tables.limits import check_column_count
from knnviz.tables.notations.separators import COMMENT
from knnviz.tables.numbers import is_number

_MAX_HEAD_CELLS, _MIN_HEAD_ROWS = 20_000, 12


@dataclass(frozen=True)
class Layout:
    header: Row | None
    data_indices: IntArray  # the non-empty rows of the grid, from the first data row on
    width: int
    notes: Sequence[Message] = ()
    declarations: Sequence[ColumnDeclaration] = ()


def find_layout(grid: Grid, has_header: bool | None) -> Layout:
    indices = np.flatnonzero(grid.filled_widths)
    if not len(indices):
        raise InputError("file_empty", "The file is empty: it holds no table.")
    check_column_count(int(grid.filled_widths.max()))
    if grid.has_exact_layout:
        return Layout(grid.get_row(0), indices[indices > 0], int(grid.row_widths[0]))
    cell_counts = grid.row_widths[indices[:HEAD_ROW_COUNT]].cumsum()
    head_count = max(int(cell_counts.searchsorted(_MAX_HEAD_CELLS)), _MIN_HEAD_ROWS)
    rows = [grid.get_row(index) for index in indices[:head_count].tolist()]
    if grid.sheet is not None:
        rows = [row[: measure_filled_width(row)] for row in rows]
    header: Row | None
    notes: list[Message] = []
    declared_count, declarations = parse_declaration_rows(rows if has_header is not False else [])
    if declared_count:
        header, start = rows[0], 1 + declared_count
        note = Message(
            "declarations_followed",
            "Skipped the rows of types and flags under the header, and followed what they declare.",
        )
        notes.append(note)
    else:
        head = HeadRows(rows[: _find_first_table_end(rows)])
        header, start, declarations = _find_header(head, has_header, grid, notes)
    body = [row for row in rows[start:] if not COMMENT.match(row[0])] or rows[-1:]
    widths = sorted(map(measure_filled_width, body))
    width = max(measure_filled_width(header or []), widths[len(widths) // 2])
    if grid.sheet is None:
        # The rows may use the columns under a header's trailing separators.
        width = max(width, min(len(header or body[0]), len(body[0])))
    else:
        width = int(grid.filled_widths.max())
    return Layout(header, indices[start:], width, notes, declarations)


def _find_header(
    head: HeadRows, has_header: bool | None, grid: Grid, notes: list[Message]
) -> tuple[Row | None, int, list[ColumnDeclaration]]:
    """Return the names, the first data row's index and any declarations. Append to `notes`."""
    rows, declarations = head.rows, list[ColumnDeclaration]()
    first_index = head.find_first_data_row()
    header_index = head.find_header_above(first_index, prefers_last=grid.separator == "blanks")
    if has_header is False and header_index is not None:
        first_index, header_index = header_index, None
    if header_index is None:
        start = head.include_sparse_rows(first_index)
        if has_header or (has_header is None and head.is_numeric_header(start)):
            header_index = start
        if has_header is None and header_index is not None:
            note = Message(
                "first_row_read_as_header",
                "The first row could be the header or data. It was read as the header.",
            )
            notes.append(note)
        elif has_header is None and head.is_atypical_row(start):
            note = Message(
                "first_row_read_as_data",
                "The first row could be the header or data. It was read as data.",
            )
            notes.append(note)
    names, header_indices = None, list[int]()
    if header_index is not None:
        declared_count, declarations = parse_declaration_rows(rows[header_index:])
        names, header_indices = head.join_header_rows(header_index, first_index)
        start = header_indices[-1] + 1 + declared_count
        while start < first_index and head.is_subheader(start):
            start += 1
    skipped = [" ".join(filter(None, rows[i])) for i in range(start) if i not in header_indices]
    if skipped:
        note = Message(
            "preamble_skipped",
            "Skipped {line_count:count line} above the data: {texts:quoted_list 3}.",
            line_count=len(skipped),
            texts=skipped,
        )
        notes.append(note)
    if names is None:
        return None, start, []
    if re.match(r"# (?!of )", names[0]):  # NumPy writes its header as a comment
        names = [names[0][1:].strip(), *names[1:]]
    elif names[0] == "#" and len(names) == head.width + 1:
        names = names[1:]
    elif grid.sheet is None and len(names) == head.width - 1 and _has_row_names(rows[start:]):
        names = ["", *names]
        note = Message(
            "row_names_detected",
            "The header is one name short, so the first column was read as row names.",
        )
        notes.append(note)
    if not declarations:
        names, declarations = parse_name_prefixes(names)
    return names, start, declarations


def _find_first_table_end(rows: list[Row]) -> int:
    """Return where a second table starts, as its rows are not typical of the first."""
    has_number = [any(map(is_number, row[:20])) for row in rows]
    for start in range(1, min(len(rows), 10)):
        width, end = measure_filled_width(rows[start - 1]), start
        if has_number[start] and not has_number[start - 1] and width > 1:
            while end < len(rows) and has_number[end] and measure_filled_width(rows[end]) <= width:
                end += 1
            # A short block above a long table is its legend.
            is_table = end - start >= max(4, len(rows) / 4)
            return end if is_table and end < len(rows) and not has_number[end] else len(rows)
    return len(rows)


def _has_row_names(rows: list[Row]) -> bool:
    """Whether the first cells are unique names, or row numbers that ascend or start near 1."""
    texts = [row[0] for row in rows]
    values, _ = classify_cells(Cells.from_texts(texts))
    if len(set(texts)) < len(texts) or (values % 1 > 0).any():
        return False
    is_ascending = (np.diff(values) > 0).all()
    return bool(np.isnan(values).any() or is_ascending or values.min() * 5 <= values.max())
