"""The training table's schema parses every value, whichever way the value is entered."""

import csv
import io
import random
from functools import partial

import pandas as pd
import pytest
import xlwt

from knnviz.analysis.request import Request
from knnviz.knn.hyperparameters import Hyperparameters
from knnviz.scene.actions import SetQueryRow, SetQueryValues
from knnviz.scene.loading import open_request
from knnviz.session.session import Session
from support.sessions import apply_action, explain_scene, paste_cells

# A distance-weighted mean changes with any change in a parsed value.
HYPERPARAMETERS = Hyperparameters(weights="distance", scaling="minmax", task="regression")
CLI_OPTIONS = ["--weights", "distance", "--scaling", "minmax", "--task", "regression", "-k", 3]
TRAINING_ROW_COUNT = 12
COLOURS = ["red", "green", "dark blue"]

# For each column: the range of an integer n, then the training cells' and the queries' notations
# of n, with a decimal point. The training cells' first notation is the most frequent.
NUMBER_COLUMNS = {
    "mass": (
        range(110, 3000, 10),
        [lambda n: f"{n} g", lambda n: f"{n / 1000:g} kg"],
        [lambda n: f"{n / 1000:g} kg", lambda n: f"{n}g", str],
    ),
    "humidity": (
        range(11, 990),
        [lambda n: f"{n / 10:.1f}%"],
        [lambda n: f"{n / 10:g}%", lambda n: f"{n / 10:g} %", lambda n: f"{n / 10:g}"],
    ),
    "share": (
        range(1, 99),
        [lambda n: f"{n / 100:g}", lambda n: f"{n}%"],
        [lambda n: f"{n}%", lambda n: f"{n / 100:g}"],
    ),
    "views": (
        range(110, 3000, 10),
        [lambda n: f"{n}k", lambda n: f"{n / 1000:g}m"],
        [lambda n: f"{n / 1000:g}m", lambda n: f"{n / 1000:g}M", lambda n: f"{n * 1000:,}"],
    ),
    "cost": (
        range(1000, 9000, 10),
        [lambda n: f"${n:,.2f}"],
        [lambda n: f"${n:,}", lambda n: f"{n} USD", lambda n: f"${n / 1000:g}k"],
    ),
    "length": (
        range(1001, 9000),
        [lambda n: f"{n / 1000:.4f}"],
        [lambda n: f"{n / 1000:.3f}"],
    ),
}


def generate_case(seed):
    """Return feature names, training rows, a query row, and that row in the training notation."""
    rng = random.Random(seed)
    marks = str.maketrans(".,", ",.") if seed % 2 else {}
    columns, query, reference = {}, [], []
    for name in rng.sample(list(NUMBER_COLUMNS), 3):
        numbers, training_notations, query_notations = NUMBER_COLUMNS[name]
        query_number, *training_numbers = rng.sample(numbers, TRAINING_ROW_COUNT + 1)
        columns[name] = [
            training_notations[-1 if index % 4 == 3 else 0](number).translate(marks)
            for index, number in enumerate(training_numbers)
        ]
        query.append(rng.choice(query_notations)(query_number).translate(marks))
        reference.append(training_notations[0](query_number).translate(marks))
    columns["colour"] = COLOURS * (TRAINING_ROW_COUNT // len(COLOURS))
    colour = rng.choice(COLOURS)
    targets = [f"{rng.uniform(1, 99):.2f}".translate(marks) for _ in range(TRAINING_ROW_COUNT)]
    rows = [[*columns, "target"], *zip(*columns.values(), targets, strict=True)]
    return list(columns), rows, [*query, rng.choice([colour, colour.title()])], [*reference, colour]


def encode_delimited(rows, separator):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=separator).writerows(rows)
    return buffer.getvalue().encode()


def encode_arff(rows):
    attributes = [f"@attribute {name} string" for name in rows[0]]
    data_lines = [",".join(map(repr, row)) for row in rows[1:]]
    return "\n".join(["@relation rows", *attributes, "@data", *data_lines, ""]).encode()


