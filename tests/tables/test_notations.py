"""Text as it is pasted from a PDF, a slide, a web page or a console reads as the clean table."""

import bz2
import gzip
import io
import lzma
import sys
import tarfile
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

import knnviz
from knnviz.cli.arguments import build_request, parse_arguments
from knnviz.tables.io.reader import read, read_file_bytes
from knnviz.tables.options import ReadOptions

NAMES = ["x1", "x2", "kind"]
ROWS = [["4", "9", "oak"], ["6", "-2", "oak"], ["15", "7", "elm"], ["11", "3", "elm"]]


def read_cells(text, **options):
    table, report = read(text.encode(), ReadOptions(**options))
    rows = [list(row) for row in zip(*(c.cells.to_list() for c in table.columns), strict=True)]
    return list(table.names) if report.has_header else None, rows


def read_notes(text):
    return " ".join(map(str, read(text.encode())[1].notes))


def format_rows(template, rows=ROWS):
    return "".join(template.format(*row, n=n) + "\n" for n, row in enumerate(rows, start=1))


ALL = [NAMES, *ROWS]
WITH_HEADER = {
    "points": "point kind\n" + format_rows("({}, {}) {}"),
    "points with names above": "(x1, x2)\tkind\n" + format_rows("({},{})\t{}"),
    "quoted points": "at,kind\n" + format_rows('"({},{})",{}'),
    "points in markdown": "| at | kind |\n|-|-|\n" + format_rows("| $({}, {})$ | {} |"),
    "dict of lists": "d = {'x1': [4, 6, 15, 11],\n 'x2': [9, -2, 7, 3],\n"
    " 'kind': ['oak', 'oak', 'elm', 'elm']}",
    "points and labels": "import numpy as np\nx = np.array([[4, 9], [6, -2], [15, 7], [11, 3]])\n"
    'kind = ["oak", "oak", "elm", "elm"]\nk = 3\nquery = [1, 2]',
    "r vectors": 'x1 <- c(4,6,15,11)\nx2 <- c(9,-2,7,3)\nkind <- c("oak","oak","elm","elm")',
    "list of dicts": "[" + format_rows("{{'x1': {}, 'x2': {}, 'kind': '{}'}},") + "]",
    "data frame": "pd.DataFrame(["
    + format_rows("[{}, {}, '{}'],")
    + "], columns=['x1', 'x2', 'kind'])",
    "booktabs": "\\begin{table}[h]\n\\caption{Trees}\n\\begin{tabular}{@{}rrl@{}}\n\\toprule\n"
    "$x_1$ & $x_{2}$ & \\textbf{kind} \\\\ \\midrule % names\n"
    + format_rows("{} & ${}$ & {} \\\\")
    + "\\bottomrule\n\\end{tabular}\n\\end{table}",
    "markdown": "Our trees\n\n$x_1$ | *x2* | **kind**\n:-:|--:|---\n"
    + format_rows("{} | {} | `{}`"),
    "psql": " x1 | x2 | kind\n----+----+-----\n" + format_rows(" {} | {} | {}") + "(4 rows)",
    "mysql": "+--+--+--+\n"
    + format_rows("| {} | {} | {} |\n+--+--+--+", ALL)
    + "4 rows in set (0 sec)",
    "drawn box": "┌──┬──┬──┐\n" + format_rows("│ {} │ {} │ {} │", ALL) + "└──┴──┴──┘",
    "ruled": "x1  x2  kind\n--  --  ----\n" + format_rows("{}  {}  {}"),
    "ampersands": format_rows("{} & {} & {}", ALL),
    "colons": format_rows("{}:{}:{}", ALL),
    "full-width commas": format_rows("{}，{}，{}", ALL),
    "no-break spaces": format_rows("{}\xa0{}\xa0{}", ALL),
    "transposed": "x1,4,6,15,11\nx2,9,-2,7,3\nkind,oak,oak,elm,elm",
    "transposed under a caption": "Table 2\nx1 4 6 15 11\nx2 9 -2 7 3\nkind oak oak elm elm",
}
WITHOUT_HEADER = {
    "points": format_rows("({},{}),{}"),
    "arrows": "Classify these:\n" + format_rows("({}; {}) -> {}"),
    "full-width points": format_rows("（{}，{}）：{}"),
    "tuples": format_rows("({}, {}, {})"),
    "nested tuples": "data = [" + format_rows("(({}, {}), '{}'),").replace("\n", " ") + "]",
    "lists": "[\n" + format_rows('  [{}, {}, "{}"],  # a tree') + "]",
    "points by class": "oak: (4, 9), (6, -2)\nelm: (15, 7), (11, 3)",
    "dict by class": "{'oak': [(4, 9), (6, -2)], 'elm': [(15, 7), (11, 3)]}",
    "points as keys": "{" + format_rows("({}, {}): '{}',") + "}",
    "a list for each class": "oak = [(4, 9), (6, -2)]\nelm = [(15, 7), (11, 3)]",
    "named classes": format_rows("({}, {}), y{n} = {}"),
    "points in one line": "(4,9) oak, (6,-2) oak, (15,7) elm, (11,3) elm",
}


