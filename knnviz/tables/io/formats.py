"""The registry of file formats. Each reader yields one grid, or one for each sheet."""

import re
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from knnviz.messages import Message
from knnviz.tables.grid import Grid
from knnviz.tables.io.arff import is_arff, parse_arff
from knnviz.tables.io.decoding import DecodedText, decode_text
from knnviz.tables.io.formulas import unescape_formulas
from knnviz.tables.io.unsupported_formats import reject_unsupported_binary
from knnviz.tables.io.workbook import is_workbook, iter_sheet_grids
from knnviz.tables.limits import check_byte_count
from knnviz.tables.notations import parse_text
from knnviz.tables.notations.delimited import split_delimited
from knnviz.tables.notations.transpose import transpose_if_needed
from knnviz.tables.options import ReadOptions

_QUOTED = rb'"(?:[^"]|"")*+"'
_QUOTED_HEADER = re.compile(rb"\xef\xbb\xbf(%b([,;])%b(?:\2%b)*+)\r\n(.*)" % ((_QUOTED,) * 3))
_NEEDLESS_QUOTES = re.compile(rb'(?:^|[,;])"[^",;|\t\r\n]+"(?:[,;\r]|$)')


@dataclass
class _Input:
    data: bytes
    options: ReadOptions

    @cached_property
    def decoded(self) -> DecodedText:
        return decode_text(self.data, self.options.encoding)

    def iter_text_grid(self, parse: Callable[[str], Grid]) -> Iterator[Grid]:
        """Release the text before yielding: it is as large as the file."""
        text, encoding, notes = self.decoded
        del self.decoded
        grid = parse(text)
        del text
        yield replace(grid, encoding=encoding, notes=(*notes, *grid.notes))


def _read_workbook(source: _Input) -> Iterator[Grid] | None:
    return iter_sheet_grids(source.data, source.options.sheet) if is_workbook(source.data) else None


def _read_arff(source: _Input) -> Iterator[Grid] | None:
    return source.iter_text_grid(parse_arff) if is_arff(source.decoded.text) else None


def _read_download(source: _Input) -> Iterator[Grid] | None:
    """`iter_csv` quotes every name, but no cell needlessly, to mark its layout as exact.

    Other programs use the same quoting for the header and the rows.
    """
    match, options = _QUOTED_HEADER.match(source.data), source.options
    if not match or options.separator or options.turn or options.header is False:
        return None
    if not _NEEDLESS_QUOTES.search(match[1]) or _NEEDLESS_QUOTES.search(match[3]):
        return None
    separator = "comma" if match[2] == b"," else "semicolon"
    return source.iter_text_grid(
        lambda text: replace(split_delimited(text, separator), has_exact_layout=True)
    )


def _read_text(source: _Input) -> Iterator[Grid]:
    return source.iter_text_grid(lambda text: parse_text(text, source.options))


# In order of priority. A reader returns None for input in another format.
_READERS = (_read_workbook, _read_arff, _read_download, _read_text)


def iter_grids(data: bytes, options: ReadOptions) -> Generator[Grid]:
    check_byte_count(len(data))
    reject_unsupported_binary(data)
    source = _Input(data, options)
    for grid in next(filter(None, (read_format(source) for read_format in _READERS))):
        if not grid.has_exact_layout:
            grid = transpose_if_needed(grid, options.turn)
        if not grid.declarations:  # as after transposing, when hidden columns have become rows
            notes = tuple(note for note in grid.notes if note.code != "hidden_columns_excluded")
            grid = replace(grid, notes=notes)
        if (cells := unescape_formulas(grid.cells)) is not grid.cells:
            note = Message(
                "formula_escape_removed",
                "Removed the apostrophe that keeps text such as =A1 from running as a formula.",
            )
            grid = replace(grid, cells=cells, notes=(*grid.notes, note))
        yield grid
