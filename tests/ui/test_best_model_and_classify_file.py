"""The widgets of the Best model and Classify a file panels."""

import pytest
from streamlit.testing.v1 import AppTest

from knnviz.scene.actions import OpenSecondFile, SetColumnsUsed, StartTuning
from support.sessions import apply_action, build_wide_csv, start_session, upload_file


def run_script(session):
    # AppTest runs this function's source on its own, without the module's imports.
    from knnviz.ui.best_model import show_best_model
    from knnviz.ui.classify_file import show_classify_file
    from knnviz.ui.widgets import collect_widget_actions

    for action in collect_widget_actions():
        session.dispatch_action(action)
    show_best_model(session, session.get_results())
    show_classify_file(session, session.get_results())


@pytest.fixture
def session():
    return start_session()


@pytest.fixture
def page(session):
    return AppTest.from_function(run_script, args=[session], default_timeout=60)


def test_model_that_needs_a_removed_column_cannot_be_used(session, page):
    apply_action(session, StartTuning())
    session.tuner.thread.join()
    assert not page.run().button("button Use this model").disabled
    assert page.get("plotly_chart")
    result = session.tuner.outcome
    apply_action(session, SetColumnsUsed(tuple(result.get_feature_names(result.best)[:1]), False))
    assert page.run().button("button Use this model").disabled
    assert not page.button("button Search again").disabled


def test_wide_table_lists_the_excluded_columns(session, page):
    upload_file(session, build_wide_csv(20, 70))
    assert page.run().multiselect[0].value == []
    page.multiselect[0].select("gene 3").run()
    allowed_names = session.tuning_options.list_allowed_columns(session.scene)
    assert set(session.scene.roles.features) - set(allowed_names) == {"gene 3"}


def test_preview_is_escaped_html_without_a_download_of_its_own(session, page):
    file_key = session.add_file(b"note,kicks,kisses\n" + b"<b>x</b>,1,2\n" * 500, "rows")
    apply_action(session, OpenSecondFile("predict", file_name="rows", file_key=file_key))
    html = "".join(element.proto.body for element in page.run().get("html"))
    assert not page.exception and not page.dataframe
    assert html.count("&lt;b&gt;x&lt;/b&gt;") == 100 and "The download has all 500." in html
