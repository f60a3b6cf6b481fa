"""Pasting, column edits, and tables that open without a label."""

import pytest

from knnviz import InputError
from knnviz.analysis import batch
from knnviz.scene.actions import (
    AddColumn,
    AddPoint,
    DeleteColumn,
    OpenSecondFile,
    RenameColumn,
    SetCells,
    SetColumnsUsed,
    SetK,
    SetLabel,
    SetQueryRow,
    SetQueryValues,
    SetReadOptions,
    Undo,
)
from knnviz.session import reports
from support.sessions import (
    apply_action,
    explain_scene,
    list_rows,
    paste_cells,
    restore_on_new_server,
    start_session,
    upload_file,
)

TABLE = "name,x,y,c\nAl,1,1,a\nBo,2,1,a\nCy,8,9,b\nDi,9,9,b\n"


@pytest.fixture
def session():
    session = start_session()
    upload_file(session, TABLE)
    return session


@pytest.mark.parametrize(
    "text",
    [
        "Ed\t5\t5\ta\nFay\t6\t6\tb",
        "Ed\t5\t5\ta\r\nFay\t6\t6\tb\r\n",
        "name\tx\ty\tc\nEd\t5\t5\ta\nFay\t6\t6\tb",
    ],
)
def test_pasted_rows_are_appended(session, text):
    rows = list_rows(paste_cells(session, text, 5))
    assert rows[4:] == [["Ed", "5", "5", "a"], ["Fay", "6", "6", "b"]]


def test_pasted_names_are_not_split_at_spaces(session):
    rows = list_rows(paste_cells(session, "Al Jones\nBo Smith", 1))
    assert rows[1] == ["Bo Smith", "2", "1", "a"]


def test_wide_paste_adds_columns_in_one_undo_step(session):
    scene = paste_cells(session, "1\t1\ta\t7\n2\t1\ta\t8\n8\t9\tb\t9", 1, column_id=1)
    assert list_rows(scene)[0] == ["Al", "1", "1", "a", "7"]
    assert scene.roles.features == ("x", "y", "column 5")
    assert apply_action(session, Undo()).table.names == ("name", "x", "y", "c")


def test_paste_with_header_opens_new_table_and_queries_its_unlabelled_row(session):
    scene = paste_cells(session, "u v w kind\n1 2 3 A\n2 2 3 A\n9 9 9 B\n8 8 8 ?\n", 1)
    assert (scene.roles.features, scene.query_row_number) == (("u", "v", "w"), 4)
    apply_action(session, Undo())
    session.add_file(TABLE.encode(), "again")
    assert list_rows(session.scene)[0] == ["Al", "1", "1", "a"]


def test_blank_table_accepts_custom_column_names_and_categories():
    session = start_session("blank")
    apply_action(session, AddColumn())
    for column_id, name in [(1, "sky"), (2, "heat"), (4, "wind"), (3, "play")]:
        apply_action(session, RenameColumn(column_id, name))
    lines = ["sun 30 low yes", "rain 10 high no", "sun 25 high yes"]
    for row_number, line in enumerate(lines, start=1):
        for column_id, text in zip((1, 2, 4, 3), line.split(), strict=True):
            scene = apply_action(session, SetCells([(row_number, column_id, text)]))
    assert scene.roles.features == ("sky", "heat", "wind")
    assert (scene.roles.label, scene.k) == ("play", 3)
    scene = apply_action(session, SetQueryValues({"sky": "sun", "heat": "27", "wind": "low"}))
    assert explain_scene(scene).votes == {"yes": 2, "no": 1}
    assert restore_on_new_server(session).scene.table.schema == scene.table.schema


def test_settings_track_renamed_and_deleted_columns(session):
    apply_action(session, SetQueryValues({"x": "4", "y": "5"}))
    scene = apply_action(session, RenameColumn(1, "mass"))
    assert (scene.axes, scene.query) == (("mass", "y"), {"mass": "4", "y": "5"})
    session.dispatch_action(RenameColumn(1, "y"))
    assert "non-empty and unique; got “y”" in str(session.error)
    assert apply_action(session, DeleteColumn(2)).roles.features == ("mass",)
    assert apply_action(session, Undo()).roles.features == ("mass", "y")


