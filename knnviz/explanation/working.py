"""The working: the step-by-step calculation of one prediction, as a student would write it."""

from dataclasses import replace

import numpy as np

from knnviz.analysis.predictor import Query
from knnviz.arrays import FloatArray
from knnviz.explanation.contributions import build_contributions_section
from knnviz.explanation.method import describe_levels
from knnviz.explanation.number_formats import format_percent
from knnviz.explanation.sections import Section, render_sections
from knnviz.explanation.verdict import (
    collect_remarks,
    format_mean_formula,
    format_prediction,
    format_tie_share,
    format_verdict,
)
from knnviz.formatting import (
    PLAIN_FORMAT,
    WORKING_FORMAT,
    TextFormat,
    format_list,
    format_number,
    join_sentences,
)
from knnviz.i18n import mark_translatable
from knnviz.knn.hyperparameters import Hyperparameters
from knnviz.knn.metrics.formulas import format_feature_value
from knnviz.knn.predictions import Explanation, Neighbour
from knnviz.markup import SafeHtml
from knnviz.messages import translate

# A table of up to `_SMALL_TABLE_ROWS` rows is listed in full. For a larger table, the voters are
# listed, and then `_EXTRA_ROWS` more.
_SMALL_TABLE_ROWS, _EXTRA_ROWS = 12, 3
_MAX_ROWS, _MAX_CELLS = 60, 3_000
_MAX_LISTED_FEATURES, _MAX_MEAN_TERMS = 12, 16
_MAX_UNABRIDGED_FEATURES, _MAX_LISTED_CLASSES = 4, 12
_MAX_SCALED_TABLE_FEATURES = 4  # a wider table would overflow the tab or the paper
# By scaling: the sentence that scales a difference, then the two that scale a value.
_SCALING_TEMPLATES = {
    "minmax": (
        mark_translatable("Divide each difference by its column's range: {divisors}."),
        mark_translatable("Take away each column's least value: {offsets}."),
        mark_translatable("Divide by its range: {divisors}."),
    ),
    "standard": (
        mark_translatable(
            "Divide each difference by its column's standard deviation (over n): {divisors}."
        ),
        mark_translatable("Take away each column's mean: {offsets}."),
        mark_translatable("Divide by its standard deviation (over n): {divisors}."),
    ),
}
# By `weights`, and by whether the classes are balanced.
_WEIGHT_TEMPLATES = {
    ("distance", False): mark_translatable(
        "Each vote is divided by its distance, which gives its weight."
    ),
    ("squared", False): mark_translatable(
        "Each vote is divided by its distance squared, which gives its weight."
    ),
    ("distance", True): mark_translatable(
        "Each vote is multiplied by its class weight, and divided by its distance."
    ),
    ("squared", True): mark_translatable(
        "Each vote is multiplied by its class weight, and divided by its distance squared."
    ),
}
_DISTANCE_TIE_OUTCOMES = {
    "share": mark_translatable(
        "Here they share the places, which is the average over every order."
    ),
    "first": mark_translatable("Here the first in the table are kept."),
    "all": mark_translatable("Here they all vote."),
}


