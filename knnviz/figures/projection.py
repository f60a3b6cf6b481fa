"""The projection of the distance map, which preserves only each row's distance from the query."""

import numpy as np

from knnviz.arrays import FloatArray, IntArray
from knnviz.knn.metrics import UNDEFINED_DISTANCE
from knnviz.knn.model import FittedKNN
from knnviz.numeric import compute_lower_medians, sample_indices

_MAX_SAMPLE_ROWS = 500
_MAX_VALUES_PER_CHUNK = 1_000_000
# Further categories share indicator columns, which is acceptable as directions are approximate.
_MAX_INDICATORS = 16
_EDGE_RADIUS_RATIO = 1.25


def limit_distances(distances: FloatArray) -> FloatArray:
    """Return map radii, in which a row that has no distance lies beyond all the others."""
    is_defined = distances != UNDEFINED_DISTANCE
    edge_radius = _EDGE_RADIUS_RATIO * (distances.max(where=is_defined, initial=0) or 1)
    return np.where(is_defined, distances, edge_radius)


class Projection:
    """Takes each row's direction from the first two principal components of the scaled rows."""

    def __init__(self, model: FittedKNN) -> None:
        self._model = model
        row_indices = sample_indices(len(model.points), _MAX_SAMPLE_ROWS)
        # A missing value counts as the median. That affects only directions, which are approximate.
        self._medians = compute_lower_medians(model.points[row_indices])
        sample = self._encode_points(model.points[row_indices])
        centred = sample - sample.mean(axis=0)
        _, singular_values, components = np.linalg.svd(centred, full_matrices=False)
        # Whiten the components, or one column with a wide range would put every row on a line.
        is_nonzero = singular_values[:2] > 1e-9 * singular_values[0]
        weights = singular_values[0] / singular_values[:2][is_nonzero, np.newaxis]
        components = components[:2][is_nonzero] * weights
        # The sign of a component is arbitrary. Fixing it stops the map from flipping on an edit.
        largest = np.take_along_axis(components, np.abs(components).argmax(axis=1)[:, None], 1)
        self._axes = np.zeros((sample.shape[1], 2))
        self._axes[:, : len(components)] = (components * np.sign(largest)).T

    def project_rows(self, query: FloatArray, row_indices: IntArray) -> FloatArray:
        """Return positions, (rows, 2), whose norms are the rows' distances from `query`."""
        directions, distances = [], []
        chunk_count = len(row_indices) * len(self._axes) // _MAX_VALUES_PER_CHUNK + 1
        for chunk in np.array_split(row_indices, chunk_count):
            directions.append(self.compute_directions(query, self._model.points[chunk]))
            distances.append(self._model.compute_distances(query, chunk))
        return np.concatenate(directions) * limit_distances(np.concatenate(distances))[:, None]

    def compute_directions(self, query: FloatArray, points: FloatArray) -> FloatArray:
        """Return the unit vector from `query` towards each of `points`: (points, 2)."""
        x, y = ((self._encode_points(points) - self._encode_points(query[None])) @ self._axes).T
        # Rounded, so that rows in the same direction stack on every platform.
        angles = np.arctan2(y, x).round(9)
        return np.column_stack([np.cos(angles), np.sin(angles)])

    def _encode_points(self, points: FloatArray) -> FloatArray:
        """Scale the numeric features, and one-hot encode categories so that they are 1 apart."""
        metric = self._model.metric
        if metric.allows_missing:
            points = np.where(np.isnan(points), self._medians, points)
        scaled = (points - metric.scale.offsets) / metric.divisors
        indicators = [
            points[:, [index]] % _MAX_INDICATORS
            == np.arange(min(len(feature.categories), _MAX_INDICATORS))
            for index, feature in enumerate(metric.features)
            if feature.categories is not None
        ]
        numeric = scaled[:, ~metric.categorical_mask]
        return np.hstack([numeric, *(columns * 0.5**0.5 for columns in indicators)])
