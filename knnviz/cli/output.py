"""Printing: results to standard output, notes and progress to standard error."""

# Reporting an invalid argument must not load NumPy.
__lazy_modules__ = [
    "knnviz.explanation.sections",
    "knnviz.tables.column",
    "knnviz.tables.dialect",
    "knnviz.tables.io.writer",
]

import json
import re
import sys
import time
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import combinations

from knnviz.errors import InputError
from knnviz.explanation.sections import Section
from knnviz.messages import Message
from knnviz.paths import expand_path
from knnviz.progress import ProgressCallback
from knnviz.tables.column import Column
from knnviz.tables.dialect import CsvDialect, choose_dialect
from knnviz.tables.io.writer import iter_csv


def print_lines(*lines: str) -> None:
    for line in lines:
        print(_sanitize_text(line))


def print_to_stderr(*lines: str | Message) -> None:
    for line in lines:
        print(_sanitize_text(str(line)), file=sys.stderr)


def print_json(result: object) -> None:
    # JSON has no Infinity, which `--p inf` gives. Python and JavaScript parse 1e999 as that value.
    print(json.dumps(result, indent=2).replace('"p": Infinity', '"p": 1e999'))


def print_sections(sections: Iterable[Section]) -> None:
    for section in sections:
        print_lines("", section.title, *(f"  {line}" for line in section.lines))
        # A row of one cell spans the table, and so affects no column's width.
        columns = zip(*(row for row in section.table if len(row) > 1), strict=True)
        widths = [max(map(_measure_width, column)) for column in columns]
        for row in section.table:
            cells = (
                cell + " " * (width - _measure_width(cell))
                for cell, width in zip(row, widths, strict=False)
            )
            print_lines(f"  {'  '.join(cells)}".rstrip() if len(row) > 1 else f"  --- {row[0]} ---")


def check_output_paths(paths_by_option: Mapping[str, str | None], *input_paths: str | None) -> None:
    """Raise `InputError` if an output would overwrite one of `input_paths`, or another output."""
    outputs = {option: path for option, path in paths_by_option.items() if path}
    for option, path in outputs.items():
        if any(_is_same_file(path, other) for other in input_paths if other and other != "-"):
            raise InputError(
                "output_is_input",
                "{path:quoted} is one of the input files. Choose another path for {option}.",
                path=path,
                option=option,
            )
    for first_option, option in combinations(outputs, 2):
        if _is_same_file(outputs[first_option], outputs[option]):
            raise InputError(
                "output_path_repeated",
                "{path:quoted} is also the path for {first_option}. Choose another for {option}.",
                path=outputs[option],
                first_option=first_option,
                option=option,
            )


def print_table(columns: Sequence[Column]) -> None:
    """Programs parse this, so the input's separator is ignored, and no cell is rewritten."""
    dialect = CsvDialect(choose_dialect(columns).separator, decimal=None)
    sys.stdout.buffer.writelines(iter_csv(columns, dialect))


def save_table(output_path: str, columns: Sequence[Column], dialect: CsvDialect | None) -> None:
    save_file(output_path, iter_csv(columns, dialect))


def save_file(output_path: str, chunks: Iterable[bytes]) -> None:
    try:
        with expand_path(output_path).open("wb") as stream:
            stream.writelines(chunks)
    except OSError as error:
        raise InputError(
            "output_not_writable",
            "Cannot write {path:quoted 200}: {cause}.",
            path=output_path,
            cause=error.strerror,
        ) from None


@contextmanager
def show_progress(title: str) -> Iterator[ProgressCallback]:
    """Yield a callback that prints nothing for the first second.

    It then rewrites one line every 0.1 s on a terminal, or appends a line every 5 s to a log.
    """
    is_terminal = sys.stderr.isatty()
    interval, line_end = (0.1, "\r") if is_terminal else (5, "\n")
    next_print_time, has_printed = time.monotonic() + 1, False

    def print_progress(fraction: float) -> None:
        nonlocal next_print_time, has_printed
        if time.monotonic() >= next_print_time:
            print(f"{title}: {fraction:.0%}", end=line_end, file=sys.stderr, flush=True)
            next_print_time, has_printed = time.monotonic() + interval, True

    yield print_progress
    if has_printed:
        print_to_stderr(f"{title}: done")


def _is_same_file(path: str, other_path: str) -> bool:
    """Neither file has to exist."""
    first, second = expand_path(path), expand_path(other_path)
    if first.exists() and second.exists():
        return first.samefile(second)
    return first.resolve() == second.resolve()


def _sanitize_text(text: str) -> str:
    """Replace control characters, so that a cell cannot send escape sequences to the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", unicodedata.normalize("NFC", text))


def _measure_width(text: str) -> int:
    """Return the number of terminal columns that `text` occupies."""
    return sum(
        2 if unicodedata.east_asian_width(character) in "WF" else 1
        for character in _sanitize_text(text)
    )
