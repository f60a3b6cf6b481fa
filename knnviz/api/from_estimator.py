"""Reproduction of a fitted scikit-learn kNN. Classes are identified by name, without an import."""

import warnings
from copy import copy, deepcopy, replace
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from knnviz.api.fitting import fit_model
from knnviz.api.inputs import convert_points
from knnviz.api.sparse import convert_sparse
from knnviz.arrays import FloatArray
from knnviz.errors import InputError
from knnviz.knn.hyperparameters import Hyperparameters, MetricName, ScalingName, TaskName
from knnviz.knn.model import FittedKNN

_TASKS: dict[str, TaskName] = {
    "sklearn.KNeighborsClassifier": "classification",
    "sklearn.KNeighborsRegressor": "regression",
    "knnviz.KNNClassifier": "classification",
    "knnviz.KNNRegressor": "regression",
}
_SCALERS = ("sklearn.StandardScaler", "sklearn.MinMaxScaler")
_METRICS: dict[str, MetricName] = {
    "euclidean": "euclidean",
    "l2": "euclidean",
    "manhattan": "manhattan",
    "cityblock": "manhattan",
    "l1": "manhattan",
    "chebyshev": "chebyshev",
    "infinity": "chebyshev",
    "minkowski": "minkowski",
    "p": "minkowski",
    "cosine": "cosine",
    "hamming": "hamming",
    "jaccard": "jaccard",
}
# The relative tolerance of comparisons with scikit-learn, which may have computed in float32.
_TOLERANCE = 1e-5


@dataclass(frozen=True)
class SourceEstimator:
    """The fitted steps that a model reproduces."""

    scaler: Any | None
    knn: Any

    @property
    def is_knnviz(self) -> bool:
        return _get_class_name(self.knn).startswith("knnviz.")

    def scale_points(self, points: FloatArray) -> FloatArray:
        if self.scaler is None:
            return points
        # With `copy=False`, a scaler overwrites its argument.
        return np.asarray(self.scaler.transform(_add_column_names(points.copy(), self.scaler)))

    def warn_if_different(self, queries: FloatArray, k: int, predictions: NDArray[Any]) -> None:
        """scikit-learn's choice among rows tied at the k-th distance follows no public rule."""
        if self.is_knnviz or not len(queries):
            return
        knn = copy(self.knn).set_params(n_neighbors=k)
        points: NDArray[Any] = self.scale_points(queries)
        if knn.effective_metric_ == "jaccard":
            points = points != 0
        expected = knn.predict(_add_column_names(points, knn)).ravel()
        if _TASKS[_get_class_name(knn)] == "regression":
            differs = ~np.isclose(predictions, expected, rtol=_TOLERANCE, atol=1e-12)
        else:
            differs = predictions != expected
        if differs.any():
            index = int(differs.argmax())
            warnings.warn(
                f"At k = {k}, scikit-learn's prediction differs for {differs.sum()} of "
                f"{len(queries)} queries, such as query {index}: {expected.item(index)!r} instead "
                f"of {predictions.item(index)!r}. knnviz takes rows at equal distances in table "
                "order, while scikit-learn's choice depends on its search algorithm and rounding.",
                skip_file_prefixes=(str(Path(__file__).parent),),
            )


def convert_estimator(estimator: Any, X: Any, y: Any) -> tuple[FittedKNN, SourceEstimator]:
    """Return a model of the unscaled `X` and `y` that equals `estimator`, or raise `InputError`."""
    source = _find_source(estimator)
    hyperparameters = _read_hyperparameters(source)
    points = convert_sparse(X, "X")
    if source.scaler is not None or not source.is_knnviz:
        points = _convert_to_numbers(points, source.scaler or source.knn)
    fitted = fit_model(points, y, hyperparameters, allow_continuous_labels=True)
    _check_training_data(source, fitted)
    _check_scale(source.scaler, fitted)
    # The model must not change when the caller refits the estimator.
    return fitted, deepcopy(source)


def _get_class_name(step: Any) -> str:
    """Return `package.Class`. A subclass can override anything, so it does not match its base."""
    return f"{type(step).__module__.partition('.')[0]}.{type(step).__name__}"


def _list_steps(estimator: Any) -> list[Any]:
    """Flatten pipelines and parameter searches."""
    name = _get_class_name(estimator)
    if name == "sklearn.Pipeline":
        steps = [step for _, step in estimator.steps if step not in (None, "passthrough")]
        return [inner_step for step in steps for inner_step in _list_steps(step)]
    if name.startswith("sklearn.") and name.endswith("SearchCV"):
        if not estimator.refit:
            raise _build_option_error(estimator, "refit", estimator.refit)
        _check_fitted(estimator, "best_estimator_")
        return _list_steps(estimator.best_estimator_)
    return [estimator]


