"""Blank-separated text whose cells contain blanks too, as in a table copied from a PDF.

Each number in a row is a cell. The words between the numbers are distributed among the columns.
"""

import re
from itertools import pairwise

from knnviz.messages import Message
from knnviz.tables.grid import Grid, Row
from knnviz.tables.notations.delimited import BLANK_RUNS, split_record
from knnviz.tables.notations.rows import CAPTION, build_grid, classify_cell, find_mode
from knnviz.tables.notations.transpose import is_transposed
from knnviz.tables.numbers import is_number
from knnviz.tables.options import SEPARATORS
from knnviz.tables.units import UNIT

_WORD = re.compile(r"\([^()]*\)(?!\S)|\[[^\[\]]*\](?!\S)|[^ \t]+")
# In aligned text, a minus sign can take the only blank between two numbers.
_ADJACENT_NUMBERS = re.compile(r"(?<!\S)-?\d+\.\d+(?:-\d+\.\d+)+(?!\S)")
_CLASS_PREFIX = re.compile(r"(?i)class|group|type|cluster|category|point|klasse")
_ROW_NUMBER_NAME = re.compile(r"(?i)(id|no|nr|obs|day|row|case|item|sample|#)\.?")
_NAME_PREFIX = re.compile(r"(?i)of|in|per|no\.|number|avg\.?|total|annual|[-/=#]")
_NAME_SUFFIX = re.compile(
    r"(?i)length|width|size|index|name|type|score|rate|level|count|id|no\.?|status|label|value"
    r"|group|scenes|studied|slept|income|durability|strength|pressure|of|in|per|\d+|[-/=]"
)


