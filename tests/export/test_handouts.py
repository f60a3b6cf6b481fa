"""The blanks of a worksheet, their answers in the key, and the conventions that they depend on."""

import html
import math
import re

import pytest

from knnviz.export.handouts import render_answer_key, render_worksheet
from knnviz.i18n import use_language
from knnviz.scene.actions import (
    SetColumnOrder,
    SetDatasetOption,
    SetFeatures,
    SetHyperparameters,
    SetQueryRow,
    SetQueryValues,
    SetScaling,
)
from support.sessions import apply_action, build_wide_csv, start_session, upload_file

MIXED_CSV = (
    "x,size,colour,class\n1,low,red,a\n2,high,red,a\n4,mid,blue,b\n7,low,blue,b\n,mid,red,b\n"
)


def compute_results(csv, *actions):
    session = start_session()
    upload_file(session, csv)
    for action in actions:
        apply_action(session, action)
    return session.get_results()


def read_table_rows(handout):
    """Return the cells of the last part of the table, which has the blanks."""
    table = re.findall(r'<table class="kv-rows">.*?</table>', handout, re.DOTALL)[-1]
    rows = re.findall(r"<tr.*?</tr>", table.partition("<tbody>")[2])
    return [re.findall(r"<td[^>]*>(.*?)</td>", row) for row in rows]


def test_answer_key_fills_every_blank_of_the_worksheet():
    results = compute_results(build_wide_csv(18, 2), SetScaling("none"))
    _, *blank_rows = read_table_rows(render_worksheet(results, ""))
    query_row, *rows = read_table_rows(render_answer_key(results, ""))
    assert blank_rows == [[*row[:-2], "", ""] for row in rows] and len(rows) == 18
    query = list(map(float, query_row[1:3]))
    expected_distances = [math.dist(map(float, row[1:3]), query) for row in rows]
    assert [float(row[-2]) for row in rows] == pytest.approx(expected_distances, abs=5e-4)
    assert [int(row[-1]) for row in rows] == [
        sorted(expected_distances).index(distance) + 1 for distance in expected_distances
    ]


def test_equal_distances_are_ranked_in_table_order_and_the_query_row_has_no_blank():
    results = compute_results("x,class\n7,a\n5,b\n3,a\n7,b\n4,b\n", SetQueryRow(2))
    assert read_table_rows(render_worksheet(results, ""))[1][-3:] == ["?", "–", "–"]
    ranks = [row[-1] for row in read_table_rows(render_answer_key(results, ""))]
    assert ranks == ["2", "–", "3", "4", "1"]


def test_row_without_a_shared_feature_has_no_distance():
    results = compute_results(
        "x,y,class\n1,1,a\n,2,b\n3,5,b\n",
        SetHyperparameters(metric="gower"),
        SetQueryValues({"x": "1", "y": ""}),
    )
    rows = read_table_rows(render_answer_key(results, ""))
    assert [row[-2:] for row in rows[1:]] == [["0", "1"], ["–", "–"], ["1", "2"]]


@pytest.mark.parametrize(
    ("actions", "expected_texts"),
    [
        ([], ["square root", "left out for missing", "categories differ by 0", "order: a and b"]),
        ([SetScaling("standard")], ["divide by n = 4, not by n − 1"]),
        ([SetScaling("minmax"), SetQueryRow(1)], ["maximum − minimum", "own vote", "row counts"]),
        ([SetHyperparameters(weights="squared")], ["1 / distance²", "only the rows at distance 0"]),
        ([SetHyperparameters(class_weight="balanced"), SetQueryRow(1)], ["a = 1 and b = 1"]),
        ([SetHyperparameters(metric="gower")], ["column's range", "marked ? is missing"]),
        ([SetDatasetOption("fill", True)], ["already filled"]),
        ([SetColumnOrder(1, ("low", "mid", "high"))], ["low = 0, mid = 1 and high = 2"]),
    ],
)
def test_worksheet_states_its_conventions(actions, expected_texts):
    results = compute_results(MIXED_CSV, SetFeatures(("x", "size", "colour")), *actions)
    worksheet = html.unescape(render_worksheet(results, ""))
    assert [text for text in expected_texts if text not in worksheet] == []


@pytest.mark.parametrize("render_handout", [render_worksheet, render_answer_key])
def test_handout_declares_its_language(render_handout):
    with use_language("ko"):
        handout = render_handout(compute_results(MIXED_CSV), "")
    assert '<html lang="ko">' in handout and "<h1>Worksheet" not in handout
