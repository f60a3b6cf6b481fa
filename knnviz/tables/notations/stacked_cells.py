"""Tables that were copied with each cell on a line of its own."""

import re

from knnviz.errors import InputError
from knnviz.messages import Message
from knnviz.tables.grid import Grid
from knnviz.tables.notations.rows import build_grid, classify_cell

_MIN_ROWS, _MAX_COLUMNS, _MAX_TITLE_LINES = 3, 12, 30
_NOT_A_CELL = re.compile(r"[,;|\t]|:$|^(\S+\s+){3,}\S*[.?]$|^(\S+\s+){6}")


def parse_stacked_cells(lines: list[str]) -> Grid | None:
    """Parse a table with each cell on its own line: the header, and then row after row.

    Its width is the one at which the lines form columns of numbers and columns of words.
    """
    cells = [line.strip() for line in lines if line.strip()]
    kinds = "".join(map(_classify_line, cells))
    tables = [
        [cells[offset : offset + width] for offset in range(start, end, width)]
        for width in range(2, _MAX_COLUMNS + 1)
        for start in range(_MAX_TITLE_LINES)
        if (end := _find_table_end(kinds, start, width))
    ]
    widths = sorted({len(table[0]) for table in tables})
    if len(widths) > 1:
        raise InputError(
            "stacked_cells_ambiguous",
            "Each cell seems to be on a line of its own, but they fit {widths:list} columns alike. "
            "Copy the table alone, with ? for an empty cell, or so that each row is one line.",
            widths=widths,
        )
    if not tables:
        is_alternating = min(kinds.count("NW"), kinds.count("WN")) > max(_MIN_ROWS, len(kinds) / 8)
        # A single column of numbers and words alternates too, but under one name.
        if is_alternating and "WW" in kinds.partition("N")[0]:
            raise InputError(
                "stacked_cells_incomplete",
                "Each cell seems to be on a line of its own, but they do not form whole rows. Copy "
                "the table alone, with ? for an empty cell, or so that each row is one line.",
            )
        return None
    # If the table could also start a line earlier or later, the classes are its last column.
    table = max(tables, key=lambda rows: (len(rows), -len({row[-1] for row in rows[1:]})))
    note = Message(
        "stacked_cells",
        "Each cell was on a line of its own. Read {cell_count} of {line_count:count line} as "
        "{width:count column}.",
        cell_count=len(table) * widths[0],
        line_count=len(cells),
        width=widths[0],
    )
    return build_grid(table, note)


def _classify_line(line: str) -> str:
    """Return the result of `classify_cell`, or X if `line` is not a single cell."""
    kind = classify_cell(line)
    return "X" if kind == "W" and _NOT_A_CELL.search(line) else kind


def _find_table_end(kinds: str, start: int, width: int) -> int | None:
    """Return where the rows of equal `kinds` end, under a header of `width` names at `start`."""
    header, first_row = kinds[start : start + width], kinds[start + width : start + 2 * width]
    # Two names above nothing but numbers are as likely to be a title and a single column.
    if header != "W" * width or "N" not in first_row or "X" in first_row or first_row == "NN":
        return None
    row = "".join("[NWM]" if kind == "M" else f"[{kind}M]" for kind in first_row)
    # A number after the last whole row means that a cell is absent, and the columns have shifted.
    pattern = rf"(?:{row}){{{_MIN_ROWS},}}+(?![WM]{{0,{width}}}N[NWM]{{0,{width}}}N|N|M)"
    body = re.compile(pattern).match(kinds, start + width)
    return body.end() if body else None
