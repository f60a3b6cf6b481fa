"""Selection of the rows that an evaluation holds out."""

# The argument parser imports `SPLIT_METHODS`, and `--help` must not load NumPy.
__lazy_modules__ = ["numpy", "knnviz.analysis.predictor", "knnviz.arrays"]

from dataclasses import dataclass

import numpy as np

from knnviz.analysis.predictor import Predictor
from knnviz.arrays import IntArray
from knnviz.errors import InputError

SPLIT_METHODS = ("random", "first", "last", "folds", "leave-one-out")
MAX_FOLDS = 20


@dataclass(frozen=True)
class Split:
    """How to divide a table into training and test rows. The field names are stored in links."""

    method: str = "random"
    part: float = 0.25  # the fraction of rows that `random`, `first` and `last` hold out
    folds: int = 5

    def __post_init__(self) -> None:
        if self.method not in SPLIT_METHODS:
            raise InputError(
                "invalid_split_method",
                "The split must be one of {methods}; got {method!r}.",
                methods=", ".join(SPLIT_METHODS),
                method=self.method,
            )
        if not 0 < self.part < 1:
            raise InputError(
                "invalid_held_out_fraction",
                "The held-out fraction must be above 0 and below 1; got {fraction:g}.",
                fraction=self.part,
            )
        if type(self.folds) is not int or not 2 <= self.folds <= MAX_FOLDS:
            raise InputError(
                "invalid_fold_count",
                "The number of folds must be an integer from 2 to {max_count}; got {fold_count!r}.",
                max_count=MAX_FOLDS,
                fold_count=self.folds,
            )


def select_test_sets(predictor: Predictor, split: Split, seed: int) -> list[IntArray]:
    """Return the row indices of each test set: one for each fold, or else a single one.

    The `random` and `folds` methods keep duplicates in the same set as their original.
    """
    dataset, original_indices = predictor.dataset, predictor.original_indices
    if split.method in ("first", "last"):
        row_count = len(original_indices)
        test_count = min(max(int(row_count * split.part + 0.5), 1), row_count - 1)
        start = 0 if split.method == "first" else row_count - test_count
        return [np.arange(start, start + test_count)]
    distinct_indices = predictor.distinct_indices
    if dataset.classes:
        class_codes = dataset.targets[distinct_indices]
    else:
        class_codes = np.zeros(len(distinct_indices), int)
    if split.method == "folds":
        test_sets = make_stratified_folds(class_codes, split.folds, seed)
    else:
        test_sets = [sample_stratified_indices(class_codes, split.part, seed)]
    return [
        np.flatnonzero(np.isin(original_indices, distinct_indices[test_set]))
        for test_set in test_sets
    ]


def sample_stratified_indices(class_codes: IntArray, fraction: float, seed: int) -> IntArray:
    """Return a sorted random `fraction` of each class, leaving it at least one training row."""
    class_boundaries = np.bincount(class_codes).cumsum()[:-1]
    samples = [
        indices[: min(int(len(indices) * fraction + 0.5), len(indices) - 1)]
        for indices in np.split(_shuffle_within_classes(class_codes, seed), class_boundaries)
    ]
    return np.sort(np.concatenate(samples))


def make_stratified_folds(class_codes: IntArray, fold_count: int, seed: int) -> list[IntArray]:
    """Assign the shuffled rows of each class to the folds round-robin. No fold is empty."""
    indices = _shuffle_within_classes(class_codes, seed)
    return [np.sort(indices[fold::fold_count]) for fold in range(min(fold_count, len(indices)))]


def _shuffle_within_classes(class_codes: IntArray, seed: int) -> IntArray:
    """Return all row indices, sorted by class and in random order within each class."""
    shuffled = np.random.default_rng(seed).permutation(len(class_codes))
    return shuffled[np.argsort(class_codes[shuffled], kind="stable")]
