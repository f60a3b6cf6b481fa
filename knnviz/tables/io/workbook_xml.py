"""Scans .xlsx and .ods XML for what calamine does not report.

Regular expressions skip the XML of an ordinary sheet many times as fast as a parser reads it.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import unescape
from zipfile import ZipFile

_ATTRIBUTE = re.compile(r"""(?:\w+:)?([\w-]+)\s*=\s*(["'])(.*?)\2""", re.DOTALL)
_XLSX_HIDDEN = re.compile(rb"""hidden=["'](?:1|true)""")
# The end of a formula whose value is absent, empty or 0.
_XLSX_NO_VALUE = re.compile(rb"f>(?=\s*<)(?!\s*<(?:\w+:)?v>(?!0?<))")
_XLSX_FORMULA = re.compile(
    rb"<(?:\w+:)?c\s([^>]*)>\s*<(?:\w+:)?f\b(?:[^>]*/>|[^<]*</[^>]*>)\s*(?:<(?:\w+:)?v>([^<]*))?"
)


@dataclass
class SheetMarkup:
    """All indices count from 0."""

    hidden_rows: list[slice] = field(default_factory=list)
    hidden_columns: list[slice] = field(default_factory=list)
    uncached_columns: set[int] = field(default_factory=set)  # with formulas that lack a value


def scan_xlsx_sheet(archive: ZipFile, name: str) -> SheetMarkup:
    workbook_xml = archive.read("xl/workbook.xml")
    ids = {tag["name"]: tag["id"] for _, tag in _iter_tags(workbook_xml, "sheet")}
    relationships = _iter_tags(archive.read("xl/_rels/workbook.xml.rels"), "Relationship")
    target = {tag["Id"]: tag["Target"] for _, tag in relationships}[ids[name]]
    # XlsxWriter stores 0 for every formula, and requests a recalculation on opening.
    has_placeholders = bool(re.search(rb"""fullCalcOnLoad=["'](1|true)""", workbook_xml))
    markup, zero_columns = SheetMarkup(), set[int]()
    for chunk in _iter_chunks(archive, "xl/" + target.removeprefix("/").removeprefix("xl/")):
        for tag_name, tag in _iter_tags(chunk, "col|row") if _XLSX_HIDDEN.search(chunk) else ():
            if tag.get("hidden") in ("1", "true") and tag_name == "col":
                markup.hidden_columns.append(slice(int(tag["min"]) - 1, int(tag["max"])))
            elif tag.get("hidden") in ("1", "true") and "r" in tag:
                markup.hidden_rows.append(slice(int(tag["r"]) - 1, int(tag["r"])))
        if not _XLSX_NO_VALUE.search(chunk):
            has_placeholders &= not re.search(rb"f>\s*<", chunk)
            continue
        for attribute_text, value in _XLSX_FORMULA.findall(chunk):
            cell = _parse_attributes(attribute_text) if value in (b"", b"0") else {}
            has_placeholders &= bool(cell)
            # With the type "str", an empty value is the formula's result.
            if "r" in cell and cell.get("t") != "str":
                columns = zero_columns if value else markup.uncached_columns
                columns.add(_parse_column_index(cell["r"]))
    markup.uncached_columns |= zero_columns if has_placeholders else set()
    return markup


def scan_ods_sheets(archive: ZipFile) -> dict[str, SheetMarkup]:
    markups: dict[str, SheetMarkup] = defaultdict(SheetMarkup)
    markup, row_index, column_index = SheetMarkup(), 0, 0
    for chunk in _iter_chunks(archive, "content.xml"):
        cell_tags = "|table-cell|covered-table-cell" if b":formula=" in chunk else ""
        for tag_name, tag in _iter_tags(chunk, "table|table-column|table-row" + cell_tags):
            is_hidden = tag.get("visibility") in ("collapse", "filter")
            if tag_name == "table":
                markup, row_index, column_index = markups[tag.get("name", "")], 0, 0
            elif tag_name == "table-row":
                rows = slice(row_index, row_index + int(tag.get("number-rows-repeated", 1)))
                markup.hidden_rows += [rows] if is_hidden else []
                row_index, column_index = rows.stop, 0
            else:
                end_index = column_index + int(tag.get("number-columns-repeated", 1))
                markup.hidden_columns += [slice(column_index, end_index)] if is_hidden else []
                # LibreOffice stores an empty result as a paragraph without a value type.
                if "formula" in tag and "value-type" not in tag and "is-empty" in tag:
                    markup.uncached_columns.add(column_index)
                column_index = end_index
    return markups


def _iter_chunks(archive: ZipFile, path: str) -> Iterator[bytes]:
    """Stream the member `path` in chunks that end between rows."""
    with archive.open(path) as stream:
        remainder = b""
        while block := stream.read(2**22):
            head, row_end, remainder = (remainder + block).rpartition(b"row>")
            yield head + row_end
        yield remainder


def _iter_tags(xml: bytes, name_pattern: str) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield each start tag's name and attributes, with `is-empty` added if it has no children."""
    attributes = r"""(?:"[^"]*+"|'[^']*+'|[^>"'/])*+"""
    pattern = rf"<(?:\w++:)?({name_pattern})(?=[\s/>])({attributes})(/>|>\s*</)?"
    for name, attribute_text, end in re.findall(pattern.encode(), xml):
        yield name.decode(), _parse_attributes(attribute_text) | ({"is-empty": ""} if end else {})


def _parse_attributes(xml: bytes) -> dict[str, str]:
    return {name: unescape(value) for name, _, value in _ATTRIBUTE.findall(xml.decode())}


def _parse_column_index(cell_reference: str) -> int:
    letters = cell_reference.upper().rstrip("0123456789")[::-1]
    return int(sum((ord(letter) - 64) * 26**power for power, letter in enumerate(letters))) - 1
