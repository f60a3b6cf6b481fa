"""Descriptions of one prediction: the winner, its score, and how ties were resolved."""

import math
import re

from knnviz.analysis.predictor import Query
from knnviz.explanation.number_formats import format_fraction, format_percent
from knnviz.formatting import PLAIN_FORMAT, TextFormat, format_list, format_number
from knnviz.i18n import mark_translatable
from knnviz.knn.hyperparameters import Hyperparameters
from knnviz.knn.predictions import Explanation
from knnviz.messages import translate

_MAX_SHARE_DECIMALS = 6


def format_prediction(prediction: str | float, text_format: TextFormat = PLAIN_FORMAT) -> str:
    if isinstance(prediction, str):
        return text_format.format_name(prediction)
    return text_format.format_number(prediction)


def format_class_name(name: str, label: str | None) -> str:
    """Prefix a numeric class `name` with `label`, as "2, 2 of 3 votes" would be ambiguous."""
    if not re.fullmatch(r"[-+−]?[.,]?\d[\d.,]*", name):
        return name
    return (
        f"{label} = {name}" if label and len(label) <= 20 else translate("Class {name}", name=name)
    )


def format_verdict(
    explanation: Explanation,
    hyperparameters: Hyperparameters,
    label: str | None = None,
    text_format: TextFormat = PLAIN_FORMAT,
) -> str:
    """Return text such as `Romance, 2 of 3 votes`. `label` is the name of the label column."""
    is_weighted = hyperparameters.weights != "uniform"
    voter_count = explanation.k
    if hyperparameters.distance_ties != "first":
        voter_count += explanation.rows_on_radius - explanation.votes_on_radius
    vote_count = voter_count if hyperparameters.distance_ties == "all" else explanation.k
    if hyperparameters.is_regression:
        if is_weighted and explanation.nearest_distance == 0:
            template = mark_translatable("{value}, from the rows at distance 0 alone")
        elif voter_count <= 1:
            template = mark_translatable("{value}, the nearest row's value")
        elif is_weighted or voter_count > vote_count > 1:
            template = mark_translatable("{value}, the weighted mean of {count:,} neighbours")
        else:
            template = mark_translatable("{value}, the mean of {count:,} neighbours")
        value = text_format.format_number(explanation.prediction)
        return translate(template, value=value, count=voter_count)
    if hyperparameters.class_weight and is_weighted:
        template = mark_translatable("{winner}, {score} of the balanced, weighted vote")
    elif hyperparameters.class_weight:
        template = mark_translatable("{winner}, {score} of the balanced vote")
    elif is_weighted:
        template = mark_translatable("{winner}, {score} of the weighted vote")
    else:
        template = mark_translatable("{winner}, {score} of {count:count vote}")
    score = format_class_score(explanation, explanation.prediction, hyperparameters)
    winner = text_format.format_name(format_class_name(explanation.prediction, label))
    verdict = translate(template, winner=winner, score=score, count=vote_count)
    return translate("Tie: {verdict}", verdict=verdict) if explanation.settled_by_name else verdict


def format_class_score(
    explanation: Explanation, class_name: object, hyperparameters: Hyperparameters
) -> str:
    """Return the vote count of `class_name`, or its percentage if the votes are weighted."""
    votes = explanation.votes.get(class_name, 0.0)
    if not hyperparameters.has_weighted_votes:
        return f"{votes:.0f}" if votes.is_integer() else format_number(round(votes, 2) or votes)
    return format_percent(votes / sum(explanation.votes.values()), _choose_decimals(explanation))


def format_mean_formula(
    query: Query, explanation: Explanation, max_terms: int, text_format: TextFormat = PLAIN_FORMAT
) -> str:
    """Return a regression's mean as a formula, such as `(2 + 4) ÷ 2 = 6 ÷ 2 = 3`."""
    predictions, k, format_value = query.predictions, explanation.k, text_format.format_number
    voter_count = predictions.count_voters(k)
    is_weighted = query.predictor.hyperparameters.weights != "uniform"
    terms = []
    for neighbour in predictions.list_neighbours(k, min(voter_count, max_terms)):
        value = format_value(neighbour.label)
        if neighbour.label < 0:
            value = f"({value})"
        factor = format_value(neighbour.weight) if is_weighted else format_tie_share(explanation)
        terms.append(value if neighbour.weight == 1 else f"{factor} × {value}")
    if voter_count > max_terms:
        terms.append("…")
    total_weight = predictions.get_total_weight(k)
    numerators = [f"({' + '.join(terms)})", format_value(explanation.prediction * total_weight)]
    quotients = [f"{numerator} ÷ {format_value(total_weight)}" for numerator in numerators]
    return " = ".join([*quotients, format_value(explanation.prediction)])


def format_tie_share(explanation: Explanation) -> str:
    """Return the fraction of a vote that each row at the radius has."""
    return format_fraction(explanation.votes_on_radius, explanation.rows_on_radius)


