"""The compact JSON of a sequence of snapshots. It is part of the format in `stored_work.py`."""

import math
from collections.abc import Sequence
from functools import cache
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from knnviz.scene.scene import Source, StashedLayout, StashedLayouts
from knnviz.scene.settings import Index, Settings
from knnviz.scene.snapshots import Snapshot
from knnviz.tables.edits import Edit
from knnviz.tables.options import ReadOptions

_NO_EDIT_INDEX = -1
_MAX_SNAPSHOT_COUNT = 1000  # bounds the cost of decoding; the history's own limits are lower

type JsonObject = dict[str, Any]
type EditIndex = Annotated[int, Meta(ge=_NO_EDIT_INDEX)]


class StoredLayout(Struct, frozen=True, array_like=True):
    """A `StashedLayout` whose edits are an index into `StoredSnapshots.edits`."""

    row_count: int
    last_edit_index: EditIndex
    options: ReadOptions | None = None
    settings: Any = None  # written as a `Settings` or None, and read by `deserialize_settings`


class StoredSnapshot(Struct, frozen=True, array_like=True):
    """A `Snapshot` whose source and edits are indices into a `StoredSnapshots`."""

    source_index: Index
    last_edit_index: EditIndex
    stashed_layouts: dict[str, StoredLayout] | None  # None if those of the previous snapshot
    # The fields of `Settings`, and the values of its query, that differ from the previous
    # snapshot's. None occurs only in unversioned work.
    settings: JsonObject | None
    is_query_generated: bool = False


class StoredSnapshots[EditType](Struct, frozen=True):
    """Snapshots share most of their edits, so each is stored once, with its predecessor's index.

    An edit is written as a dict of its non-empty fields, to save storage, and read as an `Edit`.
    """

    sources: list[Source]
    edits: list[tuple[EditIndex, EditType]]
    snapshots: Annotated[list[StoredSnapshot], Meta(min_length=1, max_length=_MAX_SNAPSHOT_COUNT)]


def serialize_snapshots(snapshots: Sequence[Snapshot]) -> StoredSnapshots[JsonObject]:
    stored: StoredSnapshots[JsonObject] = StoredSnapshots([], [], [])
    edit_indices: dict[tuple[int, Edit], int] = {}

    @cache
    def store_edits(edits: tuple[Edit, ...]) -> int:
        """Return the index of the last of `edits`."""
        index = _NO_EDIT_INDEX
        for edit in edits:
            if (index, edit) not in edit_indices:
                edit_indices[index, edit] = len(stored.edits)
                fields = {name: value for name, value in vars(edit).items() if value}
                stored.edits.append((index, fields))
            index = edit_indices[index, edit]
        return index

    previous_layouts: dict[str, StoredLayout] | None = None
    previous_settings: JsonObject = {}
    for snapshot in snapshots:
        if snapshot.source not in stored.sources:
            stored.sources.append(snapshot.source)
        layouts = {
            key: StoredLayout(
                layout.row_count, store_edits(layout.edits), layout.options, layout.settings
            )
            for key, layout in snapshot.stashed_layouts.items()
        }
        settings = msgspec.to_builtins(snapshot.settings)
        changed_settings = _select_changed_items(settings, previous_settings)
        if "query" in changed_settings:
            previous_query = previous_settings.get("query", {})
            changed_settings["query"] = _select_changed_items(settings["query"], previous_query)
        stored.snapshots.append(
            StoredSnapshot(
                stored.sources.index(snapshot.source),
                store_edits(snapshot.edits),
                None if layouts == previous_layouts else layouts,
                changed_settings,
                snapshot.is_query_generated,
            )
        )
        previous_layouts, previous_settings = layouts, settings
    return stored


def deserialize_snapshots(stored: StoredSnapshots[Edit]) -> list[Snapshot]:
    """Raise one of `DECODE_ERRORS` if an index or a setting of `stored` is invalid."""

    @cache
    def collect_edits(last_index: int) -> tuple[Edit, ...]:
        edits, index = [], last_index
        while index != _NO_EDIT_INDEX:
            previous_index, edit = stored.edits[index]
            if previous_index >= index:
                raise ValueError(f"Edit {index} must follow an earlier edit; got {previous_index}.")
            edits.append(edit)
            index = previous_index
        return tuple(reversed(edits))

    snapshots = []
    layouts: StashedLayouts = {}
    fields: JsonObject = {"query": {}}
    for item in stored.snapshots:
        if item.stashed_layouts is not None:
            layouts = {
                key: StashedLayout(
                    layout.row_count,
                    collect_edits(layout.last_edit_index),
                    layout.options,
                    None if layout.settings is None else deserialize_settings(layout.settings),
                )
                for key, layout in item.stashed_layouts.items()
            }
        changed_fields = item.settings or {}
        query = fields["query"] | changed_fields.get("query", {})
        fields |= changed_fields
        fields["query"] = {name: query.get(name, "") for name in fields["roles"]["features"]}
        snapshots.append(
            Snapshot(
                stored.sources[item.source_index],
                collect_edits(item.last_edit_index),
                layouts,
                deserialize_settings(fields),
                item.is_query_generated,
            )
        )
    return snapshots


def deserialize_settings(settings_json: object) -> Settings:
    """Raise one of `DECODE_ERRORS` if `settings_json` is invalid."""
    match settings_json:
        case {"rule": {"p": None} as hyperparameters, **fields}:  # JSON has null for infinity
            settings_json = fields | {"rule": {**hyperparameters, "p": math.inf}}
    return msgspec.convert(settings_json, Settings)


def _select_changed_items(items: JsonObject, previous_items: JsonObject) -> JsonObject:
    return {
        name: value
        for name, value in items.items()
        if name not in previous_items or previous_items[name] != value
    }
