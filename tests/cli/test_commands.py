import csv
import io
import json

import numpy as np
import pytest

from knnviz.cli import main
from knnviz.paths import DATA_DIRECTORY

FILL_ADVICE = "; for an answer, use Fill gaps (--fill) or Gower distance"
SIX_FILMS = DATA_DIRECTORY / "six_films.csv"


def test_inspect_reports_rows_classes_and_columns(run_cli):
    report = run_cli("inspect", DATA_DIRECTORY / "penguins.csv", "--json")
    assert report["rows"] == 344
    assert report["classes"] == {"Adelie": 152, "Chinstrap": 68, "Gentoo": 124}
    columns = {c["name"]: (c["kind"], c["role"], c["missing"]) for c in report["columns"]}
    assert columns["species"] == ("category", "label", 0)
    assert columns["sex"] == ("category", "feature", 11)
    assert columns["year"] == ("number", "ignored", 0)


def test_inspect_reports_a_table_without_a_label(run_cli, write_file):
    report = run_cli("inspect", write_file("a,b\n1.5,2.5\n3.5,4.25\n"), "--json")
    assert report["classes"] == {}
    assert "No column looks like a label" in report["notes"][-1]


def test_predict_prints_the_working(run_cli):
    output = run_cli("predict", SIX_FILMS, "--query", "18,90").out
    assert output.startswith("Romance, 3 of 3 votes\nPredicting genre. Euclidean distance")
    assert "√((2 − 18)² + (100 − 90)²) = √(16² + 10²) = √(256 + 100) = √356 = 18.868" in output
    assert "cut at k = 3, radius 20.518" in output


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--metric", "manhattan"], "|1 − 18| + |81 − 90| = 17 + 9 = 26"),
        (["--metric", "chebyshev"], "max(|1 − 18|, |81 − 90|) = max(17, 9) = 17"),
        (["--p", "3"], "= (4913 + 729)^(1/3) = (5642)^(1/3) = 17.802"),
        (["--scaling", "minmax"], "kicks by 100 and kisses by 102"),
        (["--weights", "distance"], "Romance, 100% of the weighted vote"),
        (
            ["-k", "6"],
            "Action and Romance tie on votes; Romance wins because it has the nearest",
        ),
        (["-k", "6"], "scikit-learn then takes the class that sorts first"),
    ],
)
def test_working_reflects_the_hyperparameters(run_cli, options, expected):
    assert expected in run_cli("predict", SIX_FILMS, "--query", "18,90", *options).out


@pytest.mark.parametrize(
    "query", ["-1,90.5", "-1; 90,5", "Kisses=90.5, kicks=-1", "-1 90.5", "(-1, 90.5)"]
)
def test_query_syntax_variants_parse_to_the_same_point(run_cli, query):
    result = run_cli("predict", SIX_FILMS, "--query", query, "-k", 1, "--json")
    assert result["radius"] == pytest.approx((2**2 + 9.5**2) ** 0.5)


def test_remarks_give_the_table_order_and_unscaled_predictions(run_cli, write_file):
    tied = run_cli(
        "predict", write_file("x,c\n1,b\n-1,a\n1,a\n"), "--query", "0", "-k", 1, "--json"
    )
    assert tied["prediction"] == "a"
    assert "Taking the first k rows in table order: b" in tied["remarks"]
    scaled = run_cli(
        "predict", DATA_DIRECTORY / "customers.csv", "--query", "24,60500", "-k", 5, "--json"
    )
    assert (scaled["scaling"], scaled["remarks"]) == ("minmax", ["In raw units: savings plan"])


HOUSES_CSV = "area,age,price\n50,30,120\n60,20,150\n70,10,210\n80,40,190\n90,5,300\n100,15,330\n"


