"""`knnviz.read_table`: the reader's result as a DataFrame."""

__lazy_modules__ = ["knnviz.scene.project"]

import os
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from knnviz.errors import InputError
from knnviz.messages import render_messages
from knnviz.numeric import is_continuous
from knnviz.scene.project import read_project
from knnviz.tables.column import Column
from knnviz.tables.dataset_notes import describe_merged_spellings
from knnviz.tables.inference.labels import guess_label_quickly
from knnviz.tables.io.reader import read, read_file_bytes
from knnviz.tables.io.unsupported_formats import is_project
from knnviz.tables.limits import MAX_CLASSES
from knnviz.tables.options import ReadOptions
from knnviz.tables.ordinal import check_levels

_LEADING_ZERO = re.compile(r"[-+]?0\d")


def read_table(
    path_or_bytes: str | os.PathLike[str] | bytes,
    *,
    encoding: str | None = None,
    separator: str | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    kinds: Mapping[str, str] | None = None,
    turn: bool | None = None,
    keep_spellings: bool = False,
    orders: Mapping[str, Sequence[str]] | None = None,
) -> pd.DataFrame:
    """Read a table as the page does. `attrs["notes"]` says how, and what was skipped.

    `orders` gives the levels of ordinal columns, which become ordered Categoricals.
    """
    source: object = path_or_bytes
    if isinstance(source, str | os.PathLike):
        source = read_file_bytes(source)
    if not isinstance(source, bytes | bytearray):
        raise InputError(
            "source_type_invalid",
            "Expected a path or bytes; got {type_name}.",
            type_name=type(source).__name__,
        )
    options = ReadOptions(
        encoding, separator, header, decimal, sheet, kinds or {}, turn, orders or {}
    )
    if is_project(data := bytes(source)):
        table, settings = read_project(data, options)
        label: str | None = settings.roles.label
        keep_spellings = keep_spellings or not settings.roles.merge
        summary, notes = "The table of a knnviz project, without its settings.", []
    else:
        table, report = read(data, options)
        label, summary, notes = guess_label_quickly(table), report.summary, list(report.notes)
    notes += table.describe_invalid_cells(table.names)
    series = {}
    for column in table.columns:
        is_label = column.name == label
        if levels := column.schema.levels:
            check_levels(table, column)
            codes = np.nan_to_num(column.numbers, nan=-1).astype(int)
            series[column.name] = pd.Categorical.from_codes(codes, levels, ordered=True)
        elif column.kind == "category" or (is_label and _has_named_classes(column)):
            categories = column.get_categories(is_label, merge=not keep_spellings)
            series[column.name] = pd.Categorical.from_codes(
                categories.codes, categories.names, validate=False
            )
            notes += describe_merged_spellings(categories.merged_spellings)
        else:
            series[column.name] = _convert_column(column)
    frame = pd.DataFrame(series, copy=False)
    frame.attrs["notes"] = [summary, *render_messages(notes)]
    return frame


def _has_named_classes(label: Column) -> bool:
    """Whether the label has classes such as `01`, `-` or `3+`, which a number cannot represent."""
    values = label.sample.numbers[~label.sample.is_missing]
    is_measurement = label.kind == "number" and is_continuous(np.unique(values), len(values))
    if is_measurement or len(label.cells.unique.texts) > 2 * MAX_CLASSES:
        return False
    names = label.get_categories(as_label=True).names
    return label.kind != "number" or any(
        _LEADING_ZERO.match(name) or np.isnan(label.schema.parse_number(name)) for name in names
    )


def _convert_column(column: Column) -> Any:
    if column.kind == "text":
        return pd.array([text or None for text in column.cells.to_list()], dtype="str")
    numbers = column.numbers.copy()
    if len(numbers) and numbers[0] % 1 == 0 and np.abs(numbers).max() < 2**53:
        integers = numbers.astype(np.int64)
        if (integers == numbers).all():
            return integers
    return numbers
