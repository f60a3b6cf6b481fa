"""Evaluation of a model on labelled test rows, keeping each row's prediction at every k."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knnviz.analysis import scoring
from knnviz.analysis.curve import Curve, compute_curve
from knnviz.analysis.labelled_rows import sample_labelled_rows
from knnviz.analysis.predictor import Predictor
from knnviz.analysis.roc import RocCurve, Threshold, compute_roc_curve
from knnviz.analysis.second_file import QueryRows
from knnviz.analysis.splits import Split, select_test_sets
from knnviz.arrays import BoolArray, FloatArray, IntArray
from knnviz.errors import InputError
from knnviz.knn.model import FittedKNN
from knnviz.knn.nearest import Ranking
from knnviz.knn.vote import find_top_classes
from knnviz.messages import Message
from knnviz.numeric import find_unique_rows, sample_indices
from knnviz.progress import ProgressCallback, scale_progress
from knnviz.tables.dataset_builder import build_dataset
from knnviz.tables.spellings import find_class
from knnviz.tables.table import Table

# Vote shares are integer multiples of 1 / _SHARE_SCALE, so that rounding error cannot split a tie.
_SHARE_SCALE = 10**9

_TOO_FEW_ROWS = Message(
    "too_few_rows_to_hold_out",
    "There are too few rows to hold any out: a class needs at least two.",
)


@dataclass(frozen=True)
class ConfusionMatrix:
    k: int
    classes: tuple[str, ...]
    counts: IntArray  # (true class, predicted class)

    @cached_property
    def row_count(self) -> int:
        return int(self.counts.sum())

    @cached_property
    def error_count(self) -> int:
        return self.row_count - int(self.counts.trace())

    @property
    def recall(self) -> FloatArray:
        return scoring.compute_recall(self.counts)

    @property
    def precision(self) -> FloatArray:
        return scoring.compute_precision(self.counts)

    @property
    def f1(self) -> FloatArray:
        return scoring.compute_f1(self.counts)

    @property
    def balanced_accuracy(self) -> float:
        return float(scoring.compute_balanced_accuracy(self.counts))

    @property
    def macro_f1(self) -> float:
        return float(scoring.compute_macro_f1(self.counts))


@dataclass(frozen=True, eq=False)
class Evaluation:
    """The evaluated test rows, with their predictions at every k."""

    predictor: Predictor
    table: Table  # the predictor's table, or a second file
    positions: IntArray  # the test rows' indices in `table`
    classes: tuple[str, ...]  # the model's classes, then any that only the test rows have
    targets: NDArray[Any]  # the true class codes or values
    # The next four arrays are (k, test rows).
    predictions: NDArray[Any]
    vote_ties: BoolArray
    distance_ties: BoolArray  # whether neighbour k + 1 is as near as neighbour k
    scaled_shares: IntArray  # the predicted class's vote share × _SHARE_SCALE; 0 in regression
    usable_count: int  # test rows with a label and every feature, before any sampling
    unusable_count: int = 0
    split: Split | None = None  # None for a second file
    # These two are set if there is a single training set.
    training_predictor: Predictor | None = None
    training_curve: Curve | None = None
    fold_indices: IntArray | None = None  # each test row's fold, if there are several
    threshold: Threshold | None = None  # set if it replaces the majority vote in `predictions`
    training_overlap_count: int = 0  # test rows of a second file that are also training rows
    unseen_classes: tuple[str, ...] = ()  # classes of test rows that had no training row

    @cached_property
    def scores(self) -> FloatArray:
        """The accuracy or, in regression, the root mean squared error at each k."""
        return self._compute_scores(slice(None))

    @cached_property
    def fold_scores(self) -> FloatArray:
        """Like `scores`, but (folds, k). It has no rows unless `fold_indices` is set."""
        indices = np.zeros(0, int) if self.fold_indices is None else self.fold_indices
        scores = [self._compute_scores(np.equal(indices, fold)) for fold in np.unique(indices)]
        return np.reshape(scores, (len(scores), len(self.predictions)))

    def clamp_k(self, k: int) -> int:
        return min(k, len(self.predictions))

    def get_vote_shares(self, k: int, class_code: int | None = None) -> FloatArray:
        """Return each row's vote share for its prediction or, of two classes, for `class_code`."""
        shares = self.scaled_shares[k - 1]
        if class_code is not None:
            shares = np.where(self.predictions[k - 1] == class_code, shares, _SHARE_SCALE - shares)
        return shares / _SHARE_SCALE

    def get_positive_code(self, threshold: Threshold) -> int:
        """Of two classes, return the code of `threshold.positive_class`, or else 1."""
        return int(threshold.positive_class != self.classes[0])

    def compute_roc_curve(self, k: int, positive_code: int = 1) -> RocCurve | None:
        """Return None unless there are exactly two classes, and both have test rows."""
        if len(self.classes) != 2:
            return None
        shares = self.get_vote_shares(k, positive_code)
        return compute_roc_curve(self.targets == positive_code, shares)

    def apply_threshold(self, threshold: Threshold) -> Evaluation:
        """Return `self` if `threshold` has no `min_share`, or was set for other classes."""
        is_applicable = len(self.classes) == 2 and threshold.positive_class in self.classes
        if threshold.min_share is None or not is_applicable:
            return self
        code, shares = self.get_positive_code(threshold), self.scaled_shares
        shares = np.where(self.predictions == code, shares, _SHARE_SCALE - shares)
        is_positive = shares >= round(threshold.min_share * _SHARE_SCALE)
        return replace(
            self,
            predictions=np.where(is_positive, np.int16(code), np.int16(1 - code)),
            scaled_shares=np.where(is_positive, shares, _SHARE_SCALE - shares),
            vote_ties=np.zeros_like(self.vote_ties),
            threshold=threshold,
        )

    def compute_confusion_matrix(self, k: int, rows: BoolArray | None = None) -> ConfusionMatrix:
        """Count all test rows, or those that the mask `rows` selects."""
        selection = slice(None) if rows is None else rows
        targets, predictions = self.targets[selection], self.predictions[k - 1, selection]
        counts = scoring.count_confusions(targets, predictions, len(self.classes))
        return ConfusionMatrix(k, self.classes, counts)

    def compute_regression_errors(self, k: int) -> tuple[float, float]:
        """Return the root mean squared error and the mean absolute error."""
        residuals = self.predictions[k - 1] - self.targets
        return float(np.sqrt(np.mean(residuals**2))), float(np.abs(residuals).mean())

    def compute_r_squared(self, k: int) -> float | None:
        """Return the coefficient of determination, or None if the true values are all equal."""
        if not np.ptp(self.targets):
            return None
        return float(1 - (self.scores[k - 1] / self.targets.std()) ** 2)

    def _compute_scores(self, rows: BoolArray | slice) -> FloatArray:
        predictions, targets = self.predictions[:, rows], self.targets[rows]
        if self.classes:
            return (predictions == targets).mean(axis=1)
        return np.sqrt(((predictions - targets) ** 2).mean(axis=1))


