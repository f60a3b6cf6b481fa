"""The Python API against scikit-learn and pandas. All timings include fitting."""

import io
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier

import knnviz
from benchmarks import sklearn_reference
from benchmarks.datasets import DataSpec, Distribution
from benchmarks.measurement import time_interleaved
from benchmarks.report import Result, compare_duration_ratio, compare_durations
from benchmarks.sklearn_reference import MAX_K, PREDICTION_K
from knnviz.estimators import KNNClassifier, KNNRegressor
from knnviz.figures.grid import build_grid

_TYPICAL_SPECS = [
    DataSpec("continuous", 5_000, 2, 2),
    DataSpec("continuous", 100_000, 2, 3),
    DataSpec("continuous", 60_000, 3, 3),
    DataSpec("continuous", 5_000, 4, 3),
    DataSpec("continuous", 50_000, 4, 100),
    DataSpec("continuous", 5_000, 8, 3),
    DataSpec("continuous", 50_000, 8, 10),
    DataSpec("related", 20_000, 8, 3),
    DataSpec("ratings", 50_000, 4, 3),
    DataSpec("ratings", 30_000, 6, 100),
    DataSpec("ratings", 20_000, 8, 10),
    DataSpec("duplicates", 50_000, 3, 5),
    DataSpec("continuous", 20_000, 30, 3),
    DataSpec("ratings", 10_000, 30, 100),
    DataSpec("continuous", 10_000, 128, 10),
    DataSpec("continuous", 5_000, 1024, 10),
]
# Few rows, or distance ties at nearly every query: the smallest speed-ups over scikit-learn.
_WORST_CASE_SPECS = [
    DataSpec("continuous", 1_000, 4, 3),
    DataSpec("tenths", 5_000, 4, 3),
    DataSpec("ratings", 5_000, 3, 100),
    DataSpec("ratings", 5_000, 5, 100),
    DataSpec("ratings", 5_000, 30, 100),
    DataSpec("continuous", 2_000, 784, 10),
]
# With the label, these have 5, 5, 2,000 and 785 columns.
_READING_SPECS = [
    DataSpec("continuous", 1_000_000, 4, 3),
    DataSpec("ratings", 1_000_000, 4, 100),
    DataSpec("continuous", 200, 1_999, 3),
    DataSpec("pixels", 10_000, 784, 10),
]


def _compute_accuracy_curve(points: Any, labels: Any, **hyperparameters: Any) -> Any:
    return knnviz.fit(points, labels, **hyperparameters).accuracy_by_k(MAX_K)


def _compute_error_curve(points: Any, targets: Any) -> Any:
    return knnviz.fit(points, targets, task="regression").error_by_k(MAX_K)


def _fit_and_predict(points: Any, labels: Any, queries: Any, **hyperparameters: Any) -> Any:
    return knnviz.fit(points, labels, **hyperparameters).predict(queries, PREDICTION_K)


def _predict_regions(points: Any, labels: Any) -> None:
    model = knnviz.fit(points, labels).fitted
    model.predict_by_k(build_grid((-4, 6), (-4, 6), 200), range(1, MAX_K + 1))


def _get_min_speedup(spec: DataSpec) -> float:
    if spec.class_count > 10:
        return 1
    return 2 if spec.feature_count <= 8 else 1.2


def _generate_classification_arrays(spec: DataSpec, seed: int) -> tuple[Any, Any, Any]:
    """Return the points, their labels and the queries."""
    points, labels = spec.add_query_rows().generate_arrays(seed)
    return points[: spec.row_count], labels[: spec.row_count], points[spec.row_count :]


def _generate_regression_arrays(
    distribution: Distribution, row_count: int, feature_count: int, seed: int
) -> tuple[Any, Any, Any]:
    """Return the points, their targets and the queries."""
    spec = DataSpec(distribution, row_count, feature_count, class_count=1000)
    points, noise, queries = _generate_classification_arrays(spec, seed)
    return points, points.sum(axis=1) + noise / 1000, queries


def _run_estimator(estimator: Any, points: Any, labels: Any, queries: Any) -> Any:
    return estimator.fit(points, labels).predict(queries)