def _find_source(estimator: Any) -> SourceEstimator:
    *transformers, knn = _list_steps(estimator) or [estimator]
    if _get_class_name(knn) not in _TASKS:
        raise InputError(
            "estimator_unsupported",
            "from_estimator takes a KNeighborsClassifier, KNeighborsRegressor, KNNClassifier or "
            "KNNRegressor, alone or as the last step of a Pipeline; got {name}.",
            name=repr(knn) if isinstance(knn, type) else type(knn).__name__,
        )
    for index, step in enumerate(transformers):
        if _get_class_name(step) not in _SCALERS or index > 0:
            raise InputError(
                "estimator_step_unsupported",
                "knnviz cannot reproduce the step {name}: only one StandardScaler or MinMaxScaler "
                "may precede the kNN. To see the transformed rows, pass pipeline[-1] and "
                "pipeline[:-1].transform(X).",
                name=type(step).__name__,
            )
        _check_fitted(step, "n_features_in_")
    source = SourceEstimator(transformers[0] if transformers else None, knn)
    _check_fitted(knn, "_model" if source.is_knnviz else "n_samples_fit_")
    return source


def _check_fitted(step: Any, attribute: str) -> None:
    if not hasattr(step, attribute):
        raise InputError(
            "estimator_not_fitted",
            "{name} is not fitted. Call its fit method before from_estimator.",
            name=type(step).__name__,
        )


def _read_hyperparameters(source: SourceEstimator) -> Hyperparameters:
    knn = source.knn
    if source.is_knnviz:
        hyperparameters: Hyperparameters = knn._model.fitted.hyperparameters
        if getattr(knn, "_class_weights", None) is not None:
            raise _build_option_error(knn, "class_weight", knn.class_weight)
        if source.scaler is None:
            return hyperparameters
        if hyperparameters.scaling != "none":
            raise _build_option_error(knn, "scaling", knn.scaling)
    else:
        hyperparameters = _read_sklearn_hyperparameters(knn)
    return replace(hyperparameters, scaling=_read_scaling(source.scaler, hyperparameters.metric))


