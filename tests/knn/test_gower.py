"""Gower distance against R's cluster::daisy, and the votes of rows with missing values."""

import io

import numpy as np
import pandas as pd
import pytest

import knnviz
from knnviz.errors import InputError
from knnviz.knn.metrics import UNDEFINED_DISTANCE
from tests.knn.test_against_r_and_weka import run_program

LEVELS = ["low", "medium", "high", "extreme"]
SPARSE_POINTS = [[0, None], [4, None], [None, 1], [None, 2], [None, 3]]


def build_mixed_frame(row_count, missing_share):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "length": rng.normal(size=row_count).round(2),
            "count": rng.integers(0, 6, row_count).astype(float),
            "constant": 7.0,
            "colour": rng.choice(["red", "green", "blue"], row_count),
            "pressure": pd.Categorical(rng.choice(LEVELS, row_count), LEVELS, ordered=True),
        }
    )
    return frame.mask(rng.random(frame.shape) < missing_share), rng.choice(list("abc"), row_count)


def compute_distance_matrix(fitted):
    rows = np.arange(len(fitted.points))
    distances = np.array([fitted.compute_distances(point, rows) for point in fitted.points])
    return np.where(distances == UNDEFINED_DISTANCE, np.nan, distances)


def test_distances_match_daisy(tmp_path):
    frame, labels = build_mixed_frame(60, missing_share=0.35)
    frame.to_csv(path := tmp_path / "rows.csv", index=False, na_rep="NA")
    script = f"""
        rows <- read.csv("{path.as_posix()}", stringsAsFactors = TRUE)
        rows$pressure <- ordered(rows$pressure, c({", ".join(map(repr, LEVELS))}))
        distances <- as.matrix(cluster::daisy(rows, metric = "gower", warnType = FALSE))
        write.table(distances, na = "nan", row.names = FALSE, col.names = FALSE)"""
    expected = np.loadtxt(io.StringIO(run_program("Rscript", "-e", script)))
    actual = compute_distance_matrix(knnviz.fit(frame, labels, metric="gower").fitted)
    is_pair = ~np.eye(len(frame), dtype=bool)
    assert np.isnan(expected).any()
    np.testing.assert_allclose(actual[is_pair], expected[is_pair], atol=1e-12)


@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize("distance_ties", ["share", "first", "all"])
def test_batch_and_leave_one_out_match_single_queries(weights, distance_ties):
    frame, labels = build_mixed_frame(240, missing_share=0.7)
    model = knnviz.fit(frame, labels, metric="gower", weights=weights, distance_ties=distance_ties)
    fitted = model.fitted
    rows = np.flatnonzero(fitted.metric.can_leave_out(fitted.points))
    for k in (3, 120):  # 120 is more than some rows can be compared with
        results = [fitted.explain_by_k(fitted.points[row], k, row) for row in rows]
        expected = np.array([result.predictions[-1] for result in results])
        actual = fitted.predict_by_k(fitted.points[rows], range(k, k + 1), rows)[0]
        assert actual.tolist() == expected.tolist()
        assert model.accuracy_by_k(k)[-1] == pytest.approx(
            np.mean(expected == fitted.targets[rows])
        )
    assert min(result.max_k for result in results) < 120


def test_row_without_shared_feature_does_not_vote():
    model = knnviz.fit(SPARSE_POINTS, list("aabbb"), metric="gower")
    explanation = model.explain([1, None], k=5)
    assert (explanation.k, explanation.votes, explanation.radius) == (2, {"a": 2}, 0.75)
    assert model.predict_proba([[1, np.nan]], k=5).tolist() == [[1, 0]]
    regressor = knnviz.fit(SPARSE_POINTS, [1, 3, 50, 60, 70], metric="gower", task="regression")
    assert regressor.predict([[1, None]], k=5).tolist() == [2]


def test_constant_column_counts_as_zero_for_any_query():
    model = knnviz.fit([[0, 7], [4, 7]], ["a", "b"], metric="gower", scaling="standard")
    assert model.explain([1, 100], k=1).radius == 0.125


def test_invalid_input_is_rejected():
    model = knnviz.fit(SPARSE_POINTS, list("aabbb"), metric="gower")
    with pytest.raises(InputError, match="Query 1 shares no feature"):
        model.predict([[1, 1], [None, None]], k=1)
    with pytest.raises(InputError, match="not a number"):
        model.explain([1, "tall"], k=1)
    with pytest.raises(InputError, match="metric='gower'"):
        knnviz.fit(SPARSE_POINTS, list("aabbb"))


@pytest.mark.parametrize("metric", ["gower", "euclidean"])
def test_notebook_output_has_level_names(metric):
    frame, labels = build_mixed_frame(40, missing_share=0.3 if metric == "gower" else 0)
    model = knnviz.fit(frame, labels, metric=metric)
    query = dict(frame.dropna().iloc[0]) | {"pressure": "high"}
    query |= {"length": None, "colour": None} if metric == "gower" else {}
    html = model.explain(query, k=3)._repr_html_()
    assert "extreme" in html
    assert "nan" not in html.partition("</style>")[2]
    assert model.plot(query, k=3).data
    assert model.show(query).page
