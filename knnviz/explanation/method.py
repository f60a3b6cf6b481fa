"""Descriptions of the hyperparameters."""

from collections.abc import Sequence

from knnviz.analysis.predictor import Predictor, Query
from knnviz.features import Feature
from knnviz.formatting import PLAIN_FORMAT, TextFormat, format_list, join_sentences
from knnviz.i18n import mark_translatable
from knnviz.knn.hyperparameters import Hyperparameters
from knnviz.messages import Message, translate

SCALING_NAMES = {
    "none": mark_translatable("raw units"),
    "standard": mark_translatable("standard scaling"),
    "minmax": mark_translatable("min-max scaling"),
}
_DISTANCE_TIE_RULES = {
    "share": mark_translatable("Rows that are equally far share the last votes."),
    "first": mark_translatable("Of rows that are equally far, the first in the table are taken."),
    "all": mark_translatable("Rows that are equally far all vote."),
}
_VOTE_TIE_RULES = {
    "nearest": mark_translatable(
        "Equal votes go to the nearest voter, or else the first class by name."
    ),
    "name": mark_translatable("Equal votes go to the first class in sorted order."),
}
_DECLARED_ORDER_RULE = mark_translatable(
    "Equal votes go to the first class that an ARFF file declares, or else the first in sorted "
    "order."
)
_MAX_DESCRIBED_FEATURES = 12


def describe_method(
    predictor: Predictor, max_features: int = 6, text_format: TextFormat = PLAIN_FORMAT
) -> str:
    """Describe the metric, scaling and weights, and name up to `max_features` features."""
    hyperparameters = predictor.hyperparameters
    names = predictor.dataset.roles.features
    features = format_list([*map(text_format.format_name, names)], max_features)
    distance = format_distance_name(predictor)
    if hyperparameters.metric == "minkowski":
        distance = translate("Minkowski (p = {p:g}) distance", p=hyperparameters.p)
    if hyperparameters.metric == "gower":
        template = mark_translatable(
            "{distance} is measured on {features}, with each number relative to its range."
        )
    elif hyperparameters.scaling == "none":
        template = mark_translatable("{distance} is measured on {features}, in raw units.")
    else:
        template = mark_translatable("{distance} is measured on {features}, with {scaling}.")
    scaling = translate(SCALING_NAMES[hyperparameters.scaling])
    sentences = [translate(template, distance=distance, features=features, scaling=scaling)]
    if hyperparameters.weights == "distance":
        sentences.append(translate("Each row weighs 1 / distance."))
    elif hyperparameters.weights == "squared":
        sentences.append(translate("Each row weighs 1 / distance²."))
    if hyperparameters.class_weight:
        sentences.append(
            translate("The classes are balanced: a vote counts more if its class is rare.")
        )
    return join_sentences(sentences)


def format_distance_name(predictor: Predictor) -> str:
    """Return a noun phrase such as `Euclidean distance`."""
    title = translate(predictor.model.metric.title)
    return translate("{metric} distance", metric=title)


def describe_levels(features: Sequence[Feature], text_format: TextFormat) -> list[str]:
    """Return a sentence for each ordinal feature, with the number that each level counts as."""
    return [
        translate(
            "The levels of {name} count as numbers: {levels:list 12}.",
            name=text_format.format_name(feature.name),
            levels=[
                f"{text_format.format_name(level)} = {index}"
                for index, level in enumerate(feature.levels)
            ],
        )
        for feature in features
        if feature.levels
    ][:_MAX_DESCRIBED_FEATURES]


def describe_incomparable_rows(query: Query) -> list[Message]:
    """Return a note on the rows that share no feature with `query`, if there are any."""
    model = query.predictor.model
    row_count = len(model.points) - model.metric.count_comparable_rows(model.points, query.values)
    if not row_count:
        return []
    note = Message(
        "rows_incomparable",
        "Not voting: {row_count:count row} with no feature in common with the query. "
        "k is at most {max_k:,}.",
        row_count=row_count,
        max_k=len(model.points) - row_count - (query.excluded_index is not None),
    )
    return [note]


def describe_tie_rules(hyperparameters: Hyperparameters) -> str:
    rules = [_DISTANCE_TIE_RULES[hyperparameters.distance_ties]]
    if not hyperparameters.is_regression:
        vote_rule = _VOTE_TIE_RULES[hyperparameters.vote_ties]
        rules.append(
            _DECLARED_ORDER_RULE if hyperparameters.uses_declared_class_order else vote_rule
        )
    return join_sentences(map(translate, rules))
