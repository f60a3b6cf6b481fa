"""Links of every format must open unchanged in every later release. Never regenerate them."""

import base64
import hashlib
import json
import math
import zlib
from pathlib import Path

import pytest

from knnviz import InputError
from knnviz.knn.hyperparameters import Hyperparameters
from knnviz.scene.actions import ResetEdits
from knnviz.scene.editing import with_cells
from knnviz.scene.links import decode_link, encode_link
from knnviz.scene.reducers import reduce_scene
from knnviz.scene.samples import open_lesson, open_sample
from knnviz.scene.transforms import with_hyperparameters, with_label
from knnviz.tables.roles import Roles
from support.sessions import explain_scene, open_scene

SAMPLE_LINK = (
    "v1.eNpdUO1KxDAQfBXZXwr1qKdFyDv4BCJl7W1ruG1SNwnX47h3d3JQBX8lmdn5yF4o-6xCjt5iDOnufpIgxlkOD9R"
    "Q4nm5kXMlXde6drfv3AsoiyqJ3IWUP0UxMiinBGIUzsUq904r3mf6aCjwXJFQVDHhFYKRNUlDs9iEhGxFrnAtNe4CN"
    "Jsf4CplUH8QDnBayO0bOomfvjLMqAQ_Rptrz4HVhwlYiEEIRt9F7FydVoDPtxqOHp92XSV5_VfvNt1bPG0Vj-Re0Y3"
    "XHreuRTar5CxVpfEkBmVZFpxQYxEphk3KJcf-t1D9F9Qmo1jqZ142yGTy2OnfHnzKfJQNuP4AxTCFWw"
)
TABLE_LINK = (
    "v1.eNptUstO6zAQ_RU0a4NICptId8GK7ZXusoqiaZimVvwIftCiig_hJ5CQ-Ca-487EtFRQKdHY43Nmjs94D0knQ9B"
    "AIrzq4xMoiGgnSblsjILgDUVo9mBwRaYAGbQmTDnIyRKGgDYKMRFNHA3hGloFDq0A5igUbZifQiYFlsJAZfPCPbL02"
    "3M2Bd0zw2o3-m0cNdMmaBYKtqSHTZJqDzomdL1UjD0a7YZCsLgDrvWYKTxLsaKqgYW6PWproD7oaxhA5ISCu3P3aL9"
    "qdcFvoblVMEJTs3Lcdbyqrq9ZGhpKiYRrRN7MDZ4VtdIlRu8ONmJOvjvqLSZMgdYUYmeRla3RRM4FGrR38eiTXHak4"
    "561dCxvEr2VqlStKm7Ve5OtkJbLg9mJdiKn99byuJbwj1y_kcHdRZ4vxz9_8yWFzcXn69vnxzsn7p_9mIOHtlXfVrh"
    "sVxROC9WznQv-byTybiYcZv-bUH1B-asLdvafEZho8DysE3CZiYKVwX48iSU_s8v7O0f-MYOTRTlp2_blP9Q48jQ"
)
REGRESSION_LINK = (
    "v2.eNptUl1vozAQ_C3ne0UVodBreLuP9gf0FUXIgQ2xYmxqL02qKP_9Zgmgk65Ca2B3Zzw79lWxYUuqVKz3lh6a-KE"
    "SFXU_SNKN1iYqeEtRlVdl9Z4sWgM5RteBNI9BSpXSgbSkrPdB7RLldC8FJPTUaiyAB20jJaqn0IGcw0g3sI-y0xVZD"
    "qYBhMbGmpa0A25QZZaoM5nuyEIX30fs1IrERlvjOuScd4QE63iatHWQFI0XeGsia9dQzeauxoQocj48rzlRqqAjDtb"
    "wLOToW6HSrvW9qNABlfQhKzCJty1gBRDvI4VPQUzDl6p4Xh0oVSac-vK1OxOyDv68WHya5uz1pcZXkSYKjkeMMJcHb"
    "YkZNlUAR4IBZQ72kX29-iB2ojPQgUKsez2sfsMS2BGXll5MOYmwuR4ZB9rxcWnQsR5MMx_twuHPdWQaZJxNsj6Q03g"
    "79sJeVctpM13kNXgj96RSP_HzC_Eb8QfxgnhVu12yOuPGfk_hX8xjir88w1IUWJ42WJ4lty3uyLuZX0Gl9fvby-s3v"
    "IUgRzwiNnfgfHv_x-Ub4S8yWZ9yWX-k046pKNhuU-Ax8NkHuQHX2-0vwrr_fA"
)
LESSON_LINK = (
    "v2.eNp1UctOw0AM_BW056iqKnrJjQsfwBWhyGycxMo-gu2lRVX_HW8I4cRtd8Zjj8c3p6QBXeuec-GHgUIU1ziBuKz"
    "oYGj3i3IOKK69uQDvGIwdMTEaMSBo4cq9upn8XItnEjHkrXEJYqW2SVZNwcQDBMHGReTRBikXvNuEUqfeDFUmbxosP"
    "lCPkEy3uPbUuAvSOGntVxINmWO16yFQGg1LOdURCjLbzwcQoYE8KOXaoidRSB47pdWSTLAu8Jl1xxIaJurMjiyBdPM"
    "z5d5IhtTnOnIBNuZ4OJ1toRx6U55N8VGQv6riJ4bWnQ6Pf2HYt7aF639RrfKO88W1qYRg1LpzhGtnr_OxcXYBsVVqm"
    "iirj4CqWNs9-W3LlxwhqeVnHQXRfJsQiuZuD6rmbWLGAVm6CMt-EMbRushvSayJzdXvxosyplGnHQDpFvLb_Vfs_g2"
    "o4MhB"
)
QUESTION_LINK = (
    "v2.eNp1UtFq40AM_BWjZ1NyhUBrOEp_oX24h1KMbi3bwutd30pucoT--0mOmz7dWzyjmZFmcwFljQQNvPK56jnOAjU"
    "IzssGCp_bL7DkSALNBSL-pmjkQKmQET2hrsW5N5g4TD48sYgh7zUknJ3ac2yao4l7jEI1zFQGy9Gy0qclrB56MVQLB"
    "9PQGiJ3hMl0CzT3NZyIh1Hdb03c5zL7tgEjp8GwlJNHKMpkXyGiCPccUDm7RceimAK1yttKMuJ2wEfWG5bIMFGwdWS"
    "JrPs-Y-6MLJi67JELFmMOd_dHOyjHzpRHU_xZqfx1xbWGBn48fHfRwOPBbfH8v6o2eVvyCZq0xmiU2VpJeG7912Gbk"
    "O2YBn6NHMZqe4PqxEkq1GqqflbHJ_NkaUfuOkrXbmuwpxOXXX0XjKRKvsVz2Mt5ybN343sIkV1rcbhqbm_1Xp2WQj0"
    "VaWdcbs9YaDAT-RqZvefJr9x50UJp0PEGoLQLh_1fs2Gf_wBpgdm3"
)
# Links from the last release that wrote format 2, with the values and answers that it gave.
FORMAT_2_CASES = json.loads(Path(__file__).with_name("format_2_links.json").read_bytes())
SAMPLE_CHECKSUMS = {
    "movies": "d67ab695a16f",
    "six_films": "bbd68902865e",
    "four_films": "bc726c6193d2",
    "movies@zh-CN": "7e3f57b23fe8",
    "movies@ko": "9ac8e7de733c",
    "six_films@zh-CN": "366e7db52954",
    "six_films@ko": "e344171a4f77",
    "four_films@zh-CN": "ba50044fa2ff",
    "four_films@ko": "35b02e6b7e52",
    "letters": "847a87d92e8a",
    "blank": "6dabe2383bcf",
    "iris": "2c693bb4f7b8",
    "wine": "cb871d6dfada",
    "penguins": "7b9fb2b1bf50",
    "digits": "2e21f87fdda3",
    "customers": "8166f13befaa",
    "orchard": "c01d2eaacb16",
    "flats": "2cc9c8926bb0",
    "noise": "c12530523128",
    "blobs": "737d799ffe60",
    "moons": "3e2f62a093dc",
    "rings": "fc6d138b57ce",
}


