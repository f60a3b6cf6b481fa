"""The number grammar. `ColumnSchema` turns its tokens into values."""

import re
from typing import NamedTuple

from knnviz.tables.units import CURRENCY, is_known_suffix, normalize_currency, normalize_suffix

# What a number's digits show about the decimal mark. `1.234` and `1,234` are ambiguous, because
# their mark may group thousands instead.
NO_MARK, POINT, COMMA, AMBIGUOUS_POINT, AMBIGUOUS_COMMA = range(5)

_TO_ASCII = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}  # full-width forms
_TO_ASCII |= str.maketrans("−–\xa0\u202f\u2009\u3000￥￦", "--    ¥₩")
_NUMBER = re.compile(
    rf"(?P<sign>[+-]?) ?(?:(?P<prefix>{CURRENCY}) ?(?P<second_sign>[+-]?))?"
    r"(?P<digits>[.,]?\d(?:[\d.,'’]| (?=\d))*+)(?P<exponent>[eE][+-]?\d+)?"
    r"(?:(?P<gap> ?)(?P<suffix>(?:[^\W\d_]|[°℃%\u3380-\u33df])[^\s\d$€£¥]{0,11}?[23]?(?: ft)?))??"
    rf"(?: ?(?P<currency>{CURRENCY}))?"
)
_FEET_AND_INCHES = re.compile(r"(\d)(?:['’′]| ?ft) ?(1[01]|\d)(?:[\"”″]|''| ?in)?")
# Chinese, Japanese and Korean put no space before a unit. Identifiers (`3号`), groups (`2班`)
# and ranges (`30岁以上`) are no quantities.
_CJK_UNIT = re.compile(
    r"(?!.*([号號番번호组組班类類반조以]|이[상하]|미만))[\u3380-\u9fff\uac00-\ud7a3].{0,4}"
)
_PARENTHESIZED = re.compile(r"\(([^,]*\d[^,]*|.*\d,\d\d.*)\)")  # but not the point (1,2)
_DIGIT_GROUPS = r"[1-9]\d{0,2}(?:(?:[G]\d{2,3})*[G]\d{3}|(?:[ '’]\d{3})+)"
_POINT_DIGITS = re.compile(rf"(?:\d+|{_DIGIT_GROUPS.replace('G', ',')})(?:\.\d*)?|\.\d+")
_COMMA_DIGITS = re.compile(rf"(?:\d+|{_DIGIT_GROUPS.replace('G', '.')})(?:,\d*)?|,\d+")
_FROM_POINT, _FROM_COMMA = str.maketrans("", "", ", '’"), str.maketrans(",", ".", ". '’")

_MISSING = {"", "?", "？", "na", "n/a", "n.a.", "nan", "<na>", "null", "#n/a", "#na", "\\n", "."}
# In a column of words, these can be categories.
_MISSING_AMONG_NUMBERS = _MISSING | {"none", "-", "--", "–", "—", "missing"}
# What a spreadsheet shows, in any language, for a failed formula or in too narrow a cell.
_ERROR = re.compile(r"#[¡¿]?[^\W\d_][\w/ ]{2,}[!?]|#(N/[ADB]|NV|Н/Д|GETTING_DATA)|#{3,}")


class NumberToken(NamedTuple):
    value: float  # with an ambiguous mark taken as the decimal mark
    mark: int
    currency: str = ""
    suffix: str = ""  # a unit, a magnitude such as `k`, or any word


def tokenize_number(text: str) -> NumberToken | None:
    """Split text such as `-$1,200.50`, `(12)` or `1,5 kg`. Return None if it is no number."""
    text = text.translate(_TO_ASCII) if not text.isascii() else text
    if text.startswith("(") and (negative := _PARENTHESIZED.fullmatch(text)):
        text = f"-{negative[1]}"
    elif text.startswith("%"):  # as in Turkish
        text = f"{text[1:].lstrip()}%"
    elif height := _FEET_AND_INCHES.fullmatch(text):
        text = f"{12 * int(height[1]) + int(height[2])} in"
    if not (match := _NUMBER.fullmatch(text)) or (match["sign"] and match["second_sign"]):
        return None
    digits, suffix = match["digits"], match["suffix"] or ""
    # Without a space, only a known suffix counts: `3rd` and `12A` are no quantities.
    unit = "kelvin" if match["gap"] and suffix == "K" else normalize_suffix(suffix)
    is_word_suffix = len(suffix) > 2 if match["gap"] else suffix in "bB"
    is_suffix = is_known_suffix(unit) or is_word_suffix or _CJK_UNIT.fullmatch(suffix)
    fits_point, fits_comma = _POINT_DIGITS.fullmatch(digits), _COMMA_DIGITS.fullmatch(digits)
    if not is_suffix or not (fits_point or fits_comma):
        return None
    if not (fits_point and fits_comma):
        mark = POINT if fits_point else COMMA
    elif match["exponent"]:
        mark = POINT if "." in digits else COMMA if "," in digits else NO_MARK
    else:
        mark = AMBIGUOUS_POINT if "." in digits else AMBIGUOUS_COMMA if "," in digits else NO_MARK
    digits = digits.translate(_FROM_COMMA if mark in (COMMA, AMBIGUOUS_COMMA) else _FROM_POINT)
    value = float(f"{match['sign'] or match['second_sign'] or ''}{digits}{match['exponent'] or ''}")
    currency = normalize_currency(match["prefix"] or match["currency"] or "")
    return NumberToken(value, mark, currency, unit)


def is_number(text: str) -> bool:
    """Whether `text` is a number, with at most a currency and a known unit or magnitude."""
    token = tokenize_number(text)
    return token is not None and is_known_suffix(token.suffix)


def is_missing_token(text: str, among_numbers: bool = False) -> bool:
    return text.lower() in (_MISSING_AMONG_NUMBERS if among_numbers else _MISSING)


def is_spreadsheet_error(text: str) -> bool:
    if text.startswith("#"):
        return text == text.upper() and bool(_ERROR.fullmatch(text))
    return text.startswith("Err:") and text[4:].isdigit()


def is_word(text: str) -> bool:
    """Whether `text` is neither a number nor a placeholder for one."""
    return not (is_missing_token(text, True) or is_spreadsheet_error(text) or is_number(text))
