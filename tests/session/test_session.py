"""Actions, undo, and restoring a session from the tab's storage."""

import io

import msgspec
import openpyxl
from hypothesis import given
from hypothesis import strategies as st

from knnviz.analysis import predictor
from knnviz.scene import dataset_cache
from knnviz.scene.actions import (
    AddColumn,
    DeleteColumn,
    DeleteRows,
    MoveQuery,
    OpenSample,
    Redo,
    RenameColumn,
    ResetEdits,
    SetCells,
    SetColumnKind,
    SetDatasetOption,
    SetFeatures,
    SetK,
    SetLabel,
    SetQueryRow,
    SetQueryValues,
    SetReadOptions,
    SetSeed,
    Undo,
)
from knnviz.session import updates
from knnviz.session.protocol import ActionMessage, SessionState
from knnviz.session.updates import build_update
from support.sessions import (
    apply_action,
    compute_results,
    list_rows,
    restore_on_new_server,
    start_session,
    upload_file,
)

TABLE = "x,y,c\n1,1,a\n2,1,a\n8,9,b\n9,9,b\n"
ROW_NUMBERS = st.integers(1, 9)
COLUMN_IDS = st.integers(0, 3)
CELLS = st.tuples(ROW_NUMBERS, COLUMN_IDS, st.sampled_from(["", "3", "4.5", "b"]))
ACTIONS = st.one_of(
    CELLS.map(lambda cell: SetCells([cell])),
    st.integers(1, 4).map(lambda row_number: DeleteRows([row_number])),
    ROW_NUMBERS.map(SetQueryRow),
    COLUMN_IDS.map(DeleteColumn),
    COLUMN_IDS.map(lambda column_id: RenameColumn(column_id, "z")),
    st.sampled_from(
        [
            Undo(),
            Redo(),
            MoveQuery((3, 4), is_dragging=True),
            SetLabel("y"),
            SetFeatures(("x",)),
            ResetEdits(),
            AddColumn(),
            SetK(2),
            SetSeed(7),
            OpenSample("letters"),
            SetColumnKind(0, "category"),
        ]
    ),
)


def decode_state(update):
    return msgspec.json.decode(update.session_state, type=SessionState)


@given(st.lists(ACTIONS, max_size=12))
def test_restored_session_has_the_same_scene_and_undo_history(actions):
    session = start_session()
    upload_file(session, TABLE)
    for action in actions:
        session.dispatch_action(action)
        assert session.error is None or session.error.code != "internal_error"
    restored = restore_on_new_server(session)
    while True:
        session.add_file(TABLE.encode(), "again")
        restored.add_file(TABLE.encode(), "again")
        assert list_rows(restored.scene) == list_rows(session.scene)
        assert restored.scene.to_settings() == session.scene.to_settings()
        assert restored.history.undo_step_count == session.history.undo_step_count
        assert restored.history.redo_step_count == session.history.redo_step_count
        assert not (session.pending_snapshot or restored.pending_snapshot)
        if not session.history.undo_step_count:
            break
        apply_action(session, Undo())
        apply_action(restored, Undo())
    assert restored.scene.origin.sample_key == "movies"


def test_action_is_ignored_while_the_file_is_pending_and_then_applied_once():
    session = start_session()
    upload_file(session, TABLE, "mine.csv")
    apply_action(session, SetCells([(1, 2, "new")]))
    restored = restore_on_new_server(session)
    message = ActionMessage(sequence_number=1, action=SetCells([(2, 0, "7")]))
    restored.receive_action(message)
    restored.add_file(b"another,file\n", "other")
    assert restored.applied_sequence_number == 0
    assert "mine.csv" in decode_state(build_update(restored)).scene_error
    restored.add_file(TABLE.encode(), "same")
    restored.receive_action(message)
    restored.receive_action(message)
    assert list_rows(restored.scene)[:2] == [["1", "1", "new"], ["7", "1", "a"]]
    assert len(restored.scene.edits) == 2


def test_skipping_the_pending_file_is_undoable():
    session = start_session()
    upload_file(session, TABLE)
    apply_action(session, DeleteRows([1]))
    restored = restore_on_new_server(session)
    restored.receive_action(
        ActionMessage(sequence_number=1, action=OpenSample("iris"), skips_pending_file=True)
    )
    apply_action(restored, Undo())
    restored.add_file(TABLE.encode(), "again")
    assert list_rows(restored.scene) == list_rows(session.scene)


