"""Ordinal columns: the declaration of their levels, and the check of their cells."""

from collections.abc import Mapping, Sequence

import numpy as np

from knnviz.errors import InputError
from knnviz.tables.cells import BLANKS
from knnviz.tables.column import Column, match_cells
from knnviz.tables.edits import Edit, apply_edits
from knnviz.tables.message_parts import TruncatedList, describe_cell
from knnviz.tables.spellings import choose_spellings
from knnviz.tables.table import Table

MAX_LEVELS = 100


def with_orders(table: Table, orders: Mapping[str, Sequence[str]]) -> Table:
    """Make each column of `orders` ordinal, with its levels listed lowest first."""
    return apply_edits(table, [build_order_edit(table, orders)]) if orders else table


def build_order_edit(table: Table, orders: Mapping[str, Sequence[str]]) -> Edit:
    """Raise `InputError` unless each column's levels are unique and cover all of its values."""
    levels_by_id = {}
    for name, texts in orders.items():
        column = table[name]
        levels = _normalize_levels(column.name, texts)
        check_levels(table, column.with_schema(kind="number", levels=levels))
        levels_by_id[table.get_column_id(column.name)] = levels
    return Edit(orders=list(levels_by_id.items()))


def check_levels(table: Table, column: Column) -> None:
    """Raise `InputError` if `column` is ordinal, and a cell is neither a level nor missing."""
    if not column.schema.levels:
        return
    indices = np.flatnonzero(column.is_missing)
    indices = indices[~match_cells(column.cells[indices], column.schema.is_missing_value)]
    if not len(indices):
        return
    first_indices = np.sort(np.unique(column.cells[indices].unique.inverse, return_index=True)[1])
    examples = [
        describe_cell(column.cells.get_text(index), table.row_numbers[index])
        for index in indices[first_indices[:3]].tolist()
    ]
    raise InputError(
        "value_outside_levels",
        "{name:quoted} has the levels {levels:quoted_list 12}, but also {cells}. Add each value "
        "to the order, or correct it.",
        name=column.name,
        levels=column.schema.levels,
        cells=TruncatedList(examples, total_count=len(first_indices)),
    )


def list_level_candidates(column: Column) -> list[str]:
    """Return the declared levels, then the other values, for a user to arrange.

    The result is empty for a column of plain numbers, or of more than `MAX_LEVELS` values.
    """
    schema = column.schema
    if column.kind == "number" and not schema.levels:
        return []
    # The sample rejects a long column of free text without a pass over all of its cells.
    if any(len(c.cells.unique.texts) > 2 * MAX_LEVELS for c in (column.sample, column)):
        return []
    names = [name for name in column.get_categories().names if not schema.is_missing_value(name)]
    if schema.levels:
        names = [*schema.levels, *(name for name in names if np.isnan(schema.parse_number(name)))]
    return names if len(names) <= MAX_LEVELS else []


def _normalize_levels(name: str, texts: Sequence[str]) -> tuple[str, ...]:
    levels = tuple(text.strip(BLANKS) for text in texts)
    if not 2 <= len(levels) <= MAX_LEVELS:
        raise InputError(
            "level_count_invalid",
            "The order of {name:quoted} needs 2 to {max_count} levels; got {count}.",
            name=name,
            max_count=MAX_LEVELS,
            count=len(levels),
        )
    spellings = choose_spellings(levels, [1] * len(levels))
    for index, level in enumerate(levels):
        if not level or spellings[index] in spellings[:index]:
            raise InputError(
                "level_invalid",
                "Each level of {name:quoted} must be non-empty and unique; got {level:quoted}.",
                name=name,
                level=level,
            )
    return levels
