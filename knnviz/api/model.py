"""`fit`, `classify` and the public `Model`."""

# Only the methods that draw need Plotly and the explorer's code, which are slow to import.
__lazy_modules__ = ["knnviz.notebook", "knnviz.tables.dataset", "plotly.graph_objects"]

from dataclasses import asdict
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from plotly.graph_objects import Figure

from knnviz.api.fitting import encode_queries, encode_query, fit_model
from knnviz.api.from_estimator import SourceEstimator, convert_estimator
from knnviz.arrays import FloatArray
from knnviz.errors import InputError
from knnviz.formatting import format_count, format_list
from knnviz.knn.hyperparameters import (
    ClassWeightName,
    DistanceTiesName,
    Hyperparameters,
    MetricName,
    ScalingName,
    TaskName,
    VoteTiesName,
    WeightsName,
)
from knnviz.knn.model import FittedKNN
from knnviz.knn.predictions import Explanation
from knnviz.knn.validation import check_k
from knnviz.notebook import (
    EmbeddedExplorer,
    build_dataset,
    build_explorer,
    build_figure,
    render_explanation,
)
from knnviz.tables.dataset import Dataset


def fit(
    points: Any,
    labels: Any,
    metric: MetricName = "euclidean",
    p: float = 2,
    weights: WeightsName = "uniform",
    scaling: ScalingName = "none",
    task: TaskName = "classification",
    distance_ties: DistanceTiesName = "share",
    vote_ties: VoteTiesName = "nearest",
    class_weight: ClassWeightName | None = None,
) -> Model:
    """Fit a model to `points`, (rows, features), and `labels`, (rows,).

    Both may be lists, arrays, sparse matrices or pandas objects. A column of text is a categorical
    feature. docs/rule.md describes the other parameters.
    """
    hyperparameters = Hyperparameters(
        metric, p, weights, scaling, task, distance_ties, vote_ties, class_weight
    )
    return Model(fit_model(points, labels, hyperparameters), _get_label_name(labels))


def classify(query: Any, points: Any, labels: Any, k: int) -> Any:
    """Return the label that wins the vote of the `k` rows of `points` nearest to `query`."""
    return fit(points, labels).explain(query, k).prediction


