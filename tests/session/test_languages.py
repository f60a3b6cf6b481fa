"""Samples, lessons, links and controls in the visitor's language."""

import re

import pytest

from knnviz.export.downloads import iter_download
from knnviz.i18n import use_language
from knnviz.messages import translate
from knnviz.scene import actions
from knnviz.scene.catalogue import LESSONS
from knnviz.scene.links import encode_link
from knnviz.scene.question import compute_scene_digest
from knnviz.scene.sample_names import NAMES_BY_VARIANT_KEY, get_base_key
from knnviz.scene.samples import open_localized_sample, open_sample
from knnviz.session.question_view import build_question, get_printable_question
from knnviz.session.settings_view import build_model_controls, build_settings_groups
from support.sessions import (
    apply_action,
    explain_scene,
    get_session_state,
    open_scene,
    restore_on_new_server,
    start_session,
    upload_file,
)

UNNAMED_ROWS_CSV = "x,y,class\n" + "".join(f"{n % 7},{n % 5},{'ab'[n % 2]}\n" for n in range(30))


def start_session_in(language, *scene_actions):
    session = start_session()
    with use_language(language):
        for action in scene_actions:
            apply_action(session, action)
    return session


@pytest.mark.parametrize(("key", "names"), NAMES_BY_VARIANT_KEY.items())
def test_variant_has_the_votes_and_colours_of_its_sample(key, names):
    variant, sample = open_sample(key), open_sample(get_base_key(key))
    expected_votes = {names.classes[name]: n for name, n in explain_scene(sample).votes.items()}
    assert explain_scene(variant).votes == expected_votes
    assert variant.palette == tuple(names.classes[name] for name in sample.palette)
    assert variant.roles.names == names.columns["title"]


@pytest.mark.parametrize(("language", "key"), [("qps", "movies"), ("ko", "iris")])
def test_sample_without_a_variant_opens_in_english(language, key):
    with use_language(language):
        assert open_localized_sample(key).origin.sample_key == key


def test_sample_menu_shows_the_base_key():
    session = start_session_in("ko", actions.OpenSample("six_films"))
    assert session.scene.roles.label == "장르"
    assert get_session_state(session).sample == "six_films"


def test_link_keeps_the_names_and_question_of_its_author():
    text = LESSONS["vote"].question  # in the catalog, but typed by the author
    author = start_session_in("ko", actions.OpenSample("movies"), actions.SetQuestion(text))
    scene = start_session_in("zh-CN", actions.OpenLink(encode_link(author.scene))).scene
    assert scene.roles == author.scene.roles
    with use_language("zh-CN"):
        assert build_question(scene).text == get_printable_question(scene) == text


@pytest.mark.parametrize("author_language", ["en", "zh-CN", "ko"])
@pytest.mark.parametrize("key", ["vote", "pythagoras", "ties", "choosing"])
def test_lesson_from_another_language_is_translated_and_current(author_language, key):
    author = start_session_in(author_language, actions.OpenLesson(key))
    link = encode_link(author.scene)
    with use_language("qps"):
        sessions = [restore_on_new_server(author), start_session_in("qps", actions.OpenLink(link))]
        expected_text = translate(LESSONS[key].question)
        for session in sessions:
            assert build_question(session.scene).text == expected_text
            assert get_printable_question(session.scene) == expected_text
            assert get_printable_question(apply_action(session, actions.MoveQuery((9, 9)))) == ""
            scene = apply_action(session, actions.RestoreQuestionScene())
            assert compute_scene_digest(scene) == compute_scene_digest(author.scene)


def test_lesson_answer_names_the_class_as_the_table_does():
    korean_scene = start_session_in("ko", actions.OpenLesson("vote")).scene
    english_scene = start_session_in("en", actions.OpenLesson("vote")).scene
    assert build_question(korean_scene).lesson.answer.startswith("At k = 3, 액션 wins")
    assert build_question(english_scene).lesson.answer.startswith("At k = 3, Action wins")


def test_digest_of_unnamed_rows_is_independent_of_the_language():
    expected_digest = compute_scene_digest(open_scene(UNNAMED_ROWS_CSV))
    with use_language("qps"):
        assert compute_scene_digest(open_scene(UNNAMED_ROWS_CSV)) == expected_digest


def test_settings_translate_everything_but_names_and_numbers():
    session = start_session("moons")
    with use_language("qps"):
        groups = build_settings_groups(session, is_dense=False)
        controls = build_model_controls(session.scene)
    controls += [control for group in groups for control in group.controls]
    texts = [text for group in groups for text in (group.title, *group.notes)]
    texts += [control.label for control in controls]
    texts += [option.title for control in controls for option in getattr(control, "options", ())]
    assert {text for text in texts if not re.fullmatch(r"⟦.*⟧|[\d.,%]+", text)} == {"x", "y"}


@pytest.mark.parametrize("kind", ["table", "tested", "predictions", "script", "project"])
def test_data_download_is_independent_of_the_language(kind):
    def build_download(language):
        with use_language(language):
            session = start_session()
            upload_file(session, UNNAMED_ROWS_CSV)
            file_key = session.add_file(b"x,y\n1,2\n3,\nbad,4\n", "new.csv")
            action = actions.OpenSecondFile("predict", file_name="new.csv", file_key=file_key)
            apply_action(session, action)
            name, chunks = iter_download(session, kind)
            return name, b"".join(chunks)

    assert build_download("qps") == build_download("en")


def test_error_about_pasted_text_has_a_translated_title():
    session = start_session()
    file_key = session.add_file(b"hello\n", "id")
    session.dispatch_action(actions.OpenFile(file_name="Pasted table", file_key=file_key))
    assert str(session.error).startswith("Pasted table was not opened.")
    with use_language("ko"):
        assert str(session.error).startswith(translate("Pasted table"))
