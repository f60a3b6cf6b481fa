"""Changes to a scene's table: its cells, its columns, and the read options of its file."""

from collections.abc import Sequence
from copy import replace

from knnviz.errors import InputError
from knnviz.scene.actions import Cell
from knnviz.scene.column_roles import (
    find_name_column_id,
    is_usable_feature,
    record_roles,
    with_name_column_role,
    with_restored_role,
)
from knnviz.scene.loading import restore_scene
from knnviz.scene.normalization import normalize_scene
from knnviz.scene.scene import Origin, Scene, StashedLayout
from knnviz.scene.transforms import with_columns_used, with_features, with_suggested_roles
from knnviz.tables.column import Column
from knnviz.tables.edits import Edit, apply_edits
from knnviz.tables.inference.column_types import infer_column_schema
from knnviz.tables.inference.roles import suggest_task
from knnviz.tables.options import ColumnKind, DecimalMark, ReadOptions
from knnviz.tables.ordinal import build_order_edit
from knnviz.tables.schema import ColumnSchema
from knnviz.tables.table import Table

type NewColumn = tuple[int, str, int]  # id, name and index


def with_edit(scene: Scene, edit: Edit) -> Scene:
    new_scene = _replace_table(scene, apply_edits(scene.table, [edit]), (*scene.edits, edit))
    return with_name_column_role(scene, new_scene)


def reset_edits(scene: Scene) -> Scene:
    """Return to the origin's table. A deleted column gets back the role that it last had."""
    new_scene = _replace_table(scene, scene.origin.table, ())
    for edit in reversed(scene.edits):
        if edit.previous_roles:
            new_scene = with_restored_role(new_scene, edit.deleted_columns[0], edit.previous_roles)
    if (column_id := find_name_column_id(new_scene)) is None or not new_scene.roles.label:
        return new_scene
    name = new_scene.table.get_column(column_id).name
    new_scene = replace(new_scene, roles=replace(new_scene.roles, names=name))
    return with_columns_used(new_scene, [name], is_used=False)


def with_cells(scene: Scene, cells: Sequence[Cell], new_columns: Sequence[NewColumn] = ()) -> Scene:
    """Set the text of `cells`. A row number that was never used adds a row."""
    old_table, label, next_row_number = scene.table, scene.roles.label, scene.next_row_number
    old_columns, column_ids = _index_columns(old_table), {id_ for _, id_, _ in cells}
    for column_id in column_ids - old_columns.keys() - {id_ for id_, _, _ in new_columns}:
        old_table.get_column(column_id)  # raises, as the column has been deleted
    new_rows = sorted({number for number, _, _ in cells if number >= next_row_number})
    edit = Edit(cells, new_rows, new_columns=new_columns)
    table = apply_edits(old_table, [edit])

    # A column that began empty takes its schema from its cells, and becomes a feature once filled.
    columns, inferred_ids = _index_columns(table), _select_inferred_columns(scene, column_ids)
    schemas = [(id_, _infer_schema(columns[id_], old_table.decimal)) for id_ in inferred_ids]
    table = apply_edits(table, [Edit(schemas=schemas)])
    new_scene = _replace_table(scene, table, (*scene.edits, replace(edit, schemas=schemas)))
    name_column_id = find_name_column_id(scene)
    new_scene = with_name_column_role(scene, new_scene)
    new_features = [
        columns[id_].name
        for id_ in inferred_ids
        if label
        and id_ != name_column_id
        and is_usable_feature(table[columns[id_].name], table[label])
        and not (id_ in old_columns and is_usable_feature(old_columns[id_], old_table[label]))
    ]
    if set(new_features) <= set(new_scene.roles.features):
        return new_scene
    return with_columns_used(new_scene, new_features, is_used=True)


def with_point(
    scene: Scene, row_number: int, point: Sequence[float], label: str | None = None
) -> Scene:
    """Move a row, or add one, at `point` in plot coordinates."""
    texts = format_point_cells(scene, point) | ({} if label is None else {scene.roles.label: label})
    cells = [(row_number, scene.table.get_column_id(name), text) for name, text in texts.items()]
    return with_cells(scene, cells)


