"""One training set with its test rows, as the explorer shows them."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from knnviz.analysis.evaluation import split_train_test
from knnviz.analysis.labelled_rows import LabelledSample, sample_labelled_rows
from knnviz.analysis.predictor import Predictor
from knnviz.analysis.second_file import QueryRows
from knnviz.analysis.splits import Split, select_test_sets
from knnviz.arrays import IntArray
from knnviz.messages import translate
from knnviz.numeric import sample_indices
from knnviz.progress import ProgressCallback
from knnviz.tables.dataset import Dataset

MAX_SAMPLE_ROWS = 2_000  # bounds the time to predict them at every k
# More markers would hide the training rows, and marking their errors would slow down a step of k.
MAX_DRAWN_ROWS = 500


@dataclass(frozen=True, eq=False)
class HoldoutSample(LabelledSample):
    """Up to `MAX_SAMPLE_ROWS` usable test rows, with their names."""

    names: list[str]
    row_numbers: IntArray  # in the table or in the test file

    @property
    def is_partial(self) -> bool:
        return len(self.points) < self.usable_count

    @property
    def drawn_indices(self) -> IntArray:
        return sample_indices(len(self.points), MAX_DRAWN_ROWS)

    @classmethod
    def from_rows(cls, predictor: Predictor, rows: QueryRows, is_from_table: bool) -> Self:
        dataset = predictor.dataset
        sample = sample_labelled_rows(predictor, rows, MAX_SAMPLE_ROWS)
        row_numbers = rows.table.row_numbers[sample.row_indices]
        if is_from_table:
            names = dataset.get_row_names(dataset.table.row_numbers.searchsorted(row_numbers))
        else:
            names = [translate("row {number}", number=number) for number in row_numbers.tolist()]
        return cls(**vars(sample), names=names, row_numbers=row_numbers)


@dataclass(frozen=True, eq=False)
class Holdout:
    # Fitted to the training rows only. Its `dataset.table` is still the whole table.
    predictor: Predictor
    split: Split | None  # None for a test file
    sample: HoldoutSample | None  # None for leave-one-out, which tests every training row
    test_row_indices: IntArray  # into the table; empty for a test file and for leave-one-out
    fold_index: int = 0
    fold_count: int = 1
    duplicate_count: int = 0  # rows that neither train nor are tested

    def predict_sample(self, max_k: int, progress: ProgressCallback | None = None) -> NDArray[Any]:
        """Return class codes or values, (k, rows), for k up to `max_k` or the training size."""
        assert self.sample is not None
        model = self.predictor.model
        k_values = range(1, min(max_k, len(model.points)) + 1)
        return model.predict_by_k(self.sample.points, k_values, progress=progress)


def build_file_holdout(predictor: Predictor, test_rows: QueryRows) -> Holdout:
    sample = HoldoutSample.from_rows(predictor, test_rows, is_from_table=False)
    return Holdout(predictor, None, sample, np.empty(0, np.intp))


def build_split_holdout(predictor: Predictor, split: Split, seed: int, fold_index: int) -> Holdout:
    """Hold out one test set of `split`. `fold_index` is clamped to the number of test sets."""
    dataset, hyperparameters = predictor.dataset, predictor.hyperparameters
    if split.method == "leave-one-out":
        return _build_leave_one_out_holdout(predictor, split)
    test_sets = select_test_sets(predictor, split, seed)
    fold_index = min(fold_index, len(test_sets) - 1)
    test_indices = test_sets[fold_index]
    fold_predictor, test_rows = split_train_test(predictor, test_indices)
    training_predictor = Predictor(_with_table_of(fold_predictor.dataset, dataset), hyperparameters)
    return Holdout(
        training_predictor,
        split,
        HoldoutSample.from_rows(training_predictor, test_rows, is_from_table=True),
        dataset.voter_indices[test_indices],
        fold_index,
        len(test_sets),
        len(dataset.points) - len(test_indices) - len(training_predictor.dataset.points),
    )


def assign_folds(predictor: Predictor, split: Split, seed: int) -> IntArray:
    """Return the index of each voter's fold. `split.method` must be `folds`."""
    fold_indices = np.zeros(len(predictor.dataset.points), np.intp)
    for fold_index, test_indices in enumerate(select_test_sets(predictor, split, seed)):
        fold_indices[test_indices] = fold_index
    return fold_indices


def _build_leave_one_out_holdout(predictor: Predictor, split: Split) -> Holdout:
    """Drop duplicates, as the evaluation does: each would vote for its original's label."""
    dataset, indices = predictor.dataset, predictor.distinct_indices
    duplicate_count = predictor.duplicate_count
    if duplicate_count:
        dataset = replace(
            dataset,
            points=dataset.points[indices],
            targets=dataset.targets[indices],
            voter_indices=dataset.voter_indices[indices],
        )
        predictor = Predictor(dataset, predictor.hyperparameters)
    return Holdout(predictor, split, None, indices[:0], duplicate_count=duplicate_count)


def _with_table_of(subset: Dataset, dataset: Dataset) -> Dataset:
    """Return `subset` with row indices into `dataset.table`, from which its rows were selected."""
    row_indices = dataset.table.row_numbers.searchsorted(subset.table.row_numbers)
    return replace(
        subset,
        table=dataset.table,
        voter_indices=row_indices[subset.voter_indices],
        incomplete_indices=dataset.incomplete_indices,
        unlabelled_indices=dataset.unlabelled_indices,
    )
