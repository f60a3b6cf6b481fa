"""The `knnviz` command."""

# The commands import NumPy, which `--help` must not load.
__lazy_modules__ = [
    "knnviz.cli.app",
    "knnviz.cli.evaluate",
    "knnviz.cli.inspect",
    "knnviz.cli.output",
    "knnviz.cli.predict",
    "knnviz.cli.tune",
]

import argparse
import io
import os
import sys
from collections.abc import Sequence

from knnviz.cli.app import run_app
from knnviz.cli.arguments import parse_arguments
from knnviz.cli.evaluate import run_evaluate
from knnviz.cli.inspect import run_inspect
from knnviz.cli.output import print_to_stderr
from knnviz.cli.predict import run_predict
from knnviz.cli.tune import run_tune
from knnviz.errors import InputError


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        # On Windows a pipe defaults to a legacy code page, which cannot encode √ or most scripts.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        _run_command(parse_arguments(sys.argv[1:] if argv is None else argv))
        sys.stdout.flush()
    except InputError as error:
        print_to_stderr(f"knnviz: {error}")
        return 2
    except BrokenPipeError:
        # A program such as `head` closed the pipe. Flushing it on exit would raise again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        return 130
    return 0


def _run_command(arguments: argparse.Namespace) -> None:
    # A dict of the functions would resolve every lazy import.
    match arguments.command:
        case "app":
            run_app(arguments)
        case "inspect":
            run_inspect(arguments)
        case "predict":
            run_predict(arguments)
        case "evaluate":
            run_evaluate(arguments)
        case "tune":
            run_tune(arguments)
