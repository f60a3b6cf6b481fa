"""Reads Weka's ARFF format."""

import re
from collections.abc import Iterator
from dataclasses import replace

from knnviz.errors import InputError
from knnviz.messages import Message
from knnviz.tables.grid import ColumnDeclaration, Grid, Row
from knnviz.tables.limits import MAX_CLASSES, check_column_count
from knnviz.tables.options import ColumnKind

_VALUE = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|[^,\s{}%]++"""
_ATTRIBUTE = re.compile(rf"^[ \t]*+@attribute\s+({_VALUE})[ \t]*(.*)", re.IGNORECASE | re.MULTILINE)
_DATA = re.compile(r"^[ \t]*+@data\b.*\n", re.IGNORECASE | re.MULTILINE)
# A value, a brace, a comment, or the empty value before a comma.
_TOKEN = re.compile(rf"{_VALUE}|[{{}}]|%.*|(?:^|(?<=,))(?=\s*,)")
_INDEX = re.compile(r"\d{1,9}")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


def is_arff(text: str) -> bool:
    return bool(re.match(r"(?:\s++|%.*+)*+@(?:relation|attribute)\s", text, re.IGNORECASE))


def parse_arff(text: str) -> Grid:
    """Return a grid whose first row has the attribute names."""
    data_match = _DATA.search(text)
    attributes = _ATTRIBUTE.findall(text, 0, data_match.start()) if data_match else []
    if not data_match or not attributes:
        raise InputError(
            "arff_sections_missing", "This ARFF file lacks its @attribute lines or its @data line."
        )
    check_column_count(len(attributes))
    names, types = zip(*attributes, strict=True)
    kinds = [_parse_kind(type_text) for type_text in types]
    nominal_tokens = [
        _split_tokens(type_text)[1:-1] if kind == "category" else []
        for type_text, kind in zip(types, kinds, strict=True)
    ]
    # A value that a sparse row omits is 0, or the first value of a nominal attribute.
    defaults = [tokens[0] if tokens else "0" for tokens in nominal_tokens]
    weighted_lines: list[int] = []

    def iter_rows() -> Iterator[tuple[int, Row]]:
        header_line = text.count("\n", 0, data_match.end())
        yield header_line, [_unquote_token(name) for name in names]
        lines = re.compile(r".*\n").finditer(text, data_match.end())
        for line_number, line in enumerate(lines, header_line + 1):
            tokens = _split_tokens(line[0])
            if len(tokens) > 3 and (tokens[-3], tokens[-1]) == ("{", "}"):
                weighted_lines.append(line_number)
                del tokens[-3:]
            if "{" in tokens or "}" in tokens:
                tokens = _expand_sparse_row(tokens, defaults, line_number)
            if tokens:
                yield line_number, [_unquote_token(token) for token in tokens]

    grid = Grid.from_rows(
        iter_rows(),
        format_name="ARFF",
        declarations=dict(enumerate(map(_build_declaration, kinds, nominal_tokens, strict=True))),
        has_exact_layout=True,
        has_literal_cells=True,
    )
    if not weighted_lines:
        return grid
    note = Message(
        "arff_weights_ignored",
        "Row weights are not used, so every row counts once. The file gives a weight to "
        "{row_count:count row}, first on line {line_number}.",
        row_count=len(weighted_lines),
        line_number=weighted_lines[0],
    )
    return replace(grid, notes=(note,))


def _build_declaration(kind: ColumnKind, nominal_tokens: Row) -> ColumnDeclaration:
    """Only a label's order is used, and links store it, so omit one too long for a label."""
    if len(nominal_tokens) > MAX_CLASSES:
        return ColumnDeclaration(kind)
    return ColumnDeclaration(
        kind, categories=tuple(_unquote_token(t).strip() for t in nominal_tokens)
    )


def _parse_kind(type_text: str) -> ColumnKind:
    if type_text.lower().startswith("relational"):
        raise InputError(
            "arff_relational_unsupported",
            "This ARFF file has a relational attribute, which nests a table in each row. "
            "Flatten it to one value for each cell.",
        )
    if type_text.startswith("{"):
        return "category"
    return "number" if re.match("numeric|real|integer", type_text, re.IGNORECASE) else "text"


def _expand_sparse_row(tokens: Row, defaults: Row, line_number: int) -> Row:
    """`tokens` should be `{`, pairs of an attribute index and a value, and `}`."""
    indices, values, row = tokens[1:-1:2], tokens[2:-1:2], list(defaults)
    is_valid = (tokens[0], tokens[-1]) == ("{", "}") and len(indices) == len(values)
    if not is_valid or not all(_INDEX.fullmatch(i) and int(i) < len(row) for i in indices):
        raise InputError(
            "arff_sparse_row_invalid",
            "Line {line_number} is not a valid sparse ARFF row.",
            line_number=line_number,
        )
    for index, value in zip(indices, values, strict=True):
        row[int(index)] = value
    return row


def _split_tokens(line: str) -> Row:
    """Split `line` into values, which keep their quotes, and braces."""
    tokens = _TOKEN.findall(line)
    return tokens[:-1] if tokens and tokens[-1].startswith("%") else tokens


def _unquote_token(token: str) -> str:
    if len(token) < 2 or token[0] not in "'\"" or token[0] != token[-1]:
        return token
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), token[1:-1])