@pytest.mark.parametrize("text", WITH_HEADER.values(), ids=WITH_HEADER)
def test_notations_with_a_header(text):
    assert read_cells(text) == (NAMES, ROWS)


@pytest.mark.parametrize("text", WITHOUT_HEADER.values(), ids=WITHOUT_HEADER)
def test_notations_without_a_header(text):
    assert read_cells(text) == (None, ROWS)


@pytest.mark.parametrize("template", ["P{n}({},{}) {}", "P{n} = ({}, {}) {}", "P{n}: ({}, {}), {}"])
def test_named_points(template):
    rows = [[f"P{n}", *row] for n, row in enumerate(ROWS, start=1)]
    assert read_cells(format_rows(template) + "Q = (5, 5) ?")[1] == [*rows, ["Q", "5", "5", "?"]]


@pytest.mark.parametrize(
    "text",
    [
        "   x1  x2 kind\n" + format_rows("{n} {:>4} {:>3}  {}") + "\n[4 rows x 3 columns]",
        "# A tibble: 4 × 3\n     x1    x2 kind\n  <dbl> <dbl> <chr>\n"
        + format_rows("{n} {:>5} {:>5} {}"),
        "> trees\n  x1 x2 kind\n" + format_rows("{n} {} {} {}"),
        "##   x1 x2 kind\n" + format_rows("## {n} {} {} {}"),
    ],
)
def test_printed_tables(text):
    names, rows = read_cells(text)
    assert (names[1:], [row[1:] for row in rows]) == (NAMES, ROWS)


@pytest.mark.parametrize(
    "table",
    [
        "Wing span (mm)|Body mass (g)|Bird type;71|9|wren;240|80|song thrush;68|8|wren;99|30|?",
        "Film|Cars|Kisses|Genre;Route 66|9|1|road movie;Up|0|3|love;A Far Cry|7|0|road movie",
        "a|b|class;1|5|Class 1;2|7|Class 1;8|1|Class 2;9|3|Class 2",
        "name|age|pay|buys;Ana Diaz|31|40|yes;Bo Lind|45|52|no;Cy Young|28|33|yes;Di Wu|50|9|",
        "Petal Length|Petal Width|Species;1.4|0.2|Iris alba;4.7|1.4|Iris nova;1.3|0.3|Iris alba",
        "sky|heat|play;sun|very hot|no;rain|mild|yes;sun|mild|yes;rain|very hot|no",
        "Film title|Cars|Genre;Red Dawn|9|war;Not That Far Off|0|love;Mad Bus 3000|7|war",
        "name|age|sex|sport;Al|32|M|golf;Sara Lee|16|F|ice hockey;Bo|9|F|golf;Jo|5|F|?",
        "id|a|risk;1|5|very low;2|7|very low;3|1|rather high;4|3|rather high",
        "x|y|size;1|?|too big;2|7|fits;8|1|too big;9|3|fits;4|4|",
    ],
)
@pytest.mark.parametrize("caption", ["", "Table 3.1 What we measured\n"])
def test_words_with_blanks(table, caption):
    names, *rows = [row.split("|") for row in table.split(";")]
    assert read_cells(caption + table.replace("|", " ").replace(";", "\n")) == (names, rows)


def test_a_header_that_wrapped():
    text = "Height\n(cm)\nMass\n(kg) Size\n151 48 S\n171 68 L\n161 50 S\n"
    assert read_cells(text)[0] == ["Height (cm)", "Mass (kg)", "Size"]


def test_an_interval_is_not_a_point():
    assert read_cells("band\tc\n(0,5]\ta\n(5,9]\tb\n(0,5]\ta\n")[1][0] == ["(0,5]", "a"]


@pytest.mark.parametrize("separator", [",", " "])
@pytest.mark.parametrize("units", [(" cm", "°C"), (" cm", " kg"), (" m", " g")])
def test_cells_keep_their_units(separator, units):
    rows = [[x + units[0], y + units[1], label] for x, y, label in ROWS]
    assert read_cells("\n".join(map(separator.join, [NAMES, *rows]))) == (NAMES, rows)


@pytest.mark.parametrize("line_end", ["\n", " "])
@pytest.mark.parametrize("is_label_first", [False, True])
def test_code_longer_than_the_head(line_end, is_label_first):
    rows = [[str(n), str(n % 7), "ab"[n % 2]] for n in range(12_000)]
    points = "x = np.array([" + "".join(f"[{x}, {y}],{line_end}" for x, y, _ in rows) + "])"
    labels = "kind = [" + "".join(f"'{row[2]}',{line_end}" for row in rows) + "]"
    variables = [labels, points] if is_label_first else [points, labels]
    expected = [[row[2], *row[:2]] for row in rows] if is_label_first else rows
    assert read_cells("\n".join(["import numpy as np", *variables]))[1] == expected


def test_full_width_question_mark_is_a_missing_value():
    assert read_cells(format_rows("({}, {}) {}") + "(5, ？) ？")[1][-1] == ["5", "？", "？"]
    text = "x y size\n1 ？ too big\n2 7 fits\n8 1 too big\n9 3 ？"
    assert read_cells(text)[1][::3] == [["1", "？", "too big"], ["9", "3", "？"]]


