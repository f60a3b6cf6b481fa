"""The background search for the best model, and the exported script."""

import runpy
import threading

import pytest

from knnviz.explanation.tuning import build_tuning_sections
from knnviz.export.script import generate_sklearn_script
from knnviz.paths import DATA_DIRECTORY
from knnviz.scene.actions import SetCells, SetK, StartTuning, Undo
from support.sessions import (
    apply_action,
    get_stored_json,
    restore_on_new_server,
    restore_stored_json,
    start_session,
)


@pytest.fixture
def endless_search(monkeypatch):
    """Replace the search with one that reports progress until it is cancelled."""

    def tune_model(predictor, max_k, report_progress, scoring):
        while not threading.Event().wait(0.001):
            report_progress(0)

    monkeypatch.setattr("knnviz.session.tuner.tune_model", tune_model)


def test_edit_stops_tuning_but_changing_k_does_not():
    session = start_session("wine")
    session.dispatch_action(StartTuning())
    tuner = session.tuner
    session.dispatch_action(SetK(9))
    assert session.tuner is tuner
    session.dispatch_action(SetCells([(1, 0, "12")]))
    tuner.thread.join()
    assert session.tuner is None and tuner.outcome is None


def test_closing_a_session_cancels_only_its_own_search(endless_search):
    session = start_session()
    apply_action(session, StartTuning())
    thread = session.tuner.thread
    reloaded = restore_stored_json(get_stored_json(session), previous=session)
    session.cancel_search()
    thread.join(timeout=60)
    assert (thread.is_alive(), session.tuner, session.is_tuning_outdated) == (False, None, False)
    assert reloaded.tuner.thread.is_alive()
    reloaded.cancel_search()


def test_finished_search_is_sent_restored_and_valid_again_after_undo():
    session, changed_threads = start_session(), []
    session.on_change = lambda: changed_threads.append(threading.current_thread())
    apply_action(session, SetCells([(1, 1, "12")]))
    apply_action(session, StartTuning())
    tuner = session.tuner
    tuner.thread.join()
    session.cancel_search()
    assert session.tuner is tuner and tuner.thread in changed_threads
    apply_action(session, SetCells([(1, 1, "13")]))
    restored = restore_on_new_server(session)
    assert (restored.tuner, restored.is_tuning_outdated) == (None, True)
    apply_action(restored, Undo())
    expected_sections = build_tuning_sections(tuner.outcome, "euclidean")
    assert build_tuning_sections(restored.tuner.outcome, "euclidean") == expected_sections


def test_tuning_reports_too_few_rows():
    session = start_session("six_films")
    session.dispatch_action(StartTuning())
    session.tuner.thread.join()
    assert "at least 10 rows" in str(session.tuner.outcome)


@pytest.mark.parametrize("sample_key", ["penguins", "digits"])
def test_script_reading_the_csv_file_gives_the_same_prediction(tmp_path, capsys, sample_key):
    query = start_session(sample_key).get_results().query
    csv_path = str(DATA_DIRECTORY / f"{sample_key}.csv")
    script = generate_sklearn_script(query, 5).replace("FILE = None", f"FILE = {csv_path!r}")
    (tmp_path / "model.py").write_text(script.replace("np.loadtxt", "not_used"), "utf-8")
    runpy.run_path(str(tmp_path / "model.py"), run_name="__main__")
    assert capsys.readouterr().out.splitlines()[0] == query.predictions.explain(5).prediction