def extract_record(link):
    return json.loads(zlib.decompress(base64.urlsafe_b64decode(link[3:] + "==")))


def build_link(json_text, version=1):
    return f"v{version}." + base64.urlsafe_b64encode(zlib.compress(json_text.encode())).decode()


def test_format_1_link_to_sample_opens():
    scene = decode_link(SAMPLE_LINK)
    assert (scene.origin.sample_key, len(scene.table), scene.k) == ("moons:50:0.25:4", 50, 7)
    assert (scene.query, scene.shows_regions) == ({"x": "3", "y": "-1.5"}, False)
    assert "columns" not in extract_record(encode_link(scene))


def test_format_1_link_with_embedded_table_opens():
    scene = decode_link(TABLE_LINK)
    assert scene.table.row_numbers.tolist() == [1, 2, 4, 5]
    assert scene.table["name"].cells.to_list() == ["Sencha", "Assam", "=Pu-erh 普洱", "Gyokuro"]
    assert scene.table["grams"].numbers.tolist() == [2.5, 3, 4, 3.5]
    assert scene.roles == Roles("tea", ("grams", "steep", "leaf"), "name", fill=True)
    assert scene.hyperparameters == Hyperparameters("minkowski", 3, "distance", "minmax")
    assert (scene.view, scene.query_row_number, scene.k, scene.max_k) == ("slice", 5, 2, 100)
    old_record, new_record = extract_record(TABLE_LINK), extract_record(encode_link(scene))
    del old_record["rule"]
    assert new_record.items() >= (old_record | {"title": "Shared table"}).items()


