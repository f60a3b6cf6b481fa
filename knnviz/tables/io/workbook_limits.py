"""The limits on reading a workbook, which follow a server's upload limit."""

from typing import NamedTuple

from knnviz.host import IS_PYODIDE
from knnviz.tables import limits
from knnviz.tables.limits import LimitExceededError

# An .ods file at the default limits on cells and text needs about 1,500 MB, or 8 times 200 MB.
_MEMORY_FACTOR = 8
_MIN_MEMORY_BYTES = 256 * 2**20
# A cell takes 32 bytes in memory, and about as many in the unpacked file.
_CELLS_PER_UNPACKED_MEGABYTE = 50_000


class WorkbookLimits(NamedTuple):
    max_unpacked_bytes: int
    max_cells: int  # in one sheet
    max_memory_bytes: int  # of one child process
    max_process_count: int

    def create_size_error(self) -> LimitExceededError:
        """A reader that ran out of memory cannot tell which limit it exceeded, so all are named."""
        if IS_PYODIDE:  # where `max_memory_bytes` does not apply
            return LimitExceededError(
                "workbook_too_large_for_site",
                "The workbook is too large to open in a browser. It is damaged, or over a limit: "
                "{max_megabytes} MB when unpacked or with repeated and shared text written out, "
                "or {max_cells:,} cells in a sheet, counting empty ones.",
                max_megabytes=self.max_unpacked_bytes // 2**20,
                max_cells=self.max_cells,
            ).with_app_advice()
        return LimitExceededError(
            "workbook_too_large",
            "The workbook is too large to open. It is damaged, or over a limit: {max_megabytes} MB "
            "when unpacked or with repeated and shared text written out, {memory_megabytes:,} MB "
            "of memory, {max_rows:,} rows, {max_columns:,} columns, or {max_cells:,} cells in a "
            "sheet, counting empty ones.",
            max_megabytes=self.max_unpacked_bytes // 2**20,
            memory_megabytes=self.max_memory_bytes // 2**20,
            max_rows=limits.MAX_ROWS,
            max_columns=limits.MAX_COLUMNS,
            max_cells=self.max_cells,
        )


def get_workbook_limits() -> WorkbookLimits:
    upload_limit, max_unpacked_bytes = limits.get_upload_limit(), limits.get_max_unpacked_bytes()
    max_cells = _CELLS_PER_UNPACKED_MEGABYTE * max_unpacked_bytes // 2**20
    return WorkbookLimits(
        max_unpacked_bytes,
        max_cells=min(max_cells, limits.MAX_CELLS),
        max_memory_bytes=max(_MEMORY_FACTOR * upload_limit, _MIN_MEMORY_BYTES),
        # A lowered upload limit indicates a host with little memory.
        max_process_count=2 if upload_limit == limits.MAX_BYTES else 1,
    )
