"""The actions that change only what the browser displays. session/view_state.py applies them."""

from typing import Literal

from msgspec import field

from knnviz.scene.base_actions import BaseAction, Trait
from knnviz.scene.settings import Index, PositiveInt

type PanelName = Literal["table", "working", "walkthrough", "settings", "share"]


class SetViewport(BaseAction, frozen=True):
    traits = Trait.VIEW_ONLY | Trait.COALESCED | Trait.QUICK
    viewport_key: str  # the `FigureView.viewport_key` of the figure that `box` refers to
    # Left, right, bottom and top. JSON turns a non-finite bound into null; such a box is ignored.
    box: tuple[float | None, float | None, float | None, float | None]


class SetTablePage(BaseAction, frozen=True):
    traits = Trait.VIEW_ONLY
    first_index: int  # of the page's first row; clamped to the table


class SetColumnPage(BaseAction, frozen=True):
    traits = Trait.VIEW_ONLY
    first_index: int  # of the page's first column; clamped to the table


class ShowTableRow(BaseAction, frozen=True):
    """Show the page of the table that holds `row_number`, or else the next existing row."""

    traits = Trait.VIEW_ONLY
    row_number: PositiveInt


class SortTable(BaseAction, frozen=True):
    traits = Trait.VIEW_ONLY
    column_id: Index | None  # None restores the table's own order
    is_descending: bool = False


class SearchTable(BaseAction, frozen=True):
    traits = Trait.VIEW_ONLY | Trait.COALESCED
    text: str  # empty to list every row


class SetOpenPanel(BaseAction, frozen=True):
    """A panel's view model is built only while that panel is open."""

    traits = Trait.VIEW_ONLY | Trait.QUICK
    panel: PanelName


class SetLinkOptions(BaseAction, frozen=True):
    """What the user agrees to put in a link to the table whose `Origin.id` is `origin_id`."""

    traits = Trait.VIEW_ONLY
    origin_id: str
    has_consent: bool = False
    # By column that names the rows, whether to include it.
    names_by_column: dict[str, bool] = field(default_factory=dict)


type ViewAction = (
    SetViewport
    | SetTablePage
    | SetColumnPage
    | ShowTableRow
    | SortTable
    | SearchTable
    | SetOpenPanel
    | SetLinkOptions
)
