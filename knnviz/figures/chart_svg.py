"""A `Chart` as inline SVG with an HTML legend, which needs no script."""

import math
from string.templatelib import Template

import numpy as np

from knnviz.arrays import FloatArray
from knnviz.figures.chart import Axis, Chart, Series, choose_limits
from knnviz.formatting import format_distinct_numbers, format_inline_name
from knnviz.markup import SafeHtml, render_html

_WIDTH, _HEIGHT = 640, 340
_LEFT, _RIGHT, _TOP, _BOTTOM = 84, 620, 10, 292  # of the plot area
_MAX_TICK_COUNT = 7
_DASH_ARRAYS = {"dot": "2 4", "dash": "8 6"}


def render_chart_svg(chart: Chart) -> SafeHtml:
    x_limits = choose_limits(chart.x_axis, [series.x for series in chart.series])
    y_limits = choose_limits(chart.y_axis, [series.y for series in chart.series])

    def project_x(values: FloatArray) -> FloatArray:
        return np.interp(values, x_limits, (_LEFT, _RIGHT)).round(1)

    def project_y(values: FloatArray) -> FloatArray:
        return np.interp(values, y_limits, (_BOTTOM, _TOP)).round(1)

    parts = []
    ticks, labels = _choose_ticks(chart.x_axis, *x_limits)
    for x, label in zip(project_x(ticks), labels, strict=True):
        parts.append(t'<path d="M{x},{_TOP}V{_BOTTOM}" stroke="#e4e4e4"/>')
        parts.append(t'<text x="{x}" y="{_BOTTOM + 17}">{label}</text>')
    ticks, labels = _choose_ticks(chart.y_axis, *y_limits)
    for y, label in zip(project_y(ticks), labels, strict=True):
        parts.append(t'<path d="M{_LEFT},{y}H{_RIGHT}" stroke="#e4e4e4"/>')
        parts.append(t'<text x="{_LEFT - 6}" y="{y}" dy="4" text-anchor="end">{label}</text>')
    x_title, y_title = (format_inline_name(axis.title) for axis in (chart.x_axis, chart.y_axis))
    parts.append(t'<text x="{(_LEFT + _RIGHT) / 2}" y="{_HEIGHT - 8}">{x_title}</text>')
    parts.append(t'<text transform="translate(13,{_BOTTOM / 2}) rotate(-90)">{y_title}</text>')
    parts += [_render_series(item, project_x(item.x), project_y(item.y)) for item in chart.series]
    legend = [_render_legend_entry(series) for series in chart.series if series.name]
    return render_html(t"""<figure><figcaption>{legend}</figcaption>
<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="{chart.description}"
font-size="13" text-anchor="middle">{parts}</svg></figure>""")


def _render_legend_entry(series: Series) -> Template:
    is_marker = series.style in ("points", "diamond", "ring")
    x = np.array(
        [14] if is_marker else [0, 28, 28, 0] if series.style == "band" else [0, 28], float
    )
    y = np.array([4, 4, 16, 16] if series.style == "band" else [10] * len(x), float)
    icon = _render_series(series, x, y)
    return t'<span><svg viewBox="0 0 28 20" aria-hidden="true">{icon}</svg>{series.name}</span>'


def _render_series(series: Series, x: FloatArray, y: FloatArray) -> Template:
    """`x` and `y` are the series' points in the units of the view box."""
    colour, points = series.colour, [f"{left},{top}" for left, top in zip(x, y, strict=True)]
    path = "M" + "L".join(points)
    match series.style:
        case "band":
            return t'<path d="{path}Z" fill="{colour}" opacity="0.16"/>'
        case "points":
            path = "".join(f"M{point}h0" for point in points)
            stroke = t'stroke="{colour}" stroke-width="6" stroke-linecap="round"'
            return t'<path d="{path}" {stroke} opacity="0.7"/>'
        case "diamond":
            return t'<path d="{path}m0,-8l8,8l-8,8l-8,-8Z" fill="{colour}"/>'
        case "ring":
            stroke = t'stroke="{colour}" stroke-width="2.5"'
            return t'<circle cx="{x[0]}" cy="{y[0]}" r="8" fill="none" {stroke}/>'
    width, opacity = {"solid": (2.5, 1), "thin": (1, 0.45)}.get(series.style, (1.5, 1))
    dashes = _DASH_ARRAYS.get(series.style, "none")
    stroke = t'stroke="{colour}" stroke-width="{width}" stroke-dasharray="{dashes}"'
    return t'<path d="{path}" fill="none" {stroke} opacity="{opacity}"/>'


def _choose_ticks(axis: Axis, low: float, high: float) -> tuple[FloatArray, list[str]]:
    """Return multiples of 1, 2 or 5 times a power of ten, and their labels."""
    min_step = max((high - low) / _MAX_TICK_COUNT, 1 if axis.is_integer else 0)
    power = 10.0 ** math.floor(math.log10(min_step))
    step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= min_step)
    ticks = np.arange(math.ceil(low / step), math.floor(high / step) + 1) * step
    if axis.is_percent:
        ticks = ticks[(ticks >= 0) & (ticks <= 1 + 1e-9)]
        return ticks, [f"{100 * tick:g}%" for tick in ticks]
    labels = format_distinct_numbers(ticks.tolist())
    return ticks, [labels[tick] for tick in ticks.tolist()]
