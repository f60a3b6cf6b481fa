"""A `Chart` as a Plotly figure."""

__lazy_modules__ = ["plotly.graph_objects"]

import html
from typing import Any

import numpy as np
import plotly.graph_objects as go

from knnviz.figures.chart import Axis, Chart, Series, choose_limits
from knnviz.figures.plotly_spec import escape_label

DEFAULT_HEIGHT = 400
_MAX_UNIT_TICKS = 12
_MARKERS: dict[str, dict[str, Any]] = {
    "points": {"size": 7, "opacity": 0.6},
    "diamond": {"size": 14, "symbol": "diamond"},
    "ring": {"size": 20, "symbol": "circle-open", "line": {"width": 3}},
}


def build_chart_figure(chart: Chart, height: int = DEFAULT_HEIGHT) -> go.Figure:
    max_x = max(series.x.max() for series in chart.series)
    x_axis = build_axis_layout(chart.x_axis)
    if chart.x_axis.is_integer and max_x < _MAX_UNIT_TICKS:
        x_axis["dtick"] = 1
    y_axis, y_coordinates = build_axis_layout(chart.y_axis), [series.y for series in chart.series]
    if not np.ptp(np.concatenate(y_coordinates)):  # Plotly would pad a constant by 1, or 100%
        y_axis["range"] = choose_limits(chart.y_axis, y_coordinates)
    layout = {
        "height": height,
        "margin": {"l": 8, "r": 8, "t": 8, "b": 8},
        "hovermode": "x unified" if chart.x_axis.is_integer else "closest",
        "showlegend": True,
        "legend": {"orientation": "h", "y": 1.02, "yanchor": "bottom", "font": {"size": 13}},
        "xaxis": x_axis,
        "yaxis": y_axis,
    }
    return go.Figure([_build_trace(series) for series in chart.series], layout)


def build_axis_layout(axis: Axis) -> dict[str, Any]:
    return {
        "title": {"text": escape_label(axis.title), "standoff": 6},
        "fixedrange": True,
        "zeroline": False,
        "visible": axis.is_visible,
        "range": axis.limits,
        "tickformat": ".1~%" if axis.is_percent else None,
    }


def _build_trace(series: Series) -> go.Scatter:
    style, colour = series.style, series.colour
    options: dict[str, Any]
    if style == "band":
        options = {"mode": "none", "fill": "toself", "fillcolor": colour, "opacity": 0.16}
    elif style in _MARKERS:
        options = {"mode": "markers", "marker": {"color": colour, **_MARKERS[style]}}
    elif style == "thin":
        options = {"mode": "lines", "line": {"color": colour, "width": 1}, "opacity": 0.45}
    else:
        line = {"color": colour, "width": 3 if style == "solid" else 2, "dash": style}
        options = {"mode": "lines", "line": line}
    return go.Scatter(
        x=series.x,
        y=series.y,
        name=html.escape(series.name, quote=False),
        showlegend=bool(series.name),
        hoverinfo="skip"
        if style in ("band", "thin", "diamond", "ring") or not series.name
        else None,
        **options,
    )
