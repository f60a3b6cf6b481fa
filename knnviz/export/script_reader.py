"""Reading of an exported script's `FILE`. Saved scripts import this, so its API must not change."""

import os
from collections.abc import Mapping
from copy import replace
from typing import Any

import numpy as np

from knnviz.arrays import FloatArray
from knnviz.errors import InputError
from knnviz.scene.project import decode_project
from knnviz.tables.column import Column
from knnviz.tables.io.reader import read, read_file_bytes
from knnviz.tables.io.unsupported_formats import is_project
from knnviz.tables.options import ReadOptions
from knnviz.tables.schema import ColumnSchema
from knnviz.tables.spellings import find_class

_UNKNOWN_CODE = -1


def read_training_rows(
    path: str | os.PathLike[str],
    read_options: Mapping[str, Any],
    schemas: Mapping[str, Mapping[str, Any]],
    category_codes: Mapping[str, Mapping[str, float]],
    fill_values: Mapping[str, float],
    merge_spellings: bool,
    allows_missing: bool = False,
) -> FloatArray:
    """Return the file's usable rows, (rows, len(schemas)), parsed with the exported `schemas`.

    The mappings are keyed by column name. The last entry of `schemas` is the label.
    With `allows_missing`, a row needs only its label and one feature, and may contain NaN.
    """
    data = read_file_bytes(path)
    if is_project(data):
        table, _, _ = decode_project(data)
    else:
        table, _ = read(data, ReadOptions(**read_options))
    columns = {name: replace(table[name], schema=ColumnSchema(**schemas[name])) for name in schemas}
    rows = np.empty((len(table), len(columns)))
    for index, (name, column) in enumerate(columns.items()):
        if name in category_codes:
            is_label = index == len(columns) - 1
            # An ordinal feature accepts any spelling of a level, as `parse_number` does.
            merge = merge_spellings or (bool(column.schema.levels) and not is_label)
            values = _encode_categories(column, category_codes[name], is_label, merge)
        else:
            values = column.numbers
        rows[:, index] = np.where(np.isnan(values), fill_values.get(name, np.nan), values)
    is_present = ~np.isnan(rows)
    has_features = is_present[:, :-1].any(axis=1) if allows_missing else is_present.all(axis=1)
    is_usable = has_features & is_present[:, -1]
    for (name, column), values in zip(columns.items(), rows.T, strict=True):
        if name in category_codes and (is_unknown := is_usable & (values == _UNKNOWN_CODE)).any():
            raise InputError(
                "script_category_unknown",
                "{name:quoted} has values that are not in CATEGORY_CODES: {texts:quoted_list}.",
                name=name,
                texts=column.cells[is_unknown].unique.texts,
            )
    return rows[is_usable]


def _encode_categories(
    column: Column, codes: Mapping[str, float], as_label: bool, merge: bool
) -> FloatArray:
    """Return each cell's code, NaN if it is missing, or `_UNKNOWN_CODE`."""
    categories, names = column.get_categories(as_label, merge), list(codes)
    values = []
    for text in categories.names:
        index = find_class(text, names) if merge or text in codes else None
        values.append(_UNKNOWN_CODE if index is None else codes[names[index]])
    return np.array([*values, np.nan])[categories.codes]