class Model:
    """The result of `fit`. It validates and converts its arguments for the `fitted` model.

    In a model from `from_estimator`, `k` defaults to the estimator's `n_neighbors`.
    """

    def __init__(
        self, fitted: FittedKNN, label_name: str = "", source: SourceEstimator | None = None
    ) -> None:
        self.fitted = fitted
        self.label_name = label_name  # empty unless the labels were a named Series
        self._source = source

    @classmethod
    def from_estimator(cls, estimator: Any, X: Any, y: Any) -> Self:
        """Reproduce a scikit-learn kNN that was fitted on `X` and `y`, in the units of `X`.

        `estimator` is the kNN, a Pipeline of a scaler and the kNN, or a fitted search of either.
        `InputError` names any step or parameter that knnviz cannot reproduce.
        """
        fitted, source = convert_estimator(estimator, X, y)
        return cls(fitted, _get_label_name(y), source)

    @property
    def classes(self) -> NDArray[Any]:
        """The distinct labels, sorted. Empty in regression."""
        return self.fitted.classes

    def predict(self, queries: Any, k: int | None = None) -> NDArray[Any]:
        """Return the label or mean for each row of `queries`, (queries, features)."""
        k = self._resolve_k(k)
        return self._predict_encoded(encode_queries(queries, self.fitted), k)

    def predict_proba(self, queries: Any, k: int | None = None) -> FloatArray:
        """Return each class's fraction of the vote, (queries, classes), ordered as `classes`."""
        self._require_task("classification", "predict_proba", alternative="predict")
        fitted, k = self.fitted, self._resolve_k(k)
        values = encode_queries(queries, fitted)
        self._compare_with_source(values, k)
        totals = fitted.map_vote_totals(values, k, lambda totals_by_k: totals_by_k[-1])
        return (totals / totals.sum(axis=0))[np.argsort(fitted.aggregator.class_order)].T

    def accuracy_by_k(self, max_k: int = 50) -> FloatArray:
        """Return the leave-one-out accuracy for k = 1 to min(max_k, rows - 1)."""
        self._require_task("classification", "accuracy_by_k", alternative="error_by_k")
        return self.fitted.score_all_rows(max_k)

    def error_by_k(self, max_k: int = 50) -> FloatArray:
        """Return the leave-one-out root mean squared error for k = 1 to min(max_k, rows - 1)."""
        self._require_task("regression", "error_by_k", alternative="accuracy_by_k")
        return self.fitted.score_all_rows(max_k)

    def explain(self, query: Any, k: int | None = None) -> Explanation:
        """Return the prediction for one `query` with its votes, radius, neighbours and ties."""
        values, k = self._convert_arguments(query, k)
        render_html = partial(self._render_explanation, values.copy(), k)
        return self.fitted.explain_by_k(values, k).explain(k, render_html)

    def plot(self, query: Any, k: int | None = None) -> Figure:
        """Return a Plotly figure of the rows, `query`, its radius and its voters."""
        values, k = self._convert_arguments(query, k)
        return build_figure(self._dataset, self.fitted.hyperparameters, values, k)

    def show(self, query: Any, k: int | None = None) -> EmbeddedExplorer:
        """Return an interactive plot for a notebook. Its slider starts at `k`, by default 3."""
        if k is None and self._source is None:
            k = min(3, len(self.fitted.points))
        values, k = self._convert_arguments(query, k)
        return build_explorer(self._dataset, self.fitted.hyperparameters, values, k)

    def __repr__(self) -> str:
        fitted = self.fitted
        parts = [
            format_count(len(fitted.points), "row"),
            format_count(len(fitted.features), "feature"),
        ]
        if feature_names := [feature.name for feature in fitted.features if feature.name]:
            parts[-1] += f" ({format_list(feature_names, 5)})"
        if not fitted.hyperparameters.is_regression:
            classes = list(self.classes)
            parts.append(f"{format_count(len(classes), 'class')} ({format_list(classes, 5)})")
        defaults = asdict(Hyperparameters())
        settings = [
            f"{name}={value!r}"
            for name, value in asdict(fitted.hyperparameters).items()
            if value != defaults[name] or name in ("metric", "scaling")
        ]
        if self._source:
            settings.insert(0, f"k={self._source.knn.n_neighbors}")
        return f"<knnviz.Model: {', '.join(parts)}; {', '.join(settings)}>"

    @cached_property
    def _dataset(self) -> Dataset:
        return build_dataset(self.fitted, self.label_name)

    def _render_explanation(self, query: FloatArray, k: int) -> str:
        return render_explanation(self._dataset, self.fitted.hyperparameters, query, k)

    def _convert_arguments(self, query: Any, k: int | None) -> tuple[FloatArray, int]:
        k = self._resolve_k(k)
        values = encode_query(query, self.fitted)
        self._compare_with_source(values[np.newaxis], k)
        return values, min(k, self.fitted.count_voters(values))

    def _resolve_k(self, k: int | None) -> int:
        if k is None and self._source:
            k = self._source.knn.n_neighbors
        return check_k(k, len(self.fitted.points))

    def _predict_encoded(self, queries: FloatArray, k: int) -> NDArray[Any]:
        predictions = self.fitted.predict_by_k(queries, range(k, k + 1))[0]
        if not self.fitted.hyperparameters.is_regression:
            predictions = self.classes[predictions]
        if self._source:
            self._source.warn_if_different(queries, k, predictions)
        return predictions

    def _compare_with_source(self, queries: FloatArray, k: int) -> None:
        """Warn if the estimator that this model reproduces has another prediction."""
        if self._source:
            self._predict_encoded(queries, k)

    def _require_task(self, task: TaskName, method: str, alternative: str) -> None:
        if self.fitted.hyperparameters.task != task:
            raise InputError(
                "method_task_mismatch",
                "{method} requires task={task!r}; this model has task={actual_task!r}. "
                "Use {alternative}.",
                method=method,
                task=task,
                actual_task=self.fitted.hyperparameters.task,
                alternative=alternative,
            )


def _get_label_name(labels: Any) -> str:
    name = getattr(labels, "name", None)
    return name if isinstance(name, str) else ""
