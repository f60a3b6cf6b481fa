"""Changes to a scene's settings. Each returns a new scene, or raises `InputError`."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from copy import replace
from typing import Any

import numpy as np

from knnviz.analysis.default_view import find_best_feature_pair, is_slice_readable
from knnviz.analysis.defaults import choose_roles
from knnviz.analysis.request import Request
from knnviz.errors import InputError
from knnviz.knn.hyperparameters import ScalingName
from knnviz.knn.metrics import METRICS
from knnviz.scene.holdout import format_cells, format_fill_values, read_test_rows, with_query_fold
from knnviz.scene.normalization import normalize_scene
from knnviz.scene.scene import Scene
from knnviz.tables.inference.roles import suggest_roles, suggest_task
from knnviz.tables.pixels import find_pixels
from knnviz.tables.roles import Roles


def with_suggested_roles(scene: Scene) -> Scene:
    """Infer the roles again. A label that the user chose stays, if it is still usable."""
    roles, scene = scene.roles, replace(scene, palette=())
    request = Request(fill=roles.fill, merge=roles.merge, hyperparameters=scene.hyperparameters)
    if scene.is_label_chosen and roles.label:
        with suppress(InputError):
            return _apply_request(scene, replace(request, label=roles.label))
    return with_requested_roles(scene, request)


def with_requested_roles(scene: Scene, request: Request) -> Scene:
    try:
        return _apply_request(scene, request)
    except InputError:
        # With no label, the page asks the user to choose one.
        scene = replace(scene, roles=Roles("", ()), is_label_chosen=False)
        return with_default_view(replace(scene, hyperparameters=request.hyperparameters))


def _apply_request(scene: Scene, request: Request) -> Scene:
    roles, hyperparameters = request.resolve_settings(scene.table)
    scene = replace(scene, roles=roles, is_label_chosen=request.label is not None)
    return with_default_view(replace(scene, hyperparameters=hyperparameters))


def with_label(scene: Scene, label: str) -> Scene:
    """Predict `label`. The query and any features that the user chose stay where they apply."""
    table, old_roles = scene.table, scene.roles
    if label == old_roles.label:
        return replace(scene, is_label_chosen=True)
    roles = replace(choose_roles(table, label, merge=old_roles.merge), fill=old_roles.fill)
    new_scene = replace(
        scene,
        roles=roles,
        is_label_chosen=True,
        hyperparameters=replace(scene.hyperparameters, task=suggest_task(table[roles.label])),
        palette=(),
    )
    features = tuple(name for name in old_roles.features if name != roles.label)
    if features and set(old_roles.features) != set(suggest_roles(table, old_roles.label).features):
        new_scene = replace(new_scene, roles=replace(roles, features=old_roles.features))
        new_scene = normalize_scene(with_features(new_scene, features), rescale=True)
    else:
        new_scene = with_default_view(new_scene)
    return with_unlabelled_query(new_scene) if scene.is_query_generated else new_scene


def with_columns_used(scene: Scene, names: Sequence[str], is_used: bool) -> Scene:
    changed_names, features = {scene.table[name].name for name in names}, set(scene.roles.features)
    features = features | changed_names if is_used else features - changed_names
    features.discard(scene.roles.label)
    return with_features(scene, [name for name in scene.table.names if name in features])


def with_features(scene: Scene, features: Sequence[str]) -> Scene:
    roles, axes = replace(scene.roles, features=tuple(features)), scene.axes
    numeric_features = {name for name in features if scene.table[name].kind == "number"}
    if axes is None or not set(axes) <= numeric_features:
        axes = find_best_feature_pair(scene.table, roles, scene.hyperparameters.task)
    if axes and len(features) == 2:
        roles = replace(roles, features=axes)
    is_new_set = set(features) != set(scene.roles.features)
    new_scene = normalize_scene(replace(scene, roles=roles, axes=axes), rescale=is_new_set)
    return _choose_slice_or_map(new_scene) if is_new_set else new_scene


def with_axis(scene: Scene, axis: int, name: str) -> Scene:
    """Put column `name` on `axis` (0 for x, 1 for y). If it is on the other axis, swap the two."""
    if scene.axes is None:
        return scene
    other_name = scene.axes[axis] if name == scene.axes[1 - axis] else scene.axes[1 - axis]
    axes = (name, other_name) if axis == 0 else (other_name, name)
    if scene.view != "plane":
        return replace(scene, axes=axes)
    if set(axes) != set(scene.axes):
        # `normalize_scene` reads the query's row again or, without one, generates a query.
        is_generated = scene.origin.source.kind == "file" and scene.query_row_number is None
        scene = replace(scene, query={}, is_query_generated=is_generated)
    return with_features(replace(scene, axes=axes), axes)


def with_scaling(scene: Scene, scaling: ScalingName) -> Scene:
    if scaling == "auto":
        return normalize_scene(replace(scene, auto_scaling=True), rescale=True)
    hyperparameters = replace(scene.hyperparameters, scaling=scaling)
    return replace(scene, auto_scaling=False, hyperparameters=hyperparameters)


def with_hyperparameters(scene: Scene, **updates: Any) -> Scene:
    """Update any field of `Hyperparameters` except `scaling`, which `with_scaling` sets."""
    old, new = scene.hyperparameters, replace(scene.hyperparameters, **updates)
    if new.task != old.task:
        # Raises if the label does not suit the new task.
        choose_roles(scene.table, scene.roles.label, merge=scene.roles.merge, task=new.task)
    rescale = METRICS[old.metric].is_scale_sensitive != METRICS[new.metric].is_scale_sensitive
    scene = normalize_scene(replace(scene, hyperparameters=new), rescale)
    gains_rows = METRICS[new.metric].allows_missing and not METRICS[old.metric].allows_missing
    return with_unlabelled_query(scene) if gains_rows and scene.is_query_generated else scene


def with_query(scene: Scene, cells: Mapping[str, str]) -> Scene:
    """Merge `cells`, which maps column names to text, into the query."""
    scene, query = with_query_fold(scene), {**scene.query, **cells}
    return replace(scene, query=query, query_row_number=None, is_query_generated=False)


def with_query_row(scene: Scene, row_number: int) -> Scene:
    new_scene = normalize_scene(replace(scene, query_row_number=row_number))
    row_index, dataset = scene.table.find_row_index(row_number), scene.find_dataset()
    if new_scene.query_row_number is None and row_index is not None and dataset is not None:
        raise InputError(
            "query_row_incomplete",
            "That row cannot be the query, as it has a missing value: {missing_values}.",
            missing_values=dataset.describe_incomplete_row(row_index),
        )
    return replace(new_scene, is_query_generated=False)


def with_query_test_row(scene: Scene, row_number: int) -> Scene:
    """Show the test rows, and query row `row_number` of the test file or else of the table."""
    scene = replace(scene, shows_test_rows=True)
    if (rows := read_test_rows(scene)) is None:
        return with_query_row(scene, row_number)
    if (row_index := rows.table.find_row_index(row_number)) is None:
        raise InputError(
            "test_row_not_found", "The test file has no row {row_number}.", row_number=row_number
        )
    dataset, indices = scene.get_dataset(), np.array([row_index])
    cells = format_cells(scene.table, rows, indices)
    query = {name: cells[name][0] for name in scene.roles.features}
    if scene.roles.fill:
        missing_names = [n for n in query if rows.matched_columns[n].is_missing[row_index]]
        query |= format_fill_values(dataset, missing_names)
    dataset.parse_query(query)  # raises if a value is missing
    return with_query(scene, query)


def with_test_fold(scene: Scene, fold_index: int) -> Scene:
    """Hold out another fold. A query row would keep its own fold, so only its values remain."""
    if scene.query_row_number is not None:
        scene = with_query(scene, {})
    return replace(scene, test_fold=fold_index)


def with_unlabelled_query(scene: Scene) -> Scene:
    """If exactly one row lacks the label, make it the query."""
    dataset = scene.find_dataset()
    if dataset is None or len(dataset.unlabelled_indices) != 1:
        return scene
    row_number = int(scene.table.row_numbers[dataset.unlabelled_indices[0]])
    new_scene = replace(scene, query_row_number=row_number, is_query_generated=False)
    new_scene = normalize_scene(new_scene)
    return scene if new_scene.query_row_number is None else new_scene


def with_default_view(scene: Scene) -> Scene:
    """Choose the axes and the view that show this table's vote best."""
    features, pixels = scene.roles.features, find_pixels(scene.table, scene.roles.label)
    if pixels and features and pixels.are_images:
        # No pair of pixels gives an informative plot, and only an existing row is a real image.
        image_scene = replace(
            scene,
            shows_images=True,
            axes=None,
            prefers_map=True,
            query_row_number=int(scene.table.row_numbers[0]),
        )
        return normalize_scene(image_scene, rescale=True)
    axes = find_best_feature_pair(scene.table, scene.roles, scene.hyperparameters.task)
    if axes and len(features) == 2:
        axes = (features[0], features[1])
    scene = replace(scene, shows_images=False, axes=axes)
    return _choose_slice_or_map(normalize_scene(scene, rescale=True))


def _choose_slice_or_map(scene: Scene) -> Scene:
    dataset = scene.find_dataset()
    if dataset is None or scene.axes is None or scene.shows_images:
        return scene
    # A normalized scene's query always parses.
    query = dataset.parse_query(scene.query)
    is_readable = is_slice_readable(dataset, scene.hyperparameters.scaling, scene.axes, query)
    return replace(scene, prefers_map=not is_readable)
