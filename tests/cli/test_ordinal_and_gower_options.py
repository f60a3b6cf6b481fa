"""`--order`, `--metric gower` and `--fill` on the command line."""

import pytest

TABLE = "pressure,speed,class\nlow,1,idle\nlow,,idle\nmedium,5,busy\n,9,busy\nhigh,,?\n"
ORDER = ("--order", "pressure=low,medium,high")


def test_gower_caps_k_at_the_comparable_rows(run_cli, write_file):
    result = run_cli("predict", write_file(TABLE), *ORDER, "--metric", "gower", "-k", 4, "--json")
    assert (result["k"], result["radius"], result["votes"]) == (3, 2, {"idle": 2, "busy": 1})
    assert "k is at most 3" in result["notes"][-1]


def test_fill_completes_the_unlabelled_row(run_cli, write_file):
    path = write_file(TABLE)
    assert "--fill" in run_cli("predict", path, *ORDER, expected_status=2).err
    result = run_cli("predict", path, *ORDER, "--fill", "-k", 1, "--json")
    assert (result["prediction"], result["radius"]) == ("busy", 1)
    assert "speed = 5" in result["notes"][-1]


def test_second_file_matches_single_query(run_cli, write_file):
    arguments = ("predict", write_file(TABLE), *ORDER, "--metric", "gower", "-k", 4, "--json")
    rows = run_cli(*arguments, "--rows", write_file("pressure,speed\nhigh,\nhuge,1\n", "new.csv"))
    answered, rejected = rows["rows"]
    assert (answered["prediction"], answered["vote_share"]) == ("idle", pytest.approx(2 / 3, 1e-3))
    assert rejected["prediction"] is None
    assert "not one of the levels" in rejected["reason"]


def test_inspect_lists_the_levels(run_cli, write_file):
    column = run_cli("inspect", write_file(TABLE), *ORDER, "--json")["columns"][0]
    assert (column["kind"], column["levels"]) == ("ordinal", ["low", "medium", "high"])