def build_working(
    query: Query, k: int, *, as_table: bool = False, is_abridged: bool = False
) -> list[Section]:
    """Return the numbered steps of the prediction at `k`, followed by remarks.

    `as_table` is for HTML: each distance is calculated under its row of the ranking, instead of in
    a section of its own, and names are bidi-isolated. `is_abridged` omits most of the query's
    values, and all but the first and last formula of each distance.
    """
    text_format = WORKING_FORMAT if as_table else PLAIN_FORMAT
    predictor, max_k = query.predictor, max(k + _EXTRA_ROWS, _SMALL_TABLE_ROWS)
    query = predictor.run_query(query.values, max_k, query.excluded_index)
    explanation, hyperparameters = query.predictions.explain(k), predictor.hyperparameters
    row_count = min(query.predictions.count_voters(k) + _EXTRA_ROWS, _MAX_ROWS)
    if len(predictor.model.points) <= _SMALL_TABLE_ROWS:
        row_count = _SMALL_TABLE_ROWS
    if as_table:
        row_count = min(row_count, max(_MAX_CELLS // len(query.values), 3))
    neighbours = query.predictions.list_neighbours(k, row_count)

    steps = []
    if scaling_lines := _describe_scaling(query, text_format):
        has_table = as_table and len(query.values) <= _MAX_SCALED_TABLE_FEATURES
        scaled_table = _build_scaled_table(query, neighbours) if has_table else ()
        steps.append(Section(translate("Scale"), scaling_lines, scaled_table))
    introduction = _describe_measuring(query, text_format, is_abridged)
    formulas = [_format_distance(query, neighbour, is_abridged) for neighbour in neighbours]
    ranking = _build_ranking_section(query, explanation, neighbours)
    if as_table:
        lines = [*introduction, *ranking.lines]
        steps.append(
            Section(translate("Measure, sort, and take k"), lines, ranking.table, formulas)
        )
    else:
        lines = [*introduction, *_list_distances(query, neighbours, formulas)]
        steps += [Section(translate("Measure"), lines), ranking]
    verdict = format_verdict(explanation, hyperparameters, text_format=text_format)
    conclusion = [
        translate("{verdict}.", verdict=verdict),
        *collect_remarks(query, explanation, text_format),
    ]
    if hyperparameters.is_regression:
        formula = format_mean_formula(query, explanation, _MAX_MEAN_TERMS)
        steps += [
            Section(translate("Average"), [formula]),
            Section(translate("Answer"), conclusion),
        ]
    else:
        steps += [_build_vote_section(query, explanation), Section(translate("Choose"), conclusion)]
    if hyperparameters.class_weight:
        steps.insert(0, _build_class_weight_section(query, explanation))

    numbered_steps = [
        replace(step, title=f"{number}. {step.title}") for number, step in enumerate(steps, start=1)
    ]
    contributions = build_contributions_section(query, k, text_format)
    remarks = [contributions, _build_tie_section(query, explanation)]
    return [*numbered_steps, *filter(None, remarks)]


def render_working(query: Query, k: int) -> SafeHtml:
    is_abridged = len(query.values) > _MAX_UNABRIDGED_FEATURES
    return render_sections(build_working(query, k, as_table=True, is_abridged=is_abridged))


def _build_class_weight_section(query: Query, explanation: Explanation) -> Section:
    """List the weight of every class or, if there are too many, of those that have a voter."""
    aggregator, classes = query.predictor.model.aggregator, query.predictor.dataset.classes
    assert aggregator.class_weights is not None
    sizes = aggregator.class_sizes
    row_count, class_count = int(sizes.sum()), np.count_nonzero(sizes)
    rows = [
        [name, f"{row_count} ÷ ({class_count} × {size})", format_number(weight)]
        for name, size, weight in zip(classes, sizes, aggregator.class_weights, strict=True)
        if size and (class_count <= _MAX_LISTED_CLASSES or name in explanation.votes)
    ]
    lines = [translate("A class's weight is: training rows ÷ (classes × rows of that class).")]
    if query.excluded_index is not None:
        lines.append(
            translate("These counts include the query's own row, although it does not vote.")
        )
    return Section(
        translate("Balance the classes"),
        lines,
        [[translate("class"), translate("calculation"), translate("class weight")], *rows],
    )


def _describe_scaling(query: Query, text_format: TextFormat) -> list[str]:
    """Return no lines if no feature is scaled."""
    metric = query.predictor.model.metric
    scale, numeric_indices = metric.scale, np.flatnonzero(~metric.categorical_mask)
    if scale.name == "none" or not len(numeric_indices):
        return []
    names = [text_format.format_name(feature.name) for feature in metric.features]
    divisors = [
        translate("{name} by {divisor:number}", name=names[index], divisor=scale.divisors[index])
        for index in numeric_indices
    ]
    offsets = [
        translate("{offset:number} from {name}", name=names[index], offset=scale.offsets[index])
        for index in numeric_indices
    ]
    difference_template, *value_templates = _SCALING_TEMPLATES[scale.name]
    params = {
        "divisors": format_list(divisors, _MAX_LISTED_FEATURES),
        "offsets": format_list(offsets, _MAX_LISTED_FEATURES),
    }
    # These metrics use only differences, in which the offset cancels.
    templates = [difference_template] if metric.is_scale_sensitive else value_templates
    return [translate(template, **params) for template in templates]


def _build_scaled_table(query: Query, neighbours: list[Neighbour]) -> list[list[str]]:
    dataset, scale = query.predictor.dataset, query.predictor.model.metric.scale

    def format_scaled_values(values: FloatArray) -> list[str]:
        scaled_values = (values - scale.offsets) / scale.divisors
        return [
            feature.format_value(value) if feature.is_categorical else format_number(value)
            for feature, value in zip(dataset.features, scaled_values, strict=True)
        ]

    rows = [
        [
            dataset.get_voter_name(neighbour.row),
            *format_scaled_values(dataset.points[neighbour.row]),
        ]
        for neighbour in neighbours
    ]
    query_row = [translate("the query"), *format_scaled_values(query.values)]
    return [[translate("scaled"), *dataset.roles.features], query_row, *rows]


def _describe_measuring(query: Query, text_format: TextFormat, is_abridged: bool) -> list[str]:
    dataset, metric = query.predictor.dataset, query.predictor.model.metric
    values = [
        f"{text_format.format_name(feature.name)} {format_feature_value(feature, value)}"
        for feature, value in zip(dataset.features, query.values.tolist(), strict=True)
    ]
    query_text = format_list(values, 2 if is_abridged else _MAX_LISTED_FEATURES)
    lines = [translate("From the query ({values}) to each row, shown rounded:", values=query_text)]
    if query.excluded_index is not None:
        name = text_format.format_name(dataset.get_voter_name(query.excluded_index))
        lines.append(translate("The query is {name}, which does not vote.", name=name))
    if metric.description:
        lines.append(translate(metric.description))
    elif metric.categorical_mask.any():
        lines.append(
            translate("A category differs by 0 where it matches (=), and by 1 where not (≠).")
        )
    return [*lines, *describe_levels(dataset.features, text_format)]


def _format_distance(query: Query, neighbour: Neighbour, is_abridged: bool) -> str:
    """Return text such as `|1 − 18| + |81 − 90| = 17 + 9 = 26`."""
    predictor = query.predictor
    point = predictor.dataset.points[neighbour.row]
    steps = predictor.model.metric.format_steps(point, query.values)
    if is_abridged:
        del steps[1:-1]
    return " = ".join([*steps, format_number(neighbour.distance)])


def _list_distances(query: Query, neighbours: list[Neighbour], formulas: list[str]) -> list[str]:
    dataset = query.predictor.dataset
    lines = [
        f"{dataset.get_voter_name(neighbour.row)}: {formula}"
        for neighbour, formula in zip(neighbours, formulas, strict=True)
    ]
    row_count = query.predictor.model.count_voters(query.values, query.excluded_index)
    if omitted_count := row_count - len(neighbours):
        lines.append(translate("… and {count:count more row}.", count=omitted_count))
    return lines


def _build_ranking_section(
    query: Query, explanation: Explanation, neighbours: list[Neighbour]
) -> Section:
    dataset, hyperparameters = query.predictor.dataset, query.predictor.hyperparameters
    label_title = translate("value") if hyperparameters.is_regression else translate("class")
    table = [
        [
            "#",
            translate("row"),
            label_title,
            translate("distance"),
            translate("vote"),
            translate("weight"),
        ]
    ]
    for rank, (row_index, label, distance, share, weight) in enumerate(neighbours, start=1):
        vote = "1" if share == 1 else format_tie_share(explanation) if share else "0"
        row_cells = [str(rank), dataset.get_voter_name(row_index), format_prediction(label)]
        table.append([*row_cells, format_number(distance), vote, format_number(weight)])
    if not hyperparameters.has_weighted_votes:
        table = [cells[:-1] for cells in table]
    voter_count = query.predictions.count_voters(explanation.k)
    omitted_count = voter_count - len(neighbours)
    template = mark_translatable("cut at k = {k}, radius {radius:number}")
    if omitted_count > 0:
        template = mark_translatable(
            "{count:count more voter}, then the cut at k = {k}, radius {radius:number}"
        )
    cutoff = translate(template, count=omitted_count, k=explanation.k, radius=explanation.radius)
    table.insert(voter_count + 1, [cutoff])
    lines = _describe_weights(hyperparameters, neighbours[0].distance)
    return Section(translate("Sort, and take k"), lines, table)


def _describe_weights(hyperparameters: Hyperparameters, nearest_distance: float) -> list[str]:
    is_balanced = hyperparameters.class_weight is not None
    if hyperparameters.weights != "uniform" and nearest_distance > 0:
        template = _WEIGHT_TEMPLATES[hyperparameters.weights, is_balanced]
        return [translate(template)]
    lines = [translate("Each vote is multiplied by its class weight.")] if is_balanced else []
    if hyperparameters.weights != "uniform":
        lines.append(translate("A voter is at distance 0, so only the rows at 0 have any weight."))
    return lines


def _build_vote_section(query: Query, explanation: Explanation) -> Section:
    unit = (
        translate("weight")
        if query.predictor.hyperparameters.has_weighted_votes
        else translate("votes")
    )
    total = sum(explanation.votes.values())
    rows = [
        [class_name, format_number(votes), format_percent(votes / total)]
        for class_name, votes in explanation.votes.items()
    ]
    return Section(
        translate("Count"), table=[[translate("class"), unit, translate("share")], *rows]
    )


def _build_tie_section(query: Query, explanation: Explanation) -> Section | None:
    """Describe how other tools resolve the ties, if that can change the result."""
    distance_ties, lines = query.predictor.hyperparameters.distance_ties, []
    start, stop = query.predictions.get_radius_counts(explanation.k)
    tied_targets = query.predictor.model.targets[query.predictions.rows[start:stop]]
    # With `distance_ties="all"`, even tied rows of a single class change the totals.
    if explanation.distance_tie and (np.ptp(tied_targets) > 0 or distance_ties == "all"):
        comparison = translate(
            "Rows are tied at the cut. By hand, the first in the table are kept. scikit-learn "
            "keeps whichever its search meets. Weka and R let them all vote, but both can drop a "
            "row whose distance differs only by rounding."
        )
        outcome = translate(_DISTANCE_TIE_OUTCOMES[distance_ties])
        lines.append(join_sentences([comparison, outcome]))
    if explanation.vote_tie:
        comparison = translate(
            "The votes are tied. scikit-learn then takes the class that sorts first, the textbook "
            "the one with the nearest voter, Weka the first declared, and R any at random."
        )
        lines.append(comparison)
    return Section(translate("Why another answer may differ"), lines) if lines else None
