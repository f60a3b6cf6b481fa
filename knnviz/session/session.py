"""One browser tab's state. It changes only through actions, and by receiving a file."""

import hashlib
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import replace
from dataclasses import dataclass, field

import msgspec

from knnviz.analysis.roc import Threshold
from knnviz.errors import InputError, report_error
from knnviz.i18n import get_language
from knnviz.messages import Message
from knnviz.scene import actions
from knnviz.scene.actions import Action, TestRowFilter
from knnviz.scene.base_actions import EditAction, ReadOptionsAction, Trait
from knnviz.scene.reducers import reduce_scene
from knnviz.scene.scene import Scene, Source
from knnviz.scene.snapshots import Snapshot
from knnviz.scene.transforms import with_query
from knnviz.session import file_opening
from knnviz.session.protocol import ActionEnvelope, ActionMessage, FileMessage, StoredSession
from knnviz.session.question_view import load_posed_scene
from knnviz.session.read_controls import RejectedFile
from knnviz.session.results import Results
from knnviz.session.stored_work import deserialize_work
from knnviz.session.tuner import Tuner
from knnviz.session.tuning_options import TuningOptions
from knnviz.session.view_state import is_view_action, reduce_view_state
from knnviz.session.workspace import Workspace

_MAX_EARLIER_FILE_IDS = 20
_INVALID_ACTION = Message(
    "invalid_action", "This page is from another version of knnviz. Reload it."
)


