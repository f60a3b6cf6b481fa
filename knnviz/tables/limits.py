"""The limits on a table's size, which are lower in the static site."""

from typing import NamedTuple

from knnviz.errors import InputError
from knnviz.host import IS_PYODIDE


class SizeLimits(NamedTuple):
    max_bytes: int
    max_rows: int
    max_columns: int
    max_cells: int


# Empty cells take memory, but no space in a file. A full CSV file has at most `max_bytes / 2`.
APP_LIMITS = SizeLimits(200 * 2**20, 2_000_000, 10_000, 100 * 2**20)
# On Pyodide, a table at these limits opens in a few seconds and in about 400 MB of memory.
SITE_LIMITS = SizeLimits(25 * 2**20, 200_000, 2_000, 4_000_000)
MAX_BYTES, MAX_ROWS, MAX_COLUMNS, MAX_CELLS = SITE_LIMITS if IS_PYODIDE else APP_LIMITS
MAX_LINES = 2 * MAX_ROWS + 1_000  # including empty lines, which may alternate with the rows
MAX_CELL_LENGTH = 100_000  # characters
MAX_CLASSES = 100
# A label with more unique texts is rejected without merging their spellings, which would be slow.
MAX_SPELLINGS = 20 * MAX_CLASSES
# A workbook may unpack to this multiple of the upload limit.
_UNPACKED_SIZE_FACTOR = 4
_MIN_UNPACKED_BYTES = 20 * 2**20

_upload_limit = MAX_BYTES


def set_upload_limit(byte_count: int) -> None:
    """Scale the limits on compressed files to a server's upload limit, for the whole process."""
    global _upload_limit
    _upload_limit = byte_count


def get_upload_limit() -> int:
    return min(_upload_limit, MAX_BYTES)


def get_max_unpacked_bytes() -> int:
    byte_count = max(_UNPACKED_SIZE_FACTOR * _upload_limit, _MIN_UNPACKED_BYTES)
    return min(byte_count, APP_LIMITS.max_bytes)


class LimitExceededError(InputError):
    def with_app_advice(self) -> LimitExceededError:
        """In the static site, add that the app has higher limits. Elsewhere, return `self`."""
        if not IS_PYODIDE:
            return self
        return LimitExceededError(
            "over_site_limit",
            "{cause} The installed knnviz app opens larger tables, of up to {max_rows:,} rows, "
            "{max_columns:,} columns and {max_megabytes} MB.",
            cause=self.message,
            max_rows=APP_LIMITS.max_rows,
            max_columns=APP_LIMITS.max_columns,
            max_megabytes=APP_LIMITS.max_bytes // 2**20,
        )


def check_byte_count(byte_count: int) -> None:
    if byte_count > MAX_BYTES:
        raise LimitExceededError(
            "too_many_bytes", "The file is over the limit of {limit} MB.", limit=MAX_BYTES // 2**20
        ).with_app_advice()


def check_cell_length(text: str) -> None:
    if len(text) > MAX_CELL_LENGTH:
        raise LimitExceededError(
            "cell_too_long",
            "The cell {text:quoted 30} is over the limit of {limit:,} characters.",
            text=text[:31],
            limit=MAX_CELL_LENGTH,
        )


def check_cell_count(cell_count: int, limit: int = MAX_CELLS) -> None:
    if cell_count > limit:
        raise LimitExceededError(
            "too_many_cells", "The table spans more than the limit of {limit:,} cells.", limit=limit
        ).with_app_advice()


def check_column_count(column_count: int) -> None:
    if column_count > MAX_COLUMNS:
        raise LimitExceededError(
            "too_many_columns",
            "The table has more than the limit of {limit:,} columns.",
            limit=MAX_COLUMNS,
        ).with_app_advice()


def check_line_count(line_count: int) -> None:
    if line_count > MAX_LINES:
        _check_row_count(line_count)


def check_shape(row_count: int, column_count: int, max_cells: int = MAX_CELLS) -> None:
    check_column_count(column_count)
    _check_row_count(row_count)
    check_cell_count(row_count * column_count, max_cells)


def _check_row_count(row_count: int) -> None:
    if row_count > MAX_ROWS:
        raise LimitExceededError(
            "too_many_rows", "The table has more than the limit of {limit:,} rows.", limit=MAX_ROWS
        ).with_app_advice()