def _compare_predictions(
    spec: DataSpec, seed: int, min_speedup: float | None = None, **hyperparameters: Any
) -> Result:
    arrays = _generate_classification_arrays(spec, seed)
    durations = time_interleaved(
        partial(_fit_and_predict, *arrays, **hyperparameters),
        partial(sklearn_reference.predict_classes, *arrays, **hyperparameters),
    )
    settings = ", ".join(f"{name}={value}" for name, value in hyperparameters.items())
    case = f"{settings}; {spec}" if settings else str(spec)
    min_speedup = min_speedup or _get_min_speedup(spec)
    return compare_durations(case, *durations, "`KNeighborsClassifier`", min_speedup)


def benchmark_accuracy_curve(seed: int) -> Iterator[Result]:
    """Leave-one-out accuracy for k = 1 to 50."""
    for spec in _TYPICAL_SPECS + _WORST_CASE_SPECS:
        arrays = spec.generate_arrays(seed)
        durations = time_interleaved(
            partial(_compute_accuracy_curve, *arrays),
            partial(sklearn_reference.compute_accuracy_curve, *arrays),
        )
        yield compare_durations(str(spec), *durations, "`NearestNeighbors`", _get_min_speedup(spec))


def benchmark_predict(seed: int) -> Iterator[Result]:
    """`fit` and `predict` at k = 5, with half as many queries as rows."""
    for spec in _TYPICAL_SPECS + _WORST_CASE_SPECS:
        yield _compare_predictions(spec, seed)


def benchmark_hyperparameters(seed: int) -> Iterator[Result]:
    """As `benchmark_predict`, with other weights and metrics."""
    for hyperparameters in [
        {"weights": "distance"},
        {"metric": "manhattan"},
        {"metric": "chebyshev"},
        {"metric": "minkowski", "p": 3},
    ]:
        for spec in [DataSpec("continuous", 50_000, 4, 3), DataSpec("continuous", 10_000, 30, 3)]:
            yield _compare_predictions(spec, seed, **hyperparameters)
    for row_count, feature_count in [(20_000, 4), (10_000, 30), (5_000, 300)]:
        spec = DataSpec("continuous", row_count, feature_count, 3)
        yield _compare_predictions(spec, seed, min_speedup=2, metric="cosine")
    yield _compare_predictions(DataSpec("ratings", 10_000, 30, 3), seed, metric="hamming")
    yield _compare_predictions(DataSpec("flags", 10_000, 30, 3), seed, metric="jaccard")


def benchmark_regression(seed: int) -> Iterator[Result]:
    """The error for k = 1 to 50, and `fit` and `predict` at k = 5."""
    for distribution, row_count, feature_count in [
        ("continuous", 5_000, 2),
        ("continuous", 60_000, 4),
        ("continuous", 20_000, 8),
        ("ratings", 50_000, 4),
        ("continuous", 20_000, 30),
    ]:
        *arrays, queries = _generate_regression_arrays(distribution, row_count, feature_count, seed)
        case = f"{distribution}, {row_count:,} × {feature_count}"
        durations = time_interleaved(
            partial(_compute_error_curve, *arrays),
            partial(sklearn_reference.compute_error_curve, *arrays),
        )
        yield compare_durations(f"curve; {case}", *durations, "`NearestNeighbors`", 2)
        durations = time_interleaved(
            partial(_fit_and_predict, *arrays, queries, task="regression"),
            partial(sklearn_reference.predict_targets, *arrays, queries),
        )
        yield compare_durations(f"predict; {case}", *durations, "`KNeighborsRegressor`", 2)


def benchmark_estimators(seed: int) -> Iterator[Result]:
    """The goals of `benchmark_predict` and `benchmark_regression`, through the estimators."""
    for spec in [
        DataSpec("continuous", 60_000, 3, 3),
        DataSpec("continuous", 5_000, 4, 3),
        DataSpec("continuous", 50_000, 8, 10),
        DataSpec("ratings", 50_000, 4, 3),
        DataSpec("continuous", 20_000, 30, 3),
    ]:
        arrays = _generate_classification_arrays(spec, seed)
        durations = time_interleaved(
            partial(_run_estimator, KNNClassifier(PREDICTION_K), *arrays),
            partial(sklearn_reference.predict_classes, *arrays),
        )
        case, min_speedup = f"`KNNClassifier`; {spec}", _get_min_speedup(spec)
        yield compare_durations(case, *durations, "`KNeighborsClassifier`", min_speedup)
    for row_count, feature_count in [(5_000, 2), (60_000, 4), (20_000, 8)]:
        arrays = _generate_regression_arrays("continuous", row_count, feature_count, seed)
        durations = time_interleaved(
            partial(_run_estimator, KNNRegressor(PREDICTION_K), *arrays),
            partial(sklearn_reference.predict_targets, *arrays),
        )
        case = f"`KNNRegressor`; continuous, {row_count:,} × {feature_count}"
        yield compare_durations(case, *durations, "`KNeighborsRegressor`", 2)


