"""The cosine distance."""

import math
from collections.abc import Sequence

import numpy as np

from knnviz.arrays import FloatArray
from knnviz.errors import InputError
from knnviz.formatting import format_number
from knnviz.i18n import mark_translatable
from knnviz.knn.metrics.base import Metric, normalize_by_maximum, sum_squares
from knnviz.knn.metrics.formulas import (
    format_operand,
    join_terms,
)
from knnviz.messages import translate


class Cosine(Metric):
    """1 minus the cosine of the angle between two vectors. Their lengths do not matter."""

    title = mark_translatable("Cosine")
    description = mark_translatable(
        "The distance is 1 minus the cosine: the dot product over the two lengths."
    )
    has_outline, is_homogeneous = True, False
    # A distance up to this is the rounding error of parallel vectors, and counts as 0.
    ZERO_TOLERANCE = 1e-24

    def prepare_points(self, points: FloatArray) -> FloatArray:
        """Return unit vectors, with an extra last column that is 1 for a zero vector."""
        if self.categorical_mask.any():
            raise InputError(
                "cosine_categorical_feature",
                "Cosine distance is an angle between rows of numbers. Column {column} is "
                "categorical: encode it as numbers, exclude it, or choose another metric.",
                column=self._format_feature(int(self.categorical_mask.argmax())),
            )
        vectors, maxima = normalize_by_maximum(self._apply_scale(points))
        vectors /= np.sqrt(np.maximum(sum_squares(vectors), 1))[..., np.newaxis]
        return np.concatenate([vectors, (maxima == 0)[..., np.newaxis]], axis=-1)

    def compute_distances(self, points: FloatArray, query: FloatArray) -> FloatArray:
        # For unit vectors u and v, 1 - u·v equals |u - v|² / 2, which is more precise near 0.
        distances = sum_squares(points - query) / 2
        has_zero_vector = (points[..., -1] + query[..., -1]) > 0
        return np.where(has_zero_vector, 1, distances * (distances > self.ZERO_TOLERANCE))

    def format_steps(self, point: FloatArray, query: FloatArray) -> list[str]:
        point, query = self._apply_scale(point), self._apply_scale(query)
        if not (point.any() and query.any()):
            return [translate("all zeros have no direction, so the distance")]
        vectors = [[format_operand(value) for value in vector] for vector in (point, query)]
        products = join_terms(f"{left}×{right}" for left, right in zip(*vectors, strict=True))
        norms = " × ".join(
            f"√({join_terms(f'{operand}²' for operand in vector)})" for vector in vectors
        )
        roots = f"√{format_number(sum(point**2))} × √{format_number(sum(query**2))}"
        dot_product = format_operand(sum(point * query))
        return [f"1 − ({products}) ÷ ({norms})", f"1 − {dot_product} ÷ ({roots})"]

    def compute_outline(
        self, centre: FloatArray, radius: float, feature_indices: Sequence[int]
    ) -> FloatArray | None:
        """Return a sector from the origin. It is unbounded, so it is cut far outside the plot."""
        x, y = self._apply_scale(centre)
        if not (x or y):
            return None
        angles = math.atan2(y, x) + np.linspace(-1, 1, 13) * math.acos(max(1 - radius, -1))
        arc = np.column_stack([np.cos(angles), np.sin(angles)]) * 300 * math.hypot(x, y)
        return self.scale.offsets + np.vstack([[0, 0], arc]) * self.scale.divisors

    def _apply_scale(self, points: FloatArray) -> FloatArray:
        if self.scale.name == "none":
            return points
        shifted = points - self.scale.offsets
        # A value that equals the mean must become 0, rather than the mean's rounding error.
        tolerance = 1e-15 * (np.abs(self.scale.offsets) + self.scale.divisors)
        return np.where(np.abs(shifted) > tolerance, shifted, 0) / self.scale.divisors