def test_unused_files_are_released():
    session = start_session()
    for index in range(5):
        upload_file(session, f"{TABLE}{index},0,a\n")
    assert (len(session.files), session.history.undo_step_count) == (1, 5)


def test_deleted_query_row_is_not_replaced_by_the_next_row():
    session = start_session("letters")
    for row, text in [(5, "7"), (6, "8")]:
        apply_action(session, SetCells([(row, 0, text), (row, 1, text), (row, 2, "A")]))
    apply_action(session, SetQueryRow(5))
    scene = apply_action(session, DeleteRows([5]))
    assert (scene.query_row_number, scene.next_row_number) == (None, 7)
    assert scene.query == {"x": "7", "y": "7"}


def test_changing_encoding_or_header_preserves_edits_query_and_k():
    session = start_session()
    upload_file(session, "산도,당도,등급\n1.5,2,a\n2.5,3,b\n2,2,a\n4,4,b\n".encode("cp949"))
    apply_action(session, SetReadOptions(encoding="cp1251"))
    apply_action(session, SetCells([(2, 1, "30"), (5, 0, "9")]))
    apply_action(session, SetQueryValues(dict.fromkeys(session.scene.roles.features, "6")))
    apply_action(session, SetK(2))
    scene = apply_action(session, SetReadOptions(encoding="cp949"))
    assert (scene.query, scene.k, list_rows(scene)[1][1]) == ({"산도": "6", "당도": "6"}, 2, "30")
    assert list_rows(apply_action(session, SetReadOptions(header=False)))[1:] == list_rows(scene)


def test_each_sheet_has_its_own_edits():
    workbook, buffer = openpyxl.Workbook(), io.BytesIO()
    for sheet in (workbook.active, workbook.create_sheet("Other")):
        for line in TABLE.splitlines():
            sheet.append(line.split(","))
    workbook.save(buffer)
    session = start_session()
    upload_file(session, buffer.getvalue())
    apply_action(session, SetQueryValues({"x": "4", "y": "5"}))
    apply_action(session, SetK(2))
    first = apply_action(session, SetCells([(1, 0, "50")]))
    other = apply_action(session, SetReadOptions(sheet="Other"))
    assert (list_rows(other)[0][0], other.query, other.k) == ("1", first.query, 2)
    restored = restore_on_new_server(session)
    restored.add_file(buffer.getvalue(), "again")
    assert list_rows(apply_action(restored, SetReadOptions(sheet="Sheet"))) == list_rows(first)


def test_edit_builds_one_dataset_and_changing_k_rebuilds_nothing(monkeypatch):
    session, calls = start_session("iris"), []

    def record_calls(module, name):
        original = getattr(module, name)

        def call_original(*args, **kwargs):
            calls.append(name)
            return original(*args, **kwargs)

        monkeypatch.setattr(module, name, call_original)

    build_update(session)
    record_calls(dataset_cache, "build_dataset")
    record_calls(predictor, "FittedKNN")
    record_calls(updates, "serialize_work")
    apply_action(session, SetCells([(1, 2, "1.5")]))
    build_update(session)
    # The second model has the alternative scaling, for the note under the verdict.
    assert sorted(calls) == ["FittedKNN", "FittedKNN", "build_dataset", "serialize_work"]
    apply_action(session, SetK(9))
    build_update(session)
    assert (len(calls), compute_results(session.scene).k) == (4, 9)


def test_internal_error_leaves_the_scene_unchanged():
    session = start_session()
    scene = session.scene
    session.dispatch_action(SetK(None))
    assert (session.scene, session.error.code) == (scene, "internal_error")


def test_table_is_sent_even_if_building_the_figure_fails(monkeypatch):
    monkeypatch.setattr("knnviz.session.figure_encoder.build_figure_view", lambda *_, **__: 1 / 0)
    update = build_update(start_session())
    assert "internal error in knnviz" in decode_state(update).scene_error
    assert b"Kevin" in bytes(update.table)


def test_chosen_query_row_is_not_replaced_by_an_unlabelled_row():
    session = start_session()
    assert upload_file(session, TABLE + "1,2,a\n8,8,b\n5,,\n").is_query_generated
    assert not apply_action(session, SetQueryRow(2)).is_query_generated
    assert apply_action(session, SetDatasetOption("fill", True)).query_row_number == 2
