"""How the text of a column is parsed. Inference runs once; this then parses every value."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from knnviz.arrays import FloatArray
from knnviz.formatting import format_cell_number
from knnviz.numeric import MAX_MAGNITUDE
from knnviz.tables.cells import BLANKS, Cells
from knnviz.tables.numbers import (
    AMBIGUOUS_COMMA,
    AMBIGUOUS_POINT,
    is_missing_token,
    tokenize_number,
)
from knnviz.tables.options import ColumnKind, DecimalMark
from knnviz.tables.spellings import find_class
from knnviz.tables.units import compute_conversion_factor

# A role that the file itself gives to a column.
type DeclaredRole = Literal["label", "meta", "ignore", "hidden"]


@dataclass(frozen=True)
class ColumnSchema:
    """Links and stored sessions contain these fields, so their names must not change."""

    kind: ColumnKind = "text"
    # Decides only the ambiguous numbers `1,234` and `1.234`; `1,5` and `1.5` are always 1.5.
    decimal: DecimalMark = "point"
    is_large_integer: bool = False  # if true, `1,234` and `1.234` are both 1234
    unit: str = ""  # the unit or currency of the values, or a pseudo-unit of `units.py`
    missing_tokens: tuple[str, ...] = ()  # such as `#REF!`: missing, even in a label
    literal_tokens: tuple[str, ...] = ()  # such as `NA` for North America: never missing
    unlabelled_token: str | None = None  # such as a lone `unknown`: missing, but only in a label
    # An ordinal column has the kind `number`, and each of its levels is parsed as its index.
    levels: tuple[str, ...] = ()
    # The categories in the order of an ARFF header. Only Weka's tie rules use this order.
    declared_categories: tuple[str, ...] = ()

    @property
    def display_kind(self) -> str:
        return "ordinal" if self.levels else self.kind

    def parse_number(self, text: str) -> float:
        """Return the value of `text` in this column's unit, or NaN."""
        if self.levels:
            index = find_class(text.strip(BLANKS), self.levels)
            return math.nan if index is None else float(index)
        if text in self.missing_tokens or (token := tokenize_number(text.strip(BLANKS))) is None:
            return math.nan
        value = token.value
        if token.mark in self._grouping_marks:
            value = round(value * 1000.0, 0)
        if token.currency or token.suffix:
            factor = compute_conversion_factor(token.currency, token.suffix, self.unit)
            value = value if factor == 1 else float(f"{value * factor:.15g}")
        return value if abs(value) <= MAX_MAGNITUDE else math.nan

    def parse_numbers(self, cells: Cells) -> FloatArray:
        """Like `parse_number` for each cell. The caller must not modify the result."""
        if self.levels:
            texts, inverse = cells.unique
            return np.array([self.parse_number(text) for text in texts], float)[inverse]
        values = cells.plain_values
        for mark in self._grouping_marks:
            if (is_grouped := cells.marks == mark).any():
                values = np.where(is_grouped, np.rint(values * 1000), values)
        if (is_unparsed := np.isnan(values)).any():
            texts, inverse = (cells if is_unparsed.all() else cells[is_unparsed]).unique
            values = values.copy()
            values[is_unparsed] = np.array([self.parse_number(text) for text in texts])[inverse]
        return values

    def format_number(self, value: float) -> str:
        """Return text that `parse_number` reads as `value`, to 15 significant digits.

        An ordinal column has no text between its levels, so it returns the nearest level.
        """
        if math.isnan(value):
            return ""
        if self.levels:
            return self.levels[round(min(max(value, 0), len(self.levels) - 1))]
        text = format_cell_number(value, self.decimal)
        token = tokenize_number(text)
        return f"{text}0" if token and token.mark in self._grouping_marks else text

    def is_missing_category(self, text: str, as_label: bool = False) -> bool:
        if text in self.literal_tokens or text in self.levels:
            return False
        if text in self.missing_tokens or (as_label and text == self.unlabelled_token):
            return True
        # A class may be named `NA` or `null`.
        is_named_class = as_label and self.kind != "number"
        return text in ("", "?", "？") if is_named_class else is_missing_token(text)

    def is_missing_value(self, text: str) -> bool:
        """Whether `text` marks a missing value, as opposed to being a value or an invalid one."""
        if self.kind != "number":
            return self.is_missing_category(text)
        if self.levels:  # a word such as `none` is a value here, although not among numbers
            return self.is_missing_category(text) and math.isnan(self.parse_number(text))
        return text in self.missing_tokens or is_missing_token(text, among_numbers=True)

    @property
    def _grouping_marks(self) -> tuple[int, ...]:
        if self.is_large_integer:
            return AMBIGUOUS_POINT, AMBIGUOUS_COMMA
        return (AMBIGUOUS_COMMA if self.decimal == "point" else AMBIGUOUS_POINT,)
