import math

import pytest

from knnviz.formatting import format_grouped_number, format_number, join_sentences


@pytest.mark.parametrize("format_value", [format_number, format_grouped_number])
@pytest.mark.parametrize("midpoint", [2.8125, 0.15625, -7.0005])
def test_rounding_error_does_not_decide_a_midpoint(format_value, midpoint):
    values = [math.nextafter(midpoint, direction) for direction in (-math.inf, math.inf)]
    assert {format_value(value) for value in values} == {format_value(midpoint)}


@pytest.mark.parametrize(
    ("sentences", "expected"),
    [
        (["One.", "Two."], "One. Two."),
        (["哪一类？", "投票。", "k = 3。"], "哪一类？投票。k = 3。"),
        ([], ""),
    ],
)
def test_join_sentences_adds_no_space_after_full_width_punctuation(sentences, expected):
    assert join_sentences(sentences) == expected


@pytest.mark.parametrize("format_value", [format_number, format_grouped_number])
def test_negative_zero_has_no_sign(format_value):
    assert format_value(round(-0.0001, 3)) == "0"
