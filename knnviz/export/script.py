"""A stand-alone scikit-learn script for the same model, with its training rows.

The functions here fill the placeholders of sklearn_script.py.template. User text enters the script
only through `repr`, so it cannot become code.
"""

import math
from pathlib import Path
from string import Template

import numpy as np

from knnviz.analysis.predictor import Predictor, Query
from knnviz.arrays import FloatArray
from knnviz.export import script_fragments as fragments
from knnviz.features import Feature
from knnviz.knn.metrics import Cosine, Gower, Jaccard, Minkowski
from knnviz.knn.model import FittedKNN
from knnviz.tables.options import ReadOptions
from knnviz.tables.schema import ColumnSchema

_TEMPLATE_PATH = Path(__file__).with_name("sklearn_script.py.template")


def generate_sklearn_script(
    query: Query, k: int, options: ReadOptions | None = None, is_split: bool = False
) -> str:
    """`options` are those that the table's file was read with.

    `is_split` means that `query` was run on the training rows of a split, not on the whole table.
    """
    predictor, model = query.predictor, query.predictor.model
    code = _get_task_fragments(predictor) | _generate_pipeline(predictor) | _generate_voting(query)
    return Template(_TEMPLATE_PATH.read_text(encoding="utf-8")).substitute(
        code | _generate_file_constants(predictor, options or ReadOptions()),
        split_note=fragments.SPLIT_NOTE if is_split else "",
        imports=_generate_imports(code),
        features=repr(list(predictor.dataset.roles.features)),
        query=repr(list(map(_decode_value, model.features, query.values.tolist(), strict=True))),
        k=k,
        encoding_note=" 0 means absent." if isinstance(model.metric, Jaccard) else "",
        rows=_format_rows(
            np.column_stack([_encode_points(model, model.points), _encode_targets(model)])
        ),
    )


def _decode_value(feature: Feature, value: float) -> str | float | None:
    """Return the cell of the pipeline's input that the script encodes as `value`."""
    if math.isnan(value):
        return None
    names = feature.categories or feature.levels
    if not names:
        return value
    unseen_name = "(new)"
    while unseen_name in names:
        unseen_name += "*"
    return names[int(value)] if value >= 0 else unseen_name


def _encode_points(model: FittedKNN, points: FloatArray) -> FloatArray:
    """Return `points` as the script's scaling step receives them."""
    if not isinstance(metric := model.metric, Jaccard):
        return points
    return np.where(metric.categorical_mask, metric.prepare_points(points), points)


def _list_classes(model: FittedKNN) -> list[str]:
    """Return the script's `CLASSES`, which are in the order of the last tie-break."""
    return model.classes[model.aggregator.class_order].tolist()


def _encode_targets(model: FittedKNN) -> FloatArray:
    if model.hyperparameters.is_regression:
        return model.targets
    return np.argsort(model.aggregator.class_order)[model.targets].astype(float)


def _format_rows(rows: FloatArray) -> str:
    """Return CSV lines that parse back to exactly `rows`. Each unique value is formatted once."""
    values, indices = np.unique(rows, return_inverse=True)
    texts = np.array([repr(value).removesuffix(".0") for value in values.tolist()], object)
    return "\n".join(map(",".join, texts[indices].tolist()))


def _get_task_fragments(predictor: Predictor) -> dict[str, str]:
    hyperparameters = predictor.model.hyperparameters
    if hyperparameters.is_regression:
        return fragments.REGRESSION_FRAGMENTS
    estimator = "KNeighborsClassifier"
    aggregation = fragments.TOP_CLASSES + fragments.WINNER_BY_VOTE_TIES[hyperparameters.vote_ties]
    if hyperparameters.class_weight:
        estimator, aggregation = f"Balanced{estimator}", fragments.CLASS_WEIGHTING + aggregation
    classes = _list_classes(predictor.model)
    return {
        "estimator": estimator,
        "classes_definition": fragments.CLASSES_DEFINITION.format(classes=classes),
        "labels": "np.array(CLASSES, dtype=object)[rows[:, -1].astype(int)]",
        "predictions_differ": "sklearn_prediction != prediction",
        "aggregation": aggregation,
        "last_column": "index of the class in CLASSES",
    }


def _generate_pipeline(predictor: Predictor) -> dict[str, str]:
    """Return the pipeline's steps, and the functions and classes that they need."""
    model = predictor.model
    hyperparameters, metric, features = model.hyperparameters, model.metric, model.features
    scaler = fragments.SCALERS[hyperparameters.scaling]
    encoder_definition = encoder_constants = definitions = ""
    steps = []
    has_names = any(feature.categories or feature.levels for feature in features)
    if has_names or predictor.dataset.roles.fill:
        steps.append('("encode", FunctionTransformer(encode_features))')
        # In these columns, an unseen value has no distance.
        closed_names = [
            feature.name
            for feature in features
            if feature.levels or (feature.categories and isinstance(metric, Jaccard))
        ]
        definitions += fragments.FEATURE_ENCODER
        encoder_constants = f"CLOSED_COLUMNS = {closed_names!r}  # no other category is valid\n"
    if has_names:
        definitions += fragments.FEATURE_DECODER

    weights = fragments.WEIGHTS_ARGUMENTS[hyperparameters.weights]
    if isinstance(metric, Gower):
        mask = metric.categorical_mask.tolist()
        definitions += fragments.GOWER_DEFINITIONS.format(categorical_mask=mask)
        scaler, weights = "GowerScaler()", "compute_weights"
    elif isinstance(metric, Minkowski) and metric.categorical_mask.any():
        encoder_definition, scaler = _generate_one_hot_scaler(metric, scaler), "scaler"
    if hyperparameters.class_weight:
        definitions += fragments.BALANCED_CLASSIFIER
    steps += [f'("scale", {scaler})', '("knn", knn)']
    return {
        "encoder_definition": encoder_definition,
        "encoder_constants": encoder_constants,
        "metric_arguments": _generate_metric_arguments(model),
        "weights": weights,
        "steps": "".join(f"\n        {step}," for step in steps) + "\n    ",
        "definitions": definitions,
        "points": "decode_features(rows[:, :-1])" if has_names else "rows[:, :-1]",
        "query_dtype": "object" if has_names else "float",
    }


