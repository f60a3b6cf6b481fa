"""The view model of the editor: one page of the table, and the notes under it."""

from functools import partial

from knnviz.messages import Message, render_messages, translate
from knnviz.scene.actions import DatasetOption, SetDatasetOption
from knnviz.scene.editing import get_next_column_id
from knnviz.scene.question import get_withheld_row_number
from knnviz.scene.scene import Scene
from knnviz.session.controls import ToggleControl, build_toggle
from knnviz.session.view_models import TableColumn, TablePage, UnlabelledRow, get_column_roles
from knnviz.session.view_state import ViewState
from knnviz.tables.column import Column
from knnviz.tables.dataset import Dataset
from knnviz.tables.dataset_notes import describe_dataset
from knnviz.tables.ordinal import list_level_candidates

_MAX_PAGE_ROWS = 100
_MAX_PAGE_CELLS = 2_000
_PAGE_COLUMN_COUNT = 100
_MAX_UNLABELLED_ROWS = 200
_WITHHELD_LABEL = "?"


def build_table_page(scene: Scene, view_state: ViewState) -> TablePage:
    """Build the page that contains the row and column indices of `view_state`, clamped."""
    table, dataset, criteria = scene.table, scene.find_dataset(), view_state.row_criteria
    columns = _select_page(view_state.first_column_index, _PAGE_COLUMN_COUNT, len(table.columns))
    page_size = min(_MAX_PAGE_ROWS, _MAX_PAGE_CELLS // len(table.columns[columns]))
    shown_numbers = view_state.list_row_numbers(table)
    rows = _select_page(view_state.first_row_index, page_size, len(shown_numbers))
    row_indices = table.row_numbers.searchsorted(shown_numbers[rows])
    roles = get_column_roles(scene.roles)
    row_numbers, withheld_number = shown_numbers[rows].tolist(), get_withheld_row_number(scene)

    def list_cells(column: Column) -> list[str]:
        cells = column.cells[row_indices].to_list()
        if column.name == scene.roles.label and withheld_number in row_numbers:
            cells[row_numbers.index(withheld_number)] = _WITHHELD_LABEL
        return cells

    # A note may name a row together with its label, or count the rows of a class.
    has_notes = withheld_number is None
    return TablePage(
        id=scene.origin.id,
        columns=[
            TableColumn(
                id=column_id,
                name=column.name,
                kind=column.schema.display_kind,
                role=roles.get(column.name, "other"),
                cells=list_cells(column),
                levels=list_level_candidates(column),
            )
            for column_id, column in zip(
                table.column_ids[columns], table.columns[columns], strict=True
            )
        ],
        first_column_index=columns.start,
        column_count=len(table.columns),
        row_numbers=row_numbers,
        first_index=rows.start,
        page_size=page_size,
        row_count=len(shown_numbers),
        total_row_count=len(table),
        sort_column_id=criteria.sort_column_id,
        is_descending=criteria.is_descending,
        search_text=criteria.search_text,
        next_column_id=get_next_column_id(scene),
        next_row_number=scene.next_row_number,
        notes=render_messages(_collect_notes(scene, dataset)) if dataset and has_notes else [],
        toggles=_build_toggles(dataset) if dataset else [],
        unlabelled_rows=_list_unlabelled_rows(dataset) if dataset else [],
    )


def _select_page(index: int, page_size: int, item_count: int) -> slice:
    start = max(min(index, item_count - 1), 0) // page_size * page_size
    # The last page may be up to twice as long, so that appended items stay visible.
    return slice(start, start + page_size if item_count > start + 2 * page_size else None)


def _collect_notes(scene: Scene, dataset: Dataset) -> list[Message]:
    notes = describe_dataset(dataset)
    if len(dataset.classes) == 1:
        notes.append(
            Message(
                "editor_single_class",
                "There is only one class, so it wins everywhere. Type a second into the table.",
            )
        )
    if edit_count := sum(len(layout.edits) for layout in scene.stashed_layouts.values()):
        notes.append(
            Message(
                "edits_stashed",
                "Kept for when you go back to another sheet or reading: {edit_count:count edit}.",
                edit_count=edit_count,
            )
        )
    return notes


def _build_toggles(dataset: Dataset) -> list[ToggleControl]:
    labels: dict[DatasetOption, str] = {}
    if len(dataset.incomplete_indices) or len(dataset.partial_indices):
        labels["fill"] = translate("Fill gaps with the median or commonest value")
    if dataset.merged_spellings:
        labels["merge"] = translate("Count different spellings as one")
    return [
        build_toggle(label, getattr(dataset.roles, option), partial(SetDatasetOption, option))
        for option, label in labels.items()
    ]


def _list_unlabelled_rows(dataset: Dataset) -> list[UnlabelledRow]:
    return [
        UnlabelledRow(int(dataset.table.row_numbers[index]), str(dataset.describe_row(index)))
        for index in dataset.unlabelled_indices[:_MAX_UNLABELLED_ROWS].tolist()
    ]
