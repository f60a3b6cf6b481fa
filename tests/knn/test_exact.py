"""Every combination of hyperparameters against exact fractions, on tables with many ties."""

import itertools

import numpy as np
import pytest

import knnviz
from knnviz.knn.hyperparameters import CHOICES
from support.reference_knn import ReferenceKNN

METRIC_SCALING_PAIRS = [
    (metric, scaling)
    for metric in CHOICES["metric"]
    for scaling in ("none", "standard", "minmax")
    if scaling == "none" or metric not in ("hamming", "jaccard", "gower")
]
VOTING_OPTIONS = [{"vote_ties": "nearest"}, {"vote_ties": "name"}, {"task": "regression"}]
# Fractions are slow, so all search strategies share one reference model for each table.
REFERENCE_CACHE = {}


def generate_points_and_queries(rng, metric):
    """Use few distinct values and many duplicates. Tenths tie only within the tolerance."""
    numeric_count = rng.integers(1, 4)
    categorical_count = 0 if metric == "cosine" else rng.integers(0, 2)
    divisor, offset = [(1, 0), (10, 0), (1, 10**8 * (metric != "cosine"))][rng.integers(3)]

    def generate_rows(row_count, categories):
        numbers = ((rng.integers(-1, 3, (row_count, numeric_count)) + offset) / divisor).tolist()
        return [row + rng.choice(categories, categorical_count).tolist() for row in numbers]

    points = [*generate_rows(1, ["no"]), *generate_rows(1, ["yes"])]
    points += generate_rows(rng.integers(3, 17), ["no", "yes"])
    return points, generate_rows(3, ["no", "yes"] if metric == "jaccard" else ["no", "yes", "new"])


@pytest.mark.parametrize(("metric", "scaling"), METRIC_SCALING_PAIRS)
def test_all_hyperparameter_combinations_match_reference(search_strategy, metric, scaling):
    combinations = itertools.product(CHOICES["weights"], CHOICES["distance_ties"], VOTING_OPTIONS)
    for seed, (weights, distance_ties, voting_options) in enumerate(combinations):
        rng = np.random.default_rng([seed, METRIC_SCALING_PAIRS.index((metric, scaling))])
        hyperparameters = {
            "metric": metric,
            "scaling": scaling,
            "weights": weights,
            "distance_ties": distance_ties,
            **voting_options,
        }
        points, queries = generate_points_and_queries(rng, metric)
        # As text, 10 sorts before 2.
        labels = rng.choice([2, 9, 10], len(points)).tolist()
        k = int(rng.integers(1, len(points)))
        assert_matches_reference(points, labels, queries, k, hyperparameters)


def test_balanced_votes_match_reference(search_strategy):
    names = "weights", "distance_ties", "vote_ties"
    for seed, values in enumerate(itertools.product(*(CHOICES[name] for name in names))):
        rng = np.random.default_rng(seed)
        hyperparameters = {**dict(zip(names, values, strict=True)), "class_weight": "balanced"}
        points, queries = generate_points_and_queries(rng, "euclidean")
        labels = rng.choice([2, 9, 10], len(points), p=[0.6, 0.3, 0.1]).tolist()
        k = int(rng.integers(1, len(points)))
        assert_matches_reference(points, labels, queries, k, hyperparameters)


def assert_matches_reference(points, labels, queries, k, hyperparameters):
    model = knnviz.fit(points, labels, p=4, **hyperparameters)
    reference = REFERENCE_CACHE.setdefault(
        repr((points, labels, hyperparameters)), ReferenceKNN(points, labels, **hyperparameters)
    )
    expected_predictions, expected_votes = zip(
        *(reference.predict(query, k) for query in queries), strict=True
    )
    assert model.predict(queries, k) == pytest.approx(list(expected_predictions)), hyperparameters

    explanation, voters = model.explain(queries[0], k), list(reference.iter_voters(queries[0], k))
    assert explanation.prediction == pytest.approx(expected_predictions[0])
    assert explanation.votes == pytest.approx(expected_votes[0])
    assert [neighbour.row for neighbour in explanation.neighbours] == [row for row, *_ in voters]
    weights = [float(weight) for *_, weight in voters]
    assert [neighbour.weight for neighbour in explanation.neighbours] == pytest.approx(weights)

    leave_one_out_predictions = np.array(
        [reference.predict(point, k, row)[0] for row, point in enumerate(points)]
    )
    if "task" in hyperparameters:
        expected_error = np.mean((leave_one_out_predictions - labels) ** 2) ** 0.5
        assert model.error_by_k(k)[-1] == pytest.approx(expected_error)
        return
    expected_accuracy = np.mean(leave_one_out_predictions == labels)
    assert model.accuracy_by_k(k)[-1] == pytest.approx(expected_accuracy), hyperparameters
    expected_probabilities = [
        [float(votes.get(label, 0) / sum(votes.values())) for label in sorted(set(labels))]
        for votes in expected_votes
    ]
    assert model.predict_proba(queries, k) == pytest.approx(np.array(expected_probabilities))
