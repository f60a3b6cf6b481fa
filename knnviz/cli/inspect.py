"""`knnviz inspect`: how a file is read."""

import argparse
from contextlib import suppress
from copy import replace
from typing import Any

from knnviz.analysis.request import Request
from knnviz.cli.arguments import build_request
from knnviz.cli.loading import collect_role_notes, open_project
from knnviz.cli.output import print_json, print_lines, print_sections
from knnviz.errors import InputError
from knnviz.explanation.sections import Section
from knnviz.formatting import format_count
from knnviz.messages import Message, render_messages
from knnviz.tables.dataset_builder import build_dataset
from knnviz.tables.dataset_notes import describe_dataset
from knnviz.tables.inference.data_warnings import find_data_warnings
from knnviz.tables.inference.roles import suggest_roles, suggest_task
from knnviz.tables.io.reader import ReadReport, read, read_file_bytes
from knnviz.tables.io.unsupported_formats import is_project
from knnviz.tables.label_checks import check_class_count
from knnviz.tables.limits import LimitExceededError
from knnviz.tables.table import Table

_NOT_REQUESTED_REASON = Message("excluded_by_request", "not in --features")
_NOT_SAVED_REASON = Message("excluded_by_project", "not a feature in the project")


def run_inspect(arguments: argparse.Namespace) -> None:
    report = _build_report(build_request(arguments))
    if arguments.json:
        print_json(report)
        return
    column_rows = [
        [
            entry["name"],
            entry["kind"],
            entry["role"],
            f"{entry['missing']:,}",
            entry["reason"] or " < ".join(entry.get("levels", ())),
        ]
        for entry in report["columns"]
    ]
    class_rows = [[name, f"{row_count:,}"] for name, row_count in report["classes"].items()]
    print_lines(report["read_as"])
    if report["task"] == "regression":
        print_lines("The task is regression: the label is a number to predict.")
    sections = [
        Section("Columns", table=[["name", "kind", "role", "missing", ""], *column_rows]),
        Section("Classes", table=[["class", "rows"], *class_rows] if class_rows else []),
        Section("Notes", report["notes"]),
    ]
    print_sections(section for section in sections if section.lines or section.table)


def _read_table(request: Request) -> tuple[Table, ReadReport, Request]:
    """Also return `request`, completed with the saved settings if the file is a project."""
    data = read_file_bytes(request.path)
    if not is_project(data):
        return *read(data, request.options), request
    project = open_project(request, data)
    table, roles = project.table, project.roles
    size = f"{format_count(len(table), 'row')}, {format_count(len(table.columns), 'column')}"
    if roles.label:
        request = replace(
            request,
            label=roles.label,
            features=list(roles.features),
            fill=roles.fill,
            merge=roles.merge,
            hyperparameters=project.hyperparameters,
            task=project.hyperparameters.task,
        )
    return table, ReadReport(f"{size}: knnviz project.", has_header=True, notes=()), request


def _build_report(request: Request) -> dict[str, Any]:
    """Return the result of `--json`, from which the text output is also built."""
    unused_reason = _NOT_SAVED_REASON if request.features is None else _NOT_REQUESTED_REASON
    table, read_report, request = _read_table(request)
    requested_label = None if request.label is None else table.resolve_name(request.label)
    suggestion = suggest_roles(table, requested_label, request.task)
    if request.features is not None:
        features = dict.fromkeys(map(table.resolve_name, request.features))
        reasons = dict.fromkeys(suggestion.features, unused_reason)
        reasons |= suggestion.exclusion_reasons
        reasons = {name: reason for name, reason in reasons.items() if name not in features}
        suggestion = replace(suggestion, features=tuple(features), exclusion_reasons=reasons)
    missing_counts = {column.name: int(column.is_missing.sum()) for column in table.columns}
    class_counts, task = {}, request.task
    if suggestion.label is not None:
        label = table[suggestion.label]
        task = task or suggest_task(label)
        if task == "classification":
            # If there are too many classes to list, the error is added to the notes below.
            with suppress(LimitExceededError):
                check_class_count(label, request.merge)
                categories = label.get_categories(as_label=True, merge=request.merge)
                class_counts = dict(zip(categories.names, categories.counts.tolist(), strict=True))
                missing_counts[label.name] = len(table) - sum(class_counts.values())
    notes = [
        *read_report.notes,
        *table.describe_invalid_cells([name for name in table.names if name != suggestion.label]),
        *collect_role_notes(table, request),
    ]
    try:
        roles, hyperparameters = request.resolve_settings(table)
        dataset = build_dataset(table, roles, hyperparameters.task, hyperparameters.allows_missing)
        notes += describe_dataset(dataset)
        notes += find_data_warnings(table, roles)
    except InputError as error:
        # The report is still shown, because it helps the user to choose other roles.
        notes.append(error.message)
    reason_texts = {name: str(reason) for name, reason in suggestion.exclusion_reasons.items()}
    columns = [
        {
            "name": column.name,
            "kind": column.schema.display_kind,
            **({"levels": column.schema.levels} if column.schema.levels else {}),
            "role": suggestion.get_role(column.name),
            "missing": missing_counts[column.name],
            "reason": reason_texts.get(column.name),
        }
        for column in table.columns
    ]
    return {
        "rows": len(table),
        "columns": columns,
        "label_candidates": suggestion.label_candidates,
        "task": task,
        "classes": class_counts,
        "notes": list(dict.fromkeys(render_messages(notes))),
        "read_as": read_report.summary,
        "sheets": read_report.sheets,
    }
