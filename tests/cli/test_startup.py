"""A command imports only the large libraries that it needs."""

import subprocess
import sys

import pytest

from knnviz.paths import DATA_DIRECTORY

LARGE_LIBRARIES = {"numpy", "pandas", "scipy", "plotly", "streamlit", "PIL", "msgspec"}


def run_with_import_log(*arguments):
    """Return the finished process, and the top-level packages that it imported."""
    command = [sys.executable, "-X", "importtime", "-m", "knnviz", *arguments]
    process = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    imported_packages = {
        line.rpartition("|")[2].strip().partition(".")[0]
        for line in process.stderr.splitlines()
        if line.startswith("import time:")
    }
    assert "knnviz" in imported_packages
    return process, imported_packages


@pytest.mark.parametrize(
    ("arguments", "expected_status", "expected_text"),
    [
        (["--help"], 0, "predict"),
        (["predict", "--help"], 0, "--metric"),
        (["evaluate", "--help"], 0, "leave-one-out"),
        (["predict"], 2, "required: FILE"),
    ],
)
def test_help_and_usage_errors_import_no_large_library(arguments, expected_status, expected_text):
    process, imported_packages = run_with_import_log(*arguments)
    assert process.returncode == expected_status
    assert expected_text in (process.stderr if expected_status else process.stdout)
    assert not imported_packages & LARGE_LIBRARIES


def test_single_query_imports_only_numpy_and_msgspec():
    path = DATA_DIRECTORY / "six_films.csv"
    process, imported_packages = run_with_import_log("predict", path, "--query", "18,90")
    assert process.stdout.startswith("Romance")
    assert imported_packages & {*LARGE_LIBRARIES, "chardet", "python_calamine"} == {
        "numpy",
        "msgspec",
    }
