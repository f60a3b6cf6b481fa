"""The rows that the editor shows after a sort or a search. The table itself is never reordered."""

import unicodedata
from dataclasses import dataclass, replace
from typing import Self
from weakref import WeakKeyDictionary

import numpy as np

from knnviz.arrays import BoolArray, FloatArray, IntArray
from knnviz.scene.question import get_withheld_row_number
from knnviz.scene.scene import Origin, Scene
from knnviz.tables.cells import Cells
from knnviz.tables.column import Column
from knnviz.tables.table import Table

_SEARCH_CHUNK_SIZE = 2**20  # bytes; bounds the temporary arrays
# Ranking a million texts takes over a second, and each keystroke of a search sorts again.
_TEXT_RANKS: WeakKeyDictionary[Cells, FloatArray] = WeakKeyDictionary()


@dataclass(frozen=True)
class RowCriteria:
    sort_column_id: int | None = None
    is_descending: bool = False
    search_text: str = ""


@dataclass(frozen=True, eq=False)
class RowOrder:
    """`criteria` are applied once, as in a spreadsheet, so an edit moves or hides no row."""

    criteria: RowCriteria
    origin: Origin
    matching_numbers: IntArray  # in display order
    known_numbers: IntArray  # all rows at that time; any other row is shown at the end
    withheld_row_number: int | None  # the row whose label the criteria treated as missing

    @classmethod
    def from_criteria(cls, scene: Scene, criteria: RowCriteria) -> Self | None:
        """Return None if `criteria` select every row in the table's order."""
        table, search_text = scene.table, criteria.search_text.strip()
        if criteria.sort_column_id not in table.column_ids:
            criteria = RowCriteria(search_text=criteria.search_text)
        if criteria == RowCriteria():
            return None
        withheld_number, is_match = get_withheld_row_number(scene), search_rows(table, search_text)
        is_withheld = table.row_numbers == withheld_number
        if search_text and is_withheld.any():
            other_names = [name for name in table.names if name != scene.roles.label]
            cells = table.get_row(int(is_withheld.argmax()), other_names).values()
            is_match[is_withheld] = any(search_text.lower() in text.lower() for text in cells)
        indices = np.flatnonzero(is_match)
        if criteria.sort_column_id is not None:
            column = table.get_column(criteria.sort_column_id)
            keys = _compute_sort_keys(column)[indices]
            if column.name == scene.roles.label:
                keys = np.where(is_withheld[indices], np.nan, keys)
            # NaN sorts last in both directions, and equal keys keep the table's order.
            indices = indices[np.argsort(-keys if criteria.is_descending else keys, kind="stable")]
        numbers = table.row_numbers
        return cls(criteria, scene.origin, numbers[indices], numbers, withheld_number)

    def list_row_numbers(self, table: Table) -> IntArray:
        remaining = self.matching_numbers[np.isin(self.matching_numbers, table.row_numbers)]
        added = table.row_numbers[~np.isin(table.row_numbers, self.known_numbers)]
        return np.concatenate([remaining, added])

    def release_numbers(self, first_number: int) -> Self:
        """Forget the rows from `first_number` on, as new rows will reuse their numbers."""
        matching, known = self.matching_numbers, self.known_numbers
        if not len(known) or known[-1] < first_number:
            return self
        return replace(
            self,
            matching_numbers=matching[matching < first_number],
            known_numbers=known[known < first_number],
        )


def search_rows(table: Table, text: str) -> BoolArray:
    """Return, for each row, whether one of its cells contains `text`, ignoring case."""
    is_match = np.full(len(table), not text)
    if not text:
        return is_match
    variants = [_encode_case_variants(character) for character in text]
    byte_count = sum(len(encodings[0]) for encodings in variants)
    # The unedited columns of a file share one buffer.
    columns_by_buffer: dict[int, list[Column]] = {}
    for column in table.columns:
        columns_by_buffer.setdefault(id(column.cells.buffer), []).append(column)
    for columns in columns_by_buffer.values():
        offsets = _find_offsets(columns[0].cells.buffer, variants, byte_count)
        for cells in (column.cells for column in columns if len(offsets)):
            next_offsets = offsets.take(offsets.searchsorted(cells.starts), mode="clip")
            is_match |= (next_offsets >= cells.starts) & (next_offsets + byte_count <= cells.ends)
    return is_match


def _encode_case_variants(character: str) -> list[bytes]:
    """Return the UTF-8 of `character` in each case that has the same number of bytes."""
    cases = dict.fromkeys([character, character.lower(), character.upper()])
    encodings = [case.encode(errors="replace") for case in cases if len(case) == 1]
    return [encoding for encoding in encodings if len(encoding) == len(encodings[0])]


def _find_offsets(buffer: bytes, variants: list[list[bytes]], byte_count: int) -> IntArray:
    """Return the ascending offsets in `buffer` at which one of each list of `variants` follows."""
    data, chunks = np.frombuffer(buffer, np.uint8), [np.empty(0, np.int32)]
    end = len(data) - byte_count + 1
    for start in range(0, end, _SEARCH_CHUNK_SIZE):
        window = data[start : min(start + _SEARCH_CHUNK_SIZE, end)]
        is_candidate = np.logical_or.reduce([window == encoding[0] for encoding in variants[0]])
        offsets, shift = np.flatnonzero(is_candidate) + start, 0
        for encodings in variants:
            if not len(offsets):
                break
            actual = [data.take(offsets + shift + index) for index in range(len(encodings[0]))]
            matches = [
                np.logical_and.reduce([a == b for a, b in zip(actual, encoding, strict=True)])
                for encoding in encodings
            ]
            offsets, shift = offsets[np.logical_or.reduce(matches)], shift + len(actual)
        chunks.append(offsets.astype(np.int32))
    return np.concatenate(chunks)


def _compute_sort_keys(column: Column) -> FloatArray:
    """Return a value or an alphabetical rank for each cell, and NaN for a missing one."""
    cells = column.cells
    if column.kind == "number" or not np.isnan(cells.plain_values[cells.is_filled]).any():
        return column.numbers
    if cells not in _TEXT_RANKS:
        _TEXT_RANKS[cells] = _rank_texts(cells)
    return _TEXT_RANKS[cells]


def _rank_texts(cells: Cells) -> FloatArray:
    texts, inverse = cells.unique
    # Decomposition sorts `Ä` with `A`, not after `Z`.
    keys = [unicodedata.normalize("NFKD", text.casefold()) for text in texts]
    ranks = np.empty(len(keys))
    ranks[sorted(range(len(keys)), key=keys.__getitem__)] = np.arange(len(keys))
    return np.where(cells.is_filled, ranks[inverse], np.nan)
