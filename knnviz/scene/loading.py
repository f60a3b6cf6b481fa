"""Creating a scene from a file, from a table, or from stored settings."""

import hashlib
from copy import replace
from pathlib import Path

from knnviz.analysis.defaults import choose_roles
from knnviz.analysis.request import Request
from knnviz.errors import InputError
from knnviz.scene.catalogue import LESSONS
from knnviz.scene.normalization import normalize_scene
from knnviz.scene.overrides import override_settings
from knnviz.scene.project import read_project
from knnviz.scene.question import pose_question
from knnviz.scene.scene import Origin, Scene, Source
from knnviz.scene.settings import Settings, validate_settings
from knnviz.scene.transforms import with_requested_roles, with_unlabelled_query
from knnviz.tables.edits import Edit, apply_edits
from knnviz.tables.io.reader import read, read_file_bytes
from knnviz.tables.io.unsupported_formats import is_project
from knnviz.tables.roles import Roles
from knnviz.tables.table import Table

# After these errors of `choose_roles`, a table of numbers or categories opens and asks for a label.
_UNKNOWN_LABEL_CODES = frozenset({"no_class_label", "no_regression_label"})


def read_file(source: Source, data: bytes) -> Origin:
    if is_project(data):
        table, settings = read_project(data, source.options)
        return Origin(source, table, saved_settings=settings, saved_test_cells=settings.test_cells)
    return Origin(source, *read(data, source.options))


def open_request(request: Request) -> tuple[Scene, dict[str, bytes]]:
    """Return the scene for a command line's `request`, and its file's bytes by SHA-256."""
    data = read_file_bytes(request.path)
    file_key = hashlib.sha256(data).hexdigest()
    source = Source("file", file_key, Path(request.path).name, request.options)
    return open_table(read_file(source, data), request), {file_key: data}


def open_table(origin: Origin, request: Request | None = None) -> Scene:
    """Open any table, even one without a dataset. A single unlabelled row becomes the query."""
    request = request or Request()
    if (settings := origin.saved_settings) is not None:
        scene = restore_scene(origin, (), settings)
        scene = replace(scene, is_query_generated=settings.is_query_generated)
        return override_settings(scene, request)
    scene = Scene(
        origin,
        origin.table,
        roles=Roles("", ()),
        hyperparameters=request.hyperparameters,
        auto_scaling=request.hyperparameters.scaling == "auto",
        is_query_generated=origin.source.kind == "file",
    )
    return with_unlabelled_query(with_requested_roles(scene, request))


def check_usable(scene: Scene, label: str | None = None) -> None:
    """Raise the cause if the newly opened `scene` is unusable. `label` is the requested one."""
    if scene.roles.label or scene.origin.saved_settings is not None:
        return
    try:
        choose_roles(scene.table, label)
    except InputError as error:
        usable_count = sum(column.kind != "text" for column in scene.table.columns)
        if error.code not in _UNKNOWN_LABEL_CODES or usable_count < 2:
            raise


def restore_scene(
    origin: Origin, edits: tuple[Edit, ...], settings: Settings, table: Table | None = None
) -> Scene:
    """Rebuild a scene. Raise `ValueError` if the untrusted `settings` are inconsistent.

    `table` is `origin.table` with `edits` applied, if the caller already has it.
    """
    if table is None:
        table = apply_edits(origin.table, edits) if edits else origin.table
    validate_settings(settings, table)
    settings = replace(
        settings,
        is_answer_hidden=settings.is_answer_hidden and bool(settings.question),
        lesson_key=settings.lesson_key if settings.lesson_key in LESSONS else None,
    )
    scene = normalize_scene(Scene(origin, table, edits, **settings.get_setting_values()))
    # A link or a project file poses its question on the scene that it carries.
    return scene if scene.posed_scene else pose_question(scene)
