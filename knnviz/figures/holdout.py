"""The markers of the test rows, and their predictions at every k."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knnviz.analysis.holdout import Holdout, HoldoutSample
from knnviz.arrays import FloatArray
from knnviz.explanation.holdout import describe_error_count, describe_holdout, describe_rmse
from knnviz.figures.encoding import pack_array
from knnviz.figures.palette import Palette, build_class_palette
from knnviz.figures.plot_data import HoldoutMarkers, PlotData
from knnviz.figures.projection import Projection, limit_distances
from knnviz.figures.view_models import HoldoutPredictionsView, HoldoutView, MarkersView
from knnviz.messages import render_messages, translate

_MIN_MARKED_RMSE_MULTIPLE = 2
# In the line view of classes, the training rows are at y = 0, and the range is -0.5 to 0.5.
_LINE_VIEW_Y = -0.15


def with_holdout(
    plot: PlotData,
    holdout: Holdout,
    class_order: Sequence[str],
    projection: Projection | None,
    query: FloatArray,
) -> PlotData:
    """Add the test rows to `plot`, which shows the training rows. `projection` is for a map."""
    plot = replace(plot, holdout_notes=tuple(describe_holdout(holdout, plot.view == "slice")))
    if (sample := holdout.sample) is None:
        return plot
    palette = plot.palette
    if sample.classes:
        label = plot.predictor.dataset.roles.label
        styles = build_class_palette(sample.classes, class_order, label).styles
        palette = Palette([*palette.styles, *styles[len(palette.styles) :]])
    points, targets = sample.points[sample.drawn_indices], sample.targets[sample.drawn_indices]
    if projection:
        positions = _project_points(plot, points, projection, query)
    else:
        positions = points[:, list(plot.columns)]
    if plot.view == "line":
        y = np.full(len(positions), _LINE_VIEW_Y) if sample.classes else targets
        positions = np.column_stack([positions, y])
    markers = HoldoutMarkers(sample, positions, palette, is_from_table=holdout.split is not None)
    return replace(plot, test_markers=markers)


def _project_points(
    plot: PlotData, points: FloatArray, projection: Projection, query: FloatArray
) -> FloatArray:
    metric = plot.predictor.model.metric
    prepared_query = metric.prepare_points(query[np.newaxis])[0]
    distances = metric.compute_distances(metric.prepare_points(points), prepared_query)
    # The farthest training row is appended so that a row without a distance lies beyond it too.
    distances = limit_distances(np.append(distances, np.hypot(*plot.positions.T).max()))[:-1]
    return projection.compute_directions(query, points) * distances[:, np.newaxis]


def build_holdout_view(plot: PlotData, *, version: str) -> HoldoutView | None:
    if (test_markers := plot.test_markers) is None:
        return None
    sample, (x, y) = test_markers.sample, test_markers.positions.T.tolist()
    if sample.classes:
        error_title = translate("misclassified")
    else:
        error_title = translate("error > {multiple} × RMSE", multiple=_MIN_MARKED_RMSE_MULTIPLE)
    indices = sample.drawn_indices
    points, targets = sample.points[indices], sample.targets[indices]
    return HoldoutView(
        version=version,
        markers=MarkersView(
            x=x,
            y=y,
            style_indices=test_markers.palette.get_style_indices(targets).tolist(),
            row_counts=[1] * len(x),
            row_numbers=sample.row_numbers[indices].tolist(),
            names=[sample.names[index] for index in indices.tolist()],
            tooltip_columns=plot.build_tooltip_columns(points, targets),
        ),
        styles=test_markers.palette.styles,
        is_editable=test_markers.is_from_table,
        title=translate("test row"),
        error_title=error_title,
    )


def build_holdout_predictions_view(
    sample: HoldoutSample, predictions: NDArray[Any], *, version: str
) -> HoldoutPredictionsView:
    """`predictions` has the shape (k, rows of `sample`)."""
    if sample.classes:
        is_marked = predictions != sample.targets
        summaries = [describe_error_count(sample, count) for count in is_marked.sum(1).tolist()]
    else:
        errors = np.abs(predictions - sample.targets)
        rmse_by_k = np.sqrt(np.mean(errors**2, axis=1))
        is_marked = errors > _MIN_MARKED_RMSE_MULTIPLE * rmse_by_k[:, np.newaxis]
        summaries = [describe_rmse(sample, rmse) for rmse in rmse_by_k.tolist()]
    indices = sample.drawn_indices
    return HoldoutPredictionsView(
        version=version,
        predictions=pack_array(
            predictions[:, indices], np.uint16 if sample.classes else np.float64
        ),
        is_marked=pack_array(is_marked[:, indices]),
        summaries=render_messages(summaries),
    )
