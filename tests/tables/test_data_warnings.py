"""Warnings about features that would spoil the result."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from knnviz.analysis.defaults import choose_roles
from knnviz.tables.inference.data_warnings import find_data_warnings
from knnviz.tables.inference.roles import suggest_roles
from support.role_tables import build_table, read_text

ROW_COUNT = 120
ROWS = np.arange(ROW_COUNT)
A, B, C = np.random.default_rng(0).normal(70, 10, (3, ROW_COUNT)).round(1)
CLASSES = np.where(A + B > 140, "up", "down")
SAMPLE_PATHS = sorted((Path(__file__).parents[2] / "data").glob("*.csv"))


def list_warnings(table, **role_changes):
    warnings = find_data_warnings(table, replace(choose_roles(table), **role_changes))
    return [(warning.code, *warning.params["names"]) for warning in warnings]


@pytest.mark.parametrize("path", SAMPLE_PATHS, ids=lambda path: path.stem)
def test_sample_has_no_warning_or_alternative_label(path):
    table = read_text(path.read_text(encoding="utf-8"))
    assert (list_warnings(table), suggest_roles(table).notes) == ([], ())


@pytest.mark.parametrize(
    "leak", [A + B - 140, np.char.add(CLASSES, (ROWS % 2).astype(str))], ids=["sign", "subclass"]
)
def test_feature_that_determines_the_class_is_reported(leak):
    table = build_table(a=A, b=B, change=leak, direction=CLASSES)
    assert list_warnings(table) == [("label_leaked", "change")]
    assert list_warnings(table, features=("a", "b")) == []


def test_subclasses_of_six_rows_each_are_reported():
    subclasses = np.char.add(CLASSES, (ROWS % 10).astype(str))
    table = build_table(a=A, b=B, subtype=subclasses, label=CLASSES)
    assert list_warnings(table) == [("label_leaked", "subtype")]


def test_parts_of_a_total_are_reported():
    assert list_warnings(build_table(a=A, b=B, c=C, total=A + C)) == [("label_leaked", "a", "c")]
    assert list_warnings(build_table(a=A, b=B, c=C, total=A + B + C)) == []


def test_separated_clusters_are_no_leak():
    assert list_warnings(build_table(a=A, b=B, c=C + 80 * (CLASSES == "up"), side=CLASSES)) == []


def test_one_hot_siblings_are_excluded():
    indicators = {name: (code == ROWS % 3) * 1 for code, name in enumerate("pqr")}
    table = build_table(a=A, flag=ROWS % 2, **indicators)
    for label in indicators:
        assert suggest_roles(table, label).features == ("a", "flag")
    assert list_warnings(table, label="q", features=("a", "r")) == [("label_leaked", "r")]


def test_timestamps_are_reported_if_chosen():
    table = build_table(a=A, seen=1_700_000_000 + ROWS**3, side=CLASSES)
    assert list_warnings(table) == []
    assert list_warnings(table, features=("a", "seen")) == [("timestamp_features", "seen")]


@pytest.mark.parametrize("code", [-999, -1, 0, 9999])
def test_missing_value_code_is_reported(code):
    table = build_table(a=A, pulse=np.where(ROWS % 20, C, code), side=CLASSES)
    assert list_warnings(table) == [("missing_value_code", "pulse")]


@pytest.mark.parametrize(
    "values",
    [ROWS % 17, np.maximum(C - 65, 0), np.where(ROWS % 5, 0, C), np.linspace(99, 999, 120)],
)
def test_true_extreme_is_no_missing_value_code(values):
    assert list_warnings(build_table(a=A, amount=values, side=CLASSES)) == []
