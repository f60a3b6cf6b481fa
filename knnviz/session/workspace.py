"""The open scene, its history and its files, kept consistent. `Session` adds the actions."""

from collections.abc import Mapping
from copy import replace
from dataclasses import dataclass, field

from knnviz.errors import InputError
from knnviz.messages import Message
from knnviz.scene.actions import SecondFilePurpose
from knnviz.scene.scene import HoldoutFile, Scene, Source
from knnviz.scene.snapshots import Snapshot
from knnviz.session import file_opening
from knnviz.session.cache import KeyedCache
from knnviz.session.history import History, is_redundant_edit
from knnviz.session.results import Results
from knnviz.session.view_state import ViewState, sync_view_state


@dataclass(eq=False)
class Workspace:
    scene: Scene
    files: dict[str, bytes] = field(default_factory=dict)  # by SHA-256; only those in use
    startup_files: Mapping[str, bytes] = field(default_factory=dict)  # from the command line
    # By `Source.key`, why a source cannot be opened. Its file is then no longer requested.
    source_errors: dict[str, Message] = field(default_factory=dict)
    history: History = field(init=False)
    # The history's current snapshot, if it could not be opened yet. `scene` is then not shown.
    pending_snapshot: Snapshot | None = None
    second_files: dict[SecondFilePurpose, Source] = field(default_factory=dict)
    view_state: ViewState = field(default_factory=ViewState)
    cache: KeyedCache = field(default_factory=KeyedCache)

    def __post_init__(self) -> None:
        self.history = History((Snapshot.from_scene(self.scene),))

    def get_results(self) -> Results:
        """Raises `InputError` if the scene has no training rows, or its snapshot is pending."""
        if pending := self.pending_snapshot:
            raise self._create_source_error(pending.source)
        return Results(self.scene, self.cache)

    def get_file(self, source: Source) -> bytes:
        """Raises `InputError` if the tab has not sent the file."""
        if (data := self.files.get(source.key)) is None:
            raise self._create_source_error(source)
        return data

    def get_requested_files(self) -> dict[str, Source]:
        """Return, by key, the files that the tab should send now."""
        pending_sources = [self.pending_snapshot.source] if self.pending_snapshot else []
        return {
            source.key: source
            for source in (*pending_sources, *self.second_files.values())
            if source.key not in self.files and source.key not in self.source_errors
        }

    def _close_overriding_test_file(self) -> None:
        """A link or a project that shows its own test rows must give its author's verdict."""
        if self.scene.shows_test_rows:
            self.second_files = {p: file for p, file in self.second_files.items() if p != "test"}

    def _release_files(self, retained_source: Source | None) -> None:
        """Drop the files that are not open. The tab sends one again if Undo or Redo needs it."""
        # The history's source differs from the scene's while its snapshot is pending.
        open_sources = self.scene.origin.source, self.history.current.source
        sources = [*open_sources, retained_source, *self.second_files.values()]
        used_keys = {source.key for source in sources if source}
        used_files = {key: data for key, data in self.files.items() if key in used_keys}
        self.files = {**used_files, **self.startup_files}

    def _record_scene(self, scene: Scene) -> None:
        """Show `scene`, as the result of the current undo step."""
        if not is_redundant_edit(self.scene, scene):
            self.history.record_snapshot(Snapshot.from_scene(scene))
            self._show_scene(scene)

    def _show_scene(self, scene: Scene) -> None:
        if scene.origin is not self.scene.origin:
            self.view_state = replace(self.view_state, first_row_index=0, first_column_index=0)
        self.view_state = sync_view_state(self.view_state, scene)
        if scene.test_file is not self.scene.test_file:
            scene = replace(scene, test_file=self.scene.test_file)
        self.scene, self.pending_snapshot = scene, None

    def _sync_test_file(self) -> None:
        """Give the scene the current state of the second file for testing."""
        file, source = self.scene.test_file, self.second_files.get("test")
        if source is None:
            new_file = None
        else:
            content: bytes | Message | None = self.files.get(source.key)
            if content is None:
                content = self._create_source_error(source).message
            # An unchanged file must keep its identity, under which its parsed rows are cached.
            is_unchanged = file and (file.source, file.content) == (source, content)
            new_file = file if is_unchanged else HoldoutFile(source, content)
        if new_file is not file:
            self.scene = replace(self.scene, test_file=new_file)

    def _open_current_snapshot(self) -> None:
        """If the snapshot cannot be opened, it stays pending, and Undo and Redo can pass it."""
        snapshot = self.history.current
        source = snapshot.source
        self.source_errors.pop(source.key, None)
        if source.kind != "file" or source.key in self.files:
            try:
                self._show_scene(snapshot.to_scene(self.files, self.scene))
            except Exception as error:
                self.source_errors[source.key] = file_opening.describe_restore_error(source, error)
            else:
                # Restoring normalizes the settings, which must not count as a step later.
                self.history.amend_snapshot(Snapshot.from_scene(self.scene))
                return
        self.pending_snapshot = snapshot

    def _create_source_error(self, source: Source) -> InputError:
        file_name = file_opening.describe_file_name(source)
        loading_message = Message("file_pending", "Loading {file_name}…", file_name=file_name)
        return InputError.from_message(self.source_errors.get(source.key, loading_message))
