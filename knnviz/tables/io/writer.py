"""A table as CSV that Excel opens safely, and that reads back with the same values."""

import codecs
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from knnviz.errors import InputError
from knnviz.tables.cells import Cells
from knnviz.tables.column import Column
from knnviz.tables.dialect import CsvDialect, choose_dialect
from knnviz.tables.grid import HEAD_ROW_COUNT
from knnviz.tables.io.formulas import escape_formula
from knnviz.tables.io.reader import read
from knnviz.tables.numbers import AMBIGUOUS_COMMA, AMBIGUOUS_POINT, COMMA, POINT, tokenize_number
from knnviz.tables.options import DecimalMark
from knnviz.tables.schema import ColumnSchema

# The other separators are quoted too, so that a spreadsheet set to one of them keeps a cell whole.
_NEEDS_QUOTES = {",": re.compile(r'["\r\n;\t|,]'), ";": re.compile(r'["\r\n;\t|]|,\D')}
_DIGITS = re.compile(r"[.,]?\d[\d.,]*")
# To each mark from the other. Grouping marks are removed, as they would make a number ambiguous.
_MARK_TRANSLATIONS = {"comma": str.maketrans(".", ",", ","), "point": str.maketrans(",", ".", ".")}
_CHUNK_BYTES = 2**22
_CELL_OVERHEAD_BYTES = 32  # added to a cell's length, so that a chunk has a bounded number of cells


def iter_csv(columns: Sequence[Column], dialect: CsvDialect | None = None) -> Iterator[bytes]:
    """Yield the file in chunks. Without a `dialect`, the columns' decimal mark selects one."""
    dialect = dialect or choose_dialect(columns)
    # The byte-order mark tells Excel that the text is UTF-8.
    yield codecs.BOM_UTF8 + _encode_header(columns, dialect)
    for rows in _split_rows(columns):
        yield _encode_rows(_select_cells(columns, rows, dialect.decimal), dialect.separator)


def _encode_header(columns: Sequence[Column], dialect: CsvDialect) -> bytes:
    """If the reader would infer a wrong layout, quote every name, which makes it exact."""
    separator, names = dialect.separator, [column.name for column in columns]
    head_cells = _select_cells(columns, slice(HEAD_ROW_COUNT), dialect.decimal)
    header = _encode_lines([separator.join(_format_field(name, separator) for name in names)])
    if _is_read_back(header + _encode_rows(head_cells, separator), names, head_cells):
        return header
    return _encode_lines([separator.join(_quote_field(escape_formula(name)) for name in names)])


def _is_read_back(head: bytes, names: Sequence[str], head_cells: Sequence[Cells]) -> bool:
    try:
        table, _ = read(codecs.BOM_UTF8 + head)
    except InputError:
        return False
    actual = [(column.name, column.cells.to_list()) for column in table.columns]
    return actual == [(n, cells.to_list()) for n, cells in zip(names, head_cells, strict=True)]


def _split_rows(columns: Sequence[Column]) -> list[slice]:
    """Return ranges of about `_CHUNK_BYTES`, or more if the table is wide."""
    row_sizes = np.full(len(columns[0].cells), _CELL_OVERHEAD_BYTES * len(columns))
    for column in columns:
        row_sizes += column.cells.ends - column.cells.starts
    # Each column of a chunk has a fixed cost, which would dominate with only a few rows.
    chunk_bytes = max(_CHUNK_BYTES, 100 * _CELL_OVERHEAD_BYTES * len(columns))
    starts = np.flatnonzero(np.diff(row_sizes.cumsum() // chunk_bytes, prepend=-1)).tolist()
    return [slice(start, stop) for start, stop in pairwise([*starts, len(row_sizes)])]


def _select_cells(
    columns: Sequence[Column], rows: slice, decimal: DecimalMark | None
) -> list[Cells]:
    return [
        _convert_marks(column.cells[rows], column.schema, decimal)
        if decimal and column.kind == "number" and not column.schema.levels
        else column.cells[rows]
        for column in columns
    ]


def _convert_marks(cells: Cells, schema: ColumnSchema, decimal: DecimalMark) -> Cells:
    """Rewrite the numbers that `schema` reads with a decimal mark other than `decimal`."""
    other_marks = [POINT if decimal == "comma" else COMMA]
    if schema.decimal != decimal and not schema.is_large_integer:
        other_marks += [AMBIGUOUS_POINT, AMBIGUOUS_COMMA]
    may_change = np.isnan(cells.plain_values) & cells.is_filled
    for mark in other_marks:
        may_change |= cells.marks == mark
    if not may_change.any():
        return cells
    new_schema, translation = replace(schema, decimal=decimal), _MARK_TRANSLATIONS[decimal]
    other_character = "." if decimal == "comma" else ","

    def convert_text(text: str) -> str:
        if schema.decimal == decimal and other_character not in text:
            return text
        if not (token := tokenize_number(text)) or token.mark not in other_marks:
            return text
        new_text = _DIGITS.sub(lambda match: match[0].translate(translation), text, count=1)
        return new_text if new_schema.parse_number(new_text) == schema.parse_number(text) else text

    texts, inverse = cells[may_change].unique
    indices = np.arange(len(cells))
    indices[may_change] = len(cells) + inverse
    return Cells.concatenate([cells, Cells.from_texts(map(convert_text, texts))])[indices]


def _encode_rows(columns: Sequence[Cells], separator: str) -> bytes:
    fields = [_format_fields(cells, separator) for cells in columns]
    return _encode_lines(list(map(separator.join, zip(*fields, strict=True))))


def _encode_lines(lines: list[str]) -> bytes:
    return "\r\n".join([*lines, ""]).encode(errors="replace")


def _format_fields(cells: Cells, separator: str) -> list[str]:
    may_change = np.isnan(cells.plain_values)
    may_change |= (cells.marks == COMMA) | (cells.marks == AMBIGUOUS_COMMA)
    if not may_change.any():
        return cells.to_list()
    fields = np.array(cells.to_list(), object)
    texts, inverse = cells[may_change].unique
    fields[may_change] = np.array([_format_field(t, separator) for t in texts], object)[inverse]
    return list(fields.tolist())


def _format_field(text: str, separator: str) -> str:
    text = escape_formula(text)
    return _quote_field(text) if _NEEDS_QUOTES[separator].search(text) else text


def _quote_field(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
