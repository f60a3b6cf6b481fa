import json

import pytest

from knnviz.cli import main


@pytest.fixture
def run_cli(capsys):
    """Run a command, and return its parsed JSON if it has `--json`, or else its captured output."""

    def run_command(*arguments, expected_status=0):
        assert main([str(argument) for argument in arguments]) == expected_status
        captured = capsys.readouterr()
        return json.loads(captured.out) if "--json" in arguments else captured

    return run_command


@pytest.fixture
def write_file(tmp_path):
    def write_text(text, name="table.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write_text
