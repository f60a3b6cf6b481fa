"""The plot's traces and layout, as plain dicts: Plotly's objects take too long to build."""

import html
import math
from typing import Any

import numpy as np

from knnviz.figures.plot_data import PlotData
from knnviz.figures.view_models import Box, PlotlySpec
from knnviz.formatting import format_grouped_number, format_inline_name

MAX_LEGEND_CLASSES = 12
_GRID_COLOUR = "rgba(128,128,128,0.22)"


def build_plotly_spec(plot: PlotData) -> PlotlySpec:
    return PlotlySpec(_build_traces(plot), _build_layout(plot))


def build_layout_image(url: str, box: Box) -> dict[str, Any]:
    """Return an item of the layout's `images` that fills `box`, under the traces."""
    left, right, bottom, top = box
    position = {"xref": "x", "yref": "y", "x": left, "y": top, "layer": "below"}
    size = {"sizex": right - left, "sizey": top - bottom, "sizing": "stretch"}
    return {"source": url, **position, **size}


def escape_label(text: str) -> str:
    """Shorten and escape `text`, as Plotly interprets HTML in labels."""
    return html.escape(format_inline_name(text), quote=False)


def _build_traces(plot: PlotData) -> list[dict[str, Any]]:
    styles, value_range, size = plot.palette.styles, plot.palette.value_range, plot.marker_size

    def build_trace(index: int, marker: dict[str, Any], **options: Any) -> dict[str, Any]:
        # A dense plot needs its traces only for the legend or the colour bar.
        x, y, sizes = [None], [None], [size]
        if not plot.is_dense:
            symbols = plot.trace_symbols[index]
            x, y = plot.positions[plot.stacks.first_markers[symbols]].T.tolist()
            sizes = (size * plot.stacks.scales[symbols]).round(1).tolist()
        # With an array of sizes, Plotly's defaults are translucent markers with white outlines.
        marker = {"size": sizes, "opacity": 1, "line": {"width": 0}} | marker
        return {"type": "scatter", "mode": "markers", "x": x, "y": y, "marker": marker, **options}

    if value_range is None:
        return [
            build_trace(
                index,
                {"color": style.colour, "symbol": style.symbol},
                name=escape_label(style.name),
                showlegend=index < MAX_LEGEND_CLASSES,
            )
            for index, style in enumerate(styles)
        ]
    values = list(value_range)
    if not plot.is_dense:
        row_indices = plot.markers.first_rows[plot.stacks.first_markers]
        values = plot.predictor.model.targets[row_indices].tolist()
    title = {"text": escape_label(plot.predictor.dataset.roles.label), "side": "right"}
    colour_scale = [[index / (len(styles) - 1), style.colour] for index, style in enumerate(styles)]
    tick_format = _choose_tick_format(*value_range)
    marker = {
        "color": values,
        "cmin": value_range[0],
        "cmax": value_range[1],
        "colorscale": colour_scale,
        "colorbar": {"title": title, "thickness": 12, "outlinewidth": 0, "ypad": 0} | tick_format,
        # Without an outline, a marker would be invisible on a region of the same colour.
        "line": {"color": "rgba(0,0,0,0.45)", "width": 1 if size > 5 else 0},
    }
    return [build_trace(0, marker, showlegend=False)]


def _build_layout(plot: PlotData) -> dict[str, Any]:
    layout: dict[str, Any] = {
        "font": {"size": 15},
        "margin": {"l": 8, "r": 8, "t": 34, "b": 8},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "showlegend": False,
    }
    if plot.view == "map":
        layout["margin"]["b"] = 32  # for the explorer's tools
        hidden_axes = {"xaxis": {"visible": False}, "yaxis": {"visible": False}}
        return layout | hidden_axes | _build_distance_rings(plot)
    layout["margin"] |= {"l": 64, "b": 52}
    dataset = plot.predictor.dataset
    titles = [*(dataset.features[column].name for column in plot.columns), dataset.roles.label]
    ranges = plot.bounds[:2], plot.bounds[2:]
    for axis, title, axis_range in zip(("xaxis", "yaxis"), titles, ranges, strict=False):
        layout[axis] = {
            "type": "linear",
            "title": {"text": escape_label(title), "font": {"size": 17}, "standoff": 6},
            "gridcolor": _GRID_COLOUR,
            "zeroline": False,
            "automargin": True,
            **_choose_tick_format(*axis_range),
        }
    for axis, column in zip(("xaxis", "yaxis"), plot.columns, strict=False):
        if levels := dataset.features[column].levels:
            ticks = {
                "tickvals": list(range(len(levels))),
                "ticktext": [*map(escape_label, levels)],
            }
            layout[axis] |= {"tickmode": "array", **ticks}
    if plot.view == "line" and dataset.classes:
        layout["yaxis"] = {"showticklabels": False, "showgrid": False, "zerolinecolor": "gray"}
        layout["margin"]["l"] = 8
    return layout


def _choose_tick_format(low: float, high: float) -> dict[str, Any]:
    """Write numbers below a billion in full. Plotly groups those of five digits or more."""
    return {"exponentformat": "power", "minexponent": 9 if max(-low, high) >= 1 else 6}


def _build_distance_rings(plot: PlotData) -> dict[str, Any]:
    """Return the layout's `shapes` and `annotations` for the labelled rings of the map."""
    # The factor exceeds the rounding error, which would otherwise decide a ring at a limit.
    distances = np.hypot(*plot.positions.T) * (1 + 1e-9)
    max_distance = float(distances.max()) or 1
    neighbourhood_radius = np.sort(distances)[:20][-1]
    # Radii in the series 1, 2, 5, 10, 20 and so on suit any zoom level.
    max_exponent = math.floor(math.log10(max_distance))
    radii = [
        radius
        for exponent in range(max_exponent - 2, max_exponent + 1)
        for mantissa in (1, 2, 5)
        if neighbourhood_radius / 4 < (radius := mantissa * 10.0**exponent) < 1.5 * max_distance
    ]
    line = {"color": "rgba(128,128,128,0.4)", "width": 1}
    ring = {"type": "circle", "line": line, "layer": "below"}
    label = {"x": 0, "showarrow": False, "yanchor": "bottom", "opacity": 0.8}
    return {
        "shapes": [
            ring | {"x0": -radius, "x1": radius, "y0": -radius, "y1": radius} for radius in radii
        ],
        "annotations": [
            label | {"y": -radius, "text": format_grouped_number(radius)} for radius in radii
        ],
    }
