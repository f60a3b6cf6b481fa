"""Rows of cells: what every file format is read into."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from knnviz.arrays import IntArray
from knnviz.errors import InputError
from knnviz.messages import Message
from knnviz.tables.cells import Cells
from knnviz.tables.limits import check_cell_count, check_column_count, check_line_count, check_shape
from knnviz.tables.options import ColumnKind
from knnviz.tables.schema import DeclaredRole

type Row = list[str]

# The layout is inferred from this many rows.
HEAD_ROW_COUNT = 200
_BATCH_CELL_COUNT = 200_000


class ColumnDeclaration(NamedTuple):
    kind: ColumnKind | None = None
    role: DeclaredRole | None = None
    categories: tuple[str, ...] = ()  # in the declared order


@dataclass(frozen=True, eq=False)
class Grid:
    """Every row of a file or a sheet, including titles and empty rows. Widths may differ."""

    cells: Cells  # row by row
    row_widths: IntArray  # each at least 1
    line_numbers: IntArray  # the line on which each row starts, from 1
    format_name: Message | str = ""  # a `str` is a proper name, such as "ARFF"
    separator: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    sheet_names: tuple[str, ...] = ()
    notes: tuple[Message, ...] = ()
    row_errors: Mapping[int, Message] = field(default_factory=dict)  # by line number
    declarations: Mapping[int, ColumnDeclaration] = field(default_factory=dict)  # by column index
    has_exact_layout: bool = False  # the first row is the header, and all others are data
    has_literal_cells: bool = False  # only `?` is missing, so `NA` is an ordinary word

    @classmethod
    def from_rows(cls, numbered_rows: Iterable[tuple[int, Sequence[str]]], **fields: Any) -> Grid:
        """Build a grid from pairs of a line number and a row, within the limits."""
        batches, line_numbers, row_widths, cell_count = [], [], [], 0
        texts: Row = []
        for line_number, row in numbered_rows:
            line_numbers.append(line_number)
            row_widths.append(len(row) or 1)
            texts += row or [""]
            if len(texts) >= _BATCH_CELL_COUNT:
                cell_count, row_count = cell_count + len(texts), len(row_widths)
                check_column_count(cell_count // row_count)
                check_line_count(row_count)
                check_cell_count(cell_count)
                batches.append(Cells.from_texts(texts))
                texts = []
        cells = Cells.concatenate([*batches, Cells.from_texts(texts)])
        return cls(cells, np.array(row_widths, np.intp), np.array(line_numbers, np.intp), **fields)

    def __len__(self) -> int:
        return len(self.row_widths)

    @cached_property
    def filled_widths(self) -> IntArray:
        """Each row's width without its trailing empty cells; 0 for an empty row."""
        widths, is_filled = self.row_widths.copy(), self.cells.is_filled
        indices = np.flatnonzero(~is_filled[self.row_offsets + widths - 1])
        if len(indices):
            filled_offsets = np.append(-1, np.flatnonzero(is_filled))
            offsets = self.row_offsets[indices]
            last_filled = filled_offsets[filled_offsets.searchsorted(offsets + widths[indices]) - 1]
            widths[indices] = np.maximum(last_filled + 1 - offsets, 0)
        return widths

    @cached_property
    def row_offsets(self) -> IntArray:
        """The index in `cells` of each row's first cell."""
        return self.row_widths.cumsum() - self.row_widths

    def check_rows(self) -> None:
        """Raise the first of `row_errors`, if there are any."""
        if self.row_errors:
            raise InputError.from_message(self.row_errors[min(self.row_errors)])

    def get_row(self, index: int) -> Row:
        offset = self.row_offsets[index]
        return self.cells[offset : offset + self.row_widths[index]].to_list()

    def get_columns(self, row_indices: IntArray, width: int) -> list[Cells]:
        """Return the first `width` columns of the sorted `row_indices`, padding short rows."""
        check_shape(len(row_indices), width)
        offsets, widths = self.row_offsets[row_indices], self.row_widths[row_indices]
        is_contiguous = len(row_indices) and row_indices[-1] - row_indices[0] < len(row_indices)
        if is_contiguous and widths.min() == widths.max() >= width:
            return self.cells[offsets[0] : offsets[-1] + widths[0]].split_columns(widths[0])[:width]
        return [
            self.cells[offsets + np.minimum(index, widths - 1)].clear_where(index >= widths)
            for index in range(width)
        ]


def measure_filled_width(row: Sequence[str]) -> int:
    """Return the length of `row` without its trailing empty cells."""
    return next((len(row) - index for index, cell in enumerate(reversed(row)) if cell), 0)
