"""CSV and its relatives -> a grid. A separator is a key of `SEPARATORS`, or else its characters."""

import csv
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

import numpy as np

from knnviz.arrays import IntArray
from knnviz.messages import Message
from knnviz.tables.cells import BLANKS, Cells
from knnviz.tables.grid import Grid, Row
from knnviz.tables.limits import MAX_COLUMNS, check_cell_count, check_column_count, check_line_count
from knnviz.tables.options import SEPARATORS, describe_separator

BLANK_RUNS = {
    # In aligned numbers, a minus sign takes one of the two blanks.
    "gaps": re.compile(r"[ \t]{2,}|\t| (?<=[\d.] )(?=[-−]\.?\d)"),
    "blanks": re.compile(r"[ \t]+"),
}
_UNIT_SEPARATOR = "\x1f"  # a one-byte substitute for a longer separator
_CHUNK_SIZE = 2**17  # bytes; small enough for the temporary arrays to stay in the CPU cache
_MAX_VECTORIZED_PADDING = 32
_NEWLINE, _QUOTE, _SPACE = b'\n" '


def split_delimited(text: str, separator: str) -> Grid:
    """Split `text`, whose every line ends in a line feed, into rows of cells."""
    line_count, delimiter = text.count("\n"), SEPARATORS.get(separator, separator)
    check_line_count(line_count)
    # A spreadsheet can pad every row to the full width of a sheet.
    if len(delimiter) == 1 and delimiter * MAX_COLUMNS in text:
        text = "\n".join(line.rstrip(delimiter) for line in text.split("\n"))
    normalized, grid = text, None
    if pattern := BLANK_RUNS.get(separator):
        lines = [line.strip(" \t") for line in text.split("\n")]
        normalized = text = "\n".join(lines)
        if separator == "gaps" or "  " in text or "\t" in text:
            normalized = "\n".join(pattern.sub(delimiter, line, MAX_COLUMNS) for line in lines)
    elif len(delimiter.encode()) > 1 and _UNIT_SEPARATOR not in text:
        normalized, delimiter = text.replace(delimiter, _UNIT_SEPARATOR), _UNIT_SEPARATOR
    # Normalization would also have changed the separators inside quotes.
    if text and len(delimiter.encode()) == 1 and ('"' not in text or normalized == text):
        grid = _split_vectorized(normalized, delimiter, line_count)
    if grid is None:
        row_errors: dict[int, Message] = {}
        grid = Grid.from_rows(_iter_rows(text, separator, row_errors), row_errors=row_errors)
    return replace(grid, separator=separator, format_name=describe_delimited_format(separator))


def describe_delimited_format(separator: str) -> Message:
    name = describe_separator(separator)
    return Message("format_delimited", "{separator}-separated", separator=name)


def split_record(record: str, separator: str) -> Row:
    """Split one row, without its line feed. The cells keep their blanks."""
    pattern = BLANK_RUNS.get(separator)
    record = record.strip(" \t") if pattern else record
    if '"' not in record:
        delimiter = SEPARATORS.get(separator, separator)
        return pattern.split(record) if pattern else record.split(delimiter)
    cells = _compile_grammar(separator)[0].findall(record + "\n")
    return [quoted.replace('""', '"') + unquoted for quoted, _, unquoted in cells]


