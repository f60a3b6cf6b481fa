"""A link or an export holds only what its scene uses, and Share says what that is."""

import base64
import json
import random
import zlib

import pytest

from knnviz.analysis.curve import compute_curve
from knnviz.export.downloads import iter_download
from knnviz.messages import render_messages
from knnviz.scene import actions
from knnviz.scene.link_contents import select_link_contents
from knnviz.scene.links import decode_link, encode_link
from knnviz.scene.project import encode_project
from knnviz.session.disclosures import describe_exports, describe_link
from support.projects import start_marks_session
from support.sessions import (
    apply_action,
    build_workbook,
    compute_results,
    explain_scene,
    open_scene,
    start_session,
    upload_file,
)

# Unused columns, the file's name, a deleted row, and two rows that do not vote.
UNUSED_TEXTS = [
    *("school.example", "confidential", "absences", "marks 7b"),
    *("Pupil Ba", "Pupil Ea", "Pupil Ia"),
]


def extract_link_text(scene, include_names=None):
    payload = encode_link(scene, include_names)[3:]
    return zlib.decompress(base64.urlsafe_b64decode(payload + "==")).decode()


def compute_scores(scene):
    curve = compute_curve(compute_results(scene).predictor, 5)
    return curve.duplicate_count, curve.scores.tolist()


def test_link_holds_only_what_the_scene_uses_and_gives_the_same_answer():
    scene = start_marks_session().scene
    link_text, opened_scene = extract_link_text(scene), decode_link(encode_link(scene))
    assert [text for text in UNUSED_TEXTS if text in link_text] == []
    assert opened_scene.table.names == ("name", "written", "oral", "result")
    assert explain_scene(opened_scene).votes == explain_scene(scene).votes
    assert compute_scores(opened_scene) == compute_scores(scene)
    assert "Pupil" not in extract_link_text(scene, include_names=False)
    assert render_messages(describe_link(select_link_contents(scene))) == [
        "Anyone with the link can read 37 rows of “name”, “written”, “oral” and “result”.",
        "Not in the link: “email”, “absences” and “remark”.",
        "It omits 2 rows without a vote.",
    ]


def test_link_keeps_an_unlabelled_query_row():
    scene = apply_action(start_marks_session(), actions.SetQueryRow(5))
    assert compute_results(decode_link(encode_link(scene))).query_name == "Pupil Ea"


@pytest.mark.parametrize("template", ["p{}@school.example", "40071{}", "S-20-{}"])
def test_link_omits_addresses_and_identifiers_by_default(template):
    lines = [f"{template.format(10 + n)},{n % 7},{n % 5},{'ab'[n % 2]}" for n in range(20)]
    scene = open_scene("\n".join(["student id,x,y,class", *lines]))
    assert template.format(13) not in extract_link_text(scene)
    # An address never names a row, so no export has it.
    assert (template.format(13) in extract_link_text(scene, True)) == ("@" not in template)


def test_link_omits_other_sheets():
    session = start_session()
    sheets = {
        "first": "salary,c\n1,secret\n2,secret\n3,b\n4,b",
        "second": "x,c\n1,a\n2,a\n3,b\n4,b",
    }
    upload_file(session, build_workbook(sheets), "book.xlsx")
    link_text = extract_link_text(apply_action(session, actions.SetReadOptions(sheet="second")))
    assert [text for text in ("salary", "secret", "first") if text in link_text] == []


def test_link_keeps_the_spelling_that_omitted_rows_decided():
    scene = open_scene("x,y,class\n1,1,YES\n2,1,YES\n3,2,Yes\n,2,Yes\n,3,Yes\n8,7,No\n9,8,No\n")
    assert decode_link(encode_link(scene)).get_dataset().classes == scene.get_dataset().classes


@pytest.mark.parametrize("copy_count", [0, 6])
def test_link_finds_the_same_duplicates_without_the_columns_that_decided_them(copy_count):
    rng = random.Random(0)
    points = [f"{rng.randrange(999)},{rng.randrange(999)},{rng.choice('ab')}" for _ in range(30)]
    lines = [f"{rng.random():.3f},{point}" for point in points * 2]
    session = start_session()
    upload_file(session, "\n".join(["visit,x,y,class", *lines, *lines[:copy_count]]))
    scene = apply_action(session, actions.SetFeatures(["x", "y"]))
    opened_scene = decode_link(encode_link(scene))
    assert opened_scene.table.names == ("x", "y", "class")
    copies = opened_scene, decode_link(encode_link(opened_scene))
    for copy in (*copies, open_scene(encode_project(opened_scene))):
        assert compute_scores(copy) == compute_scores(scene)


def test_link_keeps_the_constant_pixels_of_images():
    session = start_session("digits")
    scene = apply_action(session, actions.DeleteRows(list(range(41, 1798))))
    assert compute_results(decode_link(encode_link(scene))).pixels.side == 8


@pytest.mark.parametrize("kind", ["page", "worksheet", "key", "script"])
def test_export_holds_only_what_share_says(kind):
    session = start_marks_session()
    text = b"".join(iter_download(session, kind)[1]).decode()
    if kind == "page":
        packed, _ = json.JSONDecoder().raw_decode(text.partition('"packedWorkings":')[2])
        text += zlib.decompress(base64.b64decode(packed)).decode()
    assert [unused_text for unused_text in UNUSED_TEXTS if unused_text in text] == []
    assert ("Pupil" in text) == (kind != "script")
    assert "names rows by “name”" in " ".join(render_messages(describe_exports(session.scene)))
