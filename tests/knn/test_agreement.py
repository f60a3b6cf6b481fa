"""Decision regions, validation curves, batch predictions and explanations agree at every k."""

import numpy as np
import pytest

import knnviz
from knnviz.analysis.curve import Curve
from knnviz.analysis.splits import sample_stratified_indices
from knnviz.figures.grid import build_grid
from knnviz.figures.projection import Projection

MAX_K = 20
K_VALUES = range(1, MAX_K + 1)


@pytest.fixture(params=["ties", "no ties"])
def training_set(request):
    rng = np.random.default_rng(3)
    points = rng.uniform(0, 6, (50, 2))
    return points.round() if request.param == "ties" else points, rng.integers(0, 4, 50)


@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize("excluded_row", [None, 7])
def test_grid_batch_and_single_predictions_agree(training_set, weights, excluded_row):
    points, labels = training_set
    excluded_rows = None if excluded_row is None else np.full(49, excluded_row)
    cells = build_grid((-0.5, 6.5), (-0.5, 6.5), 7)
    fitted = knnviz.fit(points, labels, weights=weights).fitted
    regions = fitted.predict_by_k(cells, K_VALUES, excluded_rows)
    is_voter = np.arange(50) != excluded_row
    model = knnviz.fit(points[is_voter], labels[is_voter], weights=weights)
    centres = np.array([(x, y) for y in range(7) for x in range(7)], dtype=float)
    results = [model.fitted.explain_by_k(centre, MAX_K) for centre in centres]
    for k in K_VALUES:
        explanations = [model.explain(centre, k) for centre in centres]
        assert [repr(result.explain(k)) for result in results] == list(map(repr, explanations))
        expected = [explanation.prediction for explanation in explanations]
        assert regions[k - 1].ravel().tolist() == expected == model.predict(centres, k).tolist()
        totals = [
            [explanation.votes.get(label, 0) for label in range(4)] for explanation in explanations
        ]
        assert model.predict_proba(centres, k) == pytest.approx(totals / np.c_[np.sum(totals, 1)])
        assert sum(neighbour.share for neighbour in explanations[0].neighbours) == pytest.approx(k)


@pytest.mark.parametrize("weights", ["uniform", "distance"])
def test_accuracy_curve_matches_single_predictions(training_set, weights):
    points, labels = training_set
    model = knnviz.fit(points, labels, weights=weights, scaling="standard")
    results = [model.fitted.explain_by_k(point, MAX_K, row) for row, point in enumerate(points)]
    is_correct = [[result.explain(k).prediction for result in results] == labels for k in K_VALUES]
    assert model.accuracy_by_k(MAX_K) == pytest.approx(np.mean(is_correct, axis=1))
    training_accuracy = model.fitted.score_by_k(np.arange(len(points)), 3, leave_one_out=False)[2]
    assert training_accuracy == pytest.approx(np.mean(model.predict(points, 3) == labels))


@pytest.mark.parametrize("feature_count", [2, 6, 40])
@pytest.mark.parametrize("class_count", [3, 100])
@pytest.mark.parametrize("step", [1e-12, 1])
def test_threaded_batches_match_single_predictions(feature_count, class_count, step):
    rng = np.random.default_rng(feature_count)
    points = (rng.normal(size=(6000, feature_count)) / step).round() * step
    fitted = knnviz.fit(points[:3000], rng.integers(0, class_count, 3000)).fitted
    codes = fitted.predict_by_k(points[3000:], range(1, 31))
    for index in range(0, 3000, 97):
        result = fitted.explain_by_k(points[3000 + index], 30)
        expected = [result.explain(k).prediction for k in range(1, 31)]
        assert fitted.classes[codes[:, index]].tolist() == expected


@pytest.mark.parametrize(
    ("scores", "expected_k"), [([1, 5, 5, 4, 5], 3), ([1, 5, 4, 5], 2), ([5, 5, 5], 1)]
)
def test_best_k_prefers_smallest_odd_k(scores, expected_k):
    assert Curve(np.array(scores) / 5, 5, 5, 0.5).best_k == expected_k


def test_confidence_interval_is_wilson_interval():
    lower, upper = Curve(np.array([0.9]), 100, 100, 0.5).confidence_interval
    assert (lower[0], upper[0]) == pytest.approx((0.8256, 0.9448), abs=1e-4)


def test_holdout_is_seeded_and_stratified():
    codes = np.repeat([0, 1, 2], [80, 20, 1])
    test_indices = sample_stratified_indices(codes, 0.25, seed=1)
    assert np.bincount(codes[test_indices], minlength=3).tolist() == [20, 5, 0]
    assert (test_indices == sample_stratified_indices(codes, 0.25, seed=1)).all()
    assert (test_indices != sample_stratified_indices(codes, 0.25, seed=2)).any()


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev", "minkowski"])
@pytest.mark.parametrize(
    "points",
    [
        [[1], [4], [9]],
        [["a", "x"], ["b", "x"], ["c", "y"]],
        [[1, 2, "a"], [5, 0, "b"], [2, 9, "b"]],
    ],
)
def test_projection_preserves_distances_from_query(metric, points):
    model = knnviz.fit(points, [0, 1, 2], metric=metric, p=3, scaling="auto")
    neighbours = model.explain(points[1], 3).neighbours
    expected = {neighbour.row: neighbour.distance for neighbour in neighbours}
    positions = Projection(model.fitted).project_rows(model.fitted.points[1], np.arange(3))
    assert np.hypot(*positions.T) == pytest.approx([expected[row] for row in range(3)])
