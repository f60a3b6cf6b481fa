"""The Streamlit script, without a browser."""

from types import SimpleNamespace

import pytest
from streamlit.testing.v1 import AppTest

from knnviz.analysis.request import REQUEST_ENV_VAR, Request
from knnviz.knn.hyperparameters import Hyperparameters
from knnviz.scene.actions import (
    OpenLesson,
    OpenSample,
    OpenSecondFile,
    SetDatasetOption,
    SetK,
    SetLabel,
    StartTuning,
    Undo,
)
from knnviz.scene.catalogue import LESSONS
from knnviz.scene.samples import SAMPLE_TITLES
from knnviz.session.view_models import TabIdentity
from knnviz.ui.app import build_app_arguments
from support.sessions import (
    apply_action,
    send_requested_files,
    start_session,
    upload_file,
)

PANELS = ("Choose k", "Classify a file")


def run_script(store):
    # AppTest runs this function's source on its own, without the module's imports.
    from knnviz.ui.page import show_page

    show_page(store)


@pytest.fixture
def session():
    return start_session()


@pytest.fixture
def run_page(session, monkeypatch):
    monkeypatch.setattr("knnviz.ui.page.get_tab_identity", lambda: TabIdentity("tab", "connection"))
    store = SimpleNamespace(get_session=lambda _: session)
    page = AppTest.from_function(run_script, args=[store], default_timeout=60)

    def run_with_open_panels(*panels):
        for panel in panels:
            page.session_state[panel] = True
        assert not page.run().exception
        assert session.error is None
        return page

    return run_with_open_panels


def find_widget(widgets, label):
    return next(widget for widget in widgets if widget.label.replace("\\", "") == label)


def test_every_sample_and_lesson_renders_with_every_panel(session, run_page):
    for key in SAMPLE_TITLES:
        apply_action(session, OpenSample(key))
        assert bool(run_page(*PANELS).get("plotly_chart")) == (key != "blank")
    for key in LESSONS:
        apply_action(session, OpenLesson(key))
        assert run_page(*PANELS).get("plotly_chart")


def test_continuous_label_selects_regression_and_renders_every_panel(session, run_page):
    apply_action(session, SetLabel("kicks"))
    assert run_page(*PANELS).get("plotly_chart")
    assert session.scene.hyperparameters.task == "regression"


def test_label_can_be_selected_for_a_table_without_one(session, run_page):
    upload_file(session, "id,row\n1,1\n2,2\n3,3\n")
    run_page(*PANELS)
    apply_action(session, SetLabel("row"))
    assert run_page(*PANELS) and session.scene.roles.label == "row"


def test_read_options_of_a_second_file_can_be_corrected(session, run_page):
    file_key = session.add_file(b"kicks;kisses\n1;2\n", "rows")
    apply_action(session, OpenSecondFile("predict", file_name="rows", file_key=file_key))
    find_widget(run_page("Classify a file").selectbox, "First row").set_value("True")
    run_page("Classify a file")
    assert session.second_files["predict"].options.header is True


def test_recommended_k_is_an_undo_step_of_its_own(session, run_page):
    apply_action(session, SetK(39))
    next(item for item in run_page("Choose k").button if item.label.startswith("Use k")).click()
    run_page("Choose k")
    assert session.scene.k != 39
    assert apply_action(session, Undo()).k == 39


def test_unavailable_second_file_is_reported_in_its_panel(session, run_page):
    file_key = session.add_file(b"kicks,kisses\n1,2\n", "rows")
    apply_action(session, OpenSecondFile("predict", file_name="rows.csv", file_key=file_key))
    session.files.clear()
    send_requested_files(session)
    html_elements = run_page("Classify a file").get("html")
    assert any("rows.csv is not stored" in element.proto.body for element in html_elements)


def test_command_line_option_without_a_file_applies_to_the_default_sample(monkeypatch):
    request = Request(hyperparameters=Hyperparameters("manhattan"))
    monkeypatch.setenv(REQUEST_ENV_VAR, request.to_json())
    page, _ = build_app_arguments()
    scene = page.args[0].create_session().scene
    assert (scene.origin.sample_key, scene.hyperparameters.metric) == ("movies", "manhattan")


def test_outdated_tuning_result_is_reported(session, run_page):
    apply_action(session, StartTuning())
    apply_action(session, SetDatasetOption("fill", True))
    html_elements = run_page("Best model").get("html")
    assert any("no longer holds" in element.proto.body for element in html_elements)
