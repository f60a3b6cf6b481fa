import gc
import weakref
from dataclasses import replace

import numpy as np
import pytest

from knnviz import InputError
from knnviz.analysis.default_view import find_best_feature_pair
from knnviz.analysis.defaults import choose_roles
from knnviz.tables.dataset_builder import build_dataset
from knnviz.tables.dataset_notes import describe_dataset
from knnviz.tables.inference.roles import suggest_roles, suggest_task
from knnviz.tables.io.reader import read
from knnviz.tables.roles import Roles
from knnviz.tables.table import Table
from support.role_tables import build_table, read_text

ROW_COUNT = 60
RNG = np.random.default_rng(0)
CODES = RNG.integers(0, 3, ROW_COUNT)
CLASSES = np.array(["ant", "bee", "fly"])[CODES]
A, B, NOISE = (RNG.normal(CODES * gap).round(2) for gap in (4, -4, 0))


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("index", [0, 1, 2])
@pytest.mark.parametrize("labels", [CLASSES, CODES], ids=["words", "codes"])
def test_label_is_detected_at_any_index(labels, index, header):
    columns = [("a", A), ("b", B)]
    columns.insert(index, ("insect", labels))
    table = build_table(header, **dict(columns))
    assert choose_roles(table).label == table.names[index]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Unnamed: 0", range(ROW_COUNT)),
        ("", RNG.permutation(ROW_COUNT)),
        ("day", range(1, ROW_COUNT + 1)),
        ("", np.arange(ROW_COUNT) % 30),
        ("Point", range(101, 101 + ROW_COUNT)),
        ("CLIENTNUM", RNG.permutation(ROW_COUNT) * 7),
        ("CustomerID", RNG.integers(1000, 9999, ROW_COUNT)),
        ("Sample Number", np.arange(ROW_COUNT) % 20),
        ("who", [f"Insect {n}" for n in range(ROW_COUNT)]),
        ("remark", [f"{'a long remark ' * 5}{n}" for n in range(ROW_COUNT)]),
        ("seen", ["31/01/2026", "01/02/2026"] * 30),
        ("year", [2025, 2026] * 30),
        ("lab", ["north"] * ROW_COUNT),
        ("rarely", [1.5, 2.5, *[None] * 58]),
        ("coded", CODES + 1),
        ("seen", 1_700_000_000 + np.arange(ROW_COUNT) ** 4),
        ("seen", 1_700_000_000_000 + np.arange(ROW_COUNT, dtype=np.int64) ** 5),
        ("energy", np.arange(1, ROW_COUNT + 1) * 1e200),
    ],
)
def test_column_is_excluded(name, values):
    table = build_table(**{name: values}, a=A, b=B, insect=CLASSES)
    roles = choose_roles(table)
    assert (roles.label, roles.features) == ("insect", ("a", "b"))
    assert list(suggest_roles(table).exclusion_reasons) == [table.names[0]]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("mass", np.sort(RNG.random(ROW_COUNT))),
        ("budget", np.arange(ROW_COUNT) * 10**7 + 10**9),
        ("age", range(18, 18 + ROW_COUNT)),
        ("salary", RNG.integers(100, 900, ROW_COUNT) * 1000),
        ("refractive index", RNG.random(ROW_COUNT)),
        ("hours on phone", RNG.integers(0, 9, ROW_COUNT)),
        ("days since last date", RNG.integers(0, 90, ROW_COUNT)),
        ("children", ["0", "1", "2", "0", "1", "2", "0", "1", "2", "3+"] * 6),
        ("number of legs", RNG.integers(0, 9, ROW_COUNT)),
        ("colour", RNG.choice(["red", "None"], ROW_COUNT)),
    ],
)
def test_column_is_a_feature(name, values):
    assert name in choose_roles(build_table(**{name: values}, a=A, b=B, insect=CLASSES)).features