def encode_xls(rows):
    workbook, buffer = xlwt.Workbook(), io.BytesIO()
    sheet = workbook.add_sheet("rows")
    for row_index, row in enumerate(rows):
        for column_index, cell in enumerate(row):
            sheet.write(row_index, column_index, cell)
    workbook.save(buffer)
    return buffer.getvalue()


def encode_with_pandas(rows, engine):
    buffer = io.BytesIO()
    pd.DataFrame(rows).to_excel(buffer, engine=engine, header=False, index=False)
    return buffer.getvalue()


TEXT_ENCODERS = {
    "comma": partial(encode_delimited, separator=","),
    "semicolon": partial(encode_delimited, separator=";"),
    "tab": partial(encode_delimited, separator="\t"),
    "pipe": partial(encode_delimited, separator="|"),
    "arff": encode_arff,
}
WORKBOOK_ENCODERS = {
    "xlsx": partial(encode_with_pandas, engine="openpyxl"),
    "xls": encode_xls,
    "ods": partial(encode_with_pandas, engine="odf"),
}
ENCODERS = TEXT_ENCODERS | WORKBOOK_ENCODERS


@pytest.mark.parametrize("seed", range(24))
def test_row_has_the_same_prediction_through_every_input(seed, run_cli, tmp_path):
    names, training_rows, query, reference = generate_case(seed)
    training_path, rows_path = tmp_path / "training.csv", tmp_path / "rows"
    training_path.write_bytes(encode_delimited(training_rows, ";" if seed % 2 else ","))
    request = Request(
        str(training_path),
        label="target",
        features=names,
        hyperparameters=HYPERPARAMETERS,
        task="regression",
    )
    session = Session(open_request(request)[0])
    command = ["predict", training_path, "--label", "target", "--features", ",".join(names)]
    command += [*CLI_OPTIONS, "--json"]

    def predict_typed(texts):
        action = SetQueryValues(dict(zip(names, texts, strict=True)))
        return explain_scene(apply_action(session, action)).prediction

    expected, predictions = predict_typed(reference), {"typed": predict_typed(query)}
    predictions["--query"] = run_cli(*command, "--query", ";".join(query))["prediction"]
    paste_cells(session, "\t".join(query), TRAINING_ROW_COUNT + 1)
    pasted_scene = apply_action(session, SetQueryRow(TRAINING_ROW_COUNT + 1))
    predictions["pasted"] = explain_scene(pasted_scene).prediction
    # Reading a workbook starts a process, so only the first seeds use them.
    for format_name, encode_rows in (ENCODERS if seed < 2 else TEXT_ENCODERS).items():
        rows_path.write_bytes(encode_rows([names, query]))
        [row] = run_cli(*command, "--rows", rows_path)["rows"]
        predictions[format_name] = row["prediction"]
    assert predictions == pytest.approx(dict.fromkeys(predictions, expected), rel=1e-9), query


def test_second_file_is_converted_to_the_training_unit(run_cli, write_file):
    table = write_file(
        "mass,fruit\n150 g,apple\n170 g,apple\n180 g,apple\n2 kg,melon\n1.5 kg,melon\n"
    )
    rows = write_file("mass\n1.6 kg\n", "rows.csv")
    [row] = run_cli("predict", table, "--rows", rows, "-k", 1, "--json")["rows"]
    assert row["prediction"] == "melon"
    assert run_cli("predict", table, "--query", "1.6 kg", "-k", 1, "--json")["radius"] == 100


@pytest.mark.parametrize("split", ["first", "last"])
def test_held_out_rows_keep_the_training_unit(run_cli, write_file, split):
    kilograms = ["1.6 kg,melon", "0.16 kg,apple"]
    grams = ["150 g,apple", "170 g,apple", "180 g,apple", "1500 g,melon", "1900 g,melon"]
    lines = [*kilograms, *grams] if split == "first" else [*grams, *kilograms]
    table = write_file("\n".join(["mass,fruit", *lines]))
    result = run_cli("evaluate", table, "--split", split, "--held-out", 2, "-k", 1, "--json")
    assert (result["test"]["rows"], result["test"]["errors"]) == (2, 0)


