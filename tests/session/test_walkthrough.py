"""The view model of the Step by step tab."""

import msgspec
import numpy as np
import pytest
from msgspec.structs import replace

from knnviz.knn.hyperparameters import CHOICES
from knnviz.scene.samples import open_sample
from knnviz.scene.transforms import with_features, with_hyperparameters
from knnviz.session.cache import KeyedCache
from knnviz.session.results import Results
from knnviz.session.walkthrough import WalkthroughView, build_walkthrough_view
from support.sessions import build_wide_csv, compute_results, open_scene

TIED_CSV = "a,b,c,class\n1,0,2,1\n1,0,2,0\n0,0,0,1\n3,1,0,0\n2,5,1,0\n4,2,2,1\n"


def build_view(scene):
    return build_walkthrough_view(compute_results(scene))


def test_small_table_is_listed_in_full_with_both_orders():
    results = compute_results(open_sample("six_films"))
    view = build_walkthrough_view(results)
    assert view.stage_titles == ["Measure", "Sort", "Take k", "Count", "Choose"]
    assert [row.distance for row in view.rows[:2]] == ["18.868", "19.235"]
    assert (view.ranked_count, view.notes, view.texts_by_k[2].code_note) == (6, [], "")
    rows = sorted(view.rows, key=lambda row: row.table_index)
    assert [list(row.position) for row in rows] == results.dataset.points.tolist()


@pytest.mark.parametrize("task", CHOICES["task"])
@pytest.mark.parametrize("features", ["a", "ab", "abc"])
@pytest.mark.parametrize("metric", CHOICES["metric"])
def test_every_configuration_has_a_valid_view(metric, features, task):
    scene = with_features(open_scene(TIED_CSV), features)
    view = build_view(with_hyperparameters(scene, metric=metric, task=task))
    assert msgspec.json.decode(msgspec.json.encode(view), type=WalkthroughView) == view
    assert set(view.code_stage_indices) == {None, 0, 1, 2, 3, 4}
    assert len(view.code_lines) <= 16


@pytest.mark.parametrize("seed", range(40))
def test_displayed_code_gives_the_prediction_unless_a_note_says_otherwise(seed):
    rng = np.random.default_rng(seed)
    lines = [",".join(map(str, row)) for row in rng.integers(0, [12, 40, 3], (15, 3))]
    scene = with_features(open_scene("\n".join(["a,b,class", *lines])), "ab")
    names = ["task", "distance_ties", "vote_ties", *(["metric", "weights"] if seed % 2 else [])]
    settings = {name: str(rng.choice(CHOICES[name])) for name in names}
    results = compute_results(with_hyperparameters(scene, **settings))
    view, dataset, namespace = build_walkthrough_view(results), results.dataset, {}
    exec("\n".join(view.code_lines), namespace)
    predict = namespace.get("predict_class") or namespace["predict_value"]
    labels = [dataset.classes[code] if dataset.classes else code for code in dataset.targets]
    rows = list(zip(dataset.points.tolist(), labels, strict=True))
    exact_ks = [k for k, texts in enumerate(view.texts_by_k, start=1) if not texts.code_note]
    assert exact_ks or seed % 2
    for k in exact_ks:
        expected = results.query.predictions.get_prediction(k)
        assert predict(rows, results.query.values.tolist(), k) == pytest.approx(expected)


def test_code_note_names_each_omitted_setting():
    settings = {"metric": "manhattan", "scaling": "standard", "weights": "distance"}
    view = build_view(with_hyperparameters(open_sample("six_films"), **settings))
    assert view.texts_by_k[0].code_note.endswith(
        "Manhattan distance, standard scaling and weighted votes."
    )


def test_large_table_lists_the_nearest_rows_and_a_sample():
    results = compute_results(open_scene(build_wide_csv(1000, 3)))
    view = build_walkthrough_view(results)
    nearest_names = map(results.dataset.get_voter_name, results.query.predictions.rows)
    assert [row.name for row in view.rows[: view.ranked_count]] == list(nearest_names)
    assert len({row.name for row in view.rows}) == len(view.rows) > view.ranked_count
    assert view.notes[0].startswith(f"{len(view.rows)} of 1,000 rows are shown")
    distances = [row.relative_distance for row in view.rows]
    assert distances == sorted(distances)


def test_rows_after_the_cut_never_vote():
    rows = [f"{index % 2},0,{'ab'[index % 3 % 2]}" for index in range(600)]
    results = compute_results(open_scene("\n".join(["x,y,class", *rows])))
    view, predictions = build_walkthrough_view(results), results.query.predictions
    assert predictions.count_voters(1) > view.ranked_count
    voter_names = set(map(results.dataset.get_voter_name, predictions.rows))
    assert not voter_names & {row.name for row in view.rows[view.ranked_count :]}


def test_query_row_is_not_listed():
    results = compute_results(open_sample("digits"))
    results = compute_results(replace(results.scene, query_row_number=5))
    assert results.query_name not in [row.name for row in build_walkthrough_view(results).rows]


def test_view_is_not_rebuilt_for_another_k():
    scene, cache = open_sample("movies"), KeyedCache()
    first, second = (build_walkthrough_view(Results(replace(scene, k=k), cache)) for k in (3, 4))
    assert first is second
