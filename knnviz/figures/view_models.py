"""The view models that the explorer draws. Their TypeScript types are generated from these.

Values must be built-in Python types, as msgspec does not encode NumPy scalars. NaN and infinity
are encoded as null. A "packed" string is the output of `encoding.pack_array`.
"""

from typing import Any, Literal

from msgspec import UNSET, Struct, UnsetType, field

from knnviz.messages import translate

type Point = tuple[float, float]
type Box = tuple[float, float, float, float]  # left, right, bottom, top
type PlotView = Literal["line", "plane", "slice", "map"]
type DistancePath = Literal["euclidean", "manhattan", "chebyshev", "minkowski"]


class ViewModel(Struct, rename="camel"):
    """The base of all view models: field names are camelCase on the wire."""


class MarkerStyle(ViewModel):
    """The style of a class, or of one level of a regression's colour scale."""

    name: str
    colour: str
    symbol: str  # Plotly's name for the shape
    svg_path: str  # the same shape, at about unit radius


class TooltipColumn(ViewModel):
    name: str
    values: list[str]  # one per marker


class MarkersView(ViewModel):
    """Parallel arrays with one item per marker. Duplicate rows share a marker."""

    x: list[float]
    y: list[float]
    style_indices: list[int]  # into `FigureView.styles`
    row_counts: list[int]
    row_numbers: list[int]  # of each marker's first row
    # Null while the query is dragged:
    names: list[str] | None
    tooltip_columns: list[TooltipColumn] | None


class AxisDifferences(ViewModel):
    """Each marker's absolute difference from the query along each axis, as text."""

    x: list[str]
    y: list[str]


class NeighbourMarkersView(MarkersView):
    """The markers nearest to the query, in rank order."""

    has_zero_distance: list[bool]
    has_zero_weight: list[bool]
    # Null while the query is dragged:
    distances: list[str] | None
    axis_differences: AxisDifferences | None  # also null if `FigureView.distance_path` is


class StackLabel(ViewModel):
    """The number of rows at one position."""

    position: Point
    text: str


class PlotlySpec(ViewModel):
    data: list[dict[str, Any]]
    layout: dict[str, Any]


class Heading(ViewModel):
    question: str
    method: str  # a sentence on how the question is answered


class LessonOptions(ViewModel):
    zoom_to_neighbours: bool


class HoldoutView(ViewModel):
    """The test rows, one marker each. They are drawn hollow, and never vote."""

    version: str
    markers: MarkersView  # its `style_indices` refer to `styles` below
    styles: list[MarkerStyle]  # `FigureView.styles`, then those of classes without a training row
    is_editable: bool  # the rows are in the table, not in a test file
    # The legend's texts for a test row and for the ring around an error.
    title: str
    error_title: str


class FigureView(ViewModel):
    """The plot of the training rows. Nothing in it depends on k."""

    version: str
    viewport_key: str  # the zoom is preserved while this is unchanged
    lesson: LessonOptions | None
    plotly: PlotlySpec
    view: PlotView
    distance_path: DistancePath | None  # the style of the path from the query to a row
    stack_labels: list[StackLabel]
    heading: Heading
    bounds: Box
    inlier_bounds: Box | None  # if set, the plot opens zoomed to these
    margin_fraction: float  # the margin on each side of `bounds`, as a fraction of their span
    aspect_ratio: float | None  # pixels per unit of y, divided by pixels per unit of x
    # The axes are stretched if `aspect_ratio` would leave less than this of the plot area.
    min_area_fraction: float
    unit_circle: list[Point] | None  # the offsets from the query that are at distance 1
    styles: list[MarkerStyle]
    marker_size: int
    markers: MarkersView | None  # null if the rows are drawn as a density
    is_exercise: bool  # few enough rows to plot by hand
    classes: list[str]
    legend_count: int  # how many of `styles` the legend lists
    caption: str
    stretched_caption: str  # replaces `caption` while the axes are stretched
    holdout: HoldoutView | None = None


class VoteBar(ViewModel):
    style_index: int
    share: float  # of the total vote, from 0 to 1
    text: str


class AlternativeScaling(ViewModel):
    """Another scaling, under which the prediction differs."""

    text: str
    scaling: Literal["none", "minmax"]


