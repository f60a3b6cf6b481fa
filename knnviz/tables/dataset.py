"""The arrays that a model is fitted to, and their relation to the table's cells and rows."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knnviz.arrays import FloatArray, IntArray
from knnviz.errors import InputError
from knnviz.features import Feature
from knnviz.i18n import mark_translatable, translate_template
from knnviz.messages import Message
from knnviz.tables.cells import Cells
from knnviz.tables.column import Column
from knnviz.tables.roles import Roles
from knnviz.tables.spellings import find_class, group_spellings, normalize_spelling
from knnviz.tables.table import Table

_ROW_NAME = mark_translatable("row {number}")
_ID_NAME = mark_translatable("id {id}")


@dataclass(frozen=True, eq=False)
class Dataset:
    """A *voter* is a row that has a label and every feature or, if `allows_missing`, any feature.

    Indices refer to the table's rows.
    """

    table: Table
    roles: Roles
    features: tuple[Feature, ...]
    classes: tuple[str, ...]  # sorted by name, or by value if all are numbers; empty in regression
    points: FloatArray  # (voters, features)
    targets: NDArray[Any]  # each voter's index in `classes`, or its value in regression
    voter_indices: IntArray
    incomplete_indices: IntArray  # labelled rows that are filled, or left out, for missing values
    unlabelled_indices: IntArray
    allows_missing: bool = False  # whether `points` and queries may contain NaN

    @cached_property
    def partial_indices(self) -> IntArray:
        """The rows that vote although they have a missing value."""
        if not self.allows_missing:
            return self.voter_indices[:0]
        return self.voter_indices[np.isnan(self.points).any(axis=1)]

    def parse_value(self, feature: Feature, text: str) -> float:
        """Parse a typed value as a cell of the feature's column. An unseen category is -1.

        A missing value is NaN if `allows_missing`, and otherwise an error.
        """
        column = self.table[feature.name]
        schema = column.schema
        if feature.is_categorical:
            value = float(encode_column(feature, Column("", Cells.from_texts([text]), schema))[0])
        else:
            value = schema.parse_number(text)
        if not np.isnan(value):
            return value
        if self.allows_missing and (
            feature.is_categorical or schema.is_missing_value(text.strip())
        ):
            return value
        if feature.is_categorical or not text.strip():
            raise InputError(
                "query_value_missing",
                "The query needs a value for {name:quoted}.",
                name=feature.name,
            )
        if feature.levels:
            raise InputError(
                "query_level_invalid",
                "The query needs one of the levels {levels:quoted_list 12} for {name:quoted}; "
                "got {text:quoted}.",
                levels=feature.levels,
                name=feature.name,
                text=text,
            )
        valid_indices = self.voter_indices[~column.is_missing[self.voter_indices]]
        raise InputError(
            "query_number_invalid",
            "The query needs a number for {name:quoted}, such as {example}; got {text:quoted}.",
            name=feature.name,
            example=column.cells.get_text(valid_indices[0]) if len(valid_indices) else 1,
            text=text,
        )

    def parse_query(self, texts: Mapping[str, str]) -> FloatArray:
        values = np.array([self.parse_value(f, texts.get(f.name, "")) for f in self.features])
        if np.isnan(values).all():
            raise InputError("query_empty", "The query needs a value for at least one feature.")
        return values

    def list_missing_features(self, row_index: int) -> list[str]:
        return [name for name in self.roles.features if self.table[name].is_missing[row_index]]

    def get_query_cells(self, row_index: int) -> dict[str, str]:
        """Return a row's features as a query. If `roles.fill`, its missing values are filled."""
        cells = self.table.get_row(row_index, self.roles.features)
        missing_names = self.list_missing_features(row_index)
        if missing_names and self.roles.fill:
            fill_texts = self.format_query(np.array([f.fill_value for f in self.features]))
            cells |= {name: fill_texts[name] for name in missing_names}
        elif self.allows_missing:
            cells |= dict.fromkeys(missing_names, "")
        return cells

    def format_query(self, values: FloatArray) -> dict[str, str]:
        return {
            feature.name: feature.format_value(value)
            if feature.is_categorical and not math.isnan(value)
            else self.table[feature.name].schema.format_number(value)
            for feature, value in zip(self.features, values.tolist(), strict=True)
        }

    def find_voter(self, row_index: int) -> int | None:
        """Return the index in `points` of a table row, or None if the row does not vote."""
        voter = int(self.voter_indices.searchsorted(row_index))
        return voter if row_index in self.voter_indices[voter : voter + 1] else None

    def get_row_names(self, row_indices: IntArray) -> list[str]:
        """Return the names in the current language. Use English to store or hash them."""
        # `str.format` is much faster than a `Message` for each row.
        row_template = translate_template(_ROW_NAME)
        row_numbers = self.table.row_numbers[row_indices].tolist()
        defaults = [row_template.format(number=number) for number in row_numbers]
        if self.roles.names is None:
            return defaults
        column = self.table[self.roles.names]
        template = translate_template(_ID_NAME) if column.kind == "number" else "{id}"
        names = zip(column.cells[row_indices].to_list(), defaults, strict=True)
        return [template.format(id=name) if name else default for name, default in names]

    def get_row_name(self, row_index: int) -> str:
        return self.get_row_names(np.array([row_index]))[0]

    def get_voter_name(self, voter: int) -> str:
        return self.get_row_name(int(self.voter_indices[voter]))

    def describe_row(self, row_index: int) -> Message:
        """Return the row's name and number, by which a user can find it."""
        number = int(self.table.row_numbers[row_index])
        column = None if self.roles.names is None else self.table[self.roles.names]
        text = "" if column is None else column.cells.get_text(row_index)
        if column is None or text in ("", _ROW_NAME.format(number=number)):
            return Message("row_number", "row {number}", number=number)
        name = Message("row_id", "id {id}", id=text) if column.kind == "number" else text
        return Message("named_row", "{name} (row {number})", name=name, number=number)

    def describe_incomplete_row(self, row_index: int) -> Message:
        row, names = self.describe_row(row_index), self.list_missing_features(row_index)
        return Message("row_incomplete", "{row} lacks {names:list 2}", row=row, names=names)

    @cached_property
    def merged_spellings(self) -> dict[str, str]:
        """The spellings that count as another, or would if `roles.merge` were true."""
        categories = [self.table[f.name].get_categories() for f in self.features if f.categories]
        if self.classes:
            categories.insert(0, self.table[self.roles.label].get_categories(as_label=True))
        return {text: name for c in categories for text, name in c.merged_spellings.items()}


def encode_column(feature: Feature, column: Column) -> FloatArray:
    """Encode `column` as `feature`: NaN for a missing value, and -1 for an unseen category."""
    if feature.categories is None:
        return column.numbers
    categories = column.get_categories(merge=False)
    groups = group_spellings(feature.categories)
    codes_by_name = {name: code for code, name in enumerate(feature.categories)}
    codes = []
    for text in categories.names:
        names = groups.get(normalize_spelling(text), [])
        index = find_class(text, names)
        codes.append(-1 if index is None else codes_by_name[names[index]])
    return np.array([*codes, np.nan])[categories.codes]
