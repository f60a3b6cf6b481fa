"""The actions that change a scene or a session, and the union of all actions.

The TypeScript types and the JavaScript lists of traits are generated from `Action`.
"""

from collections.abc import Hashable
from typing import Annotated, Any, Literal, get_args, override

from msgspec import UNSET, Meta, Struct, UnsetType

from knnviz.analysis.scoring import ScoringName
from knnviz.analysis.splits import MAX_FOLDS
from knnviz.knn.hyperparameters import (
    ClassWeightName,
    DistanceTiesName,
    MetricName,
    ScalingName,
    TaskName,
    VoteTiesName,
    WeightsName,
)
from knnviz.scene.base_actions import (
    BaseAction,
    EditAction,
    FileAction,
    PartialUpdateAction,
    ReadOptionsAction,
    Trait,
)
from knnviz.scene.generators import MAX_GENERATED_ROWS, MIN_GENERATED_ROWS
from knnviz.scene.settings import Index, KValue, PositiveInt, RowNumber, Seed
from knnviz.scene.view_actions import ViewAction
from knnviz.tables.options import ColumnKind

type Point = tuple[float, float]
type Cell = tuple[RowNumber, Index, str]  # row number, column id and text
type SecondFilePurpose = Literal["test", "predict"]
type SplitMethod = Literal["random", "first", "last", "folds", "leave-one-out"]
type DatasetOption = Literal["fill", "merge"]  # a field of `Roles`
type DisplayOption = Literal[
    "prefers_map",
    "shows_regions",
    "shows_misclassified",
    "shows_vote_strength",
    "shows_images",
    "shows_test_rows",
    "uses_saved_test_rows",
]
# A pair is a cell of the confusion matrix: the indices of the true and the predicted class.
type TestRowFilter = Literal["misclassified", "all"] | tuple[Index, Index]


# Opening a table


class OpenSample(BaseAction, frozen=True):
    traits = Trait.REPLACES_TABLE
    key: str


class OpenLesson(BaseAction, frozen=True):
    traits = Trait.REPLACES_TABLE
    key: str


class OpenLink(BaseAction, frozen=True):
    traits = Trait.REPLACES_TABLE
    link: str


class OpenFile(FileAction, frozen=True):
    traits = FileAction.traits | Trait.REPLACES_TABLE
    is_pasted: bool = False  # pasted text is always UTF-8


class SetReadOptions(ReadOptionsAction, frozen=True):
    """Read the open file again with other options."""

    traits = Trait.REPLACES_TABLE


class RetryRejectedFile(ReadOptionsAction, frozen=True):
    """Read the file that failed to open again, with other options or with a given `label`."""

    traits = Trait.REPLACES_TABLE
    label: str | None = None


class DismissError(BaseAction, frozen=True):
    traits = Trait.QUICK


class SetGeneratorConfig(PartialUpdateAction, frozen=True):
    row_count: Annotated[int, Meta(ge=MIN_GENERATED_ROWS, le=MAX_GENERATED_ROWS)] | UnsetType = (
        UNSET
    )
    noise: Annotated[float, Meta(ge=0, le=1)] | UnsetType = UNSET
    seed: Seed | UnsetType = UNSET


class Undo(BaseAction, frozen=True):
    traits = Trait.REPLACES_TABLE


class Redo(BaseAction, frozen=True):
    traits = Trait.REPLACES_TABLE


# Editing the table


class SetCells(EditAction, frozen=True):
    traits = EditAction.traits | Trait.QUICK
    cells: list[Cell]


class PasteTarget(Struct, frozen=True, rename="camel"):
    """Where the editor drew a paste. Later edits refer to these row numbers and column ids."""

    row_numbers: list[RowNumber]  # the page's rows that the paste covers, in display order
    is_last_page: bool  # if false, the paste continues on the following pages
    next_row_number: RowNumber  # for the first row that the paste adds
    next_column_id: Index  # for the first column that the paste adds


class PasteCells(EditAction, frozen=True):
    """Paste the text of a file, with its first cell at `row_number` and `column_id`."""

    traits = EditAction.traits | Trait.CARRIES_FILE
    row_number: RowNumber
    column_id: Index
    file_name: str
    file_key: str = ""  # as in `FileAction`
    target: PasteTarget | None = None


