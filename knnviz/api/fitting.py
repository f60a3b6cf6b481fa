"""The steps from a caller's rows, labels and queries to a `FittedKNN` and its input."""

from typing import Any

from knnviz.api.inputs import convert_points, convert_queries, convert_query
from knnviz.api.labels import convert_class_labels, convert_regression_labels
from knnviz.api.sparse import convert_sparse
from knnviz.arrays import FloatArray
from knnviz.errors import InputError
from knnviz.knn.hyperparameters import Hyperparameters
from knnviz.knn.model import FittedKNN


def fit_model(
    points: Any,
    labels: Any,
    hyperparameters: Hyperparameters,
    allow_continuous_labels: bool = False,
) -> FittedKNN:
    """With `allow_continuous_labels`, any number of distinct numbers may be classes."""
    values, features = convert_points(
        convert_sparse(points, "points"), hyperparameters.allows_missing
    )
    labels = convert_sparse(labels, "labels")
    if hyperparameters.is_regression:
        targets = convert_regression_labels(labels, len(values))
        return FittedKNN(values, features, targets, (), hyperparameters)
    codes, classes = convert_class_labels(labels, len(values), allow_continuous_labels)
    return FittedKNN(values, features, codes, classes, hyperparameters)


def encode_queries(queries: Any, fitted: FittedKNN) -> FloatArray:
    """Return `queries` encoded like `fitted.points`, (queries, features)."""
    queries, allows_missing = convert_sparse(queries, "queries"), fitted.metric.allows_missing
    values = convert_queries(queries, fitted.features, "queries", allows_missing)
    _check_comparable(values, fitted)
    return values


def encode_query(query: Any, fitted: FittedKNN) -> FloatArray:
    """Return one `query` encoded like `fitted.points`, (features,)."""
    query = convert_sparse(query, "query")
    values = convert_query(query, fitted.features, fitted.metric.allows_missing)
    _check_comparable(values[None], fitted)
    return values


def _check_comparable(queries: FloatArray, fitted: FittedKNN) -> None:
    metric = fitted.metric
    if metric.allows_missing and not (is_comparable := metric.can_measure(queries)).all():
        raise InputError(
            "query_incomparable",
            "Query {row} shares no feature with any training row, so no row can vote.",
            row=int(is_comparable.argmin()),
        )
