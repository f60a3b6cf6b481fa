"""Why a row of a second file has no prediction, or one from incomplete values."""

from collections import defaultdict
from functools import cache, partial

import numpy as np

from knnviz.analysis.second_file import QueryRows
from knnviz.arrays import BoolArray
from knnviz.features import Feature
from knnviz.formatting import format_list
from knnviz.messages import translate
from knnviz.tables.dataset import Dataset, encode_column
from knnviz.tables.schema import ColumnSchema

_MAX_LISTED_REASONS = 3


def describe_row_reasons(
    dataset: Dataset, query_rows: QueryRows, is_usable: BoolArray
) -> dict[int, str]:
    """Describe the missing, invalid or unseen values of each row that has any, by row index.

    `is_usable` is true for a row with a prediction. Rows beyond its length are not described.
    """
    row_count = len(is_usable)
    reasons_by_row: dict[int, list[str]] = defaultdict(list)
    for feature in dataset.features:
        column = query_rows.matched_columns[feature.name]
        values = encode_column(feature, column)[:row_count]
        indices = np.flatnonzero(~(values >= 0) if feature.is_categorical else np.isnan(values))
        # The same cell text can recur in a million rows, so each reason is formatted once.
        format_reason = cache(partial(_format_reason, feature, column.schema, dataset.roles.fill))
        for index, text, is_unseen, is_answered in zip(
            indices.tolist(),
            column.cells[indices].to_list(),
            (values[indices] == -1).tolist(),
            is_usable[indices].tolist(),
            strict=True,
        ):
            reasons_by_row[index].append(format_reason(text, is_unseen, is_answered))
    for index, error in query_rows.row_errors.items():
        if index < row_count:
            reasons_by_row[index] = [str(error)]
    return {
        index: format_list(reasons, _MAX_LISTED_REASONS)
        for index, reasons in reasons_by_row.items()
    }


def _format_reason(
    feature: Feature,
    schema: ColumnSchema,
    fills_missing: bool,
    text: str,
    is_unseen: bool,
    is_answered: bool,
) -> str:
    """Describe one cell of `feature` that is an unseen category, not a number, or missing."""
    name = feature.name
    if is_unseen:
        return translate("no training row has {name} {text}", name=name, text=text)
    if feature.levels and not schema.is_missing_value(text):
        return translate(
            "{name} is not one of the levels {levels:list 12} ({text})",
            name=name,
            levels=feature.levels,
            text=text,
        )
    if text and not (feature.is_categorical or feature.levels):
        reason = translate("{name} is not a number ({text})", name=name, text=text)
    else:
        reason = translate("{name} is missing", name=name)
    if not is_answered:
        return reason
    if fills_missing:
        value = feature.format_value(feature.fill_value)
        return translate("{reason}, so {value} was used", reason=reason, value=value)
    return translate("{reason}, so it was not compared", reason=reason)
