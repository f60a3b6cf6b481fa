"""A project as FILE gives the page's answer, and explicit options override its settings."""

import io
import sys

import pytest

from knnviz.analysis.request import Request
from knnviz.analysis.tuning import build_search_predictor, tune_model
from knnviz.cli.arguments import build_request, parse_arguments
from knnviz.export.downloads import iter_download
from knnviz.scene import actions
from knnviz.scene.loading import open_request
from knnviz.scene.project import encode_project
from support.projects import start_marks_session
from support.sessions import apply_action, explain_scene


@pytest.fixture
def session():
    return start_marks_session()


@pytest.fixture
def save_project(session, tmp_path):
    def apply_and_save(*extra_actions):
        for action in extra_actions:
            apply_action(session, action)
        (tmp_path / "work.knnviz").write_bytes(encode_project(session.scene))
        return tmp_path / "work.knnviz"

    return apply_and_save


def assert_same_answer(result, scene):
    explanation = explain_scene(scene)
    assert (result["prediction"], result["k"]) == (explanation.prediction, scene.k)
    assert (result["votes"], result["radius"]) == (explanation.votes, explanation.radius)


@pytest.mark.parametrize("extra_actions", [[], [actions.SetQueryRow(7)], [actions.SetQueryRow(5)]])
def test_predict_gives_the_answer_of_the_page(extra_actions, session, save_project, run_cli):
    assert_same_answer(run_cli("predict", save_project(*extra_actions), "--json"), session.scene)


def test_project_is_read_from_standard_input(session, save_project, run_cli, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(save_project().read_bytes())))
    assert_same_answer(run_cli("predict", "-", "--json"), session.scene)


@pytest.mark.parametrize(
    ("options", "action"),
    [
        (["-k", "3"], actions.SetK(3)),
        (["--metric", "euclidean"], actions.SetHyperparameters(metric="euclidean")),
        (["--weights", "uniform"], actions.SetHyperparameters(weights="uniform")),
        (["--p", "3"], actions.SetHyperparameters(metric="minkowski", p=3)),
        (["--scaling", "auto"], actions.SetScaling("auto")),
        (["--no-fill"], actions.SetDatasetOption("fill", False)),
        (["--features", "ORAL"], actions.SetFeatures(["oral"])),
        (["--query", "1,5;4"], actions.SetQueryValues({"written": "1,5", "oral": "4"})),
        (["--kind", "oral=category"], actions.SetColumnKind(3, "category")),
        (["--label", "oral"], actions.SetLabel("oral")),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_option_overrides_only_its_own_setting(options, action, session, save_project, run_cli):
    path = save_project(actions.SetDatasetOption("fill", True))
    assert_same_answer(run_cli("predict", path, *options, "--json"), apply_action(session, action))


def test_features_keep_the_given_order(save_project, run_cli):
    result = run_cli("predict", save_project(), "--features", "oral,written", "--json")
    assert result["features"] == ["oral", "written"]


def test_added_feature_needs_a_query(save_project, run_cli):
    output = run_cli("predict", save_project(), "--features", "oral,absences", expected_status=2)
    assert "no value for “absences”" in output.err


@pytest.mark.parametrize("command", ["predict", "evaluate", "inspect", "tune", "app"])
@pytest.mark.parametrize("option", ["--decimal=point", "--no-header", "--sheet=a"])
def test_read_option_is_an_error(command, option, save_project, run_cli):
    assert "cannot be set" in run_cli(command, save_project(), option, expected_status=2).err


def test_evaluate_tests_the_rows_that_the_page_does(session, save_project, run_cli, tmp_path):
    result = run_cli("evaluate", save_project(), "-o", tmp_path / "tested.csv", "--json")
    assert (result["test"]["k"], len(result["accuracy_by_k"])) == (7, 20)
    assert (tmp_path / "tested.csv").read_bytes() == b"".join(iter_download(session, "tested")[1])


def test_evaluate_options_override_the_split(save_project, run_cli):
    options = ["--held-out", "50%", "-k", "2", "--max-k", "5", "--json"]
    result = run_cli("evaluate", save_project(), *options)
    assert (result["test"]["k"], len(result["accuracy_by_k"])) == (2, 5)
    assert 17 <= result["test"]["rows"] <= 20


def test_tune_searches_as_the_page_does(session, save_project, run_cli):
    scene, result = session.scene, run_cli("tune", save_project(), "--json")
    predictor = build_search_predictor(scene.table, scene.roles, scene.hyperparameters)
    expected = tune_model(predictor, scene.max_k)
    assert (result["best"]["k"], result["score"]) == (expected.best.k, expected.score)


def test_inspect_reports_the_saved_roles(save_project, run_cli):
    result = run_cli("inspect", save_project(), "--json")
    assert result["read_as"] == "39 rows, 7 columns: knnviz project."
    features = [column["name"] for column in result["columns"] if column["role"] == "feature"]
    assert features == ["written", "oral"]


def test_app_opens_the_project_with_its_options(session, save_project):
    request = build_request(parse_arguments(["app", str(save_project()), "--weights", "uniform"]))
    scene, _ = open_request(Request.from_json(request.to_json()))
    expected = apply_action(session, actions.SetHyperparameters(weights="uniform"))
    assert scene.to_settings() == expected.to_settings()


def test_project_as_a_second_file_is_refused_clearly(save_project, run_cli):
    path = save_project()
    assert "is a knnviz project" in run_cli("predict", path, "--rows", path, expected_status=2).err
