"""A small clean table, and a reader that returns plain lists."""

from collections.abc import Sequence

import knnviz
from knnviz.tables.column import Column
from knnviz.tables.dialect import CsvDialect
from knnviz.tables.io.writer import iter_csv

NAMES = ["name", "weight", "length", "kind"]
ROWS = [
    ["Ada", 1.5, 20, "cat"],
    ["Bo", 2.25, 31, "dog"],
    ["Cy", 3, 18, "cat"],
    ["Di", 4.5, 40, "dog"],
]
CLEAN = "name,weight,length,kind\nAda,1.5,20,cat\nBo,2.25,31,dog\nCy,3,18,cat\nDi,4.5,40,dog\n"


def read_rows(text, **corrections):
    frame = knnviz.read_table(text.encode() if isinstance(text, str) else text, **corrections)
    return list(frame.columns), frame.astype(object).to_numpy().tolist()


def write_csv(columns: Sequence[Column], dialect: CsvDialect | None = None) -> bytes:
    return b"".join(iter_csv(columns, dialect))
