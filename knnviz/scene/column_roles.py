"""How edits of the table change the roles of its columns."""

from copy import replace

import numpy as np

from knnviz.knn.hyperparameters import TaskName
from knnviz.scene.normalization import normalize_scene
from knnviz.scene.scene import Scene
from knnviz.scene.transforms import with_columns_used, with_features
from knnviz.tables.column import Column
from knnviz.tables.edits import ColumnRoles
from knnviz.tables.inference import column_names
from knnviz.tables.table import Table

_MIN_COUNTER_LENGTH = 3


def is_table_blank(table: Table) -> bool:
    return not any(column.cells.is_filled.any() for column in table.columns)


def is_usable_feature(column: Column, label: Column) -> bool:
    """Whether at least half of the labelled rows have a value, and the values are not names."""
    is_labelled = ~label.is_missing
    value_count = int((~column.is_missing).sum())
    has_unique_words = (
        column.kind != "number" and len(column.get_categories().names) == value_count > 4
    )
    is_half_filled = (is_labelled & ~column.is_missing).sum() >= is_labelled.sum() / 2
    return bool(is_half_filled) and value_count > 0 and not has_unique_words


def find_name_column_id(scene: Scene) -> int | None:
    """Return the id of the first column of a table that began blank, unless it is the label."""
    original_table = scene.origin.table
    column_id = original_table.column_ids[0]
    if column_id not in scene.table.column_ids or not is_table_blank(original_table):
        return None
    return None if scene.table.get_column(column_id).name == scene.roles.label else column_id


def with_name_column_role(old_scene: Scene, scene: Scene) -> Scene:
    """Make the first column of a blank table a feature or the rows' names, by what it holds.

    The role changes only when the evidence does, so a user's choice of features persists.
    """
    column_id = find_name_column_id(scene)
    if column_id is None or not scene.roles.label:
        return scene
    is_feature = _has_feature_values(scene, column_id)
    if is_feature == _has_feature_values(old_scene, column_id):
        return scene
    name = scene.table.get_column(column_id).name
    scene = replace(scene, roles=replace(scene.roles, names=None if is_feature else name))
    return with_columns_used(scene, [name], is_used=is_feature)


def _has_feature_values(scene: Scene, column_id: int) -> bool:
    if column_id not in scene.table.column_ids or not scene.roles.label:
        return False
    column = scene.table.get_column(column_id)
    if column_names.is_match(column_names.ID, column):
        return False
    if not is_usable_feature(column, scene.table[scene.roles.label]):
        return False
    has_name_heading = column_names.is_match(column_names.ROW_NAME, column)
    if column.kind == "number":
        values = column.numbers[~column.is_missing]
        is_counter = len(values) >= _MIN_COUNTER_LENGTH and np.array_equal(
            values, np.arange(1, len(values) + 1)
        )
        has_id_heading = column_names.is_match(column_names.ID_IF_DISTINCT, column)
        return not (is_counter and (has_name_heading or has_id_heading))
    # Categories repeat. Two people may share a name, so that heading needs more repeats.
    value_count, unique_count = int((~column.is_missing).sum()), len(column.get_categories().names)
    return unique_count <= (value_count / 2 if has_name_heading else value_count - 1)


def record_roles(scene: Scene, deleted_name: str) -> ColumnRoles:
    """Record the roles in `scene`, whose column `deleted_name` is about to be deleted."""
    ids, roles = dict(zip(scene.table.names, scene.table.column_ids, strict=True)), scene.roles
    # Deleting the label makes one of the features the label, which then has no query value.
    query_names = [name for name in roles.features if deleted_name in (name, roles.label)]
    return ColumnRoles(
        label=ids.get(roles.label),
        features=tuple(ids[name] for name in roles.features),
        names=ids.get(roles.names or ""),
        axes=tuple(ids[name] for name in scene.axes or ()),
        query=tuple((ids[name], scene.query.get(name, "")) for name in query_names),
        is_regression=scene.hyperparameters.task == "regression",
    )


def with_restored_role(scene: Scene, column_id: int, previous: ColumnRoles) -> Scene:
    """Give the restored column `column_id` its role in `previous`, and its query value."""
    names, roles = dict(zip(scene.table.column_ids, scene.table.names, strict=True)), scene.roles
    if (name := names.get(column_id)) is None:
        return scene
    previous_features = [names[id_] for id_ in previous.features if id_ in names]
    if column_id == previous.label:
        row_names = None if previous.names is None else names.get(previous.names)
        roles = replace(roles, label=name, features=(), names=row_names)
        task: TaskName = "regression" if previous.is_regression else "classification"
        scene = replace(scene, hyperparameters=replace(scene.hyperparameters, task=task))
        scene, features = replace(scene, palette=()), previous_features
    elif column_id in previous.features and roles.label not in ("", name):
        used_names = {*roles.features, name}
        features = [other for other in scene.table.names if other in used_names]
    elif column_id == previous.names and name != roles.label:
        return normalize_scene(replace(scene, roles=replace(roles, names=name)))
    else:
        return scene
    axes = tuple(names[id_] for id_ in previous.axes if id_ in names)
    query = {names[id_]: text for id_, text in previous.query if id_ in names}
    scene = replace(
        scene,
        roles=roles,
        axes=axes if len(axes) == 2 else scene.axes,
        query={**scene.query, **query},
    )
    return with_features(scene, features)
