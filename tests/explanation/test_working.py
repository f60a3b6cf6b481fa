"""The working in HTML: its formulas, its width, and users' text in it."""

import html
import re

import pytest

from knnviz.explanation.working import build_working, render_working
from knnviz.knn.hyperparameters import CHOICES
from knnviz.scene.samples import open_sample
from knnviz.scene.transforms import with_hyperparameters
from support.sessions import compute_results, open_scene


def render_text(scene):
    markup = render_working(compute_results(scene).query, 3)
    return html.unescape(re.sub(r"<[^>]+>", "", markup))


def test_distance_is_shown_as_a_formula():
    expected = "√((1 − 18)² + (81 − 90)²) = √(17² + 9²) = √(289 + 81) = √370 = 19.235"
    assert expected in render_text(open_sample("six_films"))


@pytest.mark.parametrize("metric", CHOICES["metric"])
def test_formulas_equal_those_of_the_command_line(metric):
    scene = with_hyperparameters(open_sample("six_films"), metric=metric)
    query = compute_results(scene).query
    lines = build_working(query, 3)[0].lines[-6:]
    section = build_working(query, 3, as_table=True)[0]
    names = [row[1] for row in section.table[1:] if len(row) > 1]
    assert lines == [
        f"{name}: {formula}" for name, formula in zip(names, section.row_formulas, strict=True)
    ]


def test_table_width_does_not_depend_on_the_feature_count():
    markup = render_working(compute_results(open_sample("wine")).query, 3)
    headers = re.findall(r"<thead>.*?</thead>", markup)
    assert re.findall(r">([^<]+)</th>", headers[0]) == ["#", "row", "class", "distance", "vote"]
    assert max(header.count("</th>") for header in headers) == 5


@pytest.mark.parametrize("metric", ["euclidean", "hamming"])
def test_decimal_comma_table_is_shown_with_decimal_points(metric):
    scene = open_scene("x;y;class\n1,1;2,5;a\n1,3;2,7;a\n4,5;0,5;b\n4,7;0,7;b\n")
    text = render_text(with_hyperparameters(scene, metric=metric))
    assert "1.1" in text
    assert not re.search(r"\d,\d", text)


def test_right_to_left_names_are_isolated_in_sentences_and_formulas():
    scene = open_scene("طول,لون,class\n1,أحمر,قط\n2,أحمر,قط\n8,أزرق,كلب\n9,أزرق,كلب\n3,أزرق,قط\n")
    sections = build_working(compute_results(scene).query, 3, as_table=True)
    text = " ".join(
        line for section in sections for line in [*section.lines, *section.row_formulas]
    )
    assert "\u2068أحمر\u2069" in text
    assert not re.search(r"[\u0600-\u06ff]", re.sub("\u2068.*?\u2069", "", text))