def test_format_2_regression_link_opens():
    scene = decode_link(REGRESSION_LINK)
    assert scene.hyperparameters == Hyperparameters(
        "euclidean", 2, "squared", "none", "regression", "first", "name"
    )
    assert (scene.seed, scene.shows_vote_strength) == (4, True)
    assert scene.table["floor"].cells.get_text(1) == "#REF!"
    expected_prediction = (640 / 9 + 700 / 13) / (1 / 9 + 1 / 13)
    assert explain_scene(scene).prediction == pytest.approx(expected_prediction)


def test_format_2_lesson_link_opens():
    scene = decode_link(LESSON_LINK)
    assert (scene.lesson_key, scene.is_answer_hidden) == ("ties", False)
    assert scene.query == open_lesson("ties").query


def test_format_2_question_link_opens():
    scene = decode_link(QUESTION_LINK)
    assert scene.question == "Which genre wins at k = 5?"
    assert (scene.is_answer_hidden, scene.k) == (True, 5)


@pytest.mark.parametrize("link", [REGRESSION_LINK, QUESTION_LINK], ids=["table", "sample"])
def test_new_link_preserves_every_format_2_field(link):
    new_link = encode_link(decode_link(link))
    assert new_link.startswith("v3.")
    old_record = extract_record(link)
    old_record.pop("words", None)  # now part of `schemas`
    new_record = extract_record(new_link)
    if "columns" in old_record:
        # The new link omits the file's name, and row 2, which does not vote.
        for *_, cells in old_record["columns"]:
            del cells[1]
        old_record |= {"title": "Shared table", "row_steps": [1, 2, 1, 1, 1]}
    assert new_record.items() >= old_record.items()
    assert decode_link(new_link).table.schema == decode_link(link).table.schema


@pytest.mark.parametrize("case", FORMAT_2_CASES.values(), ids=FORMAT_2_CASES)
def test_format_2_link_keeps_its_values_and_answer(case):
    opened_scene = decode_link(case["link"])
    assert opened_scene.table["x"].cells.to_list() == case["cells"]
    for scene in (opened_scene, decode_link(encode_link(opened_scene))):
        dataset, explanation = scene.get_dataset(), explain_scene(scene)
        assert (dataset.points[:, 0].tolist(), list(dataset.classes)) == (
            case["x"],
            case["classes"],
        )
        assert (scene.query["x"], explanation.prediction) == (case["query"], case["prediction"])
        assert explanation.radius == pytest.approx(case["radius"], rel=1e-12)


def test_link_preserves_every_schema_field_and_omits_defaults():
    scene = open_scene("mass,x,c\n150 g,1,a\n170 g,2,a\n2 kg,7,b\n900 g,8,b\n")
    record = extract_record(encode_link(scene))
    assert record["schemas"] == {"mass": {"unit": "g"}}
    assert decode_link(encode_link(scene)).table["mass"].numbers.tolist() == [150, 170, 2000, 900]

    record["schemas"]["x"] = {
        "is_large_integer": True,
        "unit": "fraction",
        "missing_tokens": ["#REF!"],
        "literal_tokens": ["NA"],
        "unlabelled_token": "unknown",
    }
    decoded_scene = decode_link(build_link(json.dumps(record), version=3))
    assert {"kind", "decimal", *record["schemas"]["x"]} == set(
        vars(decoded_scene.table["x"].schema)
    )
    assert extract_record(encode_link(decoded_scene))["schemas"] == record["schemas"]


