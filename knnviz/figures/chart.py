"""A small chart as data. chart_plotly.py draws it in the page, and chart_svg.py in the report."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from knnviz.arrays import FloatArray

BLUE, ORANGE, PURPLE, GREY, GREEN = "#1f7fc4", "#e06a10", "#a45ee5", "#8a8a8a", "#1a9c4f"

type SeriesStyle = Literal["solid", "thin", "dot", "dash", "band", "points", "diamond", "ring"]


@dataclass(frozen=True)
class Axis:
    title: str  # plain text, which may be a user's
    is_percent: bool = False
    is_integer: bool = False
    limits: tuple[float, float] | None = None  # None fits the series
    is_visible: bool = True


@dataclass(frozen=True, eq=False)
class Series:
    name: str  # plain text; an empty name has no legend entry
    x: FloatArray
    y: FloatArray
    colour: str
    style: SeriesStyle


@dataclass(frozen=True, eq=False)
class Chart:
    description: str  # the alternative text
    x_axis: Axis
    y_axis: Axis
    series: Sequence[Series]


def choose_limits(axis: Axis, coordinates: list[FloatArray]) -> tuple[float, float]:
    """Return `axis.limits`, or else a padded range around the series' `coordinates`."""
    if axis.limits:
        return axis.limits
    values = np.concatenate(coordinates)
    low, high = float(values.min()), float(values.max())
    if high > low:
        padding = max(0.04 * (high - low), 1e-9 * abs(high))
    elif axis.is_percent:
        # The limits exceed 0% and 100% by enough for a marker, but not for another tick.
        return max(low - 0.05, -0.005), min(high + 0.05, 1.005)
    else:
        padding = max(abs(low) / 20, 0.05)
    return low - padding, high + padding
