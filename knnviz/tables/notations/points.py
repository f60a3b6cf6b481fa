"""Points in brackets, such as `P1 = (2, 3) red`. Each coordinate becomes a column."""

import re

from knnviz.messages import Message
from knnviz.tables.grid import Grid, Row
from knnviz.tables.notations.delimited import BLANK_RUNS, split_record
from knnviz.tables.notations.phrases import group_header_words
from knnviz.tables.notations.rows import CAPTION, build_grid, find_mode
from knnviz.tables.notations.separators import choose_separator
from knnviz.tables.numbers import is_number, is_word

_VALUE = r"\s*(?:[-+−–]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?|[?？])\s*"
_COMMA_VALUE = r"\s*[-+−–]?\d+(?:[.,]\d+)?\s*"
_POINT = re.compile(
    r"[(\[⟨（](?!(?<=\()[^()\[\]]*\]|(?<=\[)[^()\[\]]*\))"  # (0, 5] is an interval
    rf"({_VALUE}(?:[,，]{_VALUE})+|{_COMMA_VALUE}(?:[;|]{_COMMA_VALUE})+)[)\]⟩）]"
)
_COORDINATE_NAMES = re.compile(r"[(\[](\s*\w+\s*(?:[,;]\s*\w+\s*)+)[)\]]")
_MARK = "\ue000"  # replaces a point while the line around it is split
_PUNCTUATION = re.compile(r"^(?:[\s=:,;：，→⇒]|[-=]+>|[-–—] (?=\S))+|[\s=:,;：，{}]+$")
_CLASS_VARIABLE = re.compile(rf"({_MARK}[\s,;]+)\w+\s*=(?!>)\s*(?![\s{_MARK}])")
_CLASS_POINTS = re.compile(
    rf"([^{_MARK}]+)[:=：][\s{{\[]*{_MARK}(?:[\s,;，、{_MARK}]|and)*[}}\].]*"
)


def parse_points(lines: list[str]) -> Grid | None:
    points = [list(map(_split_coordinates, _POINT.findall(line))) for line in lines]
    indices = [index for index, line_points in enumerate(points) if line_points]
    if sum(map(len, points)) < 2 or len(indices) < sum(bool(line.strip()) for line in lines) / 3:
        return None
    lines = [_CLASS_VARIABLE.sub(r"\1", _POINT.sub(_MARK, line)).strip() for line in lines]
    first_index, point_lines = indices[0], [lines[index] for index in indices]
    note = Message(
        "points_split",
        "Read points such as ({point}) as {column_count} columns.",
        point=", ".join(points[first_index][0]),
        column_count=len(points[first_index][0]),
    )
    if max(map(len, points)) > 1 and (rows := _split_point_lists(lines, points)):
        return build_grid(rows, note)
    separator = choose_separator(point_lines[:200])[0]
    if separator in BLANK_RUNS or any(
        len(split_record(x, separator)) < 2 for x in point_lines[:-1]
    ):
        separator = "blanks"
    marked_rows = [_split_line(line, separator) for line in lines]
    column = find_mode(row.index(_MARK) for row in marked_rows if _MARK in row)
    # Among plain numbers, (1,234) is a negative number in accounting format.
    if separator == "blanks":
        words = (word for line in lines if _MARK not in line for word in line.split())
        is_accounting = any("," in word.strip(",") and is_number(word) for word in words)
    else:
        is_accounting = any(len(row) > column and is_number(row[column]) for row in marked_rows)
    if is_accounting:
        return None
    rows = list(map(_expand_marks, marked_rows, points, strict=True))
    index = next((index for index in reversed(range(first_index)) if lines[index]), None)
    if index is not None and not CAPTION.match(lines[index]):
        first_row = marked_rows[first_index]
        rows[index] = _split_header(lines[index], separator, first_row, points[first_index])
    return build_grid(rows, note)


def build_grid_with_points(rows: list[Row]) -> Grid:
    """Build a grid from another notation's `rows`, whose cells may be points."""
    return parse_points(["\t".join(row) for row in rows]) or build_grid(rows)


def _split_coordinates(point: str) -> Row:
    return [x.strip() for x in re.split("[;|]" if re.search("[;|]", point) else "[,，]", point)]


def _split_point_lists(lines: list[str], points: list[list[Row]]) -> list[Row] | None:
    """Split lines such as `red: (1, 2), (2, 1)` or `(1, 2) red, (7, 8) blue`."""
    rows: list[Row] = []
    for line, line_points in zip(lines, points, strict=True):
        items = [_split_line(item, "blanks") for item in re.split("[,;]", line.rstrip(".,;"))]
        if not line_points:
            rows.append([line])
        elif match := _CLASS_POINTS.fullmatch(line):
            rows += [[*point, match[1]] for point in line_points]
        elif all(item.count(_MARK) == 1 and len(item) > 1 for item in items):
            rows += map(_expand_marks, items, ([point] for point in line_points), strict=True)
        else:
            return None
    return rows


def _split_line(line: str, separator: str) -> Row:
    """Split `line` so that each `_MARK` is a cell of its own."""
    row: Row = []
    for cell in [line] if separator == "blanks" else split_record(line, separator):
        if _MARK not in cell:
            row.append(cell.strip().strip("'"))
            continue
        for part in re.split(f"({_MARK})", cell):
            words = (part := _PUNCTUATION.sub("", part).strip("'\"")).split()
            # A name or a class may contain blanks, as in `Class 1`.
            is_phrase = words and is_word(words[0]) and not any(map(is_number, words[:-1]))
            row += re.split(r"\s{2,}|\t", part) if is_phrase else words
    return row


def _expand_marks(row: Row, points: list[Row]) -> Row:
    remaining = iter(points)
    return [value for cell in row for value in (next(remaining, []) if cell == _MARK else [cell])]


def _split_header(line: str, separator: str, first_row: Row, points: list[Row]) -> Row:
    """Expand the name above a point to x1, x2 and so on, unless it has the form `(age, pay)`."""
    coordinate_names = _COORDINATE_NAMES.search(line)
    line = _COORDINATE_NAMES.sub(_MARK, line, count=1)
    names = split_record(line, "gaps" if separator == "blanks" else separator)
    names = re.split(r"[,\s]+", line) if len(names) == 1 else names
    if coordinate_names:
        index = next(index for index, name in enumerate(names) if _MARK in name)
        start = index - 1 if index and len(names) > len(first_row) else index  # `point (x, y)`
        return [*names[:start], *_split_coordinates(coordinate_names[1]), *names[index + 1 :]]
    if len(names) > len(_expand_marks(first_row, points)) and separator == "blanks":
        names = group_header_words([name for name in names if name], len(first_row))
    if len(names) != len(first_row):
        return names
    numbers = iter(range(1, sum(map(len, points)) + 1))
    names = [_MARK if cell == _MARK else name for name, cell in zip(names, first_row, strict=True)]
    return _expand_marks(names, [[f"x{next(numbers)}" for _ in point] for point in points])
