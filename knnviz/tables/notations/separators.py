"""Detection of the separator that splits a text into a table."""

import re
from collections import Counter

from knnviz.messages import Message
from knnviz.tables.grid import Row, measure_filled_width
from knnviz.tables.notations.delimited import BLANK_RUNS, split_record
from knnviz.tables.notations.rows import CAPTION, find_mode
from knnviz.tables.numbers import is_number, tokenize_number
from knnviz.tables.options import SEPARATORS, describe_separator

COMMENT = re.compile(r"#|%|//|```")
_RARE_SEPARATORS = ("，", "；", "、", "&", ":")
_MAX_SAMPLE_LENGTH = 30_000  # characters
_COMMON_SEPARATOR = re.compile(r"[\t;|]|\D,|,\D|,\d*,")
_TIME_OF_DAY = re.compile(r"(^|[\s,])\d\d?:\d\d(:\d\d)?([\s,]|$)")
# Leading digits and a blank remain when `1,5 2,5` is split at its decimal commas.
_UNSPLIT = re.compile(r"^\d+ |[,;\t|]|  ")


def choose_separator(lines: list[str]) -> tuple[str, list[Message]]:
    """Return the best separator for a text's first `lines`, and a note if another fits as well."""
    lines = [line[:100_000] for line in lines if line.strip()]
    lines = [line for line in lines if not COMMENT.match(line)] or lines or [""]
    line_count = min(30, max(2, _MAX_SAMPLE_LENGTH // (max(map(len, lines)) + 1)))
    later_lines = lines[len(lines) // 2 :][:line_count]  # these are past any title
    if rare_separator := _find_rare_separator(later_lines):
        return rare_separator, []
    if _is_aligned_by_tabs(lines):
        return "gaps", []
    lines = lines if len(lines) <= min(20, line_count) else later_lines
    sample = "".join(lines)
    splits = {
        name: [split_record(line, name) for line in lines]
        for name, delimiter in SEPARATORS.items()
        if delimiter in sample or name == "comma" or (name in BLANK_RUNS and " " in sample)
    }
    # Blanks also occur inside names, and commas inside numbers, so they must score clearly higher.
    penalized = set(BLANK_RUNS)
    words = [word for row in splits.get("blanks", []) for word in row[:20] if "," in word]
    if words and all(_score_cell(word, "blanks") > 0 for word in words):
        penalized.add("comma")
    scores = {name: _score_rows(rows, name) for name, rows in splits.items()}
    scores |= {name: 0.8 * scores[name] for name in penalized & scores.keys()}
    best = max(scores, key=scores.__getitem__)
    alternatives = [
        name
        for name, score in scores.items()
        if score > 0.97 * scores[best] and splits[name] != splits[best]
    ]
    note = Message(
        "separator_ambiguous",
        "The separator is ambiguous: {separator} was used, but {alternatives:list} fits as well.",
        separator=describe_separator(best),
        alternatives=list(map(describe_separator, alternatives)),
    )
    return best, [note] if alternatives else []


def _find_rare_separator(lines: list[str]) -> str | None:
    lines = [line for line in lines if not CAPTION.match(line)] or [""]
    for separator in _RARE_SEPARATORS:
        count = find_mode(line.count(separator) for line in lines)
        matching_count = sum(line.count(separator) == count for line in lines)
        if count and matching_count >= 0.6 * len(lines):
            are_keys = count == 1 and any(re.search(r"\d[ ,]+\S", line) for line in lines)
            is_content = separator == ":" and (are_keys or any(map(_TIME_OF_DAY.search, lines)))
            if not (is_content or any(map(_COMMON_SEPARATOR.search, lines))):
                return separator
    return None


def _is_aligned_by_tabs(lines: list[str]) -> bool:
    """Doubled tabs are empty cells, unless the rows are equally wide only without those."""
    if not all("\t" in line for line in lines) or len(lines[-1]) > 1_000:
        return False
    tab_widths, gap_widths = (
        {measure_filled_width(split_record(line.rstrip(), name)) for line in lines}
        for name in ("tab", "gaps")
    )
    return len(gap_widths) == 1 and len(tab_widths) > 1 and min(tab_widths) == min(gap_widths)


def _score_cell(cell: str, separator: str) -> int:
    """Return 1 for a number, -1 for a cell that another separator would split, and otherwise 0."""
    # Tabs are deliberate, so between them a number with any suffix, such as `2 stars`, counts.
    parse_number = tokenize_number if separator == "tab" else is_number
    if len(cell) < 50 and not cell.endswith(",") and parse_number(cell):
        return 1
    return -1 if _UNSPLIT.search(cell) else 0


def _score_rows(rows: list[Row], separator: str) -> float:
    """The score is high if rows are equally wide, cells are numbers, and no separator remains."""
    width_counts = Counter(len(row) for row in rows if len(row) > 1)
    if width_counts.total() < 0.3 * len(rows):
        return 0
    width = max(width_counts, key=lambda width: (width_counts[width], width))
    cells = [cell.strip() for row in rows if len(row) == width for cell in row[:: width // 16 + 1]]
    scores = [_score_cell(cell, separator) for cell in cells if cell]
    evenness = (width_counts[width] + width_counts.total()) / 2 / len(rows)
    return evenness * (1.1 + sum(scores) / max(len(scores), 1))
