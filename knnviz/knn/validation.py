"""Validation of the number of neighbours."""

from numbers import Integral
from typing import Any

from knnviz.errors import InputError


def check_k(k: Any, max_k: int | None, name: str = "k") -> int:
    """Return `k` as an int from 1 to `max_k` (None: no limit). Errors refer to it as `name`."""
    if isinstance(k, bool) or not isinstance(k, Integral):
        raise InputError(
            "k_not_integer", "{name} must be a whole number; got {k!r}.", name=name, k=k
        )
    if max_k is None and int(k) < 1:
        raise InputError("k_not_positive", "{name} must be at least 1; got {k}.", name=name, k=k)
    if max_k is not None and not 1 <= int(k) <= max_k:
        raise InputError(
            "k_out_of_range",
            "{name} must be from 1 to {max_k}, the number of rows that vote; got {k}.",
            name=name,
            max_k=max_k,
            k=k,
        )
    return int(k)
