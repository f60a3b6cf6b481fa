"""Text from the query's fields, where one field may hold the values of several."""

import math
import re
from collections.abc import Mapping, Sequence

from knnviz.errors import InputError
from knnviz.scene.clipboard import split_cells
from knnviz.scene.scene import Scene
from knnviz.tables.dataset import Dataset
from knnviz.tables.numbers import AMBIGUOUS_COMMA, COMMA, tokenize_number

# In order of precedence, so that `1,5; 2,5` and `1,5 2,5` are two values.
_SEPARATORS = tuple(map(re.compile, [r"\s*;\s*", r",\s+", r"\s+", r"\s*,\s*"]))
_BRACKETED = re.compile(r"[(\[](.*)[)\]]")


def split_query_values(scene: Scene, values: Mapping[str, str]) -> dict[str, str]:
    """Return `values`, by feature name, with each row such as `18, 90` spread over the features."""
    dataset, distributed = scene.find_dataset(), dict(values)
    if dataset is None:
        return distributed
    changed = {name: text for name, text in values.items() if text != scene.query.get(name)}
    for name, text in changed.items():
        if name in dataset.roles.features and (row := _split_row(dataset, name, text)):
            # A value that was typed into its own field takes precedence.
            return distributed | row | changed | {name: row[name]}
    return distributed


def _split_row(dataset: Dataset, name: str, text: str) -> dict[str, str] | None:
    """Return the values in `text`, from the field `name`, or None if it is a single value."""
    names, text = dataset.roles.features, text.strip(" \r\n")
    if "\t" in text or "\n" in text:
        cells = [cell.strip() for row in split_cells(text) for cell in row]
        if len(cells) == len(dataset.table.columns):
            row = dict(zip(dataset.table.names, cells, strict=True))
            return {feature_name: row[feature_name] for feature_name in names}
        start = 0 if len(cells) == len(names) else names.index(name)
        if start + len(cells) > len(names):
            return None
        return dict(zip(names[start:], cells, strict=False))
    if _is_single_value(dataset, name, text):
        return None
    text = match[1].strip() if (match := _BRACKETED.fullmatch(text)) else text
    for separator in _SEPARATORS:
        parts = separator.split(text)
        if len(parts) == len(names) > 1 and _are_valid_values(dataset, parts):
            return dict(zip(names, parts, strict=True))
    return None


def _is_single_value(dataset: Dataset, name: str, text: str) -> bool:
    """Whether to read `text` as one value even if it also splits, as `18,90` and `3 104` do."""
    index = dataset.roles.features.index(name)
    feature = dataset.features[index]
    try:
        value = dataset.parse_value(feature, text)
    except InputError:
        return False
    if math.isnan(value):
        return True
    if feature.is_categorical or feature.levels:
        return value >= 0
    token = tokenize_number(text)
    if text.startswith("("):
        return False  # `(18,90)` is a point, not an accountant's -18.9
    if index > 0 or token is None:
        return True
    if token.mark in (COMMA, AMBIGUOUS_COMMA) and feature.decimal == "comma":
        return True
    return token.mark != COMMA and not feature.is_far_out_of_range(value)


def _are_valid_values(dataset: Dataset, texts: Sequence[str]) -> bool:
    """Whether each of `texts` is valid, and no unseen category, for the feature at its index."""
    try:
        return all(
            dataset.parse_value(feature, text) != -1 or not feature.is_categorical
            for feature, text in zip(dataset.features, texts, strict=True)
        )
    except InputError:
        return False
