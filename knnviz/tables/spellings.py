"""Matching of names, classes and categories that differ only in their spelling."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence

DEFAULT_COLUMN_NAME = re.compile(r"column \d+")
_SHORT_WORDS = {"no", "ok", "ja", "si", "да"}
_VARIANTS = str.maketrans("İı−–’", "ii--'")  # `casefold` ignores Turkish case pairs
_INSIGNIFICANT = re.compile(r"^\+(?=\d)|((?<=^\d)|(?<=^[-\d]\d))(\.0+|,00?)$|(?<=\w{3})\.$")


def normalize_spelling(text: str) -> str:
    """Return a key that ignores case, spacing, width, a final full stop, a `+` sign and `.0`."""
    key = " ".join(unicodedata.normalize("NFKC", text).translate(_VARIANTS).casefold().split())
    return "si" if key == "sí" else _INSIGNIFICANT.sub("", key)


def group_spellings(texts: Sequence[str]) -> dict[str, list[str]]:
    """Group `texts` by their `normalize_spelling` key."""
    groups: dict[str, list[str]] = {}
    for text in texts:
        groups.setdefault(normalize_spelling(text), []).append(text)
    return groups


def choose_spellings(texts: Sequence[str], counts: Sequence[int]) -> list[str]:
    """Return the most frequent equivalent spelling of each of the unique `texts`."""
    counts_by_text, canonical = dict(zip(texts, counts, strict=True)), {}
    for key, spellings in group_spellings(texts).items():
        spellings.sort(key=lambda text: (-counts_by_text[text], text))
        is_distinct = len(spellings) > 1 and _is_case_sensitive(key, spellings)
        for text in spellings:
            canonical[text] = unicodedata.normalize("NFC", text if is_distinct else spellings[0])
    return [canonical[text] for text in texts]


def find_spelling(text: str, names: Sequence[str]) -> int | None:
    """Return the index in `names` of `text`, or else of its only equivalent spelling."""
    if text in names:
        return names.index(text)
    key = normalize_spelling(text)
    indices = [index for index, name in enumerate(names) if normalize_spelling(name) == key]
    return indices[0] if len(indices) == 1 else None


def find_class(text: str, names: Sequence[str]) -> int | None:
    """Like `find_spelling`, except that a code such as `Aa` does not match `AA`."""
    index = find_spelling(text, names)
    if index is None or names[index] == text:
        return index
    return None if _is_case_sensitive(normalize_spelling(text), [text, names[index]]) else index


def make_unique_names(header: Sequence[str]) -> list[str]:
    """Name an empty cell `column 3`, and a repeated one `x (2)`."""
    names: dict[str, None] = {}
    counts: dict[str, int] = defaultdict(lambda: 1)
    for number, text in enumerate(header, start=1):
        base_name = name = unicodedata.normalize("NFC", text) or f"column {number}"
        while name in names:
            counts[base_name] += 1
            name = f"{base_name} ({counts[base_name]})"
        names[name] = None
    return list(names)


def _is_case_sensitive(key: str, spellings: Sequence[str]) -> bool:
    """Whether these are codes, such as the genotypes `AA`, `Aa` and `AaBb`."""
    if key in _SHORT_WORDS or key == key.upper():
        return False
    is_mixed_case = any(t not in (t.lower(), t.upper(), t.title()) for t in spellings)
    is_doubled = key[::2] == key[1::2] or len(set(key)) == 1
    return len(key) <= 2 or is_doubled or (is_mixed_case and len(key) <= 3)
