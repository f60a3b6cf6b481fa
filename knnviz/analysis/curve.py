"""A model's score at every k, and the selection of the best k."""

from dataclasses import dataclass

import numpy as np

from knnviz.analysis.predictor import Predictor
from knnviz.arrays import FloatArray
from knnviz.knn.model import FittedKNN
from knnviz.numeric import sample_indices
from knnviz.progress import ProgressCallback

_Z_95 = 1.959964


@dataclass(frozen=True)
class Curve:
    scores: FloatArray  # for k = 1, 2, ...: the accuracy or, if `is_error`, the RMSE
    evaluated_count: int  # rows used as queries
    row_count: int  # training rows that have a distance from another one
    baseline: float  # see `compute_baseline`
    is_error: bool = False
    duplicate_count: int = 0  # rows excluded as duplicates

    @property
    def best_k(self) -> int:
        return select_best_k(self.scores, self.is_error)

    @property
    def confidence_interval(self) -> tuple[FloatArray, FloatArray]:
        return compute_wilson_interval(self.scores, self.evaluated_count)


def select_best_k(scores: FloatArray, is_error: bool) -> int:
    """Return the smallest k with the best score. Among equal accuracies, an odd k is preferred."""
    if is_error:
        return int(np.argmax(scores <= scores.min() * (1 + 1e-9))) + 1
    best_k_values = np.flatnonzero(scores == scores.max()) + 1
    return int(min(best_k_values, key=lambda k: (k % 2 == 0, k)))


def compute_curve(
    predictor: Predictor,
    max_k: int,
    max_rows: int | None = None,
    leave_one_out: bool = True,
    progress: ProgressCallback | None = None,
) -> Curve:
    """Score the deduplicated rows, or a sample of `max_rows` of them. All of them vote."""
    model = predictor.deduplicated_model
    scorable_indices = np.flatnonzero(model.metric.can_leave_out(model.points))
    row_count = len(scorable_indices)
    query_indices = scorable_indices[sample_indices(row_count, max_rows or row_count)]
    return Curve(
        scores=model.score_by_k(query_indices, max_k, leave_one_out, progress),
        evaluated_count=len(query_indices),
        row_count=row_count,
        baseline=compute_baseline(model),
        is_error=model.hyperparameters.is_regression,
        duplicate_count=predictor.duplicate_count,
    )


def compute_baseline(model: FittedKNN) -> float:
    """Return the score of always predicting the majority class or, in regression, the mean."""
    row_count = len(model.points)
    if model.hyperparameters.is_regression:
        # As in the curve, each row is left out of its own mean: its error grows by n / (n - 1).
        return float(model.targets.std() * row_count / (row_count - 1))
    return float(np.bincount(model.targets).max() / row_count)


def compute_wilson_interval(rate: FloatArray, trial_count: int) -> tuple[FloatArray, FloatArray]:
    """Return the bounds of a 95% interval that is valid for few trials and rates near 0 or 1."""
    correction = _Z_95**2 / trial_count
    centre = (rate + correction / 2) / (1 + correction)
    half_width = np.sqrt(correction * rate * (1 - rate) + correction**2 / 4) / (1 + correction)
    return np.clip(centre - half_width, 0, 1), np.clip(centre + half_width, 0, 1)
