"""The textbook examples, and the edge cases of docs/rule.md."""

import statistics

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import knnviz

SIX_FILMS = [[3, 104], [2, 100], [1, 81], [101, 10], [99, 5], [98, 2]]
GENRES = ["Romance"] * 3 + ["Action"] * 3


def test_rows_tied_at_radius_share_a_vote():
    explanation = knnviz.fit([[1, 1.1], [1, 1.1], [0, 0], [0, 0.1]], list("AABB")).explain(
        [0, 0], 3
    )
    assert (explanation.prediction, explanation.votes) == ("B", {"B": 2, "A": 1})
    shares = [(neighbour.row, neighbour.share) for neighbour in explanation.neighbours]
    assert shares == [(2, 1), (3, 1), (0, 0.5), (1, 0.5)]
    assert explanation.distance_tie and not explanation.vote_tie


def test_four_films_example():
    labels = ["Action", "Action", "Romantic", "Romantic"]
    explanation = knnviz.fit([[1, 2], [1, 4], [4, 1], [4, 2]], labels).explain([2, 3], 3)
    assert explanation.votes == {"Action": 2, "Romantic": 1}
    assert explanation.radius == pytest.approx(5**0.5)


def test_six_films_example():
    model = knnviz.fit(SIX_FILMS, GENRES)
    assert model.explain([18, 90], 3).votes == {"Romance": 3}
    explanation = model.explain([18, 90], 6)
    assert (explanation.prediction, explanation.tied_classes) == ("Romance", ("Action", "Romance"))
    assert not explanation.settled_by_name
    distances = [round(neighbour.distance, 3) for neighbour in explanation.neighbours]
    assert distances == [18.868, 19.235, 20.518, 115.278, 117.414, 118.929]
    assert [knnviz.classify([50, 47], SIX_FILMS, GENRES, k) for k in (1, 3)] == [
        "Romance",
        "Action",
    ]


def test_vote_and_distance_tie_is_broken_by_class_name_as_text():
    explanation = knnviz.fit([[0.1], [0.5]], [9, 10]).explain([0.3], 1)
    assert (explanation.prediction, explanation.settled_by_name) == (10, True)
    assert explanation.votes == {9: 0.5, 10: 0.5}


def test_distance_weights_count_only_rows_at_distance_zero():
    explanation = knnviz.fit([[0], [1], [1]], list("ZAA"), weights="distance").explain([0], 3)
    assert explanation.votes == {"Z": 1, "A": 0}
    assert [neighbour.weight for neighbour in explanation.neighbours] == [1, 0, 0]


@given(seed=st.integers(0, 10**6), scaling=st.sampled_from(["none", "standard", "minmax"]))
def test_results_are_independent_of_row_order(seed, scaling):
    rng = np.random.default_rng(seed)
    points, labels = rng.integers(0, 9, (60, 2)) / 10, rng.integers(0, 3, 60)
    order, queries = rng.permutation(60), rng.integers(0, 9, (30, 2)) / 10
    model = knnviz.fit(points, labels, scaling=scaling)
    shuffled_model = knnviz.fit(points[order], labels[order], scaling=scaling)
    assert (model.predict(queries, 4) == shuffled_model.predict(queries, 4)).all()
    assert (model.accuracy_by_k(15) == shuffled_model.accuracy_by_k(15)).all()


@pytest.mark.parametrize("scaling", ["none", "standard", "minmax"])
def test_integers_near_1e8_keep_precision(search_strategy, scaling):
    points = [
        [0, 0],
        [1e8 + 1, 1e8 + 1],
        [1e8 - 1, 1e8 - 1],
        *([1e8 + offset] * 2 for offset in range(2, 40)),
    ]
    model = knnviz.fit(points, ["far", "b", "a"] + ["c"] * 38, scaling=scaling)
    explanation = model.explain([1e8, 1e8], 1)
    assert explanation.votes == {"a": 0.5, "b": 0.5}
    assert explanation.radius * model.fitted.metric.scale.divisors[0] == pytest.approx(
        2**0.5, rel=1e-14
    )


def test_large_minkowski_power_does_not_overflow(search_strategy):
    points = np.arange(40.0)[:, None] * [1e9, 2e9]
    explanation = knnviz.fit(points, range(40), metric="minkowski", p=200).explain(
        [7.1e9, 14.2e9], 1
    )
    assert (explanation.prediction, explanation.radius) == (7, pytest.approx(2e8))


