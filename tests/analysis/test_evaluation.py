import numpy as np
import pytest

from knnviz.analysis.evaluation import evaluate_predictor, split_train_test
from knnviz.analysis.predictor import Predictor
from knnviz.analysis.splits import Split, select_test_sets
from knnviz.knn.hyperparameters import Hyperparameters
from knnviz.tables.dataset_builder import build_dataset
from knnviz.tables.edits import Edit, apply_edits
from knnviz.tables.io.reader import read
from knnviz.tables.roles import Roles


def apply_default_split(predictor):
    return split_train_test(predictor, *select_test_sets(predictor, Split(), seed=0))


def test_test_rows_do_not_leak_into_the_scale_or_fill_values():
    rows = "".join(f"{n},{n % 7 or ''},{'ab'[n % 2]}\n" for n in range(24))
    table, _ = read(f"x,y,c\n{rows}".encode())
    roles, hyperparameters = Roles("c", ("x", "y"), fill=True), Hyperparameters(scaling="minmax")
    expected, test_rows = apply_default_split(
        Predictor(build_dataset(table, roles), hyperparameters)
    )
    outliers = Edit(
        [(row, *cell) for row in test_rows.table.row_numbers for cell in [(0, "1e6"), (1, "-50")]]
    )
    actual, _ = apply_default_split(
        Predictor(build_dataset(apply_edits(table, [outliers]), roles), hyperparameters)
    )
    assert len(test_rows.table) == 6
    assert actual.hyperparameters == expected.hyperparameters
    assert np.array_equal(actual.model.points, expected.model.points)
    assert np.array_equal(actual.model.metric.scale.divisors, expected.model.metric.scale.divisors)


def test_training_set_inherits_the_scaling_resolved_on_the_whole_table():
    rows = "".join(f"{n},{n * 1000},{'ab'[n % 2]}\n" for n in range(36))
    dataset = build_dataset(read(f"x,y,c\n{rows}".encode())[0], Roles("c", ("x", "y")))
    predictor, _ = apply_default_split(Predictor(dataset, Hyperparameters(scaling="auto")))
    assert (len(predictor.model.points), predictor.hyperparameters.scaling) == (26, "minmax")


@pytest.mark.parametrize(("row_count", "level_count"), [(40, 4), (900, 3), (900, 12)])
def test_distance_ties_match_a_brute_force_sort(row_count, level_count):
    values = np.random.default_rng(0).integers(level_count, size=(row_count, 4))
    text = "x,y,z,c\n" + "".join(f"{x},{y},{z},{'ab'[c % 2]}\n" for x, y, z, c in values)
    dataset = build_dataset(read(text.encode())[0], Roles("c", ("x", "y", "z")))
    predictor = Predictor(dataset, Hyperparameters())
    evaluation = evaluate_predictor(predictor, Split("leave-one-out"), 30)
    differences = values[:, np.newaxis, :3] - values[:, :3]
    squared_distances = np.sort((differences**2).sum(axis=2), axis=0)[1:]
    expected = squared_distances[:30] == squared_distances[1:31]
    assert np.array_equal(evaluation.distance_ties, expected)
