"""Formatting of the terms in a metric's calculation steps."""

import math
from collections.abc import Iterable

from knnviz.features import Feature
from knnviz.formatting import format_cell_number, format_number, isolate_text

# Further terms are replaced by an ellipsis.
_MAX_TERMS = 16


def join_terms(terms: Iterable[str], separator: str = " + ") -> str:
    parts = list(terms)
    return separator.join(parts if len(parts) <= _MAX_TERMS else [*parts[:_MAX_TERMS], "…"])


def format_comparison(feature: Feature, value: float, query_value: float) -> str:
    operator = "=" if value == query_value else "≠"
    left, right = (format_feature_value(feature, operand) for operand in (value, query_value))
    return f"{left} {operator} {right}"


def format_feature_value(feature: Feature, value: float) -> str:
    """Return a bidi-isolated category, or a number with a decimal point, whatever the file uses."""
    if feature.is_categorical or math.isnan(value):
        return isolate_text(feature.format_value(value))
    if feature.levels:
        return f"{isolate_text(feature.format_value(value))} = {_format_unrounded(value)}"
    return _format_unrounded(value)


def format_difference(feature: Feature, value: float, query_value: float, divisor: float) -> str:
    """Return an expression such as `(3 − 18) ÷ 100`, or a comparison of two categories."""
    if feature.is_categorical:
        return format_comparison(feature, value, query_value)
    subtrahend = _wrap_if_negative(_format_unrounded(query_value))
    difference = f"{_format_unrounded(value)} − {subtrahend}"
    return difference if divisor == 1 else f"({difference}) ÷ {format_number(divisor)}"


def format_operand(value: float) -> str:
    """Return `value` rounded for display, in parentheses if it is negative."""
    return _wrap_if_negative(format_number(value))


def _format_unrounded(value: float) -> str:
    return format_cell_number(float(value)).replace("-", "−")


def _wrap_if_negative(text: str) -> str:
    return f"({text})" if text.startswith("−") else text