def test_units_after_decimal_commas():
    assert knnviz.read_table(b"x;c\n1,5 m;a\n2,5 m;b\n")["x"].tolist() == [1.5, 2.5]


def test_grouped_header_words_get_a_note():
    assert "“top speed”" in read_notes("mass top speed\n1 2\n3 4\n5 7\n")


@pytest.mark.parametrize("index", [1, 250])
def test_a_minus_sign_shifts_no_row(index):
    rows = [[f"{n}.5", "2.0", "ab"[n % 2]] for n in range(300)]
    rows[index][1] = "-3.0"
    assert read_cells(format_rows("{:>7}{:>5}  {}", rows))[1] == rows


def test_accounting_negative_is_not_a_point():
    frame = knnviz.read_table(b"gain\tc\n(1,200)\ta\n(12)\tb\n3,400\ta\n(2,500)\tb\n")
    assert frame["gain"].tolist() == [-1200, -12, 3400, -2500]


def test_mixed_units_are_converted_or_named():
    frame = knnviz.read_table(b"h,c\n150 cm,a\n1.6 m,b\n170 cm,a\n")
    assert frame["h"].tolist() == [150, 160, 170]
    assert "mixes cm and kg" in read_notes("h,c\n150 cm,a\n16 kg,b\n170 cm,a\n")


def test_transposition_gets_a_note_and_can_be_overridden():
    text = WITH_HEADER["transposed"]
    assert "on its side" in read_notes(text)
    assert len(read_cells(text, turn=False)[1][0]) == 5
    assert read_cells("a,1,2\nb,3,4\n", turn=True) == (["a", "b"], [["1", "3"], ["2", "4"]])
    assert build_request(parse_arguments(["inspect", "-", "--no-turn"])).options.turn is False


@pytest.mark.parametrize(
    "text",
    [
        "name,a,b,c,d\nAna,1,2,3,0\nBo,4,5,6,1\nCy,1,1,1,1\n",
        "name,a,b,c,d\nunit,cm,cm,kg,kg\nAna,1,2,3,0\nBo,4,5,6,1\n",
        "who,a,b,c,d,e\nAna,y,n,y,y,n\nBo,n,n,y,n,y\nCy,y,y,n,n,y\n",
    ],
)
def test_a_wide_table_is_not_transposed(text):
    assert read_cells(text)[1][0][0] == "Ana"


@pytest.mark.parametrize("separator", ["~", "::", "/", "§", " - "])
def test_any_separator_can_be_named(separator):
    text = "\n".join(separator.join(row) for row in ALL)
    assert read_cells(text, separator=separator) == (NAMES, ROWS)


def test_times_of_day_keep_their_colons():
    assert read_cells("at x c\n10:30 1 a\n11:45 2 b\n12:00 3 a\n")[1][0] == ["10:30", "1", "a"]


def build_archive(kind):
    data = io.BytesIO()
    if kind == "zip":
        with zipfile.ZipFile(data, "w") as archive:
            archive.writestr("trees.csv", "x,c\n1,a\n")
    else:
        with tarfile.open(fileobj=data, mode="w") as archive:
            archive.addfile(tarfile.TarInfo("trees.csv"))
    return data.getvalue()


UNSUPPORTED = {
    "gzip archive": gzip.compress(b"x"),
    "bz2 archive": bz2.compress(b"x"),
    "xz archive": lzma.compress(b"x"),
    "7z archive": b"7z\xbc\xaf\x27\x1c\0\4",
    "rar archive": b"Rar!\x1a\x07\0",
    "zip archive": build_archive("zip"),
    "tar archive": build_archive("tar"),
    "PDF": b"%PDF-1.7\n",
    "HTML": b'<div class="t"><table><tr><td>1</td></tr></table></div>',
    "LibSVM": b"2 1:0.5 7:1\n1 3:0.25\n2 2:1 3:-4\n",
    "cut short": b"   x  c\n0  1  a\n.. .. ..\n99  2  b\n\n[100 rows x 2 columns]\n",
    "has 2 values": b"x = [1, 2, 3]\ny = ['a', 'b']\n",
}


@pytest.mark.parametrize("name", UNSUPPORTED)
def test_unsupported_format_is_named(name):
    with pytest.raises(knnviz.InputError, match=name):
        read(UNSUPPORTED[name])


def test_standard_input_can_be_read_twice(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"x,c\n1,a\n")))
    assert read_file_bytes("-") == read_file_bytes("-") == b"x,c\n1,a\n"


FRAGMENTS = [
    *"()[]{},;:|&=?\"'\t",
    "\n",
    "\n",
    " ",
    " ",
    "1",
    "2.5",
    "a",
    "cm",
    "(1,2)",
    "\\\\",
    "--",
]


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=40), st.sampled_from([None, True]))
def test_any_text_is_read_or_rejected(fragments, turn):
    try:
        read("".join(fragments).encode(), ReadOptions(turn=turn))
    except knnviz.InputError as error:
        assert str(error)
