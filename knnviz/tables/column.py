"""A column of text cells, and its values under its schema."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from knnviz.arrays import BoolArray, FloatArray, IntArray
from knnviz.numeric import sample_indices
from knnviz.tables.cells import Cells
from knnviz.tables.numbers import is_missing_token, is_number, is_word, tokenize_number
from knnviz.tables.options import ColumnKind
from knnviz.tables.schema import ColumnSchema, DeclaredRole
from knnviz.tables.spellings import choose_spellings

SAMPLE_SIZE = 2_000
_get_sample_indices = lru_cache(maxsize=4)(sample_indices)


def sample_cells(cells: Cells) -> Cells:
    """Return up to `SAMPLE_SIZE` cells, from the same rows in every column of a table."""
    is_short = len(cells) <= SAMPLE_SIZE
    return cells if is_short else cells[_get_sample_indices(len(cells), SAMPLE_SIZE)]


def match_cells(cells: Cells, predicate: Callable[[str], object]) -> BoolArray:
    """Apply `predicate` to each cell, with one call for each unique text."""
    texts, inverse = cells.unique
    return np.array([bool(predicate(text)) for text in texts], bool)[inverse]


def classify_cells(cells: Cells) -> tuple[FloatArray, BoolArray]:
    """Return each cell's number in any unit, or NaN, and whether the cell is a word."""
    values, are_words = cells.plain_values.copy(), np.isnan(cells.plain_values)
    other_cells = cells[are_words]
    texts, inverse = other_cells.unique
    tokens = (tokenize_number(text) if is_number(text) else None for text in texts)
    values[are_words] = np.array([token.value if token else np.nan for token in tokens])[inverse]
    are_words[are_words] = match_cells(other_cells, is_word)
    return values, are_words


@dataclass(frozen=True, eq=False)
class Categories:
    codes: IntArray  # indices into `names`; -1 for a missing cell
    names: tuple[str, ...]  # sorted
    merged_spellings: dict[str, str]  # maps a variant spelling to its name

    @cached_property
    def counts(self) -> IntArray:
        return np.bincount(self.codes + 1, minlength=len(self.names) + 1)[1:]


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    cells: Cells
    schema: ColumnSchema = field(default_factory=ColumnSchema)
    declared_role: DeclaredRole | None = None
    _categories: dict[tuple[bool, bool], Categories] = field(default_factory=dict, init=False)

    @property
    def kind(self) -> ColumnKind:
        return self.schema.kind

    def with_schema(self, **changes: Any) -> Column:
        schema = replace(self.schema, **changes)
        return self if schema == self.schema else replace(self, schema=schema)

    @cached_property
    def numbers(self) -> FloatArray:
        """NaN where a cell is no number."""
        return self.schema.parse_numbers(self.cells)

    @cached_property
    def is_missing(self) -> BoolArray:
        if self.kind == "number":
            return np.isnan(self.numbers)
        return match_cells(self.cells, self.schema.is_missing_category)

    @cached_property
    def invalid_indices(self) -> IntArray:
        """The cells of a numeric column that are neither a number nor a missing-value token."""
        indices = np.flatnonzero(self.is_missing if self.kind == "number" else [])
        return indices[match_cells(self.cells[indices], lambda t: not is_missing_token(t, True))]

    @property
    def sample(self) -> Column:
        return self if len(self.cells) <= SAMPLE_SIZE else self._sample

    @cached_property
    def _sample(self) -> Column:
        return replace(self, cells=sample_cells(self.cells))

    def get_categories(self, as_label: bool = False, merge: bool = True) -> Categories:
        """If `merge` is true, spellings of one word, such as `Yes` and `yes`, are one category."""
        if (as_label, merge) not in self._categories:
            self._categories[as_label, merge] = self._build_categories(as_label, merge)
        return self._categories[as_label, merge]

    def _build_categories(self, as_label: bool, merge: bool) -> Categories:
        texts, inverse = self.cells.unique
        spellings = choose_spellings(texts, np.bincount(inverse).tolist()) if merge else texts
        names_by_text = {
            text: name
            for text, name in zip(texts, spellings, strict=True)
            if not self.schema.is_missing_category(text, as_label)
        }
        codes = {name: code for code, name in enumerate(sorted(set(names_by_text.values())))}
        text_codes = [codes[names_by_text[text]] if text in names_by_text else -1 for text in texts]
        merged_spellings = {text: name for text, name in names_by_text.items() if text != name}
        return Categories(np.array(text_codes, np.int32)[inverse], tuple(codes), merged_spellings)