class StepView(ViewModel):
    """The vote at one k."""

    prediction: str
    predicted_value: float | None  # regression only: the prediction before rounding
    verdict: str
    winner_style_index: int
    bars: list[VoteBar]
    mean_formula: str | None  # regression only
    query_position: Point | None  # regression in the line view only: y is the prediction
    outline: list[Point] | None  # set if the circle is not a multiple of `FigureView.unit_circle`
    notes: list[str]
    alternative_scaling: AlternativeScaling | None
    radius: float
    radius_text: str
    # The first `full_vote_markers` neighbours have a full vote. The others among the first
    # `voting_markers` are tied at the radius, and each has `tie_share` of a vote.
    full_vote_markers: int
    voting_markers: int
    # The same two counts for the rows of the ranking.
    full_vote_rows: int
    voting_rows: int
    tie_share: float
    tie_share_text: str


class RankingView(ViewModel):
    """Parallel arrays with one item per row, in rank order."""

    names: list[str]
    distances: list[str]
    labels: list[str]
    style_indices: list[int]
    weights: list[str]  # the weight of each row's full vote
    neighbour_indices: list[int]  # into the arrays of `AnswerView.neighbours`
    images: list[str] | None  # data URLs, if the rows are images


class QueryField(ViewModel):
    name: str
    value: str
    uses_decimal_comma: bool
    options: list[str] | None  # the categories, or null for a numeric feature
    step: float | None = None  # the precision of a plotted column, such as 1 for counts
    is_ordinal: bool = False  # if true, `options` are the only valid values


class QueryImage(ViewModel):
    url: str  # a data URL
    is_drawn: bool  # false if the query is a row of the table


class QueryView(ViewModel):
    fields: list[QueryField]
    axes: list[str]  # the names of the plotted features
    image: QueryImage | None  # set if the rows are images
    notes: list[str]
    text: str  # the query as a sentence
    is_example: bool = False  # knnviz chose the values


class QueryRowView(ViewModel):
    """Where the figure draws the row that is the query. Its style would reveal the answer."""

    marker_index: int  # into `FigureView.markers`
    trace_index: int  # into `PlotlySpec.data`
    point_index: int | None  # within that trace; null if other rows share the point


class AnswerView(ViewModel):
    """The prediction for the query at every k."""

    # The versions of the figure and the layers that match this answer.
    figure_version: str
    regions_version: str
    scores_version: str
    query: QueryView
    query_position: Point
    neighbours: NeighbourMarkersView
    marker_distances: list[str] | None  # to each of `FigureView.markers`
    ranking: RankingView
    steps: list[StepView]  # the item at index 0 is for k = 1
    # Slice view only, and null while the query is dragged: one list per item of `PlotlySpec.data`.
    trace_opacities: list[list[float]] | None = None
    query_row: QueryRowView | None = None


class RegionsView(ViewModel):
    """The prediction at the centre of each grid cell, for each k up to `max_k`."""

    version: str
    viewport_key: str
    box: Box
    max_k: int  # a preview may stop at the current k
    column_count: int
    row_count: int
    # Either `colours` and `style_indices` are set, or `regression_line` is.
    colours: list[tuple[int, int, int]] | None = None  # the RGB colour of each style
    style_indices: str | None = None  # packed uint8: (k, rows, columns), the top row first
    vote_shares: str | None = None  # the same shape: the winner's share of the vote, out of 255
    regression_line: str | None = None  # packed float32: (k, columns), fractions of the box height


class ScoresView(ViewModel):
    """The leave-one-out score at each k."""

    version: str
    title: str
    heights: list[float]  # normalized to the range 0 to 1
    texts: list[str]
    tooltip: str = field(
        default_factory=lambda: translate("Each row is predicted from all the others.")
    )


class DensityView(ViewModel):
    figure_version: str
    viewport_key: str
    box: Box
    image_url: str  # a data URL


class MistakesView(ViewModel):
    figure_version: str
    is_misclassified: str  # packed uint8: (k, markers)


class HoldoutPredictionsView(ViewModel):
    """The prediction for each of `HoldoutView.markers`, at each k."""

    version: str  # that of the `HoldoutView`
    predictions: str  # packed (k, markers): uint16 style indices, or float64 values in regression
    is_marked: str  # packed uint8 (k, markers): misclassified, or with a large error in regression
    summaries: list[str]  # the item at index 0 is for k = 1


class Layers(ViewModel):
    """The slow view models, which follow the answer. Null removes a layer; absent leaves it."""

    density: DensityView | UnsetType | None = UNSET
    regions: RegionsView | UnsetType | None = UNSET
    mistakes: MistakesView | UnsetType | None = UNSET
    scores: ScoresView | UnsetType | None = UNSET
    holdout_predictions: HoldoutPredictionsView | UnsetType | None = UNSET
