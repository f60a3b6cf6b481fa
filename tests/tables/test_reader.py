"""One small file of each kind that people bring."""

import csv
import io

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import knnviz
from knnviz.tables.cells import Cells
from knnviz.tables.io.reader import read
from knnviz.tables.options import ReadOptions
from support.tables import CLEAN, NAMES, ROWS, read_rows, write_csv

HEADER, BODY = CLEAN.split("\n", 1)


def read_notes(text):
    return " ".join(knnviz.read_table(text.encode()).attrs["notes"])


SAME_TABLE = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "single spaces": CLEAN.replace(",", " "),
    "runs of blanks": CLEAN.replace(",", "  \t "),
    "space after the comma": CLEAN.replace(",", ", "),
    "quotes after a space": CLEAN.replace(",cat", ', "cat"'),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "decimal commas and blanks": CLEAN.replace(",", "   ").replace(".", ","),
    "quoted decimal commas": CLEAN.replace("1.5", '"1,5"').replace("2.25", '"2,25"'),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "title": "Pets of 2026, by size\n\n" + CLEAN,
    "padded title": "Pets,,,\n,,,\n" + CLEAN,
    "title over blanks": "The pets we weighed\n" + CLEAN.replace(",", " "),
    "export details": "Exported,2026-01-02\nRows,4\n" + CLEAN,
    "comments": "# one, two, three, four\n# more\n" + CLEAN.replace("Cy", "# checked\nCy"),
    "commented header": "# " + CLEAN,
    "group names": "Pet,Size,,\n" + CLEAN,
    "units": f"{HEADER}\n,kg,cm,\n{BODY}",
    "dashes for units": f"{HEADER}\n,-,-,\n{BODY}",
    "empty rows": CLEAN.replace("Bo", "\n,,,\n  \nBo") + ",,,\n\n",
    "empty column": CLEAN.replace(",", ",,"),
    "empty first column": "".join(f",{line}\n" for line in CLEAN.split()),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator in the header": f"{HEADER},\n{BODY}",
    "trailing separator in the rows": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "byte-order mark": "\ufeff" + CLEAN,
    "title of wide characters": "Наши питомцы 🐈\n" + CLEAN,
    "quotes only in the header": CLEAN.replace("weight", '"weight"'),
    "total row": CLEAN + "Total,11.25,109,\n",
    "footnote": CLEAN + "Source: our own scales\n",
    "two files joined": CLEAN.replace("Cy", f"{HEADER}\nCy"),
    "lines in quotes": "".join(f'"{line}"\n' for line in CLEAN.split()),
    "some tabs doubled": CLEAN.replace(",", "\t").replace("Bo", "Bo\t"),
    "orange": f"{HEADER}\ns,c,c,d\nmeta,,,class\n{BODY}".replace(",", "\t"),
    "code fence": f"```csv\n{CLEAN}```\n",
    "markdown": "".join(
        f"| {line.replace(',', ' | ')} |\n" for line in [HEADER, "--,--,--,--", *BODY.split()]
    ),
    "arff": "% pets\n@RELATION pets\n@ATTRIBUTE name string\n@attribute 'weight' REAL\n"
    "@attribute length numeric\n@attribute kind {cat, dog}\n@DATA\n"
    + BODY.replace("Ada", "'Ada'").replace("Cy,3,18,cat", "{0 Cy, 1 3, 2 18}")
    + "% end\n",
}


@pytest.mark.parametrize("text", SAME_TABLE.values(), ids=SAME_TABLE)
def test_reads_as_the_clean_file(text):
    assert read_rows(text) == (NAMES, ROWS)


@given(st.lists(st.text("ab é\xa0", max_size=4), min_size=1, max_size=6))
def test_blanks_are_stripped_only_at_cell_ends(texts):
    assert Cells.from_texts(texts).to_list() == [text.strip() for text in texts]


@pytest.mark.parametrize(
    ("last", "dtype"), [("7", int), ("7.0", int), ("7.5", float), ("", float), ("1e30", float)]
)
def test_dtype_is_integer_only_if_every_cell_is(last, dtype):
    frame = knnviz.read_table(("size,kind\n" + "1,a\n2,b\n" * 10 + f"{last},a\n").encode())
    assert frame["size"].dtype == dtype
    assert frame["size"].iloc[-1] == pytest.approx(float(last or "nan"), nan_ok=True)


