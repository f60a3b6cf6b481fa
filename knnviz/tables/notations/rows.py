"""Helpers that the notations share."""

import re
from collections import Counter
from collections.abc import Iterable

from knnviz.messages import Message
from knnviz.tables.grid import Grid, Row
from knnviz.tables.numbers import is_missing_token, is_number

CAPTION = re.compile(
    r"\s*(?:#[ #]|(?:table|tab\.|tabelle|figure|fig\.|exercise|example)\s*\d|(?:source|note)s?:)"
    r"|.*[:：]\s*$",
    re.IGNORECASE,
)


def build_grid(rows: list[Row], *notes: Message) -> Grid:
    return Grid.from_rows(enumerate(rows, start=1), notes=notes)


def classify_cell(text: str) -> str:
    """Return N for a number, M for a missing value or a blank to fill in, and W for a word."""
    if is_number(text):
        return "N"
    return "M" if is_missing_token(text.strip("?？_"), among_numbers=True) else "W"


def find_mode[T](items: Iterable[T]) -> T:
    return Counter(items).most_common(1)[0][0]
