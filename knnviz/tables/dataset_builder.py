"""Builds a `Dataset` from a table and its roles."""

import numpy as np

from knnviz.arrays import BoolArray, FloatArray, IntArray
from knnviz.errors import InputError
from knnviz.features import Feature, add_boolean_complement
from knnviz.tables.column import Column
from knnviz.tables.dataset import Dataset
from knnviz.tables.label_checks import check_class_count, check_regression_label
from knnviz.tables.ordinal import check_levels
from knnviz.tables.roles import Roles
from knnviz.tables.table import Table


def build_dataset(
    table: Table, roles: Roles, task: str = "classification", allows_missing: bool = False
) -> Dataset:
    _check_roles(roles)
    label = table[roles.label]
    if task == "regression":
        check_regression_label(label)
        check_levels(table, label)
        is_labelled = ~label.is_missing
    else:
        check_class_count(label, roles.merge)
        is_labelled = label.get_categories(as_label=True, merge=roles.merge).codes >= 0
    points, features = np.empty((len(table), len(roles.features))), []
    for index, name in enumerate(roles.features):
        check_levels(table, table[name])
        feature, points[:, index] = _build_feature(table[name], is_labelled, roles.merge)
        features.append(feature)
    is_missing = np.isnan(points)
    is_incomplete = is_labelled & is_missing.any(axis=1)
    # An entirely empty row is one that the user has yet to type, not one to predict.
    has_values = ~is_missing.all(axis=1)
    if roles.names and not has_values.all():
        has_values |= ~table[roles.names].is_missing
    if roles.fill:
        points = np.where(is_missing, [feature.fill_value for feature in features], points)
    is_unusable = np.isnan(points).all(axis=1) if allows_missing else np.isnan(points).any(axis=1)
    if not roles.fill:
        is_incomplete &= is_unusable
    voter_indices = np.flatnonzero(is_labelled & ~is_unusable)
    if not len(voter_indices):
        if allows_missing:
            raise InputError(
                "no_usable_rows",
                "No row can vote yet: a row needs a label and at least one feature.",
            )
        raise InputError(
            "no_complete_rows",
            "No row can vote yet: a row needs a value for each of {names:quoted_list}.",
            names=(*roles.features, roles.label),
        )
    classes, targets = (
        ((), label.numbers[voter_indices])
        if task == "regression"
        else _encode_classes(label, roles.merge, voter_indices)
    )
    return Dataset(
        table,
        roles,
        tuple(features),
        classes,
        points if len(voter_indices) == len(table) else points[voter_indices],
        targets,
        voter_indices,
        incomplete_indices=np.flatnonzero(is_incomplete),
        unlabelled_indices=np.flatnonzero(~is_labelled & has_values),
        allows_missing=allows_missing,
    )


def _check_roles(roles: Roles) -> None:
    if not roles.label:
        raise InputError("label_not_chosen", "Which column should be predicted? Choose the label.")
    if not roles.features:
        raise InputError(
            "no_features",
            "No usable feature: there is nothing to measure distance with. Add a column of numbers "
            "or categories, or choose features yourself.",
        )
    if roles.label in roles.features:
        raise InputError(
            "label_is_feature",
            "{name:quoted} is the label, so it cannot also be a feature.",
            name=roles.label,
        )


def _encode_classes(
    label: Column, merge: bool, voter_indices: IntArray
) -> tuple[tuple[str, ...], IntArray]:
    """Return the voters' sorted classes and their indices among them. Numbers sort by value."""
    categories = label.get_categories(as_label=True, merge=merge)
    voter_codes = categories.codes[voter_indices]
    used_codes = np.flatnonzero(np.bincount(voter_codes))
    values = [label.schema.parse_number(categories.names[code]) for code in used_codes]
    if not np.isnan(values).any():
        used_codes = used_codes[np.argsort(values, kind="stable")]
    class_indices = np.zeros(len(categories.names), np.intp)
    class_indices[used_codes] = np.arange(len(used_codes))
    return tuple(categories.names[code] for code in used_codes), class_indices[voter_codes]


def _build_feature(
    column: Column, is_labelled: BoolArray, merge: bool
) -> tuple[Feature, FloatArray]:
    decimal = column.schema.decimal
    if column.kind == "number":
        values = column.numbers[is_labelled & ~column.is_missing]
        values = values if len(values) else np.array([np.nan])
        value_range = float(values.min()), float(values.max())
        levels = column.schema.levels
        # The median of an ordinal column must be one of its levels.
        median = float(np.quantile(values, 0.5, method="lower") if levels else np.median(values))
        return Feature(column.name, None, decimal, median, value_range, levels), column.numbers
    categories = column.get_categories(merge=merge)
    counts = np.bincount(categories.codes[is_labelled & (categories.codes >= 0)])
    mode = float(counts.argmax()) if len(counts) else np.nan
    feature = Feature(column.name, add_boolean_complement(categories.names), decimal, mode)
    return feature, np.where(categories.codes >= 0, categories.codes, np.nan)