def _generate_voting(query: Query) -> dict[str, str]:
    """Return the parts of `predict_with_tie_rules`, and the exclusion of the query's own row."""
    model = query.predictor.model
    hyperparameters, metric = model.hyperparameters, model.metric
    # scikit-learn's cosine distance is accurate only to about 1e-14.
    tolerance = "1e-14" if isinstance(metric, Cosine) else "0"
    weights_body = fragments.UNIFORM_WEIGHTS
    if power := hyperparameters.weight_power:
        weights_body = fragments.DISTANCE_WEIGHTS.format(tolerance=tolerance, power=power)
    query_exclusion = ""
    if query.excluded_index is not None:
        refit = fragments.BALANCED_REFIT if hyperparameters.class_weight else fragments.REFIT
        query_exclusion = (fragments.QUERY_EXCLUSION + refit).format(index=query.excluded_index)
    return {
        "query_exclusion": query_exclusion,
        "weights_body": weights_body,
        "distance_filter": fragments.GOWER_DISTANCE_FILTER if isinstance(metric, Gower) else "",
        "absolute_tolerance": tolerance,
        "shares_definition": fragments.SHARES_BY_DISTANCE_TIES[hyperparameters.distance_ties],
    }


def _generate_file_constants(predictor: Predictor, options: ReadOptions) -> dict[str, str]:
    """Return the literals that the script needs to encode features and to parse the user's file."""
    dataset, model = predictor.dataset, predictor.model
    roles, features = dataset.roles, dataset.features
    # Point `code` has that category in every feature that has so many, and otherwise 0.
    category_counts = np.array([len(feature.categories or ()) for feature in features])
    points_by_code = [
        _encode_points(model, np.where(code < category_counts, float(code), 0)).tolist()
        for code in range(category_counts.max())
    ]
    category_codes = {
        feature.name: {
            name: code if feature.levels else int(points_by_code[code][index])
            for code, name in enumerate(names)
        }
        for index, feature in enumerate(features)
        if (names := feature.categories or feature.levels)
    }
    fill_values = {}
    if roles.fill:
        fill_point = _encode_points(model, np.array([feature.fill_value for feature in features]))
        fill_values = {
            name: value
            for name, value in zip(roles.features, fill_point.tolist(), strict=True)
            if not math.isnan(value)
        }
    if dataset.classes:
        category_codes[roles.label] = {name: code for code, name in enumerate(_list_classes(model))}
    read_options = {
        name: value
        for name, value in vars(options).items()
        if value is not None and name not in ("kinds", "orders")  # the schemas have those
    }
    schemas = {name: dataset.table[name].schema for name in (*roles.features, roles.label)}
    return {
        "read_options": repr(read_options),
        "schemas": repr(
            {name: _get_non_default_fields(schema) for name, schema in schemas.items()}
        ),
        "category_codes": repr(category_codes),
        "fill_values": repr(fill_values),
        "merge_spellings": repr(roles.merge),
        "reader_arguments": ", allows_missing=True" if model.metric.allows_missing else "",
    }


def _get_non_default_fields(schema: ColumnSchema) -> dict[str, object]:
    defaults = vars(ColumnSchema())
    return {name: value for name, value in vars(schema).items() if value != defaults[name]}


def _generate_metric_arguments(model: FittedKNN) -> str:
    metric = model.metric
    if isinstance(metric, Cosine):
        return 'metric="cosine"'
    if isinstance(metric, Gower):
        return 'metric=compute_gower_distance, algorithm="brute"'
    argument = f'metric="{model.hyperparameters.metric}"'
    if model.hyperparameters.metric == "minkowski":
        argument = 'metric="chebyshev"' if metric.p == math.inf else f"p={metric.p!r}"
    # scikit-learn's brute-force search has too much rounding error to detect ties.
    return f'{argument}, algorithm="ball_tree"'


def _generate_one_hot_scaler(metric: Minkowski, scaler: str) -> str:
    code_ranges = [
        f"np.arange(-1.0, {len(feature.categories)})"
        for feature in metric.features
        if feature.categories
    ]
    return fragments.ONE_HOT_SCALER.format(
        categories=f"[{', '.join(code_ranges)}]",
        factor=0.5 ** (1 / metric.power),
        column_indices=np.flatnonzero(metric.categorical_mask).tolist(),
        scaler=scaler,
    )


def _generate_imports(code: dict[str, str]) -> str:
    """Import each name of scikit-learn that the fragments in `code` use."""
    keys = ("estimator", "encoder_definition", "steps", "definitions")
    text = " ".join(["Pipeline", *(code[key] for key in keys)])
    return "\n".join(
        f"from sklearn.{module} import {', '.join(used_names)}"
        for module, names in fragments.SKLEARN_NAMES.items()
        if (used_names := [name for name in names if name in text])
    )
