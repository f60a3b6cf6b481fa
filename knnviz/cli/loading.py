"""Loading of the table and its predictor, and the description of their settings."""

# Only a project needs a scene.
__lazy_modules__ = ["knnviz.scene.loading", "knnviz.scene.scene"]

from dataclasses import asdict
from typing import NamedTuple

from knnviz.analysis.predictor import Predictor
from knnviz.analysis.request import Request
from knnviz.explanation.method import describe_method
from knnviz.messages import Message
from knnviz.scene.loading import open_table, read_file
from knnviz.scene.scene import Scene, Source
from knnviz.tables.dataset_builder import build_dataset
from knnviz.tables.dataset_notes import describe_dataset
from knnviz.tables.inference.data_warnings import find_data_warnings
from knnviz.tables.inference.roles import suggest_roles
from knnviz.tables.io.reader import read, read_file_bytes
from knnviz.tables.io.unsupported_formats import is_project
from knnviz.tables.table import Table


class LoadedFile(NamedTuple):
    predictor: Predictor
    notes: list[Message]  # on the table
    project: Scene | None  # if the file is a project: its scene, with the request's options


def load_file(request: Request, data: bytes | None = None) -> LoadedFile:
    """`data` is the content of `request.path`, if that has already been read."""
    data = read_file_bytes(request.path) if data is None else data
    if is_project(data):
        project = open_project(request, data)
        dataset, hyperparameters, notes = project.get_dataset(), project.hyperparameters, []
    else:
        table, report = read(data, request.options)
        roles, hyperparameters = request.resolve_settings(table)
        dataset = build_dataset(table, roles, hyperparameters.task, hyperparameters.allows_missing)
        project = None
        notes = [*report.notes, *collect_role_notes(table, request)]
    notes += [*describe_dataset(dataset), *find_data_warnings(dataset.table, dataset.roles)]
    return LoadedFile(Predictor(dataset, hyperparameters), notes, project)


def open_project(request: Request, data: bytes) -> Scene:
    """Return the scene that the page shows for the project `data`."""
    return open_table(read_file(Source("file", "", request.path, request.options), data), request)


def collect_role_notes(table: Table, request: Request) -> tuple[Message, ...]:
    """Return the notes on the roles that were inferred because `request` omits them."""
    label = None if request.label is None else table.resolve_name(request.label)
    notes = suggest_roles(table, label, request.task).notes
    is_inferred = request.features is None
    return tuple(note for note in notes if is_inferred or note.code != "computed_columns")


def serialize_settings(predictor: Predictor) -> dict[str, object]:
    roles = predictor.dataset.roles
    return {"label": roles.label, "features": roles.features, **asdict(predictor.hyperparameters)}


def describe_settings(predictor: Predictor) -> str:
    roles = predictor.dataset.roles
    method = describe_method(predictor, max_features=100)
    return f"Predicting {roles.label}. {method}"
