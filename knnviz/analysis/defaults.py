"""The default roles of a newly opened table."""

from collections.abc import Sequence

from knnviz.errors import InputError
from knnviz.tables.inference.labels import find_label_error
from knnviz.tables.inference.roles import suggest_roles
from knnviz.tables.roles import Roles
from knnviz.tables.table import Table


def choose_roles(
    table: Table,
    label: str | None = None,
    features: Sequence[str] | None = None,
    merge: bool = True,
    task: str | None = None,
) -> Roles:
    """Return roles with the given `label` and `features`, inferring whichever is None."""
    suggestion = suggest_roles(table, None if label is None else table.resolve_name(label), task)
    if suggestion.label is None:
        raise _build_no_label_error(table, task)
    if error := find_label_error(table[suggestion.label], task, merge):
        raise InputError.from_message(error)
    if features is None:
        feature_names = suggestion.features
    else:
        feature_names = tuple(dict.fromkeys(map(table.resolve_name, features)))
    return Roles(suggestion.label, feature_names, suggestion.names, merge=merge)


def _build_no_label_error(table: Table, task: str | None) -> InputError:
    if len(table.columns) < 2:
        return InputError(
            "single_column_table",
            "The file has only one column, but needs a label and at least one feature. "
            "If it has more, specify its separator.",
        )
    if all(column.kind == "text" for column in table.columns):
        return InputError(
            "table_is_prose",
            "This looks like prose, not a table: no column has numbers or repeated categories.",
        )
    if task == "regression":
        return InputError(
            "no_regression_label",
            "No column looks like a label, with numbers to predict. Add one, or specify the label.",
        )
    return InputError(
        "no_class_label",
        "No column looks like a label, with a few classes that repeat. "
        "Add one, or specify the label.",
    )
