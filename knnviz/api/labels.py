"""Conversion of labels to validated class codes or regression targets."""

from collections.abc import Mapping
from numbers import Real
from typing import Any, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from knnviz.api.inputs import convert_column
from knnviz.arrays import FloatArray, IntArray
from knnviz.errors import InputError
from knnviz.numeric import MAX_MAGNITUDE, is_continuous


def convert_class_labels(
    labels: Any, row_count: int, allow_continuous: bool = False
) -> tuple[IntArray, NDArray[Any]]:
    """Return each row's class code, and the sorted classes, which keep their original types."""
    label_array = _to_label_array(labels, row_count)
    try:
        codes, classes = pd.factorize(label_array)
    except TypeError as error:
        raise InputError(
            "labels_not_hashable",
            "labels must be hashable values such as text or numbers: {detail}.",
            detail=str(error),
        ) from None
    if codes.min() < 0:
        raise InputError(
            "class_label_missing",
            "The label of row {row} is missing (None or NaN).",
            row=int(codes.argmin()),
        )
    if not allow_continuous and _are_labels_continuous(classes, row_count):
        raise InputError(
            "labels_continuous",
            "labels has {value_count:,} distinct numbers, which look continuous. To predict a "
            'number, pass task="regression". If they are classes, pass them as text.',
            value_count=len(classes),
        )
    class_codes = range(len(classes))
    try:
        order = sorted(class_codes, key=classes.__getitem__)
    except TypeError:  # mixed types, such as numbers and text
        order = sorted(class_codes, key=lambda code: (str(classes[code]), repr(classes[code])))
    return np.argsort(order)[codes], np.asarray(classes, dtype=label_array.dtype)[order]


def convert_regression_labels(labels: Any, row_count: int) -> FloatArray:
    label_array = _to_label_array(labels, row_count)
    targets = convert_column(pd.Series(label_array, name="labels", dtype=label_array.dtype))
    if not (is_valid := np.abs(targets) <= MAX_MAGNITUDE).all():
        row = int(is_valid.argmin())
        raise _build_target_error(label_array[row], targets[row], row)
    return targets.copy()


def _are_labels_continuous(classes: NDArray[Any], row_count: int) -> bool:
    if not all(
        isinstance(label, Real) and -MAX_MAGNITUDE <= cast(float, label) <= MAX_MAGNITUDE
        for label in classes
    ):
        return False
    values = classes.astype(float)
    if (values % 1).any():
        return is_continuous(values, row_count) or len(values) == row_count > 2
    # Integers that densely fill their range, such as 0 to 999, are codes or identifiers.
    return is_continuous(values, row_count) and np.ptp(values) >= 2 * len(values)


def _to_label_array(labels: Any, row_count: int) -> NDArray[Any]:
    if isinstance(labels, np.ndarray | pd.Series | pd.DataFrame):
        array = labels.to_numpy() if not isinstance(labels, np.ndarray) else labels
        array = array[:, 0] if array.ndim == 2 and array.shape[1] == 1 else array
    elif hasattr(labels, "__iter__") and not isinstance(labels, str | Mapping | set | frozenset):
        array = np.fromiter(labels, dtype=object)
    else:
        raise InputError(
            "labels_not_sequence",
            "labels must be a list with one label for each row; got {labels!r}.",
            labels=labels,
        )
    if array.shape != (row_count,):
        raise InputError(
            "labels_shape_mismatch",
            "labels must have shape ({row_count},), one label for each row; got shape {shape}.",
            row_count=row_count,
            shape=array.shape,
        )
    return array


def _build_target_error(label: Any, value: float, row: int) -> InputError:
    """`value` is `label` as a float."""
    if not np.isnan(value):
        return InputError(
            "regression_label_out_of_range",
            "Regression needs labels within ±{limit:g}; the label of row {row} is {value:g}.",
            limit=MAX_MAGNITUDE,
            row=row,
            value=value,
        )
    if pd.isna(label) is True:
        return InputError(
            "regression_label_missing",
            "The label of row {row} is missing (NaN); drop or fill it first.",
            row=row,
        )
    return InputError(
        "regression_label_not_numeric",
        "Regression needs numeric labels; the label of row {row} is {label!r}, which is not a "
        "number.",
        row=row,
        label=label,
    )
