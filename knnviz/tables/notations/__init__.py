"""Text, as people save or paste it -> a grid. The first lines decide the notation."""

import re
from collections.abc import Callable
from dataclasses import replace

from knnviz.messages import Message
from knnviz.tables.grid import HEAD_ROW_COUNT, Grid
from knnviz.tables.limits import LimitExceededError
from knnviz.tables.notations import literals, markup, phrases, points
from knnviz.tables.notations.delimited import (
    BLANK_RUNS,
    describe_delimited_format,
    split_delimited,
    split_record,
)
from knnviz.tables.notations.separators import choose_separator
from knnviz.tables.notations.stacked_cells import parse_stacked_cells
from knnviz.tables.notations.trailing_prose import remove_trailing_prose
from knnviz.tables.notations.unsupported_text import reject_unsupported_text
from knnviz.tables.options import ReadOptions

# The characters that detection reads: for notations, for phrases, and for the separator.
_HEAD_LENGTH, _PHRASE_HEAD_LENGTH, _SEPARATOR_HEAD_LENGTH = 50_000, 12_000, 2_000_000
# A notation is parsed cell by cell in Python, which takes time and memory.
_MAX_NOTATION_LENGTH = 20_000_000
_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*(?=\n)', re.IGNORECASE)
_WRAPPED_ROW = re.compile(r"[;\t]|,.*,|,[^\d\s]")
_UNICODE_BLANK = re.compile("[\xa0\u2002-\u200a\u202f\u3000]")
_LINE_PARSERS: dict[Message | str, Callable[[list[str]], Grid | None]] = {
    "LaTeX": markup.parse_latex,
    Message("format_boxed", "a Markdown or boxed table"): markup.parse_boxed,
    Message("format_points", "points in brackets"): points.parse_points,
}


def parse_text(text: str, options: ReadOptions) -> Grid:
    """Parse `text`, whose every line ends in a line feed. Titles and comments remain as rows."""
    separator = options.separator
    if declaration := _SEP_LINE.match(text):
        separator = separator or ReadOptions(separator=declaration[1]).separator
        text = text[declaration.end() :]
    if separator is None or separator in BLANK_RUNS:
        text = _normalize_blanks(text)
    text, notes = remove_trailing_prose(text, separator)
    grid = _split_text(text, separator) if separator else _parse_notation(text)
    return replace(grid, notes=(*grid.notes, *notes))


def _parse_notation(text: str) -> Grid:
    head = _get_head_lines(text)
    if literals.is_code(text[:_HEAD_LENGTH]) and (grid := literals.parse_code(_split_lines(text))):
        return replace(grid, format_name=Message("format_lists", "lists in brackets"))
    for format_name, parse_lines in _LINE_PARSERS.items():
        if parse_lines(head) and (grid := parse_lines(_split_lines(text))):
            return replace(grid, format_name=format_name)
    if markup.strip_console_output(head) != head and len(text) <= _MAX_NOTATION_LENGTH:
        text = "\n".join(markup.strip_console_output(_split_lines(text))) + "\n"
        head = _get_head_lines(text)
    if len(text) <= _HEAD_LENGTH and (grid := parse_stacked_cells(_split_lines(text))):
        return replace(grid, format_name=Message("format_stacked", "one cell a line"))
    reject_unsupported_text(head)

    separator, notes = choose_separator(_get_head_lines(text, _SEPARATOR_HEAD_LENGTH))
    if (
        len(text) <= _MAX_NOTATION_LENGTH
        and phrases.parse_phrases(_get_head_lines(text, _PHRASE_HEAD_LENGTH), separator)
        and (grid := phrases.parse_phrases(_split_lines(text), separator))
    ):
        return replace(grid, format_name=describe_delimited_format("blanks"), separator="blanks")
    grid = _split_text(text, separator)
    rows = [split_record(line, separator) for line in head if line] if text[:1] in '"\n' else []
    if len(rows) > 1 and all(len(row) == 1 and _WRAPPED_ROW.search(row[0]) for row in rows):
        # A spreadsheet that took each line for one cell has put quotes around it.
        unwrapped = "".join(" ".join(grid.get_row(index)) + "\n" for index in range(len(grid)))
        if len(unwrapped) < len(text) and not grid.row_errors:
            return _parse_notation(unwrapped)
    return replace(grid, notes=tuple(notes))


def _split_text(text: str, separator: str) -> Grid:
    if separator == "，" and "," in text:
        # Text that is typed with full-width commas often has a line of ASCII commas too.
        text = re.sub(r"(?m)^[^，\n]++$", lambda line: line[0].replace(",", "，"), text)
    return split_delimited(text, separator)


def _get_head_lines(text: str, max_length: int = _HEAD_LENGTH) -> list[str]:
    lines = text[:max_length].split("\n", HEAD_ROW_COUNT)
    return lines[:-1] or lines  # the last item is empty, truncated or the remainder


def _split_lines(text: str) -> list[str]:
    if len(text) > _MAX_NOTATION_LENGTH:
        raise LimitExceededError(
            "notation_too_long",
            "Text in this notation has a limit of {limit:,} characters. Save it as plain CSV, or "
            "name its separator.",
            limit=_MAX_NOTATION_LENGTH,
        )
    return text.split("\n")[:-1]


def _normalize_blanks(text: str) -> str:
    """Replace the Unicode blanks that separate cells with spaces."""
    lines = [] if text.isascii() else [line for line in _get_head_lines(text) if line.strip()]
    normalized_lines = [_UNICODE_BLANK.sub(" ", line) for line in lines]
    if normalized_lines == lines or choose_separator(normalized_lines)[0] not in BLANK_RUNS:
        return text
    if all(" " in line.strip() for line in lines):
        # Where spaces separate the cells, a no-break space groups the digits of a number.
        return re.sub(rf"(?!(?<=\d)[\xa0\u202f]\d{{3}}\b){_UNICODE_BLANK.pattern}", " ", text)
    return _UNICODE_BLANK.sub(" ", text)
