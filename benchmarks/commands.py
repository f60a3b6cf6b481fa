"""The command line, timed from process start to exit."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.datasets import DataSpec
from benchmarks.measurement import time_interleaved
from benchmarks.report import Result, compare_duration_ratio, format_duration
from knnviz.paths import DATA_DIRECTORY

# The maximum ratio of each command's duration to that of the reference.
_STARTUP_GOALS = {"--help": 0.25, "predict data/six_films.csv --query 18,90": 0.6}
_COMMAND_LINES = [
    "inspect table.csv",
    "predict table.csv --query 0,0,0,0",
    "predict table.csv --rows table.csv",
    "evaluate table.csv",
]


def _run_python(*arguments: str, cwd: str | None = None) -> None:
    subprocess.run([sys.executable, *arguments], cwd=cwd, capture_output=True, check=True)


def benchmark_startup(seed: int) -> Iterator[Result]:
    """Compare the shortest commands with the time that importing pandas and SciPy takes."""
    imports = "import pandas, scipy.spatial"
    for command_line, max_ratio in _STARTUP_GOALS.items():
        arguments = ["-m", "knnviz", *command_line.split()]
        durations = time_interleaved(
            partial(_run_python, *arguments, cwd=str(DATA_DIRECTORY.parent)),
            partial(_run_python, "-c", imports),
        )
        reference_name = f'`python -c "{imports}"`'
        yield compare_duration_ratio(
            f"`knnviz {command_line}`", *durations, reference_name, max_ratio
        )


def benchmark_commands(seed: int) -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as directory:
        for row_count in (300, 100_000):
            content = DataSpec("continuous", row_count, 4, 3).generate_csv(seed)
            Path(directory, "table.csv").write_bytes(content)
            for command_line in _COMMAND_LINES:
                arguments = ["-m", "knnviz", *command_line.split()]
                [seconds] = time_interleaved(partial(_run_python, *arguments, cwd=directory))
                case = f"`knnviz {command_line}`, {row_count:,} × 4"
                yield Result(case, format_duration(seconds))
