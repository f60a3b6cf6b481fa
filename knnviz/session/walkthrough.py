"""The view model of the Step by step tab. It covers every k, so the slider needs no request."""

import numpy as np

from knnviz.analysis.predictor import Query
from knnviz.arrays import FloatArray, IntArray
from knnviz.explanation.method import format_distance_name
from knnviz.explanation.reference_code import describe_omissions, read_reference_code
from knnviz.figures.plot_data import PlotData
from knnviz.figures.view_models import Point, ViewModel
from knnviz.formatting import format_distinct_numbers, format_grouped_number
from knnviz.knn.metrics import UNDEFINED_DISTANCE, Minkowski
from knnviz.knn.predictions import Explanation
from knnviz.messages import Message, render_messages, translate
from knnviz.numeric import sample_indices
from knnviz.session.results import Results

# A table of up to `MAX_FULL_LIST_ROWS` rows is listed in full. Of a larger table, the nearest rows
# are listed, and a sample of `_SAMPLE_ROWS` others.
MAX_FULL_LIST_ROWS, _SAMPLE_ROWS = 200, 60
# Any number of rows can be tied at the largest radius.
_MAX_RANKED_ROWS_PAST_MAX_K = 20

_MEASURE_CAPTION = Message("walkthrough_measure", "Measure every distance")
_SORT_CAPTION = Message("walkthrough_sort", "Sort, nearest first")


class WalkthroughRow(ViewModel):
    name: str
    label: str
    style_index: int
    position: Point  # of its marker
    distance: str
    relative_distance: float  # as a fraction of the largest listed distance
    weight: str  # of its full vote; empty for a row that is only sampled
    table_index: int  # its index among the listed rows when they are in table order


class WalkthroughTexts(ViewModel):
    """The texts that depend on k."""

    captions: list[str]  # one per stage but the last, which shows the verdict
    code_note: str  # what the prediction uses that the code omits; may be empty


class WalkthroughView(ViewModel):
    stage_titles: list[str]
    code_lines: list[str]
    code_stage_indices: list[int | None]  # one per line
    rows: list[WalkthroughRow]  # nearest first
    ranked_count: int  # the first `ranked_count` of `rows` have consecutive ranks from 1
    notes: list[str]
    texts_by_k: list[WalkthroughTexts]  # the item at index 0 is for k = 1


def build_walkthrough_view(results: Results) -> WalkthroughView:
    query, plot = results.query, results.plot
    return results.cache.get_or_compute(
        "walkthrough", (query, plot), lambda: _build_view(query, plot)
    )


def _build_view(query: Query, plot: PlotData) -> WalkthroughView:
    code = read_reference_code(query.predictor.hyperparameters.is_regression)
    row_indices, distances, weights = _select_rows(query)
    return WalkthroughView(
        stage_titles=[*map(translate, code.stage_titles)],
        code_lines=code.lines,
        code_stage_indices=code.stage_indices,
        rows=_build_rows(plot, row_indices, distances, weights),
        ranked_count=len(weights),
        notes=render_messages(_collect_notes(query, plot, len(row_indices))),
        texts_by_k=[_build_texts(query, k) for k in range(1, query.predictions.max_k + 1)],
    )


def _select_rows(query: Query) -> tuple[IntArray, FloatArray, FloatArray]:
    """Return the rows to list, nearest first, their distances, and the ranked rows' weights."""
    predictor, predictions = query.predictor, query.predictions
    row_count = len(predictor.model.points)
    if row_count <= MAX_FULL_LIST_ROWS:
        predictions = predictor.run_query(query.values, row_count, query.excluded_index).predictions
        return (
            predictions.rows,
            predictions.distances,
            predictions.weights * predictions.weight_scale,
        )
    ranked_rows = predictions.rows[: predictions.max_k + _MAX_RANKED_ROWS_PAST_MAX_K]
    # The sample is listed after the cut, so it must not contain a row that can vote.
    sample = sample_indices(row_count, _SAMPLE_ROWS)
    sample = sample[~np.isin(sample, predictions.rows) & (sample != query.excluded_index)]
    sample_distances = predictor.model.compute_distances(query.values, sample)
    order = np.argsort(sample_distances, kind="stable")
    order = order[sample_distances[order] < UNDEFINED_DISTANCE]
    distances = np.append(predictions.distances[: len(ranked_rows)], sample_distances[order])
    weights = predictions.weights[: len(ranked_rows)] * predictions.weight_scale
    return np.append(ranked_rows, sample[order]), distances, weights


