"""A model fitted to a dataset, and the result of one query."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from knnviz.analysis.duplicates import find_original_indices
from knnviz.arrays import FloatArray, IntArray
from knnviz.errors import InputError
from knnviz.knn.hyperparameters import Hyperparameters
from knnviz.knn.model import FittedKNN
from knnviz.knn.predictions import PredictionsByK
from knnviz.tables.dataset import Dataset


class Predictor:
    def __init__(self, dataset: Dataset, hyperparameters: Hyperparameters) -> None:
        self.dataset = dataset
        self.model = _fit_model(dataset, hyperparameters)
        self.hyperparameters = self.model.hyperparameters  # with `scaling="auto"` resolved

    @cached_property
    def alternative_scaling_model(self) -> FittedKNN | None:
        """The unscaled model if this one is scaled, and vice versa, as a course may use either.

        None if this model is unscaled and scaling does not apply to its metric or features.
        """
        if self.hyperparameters.scaling != "none":
            return _fit_model(self.dataset, replace(self.hyperparameters, scaling="none"))
        metric = self.model.metric
        has_several_scales = len(metric.features) > 1 and not metric.categorical_mask.all()
        if not (metric.is_scale_sensitive and has_several_scales):
            return None
        return _fit_model(self.dataset, replace(self.hyperparameters, scaling="minmax"))

    @cached_property
    def original_indices(self) -> IntArray:
        return find_original_indices(self.dataset)

    @cached_property
    def distinct_indices(self) -> IntArray:
        """The training rows that do not duplicate an earlier row."""
        return np.flatnonzero(self.original_indices == np.arange(len(self.original_indices)))

    @property
    def duplicate_count(self) -> int:
        return len(self.original_indices) - len(self.distinct_indices)

    @cached_property
    def deduplicated_model(self) -> FittedKNN:
        """The model for leave-one-out scores, in which a duplicate would leak its row's label."""
        if not self.duplicate_count:
            return self.model
        feature_indices = range(len(self.model.features))
        return self.model.fit_subset(self.distinct_indices, feature_indices, self.hyperparameters)

    def run_query(self, values: FloatArray, max_k: int, excluded_index: int | None = None) -> Query:
        """Predict `values` for each k up to `max_k`, capped at the number of rows that can vote."""
        if excluded_index is not None and len(self.model.points) == 1:
            raise InputError(
                "no_voters", "The only row is the query itself, so no row is left to vote."
            )
        predictions = self.model.explain_by_k(values, max_k, excluded_index)
        return Query(self, values, excluded_index, predictions)


@dataclass(frozen=True, eq=False)
class Query:
    predictor: Predictor
    values: FloatArray  # (features,)
    excluded_index: int | None  # the training row that is the query, and so does not vote
    predictions: PredictionsByK

    @cached_property
    def alternative_scaling_predictions(self) -> PredictionsByK | None:
        model = self.predictor.alternative_scaling_model
        if model is None:
            return None
        try:
            return model.explain_by_k(self.values, self.predictions.max_k, self.excluded_index)
        except InputError:
            return None  # the query's distances overflow only when scaled


def _fit_model(dataset: Dataset, hyperparameters: Hyperparameters) -> FittedKNN:
    declared_classes = dataset.table[dataset.roles.label].schema.declared_categories
    return FittedKNN(
        dataset.points,
        dataset.features,
        dataset.targets,
        dataset.classes,
        hyperparameters,
        declared_classes,
    )
