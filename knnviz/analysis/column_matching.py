"""Matching of a second file's columns to the training table's, by name or by position."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace

import numpy as np

from knnviz.errors import InputError
from knnviz.messages import Message
from knnviz.tables.dataset import Dataset
from knnviz.tables.grid import HEAD_ROW_COUNT, Grid, Row
from knnviz.tables.inference.declarations import parse_name_prefixes
from knnviz.tables.inference.layout import find_layout
from knnviz.tables.io.formats import iter_grids
from knnviz.tables.numbers import is_missing_token, is_number
from knnviz.tables.options import ReadOptions
from knnviz.tables.spellings import DEFAULT_COLUMN_NAME, make_unique_names, normalize_spelling


@dataclass(frozen=True)
class ColumnMatch:
    """Where the data of a grid starts, and which of its columns has each required name."""

    grid: Grid
    header: Row  # one name for each column; empty strings if the file has no header
    start: int
    column_indices: dict[str, int]
    notes: Sequence[Message] = ()


def match_columns(
    data: bytes, dataset: Dataset, names: list[str], options: ReadOptions
) -> ColumnMatch:
    """Use the first sheet with a header that has `names`, or else the first that is not empty."""
    # A file of one column has no separator to detect, and its cells may have spaces or commas.
    if len(names) == 1 and not options.separator and options.header is not False:
        with (
            suppress(InputError),
            closing(iter_grids(data, replace(options, separator="tab"))) as grids,
        ):
            grid = next(grids)
            if grid.filled_widths.max() == 1 and (match := _find_header(grid, names)):
                return match
    first_grid = None
    with closing(iter_grids(data, options)) as grids:
        for grid in grids:
            if options.header is not False and (match := _find_header(grid, names)):
                return match
            if first_grid is None and grid.filled_widths.any():
                first_grid = grid
    if first_grid is None:
        raise InputError("second_file_empty", "The second file is empty.")
    return _match_by_position(first_grid, dataset, names, options.header)


def _find_header(grid: Grid, names: list[str]) -> ColumnMatch | None:
    indices = np.flatnonzero(grid.filled_widths)[:HEAD_ROW_COUNT].tolist()
    keys = set(map(normalize_spelling, names))
    for count, index in enumerate(indices):
        if grid.filled_widths[index] < len(names):
            continue
        row = grid.get_row(index)
        header, _ = parse_name_prefixes([row[0].removeprefix("# "), *row[1:]])
        # A header with all of `names` has one of them before its last `len(names) - 1` cells.
        if keys.isdisjoint(map(normalize_spelling, header[: len(header) - len(names) + 1])):
            continue
        # R omits the name of the column of row names. Any other extra cell is an error.
        body = [grid.get_row(index) for index in indices[count + 1 : count + 21]]
        has_extra_cell = all(len(cells) == len(header) + 1 and cells[-1] for cells in body)
        if len(body) > 1 and has_extra_cell and len({cells[0] for cells in body}) == len(body):
            header = ["", *header]
        if len(column_indices := _match_by_name(header, names)) == len(names):
            texts = [" ".join(filter(None, grid.get_row(index))) for index in indices[:count]]
            note = Message(
                "second_file_preamble_skipped",
                "Skipped above the second file's header: {texts:quoted_list 3}.",
                texts=texts,
            )
            return ColumnMatch(grid, header, index + 1, column_indices, [note] if texts else [])
    # The training table's own layout inference also joins a header of two rows.
    with suppress(InputError):
        layout = find_layout(grid, None)
        if len(column_indices := _match_by_name(layout.header or [], names)) == len(names):
            start = int(layout.data_indices[0]) if len(layout.data_indices) else len(grid)
            return ColumnMatch(grid, layout.header or [], start, column_indices, layout.notes)
    return None


def _match_by_name(header: Row, names: list[str]) -> dict[str, int]:
    """Return the index in `header` of each of `names` that it has, exactly or in one spelling."""
    indices = {name: index for index, name in enumerate(make_unique_names(header)) if header[index]}
    keys = list(map(normalize_spelling, indices))
    key_counts = Counter(keys)
    indices_by_key = {
        key: index
        for key, index in zip(keys, indices.values(), strict=True)
        if key_counts[key] == 1
    }
    matches = {
        name: indices.get(name, indices_by_key.get(normalize_spelling(name))) for name in names
    }
    return {name: index for name, index in matches.items() if index is not None}


def _match_by_position(
    grid: Grid, dataset: Dataset, names: list[str], has_header: bool | None
) -> ColumnMatch:
    start = int(np.flatnonzero(grid.filled_widths)[0])
    head = slice(start, start + HEAD_ROW_COUNT)
    modal_width = int(np.bincount(grid.row_widths[head][grid.filled_widths[head] > 0]).argmax())
    width = min(modal_width, int(grid.filled_widths.max()))
    first_row = (grid.get_row(start) + [""] * width)[:width]
    layout = _find_column_order(dataset, names, width)
    if has_header or (has_header is None and not _is_data_row(first_row, layout, dataset)):
        if not all(map(DEFAULT_COLUMN_NAME.fullmatch, dataset.table.names)):
            matched_names = _match_by_name(first_row, names)
            raise InputError(
                "second_file_missing_columns",
                "The second file lacks {missing_names:quoted_list 12}. Its first row has "
                "{header:quoted_list 12}. If that row is data, say that the file has no header.",
                missing_names=[name for name in names if name not in matched_names],
                header=first_row,
            )
        if not has_header:
            raise InputError(
                "second_file_ambiguous_header",
                "The second file starts with {first_row:quoted_list}, but the table has no header "
                "to match that to. Specify whether the row is a header or data; the columns are "
                "then matched by position.",
                first_row=first_row,
            )
    if not layout:
        raise InputError(
            "second_file_column_count_mismatch",
            "Without a header, columns are matched by position, but the second file's "
            "{column_count:count column} cannot be matched to the table's. Add a header that names "
            "{names:quoted_list 12}.",
            column_count=width,
            names=names,
        )
    note = Message(
        "second_file_matched_by_position",
        "The second file's columns were matched by position, as {names:quoted_list 12}.",
        names=list(layout),
    )
    header = first_row if has_header else [""] * width
    column_indices = {name: layout[name] for name in names}
    return ColumnMatch(grid, header, start + bool(has_header), column_indices, [note])


def _find_column_order(dataset: Dataset, names: list[str], width: int) -> dict[str, int]:
    """Return the index of each column of a headerless file, or {} if no order has `width`."""
    all_names, required_names = dataset.table.names, set(names)
    for order in (
        all_names,
        [name for name in all_names if name != dataset.roles.label],
        [name for name in all_names if name in required_names],
    ):
        if len(order) == width and required_names <= set(order):
            return {name: index for index, name in enumerate(order)}
    return {}


def _is_data_row(row: Row, layout: Mapping[str, int], dataset: Dataset) -> bool:
    """Whether `row` names no feature, and either has a valid feature value or is empty."""
    if _match_by_name(row, list(dataset.roles.features)):
        return False
    if not layout:
        return any(map(is_number, row))
    texts = [row[layout[feature.name]] for feature in dataset.features]
    for feature, text in zip(dataset.features, texts, strict=True):
        with suppress(InputError):
            if dataset.parse_value(feature, text) >= 0 or not feature.is_categorical:
                return True
    return all(is_missing_token(text, among_numbers=True) for text in texts)