def describe_ties(
    explanation: Explanation,
    hyperparameters: Hyperparameters,
    text_format: TextFormat = PLAIN_FORMAT,
) -> list[str]:
    sentences = []
    if explanation.distance_tie:
        sentences.append(_describe_distance_tie(explanation, hyperparameters))
    if explanation.vote_tie:
        sentences.append(_describe_vote_tie(explanation, hyperparameters, text_format))
    return sentences


def describe_table_order(
    query: Query, explanation: Explanation, text_format: TextFormat = PLAIN_FORMAT
) -> str | None:
    """Describe the prediction with ties cut in table order, as by hand, if it differs."""
    if not (explanation.distance_tie or explanation.vote_tie):
        return None
    alternative = query.predictions.table_order_predictions[explanation.k - 1]
    template = mark_translatable("Taking the first k rows in table order: {prediction}")
    return _describe_alternative(template, alternative, explanation, text_format)


def describe_alternative_scaling(
    query: Query, explanation: Explanation, text_format: TextFormat = PLAIN_FORMAT
) -> str | None:
    """Describe the prediction with scaling toggled, if it differs."""
    if (predictions := query.alternative_scaling_predictions) is None:
        return None
    if query.predictor.hyperparameters.scaling == "none":
        template = mark_translatable("With scaling: {prediction}")
    else:
        template = mark_translatable("In raw units: {prediction}")
    alternative = predictions.get_prediction(explanation.k)
    return _describe_alternative(template, alternative, explanation, text_format)


def collect_remarks(
    query: Query, explanation: Explanation, text_format: TextFormat = PLAIN_FORMAT
) -> list[str]:
    """Return the descriptions of any ties, then of any alternative predictions."""
    alternatives = [
        describe_table_order(query, explanation, text_format),
        describe_alternative_scaling(query, explanation, text_format),
    ]
    ties = describe_ties(explanation, query.predictor.hyperparameters, text_format)
    return [*ties, *filter(None, alternatives)]


def _choose_decimals(explanation: Explanation) -> int:
    """Return the fewest decimals at which the percentages of the top two classes differ."""
    if explanation.vote_tie:
        return 0
    total, top_votes = sum(explanation.votes.values()), sorted(explanation.votes.values())[-2:]
    for decimals in range(_MAX_SHARE_DECIMALS):
        if len({format_percent(votes / total, decimals) for votes in top_votes}) == len(top_votes):
            return decimals
    return _MAX_SHARE_DECIMALS


def _describe_distance_tie(explanation: Explanation, hyperparameters: Hyperparameters) -> str:
    vote_count, share = explanation.votes_on_radius, format_tie_share(explanation)
    match hyperparameters.distance_ties, vote_count:
        case "share", 1:
            template = mark_translatable(
                "{row_count:,} rows are equally far, so they share the last vote: {share} each."
            )
        case "share", _:
            template = mark_translatable(
                "{row_count:,} rows are equally far, so they share the last {vote_count} votes: "
                "{share} each."
            )
        case "first", 1:
            template = mark_translatable(
                "{row_count:,} rows are equally far, so the first in the table is taken."
            )
        case "first", _:
            template = mark_translatable(
                "{row_count:,} rows are equally far, so the first {vote_count} in the table are "
                "taken."
            )
        case _:
            template = mark_translatable("{row_count:,} rows are equally far, so they all vote.")
    row_count = explanation.rows_on_radius
    return translate(template, row_count=row_count, vote_count=vote_count, share=share)


def _describe_vote_tie(
    explanation: Explanation, hyperparameters: Hyperparameters, text_format: TextFormat
) -> str:
    winner = text_format.format_name(str(explanation.prediction))
    tied_names = [text_format.format_name(str(name)) for name in explanation.tied_classes]
    if not explanation.settled_by_name and hyperparameters.distance_ties == "first":
        template = mark_translatable(
            "{classes} tie on votes; {winner} wins because it has the first voter in the ranking."
        )
    elif not explanation.settled_by_name:
        template = mark_translatable(
            "{classes} tie on votes; {winner} wins because it has the nearest voter."
        )
    elif explanation.has_declared_class_order:
        template = mark_translatable(
            "{classes} tie on votes; {winner} wins as the first that the file declares."
        )
    elif hyperparameters.vote_ties == "name":
        template = mark_translatable(
            "{classes} tie on votes; {winner} wins as the first in sorted order."
        )
    else:
        template = mark_translatable(
            "{classes} tie on votes; the nearest voters tie too, so {winner} wins as the first "
            "alphabetically."
        )
    return translate(template, classes=format_list(tied_names, 3), winner=winner)


def _describe_alternative(
    template: str, alternative: str | float, explanation: Explanation, text_format: TextFormat
) -> str | None:
    if alternative == explanation.prediction:
        return None
    if isinstance(alternative, float) and math.isclose(alternative, explanation.prediction):
        return None
    return translate(template, prediction=format_prediction(alternative, text_format))
