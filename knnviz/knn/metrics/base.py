"""The interface of a distance metric. In every method, the features are the last axis."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Self

import numpy as np

from knnviz.arrays import BoolArray, FloatArray
from knnviz.errors import InputError
from knnviz.features import Feature
from knnviz.formatting import quote_text
from knnviz.knn.hyperparameters import Hyperparameters
from knnviz.knn.scaling import Scale, fit_scale
from knnviz.messages import Message


class Metric(ABC):
    title: str
    description = ""  # a sentence that introduces the calculation steps
    is_scale_sensitive = False  # whether the scaling `auto` may scale the features
    supports_scaling = True
    allows_missing = False  # whether rows and queries may contain NaN
    has_outline = False  # whether `compute_outline` is implemented
    is_homogeneous = True  # whether twice the radius gives an outline of twice the size

    def __init__(self, features: Sequence[Feature], scale: Scale, p: float) -> None:
        if scale.name != "none" and not self.supports_scaling:
            raise InputError(
                "metric_scaling_unsupported",
                "{metric} distance counts matches and ignores the size of a difference, so there "
                "is nothing to scale. Set scaling to none or auto; got {scaling}.",
                metric=Message.from_constant("metric_title", self.title),
                scaling=scale.name,
            )
        self.features, self.scale, self.p = features, scale, float(p)
        self.categorical_mask = np.array([feature.is_categorical for feature in features])
        self.is_scaled = bool((scale.divisors != 1).any())

    @classmethod
    def fit_points(
        cls, points: FloatArray, features: Sequence[Feature], hyperparameters: Hyperparameters
    ) -> Self:
        """Return the metric of the training `points`. The scaling must not be `auto`."""
        scale = fit_scale(hyperparameters.scaling, points, features)
        return cls(features, scale, hyperparameters.p)

    @property
    def divisors(self) -> FloatArray:
        """For each numeric feature, the difference that counts as 1."""
        return self.scale.divisors

    def prepare_points(self, points: FloatArray) -> FloatArray:
        """Preprocess rows or queries, once, for `compute_distances`."""
        return points

    @abstractmethod
    def compute_distances(self, points: FloatArray, query: FloatArray) -> FloatArray:
        """Both arguments come from `prepare_points`, and are broadcast against each other."""

    @abstractmethod
    def format_steps(self, point: FloatArray, query: FloatArray) -> list[str]:
        """Return the calculation steps for one row as formulas, without the final result."""

    def compute_outline(
        self, centre: FloatArray, radius: float, feature_indices: Sequence[int]
    ) -> FloatArray | None:
        """Return the polygon, (vertices, 2), at `radius` from `centre` in two features' plane."""
        return None

    def compute_contributions(self, points: FloatArray, query: FloatArray) -> FloatArray | None:
        """Return each feature's fraction of each distance, or None if it does not decompose."""
        return None

    def can_measure(self, queries: FloatArray) -> BoolArray:
        """Return whether each of the unprepared `queries` has a distance from a training row."""
        return np.asarray(~np.isnan(queries).any(axis=1))

    def can_leave_out(self, points: FloatArray) -> BoolArray:
        """Return whether each of the training `points` has a distance from another of them."""
        return np.ones(len(points), bool)

    def count_comparable_rows(self, points: FloatArray, query: FloatArray) -> int:
        """Return how many of the unprepared `points` have a distance from `query`."""
        return len(points)

    def _format_feature(self, index: int) -> str:
        return quote_text(self.features[index].name) if self.features[index].name else str(index)


def sum_squares(values: FloatArray) -> FloatArray:
    return np.einsum("...i,...i->...", values, values)


def normalize_by_maximum(values: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return each vector divided by its largest absolute value, and those maxima."""
    maxima = np.abs(values).max(axis=-1)
    return values / np.where(maxima > 0, maxima, 1)[..., np.newaxis], maxima
