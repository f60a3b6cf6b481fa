"""A second file's rows, parsed with the schema of the training table."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import cast

import numpy as np

from knnviz.analysis.column_matching import ColumnMatch, match_columns
from knnviz.arrays import BoolArray, FloatArray, IntArray
from knnviz.errors import InputError
from knnviz.messages import Message
from knnviz.tables.cells import Cells
from knnviz.tables.column import Column
from knnviz.tables.dataset import Dataset, encode_column
from knnviz.tables.inference.number_formats import NumberEvidence, infer_dialect
from knnviz.tables.numbers import AMBIGUOUS_POINT
from knnviz.tables.options import SEPARATORS, DecimalMark, ReadOptions
from knnviz.tables.spellings import make_unique_names
from knnviz.tables.table import Table


@dataclass(frozen=True, eq=False)
class QueryRows:
    """Rows to predict: those of a second file, or those held out of the training table."""

    table: Table
    matched_columns: dict[str, Column]  # keyed by the dataset's column names
    notes: tuple[Message, ...] = ()
    row_errors: Mapping[int, Message] = field(default_factory=dict)  # keyed by row index

    def encode_queries(self, dataset: Dataset) -> FloatArray:
        """Return (rows, features), with NaN for unfilled missing values.

        A row that is malformed, or has an unknown level of an ordinal feature, is all NaN.
        """
        queries = np.column_stack(
            [
                encode_column(feature, self.matched_columns[feature.name])
                for feature in dataset.features
            ]
        )
        if dataset.roles.fill:
            # A row in which every value is missing is not filled.
            should_fill = np.isnan(queries) & ~np.isnan(queries).all(axis=1, keepdims=True)
            fill_values = [feature.fill_value for feature in dataset.features]
            queries = np.where(should_fill, fill_values, queries)
        queries[list(self.row_errors)] = np.nan
        for feature in dataset.features:
            if feature.levels:
                queries[_find_unknown_levels(self.matched_columns[feature.name])] = np.nan
        return queries


def read_query_rows(
    data: bytes,
    dataset: Dataset,
    options: ReadOptions,
    training_options: ReadOptions,
    labelled: bool,
) -> QueryRows:
    """Read a file that has the features of `dataset`, and its label if `labelled`.

    Unlike the training table, it loses no row: one that cannot be used gets a row error.
    """
    names = [*dataset.roles.features, *([dataset.roles.label] if labelled else [])]
    if training_options.encoding and not options.encoding:
        with suppress(UnicodeError):
            data.decode(training_options.encoding)
            options = replace(options, encoding=training_options.encoding)
    match = match_columns(data, dataset, names, replace(options, turn=bool(options.turn)))
    row_indices = _select_rows(match)
    cells, row_errors = _extract_cells(match, row_indices)
    columns = list(map(Column, make_unique_names(match.header), cells, strict=True))
    is_valid = np.ones(len(row_indices), bool)
    is_valid[list(row_errors)] = False
    decimal = cast(DecimalMark | None, options.decimal)
    decimal = decimal or _find_proven_decimal(match, cells, is_valid, dataset)
    for name, index in match.column_indices.items():
        schema = dataset.table[name].schema
        if options.decimal or decimal not in (None, schema.decimal) or match.grid.sheet is not None:
            schema = replace(schema, is_large_integer=False, decimal=decimal or schema.decimal)
        columns[index] = replace(columns[index], schema=schema)
    pairs = zip(columns, match.header, strict=True)
    used_columns = [column for column, name in pairs if name or column.cells.is_filled.any()]
    matched_columns = {name: columns[index] for name, index in match.column_indices.items()}
    notes = [*match.grid.notes, *match.notes]
    for name, column in matched_columns.items():
        if match.grid.sheet is not None and _has_stored_percentages(column, dataset.table[name]):
            texts = column.cells.to_list()
            for index in np.flatnonzero(~np.isnan(column.cells.plain_values)).tolist():
                texts[index] = column.schema.format_number(float(column.numbers[index]) * 100)
            matched_columns[name] = replace(column, cells=Cells.from_texts(texts))
            note = Message(
                "second_file_stored_percentages",
                "In the second file's {name:quoted}, 0.45 was read as 45%, as a sheet stores it.",
                name=name,
            )
            notes.append(note)
    table = Table.from_columns(used_columns or columns)
    table = replace(table, dialect=infer_dialect(match.grid.separator, table.columns))
    rows = QueryRows(table, matched_columns, (), row_errors)
    return replace(rows, notes=(*notes, *_build_range_notes(rows, dataset)))


def _find_unknown_levels(column: Column) -> IntArray:
    """Return the indices of the cells of an ordinal `column` that are neither level nor missing."""
    indices = np.flatnonzero(np.isnan(column.numbers))
    texts, inverse = column.cells[indices].unique
    is_unknown = np.array([not column.schema.is_missing_value(text) for text in texts], bool)
    return indices[is_unknown[inverse]]


def _select_rows(match: ColumnMatch) -> IntArray:
    """Skip empty lines, except between the rows of a single column, where they are empty cells."""
    grid = match.grid
    is_row = (grid.filled_widths > 0) | (grid.row_widths > 1)
    indices = np.flatnonzero(is_row[match.start :]) + match.start
    if not len(indices):
        raise InputError("second_file_no_rows", "The second file has a header but no data rows.")
    return indices if len(match.header) > 1 else np.arange(indices[0], indices[-1] + 1)


def _extract_cells(
    match: ColumnMatch, row_indices: IntArray
) -> tuple[list[Cells], dict[int, Message]]:
    """Return the columns and the row errors. A row's extra cells are joined to its last one."""
    grid, width = match.grid, len(match.header)
    columns, row_errors, last_texts = grid.get_columns(row_indices, width), {}, {}
    separator = SEPARATORS.get(grid.separator or "blanks", grid.separator or "")
    for index in np.flatnonzero(grid.filled_widths[row_indices] > width).tolist():
        row = grid.get_row(row_indices[index])[: grid.filled_widths[row_indices[index]]]
        last_texts[index] = separator.join(row[width - 1 :])
        row_errors[index] = Message(
            "second_file_row_too_wide",
            "the row has {cell_count} cells for {width:count column}",
            cell_count=len(row),
            width=width,
        )
    if last_texts:
        texts = columns[-1].to_list()
        columns[-1] = Cells.from_texts(last_texts.get(i, text) for i, text in enumerate(texts))
    line_numbers = grid.line_numbers[row_indices]
    for index in np.flatnonzero(np.isin(line_numbers, list(grid.row_errors))).tolist():
        row_errors[index] = grid.row_errors[line_numbers[index]]
    return columns, row_errors


