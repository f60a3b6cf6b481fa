"""Reads the sheets of .xlsx, .xls and .ods files as grids."""

from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import numpy as np

from knnviz.arrays import BoolArray
from knnviz.errors import InputError
from knnviz.formatting import quote_text
from knnviz.host import IS_PYODIDE
from knnviz.messages import Message
from knnviz.tables.grid import ColumnDeclaration, Grid


def is_workbook(data: bytes) -> bool:
    """Whether `data` starts with the signature of a zip or OLE container."""
    return data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def list_sheet_names(data: bytes) -> list[str]:
    """Return an empty list if `data` is not a readable workbook."""
    if is_workbook(data):
        with suppress(InputError), closing(_open_stream(data, None)) as stream:
            return list(next(stream))
    return []


def iter_sheet_grids(data: bytes, sheet: str | None) -> Generator[Grid]:
    """Yield `sheet`, or if it is None, the visible sheets and then the hidden ones.

    An unreadable sheet is skipped, unless no other has cells. Exceeding a limit always raises.
    Close the generator to end the child process.
    """
    with closing(_open_stream(data, sheet)) as stream:
        is_hidden: dict[str, bool] = next(stream)
        if sheet is not None and sheet not in is_hidden:
            raise InputError(
                "sheet_not_found",
                "There is no sheet {name:quoted}. The sheets are {names:quoted_list 20}.",
                name=sheet,
                names=list(is_hidden),
            )
        errors: dict[str, InputError] = {}
        has_cells = False
        for name in stream:
            result = _build_grid(stream)
            if isinstance(result, InputError):
                errors[name] = result
                continue
            has_cells |= len(result) > 0
            notes = (*(() if sheet else _iter_choice_notes(name, is_hidden, errors)), *result.notes)
            format_name = Message("format_sheet", "sheet {name:quoted}", name=name)
            yield replace(
                result,
                format_name=format_name,
                notes=notes,
                sheet=name,
                sheet_names=tuple(is_hidden),
            )
        # The caller accepted no sheet, so the table is probably the one with the formulas.
        for error in errors.values():
            if error.code == "formula_values_missing":
                raise error
        if not has_cells:
            empty_error = InputError("sheets_empty", "The workbook or sheet is empty.")
            raise next(iter(errors.values()), empty_error)


def _open_stream(data: bytes, sheet: str | None) -> Generator[Any]:
    # Imported late, because text files need neither psutil nor calamine.
    if IS_PYODIDE:
        # There are no subprocesses. The browser bounds the worker's memory, and the page restarts
        # a worker that dies.
        from knnviz.tables.io.workbook_reader import stream_workbook

        return stream_workbook(data, sheet)
    from knnviz.tables.io.workbook_guard import stream_guarded_workbook

    return stream_guarded_workbook(data, sheet)


def _iter_choice_notes(
    name: str, is_hidden: dict[str, bool], errors: dict[str, InputError]
) -> Iterator[Message]:
    earlier_names = list(is_hidden)[: list(is_hidden).index(name)]
    if is_hidden[name]:
        yield Message(
            "hidden_sheet_used",
            "The sheet {name:quoted} is hidden, but no other holds a table.",
            name=name,
        )
    elif skipped_names := [other for other in earlier_names if is_hidden[other]]:
        yield Message(
            "hidden_sheets_skipped",
            "Skipped {sheet_count:count hidden sheet}: {names:quoted_list 3}.",
            sheet_count=len(skipped_names),
            names=skipped_names,
        )
    for other in islice(errors, 3):
        cause = errors[other].message
        yield Message("sheet_skipped", "Skipped {name:quoted}. {cause}", name=other, cause=cause)


def _build_grid(stream: Iterator[Any]) -> Grid | InputError:
    """Consume one sheet's items from `stream_workbook`."""
    if isinstance(item := next(stream), InputError):
        return item
    height, width, merges, markup = item
    rows = islice(chain.from_iterable(stream), height)
    grid = Grid.from_rows(enumerate(rows, 1))
    is_filled = grid.cells.is_filled.reshape(len(grid), width)
    # The first row with two cells is taken as the header: any rows above it are titles.
    header_index = int((is_filled.sum(axis=1) > 1).argmax()) if width else 0
    header = grid.get_row(header_index) if width else []
    notes = []

    if markup.uncached_columns:
        columns = [_describe_column(index, header) for index in sorted(markup.uncached_columns)]
        message = Message(
            "formula_values_missing",
            "The file has no saved results for the formulas in {columns:list}, so those cells are "
            "empty or 0. Open it in Excel or LibreOffice, recalculate, and save it again.",
            columns=columns,
        )
        if is_filled[header_index + 1 :].any(axis=0).sum() < 2:
            return InputError.from_message(message)
        notes.append(message)
    if merge_count := sum(len(ranges) for top, ranges in merges.items() if top > header_index):
        notes.append(
            Message(
                "merged_cells_filled",
                "Gave the value of {merge_count:count merged cell} to every row that is covered.",
                merge_count=merge_count,
            )
        )
    if hidden_indices := _select_filled(markup.hidden_columns, is_filled.any(axis=0)):
        notes.append(
            Message(
                "hidden_columns_excluded",
                "By default, the sheet's hidden columns are neither label nor feature: "
                "{columns:list}.",
                columns=[_describe_column(index, header) for index in hidden_indices],
            )
        )
    if row_indices := _select_filled(markup.hidden_rows, is_filled.any(axis=1)):
        notes.append(
            Message(
                "hidden_rows_included",
                "Hidden and filtered rows count like any other. The sheet has "
                "{row_count:count hidden row}, starting at row {row_number}.",
                row_count=len(row_indices),
                row_number=row_indices[0] + 1,
            )
        )
    declarations = dict.fromkeys(hidden_indices, ColumnDeclaration(role="hidden"))
    return replace(grid, notes=tuple(notes), declarations=declarations)


def _select_filled(ranges: list[slice], is_filled: BoolArray) -> list[int]:
    """Return the indices that are in `ranges` and true in `is_filled`."""
    is_selected = np.zeros_like(is_filled)
    for index_range in ranges:
        is_selected[index_range] = True
    return list(map(int, np.flatnonzero(is_selected & is_filled)))


def _describe_column(index: int, header: list[str]) -> str:
    """Return the column's letters, and its name if it has one: `C (“area”)`."""
    letters, number = "", index + 1
    while number > 0:
        number, remainder = divmod(number - 1, 26)
        letters = chr(ord("A") + remainder) + letters
    name = header[index] if 0 <= index < len(header) else ""
    return f"{letters} ({quote_text(name)})" if name else letters