@pytest.mark.parametrize(
    ("kind", "expected_text"),
    [("title", "Pets of 2026"), ("total row", "Total"), ("footnote", "Source"), ("units", "kg")],
)
def test_no_row_is_skipped_silently(kind, expected_text):
    assert expected_text in read_notes(SAME_TABLE[kind])


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        (BODY, [f"column {n}" for n in (1, 2, 3, 4)], 4),
        ("?,?,a\n1,2,a\n3,4,b\n5,6,b\n", ["column 1", "column 2", "column 3"], 4),
        ("1,oops,a\n1,2,a\n3,4,b\n5,6,b\n", ["column 1", "column 2", "column 3"], 4),
        ("1,2,a\n3,4,b\n5,6,b\n", ["column 1", "column 2", "column 3"], 3),
        ("x,,x,y\n1,2,3,a\n4,5,6,b\n", ["x", "column 2", "x (2)", "y"], 2),
        ('"x" "y"\n"1" 0.5 "a"\n"2" 0.7 "b"\n', ["column 1", "x", "y"], 2),
        ("0,1,2,target\n1.5,2,3,0\n2.5,1,1,1\n4,5,6,1\n", ["0", "1", "2", "target"], 3),
        ("0,1,2\n1.5,2,0\n2.5,1,1\n", ["0", "1", "2"], 2),
        ("2019,2020,zone\n" + "3,5,n\n8,2,s\n" * 5, ["2019", "2020", "zone"], 10),
        ("sky,play\nsun,yes\nrain,no\nsun,yes\n", ["sky", "play"], 3),
        ("sun,yes\nrain,no\nsun,yes\n", ["column 1", "column 2"], 3),
        ("0,1,label\n1.5,2,0\n2.5,1,1\n4,5,1\n", ["0", "1", "label"], 3),
        ("0,1,2,3\n5,2,0,1\n2,1,9,0\n", ["0", "1", "2", "3"], 2),
        ("400,410,420,c\n" + ".1,.5,.2,a\n.3,.2,.9,b\n" * 4, ["400", "410", "420", "c"], 8),
        ("land,2019,2020,c\nA,1.5,2,x\nB,3,4,y\n", ["land", "2019", "2020", "c"], 2),
        ("1,2,3,C\n2.5,1,3,A\n1,1,3,A\n8,9,7,B\n", [f"column {n}" for n in (1, 2, 3, 4)], 4),
        ("doors,seats,c\n5more,more,good\n2,2,bad\n4,4,ok\n3,2,bad\n", ["doors", "seats", "c"], 4),
        ("5more,a\n2,b\n5more,b\n3,a\n4,a\n2,b\n", ["column 1", "column 2"], 6),
        ("height,kg\n170,60,M\n160,50,F\n180,71,M\n", ["height", "kg", "column 3"], 3),
        ("x,y\n1,2\n", ["x", "y"], 1),
        ("x\n1\n2\n", ["x"], 2),
        ("x,mark\n1,good\n2,poor\n9,average\n", ["x", "mark"], 3),
        ("x,y,c\n,,a\n1,2,a\n3,4,b\n", ["x", "y", "c"], 3),
        ("x,y,c\n1,2\n1,2,a\n3,4,b\n5,6\n", ["x", "y", "c"], 4),
        ("title\tx\tc\nFilm 1\t3\ta\nFilm 2\t4\tb\n", ["title", "x", "c"], 2),
        ("title     x   c\nBig Fish  3   a\nUp        4   b\n", ["title", "x", "c"], 2),
        ("hex,x,c\n#fff,1,a\n#000,2,b\n#f00,3,b\n", ["hex", "x", "c"], 3),
        ('t,x,c\n"two\nlines",1,a\n5" nail,2,b\n', ["t", "x", "c"], 2),
    ],
)
def test_header_and_rows(text, names, rows):
    actual_names, actual_rows = read_rows(text)
    assert (actual_names, len(actual_rows)) == (names, rows)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ([".28", "-.5", "+3", "1e3"], [0.28, -0.5, 3, 1000]),
        (["1,234.5", "12,000", "1,23,456"], [1234.5, 12000, 123456]),
        (["1.234,5", "12.000", "7"], [1234.5, 12000, 7]),
        (["1\u202f234,5", "1'000", "2 000"], [1234.5, 1000, 2000]),
        (["35K", "1.5k"], [35000, 1500]),
        (["45%", "7.5 %"], [45, 7.5]),
        (["$1,200.50", "-$3", "4 USD", "($5)"], [1200.5, -3, 4, -5]),
        (["1.2m", "300k", "2 bn", "7"], [1_200_000, 300_000, 2e9, 7]),
        (["$1.2m", "$300k"], [1_200_000, 300_000]),
        (["45%", "0.5", "0.4"], [0.45, 0.5, 0.4]),
        (["45%", "50", "40"], [45, 50, 40]),
        (["150 g", "1.5 kg", "900 g"], [150, 1500, 900]),
        (["1.2m", "80 cm", "1.5 m"], [1.2, 0.8, 1.5]),
        (["170", "160", "1.7 m", "180"], [170, 160, None, 180]),
        (["1 star", "2 stars", "3 stars"], [1, 2, 3]),
        (["1", "1_000", "2"], [1, None, 2]),
        (["１２", "−3"], [12, -3]),
        (["1", "NA", "?", "", "-", "n/a", "2"], [1, None, None, None, None, None, 2]),
        (["1", "inf", "2"], [1, None, 2]),
        (["1", "10³", "2"], [1, None, 2]),
    ],
)
def test_numbers_as_people_write_them(cells, values):
    column = knnviz.read_table(("x\tc\n" + "".join(f"{cell}\ta\n" for cell in cells)).encode())["x"]
    assert [None if pd.isna(value) else value for value in column] == values


