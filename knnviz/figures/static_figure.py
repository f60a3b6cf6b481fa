"""One prediction as a standalone Plotly figure: the rows, the query, the circle and the voters."""

__lazy_modules__ = ["plotly.graph_objects"]

import html
import textwrap

import numpy as np
import plotly.graph_objects as go
from msgspec.structs import asdict

from knnviz.analysis.predictor import Query
from knnviz.arrays import FloatArray
from knnviz.explanation.verdict import collect_remarks, format_verdict
from knnviz.figures.density import render_density_image
from knnviz.figures.fading import compute_trace_opacities
from knnviz.figures.plot_data import PlotData
from knnviz.figures.plotly_spec import build_layout_image, build_plotly_spec, escape_label
from knnviz.figures.scatter import build_caption
from knnviz.figures.view_models import Box, Point
from knnviz.formatting import format_grouped_number, join_sentences
from knnviz.knn.predictions import Explanation

_QUERY_COLOUR, _TEXT_COLOUR = "#12a150", "#1c2420"
_CAPTION_LINE_LENGTH, _CAPTION_LINE_HEIGHT = 90, 17  # in characters, and in pixels
_AREA_RATIO = 1.7  # the plot area's width divided by its height, in a notebook of typical width
_MAX_VOTERS_FOR_DARK_RINGS = 30
_LEGEND = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "itemsizing": "constant"}


def build_static_figure(query: Query, plot: PlotData, k: int, query_description: str) -> go.Figure:
    explanation, predictor = query.predictions.explain(k), query.predictor
    x, y = plot.locate_query(query.values)
    if plot.is_regression_line:
        y = explanation.prediction
    box = _choose_box(query, plot, explanation.radius)

    figure = go.Figure(asdict(build_plotly_spec(plot))).update_traces(hoverinfo="x+y+name")
    for index, opacities in enumerate(compute_trace_opacities(plot, query.values) or []):
        figure.data[index].marker.opacity = opacities
    if plot.is_dense:
        image_url = render_density_image(plot, query.values, box)
        figure.add_layout_image(build_layout_image(image_url, box))
    if (circle := _compute_circle(query, plot, explanation.radius)) is not None:
        figure.add_trace(_build_circle_trace(circle, plot, box))
    figure.add_traces(_build_voter_traces(query, plot, explanation, (x, y)))
    outline = {"color": "white", "width": 1}
    marker = {"symbol": "star", "size": 24, "color": _QUERY_COLOUR, "line": outline}
    figure.add_scatter(x=[x], y=[y], name="query", mode="markers", marker=marker)
    figure.update_traces(showlegend=False, selector=lambda trace: trace.showlegend is None)

    remarks = [remark.removesuffix(".") + "." for remark in collect_remarks(query, explanation)]
    is_stretched = _should_stretch_axes(plot, box)
    caption = build_caption(plot, is_stretched=is_stretched)
    _add_caption(figure, join_sentences([query_description, *remarks, caption]))
    figure.update_xaxes(range=box[:2]).update_yaxes(range=box[2:])
    if not is_stretched:
        figure.update_yaxes(scaleanchor="x", scaleratio=plot.aspect_ratio)
        if plot.view != "map":
            figure.update_xaxes(constrain="domain").update_yaxes(constrain="domain")
    verdict = format_verdict(explanation, predictor.hyperparameters, predictor.dataset.roles.label)
    title = html.escape(f"k = {k}: {verdict}", quote=False)
    return figure.update_layout(
        title={"text": title, "x": 0.01, "y": 0.98, "yanchor": "top"},
        showlegend=True,
        legend=_LEGEND,
        template="none",
        font_color=_TEXT_COLOUR,
        paper_bgcolor="white",
        margin_t=76,
        # This button uploads the figure. Unlike `showSendToCloud`, the layout reaches any renderer.
        modebar_remove=["sendChartToCloud"],
    )


def _choose_box(query: Query, plot: PlotData, radius: float) -> Box:
    # The map is zoomed to the neighbours, or the query's marker would cover the circle.
    if plot.view == "map" and 0 < (extent := 2.5 * radius) < plot.bounds[1]:
        return -extent, extent, -extent, extent
    return plot.get_padded_bounds(query.values)