def evaluate_predictor(
    predictor: Predictor,
    test_set: Split | QueryRows,
    max_k: int,
    seed: int = 0,
    max_rows: int | None = None,
    progress: ProgressCallback | None = None,
    requested_k: int = 1,
) -> Evaluation:
    """Evaluate on a split of the table or on a second file, sampling at most `max_rows` rows.

    `training_curve` runs to `max_k`, and the predictions to `max(max_k, requested_k)`. For a second
    file, `training_curve` is left unset: it is the whole table's curve, which the caller has.
    """
    prediction_max_k = max(max_k, requested_k)
    if isinstance(test_set, QueryRows):
        evaluation = _evaluate_rows(predictor, test_set, prediction_max_k, max_rows, progress)
        overlap_count = _count_training_overlap(evaluation, test_set)
        return replace(
            evaluation, training_predictor=predictor, training_overlap_count=overlap_count
        )
    if test_set.method == "leave-one-out":
        evaluation = _evaluate_leave_one_out(predictor, prediction_max_k, max_rows, progress)
        return replace(evaluation, split=test_set)

    folds, evaluations = select_test_sets(predictor, test_set, seed), []
    for fold_index, test_indices in enumerate(folds):
        fold_predictor, test_rows = split_train_test(predictor, test_indices)
        evaluation = _evaluate_rows(
            fold_predictor,
            test_rows,
            prediction_max_k,
            max_rows and max_rows // len(folds),
            scale_progress(progress, fold_index, len(folds)),
        )
        positions = predictor.dataset.voter_indices[test_indices[evaluation.positions]]
        evaluations.append(replace(evaluation, positions=positions))
    merged = replace(_merge_evaluations(predictor, evaluations), split=test_set)
    if len(folds) > 1 or len(fold_predictor.distinct_indices) < 2:
        return merged
    training_curve = compute_curve(fold_predictor, max_k, max_rows, progress=progress)
    return replace(merged, training_predictor=fold_predictor, training_curve=training_curve)


