"""`knnviz.fit` as scikit-learn estimators. docs/rule.md describes the parameters."""

from collections.abc import Callable, Mapping
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from knnviz.api.fitting import encode_queries, fit_model
from knnviz.api.model import Model
from knnviz.arrays import FloatArray
from knnviz.errors import InputError
from knnviz.knn.hyperparameters import (
    ClassWeightName,
    DistanceTiesName,
    Hyperparameters,
    MetricName,
    ScalingName,
    VoteTiesName,
    WeightsName,
)
from knnviz.knn.validation import check_k

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data
except ModuleNotFoundError as error:
    if (error.name or "").partition(".")[0] != "sklearn":
        raise
    raise ModuleNotFoundError(
        "knnviz.estimators needs scikit-learn, which is optional. In a checkout of knnviz, run: "
        'pip install ".[sklearn]"',
        name="sklearn",
    ) from error

__all__ = ["KNNClassifier", "KNNRegressor"]


class _KNNEstimator(BaseEstimator):  # type: ignore[misc]
    """scikit-learn checks only shapes and column names. `knnviz.api` checks the values, once."""

    n_neighbors: int
    metric: MetricName
    _model: Model

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.allow_nan = self.metric == "gower"
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def _build_model(self, X: Any, y: Any, **overrides: Any) -> Model:
        """`overrides` are the fields of `Hyperparameters` that differ from `get_params()`."""
        if hasattr(self, "_model"):
            del self._model  # a failed refit must not leave the previous model
        parameters = self.get_params() | overrides
        check_k(parameters.pop("n_neighbors"), None, "n_neighbors")
        hyperparameters = Hyperparameters(**parameters)
        X = _check_table(X)
        validate_data(self, X, y, skip_check_array=True)
        y = column_or_1d(y, warn=True)
        if not hyperparameters.is_regression:
            _check_class_labels(y)
        try:
            return Model(fit_model(X, y, hyperparameters, allow_continuous_labels=True))
        except InputError as error:
            # scikit-learn's convention for a cell of another type is a TypeError with this text.
            if not isinstance(error.message.params.get("cell", ""), str):
                raise TypeError(
                    f"{error} Each cell of the argument must be a string or a number."
                ) from None
            raise

    def _check_queries(self, X: Any) -> tuple[Any, int]:
        """Return the validated `X` and `n_neighbors`."""
        check_is_fitted(self)
        X = _check_table(X)
        validate_data(self, X, reset=False, skip_check_array=True)
        return X, check_k(self.n_neighbors, len(self._model.fitted.points), "n_neighbors")


