"""`Model.from_estimator` reproduces a scikit-learn model, or names what it cannot reproduce."""

import warnings

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor, RadiusNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, RobustScaler, StandardScaler

from knnviz import InputError, Model
from knnviz.estimators import KNNClassifier, KNNRegressor

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

_VALUES = np.random.default_rng(0).normal(size=(120, 3)) * [1, 10, 100] + [0, 5, 500]
_FRAME = pd.DataFrame(_VALUES, columns=["mass", "length", "price"])
POINTS, QUERIES = _FRAME[:80], _FRAME[80:]
LABELS = pd.Series(np.arange(80) % 3 + 8, name="grade")


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize(
    "estimator",
    [
        KNeighborsClassifier(4),
        KNeighborsClassifier(6, p=3, weights="distance"),
        KNeighborsRegressor(metric="cityblock", weights=None),
        make_pipeline(StandardScaler(), KNeighborsClassifier(4, metric="cosine")),
        make_pipeline(StandardScaler(with_mean=False), KNeighborsRegressor(weights="distance")),
        make_pipeline(StandardScaler(with_std=False), KNeighborsClassifier()),
        make_pipeline(MinMaxScaler(), "passthrough", KNeighborsClassifier(p=np.inf)),
        make_pipeline(StandardScaler().set_output(transform="pandas"), KNeighborsClassifier()),
        GridSearchCV(
            make_pipeline(MinMaxScaler(), KNeighborsClassifier()),
            {"kneighborsclassifier__n_neighbors": [2, 8]},
        ),
        KNNClassifier(4, scaling="minmax", class_weight="balanced"),
        make_pipeline(StandardScaler(), KNNRegressor()),
    ],
)
def test_predictions_match_the_estimator(estimator, dtype):
    points = POINTS.astype(dtype)
    model = Model.from_estimator(estimator.fit(points, LABELS), points, LABELS)
    assert model.predict(QUERIES) == pytest.approx(estimator.predict(QUERIES))
    if hasattr(estimator, "predict_proba"):
        assert model.predict_proba(QUERIES) == pytest.approx(estimator.predict_proba(QUERIES))


def test_explanation_uses_the_original_units_and_k():
    pipeline = make_pipeline(StandardScaler(), KNeighborsClassifier(7)).fit(POINTS, LABELS)
    model = Model.from_estimator(pipeline, POINTS.to_numpy(), LABELS)
    distances, rows = pipeline[-1].kneighbors(pipeline[0].transform(QUERIES[:1]))
    pipeline.set_params(kneighborsclassifier__n_neighbors=2).fit(QUERIES, LABELS[:40])
    query = QUERIES.iloc[0].to_dict()
    neighbours = model.explain(query).neighbours
    assert [neighbour.row for neighbour in neighbours] == rows[0].tolist()
    assert [neighbour.distance for neighbour in neighbours] == pytest.approx(distances[0])
    assert model.explain(query, 3).k == 3
    assert model.plot(query).layout.title.text.startswith("k = 7:")
    assert "price" in model.show(query).page


def test_estimator_fitted_on_sparse_rows_is_reproduced():
    points = sparse.csr_matrix(POINTS)
    pipeline = make_pipeline(StandardScaler(with_mean=False), KNeighborsClassifier())
    model = Model.from_estimator(pipeline.fit(points, LABELS), points, LABELS)
    assert (model.predict(points) == pipeline.predict(points)).all()


@pytest.mark.parametrize("metric", ["euclidean", "hamming", "jaccard"])
def test_different_choice_among_tied_rows_warns(metric):
    rng = np.random.default_rng(0)
    points, labels = rng.integers(0, 2, (200, 4)).astype(bool), rng.integers(0, 2, 200)
    estimator = KNeighborsClassifier(metric=metric, algorithm="ball_tree").fit(points, labels)
    model = Model.from_estimator(estimator, points, labels)
    with warnings.catch_warnings(record=True, action="always") as records:
        difference_count = (model.predict(points) != estimator.predict(points)).sum()
    assert [f"differs for {difference_count} of 200" in str(r.message) for r in records] == [True]
    assert records[0].filename == __file__


@pytest.mark.parametrize(
    ("steps", "pattern"),
    [
        ([KNeighborsClassifier(metric="canberra")], "metric='canberra'"),
        ([KNeighborsClassifier(metric=np.dot)], "metric=dot"),
        ([KNeighborsClassifier(metric_params={"w": [1, 2, 3]})], "metric_params"),
        ([KNeighborsClassifier(weights=np.exp)], "weights=exp"),
        ([KNNClassifier(class_weight={8: 2})], "class_weight"),
        ([RadiusNeighborsClassifier()], "got RadiusNeighborsClassifier"),
        ([PCA(), KNeighborsClassifier()], "step PCA"),
        ([RobustScaler(), KNeighborsClassifier()], "step RobustScaler"),
        ([StandardScaler(), MinMaxScaler(), KNeighborsClassifier()], "step MinMaxScaler"),
        ([MinMaxScaler((-1, 1)), KNeighborsClassifier()], r"feature_range=\(-1, 1\)"),
        ([MinMaxScaler(clip=True), KNeighborsClassifier()], "clip=True"),
        ([MinMaxScaler(), KNeighborsClassifier(metric="hamming")], "metric='hamming'"),
        ([StandardScaler(with_mean=False), KNeighborsClassifier(metric="cosine")], "with_mean"),
        ([GridSearchCV(KNeighborsClassifier(), {}, refit=False)], "refit=False"),
    ],
)
def test_unsupported_setting_is_rejected_by_name(steps, pattern):
    with pytest.raises(InputError, match=pattern):
        Model.from_estimator(make_pipeline(*steps).fit(POINTS, LABELS), POINTS, LABELS)


@pytest.mark.parametrize("knn", [KNeighborsClassifier(), KNeighborsRegressor(), KNNClassifier()])
@pytest.mark.parametrize(
    ("points", "labels", "pattern"),
    [
        (QUERIES, LABELS[:40], r"shape \(80, 3\)"),
        (POINTS[::-1], LABELS[::-1], "X differs"),
        ((POINTS - POINTS.mean()) / POINTS.std(ddof=0), LABELS, "X differs"),
        (POINTS.iloc[:, ::-1], LABELS, "must have the columns"),
        (POINTS, LABELS + 1, "y differs"),
    ],
)
def test_other_data_is_rejected(knn, points, labels, pattern):
    pipeline = make_pipeline(StandardScaler(), knn).fit(POINTS, LABELS)
    with pytest.raises(InputError, match=pattern):
        Model.from_estimator(pipeline, points, labels)


def test_scaler_fitted_on_other_rows_is_rejected():
    scaler = StandardScaler().fit(_FRAME)
    pipeline = make_pipeline(scaler, KNeighborsClassifier().fit(scaler.transform(POINTS), LABELS))
    with pytest.raises(InputError, match="StandardScaler: its scale"):
        Model.from_estimator(pipeline, POINTS, LABELS)


def test_unfitted_and_multi_output_estimators_are_rejected():
    with pytest.raises(InputError, match="KNeighborsRegressor is not fitted"):
        Model.from_estimator(KNeighborsRegressor(), POINTS, LABELS)
    with pytest.raises(InputError, match="multi-output"):
        Model.from_estimator(KNeighborsRegressor().fit(POINTS, POINTS), POINTS, POINTS)