def _read_sklearn_hyperparameters(knn: Any) -> Hyperparameters:
    if not isinstance(knn.effective_metric_, str) or knn.effective_metric_ not in _METRICS:
        raise _build_option_error(knn, "metric", knn.metric)
    metric_parameters = dict(knn.effective_metric_params_)
    p = metric_parameters.pop("p", 2)
    if p < 1:
        raise _build_option_error(knn, "p", p)
    if any(value is not None for value in metric_parameters.values()):
        raise _build_option_error(knn, "metric_params", knn.metric_params)
    if callable(knn.weights):
        raise _build_option_error(knn, "weights", knn.weights)
    if (output_count := knn._y.size // knn.n_samples_fit_) > 1:
        raise InputError(
            "estimator_multi_output",
            "knnviz predicts one column; {name} is a multi-output model of {count} columns.",
            name=type(knn).__name__,
            count=output_count,
        )
    return Hyperparameters(
        metric=_METRICS[knn.effective_metric_],
        p=p,
        weights=knn.weights or "uniform",
        task=_TASKS[_get_class_name(knn)],
        distance_ties="first",
        vote_ties="name",
    )


def _read_scaling(scaler: Any | None, metric: MetricName) -> ScalingName:
    if scaler is None:
        return "none"
    if metric in ("hamming", "jaccard", "gower"):
        raise InputError(
            "estimator_scaled_metric_unsupported",
            "knnviz cannot reproduce {name} before metric={metric!r}.",
            name=type(scaler).__name__,
            metric=metric,
        )
    if _get_class_name(scaler) == "sklearn.MinMaxScaler":
        if tuple(scaler.feature_range) != (0, 1):
            raise _build_option_error(scaler, "feature_range", scaler.feature_range)
        if scaler.clip:
            raise _build_option_error(scaler, "clip", scaler.clip)
        return "minmax"
    # Centring changes only the cosine distance, for which knnviz centres exactly if it scales.
    if metric == "cosine" and scaler.with_mean != scaler.with_std:
        raise _build_option_error(scaler, "with_std" if scaler.with_mean else "with_mean", False)
    return "standard" if scaler.with_std else "none"


def _convert_to_numbers(points: Any, first_step: Any) -> Any:
    """scikit-learn reads every column as numbers, even one that has a categorical dtype."""
    if not isinstance(points, pd.DataFrame):
        points = convert_points(points)[0]
        has_expected_shape = points.shape[1] == first_step.n_features_in_
        return _add_column_names(points, first_step) if has_expected_shape else points
    expected_names = list(getattr(first_step, "feature_names_in_", points.columns))
    if list(points.columns) != expected_names:
        raise InputError(
            "estimator_columns_mismatch",
            "X must have the columns that the estimator was fitted on, {expected_names}; got "
            "{names}.",
            expected_names=expected_names,
            names=list(points.columns),
        )
    try:
        return points.astype(float)
    except TypeError, ValueError:
        raise _build_data_error("X") from None


def _check_training_data(source: SourceEstimator, fitted: FittedKNN) -> None:
    knn = source.knn
    if source.is_knnviz:
        original = knn._model.fitted
        points, targets, classes = original.points, original.targets, original.classes
        if source.scaler is None and _list_categories(original) != _list_categories(fitted):
            raise _build_data_error("X")
    else:
        # scikit-learn has no public accessor for the training data. `kneighbors` and `predict` are
        # no substitute: they cannot show the label of each duplicate row, or under cosine distance
        # the length of a row.
        points, targets = convert_sparse(knn._fit_X, "X"), knn._y.ravel()
        classes = getattr(knn, "classes_", np.array([]))
    if fitted.points.shape != points.shape:
        raise InputError(
            "estimator_shape_mismatch",
            "X must be the rows that the estimator was fitted on, of shape {expected_shape}; got "
            "shape {shape}.",
            expected_shape=points.shape,
            shape=fitted.points.shape,
        )
    # Unscaled rows are stored as they are. Scaled rows have the rounding error of their dtype.
    tolerance: float | FloatArray = 0.0
    if source.scaler is not None:
        scale = fitted.metric.scale
        magnitudes = np.abs(fitted.points).max(axis=0) / scale.divisors
        tolerance = 1e-6 * magnitudes if points.dtype == np.float32 else _TOLERANCE
    scaled_points = source.scale_points(fitted.points)
    if not np.allclose(scaled_points, points, rtol=0, atol=tolerance, equal_nan=True):
        raise _build_data_error("X")
    if fitted.classes.tolist() != classes.tolist() or not np.array_equal(fitted.targets, targets):
        raise _build_data_error("y")


def _check_scale(scaler: Any | None, fitted: FittedKNN) -> None:
    """knnviz derives the scale from the training rows, so the scaler must have done the same."""
    scale = fitted.metric.scale
    if scaler is None or scale.name == "none":
        return
    if scale.name == "standard":
        offsets, divisors = scaler.mean_, scaler.scale_
    else:
        offsets, divisors = scaler.data_min_, 1 / scaler.scale_
    is_equal = np.isclose(divisors, scale.divisors, rtol=_TOLERANCE, atol=0)
    if fitted.hyperparameters.metric == "cosine":
        is_equal &= np.abs(offsets - scale.offsets) <= _TOLERANCE * scale.divisors
    if not is_equal.all():
        raise InputError(
            "estimator_scale_mismatch",
            "knnviz cannot reproduce {name}: its scale is not that of X. It was probably fitted on "
            "other rows, or with sample weights.",
            name=type(scaler).__name__,
        )


def _list_categories(fitted: FittedKNN) -> list[tuple[Any, ...] | None]:
    return [feature.categories for feature in fitted.features]


def _add_column_names(points: NDArray[Any], step: Any) -> Any:
    """A step that was fitted on a DataFrame warns if it receives an array."""
    names = getattr(step, "feature_names_in_", None)
    return points if names is None else pd.DataFrame(points, columns=names)


def _build_option_error(step: Any, parameter: str, value: Any) -> InputError:
    return InputError(
        "estimator_option_unsupported",
        "knnviz cannot reproduce {name} with {parameter}={value}.",
        name=type(step).__name__,
        parameter=parameter,
        value=getattr(value, "__name__", None) or repr(value),
    )


def _build_data_error(parameter: str) -> InputError:
    return InputError(
        "estimator_data_mismatch",
        "{parameter} differs from the data that the estimator was fitted on. Pass the arguments "
        "of its fit call, with the rows in the same order.",
        parameter=parameter,
    )
