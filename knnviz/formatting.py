"""Formatting of counts, lists and numbers for messages, tables and cells."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from knnviz.i18n import mark_translatable, translate_template

_ITEM_SEPARATOR = mark_translatable("{a}, {b}")
_LAST_ITEM = mark_translatable("{items} and {last}")
_OMITTED_ITEMS = mark_translatable("{count:,} more")
_MAX_NAME_LENGTH = 32
# With this many extra digits, values that differ by more than `_TIE_TOLERANCE` have distinct texts.
_MAX_EXTRA_DIGITS, _TIE_TOLERANCE = 6, 1e-9
# The right-to-left scripts, and the bidi control characters.
_BIDI_CHARACTER = re.compile(
    r"[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff"
    r"\u200f\u202a-\u202e\u2066-\u2069]"
)
_BIDI_ISOLATE = re.compile(r"[\u2066-\u2069]")
_ISOLATED_RUN = re.compile(r"\u2068[^\u2066-\u2069]*\u2069")
_FULL_WIDTH_TERMINATORS = ("。", "！", "？")


def format_count(count: int, noun: str) -> str:
    """Return `count` followed by the singular or plural of `noun`, such as `1,200 rows`."""
    singular, _, plural = noun.partition("|")
    plural = plural or singular + ("es" if singular.endswith("s") else "s")
    return f"{count:,} {singular if count == 1 else plural}"


def truncate_text(text: str, max_length: int) -> str:
    return text if len(text) <= max_length else text[: max_length - 1] + "…"


def quote_text(value: object, max_length: int = 60) -> str:
    return f"“{truncate_text(str(value), max_length)}”"


def format_list(items: Sequence[object], max_count: int = 6, total_count: int | None = None) -> str:
    """Return `a, b and c`, or the first `max_count` items and how many of `total_count` remain."""
    # "and 1 more" is no shorter than the item that it would replace.
    parts = [str(item) for item in (items if len(items) == max_count + 1 else items[:max_count])]
    if omitted_count := (len(items) if total_count is None else total_count) - len(parts):
        parts.append(translate_template(_OMITTED_ITEMS).format(count=omitted_count))
    if len(parts) < 2:
        return "".join(parts)
    items_text = translate_template(_ITEM_SEPARATOR).format(a="", b="").join(parts[:-1])
    return translate_template(_LAST_ITEM).format(items=items_text, last=parts[-1])


def join_sentences(sentences: Iterable[str]) -> str:
    """Separate `sentences` by a space, except after full-width punctuation, which includes one."""
    return "".join(
        sentence if sentence.endswith(_FULL_WIDTH_TERMINATORS) else f"{sentence} "
        for sentence in sentences
    ).removesuffix(" ")


def _drop_rounding_error(value: float) -> float:
    """Keep 13 digits, so that a midpoint such as 2.8125 rounds the same way on every platform."""
    # Adding 0.0 normalizes -0.0.
    return float(f"{value:.13g}") + 0.0 if abs(value) < 1e9 else value


def format_number(value: float) -> str:
    """Round for display: three decimals, or four significant digits if `abs(value)` is below 1."""
    value = _drop_rounding_error(value)
    if abs(value) >= 1e15 or abs(value) < 1:
        return f"{value:.4g}".replace("-", "−")
    return f"{value:.3f}".rstrip("0").rstrip(".").replace("-", "−")


def format_cell_number(value: float, decimal: str = "point") -> str:
    """Return cell text that parses back to `value`, to 15 significant digits."""
    text = str(int(value)) if value.is_integer() and abs(value) < 1e16 else f"{value:.15g}"
    return text if decimal == "point" else text.replace(".", ",")


def format_grouped_number(value: float, extra_digits: int = 0) -> str:
    """Like `format_number`, but from 1,000 on with grouping and less precision: `92,159`."""
    value = _drop_rounding_error(value)
    magnitude = abs(value)
    if not 1 <= magnitude < 1e15:
        return f"{value:.{4 + extra_digits}g}".replace("-", "−")
    decimals = (3 if magnitude < 1_000 else 1 if magnitude < 10_000 else 0) + extra_digits
    text = f"{value:,.{decimals}f}".replace("-", "−")
    return text.rstrip("0").rstrip(".") if decimals else text


def format_distinct_numbers(values: Iterable[float]) -> dict[float, str]:
    """Map each value to `format_grouped_number`, with extra digits where unequal ones collide."""
    texts = {value: format_grouped_number(value) for value in sorted(set(values))}
    for extra_digits in range(1, _MAX_EXTRA_DIGITS + 1):
        ambiguous_texts = {
            texts[low]
            for low, high in pairwise(texts)
            if texts[low] == texts[high] and not math.isclose(low, high, rel_tol=_TIE_TOLERANCE)
        }
        if not ambiguous_texts:
            break
        for value, text in texts.items():
            if text in ambiguous_texts:
                texts[value] = format_grouped_number(value, extra_digits)
    return texts


def isolate_text(text: str) -> str:
    """Wrap `text` in FSI and PDI if it could reorder the sentence around it.

    A phrase whose right-to-left parts are already isolated is returned unchanged.
    """
    if text.isascii() or not _BIDI_CHARACTER.search(_ISOLATED_RUN.sub("", text)):
        return text
    # An unbalanced isolate in `text` would pair with ours.
    return f"\u2068{_BIDI_ISOLATE.sub('', text)}\u2069"


def format_inline_name(name: str) -> str:
    """Shorten and isolate a user's `name`. Its end is kept, as long names often differ there."""
    if len(name) > _MAX_NAME_LENGTH:
        suffix_length = _MAX_NAME_LENGTH // 3
        name = truncate_text(name, _MAX_NAME_LENGTH - suffix_length) + name[-suffix_length:]
    return isolate_text(name)


class TextFormat(NamedTuple):
    """How a sentence formats its numbers, and the names that come from a user's table."""

    format_number: Callable[[float], str]
    format_name: Callable[[str], str]


PLAIN_FORMAT = TextFormat(format_number, str)  # for the command line, the API and files
PAGE_FORMAT = TextFormat(format_grouped_number, format_inline_name)
# For the working and handouts, which a student recomputes: nothing is grouped or shortened.
WORKING_FORMAT = TextFormat(format_number, isolate_text)
