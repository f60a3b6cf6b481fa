"""Tables written as code: Python's lists, tuples and dicts, NumPy's arrays and R's vectors."""

import re
from dataclasses import dataclass, field

from knnviz.errors import InputError
from knnviz.messages import Message
from knnviz.tables.grid import Grid, Row
from knnviz.tables.limits import check_shape
from knnviz.tables.notations.rows import build_grid, find_mode
from knnviz.tables.numbers import is_number

_CALL = r"(?:(?:np|numpy|pd|pandas|torch)\.\w+|array|DataFrame|data\.frame|tibble|factor|list|c)\("
# Up to 9 lines of any other text can precede the code.
_PREAMBLE = re.compile(rf"(?:.*+\n){{0,9}}?(?=[ \t]*(?:[\w.]+ *(?:=|<-) *)?(?:{_CALL}|[\[({{]))")
_TOKEN = re.compile(
    rf"""[^\S\n]*+(?:(?P<comment>\#.*|```)|(?P<open>{_CALL}|[\[({{])|(?P<close>[\])}}])"""
    r"""|(?P<key><-|[:=])|(?P<end>[,;\n])|(?P<string>"[^"\n]*"|'[^'\n]*'|[‘“][^’”\n]*[’”])"""
    r"""|(?P<bare>(?:[^\s\[\](){},;:=<#]|<(?!-)| (?!['"]))+))"""
)
_JSON_RECORDS = re.compile(r'\s*\[\s*\{\s*"')
_QUERY_NAME = re.compile("test|query|new|^q$", re.IGNORECASE)
_MAX_DEPTH = 20
_POINT_KEY = "\0"  # the key of a value whose key in the code is a point


@dataclass
class _Node:
    """The items between two brackets. An item's key is empty if it has none."""

    opener: str
    items: list[tuple[str, _Node | str]] = field(default_factory=list)

    @property
    def children(self) -> list[tuple[str, _Node]]:
        return [(key, item) for key, item in self.items if isinstance(item, _Node)]


def is_code(head: str) -> bool:
    """Whether `head`, which may be truncated anywhere, can be the start of code."""
    preamble = _PREAMBLE.match(head)
    return bool(preamble and _parse_tree(head[preamble.end() :]))


def parse_code(lines: list[str]) -> Grid | None:
    code = _PREAMBLE.split("\n".join(lines) + "\n", maxsplit=1)[-1]
    root = _parse_tree(code)
    if root is None:
        return None
    # In `x1 = (1, 2), y1 = red`, the values outside brackets are the classes.
    if 1 < len(root.children) == len(root.items) / 2 and root.children[0][1].opener == "(":
        return None
    skipped: list[str] = []
    rows = _extract_rows(root, skipped)
    if len(rows) < 2 or max(map(len, rows)) < 2:
        return None
    preamble_lines = lines[: len(lines) - code.count("\n")]
    titles = [line for line in preamble_lines if not re.match(r"\s*(import |from |#|```|$)", line)]
    names = re.split(r"\s*[,\t]\s*|\s+", titles[-1].strip()) if titles else []
    if len(names) == len(rows[0]) and any(map(is_number, rows[0])) and titles[-1][-1] != ":":
        rows, titles = [names, *rows], titles[:-1]
    skipped = titles + skipped
    note = Message(
        "code_skipped", "Skipped as no part of the table: {texts:quoted_list 3}.", texts=skipped
    )
    return build_grid(rows, note) if skipped else build_grid(rows)


def _parse_tree(code: str) -> _Node | None:
    stack, key = [_Node("")], ""
    for token in _TOKEN.finditer(code):
        kind, items = token.lastgroup or "", stack[-1].items
        value, (last_key, last_item) = token[kind].strip(), items[-1] if items else ("", None)
        # Outside brackets, a value without a name is not code.
        if len(stack) == 1 and kind != "key" and isinstance(last_item, str) and not last_key:
            return None
        if kind == "open":
            stack.append(_Node(value))
            items.append((key, stack[-1]))
        elif kind == "close":
            node = stack.pop()
            # A call such as `np.array([...])` only wraps its argument.
            if stack and len(node.opener) > 1 and len(node.children) == 1:
                stack[-1].items[-1] = (stack[-1].items[-1][0], node.children[0][1])
        elif kind == "key" and items and (isinstance(last_item, str) or value == ":"):
            key = str(items.pop()[1]) if isinstance(last_item, str) else _POINT_KEY
            continue
        elif kind not in ("string", "bare") or not value:
            continue
        elif key == _POINT_KEY and isinstance(last_item, _Node):
            last_item.items.append(("", value.strip("'\"")))
        elif kind == "string":
            items.append((key, value[1:-1]))
        else:
            # NumPy prints no commas.
            parts = value.split() if all(map(is_number, value.split())) else [value]
            items += [(key, "" if part in ("None", "np.nan") else part) for part in parts]
        key = ""
        if not 0 < len(stack) < _MAX_DEPTH:
            return None
    return None if _JSON_RECORDS.match(code) else stack[0]


def _flatten_item(item: _Node | str) -> Row:
    if isinstance(item, str):
        return [item]
    return [cell for _, child in item.items for cell in _flatten_item(child)]


def _extract_rows(node: _Node, skipped: list[str]) -> list[Row]:
    """Return the table in `node`, and append the other variables to `skipped`."""
    skipped += [f"{key} = {item}" for key, item in node.items if key and isinstance(item, str)]
    header = [_flatten_item(child) for key, child in node.children if key == "columns"]
    children = [(key, child) for key, child in node.children if key != "columns"]
    if len(children) == 1 and children[0][1].children:
        return header + _extract_rows(children[0][1], skipped)
    if not children or not all(key for key, _ in children):
        return header + _extract_records([child for _, child in children])
    # Each class may have a list of its points.
    rows = [[*_flatten_item(item), key] for key, child in children for _, item in child.children]
    are_classes = all(child.children and not _QUERY_NAME.search(key) for key, child in children)
    if are_classes and len(set(map(len, rows))) == 1:
        return rows
    if all(child.opener == "(" for _, child in children):
        return [[key, *_flatten_item(child)] for key, child in children]

    # Otherwise, each list is a column, and a list of points is several.
    length = max(len(child.items) for _, child in children)
    for key, child in children:
        if len(child.items) < length and not _QUERY_NAME.search(key):
            raise InputError(
                "list_lengths_differ",
                "The list {name:quoted} has {length} values, but another has {max_length}.",
                name=key,
                length=len(child.items),
                max_length=length,
            )
    skipped += [key for key, child in children if len(child.items) < length]
    children = [(key, child) for key, child in children if len(child.items) == length]
    if len(children) == 1 and children[0][1].children:
        return header + _extract_rows(children[0][1], skipped)
    names: Row = []
    rows = [[] for _ in range(length)]
    for key, child in children:
        parts = [_flatten_item(item) for _, item in child.items]
        width = find_mode(map(len, parts or [[]]))
        names += [key] if width == 1 else [f"{key}{index + 1}" for index in range(width)]
        for row, part in zip(rows, parts, strict=True):
            row += part + [""] * (width - len(part))
    return [*(header or [names]), *rows]


def _extract_records(nodes: list[_Node]) -> list[Row]:
    if not nodes or not all(key for node in nodes for key, _ in node.items):
        return list(map(_flatten_item, nodes))
    if any(node.children for node in nodes):
        return []
    records = [{key: str(item) for key, item in node.items} for node in nodes]
    names = list(dict.fromkeys(name for record in records for name in record))
    check_shape(len(records), len(names))
    return [names, *([record.get(name, "") for name in names] for record in records)]
