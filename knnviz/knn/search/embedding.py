"""Embeddings of a metric's points in plain Minkowski space, which libraries can search."""

import math
from functools import cached_property

import numpy as np

from knnviz.arrays import FloatArray, IntArray
from knnviz.knn.metrics import Cosine, Metric, Minkowski

# A power of a difference below this is close to underflow.
_UNDERFLOW_THRESHOLD = 1e-290
# A column with up to this many categories is one-hot encoded. One with more is omitted.
_MAX_ONE_HOT_CATEGORIES = 32


class Embedding:
    """Coordinates in which no distance exceeds the metric's, except by rounding error.

    A "length" is a distance between coordinates, and a "distance" is the metric's own.
    """

    def __init__(self, points: FloatArray, power: float) -> None:
        self._points, self.row_count, self.dimensions = points, len(points), points.shape[1]
        # Libraries overflow on large powers. The Chebyshev distance is then a close lower bound.
        self.power = power if power <= 6 else math.inf
        # The error bound allows a smaller difference to be computed as anything from 0 to this.
        self.min_difference = (
            _UNDERFLOW_THRESHOLD ** (1 / self.power) if self.power < math.inf else 0.0
        )
        self.is_exact = False  # whether a library's lengths are the distances, to about one ulp
        self.is_transformed = False  # whether `embed_points` does arithmetic, which rounds
        self.omitted_columns: list[int] = []  # categorical columns that have no coordinates

    @cached_property
    def coordinates(self) -> FloatArray:
        return self.embed_points(self._points)

    def sample_coordinates(self, max_count: int) -> FloatArray:
        return self.embed_points(self._points[:: self.row_count // max_count + 1])

    def embed_points(self, points: FloatArray) -> FloatArray:
        return points

    def count_mismatches(self, queries: FloatArray) -> IntArray:
        """Return how many of `omitted_columns` differ, (queries, rows)."""
        dtype = np.min_scalar_type(len(self.omitted_columns))
        counts = np.zeros((len(queries), self.row_count), dtype)
        for column, codes in zip(self.omitted_columns, self._omitted_codes, strict=True):
            counts += (queries[:, [column]].astype(int).astype(codes.dtype) != codes).view(np.uint8)
        return counts

    @cached_property
    def _omitted_codes(self) -> IntArray:
        # Narrow integer types compare faster. If a query's code overflows the type, that can only
        # hide a mismatch, so the result is still a lower bound.
        codes = self._points[:, self.omitted_columns].T
        return codes.astype(np.min_scalar_type(-int(codes.max()) - 2), order="C")

    def to_distances(self, lengths: FloatArray) -> FloatArray:
        return lengths

    def is_isometric(self, queries: FloatArray) -> bool:
        """Whether lengths from `queries` give the distances, rather than only lower bounds."""
        return False

    def has_integer_squares(self, queries: FloatArray) -> bool:
        """Whether every squared Euclidean distance from `queries` is an integer."""
        return False

    def compute_lower_bound(self, lengths: FloatArray, embedded_queries: FloatArray) -> FloatArray:
        """Return lower bounds on the distances, from `lengths` that include rounding error."""
        max_error = self.compute_max_error(lengths, embedded_queries)
        return self.to_distances(np.maximum(lengths - max_error, 0))

    def compute_max_error(self, lengths: FloatArray, embedded_queries: FloatArray) -> FloatArray:
        """Return a bound on the rounding error of any length up to `lengths`, (queries,)."""
        magnitudes = np.abs(embedded_queries).sum(axis=1) if self.is_transformed else 0
        underflow_error = 2 * self.min_difference * self.dimensions
        return 16 * np.finfo(float).eps * (magnitudes + lengths * self.dimensions) + underflow_error


def create_embedding(points: FloatArray, metric: Metric) -> Embedding | None:
    if isinstance(metric, Minkowski):
        return _MinkowskiEmbedding(points, metric)
    return _CosineEmbedding(points, 2) if isinstance(metric, Cosine) else None


class _MinkowskiEmbedding(Embedding):
    """Numeric columns are scaled, and categorical columns are one-hot encoded."""

    def __init__(self, points: FloatArray, metric: Minkowski) -> None:
        super().__init__(points, metric.power)
        self._metric = metric
        categorical_columns = np.flatnonzero(metric.categorical_mask).tolist()
        self._one_hot_widths = {
            column: category_count
            for column in categorical_columns
            if (category_count := int(points[:, column].max()) + 1) <= _MAX_ONE_HOT_CATEGORIES
        }
        self.omitted_columns = [
            column for column in categorical_columns if column not in self._one_hot_widths
        ]
        numeric_count = points.shape[1] - len(categorical_columns)
        # Libraries need at least one coordinate.
        self.dimensions = max(numeric_count + sum(self._one_hot_widths.values()), 1)
        self.is_transformed = metric.is_scaled or bool(categorical_columns)
        self.is_exact = not self.is_transformed and metric.power in (1, 2, math.inf)

    def embed_points(self, points: FloatArray) -> FloatArray:
        if not self.is_transformed:
            return points
        scaled = points - self._points[0]
        scaled /= self._metric.scale.divisors
        if not self._metric.categorical_mask.any():
            return scaled
        # Two indicators differ between any two categories, and together they must have length 1.
        indicator_value = 0.5 ** (1 / self.power)
        indicators = [
            (points[:, [column]] == np.arange(width)) * indicator_value
            for column, width in self._one_hot_widths.items()
        ]
        coordinates = np.hstack([scaled[:, ~self._metric.categorical_mask], *indicators])
        return coordinates if coordinates.shape[1] else np.zeros((len(points), 1))

    def is_isometric(self, queries: FloatArray) -> bool:
        codes, widths = queries[:, list(self._one_hot_widths)], list(self._one_hot_widths.values())
        are_codes_known = bool(((codes >= 0) & (codes < widths)).all())
        return self.power == self._metric.power and are_codes_known and not self.omitted_columns

    def has_integer_squares(self, queries: FloatArray) -> bool:
        return self._has_integer_points and _are_integers(queries)

    @cached_property
    def _has_integer_points(self) -> bool:
        return not self._metric.is_scaled and _are_integers(self._points)


class _CosineEmbedding(Embedding):
    """Unit vectors at a Euclidean distance c have a cosine distance of c² / 2."""

    def to_distances(self, lengths: FloatArray) -> FloatArray:
        distances = lengths**2 / 2
        return distances * (distances > Cosine.ZERO_TOLERANCE)

    def is_isometric(self, queries: FloatArray) -> bool:
        return not queries[:, -1].any()  # two zero vectors coincide, but their distance is 1


def _are_integers(points: FloatArray) -> bool:
    # Chunks allow an early exit if the first rows contain a fraction.
    chunks = np.array_split(points, min(points.size // 50_000 + 1, len(points)))
    return all((chunk == np.rint(chunk)).all() for chunk in chunks)
