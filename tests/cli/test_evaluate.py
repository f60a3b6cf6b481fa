"""The splits, curves and per-row output of `evaluate`, and its agreement with `tune`."""

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier

from knnviz.cli import main
from knnviz.paths import DATA_DIRECTORY

WINE = str(DATA_DIRECTORY / "wine.csv")


@pytest.mark.parametrize("held_out", ["40", "0.2247", "22.47%"])
def test_first_rows_split_matches_scikit_learn(run_cli, tmp_path, held_out):
    wine = pd.read_csv(WINE).sample(frac=1, random_state=0)
    wine.to_csv(tmp_path / "wine.csv", index=False)
    options = f"--split first --held-out {held_out} -k 4 --scaling none --vote-ties name".split()
    result = run_cli(
        "evaluate", "--json", tmp_path / "wine.csv", *options, "-o", tmp_path / "out.csv"
    )
    rows, label = pd.read_csv(tmp_path / "out.csv"), result["label"]
    points = wine.drop(columns=label)
    reference = KNeighborsClassifier(4).fit(points[40:], wine[label][40:])
    assert rows["row"].tolist() == list(range(1, 41))
    assert rows["prediction"].tolist() == reference.predict(points[:40]).tolist()
    shares = np.sort(reference.predict_proba(points[:40]))
    assert result["test"]["vote_ties"] == (shares[:, -1] == shares[:, -2]).sum() > 0
    assert result["test"]["errors"] == (rows["right"] == "no").sum()


def test_leave_one_out_agrees_with_the_curve_and_folds_test_every_row(run_cli):
    result = run_cli("evaluate", "--json", WINE, "--split", "leave-one-out", "-k", 5)
    assert 1 - result["test"]["error_rate"] == pytest.approx(result["accuracy_by_k"][4])
    assert run_cli("evaluate", "--json", WINE, "--folds", 10)["test"]["rows"] == 178


def test_report_names_rare_classes_and_training_overlap(capsys, tmp_path):
    path = tmp_path / "t.csv"
    path.write_text("x,c\n0.5,rare\n" + "".join(f"{n}.5,{'ab'[n > 8]}\n" for n in range(1, 17)))
    main(["evaluate", str(path)])
    assert "Too small to test: the class “rare”" in capsys.readouterr().out
    main(["evaluate", str(path), "--folds", "3"])
    assert "No training row has the class “rare”" in capsys.readouterr().out
    main(["evaluate", str(path), "--test", str(path)])
    output = capsys.readouterr().out
    assert "unseen" not in output and "all in the training table" in output


@pytest.mark.parametrize(
    "options", ["--folds 1", "--held-out 500", "--held-out most", "--split first --folds 3"]
)
def test_invalid_split_is_rejected(capsys, options):
    assert main(["evaluate", WINE, *options.split()]) == 2
    assert capsys.readouterr().err.startswith("knnviz: ")


def test_evaluate_reproduces_the_best_k_of_tune(run_cli):
    tuned = run_cli("tune", "--json", WINE)
    best = tuned["best"]
    options = [f"--{name}={best[name]}" for name in ("metric", "scaling", "weights")]
    result = run_cli("evaluate", "--json", WINE, *options, "--features", ",".join(best["features"]))
    assert result["best_k"] == best["k"]
    assert min(tuned["score"], tuned["default_score"]) > 0.9 > tuned["baseline"]


@pytest.mark.parametrize("key", ["accuracy_by_k", "error_by_k"])
def test_curves_exclude_duplicates_and_determine_best_k(run_cli, write_file, key):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 5)).round(3)).add_prefix("f")
    if key == "accuracy_by_k":
        frame["f4"] = ["a", "b"] * 100
    expected, actual = (
        run_cli("evaluate", "--json", write_file(rows.to_csv(index=False)), "--label", "f4")
        for rows in (frame, pd.concat([frame, frame]))
    )
    assert (actual["rows"], actual["copies"]) == (400, 200)
    assert actual[key] == expected[key]
    assert actual[f"training_{key}"] == expected[f"training_{key}"]
    select_best = max if key == "accuracy_by_k" else min
    assert actual[key][actual["best_k"] - 1] == select_best(actual[key])
    assert actual.keys() == expected.keys()
