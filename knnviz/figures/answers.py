"""The prediction for the query at every k, precomputed so that the slider needs no request."""

import numpy as np
from msgspec.structs import asdict

from knnviz.analysis.predictor import Query
from knnviz.arrays import FloatArray, IntArray
from knnviz.explanation.verdict import (
    describe_alternative_scaling,
    describe_table_order,
    describe_ties,
    format_class_score,
    format_mean_formula,
    format_prediction,
    format_tie_share,
    format_verdict,
)
from knnviz.figures.encoding import encode_thumbnails
from knnviz.figures.plot_data import PlotData
from knnviz.figures.scatter import get_distance_path
from knnviz.figures.view_models import (
    AlternativeScaling,
    AnswerView,
    AxisDifferences,
    NeighbourMarkersView,
    QueryView,
    RankingView,
    StepView,
    VoteBar,
)
from knnviz.formatting import PAGE_FORMAT, format_distinct_numbers, format_grouped_number
from knnviz.knn.metrics import UNDEFINED_DISTANCE
from knnviz.knn.predictions import Explanation
from knnviz.messages import Message, translate
from knnviz.numeric import find_unique_codes
from knnviz.tables.pixels import Pixels

_MAX_BARS, _MAX_MEAN_TERMS = 4, 6
# Any number of rows can be tied at the radius, so the lists need limits.
_MAX_NEIGHBOUR_MARKERS, _MAX_RANKED_ROWS_PAST_MAX_K = 1_000, 20
_NO_DISTANCE = Message("distance_undefined", "none")
_TOO_MANY_VOTERS = Message(
    "highlighted_markers_truncated",
    "Only the first {max_count:,} markers that vote are highlighted.",
    max_count=_MAX_NEIGHBOUR_MARKERS,
)


def build_answer_view(
    query: Query,
    plot: PlotData,
    *,
    query_view: QueryView,
    figure_version: str,
    regions_version: str,
    scores_version: str,
    pixels: Pixels | None = None,
    with_tooltips: bool = True,
) -> AnswerView:
    """`pixels` adds images to the ranking. `with_tooltips` is false while the query is dragged."""
    predictions = query.predictions
    # The neighbours are the distinct markers of the ranked rows. Each has the rank of its first.
    neighbour_ranks, neighbour_indices = find_unique_codes(
        plot.markers.marker_indices[predictions.rows]
    )
    ranked_distances = predictions.distances[: predictions.max_k + _MAX_RANKED_ROWS_PAST_MAX_K]
    # One text per distance, so that the ranking, the radius and the tooltips agree.
    distance_texts = format_distinct_numbers(ranked_distances.tolist())
    marker_distances = None
    if with_tooltips and not plot.is_dense:
        distances = query.predictor.model.compute_distances(query.values, plot.markers.first_rows)
        marker_distances = _format_distances(distances.tolist(), distance_texts)
    style_indices = plot.palette.get_style_indices(predictions.predictions).tolist()
    x, y = plot.locate_query(query.values)
    return AnswerView(
        figure_version=figure_version,
        regions_version=regions_version,
        scores_version=scores_version,
        query=query_view,
        query_position=(x, predictions.get_prediction(1) if plot.is_regression_line else y),
        neighbours=_build_neighbours_view(
            query, plot, neighbour_ranks[:_MAX_NEIGHBOUR_MARKERS], distance_texts, with_tooltips
        ),
        marker_distances=marker_distances,
        ranking=_build_ranking_view(query, plot, neighbour_indices, distance_texts, pixels),
        steps=[
            _build_step_view(
                query,
                plot,
                k,
                neighbour_ranks,
                style_indices[k - 1],
                distance_texts,
                query_view.is_example,
            )
            for k in range(1, predictions.max_k + 1)
        ],
    )


def _build_neighbours_view(
    query: Query,
    plot: PlotData,
    ranks: IntArray,
    distance_texts: dict[float, str],
    with_tooltips: bool,
) -> NeighbourMarkersView:
    predictions = query.predictions
    marker_indices = plot.markers.marker_indices[predictions.rows[ranks]]
    distances = predictions.distances[ranks]
    axis_differences = None
    if with_tooltips and get_distance_path(plot):
        differences = np.abs(plot.positions[marker_indices] - query.values)
        x, y = map(_format_differences, differences.T, plot.divisors.tolist(), strict=True)
        axis_differences = AxisDifferences(x, y)
    return NeighbourMarkersView(
        **asdict(plot.build_markers_view(marker_indices, with_tooltips)),
        has_zero_distance=(distances == 0).tolist(),
        has_zero_weight=(predictions.weights[ranks] == 0).tolist(),
        distances=_format_distances(distances.tolist(), distance_texts) if with_tooltips else None,
        axis_differences=axis_differences,
    )


