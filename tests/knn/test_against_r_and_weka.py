"""`distance_ties="all"` against R's class::knn and Weka's IBk, on tables with many ties."""

import io
import os
import shutil
import subprocess

import numpy as np
import pytest

import knnviz
from knnviz.analysis.predictor import Predictor
from knnviz.knn.hyperparameters import Hyperparameters
from support.sessions import start_session, upload_file

CLASSES, K_VALUES = np.array(["a", "b", "c"]), (1, 2, 5, 12)
RNG = np.random.default_rng(0)
POINTS, QUERIES = RNG.integers(0, 5, (90, 3)), RNG.integers(0, 5, (60, 3))
LABELS = RNG.choice(CLASSES, 90)


def run_program(program, *arguments):
    if not shutil.which(program) and not os.environ.get("KNNVIZ_REQUIRE_TOOLS"):
        pytest.skip(f"{program} is not installed")
    return subprocess.run([program, *arguments], capture_output=True, text=True, check=True).stdout


def format_r_vector(values):
    return f"c({', '.join(map(repr, np.ravel(values).tolist()))})"


def test_probabilities_match_r():
    script = f"""
        train <- matrix({format_r_vector(POINTS)}, ncol = 3, byrow = TRUE)
        test <- matrix({format_r_vector(QUERIES)}, ncol = 3, byrow = TRUE)
        for (k in {format_r_vector(K_VALUES)}) {{
          result <- class::knn(train, test, factor({format_r_vector(LABELS)}), k, prob = TRUE)
          cat(sprintf("%d %.12f\\n", as.integer(result) - 1, attr(result, "prob")))
        }}"""
    output = run_program("Rscript", "-e", script)
    results = np.loadtxt(io.StringIO(output)).reshape(len(K_VALUES), -1, 2)
    model = knnviz.fit(POINTS, LABELS, distance_ties="all")
    for k, (codes, expected) in zip(K_VALUES, results.transpose(0, 2, 1), strict=True):
        probabilities = model.predict_proba(QUERIES, k)
        # R breaks vote ties at random, so its prediction need only be one of the top classes.
        assert probabilities[np.arange(len(QUERIES)), codes.astype(int)] == pytest.approx(expected)
        assert probabilities.max(axis=1) == pytest.approx(expected)
    assert sum(model.explain(query, 5).distance_tie for query in QUERIES) > 30


@pytest.mark.parametrize(("row_order", "expected"), [("1:3", 1), ("c(2, 3, 1)", 0.5)])
def test_r_drops_near_ties_depending_on_row_order(row_order, expected):
    script = f"""
        train <- matrix(c(0.1, 0.5, 0.5)[{row_order}])
        labels <- factor(c("a", "b", "b")[{row_order}])
        cat(attr(class::knn(train, matrix(0.3), labels, 1, prob = TRUE), "prob"))"""
    assert float(run_program("Rscript", "-e", script)) == expected
    model = knnviz.fit([[0.1], [0.5], [0.5]], ["a", "b", "b"], distance_ties="all")
    assert model.explain([0.3], 1).votes == {"b": 2, "a": 1}


def run_weka(directory, points, labels, queries, k, declared_classes="a,b,c"):
    """Return each query's prediction and class probabilities. Weka applies min-max scaling."""
    attributes = "".join(f"@attribute x{index} numeric\n" for index in range(len(points[0])))
    header = f"@relation t\n{attributes}@attribute class {{{declared_classes}}}\n@data\n"
    for name, rows, classes in [("train", points, labels), ("test", queries, "a" * len(queries))]:
        lines = [
            ",".join([*map(str, row), label]) for row, label in zip(rows, classes, strict=True)
        ]
        (directory / f"{name}.arff").write_text(header + "\n".join(lines))
    file_options = ["-t", directory / "train.arff", "-T", directory / "test.arff"]
    options = ["-K", str(k), *file_options, "-p", "0", "-distribution"]
    output = run_program("weka", "-c", "weka.classifiers.lazy.IBk", "--", *options)
    rows = [line.split() for line in output.splitlines() if ":" in line]
    probabilities = [row[-1].replace("*", "").split(",") for row in rows]
    return [row[2].partition(":")[2] for row in rows], np.array(probabilities, dtype=float)


@pytest.mark.parametrize("k", K_VALUES)
def test_predictions_match_weka(k, tmp_path):
    predictions, probabilities = run_weka(tmp_path, POINTS, LABELS, QUERIES, k)
    model = knnviz.fit(POINTS, LABELS, scaling="minmax", distance_ties="all", vote_ties="name")
    assert model.predict(QUERIES, k).tolist() == predictions
    # Weka initializes each class's count to 1 / rows.
    assert model.predict_proba(QUERIES, k) == pytest.approx(probabilities, abs=0.025)


def test_vote_ties_follow_the_arff_header_as_in_weka(tmp_path):
    expected, _ = run_weka(tmp_path, POINTS, LABELS, QUERIES, 2, declared_classes="c,a,b")
    scene = upload_file(start_session(), (tmp_path / "train.arff").read_bytes(), "train.arff")
    hyperparameters = Hyperparameters(scaling="minmax", distance_ties="all", vote_ties="name")
    model = Predictor(scene.get_dataset(), hyperparameters).model
    codes = model.predict_by_k(QUERIES.astype(float), range(2, 3))[0]
    assert model.classes[codes].tolist() == expected
    assert (
        knnviz.fit(POINTS, LABELS, **vars(hyperparameters)).predict(QUERIES, 2).tolist() != expected
    )


def test_weka_drops_rows_that_tie_only_in_exact_arithmetic(tmp_path):
    points, labels = [[0.1], [0.5], [0.5], [0], [1]], list("abbaa")
    assert run_weka(tmp_path, points, labels, [[0.3]], 1)[0] == ["a"]
    model = knnviz.fit(points, labels, scaling="minmax", distance_ties="all", vote_ties="name")
    assert model.predict([[0.3]], 1).tolist() == ["b"]


def test_only_weka_includes_query_in_scaling_range(tmp_path):
    points, query = [[0, 0], [1, 10]], [[10, 3]]
    assert run_weka(tmp_path, points, "ab", query, 1)[0] == ["a"]
    assert knnviz.fit(points, ["a", "b"], scaling="minmax").predict(query, 1).tolist() == ["b"]
