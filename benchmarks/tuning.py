"""The search for the best model, against scikit-learn's model selection."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice, product

from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

import knnviz
from benchmarks.datasets import DataSpec
from benchmarks.measurement import time_interleaved, time_once
from benchmarks.report import Result, compare_durations, format_duration
from knnviz.analysis.feature_selection import FeatureSelector
from knnviz.analysis.model_search import METRICS, SCALINGS, SearchSpace, evaluate_hyperparameters
from knnviz.analysis.predictor import Predictor
from knnviz.analysis.request import Request
from knnviz.analysis.tuning import tune_model
from knnviz.arrays import FloatArray, IntArray
from knnviz.tables.dataset_builder import build_dataset
from knnviz.tables.io.reader import read


def benchmark_tuning(seed: int) -> Iterator[Result]:
    arrays = DataSpec("continuous", 1_000, 4, 3).generate_arrays(seed)
    yield compare_durations(
        "grid of 1,800 models, 1,000 × 4",
        time_once(partial(_search_grid, *arrays)),
        time_once(partial(_search_grid_with_sklearn, *arrays)),
        "`GridSearchCV`",
        min_speedup=100,
    )

    selector = SequentialFeatureSelector(KNeighborsClassifier(7), n_features_to_select=5)
    for row_count, remark in [(500, ""), (1_000, " (knnviz samples 500 rows)")]:
        arrays = DataSpec("continuous", row_count, 40, 3).generate_arrays(seed)
        durations = time_interleaved(
            partial(_select_features, *arrays), partial(selector.fit, *arrays)
        )
        case = f"forward selection of 5 features, {row_count:,} × 40{remark}"
        yield compare_durations(case, *durations, "`SequentialFeatureSelector`", min_speedup=20)

    for row_count, feature_count in [(150, 4), (1_000, 40), (100_000, 10)]:
        table, _ = read(DataSpec("continuous", row_count, feature_count, 3).generate_csv(seed))
        roles, hyperparameters = Request().resolve_settings(table)
        predictor = Predictor(build_dataset(table, roles), hyperparameters)
        yield Result(
            f"full search with nested cross-validation (6 runs), {row_count:,} × {feature_count}",
            format_duration(time_once(partial(tune_model, predictor))),
        )


def _select_features(points: FloatArray, labels: IntArray) -> None:
    list(islice(FeatureSelector(knnviz.fit(points, labels).fitted).iter_forward_steps(), 5))


def _search_grid(points: FloatArray, labels: IntArray) -> None:
    model = knnviz.fit(points, labels).fitted
    for metric, scaling in product(METRICS, SCALINGS):
        hyperparameters = replace(model.hyperparameters, metric=metric, scaling=scaling)
        evaluate_hyperparameters(model, range(4), hyperparameters, SearchSpace(50))


def _search_grid_with_sklearn(points: FloatArray, labels: IntArray) -> None:
    parameter_grid = {
        "scale": ["passthrough", MinMaxScaler(), StandardScaler()],
        "knn__metric": METRICS,
        "knn__weights": ["uniform", "distance", lambda distances: 1 / (distances**2 + 1e-300)],
        "knn__n_neighbors": range(1, 51),
    }
    pipeline = Pipeline([("scale", "passthrough"), ("knn", KNeighborsClassifier())])
    GridSearchCV(pipeline, parameter_grid).fit(points, labels)
