"""The kinds and roles that Orange's files declare for their columns."""

import re

from knnviz.tables.grid import ColumnDeclaration, Row
from knnviz.tables.options import ColumnKind
from knnviz.tables.schema import DeclaredRole

_KINDS: dict[str, ColumnKind] = {
    **dict.fromkeys(["c", "continuous", "n", "numeric"], "number"),
    **dict.fromkeys(["d", "discrete", "categorical"], "category"),
    **dict.fromkeys(["s", "string", "text", "t", "time", "basket"], "text"),
}
_ROLES: dict[str, DeclaredRole] = {
    **dict.fromkeys(["c", "class"], "label"),
    **dict.fromkeys(["m", "meta"], "meta"),
    **dict.fromkeys(["i", "ignore", "w", "weight"], "ignore"),
}
_PREFIX = re.compile(r"(?=\w)([cmi]?)([CDST]?)#(.+)")
ORANGE_MISSING_TOKEN = "~"


def parse_declaration_rows(rows: list[Row]) -> tuple[int, list[ColumnDeclaration]]:
    """Return how many rows under the header `rows[0]` hold types and flags, and their content."""
    if len(rows) < 3:
        return 0, []
    types, flags = ((row + [""] * len(rows[0]))[: len(rows[0])] for row in rows[1:3])
    # A list of values instead of a type declares a category.
    kinds = [_KINDS.get(cell, "category" if " " in cell else None) for cell in types]
    flag_lists = [[flag for flag in cell.split() if "=" not in flag] for cell in flags]
    all_flags = {flag for cell in flag_lists for flag in cell}
    has_types = any(cell in _KINDS for cell in types)
    has_types &= all(kind or not cell for kind, cell in zip(kinds, types, strict=True))
    # In a table of letters, `c` and `d` are data, and recur further down.
    recurs = has_types and any(cell in _KINDS for row in rows[3:] for cell in row)
    has_types &= not recurs or any(len(flag) > 1 for flag in all_flags & _ROLES.keys())
    has_flags = len(rows) > 3 and any(flags) and all_flags <= _ROLES.keys()
    if has_flags and (has_types or "class" in all_flags):
        roles = [_ROLES[cell[0]] if cell else None for cell in flag_lists]
        return 2, list(map(ColumnDeclaration, kinds, roles, strict=True))
    # An empty row of flags is not among `rows`.
    if has_types and not recurs and len(types) > 1 and all(cell in _KINDS for cell in types):
        return 1, list(map(ColumnDeclaration, kinds))
    return 0, []


def parse_name_prefixes(header: Row) -> tuple[Row, list[ColumnDeclaration]]:
    """Parse the short form, in which `cD#species` is a discrete class named `species`."""
    matches = [_PREFIX.fullmatch(name) for name in header]
    if not any(match and match[1] for match in matches) and not all(matches):
        return header, []
    names = [match[3] if match else name for match, name in zip(matches, header, strict=True)]
    return names, [
        ColumnDeclaration(_KINDS.get(match[2].lower()), _ROLES.get(match[1]))
        if match
        else ColumnDeclaration()
        for match in matches
    ]