class AddPoint(EditAction, frozen=True):
    point: Point
    label: str
    row_number: RowNumber | None = None  # None for the next unused number


class MovePoint(EditAction, frozen=True):
    row_number: RowNumber
    point: Point


class DeleteRows(EditAction, frozen=True):
    row_numbers: list[RowNumber]


class AddColumn(EditAction, frozen=True):
    column_id: Index | None = None  # None for the next unused id


class RenameColumn(EditAction, frozen=True):
    column_id: Index
    name: str


class SetColumnKind(EditAction, frozen=True):
    column_id: Index
    kind: ColumnKind


class SetColumnOrder(EditAction, frozen=True):
    """Make a column ordinal."""

    column_id: Index
    levels: tuple[str, ...]  # lowest first


class DeleteColumn(EditAction, frozen=True):
    column_id: Index


class ResetEdits(EditAction, frozen=True):
    pass


# The query and k


class SetK(BaseAction, frozen=True):
    """A value from the slider, or from its playback."""

    traits = Trait.COALESCED | Trait.QUICK | Trait.CONTINUOUS | Trait.KEEPS_ERROR
    k: PositiveInt  # clamped to the scene's `max_k`

    @property
    @override
    def gesture_key(self) -> Hashable | None:
        return "slider"


class AdoptK(BaseAction, frozen=True):
    """A recommended value, which is an undo step of its own."""

    traits = Trait.QUICK
    k: PositiveInt


class MoveQuery(BaseAction, frozen=True):
    traits = Trait.MOVES_QUERY | Trait.COALESCED | Trait.QUICK | Trait.CONTINUOUS
    point: Point
    is_dragging: bool = False  # false for a click, and for the last position of a drag
    is_nudge: bool = False  # moved by an arrow key

    @property
    @override
    def gesture_key(self) -> Hashable | None:
        return "nudge" if self.is_nudge else "drag"

    @property
    @override
    def is_gesture_end(self) -> bool:
        return not (self.is_dragging or self.is_nudge)


class SetQueryValues(BaseAction, frozen=True):
    traits = Trait.MOVES_QUERY | Trait.QUICK
    values: dict[str, str]  # cell text by feature name


class SetQueryRow(BaseAction, frozen=True):
    traits = Trait.MOVES_QUERY | Trait.QUICK
    row_number: RowNumber


class DrawQuery(BaseAction, frozen=True):
    traits = Trait.MOVES_QUERY | Trait.CONTINUOUS
    strokes: list[list[Point]]

    @property
    @override
    def gesture_key(self) -> Hashable | None:
        """The first point identifies a drawing, as each action repeats the earlier strokes."""
        return next((point for stroke in self.strokes for point in stroke), None)


# The question


class SetQuestion(BaseAction, frozen=True):
    """Empty `text` closes the question, which is an undo step of its own."""

    traits = Trait.COALESCED
    text: str

    @property
    @override
    def gesture_key(self) -> Hashable | None:
        return "question" if self.text else None


class SetAnswerHidden(BaseAction, frozen=True):
    traits = Trait.QUICK
    is_hidden: bool


class RestoreQuestionScene(BaseAction, frozen=True):
    """Return to the scene that the question or lesson refers to."""

    traits = Trait.REPLACES_TABLE


# Settings


class SetLabel(BaseAction, frozen=True):
    name: str


class SetFeatures(BaseAction, frozen=True):
    names: tuple[str, ...]


class SetColumnsUsed(BaseAction, frozen=True):
    """Add the columns `names` to the features, or remove them."""

    names: tuple[str, ...]
    is_used: bool


class SetAxis(BaseAction, frozen=True):
    axis: Literal[0, 1]
    name: str


class SetDatasetOption(BaseAction, frozen=True):
    option: DatasetOption
    is_enabled: bool

    def get_updates(self) -> dict[str, Any]:
        return {self.option: self.is_enabled}


class SetScaling(BaseAction, frozen=True):
    scaling: ScalingName


class SetHyperparameters(PartialUpdateAction, frozen=True):
    metric: MetricName | UnsetType = UNSET
    p: Annotated[float, Meta(ge=1)] | UnsetType = UNSET
    weights: WeightsName | UnsetType = UNSET
    task: TaskName | UnsetType = UNSET
    distance_ties: DistanceTiesName | UnsetType = UNSET
    vote_ties: VoteTiesName | UnsetType = UNSET
    class_weight: ClassWeightName | UnsetType | None = UNSET


