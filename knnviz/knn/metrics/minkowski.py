"""The Minkowski distance and its special cases: Euclidean, Manhattan and Chebyshev."""

import math
from collections.abc import Sequence

import numpy as np

from knnviz.arrays import FloatArray
from knnviz.formatting import format_number
from knnviz.i18n import mark_translatable
from knnviz.knn.metrics.base import Metric, normalize_by_maximum, sum_squares
from knnviz.knn.metrics.formulas import (
    format_difference,
    join_terms,
)


class Minkowski(Metric):
    """(Σ |difference|ᵖ)^(1/p). The next three metrics are the cases p = 2, 1 and ∞."""

    title = mark_translatable("Minkowski")
    is_scale_sensitive = has_outline = True

    @property
    def power(self) -> float:
        return self.p

    def compute_distances(self, points: FloatArray, query: FloatArray) -> FloatArray:
        return self.compute_norm(self.compute_differences(points, query))

    def compute_differences(self, points: FloatArray, query: FloatArray) -> FloatArray:
        # The scale's offsets cancel. Subtracting first keeps equal differences exactly equal.
        differences = points - query
        if self.is_scaled:
            differences /= self.scale.divisors
        if self.categorical_mask.any():
            # A categorical feature differs by 0 if it matches, and otherwise by 1.
            differences[..., self.categorical_mask] = differences[..., self.categorical_mask] != 0
        return differences

    def compute_norm(self, differences: FloatArray) -> FloatArray:
        # Dividing by the largest difference first stops a high power from overflowing.
        fractions, maxima = normalize_by_maximum(np.abs(differences))
        return maxima * (fractions**self.power).sum(axis=-1) ** (1 / self.power)

    def compute_outline(
        self, centre: FloatArray, radius: float, feature_indices: Sequence[int]
    ) -> FloatArray:
        angles = np.linspace(0, 2 * math.pi, 720, endpoint=False)
        rays = np.column_stack([np.cos(angles), np.sin(angles)])
        rays *= radius / self.compute_norm(rays)[:, np.newaxis]
        return centre + rays * self.scale.divisors[list(feature_indices)]

    def compute_contributions(self, points: FloatArray, query: FloatArray) -> FloatArray:
        fractions, _ = normalize_by_maximum(np.abs(self.compute_differences(points, query)))
        terms = fractions**self.power
        return terms / np.maximum(terms.sum(axis=-1, keepdims=True), 1)

    def format_steps(self, point: FloatArray, query: FloatArray) -> list[str]:
        operands = zip(self.features, point, query, self.scale.divisors, strict=True)
        expressions = [format_difference(*arguments) for arguments in operands]
        with np.errstate(over="ignore"):
            return self._format_norm(expressions, np.abs(self.compute_differences(point, query)))

    def _format_norm(self, expressions: list[str], magnitudes: FloatArray) -> list[str]:
        """Each feature's difference is given as an expression, and as its absolute value."""
        terms = magnitudes**self.power
        sums = [join_terms([f"|{expression}|^{self.power:g}" for expression in expressions])]
        if 0 < terms.sum() < math.inf:
            sums += [join_terms(map(format_number, terms)), format_number(terms.sum())]
        return [f"({text})^(1/{self.power:g})" for text in sums]


class Euclidean(Minkowski):
    """The straight-line distance, by Pythagoras' theorem."""

    title, power = mark_translatable("Euclidean"), 2.0

    def compute_norm(self, differences: FloatArray) -> FloatArray:
        return np.sqrt(sum_squares(differences))

    def _format_norm(self, expressions: list[str], magnitudes: FloatArray) -> list[str]:
        steps = [
            [f"({expression})²" for expression in expressions],
            [f"{format_number(magnitude)}²" for magnitude in magnitudes],
            [format_number(magnitude**2) for magnitude in magnitudes],
        ]
        total = format_number((magnitudes**2).sum())
        return [*(f"√({join_terms(terms)})" for terms in steps), f"√{total}"]


class Manhattan(Minkowski):
    """The sum of the absolute differences."""

    title, power = mark_translatable("Manhattan"), 1.0

    def compute_norm(self, differences: FloatArray) -> FloatArray:
        return np.abs(differences).sum(axis=-1)

    def _format_norm(self, expressions: list[str], magnitudes: FloatArray) -> list[str]:
        steps = [f"|{expression}|" for expression in expressions], map(format_number, magnitudes)
        return [join_terms(terms) for terms in steps]


class Chebyshev(Minkowski):
    """The largest absolute difference."""

    title, power = mark_translatable("Chebyshev"), math.inf

    def compute_norm(self, differences: FloatArray) -> FloatArray:
        return np.abs(differences).max(axis=-1)

    def _format_norm(self, expressions: list[str], magnitudes: FloatArray) -> list[str]:
        steps = [f"|{expression}|" for expression in expressions], map(format_number, magnitudes)
        return [f"max({join_terms(terms, ', ')})" for terms in steps]
