"""Typed query text fills several fields, or the page shows how it was read."""

import pytest

from knnviz.scene.actions import SetQueryValues
from knnviz.session.query_view import build_query_view
from support.sessions import apply_action, start_session, upload_file

GERMAN_CSV = "x;y;c\n1,5;1;a\n12,5;2;a\n28,5;90;b\n"
MIXED_CSV = "mass,sky,c\n150 g,sun,a\n900 g,light rain,a\n2 kg,sun,b\n1 kg,light rain,b\n"


def type_query(values, csv_text=None):
    """Return the text of each field and the notes on how it was read."""
    session = start_session()
    if csv_text:
        upload_file(session, csv_text)
    apply_action(session, SetQueryValues(values))
    assert session.query_error is None
    view = build_query_view(session.get_results())
    return [field.value for field in view.fields], [n for n in view.notes if n.startswith("Read")]


@pytest.mark.parametrize(
    "text",
    [
        *["18,104", "18, 104", "18 104", "18;104", "(18, 104)", "(18,104)"],
        *["18\t104\n", "18\n104\n", "Heat\t18\t104\tAction\n"],
    ],
)
def test_row_in_the_first_field_fills_both_fields(text):
    assert type_query({"kicks": text}) == (["18", "104"], [])


def test_unchanged_field_does_not_override_the_row():
    old_text = start_session().scene.query["kisses"]
    assert type_query({"kicks": "18,90", "kisses": old_text}) == (["18", "90"], [])


def test_changed_field_overrides_the_row():
    assert type_query({"kicks": "18,90", "kisses": "7"}) == (["18", "7"], [])


@pytest.mark.parametrize(
    ("text", "expected_values"),
    [("18,90", ["18,90", "7"]), ("18,5 2,5", ["18,5", "2,5"]), ("18,5; 2", ["18,5", "2"])],
)
def test_decimal_comma_does_not_separate_values(text, expected_values):
    values = {"x": text} | ({"y": "7"} if text == "18,90" else {})
    assert type_query(values, GERMAN_CSV) == (expected_values, [])


@pytest.mark.parametrize(
    ("csv_text", "name", "text", "reading"),
    [
        (None, "kisses", "18,90", "18.9"),
        (None, "kisses", "1,200", "1200"),
        (None, "kicks", "2k", "2000"),
        (None, "kicks", "(12)", "-12"),
        (GERMAN_CSV, "y", "1.500", "1500"),
        (MIXED_CSV, "mass", "1.6 kg", "1600 g"),
        (MIXED_CSV, "mass", "1,200", "1200 g"),
        (MIXED_CSV, "sky", "SUN", "sun"),
    ],
)
def test_converted_value_is_shown(csv_text, name, text, reading):
    assert type_query({name: text}, csv_text)[1] == [f"Read “{text}” for {name} as {reading}."]


def test_literal_values_have_no_note():
    values = {"mass": "160.50 g", "sky": "light rain"}
    assert type_query(values, MIXED_CSV) == (list(values.values()), [])


@pytest.mark.parametrize("text", ["1 2 3", "1\t2\t3", "18 apples"])
def test_row_that_does_not_fit_is_an_error(text):
    session = start_session()
    apply_action(session, SetQueryValues({"kicks": text}))
    assert session.query_error.code == "query_number_invalid"
