"""The rows and columns of a grid that are data, without comments, totals or a second table."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from knnviz.arrays import BoolArray, IntArray
from knnviz.errors import InputError
from knnviz.formatting import quote_text
from knnviz.messages import Message
from knnviz.tables.cells import Cells
from knnviz.tables.column import Column, match_cells
from knnviz.tables.grid import ColumnDeclaration, Grid, Row
from knnviz.tables.inference.declarations import ORANGE_MISSING_TOKEN
from knnviz.tables.inference.layout import Layout
from knnviz.tables.inference.second_table import find_second_table
from knnviz.tables.inference.summary_rows import find_summary_rows
from knnviz.tables.message_parts import TruncatedList
from knnviz.tables.notations.separators import COMMENT
from knnviz.tables.numbers import is_number
from knnviz.tables.schema import ColumnSchema
from knnviz.tables.spellings import make_unique_names
from knnviz.tables.table import Table


def extract_table(grid: Grid, layout: Layout) -> tuple[Table, dict[str, str], list[Message]]:
    """Return a table of text columns, the kinds that the file declares, and what was skipped."""
    notes: list[Message] = []
    header = ((layout.header or []) + [""] * layout.width)[: layout.width]
    row_indices = _filter_ragged_rows(grid, layout, notes)
    columns = grid.get_columns(row_indices, layout.width)
    column_indices = _select_columns(header, columns, grid.has_exact_layout, notes)
    is_data = np.zeros(len(row_indices), bool)
    for index in column_indices:
        is_data |= columns[index].is_filled
    if not grid.has_exact_layout and is_data.any():
        indices = np.flatnonzero(is_data)
        # In a spreadsheet, a table ends at an empty row. Concatenated files have empty lines.
        previous_indices = np.maximum(row_indices[indices] - 1, 0)
        follows_gap = grid.filled_widths[previous_indices] == 0
        follows_gap &= grid.row_widths[previous_indices] > 1
        is_data[indices] = _find_data_rows(
            [header[index] for index in column_indices],
            [columns[i] if is_data.all() else columns[i][indices] for i in column_indices],
            follows_gap | (grid.sheet is not None),
            notes,
        )
    if not is_data.any():
        raise InputError("no_data_rows", "The file has a header but no rows of data under it.")
    if not is_data.all():
        row_indices = row_indices[is_data]
        columns = [cells[is_data] for cells in columns]
        # A column may have held only the words MAX and MIN, or part of a second table.
        column_indices = [i for i in column_indices if header[i] or columns[i].is_filled.any()]
    if len(short_indices := row_indices[grid.row_widths[row_indices] <= column_indices[-1]]):
        note = Message(
            "short_rows",
            "Too few cells, so the last columns are empty, in line {line_numbers:list 3}.",
            line_numbers=grid.line_numbers[short_indices].tolist(),
        )
        notes.append(note)

    schema = ColumnSchema(missing_tokens=(ORANGE_MISSING_TOKEN,) if layout.declarations else ())
    declarations = dict(enumerate(layout.declarations)) | dict(grid.declarations)
    names = make_unique_names([header[index] for index in column_indices])
    named_columns, declared_kinds = [], dict[str, str]()
    for index, name in zip(column_indices, names, strict=True):
        kind, role, categories = declarations.get(index) or ColumnDeclaration()
        column_schema = replace(schema, declared_categories=categories)
        named_columns.append(Column(name, columns[index], column_schema, role))
        # Declared text that repeats a few words can still serve as categories.
        if kind and (kind != "text" or role == "meta"):
            declared_kinds[name] = kind
    return Table.from_columns(named_columns), declared_kinds, notes


def _filter_ragged_rows(grid: Grid, layout: Layout, notes: list[Message]) -> IntArray:
    """Drop comments, footnotes and a wider second table. Reject any other overlong row."""
    indices, width = layout.data_indices, layout.width
    is_sheet = grid.sheet is not None
    widths = (grid.filled_widths if is_sheet else grid.row_widths)[indices]
    is_ragged = (widths != width) & (widths == 1 if is_sheet else True)
    if not is_ragged.any():
        return indices
    [first_cells] = grid.get_columns(indices[is_ragged], 1)
    is_skipped, is_text_line = np.zeros((2, len(indices)), bool)
    if not grid.has_exact_layout:
        is_skipped[is_ragged] = match_cells(first_cells, COMMENT.match)
        is_text_line[is_ragged] = match_cells(first_cells, lambda text: not text[:1].isdigit())
    is_text_line = is_skipped | (is_text_line & (widths == 1))
    for end in np.flatnonzero((grid.filled_widths[indices] > width) & ~is_skipped)[:1].tolist():
        line_number = grid.line_numbers[indices[end]]
        above = indices[:end][~is_text_line[:end]]
        is_separate = len(above) > 1 and line_number > grid.line_numbers[above[-1]] + 1
        is_header = not any(map(is_number, grid.get_row(indices[end])))
        if not (is_separate and is_header and any(map(is_number, grid.get_row(above[-1])))):
            raise InputError(
                "row_too_wide",
                "Line {line_number} has {cell_count} cells, but the table has {width} columns. "
                "A cell that holds the separator, such as 1,5, needs quotes around it. "
                "If that is not the cause, name the separator.",
                line_number=line_number,
                cell_count=grid.filled_widths[indices[end]],
                width=width,
            )
        notes.append(_describe_second_table(len(indices) - end, grid.get_row(indices[end])))
        indices, is_skipped, is_text_line = indices[:end], is_skipped[:end], is_text_line[:end]
    # Lines of text are footnotes, unless more data follows.
    is_skipped |= np.logical_and.accumulate(is_text_line[::-1])[::-1]
    if line_count := int(is_skipped.sum()):
        texts = [" ".join(filter(None, grid.get_row(index))) for index in indices[is_skipped][:3]]
        note = Message(
            "comments_skipped",
            "Skipped {line_count:count line} of comment: {texts}.",
            line_count=line_count,
            texts=TruncatedList(list(map(quote_text, texts)), total_count=line_count),
        )
        notes.append(note)
    return indices[~is_skipped]


def _select_columns(
    header: Row, columns: Sequence[Cells], is_exact: bool, notes: list[Message]
) -> list[int]:
    """Drop unnamed empty columns, and sparse columns of remarks beyond an empty one."""
    filled_counts = [np.count_nonzero(cells.is_filled) for cells in columns]
    used_indices = [index for index, count in enumerate(filled_counts) if count or header[index]]
    indices: list[int] = []
    for index in used_indices:
        is_separate = len(indices) > 1 and indices[-1] < index - 1 and not is_exact
        if not (is_separate and filled_counts[index] < filled_counts[indices[-1]] / 2):
            indices.append(index)
    if column_count := len(used_indices) - len(indices):
        note = Message(
            "side_columns_skipped",
            "Skipped {column_count:count column} of remarks beside the table.",
            column_count=column_count,
        )
        notes.append(note)
    return indices


def _find_data_rows(
    header: Row, columns: list[Cells], may_start_table: BoolArray, notes: list[Message]
) -> BoolArray:
    """Return False for a second table, repeats of the header and summary rows."""
    row_count = len(columns[0])
    is_data = np.ones(row_count, bool)
    if (start := find_second_table(header, columns, may_start_table)) is not None:
        is_data[start:] = False
        first_row = [cells.get_text(start) for cells in columns]
        notes.append(_describe_second_table(row_count - start, first_row))
    # A data row can equal a header of numbers by chance.
    if len(header) > 1 and any(header) and not all(map(is_number, header)):
        indices = np.flatnonzero(is_data)
        for name, cells in zip(header, columns, strict=True):
            if len(indices) and not is_number(name):
                indices = indices[np.isnan(cells.plain_values[indices])]
            if len(indices):
                indices = indices[match_cells(cells[indices], name.__eq__)]
        if len(indices):
            is_data[indices] = False
            note = Message(
                "repeated_header_skipped",
                "Skipped {repeat_count:count repeat} of the header.",
                repeat_count=len(indices),
            )
            notes.append(note)
    indices = np.flatnonzero(is_data)
    titles = find_summary_rows(columns if is_data.all() else [cells[indices] for cells in columns])
    if titles:
        is_data[indices[list(titles)]] = False
        note = Message(
            "summary_rows_skipped",
            "Skipped {row_count:count summary row}: {titles:quoted_list}.",
            row_count=len(titles),
            titles=[titles[index] for index in sorted(titles)],
        )
        notes.append(note)
    return is_data


def _describe_second_table(row_count: int, first_row: Row) -> Message:
    return Message(
        "second_table_skipped",
        "Skipped a second table below the first: {row_count:count row}, from {text:quoted} on.",
        row_count=row_count,
        text=" ".join(filter(None, first_row)),
    )
