"""Questions, and their handouts."""

import json

import pytest

from knnviz import InputError
from knnviz.export.downloads import iter_download
from knnviz.scene.actions import (
    OpenLesson,
    OpenLink,
    OpenSample,
    RestoreQuestionScene,
    SetAnswerHidden,
    SetCells,
    SetDisplayOption,
    SetHyperparameters,
    SetK,
    SetQueryRow,
    SetQueryValues,
    SetQuestion,
    SetScaling,
    Undo,
)
from knnviz.scene.catalogue import LESSONS
from knnviz.scene.links import decode_link, encode_link
from knnviz.scene.samples import open_lesson
from knnviz.scene.view_actions import SearchTable, SortTable
from knnviz.session.protocol import ActionMessage
from knnviz.session.question_view import build_question
from knnviz.session.updates import build_update
from support.sessions import apply_action, restore_on_new_server, start_session, upload_file


def read_download(session, kind, plot_svg=""):
    return b"".join(iter_download(session, kind, plot_svg)[1])


def is_scene_as_posed(scene):
    basis = build_question(scene).basis
    return (basis.posed_digest, basis.posed_k) == (basis.current_digest, scene.k)


def test_link_hides_the_answer_while_a_restored_session_preserves_its_visibility():
    session = start_session()
    scene = apply_action(session, SetQuestion(" Which? "))
    assert not scene.is_answer_hidden
    assert not restore_on_new_server(session).scene.is_answer_hidden
    linked_scene = decode_link(encode_link(scene))
    assert (linked_scene.question, linked_scene.is_answer_hidden) == ("Which?", True)
    apply_action(session, SetAnswerHidden(True))
    assert restore_on_new_server(session).scene.is_answer_hidden


def test_question_survives_an_edit_and_closing_it_is_undoable():
    session = start_session()
    assert not apply_action(session, SetAnswerHidden(True)).is_answer_hidden
    apply_action(session, SetQuestion("Which?"))
    apply_action(session, SetAnswerHidden(True))
    assert apply_action(session, SetCells([(1, 1, "5")])).is_answer_hidden
    assert not apply_action(session, SetQuestion("")).is_answer_hidden
    assert apply_action(session, Undo()).question == "Which?"
    assert apply_action(session, OpenSample("iris")).question == ""


@pytest.mark.parametrize("lesson_key", LESSONS)
def test_lesson_opens_as_a_question(lesson_key):
    scene = decode_link(encode_link(open_lesson(lesson_key)))
    assert scene.is_answer_hidden and scene.question.endswith("?")
    assert scene.lesson_key == lesson_key and is_scene_as_posed(scene)


@pytest.mark.parametrize("opening_action", [OpenLesson("vote"), SetQuestion("Which?")])
@pytest.mark.parametrize(
    "action",
    [
        SetK(5),
        SetQueryValues({"kicks": "3"}),
        SetQueryRow(2),
        SetCells([(1, 1, "5")]),
        SetCells([(1, 0, "Another name")]),
        SetHyperparameters(metric="manhattan"),
        SetScaling("minmax"),
    ],
)
def test_question_is_outdated_until_its_scene_is_restored(opening_action, action):
    session = start_session()
    apply_action(session, opening_action)
    assert is_scene_as_posed(apply_action(session, SetDisplayOption("shows_regions", False)))
    assert not is_scene_as_posed(apply_action(session, action))
    session = restore_on_new_server(session)
    assert not is_scene_as_posed(session.scene)
    assert is_scene_as_posed(apply_action(session, RestoreQuestionScene()))
    assert not is_scene_as_posed(apply_action(session, Undo()))


def test_link_and_worksheet_pose_an_own_question_again_but_not_a_lesson():
    session = start_session()
    apply_action(session, OpenLesson("vote"))
    assert b"Which wins at k = 3?" in read_download(session, "worksheet")
    assert not is_scene_as_posed(decode_link(encode_link(apply_action(session, SetK(5)))))
    assert b"Which wins at k = 3?" not in read_download(session, "worksheet")
    apply_action(session, SetQuestion("Which?"))
    assert is_scene_as_posed(decode_link(encode_link(apply_action(session, SetK(7)))))
    assert b"Which?" in read_download(session, "worksheet")


def test_label_of_the_query_row_is_withheld_from_cells_sort_and_search():
    def read_labels():
        return json.loads(bytes(build_update(session).table))["columns"][-1]["cells"]

    session = start_session()
    upload_file(session, "name,x,y,c\nP,1,1,cat\nQ,2,1,cat\nR,8,9,dog\nS,9,9,dog\n")
    for action in (SetQueryRow(1), SetQuestion("Which?"), SortTable(3)):
        apply_action(session, action)
    assert read_labels() == ["cat", "cat", "dog", "dog"]
    apply_action(session, SetAnswerHidden(True))
    assert read_labels() == ["cat", "dog", "dog", "?"]
    apply_action(session, SearchTable("p"))
    assert read_labels() == ["?"]
    apply_action(session, SearchTable("cat"))
    assert read_labels() == ["cat"]
    apply_action(session, SetAnswerHidden(False))
    assert read_labels() == ["cat", "cat"]


def test_worksheet_has_the_escaped_inputs_but_not_the_answer():
    session = start_session()
    upload_file(session, "name;x;y;c\n<i>A;1,5;1;a\nB;2;1;a\nC;8;9;b\nD;9;9;b\nE;3;;b\n")
    apply_action(session, SetQueryRow(2))
    apply_action(session, SetQuestion("<script>Which?"))
    worksheet, answer_key = (
        read_download(session, kind, "<svg/>").decode() for kind in ("worksheet", "key")
    )
    assert "&lt;script&gt;Which?" in worksheet and "<i>" not in worksheet + answer_key
    assert "The query is B, with x = 2 and y = 1. Use k = 3." in worksheet
    assert ">1,5<" in worksheet and ">?<" in worksheet and ">E<" not in worksheet
    assert "2 of 3 votes" in answer_key and "of 3" not in worksheet


def test_table_over_the_print_limit_has_an_answer_key_but_no_worksheet():
    session = start_session("penguins")
    assert b"Count" in read_download(session, "key")
    with pytest.raises(InputError, match="up to 200 rows"):
        read_download(session, "worksheet")


def test_link_is_undoable_unless_it_is_the_first_action():
    session, action = start_session(), OpenLink(encode_link(open_lesson("ties")))
    session.receive_action(ActionMessage(sequence_number=1, action=action))
    assert apply_action(session, Undo()).lesson_key == "ties"
    apply_action(session, OpenSample("iris"))
    session.receive_action(ActionMessage(sequence_number=2, action=action))
    assert apply_action(session, Undo()).origin.sample_key == "iris"


def test_generated_query_has_a_note_until_it_is_set():
    session = start_session()
    upload_file(session, "x,y,c\n1,1,a\n2,1,a\n8,9,b\n9,9,b\n")
    assert b"only an example" in bytes(build_update(session).answer)
    apply_action(session, SetQueryValues(dict(session.scene.query)))
    assert b"only an example" not in bytes(build_update(session).answer)
