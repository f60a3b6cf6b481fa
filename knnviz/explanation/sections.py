"""The structure of a written result, and its HTML for the page, handouts and notebooks."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from string.templatelib import Template

from knnviz.markup import SafeHtml, render_html

_NUMERIC_CELL = re.compile(r"[-−–+<>\d.,/%e½⅓⅔¼¾]*")

_TERM_SEPARATOR = re.compile(r" (?=[+=] )")


@dataclass(frozen=True)
class Section:
    title: str
    lines: Sequence[str] = ()
    # The first row is the header. A row with a single cell spans all columns.
    table: Sequence[Sequence[str]] = ()
    # HTML only: a line under each row of `table`, apart from the header and the spanning rows.
    row_formulas: Sequence[str] = ()


def render_sections(sections: Iterable[Section]) -> SafeHtml:
    parts: list[Template | SafeHtml] = []
    for section in sections:
        if section.title:
            parts.append(t'<p class="kv-title">{section.title}</p>')
        parts.append(render_paragraphs(section.lines))
        if section.table:
            parts.append(
                t'<div class="kv-table-scroller" tabindex="0">{_render_table(section)}</div>'
            )
    return render_html(t"{parts}")


def render_paragraphs(lines: Iterable[str]) -> SafeHtml:
    paragraphs = [t"<p>{line}</p>" for line in lines]
    return render_html(t"{paragraphs}")


def _render_formula(formula: str) -> list[Template]:
    """Make each term an inline block, so that lines break between terms rather than inside one."""
    return [t"<span>{term}</span> " for term in _TERM_SEPARATOR.split(formula)]


def _render_table(section: Section) -> SafeHtml:
    header, *rows = section.table
    formulas = iter(section.row_formulas)
    full_rows = [row for row in rows if len(row) == len(header)]
    # Numeric columns are right-aligned.
    column_attributes = [
        ' class="kv-numeric"'
        if all(_NUMERIC_CELL.fullmatch(row[index]) for row in full_rows)
        else ""
        for index in range(len(header))
    ]

    def render_row(row: Sequence[str], tag: str) -> Template:
        if len(row) < len(header):
            return t'<tr><td colspan="{len(header)}" class="kv-separator">{row[0]}</td></tr>'
        cells = [
            t"<{tag}{SafeHtml(attributes)}>{cell}</{tag}>"
            for cell, attributes in zip(row, column_attributes, strict=True)
        ]
        if tag == "td" and (formula := next(formulas, None)):
            formula_cell = t'<td colspan="{len(header) - 1}">{_render_formula(formula)}</td>'
            formula_row = t'<tr class="kv-formula"><td></td>{formula_cell}</tr>'
            return t'<tr class="kv-formula-head">{cells}</tr>{formula_row}'
        return t"<tr>{cells}</tr>"

    head, body = render_row(header, "th"), [render_row(row, "td") for row in rows]
    return render_html(t"<table><thead>{head}</thead><tbody>{body}</tbody></table>")