class KNNClassifier(ClassifierMixin, _KNNEstimator):  # type: ignore[misc]
    """A kNN classifier. `n_neighbors` is k, and the other parameters are those of `knnviz.fit`.

    As elsewhere in scikit-learn, `class_weight` may also be a dict of `{class: positive weight}`.
    """

    def __init__(
        self,
        n_neighbors: int = 5,
        metric: MetricName = "euclidean",
        p: float = 2,
        weights: WeightsName = "uniform",
        scaling: ScalingName = "none",
        distance_ties: DistanceTiesName = "share",
        vote_ties: VoteTiesName = "nearest",
        class_weight: ClassWeightName | Mapping[Any, float] | None = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.metric = metric
        self.p = p
        self.weights = weights
        self.scaling = scaling
        self.distance_ties = distance_ties
        self.vote_ties = vote_ties
        self.class_weight = class_weight

    def fit(self, X: Any, y: Any) -> Self:
        """Fit to the rows `X`, (rows, features), and their classes `y`, (rows,)."""
        weight_by_class = self.class_weight if isinstance(self.class_weight, Mapping) else None
        class_weight = self.class_weight if weight_by_class is None else None
        model = self._build_model(X, y, class_weight=class_weight)
        self._class_weights = None
        if weight_by_class is not None:
            self._class_weights = _convert_class_weights(weight_by_class, model.classes)
        self._model, self.classes_ = model, model.classes
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """Return the class of each row of `X`, (rows,)."""
        X, k = self._check_queries(X)
        aggregator = self._model.fitted.aggregator
        codes = self._map_vote_totals(X, k, lambda totals: aggregator.choose_predictions(totals, k))
        return self.classes_[codes[0]]

    def predict_proba(self, X: Any) -> FloatArray:
        """Return each class's fraction of the vote, (rows, classes), ordered as `classes_`.

        scikit-learn requires its argmax to equal `predict`. So an earlier class that lost a vote
        tie gets the next float below the winner's fraction.
        """
        X, k = self._check_queries(X)
        aggregator = self._model.fitted.aggregator
        results = self._map_vote_totals(
            X, k, lambda totals: np.vstack([totals[-1], aggregator.choose_predictions(totals, k)])
        )
        totals, winners = results[np.argsort(aggregator.class_order)], results[-1].astype(np.intp)
        shares = totals / totals.sum(axis=0)
        max_shares = np.nextafter(shares[winners, np.arange(len(winners))], 0)
        is_before_winner = np.arange(len(shares))[:, np.newaxis] < winners
        return np.minimum(shares, max_shares, out=shares, where=is_before_winner).T

    def _map_vote_totals(
        self, X: Any, k: int, reducer: Callable[[FloatArray], NDArray[Any]]
    ) -> NDArray[Any]:
        """`FittedKNN.map_vote_totals`, with the weights of a `class_weight` dict applied."""
        fitted = self._model.fitted
        queries = encode_queries(X, fitted)
        if self._class_weights is None:
            return fitted.map_vote_totals(queries, k, reducer)
        weights = self._class_weights[fitted.aggregator.class_order, np.newaxis]
        return fitted.map_vote_totals(queries, k, lambda totals: reducer(totals * weights))


class KNNRegressor(RegressorMixin, _KNNEstimator):  # type: ignore[misc]
    """A kNN regressor. `n_neighbors` is k, and the other parameters are those of `knnviz.fit`."""

    def __init__(
        self,
        n_neighbors: int = 5,
        metric: MetricName = "euclidean",
        p: float = 2,
        weights: WeightsName = "uniform",
        scaling: ScalingName = "none",
        distance_ties: DistanceTiesName = "share",
    ) -> None:
        self.n_neighbors = n_neighbors
        self.metric = metric
        self.p = p
        self.weights = weights
        self.scaling = scaling
        self.distance_ties = distance_ties

    def fit(self, X: Any, y: Any) -> Self:
        """Fit to the rows `X`, (rows, features), and their values `y`, (rows,)."""
        self._model = self._build_model(X, y, task="regression")
        return self

    def predict(self, X: Any) -> FloatArray:
        """Return the neighbours' mean value for each row of `X`, (rows,)."""
        X, k = self._check_queries(X)
        return self._model.predict(X, k)


def _check_table(X: Any) -> Any:
    """Check that `X` is two-dimensional. An array or a DataFrame is neither copied nor scanned."""
    if isinstance(X, pd.DataFrame):
        return X
    table = check_array(X, accept_sparse=True, dtype=None, ensure_all_finite=False, input_name="X")
    # NumPy converts every cell of a list to text if one cell is text.
    return np.asarray(X, dtype=object) if table.dtype.kind == "U" else table


def _check_class_labels(y: NDArray[Any]) -> None:
    """Reject continuous labels, as scikit-learn does. Integers and text need no scan."""
    if y.dtype.kind == "f" or (y.dtype == object and len(y) and isinstance(y[0], float)):
        check_classification_targets(y)


def _convert_class_weights(weight_by_class: Mapping[Any, Any], classes: NDArray[Any]) -> FloatArray:
    """Return the weight of each of `classes`: 1 for a class that `weight_by_class` lacks."""
    labels = classes.tolist()
    unknown_labels = [label for label in weight_by_class if label not in labels]
    # A fold of a cross-validation can lack a class, so an extra key alone is not an error.
    if unknown_labels and any(label not in weight_by_class for label in labels):
        raise InputError(
            "class_weight_class_unknown",
            "class_weight has keys that are not classes of y: {labels!r}.",
            labels=unknown_labels,
        )
    for label, weight in weight_by_class.items():
        if not (isinstance(weight, Real) and 0 < float(weight) < np.inf):
            raise InputError(
                "class_weight_not_positive",
                "class_weight[{label!r}] must be a positive, finite number; got {weight!r}.",
                label=label,
                weight=weight,
            )
    return np.array([weight_by_class.get(label, 1) for label in labels], dtype=float)
