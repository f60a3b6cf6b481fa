"""The position and style of each marker, on one or two features or on the distance map."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knnviz.analysis.holdout import HoldoutSample
from knnviz.analysis.predictor import Predictor
from knnviz.arrays import FloatArray, IntArray
from knnviz.features import Feature
from knnviz.figures.markers import MarkerGroups
from knnviz.figures.palette import Palette
from knnviz.figures.projection import Projection
from knnviz.figures.stacks import Stacks, build_stacks
from knnviz.figures.view_models import Box, MarkersView, PlotView, Point, TooltipColumn
from knnviz.formatting import format_grouped_number
from knnviz.knn.scaling import MAX_EXERCISE_ROWS
from knnviz.messages import Message
from knnviz.numeric import MAX_MAGNITUDE

# More markers make the browser slow, and overlap anyway.
MAX_MARKERS = 5_000
_MAX_TOOLTIP_FEATURES = 5
_MIN_OUTLIER_MARKERS = 100
_OUTLIER_FRACTION = 0.02  # at each end of an axis
_MIN_INLIER_SPAN = 0.4  # as a fraction of the axis
_MIN_GROUPED_MAGNITUDE = 10_000  # above any year, which must not be grouped


@dataclass(frozen=True, eq=False)
class HoldoutMarkers:
    sample: HoldoutSample
    positions: FloatArray  # (`sample.drawn_indices`, 2)
    palette: Palette  # also has the classes that only test rows have
    is_from_table: bool


@dataclass(frozen=True, eq=False)
class PlotData:
    predictor: Predictor
    view: PlotView
    columns: tuple[int, ...]  # the indices of the features on the axes; empty for the map
    markers: MarkerGroups
    positions: FloatArray  # (markers, 2)
    palette: Palette
    test_markers: HoldoutMarkers | None = None
    holdout_notes: tuple[Message, ...] = ()  # for the caption

    @property
    def is_dense(self) -> bool:
        """Whether the rows are drawn as a density image instead of as markers."""
        return len(self.positions) > MAX_MARKERS

    @property
    def is_exercise(self) -> bool:
        return len(self.markers.marker_indices) <= MAX_EXERCISE_ROWS

    @property
    def is_regression_line(self) -> bool:
        """Whether the y axis shows the regression target."""
        return self.view == "line" and self.predictor.hyperparameters.is_regression

    @property
    def marker_size(self) -> int:
        if self.is_dense:
            return 9
        for max_markers, size in (100, 13), (400, 10), (2000, 7):
            if len(self.positions) <= max_markers:
                return size
        return 5

    @cached_property
    def style_indices(self) -> IntArray:
        return self.palette.get_style_indices(self.predictor.model.targets[self.markers.first_rows])

    @cached_property
    def stacks(self) -> Stacks:
        # In a slice, labels would draw attention to rows that are faded.
        return build_stacks(
            self.positions,
            self.style_indices,
            self.markers.row_counts,
            allows_labels=self.view != "slice",
        )

    @cached_property
    def trace_symbols(self) -> list[IntArray]:
        """Indices into the symbols of `stacks`: one array per class, or one for a regression."""
        style_indices = self.style_indices[self.stacks.first_markers]
        if self.palette.value_range:
            return [np.arange(len(style_indices))]
        return [np.flatnonzero(style_indices == index) for index in range(len(self.palette.styles))]

    @cached_property
    def bounds(self) -> Box:
        positions = self.positions
        # The line view of classes has no y scale: its test rows lie within the default range.
        if self.test_markers:
            column_count = 1 if self.view == "line" and not self.is_regression_line else 2
            test_positions = self.test_markers.positions * (np.arange(2) < column_count)
            positions = np.vstack([positions, test_positions])
        (left, right), (bottom, top) = map(_compute_axis_range, positions.T)
        if self.view == "map":
            extent = max(-left, right, -bottom, top)
            return -extent, extent, -extent, extent
        return left, right, bottom, top

    @cached_property
    def inlier_bounds(self) -> Box | None:
        """The bounds without the outliers, or None if those do not compress the other rows."""
        if self.view not in ("plane", "slice") or len(self.positions) < _MIN_OUTLIER_MARKERS:
            return None
        box = list(self.bounds)
        quantiles = np.quantile(self.positions, [_OUTLIER_FRACTION, 1 - _OUTLIER_FRACTION], axis=0)
        for index, (low, high) in zip((0, 2), quantiles.T.tolist(), strict=True):
            if 0 < high - low < _MIN_INLIER_SPAN * (box[index + 1] - box[index]):
                box[index : index + 2] = low, high
        left, right, bottom, top = box
        return None if tuple(box) == self.bounds else (left, right, bottom, top)

    @cached_property
    def divisors(self) -> FloatArray:
        """The scale divisor of each of `columns`, or two ones for the map."""
        divisors = self.predictor.model.metric.scale.divisors
        return divisors[list(self.columns)] if self.columns else np.ones(2)

    @property
    def aspect_ratio(self) -> float | None:
        """The pixels per unit of y, divided by those per unit of x, at which circles are round."""
        return None if self.view == "line" else float(self.divisors[0] / self.divisors[1])

    @property
    def min_area_fraction(self) -> float:
        """If `aspect_ratio` would leave less of the plot area than this, the axes are stretched."""
        if self.view == "map":
            return 0
        # An exercise is checked visually, so a round circle is worth more of the area.
        if self.is_exercise:
            return 0.2
        return 0.5 if self.view == "slice" else 0.4

    @property
    def margin_fraction(self) -> float:
        """The margin on each side of the rows, as a fraction of their span."""
        return 0.12 if self.is_exercise else 0.06  # an exercise has labels beside its markers

    @property
    def unit_circle(self) -> FloatArray | None:
        """The offsets at distance 1, (points, 2), or None if other circles are not multiples."""
        metric = self.predictor.model.metric
        if self.view == "map":
            angles = np.linspace(0, 2 * np.pi, 720, endpoint=False)
            return np.column_stack([np.cos(angles), np.sin(angles)])
        if self.view == "line":
            corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
            return corners * [self.divisors[0], MAX_MAGNITUDE]
        if not metric.is_homogeneous:
            return None
        return metric.compute_outline(np.zeros(2), 1, self.columns)

    def locate_query(self, query: FloatArray) -> Point:
        """Return the position of `query`, with 0 for an axis that is not a feature."""
        x, y = [*query[list(self.columns)].tolist(), 0, 0][:2]
        return x, y

    def get_padded_bounds(self, query: FloatArray) -> Box:
        """Return a box around all markers and `query`, for a figure that cannot be panned."""
        x, y = self.locate_query(query)
        left, right, bottom, top = self.bounds
        if self.view != "line":
            bottom, top = min(bottom, y), max(top, y)
        left, right = min(left, x), max(right, x)
        padding_x = self.margin_fraction * (right - left)
        padding_y = self.margin_fraction * (top - bottom)
        return left - padding_x, right + padding_x, bottom - padding_y, top + padding_y

    def build_markers_view(
        self, marker_indices: IntArray, with_tooltips: bool = True
    ) -> MarkersView:
        dataset, row_indices = self.predictor.dataset, self.markers.first_rows[marker_indices]
        table_positions = dataset.voter_indices[row_indices]
        tooltip_columns = None
        if with_tooltips:
            tooltip_columns = self.build_tooltip_columns(
                dataset.points[row_indices], dataset.targets[row_indices]
            )
        return MarkersView(
            x=self.positions[marker_indices, 0].tolist(),
            y=self.positions[marker_indices, 1].tolist(),
            style_indices=self.style_indices[marker_indices].tolist(),
            row_counts=self.markers.row_counts[marker_indices].tolist(),
            row_numbers=dataset.table.row_numbers[table_positions].tolist(),
            names=dataset.get_row_names(table_positions) if with_tooltips else None,
            tooltip_columns=tooltip_columns,
        )

    def build_tooltip_columns(
        self, points: FloatArray, targets: NDArray[Any]
    ) -> list[TooltipColumn]:
        """Return any regression target, then the plotted features, then other features."""
        dataset, columns = self.predictor.dataset, []
        if not dataset.classes:
            target = Feature(dataset.roles.label)
            columns.append(_build_tooltip_column(target, targets))
        feature_indices = list(dict.fromkeys([*self.columns, *range(len(dataset.features))]))
        for index in feature_indices[:_MAX_TOOLTIP_FEATURES]:
            columns.append(_build_tooltip_column(dataset.features[index], points[:, index]))
        return columns


def build_scatter_plot(
    predictor: Predictor,
    view: PlotView,
    axes: tuple[str, ...],
    markers: MarkerGroups,
    palette: Palette,
) -> PlotData:
    """`axes` names the plotted features: one for the line view, and otherwise two."""
    model, columns = predictor.model, tuple(map(predictor.dataset.roles.features.index, axes))
    coordinates = [model.points[markers.first_rows, column] for column in columns]
    if view == "line":
        y = model.targets if model.hyperparameters.is_regression else np.zeros(len(model.points))
        coordinates.append(y[markers.first_rows])
    return PlotData(predictor, view, columns, markers, np.column_stack(coordinates), palette)


def build_distance_map(
    predictor: Predictor,
    projection: Projection,
    query: FloatArray,
    markers: MarkerGroups,
    palette: Palette,
) -> PlotData:
    positions = projection.project_rows(query, markers.first_rows)
    return PlotData(predictor, "map", (), markers, positions, palette)


def _build_tooltip_column(feature: Feature, values: FloatArray) -> TooltipColumn:
    """Large numbers are rounded and grouped. Other values are written as in the table."""
    texts = [
        format_grouped_number(value)
        if abs(value) >= _MIN_GROUPED_MAGNITUDE and not feature.is_categorical
        else feature.format_value(value)
        for value in values.tolist()
    ]
    return TooltipColumn(feature.name, texts)


def _compute_axis_range(values: FloatArray) -> tuple[float, float]:
    """Return the minimum and maximum of `values`, padded if they are equal."""
    low, high = float(values.min()), float(values.max())
    padding = 0 if high > low else max(0.5, abs(low) * 1e-6)
    return low - padding, high + padding