def test_numeric_label_is_inferred_as_regression(run_cli, write_file):
    output = run_cli("predict", write_file(HOUSES_CSV), "--query", "62,18").out
    assert output.startswith("160, the mean of 3 neighbours")
    assert "(150 + 210 + 120) ÷ 3 = 480 ÷ 3 = 160" in output
    assert (
        run_cli("predict", write_file(HOUSES_CSV), "--query", "62,18", "--json")["prediction"]
        == 160
    )
    as_class = run_cli(
        "predict", write_file(HOUSES_CSV), "--query", "62,18", "--task", "classification"
    )
    assert as_class.out.startswith("Class 150, 1 of 3 votes")
    report = run_cli("inspect", write_file(HOUSES_CSV), "--json")
    assert (report["task"], report["columns"][2]["role"]) == ("regression", "label")


def test_regression_supports_evaluate_and_batch_prediction(run_cli, write_file):
    table, test_file = (
        write_file(HOUSES_CSV),
        write_file("area,age,price\n62,18,153\n95,9,304\n70,,1\n", "test"),
    )
    result = run_cli("evaluate", table, "--test", test_file, "-k", 1, "--json")
    assert result["error_by_k"][0] == pytest.approx(
        np.mean(np.square([30, 15, 60, 40, 30, 30])) ** 0.5
    )
    assert result["test"].items() >= {"rows": 2, "untested": 1, "mean_absolute_error": 3.5}.items()
    assert "Root mean squared error by k" in run_cli("evaluate", table).out
    assert run_cli("predict", table, "--rows", test_file, "-k", 2, "--json")["rows"][::2] == [
        {"prediction": 180, "reason": None},
        {"prediction": None, "reason": f"age is missing{FILL_ADVICE}"},
    ]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (
            ["--metric", "cosine"],
            "1 − (3×1 + 4×0) ÷ (√(3² + 4²) × √(1² + 0²)) = 1 − 3 ÷ (√25 × √1) = 0.4",
        ),
        (["--metric", "hamming"], "(1 = 1) + (2 ≠ 0) = 0 + 1 = 1"),
        (["--metric", "jaccard"], "1 − |{x}| ÷ |{x, y}| = 1 − 1 ÷ 2 = 0.5"),
        (["--weights", "squared"], "divided by its distance squared"),
        (["--distance-ties", "first"], "10, 1 of 1 vote\n"),
        (["--distance-ties", "first"], "so the first in the table is taken"),
        (["--distance-ties", "all"], "Tie: Class 10, 1 of 2 votes"),
        (["--distance-ties", "all", "--vote-ties", "name"], "Tie: Class 9, 1 of 2 votes"),
    ],
)
def test_working_covers_each_metric_weighting_and_tie_option(
    run_cli, write_file, options, expected
):
    table = write_file("x,y,class\n1,2,10\n3,0,9\n3,4,9\n")
    assert expected in run_cli("predict", table, "--query", "1,0", "-k", 1, *options).out


def test_regression_verdict_describes_the_averaged_rows(run_cli, write_file):
    arguments = [
        "predict",
        write_file("x,price\n1,100\n2,150\n2,170\n"),
        "--task",
        "regression",
        "--query",
        1,
    ]
    assert run_cli(*arguments, "-k", 2).out.startswith("130, the weighted mean of 3 neighbours")
    assert run_cli(*arguments, "--weights", "squared").out.startswith(
        "100, from the rows at distance 0"
    )


def test_regression_baseline_equals_the_error_at_the_largest_k(run_cli, write_file):
    result = run_cli("evaluate", write_file(HOUSES_CSV), "--json")
    assert result["baseline"] == pytest.approx(result["error_by_k"][-1])


def test_invalid_jaccard_value_fails_only_its_own_row(run_cli, write_file):
    table, rows = (
        write_file("a,b,c\nno,no,A\nyes,no,A\nno,yes,B\n"),
        write_file("a,b\nmaybe,no\nno,yes\n", "r"),
    )
    result = run_cli("predict", table, "--rows", rows, "--metric", "jaccard", "-k", 1, "--json")
    assert [row["prediction"] for row in result["rows"]] == [None, "B"]


