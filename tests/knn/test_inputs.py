"""Conversion and validation of the arguments of the public API."""

import pickle

import numpy as np
import pandas as pd
import pytest

import knnviz
from knnviz.knn.hyperparameters import CHOICES, WEIGHT_POWERS
from knnviz.knn.metrics import METRICS

POINTS, LABELS = [[0, 0], [1, 1], [5, 5]], ["a", "a", "b"]


@pytest.mark.parametrize(
    ("query", "points", "labels", "k", "message_pattern"),
    [
        ([0, 0], POINTS, LABELS, 0, "from 1 to 3"),
        ([0, 0], POINTS, LABELS, 4, "from 1 to 3"),
        ([0, 0], POINTS, LABELS, 1.5, "whole number"),
        ([0, 0], POINTS, LABELS, True, "whole number"),
        ([0], POINTS, LABELS, 1, "needs 2 values"),
        ([0, 0, 0], POINTS, LABELS, 1, "needs 2 values"),
        ([0, np.nan], POINTS, LABELS, 1, "NaN"),
        ([0, None], POINTS, LABELS, 1, "missing"),
        ([0, "x"], POINTS, LABELS, 1, "'x', which is not a number"),
        ([0, np.inf], POINTS, LABELS, 1, "infinite"),
        ([0, 0], [[0, 0], [1, -np.inf]], [1, 2], 1, "row 1, column 1 is infinite"),
        ([0, 0], [[0, 0], [1, 1e200]], [1, 2], 1, r"column 1 is 1e\+200; .* within ±1e\+150"),
        ([0, 0], [[0, 0], [1, "two"]], [1, 2], 1, "'two', which is not a number"),
        ([10**400, 0], POINTS, LABELS, 1, r"within ±1e\+150|infinite"),
        ([0, 0], [[0, 0], [1]], [1, 2], 1, "same length"),
        ([0, 0], [], [], 1, "empty"),
        ([0, 0], pd.DataFrame({"x": [], "y": []}), [], 1, "empty"),
        ([0, 0], None, [], 1, "table of rows"),
        ([0, 0], POINTS, ["a"], 1, r"labels must have shape \(3,\).* got shape \(1,\)"),
        ([0, 0], POINTS, {"a", "b", "c"}, 1, "must be a list with one label for each row"),
        ([0, 0], POINTS, ["a", None, "b"], 1, "label of row 1 is missing"),
        ([0, 0], POINTS, [[1], [2], [3]], 1, "hashable values"),
    ],
)
def test_invalid_input_error_names_cause(query, points, labels, k, message_pattern):
    with pytest.raises(knnviz.InputError, match=message_pattern):
        knnviz.classify(query, points, labels, k)


@pytest.mark.parametrize(
    "hyperparameters",
    [{"metric": "taxi"}, {"p": 0.5}, {"p": np.nan}, {"weights": 1}, {"scaling": "z"}],
)
def test_invalid_hyperparameter_error_names_parameter(hyperparameters):
    with pytest.raises(knnviz.InputError, match=f"{next(iter(hyperparameters))} must be"):
        knnviz.fit(POINTS, LABELS, **hyperparameters)


def test_choices_match_implementations():
    assert CHOICES["metric"] == tuple(METRICS)
    assert CHOICES["weights"] == tuple(WEIGHT_POWERS)


@pytest.mark.parametrize(
    ("points", "labels", "hyperparameters", "message_pattern"),
    [
        ([[1, "x"]], ["a"], {"metric": "cosine"}, "angle between rows of numbers"),
        ([[1, "red"]], ["a"], {"metric": "jaccard"}, "present or absent"),
        (POINTS, LABELS, {"metric": "hamming", "scaling": "minmax"}, "nothing to scale"),
        (POINTS, LABELS, {"metric": "jaccard", "scaling": "standard"}, "nothing to scale"),
        (POINTS, LABELS, {"task": "regression"}, "row 0 is 'a', which is not a number"),
        (POINTS, [1, np.nan, 2], {"task": "regression"}, "row 1 is missing"),
        ([[0]] * 5, [135, 256, 231, 267, 139], {}, 'task="regression"'),
        (POINTS, [1.5, 2.25, 3.1], {}, 'task="regression"'),
    ],
)
def test_incompatible_data_and_hyperparameters_are_rejected(
    points, labels, hyperparameters, message_pattern
):
    with pytest.raises(knnviz.InputError, match=message_pattern):
        knnviz.fit(points, labels, **hyperparameters)


def test_task_mismatch_error_names_alternative_method():
    regressor = knnviz.fit(POINTS, [1, 2, 3], task="regression")
    for method, message_pattern in [
        (regressor.accuracy_by_k, "Use error_by_k"),
        (lambda: regressor.predict_proba(POINTS, 1), "Use predict"),
        (knnviz.fit(POINTS, LABELS).error_by_k, "Use accuracy_by_k"),
    ]:
        with pytest.raises(knnviz.InputError, match=message_pattern):
            method()


@pytest.mark.parametrize("labels", [[1, 1, "1"], [True, True, False], [(1, 2), (1, 2), (3, 4)]])
def test_label_types_are_preserved(labels):
    predictions = knnviz.fit(POINTS, labels).predict(POINTS, 1).tolist()
    expected = [(type(label), label) for label in labels]
    assert [(type(label), label) for label in predictions] == expected
    assert type(knnviz.classify([5, 5], POINTS, labels, 1)) is type(labels[2])


def test_query_columns_are_matched_by_name():
    model = knnviz.fit(pd.DataFrame({"x": [0, 9], "y": [9, 0]}), pd.Series(["up", "right"]))
    assert model.predict(pd.DataFrame({"y": [1], "other": [3], "x": [8]}), 1).tolist() == ["right"]
    assert model.explain({"y": 8, "x": 1}, 1).prediction == "up"
    with pytest.raises(knnviz.InputError, match="lacks the columns"):
        model.predict(pd.DataFrame({"x": [1], "z": [1]}), 1)


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_model_is_picklable(task):
    points = np.random.default_rng(0).integers(0, 5, (900, 2))
    model = knnviz.fit(points, points[:, 0] % 3, task=task)
    expected = model.predict(points, 3)
    assert (pickle.loads(pickle.dumps(model)).predict(points, 3) == expected).all()


def test_explanation_is_picklable():
    explanation = knnviz.fit(POINTS, LABELS).explain([0, 0], 3)
    restored = pickle.loads(pickle.dumps(explanation))
    assert (restored, restored.neighbours) == (explanation, explanation.neighbours)
    assert "k = 3" in restored._repr_html_()


def test_jaccard_accepts_boolean_value_absent_from_training_rows():
    model = knnviz.fit([["Yes", "Yes"], ["Yes", "No"]], ["a", "b"], metric="jaccard")
    assert model.explain(["No", "Yes"], 1).radius == 0.5


def test_empty_queries_give_empty_predictions():
    assert len(knnviz.fit(POINTS, LABELS).predict([], 1)) == 0


def test_fit_copies_points():
    points = np.array(POINTS, dtype=float)
    model = knnviz.fit(points, LABELS)
    points[:] = points[::-1].copy()
    assert model.explain([5, 5], 1).prediction == "b"
