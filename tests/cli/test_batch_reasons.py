"""What `predict --rows` says about rows with missing values."""

import pytest

TABLE = "x,size,class\n1,low,a\n2,low,a\n8,high,b\n9,high,b\n"
ROWS = "id,x,size\nr1,,high\nr2,,\nr3,1,huge\nr4,1,low\n"


@pytest.fixture
def predict_rows(run_cli, write_file):
    paths = write_file(TABLE), "--rows", write_file(ROWS, "rows.csv")
    return lambda *options: run_cli("predict", *paths, "--order", "size=low,high", *options)


def test_only_rows_that_can_be_filled_get_advice(predict_rows):
    assert [row["reason"] for row in predict_rows("--json")["rows"]] == [
        "x is missing; for an answer, use Fill gaps (--fill) or Gower distance",
        "x is missing and size is missing",
        "size is not one of the levels low and high (huge)",
        None,
    ]
    assert "To get an answer for 1 row with a missing value" in predict_rows().err


@pytest.mark.parametrize(
    ("option", "expected_reason"),
    [
        ("--fill", "x is missing, so 5 was used"),
        ("--metric=gower", "x is missing, so it was not compared"),
    ],
)
def test_advised_option_answers_exactly_the_advised_rows(predict_rows, option, expected_reason):
    rows = predict_rows(option, "--json")["rows"]
    assert [row["prediction"] for row in rows] == ["b", None, None, "a"]
    assert rows[0]["reason"] == expected_reason
    assert "To get an answer" not in predict_rows(option).err
