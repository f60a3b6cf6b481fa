"""Checks that a column can serve as the label."""

from knnviz.errors import InputError
from knnviz.tables.column import Column
from knnviz.tables.limits import MAX_CLASSES, MAX_SPELLINGS, LimitExceededError


def check_regression_label(label: Column) -> None:
    if label.kind != "number":
        raise InputError(
            "label_not_numeric",
            "Regression averages numbers, but {name:quoted} holds words. "
            "Choose another label, or the task classification.",
            name=label.name,
        )


def check_class_label(label: Column, merge: bool) -> None:
    check_class_count(label, merge)
    match label.get_categories(as_label=True, merge=merge).names:
        case ():
            raise InputError(
                "no_classes",
                "{name:quoted} holds no class at all. Choose another label, or fill it in.",
                name=label.name,
            )
        case (class_name,):
            raise InputError(
                "single_class",
                "{name:quoted} holds only one class, {class_name:quoted}, so there is nothing to "
                "vote on. Choose another label, or add rows of a second class.",
                name=label.name,
                class_name=class_name,
            )


def check_class_count(label: Column, merge: bool) -> None:
    class_count = len(label.cells.unique.texts)
    if class_count <= MAX_SPELLINGS:
        class_count = len(label.get_categories(as_label=True, merge=merge).names)
    if class_count > MAX_CLASSES:
        raise LimitExceededError(
            "too_many_classes",
            "{name:quoted} has {class_count:,} classes, over the limit of {limit} classes. Choose "
            "another label, merge the rare classes or, for numbers, choose the task regression.",
            name=label.name,
            class_count=class_count,
            limit=MAX_CLASSES,
        )
