"""The conventions that a worksheet's answer depends on. None of them reveals the answer."""

from collections.abc import Iterator

import numpy as np

from knnviz.explanation.holdout import describe_training_rows
from knnviz.explanation.method import describe_tie_rules
from knnviz.formatting import format_list, format_number, isolate_text
from knnviz.i18n import mark_translatable
from knnviz.knn.hyperparameters import MetricName
from knnviz.messages import translate
from knnviz.session.results import Results

_METRIC_DEFINITIONS: dict[MetricName, str] = {
    "euclidean": mark_translatable(
        "The distance is the square root of the sum of the squared differences."
    ),
    "manhattan": mark_translatable("The distance is the sum of the absolute differences."),
    "chebyshev": mark_translatable("The distance is the largest absolute difference."),
    "minkowski": mark_translatable("The distance is (Σ |difference|^p)^(1/p)."),
    "cosine": mark_translatable(
        "The distance is 1 − (dot product ÷ product of the two lengths), or 1 if a length is 0."
    ),
    "hamming": mark_translatable("The distance is the number of features that differ."),
    "jaccard": mark_translatable(
        "The distance is 1 − (features present in both ÷ features present in either), or 0 if "
        "none is present. A feature is present unless it is 0, no or false."
    ),
    "gower": mark_translatable(
        "The distance is the mean of the absolute differences, over the features that both rows "
        "have. A number's difference is divided by its column's range in the training rows, and "
        "is 0 if that range is 0."
    ),
}


def list_conventions(results: Results) -> list[str]:
    """Return a sentence or two for each convention, in the order of the calculation."""
    return [
        *_describe_rows(results),
        *_describe_encoding(results),
        *_describe_scaling(results),
        translate(_METRIC_DEFINITIONS[results.predictor.hyperparameters.metric]),
        *_describe_weights(results),
        *_describe_ties(results),
    ]


def _describe_rows(results: Results) -> Iterator[str]:
    dataset, query = results.dataset, results.query
    if results.holdout:
        yield str(describe_training_rows(results.holdout))
    if query.excluded_index is not None:
        yield translate(
            "The query is a training row, {name}, and is left out of its own vote.",
            name=isolate_text(dataset.get_voter_name(query.excluded_index)),
        )
    if len(dataset.unlabelled_indices):
        yield translate("Rows without a label are not listed, and do not vote.")
    if len(dataset.incomplete_indices) and dataset.roles.fill:
        yield translate(
            "Missing values are already filled with their column's median or commonest value. "
            "Use them as printed."
        )
    elif len(dataset.incomplete_indices):
        yield translate("Rows that were left out for missing values are not listed.")
    if np.isnan(dataset.points).any() or np.isnan(query.values).any():
        yield translate(
            "A feature marked ? is missing. A row that shares no feature with the query has no "
            "distance, and does not vote."
        )


def _describe_encoding(results: Results) -> Iterator[str]:
    predictor = results.predictor
    counts_matches = predictor.hyperparameters.metric in ("hamming", "jaccard")
    if predictor.model.metric.categorical_mask.any() and not counts_matches:
        yield translate("Two categories differ by 0 if they are the same, and otherwise by 1.")
    for feature in results.dataset.features:
        if feature.levels:
            levels = [f"{isolate_text(name)} = {code}" for code, name in enumerate(feature.levels)]
            yield translate(
                "The levels of {name} count as these numbers: {levels}.",
                name=isolate_text(feature.name),
                levels=format_list(levels, len(levels)),
            )


def _describe_scaling(results: Results) -> Iterator[str]:
    metric = results.predictor.model.metric
    numeric_columns = results.dataset.points[:, ~metric.categorical_mask]
    is_scaled = metric.scale.name != "none" and numeric_columns.size > 0
    if is_scaled and metric.scale.name == "standard":
        yield translate(
            "Scale each number to (value − mean) ÷ standard deviation, with the statistics of its "
            "column in the training rows. For the standard deviation, divide by n = {row_count}, "
            "not by n − 1.",
            row_count=len(numeric_columns),
        )
    elif is_scaled:
        yield translate(
            "Scale each number to (value − minimum) ÷ (maximum − minimum), with the minimum and "
            "maximum of its column in the training rows. The query may fall outside 0 to 1."
        )
    if is_scaled and (np.ptp(numeric_columns, axis=0) == 0).any():
        yield translate("If a column is constant, divide by 1 instead of 0.")
    uses_statistics = is_scaled or results.predictor.hyperparameters.metric == "gower"
    if uses_statistics and results.query.excluded_index is not None:
        yield translate("The query's own row counts in each column's statistics.")


def _describe_weights(results: Results) -> Iterator[str]:
    hyperparameters = results.predictor.hyperparameters
    if hyperparameters.weights == "uniform" and not hyperparameters.class_weight:
        yield translate("Near and far neighbours have the same weight.")
    if hyperparameters.weight_power:
        yield translate("If any row is at distance 0, only the rows at distance 0 count.")
        if hyperparameters.is_regression:
            yield translate("The prediction is Σ (weight × value) ÷ Σ weight.")
    class_weights = results.predictor.model.aggregator.class_weights
    if class_weights is None:
        return
    yield translate(
        "Multiply each vote by its class weight: training rows ÷ (classes × rows of that class)."
    )
    # The class sizes include the query's row, whose class the worksheet withholds.
    if results.query.excluded_index is not None:
        weights = [
            f"{isolate_text(name)} = {format_number(weight)}"
            for name, weight in zip(results.dataset.classes, class_weights, strict=True)
        ]
        yield translate(
            "The class weights count the query's own row too: {weights}.",
            weights=format_list(weights, len(weights)),
        )


def _describe_ties(results: Results) -> Iterator[str]:
    predictor = results.predictor
    yield describe_tie_rules(predictor.hyperparameters)
    if classes := results.dataset.classes:
        names = [isolate_text(classes[code]) for code in predictor.model.aggregator.class_order]
        yield translate(
            "For a tie, the classes are in this order: {names}.",
            names=format_list(names, len(names)),
        )
