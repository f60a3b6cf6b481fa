"""The controls beside the plot, and the Settings and Share panels."""

import json

import msgspec
import pytest

from knnviz.knn.hyperparameters import CHOICES, Hyperparameters
from knnviz.scene.actions import OpenSample, SetHyperparameters
from knnviz.scene.links import decode_link
from knnviz.scene.samples import SAMPLE_TITLES
from knnviz.scene.view_actions import SetOpenPanel
from knnviz.session.encoding import encode_json
from knnviz.session.settings_view import build_model_controls, build_settings_groups
from knnviz.session.share_view import build_share_view
from knnviz.session.updates import build_update
from support.projects import build_marks_csv
from support.sessions import apply_action, build_wide_csv, start_session, upload_file


def find_control(session, label):
    groups = build_settings_groups(session, is_dense=False)
    controls = [*build_model_controls(session.scene), *(c for g in groups for c in g.controls)]
    return next(control for control in controls if control.label == label)


def choose_option(session, label, title):
    options = find_control(session, label).options
    return apply_action(session, next(option.action for option in options if option.title == title))


def get_share_view(session):
    return build_share_view(session.scene, session.view_state.link_options)


def test_selects_set_the_hyperparameters():
    session = start_session()
    assert [option.value for option in find_control(session, "Metric").options] == list(
        CHOICES["metric"]
    )
    choose_option(session, "Metric", "Manhattan")
    choose_option(session, "Scaling", "Min-max")
    scene = choose_option(session, "Ties", "As in Weka, and nearly as in R")
    expected = Hyperparameters("manhattan", scaling="minmax", distance_ties="all", vote_ties="name")
    assert scene.hyperparameters == expected


def test_each_number_control_names_a_field_of_its_action():
    session = start_session()
    apply_action(session, SetHyperparameters(metric="minkowski"))
    for label, value in [("p", 3), ("Largest k", 120)]:
        control = find_control(session, label)
        fields = msgspec.to_builtins(control.action) | {control.field: value}
        apply_action(session, msgspec.convert(fields, type(control.action)))
        assert find_control(session, label).value == value


def test_features_can_be_cleared_and_selected_again():
    session = start_session()
    for name in ("kicks", "kisses"):
        apply_action(session, find_control(session, name).off_action)
    assert session.scene.roles.features == ()
    assert apply_action(session, find_control(session, "kisses").on_action).view == "line"
    assert apply_action(session, find_control(session, "kicks").on_action).view == "plane"
    assert session.scene.query == {"kicks": "50", "kisses": "47"}


def test_feature_of_a_wide_table_can_be_removed():
    session = start_session()
    upload_file(session, build_wide_csv(20, 300))
    scene = choose_option(session, "Add or remove a column", "Remove gene 7")
    assert set(scene.table.names) - set(scene.roles.features) == {"gene 7", "class"}


@pytest.mark.parametrize("panel", ["settings", "share"])
def test_panel_is_sent_only_while_open_for_every_sample(panel):
    session = start_session()
    assert panel not in json.loads(encode_json(build_update(session)))
    apply_action(session, SetOpenPanel(panel))
    for key in SAMPLE_TITLES.keys() - {"blank"}:
        apply_action(session, OpenSample(key))
        assert json.loads(encode_json(build_update(session)))[panel]


def test_link_needs_consent_for_each_table():
    session = start_session()
    assert get_share_view(session).fragment
    upload_file(session, build_marks_csv())
    assert get_share_view(session).fragment is None
    apply_action(session, get_share_view(session).link_toggles[0].on_action)
    assert "name" in decode_link(get_share_view(session).fragment).table.names
    apply_action(session, get_share_view(session).link_toggles[1].off_action)
    assert "name" not in decode_link(get_share_view(session).fragment).table.names
    upload_file(session, "x,y,c\n1,1,a\n2,1,a\n8,9,b\n9,9,b\n")
    assert get_share_view(session).fragment is None
