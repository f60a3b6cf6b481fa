"""Notes on how a dataset or a query differs from what the user wrote."""

import unicodedata
from collections.abc import Callable, Iterator, Mapping

from knnviz.arrays import IntArray
from knnviz.messages import Message
from knnviz.tables.dataset import Dataset
from knnviz.tables.message_parts import TruncatedList


def describe_dataset(dataset: Dataset) -> list[Message]:
    """Return a note for each way in which the voters differ from the table as written."""
    roles = dataset.roles
    names = roles.features if dataset.classes else [*roles.features, roles.label]
    notes = [*dataset.table.describe_invalid_cells(names), *_describe_missing_values(dataset)]
    if roles.merge:
        notes += describe_merged_spellings(dataset.merged_spellings)
    if "NA" in dataset.classes:
        note = Message(
            "na_is_class",
            "“NA” counts as a class. Empty those cells if it means that none is known.",
        )
        notes.append(note)
    return notes


def describe_merged_spellings(spellings: Mapping[str, str]) -> list[Message]:
    """Omit pairs that differ only in Unicode normalization, as they look identical."""
    pairs = [
        Message("spelling_pair", "{text:quoted} as {name:quoted}", text=text, name=name)
        for text, name in spellings.items()
        if unicodedata.normalize("NFC", text) != name
    ]
    return [Message("spellings_merged", "Counted {pairs:list 4}.", pairs=pairs)] if pairs else []


def describe_query(dataset: Dataset, texts: Mapping[str, str]) -> list[Message]:
    """Return a note for each unseen category or distant number, as it may be a typo."""
    notes = []
    for feature, value in zip(dataset.features, dataset.parse_query(texts), strict=True):
        if feature.is_categorical and value < 0:
            note = Message(
                "query_category_unseen",
                "No row has {text:quoted} for {name}.",
                text=texts[feature.name],
                name=feature.name,
            )
            notes.append(note)
        elif not feature.levels and feature.is_far_out_of_range(value):
            note = Message(
                "query_out_of_range",
                "{value} is far outside the table's {name}, which runs from {low} to {high}.",
                value=feature.format_value(value),
                name=feature.name,
                **feature.format_range(),
            )
            notes.append(note)
    return notes


def describe_filled_query(dataset: Dataset, row_index: int) -> list[Message]:
    """Return a note on the values that `Dataset.get_query_cells` fills, if there are any."""
    names = dataset.list_missing_features(row_index)
    if not (names and dataset.roles.fill):
        return []
    cells = dataset.get_query_cells(row_index)
    note = Message(
        "query_filled",
        "Filled in the query with the median or commonest value: {values:list 4}.",
        values=[f"{name} = {cells[name]}" for name in names],
    )
    return [note]


def _describe_missing_values(dataset: Dataset) -> Iterator[Message]:
    if count := len(dataset.incomplete_indices):
        rows = _list_rows(dataset.incomplete_indices, dataset.describe_incomplete_row)
        if dataset.roles.fill:
            yield Message(
                "rows_filled",
                "{count:count row} filled with the median or commonest value: {rows}.",
                count=count,
                rows=rows,
            )
        else:
            yield Message(
                "rows_incomplete",
                "{count:count row} left out of the vote: {rows}.",
                count=count,
                rows=rows,
            )
    if count := len(dataset.partial_indices):
        yield Message(
            "rows_partial",
            "{count:count row} compared on fewer features, for a missing value: {rows}.",
            count=count,
            rows=_list_rows(dataset.partial_indices, dataset.describe_incomplete_row),
        )
    if count := len(dataset.unlabelled_indices):
        yield Message(
            "rows_unlabelled",
            "{count:count row} without a label, so not voting: {rows}.",
            count=count,
            rows=_list_rows(dataset.unlabelled_indices, dataset.describe_row),
        )


def _list_rows(row_indices: IntArray, describe_row: Callable[[int], Message]) -> TruncatedList:
    return TruncatedList(list(map(describe_row, row_indices[:3].tolist())), len(row_indices))