def format_point_cells(scene: Scene, point: Sequence[float]) -> dict[str, str]:
    """Return the cell text of each plotted feature at `point`, in plot coordinates."""
    return {
        name: scene.table[name].schema.format_number(float(value))
        for name, value in zip(scene.plotted_features, point, strict=False)
    }


def with_new_column(scene: Scene, column_id: int | None = None) -> Scene:
    """Append an empty column, or insert it before the label if the label is last."""
    index = len(scene.table.columns) - (scene.table.names[-1] == scene.roles.label)
    return with_edit(scene, Edit(new_columns=allocate_columns(scene, 1, index, column_id or 0)))


def get_next_column_id(scene: Scene) -> int:
    """Return an id that no column has had, including deleted columns."""
    added_ids = [id_ for edit in scene.edits for id_, _, _ in edit.new_columns]
    return max([*scene.origin.table.column_ids, *added_ids]) + 1


def allocate_columns(
    scene: Scene, column_count: int, first_index: int, min_id: int
) -> list[NewColumn]:
    """Return unused ids and names for `column_count` adjacent columns from `first_index` on.

    `min_id` is the id under which the editor has already drawn the first of them.
    """
    first_id = max(get_next_column_id(scene), min_id)
    candidate_count = len(scene.table.columns) + column_count + 1
    names = (f"column {first_index + 1 + offset}" for offset in range(candidate_count))
    unused_names = [name for name in names if name not in scene.table.schema]
    return [
        (first_id + offset, unused_names[offset], first_index + offset)
        for offset in range(column_count)
    ]


def with_column_name(scene: Scene, column_id: int, name: str) -> Scene:
    name = " ".join(name.split())
    if name == scene.table.get_column(column_id).name:
        return scene
    if not name or name in scene.table.names:
        raise InputError(
            "invalid_column_name",
            "Column name must be non-empty and unique; got {name:quoted}.",
            name=name,
        )
    return with_edit(scene, Edit(names=[(column_id, name)]))


def with_column_kind(scene: Scene, column_id: int, kind: ColumnKind) -> Scene:
    column = scene.table.get_column(column_id)
    if kind == column.kind and not column.schema.levels:
        return scene
    return with_edit(scene, Edit(kinds=[(column_id, kind)]))


def with_column_order(scene: Scene, column_id: int, levels: Sequence[str]) -> Scene:
    """Make a column ordinal. `levels` are lowest first, and must include each of its values."""
    edit = build_order_edit(scene.table, {scene.table.get_column(column_id).name: levels})
    if edit.orders[0][1] == scene.table.get_column(column_id).schema.levels:
        return scene
    return with_edit(scene, edit)


def delete_column(scene: Scene, column_id: int) -> Scene:
    if len(scene.table.columns) < 2:
        raise InputError("cannot_delete_last_column", "A table needs at least one column.")
    previous_roles = record_roles(scene, scene.table.get_column(column_id).name)
    return with_edit(scene, Edit(deleted_columns=[column_id], previous_roles=previous_roles))


def get_sheet_options(scene: Scene, sheet: str | None) -> ReadOptions:
    """Return the read options that `sheet` of the open file last had."""
    stashed_options = [layout.options for layout in scene.stashed_layouts.values()]
    candidates = filter(None, [scene.origin.options, *reversed(stashed_options)])
    return next((c for c in candidates if c.sheet == sheet), ReadOptions(sheet=sheet))


