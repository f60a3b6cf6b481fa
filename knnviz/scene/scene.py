"""The inputs of the page. Everything on screen is derived from one `Scene`."""

import hashlib
from collections.abc import Mapping, Sequence
from copy import replace
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import msgspec

from knnviz.errors import InputError
from knnviz.knn.metrics import METRICS
from knnviz.messages import Message
from knnviz.scene.dataset_cache import DatasetCacheEntry, acquire_cache_entry
from knnviz.scene.settings import Settings
from knnviz.tables.dataset import Dataset
from knnviz.tables.edits import Edit
from knnviz.tables.io.reader import ReadReport
from knnviz.tables.options import ReadOptions
from knnviz.tables.table import Table

type ViewName = Literal["line", "plane", "slice", "map"]
type StashedLayouts = Mapping[str, StashedLayout]  # by `Origin.layout_key`, oldest first


@dataclass(frozen=True, eq=False)
class StashedLayout:
    """The setup of a sheet or layout of the open file, from when the user left it."""

    row_count: int
    edits: tuple[Edit, ...]
    options: ReadOptions | None = None
    settings: Settings | None = None  # valid for the table that `options` and `edits` give


@dataclass(frozen=True)
class Source:
    """Where a table comes from, in enough detail to open it again."""

    kind: Literal["sample", "link", "file"]
    key: str  # a sample's key, a link's text, or the SHA-256 of a file
    title: str
    options: ReadOptions = field(default_factory=ReadOptions)


@dataclass(frozen=True, eq=False)
class HoldoutFile:
    """A second file whose rows are the test set."""

    source: Source
    content: bytes | Message  # a message says why the bytes are unavailable


class SavedSettings(Settings, frozen=True, kw_only=True):
    """The settings of a project file, with the rows of its test file."""

    test_cells: Mapping[str, Sequence[str]]
    is_query_generated: bool = False


@dataclass(frozen=True, eq=False)
class Origin:
    """A table as it was read, before any edit."""

    source: Source
    table: Table
    report: ReadReport | None = None
    saved_settings: SavedSettings | None = None  # those of a project file, which has no `report`
    # The rows of a test file that a link or a project carries, as cell text by column name.
    saved_test_cells: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @property
    def sample_key(self) -> str | None:
        return self.source.key if self.source.kind == "sample" else None

    @cached_property
    def id(self) -> str:
        """The `table_id` by which an edit from the browser identifies its table."""
        return hashlib.sha256(ascii((self.source.key, self.layout_key)).encode()).hexdigest()[:12]

    @property
    def sheet(self) -> str | None:
        return self.report.sheet if self.report else None

    @property
    def options(self) -> ReadOptions:
        """The read options of `source`, with the name of the sheet even if it was detected."""
        return replace(self.source.options, sheet=self.sheet)

    @property
    def is_transposed(self) -> bool:
        notes = self.report.notes if self.report else ()
        return self.source.options.turn or any(note.code == "table_transposed" for note in notes)

    @property
    def layout_key(self) -> str:
        """Equal for two parses of a file that have the same cells in the same columns."""
        return f"{len(self.table.columns)} {self.is_transposed} {self.sheet}"


class Scene(Settings, frozen=True, eq=False, dict=True):
    """A table with its settings. Derive one scene from another with `copy.replace`."""

    origin: Origin
    table: Table  # `origin.table` with `edits` applied
    edits: tuple[Edit, ...] = ()
    stashed_layouts: StashedLayouts = msgspec.field(default_factory=dict)
    is_query_generated: bool = False  # knnviz chose the query, and the user has not changed it
    test_file: HoldoutFile | None = None  # set by the session, and not part of a snapshot

    def __post_init__(self) -> None:
        # Acquired while the replaced scene is still alive, so that its dataset is carried over.
        vars(self)["cache_entry"] = acquire_cache_entry(
            self.table,
            self.roles,
            self.hyperparameters.task,
            METRICS[self.hyperparameters.metric].allows_missing,
        )

    @property
    def _cache_entry(self) -> DatasetCacheEntry:
        return vars(self)["cache_entry"]

    def get_dataset(self) -> Dataset:
        """Return the training rows, or raise an `InputError` that says why there are none.

        The dataset is built on first use, and shared by all scenes with this table, roles and task.
        """
        return self._cache_entry.get_dataset()

    def find_dataset(self) -> Dataset | None:
        """Like `get_dataset`, but return None instead of raising."""
        try:
            return self.get_dataset()
        except InputError:
            return None

    def set_cached_dataset(self, dataset: Dataset) -> None:
        """Supply the dataset, for exact values that parsing the table's text would not give."""
        self._cache_entry.set_dataset(dataset)

    def to_settings(self) -> Settings:
        """Return the settings alone, with a query value for each feature and no other column."""
        query = {name: self.query.get(name, "") for name in self.roles.features}
        return replace(Settings(**self.get_setting_values()), query=query)

    @property
    def query_row_index(self) -> int | None:
        """The index in `table` of the row that is the query, if there is one."""
        row_number = self.query_row_number
        return None if row_number is None else self.table.find_row_index(row_number)

    @property
    def view(self) -> ViewName:
        """A line or a plane shows every feature. A slice shows two and holds the others fixed."""
        metric, features = METRICS[self.hyperparameters.metric], self.roles.features
        if metric.has_outline and self.axes == features:
            return "plane"
        has_one_numeric_feature = len(features) == 1 and self.table[features[0]].kind == "number"
        if metric.has_outline and metric.is_homogeneous and has_one_numeric_feature:
            return "line"
        return "slice" if self.can_slice and not self.prefers_map else "map"

    @property
    def can_slice(self) -> bool:
        metric = METRICS[self.hyperparameters.metric]
        return (
            metric.has_outline
            and metric.is_homogeneous
            and self.axes not in (None, self.roles.features)
        )

    @property
    def plotted_features(self) -> tuple[str, ...]:
        return {"line": self.roles.features, "map": ()}.get(self.view, self.axes or ())

    @property
    def has_test_file(self) -> bool:
        """Whether the test set is an uploaded or a saved file, instead of a part of the table."""
        has_saved_rows = self.uses_saved_test_rows and bool(self.origin.saved_test_cells)
        return self.test_file is not None or has_saved_rows

    @property
    def shows_split(self) -> bool:
        """Whether the explorer holds rows of the table out of the vote."""
        return self.shows_test_rows and not self.has_test_file

    @property
    def shows_folds(self) -> bool:
        return self.shows_split and self.split.method == "folds"

    @property
    def is_unedited_sample(self) -> bool:
        """Whether the scene shows none of the user's rows, so that a link needs only its key."""
        shows_test_file = self.shows_test_rows and self.has_test_file
        return self.origin.sample_key is not None and not (self.edits or shows_test_file)

    @property
    def next_row_number(self) -> int:
        """A number that no row has had, including deleted rows."""
        added_numbers = (number for edit in self.edits for number in edit.new_rows)
        last_original_number = int(self.origin.table.row_numbers.max(initial=0))
        return max(added_numbers, default=last_original_number) + 1