def parse_phrases(lines: list[str], separator: str) -> Grid | None:
    """Return None if it is enough to split `lines` at the detected `separator`."""
    delimiters = '"\t' + ("" if separator in BLANK_RUNS else SEPARATORS.get(separator, separator))
    if any(delimiter in line for line in lines[len(lines) // 2 :] for delimiter in delimiters):
        return None
    words = {i: _split_words(line) for i, line in enumerate(lines) if not CAPTION.match(line)}
    indices = [index for index, row in words.items() if len(row) > 1]
    if len(indices) < 2 or _is_gap_separated([lines[index] for index in indices]):
        return None
    rows = [[line] for line in lines]
    kinds = {index: "".join(map(classify_cell, words[index])) for index in indices}
    # In a transposed table, a name of any length precedes the same count of values in each row.
    count = max(len(kind) - len(kind.rstrip("NM")) for kind in kinds.values())
    if count >= 3 and len(indices) < 50 and min(map(len, kinds.values())) > count:
        named_rows = [_join_words(words[index], 0, -count) for index in indices]
        if is_transposed(named_rows):
            return build_grid(rows[: indices[0]] + named_rows)
    matches = _match_rows(kinds)
    if len(matches) < max(2, len(indices) / 2):
        return None
    first, last = min(matches), max(matches)
    columns, group_count = [], matches[first].re.groups
    for group in range(1, group_count + 1):
        runs = [words[index][slice(*match.span(group))] for index, match in matches.items()]
        columns += _split_runs(runs, is_last=group == group_count)

    header_indices = [index for index in indices if index < first][-1:]
    names = _attach_remarks([word for index in header_indices for word in words[index]])
    # A header whose cells wrapped in the PDF spans several lines, and its last line is too short.
    above = [index for index, row in words.items() if index < first and row]
    wrapped_names = _attach_remarks([word for index in above for word in words[index]])
    if len(above) > 1 and len(names) < len(columns) <= len(wrapped_names):
        is_wrapped = len(names) < len(columns) - 1 or any(lines[i][0] in "([" for i in above)
        if is_wrapped and lines[above[-1]][0] != " " and all(len(words[i]) < 5 for i in above):
            header_indices, names = above, wrapped_names
    columns = _merge_columns(columns, names)
    for index in indices:
        if index > first and (index < last or "N" in kinds[index][:2]):
            rows[index] = words[index]
    for index, *row in zip(matches, *columns, strict=True):
        rows[index] = row
    notes = []
    phrases = (cell for column in columns for cell in column if " " in cell and not is_number(cell))
    if phrase := next(phrases, None):
        notes.append(Message("words_joined", "Read {phrase:quoted} as one cell.", phrase=phrase))
    for index in header_indices[:-1]:
        rows[index] = []
    for index in header_indices[-1:]:
        # A printed table has no name above its row names.
        index_end = lines[first].find(words[first][0]) + len(columns[0][0])
        width = len(columns) - (len(names) != len(columns) and lines[index][:index_end].isspace())
        rows[index] = split_record(lines[index], "gaps")
        if len(rows[index]) != width:
            rows[index] = group_header_words(names, width)
            note = Message(
                "header_words_joined",
                "The header has more words than there are columns. Read as {names:quoted_list}.",
                names=rows[index],
            )
            notes += [note] if len(names) > width else []
    is_unchanged = all(
        split_record(lines[index], "blanks") == list(filter(None, rows[index]))
        for index in [*header_indices, *matches]
    )
    return None if is_unchanged and separator == "blanks" else build_grid(rows, *notes)


def group_header_words(words: Row, width: int) -> Row:
    """Join `words` into at most `width` names, split where a new name is most likely to start."""
    has_capitals = sum(word[0].isupper() for word in words) > 1
    scores = [
        4 * (left[-1] in ")]")
        - 3 * (has_capitals and right[0].islower())
        - 3 * bool(_NAME_PREFIX.fullmatch(left))
        - 2 * bool(_NAME_SUFFIX.fullmatch(right.partition(" ")[0]))
        - (right[-1] in ")]")
        + (words.count(right) > 1)
        for left, right in pairwise(words)
    ]
    starts = sorted(sorted(range(1, len(words)), key=lambda index: -scores[index - 1])[: width - 1])
    return [" ".join(words[start:end]) for start, end in pairwise([0, *starts, len(words)])]


def _attach_remarks(words: Row) -> Row:
    """Join each remark in brackets to the name before it."""
    return re.sub(r"\n(?=[(\[])", " ", "\n".join(words)).splitlines()


def _split_words(line: str) -> Row:
    """Split `line` at blanks, but keep a number and its unit together."""
    words: Row = []
    line = _ADJACENT_NUMBERS.sub(lambda match: match[0].replace("-", " -"), line)
    for word in _WORD.findall(line):
        # A single letter is more often a class.
        is_unit = (len(word) > 1 or word in "%€°") and UNIT.fullmatch(word)
        if is_unit and words and is_number(f"{words[-1]} {word}"):
            words[-1] += f" {word}"
        else:
            words.append(word)
    return words


def _is_gap_separated(lines: list[str]) -> bool:
    rows = [split_record(line, "gaps") for line in lines]
    width = len(rows[len(rows) // 2])
    is_even = width > 1 and all(len(row) == width for row in rows[1:-1])
    has_unsplit_cell = any(re.match(r"[-\d.]+( +-?\d+\.| \d\d?$)", cell) for cell in rows[1])
    has_row_names = len(rows[0]) == len(lines[0].split()) == width - 1
    return is_even and not has_unsplit_cell and (len(rows[0]) == width or has_row_names)


def _match_rows(kinds: dict[int, str]) -> dict[int, re.Match[str]]:
    """Match each line's `kinds` to the most common order of numbers and runs of words."""
    _, *later = kinds.values()
    complete = [row for row in later if "M" not in row] or [row.replace("M", "W") for row in later]
    shape = find_mode(re.sub("W+", "W", row) for row in complete)
    groups = ["([NM])" if kind == "N" else "([WM]+)" for kind in shape]
    if shape.endswith("NW"):
        groups[-1] = "([WM].*|)"  # a class may contain a number, or be absent
    strict = re.compile("".join(groups))
    # A title may contain a number too, as in `Apollo 13`.
    loose = re.compile("".join(["(.+)", *groups[1:]])) if shape.startswith("WN") else strict
    # Without numbers, the first line is taken as the header.
    indices = list(kinds)[0 if "N" in shape else 1 :]
    matches = {i: strict.fullmatch(kinds[i]) or loose.fullmatch(kinds[i]) for i in indices}
    return {index: match for index, match in matches.items() if match}


def _split_runs(runs: list[Row], is_last: bool) -> list[Row]:
    """Split one run of words from each row into as many columns as the shortest run has words."""
    # The last row may be the query, with no class or with a placeholder for it.
    complete = [run for run in runs[: len(runs) - is_last] if run not in ([], ["?"], ["？"])]
    width = min(map(len, complete), default=1)
    # Titles differ in length, and seldom share their first or last word.
    are_titles = len(set(map(len, complete))) > 1 and all(
        len({run[index] for run in complete}) > 0.8 * len(complete) for index in (0, -1)
    )
    if width == 1 or are_titles:
        return [[" ".join(run) for run in runs]]
    # A longer run joins its extra words where that leaves the most words in their usual column.
    known_cells = {cell for run in runs if len(run) == width for cell in enumerate(run)}
    rows = []
    for run in runs:
        run = run + [""] * (width - len(run))
        length = len(run) - width + 1
        splits = [_join_words(run, start, start + length) for start in range(width)]
        rows.append(max(splits, key=lambda row: len(known_cells.intersection(enumerate(row)))))
    return list(map(list, zip(*rows, strict=True)))


def _join_words(words: Row, start: int, end: int) -> Row:
    return [*words[:start], " ".join(words[start:end]), *words[end:]]


def _merge_columns(columns: list[Row], names: Row) -> list[Row]:
    """Merge adjacent columns if one is a constant word, or if the header has too few `names`."""
    while len(columns) > 2 and len(columns) != len(names):
        has_words = [any(classify_cell(cell) == "W" for cell in cells[:-1]) for cells in columns]
        is_constant = [
            has_word and len(set(cells) - {"", "?", "？"}) == 1
            for has_word, cells in zip(has_words, columns, strict=True)
        ]
        # Each candidate is the index of a pair's left column, in order of preference.
        pairs, lacks_names = range(len(columns) - 1), 0 < len(names) < len(columns)
        suffixed = [i for i in pairs if lacks_names and is_constant[i + 1] and not has_words[i]]
        candidates = [i for i in pairs if is_constant[i] and _CLASS_PREFIX.fullmatch(columns[i][0])]
        candidates += [i for i in suffixed if UNIT.fullmatch(columns[i + 1][0])]
        candidates += [i for i in pairs if names and is_constant[i] and has_words[i + 1]] + suffixed
        if lacks_names:
            candidates += [i for i in pairs if is_constant[i] or is_constant[i + 1]]
            # pandas and R print no name above the row numbers.
            is_index = columns[0][0] in ("0", "1") and all(map(str.isdecimal, columns[0]))
            is_index &= len(set(columns[0])) == len(columns[0]) and len(columns) == len(names) + 1
            if not is_index or _ROW_NUMBER_NAME.fullmatch(names[0]):
                word_pairs = [i for i in pairs if has_words[i] and has_words[i + 1]]
                candidates += sorted(word_pairs, key=lambda i: -_score_pair(*columns[i : i + 2]))
        if not candidates:
            break
        pair = slice(candidates[0], candidates[0] + 2)
        columns[pair] = [[" ".join(cells).strip() for cells in zip(*columns[pair], strict=True)]]
    return columns


def _score_pair(left: Row, right: Row) -> float:
    """Return 1 if each word always occurs with the same other, as the words of one name do."""
    return min(len(set(left)), len(set(right))) / len(set(zip(left, right, strict=True)))
