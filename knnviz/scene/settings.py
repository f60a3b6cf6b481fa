"""The settings of a scene, declared once for `Scene`, links and snapshots."""

from collections.abc import Mapping
from typing import Annotated, Any

from msgspec import Meta, MsgspecError, Struct, field

from knnviz.analysis.splits import Split
from knnviz.knn.hyperparameters import Hyperparameters
from knnviz.tables.roles import Roles
from knnviz.tables.table import Table

DEFAULT_MAX_K = 50
MAX_K_LIMIT = 500
MAX_QUESTION_LENGTH = 600

# What decoding a truncated or forged link or snapshot can raise.
DECODE_ERRORS = (MsgspecError, ValueError, LookupError, TypeError, ArithmeticError, RecursionError)

type Index = Annotated[int, Meta(ge=0)]
type PositiveInt = Annotated[int, Meta(ge=1)]
type KValue = Annotated[int, Meta(ge=1, le=MAX_K_LIMIT)]
type RowNumber = Annotated[int, Meta(ge=1, lt=2**31)]
type Seed = Annotated[int, Meta(ge=0)]


class Settings(Struct, frozen=True, kw_only=True):
    """The encoded names are the fields of link formats 1 and 2, so they must never change.

    Older links lack the newer fields, so the default of a new field must give the old behaviour.
    """

    roles: Roles
    is_label_chosen: bool = False  # the user chose or confirmed `roles.label`
    # Its scaling is always resolved, never `auto`.
    hyperparameters: Hyperparameters = field(default_factory=Hyperparameters, name="rule")
    auto_scaling: bool = True
    k: KValue = 3
    max_k: KValue = DEFAULT_MAX_K

    query: Mapping[str, str] = field(default_factory=dict)  # cell text by column name
    # The row that is the query, and is therefore excluded from the vote.
    query_row_number: RowNumber | None = field(default=None, name="query_row")

    axes: tuple[str, str] | None = None  # the two features of the plane or the slice
    prefers_map: bool = True
    shows_regions: bool = field(default=True, name="regions")
    shows_misclassified: bool = field(default=False, name="mistakes")
    shows_vote_strength: bool = field(default=False, name="strength")
    shows_images: bool = field(default=False, name="as_pictures")  # rows as squares of pixels
    # Class names in order of first appearance, so that an edit never recolours a class.
    palette: tuple[str, ...] = ()

    # What a lecturer or a lesson asks about the scene.
    question: Annotated[str, Meta(max_length=MAX_QUESTION_LENGTH)] = ""
    # The answer stays hidden until the student has predicted it.
    is_answer_hidden: bool = field(default=False, name="is_hidden")
    lesson_key: str | None = field(default=None, name="lesson")
    # The digest and k of the scene that `question` was asked about; see scene/question.py.
    posed_scene: tuple[str, int] | None = None

    split: Split = field(default_factory=Split)
    seed: Seed = 0  # selects the held-out rows
    # The explorer is fitted to the training rows only, and draws the test rows over them.
    shows_test_rows: bool = field(default=False, name="test_rows")
    test_fold: Annotated[int, Meta(ge=0)] = 0  # the held-out fold, unless a row is the query
    # The test set is `Origin.saved_test_cells`, from a link or a project, instead of `split`.
    uses_saved_test_rows: bool = False

    def get_setting_values(self) -> dict[str, Any]:
        """Return the fields of `Settings` by name, without those that a subclass adds."""
        return {name: getattr(self, name) for name in Settings.__struct_fields__}


def validate_settings(settings: Settings, table: Table) -> None:
    """Check the constraints between fields. msgspec has checked each field on its own."""
    roles, axes = settings.roles, settings.axes
    column_names = [roles.label, *roles.features] if roles.label else list(roles.features)
    if len(set(column_names)) != len(column_names):
        raise ValueError(f"The label and the features must be distinct; got {column_names}.")
    if unknown_names := {*column_names, roles.names} - {*table.names, None}:
        raise ValueError(f"roles must name columns of the table; got {unknown_names}.")
    if axes is not None:
        numeric_features = {name for name in roles.features if table[name].kind == "number"}
        if axes[0] == axes[1] or not set(axes) <= numeric_features:
            raise ValueError(f"axes must be two distinct numeric features; got {axes}.")
    if settings.k > settings.max_k:
        raise ValueError(f"k must be at most max_k, {settings.max_k}; got {settings.k}.")
    if settings.hyperparameters.scaling == "auto":
        raise ValueError("scaling must be resolved; got 'auto'.")
