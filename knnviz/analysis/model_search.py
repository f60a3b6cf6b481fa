"""Search for the best features, hyperparameters and k, by leave-one-out on one training set."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knnviz.analysis.curve import select_best_k
from knnviz.analysis.feature_selection import FeatureSelector, FeatureSet
from knnviz.analysis.scoring import SCORERS, ScoringName, count_confusions
from knnviz.arrays import FloatArray
from knnviz.knn.aggregator import VoteAggregator
from knnviz.knn.hyperparameters import (
    CHOICES,
    ClassWeightName,
    Hyperparameters,
    MetricName,
    ScalingName,
)
from knnviz.knn.model import FittedKNN
from knnviz.knn.nearest import Ranking
from knnviz.progress import ProgressCallback

type ClassWeights = tuple[ClassWeightName | None, ...]

# Both are ordered from simplest to most complex.
METRICS: tuple[MetricName, ...] = ("euclidean", "manhattan", "chebyshev", "cosine")
SCALINGS: tuple[ScalingName, ...] = ("none", "minmax", "standard")

_MAX_CONFUSION_COUNTS = 1_000_000  # in memory at once


@dataclass(frozen=True)
class SearchSpace:
    """What a search maximizes, and the values that it tries besides the fixed grid."""

    max_k: int
    scoring: ScoringName = "accuracy"  # ignored in regression
    class_weights: ClassWeights = (None,)


@dataclass(frozen=True)
class Candidate:
    feature_indices: FeatureSet
    hyperparameters: Hyperparameters
    k: int
    score: float  # leave-one-out on the rows that selected it, and therefore optimistic

    @property
    def loss(self) -> float:
        return self.score if self.hyperparameters.is_regression else -self.score

    @property
    def complexity(self) -> tuple[int, bool, int, int]:
        hyperparameters = self.hyperparameters
        return (
            len(self.feature_indices),
            hyperparameters.class_weight is not None,
            hyperparameters.weight_power,
            METRICS.index(hyperparameters.metric),
        )


def search_candidates(
    model: FittedKNN, space: SearchSpace, progress: ProgressCallback
) -> tuple[list[Candidate], list[Candidate]]:
    """Return all candidates, and the best one for each step of forward selection."""
    selection = FeatureSelector(model).select_feature_sets(lambda: progress(0))
    grid_trials = [
        (feature_set, hyperparameters)
        for feature_set in (*selection.proposals, tuple(range(len(model.features))))
        for hyperparameters in _iter_hyperparameter_grid(model, feature_set)
    ]
    # Each step is tried with only the metric and the scaling that forward selection uses.
    step_trials = [
        (
            step,
            replace(
                model.hyperparameters, scaling="standard" if _is_scalable(model, step) else "none"
            ),
        )
        for step in selection.path
    ]
    trials = dict.fromkeys([*grid_trials, *step_trials])
    candidates_by_trial = {}
    for trial_index, trial in enumerate(trials):
        progress(trial_index / len(trials))
        candidates_by_trial[trial] = evaluate_hyperparameters(model, *trial, space)
    selection_curve = [
        min(candidates_by_trial[trial], key=lambda candidate: candidate.loss)
        for trial in step_trials
    ]
    return list(chain.from_iterable(candidates_by_trial.values())), selection_curve


def evaluate_hyperparameters(
    model: FittedKNN,
    feature_indices: Sequence[int],
    hyperparameters: Hyperparameters,
    space: SearchSpace,
) -> list[Candidate]:
    """Return a candidate for each `weights` and `class_weight`, from one neighbour search."""
    row_indices = np.arange(len(model.points))
    variants = [
        replace(hyperparameters, weights=weights, class_weight=class_weight)
        for class_weight, weights in product(space.class_weights, CHOICES["weights"])
    ]
    # The last variant is weighted, so its search also returns the distances.
    trial_model = model.fit_subset(row_indices, feature_indices, variants[-1])
    aggregators = [
        VoteAggregator(model.targets, model.classes, variant, model.declared_classes)
        for variant in variants
    ]

    def predict_variants(ranking: Ranking) -> NDArray[Any]:
        return np.concatenate(
            [
                aggregator.choose_predictions(aggregator.count_votes(ranking))
                for aggregator in aggregators
            ]
        )

    predictions = trial_model.map_rankings(
        trial_model.points, min(space.max_k, len(row_indices) - 1), predict_variants, row_indices
    )
    curves = np.split(score_predictions(model, predictions, space.scoring), len(variants))
    candidates = []
    for variant, scores in zip(variants, curves, strict=True):
        k = select_best_k(scores, hyperparameters.is_regression)
        candidates.append(Candidate(tuple(feature_indices), variant, k, float(scores[k - 1])))
    return candidates


def select_simplest(
    candidates: list[Candidate], model: FittedKNN, scoring: ScoringName
) -> Candidate:
    """Return the simplest candidate within half a standard error of the best score."""
    best = min(candidates, key=lambda candidate: candidate.loss)
    is_regression = best.hyperparameters.is_regression
    variance = best.score**2 / 2 if is_regression else best.score * (1 - best.score)
    max_loss = best.loss + (variance / count_effective_rows(model, scoring)) ** 0.5 / 2
    return min(
        (candidate for candidate in candidates if candidate.loss <= max_loss),
        key=lambda candidate: (candidate.complexity, candidate.loss),
    )


def count_effective_rows(model: FittedKNN, scoring: ScoringName) -> float:
    """Return the row count at which an accuracy has about the standard error of `scoring`.

    A mean over classes is as uncertain as if each class had the harmonic mean of their sizes.
    """
    if scoring == "accuracy":
        return len(model.points)
    _, class_sizes = np.unique(model.targets, return_counts=True)
    return float(len(class_sizes) ** 2 / (1 / class_sizes).sum())


def score_predictions(
    model: FittedKNN, predictions: NDArray[Any], scoring: ScoringName
) -> FloatArray:
    """Return the score or RMSE of each row of `predictions`, which is (n, training rows)."""
    if model.hyperparameters.is_regression:
        return np.asarray(np.sqrt(((predictions - model.targets) ** 2).mean(axis=1)))
    if scoring == "accuracy":  # needs no confusion counts
        return np.asarray((predictions == model.targets).mean(axis=1))
    class_count = len(model.classes)
    batch_size = max(_MAX_CONFUSION_COUNTS // class_count**2, 1)
    batches = np.split(predictions, range(batch_size, len(predictions), batch_size))
    scores = [
        SCORERS[scoring](count_confusions(model.targets, batch, class_count)) for batch in batches
    ]
    # Equal means over classes must tie, although 0.6 + 0.7 and 0.5 + 0.8 differ as floats.
    return np.concatenate(scores).round(12)


def _is_scalable(model: FittedKNN, feature_set: FeatureSet) -> bool:
    """Whether the metric or the scaling can change a ranking on `feature_set`."""
    return len(feature_set) > 1 and not model.metric.categorical_mask[list(feature_set)].all()


def _iter_hyperparameter_grid(
    model: FittedKNN, feature_set: FeatureSet
) -> Iterator[Hyperparameters]:
    """Yield the metrics and scalings that are valid for `feature_set` and can differ on it."""
    categorical_mask = model.metric.categorical_mask[list(feature_set)]
    if not _is_scalable(model, feature_set):
        metrics, scalings = METRICS[:1], SCALINGS[:1]
    else:
        # Cosine, the last metric, needs numeric features.
        metrics, scalings = METRICS[:-1] if categorical_mask.any() else METRICS, SCALINGS
    for metric, scaling in product(metrics, scalings):
        yield replace(model.hyperparameters, metric=metric, scaling=scaling)
