"""The words and numbers beside the plot."""

import json
from itertools import pairwise

import pytest

from knnviz.explanation.question import describe_question
from knnviz.explanation.verdict import format_verdict
from knnviz.formatting import (
    format_distinct_numbers,
    format_grouped_number,
    format_inline_name,
    isolate_text,
)
from knnviz.messages import Message, use_page_text, use_plain_text
from knnviz.scene.actions import SetK, SetQueryValues
from knnviz.session.updates import build_update
from support.passengers import build_passenger_csv
from support.sessions import apply_action, explain_scene, open_scene, start_session, upload_file

CAT, DOG = "قطة", "كلب"


def read_answer(session):
    return json.loads(bytes(build_update(session).answer))


def open_session(csv, **query):
    session = start_session()
    upload_file(session, csv)
    if query:
        apply_action(session, SetQueryValues(query))
    return session


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (92158.651, "92,159"),
        (-1093.333, "−1,093.3"),
        (120000.0, "120,000"),
        (19.2354, "19.235"),
        (0.012345678, "0.01235"),
        (0.0, "0"),
    ],
)
def test_format_grouped_number(value, expected):
    assert format_grouped_number(value) == expected


def test_only_colliding_numbers_get_extra_digits():
    texts = format_distinct_numbers([92158.651, 92158.9, 95000.4, 0.3, 0.1 + 0.2])
    assert list(texts.values()) == ["0.3", "0.3", "92,158.7", "92,158.9", "95,000"]


def test_ranking_and_radius_distinguish_close_distances():
    session = open_session("x,class\n92158.6,a\n92158.9,b\n92159.2,a\n150000.4,b\n", x="0")
    answer = read_answer(session)
    distances = answer["ranking"]["distances"]
    assert all(first != second for first, second in pairwise(distances))
    assert distances[-1] == "150,000"
    assert [step["radiusText"] for step in answer["steps"]] == distances


def test_regression_verdict_is_grouped_but_its_prediction_is_bare():
    rows = "".join(f"{index},{92000 + 158.651 * index:.3f}\n" for index in range(12))
    step = read_answer(open_session("area,price\n" + rows, area="1"))["steps"][0]
    assert step["verdict"].startswith("92,159, ")
    assert step["prediction"] == "92158.651"


def test_generated_query_is_called_an_example_until_it_is_changed():
    session = open_session(build_passenger_csv(100))
    step = read_answer(session)["steps"][2]
    assert step["verdict"].startswith("Example: Survived = ")
    assert step["prediction"] in ("0", "1")
    apply_action(session, SetQueryValues({"Age": "3"}))
    assert "Example" not in read_answer(session)["steps"][2]["verdict"]


def test_plotted_fields_have_their_columns_precision():
    fields = read_answer(open_session("count,cm,class\n1,2.5,a\n4,3,b\n9,1.2,a\n"))["query"][
        "fields"
    ]
    assert [field["step"] for field in fields] == [1, 0.1]


def test_right_to_left_classes_are_isolated_only_in_the_page():
    session = open_session(f"x,y,class\n1,1,{CAT}\n2,2,{DOG}\n5,5,{CAT}\n6,7,{DOG}\n", x="0", y="0")
    scene = apply_action(session, SetK(2))
    step = read_answer(session)["steps"][1]
    assert step["verdict"] == f"\u2068{CAT}\u2069, 1 of 2 votes"
    assert f"\u2068{DOG}\u2069" in step["notes"][0]
    assert step["prediction"] == CAT
    assert format_verdict(explain_scene(scene), scene.hyperparameters) == f"{CAT}, 1 of 2 votes"


def test_message_isolates_each_list_item():
    message = Message("example", "{names:list} differ.", names=[CAT, DOG])
    with use_page_text("en"):
        assert str(message) == f"\u2068{CAT}\u2069 and \u2068{DOG}\u2069 differ."
        with use_plain_text():
            assert str(message) == f"{CAT} and {DOG} differ."
    assert str(message) == f"{CAT} and {DOG} differ."


def test_nested_message_keeps_the_direction_of_its_sentence():
    reason = Message("inner", "{name} is empty.", name=CAT)
    with use_page_text("en"):
        text = str(Message("outer", "Not opened. {reason}", reason=reason))
    assert text == f"Not opened. \u2068{CAT}\u2069 is empty."


def test_name_cannot_close_its_own_isolate():
    assert isolate_text("a\u2069\u202eb") == "\u2068a\u202eb\u2069"


def test_long_names_are_shortened_in_the_middle():
    first, second = (format_inline_name("long " * 20 + suffix) for suffix in "AB")
    assert len(first) == 32
    assert first != second


@pytest.mark.parametrize(
    ("classes", "expected"),
    [
        (["0", "1"], "Predict Survived for the star: 0 or 1?"),
        (["{label}", "b", "c"], "Predict Survived for the star: b, c or {label}?"),
        (["a", "b", "c", "d"], "Predict Survived for the star."),
    ],
)
def test_headline_names_the_label_as_a_column(classes, expected):
    rows = "".join(f"{index * 1.5},{name}\n" for index, name in enumerate(classes * 4))
    assert describe_question(open_scene("x,Survived\n" + rows).get_dataset())[0] == expected
