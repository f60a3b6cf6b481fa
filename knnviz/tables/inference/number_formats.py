"""The decimal mark and the unit of a column."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from knnviz.arrays import FloatArray
from knnviz.tables.cells import Cells
from knnviz.tables.column import Column, sample_cells
from knnviz.tables.dialect import CsvDialect, choose_decimal_mark
from knnviz.tables.numbers import (
    AMBIGUOUS_COMMA,
    AMBIGUOUS_POINT,
    COMMA,
    POINT,
    NumberToken,
    tokenize_number,
)
from knnviz.tables.options import DecimalMark
from knnviz.tables.units import FRACTION, LARGE_COUNT, MAGNITUDES, is_known_suffix

# Money has no three decimals, so this mark must group thousands. Fuel prices are the exception.
_GROUPED_MONEY: dict[DecimalMark, re.Pattern[str]] = {
    "point": re.compile(r"[$£¥₹₩] ?\d+,\d{3}\b"),
    "comma": re.compile(r"€ ?\d+\.\d\d0\b|\d\.\d\d0 ?€"),
}


@dataclass(frozen=True)
class NumberEvidence:
    """What a column's cells show about how its numbers are written."""

    cells: Cells
    tokens: list[tuple[str, NumberToken]]  # a sample of the numbers that are not plain
    mark_counts: list[int]  # by `NumberToken.mark`

    @classmethod
    def from_cells(cls, cells: Cells) -> NumberEvidence:
        mark_counts = np.bincount(cells.marks, minlength=AMBIGUOUS_COMMA + 1).tolist()
        tokens = []
        if (is_other := np.isnan(cells.plain_values)).any():
            texts, inverse = sample_cells(cells if is_other.all() else cells[is_other]).unique
            for text, count in zip(texts, np.bincount(inverse).tolist(), strict=True):
                if token := tokenize_number(text):
                    tokens += [(text, token)] * count
                    mark_counts[token.mark] += count
        return cls(cells, tokens, mark_counts)

    @property
    def proven_decimal(self) -> DecimalMark | None:
        lead = self.mark_counts[POINT] - self.mark_counts[COMMA]
        if lead or not self.is_ambiguous:
            return "point" if lead > 0 else "comma" if lead < 0 else None
        for decimal, pattern in _GROUPED_MONEY.items():
            if any(pattern.search(text) for text, _ in self.tokens):
                return decimal
        return None

    @property
    def is_ambiguous(self) -> bool:
        return bool(self.mark_counts[AMBIGUOUS_POINT] or self.mark_counts[AMBIGUOUS_COMMA])

    @property
    def ambiguous_text(self) -> str:
        texts = self.cells[np.flatnonzero(self.cells.marks >= AMBIGUOUS_POINT)[:1]].to_list()
        return (texts or [text for text, token in self.tokens if token.mark >= AMBIGUOUS_POINT])[0]

    @property
    def units(self) -> Counter[str]:
        """The currencies and the known units, without magnitudes."""
        units = (token.currency or token.suffix for _, token in self.tokens)
        currencies = {token.currency for _, token in self.tokens}
        return Counter(
            unit
            for unit in filter(None, units)
            if unit in currencies or (is_known_suffix(unit) and unit not in MAGNITUDES)
        )

    def infer_unit(self, bare_values: FloatArray) -> str:
        """`bare_values` are the absolute values of a sample of the numbers that have no unit."""
        if not self.tokens:
            return infer_bare_unit(bare_values)
        currencies = Counter(token.currency for _, token in self.tokens if token.currency)
        if currencies:
            return currencies.most_common(1)[0][0]
        suffixes = Counter(token.suffix for _, token in self.tokens if token.suffix)
        bare_unit = infer_bare_unit(bare_values)
        if suffixes.keys() & MAGNITUDES or (bare_unit == LARGE_COUNT and "m" in suffixes):
            return LARGE_COUNT
        for suffix, count in suffixes.most_common(1):
            if suffix == "%":
                return bare_unit if bare_unit == FRACTION else suffix
            # An unknown word needs a majority, and `12 A` or `4B` is a code.
            is_word = len(suffix.encode()) > 1
            is_unit = is_known_suffix(suffix) or (is_word and count > max(len(bare_values), 1))
            # Bare numbers are taken to have the unit, which is wrong for `170` beside `1.7 m`.
            values = [abs(token.value) for _, token in self.tokens if token.suffix == suffix]
            ratio = (
                (np.median(bare_values) + 1) / (np.median(values) + 1) if len(bare_values) else 1
            )
            if is_unit and 0.1 < ratio < 10:
                return suffix
        return bare_unit


def infer_dialect(separator: str | None, columns: Sequence[Column]) -> CsvDialect | None:
    """Return None unless `separator` is a semicolon. Integers alone then imply a decimal comma."""
    if separator != "semicolon":
        return None
    evidences = (NumberEvidence.from_cells(column.cells) for column in columns)
    has_decimal_point = choose_decimal_mark(columns) == "point" and any(
        evidence.mark_counts[POINT] or evidence.is_ambiguous for evidence in evidences
    )
    return CsvDialect(";", "point" if has_decimal_point else "comma")


def infer_bare_unit(absolute_values: FloatArray) -> str:
    half_count = len(absolute_values) / 2
    if not half_count:
        return ""
    if absolute_values.max() <= 5:
        return FRACTION if np.count_nonzero(absolute_values <= 1) >= half_count else ""
    return LARGE_COUNT if np.count_nonzero(absolute_values >= 1e5) >= half_count else ""
