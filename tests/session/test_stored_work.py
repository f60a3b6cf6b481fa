"""The work that a tab stores: its format, and the files that a session requests to restore it."""

import json
import math
from pathlib import Path

import msgspec
import pytest

from knnviz.errors import InputError
from knnviz.messages import Message
from knnviz.scene import actions
from knnviz.scene.actions import OpenFile, OpenSample, Redo, SetCells, SetK, Undo
from knnviz.scene.project import encode_project
from knnviz.session import reports
from knnviz.session.encoding import encode_json
from knnviz.session.protocol import ActionMessage, FileMessage
from knnviz.session.updates import build_update
from knnviz.session.view_models import WorkSummary
from support.sessions import (
    apply_action,
    build_wide_csv,
    build_workbook,
    get_session_state,
    get_stored_json,
    list_rows,
    paste_cells,
    restore_on_new_server,
    restore_stored_json,
    send_requested_files,
    start_session,
    upload_file,
)

FIRST_TABLE = "x,y,c\n1,1,a\n2,1,a\n8,9,b\n9,9,b\n"
SECOND_TABLE = "u,v,d\n1,2,p\n2,2,p\n7,9,q\n9,8,q\n"
QUERY_ROWS = "1;2\n3;4\n"


def load_example(name):
    """These files were stored by released versions, so they must never be regenerated."""
    return json.loads((Path(__file__).parent / f"stored_work_{name}.json").read_text("utf-8"))


def get_work_summary(session):
    return msgspec.json.decode(build_update(session).work_summary, type=WorkSummary)


def open_second_file(session):
    file_key = session.add_file(QUERY_ROWS.encode(), "rows")
    apply_action(session, actions.OpenSecondFile("predict", file_name="rows", file_key=file_key))


def test_version_1_example_is_restored():
    session = restore_stored_json(load_example("v1"))
    assert (session.error, session.scene.origin.sample_key) == (None, "movies")
    assert (session.scene.k, session.scene.query) == (7, {"kicks": "20", "kisses": "47"})
    assert session.scene.table["kicks"].cells.get_text(0) == "12"
    assert session.tuner.outcome.row_count == 41
    assert session.second_files["predict"].options.header is False
    assert (session.history.undo_step_count, session.history.redo_step_count) == (3, 3)
    for _ in range(3):
        apply_action(session, Redo())
        send_requested_files(session, FIRST_TABLE, QUERY_ROWS)
    assert session.scene.roles.features == ("mass", "y")
    assert [row[0] for row in list_rows(session.scene)] == ["1", "8", "9"]


def test_unversioned_example_is_restored_with_its_undo_history():
    session = restore_stored_json(load_example("unversioned"))
    send_requested_files(session, FIRST_TABLE)
    assert (session.scene.k, session.scene.query) == (2, {"mass": "4", "y": "6"})
    assert [row[0] for row in list_rows(session.scene)] == ["5", "8", "9"]
    assert len(apply_action(session, Undo()).table) == 4
    assert apply_action(session, Undo()).roles.features == ("x", "y")
    assert list_rows(apply_action(session, Undo()))[0][0] == "1"
    assert apply_action(session, Undo()).origin.sample_key == "movies"


@pytest.mark.parametrize(
    ("path", "value", "expected_code"),
    [
        (["version"], 2, "stored_session_too_new"),
        (["version"], 0, "stored_session_invalid"),
        (["version"], "1", "stored_session_invalid"),
        (["index"], 99, "stored_session_invalid"),
        (["index"], -1, "stored_session_invalid"),
        (["history", "snapshots"], [], "stored_session_invalid"),
        (["history", "snapshots", 0, 0], 99, "stored_session_invalid"),
        (["history", "snapshots", 0, 3], {"k": 0}, "stored_session_invalid"),
        (["history", "snapshots", 0, 3, "query"], [], "stored_session_invalid"),
        (["history", "edits", 0, 0], 0, "stored_session_invalid"),
        (["second_files", "predict", "kind"], "sample", "stored_session_invalid"),
    ],
)
def test_invalid_work_is_reported_and_changes_nothing(path, value, expected_code):
    stored_json = load_example("v1")
    parent = stored_json["snapshots"]
    for key in path[:-1]:
        parent = parent[key]
    parent[path[-1]] = value
    session = restore_stored_json(stored_json)
    assert (session.error.code, session.scene.k) == (expected_code, 3)
    assert not get_work_summary(session).has_user_work


def test_invalid_search_result_loses_no_other_work():
    stored_json = load_example("v1")
    stored_json["snapshots"]["tuning_result"]["best"]["feature_indices"] = [99]
    session = restore_stored_json(stored_json)
    assert (session.error, session.tuner, session.scene.k) == (None, None, 7)


def test_undo_passes_a_snapshot_that_cannot_be_restored():
    stored_json = load_example("v1")
    stored_json["settings"]["roles"]["label"] = "unknown column"
    session = restore_stored_json(stored_json)
    assert "could not be restored" in get_session_state(session).scene_error
    assert apply_action(session, Undo()).k == 7


def test_pasted_table_is_requested_after_an_upload_a_reload_and_undo():
    session = start_session("blank")
    paste_cells(session, FIRST_TABLE, 1)
    edited = apply_action(session, SetCells([(1, 0, "5")]))
    upload_file(session, SECOND_TABLE)
    first_key, second_key = get_work_summary(session).file_keys
    restored = restore_on_new_server(session)
    assert get_session_state(restored).requested_file_keys == [second_key]
    send_requested_files(restored, SECOND_TABLE)
    apply_action(restored, Undo())
    assert get_session_state(restored).requested_file_keys == [first_key]
    send_requested_files(restored, FIRST_TABLE)
    assert list_rows(restored.scene) == list_rows(edited)
    assert get_work_summary(restored).file_keys == [first_key, second_key]


