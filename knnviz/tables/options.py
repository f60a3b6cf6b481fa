"""The user's overrides of what the reader would infer. This module must not import NumPy."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from knnviz.errors import InputError
from knnviz.i18n import mark_translatable
from knnviz.messages import Message

type ColumnKind = Literal["number", "category", "text"]
type DecimalMark = Literal["point", "comma"]

KINDS: tuple[ColumnKind, ...] = ("number", "category", "text")
DECIMALS = {"point": ".", "comma": ","}
# `blanks` is any run of spaces or tabs. `gaps` needs two spaces or a tab, so a cell may have one.
SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "pipe": "|", "gaps": "\t", "blanks": " "}
_SEPARATOR_ALIASES = {",": "comma", ";": "semicolon", "\t": "tab", "|": "pipe", " ": "blanks"}
_SEPARATOR_ALIASES |= {"space": "blanks", "colon": ":"}
_SEPARATOR_NAMES = {
    "comma": mark_translatable("comma"),
    "semicolon": mark_translatable("semicolon"),
    "tab": mark_translatable("tab"),
    "pipe": mark_translatable("pipe"),
    "gaps": mark_translatable("gaps"),
    "blanks": mark_translatable("blanks"),
    "，": mark_translatable("full-width comma"),
    "；": mark_translatable("full-width semicolon"),
    ":": mark_translatable("colon"),
}
ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": mark_translatable("Western European"),
    "cp1250": mark_translatable("Central European"),
    "cp1251": mark_translatable("Cyrillic"),
    "cp1253": mark_translatable("Greek"),
    "cp1254": mark_translatable("Turkish"),
    "cp1255": mark_translatable("Hebrew"),
    "cp1256": mark_translatable("Arabic"),
    "cp874": mark_translatable("Thai"),
    "gb18030": mark_translatable("Simplified Chinese"),
    "big5": mark_translatable("Traditional Chinese"),
    "cp932": mark_translatable("Japanese"),
    "cp949": mark_translatable("Korean"),
}


@dataclass(frozen=True)
class ReadOptions:
    """A field of None is inferred."""

    encoding: str | None = None
    separator: str | None = None  # a key of `SEPARATORS`, or else the separator itself
    header: bool | None = None
    decimal: str | None = None
    sheet: str | None = None
    kinds: Mapping[str, str] = field(default_factory=dict)  # by column name
    turn: bool | None = None  # whether the table is transposed, with one row for each column
    # By column name, the levels of an ordinal column, lowest first.
    orders: Mapping[str, Sequence[str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        object.__setattr__(self, "separator", _normalize_separator(self.separator))
        if self.decimal in (".", ","):
            object.__setattr__(self, "decimal", "point" if self.decimal == "." else "comma")
        if not isinstance(self.kinds, Mapping) or not isinstance(self.encoding, str | None):
            raise InputError(
                "read_option_type_invalid",
                "encoding must be a string, and kinds a dict by column name.",
            )
        object.__setattr__(self, "orders", _normalize_orders(self.orders))
        _check_choice("header", self.header, (True, False))
        _check_choice("turn", self.turn, (True, False))
        _check_choice("decimal", self.decimal, tuple(DECIMALS))
        for kind in self.kinds.values():
            _check_choice("kind", kind or "", KINDS)


def describe_separator(separator: str) -> Message | str:
    """Return the name of a `ReadOptions.separator`, or its characters if it has no name."""
    if name := _SEPARATOR_NAMES.get(separator):
        return Message.from_constant("separator_name", name)
    return separator if separator in ("、", "&") else repr(separator)


def _check_choice(name: str, value: object, choices: tuple[object, ...]) -> None:
    # 0 equals False, but pandas' `header=0` means the opposite.
    if value is not None and (value not in choices or type(value) is int):
        raise InputError(
            "read_option_invalid",
            "{name} must be one of {choices}; got {value!r}.",
            name=name,
            choices=", ".join(map(str, choices)),
            value=value,
        )


def _normalize_orders(orders: object) -> dict[str, tuple[str, ...]]:
    if isinstance(orders, Mapping) and all(isinstance(v, list | tuple) for v in orders.values()):
        return {name: tuple(map(str, levels)) for name, levels in orders.items()}
    raise InputError(
        "orders_type_invalid",
        "orders must be a dict from column names to lists of levels; got {orders!r}.",
        orders=orders,
    )


def _normalize_separator(value: object) -> str | None:
    if isinstance(value, str):
        text = value.replace("\\t", "\t")
        text = _SEPARATOR_ALIASES.get(text, text)
        # Any other word is more likely a misspelt name than a separator.
        if text in SEPARATORS or (text and not re.search(r'["\r\n]|[a-zA-Z]{2}', text)):
            return text
    if value is None:
        return None
    raise InputError(
        "separator_invalid",
        "The separator is one of {names}, or characters such as : or ~; got {value!r}.",
        names=", ".join(SEPARATORS),
        value=value,
    )
