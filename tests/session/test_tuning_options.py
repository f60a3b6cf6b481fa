"""The columns that the search may use, its score, and the check for a leaked label."""

import numpy as np
import pandas as pd
import pytest

from knnviz.explanation.tuning import build_best_model_section
from knnviz.scene.actions import (
    AdoptModel,
    RenameColumn,
    SetColumnsUsed,
    SetHyperparameters,
    SetLabel,
    SetTuningOptions,
    StartTuning,
    Undo,
)
from support.sessions import (
    apply_action,
    restore_on_new_server,
    send_requested_files,
    start_session,
    upload_file,
)

ADOPT_X = AdoptModel(("x",), "euclidean", "none", "uniform", 5)


def build_leaky_csv():
    values = np.random.default_rng(0).normal(size=(80, 4)).round(2)
    is_positive = values[:, 0] + values[:, 3] > 0
    forms = np.where(is_positive, ["A", "B"] * 40, ["C", "D"] * 40)
    frame = pd.DataFrame(values[:, :3], columns=["x", "y", "z"])
    return frame.assign(form=forms, label=np.where(is_positive, "yes", "no")).to_csv(index=False)


@pytest.fixture
def session():
    session = start_session()
    upload_file(session, build_leaky_csv())
    return session


def run_search(session, **fields):
    apply_action(session, StartTuning(**fields))
    session.tuner.thread.join()
    return session.tuner.outcome


def list_allowed_columns(session):
    return session.tuning_options.list_allowed_columns(session.scene)


def test_score_without_a_suspected_leak_equals_that_of_a_search_without_it(session):
    result = run_search(session)
    assert (result.score, result.leak_check.names) == (1, ("form",))
    assert "given away by “form”" in " ".join(build_best_model_section(result, "euclidean").lines)
    reduced_result = run_search(session, columns=("x", "y", "z"))
    assert reduced_result.leak_check is None
    assert reduced_result.score == result.leak_check.score < 0.9


def test_removed_feature_is_not_searched(session):
    apply_action(session, SetColumnsUsed(("form",), is_used=False))
    assert run_search(session).feature_names == ("x", "y", "z")


def test_adopting_a_model_keeps_the_allowed_columns(session):
    apply_action(session, SetColumnsUsed(("form",), is_used=False))
    apply_action(session, ADOPT_X)
    assert run_search(session).feature_names == ("x", "y", "z")


def test_feature_removed_after_undoing_an_adoption_is_not_allowed(session):
    for action in (ADOPT_X, Undo(), SetColumnsUsed(("form",), is_used=False)):
        apply_action(session, action)
    assert list_allowed_columns(session) == ("x", "y", "z")


def test_excluded_column_stays_a_feature_and_excluded_after_a_rename(session):
    apply_action(session, SetTuningOptions(columns=("x", "y", "label", "unknown")))
    apply_action(session, RenameColumn(3, "exit form"))
    assert list_allowed_columns(session) == ("x", "y")
    assert "exit form" in session.scene.roles.features


def test_overrides_apply_to_one_table_and_label(session):
    apply_action(session, SetTuningOptions(columns=("x",)))
    scene = apply_action(session, SetLabel("z"))
    assert set(list_allowed_columns(session)) == set(scene.roles.features)
    upload_file(session, build_leaky_csv().replace("yes", "true"))
    assert list_allowed_columns(session) == ("x", "y", "z", "form")


def test_options_and_result_are_restored(session):
    apply_action(session, SetTuningOptions("f1_macro", ("x", "y", "form")))
    result = run_search(session)
    restored = restore_on_new_server(session)
    send_requested_files(restored, build_leaky_csv())
    assert restored.tuning_options == session.tuning_options
    outcome = restored.tuner.outcome
    assert (outcome.scoring, outcome.leak_check) == ("f1_macro", result.leak_check)
    assert outcome.selection_curve == result.selection_curve


def test_regression_ignores_the_stored_score(session):
    apply_action(session, SetTuningOptions("balanced_accuracy"))
    apply_action(session, SetLabel("z"))
    assert run_search(session).best.hyperparameters.is_regression


def test_adopting_a_model_sets_its_class_weight(session):
    action = AdoptModel(("x",), "euclidean", "none", "uniform", 5, "balanced")
    assert apply_action(session, action).hyperparameters.class_weight == "balanced"
    assert apply_action(session, ADOPT_X).hyperparameters.class_weight is None


def test_search_under_gower_reports_the_rows_that_it_leaves_out(session):
    upload_file(session, build_leaky_csv() + ",1,1,A,yes\n")
    apply_action(session, SetHyperparameters(metric="gower"))
    result = run_search(session)
    assert (result.row_count, result.incomplete_count) == (80, 1)
    assert "does not try Gower" in " ".join(build_best_model_section(result, "gower").lines)
