"""Small plots of a model's decision regions, for comparing values of k or scalings."""

__lazy_modules__ = ["plotly.graph_objects"]

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import plotly.graph_objects as go

from knnviz.analysis.predictor import Predictor
from knnviz.arrays import FloatArray, IntArray
from knnviz.figures.chart import Axis
from knnviz.figures.chart_plotly import build_axis_layout
from knnviz.figures.encoding import encode_png
from knnviz.figures.grid import build_grid, compute_cell_centres
from knnviz.figures.palette import Palette, build_class_palette, build_regression_palette
from knnviz.figures.plotly_spec import MAX_LEGEND_CLASSES, build_layout_image, escape_label
from knnviz.numeric import sample_indices
from knnviz.progress import ProgressCallback

MAX_PLOTTED_ROWS = 500
_REGION_ALPHA = 80
_MARGIN_FRACTION = 0.06


@dataclass(frozen=True, eq=False)
class RegionGrid:
    predictor: Predictor
    columns: list[int]  # the indices of the one or two features on the axes
    limits: list[tuple[float, float]]  # of x and y
    palette: Palette
    style_indices: IntArray  # (k, grid rows from the top, grid columns)


def compute_region_grid(
    predictor: Predictor,
    feature_names: Sequence[str],
    class_order: Sequence[str],
    max_k: int,
    cells_per_side: int,
    progress: ProgressCallback | None = None,
) -> RegionGrid:
    """Predict a grid over one or two numeric features. The others have their median or mode."""
    dataset, model = predictor.dataset, predictor.model
    columns = [dataset.roles.features.index(name) for name in feature_names]
    limits = [_compute_limits(model.points[:, column]) for column in columns]
    if len(columns) == 1:
        cells = compute_cell_centres(limits[0], 4 * cells_per_side)[:, np.newaxis]
        limits.append((-1, 1))
    else:
        cells = build_grid(limits[0], limits[1][::-1], cells_per_side)
    typical_row = [
        _compute_typical_value(values, feature.is_categorical)
        for values, feature in zip(model.points.T, model.features, strict=True)
    ]
    queries = np.tile(typical_row, (len(cells), 1))
    queries[:, columns] = cells
    k_values = range(1, min(max_k, len(model.points)) + 1)
    predictions = model.predict_by_k(queries, k_values, progress=progress)
    if dataset.classes:
        palette = build_class_palette(dataset.classes, class_order, dataset.roles.label)
    else:
        palette = build_regression_palette(dataset.targets)
    shape = (len(k_values), cells_per_side if len(columns) == 2 else 1, -1)
    style_indices = palette.get_style_indices(predictions).reshape(shape)
    return RegionGrid(predictor, columns, limits, palette, style_indices)


def build_region_figure(grid: RegionGrid, k: int) -> go.Figure:
    """Draw the regions at `k` under a sample of at most `MAX_PLOTTED_ROWS` training rows."""
    model, palette = grid.predictor.model, grid.palette
    rows = sample_indices(len(model.points), MAX_PLOTTED_ROWS)
    x, y, *_ = *model.points[rows][:, grid.columns].T, np.zeros(len(rows))
    row_styles = palette.get_style_indices(model.targets[rows])
    marker = {"size": 7 if len(rows) <= 150 else 4}
    if palette.value_range:
        colours = [palette.styles[index].colour for index in row_styles.tolist()]
        traces = [go.Scatter(x=x, y=y, mode="markers", marker=marker | {"color": colours})]
    else:
        traces = [
            go.Scatter(
                x=x[row_styles == index],
                y=y[row_styles == index],
                name=escape_label(style.name),
                mode="markers",
                marker=marker | {"color": style.colour, "symbol": style.symbol},
            )
            for index, style in enumerate(palette.styles)
        ]
    rgba_colours = np.array([(*rgb, _REGION_ALPHA) for rgb in palette.rgb_colours], np.uint8)
    (left, right), (bottom, top) = grid.limits
    image_url = encode_png(rgba_colours[grid.style_indices[k - 1]])
    x_title, y_title, *_ = *(model.features[column].name for column in grid.columns), ""
    y_axis = Axis(y_title, limits=(bottom, top), is_visible=len(grid.columns) == 2)
    layout = {
        "height": 320 if y_axis.is_visible else 180,
        "margin": {"l": 8, "r": 8, "t": 8, "b": 8},
        "images": [build_layout_image(image_url, (left, right, bottom, top))],
        "hovermode": False,
        "showlegend": len(palette.styles) <= MAX_LEGEND_CLASSES,
        "legend": {"orientation": "h", "y": 1, "yanchor": "bottom", "itemsizing": "constant"},
        "xaxis": build_axis_layout(Axis(x_title, limits=(left, right))) | {"showgrid": False},
        "yaxis": build_axis_layout(y_axis) | {"showgrid": False},
    }
    return go.Figure(traces, layout)


def _compute_limits(values: FloatArray) -> tuple[float, float]:
    present_values = values[~np.isnan(values)]
    if not len(present_values):
        return -1, 1
    low, high = float(present_values.min()), float(present_values.max())
    padding = _MARGIN_FRACTION * (high - low) or max(0.5, abs(low) * 1e-6)
    return low - padding, high + padding


def _compute_typical_value(values: FloatArray, is_categorical: bool) -> float:
    present_values = values[~np.isnan(values)]
    if not len(present_values):
        return np.nan
    if not is_categorical:
        return float(np.median(present_values))
    distinct_values, counts = np.unique(present_values, return_counts=True)
    return float(distinct_values[counts.argmax()])