@pytest.mark.parametrize("format_name", ["comma", "xlsx"])
def test_classes_with_a_unit_match_in_a_test_file(run_cli, write_file, tmp_path, format_name):
    table = write_file(
        "x,rating\n1,2 stars\n2,2 stars\n3,2 stars\n7,5 stars\n8,5 stars\n9,5 stars\n"
    )
    test_path = tmp_path / "test"
    test_rows = [["x", "rating"], [2.5, "2 stars"], [7.5, "5 stars"]]
    test_path.write_bytes(ENCODERS[format_name](test_rows))
    result = run_cli("evaluate", table, "--test", test_path, "-k", 1, "--json")["test"]
    assert (result["classes"], result["errors"]) == (["2 stars", "5 stars"], 0)


def test_unused_cells_are_written_back_unchanged(run_cli, write_file, tmp_path):
    lines = [f"{number} Elm,{number % 7} kg,{'ab'[number % 2]}" for number in range(12, 20)]
    table, output_path = write_file("\n".join(["address,mass,class", *lines])), tmp_path / "out.csv"
    for command, *options in (["predict", "--rows", table], ["evaluate", "--folds", 2]):
        run_cli(command, table, "--features", "mass", *options, "-o", output_path)
        output_lines = output_path.read_text("utf-8-sig").splitlines()[1:]
        assert [line.split(",")[:3] for line in output_lines] == [line.split(",") for line in lines]


@pytest.mark.parametrize(
    ("cells", "query"),
    [(["300k", "450k", "800k", "1.2m"], "1200000"), (["0.1", "0.2", "0.9", "45%"], "0.45")],
    ids=["magnitude", "percentage among fractions"],
)
def test_last_cell_has_the_scale_of_its_column(run_cli, write_file, cells, query):
    table = write_file("x,class\n{},a\n{},a\n{},b\n{},b\n".format(*cells))
    result = run_cli("predict", table, "--query", query, "-k", 1, "--json")
    assert (result["neighbours"][0]["row"], result["radius"]) == (4, 0)


def test_other_currency_is_not_on_the_scale_of_the_column(run_cli, write_file):
    table = write_file("price,class\n$10,a\n$12,a\n$11,a\n$90,b\n$95,b\n$99,b\n¥1500,a\n")
    result = run_cli("predict", table, "--query", "$1500", "-k", 1, "--json")
    assert result["prediction"] == "b"
    assert any("¥1500" in note for note in result["notes"])
    assert "¥1500" in run_cli("predict", table, "--query", "¥1500", expected_status=2).err


def test_second_file_may_repeat_a_column_name_as_the_table_does(run_cli, write_file):
    table = write_file("x,x,class\n1,9,a\n2,8,a\n9,1,b\n8,2,b\n")
    rows = run_cli("predict", table, "--rows", table, "-k", 1, "--json")["rows"]
    assert [row["prediction"] for row in rows] == list("aabb")


@pytest.mark.parametrize(("query", "expected_row"), [("1,5", 1), ("1.200", 4)])
def test_single_query_value_has_the_decimal_mark_of_its_column(
    run_cli, write_file, query, expected_row
):
    table = write_file("x;class\n1,5;a\n2,25;a\n900;b\n1.200;b\n")
    result = run_cli("predict", table, "--query", query, "-k", 1, "--json")
    assert (result["neighbours"][0]["row"], result["radius"]) == (expected_row, 0)


@pytest.mark.parametrize(
    ("query", "expected_row", "has_note"),
    [("1.200;1", 3, False), ('"1.200,0",1', 3, False), ("1.200,1", 1, True)],
)
def test_ambiguous_point_in_a_comma_separated_query_gets_a_note(
    run_cli, write_file, query, expected_row, has_note
):
    table = write_file("x;y;class\n1,2;1;a\n2,25;2;a\n1.200;1;b\n900;3;b\n")
    result = run_cli("predict", table, "--query", query, "-k", 1, "--json")
    assert (result["neighbours"][0]["row"], result["radius"]) == (expected_row, 0)
    assert any("semicolons" in note for note in result["notes"]) == has_note
