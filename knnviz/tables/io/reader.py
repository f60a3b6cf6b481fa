"""A file's bytes as a table, with a report of how they were read."""

import os
import sys
from contextlib import closing
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import BinaryIO

from knnviz.errors import InputError
from knnviz.i18n import mark_translatable
from knnviz.messages import Message
from knnviz.paths import expand_path
from knnviz.tables.grid import Grid
from knnviz.tables.inference.column_types import infer_schema
from knnviz.tables.inference.data_region import extract_table
from knnviz.tables.inference.layout import find_layout
from knnviz.tables.inference.number_formats import infer_dialect
from knnviz.tables.io.formats import iter_grids
from knnviz.tables.limits import MAX_BYTES, LimitExceededError, check_byte_count
from knnviz.tables.options import ReadOptions
from knnviz.tables.ordinal import with_orders
from knnviz.tables.table import Table

# The notes that report a guess which a `ReadOptions` field overrides.
CORRECTABLE_NOTE_CODES = frozenset(
    {"decimal_mark_ambiguous", "encoding_guessed", "separator_ambiguous", "table_transposed"}
    | {"first_row_read_as_header", "first_row_read_as_data"}
)
# By whether the table has a header, and by its decimal mark.
_SUMMARY_TEMPLATES = {
    (True, "point"): mark_translatable(
        "{row_count:count row}, {column_count:count column}: {file_format}, with a header."
    ),
    (True, "comma"): mark_translatable(
        "{row_count:count row}, {column_count:count column}: {file_format}, with a header, "
        "decimal comma."
    ),
    (False, "point"): mark_translatable(
        "{row_count:count row}, {column_count:count column}: {file_format}, no header."
    ),
    (False, "comma"): mark_translatable(
        "{row_count:count row}, {column_count:count column}: {file_format}, no header, "
        "decimal comma."
    ),
}


@dataclass(frozen=True)
class ReadReport:
    description: Message | str
    has_header: bool
    notes: tuple[Message, ...]
    sheets: tuple[str, ...] = ()
    sheet: str | None = None  # the one that was read
    encoding: str | None = None
    separator: str | None = None

    @property
    def summary(self) -> str:
        """The `description` in the current language."""
        return str(self.description)


def read_file_bytes(path: str | os.PathLike[str]) -> bytes:
    """The path `-` is standard input."""
    if path == "-":
        if sys.stdin is None:
            raise InputError("stdin_unavailable", "There is no standard input to read.")
        return _read_stream_once(sys.stdin.buffer)
    try:
        with expand_path(path).open("rb") as stream:
            size = os.fstat(stream.fileno()).st_size  # 0 for a pipe
            check_byte_count(size)
            return stream.read(size or MAX_BYTES + 1)
    except OSError as error:
        raise InputError(
            "file_unreadable",
            "Cannot open {path:quoted 200}: {cause}.",
            path=path,
            cause=error.strerror,
        ) from None


@lru_cache(maxsize=1)
def _read_stream_once(stream: BinaryIO) -> bytes:
    """A pipe can be read only once, but a command may request its file twice."""
    data = stream.read(MAX_BYTES + 1)
    check_byte_count(len(data))
    return data


def read(data: bytes, options: ReadOptions | None = None) -> tuple[Table, ReadReport]:
    """Of a workbook, read the first sheet that holds a table, or else the longest."""
    options = options or ReadOptions()
    table, report = _read_best_grid(data, options)
    return with_orders(table, options.orders), report


def _read_best_grid(data: bytes, options: ReadOptions) -> tuple[Table, ReadReport]:
    results: list[tuple[Table, ReadReport]] = []
    errors = []
    with closing(iter_grids(data, options)) as grids:
        for grid in grids:
            is_hidden = any(note.code == "hidden_sheet_used" for note in grid.notes)
            if is_hidden and any(len(table.columns) > 1 for table, _ in results):
                break
            try:
                table, report = _read_grid(grid, options)
            except LimitExceededError:
                raise
            except InputError as error:
                errors.append(error.message)
                continue
            # A cover sheet has prose or a list, not two well-filled columns of values.
            is_filled = (c.kind != "text" and c.is_missing.mean() < 0.5 for c in table.columns)
            if grid.sheet is None or sum(is_filled) >= 2:
                return table, report
            results.append((table, report))
    if not results:
        raise InputError.from_message(errors[0])
    return max(results, key=lambda result: len(result[0]))


def _read_grid(grid: Grid, options: ReadOptions) -> tuple[Table, ReadReport]:
    grid.check_rows()
    layout = find_layout(grid, options.header)
    table, declared_kinds, row_notes = extract_table(grid, layout)
    declared_kinds |= {table.resolve_name(name): kind for name, kind in options.kinds.items()}
    columns, schema_notes = infer_schema(table.columns, declared_kinds, grid, options.decimal)
    table = replace(table, columns=columns, dialect=infer_dialect(grid.separator, columns))
    return table, ReadReport(
        _describe_table(table, grid, bool(layout.header)),
        bool(layout.header),
        (*grid.notes, *layout.notes, *row_notes, *schema_notes),
        grid.sheet_names,
        grid.sheet,
        grid.encoding,
        grid.separator,
    )


def _describe_table(table: Table, grid: Grid, has_header: bool) -> Message:
    file_format = grid.format_name
    if grid.encoding:
        file_format = Message(
            "format_with_encoding",
            "{format_name}, {encoding}",
            format_name=grid.format_name,
            encoding=grid.encoding,
        )
    return Message.from_constant(
        "table_read",
        _SUMMARY_TEMPLATES[has_header, table.decimal],
        row_count=len(table),
        column_count=len(table.columns),
        file_format=file_format,
    )