def split_train_test(predictor: Predictor, test_indices: IntArray) -> tuple[Predictor, QueryRows]:
    """Return a predictor fitted without `test_indices` and their duplicates, and the test rows.

    The scale and the fill values are also refitted, so that nothing leaks from the test rows.
    """
    if not len(test_indices):
        raise InputError.from_message(_TOO_FEW_ROWS)
    dataset, hyperparameters = predictor.dataset, predictor.hyperparameters
    original_indices = predictor.original_indices
    is_training = ~np.isin(original_indices, original_indices[test_indices])
    if not is_training.any():
        raise InputError("no_training_rows", "No row is left to train on. Hold out fewer rows.")
    training_table = dataset.table.select_rows(dataset.voter_indices[is_training])
    test_table = dataset.table.select_rows(dataset.voter_indices[test_indices])
    training_dataset = build_dataset(
        training_table, dataset.roles, hyperparameters.task, dataset.allows_missing
    )
    test_rows = QueryRows(test_table, {column.name: column for column in test_table.columns})
    return Predictor(training_dataset, hyperparameters), test_rows


def _evaluate_rows(
    predictor: Predictor,
    test_rows: QueryRows,
    max_k: int,
    max_rows: int | None,
    progress: ProgressCallback | None,
) -> Evaluation:
    sample = sample_labelled_rows(predictor, test_rows, max_rows)
    return Evaluation(
        predictor,
        test_rows.table,
        sample.row_indices,
        sample.classes,
        sample.targets,
        *_predict_with_ties(predictor.model, sample.points, max_k, None, progress),
        usable_count=sample.usable_count,
        unusable_count=sample.unusable_count,
        unseen_classes=sample.classes[len(predictor.dataset.classes) :],
    )


def _evaluate_leave_one_out(
    predictor: Predictor, max_k: int, max_rows: int | None, progress: ProgressCallback | None
) -> Evaluation:
    dataset, model = predictor.dataset, predictor.deduplicated_model
    usable_indices = np.flatnonzero(model.metric.can_leave_out(model.points))
    row_count = len(usable_indices)
    if row_count < 2:
        raise InputError.from_message(_TOO_FEW_ROWS)
    indices = usable_indices[sample_indices(row_count, max_rows or row_count)]
    singleton_codes = np.flatnonzero(np.bincount(model.targets) == 1) if dataset.classes else ()
    return Evaluation(
        predictor,
        dataset.table,
        dataset.voter_indices[predictor.distinct_indices[indices]],
        dataset.classes,
        model.targets[indices],
        *_predict_with_ties(model, model.points[indices], max_k, indices, progress),
        usable_count=row_count,
        unusable_count=len(model.points) - row_count,
        unseen_classes=tuple(dataset.classes[code] for code in singleton_codes),
    )


