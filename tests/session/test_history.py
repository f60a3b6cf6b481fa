"""Undo and Redo move by exactly one of the user's actions."""

import pytest

from knnviz.scene import actions, loading, snapshots
from knnviz.scene.actions import AdoptK, MoveQuery, Redo, SetCells, SetK, SetQuestion, Undo
from knnviz.scene.view_actions import SetTablePage
from knnviz.session import updates
from knnviz.session.history import MAX_SETTINGS_STEPS, MAX_TABLE_STEPS
from knnviz.session.updates import build_update
from support.sessions import (
    apply_action,
    get_session_state,
    list_rows,
    start_session,
    upload_file,
)

TABLE = "x,y,z,size,c\n1,1,3,s,a\n2,1,5,l,a\n8,9,4,s,b\n9,9,7,l,b\n7,8,1,s,b\n3,2,6,l,a\n"
STEP_ACTIONS = [
    actions.SetLabel("size"),
    actions.SetFeatures(("x", "z")),
    actions.SetColumnsUsed(("x",), is_used=False),
    actions.SetScaling("minmax"),
    actions.SetHyperparameters(metric="manhattan"),
    actions.SetDatasetOption("fill", True),
    actions.SetDisplayOption("shows_misclassified", True),
    actions.SetMaxK(100),
    actions.SetSplit(method="folds"),
    actions.SetSeed(4),
    actions.SetQueryRow(2),
    actions.SetQueryValues({"x": "4.25"}),
    actions.AdoptModel(("x", "y"), "cosine", "none", "distance", 5),
    actions.DeleteColumn(0),
    actions.DeleteRows([1]),
    actions.RenameColumn(0, "mass"),
    actions.SetReadOptions(header=False),
    SetCells([(1, 0, "6")]),
    SetQuestion("Which?"),
    AdoptK(5),
    SetK(5),
]


@pytest.fixture
def session():
    session = start_session()
    upload_file(session, TABLE)
    return session


def describe_scene(scene):
    return scene.origin.source, list_rows(scene), scene.to_settings(), scene.is_query_generated


def get_step_counts(session):
    state = get_session_state(session)
    return state.undo_step_count, state.redo_step_count


@pytest.mark.parametrize("action", STEP_ACTIONS, ids=lambda action: type(action).__name__)
def test_action_is_one_step(session, action):
    before = describe_scene(session.scene)
    after = describe_scene(apply_action(session, action))
    assert get_step_counts(session) == (2, 0)
    assert describe_scene(apply_action(session, Undo())) == before != after
    assert get_step_counts(session) == (1, 1)
    assert describe_scene(apply_action(session, Redo())) == after


@pytest.mark.parametrize(
    "action",
    [
        SetK(3),
        AdoptK(3),
        SetQuestion(" "),
        SetCells([(1, 0, "1")]),
        actions.SetSeed(0),
        actions.DeleteRows([99]),
        actions.ResetEdits(),
        actions.SetReadOptions(header=None),
        actions.SetLabel("unknown column"),
        actions.SetQueryValues({"x": "not a number"}),
        SetTablePage(1),
        actions.DismissError(),
    ],
    ids=lambda action: type(action).__name__,
)
def test_action_that_changes_nothing_is_no_step_and_preserves_redo(session, action):
    apply_action(session, actions.SetMaxK(100))
    apply_action(session, Undo())
    session.dispatch_action(action)
    assert (get_step_counts(session), session.scene.edits) == ((1, 1), ())


def test_new_action_discards_redo_and_the_ends_of_the_history_are_ignored():
    session = start_session()
    for action in (Undo(), SetK(5), Redo(), Undo(), AdoptK(7), Redo()):
        apply_action(session, action)
    assert (session.scene.k, get_step_counts(session)) == (7, (1, 0))


def test_recommended_k_is_not_merged_with_the_slider(session):
    for action in (SetK(4), SetK(5), AdoptK(10), SetK(6), SetK(2)):
        apply_action(session, action)
    assert [apply_action(session, Undo()).k for _ in range(3)] == [10, 5, 3]
    assert session.scene.origin.source.title == "table.csv"


DRAG = [MoveQuery((1, 1), is_dragging=True), MoveQuery((2, 2), is_dragging=True), MoveQuery((2, 2))]


@pytest.mark.parametrize(
    ("sequence", "expected_count"),
    [
        ([SetK(4), SetTablePage(0), SetK(5)], 1),
        ([SetK(4), SetK(3)], 0),
        (DRAG, 1),
        ([*DRAG, MoveQuery((3, 3), is_dragging=True), MoveQuery((4, 4))], 2),
        ([MoveQuery((1, 1)), MoveQuery((2, 2))], 2),
        ([MoveQuery((1, 1), is_nudge=True), MoveQuery((1, 2), is_nudge=True)], 1),
        ([SetQuestion("W"), SetQuestion("Why?")], 1),
        ([SetK(4), *DRAG, SetK(5)], 3),
    ],
)
def test_gesture_is_one_step(sequence, expected_count):
    session = start_session()
    for action in sequence:
        apply_action(session, action)
    assert get_step_counts(session) == (expected_count, 0)


def test_each_drawing_is_one_step():
    session, first, second = start_session("digits"), [(50, 10), (50, 90)], [(10, 50), (90, 50)]
    for strokes in ([first[:1]], [first], [first, second], [second]):
        apply_action(session, actions.DrawQuery(strokes))
    assert get_step_counts(session) == (2, 0)


@pytest.mark.parametrize(
    "create_action",
    [SetK, lambda x: MoveQuery((x, 1), is_dragging=True), lambda x: SetQuestion("?" * x)],
)
def test_gesture_in_progress_does_not_rebuild_the_stored_work(monkeypatch, create_action):
    session = start_session()
    apply_action(session, SetCells([(1, 1, "6")]))
    stored_work = build_update(session).snapshots
    monkeypatch.delattr(updates, "serialize_work")
    for value in range(1, 6):
        apply_action(session, create_action(value))
        assert build_update(session).snapshots is stored_work


def test_settings_steps_do_not_evict_edits_or_uploads(session):
    apply_action(session, SetCells([(1, 0, "6")]))
    for index in range(3 * MAX_SETTINGS_STEPS):
        apply_action(session, AdoptK(4 + index % 2))
    for _ in range(MAX_SETTINGS_STEPS):
        assert apply_action(session, Undo()).edits
    assert list_rows(apply_action(session, Undo()))[0][0] == "1"
    assert apply_action(session, Undo()).origin.sample_key == "movies"


def test_oldest_table_step_is_evicted(session):
    for index in range(MAX_TABLE_STEPS + 2):
        apply_action(session, SetCells([(1, 0, str(10 + index))]))
    assert get_step_counts(session) == (MAX_TABLE_STEPS, 0)
    assert len(session.history.snapshots[0].edits) == 2


def test_undoing_settings_reuses_the_table_and_the_dataset(session, monkeypatch):
    scene = apply_action(session, SetCells([(1, 0, "6")]))
    dataset = scene.get_dataset()
    apply_action(session, actions.SetScaling("minmax"))
    monkeypatch.delattr(loading, "apply_edits")
    monkeypatch.delattr(snapshots, "read_file")
    for action in (Undo(), Redo()):
        assert apply_action(session, action).get_dataset() is dataset
        assert session.scene.table is scene.table and not session.pending_snapshot
