"""Gower's distance, the only metric that accepts missing values."""

import math
from collections.abc import Sequence
from typing import Self

import numpy as np

from knnviz.arrays import BoolArray, FloatArray
from knnviz.errors import InputError
from knnviz.features import Feature
from knnviz.formatting import format_number
from knnviz.i18n import mark_translatable
from knnviz.knn.hyperparameters import Hyperparameters
from knnviz.knn.metrics.base import Metric
from knnviz.knn.metrics.formulas import (
    format_comparison,
    format_difference,
    join_terms,
)
from knnviz.knn.scaling import fit_scale
from knnviz.numeric import encode_missing_values

# The Gower distance of two rows that share no feature. It is finite, so that such rows are sorted
# and searched like any others, but they never vote.
UNDEFINED_DISTANCE = 1e300


class Gower(Metric):
    """The mean, over the features that both rows have, of |difference| / range, or of 0 or 1."""

    title = mark_translatable("Gower")
    description = mark_translatable(
        "The distance is the mean over the features that both have. A number's difference is "
        "divided by its column's range, and a category differs by 0 (=) or 1 (≠)."
    )
    allows_missing = True
    _MAX_TERM = 1e290  # keeps every distance below `UNDEFINED_DISTANCE`

    def __init__(self, features: Sequence[Feature], points: FloatArray) -> None:
        # Dividing by the range cancels any scaling, so none is applied.
        super().__init__(features, fit_scale("none", points, features), p=1)
        self._value_counts = np.count_nonzero(~np.isnan(points), axis=0)
        self._minima = np.fmin.reduce(points, axis=0)
        ranges = np.fmax.reduce(points, axis=0) - self._minima
        # An infinite divisor makes every difference in a constant column 0.
        self._divisors = np.where(self.categorical_mask, 1, np.where(ranges > 0, ranges, np.inf))

    @classmethod
    def fit_points(
        cls, points: FloatArray, features: Sequence[Feature], hyperparameters: Hyperparameters
    ) -> Self:
        return cls(features, points)

    @property
    def divisors(self) -> FloatArray:
        return self._divisors

    def prepare_points(self, points: FloatArray) -> FloatArray:
        if (np.abs(points - self._minima) / self._MAX_TERM > self._divisors).any():
            raise InputError(
                "gower_query_overflow",
                "A query is too far outside a column's range: its Gower distance overflows.",
            )
        return encode_missing_values(points)

    def compute_distances(self, points: FloatArray, query: FloatArray) -> FloatArray:
        terms, is_shared = self._compute_terms(points, query)
        sums, counts = np.einsum("...i->...", terms), np.einsum("...i->...", is_shared)
        return np.where(counts > 0, sums / np.maximum(counts, 1), UNDEFINED_DISTANCE)

    def compute_contributions(self, points: FloatArray, query: FloatArray) -> FloatArray:
        terms, _ = self._compute_terms(self.prepare_points(points), self.prepare_points(query))
        sums = terms.sum(axis=-1, keepdims=True)
        return terms / np.where(sums > 0, sums, 1)

    def can_measure(self, queries: FloatArray) -> BoolArray:
        return np.asarray((~np.isnan(queries) & (self._value_counts > 0)).any(axis=1))

    def can_leave_out(self, points: FloatArray) -> BoolArray:
        return np.asarray((~np.isnan(points) & (self._value_counts > 1)).any(axis=1))

    def count_comparable_rows(self, points: FloatArray, query: FloatArray) -> int:
        return int(np.count_nonzero(~np.isnan(points[:, ~np.isnan(query)]).all(axis=1)))

    def format_steps(self, point: FloatArray, query: FloatArray) -> list[str]:
        terms, is_shared = self._compute_terms(*map(self.prepare_points, (point, query)))
        indices = np.flatnonzero(is_shared).tolist()
        expressions = [self._format_term(index, point[index], query[index]) for index in indices]
        steps = expressions, map(format_number, terms[indices])
        return [f"({join_terms(step)}) ÷ {len(indices)}" for step in steps]

    def _compute_terms(
        self, points: FloatArray, query: FloatArray
    ) -> tuple[FloatArray, FloatArray]:
        """Return each feature's term, and 1 if both rows have the feature or else 0."""
        count = len(self.features)
        is_shared = points[..., count:] * query[..., count:]
        terms = np.abs(points[..., :count] - query[..., :count])
        terms /= self._divisors
        if self.categorical_mask.any():
            np.minimum(terms, np.where(self.categorical_mask, 1, np.inf), out=terms)
        terms *= is_shared
        return terms, is_shared

    def _format_term(self, index: int, value: float, query_value: float) -> str:
        feature, divisor = self.features[index], self._divisors[index]
        if feature.is_categorical:
            return f"({format_comparison(feature, value, query_value)})"
        if divisor == math.inf:
            return "0"
        return f"|{format_difference(feature, value, query_value, 1)}| ÷ {format_number(divisor)}"
