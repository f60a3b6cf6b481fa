"""Notes are built once and shared, so each part must be translated when it is rendered."""

import pickle

import numpy as np
import pytest

from knnviz.i18n import PSEUDO_LANGUAGE, use_language
from knnviz.messages import Message
from knnviz.tables.dataset_builder import build_dataset
from knnviz.tables.dataset_notes import describe_dataset
from knnviz.tables.io.reader import read
from knnviz.tables.io.workbook_reader import create_parse_error
from knnviz.tables.roles import Roles

INCOMPLETE_CSV = b"x,y,kind\n1,2,a\n3,,b\n5,6,a\n7,8,b\n9,1,\n2,3,\n4,5,\n6,7,\n8,9,\n"


def render_pseudo_text(message):
    with use_language(PSEUDO_LANGUAGE):
        return str(message)


def build_incomplete_dataset():
    table, _ = read(INCOMPLETE_CSV)
    return build_dataset(table, Roles(label="kind", features=("x", "y")))


@pytest.mark.parametrize(
    ("text", "expected_format"),
    [
        ("x,kind\n1,a\n2,b\n", "⟦⟦comma⟧-separated⟧"),
        ("x，kind\n1，a\n2，b\n", "⟦⟦full-width comma⟧-separated⟧"),
        ("|x|kind|\n|---|---|\n|1|a|\n|2|b|\n", "⟦a Markdown or boxed table⟧"),
    ],
)
def test_summary_is_translated_after_reading(text, expected_format):
    _, report = read(text.encode())
    with use_language(PSEUDO_LANGUAGE):
        assert report.summary.startswith(f"⟦2 rows, 2 columns: ⟦{expected_format}, ")


def test_cached_notes_follow_the_rendering_language():
    dataset = build_incomplete_dataset()
    with use_language("ko"):
        incomplete_note, unlabelled_note = describe_dataset(dataset)
    assert str(incomplete_note) == "1 row left out of the vote: row 2 lacks y."
    assert "⟦⟦row 2⟧ lacks y⟧" in render_pseudo_text(incomplete_note)
    assert "⟦2 more⟧" in render_pseudo_text(unlabelled_note)


def test_default_row_names_are_translated():
    with use_language(PSEUDO_LANGUAGE):
        assert build_incomplete_dataset().get_row_names(np.array([0])) == ["⟦row 1⟧"]


def test_pickled_error_is_translated_when_rendered():
    error = create_parse_error(Message("child_exited", "exit code {exit_code}", exit_code=1))
    assert "(⟦exit code 1⟧)" in render_pseudo_text(pickle.loads(pickle.dumps(error)).message)


def test_guessed_big5_encoding_names_its_script():
    text = "電影名稱,打鬥鏡頭,電影類型\n我們的故事,3,愛情片\n這個城市的英雄,99,動作片\n"
    _, report = read(text.encode("big5"))
    assert "(⟦Traditional Chinese⟧)" in render_pseudo_text(report.notes[0])
