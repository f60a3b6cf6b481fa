"""The plain Python that the Step by step tab shows agrees with the model."""

import numpy as np
import pytest

import knnviz
from knnviz.knn import reference


@pytest.mark.parametrize("seed", range(20))
def test_reference_agrees_with_the_default_model_without_distance_ties(seed):
    rng = np.random.default_rng(seed)
    row_count, feature_count = rng.integers(2, 30), rng.integers(1, 6)
    points, query = rng.normal(size=(row_count, feature_count)), rng.normal(size=feature_count)
    labels, values = rng.choice(list("abc"), row_count), rng.normal(size=row_count)
    classifier = knnviz.fit(points, labels)
    regressor = knnviz.fit(points, values, task="regression")
    class_rows = list(zip(points.tolist(), labels.tolist(), strict=True))
    value_rows = list(zip(points.tolist(), values.tolist(), strict=True))
    for k in range(1, row_count + 1):
        explanation = classifier.explain(query, k)
        assert reference.find_nearest(class_rows, query.tolist(), k) == [
            (pytest.approx(neighbour.distance), neighbour.label)
            for neighbour in explanation.neighbours
        ]
        assert reference.predict_class(class_rows, query.tolist(), k) == explanation.prediction
        mean = reference.predict_value(value_rows, query.tolist(), k)
        assert mean == pytest.approx(regressor.explain(query, k).prediction)


@pytest.mark.parametrize("seed", range(20))
def test_reference_resolves_distance_ties_in_table_order(seed):
    rng = np.random.default_rng(seed)
    points, labels = rng.integers(0, 4, (20, 2)), rng.choice(list("abc"), 20)
    model = knnviz.fit(points, labels, distance_ties="first")
    rows, query = list(zip(points.tolist(), labels.tolist(), strict=True)), [1, 2]
    for k in range(1, 21):
        assert reference.predict_class(rows, query, k) == model.explain(query, k).prediction
