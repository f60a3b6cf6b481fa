"""The argument parser. It imports no NumPy, so that `--help` is fast."""

__lazy_modules__ = ["csv", "knnviz.analysis.request", "knnviz.knn.validation"]

import argparse
import csv
from collections.abc import Sequence
from copy import replace
from typing import Any, NoReturn, override

from knnviz.analysis.request import Request
from knnviz.analysis.splits import SPLIT_METHODS
from knnviz.cli.second_file_options import add_second_file_options
from knnviz.errors import InputError
from knnviz.knn.hyperparameters import CHOICES, Hyperparameters
from knnviz.knn.validation import check_k
from knnviz.tables.options import SEPARATORS, ReadOptions

# No option has an argparse default, as only an explicit option overrides a project's setting.
_HYPERPARAMETER_OPTIONS = ("metric", "p", "weights", "scaling", "distance_ties", "vote_ties")
DEFAULT_MAX_K = 50


class _ArgumentParser(argparse.ArgumentParser):
    @override
    def error(self, message: str) -> NoReturn:
        raise InputError(
            "invalid_arguments",
            "{cause} (see `{program} --help`)",
            cause=message,
            program=self.prog,
        )


def parse_arguments(argv: Sequence[str]) -> argparse.Namespace:
    """Parse `argv`. Options with a dot, such as --server.port, go to `streamlit_options`."""
    knnviz_tokens, streamlit_options = [], []
    tokens = iter(argv)
    for token in tokens:
        if token.startswith("--") and "." in token.partition("=")[0]:
            streamlit_options += [token] if "=" in token else [token, next(tokens, "")]
        elif token == "--query":
            # argparse would parse a value such as -1,2 as an option.
            knnviz_tokens.append(f"--query={next(tokens, '')}")
        else:
            knnviz_tokens.append(token)
    arguments = _build_parser().parse_args(knnviz_tokens or ["app"])
    if streamlit_options and arguments.command != "app":
        raise InputError(
            "streamlit_option_without_app",
            "{option} is an option of `knnviz app` only.",
            option=streamlit_options[0],
        )
    arguments.streamlit_options = streamlit_options
    return arguments


def build_request(arguments: argparse.Namespace) -> Request:
    kinds = {name: kind for name, _, kind in (pair.rpartition("=") for pair in arguments.kind)}
    hyperparameter_values = _get_explicit_hyperparameters(arguments)
    flags = {"fill": arguments.fill, "merge": arguments.keep_spellings}
    return Request(
        path=arguments.file or "",
        options=ReadOptions(
            encoding=arguments.encoding,
            separator=arguments.separator,
            header=arguments.header,
            decimal=arguments.decimal,
            sheet=arguments.sheet,
            kinds=kinds,
            orders=dict(map(_parse_order, arguments.order)),
            turn=arguments.turn,
        ),
        label=arguments.label,
        features=None if arguments.features is None else split_values(arguments.features),
        fill=bool(arguments.fill),
        merge=not arguments.keep_spellings,
        hyperparameters=replace(Hyperparameters(scaling="auto"), **hyperparameter_values),
        task=arguments.task,
        explicit_names=(
            *hyperparameter_values,
            *(name for name, flag in flags.items() if flag is not None),
        ),
    )


def get_max_k(arguments: argparse.Namespace, saved_max_k: int | None) -> int:
    """Return --max-k, or else a project's `saved_max_k`, or else the default."""
    if arguments.max_k is None:
        return saved_max_k or DEFAULT_MAX_K
    return check_k(arguments.max_k, None, "--max-k")


def split_values(text: str, separator: str = ",") -> list[str]:
    """Split `text` as one CSV row, so that a quoted value may contain `separator`."""
    rows = csv.reader([text.strip()], delimiter=separator, skipinitialspace=True)
    try:
        return [value.strip() for value in next(rows, [])]
    except csv.Error:
        raise InputError(
            "value_list_invalid",
            "A list of values must be one line, separated by {separator!r}; got {text:quoted}.",
            separator=separator,
            text=text,
        ) from None


def _parse_order(text: str) -> tuple[str, list[str]]:
    """Split `COLUMN=A,B,C` at the first `=`, as a level such as `<=5` may contain one."""
    name, equals_sign, levels = text.partition("=")
    if not equals_sign:
        raise InputError(
            "order_syntax_invalid",
            "--order takes COLUMN=A,B,C, with the lowest level first; got {text:quoted}.",
            text=text,
        )
    return name, split_values(levels)


def _get_explicit_hyperparameters(arguments: argparse.Namespace) -> dict[str, Any]:
    values = {name: getattr(arguments, name, None) for name in _HYPERPARAMETER_OPTIONS}
    if values["p"] is not None:
        if values["metric"] not in (None, "minkowski"):
            raise InputError(
                "p_without_minkowski",
                "--p requires --metric minkowski; got --metric {metric}.",
                metric=arguments.metric,
            )
        values["metric"] = "minkowski"
    values = {name: value for name, value in values.items() if value is not None}
    if class_weight := getattr(arguments, "class_weight", None):
        values["class_weight"] = None if class_weight == "none" else class_weight
    return values