def test_distant_query_finds_nearest_row(search_strategy):
    points = np.random.default_rng(0).random((20, 3)) * 1e-6
    model = knnviz.fit(points, range(20))
    assert model.predict([[3, 0, 0]], 1)[0] == points[:, 0].argmax()


def test_scaling_skips_constant_columns_and_does_not_clip():
    model = knnviz.fit([[0, 5], [10, 5]], list("ab"), scaling="minmax")
    assert model.explain([40, 9], 1).radius == pytest.approx(5)


@pytest.mark.parametrize(
    ("columns", "row_count", "metric", "expected_scaling"),
    [
        ({"a": [0, 0.1], "b": [0.2, 0.7], "constant": [3, 3]}, 31, "euclidean", "none"),
        ({"a": [0, 1], "b": [0, 5.1]}, 31, "manhattan", "minmax"),
        ({"a": [0, 1], "b": [0, 5000]}, 30, "euclidean", "none"),
        ({"a": [0, 1], "b": ["x", "y"]}, 31, "euclidean", "minmax"),
        ({"a": [0, 1], "b": ["x", "y"]}, 30, "euclidean", "none"),
        ({"b": ["x", "y"]}, 31, "euclidean", "none"),
        ({"common": [0, 1] * 50, "rare": [1] + [0] * 99}, 100, "euclidean", "none"),
        *(
            ({"a": [0, 1], "b": [0, 99]}, 31, metric, "none")
            for metric in ("cosine", "hamming", "jaccard")
        ),
    ],
)
def test_auto_scaling(columns, row_count, metric, expected_scaling):
    frame = pd.concat([pd.DataFrame(columns)] * 16)[:row_count]
    model = knnviz.fit(frame, [0] * row_count, metric, scaling="auto")
    assert model.fitted.hyperparameters.scaling == expected_scaling


def test_cosine_ties_parallel_vectors_and_puts_zero_vectors_at_distance_one(search_strategy):
    points = [[0.1, 0.3], [7, 21], [0, 0], [3, -1], [-1, -3]]
    model = knnviz.fit(points, list("abcde"), metric="cosine", weights="distance")
    assert model.explain([1, 3], 1).votes == {"a": 0.5, "b": 0.5}
    distances = [neighbour.distance for neighbour in model.explain([1, 3], 5).neighbours]
    assert distances == pytest.approx([0, 0, 1, 1, 2])
    assert model.explain([0, 0], 1).rows_on_radius == 5
    assert model.predict_proba([[0, 0]], 1) == pytest.approx(np.full((1, 5), 0.2))


def test_weights_do_not_overflow_at_tiny_distances():
    model = knnviz.fit([[1e-200], [2e-200]], [1, 6], "manhattan", 1, "squared", task="regression")
    assert model.predict([[0]], 2) == pytest.approx([2])
    assert model.explain([0], 2).prediction == pytest.approx(2)


def test_million_tied_duplicates_are_aggregated():
    points = np.repeat([[0.0], [1.0]], 500_000, axis=0)
    values = np.arange(1_000_000.0)
    model = knnviz.fit(points, values, task="regression")
    means = model.predict(np.linspace(-1, 0.4, 5000), 3)
    assert means == pytest.approx(np.full(5000, values[:500_000].mean()))


@pytest.mark.parametrize("feature_count", [2, 20])
@pytest.mark.parametrize("offset", [1.7e9, 1e12, 1e15])
def test_standard_deviation_is_independent_of_offset(feature_count, offset):
    rng = np.random.default_rng(0)
    points, labels = rng.integers(0, 10, (30_000, feature_count)), rng.integers(0, 3, 30_000)
    model = knnviz.fit(points + offset, labels, scaling="standard")
    expected = [statistics.pstdev(column) for column in points.T.tolist()]
    assert model.fitted.metric.scale.divisors == pytest.approx(expected, rel=1e-14)


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev", "minkowski"])
def test_query_with_overflowing_scaled_distance_is_rejected(metric):
    points = [[0, 0], [1e-200, 1], [2e-200, 2]]
    model = knnviz.fit(points, list("aba"), metric=metric, p=3, scaling="minmax")
    with pytest.raises(knnviz.InputError, match="too far"):
        model.predict([[0, 0], [1e150, 0]], 1)
    with pytest.raises(knnviz.InputError, match="too far"):
        model.explain([-1e150, 0], 1)
    assert model.predict([[1e-200, 1]], 1).tolist() == ["b"]