def _find_proven_decimal(
    match: ColumnMatch, columns: list[Cells], is_valid: BoolArray, dataset: Dataset
) -> DecimalMark | None:
    """Return the decimal mark that the file's own numbers prove, which overrides the schema's."""
    proofs = Counter[DecimalMark]()
    for name, index in match.column_indices.items():
        if dataset.table[name].kind == "number":
            evidence = NumberEvidence.from_cells(columns[index][is_valid])
            # A sheet's numbers are always written with a point.
            is_stored = match.grid.sheet is not None and evidence.mark_counts[AMBIGUOUS_POINT]
            if decimal := "point" if is_stored else evidence.proven_decimal:
                proofs[decimal] += 1
    return proofs.most_common(1)[0][0] if proofs else None


def _has_stored_percentages(column: Column, training_column: Column) -> bool:
    """Whether a sheet's bare numbers are closer to the training percentages as fractions."""
    values = column.cells.plain_values[~np.isnan(column.cells.plain_values)]
    if column.schema.unit != "%" or not len(values) or training_column.is_missing.all():
        return False
    training_magnitude = np.nanmean(np.abs(training_column.numbers))
    return bool(np.abs(values).max() <= 5 and 10 * np.abs(values).mean() < training_magnitude)


def _build_range_notes(query_rows: QueryRows, dataset: Dataset) -> list[Message]:
    """Return a note for each feature whose median suggests a different unit."""
    notes = []
    for feature, values in zip(dataset.features, query_rows.encode_queries(dataset).T, strict=True):
        known_values = values[~np.isnan(values)]
        if len(known_values) and feature.is_far_out_of_range(float(np.median(known_values))):
            note = Message(
                "second_file_out_of_range",
                "Check the units: the second file's values are far outside the table's {name}, "
                "which runs from {low} to {high}.",
                name=feature.name,
                **feature.format_range(),
            )
            notes.append(note)
    return notes