def test_label_precedes_survey_or_pixel_columns():
    answers = {f"q{n}": RNG.choice(["y", "n"], ROW_COUNT) for n in range(8)}
    pixels = {f"p{n}": (np.arange(ROW_COUNT) % 30 == n % 30) * 255 for n in range(60)}
    assert choose_roles(build_table(party=CLASSES, **answers)).label == "party"
    assert choose_roles(build_table(digit=CODES, **pixels)).label == "digit"


def test_serial_numbers_without_a_header_are_ids():
    table = build_table(False, id=RNG.integers(10**6, 10**7, ROW_COUNT), a=A, b=B, insect=CODES)
    assert choose_roles(table).features == ("column 2", "column 3")


def test_in_a_tiny_table_a_feature_may_match_the_classes():
    assert choose_roles(build_table(x=[1, 1, 4, 4], y=[1, 2, 3, 4], c=list("aabb"))).features == (
        "x",
        "y",
    )


def test_a_name_column_names_the_points():
    table = build_table(
        id=range(ROW_COUNT), title=[f"T{n}" for n in range(ROW_COUNT)], a=A, insect=CLASSES
    )
    assert build_dataset(table, choose_roles(table)).get_voter_name(3) == "T3"


def test_the_best_pair_separates_the_classes():
    x, y = RNG.uniform(-1, 1, (2, 200))
    noise = RNG.random((2, 200))
    table = build_table(n=noise[0], x=x, m=noise[1], y=y, side=np.where(x + y > 0, "up", "down"))
    assert find_best_feature_pair(table, choose_roles(table)) == ("x", "y")


@pytest.mark.parametrize(
    ("columns", "label", "error_pattern"),
    [
        ({"a": [1.5, 2.5], "b": [3.5, 7]}, None, "No column looks like a label"),
        ({"a": A, "c": ["ant"] * ROW_COUNT}, None, "only one class.*second class"),
        ({"id": range(ROW_COUNT), "c": CLASSES}, None, "No usable feature.*Add a column"),
        ({"a": A}, None, "only one column"),
        ({"a": A, "c": CLASSES}, "colour", "no column “colour”"),
        (
            {"a": np.arange(303) / 7, "class": [f"c{n % 101}" for n in range(303)]},
            None,
            "100 classes",
        ),
    ],
)
def test_unusable_table_is_rejected_with_its_cause(columns, label, error_pattern):
    table = build_table(**columns)
    with pytest.raises(InputError, match=error_pattern):
        build_dataset(table, choose_roles(table, label))


@pytest.mark.parametrize(
    ("values", "task"),
    [
        (np.arange(303) % 101, "regression"),
        (np.arange(303) % 100, "classification"),
        (np.arange(99) % 11 / 2, "regression"),
        (np.arange(99) % 10 / 2, "classification"),
        (np.arange(9) % 5, "regression"),
        (np.arange(10) % 5, "classification"),
        (np.arange(303) % 40 + 18, "regression"),
        (np.sqrt(np.arange(400)).astype(int), "regression"),
        (np.arange(4) * 1.5, "classification"),
    ],
)
def test_the_task_is_suggested(values, task):
    assert suggest_task(build_table(a=values, y=values)["y"]) == task


@pytest.mark.parametrize(
    ("columns", "task", "label"),
    [
        ({"a": A, "b": B}, None, "b"),
        ({"rooms": CODES, "area": A, "zone": CLASSES[::-1].tolist(), "price": B}, None, "price"),
        ({"insect": CLASSES, "a": A, "b": B}, None, "insect"),
        ({"insect": CLASSES, "a": A, "b": B}, "regression", "b"),
        ({"a": A, "stars": CODES}, "regression", "stars"),
    ],
)
def test_a_measurement_can_be_the_label(columns, task, label):
    assert choose_roles(build_table(**columns), task=task).label == label


