"""Tables whose rows are square images, with one column for each pixel."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from knnviz.arrays import FloatArray, IntArray
from knnviz.numeric import sample_indices
from knnviz.tables.table import Table

_MIN_SIDE, _MAX_EXAMPLES = 5, 1_000


class Pixels:
    """Images are arrays of (images, side, side), from 0 for the background to 1 for full ink."""

    def __init__(self, table: Table, names: Sequence[str]) -> None:
        self.table, self.names, self.side = table, names, math.isqrt(len(names))

    @cached_property
    def examples(self) -> FloatArray:
        return self._normalize_values(self._sample)

    @property
    def are_images(self) -> bool:
        """Whether adjacent pixels correlate more than pixels half a row apart do."""
        values = self._sample - self._sample.mean(axis=0)
        across, down, distant = (
            float((values[:, lag:] * values[:, :-lag]).mean() / (values.var() or 1))
            for lag in (1, self.side, self.side // 2)
        )
        return min(across, down) > max(distant, 0) + 0.15

    def get_row_images(self, row_indices: IntArray) -> FloatArray:
        return self._normalize_values(self._get_values(row_indices))

    def get_query_images(self, features: Sequence[str], queries: FloatArray) -> FloatArray:
        """A pixel that is not among `features` is background."""
        columns = dict(zip(features, queries.T, strict=True))
        missing = np.full(len(queries), np.nan)
        values = np.column_stack([columns.get(name, missing) for name in self.names])
        return self._normalize_values(values)

    def to_values(self, image: FloatArray) -> dict[str, float]:
        """Convert `image` to the table's own range and precision."""
        background, ink = self._range
        if np.isin(self._sample, self._range).all():
            image = image.round()
        values = background + image.ravel() * (ink - background)
        decimals = 3 if (self._sample % 1).any() else 0
        return dict(zip(self.names, (values.round(decimals) + 0.0).tolist(), strict=True))

    @cached_property
    def _sample(self) -> FloatArray:
        values = self._get_values(sample_indices(len(self.table), _MAX_EXAMPLES))
        complete_rows = values[~np.isnan(values).any(axis=1)]
        return complete_rows if len(complete_rows) else np.nan_to_num(values)

    @cached_property
    def _range(self) -> tuple[float, float]:
        """The values of the background, which fills most corners, and of full ink."""
        low, high = float(self._sample.min()), float(self._sample.max())
        return (low, high) if self._sample[:, [0, -1]].mean() <= (low + high) / 2 else (high, low)

    def _get_values(self, row_indices: IntArray) -> FloatArray:
        return np.column_stack([self.table[name].numbers[row_indices] for name in self.names])

    def _normalize_values(self, values: FloatArray) -> FloatArray:
        background, ink = self._range
        intensities = np.nan_to_num((values - background) / (ink - background or 1))
        return np.asarray(intensities.clip(0, 1).reshape(-1, self.side, self.side))


def find_pixels(table: Table, label: str) -> Pixels | None:
    """Return the numeric columns if they form a square. One extra leading column is an id."""
    names = [c.name for c in table.columns if c.kind == "number" and c.name != label]
    side = math.isqrt(len(names))
    if side < _MIN_SIDE or len(names) - side**2 > 1 or not len(table):
        return None
    return Pixels(table, names[-(side**2) :])
