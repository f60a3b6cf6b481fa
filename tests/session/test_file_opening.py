"""The settings that a newly opened table takes from the previous one."""

import pytest

from knnviz.scene.actions import OpenFile, RetryRejectedFile, SetHyperparameters
from knnviz.scene.project import encode_project
from support.sessions import apply_action, paste_cells, start_session, upload_file

TABLE = "u,v,class\n1,2,p\n2,2,p\n7,9,q\n9,8,q\n"


@pytest.fixture
def session():
    session = start_session()
    apply_action(session, SetHyperparameters("manhattan", distance_ties="first", vote_ties="name"))
    return session


def get_tie_rules(scene):
    return scene.hyperparameters.distance_ties, scene.hyperparameters.vote_ties


def test_upload_keeps_only_the_tie_rules(session):
    scene = upload_file(session, TABLE)
    assert (get_tie_rules(scene), scene.hyperparameters.metric) == (("first", "name"), "euclidean")


def test_pasted_table_keeps_the_tie_rules(session):
    scene = paste_cells(session, TABLE.replace(",", "\t"), 1)
    assert (scene.roles.label, get_tie_rules(scene)) == ("class", ("first", "name"))


def test_corrected_rejected_file_keeps_the_tie_rules(session):
    file_key = session.add_file(TABLE.replace(",", "~").encode(), "table")
    session.dispatch_action(OpenFile(file_name="table", file_key=file_key))
    assert session.rejected_file
    scene = apply_action(session, RetryRejectedFile(separator="~"))
    assert (scene.roles.label, get_tie_rules(scene)) == ("class", ("first", "name"))


def test_project_has_its_own_tie_rules(session):
    scene = upload_file(session, encode_project(start_session("iris").scene))
    assert get_tie_rules(scene) == ("share", "nearest")
