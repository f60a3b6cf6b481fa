"""What the browser is looking at. The tab sends all of it again to a new server."""

from dataclasses import dataclass, replace
from typing import TypeIs, assert_never

import numpy as np

from knnviz.arrays import IntArray
from knnviz.figures.view_models import Box
from knnviz.scene.actions import Action
from knnviz.scene.base_actions import Trait
from knnviz.scene.question import get_withheld_row_number
from knnviz.scene.scene import Scene
from knnviz.scene.view_actions import (
    PanelName,
    SearchTable,
    SetColumnPage,
    SetLinkOptions,
    SetOpenPanel,
    SetTablePage,
    SetViewport,
    ShowTableRow,
    SortTable,
    ViewAction,
)
from knnviz.session.row_order import RowCriteria, RowOrder
from knnviz.tables.table import Table


@dataclass(frozen=True)
class ViewState:
    viewport_key: str | None = None
    box: Box | None = None  # the visible range of the plot with that `viewport_key`
    first_row_index: int = 0  # of the editor's page
    first_column_index: int = 0
    row_order: RowOrder | None = None  # None shows every row, in the table's order
    open_panel: PanelName = "table"
    link_options: SetLinkOptions | None = None
    is_dragging: bool = False

    @property
    def row_criteria(self) -> RowCriteria:
        return self.row_order.criteria if self.row_order else RowCriteria()

    @property
    def page_key(self) -> object:
        """The fields that select the editor's page, as a cache key."""
        return self.first_row_index, self.first_column_index, self.row_order

    def list_row_numbers(self, table: Table) -> IntArray:
        """Return the numbers of the editor's rows on all pages, in display order."""
        return self.row_order.list_row_numbers(table) if self.row_order else table.row_numbers

    def get_box(self, viewport_key: str) -> Box | None:
        """Return None until the browser has reported its range for `viewport_key`."""
        return self.box if viewport_key == self.viewport_key else None


def is_view_action(action: Action) -> TypeIs[ViewAction]:
    return Trait.VIEW_ONLY in action.traits


def reduce_view_state(state: ViewState, action: ViewAction, scene: Scene) -> ViewState:
    match action:
        case SetViewport(viewport_key, (left, right, bottom, top)):
            if left is None or right is None or bottom is None or top is None:
                return state
            return replace(state, viewport_key=viewport_key, box=(left, right, bottom, top))
        case SetTablePage(first_index):
            return replace(state, first_row_index=first_index)
        case SetColumnPage(first_index):
            return replace(state, first_column_index=first_index)
        case ShowTableRow(row_number):
            return _show_row(state, scene, row_number)
        case SortTable(column_id, is_descending):
            criteria = RowCriteria(column_id, is_descending, state.row_criteria.search_text)
            return _with_criteria(state, scene, criteria)
        case SearchTable(text):
            return _with_criteria(state, scene, replace(state.row_criteria, search_text=text))
        case SetOpenPanel(panel):
            return replace(state, open_panel=panel)
        case SetLinkOptions():
            return replace(state, link_options=action)
    assert_never(action)


def sync_view_state(state: ViewState, scene: Scene) -> ViewState:
    """Adapt `state` to a changed `scene`. A sort or a search applies only to its own table."""
    if (order := state.row_order) is None:
        return state
    if order.origin is not scene.origin:
        return replace(state, row_order=None)
    is_column_deleted = order.criteria.sort_column_id not in (None, *scene.table.column_ids)
    if is_column_deleted or order.withheld_row_number != get_withheld_row_number(scene):
        return _with_criteria(state, scene, order.criteria)
    return replace(state, row_order=order.release_numbers(scene.next_row_number))


def _with_criteria(state: ViewState, scene: Scene, criteria: RowCriteria) -> ViewState:
    return replace(state, row_order=RowOrder.from_criteria(scene, criteria), first_row_index=0)


def _show_row(state: ViewState, scene: Scene, row_number: int) -> ViewState:
    """Select the page with `row_number`, or the next row. A search that hides it is cleared."""
    table = scene.table
    if not len(table):
        return state
    number = table.row_numbers[min(int(table.row_numbers.searchsorted(row_number)), len(table) - 1)]
    if number not in state.list_row_numbers(table):
        state = _with_criteria(state, scene, replace(state.row_criteria, search_text=""))
    return replace(state, first_row_index=int(np.argmax(state.list_row_numbers(table) == number)))
