"""The options of `knnviz tune`."""

import numpy as np
import pytest

from knnviz.scene.actions import SetColumnsUsed
from knnviz.scene.project import encode_project
from support.sessions import apply_action, start_session, upload_file

VALUES = np.random.default_rng(0).normal(size=(40, 2)).round(2)
TABLE = "x,y,size,class\n" + "".join(
    f"{x},{y},{['low', 'high'][index % 2]},{'rare' if x > 0.7 else 'common'}\n"
    for index, (x, y) in enumerate(VALUES)
)


@pytest.mark.parametrize(
    ("scoring", "option", "expected"),
    [("accuracy", "balanced", "balanced"), ("balanced_accuracy", "none", None)],
)
def test_explicit_class_weight_is_not_searched(run_cli, write_file, scoring, option, expected):
    options = ["--scoring", scoring, "--class-weight", option, "--order", "size=low,high"]
    result = run_cli("tune", write_file(TABLE), *options, "--json")
    assert result["scoring"] == scoring
    assert {item["class_weight"] for item in (result["best"], *result["ranking"])} == {expected}


def test_regression_refuses_a_classification_score_by_name(run_cli, write_file):
    options = ["--label", "y", "--task", "regression", "--scoring", "f1_macro"]
    captured = run_cli("tune", write_file(TABLE), *options, expected_status=2)
    assert "f1_macro needs classes" in captured.err


def test_column_removed_from_a_project_is_not_searched(run_cli, tmp_path):
    session, path = start_session(), tmp_path / "work.knnviz"
    upload_file(session, TABLE)
    path.write_bytes(encode_project(apply_action(session, SetColumnsUsed(("x",), is_used=False))))
    assert set(run_cli("tune", path, "--json")["worth"]) == {"y", "size"}
