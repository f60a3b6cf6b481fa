"""`KNNClassifier` and `KNNRegressor` in scikit-learn's tools."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, check_estimator

import knnviz
from knnviz.estimators import KNNClassifier, KNNRegressor

POINTS = np.random.default_rng(0).normal(size=(90, 3)) * [1, 10, 100]
LABELS = np.where(POINTS[:, 0] + POINTS[:, 1] / 10 > 0.5, "rare", "common")


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "estimator",
    [KNNClassifier(), KNNRegressor(), KNNClassifier(metric="gower", weights="distance")],
    ids=repr,
)
def test_estimator_passes_sklearn_checks(estimator):
    check_estimator(estimator)
    check_dataframe_column_names_consistency(type(estimator).__name__, estimator)


@pytest.mark.parametrize(
    ("estimator", "reference", "labels"),
    [
        (KNNClassifier, KNeighborsClassifier, LABELS),
        (KNNRegressor, KNeighborsRegressor, POINTS.sum(axis=1)),
    ],
)
def test_cross_validation_matches_sklearn(estimator, reference, labels):
    expected = cross_val_score(make_pipeline(StandardScaler(), reference()), POINTS, labels)
    for model in make_pipeline(StandardScaler(), estimator()), estimator(scaling="standard"):
        assert cross_val_score(model, POINTS, labels) == pytest.approx(expected)


def test_parallel_grid_search_matches_sklearn():
    grid = {"n_neighbors": np.array([1, 3, 7]), "weights": ["uniform", "distance"]}
    scores = [
        GridSearchCV(estimator, grid, n_jobs=job_count, scoring="roc_auc", error_score="raise")
        .fit(POINTS, LABELS)
        .cv_results_["mean_test_score"]
        for estimator, job_count in [(KNNClassifier(), 2), (KNeighborsClassifier(), 1)]
    ]
    assert scores[0] == pytest.approx(scores[1])


@pytest.mark.parametrize("feature_count", [2, 40])
def test_estimator_with_a_search_index_can_be_pickled(feature_count):
    points = np.random.default_rng(0).normal(size=(3000, feature_count))
    estimator = KNNClassifier().fit(points, points[:, 0] > 0)
    expected = estimator.predict(points)
    assert (pickle.loads(pickle.dumps(estimator)).predict(points) == expected).all()


@pytest.mark.parametrize("metric", ["manhattan", "gower"])
def test_frame_with_text_and_ordinal_columns_matches_fit(metric):
    frame = pd.DataFrame(
        {
            "size": POINTS[:, 0],
            "colour": np.where(POINTS[:, 1] > 0, "red", "blue"),
            "level": pd.cut(POINTS[:, 2], 3, labels=["low", "medium", "high"]),
        }
    )
    if metric == "gower":
        frame = frame.mask(np.arange(frame.size).reshape(frame.shape) % 7 == 0)
    estimator = clone(KNNClassifier(metric=metric, class_weight="balanced"))
    estimator.fit(frame[:60], LABELS[:60])
    numeric_frame = frame.assign(level=frame["level"].cat.codes.replace(-1, np.nan))
    model = knnviz.fit(numeric_frame[:60], LABELS[:60], metric=metric, class_weight="balanced")
    expected = model.predict_proba(numeric_frame[60:], 5)
    assert estimator.predict_proba(frame[60:]) == pytest.approx(expected)
    assert cross_val_score(estimator, frame, LABELS, error_score="raise").mean() > 0.6


def test_argmax_of_probabilities_follows_the_vote_tie_rule():
    estimator = KNNClassifier(2).fit([[0], [1]], ["a", "b"])
    assert estimator.predict([[0.1], [0.9]]).tolist() == ["a", "b"]
    shares = estimator.predict_proba([[0.1], [0.9]])
    assert shares.argmax(axis=1).tolist() == [0, 1]
    assert shares[:, 1].tolist() == [0.5, 0.5]  # so the tie does not change a ROC curve


def test_class_weight_dict_can_equal_balanced():
    weights = {label: 45 / (label == LABELS).sum() for label in ("rare", "common")}
    first, second = (
        KNNClassifier(class_weight=value).fit(POINTS, LABELS) for value in (weights, "balanced")
    )
    assert first.predict_proba(POINTS) == pytest.approx(second.predict_proba(POINTS))
    assert (first.predict(POINTS) == second.predict(POINTS)).all()


@pytest.mark.parametrize(
    ("parameters", "pattern"),
    [
        ({"n_neighbors": 0}, "n_neighbors"),
        ({"metric": "l7"}, "metric"),
        ({"class_weight": {"rare": 0}}, "positive"),
        ({"class_weight": {"Rare": 2}}, "Rare"),
    ],
)
def test_invalid_parameter_is_named_and_leaves_the_estimator_unfitted(parameters, pattern):
    estimator = KNNClassifier().fit(POINTS, LABELS).set_params(**parameters)
    with pytest.raises(knnviz.InputError, match=pattern):
        estimator.fit(POINTS, LABELS)
    with pytest.raises(NotFittedError):
        estimator.predict(POINTS)


@pytest.mark.parametrize("convert", [sparse.csr_matrix, sparse.coo_array])
def test_sparse_input_equals_dense_input(convert):
    model, dense_model = knnviz.fit(convert(POINTS), LABELS), knnviz.fit(POINTS, LABELS)
    assert (model.predict(convert(POINTS), 3) == dense_model.predict(POINTS, 3)).all()
    assert (model.predict_proba(convert(POINTS), 3) == dense_model.predict_proba(POINTS, 3)).all()
    assert model.explain(convert(POINTS[:1]), 3) == dense_model.explain(POINTS[0], 3)


def test_large_sparse_input_is_rejected_by_name():
    with pytest.raises(knnviz.InputError, match=r"sparse matrix of shape \(1000, 1000000\)"):
        knnviz.fit(sparse.csr_array((1000, 1_000_000)), np.arange(1000) % 2)


def test_list_of_sparse_rows_is_rejected_by_name():
    with pytest.raises(knnviz.InputError, match="list of sparse rows"):
        knnviz.fit(list(sparse.csr_matrix(POINTS)), LABELS)


def test_sklearn_is_optional():
    code = (
        "import sys; sys.modules['sklearn'] = None; "
        "import knnviz, knnviz.export.script; print(knnviz.classify([0], [[0], [1]], [7, 8], 1)); "
        "import knnviz.estimators"
    )
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert result.stdout == "7\n"
    assert result.stderr.endswith('pip install ".[sklearn]"\n')
