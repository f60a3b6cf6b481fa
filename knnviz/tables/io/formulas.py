"""The leading apostrophe that stops a spreadsheet from running a cell as a formula."""

import re

import numpy as np

from knnviz.tables.cells import Cells
from knnviz.tables.column import match_cells
from knnviz.tables.numbers import is_number

# Text that already has apostrophes gets one more, so that removing one is always the inverse.
_FORMULA = re.compile(r"'*[=+\-@＝＋－＠]")


def escape_formula(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) and not is_number(text) else text


def unescape_formulas(cells: Cells) -> Cells:
    """Undo `escape_formula`. Return the same object if no cell is escaped."""
    if b"'" not in cells.buffer:
        return cells
    first_bytes = np.frombuffer(cells.buffer, np.uint8).take(cells.starts, mode="clip")
    is_escaped = (first_bytes == ord("'")) & cells.is_filled
    is_escaped[is_escaped] = match_cells(cells[is_escaped], _FORMULA.match)
    if not is_escaped.any():
        return cells
    return Cells.from_spans(cells.buffer, cells.starts + is_escaped, cells.ends)
