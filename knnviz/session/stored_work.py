"""The work that a browser stores, from which any server can restore a session.

This is a released format: every later release must restore every version. A new field needs a
default, and any other change needs a new `FORMAT_VERSION`, a migration and an example in the tests.
"""

from collections.abc import Mapping
from copy import replace
from dataclasses import dataclass
from typing import Any

import msgspec
from msgspec import Struct

from knnviz.analysis.model_search import Candidate
from knnviz.analysis.tuning import TuningResult
from knnviz.errors import InputError
from knnviz.scene.actions import SecondFilePurpose
from knnviz.scene.scene import Source
from knnviz.scene.settings import DECODE_ERRORS, Index, Settings
from knnviz.session.history import History
from knnviz.session.stored_snapshots import (
    JsonObject,
    StoredSnapshots,
    deserialize_settings,
    deserialize_snapshots,
    serialize_snapshots,
)
from knnviz.session.tuner import Tuner
from knnviz.session.tuning_options import TuningOptions
from knnviz.tables.edits import Edit

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Work:
    history: History
    second_files: Mapping[SecondFilePurpose, Source]
    finished_tuner: Tuner | None
    tuning_options: TuningOptions


class StoredWork[EditType](Struct, frozen=True):
    """The gesture in progress is absent: it is in the settings, which are stored separately."""

    version: int
    # If there is a `tuning_result`, the last snapshot is the input of its search, and not a step.
    history: StoredSnapshots[EditType]
    index: Index  # of the current snapshot
    second_files: dict[SecondFilePurpose, Source] = {}
    tuning_result: Any = None  # validated separately, so that an invalid one loses no other work
    tuning_options: TuningOptions = msgspec.field(default_factory=TuningOptions)


def serialize_work(work: Work) -> StoredWork[JsonObject]:
    snapshots, result = list(work.history.snapshots), None
    if (tuner := work.finished_tuner) and isinstance(tuner.outcome, TuningResult):
        snapshots.append(tuner.snapshot)
        result = _prune_ranking(tuner.outcome)
    history = serialize_snapshots(snapshots)
    index, second_files = work.history.index, dict(work.second_files)
    return StoredWork(FORMAT_VERSION, history, index, second_files, result, work.tuning_options)


def deserialize_work(work_json: object, settings_json: object) -> Work:
    """`settings_json` holds the latest settings. Raise `InputError` if either is invalid."""
    version = work_json.get("version") if isinstance(work_json, dict) else None
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise InputError(
            "stored_session_too_new",
            "The work stored in this browser is from a newer version of knnviz than this server's.",
        )
    try:
        settings = deserialize_settings(settings_json)
        if version is None:
            stored = _migrate_unversioned_work(work_json, settings)
        else:
            stored = msgspec.convert(work_json, StoredWork[Edit])
        return _build_work(stored, settings)
    except DECODE_ERRORS:
        raise InputError(
            "stored_session_invalid", "The work stored in this browser could not be restored."
        ) from None


def _build_work(stored: StoredWork[Edit], settings: Settings) -> Work:
    if stored.version != FORMAT_VERSION:
        raise ValueError(f"version must be {FORMAT_VERSION}; got {stored.version}.")
    if any(source.kind != "file" for source in stored.second_files.values()):
        raise ValueError(f"second_files must be files; got {stored.second_files}.")
    snapshots, tuner = deserialize_snapshots(stored.history), None
    if stored.tuning_result is not None:
        tuned_snapshot, result = snapshots.pop(), _decode_tuning_result(stored.tuning_result)
        tuner = Tuner(tuned_snapshot, result) if result else None
    history, current = History(tuple(snapshots), stored.index), snapshots[stored.index]
    is_query_generated = current.is_query_generated and settings.query == current.settings.query
    history.record_snapshot(
        replace(current, settings=settings, is_query_generated=is_query_generated)
    )
    history.commit_step()
    return Work(history, stored.second_files, tuner, stored.tuning_options)


def _migrate_unversioned_work(work_json: object, settings: Settings) -> StoredWork[Edit]:
    """Unversioned work is only the undo history, followed by the current snapshot.

    A snapshot has either all of its settings, or None for those of the next snapshot.
    """
    history = msgspec.convert(work_json, StoredSnapshots[Edit])
    snapshots, fields = history.snapshots, msgspec.to_builtins(settings)
    for index in reversed(range(len(snapshots))):
        fields = snapshots[index].settings or fields
        snapshots[index] = replace(snapshots[index], settings=fields)
    return StoredWork(FORMAT_VERSION, history, len(snapshots) - 1)


def _prune_ranking(result: TuningResult) -> TuningResult:
    """Keep the best candidate for each pair of feature set and metric; the page lists no other."""
    candidates: dict[object, Candidate] = {}
    for item in result.ranking:
        candidates.setdefault((item.feature_indices, item.hyperparameters.metric), item)
    return replace(result, ranking=list(candidates.values()))


def _decode_tuning_result(result_json: object) -> TuningResult | None:
    try:
        result = msgspec.convert(result_json, TuningResult)
        for candidate in (result.best, *result.ranking, *result.selection_curve):
            result.get_feature_names(candidate)  # raises if an index is out of range
    except DECODE_ERRORS:
        return None
    return None if result.best.hyperparameters.scaling == "auto" else result
