"""Formatting of percentages and fractions."""

import math
from fractions import Fraction
from functools import lru_cache

_FRACTION_GLYPHS = {"1/2": "½", "1/3": "⅓", "2/3": "⅔", "1/4": "¼", "3/4": "¾"}


def format_percent(rate: float, decimals: int = 1) -> str:
    """Format `rate` as a percentage, without rounding it to exactly 0% or 100%. NaN is a dash."""
    if math.isnan(rate):
        return "–"
    resolution = 10.0 ** -(decimals + 2)
    if 0 < rate < resolution / 2:
        return f"<{resolution:.{decimals}%}"
    if 1 - resolution / 2 < rate < 1 - 1e-12:
        return f">{1 - resolution:.{decimals}%}"
    return f"{rate:.{decimals}%}"


@lru_cache(maxsize=256)  # a drag formats a tie share for every k
def format_fraction(numerator: int, denominator: int) -> str:
    text = str(Fraction(numerator, denominator))
    return _FRACTION_GLYPHS.get(text, text)
