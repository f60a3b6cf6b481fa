"""Classification scores from confusion counts, as scikit-learn's functions define them.

`counts` is (..., true class, predicted class). The leading axes, such as k, are preserved.
"""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from knnviz.arrays import FloatArray, IntArray

type ScoringName = Literal["accuracy", "balanced_accuracy", "f1_macro"]  # as in scikit-learn


def count_confusions(
    targets: NDArray[Any], predictions: NDArray[Any], class_count: int
) -> IntArray:
    """Return the counts for the class codes `targets`, (rows,), and `predictions`, (..., rows)."""
    row_offsets = targets.astype(np.intp) * class_count
    counts = [
        np.bincount(row_offsets + codes, minlength=class_count**2)
        for codes in np.atleast_2d(predictions)
    ]
    return np.reshape(counts, (*predictions.shape[:-1], class_count, class_count))


def compute_recall(counts: IntArray) -> FloatArray:
    """Return (..., classes), with NaN for a class that no row has."""
    return _compute_diagonal_rates(counts, counts.sum(axis=-1))


def compute_precision(counts: IntArray) -> FloatArray:
    """Return (..., classes), with NaN for a class that is never predicted."""
    return _compute_diagonal_rates(counts, counts.sum(axis=-2))


def compute_f1(counts: IntArray) -> FloatArray:
    """Return (..., classes), with NaN for a class that is neither present nor predicted."""
    return 2 * _compute_diagonal_rates(counts, counts.sum(axis=-1) + counts.sum(axis=-2))


def compute_accuracy(counts: IntArray) -> FloatArray:
    return np.asarray(counts.trace(axis1=-2, axis2=-1) / counts.sum(axis=(-2, -1)))


def compute_balanced_accuracy(counts: IntArray) -> FloatArray:
    """Return the mean recall of the classes that are present."""
    return np.asarray(np.nanmean(compute_recall(counts), axis=-1))


def compute_macro_f1(counts: IntArray) -> FloatArray:
    """Return the mean F1 of the classes that are present or predicted."""
    return np.asarray(np.nanmean(compute_f1(counts), axis=-1))


SCORERS: dict[ScoringName, Callable[[IntArray], FloatArray]] = {
    "accuracy": compute_accuracy,
    "balanced_accuracy": compute_balanced_accuracy,
    "f1_macro": compute_macro_f1,
}


def _compute_diagonal_rates(counts: IntArray, totals: IntArray) -> FloatArray:
    return counts.diagonal(axis1=-2, axis2=-1) / np.where(totals > 0, totals, np.nan)