@dataclass(eq=False)
class Session(Workspace):
    file_keys: dict[str, str] = field(default_factory=dict)  # by the tab's file id
    last_tuner: Tuner | None = None  # kept while outdated, as Undo can make it valid again
    tuning_options: TuningOptions = field(default_factory=TuningOptions)
    test_row_filter: TestRowFilter = "misclassified"
    test_page_count: int = 1
    threshold: Threshold = field(default_factory=Threshold)
    error: Message | None = None  # why the last action was rejected
    query_error: Message | None = None
    rejected_file: RejectedFile | None = None  # the file that `error` is about
    language: str = field(default_factory=get_language)  # its cached text is in this language
    applied_sequence_number: int = 0
    revision: int = 0  # counts the changes that Streamlit's widgets may have to show
    # Reports a change by a widget or the tuner. The tab's own messages get an update anyway.
    on_change: Callable[[], object] = lambda: None
    # Actions from the tab and from the widgets arrive on different threads.
    lock: threading.RLock = field(default_factory=threading.RLock)

    @property
    def tuner(self) -> Tuner | None:
        """The running or finished search for the current scene."""
        tuner = self.last_tuner
        return tuner if tuner and not (tuner.is_cancelled or self.is_tuning_outdated) else None

    @property
    def is_tuning_outdated(self) -> bool:
        tuner = self.last_tuner
        return tuner is not None and not tuner.is_valid_for(self.history.current)

    def restore_state(self, stored: StoredSession, previous: Session | None = None) -> None:
        """`previous` is the session that the tab had before a reload, if this server holds it."""
        self.applied_sequence_number = stored.applied_sequence_number
        with self._track_change():
            self.files = self.files | (previous.files if previous else {})
            work = deserialize_work(stored.snapshots, stored.settings)
            self.history, self.last_tuner = work.history, work.finished_tuner
            self.second_files = dict(work.second_files)
            self.tuning_options = work.tuning_options
            self._open_current_snapshot()
            # The search is not shared, as a duplicated tab leaves `previous` in use.
            tuner = previous and previous.tuner
            if tuner and tuner.outcome is None and not self.pending_snapshot:
                self._start_tuning()

    def cancel_search(self) -> None:
        """Stop a running search for the best model. This never blocks."""
        if tuner := self.last_tuner:
            tuner.cancel_search()

    def add_file(self, data: bytes, file_id: str) -> str:
        """Store `data` and return its key. If it is the pending file, open the pending snapshot.

        If `file_id` is a requested key that `data` does not have, the tab lacks that file.
        """
        key = hashlib.sha256(data).hexdigest()
        with self.lock:
            self.revision += 1
            if file_id != key and (source := self.get_requested_files().get(file_id)):
                self.source_errors[file_id] = file_opening.describe_unavailable_file(source)
                self._sync_test_file()
                return key
            self.files = self.files | {key: data}
            self.source_errors.pop(key, None)
            self._sync_test_file()
            earlier_keys = list(self.file_keys.items())[-_MAX_EARLIER_FILE_IDS:]
            self.file_keys = dict(earlier_keys) | {file_id: key}
            if self.pending_snapshot and self.pending_snapshot.source.key == key:
                with self._track_change():
                    self._open_current_snapshot()
        return key

    def receive_action(self, message: ActionEnvelope) -> None:
        """Apply the tab's actions exactly once and in order; it resends them until acknowledged.

        An action's file must have been passed to `add_file` first.
        """
        with self.lock:
            if not self._acknowledge_action(message):
                return
            if not isinstance(message, ActionMessage):
                self._set_error(_INVALID_ACTION)
                return
            action = message.action
            if message.file_id is not None and Trait.CARRIES_FILE in action.traits:
                action = msgspec.structs.replace(action, file_key=self.file_keys[message.file_id])
            self.dispatch_action(action, message)

    def reject_file(self, message: ActionEnvelope | FileMessage, error: Message) -> None:
        """Report `error` instead of handling `message`, whose file the transport has discarded."""
        with self.lock:
            if isinstance(message, FileMessage):
                if message.file_id in self.get_requested_files():
                    self.source_errors[message.file_id] = error
            elif not self._acknowledge_action(message):
                return
            self._set_error(error)

    def dispatch_action(self, action: Action, envelope: ActionEnvelope | None = None) -> None:
        """Apply `action`. If it fails, set `error` and leave the scene unchanged.

        `envelope` is given for an action that came from the tab's outbox.
        """
        with self.lock:
            if is_view_action(action):
                self.view_state = reduce_view_state(self.view_state, action, self.scene)
            elif not self.pending_snapshot or Trait.REPLACES_TABLE in action.traits:
                is_dragging = isinstance(action, actions.MoveQuery) and action.is_dragging
                self.view_state = replace(self.view_state, is_dragging=is_dragging)
                if Trait.KEEPS_ERROR not in action.traits:
                    self.error = self.query_error = None
                    if not isinstance(action, actions.RetryRejectedFile):
                        self.rejected_file = None
                with self._track_change():
                    self.history.begin_action(action.gesture_key)
                    self._apply_action(action, envelope)
                    if isinstance(action, actions.OpenLink | actions.OpenFile):
                        self._close_overriding_test_file()
                    if action.is_gesture_end:
                        self.history.commit_step()
        if envelope is None:
            self.on_change()

    def _acknowledge_action(self, message: ActionEnvelope) -> bool:
        """Return False, and acknowledge nothing, if `message` is out of order or has to wait."""
        is_next = message.sequence_number == self.applied_sequence_number + 1
        is_accepted = is_next and (not self.pending_snapshot or message.skips_pending_file)
        self.applied_sequence_number += is_accepted
        return is_accepted

    def _set_error(self, error: Message) -> None:
        self.error, self.query_error, self.rejected_file = error, None, None
        self.view_state = replace(self.view_state, is_dragging=False)
        self._finish_change()

    @contextmanager
    def _track_change(self) -> Iterator[None]:
        """Record any exception of the block as `error`, and finish the change either way."""
        try:
            yield
        except Exception as error:
            self.error = report_error(error)
            if isinstance(error, file_opening.FileRejectedError):
                self.rejected_file = error.rejected_file
        self._finish_change()

    def _finish_change(self) -> None:
        """Advance `revision`, cancel an outdated search, and release unused files."""
        self.revision += 1
        if self.is_tuning_outdated:
            self.cancel_search()
        self._release_files(self.rejected_file.source if self.rejected_file else None)
        self._sync_test_file()

    def _apply_action(
        self, action: actions.SceneAction | actions.SessionAction, envelope: ActionEnvelope | None
    ) -> None:
        scene = self.scene
        if isinstance(action, EditAction) and action.table_id not in (None, scene.origin.id):
            raise InputError(
                "edit_for_another_table", "An edit was not made, as it was meant for another table."
            )
        match action:
            case actions.Undo() | actions.Redo():
                if self.history.move_index(-1 if isinstance(action, actions.Undo) else 1):
                    self._open_current_snapshot()
            case actions.OpenFile(file_key=key):
                # If this is the file that was pending, `add_file` has already opened it.
                is_reopened = not self.pending_snapshot and key == scene.origin.source.key
                if not (envelope and envelope.skips_pending_file and is_reopened):
                    self._record_scene(file_opening.open_file(action, self.files[key], scene))
            case actions.SetReadOptions():
                self._reread_file(scene.origin.source, action)
            case actions.RetryRejectedFile(label=label):
                rejected_file, self.rejected_file = self.rejected_file, None
                if rejected_file:
                    self._reread_file(rejected_file.source, action, label)
            case actions.RestoreQuestionScene():
                self._record_scene(load_posed_scene(self))
            case actions.DismissError():
                pass  # every action clears the error
            case actions.OpenLink() if envelope and envelope.sequence_number == 1:
                # The tab was opened on this link, so there is no earlier scene to undo to.
                self._show_scene(reduce_scene(scene, action))
                self.history.amend_snapshot(Snapshot.from_scene(self.scene))
            case actions.PasteCells(file_key=key):
                data = self.files[key]
                self._record_scene(file_opening.paste_file(scene, action, data, self.view_state))
            case actions.AddColumn():
                self._record_scene(reduce_scene(scene, action))
                column_index = len(scene.table.columns) - 1
                self.view_state = replace(self.view_state, first_column_index=column_index)
            case actions.DrawQuery(strokes):
                self._record_query(with_query(scene, self.get_results().convert_strokes(strokes)))
            case actions.SetQueryValues():
                self._record_query(reduce_scene(scene, action))
            case (
                actions.OpenSecondFile()
                | actions.SetSecondFileReadOptions()
                | actions.CloseSecondFile()
            ):
                self.second_files = file_opening.reduce_second_files(self.second_files, action)
            case actions.SetThreshold(positive_class, min_share):
                self.threshold = Threshold(positive_class, min_share)
            case actions.SetTuningOptions(scoring, columns):
                self.tuning_options = self.tuning_options.with_updates(scene, columns, scoring)
            case actions.StartTuning(columns):
                self.tuning_options = self.tuning_options.with_updates(scene, columns)
                self._start_tuning()
            case actions.AdoptModel():
                self._record_scene(reduce_scene(scene, action))
                self.tuning_options = self.tuning_options.with_adopted_model(scene)
            case actions.StopTuning():
                self.cancel_search()
                self.last_tuner = None
            case actions.ListTestRows(row_filter, page_count):
                self.test_row_filter, self.test_page_count = row_filter, page_count
            case _:
                self._record_scene(reduce_scene(scene, action))
                self.tuning_options = self.tuning_options.with_feature_changes(scene, self.scene)

    def _start_tuning(self) -> None:
        self.cancel_search()
        self.last_tuner = Tuner(self.history.current)
        # `on_change` is looked up when the search finishes, as each connection replaces it.
        self.last_tuner.start_search(
            self.scene, options=self.tuning_options, on_finish=lambda: self.on_change()
        )

    def _reread_file(
        self, source: Source, action: ReadOptionsAction, label: str | None = None
    ) -> None:
        data = self.files[source.key]
        self._record_scene(file_opening.reread_file(self.scene, source, data, action, label))

    def _record_query(self, scene: Scene) -> None:
        """Record `scene`, which differs only in its query, unless that query is invalid."""
        try:
            Results(scene, self.cache)
        except InputError as error:
            self.query_error = error.message
        else:
            self._record_scene(scene)
