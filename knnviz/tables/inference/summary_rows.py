"""Rows of totals, extremes and means at the top or the bottom of a table."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from knnviz.arrays import FloatArray
from knnviz.tables.cells import Cells
from knnviz.tables.column import classify_cells, sample_cells
from knnviz.tables.numbers import is_word

_MAX_COLUMNS, _MAX_ROWS = 30, 12
_TOTAL = (
    r"(grand |sub)?totals?|sum|summe|gesamt|toplam|average|mean|итого|всего|合计|总计|合計|합계"
)
_STATISTIC = (
    r"m(ax|in|áx|ín)(imum|imo|imal)?|largest|smallest|highest|lowest|avg|median[ae]?|mode|range"
    r"|count|n|sd|st(an)?d?(ard)?[ ._]*(dev(iation)?)?([ .]?[sp])?|var(iance)?|[μµσΣ]|max ?- ?min"
    r"|mittel(wert)?|durchschnitt|moyenne|somme|m[eé]dia|promedio|suma|среднее|сумма|макс\w*|мин\w*"
    r"|ortalama|平均值?|最[大小][值値]?|标准差|평균|최[대소]값?|[257][05]%|q[13]"
)
_TITLE = re.compile(
    rf"(col(umn)? |overall )?({_TOTAL}|{_STATISTIC})\.?( values?| ?\(.*\))? ?[:=]?", re.IGNORECASE
)
# Among these classes, `average` and `highest` are further levels of one scale.
_RATING = re.compile(r"(very )?(low|high|good|bad|poor)(er)?|excellent|(above|below) average")
# The statistics that a title can stand for. The first pattern that matches applies.
_STATISTICS: dict[str, list[Callable[[FloatArray], Any]]] = {
    r"m[aá]x\w*\W*$|largest|highest": [np.max],
    r"m[ií]n|smallest|lowest": [np.min],
    rf"({_TOTAL}):?$": [np.sum, np.mean],
    r"[a-z]$": [len],
    "": [np.sum, np.mean, np.median, np.min, np.max, np.ptp, len],
}
_STATISTICS[""] += [partial(spread, ddof=ddof) for spread in (np.std, np.var) for ddof in (0, 1)]


def find_summary_rows(columns: Sequence[Cells]) -> dict[int, str]:
    """Return the title of each summary row, by row index."""
    row_count = len(columns[0])
    columns = [*columns[:_MAX_COLUMNS], *columns[_MAX_COLUMNS:][-1:]]
    top = _find_titles(columns, range(min(row_count, _MAX_ROWS)))
    bottom = _find_titles(columns, range(max(len(top), row_count - _MAX_ROWS), row_count)[::-1])
    if not (top or bottom) or row_count - len(top) - len(bottom) < 2:
        return {}
    data = [classify_cells(cells[len(top) : row_count - len(bottom)])[0] for cells in columns]
    titles: dict[int, str] = {}
    for block in (top, bottom):
        verified = {i: title for i, title in block.items() if _is_summary(columns, i, title, data)}
        # If most of a block is verified, the rest are summaries too, perhaps outdated.
        titles |= block if len(verified) > len(block) / 2 else verified
    return titles


def _find_titles(columns: Sequence[Cells], row_indices: range) -> dict[int, str]:
    """Stop at the first row that is not numbers with one title that is unique in its column."""
    titles = {}
    for index in row_indices:
        texts = [cells.get_text(index) for cells in columns]
        title, *other_words = set(filter(is_word, texts)) or texts[:1]
        if other_words or not _TITLE.fullmatch(title):
            break
        column = columns[texts.index(title)]
        is_rating = any(_RATING.fullmatch(t.lower()) for t in sample_cells(column).unique.texts)
        if is_rating and re.fullmatch("average|highest|lowest", title, re.IGNORECASE):
            break
        if np.count_nonzero(column.unique.inverse == column.unique.inverse[index]) > 1:
            break
        titles[index] = title
    return titles


def _is_summary(columns: Sequence[Cells], index: int, title: str, data: list[FloatArray]) -> bool:
    """`Average` can be a class and `Max` a name, so the row's numbers are verified too."""
    texts = [cells.get_text(index) for cells in columns]
    if "" in texts and re.fullmatch(rf"({_TOTAL}):?", title, re.IGNORECASE):
        return True
    statistics = next(s for key, s in _STATISTICS.items() if re.match(key, title, re.IGNORECASE))
    tolerance = 0 if statistics in ([np.max], [np.min]) else 0.005
    matches = []
    values, _ = classify_cells(Cells.from_texts(texts))
    for text, value, column in zip(texts, values, data, strict=True):
        known_values = column[~np.isnan(column)]
        if not np.isnan(value) and len(known_values) > 1:
            decimals = re.search(r"[.,](\d+)$", text)
            rounding = 0.51 * 10.0 ** -len(decimals[1]) if decimals else 0
            results = [statistic(known_values) for statistic in statistics]
            matches.append(np.isclose(value, results, tolerance, rounding).any())
    return bool(matches) and bool(np.mean(matches) > 0.5)
