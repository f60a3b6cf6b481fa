"""Features that would spoil the result: target leakage, timestamps and codes for missing values."""

import numpy as np

from knnviz.messages import Message
from knnviz.tables.column import Column
from knnviz.tables.inference import traits
from knnviz.tables.roles import Roles
from knnviz.tables.table import Table

_MIN_ROWS = 40  # in fewer, a pattern may be chance or the design of an exercise
_MAX_FEATURES = 50  # among more, one leaked feature hardly changes the distances
_MISSING_CODES = {-99_999, -9_999, -999, -99, -9, -1, 0, 999, 9_999, 99_999, 999_999}


def find_data_warnings(table: Table, roles: Roles) -> list[Message]:
    if roles.label not in table.schema or not len(table):
        return []
    label, features = table[roles.label], [table[name] for name in roles.features]
    leaks, warnings = [n for n in find_one_hot_siblings(table, label) if n in roles.features], []
    if not leaks and len(table) >= _MIN_ROWS and 3 <= len(features) <= _MAX_FEATURES:
        leaks = _find_leaks(label, features)
    if leaks:
        warning = Message(
            "label_leaked",
            "The label {label:quoted} is given away by {names:quoted_list}. Leave out what is "
            "unknown when you predict, or every score will be too good.",
            label=label.name,
            names=leaks,
        )
        warnings.append(warning)
    if timestamps := [feature.name for feature in features if traits.is_timestamp(feature)]:
        warning = Message(
            "timestamp_features",
            "The timestamps in {names:quoted_list} only make rows of the same period near.",
            names=timestamps,
        )
        warnings.append(warning)
    codes = {f.name: _find_missing_code(f) for f in features if f.kind == "number"}
    for code in sorted(_MISSING_CODES.intersection(codes.values())):
        warning = Message(
            "missing_value_code",
            "In {names:quoted_list}, {code:number} is far from the other values and may stand for "
            "a missing one. It counts as a number unless you empty those cells.",
            names=[name for name in codes if codes[name] == code],
            code=code,
        )
        warnings.append(warning)
    return warnings


def find_one_hot_siblings(table: Table, label: Column) -> list[str]:
    """Return the adjacent 0/1 columns that, with `label`, have exactly one 1 in each row."""
    if not _is_indicator(label) or len(table) < 12:
        return []
    index, totals, siblings = table.columns.index(label), label.sample.numbers, set()
    for side in table.columns[index + 1 :], reversed(table.columns[:index]):
        for column in side:
            if not _is_indicator(column) or (totals + column.sample.numbers > 1).any():
                break
            totals = totals + column.sample.numbers
            siblings.add(column.name)
    is_one_hot = len(siblings) > 1 and not (totals == 0).any()
    return [name for name in table.names if name in siblings] if is_one_hot else []


def _is_indicator(column: Column) -> bool:
    return column.kind == "number" and traits.get_unique_values(column).tolist() == [0, 1]


def _find_leaks(label: Column, features: list[Column]) -> list[str]:
    if not traits.is_measurement(label):
        return [feature.name for feature in features if is_class_leak(feature, label)]
    # A quantity leaks if it is a linear function of some features, as a total is of its parts.
    numeric = [feature for feature in features if feature.kind == "number"]
    rows = np.column_stack([column.sample.numbers for column in (*numeric, label)])
    rows = rows[~np.isnan(rows).any(axis=1)]
    if len(rows) < max(_MIN_ROWS, 2 * len(numeric)) or not numeric:
        return []
    rows = (rows - rows.mean(axis=0)) / np.where(np.ptp(rows, axis=0) > 0, rows.std(axis=0), 1)
    weights = np.linalg.lstsq(rows[:, :-1], rows[:, -1])[0]
    leaks = [f.name for f, weight in zip(numeric, weights, strict=True) if abs(weight) > 0.01]
    is_exact = (rows[:, -1] - rows[:, :-1] @ weights).std() < 0.003
    return leaks if is_exact and len(leaks) < len(features) else []


def is_class_leak(feature: Column, label: Column) -> bool:
    """Whether the classes are groups of categories, or intervals with no natural gap between."""
    if not traits.is_measurement(feature):
        has_repeats = traits.count_values(feature) <= len(feature.sample.cells) / 5
        return has_repeats and traits.has_pure_groups(feature, label)
    values, codes = feature.sample.numbers, label.sample.get_categories(True).codes
    is_known = ~np.isnan(values) & (codes >= 0)
    groups = [values[is_known & (codes == code)] for code in np.unique(codes[is_known])]
    if sum(len(group) >= 10 for group in groups) < 2:
        return False
    margins = np.diff(np.ravel(sorted((group.min(), group.max()) for group in groups)))[1::2]
    return bool(margins.min() >= 0 and margins.max() < 0.25 * np.nanstd(values))


@traits.cache_weakly
def _find_missing_code(column: Column) -> float | None:
    """Return the column's minimum or maximum if it is a usual code, and an outlier."""
    for code in float(np.fmin.reduce(column.numbers)), float(np.fmax.reduce(column.numbers)):
        if code not in _MISSING_CODES:
            continue
        values = column.sample.numbers[~column.sample.is_missing]
        rest = values[values != code]
        if len(rest) < max(4, len(values) / 2):
            continue
        gap, spread = np.abs(rest - code).min(), rest.std()
        is_large_code = abs(code) >= 99 and gap > max(3 * spread, abs(code) / 2)
        # A small code can be a true value, so it must recur beside finely graded positive values.
        recurs = len(values) >= max(_MIN_ROWS, len(rest) + 2) and len(np.unique(rest)) >= 15
        is_outlier = rest.min() > 0 and gap > spread / 2 and rest.mean() - code > 2.5 * spread
        if is_large_code or (recurs and is_outlier):
            return code
    return None
