"""The test rows that a model can be scored on, encoded like its training rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knnviz.analysis.predictor import Predictor
from knnviz.analysis.second_file import QueryRows
from knnviz.arrays import FloatArray, IntArray
from knnviz.errors import InputError
from knnviz.numeric import sample_indices
from knnviz.tables.column import Column
from knnviz.tables.dataset import Dataset
from knnviz.tables.label_checks import check_class_count
from knnviz.tables.spellings import find_class


@dataclass(frozen=True, eq=False)
class LabelledSample:
    """A sample of the usable test rows: those that have a label and can be measured."""

    row_indices: IntArray  # into the test rows
    points: FloatArray  # (rows, features), encoded and filled as the training rows are
    classes: tuple[str, ...]  # the training classes, then any that only test rows have
    targets: NDArray[Any]  # indices into `classes`, or values in regression
    usable_count: int  # before sampling
    unusable_count: int


def sample_labelled_rows(
    predictor: Predictor, test_rows: QueryRows, max_rows: int | None
) -> LabelledSample:
    """Return at most `max_rows` of the usable `test_rows`. Raise `InputError` if there is none."""
    dataset = predictor.dataset
    label = test_rows.matched_columns[dataset.roles.label]
    classes, targets = _encode_labels(dataset, label) if dataset.classes else ((), label.numbers)
    points = test_rows.encode_queries(dataset)
    is_usable = ~np.isnan(targets) & predictor.model.metric.can_measure(points)
    usable_count = int(is_usable.sum())
    if not usable_count:
        raise InputError(
            "no_usable_test_rows",
            "No test row has both the label {label:quoted} and the features that the metric needs.",
            label=dataset.roles.label,
        )
    indices = np.flatnonzero(is_usable)[sample_indices(usable_count, max_rows or usable_count)]
    return LabelledSample(
        indices,
        points[indices],
        classes,
        targets[indices].astype(dataset.targets.dtype),
        usable_count,
        unusable_count=len(points) - usable_count,
    )


def _encode_labels(dataset: Dataset, label: Column) -> tuple[tuple[str, ...], FloatArray]:
    """Return the dataset's classes followed by new ones, and each row's class code or NaN."""
    merge = dataset.roles.merge
    check_class_count(label, merge)
    categories = label.get_categories(as_label=True, merge=merge)
    classes, codes = list(dataset.classes), []
    for name in categories.names:
        code = find_class(name, dataset.classes) if merge or name in classes else None
        if code is None:
            code = len(classes)
            classes.append(name)
        codes.append(code)
    return tuple(classes), np.array([*codes, np.nan])[categories.codes]
