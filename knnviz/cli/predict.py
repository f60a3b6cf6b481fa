"""`knnviz predict`: one query with its working, or a file of rows."""

# A single query needs none of these.
__lazy_modules__ = [
    "knnviz.analysis.batch",
    "knnviz.analysis.second_file",
    "knnviz.scene.scene",
]

import argparse
import math
import re
from collections import defaultdict
from collections.abc import Sequence
from copy import replace

from knnviz.analysis.batch import BatchResult, build_batch_result, predict_rows
from knnviz.analysis.predictor import Predictor, Query
from knnviz.analysis.second_file import read_query_rows
from knnviz.cli.arguments import build_request, split_values
from knnviz.cli.loading import describe_settings, load_file, serialize_settings
from knnviz.cli.output import (
    check_output_paths,
    print_json,
    print_lines,
    print_sections,
    print_table,
    print_to_stderr,
    save_table,
    show_progress,
)
from knnviz.cli.second_file_options import build_second_file_options
from knnviz.errors import InputError
from knnviz.explanation.method import describe_incomparable_rows
from knnviz.explanation.verdict import collect_remarks, format_verdict
from knnviz.explanation.working import build_working
from knnviz.knn.validation import check_k
from knnviz.messages import Message, render_messages
from knnviz.scene.scene import Scene
from knnviz.tables.dataset import Dataset
from knnviz.tables.dataset_notes import describe_filled_query, describe_query
from knnviz.tables.io.reader import read_file_bytes
from knnviz.tables.options import ReadOptions
from knnviz.tables.spellings import find_spelling, normalize_spelling


def run_predict(arguments: argparse.Namespace) -> None:
    if arguments.output and not arguments.rows:
        raise InputError(
            "output_without_rows",
            "-o requires --rows. To save one query's working, redirect standard output.",
        )
    request = build_request(arguments)
    predictor, notes, project = load_file(request)
    row_count = len(predictor.model.points)
    uses_saved_query = project is not None and arguments.query is None and not arguments.rows
    query_row_index = _find_query_row(project) if project and uses_saved_query else None
    excluded_index = (
        None if query_row_index is None else predictor.dataset.find_voter(query_row_index)
    )
    row_count -= excluded_index is not None
    default_k = min(project.k if project else 3, row_count)
    k = default_k if arguments.k is None else check_k(arguments.k, row_count)
    if arguments.rows:
        _predict_file(arguments, predictor, k, notes, request.options)
        return
    if arguments.query is not None:
        query_cells, query_notes = _parse_query(arguments.query, predictor.dataset)
        notes += query_notes
    elif project:
        query_cells = _get_saved_query(project)
    else:
        query_row_index = _find_unlabelled_row(predictor.dataset)
        query_cells = _get_row_query(predictor.dataset, query_row_index)
    if query_row_index is not None:
        notes += describe_filled_query(predictor.dataset, query_row_index)
    query = predictor.run_query(predictor.dataset.parse_query(query_cells), k, excluded_index)
    notes += [*describe_query(predictor.dataset, query_cells), *describe_incomparable_rows(query)]
    _print_query(query, min(k, query.predictions.max_k), notes, arguments.json)


def _find_query_row(project: Scene) -> int | None:
    """Return the index of the row that is the query of `project`, if there is one."""
    row_number = project.query_row_number
    return None if row_number is None else project.table.find_row_index(row_number)


def _get_saved_query(project: Scene) -> dict[str, str]:
    """The page fills in a value for a feature that an option adds, but here that is an error."""
    saved_settings, features = project.origin.saved_settings, project.roles.features
    saved_query = saved_settings.query if saved_settings else {}
    if project.query_row_number is not None:
        return dict(project.query)
    if missing_names := [name for name in features if name not in saved_query]:
        raise InputError(
            "project_query_incomplete",
            "The project's query has no value for {names:quoted_list}. Specify one with --query.",
            names=missing_names,
        )
    return dict(saved_query)


def _print_query(query: Query, k: int, notes: list[Message], as_json: bool) -> None:
    predictor, explanation = query.predictor, query.predictions.explain(k)
    dataset = predictor.dataset
    if not as_json:
        print_to_stderr(*notes)
        print_lines(format_verdict(explanation, predictor.hyperparameters))
        print_lines(describe_settings(predictor))
        print_sections(build_working(query, k))
        return
    row_numbers = dataset.table.row_numbers[dataset.voter_indices]
    result = {
        "prediction": explanation.prediction,
        "k": k,
        "votes": explanation.votes,
        "radius": explanation.radius,
        "distance_tie": explanation.distance_tie,
        "vote_tie": explanation.vote_tie,
        "remarks": collect_remarks(query, explanation),
        **serialize_settings(predictor),
        "neighbours": [
            {
                **neighbour._asdict(),
                "row": int(row_numbers[neighbour.row]),
                "name": dataset.get_voter_name(neighbour.row),
            }
            for neighbour in explanation.neighbours
        ],
        "notes": render_messages(notes),
    }
    print_json(result)


def _find_unlabelled_row(dataset: Dataset) -> int:
    if len(dataset.unlabelled_indices) != 1:
        raise InputError(
            "no_query",
            "Specify what to predict with --query or --rows, or leave exactly one row's label "
            "empty; the table has {unlabelled_count:count unlabelled row}.",
            unlabelled_count=len(dataset.unlabelled_indices),
        )
    return int(dataset.unlabelled_indices[0])


