"""Chooses a job's worker pool from an estimate of its duration.

These functions run on the event loop, so they must not take a session's lock.
"""

from collections.abc import Sequence

from knnviz.scene import actions
from knnviz.scene.base_actions import ReadOptionsAction, Trait
from knnviz.scene.scene import Scene
from knnviz.scene.settings import DEFAULT_MAX_K
from knnviz.server.workers import WorkerPool, WorkerPools
from knnviz.session.inbox import InboxItem
from knnviz.session.protocol import ActionMessage
from knnviz.session.session import Session
from knnviz.tables.io.unsupported_formats import is_project
from knnviz.tables.io.workbook import is_workbook

_MAX_SMALL_TABLE_CELLS = 2_000
# Tables and files up to these sizes take about half a second at most.
_MAX_MEDIUM_TABLE_CELLS = 500_000
_MAX_MEDIUM_FILE_BYTES = 2**20
_MAX_MEDIUM_COMPRESSED_BYTES = 2**17
_MAX_MEDIUM_LINE_BYTES = 2_000
# A column's fixed cost equals that of about this many cells.
_CELLS_PER_COLUMN = 1_000

# These need at most one neighbour search, or do not use the open table.
_LIGHT_TRAITS = Trait.CONTINUOUS | Trait.MOVES_QUERY | Trait.VIEW_ONLY
_LIGHT_ACTIONS = (actions.OpenSample, actions.OpenLesson, actions.OpenFile, actions.DismissError)
_READING_ACTIONS = (ReadOptionsAction, actions.Undo, actions.Redo)


def choose_update_pool(
    pools: WorkerPools, session: Session, items: Sequence[InboxItem]
) -> WorkerPool:
    """Choose the pool that applies `items` and builds the update. A first update has no items."""
    if any(_is_large_file(item.file) for item in items):
        return pools.large_files
    batch = [item.message.action for item in items if isinstance(item.message, ActionMessage)]
    quick_count = sum(Trait.QUICK in action.traits for action in batch)
    if quick_count == len(items) and _is_small_scene(session.scene):
        return pools.quick
    heavy_actions = [
        action
        for action in batch
        if not (action.traits & _LIGHT_TRAITS or isinstance(action, _LIGHT_ACTIONS))
    ]
    may_read_file = any(isinstance(action, _READING_ACTIONS) for action in heavy_actions)
    if heavy_actions and _is_large_scene(session.scene):
        return pools.large_tables
    if may_read_file and _has_large_upload(session):
        return pools.large_tables
    return pools.short


def choose_restore_pool(pools: WorkerPools, previous_session: Session | None) -> WorkerPool:
    """Restoring reads the file of `previous_session` again. Without one, the tab sends its file."""
    is_large = previous_session and _has_large_upload(previous_session)
    return pools.large_files if is_large else pools.short


def choose_layer_pool(pools: WorkerPools, scene: Scene) -> WorkerPool:
    if _is_small_scene(scene):
        return pools.quick
    return pools.large_layers if _is_large_scene(scene) else pools.short


def choose_download_pool(pools: WorkerPools, scene: Scene) -> WorkerPool:
    return pools.large_tables if _is_large_scene(scene) else pools.short


def _is_small_scene(scene: Scene) -> bool:
    cell_count = len(scene.table) * len(scene.table.columns)
    return cell_count <= _MAX_SMALL_TABLE_CELLS and scene.max_k <= DEFAULT_MAX_K


def _is_large_scene(scene: Scene) -> bool:
    cell_count = (len(scene.table) + _CELLS_PER_COLUMN) * len(scene.table.columns)
    return cell_count > _MAX_MEDIUM_TABLE_CELLS


def _has_large_upload(session: Session) -> bool:
    """The file of the command line is excluded, as every session starts with its table."""
    files = session.files.copy()
    return any(_is_large_file(files[key]) for key in files.keys() - session.startup_files.keys())


def _is_large_file(data: bytes) -> bool:
    """A wide file counts as large, as the time to read it depends on its column count."""
    if is_workbook(data) or is_project(data):
        return len(data) > _MAX_MEDIUM_COMPRESSED_BYTES
    if len(data) > _MAX_MEDIUM_FILE_BYTES:
        return True
    return len(data) > _MAX_MEDIUM_LINE_BYTES * (data.count(b"\n") + 1)
