"""The use of each column."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Roles:
    """Links contain these fields, so their names must not change."""

    label: str
    features: tuple[str, ...]
    names: str | None = None  # the column that names the rows
    fill: bool = False  # impute missing features instead of excluding their rows
    merge: bool = True  # treat the spellings of one word as one category
