"""Weka's ARFF format."""

import pytest

from knnviz.errors import InputError
from knnviz.tables.io.arff import is_arff, parse_arff
from knnviz.tables.io.reader import read
from support.tables import CLEAN, NAMES, ROWS, read_rows

HEADER = "@relation r\n@attribute x real % cm\n@attribute c {a, b} % {c}\n@data\n"


def parse_rows(body):
    grid = parse_arff(HEADER + body)
    return [grid.get_row(index) for index in range(1, len(grid))]


def test_arff_reads_as_the_equivalent_csv():
    text = (
        "% pets\n@RELATION pets\n@ATTRIBUTE name string\n@attribute 'weight' REAL\n"
        "@attribute length numeric\n@attribute kind {cat, dog}\n@DATA\n"
    )
    body = CLEAN.split("\n", 1)[1].replace("Ada", "'Ada'")
    body = body.replace("Cy,3,18,cat", "{0 Cy, 1 3, 2 18}")
    assert read_rows(f"{text}{body}% end\n") == (NAMES, ROWS)
    assert not is_arff(CLEAN)


def test_declared_types_are_followed():
    header = "@relation r\n@attribute a {1,2}\n@attribute b {NA,x}\n@attribute c real\n@data\n"
    table, _ = read(f"{header}1,NA,1\n2,x,2\n2,?,3\n".encode())
    assert [column.kind for column in table.columns] == ["category", "category", "number"]
    assert table["b"].is_missing.tolist() == [False, False, True]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("1,b%checked", ["1", "b"]),
        ("1 , b % it's {2}, checked", ["1", "b"]),
        ("1,'5% {b}'%checked", ["1", "5% {b}"]),
        (r"1,'it\'s\tb'", ["1", "it's\tb"]),
        ("1,'{'", ["1", "{"]),
        (",b", ["", "b"]),
        ("{1 b}", ["0", "b"]),
        ("{0 7} % sparse", ["7", "a"]),
        ("{}", ["0", "a"]),
    ],
)
def test_row_is_parsed(line, expected):
    assert parse_rows(f"% comment\n\n{line}\n") == [expected]
    assert parse_arff(f"{HEADER}{line}\n").notes == ()


@pytest.mark.parametrize("line", ["1,b, {2}", "1,b,{0.5}%checked", "{0 1, 1 b}, {2}"])
def test_row_weight_is_removed_and_noted(line):
    assert parse_rows(f"3,a\n{line}\n") == [["3", "a"], ["1", "b"]]
    (note,) = read(f"{HEADER}3,a\n{line}\n".encode())[1].notes
    assert (note.code, note.params) == ("arff_weights_ignored", {"row_count": 1, "line_number": 6})


@pytest.mark.parametrize("line", ["{2 a}", "{-1 a}", "{x a}", "{0}", "{0 1", "1,b}"])
def test_invalid_sparse_row_is_rejected(line):
    with pytest.raises(InputError, match="Line 5 is not a valid sparse"):
        parse_rows(f"{line}\n")


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("@relation r\n@attribute x real\n", "arff_sections_missing"),
        ("@relation r\n@data\n1\n", "arff_sections_missing"),
        (HEADER.replace("real", "relational"), "arff_relational_unsupported"),
    ],
)
def test_invalid_header_is_rejected(text, code):
    with pytest.raises(InputError) as error:
        parse_arff(text)
    assert error.value.code == code
