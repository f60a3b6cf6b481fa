"""The plot of the training rows. Nothing in it depends on k."""

from typing import cast

import numpy as np

from knnviz.explanation.method import describe_method
from knnviz.explanation.question import describe_question
from knnviz.figures.holdout import build_holdout_view
from knnviz.figures.plot_data import PlotData
from knnviz.figures.plotly_spec import MAX_LEGEND_CLASSES, build_plotly_spec
from knnviz.figures.view_models import (
    DistancePath,
    FigureView,
    Heading,
    LessonOptions,
    QueryRowView,
    StackLabel,
)
from knnviz.formatting import PAGE_FORMAT, join_sentences
from knnviz.knn.metrics import Minkowski
from knnviz.messages import render_messages, translate


def build_figure_view(
    plot: PlotData,
    *,
    version: str,
    viewport_key: str,
    lesson: LessonOptions | None,
    holdout_version: str = "",
) -> FigureView:
    unit_circle, dataset = plot.unit_circle, plot.predictor.dataset
    return FigureView(
        version=version,
        viewport_key=viewport_key,
        lesson=lesson,
        plotly=build_plotly_spec(plot),
        view=plot.view,
        distance_path=get_distance_path(plot),
        stack_labels=[] if plot.is_dense else _build_stack_labels(plot),
        heading=Heading(*describe_question(dataset, PAGE_FORMAT)),
        bounds=plot.bounds,
        inlier_bounds=plot.inlier_bounds,
        margin_fraction=plot.margin_fraction,
        aspect_ratio=plot.aspect_ratio,
        min_area_fraction=plot.min_area_fraction,
        unit_circle=None if unit_circle is None else unit_circle.tolist(),
        styles=plot.palette.styles,
        marker_size=plot.marker_size,
        markers=None if plot.is_dense else plot.build_markers_view(np.arange(len(plot.positions))),
        is_exercise=plot.is_exercise,
        classes=list(dataset.classes),
        legend_count=min(len(dataset.classes), MAX_LEGEND_CLASSES),
        caption=build_caption(plot, is_stretched=False),
        stretched_caption=build_caption(plot, is_stretched=True),
        holdout=build_holdout_view(plot, version=holdout_version),
    )


def build_query_row_view(plot: PlotData, row_index: int | None) -> QueryRowView | None:
    if row_index is None or plot.is_dense:
        return None
    marker_index = int(plot.markers.marker_indices[row_index])
    symbol_index = plot.stacks.symbol_indices[marker_index]
    trace_index = 0 if plot.palette.value_range else int(plot.style_indices[marker_index])
    is_shared = plot.markers.row_counts[plot.stacks.symbol_indices == symbol_index].sum() > 1
    point_index = int(plot.trace_symbols[trace_index].searchsorted(symbol_index))
    return QueryRowView(marker_index, trace_index, None if is_shared else point_index)


def get_distance_path(plot: PlotData) -> DistancePath | None:
    """Return the metric's name if a distance can be drawn as differences along the two axes."""
    if plot.view != "plane" or not isinstance(plot.predictor.model.metric, Minkowski):
        return None
    return cast(DistancePath, plot.predictor.hyperparameters.metric)


def build_caption(plot: PlotData, *, is_stretched: bool) -> str:
    """`is_stretched` is true if the plot is not drawn at `plot.aspect_ratio`."""
    dataset = plot.predictor.dataset
    sentences = render_messages(plot.holdout_notes)
    sentences.append(describe_method(plot.predictor, max_features=4, text_format=PAGE_FORMAT))
    if plot.view == "map":
        sentences.append(
            translate(
                "On this map, a row's distance from the star is exact, and its direction a guide."
            )
        )
    elif plot.view == "slice":
        sentences.append(
            translate(
                "In this slice, a row fades with its distance from the star in the other columns."
            )
        )
    if is_stretched and len(plot.columns) == 2 and plot.unit_circle is not None:
        sentences.append(translate("The axes differ in scale, so the circle is drawn stretched."))
    if len(dataset.incomplete_indices) and not dataset.roles.fill:
        row_count = len(dataset.incomplete_indices)
        sentences.append(
            translate("Left out for a missing value: {count:count row}.", count=row_count)
        )
    if plot.is_dense:
        sentences.append(
            translate(
                "{count:,} rows vote. They are drawn as a density, the nearest as markers.",
                count=len(dataset.points),
            )
        )
    if (class_count := len(dataset.classes)) > MAX_LEGEND_CLASSES:
        sentences.append(
            translate(
                "The legend shows {shown_count} of {class_count} classes.",
                shown_count=MAX_LEGEND_CLASSES,
                class_count=class_count,
            )
        )
    return join_sentences(sentences)


def _build_stack_labels(plot: PlotData) -> list[StackLabel]:
    return [
        StackLabel(position=plot.positions[marker_index].tolist(), text=f"×{row_count:,}")
        for marker_index, row_count in plot.stacks.labelled_row_counts.items()
    ]
