"""A download reads back as it was written."""

import csv
import io

import pytest

from knnviz.tables.cells import Cells
from knnviz.tables.column import Column
from knnviz.tables.edits import Edit, apply_edits
from knnviz.tables.io.reader import read
from knnviz.tables.schema import ColumnSchema
from support.tables import CLEAN, ROWS, read_rows, write_csv

TRICKY = ["=1+1", "@SUM(A1)", "+", "-", "-1", "'=x", "a,b", 'say "hi"', "two\nlines", "é;한", "#1"]


def test_a_download_runs_no_formula_and_reads_back_the_same():
    table, _ = read(CLEAN.replace("weight", "=weight").encode())
    rows = range(len(table) + 1, len(table) + len(TRICKY) + 1)
    typed = [
        (row, *cell)
        for row, text in zip(rows, TRICKY, strict=True)
        for cell in enumerate([text, "-2", text])
    ]
    table = apply_edits(table, [Edit(typed, rows)])
    table = apply_edits(table, [Edit([(99, 0, "half-typed")], [99])])
    data = write_csv(table.columns)
    assert data.startswith(b"\xef\xbb\xbf")
    cells = {cell for row in csv.reader(io.StringIO(data.decode("utf-8-sig"))) for cell in row}
    assert {cell for cell in cells if cell.startswith(tuple("=+-@"))} == {"-1", "-2"}
    actual_table, _ = read(data)
    assert actual_table.names == table.names
    assert [c.cells.to_list() for c in actual_table.columns] == [
        c.cells.to_list() for c in table.columns
    ]


MISLEADING = {
    "numbers as names": {"1": ["5", "7", "2"], "4": ["3", "8", "8"]},
    "a name that is also a class": {"x": ["1", "2", "3"], "spam": ["spam", "ham", "spam"]},
    "a name like a comment": {"# legs": ["", "4", "2"], "y": ["1", "2", "3"], "c": list("aba")},
    "points as classes": {"x": ["1", "2", "3"], "c": ["(1, 2)", "(1, 2)", "none of them"]},
    "units in a category": {"x": ["1", "2", "3"], "size": ["5 kg", "500 g", "5 kg"]},
    "a first row like units": {"x": ["kg", "2", "3", "4"], "c": ["", "a", "b", "a"]},
    "as if on its side": {"x": ["y", "class"], **{str(n): [str(n), "ab"[n % 2]] for n in range(5)}},
}


@pytest.mark.parametrize("decimal", ["point", "comma"])
@pytest.mark.parametrize("cells", MISLEADING.values(), ids=MISLEADING)
def test_a_download_reads_back_whatever_it_looks_like(cells, decimal):
    columns = [
        Column(name, Cells.from_texts(texts), ColumnSchema(decimal=decimal))
        for name, texts in cells.items()
    ]
    table, _ = read(write_csv(columns))
    assert {column.name: column.cells.to_list() for column in table.columns} == cells


def test_an_ordinary_download_has_no_quotes():
    data = write_csv(read(CLEAN.encode())[0].columns)
    assert data.decode("utf-8-sig").splitlines() == CLEAN.splitlines()


def test_another_program_that_quotes_everything_is_not_taken_for_a_download():
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(ROWS)
    assert read_rows(text.getvalue().encode("utf-8-sig"))[1] == ROWS
