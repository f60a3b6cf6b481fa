"""An immutable table of text cells. An edit builds a new table, which shares unchanged columns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from knnviz.arrays import IntArray
from knnviz.errors import InputError
from knnviz.messages import Message
from knnviz.tables.column import Column
from knnviz.tables.dialect import CsvDialect, choose_decimal_mark
from knnviz.tables.message_parts import TruncatedList, describe_cell
from knnviz.tables.options import DecimalMark
from knnviz.tables.schema import ColumnSchema
from knnviz.tables.spellings import find_spelling, group_spellings, normalize_spelling


@dataclass(frozen=True, eq=False)
class Table:
    columns: tuple[Column, ...]
    row_numbers: IntArray  # ascending from 1; a row keeps its number when others are deleted
    column_ids: tuple[int, ...]  # likewise, a column keeps its id when it is renamed or moved
    dialect: CsvDialect | None = None  # set if the table comes from a semicolon-separated file
    # For each row, the first row that it duplicates, or itself. A link sets this if that depends
    # on columns which it omits. Any edit discards it.
    original_indices: IntArray | None = None

    @classmethod
    def from_columns(cls, columns: Sequence[Column]) -> Table:
        row_numbers = np.arange(1, len(columns[0].cells) + 1)
        return cls(tuple(columns), row_numbers, tuple(range(len(columns))))

    def __len__(self) -> int:
        return len(self.row_numbers)

    def __getitem__(self, name: str) -> Column:
        return self._columns_by_name.get(name) or self._columns_by_name[self.resolve_name(name)]

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    @cached_property
    def schema(self) -> dict[str, ColumnSchema]:
        return {column.name: column.schema for column in self.columns}

    @cached_property
    def decimal(self) -> DecimalMark:
        """The decimal mark for a new column."""
        return choose_decimal_mark(self.columns)

    @cached_property
    def _columns_by_name(self) -> dict[str, Column]:
        return dict(zip(self.names, self.columns, strict=True))

    @cached_property
    def _names_by_key(self) -> dict[str, list[str]]:
        return group_spellings(self.names)

    @cached_property
    def _columns_by_id(self) -> dict[int, Column]:
        return dict(zip(self.column_ids, self.columns, strict=True))

    def get_column(self, column_id: int) -> Column:
        if column_id not in self._columns_by_id:
            raise InputError("column_deleted", "That column is no longer in the table.")
        return self._columns_by_id[column_id]

    def get_column_id(self, name: str) -> int:
        return self.column_ids[self.names.index(name)]

    def resolve_name(self, text: str) -> str:
        """Return the column name that `text` spells, ignoring case and spacing."""
        names = self._names_by_key.get(normalize_spelling(text), [])
        index = find_spelling(text.strip(), names)
        if index is None:
            raise InputError(
                "column_not_found",
                "There is no column {text:quoted}. The columns are {names:quoted_list 20}.",
                text=text,
                names=self.names,
            )
        return names[index]

    def find_row_index(self, row_number: int) -> int | None:
        index = int(self.row_numbers.searchsorted(row_number))
        return index if index < len(self) and self.row_numbers[index] == row_number else None

    def get_row(self, index: int, names: Sequence[str]) -> dict[str, str]:
        return {name: self[name].cells.get_text(index) for name in names}

    def select_rows(self, indices: IntArray) -> Table:
        columns = tuple(replace(column, cells=column.cells[indices]) for column in self.columns)
        return Table(columns, self.row_numbers[indices], self.column_ids, self.dialect)

    def describe_invalid_cells(self, names: Iterable[str]) -> list[Message]:
        """Return a note for each numeric column of `names` with cells that are no numbers."""
        return [
            Message(
                "invalid_numbers",
                "In {name:quoted}, not a number and so counted as missing: {cells}.",
                name=column.name,
                cells=TruncatedList(
                    [
                        describe_cell(column.cells.get_text(i), self.row_numbers[i])
                        for i in column.invalid_indices[:3].tolist()
                    ],
                    total_count=len(column.invalid_indices),
                ),
            )
            for column in map(self.__getitem__, names)
            if column.kind == "number" and column.is_missing.any() and len(column.invalid_indices)
        ]