def _should_stretch_axes(plot: PlotData, box: Box) -> bool:
    if plot.aspect_ratio is None:
        return True
    left, right, bottom, top = box
    ratio = (right - left) / ((top - bottom) * plot.aspect_ratio) / _AREA_RATIO
    return min(ratio, 1 / ratio) < plot.min_area_fraction


def _compute_circle(query: Query, plot: PlotData, radius: float) -> FloatArray | None:
    if (unit_circle := plot.unit_circle) is not None:
        return unit_circle * radius + plot.locate_query(query.values)
    return query.predictor.model.metric.compute_outline(query.values, radius, plot.columns)


def _build_circle_trace(circle: FloatArray, plot: PlotData, box: Box) -> go.Scatter:
    x, y = np.vstack([circle, circle[:1]]).T
    if plot.view == "line":
        # The circle is a vertical band of unbounded height. Clip it outside the box.
        bottom, top = box[2:]
        y = y.clip(2 * bottom - top, 2 * top - bottom)
    style = {"line_color": _QUERY_COLOUR, "fill": "toself", "fillcolor": "rgba(18,161,80,0.06)"}
    return go.Scatter(x=x, y=y, name="circle", mode="lines", hoverinfo="skip", **style)


def _build_voter_traces(
    query: Query, plot: PlotData, explanation: Explanation, query_position: Point
) -> list[go.Scatter]:
    dataset, voters, size = query.predictor.dataset, explanation.neighbours, plot.marker_size
    marker_indices = plot.markers.marker_indices[[voter.row for voter in voters]]
    positions = plot.positions[marker_indices]
    traces = [] if plot.view == "line" else [_build_link_trace(query_position, positions)]
    styles = [plot.palette.styles[index] for index in plot.style_indices[marker_indices]]
    colours = [style.colour for style in styles]
    has_many_voters = len(voters) > _MAX_VOTERS_FOR_DARK_RINGS
    if plot.is_dense or plot.view == "slice":
        marker = {"color": colours, "symbol": [style.symbol for style in styles], "size": size}
        traces.append(_build_marker_trace("nearest rows", positions, marker, hoverinfo="skip"))

    tooltips = [
        f"{escape_label(dataset.get_voter_name(voter.row))}: "
        f"distance {format_grouped_number(voter.distance)}, "
        f"vote {format_grouped_number(voter.weight)}"
        for voter in voters
    ]
    ring = {
        "symbol": "circle-open",
        "size": size + 10,
        "color": colours if has_many_voters else _TEXT_COLOUR,
        "opacity": [1 if voter.share == 1 and voter.weight else 0.4 for voter in voters],
        "line": {"width": 1 if has_many_voters else 2},
    }
    traces.append(_build_marker_trace("voters", positions, ring, hovertext=tooltips))
    return traces


def _build_marker_trace(
    name: str, positions: FloatArray, marker: object, **options: object
) -> go.Scatter:
    x, y = positions.T
    return go.Scatter(x=x, y=y, name=name, mode="markers", marker=marker, **options)


def _build_link_trace(query_position: Point, positions: FloatArray) -> go.Scatter:
    """Return a line segment from `query_position` to each of `positions`. None separates them."""
    x, y = (
        [value for end in ends for value in (start, end, None)]
        for start, ends in zip(query_position, positions.T, strict=True)
    )
    opacity = max(0.05, 0.45 * min(1, _MAX_VOTERS_FOR_DARK_RINGS / len(positions)))
    line = {"color": f"rgba(28,36,32,{opacity:.2f})", "width": 1}
    return go.Scatter(x=x, y=y, name="links", mode="lines", line=line, hoverinfo="skip")


def _add_caption(figure: go.Figure, text: str) -> None:
    """Add `text` below the x axis, and increase the height of `figure` to fit it."""
    lines = [html.escape(line, quote=False) for line in textwrap.wrap(text, _CAPTION_LINE_LENGTH)]
    offset = (figure.layout.margin.b or 0) + 12
    figure.add_annotation(
        text="<br>".join(lines),
        xref="paper",
        yref="paper",
        x=0,
        y=0,
        xanchor="left",
        yanchor="top",
        yshift=-offset,
        align="left",
        showarrow=False,
        font_size=13,
    )
    figure.update_layout(
        height=520 + _CAPTION_LINE_HEIGHT * len(lines),
        margin_b=offset + _CAPTION_LINE_HEIGHT * (len(lines) + 1),
    )