def _build_parser() -> _ArgumentParser:
    parser = _ArgumentParser(
        prog="knnviz", description="k-nearest neighbours at work. With no command, opens the page."
    )
    subparsers = parser.add_subparsers(dest="command", required=True)

    def add_command(name: str, description: str) -> argparse.ArgumentParser:
        command = subparsers.add_parser(name, help=description, description=description)
        command.add_argument(
            "file",
            metavar="FILE",
            nargs="?" if name == "app" else None,
            help="a table, or a project with its own defaults; - reads standard input",
        )
        if name != "app":
            command.add_argument("--json", action="store_true", help="print the result as JSON")
        _add_table_options(command)
        if name != "inspect":
            _add_hyperparameter_options(command, ties_only=name == "tune")
        else:
            command.add_argument(
                "--metric",
                type=str.lower,
                choices=CHOICES["metric"],
                help="with gower, rows with missing values vote",
            )
        if name in ("evaluate", "tune"):
            command.add_argument(
                "--max-k", type=int, help=f"the largest k to try (default {DEFAULT_MAX_K})"
            )
        return command

    add_command(
        "app", "open the page; Streamlit's options, such as --server.port, pass through"
    ).add_argument(
        "--site-url", metavar="URL", help="the static site's address, at which to make links"
    )
    add_command("inspect", "show how a file is read")
    _add_predict_options(
        add_command("predict", "predict one query and show the working, or predict a file of rows")
    )
    _add_evaluate_options(
        add_command("evaluate", "the score at every k, and a test on unseen rows")
    )
    add_command("tune", "find the best k, metric, scaling, weights and features").add_argument(
        "--scoring",
        type=str.lower,
        choices=("accuracy", "balanced_accuracy", "f1_macro"),
        help="the score to maximize (default accuracy)",
    )
    return parser


def _add_predict_options(parser: argparse.ArgumentParser) -> None:
    input_group = parser.add_mutually_exclusive_group()
    input_group.add_argument(
        "--query", help="values in feature order (18,90) or by name (kicks=18,kisses=90)"
    )
    input_group.add_argument("--rows", metavar="NEW", help="a file of rows to predict")
    add_second_file_options(parser, "rows")
    parser.add_argument(
        "-o", "--output", metavar="OUT", help="write the rows and their predictions here"
    )
    parser.add_argument("-k", "--k", type=int, help="how many neighbours vote (default 3)")


def _add_evaluate_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--test", help="labelled rows to test on (default: hold out a quarter)")
    add_second_file_options(parser, "test")
    parser.add_argument(
        "--split",
        type=str.lower,
        choices=SPLIT_METHODS,
        help="which rows to test on (default random)",
    )
    parser.add_argument(
        "--held-out", metavar="PART", help="such as 10%%, 0.1 or 100 rows (default 25%%)"
    )
    parser.add_argument("--folds", type=int, help="test every row, in this many folds")
    parser.add_argument(
        "-o", "--output", metavar="OUT", help="write the tested rows and their predictions here"
    )
    parser.add_argument("--report", metavar="REPORT.html", help="save the evaluation as one page")
    parser.add_argument("--seed", type=int, help="picks the held-out rows (default 0)")
    parser.add_argument(
        "-k", "--k", type=int, help="the k to test (default: the training rows' best)"
    )


def _add_table_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading the table (inferred unless given)")
    group.add_argument("--label", metavar="COLUMN", help="the column to predict")
    group.add_argument(
        "--task", type=str.lower, choices=CHOICES["task"], help="predict a class, or a number"
    )
    group.add_argument("--features", metavar="A,B", help="the columns to measure distance with")
    group.add_argument("--encoding", help="such as utf-8, cp1252 or cp949")
    group.add_argument("--separator", "--sep", help=f"{', '.join(SEPARATORS)}, or any characters")
    group.add_argument("--header", action=argparse.BooleanOptionalAction, help="row 1 holds names")
    group.add_argument(
        "--turn", action=argparse.BooleanOptionalAction, help="the table is transposed"
    )
    group.add_argument("--decimal", help="point or comma")
    group.add_argument("--sheet", metavar="NAME", help="the workbook's sheet")
    group.add_argument(
        "--kind",
        metavar="COLUMN=KIND",
        action="append",
        default=[],
        help="number, category or text",
    )
    group.add_argument(
        "--order",
        metavar="COLUMN=A,B,C",
        action="append",
        default=[],
        help="an ordinal column's levels, lowest first",
    )
    group.add_argument(
        "--fill",
        action=argparse.BooleanOptionalAction,
        help="fill missing features with the median or mode",
    )
    group.add_argument(
        "--keep-spellings",
        action=argparse.BooleanOptionalAction,
        help="keep Yes and YES as two classes",
    )


def _add_hyperparameter_options(parser: argparse.ArgumentParser, ties_only: bool) -> None:
    group = parser.add_argument_group("hyperparameters")

    def add_choice(name: str, default: str, description: str) -> None:
        group.add_argument(
            f"--{name.replace('_', '-')}",
            type=str.lower,
            choices=CHOICES[name],
            help=f"{description} (default {default})",
        )

    if not ties_only:
        group.add_argument(
            "--metric", type=str.lower, choices=CHOICES["metric"], help="default euclidean"
        )
        group.add_argument("--p", type=float, help="Minkowski's exponent, at least 1")
        add_choice("weights", "uniform", "each vote counts 1, 1/distance or 1/distance²")
        add_choice("scaling", "auto", "auto leaves tables of up to 30 rows in raw units")
    group.add_argument(
        "--class-weight",
        type=str.lower,
        choices=("none", "balanced"),
        help="balanced: a vote counts more if its class is rare (default none)",
    )
    add_choice(
        "distance_ties",
        "share",
        "rows tied at the k-th distance share its votes; first: in table order; all: as Weka",
    )
    add_choice(
        "vote_ties",
        "nearest",
        "equal votes go to the nearest voter; name: to the first class in sorted order, as in "
        "scikit-learn, or with --distance-ties all in an ARFF header's order, as in Weka",
    )
