"""Opening a file as a scene or as a second file, and the errors for one that cannot be opened."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from copy import replace

from msgspec import UNSET

from knnviz.analysis.request import Request
from knnviz.errors import InputError, report_error
from knnviz.messages import Message
from knnviz.scene import editing
from knnviz.scene.actions import (
    CloseSecondFile,
    OpenFile,
    OpenSecondFile,
    PasteCells,
    SecondFilePurpose,
    SetSecondFileReadOptions,
)
from knnviz.scene.base_actions import ReadOptionsAction
from knnviz.scene.loading import check_usable, open_table, read_file
from knnviz.scene.pasting import paste_text
from knnviz.scene.scene import Origin, Scene, Source
from knnviz.scene.transforms import with_label
from knnviz.session.read_controls import RejectedFile, describe_rejected_file
from knnviz.session.view_state import ViewState
from knnviz.tables.options import ReadOptions

# The browser sends pasted text as UTF-8.
_PASTED_TEXT_OPTIONS = ReadOptions(encoding="utf-8")
_PASTED_TITLE = Message("pasted_table", "Pasted table")  # as in web/controls/paste.js


class FileRejectedError(InputError):
    rejected_file: RejectedFile | None  # the controls that may correct the error, if any


def open_file(action: OpenFile, data: bytes, scene: Scene) -> Scene:
    """`scene` is the open one, which the file replaces."""
    options = _PASTED_TEXT_OPTIONS if action.is_pasted else ReadOptions()
    source = Source("file", action.file_key, action.file_name, options)
    return _with_tie_rules(_open_source(source, data), scene)


def reread_file(
    scene: Scene, source: Source, data: bytes, action: ReadOptionsAction, label: str | None = None
) -> Scene:
    """Read `source` with the options of `action`. If it is the file of `scene`, keep the edits."""
    is_open_file = source.key == scene.origin.source.key
    if is_open_file and action.sheet is not UNSET:
        source = replace(source, options=editing.get_sheet_options(scene, action.sheet))
    source = _with_read_options(source, action)
    if source == scene.origin.source and label is None:
        return scene
    return _with_tie_rules(
        _open_source(source, data, scene if is_open_file else None, label), scene
    )


def paste_file(scene: Scene, action: PasteCells, data: bytes, view_state: ViewState) -> Scene:
    source = Source("file", action.file_key, action.file_name, _PASTED_TEXT_OPTIONS)
    new_scene = paste_text(scene, source, data, action, view_state.list_row_numbers(scene.table))
    if new_scene.origin is scene.origin:
        return new_scene
    with _track_rejection(source, data, new_scene.origin):
        check_usable(new_scene)
    return _with_tie_rules(new_scene, scene)


def reduce_second_files(
    sources: Mapping[SecondFilePurpose, Source],
    action: OpenSecondFile | SetSecondFileReadOptions | CloseSecondFile,
) -> dict[SecondFilePurpose, Source]:
    new_sources = dict(sources)
    old_source = new_sources.pop(action.purpose, None)
    if isinstance(action, OpenSecondFile):
        # Choosing the same file again, as when the tab has lost it, keeps its read options.
        options = old_source.options if old_source and old_source.key == action.file_key else None
        source = Source("file", action.file_key, action.file_name, options or ReadOptions())
        new_sources[action.purpose] = source
    elif isinstance(action, SetSecondFileReadOptions) and old_source:
        new_sources[action.purpose] = _with_read_options(old_source, action)
    return new_sources


def describe_file_name(source: Source) -> Message | str:
    """The title of pasted text is stored in English, and translated only for display."""
    return _PASTED_TITLE if source.title == _PASTED_TITLE.template else source.title


def describe_unavailable_file(source: Source) -> Message:
    return Message(
        "file_unavailable",
        "{file_name} is not stored in this browser. "
        "Upload it again to continue where you left off.",
        file_name=describe_file_name(source),
    )


def describe_restore_error(source: Source, error: Exception) -> Message:
    """`error` was raised while a snapshot of `source` was opened."""
    if isinstance(error, InputError):
        return Message(
            "snapshot_unreadable",
            "{file_name} could not be restored. {reason}",
            file_name=describe_file_name(source),
            reason=error.message,
        )
    report_error(error)
    return Message(
        "snapshot_invalid",
        "{file_name} could not be restored, as its stored edits or settings are invalid.",
        file_name=describe_file_name(source),
    )


def _with_tie_rules(scene: Scene, old_scene: Scene) -> Scene:
    """Copy the tie rules of `old_scene`, unless `scene` is a project, which has its own."""
    if scene.origin.saved_settings is not None:
        return scene
    old_values = old_scene.hyperparameters
    hyperparameters = replace(
        scene.hyperparameters,
        distance_ties=old_values.distance_ties,
        vote_ties=old_values.vote_ties,
    )
    return replace(scene, hyperparameters=hyperparameters)


def _with_read_options(source: Source, action: ReadOptionsAction) -> Source:
    return replace(source, options=action.update_options(source.options))


def _open_source(
    source: Source, data: bytes, previous_scene: Scene | None = None, label: str | None = None
) -> Scene:
    """`previous_scene` is given if it is the same file, read with other options."""
    with _track_rejection(source, data):
        origin = read_file(source, data)
    with _track_rejection(source, data, origin):
        if previous_scene is None:
            scene = open_table(origin, Request(label=label))
        else:
            scene = editing.with_reread_origin(previous_scene, origin)
            scene = scene if label is None else with_label(scene, label)
        check_usable(scene, label)
    return scene


@contextmanager
def _track_rejection(source: Source, data: bytes, origin: Origin | None = None) -> Iterator[None]:
    """Reject `source` if the block raises `InputError`. `origin` is given if it was read."""
    try:
        yield
    except InputError as error:
        rejection = FileRejectedError(
            "file_not_opened",
            "{file_name} was not opened. {reason}",
            file_name=describe_file_name(source),
            reason=error.message,
        )
        rejection.rejected_file = describe_rejected_file(source, data, origin)
        raise rejection from None
