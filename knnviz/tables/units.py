"""Units, currencies and magnitudes, and conversion to the unit of a column."""

import math
import re

# Pseudo-units of a column of bare numbers. In the first, `45%` is 0.45. In the second, `1.2m` is
# 1,200,000.
FRACTION, LARGE_COUNT = "fraction", "large count"

CURRENCY = (
    r"(?:US|R|A|AU|C|CA|HK|NT|NZ|S)?\$|[¢£¤¥֏৳฿\u20a0-\u20c0]"
    r"|EUR|USD|GBP|CHF|JPY|INR|Rs\.?|TL(?!\d)|kr\.?|zł|руб\.?|元|円|원"
)
MAGNITUDES = {"k": 1e3, "M": 1e6, "mn": 1e6, "bn": 1e9, "万": 1e4, "亿": 1e8, "만": 1e4, "억": 1e8}
# These also abbreviate units, so they are magnitudes only among money and other large numbers.
_AMBIGUOUS_MAGNITUDES = {"m": 1e6, "b": 1e9, "B": 1e9}

_CURRENCY_ALIASES = {"EUR": "€", "USD": "$", "US$": "$", "GBP": "£", "INR": "₹", "원": "₩"}
_CURRENCY_ALIASES |= {"JPY": "¥", "元": "¥", "円": "¥", "kr.": "kr", "руб.": "₽", "руб": "₽"}
_CURRENCY_ALIASES |= {"Rs": "₹", "Rs.": "₹", "TL": "₺"}
_SUFFIX_ALIASES = {"K": "k", "L": "l", "sec": "s", "second": "s", "minute": "min", "hr": "h"}
_SUFFIX_ALIASES |= {"hour": "h", "inch": "in", "inche": "in", "mile": "mi", "yr": "year"}
_SUFFIX_ALIASES |= {"gram": "g", "gr": "g", "克": "g", "kilogram": "kg", "kilo": "kg", "千克": "kg"}
_SUFFIX_ALIASES |= {"公斤": "kg", "pound": "lb", "metre": "m", "meter": "m", "米": "m"}
_SUFFIX_ALIASES |= {"厘米": "cm", "feet": "ft", "litre": "l", "liter": "l", "cc": "ml"}
_SUFFIX_ALIASES |= {"ºc": "°c", "℃": "°c"}
# The units of one quantity, as multiples of the smallest.
_QUANTITIES: list[dict[str, float]] = [
    {"mm": 1, "cm": 10, "m": 1e3, "km": 1e6, "in": 25.4, "ft": 304.8, "mi": 1_609_344},
    {"mg": 1, "g": 1e3, "kg": 1e6, "lb": 453_592.37, "oz": 28_349.523125},
    {"ms": 1, "s": 1e3, "min": 6e4, "h": 3.6e6, "day": 8.64e7, "week": 6.048e8}
    | {"month": 2.6298e9, "year": 3.15576e10},  # of 365.25 days
    {"ml": 1, "cl": 10, "l": 1e3},
]
UNIT = re.compile(
    r"[kcmµ]?m[²³23]?|[kmµ]?g|[kKC][gGmM]|lbs?|oz|ft|in|inch(es)?|mi|miles?|m?s|sec|mins?|h|hrs?"
    r"|(hour|day|week|month|year|yr|minute|second)s?|[mc]l|mL|[lL]|°[CFcf]?|℃|km/h|m/s|mph|k?cal"
    r"|(?i:[kmg]?hz|[kmgt]b|kwh?|mmhg|mg/dl)|hp|bpm|sq\.?ft|px|pts?|kelvin|%|€|EUR|USD"
    r"|岁|厘米|公斤|см|кг|лет"
)


def is_known_suffix(suffix: str) -> bool:
    return not suffix or suffix in MAGNITUDES or bool(UNIT.fullmatch(suffix))


def normalize_currency(currency: str) -> str:
    return _CURRENCY_ALIASES.get(currency, currency)


def normalize_suffix(suffix: str) -> str:
    """Return one spelling for `KG` and `kg`, `star` and `stars`, or `hrs` and `h`."""
    suffix = suffix.lower() if len(suffix) > 1 else suffix
    suffix = suffix.removesuffix("s") if len(suffix) > 2 and "/" not in suffix else suffix
    return _SUFFIX_ALIASES.get(suffix, suffix)


def compute_conversion_factor(currency: str, suffix: str, unit: str) -> float:
    """Return the factor from a number's `currency` and `suffix` to a column's `unit`, or NaN."""
    is_bare = unit in ("", FRACTION, LARGE_COUNT)
    if currency and currency != unit and not is_bare:
        return math.nan
    if suffix in ("", unit) or (suffix, unit) == ("%", ""):
        return 1
    if (suffix, unit) == ("%", FRACTION):
        return 0.01
    if unit == LARGE_COUNT or re.fullmatch(CURRENCY, currency or unit):
        return (MAGNITUDES | _AMBIGUOUS_MAGNITUDES).get(suffix, math.nan)
    if is_bare:
        return MAGNITUDES.get(suffix, math.nan)
    quantity = next((units for units in _QUANTITIES if unit in units), {unit: 1})
    return quantity.get(suffix, math.nan) / quantity[unit]
