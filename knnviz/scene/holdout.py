"""A scene's test set: the rows of its test file, or the fold of its split that is held out."""

import threading
from collections.abc import Mapping, Sequence
from copy import replace
from weakref import WeakKeyDictionary

import numpy as np

from knnviz.analysis.holdout import assign_folds, build_split_holdout
from knnviz.analysis.predictor import Predictor
from knnviz.analysis.second_file import QueryRows, read_query_rows
from knnviz.arrays import IntArray
from knnviz.errors import InputError
from knnviz.messages import Message
from knnviz.scene.scene import HoldoutFile, Origin, Scene
from knnviz.tables.cells import Cells
from knnviz.tables.column import Column
from knnviz.tables.dataset import Dataset
from knnviz.tables.table import Table

# An entry lasts while a scene refers to both the file and the dataset that it was parsed for.
_PARSED_ROWS = WeakKeyDictionary[
    HoldoutFile | Origin, WeakKeyDictionary[Dataset, QueryRows | Message]
]()
_PARSED_ROWS_LOCK = threading.Lock()


def read_test_rows(scene: Scene) -> QueryRows | None:
    """Return the rows of the test file, or None if the scene is tested on its split.

    Raises `InputError` if the file is unavailable or does not match the table.
    """
    if not scene.has_test_file:
        return None
    dataset = scene.get_dataset()
    with _PARSED_ROWS_LOCK:
        entries = _PARSED_ROWS.setdefault(scene.test_file or scene.origin, WeakKeyDictionary())
    if dataset not in entries:
        try:
            entries[dataset] = _parse_test_rows(scene, dataset)
        except InputError as error:
            entries[dataset] = error.message
    if isinstance(rows := entries[dataset], Message):
        raise InputError.from_message(rows)
    return rows


def find_shared_test_rows(scene: Scene) -> QueryRows | None:
    """Return the rows of a test file if they are shown, and so belong in a link or a project."""
    try:
        return read_test_rows(scene) if scene.shows_test_rows else None
    except InputError:
        return None


def format_test_cells(scene: Scene) -> dict[str, list[str]]:
    """Return the label and the features of `find_shared_test_rows`, as text by column name."""
    rows = find_shared_test_rows(scene)
    return format_cells(scene.table, rows, np.arange(len(rows.table))) if rows else {}


def format_cells(table: Table, rows: QueryRows, indices: IntArray) -> dict[str, list[str]]:
    """Return the cells of `rows` at `indices`, in the notation of the columns of `table`."""
    is_malformed = np.isin(indices, list(rows.row_errors))
    cells = {}
    for name, column in rows.matched_columns.items():
        schema, texts = table[name].schema, column.cells[indices].to_list()
        if schema.kind == "number" and schema != column.schema:
            values = column.numbers[indices].tolist()
            texts = ["" if np.isnan(value) else schema.format_number(value) for value in values]
        cells[name] = ["" if skip else text for text, skip in zip(texts, is_malformed, strict=True)]
    return cells


def format_fill_values(dataset: Dataset, names: Sequence[str]) -> dict[str, str]:
    """Return the text that fills a missing value of each of the features `names`."""
    texts = dataset.format_query(np.array([feature.fill_value for feature in dataset.features]))
    return {name: texts[name] for name in names}


def find_query_voter(scene: Scene, dataset: Dataset) -> int | None:
    """Return the index of the query's row among the voters of `dataset`, if it is one."""
    row_index = scene.query_row_index
    return None if row_index is None else dataset.find_voter(row_index)


def find_voting_dataset(scene: Scene) -> Dataset | None:
    """Return the rows that vote in the explorer. `Results` caches this; here it is recomputed."""
    dataset = scene.find_dataset()
    if dataset is None or not scene.shows_split:
        return dataset
    try:
        predictor = Predictor(dataset, scene.hyperparameters)
        fold_index = with_query_fold(scene).test_fold
        return build_split_holdout(predictor, scene.split, scene.seed, fold_index).predictor.dataset
    except InputError:
        return dataset


def with_query_fold(scene: Scene) -> Scene:
    """Store the fold of the query's row, so that it stays held out when the query moves away."""
    dataset = scene.find_dataset() if scene.shows_folds else None
    if dataset is None or (voter := find_query_voter(scene, dataset)) is None:
        return scene
    predictor = Predictor(dataset, scene.hyperparameters)
    return replace(scene, test_fold=int(assign_folds(predictor, scene.split, scene.seed)[voter]))


def _parse_test_rows(scene: Scene, dataset: Dataset) -> QueryRows:
    if (file := scene.test_file) is None:
        return _parse_saved_cells(scene, scene.origin.saved_test_cells)
    if isinstance(file.content, Message):
        raise InputError.from_message(file.content)
    options = file.source.options, scene.origin.source.options
    return read_query_rows(file.content, dataset, *options, labelled=True)


def _parse_saved_cells(scene: Scene, cells: Mapping[str, Sequence[str]]) -> QueryRows:
    """`cells` has the column names of `scene.origin`, which the user may have renamed since."""
    original_table, table = scene.origin.table, scene.table
    original_names = dict(zip(original_table.column_ids, original_table.names, strict=True))
    columns = {}
    for name in (*scene.roles.features, scene.roles.label):
        original_name = original_names.get(table.get_column_id(name))
        if original_name is None or original_name not in cells:
            raise InputError(
                "saved_test_rows_missing_column",
                "The saved test rows lack the column {name:quoted}.",
                name=name,
            )
        columns[name] = Column(name, Cells.from_texts(cells[original_name]), table[name].schema)
    if len({len(column.cells) for column in columns.values()}) > 1:
        raise InputError(
            "saved_test_rows_damaged", "The columns of the saved test rows differ in length."
        )
    return QueryRows(Table.from_columns(list(columns.values())), columns)
