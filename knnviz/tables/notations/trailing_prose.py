"""The questions or remarks under a table that was copied from a homework sheet."""

import re
from itertools import zip_longest

from knnviz.messages import Message
from knnviz.tables.grid import Row
from knnviz.tables.notations.delimited import BLANK_RUNS, split_record
from knnviz.tables.notations.rows import classify_cell, find_mode
from knnviz.tables.notations.separators import COMMENT, choose_separator

_MIN_ROWS = 3
_MAX_PROSE_LENGTH = 10_000  # characters
_FIRST_QUESTION = re.compile(r"(\(?[a1i]\)|[a1]\.|Q1\.?|Question 1\.?)\s+[^\W\d]{2,},? ")
_STRING_OR_COMMENT = re.compile(r"""(?<!\w)("[^"]*"|'[^']*')|#.*""")
_PLAIN_WORD = re.compile(r"(?<!\S)[^\W\d_]+[,.?!:]?(?!\S)")
_CJK_CHARACTER = re.compile("[\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7a3]")
_SENTENCE_END = re.compile(r"[^\s,;|，、][.?!:。？！：]\s*(\([^()]*\))?$")


def remove_trailing_prose(text: str, separator: str | None) -> tuple[str, list[Message]]:
    """Return `text` without the sentences or numbered questions under its table, and a note."""
    offset = text.find("\n", -_MAX_PROSE_LENGTH) + 1 if len(text) > _MAX_PROSE_LENGTH else 0
    matches = list(re.finditer(r"\S.*", text[offset:]))
    lines = [match[0].strip() for match in matches]
    is_prose = [_is_prose(line, next_line) for line, next_line in zip_longest(lines, lines[1:])]
    last_row_index = _MIN_ROWS - 1
    for index, line in enumerate(lines):
        is_question = _FIRST_QUESTION.match(line) and (line[-1] in ".?:)" or is_prose[index])
        is_question = is_question and not line.count(",") == lines[index - 1].count(",") > 0
        if index <= last_row_index or not (is_question or is_prose[index]):
            continue
        # Many other lines below mean that this is a title. An odd quote ends a multi-line cell.
        is_title = is_prose[index + 1 :].count(False) >= (index if is_question else _MIN_ROWS)
        if is_title or "".join(lines[index:]).count('"') % 2:
            continue
        table_lines = lines[max(1, index - 10) : index]
        table_separator = separator or choose_separator(table_lines)[0]
        rows = [split_record(line, table_separator) for line in table_lines]
        for later_index in reversed(range(index, index + 1 if is_question else len(lines))):
            cells = split_record(lines[later_index], table_separator)
            # Blanks inside a name shift the other cells, so they are also aligned from the right.
            steps = (1, -1) if table_separator in BLANK_RUNS else (1,)
            if any(_is_like_rows(cells[::step], [row[::step] for row in rows]) for step in steps):
                last_row_index = later_index
                break
        else:
            note = Message(
                "prose_skipped",
                "Skipped {line_count:count line} of questions or remarks under the table, from "
                "{first_line:quoted} on.",
                line_count=len(lines) - index,
                first_line=line,
            )
            return text[: text.rfind("\n", 0, offset + matches[index].start()) + 1], [note]
    return text, []


def _is_prose(line: str, next_line: str | None) -> bool:
    """Whether `line` has enough words for a sentence, which may continue on `next_line`."""
    if COMMENT.match(line) or (line.isascii() and line.count(" ") < 2):
        return False
    line = _STRING_OR_COMMENT.sub("", line)
    word_count = max(len(_PLAIN_WORD.findall(line)), 0.8 * len(_CJK_CHARACTER.findall(line)))
    if _SENTENCE_END.search(line):
        return word_count >= 3
    return word_count >= (5 if _SENTENCE_END.search(next_line or "") else 7)


def _is_like_rows(cells: Row, rows: list[Row]) -> bool:
    """Whether at least as many of `cells` match their column in `rows` as conflict with it."""
    if cells[-1].strip() in {"?", "？", *(row[-1].strip() for row in rows)} - {""}:
        return True  # the last cell is a known class, or the placeholder of a query
    width = find_mode(map(len, rows))
    score = -(len(cells) != width)
    for index, cell in enumerate(map(str.strip, cells[: min(width, 20)])):
        column = [row[index].strip() for row in rows if index < len(row)]
        if find_mode(map(classify_cell, column)) == "N":
            score += -1 if classify_cell(cell) == "W" or cell.endswith(".") else 1
        else:
            score += 1 if cell in column else -(len(cell) > 2 * max(map(len, column)))
    return score >= 0
