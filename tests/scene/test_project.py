"""Project files. Every later release must open format_1.knnviz, so never regenerate it."""

import json
import math
import zlib
from pathlib import Path

import pytest

import knnviz
from knnviz import InputError
from knnviz.analysis.splits import Split
from knnviz.export.downloads import iter_download
from knnviz.knn.hyperparameters import Hyperparameters
from knnviz.scene import actions, project
from knnviz.scene.links import decode_link, encode_link
from knnviz.scene.project import decode_project, encode_project
from knnviz.scene.samples import open_sample
from knnviz.scene.transforms import with_hyperparameters, with_query
from knnviz.tables.io.unsupported_formats import is_project
from knnviz.tables.roles import Roles
from support.projects import start_marks_session
from support.sessions import (
    apply_action,
    explain_scene,
    list_rows,
    open_scene,
    start_session,
    upload_file,
)

FORMAT_1_DATA = Path(__file__).with_name("format_1.knnviz").read_bytes()
FIRST_LINE, _, COMPRESSED_STREAM = FORMAT_1_DATA.partition(b"\n")
RECORD_JSON, _, CELL_BYTES = zlib.decompress(COMPRESSED_STREAM).partition(b"\xff")


def build_project(cell_bytes=CELL_BYTES, **fields):
    stream = json.dumps(json.loads(RECORD_JSON) | fields).encode() + b"\xff" + cell_bytes
    compressor = zlib.compressobj(strategy=zlib.Z_HUFFMAN_ONLY)
    return FIRST_LINE + b"\n" + compressor.compress(stream) + compressor.flush()


def assert_same_work(actual, expected):
    assert actual.to_settings() == expected.to_settings()
    assert list_rows(actual) == list_rows(expected)
    assert actual.table.row_numbers.tolist() == expected.table.row_numbers.tolist()
    assert actual.table.schema == expected.table.schema
    assert actual.table.dialect == expected.table.dialect


def test_format_1_file_opens():
    scene = open_scene(FORMAT_1_DATA)
    assert decode_project(FORMAT_1_DATA)[2] == "marks 7b.csv"
    assert scene.table.row_numbers.tolist() == [1, *range(3, 41)]
    assert list_rows(scene)[1][:3] == ["Pupil Ca", "p2@school.example", "2.5"]
    assert scene.table["oral"].schema.decimal == "comma"
    assert scene.roles == Roles("result", ("written", "oral"), "name")
    assert scene.hyperparameters == Hyperparameters("manhattan", 2, "distance", "minmax")
    assert (scene.k, scene.max_k, scene.split, scene.seed) == (7, 20, Split("folds", folds=4), 3)
    assert scene.query == {"written": "3,5", "oral": "3,25"}
    assert explain_scene(scene).prediction == "fail"


def test_saved_project_reopens_under_any_name_and_undo_returns_to_it():
    session = start_marks_session()
    file_name, chunks = iter_download(session, "project")
    assert file_name == "marks 7b.knnviz"
    new_session, data = start_session(), b"".join(chunks)
    assert_same_work(upload_file(new_session, data, "renamed.csv"), session.scene)
    apply_action(new_session, actions.OpenSample("iris"))
    apply_action(new_session, actions.Undo())
    new_session.add_file(data, "sent again by the tab")
    assert_same_work(new_session.scene, session.scene)


def test_table_named_like_a_project_opens_as_a_table():
    scene = upload_file(start_session(), "x,c\n1,a\n2,a\n3,b\n4,b\n", "work.knnviz")
    assert scene.roles.label == "c"


@pytest.mark.parametrize("key", ["blank", "digits", "flats", "penguins"])
def test_sample_round_trips(key):
    assert_same_work(open_scene(encode_project(open_sample(key))), open_sample(key))


def test_infinite_p_and_unusual_cells_round_trip():
    session = start_session("letters")
    apply_action(session, actions.SetCells([(1, 0, 'ÿ "한"\n\0;' + "x" * 99_000), (2, 0, "")]))
    scene = with_hyperparameters(session.scene, metric="minkowski", p=math.inf)
    assert_same_work(open_scene(encode_project(scene)), scene)


