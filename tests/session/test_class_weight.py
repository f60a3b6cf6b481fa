"""`class_weight="balanced"`, from the model to the page and the command line."""

import json
from copy import replace

import numpy as np
import pytest
from sklearn.utils.class_weight import compute_class_weight

import knnviz
from knnviz.cli import main
from knnviz.errors import InputError
from knnviz.explanation.working import build_working
from knnviz.paths import DATA_DIRECTORY
from knnviz.scene.actions import SetHyperparameters, SetLabel
from knnviz.scene.links import decode_link, encode_link
from knnviz.scene.question import compute_scene_digest
from knnviz.scene.samples import open_lesson
from knnviz.session.session import Session
from knnviz.session.walkthrough import build_walkthrough_view
from support.sessions import (
    apply_action,
    compute_results,
    explain_scene,
    start_session,
    upload_file,
)

BALANCE = SetHyperparameters(class_weight="balanced")


@pytest.fixture
def balanced_scene():
    return apply_action(Session(replace(open_lesson("rare"), k=7, is_answer_hidden=False)), BALANCE)


@pytest.mark.parametrize("value", ["Balanced", "none", True, {"a": 2}, np.array([1, 2])])
def test_invalid_class_weight_is_rejected(value):
    with pytest.raises(InputError, match="class_weight must be 'balanced' or None"):
        knnviz.fit([[0], [1]], ["a", "b"], class_weight=value)


def test_class_weight_is_rejected_in_regression():
    with pytest.raises(InputError, match="the task is regression"):
        knnviz.fit([[0], [1]], [1, 2], task="regression", class_weight="balanced")


def test_class_without_training_rows_is_not_counted():
    model = knnviz.fit([[0], [1], [2], [3], [4]], list("aaabc"), class_weight="balanced").fitted
    subset_model = model.fit_subset(np.arange(4), [0], model.hyperparameters)
    expected = compute_class_weight("balanced", classes=np.arange(2), y=subset_model.targets)
    assert subset_model.aggregator.class_weights[:2] == pytest.approx(expected)


def test_leave_one_out_does_not_favour_the_class_of_the_excluded_row():
    points, labels = np.random.default_rng(0).normal(size=(60, 2)), ["a", "b"] * 30
    accuracies = knnviz.fit(points, labels, class_weight="balanced").accuracy_by_k(20)
    assert accuracies.tolist() == knnviz.fit(points, labels).accuracy_by_k(20).tolist()


@pytest.mark.parametrize("action", [SetHyperparameters(task="regression"), SetLabel("x")])
def test_regression_clears_class_weight_in_the_page(action):
    session = start_session()
    upload_file(session, "x,y,class\n" + "".join(f"{i}.5,{i * i},{i % 2}\n" for i in range(20)))
    apply_action(session, BALANCE)
    scene = apply_action(session, action)
    assert scene.hyperparameters.is_regression
    assert scene.hyperparameters.class_weight is None


def test_working_derives_the_class_weights(balanced_scene):
    sections = build_working(compute_results(balanced_scene).query, 7)
    assert sections[0].table[1:] == [
        ["blighted", "63 ÷ (2 × 3)", "10.5"],
        ["healthy", "63 ÷ (2 × 60)", "0.525"],
    ]
    assert sections[4].lines[0] == "blighted, 94% of the balanced vote."


def test_walkthrough_shows_the_class_weight_of_each_row(balanced_scene):
    view = build_walkthrough_view(compute_results(balanced_scene))
    pairs = {(row.label, row.weight) for row in view.rows}
    assert pairs == {("blighted", "10.5"), ("healthy", "0.525")}
    assert "class weights" in view.texts_by_k[6].code_note


def test_link_keeps_class_weight(balanced_scene):
    votes = explain_scene(decode_link(encode_link(balanced_scene))).votes
    assert votes == pytest.approx({"blighted": 31.5, "healthy": 2.1})


def test_digest_of_an_unbalanced_scene_is_that_of_existing_links(balanced_scene):
    assert compute_scene_digest(open_lesson("rare")) == "6a0c5e2c26d1"
    assert compute_scene_digest(balanced_scene) != "6a0c5e2c26d1"


def test_json_output_has_balanced_votes(capsys):
    options = ["--query", "7,7", "-k", "7", "--class-weight", "balanced", "--json"]
    main(["predict", str(DATA_DIRECTORY / "orchard.csv"), *options])
    result = json.loads(capsys.readouterr().out)
    assert (result["prediction"], result["class_weight"]) == ("blighted", "balanced")
    weights = [neighbour["weight"] for neighbour in result["neighbours"]]
    assert weights == pytest.approx([10.5] * 3 + [0.525] * 4)