class SetDisplayOption(BaseAction, frozen=True):
    option: DisplayOption
    is_enabled: bool

    def get_updates(self) -> dict[str, Any]:
        return {self.option: self.is_enabled}


class SetMaxK(BaseAction, frozen=True):
    max_k: KValue


# Evaluation, tuning and second files


class SetSplit(PartialUpdateAction, frozen=True):
    """The fields are those of `Split`."""

    method: SplitMethod | UnsetType = UNSET
    part: Annotated[float, Meta(gt=0, lt=1)] | UnsetType = UNSET
    folds: Annotated[int, Meta(ge=2, le=MAX_FOLDS)] | UnsetType = UNSET


class SetSeed(BaseAction, frozen=True):
    seed: Seed


class SetQueryTestRow(BaseAction, frozen=True):
    """Show the test rows, and make one the query. `row_number` refers to any test file."""

    traits = Trait.MOVES_QUERY
    row_number: RowNumber


class SetTestFold(BaseAction, frozen=True):
    fold_index: Annotated[int, Meta(ge=0, lt=MAX_FOLDS)]


class ListTestRows(BaseAction, frozen=True):
    row_filter: TestRowFilter
    page_count: PositiveInt


class SetThreshold(BaseAction, frozen=True):
    """The fields of `analysis.roc.Threshold`."""

    positive_class: str | None
    min_share: Annotated[float, Meta(ge=0, le=1)] | None


class SetTuningOptions(BaseAction, frozen=True):
    scoring: ScoringName | UnsetType = UNSET
    columns: tuple[str, ...] | UnsetType = UNSET  # those that the search may use


class StartTuning(BaseAction, frozen=True):
    columns: tuple[str, ...] | UnsetType = UNSET  # if set, replaces the allowed columns first


class StopTuning(BaseAction, frozen=True):
    pass


class AdoptModel(BaseAction, frozen=True):
    features: tuple[str, ...]
    metric: MetricName
    scaling: Literal["none", "standard", "minmax"]
    weights: WeightsName
    k: KValue
    class_weight: ClassWeightName | None = None


class OpenSecondFile(FileAction, frozen=True):
    purpose: SecondFilePurpose


class SetSecondFileReadOptions(ReadOptionsAction, frozen=True):
    purpose: SecondFilePurpose


class CloseSecondFile(BaseAction, frozen=True):
    purpose: SecondFilePurpose


# The actions that `reduce_scene` applies, which need nothing but the scene.
type SceneAction = (
    OpenSample
    | OpenLesson
    | OpenLink
    | SetGeneratorConfig
    | SetCells
    | AddPoint
    | MovePoint
    | DeleteRows
    | AddColumn
    | RenameColumn
    | SetColumnKind
    | SetColumnOrder
    | DeleteColumn
    | ResetEdits
    | SetK
    | AdoptK
    | MoveQuery
    | SetQueryValues
    | SetQueryRow
    | SetQuestion
    | SetAnswerHidden
    | SetLabel
    | SetFeatures
    | SetColumnsUsed
    | SetAxis
    | SetDatasetOption
    | SetScaling
    | SetHyperparameters
    | SetDisplayOption
    | SetMaxK
    | SetSplit
    | SetSeed
    | SetQueryTestRow
    | SetTestFold
    | AdoptModel
)
# The actions that need the session's files, history, results or tuner.
type SessionAction = (
    OpenFile
    | SetReadOptions
    | RetryRejectedFile
    | DismissError
    | Undo
    | Redo
    | RestoreQuestionScene
    | PasteCells
    | DrawQuery
    | ListTestRows
    | SetThreshold
    | SetTuningOptions
    | StartTuning
    | StopTuning
    | OpenSecondFile
    | SetSecondFileReadOptions
    | CloseSecondFile
)
type Action = SceneAction | SessionAction | ViewAction

ACTION_CLASSES: tuple[type[BaseAction], ...] = tuple(
    action_class
    for group in get_args(Action.__value__)
    for action_class in get_args(group.__value__)
)


def list_action_tags(trait: Trait) -> list[str]:
    """Return the wire `type` of each action that has `trait`."""
    return [str(cls.__struct_config__.tag) for cls in ACTION_CLASSES if trait in cls.traits]
