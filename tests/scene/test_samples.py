"""The samples, and the claims that each lesson makes."""

from copy import replace
from itertools import pairwise

import msgspec
import numpy as np
import pytest

from knnviz.figures.grid import build_grid
from knnviz.scene.catalogue import LESSONS, Preset
from knnviz.scene.samples import SAMPLE_TITLES, apply_preset, open_lesson, open_sample
from support.sessions import compute_results, explain_scene


def test_default_scene_prediction_changes_repeatedly_with_k():
    scene = open_sample("movies")
    predictions = [explain_scene(replace(scene, k=k)).prediction for k in range(1, 16, 2)]
    assert (scene.k, len(scene.table)) == (3, 41)
    assert sum(previous != current for previous, current in pairwise(predictions)) >= 2


@pytest.mark.parametrize(
    ("key", "expected_votes"),
    [
        ("six_films", {"Romance": 3}),
        ("four_films", {"Action": 2, "Romantic": 1}),
        ("letters", {"B": 2, "A": 1}),
    ],
)
def test_worked_example_opens_with_expected_votes(key, expected_votes):
    assert explain_scene(open_sample(key)).votes == expected_votes


@pytest.mark.parametrize("key", sorted(SAMPLE_TITLES.keys() - {"blank"}))
def test_sample_opens_with_k_votes(key):
    scene = open_sample(key)
    shares = [neighbour.share for neighbour in explain_scene(scene).neighbours]
    assert sum(shares) == pytest.approx(scene.k)


@pytest.mark.parametrize(
    ("key", "claim"),
    [(key, claim) for key, lesson in LESSONS.items() for claim in lesson.claims],
)
def test_lesson_claim_holds(key, claim):
    scene = apply_preset(open_lesson(key), msgspec.convert(claim, Preset))
    results, explanation = compute_results(scene), explain_scene(scene)
    model, dataset, query_values = results.predictor.model, results.dataset, results.query.values

    def is_dominant_feature(name):
        shares = model.metric.compute_contributions(model.points, query_values).mean(axis=0)
        return shares[dataset.roles.features.index(name)] > 0.99

    def is_never_predicted(label):
        predictions = model.predict_by_k(build_grid((0, 11), (0, 11), 100), range(scene.k, 51))
        return dataset.classes.index(label) not in predictions

    def is_unique_best_k(k):
        accuracies = model.score_all_rows(50)
        return np.flatnonzero(accuracies == accuracies.max()).tolist() == [k - 1]

    distances = model.compute_distances(query_values, np.arange(1, len(model.points)))
    neighbours = explanation.neighbours
    checks = {
        "nearest": lambda name: dataset.get_voter_name(neighbours[0].row) == name,
        "dominant_feature": is_dominant_feature,
        "voters": lambda labels: [neighbour.label for neighbour in neighbours] == labels,
        "query_values": lambda cells: cells.items() <= scene.query.items(),
        "distance_range": lambda bounds: [round(distances.min()), round(distances.max())] == bounds,
        "high_from": lambda threshold: ((model.points[:, 0] < threshold) == model.targets).all(),
        "wins_nowhere": is_never_predicted,
        "class_sizes": lambda sizes: np.bincount(dataset.targets).tolist() == list(sizes.values()),
        "best_k": is_unique_best_k,
    }
    assertion_names = claim.keys() - set(Preset.__struct_encode_fields__)
    assert assertion_names
    for name in assertion_names:
        if name in checks:
            assert checks[name](claim[name])
        else:
            assert getattr(explanation, name) == claim[name]
