"""The scores of an evaluation against scikit-learn's, the recommended k, and the report."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.neighbors import KNeighborsClassifier

from knnviz.analysis import scoring
from knnviz.analysis.roc import compute_roc_curve
from knnviz.cli import main

pytestmark = pytest.mark.filterwarnings("ignore:y_pred contains classes", "ignore:A single label")


def generate_frame(row_count=120, seed=0, classes=("no", "yes")):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(row_count, 2)).round(5), columns=["x", "y"])
    is_positive = frame["x"] + random.normal(size=row_count) > 0.6
    return frame.assign(label=np.array(classes)[is_positive.astype(int)])


@pytest.mark.parametrize("seed", range(20))
def test_scores_match_scikit_learn_with_absent_classes(seed):
    random = np.random.default_rng(seed)
    # Class 0 is never predicted, class 4 is never true, and class 5 is neither.
    targets, predictions = random.integers(0, 4, 12), random.integers(1, 5, (3, 12))
    counts = scoring.count_confusions(targets, predictions, 6)
    for index, predicted in enumerate(predictions):
        expected = {
            "accuracy": metrics.accuracy_score(targets, predicted),
            "balanced_accuracy": metrics.balanced_accuracy_score(targets, predicted),
            "f1_macro": metrics.f1_score(targets, predicted, average="macro"),
        }
        actual = {name: scorer(counts)[index] for name, scorer in scoring.SCORERS.items()}
        assert actual == pytest.approx(expected)
        expected_f1 = metrics.f1_score(
            targets, predicted, labels=range(6), average=None, zero_division=np.nan
        )
        np.testing.assert_allclose(scoring.compute_f1(counts)[index], expected_f1)


@pytest.mark.parametrize("level_count", [1, 4, 1000])
def test_roc_curve_matches_scikit_learn_with_tied_scores(level_count):
    random = np.random.default_rng(0)
    is_positive, scores = random.random(60) < 0.3, random.integers(0, level_count, 60) / level_count
    curve = compute_roc_curve(is_positive, scores)
    expected_x, expected_y, _ = metrics.roc_curve(is_positive, scores, drop_intermediate=False)
    np.testing.assert_allclose(curve.false_positive_rates, expected_x)
    np.testing.assert_allclose(curve.true_positive_rates, expected_y)
    assert curve.area == pytest.approx(metrics.roc_auc_score(is_positive, scores))
    assert compute_roc_curve(np.ones(60, bool), scores) is None


@pytest.mark.parametrize("weights", ["uniform", "distance"])
def test_two_class_scores_match_a_scikit_learn_model(run_cli, write_file, tmp_path, weights):
    frame, output_path = generate_frame(), tmp_path / "tested.csv"
    options = (
        f"--split first --held-out 40 -k 6 --scaling none --vote-ties name --weights {weights}"
    )
    path = write_file(frame.to_csv(index=False))
    test = run_cli("evaluate", "--json", path, *options.split(), "-o", output_path)["test"]
    points, labels = frame[["x", "y"]], frame["label"]
    model = KNeighborsClassifier(6, weights=weights).fit(points[40:], labels[40:])
    targets, predictions = labels[:40], model.predict(points[:40])
    shares = model.predict_proba(points[:40])
    assert test["roc_auc"] == pytest.approx(metrics.roc_auc_score(targets, shares[:, 1]))
    assert test["balanced_accuracy"] == pytest.approx(
        metrics.balanced_accuracy_score(targets, predictions)
    )
    assert [*test["f1"].values()] == pytest.approx(
        metrics.f1_score(targets, predictions, average=None)
    )
    assert test["accuracy_by_k"][5] == pytest.approx(model.score(points[:40], targets))
    tested_rows = pd.read_csv(output_path)
    np.testing.assert_allclose(tested_rows["vote_share"], shares.max(axis=1), atol=1e-4)
    assert "fold" not in tested_rows


def test_roc_area_is_null_if_a_class_has_no_test_row(run_cli, write_file):
    path = write_file(generate_frame().sort_values("label").to_csv(index=False))
    assert run_cli("evaluate", "--json", path, "--split", "first")["test"]["roc_auc"] is None


def test_fold_scores_and_regression_scores_match_the_tested_rows(run_cli, write_file, tmp_path):
    path, output_path = write_file(generate_frame().to_csv(index=False)), tmp_path / "tested.csv"
    options = ["--label", "x", "--folds", 4, "-k", 3, "-o", output_path]
    test = run_cli("evaluate", "--json", path, *options)["test"]
    rows = pd.read_csv(output_path)
    expected = [
        metrics.root_mean_squared_error(fold["x"], fold["prediction"])
        for _, fold in rows.groupby("fold")
    ]
    assert [scores[2] for scores in test["fold_error_by_k"]] == pytest.approx(expected)
    assert test["r2"] == pytest.approx(metrics.r2_score(rows["x"], rows["prediction"]))


def test_text_recommends_one_k_that_the_test_labels_do_not_affect(write_file, capsys):
    frame, recommendations = generate_frame(), []
    for test_label in ("no", "yes"):
        frame.loc[:29, "label"] = test_label
        main(["evaluate", str(write_file(frame.to_csv(index=False))), "--split", "first"])
        output = capsys.readouterr().out
        recommendations += re.findall(r"k = (\d+)", output)
        assert output.count("95% interval") == 1 and "optimistic" not in output
    assert len(set(recommendations)) == 1


@pytest.mark.parametrize("split", ["folds", "leave-one-out"])
def test_k_chosen_on_the_tested_rows_is_called_optimistic(write_file, capsys, split):
    main(["evaluate", str(write_file(generate_frame().to_csv(index=False))), "--split", split])
    assert "optimistic" in capsys.readouterr().out


@pytest.mark.parametrize("label", ["<i>label", "x"])
def test_report_is_self_contained_and_escapes_names(write_file, tmp_path, label):
    frame = generate_frame(classes=("<script>no", '"><img src=x>')).rename(
        columns={"label": "<i>label"}
    )
    path, report_path = write_file(frame.to_csv(index=False)), tmp_path / "report.html"
    options = ["--label", label, "--folds", "3", "--report", str(report_path)]
    assert not main(["evaluate", str(path), *options])
    report = report_path.read_text(encoding="utf-8")
    assert not re.search(r"<script|<img|<i>|<link|url\(|https?:", report)
    assert report.count("<figure>") == (3 if label == "x" else 2)
    assert "Each fold" in report and "random seed 0" in report