def test_invalid_cell_is_reported_and_column_stays_numeric():
    text = CLEAN.replace("2.25", "heavy")
    assert knnviz.read_table(text.encode())["weight"].dtype == float
    assert "“heavy” in row 2" in read_notes(text)


def test_ambiguous_decimal_mark_is_reported_and_can_be_overridden():
    text = "x\tc\n1,234\ta\n2,500\tb\n"
    assert "ambiguous" in read_notes(text)
    assert read_rows(text)[1][0][0] == 1234
    assert read_rows(text, decimal=",")[1][0][0] == 1.234


def test_corrections():
    assert len(read_rows(CLEAN, header=False)[1]) == 5
    assert read_rows(BODY, header=True)[0] == ["Ada", "1.5", "20", "cat"]
    assert len(read_rows(CLEAN, separator=";")[0]) == 1
    assert read_rows(CLEAN, kinds={"Length": "category"})[1][0][2] == "20"


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (["None", "None", "NA", "some"], {"None": 2, "NA": 1, "some": 1}),
        (["01", "01", "1", "02"], {"01": 2, "1": 1, "02": 1}),
        (["Yes", " yes ", "Yes", "NO", "no", "no"], {"Yes": 3, "no": 3}),
        (["AA", "Aa", "aa", "Aa"], {"AA": 1, "Aa": 2, "aa": 1}),
        (["AABB", "AaBb", "aabb", "aabb"], {"AABB": 1, "AaBb": 1, "aabb": 2}),
        (["café", "cafe\u0301", "thé", "?"], {"café": 2, "thé": 1}),
        (["+", "-", "-1", "-"], {"+": 1, "-": 2, "-1": 1}),
        (["-1", "-", "-1", "1", "-"], {"-1": 2, "-": 2, "1": 1}),
    ],
)
def test_classes(labels, classes):
    text = "x,class\n" + "".join(f"{n}.5,{label}\n" for n, label in enumerate(labels))
    assert knnviz.read_table(text.encode())["class"].value_counts().to_dict() == classes


WORDS = {
    "utf-8": ["€uro", "größe", "映画"],
    "utf-8-sig": ["€uro", "größe", "映画"],
    "utf-16": ["€uro", "größe", "映画"],
    "cp1252": ["Größe des Käfers", "très élevé", "déjà passé"],
    "cp1251": ["название фильма", "хороший фильм", "плохая комедия"],
    "gb18030": ["电影的名称和类型", "这是一部动作电影", "那是一部爱情电影"],
    "cp932": ["映画のタイトル", "これはアクションです", "それは恋愛の映画です"],
    "cp949": ["영화의 제목입니다", "이것은 액션 영화입니다", "그것은 사랑 이야기입니다"],
}


@given(
    encoding=st.sampled_from(list(WORDS)),
    separator=st.sampled_from(",;\t| "),
    mark=st.sampled_from(".,"),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    has_header=st.booleans(),
    hundredths=st.lists(st.tuples(*[st.integers(-(10**6), 10**6)] * 2), min_size=4, max_size=12),
)
def test_round_trip(encoding, separator, mark, line_end, has_header, hundredths):
    title, *classes = WORDS[encoding]
    rows = [[x / 100, y / 100, classes[n % 2]] for n, (x, y) in enumerate(hundredths)]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=line_end)
    writer.writerows([["x", "y", title]] * has_header)
    writer.writerows([*(f"{v:.2f}".replace(".", mark) for v in row[:2]), row[2]] for row in rows)
    # Unicode is recognised. Any other encoding is only a guess, so it is named.
    explicit_encoding = None if encoding.startswith("utf") else encoding
    table, _ = read(text.getvalue().encode(encoding), ReadOptions(explicit_encoding))
    x, y, label = table.columns
    actual = zip(x.numbers, y.numbers, label.cells.to_list(), strict=True)
    assert list(map(list, actual)) == rows
    assert label.name == (title if has_header else "column 3")
    assert read_rows(write_csv(table.columns)) == (list(table.names), rows)


