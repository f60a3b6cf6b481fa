"""On data without ties, scikit-learn is the reference."""

import numpy as np
import pytest
from sklearn.model_selection import LeaveOneOut, cross_val_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler, StandardScaler

import knnviz

SCALERS = {"none": FunctionTransformer, "standard": StandardScaler, "minmax": MinMaxScaler}


@pytest.mark.parametrize("feature_count", [1, 3, 40])
@pytest.mark.parametrize("scaling", SCALERS)
@pytest.mark.parametrize(("weights", "class_count"), [("uniform", 2), ("distance", 30)])
@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev", "minkowski"])
def test_classification_matches_sklearn(metric, weights, class_count, scaling, feature_count):
    rng = np.random.default_rng(feature_count)
    points, queries = np.split(
        rng.normal(size=(900, feature_count)) * range(1, feature_count + 1), [600]
    )
    labels = rng.integers(0, class_count, 600)
    scaler = SCALERS[scaling]().fit(points)
    reference = KNeighborsClassifier(7, weights=weights, metric=metric, p=3)
    expected = reference.fit(scaler.transform(points), labels).predict(scaler.transform(queries))
    model = knnviz.fit(points, labels, metric, 3, weights, scaling)
    assert (model.predict(queries, 7) == expected).all()


@pytest.mark.parametrize(("weights", "k_values"), [("uniform", [1, 3, 9]), ("distance", [2, 4, 9])])
def test_leave_one_out_curve_matches_sklearn(weights, k_values):
    rng = np.random.default_rng(1)
    labels = rng.integers(0, 2, 60)
    points = rng.normal(size=(60, 3)) + labels[:, None]
    curve = knnviz.fit(points, labels, weights=weights).accuracy_by_k(500)
    assert len(curve) == 59
    for k in k_values:
        reference = KNeighborsClassifier(k, weights=weights)
        assert curve[k - 1] == pytest.approx(
            cross_val_score(reference, points, labels, cv=LeaveOneOut()).mean()
        )


@pytest.mark.parametrize("labels", [[2, 9, 10, 100], ["2", "9", "10", "b"]])
@pytest.mark.parametrize("k", [2, 4, 7])
def test_vote_ties_by_name_match_sklearn(labels, k):
    rng = np.random.default_rng(k)
    points, queries = np.split(rng.normal(size=(500, 3)), [300])
    labels = rng.choice(labels, 300)
    reference, model = KNeighborsClassifier(k).fit(points, labels), knnviz.fit(points, labels)
    model_with_name_ties = knnviz.fit(points, labels, vote_ties="name")
    assert (model_with_name_ties.predict(queries, k) == reference.predict(queries)).all()
    assert (model.predict(queries, k) != reference.predict(queries)).sum() > 10
    assert model.predict_proba(queries, k) == pytest.approx(reference.predict_proba(queries))
    assert (model.classes == reference.classes_).all()


@pytest.mark.parametrize("scaling", SCALERS)
@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("weights", ["uniform", "distance", "squared"])
def test_regression_matches_sklearn(weights, metric, scaling):
    rng = np.random.default_rng(0)
    points, queries = np.split(rng.normal(size=(700, 5)) * range(1, 6), [500])
    targets, scaler = points.sum(axis=1), SCALERS[scaling]().fit(points)
    reference_weights = (lambda distances: distances**-2.0) if weights == "squared" else weights
    reference = KNeighborsRegressor(6, weights=reference_weights, metric=metric)
    reference.fit(scaler.transform(points), targets)
    model = knnviz.fit(points, targets, metric, 2, weights, scaling, "regression")
    assert model.predict(queries, 6) == pytest.approx(reference.predict(scaler.transform(queries)))
    assert model.error_by_k(9)[5] == pytest.approx(
        np.mean((reference.predict(None) - targets) ** 2) ** 0.5
    )
