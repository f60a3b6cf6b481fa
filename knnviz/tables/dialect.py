"""The separator and the decimal mark with which a table is written as CSV."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from knnviz.tables.column import Column
from knnviz.tables.options import DecimalMark


@dataclass(frozen=True)
class CsvDialect:
    """Links and project files contain these fields, so their names must not change."""

    separator: Literal[",", ";"]
    decimal: DecimalMark | None  # None leaves the marks of each cell unchanged


def choose_decimal_mark(columns: Sequence[Column]) -> DecimalMark:
    """Return the mark for numbers that are written beside `columns`."""
    return "comma" if any(column.schema.decimal == "comma" for column in columns) else "point"


def choose_dialect(columns: Sequence[Column]) -> CsvDialect:
    """Return the dialect for `columns` that do not come from a semicolon-separated file."""
    decimal = choose_decimal_mark(columns)
    return CsvDialect(";" if decimal == "comma" else ",", decimal)
