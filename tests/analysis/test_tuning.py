from functools import partial
from typing import get_args

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import balanced_accuracy_score, f1_score

import knnviz
from knnviz.analysis.curve import compute_curve, select_best_k
from knnviz.analysis.evaluation import split_train_test
from knnviz.analysis.model_search import score_predictions
from knnviz.analysis.predictor import Predictor
from knnviz.analysis.request import Request
from knnviz.analysis.scoring import SCORERS, ScoringName
from knnviz.analysis.splits import Split, select_test_sets
from knnviz.analysis.tuning import tune_model
from knnviz.knn.hyperparameters import Hyperparameters
from knnviz.tables.dataset_builder import build_dataset
from knnviz.tables.io.reader import read


def build_predictor(points, labels):
    frame = pd.DataFrame(points).add_prefix("f").assign(label=labels)
    table, _ = read(frame.to_csv(index=False).encode())
    roles, hyperparameters = Request(label="label").resolve_settings(table)
    return Predictor(build_dataset(table, roles, hyperparameters.task), hyperparameters)


def generate_noise(row_count, column_count, seed=0):
    return np.random.default_rng(seed).normal(size=(row_count, column_count)).round(3)


def test_xor_feature_pair_is_selected_among_forty_features():
    points = generate_noise(300, 40)
    labels = np.where(points[:, 7] * points[:, 31] > 0, "a", "b")
    result = tune_model(build_predictor(points, labels))
    assert result.get_feature_names(result.best) == ["f7", "f31"]
    assert result.score > 0.88 and result.default_score < 0.65
    assert set(list(result.feature_importance)[:2]) == {"f7", "f31"}


def test_cross_validated_score_on_noise_is_chance_although_the_best_candidate_overfits():
    results = [
        tune_model(build_predictor(generate_noise(120, 40, seed), ["a", "b"] * 60))
        for seed in range(3)
    ]
    assert np.mean([result.score for result in results]) == pytest.approx(0.5, abs=0.08)
    assert all(result.best.score > 0.6 for result in results)


def test_regression_selects_the_informative_feature_and_matches_the_python_api():
    points = generate_noise(200, 5)
    targets = (3 * points[:, 2] + generate_noise(200, 1, 1)[:, 0] / 5).round(3)
    result = tune_model(build_predictor(points, targets))
    best = result.best
    assert best.feature_indices == (2,)
    assert result.score < result.default_score < result.baseline_score
    weights = best.hyperparameters.weights
    model = knnviz.fit(points[:, [2]], targets, task="regression", weights=weights)
    assert model.error_by_k(best.k)[-1] == pytest.approx(best.score)


def test_simplest_candidate_is_selected_among_equal_scores():
    points = generate_noise(60, 3) + np.repeat([0, 50], 30)[:, np.newaxis]
    best = tune_model(build_predictor(points, np.repeat(["a", "b"], 30))).best
    assert (best.complexity, best.hyperparameters.scaling) == ((1, False, 0, 0), "none")


def build_imbalanced_predictor():
    labels = np.repeat(["common", "rare"], [180, 20])
    return build_predictor(generate_noise(200, 2) + 0.8 * (labels == "rare")[:, np.newaxis], labels)


def test_every_scoring_name_has_a_scorer():
    assert set(get_args(ScoringName.__value__)) == set(SCORERS)


def test_balanced_accuracy_selects_class_weights_and_recalls_the_rare_class():
    predictor = build_imbalanced_predictor()
    plain, balanced = tune_model(predictor), tune_model(predictor, scoring="balanced_accuracy")
    assert {item.hyperparameters.class_weight for item in plain.ranking} == {None}
    assert balanced.best.hyperparameters.class_weight == "balanced"
    assert plain.recall_by_class["rare"] < 0.2 < 0.5 <= balanced.recall_by_class["rare"]
    assert balanced.score == pytest.approx(np.mean(list(balanced.recall_by_class.values())))
    assert balanced.baseline_score == 0.5


@pytest.mark.parametrize(
    ("scoring", "compute_score"),
    [
        ("balanced_accuracy", balanced_accuracy_score),
        ("f1_macro", partial(f1_score, average="macro")),
    ],
)
def test_candidate_scores_match_sklearn(scoring, compute_score):
    predictor = build_imbalanced_predictor()
    result, row_indices = tune_model(predictor, 15, scoring=scoring), np.arange(200)
    for candidate in (*result.ranking[::10], *result.selection_curve):
        model = predictor.model.fit_subset(
            row_indices, candidate.feature_indices, candidate.hyperparameters
        )
        k_values = range(candidate.k, candidate.k + 1)
        (predictions,) = model.predict_by_k(model.points, k_values, row_indices)
        assert candidate.score == pytest.approx(compute_score(model.targets, predictions))


def test_smallest_k_is_selected_among_equal_balanced_accuracies():
    model = knnviz.fit(np.arange(20), np.repeat([0, 1], 10)).fitted
    # The recalls are 0.6 and 0.7 at k = 1, and 0.5 and 0.8 at k = 2. As floats, their sums differ.
    predictions = np.array([np.repeat([0, 1, 0], counts) for counts in [(6, 11, 3), (5, 13, 2)]])
    scores = score_predictions(model, predictions, "balanced_accuracy")
    assert select_best_k(scores, is_error=False) == 1


def test_every_step_of_the_selection_curve_is_a_candidate():
    points = generate_noise(150, 6)
    result = tune_model(build_predictor(points, np.where(points[:, :3].sum(axis=1) > 0, "a", "b")))
    assert result.selection_curve[2].feature_indices == (0, 1, 2)
    assert set(result.selection_curve) <= set(result.ranking)


def test_curve_counts_only_the_rows_that_gower_distance_can_leave_out():
    table, _ = read(b"x,y,label\n1,,a\n2,,a\n8,,b\n9,,b\n,5,b\n")
    request = Request(
        label="label", features=["x", "y"], hyperparameters=Hyperparameters(metric="gower")
    )
    roles, hyperparameters = request.resolve_settings(table)
    dataset = build_dataset(table, roles, hyperparameters.task, allows_missing=True)
    curve = compute_curve(Predictor(dataset, hyperparameters), 1)
    assert (curve.scores.tolist(), curve.evaluated_count, curve.row_count) == ([1], 4, 4)


def test_duplicates_leak_into_neither_the_curve_nor_a_test_set():
    indices = np.r_[:200, :200]
    points, labels = generate_noise(200, 4), np.array(["a", "b"] * 100)
    predictor = build_predictor(points[indices], labels[indices])
    assert predictor.model.score_all_rows(1)[0] == 1
    curve = compute_curve(predictor, 5)
    assert curve.duplicate_count == 200 and curve.scores[0] < 0.6
    for method in ("random", "first", "folds"):
        for test_indices in select_test_sets(predictor, Split(method), 0):
            fold_predictor, test_rows = split_train_test(predictor, test_indices)
            training_points = set(map(tuple, fold_predictor.model.points))
            test_points = set(map(tuple, test_rows.encode_queries(predictor.dataset)))
            assert not training_points & test_points


@pytest.mark.parametrize(("row_count", "column_count"), [(30, 2), (500, 3), (3000, 6)])
def test_low_cardinality_rows_equal_by_chance_are_not_duplicates(row_count, column_count):
    points = np.clip(generate_noise(row_count, column_count).round(), -2, 2)
    labels = np.where(points.sum(axis=1) > 0, "a", "b")
    assert build_predictor(points, labels).duplicate_count == 0
