"""Reset restores the roles of deleted columns, and Blank's first column takes its own role."""

from itertools import permutations

import pytest

from knnviz.scene.actions import (
    DeleteColumn,
    RenameColumn,
    ResetEdits,
    SetCells,
    SetColumnsUsed,
    SetK,
    SetQueryValues,
    Undo,
)
from support.sessions import apply_action, explain_scene, restore_on_new_server, start_session


def describe_model(scene):
    roles, query = scene.roles, scene.to_settings().query
    return roles, scene.axes, query, scene.hyperparameters, explain_scene(scene).prediction


@pytest.mark.parametrize("sample_key", ["movies", "iris", "flats", "penguins"])
def test_reset_restores_the_role_of_each_deleted_column(sample_key):
    scene = start_session(sample_key).scene
    column_ids = scene.table.column_ids
    for deleted_ids in [*permutations(column_ids, 1), *permutations(column_ids[:4], 2)]:
        session = start_session(sample_key)
        for column_id in deleted_ids:
            apply_action(session, DeleteColumn(column_id))
        new_scene = apply_action(restore_on_new_server(session), ResetEdits())
        assert describe_model(new_scene) == describe_model(scene), deleted_ids


def test_reset_leaves_an_unused_column_unused():
    session = start_session("iris")
    name = session.scene.table.names[0]
    features = apply_action(session, SetColumnsUsed((name,), is_used=False)).roles.features
    apply_action(session, DeleteColumn(0))
    assert apply_action(session, ResetEdits()).roles.features == features


def type_blank_table(first_cells, heading="name"):
    session = start_session("blank")
    apply_action(session, RenameColumn(0, heading))
    other_cells = [("1", "1", "A"), ("2", "1", "A"), ("3", "3", "B"), ("4", "3", "B")]
    for row_number, (first, others) in enumerate(zip(first_cells, other_cells, strict=True), 1):
        for column_id, text in enumerate([first, *others]):
            apply_action(session, SetCells([(row_number, column_id, text)]))
    return session


@pytest.mark.parametrize("heading", ["name", "size"])
def test_feature_typed_over_the_first_column_votes(heading):
    session = type_blank_table(["50", "40", "2", "9"], heading)
    apply_action(session, SetK(1))
    scene = apply_action(session, SetQueryValues({heading: "2", "x": "0", "y": "-1"}))
    explanation = explain_scene(scene)
    assert (explanation.prediction, explanation.radius) == ("B", 5)
    assert (scene.roles.features, scene.roles.names) == ((heading, "x", "y"), None)
    assert apply_action(session, ResetEdits()).roles == start_session("blank").scene.roles
    assert apply_action(session, Undo()).roles == scene.roles


@pytest.mark.parametrize(
    ("heading", "cells", "is_feature"),
    [
        ("name", ["Al", "Bo", "Cy", "Di"], False),
        ("name", ["Al", "Bo", "Cy", "Al"], False),
        ("film", ["300", "Heat", "Up", "Jaws"], False),
        ("name", ["1", "2", "3", "4"], False),
        ("No.", ["1", "2", "3", "4"], False),
        ("ID", ["17", "4", "8", "23"], False),
        ("x1", ["1", "2", "3", "4"], True),
        ("sky", ["sun", "rain", "fog", "sun"], True),
    ],
)
def test_first_column_names_the_rows_unless_it_holds_a_feature(heading, cells, is_feature):
    roles = type_blank_table(cells, heading).scene.roles
    assert (heading in roles.features, roles.names) == (is_feature, None if is_feature else heading)


def test_first_column_that_the_user_excluded_stays_excluded():
    session = type_blank_table(["50", "40", "2", "9"], "size")
    apply_action(session, SetColumnsUsed(("size",), is_used=False))
    assert apply_action(session, SetCells([(1, 0, "51")])).roles.features == ("x", "y")