def _build_rows(
    plot: PlotData, row_indices: IntArray, distances: FloatArray, weights: FloatArray
) -> list[WalkthroughRow]:
    dataset = plot.predictor.dataset
    targets = dataset.targets[row_indices]
    distance_texts = format_distinct_numbers(distances.tolist())
    columns = zip(
        dataset.get_row_names(dataset.voter_indices[row_indices]),
        [
            dataset.classes[target] if dataset.classes else format_grouped_number(target)
            for target in targets.tolist()
        ],
        plot.palette.get_style_indices(targets).tolist(),
        [(x, y) for x, y in plot.positions[plot.markers.marker_indices[row_indices]].tolist()],
        [distance_texts[distance] for distance in distances.tolist()],
        (distances / (distances.max() or 1)).round(3).tolist(),
        [*map(format_grouped_number, weights.tolist()), *[""] * (len(row_indices) - len(weights))],
        row_indices.argsort().argsort().tolist(),
        strict=True,
    )
    return [WalkthroughRow(*values) for values in columns]


def _collect_notes(query: Query, plot: PlotData, listed_count: int) -> list[Message]:
    model, notes = query.predictor.model, list(plot.holdout_notes[:1])
    row_count = model.count_voters(query.values, query.excluded_index)
    if listed_count < row_count:
        notes.append(
            Message(
                "walkthrough_rows_sampled",
                "{listed_count:,} of {row_count:,} rows are shown: the nearest, and a sample.",
                listed_count=listed_count,
                row_count=row_count,
            )
        )
    if plot.view == "slice":
        notes.append(
            Message(
                "walkthrough_slice",
                "The lines show 2 columns; the distances use all {feature_count:,}.",
                feature_count=len(model.features),
            )
        )
    elif plot.view != "map" and not isinstance(model.metric, Minkowski):
        notes.append(
            Message(
                "walkthrough_length_is_not_distance",
                "{distance} is not the length of a line.",
                distance=format_distance_name(query.predictor),
            )
        )
    return notes


def _build_texts(query: Query, k: int) -> WalkthroughTexts:
    explanation = query.predictions.explain(k)
    captions = [
        _MEASURE_CAPTION,
        _SORT_CAPTION,
        _describe_taking(query, k),
        _describe_counting(query, explanation),
    ]
    code_note = describe_omissions(query.predictor, explanation)
    return WalkthroughTexts(render_messages(captions), code_note)


def _describe_taking(query: Query, k: int) -> Message:
    if query.predictions.count_voters(k) > k:
        return Message("walkthrough_take_with_ties", "Take the nearest {k}, and ties", k=k)
    return Message("walkthrough_take", "Take the nearest {k}", k=k)


def _describe_counting(query: Query, explanation: Explanation) -> Message:
    hyperparameters = query.predictor.hyperparameters
    is_weighted = hyperparameters.weights != "uniform"
    if not hyperparameters.is_regression:
        if hyperparameters.class_weight:
            return Message("walkthrough_count_balanced", "Count the balanced votes")
        if is_weighted:
            return Message("walkthrough_count_weighted", "Count the weighted votes")
        return Message("walkthrough_count", "Count the votes")
    total_weight = query.predictions.get_total_weight(explanation.k)
    total = format_grouped_number(explanation.prediction * total_weight)
    if is_weighted or query.predictions.get_share_on_radius(explanation.k) < 1:
        return Message("walkthrough_add_weighted", "Weighted sum: {total}", total=total)
    return Message("walkthrough_add", "Sum of the values: {total}", total=total)
