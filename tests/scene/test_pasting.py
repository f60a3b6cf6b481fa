"""Pasting into the editor. tests/web/editor.test.js checks the browser with the same texts."""

import json
from pathlib import Path

import pytest

from knnviz.scene.actions import (
    AddColumn,
    DeleteRows,
    PasteCells,
    PasteTarget,
    RenameColumn,
    SetCells,
)
from knnviz.scene.clipboard import split_cells
from support.sessions import apply_action, list_rows, paste_cells, start_session, upload_file

TEXTS = json.loads(Path(__file__).with_name("clipboard_texts.json").read_text(encoding="utf-8"))
CASES = TEXTS["libreoffice"] | TEXTS["constructed"]
GERMAN_CSV = (
    "Name;Länge;Breite;Art\nAl;1,4;0,2;Iris setosa\nBo;1,3;0,3;Iris setosa\n"
    "Cy;4,7;1,4;Iris versicolor\nDi;4,5;1,5;Iris versicolor\n"
)
WEATHER_TEXT = "sky wind play\nsun low yes\nsun high no\nrain low yes\nrain high no\nsun low yes\n"


@pytest.fixture
def session():
    session = start_session()
    upload_file(session, GERMAN_CSV)
    return session


@pytest.mark.parametrize("name", CASES)
def test_clipboard_text_is_split_into_the_copied_cells(name):
    assert split_cells(CASES[name]["text"]) == CASES[name]["cells"]


@pytest.mark.parametrize("column_id", [0, 1])
@pytest.mark.parametrize("name", [name for name in CASES if name != "table_with_header"])
def test_paste_changes_only_the_cells_that_it_covers(session, name, column_id):
    old_rows, cells = list_rows(session.scene), CASES[name]["cells"]
    rows = list_rows(paste_cells(session, CASES[name]["text"], 1, column_id))
    end = column_id + len(cells[0])
    assert [row[column_id:end] for row in rows[: len(cells)]] == cells
    for old_row, row in zip(old_rows, rows, strict=False):
        assert row[:column_id] + row[end:] == old_row[:column_id] + old_row[end:]


@pytest.mark.parametrize("sample_key", ["movies", "iris", "penguins", "letters", "customers"])
def test_columns_pasted_onto_themselves_change_nothing(sample_key):
    session = start_session(sample_key)
    scene, rows = session.scene, list_rows(session.scene)[:8]
    for start in range(len(rows[0])):
        for end in range(start + 1, len(rows[0]) + 1):
            text = "".join("\t".join(row[start:end]) + "\n" for row in rows)
            new_scene = paste_cells(session, text, 1, start)
            assert (list_rows(new_scene), new_scene.roles) == (list_rows(scene), scene.roles)


@pytest.mark.parametrize("sample_key", ["movies", "blank"])
@pytest.mark.parametrize(
    "lines",
    [
        ["0,2", "0,3", "1,4", "0,2"],
        ["Width, cm", "0,2", "0,3", "1,4"],
        ["Iris setosa", "Iris setosa", "Iris virginica", "Iris virginica"],
        ["Plant species", "Iris setosa", "Iris setosa", "Iris virginica", "Iris virginica"],
        ["Film 1", "Film 2", "Film 3"],
        ["Short title", "Film 1", "Film 2", "Film 3"],
        ["Smith, John", "Doe, Jane", "Doe, Jim"],
        ["12 kg", "13 kg", "14 kg"],
    ],
)
def test_one_column_is_not_split_at_commas_or_spaces(sample_key, lines):
    session = start_session(sample_key)
    old_rows = list_rows(session.scene)
    rows = list_rows(paste_cells(session, "\n".join(lines), 1))
    assert [row[0] for row in rows[: len(lines)]] == lines
    assert [row[1:] for row in rows] == [row[1:] for row in old_rows]


@pytest.mark.parametrize("sample_key", ["movies", "blank"])
@pytest.mark.parametrize(
    ("text", "expected_names"),
    [
        (CASES["table_with_header"]["text"], ("Länge", "Breite", "Art")),
        ("u,v,kind\n1,2,A\n2,2,A\n9,9,B\n", ("u", "v", "kind")),
        ("area price\n50 120\n60 150\n70 210\n", ("area", "price")),
        (WEATHER_TEXT, ("sky", "wind", "play")),
        (WEATHER_TEXT.replace(" ", "\t"), ("sky", "wind", "play")),
    ],
)
def test_table_with_its_own_header_opens_as_a_new_table(sample_key, text, expected_names):
    assert paste_cells(start_session(sample_key), text, 1).table.names == expected_names


def test_class_with_the_name_of_its_column_is_not_a_header():
    session = start_session()
    upload_file(session, "x,y,A\n1,1,A\n2,1,B\n3,1,A\n4,2,B\n")
    rows = list_rows(paste_cells(session, "A\nA\nB\n", 1, column_id=2))
    assert [row[2] for row in rows] == ["A", "A", "B", "B"]


@pytest.mark.parametrize("separator", ["\t", " ", ","])
def test_rows_pasted_under_renamed_columns_keep_the_names(separator):
    session = start_session("blank")
    for column_id, name in [(1, "acid"), (2, "strength"), (3, "quality")]:
        apply_action(session, RenameColumn(column_id, name))
    text = "7 7 Bad\n7 4 Bad\n3 4 Good\n1 4 Good\n".replace(" ", separator)
    scene = paste_cells(session, text, 1, column_id=1)
    assert (scene.roles.features, scene.roles.label) == (("acid", "strength"), "quality")
    assert scene.get_dataset().points.tolist() == [[7, 7], [7, 4], [3, 4], [1, 4]]


@pytest.mark.parametrize("separator", ["\t", " "])
def test_rows_without_a_header_in_untouched_blank_table_all_vote(separator):
    text = "7 7 Bad\n7 4 Bad\n3 4 Good\n1 4 Good\n".replace(" ", separator)
    scene = paste_cells(start_session("blank"), text, 1)
    assert scene.get_dataset().points.tolist() == [[7, 7], [7, 4], [3, 4], [1, 4]]


def dispatch_paste(session, text, column_id, target):
    file_key = session.add_file(text.encode(), text)
    session.dispatch_action(PasteCells(1, column_id, "Pasted table", file_key, target))


def test_paste_uses_the_row_numbers_and_column_ids_that_the_editor_drew(session):
    dispatch_paste(session, "a\t1\nb\t2\nc\t3\n", 3, PasteTarget([4, 2], True, 7, 6))
    apply_action(session, AddColumn(column_id=9))
    scene = apply_action(session, SetCells([(8, 0, "Next"), (8, 9, "5")]))
    assert scene.table.row_numbers.tolist() == [1, 2, 3, 4, 7, 8]
    assert scene.table.get_column(6).cells.to_list() == ["", "2", "", "1", "3", ""]


@pytest.mark.parametrize(
    "target", [PasteTarget([3, 1], False, 5, 4), PasteTarget([1, 2, 3], True, 5, 4)]
)
def test_paste_is_rejected_if_its_rows_have_changed(session, target):
    scene = apply_action(session, DeleteRows([2]))
    dispatch_paste(session, "1\n2\n3\n", 1, target)
    assert (session.scene, session.error.code) == (scene, "paste_target_changed")