@pytest.mark.parametrize(
    ("line", "row"),
    [
        ("0,10 100,25 a", [0.1, 100.25, "a"]),
        ("1,5 170,5 250,25 a", [1.5, 170.5, 250.25, "a"]),
        ("12 500,13 400,a", [12500, 13400, "a"]),
        ("1,5", [1, 5]),
    ],
)
def test_decimal_commas_between_blanks_are_distinguished_from_blanks_between_commas(line, row):
    assert read_rows(f"{line}\n" * 4)[1] == [row] * 4


def test_cells_keep_their_text():
    text = "mass,address,class\n150 g,12 Elm,1 star\n1.5 kg,40 Elm,2 stars\n2 kg,7 Elm,2 stars\n"
    table, _ = read(text.encode())
    assert write_csv(table.columns).decode("utf-8-sig").splitlines() == text.splitlines()
    assert table["class"].get_categories(as_label=True).names == ("1 star", "2 stars")


def test_different_currencies_never_share_a_scale():
    text = "fare,class\n$10,a\n$12,a\n¥1500,a\n$90,b\n$85,b\n¥13000,b\n"
    assert read(text.encode())[0]["fare"].kind != "number"
    assert "“fare” mixes $ and ¥" in read_notes(text)
    table, _ = read(("fare,class\n" + "$10,a\n$12,b\n" * 9 + "¥1500,a\n").encode())
    assert table["fare"].invalid_indices.tolist() == [18]


@pytest.mark.parametrize("row_count", [10, 300, 30_000])
def test_a_rare_unit_is_converted_at_every_size(row_count):
    text = "mass,class\n" + "150 g,a\n170 g,b\n" * (row_count // 2) + "1.6 kg,a\n"
    assert read(text.encode())[0]["mass"].numbers[-1] == 1600


@pytest.mark.parametrize(
    "upper_row", ["Petal,,Sepal,,Kind", "Petal,Petal,Sepal,Sepal,Kind"], ids=["merged", "repeated"]
)
def test_two_header_rows_are_joined(upper_row):
    text = f"{upper_row}\nlong,wide,long,wide,\n1,2,3,4,a\n5,6,7,8,b\n2,2,3,5,a\n"
    assert read_rows(text)[0] == ["Petal long", "Petal wide", "Sepal long", "Sepal wide", "Kind"]


@pytest.mark.parametrize("token", ["?", "？", "unknown", "Unknown", "未知", "알 수 없음", "미상"])
def test_a_single_unknown_label_is_no_class(token):
    table, _ = read(f"x,class\n1,a\n2,a\n8,b\n9,b\n5,{token}\n".encode())
    assert table["class"].get_categories(as_label=True).names == ("a", "b")


def test_a_repeated_unknown_label_is_a_class():
    table, _ = read(b"x,class\n1,a\n2,a\n8,unknown\n9,unknown\n")
    assert table["class"].get_categories(as_label=True).names == ("a", "unknown")


def test_tilde_is_missing_only_in_orange_files():
    body = "1\tred\ta\n2\t~\tb\n3\tred\tb\n"
    table, _ = read(f"x\thue\tc\nc\td\td\n\t\tclass\n{body}".encode())
    assert table["hue"].is_missing.tolist() == [False, True, False]
    assert not read(f"x\thue\tc\n{body}".encode())[0]["hue"].is_missing.any()


def test_file_name_may_start_with_a_tilde(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "~table.csv").write_text(CLEAN, "utf-8")
    assert len(knnviz.read_table("~table.csv")) == len(ROWS)


@pytest.mark.parametrize("value", ["no", 0, 1])
@pytest.mark.parametrize("name", ["header", "turn"])
def test_boolean_option_rejects_a_string_or_an_integer(name, value):
    with pytest.raises(ValueError, match=f"{name} must be one of True, False; got {value!r}"):
        knnviz.read_table(CLEAN.encode(), **{name: value})
