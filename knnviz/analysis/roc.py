"""The ROC curve of a two-class evaluation, and a decision threshold on the vote share."""

from dataclasses import dataclass

import numpy as np

from knnviz.arrays import BoolArray, FloatArray, IntArray


@dataclass(frozen=True)
class Threshold:
    """Predict `positive_class` if its vote share is at least `min_share`."""

    positive_class: str | None = None  # None selects the second class, as scikit-learn does
    min_share: float | None = None  # None keeps the majority vote


@dataclass(frozen=True, eq=False)
class RocCurve:
    """One point for each distinct score, by descending threshold, after the point (0, 0)."""

    false_positive_rates: FloatArray
    true_positive_rates: FloatArray

    @property
    def area(self) -> float:
        return float(np.trapezoid(self.true_positive_rates, self.false_positive_rates))


def compute_roc_curve(is_positive: BoolArray, scores: FloatArray) -> RocCurve | None:
    """Return None unless there are both positive and negative rows."""
    if is_positive.all() or not is_positive.any():
        return None
    distinct_scores, ranks = np.unique(-scores, return_inverse=True)

    def compute_rates(row_ranks: IntArray) -> FloatArray:
        counts = np.bincount(row_ranks + 1, minlength=len(distinct_scores) + 1)
        return counts.cumsum() / len(row_ranks)

    return RocCurve(compute_rates(ranks[~is_positive]), compute_rates(ranks[is_positive]))
