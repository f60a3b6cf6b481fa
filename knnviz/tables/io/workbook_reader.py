"""Reads a workbook with calamine. For a fast start of the child process, it imports no NumPy."""

import io
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from itertools import batched
from typing import Any
from zipfile import ZipFile

from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from knnviz.errors import InputError
from knnviz.formatting import format_cell_number
from knnviz.messages import Message
from knnviz.tables.io.workbook_limits import WorkbookLimits, get_workbook_limits
from knnviz.tables.io.workbook_xml import SheetMarkup, scan_ods_sheets, scan_xlsx_sheet
from knnviz.tables.limits import LimitExceededError, check_shape

# Calamine truncates an .ods sheet at 2**20 rows, so a sheet of that height may be incomplete.
MAX_ODS_ROWS = 2**20 - 1
_BATCH_CELL_COUNT = 10_000
# Calamine's size errors differ from its parse errors only in their text.
_SIZE_ERRORS = (
    "Cell limit exceeded",
    "row number overflow",
    "column number overflow",
    "capacity overflow",
)

# The vertical merges that start in each row, as (column index, last row index).
type Merges = dict[int, list[tuple[int, int]]]


def stream_workbook(
    data: bytes, selected: str | None, limits: WorkbookLimits | None = None
) -> Generator[Any]:
    """Read `selected`, or all sheets with the hidden ones last, in this process and unguarded.

    Yield whether each sheet is hidden, by name. Then, for each sheet, yield its name and either an
    `InputError`, or (height, width, merges, markup) and batches of rows that start at cell A1.
    `limits` defaults to those of this process.
    """
    limits = limits or get_workbook_limits()
    with _translate_errors(limits):
        archive = ZipFile(io.BytesIO(data)) if data.startswith(b"PK") else None
        members = archive.infolist() if archive else []
        if sum(member.file_size for member in members) > limits.max_unpacked_bytes:
            raise limits.create_size_error()
        is_ods = any(member.filename == "content.xml" for member in members)
        markups = scan_ods_sheets(archive) if archive and is_ods else {}
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    is_hidden = {
        sheet.name: sheet.visible != SheetVisibleEnum.Visible
        for sheet in workbook.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet
    }
    yield is_hidden
    text_byte_count = 0
    for name in sorted(is_hidden, key=is_hidden.__getitem__) if selected is None else [selected]:
        yield name
        try:
            with _translate_errors(limits):
                # An .xlsb file has no XML to scan.
                with suppress(KeyError, ValueError):
                    markups |= {name: scan_xlsx_sheet(archive, name)} if archive else {}
                sheet, height, width, merges = _load_sheet(workbook, name, is_ods, limits.max_cells)
                # The text is measured first, so that the caller never holds too much of it.
                for row in _iter_rows(sheet, width, merges):
                    text_byte_count += len("".join([v for v in row if isinstance(v, str)]).encode())
                    if text_byte_count > limits.max_unpacked_bytes:
                        raise limits.create_size_error()
        except LimitExceededError:
            raise
        except InputError as error:
            yield error
            continue
        yield height, width, merges, markups.get(name, SheetMarkup())
        rows = (list(map(_format_value, row)) for row in _iter_rows(sheet, width, merges))
        yield from batched(rows, 1 + _BATCH_CELL_COUNT // max(width, 1), strict=False)
        # Two sheets at once could exceed the memory limit.
        del sheet


def _load_sheet(
    workbook: CalamineWorkbook, name: str, is_ods: bool, max_cells: int
) -> tuple[Any, int, int, Merges]:
    sheet = workbook.get_sheet_by_name(name, load_merged_cells=not is_ods)
    height, width = (sheet.end[0] + 1, sheet.end[1] + 1) if sheet.end else (0, 0)
    check_shape(height - 1, width, max_cells)
    if is_ods and height > MAX_ODS_ROWS:
        raise LimitExceededError(
            "too_many_ods_rows",
            "The sheet has more than the limit of {limit:,} rows for .ods. Save it as CSV.",
            limit=MAX_ODS_ROWS,
        )
    merges: Merges = {}
    for (top, left), (bottom, right) in [] if is_ods else sheet.merged_cell_ranges:
        # A range over several columns is a title or a remark.
        if left == right and top < bottom and left < width:
            merges.setdefault(top, []).append((left, bottom))
    return sheet, height, width, merges


def _iter_rows(sheet: Any, width: int, merges: Merges) -> Iterator[list[Any]]:
    """Yield each row, with a merged cell's value in every non-empty row that it covers."""
    merged_values: dict[int, tuple[int, object]] = {}
    for row_index, values in enumerate(sheet.iter_rows(preserve_errors=True) if width else ()):
        # Calamine omits the empty columns on the left.
        row: list[Any] = [""] * (width - len(values)) + values
        for column_index, bottom in merges.get(row_index, ()):
            merged_values[column_index] = bottom, row[column_index]
        if merged_values and row.count("") < width:
            for column_index, (bottom, value) in merged_values.items():
                if row_index <= bottom and row[column_index] == "":
                    row[column_index] = value
        yield row


def _format_value(value: object) -> str:
    if isinstance(value, float):
        return format_cell_number(value)
    if isinstance(value, bool):
        return str(value).upper()
    return value.value if isinstance(value, CellError) else str(value)


@contextmanager
def _translate_errors(limits: WorkbookLimits) -> Iterator[None]:
    try:
        yield
    except InputError, KeyboardInterrupt:
        raise
    # A damaged file can cause any error, and a Rust panic is not an `Exception`.
    except BaseException as error:
        if isinstance(error, MemoryError) or any(text in str(error) for text in _SIZE_ERRORS):
            raise limits.create_size_error() from None
        raise create_parse_error(str(error)[:200]) from None


def create_parse_error(cause: Message | str) -> InputError:
    return InputError(
        "workbook_damaged",
        "The file cannot be opened as a workbook: it is damaged, has a password, or is some "
        "other kind of archive ({cause}). Save it again as .xlsx or CSV.",
        cause=cause,
    )
