"""A download has the separator of its file, one decimal mark, and chunks of bounded size."""

import pytest

from knnviz.cli import main
from knnviz.export.downloads import iter_download
from knnviz.scene import actions
from knnviz.scene.project import encode_project
from knnviz.tables.io import writer
from support.sessions import apply_action, open_scene, start_session, upload_file

INTEGER_CSV = "x;y;class\n1;2;a\n2;1;a\n3;3;a\n7;8;b\n8;7;b\n9;9;b\n"


def download_text(session, kind="table"):
    return b"".join(iter_download(session, kind)[1]).decode("utf-8-sig")


@pytest.mark.parametrize(
    ("first_cell", "expected_lines"),
    [
        ("1", ["1,5;2,5;a", "3,125;0,25;a"]),
        ("1,25", ["1,5;2,5;a", "3,125;0,25;a"]),
        ("1.25", ["1.5;2.5;a", "3.125;0.25;a"]),
    ],
)
def test_semicolon_file_downloads_with_one_decimal_mark(first_cell, expected_lines):
    session = start_session()
    upload_file(session, INTEGER_CSV.replace("1;2", f"{first_cell};2"))
    apply_action(session, actions.SetCells([(2, 0, "1.5"), (2, 1, "2,5")]))
    scene = apply_action(session, actions.MovePoint(3, (3.125, 0.25)))
    text = download_text(session)
    assert text.splitlines()[2:4] == expected_lines
    assert (open_scene(text).get_dataset().points == scene.get_dataset().points).all()
    upload_file(session, encode_project(scene))
    assert download_text(session) == text


@pytest.mark.parametrize(
    ("typed_text", "expected_text"),
    [
        ("1,234", "1234"),
        ("1,234.5", "1234,5"),
        ("1.5e3", "1,5e3"),
        ("$1.5", "$1,5"),
        ("v.2", "v.2"),
    ],
)
def test_conversion_keeps_the_value(typed_text, expected_text):
    session = start_session()
    upload_file(session, INTEGER_CSV)
    apply_action(session, actions.SetCells([(1, 0, typed_text)]))
    assert download_text(session).splitlines()[1] == f"{expected_text};2;a"


def test_classified_and_tested_rows_keep_semicolons():
    session = start_session()
    upload_file(session, INTEGER_CSV)
    file_key = session.add_file(b"x;y\n5;5\n", "new.csv")
    apply_action(session, actions.OpenSecondFile("predict", file_name="new.csv", file_key=file_key))
    assert download_text(session, "predictions").splitlines()[1].startswith("5;5;b;0,6667;")
    apply_action(session, actions.SetLabel("y"))
    apply_action(session, actions.SetHyperparameters(task="regression"))
    text = download_text(session, "tested")
    assert text.startswith("x;y;class;row;prediction;") and "," in text and "." not in text


def test_standard_output_stays_comma_separated_but_a_file_follows_the_input(tmp_path, capsys):
    (tmp_path / "table.csv").write_text(INTEGER_CSV)
    (tmp_path / "new.csv").write_text("x;y\n5;5\n")
    arguments = ["predict", str(tmp_path / "table.csv"), "--rows", str(tmp_path / "new.csv")]
    assert main(arguments) == 0
    assert capsys.readouterr().out.splitlines()[1].startswith("5,5,b,0.6667,")
    assert main([*arguments, "-o", str(tmp_path / "out.csv")]) == 0
    assert b"\n5;5;b;0,6667;" in (tmp_path / "out.csv").read_bytes()


def test_chunks_are_bounded_and_ignore_later_actions(monkeypatch):
    monkeypatch.setattr(writer, "_CHUNK_BYTES", 20_000)
    session, text = start_session(), "x,class\r\n" + "1,a\r\n2,b\r\n" * 5_000
    upload_file(session, text)
    _, chunk_iterator = iter_download(session, "table")
    apply_action(session, actions.DeleteRows([1]))
    chunks = list(chunk_iterator)
    assert max(map(len, chunks)) < 20_000
    assert b"".join(chunks).decode("utf-8-sig") == text
