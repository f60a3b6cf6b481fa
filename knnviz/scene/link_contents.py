"""The part of a table that a link carries: only the columns and the rows that the scene uses."""

import re
from copy import replace
from dataclasses import dataclass

import numpy as np

from knnviz.analysis.duplicates import find_original_indices
from knnviz.arrays import IntArray
from knnviz.scene.scene import Scene
from knnviz.tables.cells import Cells
from knnviz.tables.column import Column
from knnviz.tables.inference.traits import has_email_addresses
from knnviz.tables.pixels import find_pixels
from knnviz.tables.table import Table

_IDENTIFIER_DIGITS = re.compile(r"\d(\D?\d){2}")


@dataclass(frozen=True, eq=False)
class LinkContents:
    scene: Scene  # with the reduced table
    omitted_names: tuple[str, ...]  # of columns
    omitted_row_count: int


def should_include_names(scene: Scene) -> bool:
    """Whether the rows have names, and those are neither e-mail addresses nor identifiers."""
    if scene.roles.names is None:
        return False
    column = scene.table[scene.roles.names]
    texts = [text for text in column.sample.cells.unique.texts if text]
    identifier_count = sum(bool(_IDENTIFIER_DIGITS.search(text)) for text in texts)
    is_identifier = column.kind == "number" or 2 * identifier_count > len(texts)
    return not (is_identifier or has_email_addresses(column))


def select_link_contents(scene: Scene, include_names: bool | None = None) -> LinkContents:
    """Reduce `scene` without changing its predictions or scores.

    `include_names` applies to the column that names the rows. None is `should_include_names`.
    """
    table, roles = scene.table, scene.roles
    used_names = {roles.label, *roles.features}
    if scene.shows_images and (pixels := find_pixels(table, roles.label)):
        used_names |= set(pixels.names)
    if roles.names and (should_include_names(scene) if include_names is None else include_names):
        used_names.add(roles.names)
    row_indices = _select_row_indices(scene)
    columns = [
        _reduce_column(scene, column, row_indices)
        for column in table.columns
        if column.name in used_names
    ]
    column_ids = tuple(range(len(columns)))
    reduced_table = Table(tuple(columns), table.row_numbers[row_indices], column_ids, table.dialect)
    roles = roles if roles.names in used_names else replace(roles, names=None)
    reduced_scene = replace(scene, table=reduced_table, roles=roles)
    return LinkContents(
        _with_same_duplicates(reduced_scene, scene),
        tuple(name for name in table.names if name not in used_names),
        len(table) - len(row_indices),
    )


def _select_row_indices(scene: Scene) -> IntArray:
    """Return the rows that vote or are the query, or all rows if there is no dataset."""
    if (dataset := scene.find_dataset()) is None:
        return np.arange(len(scene.table))
    is_used = scene.table.row_numbers == scene.query_row_number
    is_used[dataset.voter_indices] = True
    return np.flatnonzero(is_used)


def _reduce_column(scene: Scene, column: Column, row_indices: IntArray) -> Column:
    roles = scene.roles
    reduced = replace(column, cells=column.cells[row_indices])
    is_label = column.name == roles.label
    is_class_label = is_label and not scene.hyperparameters.is_regression
    is_categorical = is_class_label or (column.name in roles.features and column.kind != "number")
    if is_categorical and roles.merge and len(row_indices) < len(column.cells):
        # The commonest spelling names a category, and the omitted rows may have decided which.
        categories = column.get_categories(is_label)
        if not set(reduced.get_categories(is_label).names) <= set(categories.names):
            spellings = categories.merged_spellings
            texts = (spellings.get(text, text) for text in reduced.cells.to_list())
            reduced = replace(column, cells=Cells.from_texts(texts))
    return reduced


def _with_same_duplicates(reduced_scene: Scene, scene: Scene) -> Scene:
    """Record the duplicates of `scene` if they cannot be found without the omitted columns."""
    dataset, reduced_dataset = scene.find_dataset(), reduced_scene.find_dataset()
    if dataset is None or reduced_dataset is None:
        return reduced_scene
    original_voters = find_original_indices(dataset)
    if np.array_equal(original_voters, find_original_indices(reduced_dataset)):
        return reduced_scene
    table, voter_indices = reduced_scene.table, reduced_dataset.voter_indices
    original_indices = np.arange(len(table))
    original_indices[voter_indices] = voter_indices[original_voters]
    return replace(reduced_scene, table=replace(table, original_indices=original_indices))