def test_incomplete_and_unlabelled_rows():
    table, _ = read(b"x,hue,c\n1,red,a\n,red,a\n2,,b\n9,blue,b\n5,red,?\n6,red,\n")
    dataset = build_dataset(table, Roles("c", ("x", "hue")))
    assert (dataset.voter_indices.tolist(), dataset.unlabelled_indices.tolist()) == ([0, 3], [4, 5])
    assert "2 rows left out of the vote: row 2 lacks x and row 3 lacks hue." in map(
        str, describe_dataset(dataset)
    )
    filled = build_dataset(table, Roles("c", ("x", "hue"), fill=True))
    assert [filled.format_query(point) for point in filled.points[1:3]] == [
        {"x": "2", "hue": "red"}
    ] * 2


def test_example_for_an_invalid_query_is_not_a_missing_value():
    table, _ = read(b"x,y,c\n?,2,a\n3,4,b\n5,4,b\n")
    dataset = build_dataset(table, Roles("c", ("x", "y"), fill=True))
    with pytest.raises(ValueError, match="such as 3; got “abc”"):
        dataset.parse_query({"x": "abc", "y": "1"})


def test_decomposed_accents_are_merged_without_a_note():
    table, _ = read("x,c\n1,cafe\u0301\n2,caf\xe9\n3,tea\n".encode())
    dataset = build_dataset(table, Roles("c", ("x",)))
    assert (dataset.classes, describe_dataset(dataset)) == (("caf\xe9", "tea"), [])


def test_spelling_merge_can_be_disabled():
    table, _ = read(b"x,c\n1,Cat\n2,cat\n3,cat\n4,dog\n")
    merged = build_dataset(table, Roles("c", ("x",)))
    assert (merged.classes, list(map(str, describe_dataset(merged)))) == (
        ("cat", "dog"),
        ["Counted “Cat” as “cat”."],
    )
    assert build_dataset(table, Roles("c", ("x",), merge=False)).classes == ("Cat", "cat", "dog")


@pytest.mark.parametrize("name", ["Mitgliedsnummer", "Client No.", "Numéro client", "Acct #"])
def test_customer_number_is_an_id(name):
    table = build_table(**{name: 5000 + np.arange(ROW_COUNT) * 7}, a=A, insect=CLASSES)
    assert suggest_roles(table).features == ("a",)


def test_loan_is_a_feature_and_its_number_is_not():
    table = build_table(loan_no=CODES + 7, loan=A * 1000, insect=CLASSES)
    assert suggest_roles(table).features == ("loan",)


@pytest.mark.parametrize(
    ("text", "feature_count"),
    [
        ("x,y\n1,a\n2,a\n3,b\n4,b\n5,a\n6,b\n", 1),
        ("x,y\n1,2\n2,4\n3,5\n4,4.5\n5,7\n6,9\n", 1),
        ("1 2 A\n2 3 A\n3 4 B\n4 5 B\n5 6 B\n6 7 A\n", 2),
    ],
)
def test_counter_is_a_feature_of_a_small_exercise(text, feature_count):
    assert len(suggest_roles(read_text(text)).features) == feature_count


def test_hidden_column_is_neither_label_nor_feature():
    *visible, last = build_table(a=A, b=B, insect=CLASSES, label=CLASSES[::-1]).columns
    table = Table.from_columns([*visible, replace(last, declared_role="hidden")])
    suggestion = suggest_roles(table)
    assert (suggestion.label_candidates, suggestion.features) == (("insect",), ("a", "b"))
    assert suggestion.exclusion_reasons["label"].code == "excluded_hidden"
    assert choose_roles(table, "label").label == "label"


def test_suggestion_is_cached_without_a_reference_cycle():
    gc.disable()
    try:
        table = build_table(a=A, b=B, insect=CLASSES)
        assert suggest_roles(table) is suggest_roles(table)
        references = [weakref.ref(table), *map(weakref.ref, table.columns)]
        del table
        assert [reference() for reference in references] == [None] * 4
    finally:
        gc.enable()