def benchmark_mixed_features(seed: int) -> Iterator[Result]:
    """Numeric and categorical features, min-max scaled. scikit-learn's encoding is not timed."""
    for row_count, numeric_count, level_counts in [
        (5_000, 3, [2, 3]),
        (20_000, 4, [3, 5]),
        (20_000, 6, [2, 4, 7, 12]),
        (20_000, 2, [2, 3, 3, 4, 5, 6, 8, 10]),
        (50_000, 4, [200, 200]),
    ]:
        spec = DataSpec("continuous", row_count, numeric_count, 3)
        points, labels = spec.add_query_rows().generate_arrays(seed)
        frame, rng = pd.DataFrame(points).add_prefix("f"), np.random.default_rng(seed + 1)
        for index, level_count in enumerate(level_counts):
            codes = rng.integers(0, level_count, len(frame))
            frame[f"c{index}"] = [f"level {code}" for code in codes]
        # With this factor, two different levels are at Euclidean distance 1.
        indicators = pd.get_dummies(frame.iloc[:, numeric_count:]).to_numpy() * 0.5**0.5
        one_hot = np.hstack([points / np.ptp(points[:row_count], axis=0), indicators])
        arrays = frame[:row_count], labels[:row_count]
        one_hot_arrays = one_hot[:row_count], labels[:row_count]
        levels = ", ".join(map(str, level_counts))
        case = f"{row_count:,} rows, {numeric_count} numeric features, level counts {levels}"
        durations = time_interleaved(
            partial(_compute_accuracy_curve, *arrays, scaling="minmax"),
            partial(sklearn_reference.compute_accuracy_curve, *one_hot_arrays),
        )
        yield compare_durations(f"curve; {case}", *durations, "one-hot `NearestNeighbors`", 2)
        durations = time_interleaved(
            partial(_fit_and_predict, *arrays, frame[row_count:], scaling="minmax"),
            partial(sklearn_reference.predict_classes, *one_hot_arrays, one_hot[row_count:]),
        )
        yield compare_durations(f"predict; {case}", *durations, "one-hot `KNeighborsClassifier`", 2)


def benchmark_grid_search(seed: int) -> Iterator[Result]:
    """Accuracy for k = 1 to 50, against a grid search with 5 folds."""
    search = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": range(1, MAX_K + 1)}, cv=5)
    for spec in [DataSpec("continuous", 5_000, 4, 3), DataSpec("ratings", 5_000, 4, 10)]:
        arrays = spec.generate_arrays(seed)
        durations = time_interleaved(
            partial(_compute_accuracy_curve, *arrays), partial(search.fit, *arrays)
        )
        yield compare_durations(str(spec), *durations, "`GridSearchCV`", 50)


def benchmark_decision_regions(seed: int) -> Iterator[Result]:
    """Predictions on a 200 × 200 grid for k = 1 to 50."""
    for spec in [
        DataSpec("continuous", 300, 2, 3),
        DataSpec("continuous", 100_000, 2, 3),
        DataSpec("continuous", 5_000, 2, 100),
        DataSpec("ratings", 5_000, 2, 3),
    ]:
        arrays = spec.generate_arrays(seed)
        durations = time_interleaved(
            partial(_predict_regions, *arrays), partial(sklearn_reference.predict_regions, *arrays)
        )
        min_speedup = 30 if spec.class_count <= 10 else 1
        yield compare_durations(str(spec), *durations, "one `predict` per k", min_speedup)


def benchmark_csv_reading(seed: int) -> Iterator[Result]:
    for spec in _READING_SPECS:
        content = spec.generate_csv(seed)
        durations = time_interleaved(
            partial(knnviz.read_table, content),
            lambda content=content: pd.read_csv(io.BytesIO(content)),
        )
        yield compare_duration_ratio(str(spec), *durations, "`pandas.read_csv`", 5)