def test_small_table_is_unscaled_and_remarks_give_the_scaled_prediction(run_cli, write_file):
    table = write_file("age,pay,c\n20,1000,young\n60,1400,old\n25,9000,young\n")
    result = run_cli("predict", table, "--query", "21,1390", "-k", 1, "--json")
    assert (result["prediction"], result["remarks"]) == ("old", ["With scaling: young"])


def test_verdict_for_equidistant_tied_classes_starts_with_tie(run_cli, write_file):
    output = run_cli("predict", write_file("x,class\n1,b\n-1,a\n"), "--query", "0", "-k", 2).out
    assert output.startswith("Tie: a, 1 of 2 votes")


def test_batch_output_appends_prediction_columns(run_cli, write_file, tmp_path):
    rows = write_file("Kisses;note;kicks\n90,0;=first;18\nmany;second;3\n2;third;99\n")
    run_cli("predict", SIX_FILMS, "--rows", rows, "-k", 4, "-o", tmp_path / "out.csv")
    written = (tmp_path / "out.csv").read_text(encoding="utf-8-sig")
    assert list(csv.reader(io.StringIO(written), delimiter=";")) == [
        ["Kisses", "note", "kicks", "prediction", "vote_share", "tie", "reason", "features_used"],
        ["90,0", "'=first", "18", "Romance", "0,75", "no", "", "kicks; kisses"],
        [
            "many",
            "second",
            "3",
            "",
            "",
            "",
            f"kisses is not a number (many){FILL_ADVICE}",
            "kicks; kisses",
        ],
        ["2", "third", "99", "Action", "0,75", "no", "", "kicks; kisses"],
    ]


@pytest.mark.parametrize(
    "text", ["18,90\n99,2\n", "A,18,90\nB,99,2\n", "kisses,kicks\n90,18\n2,99\n"]
)
def test_columns_match_by_name_or_else_by_position(run_cli, write_file, text):
    rows = run_cli("predict", SIX_FILMS, "--rows", write_file(text), "--json")["rows"]
    assert [row["prediction"] for row in rows] == ["Romance", "Action"]


def test_file_without_usable_rows_returns_every_row(run_cli, write_file):
    rows = run_cli("predict", SIX_FILMS, "--rows", write_file("kicks,kisses\n1,\n2,\n"), "--json")[
        "rows"
    ]
    expected_reason = f"kisses is missing{FILL_ADVICE}"
    assert [(row["prediction"], row["reason"]) for row in rows] == [(None, expected_reason)] * 2


def test_queries_and_second_files_use_the_number_format_of_the_table(run_cli, write_file):
    table = write_file("size;pay;class\n1,7;1.200;low\n1,104;1.500;low\n1,6;5.200;high\n")
    rows = run_cli(
        "predict", table, "--rows", write_file("size;pay\n2;5.500\n", "new"), "-k", 1, "--json"
    )
    assert rows["rows"][0]["prediction"] == "high"
    assert run_cli("predict", table, "--query", "1.104,1500", "-k", 1, "--json")["radius"] == 0
    fractions = write_file("part,class\n0.1,low\n0.2,low\n0.9,high\n")
    assert run_cli("predict", fractions, "--query", "15%", "-k", 1, "--json")["prediction"] == "low"
    assert "15 is far outside" in run_cli("predict", fractions, "--query", "15").err


def test_evaluate_reports_both_curves_and_a_stratified_test(run_cli):
    result = run_cli("evaluate", DATA_DIRECTORY / "iris.csv", "--max-k", 20, "--json")
    assert len(result["accuracy_by_k"]) == 20
    assert (result["accuracy_by_k"][0], result["training_accuracy_by_k"][0]) == (0.96, 1)
    assert [sum(row) for row in result["test"]["confusion"]] == [13, 13, 13]