def with_reread_origin(scene: Scene, origin: Origin) -> Scene:
    """Switch to the same file read with other options. Edits stay attached to their cells.

    A sheet or layout that was open earlier, with the same options, gets its settings back.
    """
    old_origin = scene.origin
    stash = dict(scene.stashed_layouts)
    stash[old_origin.layout_key] = StashedLayout(
        len(old_origin.table), scene.edits, old_origin.options, scene.to_settings()
    )
    layout = stash.pop(origin.layout_key, StashedLayout(0, ()))
    edits = layout.edits
    if layout.settings and layout.options == origin.options:
        return replace(restore_scene(origin, edits, layout.settings), stashed_layouts=stash)
    # Within a layout, only the header option changes the row count, so rows align at the bottom.
    if row_offset := len(origin.table) - layout.row_count:
        edits = tuple(edit.shift_rows(row_offset) for edit in edits)
    table = apply_edits(origin.table, edits)
    if len(set(table.names)) < len(table.names):
        raise InputError(
            "duplicate_column_after_reread",
            "With these options, a column of the file has the name of a column that you added or "
            "renamed. Rename that column first.",
        )
    new_scene = replace(scene, origin=origin, stashed_layouts=stash, query_row_number=None)
    if origin.layout_key == old_origin.layout_key:
        if scene.query_row_number and scene.query_row_number + row_offset > 0:
            new_scene = replace(new_scene, query_row_number=scene.query_row_number + row_offset)
        if _list_kinds(table) == _list_kinds(scene.table):
            return _replace_table(new_scene, table, edits)
        new_scene = _update_column_references(new_scene, table)
    return with_suggested_roles(replace(new_scene, table=table, edits=edits))


def _replace_table(scene: Scene, table: Table, edits: tuple[Edit, ...]) -> Scene:
    new_scene = replace(_update_column_references(scene, table), table=table, edits=edits)
    label, features = new_scene.roles.label, new_scene.roles.features
    if not label:
        return with_suggested_roles(new_scene)
    if table[label].kind != scene.table[scene.roles.label].kind:
        hyperparameters = replace(scene.hyperparameters, task=suggest_task(table[label]))
        new_scene = replace(new_scene, hyperparameters=hyperparameters)
    old_kinds = [_get_kind_and_levels(scene.table[name]) for name in scene.roles.features]
    if [_get_kind_and_levels(table[name]) for name in features] == old_kinds:
        return normalize_scene(new_scene)
    return normalize_scene(with_features(new_scene, features), rescale=True)


def _update_column_references(scene: Scene, table: Table) -> Scene:
    """Rename the columns in the settings to match `table`, and drop those that it lacks."""
    names_by_id = dict(zip(table.column_ids, table.names, strict=True))
    old_columns = zip(scene.table.column_ids, scene.table.names, strict=True)
    new_names = {name: names_by_id[id_] for id_, name in old_columns if id_ in names_by_id}
    if list(new_names) == list(new_names.values()) == list(scene.table.names):
        return scene
    roles = replace(
        scene.roles,
        label=new_names.get(scene.roles.label, ""),
        features=tuple(new_names[name] for name in scene.roles.features if name in new_names),
        names=new_names.get(scene.roles.names or ""),
    )
    axes = tuple(new_names[name] for name in scene.axes or () if name in new_names)
    query = {new_names[name]: text for name, text in scene.query.items() if name in new_names}
    return replace(scene, roles=roles, axes=axes if len(axes) == 2 else None, query=query)


def _index_columns(table: Table) -> dict[int, Column]:
    return dict(zip(table.column_ids, table.columns, strict=True))


def _select_inferred_columns(scene: Scene, column_ids: set[int]) -> list[int]:
    """Select the columns that began empty, have no fixed role, and have no kind from the user."""
    original_columns, roles = _index_columns(scene.origin.table), scene.roles
    fixed_ids = {id_ for edit in scene.edits if not edit.cells for id_, _ in edit.kinds}
    fixed_ids |= {id_ for edit in scene.edits for id_, _ in edit.orders}
    role_ids = {scene.table.get_column_id(name) for name in (roles.label, roles.names) if name}
    fixed_ids |= role_ids - {find_name_column_id(scene)}
    return [
        id_
        for id_ in sorted(column_ids - fixed_ids)
        if id_ not in original_columns or not original_columns[id_].cells.is_filled.any()
    ]


def _infer_schema(column: Column, default_decimal: DecimalMark) -> ColumnSchema:
    if column.cells.is_filled.any():
        return infer_column_schema(column.cells, default_decimal)
    return ColumnSchema("number", default_decimal)


def _get_kind_and_levels(column: Column) -> tuple[ColumnKind, tuple[str, ...]]:
    return column.kind, column.schema.levels


def _list_kinds(table: Table) -> list[str]:
    return [column.kind for column in table.columns]
