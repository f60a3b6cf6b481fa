"""A colour and a shape for each class, or a colour for each level of a regression's values."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knnviz.arrays import FloatArray, IntArray
from knnviz.explanation.verdict import format_class_name
from knnviz.figures.view_models import MarkerStyle

# The first few are distinguishable with colour blindness. Pure green is reserved for the query.
_COLOURS = {
    "blue": "#1f7fc4",
    "orange": "#e06a10",
    "purple": "#8f55d6",
    "yellow": "#d9b400",
    "cyan": "#1cc0d0",
    "pink": "#ee82c3",
    "brown": "#8c5a3c",
    "grey": "#868686",
    "red": "#d62435",
    "lime": "#a3c92c",
}
_NAMED_COLOURS = _COLOURS | {"green": "#3d8f2f", "gray": "#868686", "violet": "#8f55d6"}
# The evenly spaced stops of Plotly's Plasma colour scale.
_PLASMA_STOPS = (
    "#0d0887", "#46039f", "#7201a8", "#9c179e", "#bd3786",
    "#d8576b", "#ed7953", "#fb9f3a", "#fdca26", "#f0f921",
)  # fmt: skip
_LEVEL_COUNT = 64
# Plotly's name for each shape, and its SVG path at about unit radius. Ten colours and thirteen
# shapes give 130 distinct pairs.
_SHAPES = {
    "circle": "M1,0A1,1 0 1,1 -1,0A1,1 0 1,1 1,0Z",
    "triangle-up": "M-1.2,.6H1.2L0,-1.2Z",
    "square": "M-.9,-.9H.9V.9H-.9Z",
    "diamond": "M1.3,0L0,1.3L-1.3,0L0,-1.3Z",
    "cross": "M1.2,.4H.4V1.2H-.4V.4H-1.2V-.4H-.4V-1.2H.4V-.4H1.2Z",
    "triangle-down": "M-1.2,-.6H1.2L0,1.2Z",
    "pentagon": "M.95,-.31L.59,.81H-.59L-.95,-.31L0,-1Z",
    "hourglass": "M1,1H-1L1,-1H-1Z",
    "triangle-left": "M.6,-1.2V1.2L-1.2,0Z",
    "diamond-tall": "M0,1.4L.7,0L0,-1.4L-.7,0Z",
    "bowtie": "M1,1V-1L-1,1V-1Z",
    "triangle-right": "M-.6,-1.2V1.2L1.2,0Z",
    "diamond-wide": "M0,.7L1.4,0L0,-.7L-1.4,0Z",
}


@dataclass(frozen=True, eq=False)
class Palette:
    styles: list[MarkerStyle]
    # Regression only: the values of the first and the last style.
    value_range: tuple[float, float] | None = None

    @property
    def rgb_colours(self) -> list[tuple[int, int, int]]:
        return [_parse_hex_colour(style.colour) for style in self.styles]

    def get_style_indices(self, targets: NDArray[Any]) -> IntArray:
        """Return the index in `styles` of each class code or regression value in `targets`."""
        if self.value_range is None:
            return targets
        low, high = self.value_range
        # The offset exceeds the rounding error, which would otherwise decide a midpoint's level.
        levels = (targets - low) * ((_LEVEL_COUNT - 1) / (high - low)) + 1e-9
        return np.rint(np.clip(levels, 0, _LEVEL_COUNT - 1)).astype(np.uint8)


def build_regression_palette(targets: FloatArray) -> Palette:
    # Outliers are excluded from the range, or all other values would get the same colour.
    low, high = np.quantile(targets, [0.01, 0.99] if len(targets) > 100 else [0, 1]).tolist()
    # The ends of the scale are too dark and too light to be visible in both themes.
    colours = _sample_plasma_scale(np.linspace(0.08, 0.9, _LEVEL_COUNT))
    styles = [MarkerStyle("", colour, "circle", _SHAPES["circle"]) for colour in colours]
    return Palette(styles, (low, high if high > low else low + max(1, abs(low))))


def build_class_palette(classes: Sequence[str], class_order: Sequence[str], label: str) -> Palette:
    """Assign styles in `class_order`, except that a class named after a colour gets that colour.

    A name in `class_order` but not in `classes` still consumes a style, so that removing a class
    does not restyle the later ones. `label` is the name of the label column.
    """
    names = [*class_order, *(name for name in classes if name not in class_order)]
    reserved = {
        name: _NAMED_COLOURS[name.lower()] for name in names if name.lower() in _NAMED_COLOURS
    }
    unreserved = [colour for colour in _COLOURS.values() if colour not in reserved.values()]
    colours, symbols = cycle(unreserved or _COLOURS.values()), cycle(_SHAPES)
    styles = {}
    for name in names:
        symbol, colour = next(symbols), reserved.get(name) or next(colours)
        styles[name] = MarkerStyle(format_class_name(name, label), colour, symbol, _SHAPES[symbol])
    return Palette([styles[name] for name in classes])


def _sample_plasma_scale(fractions: FloatArray) -> list[str]:
    stops = np.array([_parse_hex_colour(colour) for colour in _PLASMA_STOPS]) / 255
    stop_fractions = np.linspace(0, 1, len(stops))
    channels = [np.interp(fractions, stop_fractions, channel) for channel in stops.T]
    colours = np.rint(255 * np.transpose(channels)).astype(np.uint8)
    return [f"#{rgb.tobytes().hex()}" for rgb in colours]


def _parse_hex_colour(colour: str) -> tuple[int, int, int]:
    red, green, blue = bytes.fromhex(colour.removeprefix("#"))
    return red, green, blue
