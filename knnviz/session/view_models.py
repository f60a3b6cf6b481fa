"""The view models outside the plot. Their TypeScript types are generated from these."""

from typing import Literal

from msgspec import field

from knnviz.figures.view_models import ViewModel
from knnviz.scene.actions import Action, TestRowFilter
from knnviz.session.controls import Control, SelectControl, ToggleControl
from knnviz.tables.roles import Roles

type ColumnRole = Literal["label", "feature", "other"]


def get_column_roles(roles: Roles) -> dict[str, ColumnRole]:
    """Return the role of the label and each feature, by name. Any other column's is "other"."""
    return {**dict.fromkeys(roles.features, "feature"), roles.label: "label"}


class FileReference(ViewModel):
    key: str  # the SHA-256 of the contents
    name: str


class Headline(ViewModel):
    """The question above the plot: `prefix`, the select of the label, and `suffix`."""

    prefix: str
    label_select: SelectControl
    suffix: str


class SummaryItem(ViewModel):
    """A sentence of the import summary, and the controls beside it."""

    tone: Literal["plain", "question", "warning"]
    text: str
    controls: list[Control]
    is_correctable: bool = False  # reports a guess that a read option overrides


class PreviewColumn(ViewModel):
    name: str
    role: ColumnRole
    kind_select: SelectControl | None  # null if the table is not open
    unit: str
    cells: list[str]


class ReadDetails(ViewModel):
    """How a file was read, the controls that correct that, and its first rows."""

    description: str
    controls: list[Control]
    preview: list[PreviewColumn]  # empty if the file could not be read
    omitted_column_count: int


class ImportSummary(ViewModel):
    """How the open file was interpreted, and the alternatives."""

    id: str  # a dismissed summary reopens when this changes
    overview: str  # the size, the label and the features
    items: list[SummaryItem]
    details: ReadDetails
    sheet_select: SelectControl | None  # for the top bar; null unless there are several sheets


class Rejection(ViewModel):
    """The corrections for the file that failed to open. They never act on the open file."""

    label_select: SelectControl | None  # null if no other label would make the table usable
    details: ReadDetails


class Shortcut(ViewModel):
    """A button that switches to another plot of the same table."""

    title: str
    action: Action


class WorkSummary(ViewModel):
    """What the browser needs to know about the opaque work that it stores."""

    title: str  # of the open table
    has_user_work: bool  # on the open table; false for a sample, lesson or link as it opened
    file_keys: list[str]  # every file that the scene, the history or a second file needs


class Working(ViewModel):
    k: int
    html: str


class TableColumn(ViewModel):
    id: int
    name: str
    kind: str
    role: ColumnRole
    cells: list[str]
    # The values to arrange in an order; empty if there are too many.
    levels: list[str] = field(default_factory=list)


class UnlabelledRow(ViewModel):
    row_number: int
    name: str


class TablePage(ViewModel):
    """The rows that the editor shows, and the notes under them."""

    id: str  # the `table_id` for edits
    columns: list[TableColumn]
    first_column_index: int
    column_count: int  # of the whole table
    row_numbers: list[int]
    first_index: int
    page_size: int
    row_count: int  # of the rows that match `search_text`
    total_row_count: int
    sort_column_id: int | None
    is_descending: bool
    search_text: str
    next_column_id: int
    next_row_number: int
    notes: list[str]
    toggles: list[ToggleControl]
    unlabelled_rows: list[UnlabelledRow]


class TestedRows(ViewModel):
    """An evaluation's confusion matrix, and the rows that match `row_filter`."""

    matrix: list[list[str]]  # the first row is the heading; empty for regression
    row_filter: TestRowFilter
    page_count: int
    row_count: int  # all matching rows, listed or not
    # Parallel arrays with one item per listed row:
    names: list[str]
    query_actions: list[Action]  # each makes its row the query
    targets: list[str]
    predictions: list[str]
    ties: list[str]
    images: list[str] | None  # data URLs, if the rows are images


class TabIdentity(ViewModel):
    """The state "tab" of the explorer's component, which tells Streamlit whose session to show."""

    id: str  # as in `Hello.tab`
    connection_id: str  # differs for each socket


class RenderedState(ViewModel):
    """The session state that Streamlit's widgets last rendered."""

    connection_id: str
    revision: int | None  # null if no widget is open, so that none can be out of date


class MountData(ViewModel, omit_defaults=True):
    """What Streamlit passes to the script of a mounted component."""

    name: str
    version: str  # of the assets
    rendered: RenderedState | None = None  # for "explorer"
    label: str | None = None  # for a second file's chooser
    tested: TestedRows | None = None  # for "tested"
    site_url: str | None = None  # for "explorer"
