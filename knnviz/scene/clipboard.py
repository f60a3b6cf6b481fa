"""The plain text that spreadsheets put on the clipboard. `web/editor/clipboard.js` mirrors this."""

import re

_QUOTED_CELL = re.compile(r'"([^"]*(?:""[^"]*)*)"(?=[\t\n]|\Z)')
_UNQUOTED_CELL = re.compile(r"[^\t\n]*")
_NEEDS_QUOTES = re.compile(r'[\t\n"]')


def split_cells(text: str) -> list[list[str]]:
    """Split `text` into rows at line ends, and rows into cells at tabs.

    Excel quotes a cell that contains a tab or a line break, and LibreOffice quotes none. Quotes are
    therefore removed only around a tab, a line break or an escaped quote: `"Heat"` is literal.
    """
    text = re.sub(r"\r\n?", "\n", text).removesuffix("\n")
    literal_rows = [line.split("\t") for line in text.split("\n")]
    if '"' not in text:
        return literal_rows
    rows = _split_quoted_cells(text)
    # Two unrelated quotes in a rectangular block would merge all the cells between them.
    has_merged_rows = any("\t" in cell and "\n" in cell for row in rows for cell in row)
    return literal_rows if has_merged_rows and len(set(map(len, literal_rows))) == 1 else rows


def _split_quoted_cells(text: str) -> list[list[str]]:
    rows: list[list[str]] = [[]]
    offset = 0
    while offset <= len(text):
        match = _QUOTED_CELL.match(text, offset)
        if match and match[1].strip() and _NEEDS_QUOTES.search(match[1]):
            rows[-1].append(match[1].replace('""', '"'))
        elif match := _UNQUOTED_CELL.match(text, offset):
            rows[-1].append(match[0])
        assert match is not None
        if text.startswith("\n", match.end()):
            rows.append([])
        offset = match.end() + 1
    return rows
