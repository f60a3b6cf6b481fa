"""The read options of a second file, such as --rows-decimal and --test-sheet.

`prefix` is the name of the option that gives the file: `rows` or `test`.
"""

import argparse
from typing import Any

from knnviz.tables.options import ReadOptions

_TEXT_FIELDS = ("encoding", "separator", "decimal", "sheet")


def add_second_file_options(parser: argparse.ArgumentParser, prefix: str) -> None:
    group = parser.add_argument_group(f"reading the file of --{prefix} (as the table's options)")
    for field in _TEXT_FIELDS:
        group.add_argument(f"--{prefix}-{field}", metavar=field.upper())
    header_group = group.add_mutually_exclusive_group()
    for option, has_header in [("header", True), ("no-header", False)]:
        header_group.add_argument(
            f"--{prefix}-{option}", dest=f"{prefix}_header", action="store_const", const=has_header
        )


def build_second_file_options(arguments: argparse.Namespace, prefix: str) -> ReadOptions:
    values: dict[str, Any] = {
        field: getattr(arguments, f"{prefix}_{field}") for field in (*_TEXT_FIELDS, "header")
    }
    return ReadOptions(**values)