def test_evaluate_on_a_second_file_reports_the_confusion_matrix(run_cli, write_file):
    test_file = write_file(
        "genre,kicks,kisses\nromance,1,99\nAction,2,98\nAction,99,1\nComedy,90,2\n?,1,1\n"
    )
    result = run_cli("evaluate", SIX_FILMS, "--test", test_file, "-k", 1, "--json")["test"]
    assert result["classes"] == ["Action", "Romance", "Comedy"]
    assert result["confusion"] == [[1, 1, 0], [0, 1, 0], [1, 0, 0]]
    assert (result["errors"], result["untested"]) == (2, 1)
    assert result["recall"] == {"Action": 0.5, "Romance": 1, "Comedy": 0}
    assert result["precision"] == {"Action": 0.5, "Romance": 0.5, "Comedy": None}


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["predict", "nowhere.csv", "--query", "1"], "Cannot open"),
        (["predict", DATA_DIRECTORY, "--query", "1"], "Cannot open"),
        (["predict", SIX_FILMS], "--query or --rows"),
        (["predict", SIX_FILMS, "--query", "1"], "needs 2, for kicks and kisses"),
        (["predict", SIX_FILMS, "--query", "1,nan"], "needs a number for “kisses”"),
        (["predict", SIX_FILMS, "--query", "1,2", "-k", "7"], "from 1 to 6"),
        (["predict", SIX_FILMS, "--query", "1,2", "--p", "0"], "at least 1"),
        (["predict", SIX_FILMS, "--query", "1,2", "--features", "genre"], "is the label"),
        (["predict", SIX_FILMS, "--query", "1,2", "--encoding", "klingon"], "Unknown encoding"),
        (
            ["predict", SIX_FILMS, "--rows", DATA_DIRECTORY / "iris.csv"],
            "lacks “kicks” and “kisses”",
        ),
        (["predict", SIX_FILMS, "--rows", SIX_FILMS, "-o", SIX_FILMS], "one of the input files"),
        (["evaluate", SIX_FILMS, "--report", SIX_FILMS], "another path for --report"),
        (["predict", SIX_FILMS, "--query", "1\n2,3"], "one line"),
        (["inspect", SIX_FILMS, "--features", "kicks\nkisses"], "one line"),
        (
            ["predict", SIX_FILMS, "--query", "kicks=1,Kicks=2", "--metric", "gower"],
            "more than one value for “kicks”",
        ),
        (["evaluate", SIX_FILMS, "--label", "genre", "--task", "regression"], "averages numbers"),
        (["evaluate", SIX_FILMS, "--max-k", "0"], "at least 1"),
        (["app", "nowhere.csv"], "Cannot open"),
    ],
)
def test_invalid_input_prints_one_error_line(run_cli, arguments, expected):
    output = run_cli(*arguments, expected_status=2)
    assert (output.out, len(output.err.splitlines())) == ("", 1)
    assert expected in output.err


def test_report_does_not_overwrite_the_output_table(run_cli, tmp_path):
    options = ["-o", tmp_path / "out", "--report", f"{tmp_path}/./out"]
    output = run_cli("evaluate", SIX_FILMS, *options, expected_status=2)
    assert "also the path for -o" in output.err
    assert not (tmp_path / "out").exists()


def test_home_directory_is_expanded_in_input_and_output_paths(run_cli, tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    (tmp_path / "films.csv").write_bytes(SIX_FILMS.read_bytes())
    output = run_cli("evaluate", "~/films.csv", "-o", tmp_path / "films.csv", expected_status=2)
    assert "one of the input files" in output.err
    run_cli("evaluate", "~/films.csv", "--output=~/out.csv", "--report=~/out.html")
    assert {path.name for path in tmp_path.iterdir()} == {"films.csv", "out.csv", "out.html"}


def test_infinite_p_is_printed_as_valid_json(capsys):
    assert main(["predict", str(SIX_FILMS), "--query", "1,2", "--p", "inf", "--json"]) == 0
    result = json.loads(capsys.readouterr().out, parse_constant=pytest.fail)
    assert result["p"] == np.inf
