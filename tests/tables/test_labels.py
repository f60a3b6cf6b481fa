"""The guess of the label, and its alternatives."""

import numpy as np
import pytest

from knnviz.analysis.defaults import choose_roles
from knnviz.errors import InputError
from knnviz.tables.inference.labels import guess_label_quickly
from knnviz.tables.inference.roles import suggest_roles, suggest_task
from support.role_tables import build_table, read_text

ROW_COUNT = 240
RNG = np.random.default_rng(0)
A, B, C = RNG.normal(10, 2, (3, ROW_COUNT)).round(2)
SIDES = np.where(A + B > 20, "up", "down")
COINS = RNG.choice(["heads", "tails"], ROW_COUNT)


def get_note_codes(table):
    return [note.code for note in suggest_roles(table).notes]


@pytest.mark.parametrize("mark", ["?", "？"])
def test_lone_question_mark_is_in_the_label(mark):
    table = read_text(f"a,b,c\n4,2,5\n2,2,1\n4,3,5\n1,3,1\n5,2,5\n3,{mark},1\n")
    assert suggest_roles(table).label == "b"


@pytest.mark.parametrize(("name", "marked_rows"), [("class", [5]), ("side", [5, 9]), ("side", [5])])
def test_question_mark_can_be_a_missing_feature(name, marked_rows):
    a = np.where(np.isin(np.arange(ROW_COUNT), marked_rows), "?", A.astype(str))
    assert suggest_roles(build_table(a=a, b=B, **{name: SIDES})).label == name


def test_predictable_first_column_beats_a_random_last_one():
    assert suggest_roles(build_table(side=SIDES, a=A, b=B, coin=COINS)).label == "side"
    assert suggest_roles(build_table(coin=COINS, a=A, b=B, side=SIDES)).label == "side"


def test_last_count_is_a_regression_label():
    table = build_table(False, coin=COINS, a=A, b=B, rings=(A + C).round().astype(int))
    label = suggest_roles(table).label
    assert (label, suggest_task(table[label])) == ("column 4", "regression")


def test_named_quantity_beats_a_last_category():
    assert suggest_roles(build_table(price=A * B, a=A, b=B, coin=COINS)).label == "price"


def test_close_alternative_is_a_candidate():
    x, y = np.array([[3, 9, 4, 12, 7, 15, 1, 11], [40, 22, 31, 28, 45, 36, 25, 49]])
    table = build_table(x=x, paid=x % 2, moved=y % 2)
    assert suggest_roles(table).label_candidates[:2] == ("moved", "paid")
    assert get_note_codes(table) == ["label_ambiguous"]
    assert suggest_roles(table, "paid").label_candidates == ("paid",)
    assert suggest_roles(build_table(x=x, paid=x % 2, label=y % 2)).label_candidates == ("label",)


def test_class_names_are_preferred_to_their_codes():
    table = build_table(a=A, b=B, side=SIDES, label=(SIDES == "up") * 1)
    assert suggest_roles(table).label_candidates == ("side",)


@pytest.mark.parametrize(
    ("values", "note_code"),
    [([f"T{n % 120}" for n in range(360)], "too_many_classes"), (["T"] * 360, "single_class")],
)
def test_invalid_last_column_is_replaced_with_a_note(values, note_code):
    rows = np.arange(360)
    table = build_table(x=rows % 47 / 3, won=rows % 2, town=values)
    assert suggest_roles(table).label == "won"
    assert get_note_codes(table) == [note_code, "label_replaced"]


@pytest.mark.parametrize(
    ("columns", "error_code"),
    [
        ({"side": ["up"] * ROW_COUNT}, "single_class"),
        ({"side": [1] * ROW_COUNT}, "single_class"),
        ({"class": ["up"] * ROW_COUNT, "coin": COINS}, "single_class"),
        ({"class": [f"c{n % 120}" for n in range(ROW_COUNT)], "coin": COINS}, "too_many_classes"),
        ({"energy": C * 1e200}, "label_overflow"),
    ],
)
def test_invalid_label_is_rejected(columns, error_code):
    with pytest.raises(InputError) as error:
        choose_roles(build_table(a=A, b=B, **columns))
    assert error.value.code == error_code


def test_prose_is_rejected():
    sentences = [
        "When the river rose in the spring,the mill stood still for a week",
        "Nobody in the village had seen such rain,and the old bridge was closed",
        "By the time that the water fell again,the fields were covered in mud",
        "Although the harvest was late that year,it was the best in a decade",
    ]
    with pytest.raises(InputError) as error:
        choose_roles(read_text("\n".join(sentences)))
    assert error.value.code in ("table_is_prose", "single_column_table")


def test_quick_guess_uses_names_kinds_and_positions():
    assert guess_label_quickly(build_table(a=A, label=B, c=C)) == "label"
    assert guess_label_quickly(build_table(side=SIDES, a=A, b=B)) == "side"
    assert guess_label_quickly(build_table(a=A, b=B)) == "b"
    assert guess_label_quickly(build_table(a=A)) is None


def test_binned_measurement_does_not_replace_the_last_column():
    today, tomorrow = np.where(A > 10, "yes", "no"), np.where(B + C > 20, "yes", "no")
    table = build_table(rainfall=A, humidity=B, today=today, tomorrow=tomorrow)
    assert suggest_roles(table).label == "tomorrow"


@pytest.mark.parametrize("name", ["median_house_value", "总价"])
def test_price_is_a_candidate_before_a_last_category(name):
    table = build_table(a=A, b=B, **{name: A + B + C}, coin=COINS)
    assert name in suggest_roles(table).label_candidates
