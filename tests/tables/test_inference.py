"""Inference of the data rows, the missing-value tokens and the column kinds."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from knnviz.tables.inference.roles import suggest_roles
from knnviz.tables.io.reader import read
from knnviz.tables.options import ReadOptions

X = np.array([3, 9, 4, 12, 7, 15, 1, 11])
Y = np.array([40, 22, 31, 28, 45, 36, 25, 49])
KINDS = list("abaabbab")
BIRDS = "wing,tail,bird\n10,20,tit\n12,25,tit\n18,30,jay\n24,33,jay\n"


def read_with_roles(text):
    table, report = read(text if isinstance(text, bytes) else text.encode())
    suggestion = suggest_roles(table)
    return table, suggestion, " ".join(map(str, [*report.notes, *suggestion.notes]))


def build_csv(**columns):
    return pd.DataFrame(columns).to_csv(index=False)


@pytest.mark.parametrize(
    "below",
    [
        "\nScaled\nwing,tail,bird\n0,0,tit\n1,1,jay\n",
        "\nwing,tail,bird\n24,33,jay\n18,30,jay\n12,25,tit\n10,20,tit\n",
        "\nquery,k\n11,3\n",
        ",,\nnear,far,vote\n1,2,tit\n",
        "\nrow,dx,dy,d,vote\n1,2,3,4,tit\n2,2,3,4,tit\n",
        "\nWorking\nrow,dx,dy,d,vote\n" + "1,2,3,4,tit\n" * 6,
        "24,33,MAX\n10,20,MIN\n",
        "16,27,Mean\n6.32,5.72,Std. dev.\n4,4,count\n",
    ],
)
def test_summary_rows_and_second_tables_are_skipped(below):
    table, _, notes = read_with_roles(BIRDS + below)
    assert (len(table), table.names) == (4, ("wing", "tail", "bird"))
    assert "second table" in notes or "summary" in notes
    assert "Too few" not in notes


@pytest.mark.parametrize(
    "below",
    ["wing,tail,bird\n5,6,tit\n", "11,21,Max\n", "11,21,Average\n", "lost,torn,jay\n", "3,9,N\n"],
)
def test_atypical_data_row_is_not_skipped(below):
    assert len(read_with_roles(BIRDS + below)[0]) == 5


def test_unlabelled_row_named_max_is_not_skipped():
    assert len(read_with_roles("name,age,c\nAl,20,a\nBo,30,b\nCy,40,b\nMax,33,\n")[0]) == 4


@pytest.mark.parametrize("word", ["N/A", "null", "NaN", "#REF!", "#DIV/0!", "#WERT!", "Err:502"])
def test_missing_value_token_is_no_class(word):
    table, _, notes = read_with_roles(f"{BIRDS}11,21,{word}\n")
    assert table["bird"].get_categories(as_label=True).names == ("jay", "tit")
    assert table["bird"].cells.get_text(4) == word
    assert word in notes


@pytest.mark.parametrize(
    ("words", "count"), [("NA EU APAC", 3), ("Na K Ca", 3), ("NA M F", 2), ("NA red blue", 2)]
)
def test_na_is_a_category_among_codes(words, count):
    assert (
        len(read_with_roles(build_csv(x=X[:6], c=words.split() * 2))[0]["c"].get_categories().names)
        == count
    )


@pytest.mark.parametrize("words", [["ask"] * 3, ["tbd", "<5", "lost"], ["#NUM!"] * 4])
def test_column_with_invalid_cells_stays_numeric(words):
    text = build_csv(x=X, y=[*Y[len(words) :], *words], sort=KINDS)
    assert read_with_roles(text)[1].features == ("x", "y")


@pytest.mark.parametrize(
    ("text", "value", "is_ambiguous"),
    [
        ("pay;c\n31.000;a\n47.500;b\n", 31000, True),
        ("x;y;c\n3.141;2.718;a\n1.414;1.732;b\n", 3.141, True),
        ("x;y;c\n3.000;2.5;a\n1.400;1.7;b\n", 3, False),
        ("pay\tc\n$31,000\ta\n$47,500\tb\n", 31000, False),
        ("pay\tc\n31.000 €\ta\n47.500 €\tb\n", 31000, False),
    ],
)
def test_thousands(text, value, is_ambiguous):
    table, _, notes = read_with_roles(text)
    assert (table.columns[0].numbers[0], "ambiguous" in notes) == (value, is_ambiguous)


@pytest.mark.parametrize(
    "head",
    [
        "sort\tx\tlot\tsite\nd\tc\tc\td\nclass\t\tignore\tmeta\n",
        "sort\tx\tlot\tsite\n0 1\tcontinuous\tcontinuous\tstring\nc\t\ti\tm\n",
        "cD#sort\tC#x\ti#lot\tmS#site\n",
    ],
)
def test_orange_flags(head):
    table, suggestion, _ = read_with_roles(
        head + "0\t1.5\t7\tN\n1\t2.5\t3\tS\n0\t4\t9\tS\n1\t8\t2\tN\n"
    )
    assert (len(table), suggestion.label, suggestion.features) == (4, "sort", ("x",))


def test_a_rating_named_average_is_no_summary_row():
    text = "x,y,grade\n1,2,low\n2,1,low\n8,9,high\n9,8,high\n5,5,average\n"
    assert len(read_with_roles(text)[0]) == 5


def test_a_repeated_header_after_an_empty_sheet_row_starts_a_second_table():
    table, _, notes = read_with_roles(BIRDS + ",,\nwing,tail,bird\n1,2,tit\n3,4,jay\n")
    assert (len(table), "second table" in notes) == (4, True)


def test_transposed_sheet_with_units():
    workbook, buffer = openpyxl.Workbook(), io.BytesIO()
    workbook.active.append(["height", 150, 160, 170, 180, 190])
    workbook.active.append(["mass", "50 kg", "55 kg", "70 kg", "80 kg", "90 kg"])
    workbook.active.append(["class", "S", "S", "L", "L", "L"])
    workbook.save(buffer)
    table, _ = read(buffer.getvalue(), ReadOptions(turn=True))
    assert (table.names, table["mass"].numbers[1]) == (("height", "mass", "class"), 55)


@pytest.mark.parametrize("suffix", ["分", "斤", "세", "시간", "㎡", "元/平"])
def test_cjk_unit_without_a_space_is_numeric(suffix):
    table, _, _ = read_with_roles(build_csv(x=[f"{x}{suffix}" for x in X], y=Y, kind=KINDS))
    assert table["x"].numbers.tolist() == X.tolist()


@pytest.mark.parametrize("suffix", ["号", "번", "班", "岁以上"])
def test_cjk_identifier_or_range_is_not_numeric(suffix):
    table, _, _ = read_with_roles(build_csv(x=[f"{x}{suffix}" for x in X], y=Y, kind=KINDS))
    assert table["x"].kind != "number"


def test_incompatible_units_note_names_the_unknown_unit():
    times = ["1 h", "2 h", "3 h", "30 min", "45 min", "90 min", "2 horas", "3 horas"]
    _, _, notes = read_with_roles(build_csv(time=times, y=Y, kind=KINDS))
    assert "h, min and hora" in notes


@pytest.mark.parametrize(
    ("spelling", "variant"),
    [("iyi", "İYİ"), ("Kaldı", "KALDI"), ("Sí", "Si"), ("-", "−"), ("1", "1,0"), ("12", "12,00")],
)
def test_variant_spelling_is_merged(spelling, variant):
    labels = [spelling] * 3 + [variant] + ["other"] * 4
    table, _, _ = read_with_roles(build_csv(x=X, y=Y, kind=labels))
    assert set(table["kind"].get_categories(True).names) == {spelling, "other"}


@pytest.mark.parametrize("token", ["¿?", "Desconocido", "bilinmiyor"])
def test_unknown_token_marks_an_unlabelled_row(token):
    table, _, _ = read_with_roles(f"{BIRDS}15,28,{token}\n")
    assert table["bird"].schema.unlabelled_token == token


def test_turkish_summary_rows_are_skipped():
    table, _, _ = read_with_roles(f"{BIRDS}64,108,Toplam\n16,27,Ortalama\n")
    assert len(table) == 4


@pytest.mark.parametrize("name", ["Gözlem", "Cliente", "样本", "학번"])
def test_translated_id_column_is_no_feature(name):
    _, suggestion, _ = read_with_roles(build_csv(**{name: range(1, 9)}, x=X, y=Y, kind=KINDS))
    assert suggestion.features == ("x", "y")


@pytest.mark.parametrize(
    ("cells", "value", "is_ambiguous"),
    [
        ([1.125, 2.375], 1.125, False),
        (["142.000", "98.500"], 142, True),
        (["142.000", "1.098.500"], 142_000, False),
        (["1,125", "2,5"], 1.125, False),
    ],
)
def test_decimal_mark_of_a_sheets_text_cells_is_inferred(cells, value, is_ambiguous):
    workbook, buffer = openpyxl.Workbook(), io.BytesIO()
    for row in [["x", "class"], *zip(cells, "ab", strict=True)]:
        workbook.active.append(row)
    workbook.save(buffer)
    table, _, notes = read_with_roles(buffer.getvalue())
    assert (table["x"].numbers[0], "ambiguous" in notes) == (value, is_ambiguous)