@pytest.mark.parametrize("fields", [{"unit": 5}, {"missing_tokens": "NA"}, []])
def test_invalid_schema_is_reported_as_damaged_link(fields):
    record = extract_record(TABLE_LINK) | {"schemas": {"grams": fields}}
    with pytest.raises(InputError, match="damaged"):
        decode_link(build_link(json.dumps(record), version=3))


def test_link_preserves_resolved_auto_scaling():
    record = extract_record(SAMPLE_LINK) | {"sample": "customers", "axes": ["age", "income"]}
    record["roles"] |= {"label": "chose", "features": ["age", "income"]}
    record["rule"]["scaling"], record["query"] = "standard", {"age": "24", "income": "60500"}
    scene = decode_link(build_link(json.dumps(record)))
    assert (scene.auto_scaling, scene.hyperparameters) == (
        True,
        Hyperparameters(scaling="standard"),
    )


def test_link_with_many_numeric_classes_stays_classification():
    record = extract_record(TABLE_LINK) | {"row_steps": [1] * 6, "axes": None, "query_row": None}
    record["columns"] = [[name, "number", "point", list("123456")] for name in "xc"]
    record["roles"] |= {"label": "c", "features": ["x"], "names": None}
    assert decode_link(build_link(json.dumps(record))).hyperparameters.task == "classification"


def test_link_preserves_missing_value_tokens():
    scene = open_scene("x,area,c\n1,NA,a\n2,EU,N/A\n3,NA,b\n4,APAC,a\n5,EU,b\n6,NA,a\n")
    dataset = decode_link(encode_link(scene)).get_dataset()
    assert (dataset.classes, len(dataset.points)) == (("a", "b"), 5)


def test_link_preserves_infinite_p():
    scene = with_hyperparameters(open_sample("letters"), metric="minkowski", p=math.inf)
    assert decode_link(encode_link(scene)).hyperparameters.p == math.inf


def test_link_preserves_all_hyperparameters():
    settings = {
        "metric": "cosine",
        "weights": "squared",
        "distance_ties": "all",
        "vote_ties": "name",
    }
    scene = with_hyperparameters(with_label(open_sample("iris"), "petal width (cm)"), **settings)
    expected = Hyperparameters(task="regression", **settings)
    assert decode_link(encode_link(scene)).hyperparameters == expected


@pytest.mark.parametrize(("key", "checksum"), SAMPLE_CHECKSUMS.items())
def test_sample_tables_are_unchanged(key, checksum):
    cells = [(column.name, column.cells.to_list()) for column in open_sample(key).table.columns]
    assert hashlib.sha256(repr(cells).encode()).hexdigest()[:12] == checksum


def test_link_omits_text_of_reset_edits():
    edited_scene = with_cells(open_sample("letters"), [(1, 2, "secret")])
    link = encode_link(reduce_scene(edited_scene, ResetEdits()))
    assert "secret" not in str(extract_record(link))


def test_oversized_table_has_no_link():
    scene = open_sample("blobs:5000:0.3:1")
    assert encode_link(with_cells(scene, [(1, 0, "0")])) is None


@pytest.mark.parametrize(
    ("link", "expected_message"),
    [
        (TABLE_LINK[:-3], "damaged"),
        ("v1.é", "damaged"),
        (build_link("[]"), "damaged"),
        ("v999" + SAMPLE_LINK[2:], "newer knnviz"),
        ("v1." + "A" * 3_000_000, "too large"),
        (build_link(" " * 20_000_000), "too large"),
    ],
    ids=lambda value: value[:12],
)
def test_malformed_link_raises_input_error(link, expected_message):
    with pytest.raises(InputError, match=expected_message):
        decode_link(link)


@pytest.mark.parametrize(
    "invalid_fields",
    [
        {"k": 0},
        {"k": 101},
        {"question": 5},
        {"question": "?" * 601, "is_hidden": True},
        {"max_k": 10**9},
        {"sample": "../elsewhere"},
        {"sample": "moons:999999999:0:1"},
        {"axes": ["grams", "leaf"]},
        {"axes": ["grams", "grams"]},
        {"query": {"grams": 1}},
        {"row_steps": [1]},
        {"row_steps": [], "columns": []},
        {"rule": {"metric": "taxi"}},
        {"rule": {"scaling": "auto"}},
        {"roles": {"label": "nothing", "features": []}},
    ],
)
def test_invalid_field_is_reported_as_damaged_link(invalid_fields):
    with pytest.raises(InputError, match="damaged"):
        decode_link(build_link(json.dumps(extract_record(TABLE_LINK) | invalid_fields)))