@lru_cache
def _compile_grammar(separator: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Return patterns for a cell and for a record. Group 2 or 5 of a record is an unclosed quote.

    A quoted cell can span lines only if its closing quote ends the cell. Otherwise, a quote that is
    never closed would pair up with the next opening quote.
    """
    delimiter, run = SEPARATORS.get(separator, separator), BLANK_RUNS.get(separator)
    boundary = f"(?:{run.pattern if run else re.escape(delimiter)})"
    is_character = len(delimiter) == 1 and not run
    unquoted = rf"[^{re.escape(delimiter)}\n]*+" if is_character else rf"(?:(?!{boundary}).)*+"
    quoted = rf'(?:[^"]++|"")*+(?=" *(?:{boundary}|\n))|(?:[^"\n]++|"")*+'
    cell = rf'(?> *"({quoted})"|(?= *("))|)({unquoted})'
    record = rf"{cell}(?:{boundary}{cell}){{0,{MAX_COLUMNS - 1}}}\n?"
    return re.compile(rf"{cell}(?:{boundary}|\n)"), re.compile(rf"(?!\Z){record}")


def _iter_rows(
    text: str, separator: str, row_errors: dict[int, Message]
) -> Iterator[tuple[int, Row]]:
    """Yield each row with its line number, and add any unclosed quote to `row_errors`."""
    line_number, delimiter = 1, SEPARATORS.get(separator, separator)
    is_csv_dialect = len(delimiter) == 1 and separator not in BLANK_RUNS
    for match in _compile_grammar(separator)[1].finditer(text):
        record, is_unclosed = match[0], match[2] or match[5]
        if not record.endswith("\n"):  # the pattern stops after MAX_COLUMNS cells
            check_column_count(MAX_COLUMNS + 1)
        if is_unclosed:
            row_errors[line_number] = Message(
                "quote_unclosed",
                'Line {line_number} opens a quote (") that is never closed.',
                line_number=line_number,
            )
        # The csv module is faster, but it has a limit of its own on a cell's length.
        if is_csv_dialect and not is_unclosed and len(record) <= csv.field_size_limit():
            row = next(csv.reader([record], delimiter=delimiter, skipinitialspace=True))
        else:
            row = split_record(record[:-1], separator)
        yield line_number, row
        line_number += record.count("\n")


def _split_vectorized(text: str, delimiter: str, line_count: int) -> Grid | None:
    """Return None unless each line is one row within the limits, and quotes only wrap cells."""
    buffer = text.encode(errors="replace")
    data = np.frombuffer(buffer, np.uint8)
    end_chunks, row_end_chunks, cell_count, quote_count = [], [], 0, 0
    for offset in range(0, len(data), _CHUNK_SIZE):
        chunk = data[offset : offset + _CHUNK_SIZE]
        positions = np.flatnonzero((chunk == ord(delimiter)) | (chunk == _NEWLINE))
        quotes = np.flatnonzero(chunk == _QUOTE)
        if len(quotes) or quote_count % 2:
            positions = positions[(quotes.searchsorted(positions) + quote_count) & 1 == 0]
        row_end_chunks.append(np.flatnonzero(chunk.take(positions) == _NEWLINE) + (cell_count + 1))
        end_chunks.append(positions.astype(np.int32) + offset)
        cell_count, quote_count = cell_count + len(positions), quote_count + len(quotes)
        check_cell_count(cell_count)
    row_widths = np.diff(np.concatenate(row_end_chunks), prepend=0)
    if len(row_widths) != line_count or row_widths.max() > MAX_COLUMNS:
        return None
    ends = np.concatenate(end_chunks)
    del end_chunks
    starts = np.zeros_like(ends)
    np.add(ends[:-1], 1, out=starts[1:])

    blanks = [blank for blank in BLANKS if blank != "\n" and blank in text]
    for _ in range(_MAX_VECTORIZED_PADDING if " " in blanks else 0):
        starts += (has_leading := (data[starts] == _SPACE) & (starts < ends))
        ends -= (has_trailing := (data[ends - 1] == _SPACE) & (starts < ends))
        if not (has_leading.any() or has_trailing.any()):
            break
    if quote_count:
        is_quoted = (data[starts] == _QUOTE) & (data[ends - 1] == _QUOTE) & (ends - starts > 1)
        if 2 * np.count_nonzero(is_quoted) != quote_count:
            return None
        starts += is_quoted
        ends -= is_quoted
    if blanks:
        _strip_spans(buffer, starts, ends, "".join(blanks).encode())
    return Grid(Cells.from_spans(buffer, starts, ends), row_widths, np.arange(1, line_count + 1))


def _strip_spans(buffer: bytes, starts: IntArray, ends: IntArray, blank_bytes: bytes) -> None:
    """Strip `BLANKS`, in place, from the spans that start or end in one of `blank_bytes`."""
    is_blank = np.frombuffer(buffer.translate(bytes(b in blank_bytes for b in range(256))), bool)
    for index in np.flatnonzero((is_blank[starts] | is_blank[ends - 1]) & (starts < ends)):
        text = buffer[starts[index] : ends[index]].decode().lstrip(BLANKS)
        starts[index] = ends[index] - len(text.encode())
        ends[index] = starts[index] + len(text.rstrip(BLANKS).encode())
