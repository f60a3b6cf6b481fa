"""The description of one feature, shared by `tables` and `knn`."""

import math
from dataclasses import dataclass

from knnviz.formatting import format_cell_number
from knnviz.messages import translate

MISSING_TEXT = "?"
# Each spelling of true, with the matching spelling of false.
BOOLEAN_SPELLINGS = {"true": "false", "yes": "no", "t": "f", "y": "n", "1": "0"}
_COMPLEMENTS = BOOLEAN_SPELLINGS | {false: true for true, false in BOOLEAN_SPELLINGS.items()}


def add_boolean_complement(categories: tuple[str, ...]) -> tuple[str, ...]:
    """If the only category is a Boolean such as `no`, add `yes`, so that a query can use it."""
    category = str(categories[0]) if len(categories) == 1 else ""
    complement = _COMPLEMENTS.get(category.lower())
    if complement is None:
        return categories
    if category.isupper():
        return (*categories, complement.upper())
    return (*categories, complement.title() if category.istitle() else complement)


@dataclass(frozen=True)
class Feature:
    """In an array of points, a category is its index in `categories`, or -1 if it is unseen."""

    name: str  # empty for a column of a plain array
    categories: tuple[str, ...] | None = None  # None for a numeric feature
    # The next three fields are set only for a column that was read from a file.
    decimal: str = "point"
    fill_value: float = math.nan  # the median, or the code of the most frequent category
    value_range: tuple[float, float] = (0, 0)  # the training minimum and maximum
    # An ordinal feature is numeric: each of its levels counts as its index.
    levels: tuple[str, ...] = ()

    @property
    def is_categorical(self) -> bool:
        return self.categories is not None

    def format_value(self, value: float) -> str:
        if math.isnan(value):
            return MISSING_TEXT
        if self.levels and value in range(len(self.levels)):
            return str(self.levels[int(value)])
        if self.categories is None:
            return format_cell_number(float(value), self.decimal)
        return str(self.categories[int(value)]) if value >= 0 else translate("(new)")

    def format_range(self) -> dict[str, str]:
        """Return the `low` and `high` parameters of a message about `value_range`."""
        low, high = map(self.format_value, self.value_range)
        return {"low": low, "high": high}

    def is_far_out_of_range(self, value: float) -> bool:
        """Whether `value` is so far from `value_range` that its unit is probably different."""
        low, high = self.value_range
        return high > low and abs(value - (low + high) / 2) > 10 * (high - low)
