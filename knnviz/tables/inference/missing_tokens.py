"""Which words of a column mean a missing value, and which only look as if they did."""

import re
from collections.abc import Sequence

import numpy as np

from knnviz.messages import Message
from knnviz.tables.column import Column, sample_cells
from knnviz.tables.limits import MAX_SPELLINGS
from knnviz.tables.numbers import is_missing_token, is_spreadsheet_error

_UPPERCASE_CODE = re.compile(r"(?!(YES|TRUE|FALSE|MALE|FEMALE|PASS|FAIL|HIGH|LOW)$)[A-Z]{2,5}")
_CHEMICAL_SYMBOL = re.compile(r"(?!No$)[A-Z][a-z]?")
_UNKNOWN = re.compile(
    r"[(（]?(unknown|[¿?？]{2,}|未知(类型|类别|類型|類別)?|不明|不详|待定"
    r"|미상|모름|미정|알 ?수 ?없음|desconocid[oa]|bilinmiyor|unbekannt|inconnue?)[)）]?",
    re.IGNORECASE,
)
_MAX_NOTES = 4


def infer_missing_tokens(
    columns: Sequence[Column], is_literal: bool
) -> tuple[tuple[Column, ...], list[Message]]:
    """`is_literal` means that the format marks missing values itself, so every word is a value."""
    numeric_tokens = {text for c in columns if c.kind == "number" for text in _list_words(c)}
    columns = [_infer_column_tokens(column, numeric_tokens, is_literal) for column in columns]
    notes = []
    for column in columns:
        if tokens := column.schema.missing_tokens:
            note = Message(
                "missing_tokens",
                "In {name:quoted}, counted as missing: {tokens:quoted_list}.",
                name=column.name,
                tokens=tokens,
            )
            notes.append(note)
        if (tokens := column.schema.literal_tokens) and not is_literal:
            note = Message(
                "literal_tokens",
                "In {name:quoted}, counted as a value, not as missing: {tokens:quoted_list}.",
                name=column.name,
                tokens=tokens,
            )
            notes.append(note)
    if len(notes) > _MAX_NOTES:
        note = Message(
            "more_token_columns",
            "There are {column_count:,} more such columns.",
            column_count=len(notes) - _MAX_NOTES + 1,
        )
        notes[_MAX_NOTES - 1 :] = [note]
    return tuple(columns), notes


def _list_words(column: Column) -> list[str]:
    """Return the unique texts that are no plain numbers, or none if the column is free text."""
    is_word = np.isnan(column.cells.plain_values)
    if not is_word.any():
        return []
    cells = column.cells if is_word.all() else column.cells[is_word]
    return [] if len(sample_cells(cells).unique.texts) > MAX_SPELLINGS / 2 else cells.unique.texts


def _infer_column_tokens(column: Column, numeric_tokens: set[str], is_literal: bool) -> Column:
    words, declared_tokens = _list_words(column), column.schema.missing_tokens
    if not words and not declared_tokens:
        return column
    missing_tokens = [token for token in declared_tokens if token in words]
    literal_tokens, unlabelled_token = [], None
    if column.kind != "number":
        tokens = [word for word in words if is_missing_token(word) or is_spreadsheet_error(word)]
        others = [text for text in column.cells.unique.texts[:200] if text not in tokens]
        for token in tokens:
            if token in ("", "?", "？"):
                continue
            if is_literal or _is_literal(token, others):
                literal_tokens.append(token)
            elif not _may_be_class(token, others, numeric_tokens):
                missing_tokens.append(token)
    for word in filter(_UNKNOWN.fullmatch, words if not is_literal else ()):
        texts, inverse = column.cells.unique
        if np.count_nonzero(inverse == texts.index(word)) == 1:
            unlabelled_token = word
    return column.with_schema(
        missing_tokens=tuple(missing_tokens),
        literal_tokens=tuple(literal_tokens),
        unlabelled_token=unlabelled_token,
    )


def _is_literal(token: str, others: Sequence[str]) -> bool:
    """`NA` among `EU` and `AS` is North America, and `Na` among `K` and `Ca` is sodium."""
    if not others:
        return False
    if token == ".":
        return not any(other[0].isalnum() for other in others)
    if token.lower() == "null":
        return any(other.lower() in ("alt", "alternative") for other in others)
    pattern = {"NA": _UPPERCASE_CODE, "Na": _CHEMICAL_SYMBOL}.get(token)
    return pattern is not None and all(map(pattern.fullmatch, others))


def _may_be_class(token: str, others: Sequence[str], numeric_tokens: set[str]) -> bool:
    """Such a token is a class in a label, and a missing value in a feature."""
    if token.lower() == "null":
        return len(others) == 1
    # A file that writes `NA` for a missing number does so for a missing class too.
    return token in ("NA", "Na", "Nan") and token not in numeric_tokens
