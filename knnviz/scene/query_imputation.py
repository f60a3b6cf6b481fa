"""Completion of a scene's query, so that it always parses."""

import math
from collections.abc import Mapping
from contextlib import suppress

import numpy as np

from knnviz.analysis.default_view import suggest_query
from knnviz.errors import InputError
from knnviz.numeric import fill_with_medians, sample_indices
from knnviz.scene.scene import Scene
from knnviz.tables.dataset import Dataset

_MAX_DONOR_ROWS = 2000


def read_row_query(dataset: Dataset, row_index: int | None) -> dict[str, str]:
    """Return the row's feature cells, or an empty dict if they are not a valid query."""
    if row_index is None:
        return {}
    cells = dataset.get_query_cells(row_index)
    try:
        dataset.parse_query(cells)
    except InputError:
        return {}
    return cells


def impute_query(dataset: Dataset, scene: Scene) -> Mapping[str, str]:
    """Replace the query's absent or invalid values by those of the row nearest in the others.

    If the dataset allows missing values, an empty value is valid, and stays empty.
    """
    valid_values = {}
    for index, feature in enumerate(dataset.features):
        if feature.name in scene.query:
            with suppress(InputError):
                valid_values[index] = dataset.parse_value(feature, scene.query[feature.name])
    known_values = {index: value for index, value in valid_values.items() if not math.isnan(value)}
    if not known_values:
        scaling = scene.hyperparameters.scaling
        return dataset.format_query(suggest_query(dataset, scaling, scene.axes))
    if len(valid_values) == len(dataset.features):
        return scene.query
    donors = fill_with_medians(dataset.points[sample_indices(len(dataset.points), _MAX_DONOR_ROWS)])
    known_columns = donors[:, list(known_values)]
    deviations = known_columns.std(axis=0)
    differences = np.abs(known_columns - list(known_values.values()))
    distances = (differences / np.where(deviations > 0, deviations, 1)).sum(axis=1)
    valid_names = [dataset.features[index].name for index in valid_values]
    return {
        **scene.query,
        **dataset.format_query(donors[distances.argmin()]),
        **{name: scene.query[name] for name in valid_names},
    }
