"""Detection of a second table below the first, within the same columns."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knnviz.arrays import BoolArray
from knnviz.tables.cells import Cells
from knnviz.tables.column import classify_cells
from knnviz.tables.grid import Row

# Only a sheet that was laid out by hand has a second table, so the search is bounded.
_MAX_SEARCHED_ROWS, _MAX_SEARCHED_COLUMNS = 20_000, 30
_PAGE_TITLE = re.compile(r"\bcont(inued|d|\.)|\bpage\b|^\W*\d+\W*$", re.IGNORECASE)


def find_second_table(header: Row, columns: list[Cells], may_start_table: BoolArray) -> int | None:
    """Return the row at which another table starts, including its title."""
    if not 3 < len(columns[0]) <= _MAX_SEARCHED_ROWS or len(columns) < 2:
        return None
    columns = columns[:_MAX_SEARCHED_COLUMNS]
    names = np.array(header[:_MAX_SEARCHED_COLUMNS], object)
    if any(not np.isnan(cells.plain_values).any() for cells in columns):
        return None  # every row has a number, so none is a header
    values, are_words = map(np.column_stack, zip(*map(classify_cells, columns), strict=True))
    are_numbers = ~np.isnan(values)
    indices = np.flatnonzero(~are_numbers[2:-1].any(axis=1) & (are_words[2:-1].sum(axis=1) > 1)) + 2
    texts = np.array([cells.to_list() for cells in columns], object).T
    if not are_numbers.any():
        indices = indices[(texts[indices] == names).all(axis=1)]
    for index in indices[:50].tolist():
        start = index
        while start > 2 and (texts[start - 1] != "").sum() == 1 and are_words[start - 1].any():
            start -= 1
        title = " ".join(texts[start:index].ravel()).strip()
        if (texts[index] == names).all():
            # Concatenated files and printed pages repeat their header too.
            is_new_table = title or may_start_table[index] or _is_derived_copy(texts, values, index)
            if is_new_table and not _PAGE_TITLE.search(title):
                return start
            continue
        words = texts[index, are_words[index]]
        are_new = not ((texts[:start] == texts[index]).any(axis=0) & are_words[index]).any()
        # A single word in a numeric column is only an invalid cell.
        word_count = np.count_nonzero(are_words[index] & (are_numbers[:start].mean(axis=0) > 0.5))
        is_header = word_count >= 2 or (word_count and (title or set(words) & set(names)))
        if is_header and are_new and len(set(words)) == len(words) and are_numbers[index + 1].any():
            return start
    return None


def _is_derived_copy(texts: NDArray[Any], values: NDArray[Any], index: int) -> bool:
    """Whether the rows below row `index` repeat those above it, sorted or scaled."""
    above, below = texts[:index], texts[index + 1 :]
    if len(above) != len(below) or (above == below).all():
        return False
    if sorted(map(tuple, above)) == sorted(map(tuple, below)):
        return True
    is_text = np.isnan(values[:index]).all(axis=0)
    if not is_text.any() or is_text.all() or (above[:, is_text] != below[:, is_text]).any():
        return False
    first, second = np.split(np.delete(values[:, is_text.argmin()], index), 2)
    is_varied = index > 2 and first.std() > 0 and second.std() > 0
    return bool(is_varied and np.corrcoef(first, second)[0, 1] > 0.995)