@pytest.mark.parametrize(
    "action", [actions.DeleteRows([1, 2, 3, 4]), actions.DeleteColumn(1)], ids=["rows", "label"]
)
def test_unfinished_work_round_trips(action):
    session = start_session()
    upload_file(session, "x,c\n1,a\n2,a\n3,b\n4,b\n")
    scene = apply_action(session, action)
    assert list_rows(open_scene(encode_project(scene))) == list_rows(scene)


def test_project_omits_deleted_text():
    session = start_marks_session()
    apply_action(session, actions.DeleteColumn(1))
    stream = zlib.decompress(encode_project(session.scene).partition(b"\n")[2])
    assert b"school.example" not in stream and b"Pupil Ba" not in stream


def test_constant_table_that_spans_many_blocks_round_trips(monkeypatch):
    monkeypatch.setattr(project, "_BLOCK_BYTES", 1000)
    scene = open_scene("x,empty,c\n" + "0,,a\n1,,b\n" * 20_000)
    assert list_rows(open_scene(encode_project(scene))) == list_rows(scene)


def test_every_truncation_and_changed_byte_is_refused():
    for index in range(2, len(FORMAT_1_DATA)):
        assert is_project(FORMAT_1_DATA[:index])
        with pytest.raises(InputError, match="damaged"):
            decode_project(FORMAT_1_DATA[:index])
        changed_data = bytearray(FORMAT_1_DATA)
        changed_data[index] ^= 0xFF
        with pytest.raises(InputError):
            decode_project(bytes(changed_data))


INVALID_PROJECTS = {
    "newer": (FORMAT_1_DATA.replace(b"project 1", b"project 2"), "newer knnviz"),
    "bomb": (FIRST_LINE + b"\n" + zlib.compress(b"\xff" * 20_000_000), "too large"),
    "rows": (build_project(row_steps=[1] * 2_000_001), "limit of 2,000,000 rows"),
    "long cell": (build_project(b"x" * 100_001 + CELL_BYTES), "100,000 characters"),
    "trailing bytes": (FORMAT_1_DATA + b"\n", "damaged"),
    "extra cell": (build_project(CELL_BYTES + b"\xff"), "damaged"),
    "unterminated cell": (build_project(CELL_BYTES + b"x"), "damaged"),
    "invalid UTF-8": (build_project(b"\xc3" + CELL_BYTES), "damaged"),
    "unknown label": (build_project(roles={"label": "nothing", "features": []}), "damaged"),
    "k": (build_project(k=21), "damaged"),
    "metric": (build_project(rule={"metric": "taxi"}), "damaged"),
    "duplicate offsets": (build_project(duplicate_offsets=[1] * 39), "damaged"),
}


@pytest.mark.parametrize(("data", "expected_text"), INVALID_PROJECTS.values(), ids=INVALID_PROJECTS)
def test_invalid_project_is_refused_and_the_scene_is_unchanged(data, expected_text):
    session = start_session()
    file_key = session.add_file(data, "work.knnviz")
    session.dispatch_action(actions.OpenFile(file_name="work.knnviz", file_key=file_key))
    assert expected_text in str(session.error)
    assert session.scene is open_sample("movies") and session.rejected_file is None


@pytest.mark.parametrize("limit", ["MAX_BYTES", "_MAX_STREAM_BYTES", "MAX_RECORD_BYTES"])
def test_project_that_could_not_be_opened_is_not_saved(limit, monkeypatch):
    monkeypatch.setattr(project, limit, 500)
    with pytest.raises(InputError, match="too large for a project"):
        encode_project(open_sample("iris"))


def test_read_table_returns_the_table_of_a_project():
    frame = knnviz.read_table(FORMAT_1_DATA, kinds={"absences": "category"})
    assert (frame.shape, frame["written"][1]) == ((39, 7), 2.5)
    assert frame["absences"].dtype == "category"
    with pytest.raises(InputError, match="sheet cannot be set"):
        knnviz.read_table(FORMAT_1_DATA, sheet="Sheet1")


def test_invented_query_stays_an_example_in_a_project_and_a_link():
    scene = open_scene("x,y,c\n1,1,a\n2,1,a\n8,9,b\n9,9,b\n")
    assert open_scene(encode_project(scene)).is_query_generated
    assert decode_link(encode_link(scene)).is_query_generated
    assert not open_scene(encode_project(with_query(scene, {"x": "3"}))).is_query_generated
