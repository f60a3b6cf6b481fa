"""Batch prediction: a prediction, or the reason for none, for every row of a second file."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knnviz.analysis.batch_reasons import describe_row_reasons
from knnviz.analysis.predictor import Predictor
from knnviz.analysis.second_file import QueryRows
from knnviz.arrays import BoolArray, FloatArray, IntArray
from knnviz.formatting import format_cell_number, join_sentences, truncate_text
from knnviz.i18n import mark_translatable
from knnviz.knn.model import FittedKNN
from knnviz.knn.vote import find_top_classes
from knnviz.messages import translate, use_plain_text
from knnviz.progress import ProgressCallback
from knnviz.tables.cells import Cells
from knnviz.tables.column import Column
from knnviz.tables.dataset import Dataset
from knnviz.tables.schema import ColumnSchema
from knnviz.tables.spellings import make_unique_names
from knnviz.tables.table import Table

# Vote shares are stored as fixed-point integers with four decimals.
_SHARE_SCALE = 10_000
# The most characters that an Excel cell holds. The names of 10,000 features can exceed that.
_MAX_FEATURE_LIST_LENGTH = 32_767
# By whether the task is classification, and whether any row has no prediction.
_SUMMARIES = {
    (True, False): mark_translatable("Classified {count:count row}."),
    (True, True): mark_translatable(
        "Classified {count:count row}; {failed_count:,} could not be, and each says why."
    ),
    (False, False): mark_translatable("Predicted {count:count row}."),
    (False, True): mark_translatable(
        "Predicted {count:count row}; {failed_count:,} could not be, and each says why."
    ),
}
_FILL_ADVICE = "; for an answer, use Fill gaps (--fill) or Gower distance"


@dataclass(frozen=True, eq=False)
class BatchPredictions:
    """The result of one neighbour search, from which the output for any of `k_values` is built."""

    predictor: Predictor
    query_rows: QueryRows
    is_usable: BoolArray  # (rows,)
    is_fillable: BoolArray  # (rows,): not usable, only because some of its values are missing
    reasons: Cells  # (rows,)
    k_values: range
    values: NDArray[Any]  # (k_values, 1, usable rows) of means, or the result of `_count_votes`


@dataclass(frozen=True, eq=False)
class BatchResult:
    input_table: Table
    # Keyed by default name. A column's own name differs if `input_table` already has that name.
    output_columns: dict[str, Column]
    failed_count: int  # rows without a prediction
    warning_count: int  # rows predicted from a filled value or an unseen category
    fillable_count: int  # rows without a prediction that filling or Gower distance would give one

    @property
    def columns(self) -> list[Column]:
        return [*self.input_table.columns, *self.output_columns.values()]

    @property
    def summary(self) -> str:
        counts = {
            "count": len(self.input_table) - self.failed_count,
            "failed_count": self.failed_count,
        }
        sentences = [
            translate(_SUMMARIES["tie" in self.output_columns, bool(self.failed_count)], **counts)
        ]
        if self.warning_count:
            sentences.append(
                translate(
                    "See the reason for {count:count row} with a gap or a new value.",
                    count=self.warning_count,
                )
            )
        if self.fillable_count:
            sentences.append(
                translate(
                    "To get an answer for {count:count row} with a missing value, turn on Fill "
                    "gaps (--fill) or choose Gower distance (--metric gower).",
                    count=self.fillable_count,
                )
            )
        return join_sentences(sentences)


def predict_rows(
    predictor: Predictor,
    query_rows: QueryRows,
    k_values: range,
    progress: ProgressCallback | None = None,
) -> BatchPredictions:
    model, queries = predictor.model, query_rows.encode_queries(predictor.dataset)
    is_usable = model.metric.can_measure(queries)
    if model.hyperparameters.is_regression:
        values = model.predict_by_k(queries[is_usable], k_values, progress=progress)[:, np.newaxis]
    else:
        values = _count_votes(model, queries[is_usable], k_values, progress)
    is_fillable = _find_fillable_rows(predictor.dataset, queries, is_usable)
    with use_plain_text():  # the cells of a download are the same in every language
        reasons = _build_reasons(predictor.dataset, query_rows, is_usable, is_fillable)
    return BatchPredictions(
        predictor, query_rows, is_usable, is_fillable, reasons, k_values, values
    )


def build_batch_result(predictions: BatchPredictions, k: int) -> BatchResult:
    """Return the input columns and the output columns for `k`, one of `predictions.k_values`."""
    dataset, table = predictions.predictor.dataset, predictions.query_rows.table
    is_usable, values = predictions.is_usable, predictions.values[predictions.k_values.index(k)]
    decimal = table.decimal

    def build_text_cells(texts: Sequence[str], codes: FloatArray | IntArray) -> Cells:
        """Return `texts[code]` for each usable row, and an empty cell for the others."""
        text_indices = np.full(len(is_usable), len(texts))
        text_indices[is_usable] = codes
        return Cells.from_texts([*texts, ""])[text_indices]

    def build_number_cells(numbers: FloatArray) -> Cells:
        unique_numbers, codes = np.unique(numbers, return_inverse=True)
        texts = [format_cell_number(number, decimal) for number in unique_numbers.tolist()]
        return build_text_cells(texts, codes)

    if dataset.classes:
        class_codes, vote_shares, is_tied = values
        cells = {
            "prediction": build_text_cells(dataset.classes, class_codes),
            "vote_share": build_number_cells(vote_shares / _SHARE_SCALE),
            "tie": build_text_cells(["no", "yes"], is_tied),
        }
    else:
        cells = {"prediction": build_number_cells(values[0])}
    cells["reason"] = predictions.reasons
    feature_list = truncate_text("; ".join(dataset.roles.features), _MAX_FEATURE_LIST_LENGTH)
    cells["features_used"] = Cells.from_texts([feature_list])[np.zeros(len(is_usable), np.intp)]
    names = make_unique_names([*table.names, *cells])[-len(cells) :]
    number_name = "vote_share" if dataset.classes else "prediction"
    schemas = {
        name: ColumnSchema("number" if name == number_name else "text", decimal) for name in cells
    }
    return BatchResult(
        input_table=table,
        output_columns={
            default_name: Column(name, cells[default_name], schemas[default_name])
            for default_name, name in zip(cells, names, strict=True)
        },
        failed_count=int((~is_usable).sum()),
        warning_count=int((predictions.reasons.is_filled & is_usable).sum()),
        fillable_count=int(predictions.is_fillable.sum()),
    )


def _count_votes(
    model: FittedKNN, queries: FloatArray, k_values: range, progress: ProgressCallback | None
) -> IntArray:
    """Return (k_values, 3, queries): the winning class, its vote share, and whether it is tied."""
    min_k, k_count = k_values[0], len(k_values)

    def summarize_totals(totals: FloatArray) -> IntArray:
        winners = model.aggregator.choose_predictions(totals, min_k)
        totals = totals[min_k - 1 :]
        vote_shares = np.rint(totals.max(axis=1) / totals.sum(axis=1) * _SHARE_SCALE)
        is_tied = find_top_classes(totals).sum(axis=1) > 1
        summary = np.stack([winners, vote_shares, is_tied], axis=1).astype(np.int16)
        return summary.reshape(3 * k_count, totals.shape[2])

    summaries = model.map_vote_totals(queries, k_values[-1], summarize_totals, progress=progress)
    return summaries.reshape(k_count, 3, len(queries))


def _find_fillable_rows(dataset: Dataset, queries: FloatArray, is_usable: BoolArray) -> BoolArray:
    """A row without any value, as a malformed row is encoded, can never be predicted."""
    is_missing = np.isnan(queries)
    is_partial = is_missing.any(axis=1) & ~is_missing.all(axis=1)
    is_remedy_unused = not (dataset.roles.fill or dataset.allows_missing)
    return np.asarray(is_partial & ~is_usable & is_remedy_unused)


def _build_reasons(
    dataset: Dataset, query_rows: QueryRows, is_usable: BoolArray, is_fillable: BoolArray
) -> Cells:
    """Return the `reason` column: each row's missing, invalid or unseen values, if any."""
    reasons_by_row = describe_row_reasons(dataset, query_rows, is_usable)
    texts = [
        reason + (_FILL_ADVICE if is_fillable[index] else "")
        for index, reason in reasons_by_row.items()
    ]
    text_indices = np.full(len(query_rows.table), len(texts))
    text_indices[list(reasons_by_row)] = np.arange(len(texts))
    return Cells.from_texts([*texts, ""])[text_indices]
