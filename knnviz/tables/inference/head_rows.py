"""The evidence in a grid's first rows on which of them are titles, names, units or data."""

import re
from collections import Counter
from itertools import accumulate

import numpy as np

from knnviz.arrays import BoolArray, IntArray
from knnviz.tables.cells import Cells
from knnviz.tables.column import classify_cells
from knnviz.tables.grid import Row, measure_filled_width
from knnviz.tables.notations.separators import COMMENT
from knnviz.tables.numbers import is_word

_UNIT = re.compile(r"[(\[].*[)\]]|[-:]+|°.|%|units?|[kmcµ]?[gmsl]|min|years?|count", re.IGNORECASE)


class HeadRows:
    """The first non-empty rows, with each cell classified as a number, a word or neither."""

    def __init__(self, rows: list[Row]) -> None:
        self.rows = rows
        self.widths = np.array([measure_filled_width(row) for row in rows])
        max_width = int(self.widths.max())
        self.texts = np.array([(row + [""] * max_width)[:max_width] for row in rows], dtype=object)
        self.values, are_words = (
            result.reshape(self.texts.shape)
            for result in classify_cells(Cells.from_texts(self.texts.ravel()))
        )
        are_numbers = ~np.isnan(self.values)
        self.filled_counts = (self.texts != "").sum(axis=1)
        self.is_comment = np.array([bool(COMMENT.match(row[0])) for row in rows])
        # Titles and comments come first, so the later half shows what a data row looks like.
        is_late = np.arange(len(rows)) >= len(rows) // 2
        self.typical_count = _find_modal_width(self.filled_counts[is_late])
        is_full = self.filled_counts >= self.typical_count
        self.width = _find_modal_width(self.widths[is_late & is_full])
        is_body = is_late & (self.filled_counts >= self.typical_count / 2)
        self.is_numeric = are_numbers[is_body].sum(axis=0) > are_words[is_body].sum(axis=0) * 0.99
        # For each row, within the numeric columns:
        self.number_counts = are_numbers[:, self.is_numeric].sum(axis=1)
        self.word_counts = are_words[:, self.is_numeric].sum(axis=1)

    def find_first_data_row(self) -> int:
        is_data = (self.filled_counts >= 0.7 * self.typical_count) & (self.widths >= self.width - 1)
        if self.is_numeric.any():
            is_data &= self.number_counts > self.word_counts
        elif self.is_comment.mean() < 0.5 and (is_data & ~self.is_comment).any():
            is_data &= ~self.is_comment
        return int(is_data.argmax())

    def find_header_above(self, first_index: int, prefers_last: bool) -> int | None:
        """Of the rows with words in numeric columns, return the one that names the most columns.

        A title that is split at blanks can look like the header under it, hence `prefers_last`.
        """
        min_count = max(self.typical_count / 2, min(2, self.typical_count))
        max_width = max(map(len, self.rows[len(self.rows) // 2 :]))
        candidates = [
            index
            for index in range(first_index)
            if self.word_counts[index] >= max(self.number_counts[index], 1)
            and self.filled_counts[index] >= min_count
            and not (self.number_counts[index] and self._has_recurring_words(index))
            and self._find_recurring_cells(index).mean() < 0.5
            and self._has_table_width(index, first_index)
        ]

        def score_header(index: int) -> tuple[int, ...]:
            names = set(self.texts[index, : self.width]) - {""}
            return (
                int(self.widths[index] <= max_width),
                -self.number_counts[index],
                len(names),
                self.filled_counts[index],
                -sum(bool(_UNIT.fullmatch(name)) for name in names),
                index if prefers_last else -index,
            )

        return max(candidates, key=score_header, default=None)

    def join_header_rows(self, index: int, first_index: int) -> tuple[Row, list[int]]:
        """Join a row of group names to the row under it, if neither names every column alone."""
        if first_index >= 2 and index >= first_index - 2:
            groups: Row = self.texts[first_index - 2, : self.width].tolist()
            names: Row = self.texts[first_index - 1, : self.width].tolist()
            has_unique_names = any(
                all(row) and len(set(row)) == len(row) for row in (groups, names)
            )
            is_header = all(sum(map(is_word, row)) >= 2 for row in (groups, names))
            is_header &= not all(map(_UNIT.fullmatch, filter(None, names)))
            is_header &= not any(len(text.split()) > 4 or text.endswith(".") for text in groups)
            filled_groups: Row = [*accumulate(groups, _fill_forward)]
            joined = [" ".join(pair).strip() for pair in zip(filled_groups, names, strict=True)]
            if is_header and not has_unique_names and len(set(joined)) == len(joined):
                return joined, [first_index - 2, first_index - 1]
        return self.rows[index], [index]

    def include_sparse_rows(self, index: int) -> int:
        """Return the first of the rows with missing values that directly precede row `index`."""
        while index and not self.is_comment[index - 1] and self.widths[index - 1] <= self.width:
            if self.filled_counts[index - 1] < 2 or len(self.rows[index - 1]) < self.width:
                break
            index -= 1
        return index

    def is_numeric_header(self, index: int) -> bool:
        """Whether a first row that looks like data holds names, such as 0, 1, 2 or years."""
        values_below = self.values[index + 1 :, self.is_numeric]
        if self._has_recurring_words(index) or not self.is_numeric.any():
            return not self._has_recurring_words(index)
        has_words, has_new_class = bool(self.word_counts[index]), self._has_new_class(index)
        if has_words and has_new_class:
            return True
        values = self.values[index, self.is_numeric]
        values = values[~np.isnan(values)]
        steps = np.diff(values)
        is_progression = len(steps) and steps[0] > 0 and (steps == steps[0]).all()
        if not len(values_below) or not is_progression or self._has_decimals(index):
            return False
        if values[0] >= 1900 and values[-1] <= 2100:
            return not ((values_below >= 1900) & (values_below <= 2100)).mean() > 0.5
        # Each other sign of a header shortens the progression that is required.
        min_length = 6 - 2 * (has_words or has_new_class) - 2 * (values[0] == 0 and steps[0] == 1)
        return bool(len(values) >= min_length - (values_below % 1 > 0).any())

    def is_atypical_row(self, index: int) -> bool:
        if not self.is_numeric.any():
            return True
        return (
            self._has_new_class(index)
            and not self._has_decimals(index)
            and all(map(self._has_decimals, range(index + 1, len(self.rows))))
        )

    def is_subheader(self, index: int) -> bool:
        """Whether the row holds units, a rule or a comment between the header and the data."""
        texts = list(filter(None, self.rows[index]))
        if self.is_comment[index] and len(texts) == 1:
            return True
        has_only_words = self.word_counts[index] and not any(text[0].isdigit() for text in texts)
        has_only_words = has_only_words and not self.number_counts[index]
        is_units = has_only_words or all(map(_UNIT.fullmatch, texts))
        return bool(is_units) and not self._has_recurring_words(index)

    def _has_table_width(self, index: int, first_index: int) -> bool:
        """Prose splits into any number of cells, but a header has about as many as the table."""
        width = self.widths[index]
        if self.is_comment[index]:
            has_comment_cell = self.rows[index][0] == "#"
            return index == first_index - 1 and self.width in (width, width - has_comment_cell)
        return bool(width >= self.width - 1) or len(self.rows[index]) >= self.width

    def _has_decimals(self, index: int) -> bool:
        return bool(re.search(r"\d[.,]\d", " ".join(self.rows[index])))

    def _has_new_class(self, index: int) -> bool:
        """Whether the row has a word that is not among the few classes below it."""
        texts_below = self.texts[index + 1 :]
        is_new = ~self.is_numeric & ~self._find_recurring_cells(index) & (self.texts[index] != "")
        return any(0 < len(set(texts)) * 4 <= len(texts) for texts in texts_below.T[is_new])

    def _find_recurring_cells(self, index: int) -> BoolArray:
        """Return which of the row's cells occur again further down their columns."""
        row, texts_below = self.texts[index], self.texts[index + 1 :]
        if self.word_counts[index] and not self.number_counts[index]:
            # Concatenated files repeat their header.
            texts_below = texts_below[(texts_below != row).any(axis=1)]
        return (texts_below == row).any(axis=0) & (row != "")

    def _has_recurring_words(self, index: int) -> bool:
        """Classes recur further down; column names do not."""
        recurs = self._find_recurring_cells(index)[~self.is_numeric & (self.texts[index] != "")]
        return bool(recurs.any() if self.is_numeric.any() else recurs.mean() >= 0.5)


def _fill_forward(previous: str, text: str) -> str:
    return text or previous


def _find_modal_width(widths: IntArray) -> int:
    """Rows of one cell are mostly footnotes, so they have less weight."""
    counts = Counter(widths.tolist())
    return int(max(counts, key=lambda width: (counts[width] / (4 if width == 1 else 1), width)))