def _get_row_query(dataset: Dataset, row_index: int) -> dict[str, str]:
    cells = dataset.get_query_cells(row_index)
    try:
        dataset.parse_query(cells)
    except InputError as error:
        if dataset.roles.fill or dataset.allows_missing:
            raise
        raise InputError(
            "query_row_unusable",
            "{cause} Complete {row}, or use --fill or --metric gower.",
            cause=str(error),
            row=dataset.describe_row(row_index),
        ) from None
    return cells


def _parse_query(text: str, dataset: Dataset) -> tuple[dict[str, str], list[Message]]:
    """Return each feature's cell text, and notes. `text` has values or name=value pairs."""
    names, separator = dataset.roles.features, _choose_separator(text, dataset)
    items = split_values(re.sub(r"^\[(.*)\]$|^\((.*,.*)\)$", r"\1\2", text.strip()), separator)
    names_by_key = defaultdict(list)
    for name in names:
        names_by_key[normalize_spelling(name)].append(name)
    cells: dict[str, str] = {}
    unmatched_items = []
    for item in items:
        name, equals_sign, value = item.partition("=")
        candidates = names_by_key[normalize_spelling(name)] if equals_sign else []
        feature_index = find_spelling(name.strip(), candidates)
        if feature_index is None:
            unmatched_items.append(item)
        elif candidates[feature_index] in cells:
            raise InputError(
                "query_feature_repeated",
                "The query has more than one value for {name:quoted}.",
                name=candidates[feature_index],
            )
        else:
            cells[candidates[feature_index]] = value.strip()
    if cells and unmatched_items:
        raise InputError(
            "query_unknown_feature",
            "In the query, {item:quoted} names none of the features {names:list 30}.",
            item=unmatched_items[0],
            names=names,
        )
    if len(items) != len(names):
        raise InputError(
            "query_value_count_mismatch",
            "The query has {value_count:count value} but needs {feature_count}, for "
            "{names:list 30}. To use other columns, specify them with --features.",
            value_count=len(items),
            feature_count=len(names),
            names=names,
        )
    cells = cells or dict(zip(names, items, strict=True))
    return _convert_decimal_points(cells, dataset) if separator == "," else (cells, [])


def _choose_separator(text: str, dataset: Dataset) -> str:
    """With a semicolon as the separator, a comma can be a decimal mark."""
    first_feature, *other_features = dataset.features
    if ";" in text or (not other_features and first_feature.decimal == "comma"):
        return ";"
    return "," if "," in text or not other_features else " "


def _convert_decimal_points(
    cells: dict[str, str], dataset: Dataset
) -> tuple[dict[str, str], list[Message]]:
    """In a comma-separated query, `1.234` has a decimal point, whatever its column's mark."""
    converted_cells, notes = dict(cells), []
    for name, text in cells.items():
        schema = dataset.table[name].schema
        if schema.kind != "number" or schema.levels or schema.decimal == "point" or "," in text:
            continue
        value = replace(schema, decimal="point").parse_number(text)
        if not math.isnan(value) and value != schema.parse_number(text):
            converted_cells[name] = schema.format_number(value)
            note = Message(
                "query_decimal_point",
                "Read the point in {text:quoted} as a decimal mark, as commas separate the query's "
                "values. To read it as a cell of {name:quoted}, separate them with semicolons.",
                text=text,
                name=name,
            )
            notes.append(note)
    return converted_cells, notes


def _predict_file(
    arguments: argparse.Namespace,
    predictor: Predictor,
    k: int,
    notes: list[Message],
    training_options: ReadOptions,
) -> None:
    options, data = build_second_file_options(arguments, "rows"), read_file_bytes(arguments.rows)
    check_output_paths({"-o": arguments.output}, arguments.file, arguments.rows)
    query_rows = read_query_rows(data, predictor.dataset, options, training_options, labelled=False)
    with show_progress("Predicting") as progress:
        predictions = predict_rows(predictor, query_rows, range(k, k + 1), progress)
        batch = build_batch_result(predictions, k)
    notes = [*notes, *query_rows.notes]
    if arguments.output:
        save_table(arguments.output, batch.columns, batch.input_table.dialect)
    if arguments.json:
        settings, rows = serialize_settings(predictor), _serialize_rows(batch)
        print_json({"k": k, **settings, "rows": rows, "notes": render_messages(notes)})
        return
    print_to_stderr(*notes, f"k = {k}. {describe_settings(predictor)}", batch.summary)
    if not arguments.output:
        print_table(batch.columns)


def _serialize_rows(batch: BatchResult) -> list[dict[str, object]]:
    def get_texts(name: str) -> list[str | None]:
        return [text or None for text in batch.output_columns[name].cells.to_list()]

    def get_numbers(name: str) -> list[float | None]:
        numbers = batch.output_columns[name].numbers.tolist()
        return [None if math.isnan(number) else number for number in numbers]

    columns: dict[str, Sequence[object]]
    if "tie" in batch.output_columns:
        columns = {
            "prediction": get_texts("prediction"),
            "vote_share": get_numbers("vote_share"),
            "tie": [text == "yes" for text in get_texts("tie")],
        }
    else:
        columns = {"prediction": get_numbers("prediction")}
    columns["reason"] = get_texts("reason")
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
