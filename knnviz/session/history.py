"""Undo and redo, as a sequence of snapshots and the index of the current one.

A step is the change between two adjacent snapshots. The session records the scene after every
action, so no action has to declare or implement its own undo.
"""

from collections.abc import Hashable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from knnviz.scene.scene import Scene
from knnviz.scene.snapshots import Snapshot

# The limits are separate, so that changes of settings never evict an edit or an upload.
MAX_TABLE_STEPS = 100
MAX_SETTINGS_STEPS = 100


@dataclass(eq=False)
class History:
    snapshots: tuple[Snapshot, ...]  # oldest first; those after `index` can be redone
    index: int = 0
    # The result of the gesture in progress. It stays outside `snapshots` until the gesture ends,
    # so that a slider step or a drag frame leaves the stored history unchanged.
    _draft: Snapshot | None = None
    _gesture_key: Hashable | None = None

    @property
    def current(self) -> Snapshot:
        return self._draft or self.snapshots[self.index]

    @property
    def undo_step_count(self) -> int:
        return self.index + bool(self._draft)

    @property
    def redo_step_count(self) -> int:
        return 0 if self._draft else len(self.snapshots) - 1 - self.index

    def begin_action(self, gesture_key: Hashable | None) -> None:
        """Commit the gesture in progress, unless `gesture_key` continues it."""
        if gesture_key is None or gesture_key != self._gesture_key:
            self.commit_step()
        self._gesture_key = gesture_key

    def record_snapshot(self, snapshot: Snapshot) -> None:
        """Set the result of the uncommitted step. A step that changes nothing is discarded."""
        self._draft = None if snapshot == self.snapshots[self.index] else snapshot

    def commit_step(self) -> None:
        if self._draft:
            self.snapshots = _evict_old_steps((*self.snapshots[: self.index + 1], self._draft))
            self.index, self._draft = len(self.snapshots) - 1, None

    def move_index(self, offset: int) -> bool:
        """Undo if `offset` is -1, or redo if it is 1. Return whether there was such a step."""
        self.commit_step()
        if is_in_range := 0 <= self.index + offset < len(self.snapshots):
            self.index += offset
        return is_in_range

    def amend_snapshot(self, snapshot: Snapshot) -> None:
        """Replace the current snapshot without adding a step. No step may be uncommitted."""
        if snapshot != self.current:
            index = self.index
            self.snapshots = (*self.snapshots[:index], snapshot, *self.snapshots[index + 1 :])


def is_redundant_edit(previous: Scene, scene: Scene) -> bool:
    """Whether `scene` is `previous` plus one edit that changes neither the table nor a setting."""
    old_table, table = previous.table, scene.table
    if scene.origin is not previous.origin or len(scene.edits) != len(previous.edits) + 1:
        return False
    return (
        (table.column_ids, table.names, table.schema)
        == (old_table.column_ids, old_table.names, old_table.schema)
        and np.array_equal(table.row_numbers, old_table.row_numbers)
        and all(
            (index := old_table.find_row_index(row_number)) is None
            or old_table.get_column(column_id).cells.get_text(index) == text
            for row_number, column_id, text in scene.edits[-1].cells
        )
        and scene.to_settings() == previous.to_settings()
    )


def _evict_old_steps(snapshots: tuple[Snapshot, ...]) -> tuple[Snapshot, ...]:
    """Apply the limits to `snapshots`, to which one step has just been appended."""
    is_settings_step = [before.has_same_table(after) for before, after in pairwise(snapshots)]
    if is_settings_step.count(False) > MAX_TABLE_STEPS:
        return snapshots[is_settings_step.index(False) + 1 :]
    if is_settings_step.count(True) > MAX_SETTINGS_STEPS:
        # The oldest change of settings merges into the step before it.
        index = is_settings_step.index(True)
        return snapshots[:index] + snapshots[index + 1 :]
    return snapshots
