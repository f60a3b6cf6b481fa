"""The "Classify a file" panel."""

from functools import partial

import streamlit as st

from knnviz.analysis.batch import BatchResult
from knnviz.analysis.batch_reasons import describe_row_reasons
from knnviz.analysis.second_file import QueryRows
from knnviz.explanation.method import describe_method
from knnviz.explanation.sections import Section
from knnviz.formatting import truncate_text
from knnviz.i18n import mark_translatable
from knnviz.messages import translate
from knnviz.scene.actions import SetDatasetOption
from knnviz.session import reports
from knnviz.session.results import Results
from knnviz.session.session import Session
from knnviz.tables.dataset import Dataset
from knnviz.tables.spellings import make_unique_names
from knnviz.ui.mounts import mount_component
from knnviz.ui.second_file import show_second_file
from knnviz.ui.widgets import (
    show_control,
    show_input_errors,
    show_progress_bar,
    show_sections,
    show_text,
)

_PREVIEW_ROW_COUNT = 100
_PREVIEW_COLUMN_COUNT = 30
_MAX_CELL_LENGTH = 200
_OUTPUT_TITLES = {
    "prediction": mark_translatable("prediction"),
    "vote_share": mark_translatable("vote share"),
    "tie": mark_translatable("tie"),
    "reason": mark_translatable("reason"),
}


def show_classify_file(session: Session, results: Results) -> None:
    show_second_file(session, "predict", translate("Choose the rows to classify"))
    show_text(f"k = {results.k}; {describe_method(results.predictor, max_features=30)}")
    if "predict" in session.second_files:
        with show_input_errors():
            _show_batch_result(session, results)


def _show_batch_result(session: Session, results: Results) -> None:
    with show_progress_bar(translate("Classifying")) as progress:
        batch = reports.get_batch_result(session, results, progress)
    show_text(batch.summary, tone="plain")
    query_rows = reports.get_batch_rows(session, results)
    show_text(*query_rows.notes, tone="note")
    fills_missing = results.scene.roles.fill
    if batch.fillable_count or fills_missing:
        label = translate("Fill gaps, here and in the table")
        show_control(st.toggle, label, fills_missing, partial(SetDatasetOption, "fill"))
    mount_component("predictions")
    _show_preview(batch, _build_output_preview(batch, results.dataset, query_rows))


def _build_output_preview(
    batch: BatchResult, dataset: Dataset, query_rows: QueryRows
) -> list[list[str]]:
    """Return each output column's title and first cells. Unlike the download, it is translated."""
    cells = {
        name: column.cells[:_PREVIEW_ROW_COUNT] for name, column in batch.output_columns.items()
    }
    texts = {name: cells[name].to_list() for name in _OUTPUT_TITLES if name in cells}
    if "tie" in texts:
        tie_titles = {"yes": translate("yes"), "no": translate("no"), "": ""}
        texts["tie"] = [tie_titles[text] for text in texts["tie"]]
    if batch.failed_count or batch.warning_count:
        reasons = describe_row_reasons(dataset, query_rows, cells["prediction"].is_filled)
        texts["reason"] = [reasons.get(index, "") for index in range(len(cells["reason"]))]
    else:
        del texts["reason"]
    titles = [translate(_OUTPUT_TITLES[name]) for name in texts]
    titles = make_unique_names([*batch.input_table.names, *titles])[-len(titles) :]
    return [[title, *column] for title, column in zip(titles, texts.values(), strict=True)]


def _show_preview(batch: BatchResult, output_columns: list[list[str]]) -> None:
    """This is HTML, as `st.dataframe` has a download button that saves only the shown rows."""
    row_count, input_columns = len(batch.input_table), batch.input_table.columns
    # The predictions come first, as a wide file would push them off the screen.
    columns = output_columns + [
        [column.name, *column.cells[:_PREVIEW_ROW_COUNT].to_list()]
        for column in input_columns[:_PREVIEW_COLUMN_COUNT]
    ]
    rows = [
        [truncate_text(text, _MAX_CELL_LENGTH) for text in row]
        for row in zip(*columns, strict=True)
    ]
    if row_count > _PREVIEW_ROW_COUNT:
        note = translate(
            "The first {shown_count} rows are shown. The download has all {count:,}.",
            shown_count=_PREVIEW_ROW_COUNT,
            count=row_count,
        )
        show_text(note)
    if len(input_columns) > _PREVIEW_COLUMN_COUNT:
        note = translate(
            "The first {shown_count} columns are shown. The download has all {count:,}.",
            shown_count=_PREVIEW_COLUMN_COUNT,
            count=len(input_columns),
        )
        show_text(note)
    with st.container(key="preview"):
        show_sections([Section("", table=rows)], translate("The rows with their predictions"))
