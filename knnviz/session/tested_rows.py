"""The view model of an evaluation: its confusion matrix and a list of its rows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from knnviz.analysis.evaluation import Evaluation
from knnviz.arrays import IntArray
from knnviz.explanation.evaluation import build_evaluation_section
from knnviz.explanation.tested_rows import get_tie_labels
from knnviz.figures.encoding import encode_thumbnails
from knnviz.formatting import format_number
from knnviz.messages import translate
from knnviz.scene.actions import SetQueryTestRow, TestRowFilter
from knnviz.scene.holdout import read_test_rows
from knnviz.session.results import Results
from knnviz.session.session import Session
from knnviz.session.view_models import TestedRows

_PAGE_SIZE = 60


def build_tested_rows(
    session: Session, results: Results, evaluation: Evaluation, k: int
) -> TestedRows:
    dataset, pixels, classes = results.dataset, results.pixels, evaluation.classes
    row_filter, matching_indices = _filter_rows(evaluation, k, session.test_row_filter)
    listed_indices = matching_indices[: session.test_page_count * _PAGE_SIZE]
    positions = evaluation.positions[listed_indices]
    row_numbers = evaluation.table.row_numbers[positions].tolist()
    if evaluation.split:
        names = dataset.get_row_names(positions)
        images = pixels.get_row_images(positions) if pixels else None
    else:
        names = [translate("row {number}", number=number) for number in row_numbers]
        images = None
        if pixels and (query_rows := read_test_rows(results.scene)):
            queries = results.cache.get_or_compute(
                "test_queries", query_rows, lambda: query_rows.encode_queries(dataset)
            )
            images = pixels.get_query_images(dataset.roles.features, queries[positions])

    def format_labels(labels: NDArray[Any]) -> list[str]:
        values = labels[listed_indices].tolist()
        return [classes[value] if classes else format_number(value) for value in values]

    tie_labels = get_tie_labels(evaluation, k)
    return TestedRows(
        matrix=[list(row) for row in build_evaluation_section(evaluation, k).table],
        row_filter=row_filter,
        page_count=session.test_page_count,
        row_count=len(matching_indices),
        names=names,
        query_actions=[SetQueryTestRow(row_number) for row_number in row_numbers],
        targets=format_labels(evaluation.targets),
        predictions=format_labels(evaluation.predictions[k - 1]),
        ties=[tie_labels[index] for index in listed_indices.tolist()],
        images=None if images is None else encode_thumbnails(images),
    )


def _filter_rows(
    evaluation: Evaluation, k: int, row_filter: TestRowFilter
) -> tuple[TestRowFilter, IntArray]:
    """Return the filter in effect, and the indices of the tested rows that match it.

    Regression always lists all rows. A matrix cell that no longer exists lists the misclassified.
    """
    targets, predictions = evaluation.targets, evaluation.predictions[k - 1]
    if not evaluation.classes or row_filter == "all":
        return "all", np.arange(len(predictions))
    if isinstance(row_filter, tuple) and max(row_filter) < len(evaluation.classes):
        target, prediction = row_filter
        return row_filter, np.flatnonzero((targets == target) & (predictions == prediction))
    return "misclassified", np.flatnonzero(predictions != targets)
