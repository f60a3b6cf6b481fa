"""The view model of the query's input fields."""

import math
import re

import numpy as np

from knnviz.analysis.default_view import find_precision
from knnviz.explanation.method import describe_incomparable_rows
from knnviz.features import Feature
from knnviz.figures.encoding import encode_thumbnails
from knnviz.figures.view_models import QueryField, QueryImage, QueryView
from knnviz.messages import Message
from knnviz.session.results import Results
from knnviz.tables.dataset_notes import describe_filled_query, describe_query
from knnviz.tables.schema import ColumnSchema
from knnviz.tables.units import FRACTION, LARGE_COUNT

_MAX_OPTIONS = 200
_MAX_FIELDS = 200
_PLAIN_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def build_query_view(results: Results) -> QueryView:
    scene, features, image = results.scene, results.dataset.features, None
    if pixels := results.pixels:
        images = pixels.get_query_images(scene.roles.features, results.query.values[np.newaxis])
        image = QueryImage(url=encode_thumbnails(images)[0], is_drawn=not results.query_name)
        # The image replaces the fields of its pixels, except those on the plot's axes.
        hidden_names = set(pixels.names) - set(scene.plotted_features)
        features = tuple(feature for feature in features if feature.name not in hidden_names)
    notes = _collect_notes(results)
    if len(features) > _MAX_FIELDS:
        note = Message(
            "query_fields_truncated",
            "The first {field_count} of {feature_count:,} features are shown.",
            field_count=_MAX_FIELDS,
            feature_count=len(features),
        )
        notes.append(note)
        plotted_features = [f for f in features[_MAX_FIELDS:] if f.name in scene.plotted_features]
        features = (*plotted_features, *features[:_MAX_FIELDS])
    steps = results.cache.get_or_compute(
        "steps", scene.plotted_features, lambda: _find_steps(results)
    )
    return QueryView(
        fields=[_build_field(results, feature, steps.get(feature.name)) for feature in features],
        axes=list(scene.plotted_features),
        image=image,
        notes=[str(note) for note in notes],
        text=results.query_description,
        is_example=scene.is_query_generated and not results.query_name,
    )


def _build_field(results: Results, feature: Feature, step: float | None) -> QueryField:
    text, dataset = results.scene.query[feature.name], results.dataset
    options = None if feature.categories is None else list(feature.categories[:_MAX_OPTIONS])
    if feature.levels:
        # The field is a select, so its value must be spelled as one of its options.
        schema = dataset.table[feature.name].schema
        text = schema.format_number(schema.parse_number(text))
        options = [*feature.levels, *([""] if dataset.allows_missing else [])]
    return QueryField(
        name=feature.name,
        value=text,
        uses_decimal_comma=feature.decimal == "comma",
        options=options,
        step=step,
        is_ordinal=bool(feature.levels),
    )


def _find_steps(results: Results) -> dict[str, float | None]:
    """Return the precision of each plotted feature. A constant column does not show one."""
    dataset, steps = results.dataset, {}
    for name in results.scene.plotted_features:
        values = dataset.points[:, dataset.roles.features.index(name)]
        is_ordinal = bool(dataset.table[name].schema.levels)
        steps[name] = find_precision(values) if is_ordinal or np.ptp(values) else None
    return steps


def _collect_notes(results: Results) -> list[Message]:
    scene, row_name = results.scene, results.query_name
    notes = [] if results.pixels else describe_query(results.dataset, scene.query)
    if not (results.pixels or row_name):
        notes = [*_describe_readings(results), *notes]
    if test_row_note := results.test_row_note:
        notes.append(test_row_note)
    elif row_name and results.query.excluded_index is not None:
        notes.append(
            Message(
                "query_is_excluded_row",
                "The query is {row_name}, left out of its own vote.",
                row_name=row_name,
            )
        )
    elif row_name:
        notes.append(Message("query_is_row", "The query is {row_name}.", row_name=row_name))
    elif scene.is_query_generated:
        notes.append(Message("query_is_generated", "This query is only an example. Type your own."))
    if (row_index := scene.query_row_index) is not None:
        notes += describe_filled_query(results.dataset, row_index)
    if incomparable_notes := describe_incomparable_rows(results.query):
        edge_note = Message("map_edge_rows", "The map draws such rows beyond all others.")
        notes += [*incomparable_notes, edge_note]
    return notes


def _describe_readings(results: Results) -> list[Message]:
    """Return a note for each typed value that is read as something other than its literal text."""
    scene, notes = results.scene, []
    for feature, value in zip(results.dataset.features, results.query.values.tolist(), strict=True):
        text, schema = scene.query[feature.name].strip(), scene.table[feature.name].schema
        if reading := _format_reading(feature, schema, text, value):
            note = Message(
                "query_value_converted",
                "Read {text:quoted} for {name} as {reading}.",
                text=text,
                name=feature.name,
                reading=reading,
            )
            notes.append(note)
    return notes


def _format_reading(feature: Feature, schema: ColumnSchema, text: str, value: float) -> str | None:
    """Return `value` as text, or None if `text` already is that value in the column's notation."""
    reading = feature.format_value(value)
    if math.isnan(value):
        return None
    if feature.is_categorical or feature.levels:
        return None if value < 0 or reading == text else reading
    unit = "" if schema.unit in (FRACTION, LARGE_COUNT) else schema.unit
    digits = text.removeprefix(unit).removesuffix(unit).strip().replace("−", "-")
    digits = digits.replace(",", ".") if schema.decimal == "comma" else digits
    if _PLAIN_NUMBER.fullmatch(digits) and float(digits) == value:
        return None
    return f"{reading} {unit}".strip()
