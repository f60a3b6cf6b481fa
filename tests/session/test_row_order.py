"""Sorting and searching change only what the editor shows."""

import pytest

from knnviz.scene.actions import DeleteColumn, DeleteRows, OpenSample, SetCells, Undo
from knnviz.scene.view_actions import SearchTable, SetTablePage, ShowTableRow, SortTable
from knnviz.session import row_order
from knnviz.session.table_page import build_table_page
from support.sessions import (
    apply_action,
    build_wide_csv,
    list_rows,
    paste_cells,
    start_session,
    upload_file,
)

TABLE = 'name,x,y,c\nZoe,10,1,a\nÄrne,9,1,b\nbo,,2,a\n"Al ""B""",9,3,b\n,-1,4,a\n'


@pytest.fixture
def session():
    session = start_session()
    upload_file(session, TABLE)
    return session


def list_shown_rows(session, *actions):
    for action in actions:
        apply_action(session, action)
    return build_table_page(session.scene, session.view_state).row_numbers


@pytest.mark.parametrize(
    ("column_id", "is_descending", "expected"),
    [
        (1, False, [5, 2, 4, 1, 3]),
        (1, True, [1, 2, 4, 5, 3]),
        (0, False, [4, 2, 3, 1, 5]),
        (0, True, [1, 3, 2, 4, 5]),
        (None, False, [1, 2, 3, 4, 5]),
        (99, False, [1, 2, 3, 4, 5]),
    ],
)
def test_sort_is_stable_and_puts_missing_cells_last(session, column_id, is_descending, expected):
    scene = session.scene
    assert list_shown_rows(session, SortTable(column_id, is_descending)) == expected
    assert session.scene is scene


@pytest.mark.parametrize("chunk_size", [3, 2**20])
@pytest.mark.parametrize("text", ["zo", "äR", "B", '"b"', "1", " 9 ", "e,1", "name", "9" * 500, ""])
def test_search_matches_within_one_cell_in_any_case(session, monkeypatch, text, chunk_size):
    monkeypatch.setattr(row_order, "_SEARCH_CHUNK_SIZE", chunk_size)
    rows = list_rows(apply_action(session, SetCells([(3, 2, "19")])))
    expected = [
        number
        for number, row in enumerate(rows, start=1)
        if any(text.strip().lower() in cell.lower() for cell in row)
    ]
    assert list_shown_rows(session, SearchTable(text)) == expected


def test_edited_row_stays_and_added_row_is_last(session):
    assert list_shown_rows(session, SortTable(2, True), SearchTable("b")) == [4, 3, 2]
    edit = SetCells([(4, 2, "0"), (4, 0, "Al"), (4, 3, "a"), (6, 2, "99")])
    assert list_shown_rows(session, edit) == [4, 3, 2, 6]
    assert list_shown_rows(session, DeleteRows([3])) == [4, 2, 6]
    assert list_shown_rows(session, Undo()) == [4, 3, 2, 6]


def test_new_row_that_reuses_a_hidden_number_is_shown(session):
    actions = SetCells([(6, 0, "Ed")]), SearchTable("zoe"), Undo(), SetCells([(6, 0, "Fay")])
    assert list_shown_rows(session, *actions) == [1, 6]


def test_paste_follows_the_shown_rows(session):
    list_shown_rows(session, SortTable(2, True), SearchTable("b"))
    scene = paste_cells(session, "70\n80\n90\n", 3, column_id=1)
    assert scene.table["x"].cells.to_list() == ["10", "80", "70", "9", "-1", "90"]


def test_sort_ends_with_its_column_and_search_with_its_table(session):
    actions = SortTable(2, True), SearchTable("b"), DeleteColumn(2)
    assert list_shown_rows(session, *actions) == [2, 3, 4]
    assert list_shown_rows(session, OpenSample("letters")) == [1, 2, 3, 4]


def test_sort_spans_all_pages_and_a_row_link_clears_a_search_that_hides_the_row(session):
    upload_file(session, build_wide_csv(500, 2))
    values = session.scene.table["gene 0"].numbers
    expected = (values.argsort(kind="stable") + 1).tolist()
    assert list_shown_rows(session, SortTable(0, False), SetTablePage(100)) == expected[100:200]
    assert list_shown_rows(session, SearchTable("absent")) == []
    assert list_shown_rows(session, ShowTableRow(expected[250])) == expected[200:300]