def test_edit_to_deleted_column_is_rejected(session):
    scene = apply_action(session, DeleteColumn(2))
    session.dispatch_action(SetCells([(1, 2, "7")]))
    assert (session.scene, session.error.code) == (scene, "column_deleted")


def test_read_option_that_would_duplicate_a_column_name_is_rejected(session):
    scene = apply_action(session, AddColumn())
    session.dispatch_action(SetReadOptions(header=False))
    assert session.scene is scene
    assert "Rename that column first" in str(session.error)


def test_added_point_defaults_to_next_row_number(session):
    scene = apply_action(session, AddPoint((3, 4.5), "b"))
    assert (scene.table.row_numbers[-1], list_rows(scene)[-1]) == (5, ["", "3", "4.5", "b"])


def test_table_without_label_opens_and_prompts_for_one():
    session = start_session()
    scene = upload_file(session, "id,row\n1,1\n2,2\n3,3\n")
    with pytest.raises(InputError, match="Which column"):
        scene.get_dataset()
    assert restore_on_new_server(session).error is None
    apply_action(session, SetLabel("row"))
    scene = apply_action(session, SetColumnsUsed(("id",), is_used=True))
    assert scene.get_dataset().classes == ("1", "2", "3")


def test_percentage_typed_into_fraction_column_keeps_its_text_and_is_a_fraction():
    session = start_session()
    upload_file(session, "part,c\n0.1,a\n0.2,a\n0.9,b\n")
    scene = apply_action(session, SetCells([(1, 0, "45%")]))
    assert (list_rows(scene)[0], scene.get_dataset().points[0, 0]) == (["45%", "a"], 0.45)


def test_edit_paste_and_query_are_converted_to_the_unit_of_the_column():
    session = start_session()
    upload_file(session, "mass,fruit\n150 g,apple\n170 g,apple\n900 g,melon\n2 kg,melon\n")
    apply_action(session, SetCells([(1, 0, "0.2 kg")]))
    paste_cells(session, "1.5 kg\tmelon\n3 kg\tmelon", 5)
    scene = apply_action(session, SetQueryValues({"mass": "1.6 kg"}))
    assert scene.get_dataset().points[:, 0].tolist() == [200, 170, 900, 2000, 1500, 3000]
    assert explain_scene(scene).votes == {"melon": 3}


def test_added_column_uses_the_decimal_mark_of_the_table():
    session = start_session()
    upload_file(session, "x;c\n1,5;a\n2,5;a\n8,5;b\n")
    apply_action(session, AddColumn())
    apply_action(session, SetCells([(1, 2, "1,125"), (2, 2, "2,250"), (3, 2, "3")]))
    restored = restore_on_new_server(session)
    restored.add_file(session.files[session.scene.origin.source.key], "again")
    for scene in (session.scene, restored.scene):
        assert scene.get_dataset().points[:, 1].tolist() == [1.125, 2.25, 3]


def test_moved_point_is_not_parsed_as_a_grouped_integer():
    session = start_session()
    upload_file(session, "x;y;c\n1,5;1;a\n2,5;2;a\n8,5;9;b\n")
    scene = apply_action(session, AddPoint((1.125, 2.125), "b"))
    assert scene.get_dataset().points[-1].tolist() == [1.125, 2.125]


def test_incomplete_query_row_error_names_missing_feature(session):
    apply_action(session, SetCells([(5, 0, "Ed"), (5, 1, "3")]))
    session.dispatch_action(SetQueryRow(5))
    assert "Ed (row 5) lacks y" in str(session.error)


def test_one_search_of_second_file_serves_every_k(session, monkeypatch):
    searches, count_votes = [], batch._count_votes

    def record_search(*arguments):
        searches.append(arguments)
        return count_votes(*arguments)

    monkeypatch.setattr(batch, "_count_votes", record_search)
    file_key = session.add_file(b"x,y\n1,1\n", "r")
    apply_action(session, OpenSecondFile("predict", file_name="r", file_key=file_key))
    vote_shares = []
    for k in (1, 3, 4):
        apply_action(session, SetK(k))
        batch_result = reports.get_batch_result(session, session.get_results())
        vote_shares += batch_result.output_columns["vote_share"].cells.to_list()
    assert (vote_shares, len(searches)) == (["1", "0.6667", "0.5"], 1)
