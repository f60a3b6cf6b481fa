"""What the Python API is timed against: the same results, computed with scikit-learn.

`points` has shape (rows, features), `labels` and `targets` (rows,), `queries` (queries, features).
"""

from typing import Any

import numpy as np
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor, NearestNeighbors

from knnviz.arrays import FloatArray, IntArray

MAX_K = 50
PREDICTION_K = 5


def _find_neighbour_indices(points: FloatArray) -> IntArray:
    """Return each row's leave-one-out neighbours, (rows, MAX_K), from one search on all cores."""
    search = NearestNeighbors(n_neighbors=MAX_K, n_jobs=-1).fit(points)
    return search.kneighbors(return_distance=False)


def compute_accuracy_curve(points: FloatArray, labels: IntArray) -> list[float]:
    """The fastest way with scikit-learn: one search, then cumulative vote counts."""
    row_indices, accuracies = np.arange(len(points)), []
    vote_counts = np.zeros((len(points), labels.max() + 1), np.int16)
    for labels_at_rank in labels[_find_neighbour_indices(points).T]:
        vote_counts[row_indices, labels_at_rank] += 1
        accuracies.append((vote_counts.argmax(axis=1) == labels).mean())
    return accuracies


def compute_error_curve(points: FloatArray, targets: FloatArray) -> FloatArray:
    means = targets[_find_neighbour_indices(points)].cumsum(axis=1) / np.arange(1, MAX_K + 1)
    return np.sqrt(((means - targets[:, None]) ** 2).mean(axis=0))


def predict_classes(
    points: FloatArray, labels: IntArray, queries: FloatArray, **hyperparameters: Any
) -> IntArray:
    classifier = KNeighborsClassifier(PREDICTION_K, n_jobs=-1, **hyperparameters)
    return classifier.fit(points, labels).predict(queries)


def predict_targets(points: FloatArray, targets: FloatArray, queries: FloatArray) -> FloatArray:
    return KNeighborsRegressor(PREDICTION_K, n_jobs=-1).fit(points, targets).predict(queries)


def predict_regions(points: FloatArray, labels: IntArray) -> None:
    """Classify a 200 × 200 grid, with one `predict` for each k."""
    grid = np.stack(np.meshgrid(*[np.linspace(-4, 6, 200)] * 2), axis=-1).reshape(-1, 2)
    for k in range(1, MAX_K + 1):
        KNeighborsClassifier(k).fit(points, labels).predict(grid)
