"""Changes to a table, as data that can be stored and replayed."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from knnviz.tables.cells import Cells
from knnviz.tables.column import Column
from knnviz.tables.limits import check_shape
from knnviz.tables.options import ColumnKind
from knnviz.tables.schema import ColumnSchema
from knnviz.tables.table import Table


@dataclass(frozen=True)
class ColumnRoles:
    """The roles before a column was deleted, by column id, so that Reset can restore them."""

    label: int | None
    features: tuple[int, ...]
    names: int | None
    axes: tuple[int, ...]
    query: tuple[tuple[int, str], ...]  # column id and text
    is_regression: bool


@dataclass(frozen=True, eq=False)
class Edit:
    """Rows and columns are given by their stable numbers and ids."""

    cells: Sequence[tuple[int, int, str]] = ()  # row number, column id and text
    new_rows: Sequence[int] = ()  # each higher than all earlier row numbers
    deleted_rows: Sequence[int] = ()
    kinds: Sequence[tuple[int, ColumnKind]] = ()
    names: Sequence[tuple[int, str]] = ()
    new_columns: Sequence[tuple[int, str, int]] = ()  # id, name and index
    deleted_columns: Sequence[int] = ()
    schemas: Sequence[tuple[int, ColumnSchema]] = ()  # inferred for columns that began empty
    previous_roles: ColumnRoles | None = None  # set with `deleted_columns`
    orders: Sequence[tuple[int, tuple[str, ...]]] = ()  # column id and levels, lowest first

    def shift_rows(self, offset: int) -> Edit:
        """Return this edit for the same table with `offset` more rows at its top."""
        return replace(
            self,
            cells=[(number + offset, column_id, text) for number, column_id, text in self.cells],
            new_rows=[number + offset for number in self.new_rows],
            deleted_rows=[number + offset for number in self.deleted_rows],
        )


def apply_edits(table: Table, edits: Iterable[Edit]) -> Table:
    """Apply all `edits` in one pass. Untouched columns keep their parsed values."""
    new_texts: dict[int, dict[int, str]] = {}
    added_rows: list[int] = []
    deleted_rows: list[int] = []
    column_ids = list(table.column_ids)
    columns = dict(zip(table.column_ids, table.columns, strict=True))
    for edit in edits:
        for row_number, column_id, text in edit.cells:
            new_texts.setdefault(column_id, {})[row_number] = text
        added_rows += edit.new_rows
        deleted_rows += edit.deleted_rows
        for column_id, name, index in edit.new_columns:
            column_ids.insert(index, column_id)
            cells = Cells.from_texts([""])[np.zeros(len(table), np.intp)]
            columns[column_id] = Column(name, cells, ColumnSchema("number", table.decimal))
        for column_id, schema in edit.schemas:
            columns[column_id] = columns[column_id].with_schema(**vars(schema))
        for column_id, kind in edit.kinds:
            columns[column_id] = columns[column_id].with_schema(kind=kind, levels=())
        for column_id, levels in edit.orders:
            columns[column_id] = columns[column_id].with_schema(kind="number", levels=levels)
        for column_id, name in edit.names:
            columns[column_id] = replace(columns[column_id], name=name)
        if edit.deleted_columns:
            column_ids = [id_ for id_ in column_ids if id_ not in edit.deleted_columns]
    row_numbers = np.append(table.row_numbers, np.array(added_rows, np.int64))
    remaining_indices = np.flatnonzero(~np.isin(row_numbers, deleted_rows))
    check_shape(len(remaining_indices), len(column_ids))

    def update_cells(cells: Cells, texts: Mapping[int, str]) -> Cells:
        if not texts and not added_rows:
            return cells[remaining_indices]
        numbers = np.array(list(texts), np.int64)
        indices = row_numbers.searchsorted(numbers)
        exists = np.append(row_numbers, -1)[indices] == numbers
        # The pool is the old cells, one empty cell for the added rows, and then the new texts.
        pool = Cells.concatenate([cells, Cells.from_texts(["", *texts.values()])])
        sources = np.minimum(np.arange(len(row_numbers)), len(table))
        sources[indices[exists]] = len(table) + 1 + np.flatnonzero(exists)
        return pool[sources[remaining_indices]]

    for id_ in column_ids:
        if added_rows or deleted_rows or id_ in new_texts:
            cells = update_cells(columns[id_].cells, new_texts.get(id_, {}))
            columns[id_] = replace(columns[id_], cells=cells)
    new_columns = tuple(columns[id_] for id_ in column_ids)
    return Table(new_columns, row_numbers[remaining_indices], tuple(column_ids), table.dialect)
