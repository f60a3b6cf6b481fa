"""Splitting delimited text, on the vectorized path and on the row-by-row path."""

import csv
import io
import random
import time

import pytest

from knnviz.tables.cells import BLANKS
from knnviz.tables.limits import MAX_CELL_LENGTH, MAX_COLUMNS, MAX_LINES, LimitExceededError
from knnviz.tables.notations import delimited, parse_text
from knnviz.tables.notations.delimited import split_delimited
from knnviz.tables.options import SEPARATORS, ReadOptions

FRAGMENTS = [*'a1é映€ぁ,;:\t"', " ", "  ", " " * 40, "\xa0", "\u3000", "\0", "-2.5", "::", "，"]


def get_rows(grid):
    return [grid.get_row(index) for index in range(len(grid))]


def generate_text(generator, delimiter):
    def generate_cell():
        text = "".join(generator.choices(FRAGMENTS, k=generator.randrange(4)))
        return generator.choice(["{}", "{}", '"{}"', ' "{}" ']).format(text)

    widths = generator.choices(range(4), k=generator.randint(1, 3))
    return "".join(delimiter.join(generate_cell() for _ in range(n)) + "\n" for n in widths)


@pytest.fixture(params=["vectorized", "row by row"])
def either_path(request, monkeypatch):
    if request.param == "row by row":
        monkeypatch.setattr(delimited, "_split_vectorized", lambda *_: None)


@pytest.mark.parametrize("separator", [*SEPARATORS, ":", "::", "，", " - "])
def test_both_paths_give_the_same_grid(separator, monkeypatch):
    generator = random.Random(0)
    texts = [generate_text(generator, SEPARATORS.get(separator, separator)) for _ in range(400)]
    monkeypatch.setattr(delimited, "_CHUNK_SIZE", 16)
    grids = [split_delimited(text, separator) for text in texts]
    monkeypatch.setattr(delimited, "_split_vectorized", lambda *_: None)
    for text, grid in zip(texts, grids, strict=True):
        expected = split_delimited(text, separator)
        assert get_rows(grid) == get_rows(expected), repr(text)
        assert grid.line_numbers.tolist() == expected.line_numbers.tolist()
        assert grid.row_errors == expected.row_errors


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_output_of_the_csv_module_is_read_back(quoting):
    generator = random.Random(0)
    for _ in range(300):
        rows = [
            ["".join(generator.choices([*FRAGMENTS, "\n"], k=2)) for _ in range(2)]
            for _ in range(2)
        ]
        text = io.StringIO()
        csv.writer(text, quoting=quoting, lineterminator="\n").writerows(rows)
        expected = [[cell.strip(BLANKS) for cell in row] for row in rows]
        assert get_rows(split_delimited(text.getvalue(), "comma")) == expected


def test_common_text_takes_the_vectorized_path(monkeypatch):
    monkeypatch.delattr(delimited, "_iter_rows")
    grid = split_delimited('Title\n\nx, "a, b",\xa0c\n"",2\n', "comma")
    assert get_rows(grid) == [["Title"], [""], ["x", "a, b", "c"], ["", "2"]]


@pytest.mark.parametrize("separator", ["blanks", "gaps", "::", "，"])
def test_quoted_separator_is_not_split(separator):
    delimiter = "  " if separator in SEPARATORS else separator
    grid = split_delimited(f'1{delimiter}"a{delimiter}b"\n', separator)
    assert get_rows(grid) == [["1", f"a{delimiter}b"]]


def test_unclosed_quote_affects_only_its_row():
    grid = split_delimited('x,c\n1,"two\nlines"\n"2,b\n3,"a"\n4,"b\n5,a\n', "comma")
    assert get_rows(grid)[1:] == [
        ["1", "two\nlines"],
        ['"2', "b"],
        ["3", "a"],
        ["4", '"b'],
        ["5", "a"],
    ]
    assert grid.line_numbers.tolist() == [1, 2, 4, 5, 6, 7]
    assert list(grid.row_errors) == [4, 6]
    assert str(grid.row_errors[4]) == 'Line 4 opens a quote (") that is never closed.'


def test_unclosed_quotes_take_linear_time():
    start_time = time.process_time()
    grid = split_delimited('1,"a\n' * 20_000 + "2,b\n" * 50_000, "comma")
    assert (len(grid), len(grid.row_errors)) == (70_000, 20_000)
    assert time.process_time() - start_time < 5


@pytest.mark.usefixtures("either_path")
@pytest.mark.parametrize("template", ["{},a\n", '"{}",a\n'])
@pytest.mark.parametrize("row_index", [0, 500])
def test_cell_length_limit(template, row_index):
    template = "1,a\n" * row_index + template
    grid = split_delimited(template.format("é" * MAX_CELL_LENGTH), "comma")
    assert len(grid.get_row(row_index)[0]) == MAX_CELL_LENGTH
    for length in (MAX_CELL_LENGTH + 1, 30 * MAX_CELL_LENGTH):
        with pytest.raises(LimitExceededError, match="100,000 characters"):
            split_delimited(template.format("é" * length), "comma")


@pytest.mark.usefixtures("either_path")
@pytest.mark.parametrize("separator", ["comma", "blanks"])
def test_column_limit(separator):
    row = SEPARATORS[separator].join("1" * MAX_COLUMNS)
    assert split_delimited(f"{row}\n", separator).row_widths.tolist() == [MAX_COLUMNS]
    with pytest.raises(LimitExceededError, match="10,000 columns"):
        split_delimited(f"x\n{row}{SEPARATORS[separator]}1\n", separator)


def test_padding_to_the_width_of_a_sheet_is_within_the_limit():
    assert get_rows(split_delimited(f"1,a{',' * 16_382}\n" * 2, "comma")) == [["1", "a"]] * 2


def test_number_with_a_word_does_not_outweigh_tabs():
    assert parse_text("x\tc\n" + "2 stars\ta\n" * 30, ReadOptions()).separator == "tab"


def test_line_limit():
    with pytest.raises(LimitExceededError, match="2,000,000 rows"):
        split_delimited("1\n" * (MAX_LINES + 1), "comma")


@pytest.mark.parametrize(
    ("text", "separator", "format_name"),
    [
        ("sep=;\nx;c\n1;a\n", "semicolon", "semicolon-separated"),
        ('"x;c"\n"1;a"\n', "semicolon", "semicolon-separated"),
        ("sep=~\nx~c\n1~a\n", "~", "'~'-separated"),
        ("x，c\n1，a\n", "，", "full-width comma-separated"),
    ],
)
def test_separator_is_reported(text, separator, format_name):
    grid = parse_text(text, ReadOptions())
    assert (grid.separator, str(grid.format_name)) == (separator, format_name)
    assert get_rows(grid)[-2:] == [["x", "c"], ["1", "a"]]
    assert grid.line_numbers[-1] == text.count("\n")