def _predict_with_ties(
    model: FittedKNN,
    queries: FloatArray,
    max_k: int,
    excluded_rows: IntArray | None,
    progress: ProgressCallback | None,
) -> tuple[NDArray[Any], BoolArray, BoolArray, IntArray]:
    """Return the predictions, vote ties, distance ties and scaled shares, each (k, queries)."""
    voter_count = len(model.points) - (excluded_rows is not None)
    max_k, is_regression = min(max_k, voter_count), model.hyperparameters.is_regression

    def summarize_ranking(ranking: Ranking) -> NDArray[Any]:
        totals = model.aggregator.count_votes(ranking)[:max_k]
        distance_ties = np.zeros((max_k, totals.shape[2]), bool)
        distance_ties[: len(ranking.is_tied) - 1] = ranking.is_tied[1:]
        predictions = model.aggregator.choose_predictions(totals)
        if is_regression:
            return np.concatenate([predictions, distance_ties])
        vote_ties = find_top_classes(totals).sum(axis=1) > 1
        shares = np.rint(totals.max(axis=1) / totals.sum(axis=1) * _SHARE_SCALE)
        blocks = [predictions, distance_ties, vote_ties, shares]
        return np.concatenate(blocks, dtype=np.int32, casting="unsafe")

    # One extra neighbour shows whether there is a distance tie at `max_k`.
    neighbour_count = min(max_k + 1, voter_count)
    stack = model.map_rankings(queries, neighbour_count, summarize_ranking, excluded_rows, progress)
    # Each result is a copy, so that it does not keep `stack` in memory.
    blocks = stack.reshape(-1, max_k, len(queries))
    if is_regression:
        zeros = np.zeros(blocks[0].shape, np.int8)
        return blocks[0].copy(), zeros > 0, blocks[1] > 0, zeros
    return blocks[0].astype(np.int16), blocks[2] > 0, blocks[1] > 0, blocks[3].copy()


def _merge_evaluations(predictor: Predictor, folds: list[Evaluation]) -> Evaluation:
    """Concatenate the rows of `folds` in table order, with the class codes of `predictor`."""
    dataset, max_k = predictor.dataset, min(len(fold.predictions) for fold in folds)
    row_order = np.argsort(np.concatenate([fold.positions for fold in folds]))

    def convert_codes(fold: Evaluation, values: NDArray[Any]) -> NDArray[Any]:
        """A fold whose training rows lack a class numbers the classes differently."""
        if not dataset.classes:
            return values
        codes = [find_class(name, dataset.classes) for name in fold.classes]
        return np.array(codes, np.int16)[values]

    def merge_rows(arrays: list[NDArray[Any]]) -> NDArray[Any]:
        return np.concatenate(arrays, axis=-1)[..., row_order]

    fold_indices = [np.full(len(fold.positions), index) for index, fold in enumerate(folds)]
    return Evaluation(
        predictor=predictor,
        table=dataset.table,
        positions=merge_rows([fold.positions for fold in folds]),
        classes=dataset.classes,
        targets=merge_rows([convert_codes(fold, fold.targets) for fold in folds]),
        predictions=merge_rows([convert_codes(fold, fold.predictions[:max_k]) for fold in folds]),
        vote_ties=merge_rows([fold.vote_ties[:max_k] for fold in folds]),
        distance_ties=merge_rows([fold.distance_ties[:max_k] for fold in folds]),
        scaled_shares=merge_rows([fold.scaled_shares[:max_k] for fold in folds]),
        fold_indices=merge_rows(fold_indices) if len(folds) > 1 else None,
        usable_count=sum(fold.usable_count for fold in folds),
        unusable_count=sum(fold.unusable_count for fold in folds),
        unseen_classes=tuple(name for fold in folds for name in fold.unseen_classes),
    )


def _count_training_overlap(evaluation: Evaluation, test_rows: QueryRows) -> int:
    """Count the evaluated rows whose features and target equal those of a training row."""
    dataset = evaluation.predictor.dataset
    queries = test_rows.encode_queries(dataset)[evaluation.positions]
    training = np.column_stack([dataset.points, dataset.targets])
    test = np.column_stack([queries, evaluation.targets])
    first_indices, inverse = find_unique_rows(np.vstack([training, test]))
    return int((first_indices[inverse[len(training) :]] < len(training)).sum())
