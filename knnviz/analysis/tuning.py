"""The best model of a table: `model_search`, scored by nested cross-validation."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knnviz.analysis.curve import compute_baseline
from knnviz.analysis.model_search import (
    Candidate,
    ClassWeights,
    SearchSpace,
    count_effective_rows,
    score_predictions,
    search_candidates,
    select_simplest,
)
from knnviz.analysis.predictor import Predictor
from knnviz.analysis.scoring import SCORERS, ScoringName, compute_recall, count_confusions
from knnviz.analysis.splits import make_stratified_folds
from knnviz.arrays import FloatArray
from knnviz.errors import InputError
from knnviz.knn.hyperparameters import Hyperparameters
from knnviz.knn.model import FittedKNN
from knnviz.numeric import sample_indices
from knnviz.progress import ProgressCallback, scale_progress
from knnviz.tables.dataset import Dataset
from knnviz.tables.dataset_builder import build_dataset
from knnviz.tables.inference.data_warnings import find_data_warnings
from knnviz.tables.roles import Roles
from knnviz.tables.table import Table

FOLD_COUNT = 5
DEFAULT_K = 3
MIN_ROWS = 10

_MAX_ROWS = 2_000
_MAX_DIFFERENCES = 2e8  # rows² × features
_MAX_IMPORTANCE_FEATURES = 50


@dataclass(frozen=True)
class LeakCheck:
    names: tuple[str, ...]  # the features that are suspected of leaking the label
    score: float | None  # of the search without them; None if there is no other feature


@dataclass(frozen=True)
class TuningResult:
    """Stored work contains these fields, so a new one needs a default."""

    feature_names: tuple[str, ...]  # all features of the dataset
    best: Candidate
    ranking: list[Candidate]  # best score first
    feature_importance: dict[str, float]  # each feature's improvement to the score of `best`
    # The next three are cross-validated values of `scoring`, or root mean squared errors.
    score: float
    default_score: float
    baseline_score: float
    evaluated_count: int
    row_count: int  # above `evaluated_count` if the rows were sampled
    duplicate_count: int
    incomplete_count: int  # rows excluded for a missing value in any feature
    scoring: ScoringName = "accuracy"  # ignored in regression
    # The next three describe the cross-validated predictions, and are empty in regression.
    accuracy: float | None = None
    recall_by_class: dict[str, float] = field(default_factory=dict)
    effective_count: float | None = None  # see `count_effective_rows`
    selection_curve: list[Candidate] = field(default_factory=list)  # one for each forward step
    leak_check: LeakCheck | None = None

    def get_feature_names(self, candidate: Candidate) -> list[str]:
        return [self.feature_names[index] for index in candidate.feature_indices]


def build_search_predictor(
    table: Table, roles: Roles, hyperparameters: Hyperparameters
) -> Predictor:
    """Return the predictor from which a search among `roles.features` starts."""
    features = set(roles.features)
    roles = replace(roles, features=tuple(name for name in table.names if name in features))
    dataset = build_dataset(table, roles, hyperparameters.task)
    return Predictor(dataset, replace(hyperparameters, metric="euclidean"))


def tune_model(
    predictor: Predictor,
    max_k: int = 50,
    progress: ProgressCallback | None = None,
    scoring: ScoringName | None = None,
    class_weights: ClassWeights | None = None,
) -> TuningResult:
    """Search a sample of the deduplicated rows, and cross-validate the search itself.

    `scoring` defaults to accuracy, and must be None in regression. `class_weights` are the values
    of `class_weight` to try: by default None and, unless the score is accuracy, "balanced".
    """
    if scoring and predictor.hyperparameters.is_regression:
        raise InputError(
            "scoring_needs_classes",
            "The score {scoring} needs classes, but {label:quoted} is predicted by regression, "
            "which minimizes the root mean squared error. Omit the score, or set the task to "
            "classification.",
            scoring=scoring,
            label=predictor.dataset.roles.label,
        )
    scoring = scoring or "accuracy"
    default_class_weights: ClassWeights = (None,) if scoring == "accuracy" else (None, "balanced")
    space = SearchSpace(max_k, scoring, class_weights or default_class_weights)
    dataset, full_model = predictor.dataset, predictor.deduplicated_model
    feature_names, row_count = dataset.roles.features, len(full_model.points)
    if row_count < MIN_ROWS:
        raise InputError(
            "too_few_rows_to_tune",
            "Finding the best model needs at least {min_count} rows, some to select it and some "
            "to evaluate it; this table has {row_count}, excluding incomplete and duplicate rows.",
            min_count=MIN_ROWS,
            row_count=row_count,
        )
    max_rows = min(_MAX_ROWS, int((_MAX_DIFFERENCES / len(feature_names)) ** 0.5))
    model = full_model.fit_subset(
        sample_indices(row_count, max_rows),
        range(len(feature_names)),
        replace(
            full_model.hyperparameters,
            metric="euclidean",
            p=2,
            weights="uniform",
            scaling="auto",
            class_weight=None,
        ),
    )
    leak_names = _find_leak_names(dataset)
    stage_count = 2 if leak_names else 1
    search_progress = scale_progress(progress, 0, stage_count)
    # One step for each fold, one for the final search, and one for the feature importance.
    step_progress = [
        scale_progress(search_progress, index, FOLD_COUNT + 2) for index in range(FOLD_COUNT + 2)
    ]
    predictions = _run_cross_validation(model, space, step_progress[:FOLD_COUNT])
    score, default_score, baseline_score = score_predictions(model, predictions, scoring).tolist()
    candidates, selection_curve = search_candidates(model, space, step_progress[-2])
    best = select_simplest(candidates, model, scoring)
    importance = _compute_feature_importance(model, best, scoring, step_progress[-1])
    leak_check = None
    if leak_names:
        leak_check = _check_leak(model, space, leak_names, scale_progress(progress, 1, stage_count))
    result = TuningResult(
        feature_names=feature_names,
        best=best,
        ranking=sorted(candidates, key=lambda candidate: (candidate.loss, candidate.complexity)),
        feature_importance={
            feature_names[index]: importance[index]
            for index in sorted(importance, key=lambda index: -importance[index])
        },
        score=score,
        default_score=default_score,
        baseline_score=baseline_score,
        evaluated_count=len(model.points),
        row_count=row_count,
        duplicate_count=predictor.duplicate_count,
        incomplete_count=0 if dataset.roles.fill else len(dataset.incomplete_indices),
        scoring=scoring,
        selection_curve=selection_curve,
        leak_check=leak_check,
    )
    if model.hyperparameters.is_regression:
        return result
    counts = count_confusions(model.targets, predictions[0], len(model.classes))
    recalls = zip(dataset.classes, compute_recall(counts).tolist(), strict=True)
    return replace(
        result,
        accuracy=float(SCORERS["accuracy"](counts)),
        recall_by_class={name: recall for name, recall in recalls if not np.isnan(recall)},
        effective_count=count_effective_rows(model, scoring),
    )


def _find_leak_names(dataset: Dataset) -> tuple[str, ...]:
    """Return the features that the import warnings suspect of leaking the label."""
    for warning in find_data_warnings(dataset.table, dataset.roles):
        if warning.code == "label_leaked":
            return tuple(warning.params["names"])
    return ()


def _check_leak(
    model: FittedKNN, space: SearchSpace, leak_names: tuple[str, ...], progress: ProgressCallback
) -> LeakCheck:
    """Cross-validate the search without `leak_names`, on the same rows and folds."""
    indices = [
        index for index, feature in enumerate(model.features) if feature.name not in leak_names
    ]
    if not indices:
        return LeakCheck(leak_names, None)
    hyperparameters = replace(model.hyperparameters, scaling="auto")
    reduced_model = model.fit_subset(np.arange(len(model.points)), indices, hyperparameters)
    fold_progress = [scale_progress(progress, index, FOLD_COUNT) for index in range(FOLD_COUNT)]
    predictions = _run_cross_validation(reduced_model, space, fold_progress)
    return LeakCheck(leak_names, float(score_predictions(model, predictions, space.scoring)[0]))


def _run_cross_validation(
    model: FittedKNN, space: SearchSpace, fold_progress: Sequence[ProgressCallback]
) -> NDArray[Any]:
    """Return the predictions of the tuned model, the default model and the baseline, (3, rows).

    The whole search is repeated without each fold, and its best candidate predicts that fold.
    """
    row_indices, is_regression = np.arange(len(model.points)), model.hyperparameters.is_regression
    class_codes = np.zeros_like(row_indices) if is_regression else model.targets
    predictions = np.empty((3, len(row_indices)), float if is_regression else np.intp)
    tuned, default, baseline = predictions
    for fold_index, fold in enumerate(make_stratified_folds(class_codes, FOLD_COUNT, seed=0)):
        training_indices, queries = np.delete(row_indices, fold), model.points[fold]
        default_model = model.fit_subset(
            training_indices, range(len(model.features)), model.hyperparameters
        )
        candidates, _ = search_candidates(default_model, space, fold_progress[fold_index])
        best = select_simplest(candidates, default_model, space.scoring)
        tuned_model = model.fit_subset(training_indices, best.feature_indices, best.hyperparameters)
        tuned[fold] = _predict_at_k(tuned_model, queries.take(best.feature_indices, axis=1), best.k)
        default[fold] = _predict_at_k(default_model, queries, DEFAULT_K)
        targets = default_model.targets
        baseline[fold] = targets.mean() if is_regression else np.bincount(targets).argmax()
    return predictions


def _compute_feature_importance(
    model: FittedKNN, best: Candidate, scoring: ScoringName, progress: ProgressCallback
) -> dict[int, float]:
    """Return, by feature index, how much lower the loss of `best` is with it than without it.

    Above `_MAX_IMPORTANCE_FEATURES`, only the features of `best` are scored, or else none.
    """
    row_indices = np.arange(len(model.points))
    feature_indices: Sequence[int] = range(len(model.features))
    if len(feature_indices) > _MAX_IMPORTANCE_FEATURES:
        feature_indices = best.feature_indices
    if len(feature_indices) > _MAX_IMPORTANCE_FEATURES:
        return {}
    importance = {}
    for completed_count, index in enumerate(feature_indices):
        progress(completed_count / len(feature_indices))
        if best.hyperparameters.metric == "cosine" and model.metric.categorical_mask[index]:
            continue
        if toggled_set := sorted(set(best.feature_indices) ^ {index}):
            toggled_model = model.fit_subset(row_indices, toggled_set, best.hyperparameters)
            k_values = range(best.k, best.k + 1)
            predictions = toggled_model.predict_by_k(toggled_model.points, k_values, row_indices)
            score = score_predictions(model, predictions, scoring)[0]
        elif model.hyperparameters.is_regression:
            # With no feature, all rows are equidistant, and the vote equals the baseline.
            score = compute_baseline(model)
        else:
            predictions = np.full((1, len(row_indices)), np.bincount(model.targets).argmax())
            score = score_predictions(model, predictions, scoring)[0]
        loss_change = replace(best, score=float(score)).loss - best.loss
        # Adding 0.0 normalizes -0.0.
        importance[index] = (loss_change if index in best.feature_indices else -loss_change) + 0.0
    return importance


def _predict_at_k(model: FittedKNN, queries: FloatArray, k: int) -> NDArray[Any]:
    return np.asarray(model.predict_by_k(queries, range(k, k + 1))[0])
