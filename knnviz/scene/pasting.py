"""Text that is pasted into the editor. No pasted cell is ever dropped."""

import re
from collections.abc import Sequence

import numpy as np

from knnviz.arrays import IntArray
from knnviz.errors import InputError
from knnviz.scene.actions import PasteCells, PasteTarget
from knnviz.scene.clipboard import split_cells
from knnviz.scene.column_roles import is_table_blank
from knnviz.scene.editing import allocate_columns, with_cells
from knnviz.scene.loading import open_table, read_file
from knnviz.scene.scene import Origin, Scene, Source
from knnviz.tables.column import Column
from knnviz.tables.limits import LimitExceededError
from knnviz.tables.numbers import is_number, is_word

type Rows = Sequence[Sequence[str]]

# Without tabs, fewer columns may be one column of values such as `Iris setosa` or `Film 2`.
_MIN_UNAMBIGUOUS_WIDTH = 3


def paste_text(
    scene: Scene, source: Source, data: bytes, action: PasteCells, shown_row_numbers: IntArray
) -> Scene:
    """Paste `data` into the cells from that of `action` on, or open it if it is a whole table.

    `shown_row_numbers` lists the editor's rows in display order.
    """
    table, rows = scene.table, split_cells(data.decode(errors="replace"))
    table.get_column(action.column_id)  # raises if the column has been deleted
    columns = table.columns[table.column_ids.index(action.column_id) :]
    starts_with_values = any(
        cell and is_word(cell) and cell in column.cells.unique.texts
        for cell, column in zip(rows[0], columns, strict=False)
    )
    if starts_with_values:
        return _fill_cells(scene, rows, action, shown_row_numbers)
    if len(rows) > 1 and _is_repeated_header(rows[0], columns):
        return _fill_cells(scene, rows[1:], action, shown_row_numbers)

    origin, is_blank = _find_table(source, data, rows), is_table_blank(table)
    if origin and _has_own_header(origin, rows, columns, is_blank):
        return open_table(origin)
    if origin and is_blank and len(origin.table.columns) >= _MIN_UNAMBIGUOUS_WIDTH:
        is_renamed = table.names != scene.origin.table.names
        fits_columns = len(rows[0]) == len(columns)
        if not (is_renamed or fits_columns) and (new_scene := open_table(origin)).roles.label:
            return new_scene
        if is_renamed and len(rows[0]) == 1 and len(origin.table) == len(rows):
            # A blank table has no cell to overwrite, so rows from a PDF or a slide are split too.
            parsed_columns = (column.cells.to_list() for column in origin.table.columns)
            rows = [list(row) for row in zip(*parsed_columns, strict=True)]
    return _fill_cells(scene, rows, action, shown_row_numbers)


def _is_repeated_header(row: Sequence[str], columns: Sequence[Column]) -> bool:
    names = [column.name.lower() for column in columns[: len(row)]]
    return [cell.strip().lower() for cell in row] == names


def _find_table(source: Source, data: bytes, rows: Rows) -> Origin | None:
    """Parse `data` as a file. Return None unless it has several rows and several columns."""
    if all(len(row) == 1 and _is_single_number(row[0].strip()) for row in rows[1:]):
        return None  # one row, or one column of numbers such as `0,2`
    try:
        origin = read_file(source, data)
    except LimitExceededError:
        raise
    except InputError:
        return None
    return origin if len(origin.table) > 1 and len(origin.table.columns) > 1 else None


def _is_single_number(text: str) -> bool:
    """A spreadsheet groups digits with a no-break space, so `50 120` counts as two numbers."""
    return not text or (is_number(text) and not re.search(r"\d \d", text))


def _has_own_header(origin: Origin, rows: Rows, columns: Sequence[Column], is_blank: bool) -> bool:
    """Whether the first of `rows` is a header, and not words that belong in `columns`."""
    if not (origin.report and origin.report.has_header):
        return False
    kinds = [column.kind for column in origin.table.columns]
    has_tabs = any(len(row) > 1 for row in rows)
    if "number" in kinds:
        is_unambiguous = has_tabs or len(kinds) >= _MIN_UNAMBIGUOUS_WIDTH
        # `Film 1`, `Film 2` under `Short title` has a constant column, which no table needs.
        return is_unambiguous or all(len(c.cells.unique.texts) > 1 for c in origin.table.columns)
    # Without numbers, the evidence is several columns of categories that are new to the target.
    if kinds.count("category") < (2 if has_tabs else _MIN_UNAMBIGUOUS_WIDTH):
        return False
    return is_blank or all(
        {row[index] for row in rows if len(row) > index and row[index]}.isdisjoint(
            column.cells.unique.texts
        )
        for index, column in enumerate(columns[: len(rows[0])])
    )


def _fill_cells(scene: Scene, rows: Rows, action: PasteCells, shown_row_numbers: IntArray) -> Scene:
    """Write `rows` from the cell of `action` on, adding rows and columns as needed."""
    table = scene.table
    # Without a target, the paste starts at the row of `action` and follows the display order.
    is_shown = action.row_number in shown_row_numbers
    target = action.target or PasteTarget(
        [action.row_number] * is_shown, not is_shown, action.row_number, 0
    )
    row_numbers = _select_existing_rows(scene, target, shown_row_numbers, len(rows))
    first_new_number = max(
        scene.next_row_number, target.next_row_number, max(row_numbers, default=0) + 1
    )
    row_numbers += range(first_new_number, first_new_number + len(rows) - len(row_numbers))
    column_ids = list(table.column_ids[table.column_ids.index(action.column_id) :])
    new_column_count = max(max(map(len, rows)) - len(column_ids), 0)
    new_columns = allocate_columns(
        scene, new_column_count, len(table.columns), target.next_column_id
    )
    column_ids += [column_id for column_id, _, _ in new_columns]
    cells = [
        (row_number, column_id, text)
        for row_number, row in zip(row_numbers, rows, strict=True)
        for column_id, text in zip(column_ids, row, strict=False)
    ]
    return with_cells(scene, cells, new_columns)


def _select_existing_rows(
    scene: Scene, target: PasteTarget, shown_row_numbers: IntArray, max_count: int
) -> list[int]:
    """Return the rows of `target` and then those on the following pages, up to `max_count`."""
    row_numbers, next_row_number = target.row_numbers[:max_count], scene.next_row_number
    is_valid = all(
        number >= next_row_number or scene.table.find_row_index(number) is not None
        for number in row_numbers
    )
    if row_numbers and len(row_numbers) < max_count and not target.is_last_page:
        start = int(np.argmax(shown_row_numbers == row_numbers[0]))
        following_numbers = shown_row_numbers[start : start + max_count].tolist()
        is_valid &= following_numbers[: len(row_numbers)] == row_numbers
        row_numbers = following_numbers
    if not is_valid:
        raise InputError(
            "paste_target_changed",
            "Nothing was pasted, as the rows or their order had changed. Paste again.",
        )
    return row_numbers
