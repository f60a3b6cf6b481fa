"""Tables formatted for display: LaTeX, Markdown, boxes and console output."""

import re

from knnviz.errors import InputError
from knnviz.tables.grid import Grid, Row
from knnviz.tables.notations.points import build_grid_with_points
from knnviz.tables.notations.rows import find_mode

_TEX_BEGIN = re.compile(r"\\begin\{(tabular[x*]?|array|longtable|tblr|[pb]?matrix)\}")
_TEX_ARGUMENT = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
_TEX_LAYOUT = re.compile(
    rf"\\(?:begin|end|caption|label|cline|cmidrule(?:\(\w*\))?|rowcolor|cellcolor|vspace)"
    rf"(?:\[[^\]]*\]|{_TEX_ARGUMENT})*|\\(?:hline|(?:top|mid|bottom)rule|addlinespace|centering)"
    rf"|\\end(?:first)?head|\\(?:text)?color\{{\w*\}}|(?<!\\)%.*"
)
_TEX_SPAN = re.compile(rf"\\multicolumn\{{(\d{{1,2}})\}}{_TEX_ARGUMENT}({_TEX_ARGUMENT})")
_TEX_STYLE = re.compile(
    r"\\(?:text\w*|math\w+|emph|bf\w*|it|itshape|rm|bm|boldsymbol|underline|num|left|right)\b"
    r"|\\[()!]|(?<!\\)[${}]|(?<!\\)_(?=[\d{])"
)
_BAR = re.compile(r"[|│┃║┆](?<!\\.)")
_RULE = re.compile(r"(?=[-=+|:\s\u2500-\u257f]++$)(.*[-=─━═]{2}|[^|]*+\|.*-).*")
_EMPHASIS = re.compile(r"^(\*{1,3}|_{1,2}|`)(?=[^*_])(.+?)\1$")
_BOX_FOOTER = re.compile(r"\(\d+ rows?\)|\d+ rows? in set.*|shape: \(\d+, \d+\)|```\w*")
_POLARS_TYPE = re.compile(r"---|[iuf](8|16|32|64)|str|bool|cat")
_CONSOLE_METADATA = re.compile(
    r"\[\d+ rows x \d+ columns\]|# A tibble:.*|Out\[\d+\]:"
    r"|>(>>)? (?=.*\(|(?!.*(\d\s|[,;\t])|\d)).*"  # a prompt, but not a row that starts with `> 50`
    r"|[\s*]*+(<(dbl|int|chr|fct|fctr|lgl|ord|date|dttm|num|char)>\s*)+"
)
_CONSOLE_RULE = re.compile(r"\s*[-=─━═]{3}[-=─━═\s]*")
_ELLIPSIS = re.compile(r"\s*(\.{2,3}\s+)+\.{2,3}\s*|# (ℹ|i|…|\.\.\.) .*more (row|variable).*")


def parse_latex(lines: list[str]) -> Grid | None:
    text = "\n".join(lines)
    row_count = sum("&" in line and "\\\\" in line for line in lines)
    begin = _TEX_BEGIN.search(text)
    if not row_count or not (begin or row_count > sum(map(bool, lines)) / 3):
        return None
    if begin:
        text = text[begin.start() :].partition(f"\\end{{{begin[1]}}}")[0]
    text = _TEX_LAYOUT.sub("", text)
    # A cell that spans columns is followed by empty cells.
    text = _TEX_SPAN.sub(lambda match: match[2] + "&" * (int(match[1]) - 1), text)
    lines = re.split(r"\\\\(?:\[[^\]]*\])?|\\tabularnewline", text)
    return build_grid_with_points([[*map(_strip_tex, re.split(r"(?<!\\)&", x))] for x in lines])


def _strip_tex(cell: str) -> str:
    cell = re.sub(r"\\[,; ]|~", " ", _TEX_STYLE.sub("", cell))
    return " ".join(cell.replace("\\", "").split())


def parse_boxed(lines: list[str]) -> Grid | None:
    """Parse Markdown, and the boxes that MySQL, psql or polars print."""
    lines = [line.strip() for line in lines]
    content_lines = [line for line in lines if line and not _RULE.fullmatch(line)]
    row_lines = [line for line in content_lines if _BAR.search(line)]
    is_framed = all(_BAR.match(line) and _BAR.match(line[-1]) for line in row_lines)
    has_rule = len(content_lines) < sum(map(bool, lines))
    if len(row_lines) < max(2, len(content_lines) / 3) or not (has_rule or is_framed):
        return None
    has_frame = find_mode(bool(_BAR.match(line)) for line in row_lines)
    rows: list[Row] = []
    for line in lines:
        cells = _BAR.split(line)
        if has_frame:
            cells = cells[not cells[0] : len(cells) - (not cells[-1])]
        row = [_strip_markdown(cell.strip()) for cell in cells]
        is_decoration = _RULE.fullmatch(line) or _BOX_FOOTER.fullmatch(line)
        rows.append([] if is_decoration or all(map(_POLARS_TYPE.fullmatch, row)) else row)
    return build_grid_with_points(rows)


def _strip_markdown(cell: str) -> str:
    cell = re.sub(r"\$[^$]+\$", lambda formula: _strip_tex(formula[0]), _EMPHASIS.sub(r"\2", cell))
    cell = re.sub(r"</?(b|i|sub|strong|em)>|\*\*", "", cell.replace("<br>", " "))
    return cell.replace("\\|", "|").replace("\\_", "_")


def strip_console_output(lines: list[str]) -> list[str]:
    """Empty the lines of prompts, sizes, types and rules that pandas, R or `tabulate` print."""
    # knitr and reprex prefix each line of output.
    if all(line.startswith(("## ", "#> ")) for line in lines if line.strip()):
        lines = [line[3:] for line in lines]
    if any(map(_CONSOLE_METADATA.fullmatch, lines)) and any(
        _ELLIPSIS.fullmatch(line) or " ... " in line or line.endswith(" \\") for line in lines
    ):
        raise InputError(
            "printed_table_truncated",
            "This table was cut short or wrapped when it was printed. Print it with to_csv() in "
            "pandas or write.csv() in R, and paste that.",
        )
    return [
        "" if _CONSOLE_RULE.fullmatch(line) or _CONSOLE_METADATA.fullmatch(line) else line
        for line in lines
    ]