def test_file_that_the_tab_lacks_is_reported_and_can_be_uploaded_again():
    session = start_session()
    upload_file(session, FIRST_TABLE, "mine.csv")
    edited = apply_action(session, SetCells([(1, 0, "5")]))
    restored = restore_on_new_server(session)
    assert get_session_state(restored).scene_error == "Loading mine.csv…"
    send_requested_files(restored)
    state = get_session_state(restored)
    assert state.scene_error.startswith("mine.csv is not stored in this browser.")
    assert (state.requested_file_keys, state.is_file_pending) == ([], True)
    restored.dispatch_action(SetK(9))  # from a widget that still shows the previous scene
    restored.add_file(FIRST_TABLE.encode(), "id")
    action = OpenFile(file_name="mine.csv")
    restored.receive_action(
        ActionMessage(sequence_number=1, file_id="id", skips_pending_file=True, action=action)
    )
    assert (list_rows(restored.scene), restored.scene.k) == (list_rows(edited), 3)


def test_requested_file_that_the_transport_rejects_is_not_requested_again():
    session = start_session()
    key = upload_file(session, FIRST_TABLE).origin.source.key
    restored = restore_on_new_server(session)
    restored.reject_file(FileMessage(key), Message("example", "Over the limit."))
    state = get_session_state(restored)
    assert (state.requested_file_keys, state.scene_error) == ([], "Over the limit.")


def test_second_file_is_restored_with_its_read_options():
    session = start_session()
    open_second_file(session)
    apply_action(session, actions.SetSecondFileReadOptions("predict", header=False))
    restored, without_file = restore_on_new_server(session), restore_on_new_server(session)
    send_requested_files(restored, QUERY_ROWS)
    assert len(reports.get_batch_result(restored, restored.get_results()).input_table) == 2
    send_requested_files(without_file)
    with pytest.raises(InputError, match="rows is not stored"):
        reports.get_batch_result(without_file, without_file.get_results())
    open_second_file(without_file)
    assert without_file.second_files == restored.second_files == session.second_files


def test_project_is_opened_restored_and_reached_by_undo():
    author = start_session("iris")
    apply_action(author, actions.SetHyperparameters(metric="manhattan"))
    saved = apply_action(author, SetK(11))
    project, session = encode_project(saved), start_session()
    assert upload_file(session, project, "work.knnviz").to_settings() == saved.to_settings()
    apply_action(session, SetK(5))
    apply_action(session, OpenSample("wine"))
    restored = restore_on_new_server(session)
    apply_action(restored, Undo())
    send_requested_files(restored, project)
    assert (restored.scene.k, list_rows(restored.scene)) == (5, list_rows(saved))
    assert apply_action(restored, Undo()).to_settings() == saved.to_settings()


@pytest.mark.parametrize(
    ("action", "expected"),
    [
        (SetK(9), False),
        (actions.MoveQuery((1, 2)), False),
        (OpenSample("iris"), False),
        (actions.OpenLesson("ties"), False),
        (SetCells([(1, 1, "5")]), True),
        (actions.SetQuestion("Which?"), True),
        (actions.SetHyperparameters(metric="manhattan"), True),
    ],
)
def test_browsing_is_not_user_work(action, expected):
    session = start_session()
    assert get_work_summary(session) == WorkSummary(session.scene.origin.source.title, False, [])
    apply_action(session, action)
    assert get_work_summary(session).has_user_work == expected
    apply_action(session, OpenSample("wine"))
    assert not get_work_summary(session).has_user_work


def test_step_on_a_wide_table_stores_only_the_settings_that_changed():
    session = start_session()
    upload_file(session, build_wide_csv(10, 300))
    initial_size = len(encode_json(get_stored_json(session)))
    for index in range(10):
        apply_action(session, actions.SetQueryValues({"gene 0": str(index)}))
    assert len(encode_json(get_stored_json(session))) - initial_size < 1000


def test_file_with_invalid_stored_settings_can_be_uploaded_again():
    session = start_session()
    upload_file(session, FIRST_TABLE)
    stored_json = get_stored_json(session)
    stored_json["settings"]["roles"]["label"] = "absent"
    restored = restore_stored_json(stored_json)
    send_requested_files(restored, FIRST_TABLE)
    assert restored.pending_snapshot

    restored.add_file(FIRST_TABLE.encode(), "id")
    action = OpenFile(file_name="table.csv")
    restored.receive_action(
        ActionMessage(sequence_number=1, file_id="id", skips_pending_file=True, action=action)
    )
    assert (restored.error, restored.pending_snapshot) == (None, None)
    assert restored.scene.roles.label == "c"


def test_infinite_p_is_restored():
    session = start_session()
    upload_file(session, FIRST_TABLE)
    apply_action(session, actions.SetHyperparameters(metric="minkowski", p=math.inf))
    apply_action(session, actions.AdoptK(2))
    restored = restore_on_new_server(session)
    send_requested_files(restored, FIRST_TABLE)
    assert restored.error is None
    assert restored.scene.hyperparameters.p == math.inf
    assert restored.history.undo_step_count == session.history.undo_step_count


def test_infinite_p_of_another_sheet_is_restored():
    session, workbook = start_session(), build_workbook({"a": FIRST_TABLE, "b": SECOND_TABLE})
    upload_file(session, workbook, "book.xlsx")
    apply_action(session, actions.SetHyperparameters(metric="minkowski", p=math.inf))
    apply_action(session, actions.SetReadOptions(sheet="b"))
    restored = restore_on_new_server(session)
    send_requested_files(restored, workbook)
    scene = apply_action(restored, actions.SetReadOptions(sheet="a"))
    assert scene.hyperparameters.p == math.inf
