"""Every row of a second file is returned, in input order, with a prediction or a reason."""

import io

import openpyxl
import pytest

TABLE = "id,pay,age,class\nA,20000,20,low\nB,30000,25,low\nC,150000,50,high\nD,160000,60,high\n"
CATEGORICAL_TABLE = "sky,wind,play\nsun,low,yes\nrain,high,no\nsun,high,yes\nrain,low,no\n"


@pytest.fixture
def predict_rows(run_cli, write_file):
    def run_predict(rows, *options, table=TABLE):
        arguments = [
            "predict",
            write_file(table),
            "--rows",
            write_file(rows, "rows"),
            "-k",
            1,
            "--json",
            *options,
        ]
        return [row["prediction"] or row["reason"] for row in run_cli(*arguments)["rows"]]

    return run_predict


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("id,pay,age\n#1,21000,20\n#2,155000,55\n", ["low", "high"]),
        ("id,pay,age\nx,21000,20\ny\n", ["low", "pay is missing and age is missing"]),
        ("pay,age\n21000,20\n,\n155000,55\n", ["low", "pay is missing and age is missing", "high"]),
        ("pay,age\n21000,20\n\n155000,55\n\n", ["low", "high"]),
        (
            "pay,age\nno,idea\n21000,20\n",
            ["pay is not a number (no) and age is not a number (idea)", "low"],
        ),
        ("pay,age\n21,000,20\n155000,55\n", ["the row has 3 cells for 2 columns", "high"]),
        ("New staff\nAGE;Pay\n20;21.000\n55;150.000\n", ["low", "high"]),
        ("pay,age\n150.000,55\n", ["high"]),
        ('"pay" "age"\n"1" 21000 20\n"2" 155000 55\n', ["low", "high"]),
        ("?,?\n21000,20\n", ["pay is not a number (?) and age is not a number (?)", "low"]),
    ],
)
def test_every_row_gets_a_prediction_or_a_reason(predict_rows, rows, expected):
    assert predict_rows(rows) == expected


def test_first_row_of_known_categories_is_data(predict_rows):
    assert predict_rows("sun,high\nrain,low\n", table=CATEGORICAL_TABLE) == ["yes", "no"]


def test_read_options_override_inference(predict_rows):
    assert predict_rows("pay,age\n150.000,55\n", "--rows-decimal", "point") == ["low"]
    assert predict_rows("a,b\n21000,20\n", "--rows-no-header")[1] == "low"


def test_header_is_ambiguous_if_the_training_table_has_none(run_cli, write_file, predict_rows):
    table, rows = "1,1,a\n2,1,a\n8,9,b\n9,9,b\n", "height,width\n9,8\n"
    output = run_cli(
        "predict", write_file(table), "--rows", write_file(rows, "rows"), expected_status=2
    )
    assert "Specify whether the row is a header or data" in output.err
    assert predict_rows(rows, "--rows-header", table=table) == ["b"]


def test_row_with_an_extra_cell_keeps_all_its_text(run_cli, write_file):
    rows = write_file("pay,age\n1,2,3\n21000,20\n", "rows")
    assert (
        run_cli("predict", write_file(TABLE), "--rows", rows)
        .out.splitlines()[1]
        .startswith('1,"2,3",,')
    )


def test_empty_worksheet_row_keeps_its_index(run_cli, write_file, tmp_path):
    workbook, buffer = openpyxl.Workbook(), io.BytesIO()
    for row in [["pay", "age"], [21000, 20], [], [155000, 55]]:
        workbook.active.append(row)
    workbook.save(buffer)
    (tmp_path / "rows.xlsx").write_bytes(buffer.getvalue())
    rows = run_cli(
        "predict", write_file(TABLE), "--rows", tmp_path / "rows.xlsx", "-k", 1, "--json"
    )["rows"]
    assert [row["prediction"] for row in rows] == ["low", None, "high"]


def test_single_unlabelled_row_is_the_default_query(run_cli, write_file):
    assert (
        run_cli("predict", write_file(f"{TABLE}E,158000,40,?\n"), "-k", 1, "--json")["prediction"]
        == "high"
    )


def test_unclosed_quote_costs_only_its_row(predict_rows):
    first, second, third = predict_rows('id,pay,age\nx,21000,20\n"y,5,5\nz,155000,55\n')
    assert (first, third) == ("low", "high")
    assert "opens a quote" in second


def test_header_with_repeated_names_matches(predict_rows):
    table = "size,size,class\n1,9,ant\n2,8,ant\n8,1,bee\n9,2,bee\n"
    assert predict_rows("size,size\n1,9\n9,1\n", table=table) == ["ant", "bee"]


def test_header_of_two_rows_matches(predict_rows):
    table = "P,,S,,class\nlong,wide,long,wide,\n1,2,3,4,a\n5,6,7,8,b\n2,2,3,5,a\n6,6,7,9,b\n"
    assert predict_rows("P,,S,\nlong,wide,long,wide\n6,6,7,8\n", table=table) == ["b"]


@pytest.mark.parametrize(
    ("rows", "expected"), [("x;y\n1,125;1\n", "small"), ("x,y\n1.125,1.5\n", "small")]
)
def test_decimal_mark_is_the_schemas_unless_the_file_proves_another(predict_rows, rows, expected):
    table = "x;y;class\n1,5;1;small\n2,5;2;small\n900,5;1;large\n950,5;2;large\n"
    assert predict_rows(rows, table=table) == [expected]


@pytest.mark.parametrize("cells", [[0.88, 0.41], [88, 41], ["88%", "41%"]])
def test_sheet_percentages_match_a_column_of_percentages(run_cli, write_file, tmp_path, cells):
    workbook = openpyxl.Workbook()
    for row in [["share", "age"], *([cell, 5] for cell in cells)]:
        workbook.active.append(row)
    workbook.save(tmp_path / "rows.xlsx")
    table = write_file("share,age,class\n40%,5,low\n45%,6,low\n90%,5,high\n85%,6,high\n")
    rows = run_cli("predict", table, "--rows", tmp_path / "rows.xlsx", "-k", 1, "--json")["rows"]
    assert [row["prediction"] for row in rows] == ["high", "low"]