def _build_step_view(
    query: Query,
    plot: PlotData,
    k: int,
    neighbour_ranks: IntArray,
    winner_style_index: int,
    distance_texts: dict[float, str],
    is_example: bool,
) -> StepView:
    predictions, hyperparameters = query.predictions, query.predictor.hyperparameters
    explanation, tie_share = predictions.explain(k), predictions.get_share_on_radius(k)
    voting_rows = predictions.count_voters(k)
    full_vote_rows = voting_rows if tie_share == 1 else predictions.get_radius_counts(k)[0]
    marker_counts = neighbour_ranks.searchsorted([full_vote_rows, voting_rows])
    full_vote_markers, voting_markers = np.minimum(marker_counts, _MAX_NEIGHBOUR_MARKERS).tolist()

    notes = describe_ties(explanation, hyperparameters, PAGE_FORMAT)
    if table_order_note := describe_table_order(query, explanation, PAGE_FORMAT):
        notes.append(table_order_note)
    if voting_markers == _MAX_NEIGHBOUR_MARKERS < len(neighbour_ranks):
        notes.append(str(_TOO_MANY_VOTERS))

    mean_formula = query_position = outline = None
    if hyperparameters.is_regression:
        mean_formula = format_mean_formula(query, explanation, _MAX_MEAN_TERMS, PAGE_FORMAT)
    if plot.is_regression_line:
        query_position = float(query.values[0]), explanation.prediction
    metric = query.predictor.model.metric
    if plot.view == "plane" and not metric.is_homogeneous:
        outline = metric.compute_outline(query.values, explanation.radius, plot.columns)
    label = query.predictor.dataset.roles.label
    verdict = format_verdict(explanation, hyperparameters, label, PAGE_FORMAT)
    if is_example:
        verdict = translate("Example: {verdict}", verdict=verdict)
    return StepView(
        prediction=format_prediction(explanation.prediction),
        predicted_value=float(explanation.prediction) if hyperparameters.is_regression else None,
        verdict=verdict,
        winner_style_index=winner_style_index,
        bars=_build_vote_bars(query, explanation),
        mean_formula=mean_formula,
        query_position=query_position,
        outline=None if outline is None else outline.tolist(),
        notes=notes,
        alternative_scaling=_build_alternative_scaling(query, explanation),
        radius=explanation.radius,
        radius_text=_format_distances([explanation.radius], distance_texts)[0],
        full_vote_markers=full_vote_markers,
        voting_markers=voting_markers,
        full_vote_rows=full_vote_rows,
        voting_rows=voting_rows,
        tie_share=tie_share,
        tie_share_text=format_tie_share(explanation),
    )


def _build_vote_bars(query: Query, explanation: Explanation) -> list[VoteBar]:
    """Return a bar for every class or, if there are too many, for those with the most votes."""
    classes, votes = query.predictor.dataset.classes, explanation.votes
    class_names = classes if len(classes) <= _MAX_BARS else list(votes)[:_MAX_BARS]
    total = sum(votes.values())
    return [
        VoteBar(
            style_index=classes.index(name),
            share=votes.get(name, 0) / total,
            text=format_class_score(explanation, name, query.predictor.hyperparameters),
        )
        for name in class_names
    ]


def _build_alternative_scaling(query: Query, explanation: Explanation) -> AlternativeScaling | None:
    if not (text := describe_alternative_scaling(query, explanation, PAGE_FORMAT)):
        return None
    is_scaled = query.predictor.hyperparameters.scaling != "none"
    return AlternativeScaling(text, "none" if is_scaled else "minmax")


def _build_ranking_view(
    query: Query,
    plot: PlotData,
    neighbour_indices: IntArray,
    distance_texts: dict[float, str],
    pixels: Pixels | None,
) -> RankingView:
    predictions, dataset = query.predictions, query.predictor.dataset
    row_indices = predictions.rows[: predictions.max_k + _MAX_RANKED_ROWS_PAST_MAX_K]
    row_count, table_positions = len(row_indices), dataset.voter_indices[row_indices]
    targets = dataset.targets[row_indices]
    return RankingView(
        names=dataset.get_row_names(table_positions),
        distances=_format_distances(predictions.distances[:row_count].tolist(), distance_texts),
        labels=(
            [dataset.classes[code] for code in targets.tolist()]
            if dataset.classes
            else _format_numbers(targets)
        ),
        style_indices=plot.palette.get_style_indices(targets).tolist(),
        weights=_format_numbers(predictions.weights[:row_count] * predictions.weight_scale),
        neighbour_indices=neighbour_indices[:row_count].tolist(),
        images=encode_thumbnails(pixels.get_row_images(table_positions)) if pixels else None,
    )


def _format_numbers(values: FloatArray) -> list[str]:
    return [format_grouped_number(value) for value in values.tolist()]


def _format_distances(distances: list[float], distance_texts: dict[float, str]) -> list[str]:
    return [
        str(_NO_DISTANCE)
        if value == UNDEFINED_DISTANCE
        else distance_texts.get(value) or format_grouped_number(value)
        for value in distances
    ]


def _format_differences(differences: FloatArray, divisor: float) -> list[str]:
    """Return text such as `6`, or `6 ÷ 4 = 1.5` if the feature is scaled."""
    if divisor == 1:
        return _format_numbers(differences)
    texts, quotients = _format_numbers(differences), _format_numbers(differences / divisor)
    divisor_text = format_grouped_number(divisor)
    return [
        f"{text} ÷ {divisor_text} = {quotient}"
        for text, quotient in zip(texts, quotients, strict=True)
    ]
