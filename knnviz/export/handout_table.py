"""The table of a worksheet and of its answer key, split into parts that fit the paper's width."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from string.templatelib import Template

import numpy as np

from knnviz.arrays import FloatArray
from knnviz.features import MISSING_TEXT
from knnviz.formatting import format_cell_number, format_number
from knnviz.knn.scaling import MAX_EXERCISE_ROWS
from knnviz.markup import SafeHtml, render_html
from knnviz.messages import translate
from knnviz.session.results import Results

# Widths are in digits of a wide font, at the size that handout.css sets. They only choose where
# the table is split: the layout is fixed, so a cell that is wider than its estimate wraps.
_PAGE_WIDTH = 88
_CELL_PADDING = 2
_MAX_TEXT_WIDTH, _MAX_HEADER_WIDTH = 18, 10
_DISTANCE_WIDTH, _RANK_WIDTH = 14, 7

_NO_VALUE = "–"
_HEADER_WORD_SEPARATOR = re.compile(r"[\s-]")


@dataclass(frozen=True)
class PrintedColumn:
    header: str
    cells: Sequence[str]
    is_numeric: bool = False
    fixed_width: int | None = None  # for a column of blanks, whose width must not hint at answers

    @property
    def width(self) -> int:
        """Numbers get their full width. Text and the header wrap beyond a maximum."""
        if self.fixed_width:
            return self.fixed_width
        cell_width = max(map(_estimate_width, self.cells))
        if not self.is_numeric:
            cell_width = min(cell_width, _MAX_TEXT_WIDTH)
        header_width = max(map(_estimate_width, _HEADER_WORD_SEPARATOR.split(self.header))) + 1
        return max(cell_width, min(header_width, _MAX_HEADER_WIDTH)) + _CELL_PADDING


def has_blanks(results: Results) -> bool:
    """Whether the table is short enough for a student to compute every distance."""
    return len(results.dataset.points) <= MAX_EXERCISE_ROWS


def build_training_columns(results: Results, *, shows_answers: bool = False) -> list[PrintedColumn]:
    """Return the rows' names, the feature values that distances are computed from, and labels."""
    dataset, roles = results.dataset, results.dataset.roles
    if dataset.classes:
        labels = [dataset.classes[target] for target in dataset.targets]
    else:
        decimal = dataset.table[roles.label].schema.decimal
        labels = [format_cell_number(float(target), decimal) for target in dataset.targets]
    if results.query.excluded_index is not None and not shows_answers:
        labels[results.query.excluded_index] = MISSING_TEXT
    rows = [_format_point(results, point) for point in dataset.points]
    return [
        PrintedColumn(
            roles.names or translate("row"), dataset.get_row_names(dataset.voter_indices)
        ),
        *(
            PrintedColumn(feature.name, cells, not (feature.is_categorical or feature.levels))
            for feature, cells in zip(dataset.features, zip(*rows, strict=True), strict=True)
        ),
        PrintedColumn(roles.label, labels, not dataset.classes),
    ]


def render_handout_table(results: Results, *, shows_answers: bool) -> SafeHtml:
    """The worksheet's table has blanks exactly where that of the answer key has answers."""
    columns = build_training_columns(results, shows_answers=shows_answers)
    if has_blanks(results):
        columns += _build_answer_columns(results, shows_answers)
    query_index = results.query.excluded_index
    if query_index is None:
        query_index = 0
        cells = [translate("the query"), *_format_point(results, results.query.values)]
        cells += [MISSING_TEXT, _NO_VALUE, _NO_VALUE]
        columns = [
            replace(column, cells=[cell, *column.cells])
            for column, cell in zip(columns, cells, strict=False)
        ]
    names = list(columns[0].cells)
    names[query_index] = f"★ {names[query_index]}"  # the question calls the query "the star"
    columns[0] = replace(columns[0], cells=names)
    parts = _split_columns(columns, len(results.dataset.features))
    return render_html(t"{[_render_part(part, query_index) for part in parts]}")


def _format_point(results: Results, point: FloatArray) -> list[str]:
    """Only the query can have an unseen category, which is printed as it was typed."""
    dataset = results.dataset
    texts = dataset.format_query(point)
    for feature, value in zip(dataset.features, point, strict=True):
        if np.isnan(value):
            texts[feature.name] = MISSING_TEXT
        elif feature.is_categorical and value < 0:
            texts[feature.name] = results.scene.query[feature.name]
    return list(texts.values())


def _build_answer_columns(results: Results, shows_answers: bool) -> list[PrintedColumn]:
    query, row_count = results.query, len(results.dataset.points)
    # A row that shares no feature with the query is not ranked, which the student must notice.
    distances = [_NO_VALUE if shows_answers else ""] * row_count
    if query.excluded_index is not None:
        distances[query.excluded_index] = _NO_VALUE
    ranks = distances.copy()
    if shows_answers:
        ranking = results.predictor.run_query(query.values, row_count, query.excluded_index)
        neighbours = ranking.predictions.list_neighbours(results.k, row_count)
        for rank, neighbour in enumerate(neighbours, start=1):
            distances[neighbour.row] = format_number(neighbour.distance)
            ranks[neighbour.row] = str(rank)
    distance_width = max(_DISTANCE_WIDTH, *(len(text) + _CELL_PADDING for text in distances))
    return [
        PrintedColumn(translate("distance"), distances, True, distance_width),
        PrintedColumn(translate("rank"), ranks, True, _RANK_WIDTH),
    ]


def _split_columns(columns: list[PrintedColumn], feature_count: int) -> list[list[PrintedColumn]]:
    """Each part repeats the names. The label and the blanks stay together, in the last part."""
    names, *features = columns[: 1 + feature_count]
    groups = [*([feature] for feature in features), columns[1 + feature_count :]]
    parts = [[names, *groups[0]]]
    for group in groups[1:]:
        if sum(column.width for column in (*parts[-1], *group)) > _PAGE_WIDTH:
            parts.append([names])
        parts[-1] += group
    return parts


def _render_part(columns: list[PrintedColumn], query_index: int) -> Template:
    total_width = sum(column.width for column in columns)
    widths = [t'<col style="width: {column.width / total_width:.1%}">' for column in columns]

    def render_cells(tag: str, texts: Sequence[str]) -> list[Template]:
        return [
            t'<{tag} class="kv-numeric">{text}</{tag}>'
            if column.is_numeric
            else t"<{tag}>{text}</{tag}>"
            for column, text in zip(columns, texts, strict=True)
        ]

    header = render_cells("th", [column.header for column in columns])
    rows = [
        t'<tr class="kv-query-row">{render_cells("td", texts)}</tr>'
        if index == query_index
        else t"<tr>{render_cells('td', texts)}</tr>"
        for index, texts in enumerate(zip(*(column.cells for column in columns), strict=True))
    ]
    return t"""<table class="kv-rows"><colgroup>{widths}</colgroup>
<thead><tr>{header}</tr></thead><tbody>{rows}</tbody></table>"""


def _estimate_width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)
