"""While test rows are shown, only training rows vote, exactly as in the evaluation."""

import base64
import json
import zlib
from copy import replace

import numpy as np
import pytest

from knnviz.export.handouts import render_worksheet
from knnviz.scene.actions import (
    CloseSecondFile,
    MoveQuery,
    OpenLink,
    OpenSecondFile,
    RenameColumn,
    SetDatasetOption,
    SetDisplayOption,
    SetFeatures,
    SetHyperparameters,
    SetK,
    SetQueryRow,
    SetQueryTestRow,
    SetQuestion,
    SetScaling,
    SetSplit,
    SetTestFold,
    Undo,
)
from knnviz.scene.links import encode_link
from knnviz.scene.project import encode_project
from knnviz.scene.question import compute_scene_digest
from knnviz.session import reports
from knnviz.session.encoding import encode_json
from knnviz.session.figure_encoder import FigureEncoder
from knnviz.session.share_view import build_share_view
from knnviz.session.tested_rows import build_tested_rows
from support.sessions import (
    apply_action,
    get_session_state,
    restore_on_new_server,
    send_requested_files,
    start_session,
    upload_file,
)

SHOW_TEST_ROWS = SetDisplayOption("shows_test_rows", True)
TEST_SETS = ["random", "first", "last", "folds", "leave-one-out", "file"]


def generate_csv(seed, row_count, is_regression=False, duplicate_count=0):
    """Return rows with distance ties, missing values, a rare category and a rare class."""
    rng, rows = np.random.default_rng(seed), []
    for index in range(row_count):
        x, y = rng.integers(0, 12), round(rng.normal(50, 20), 1)
        colour = "teal" if index == 1 else rng.choice(["tan", "plum"])
        label = "ab"[int(x + rng.normal(0, 3) > 6)] if index else "c"
        target = round(x * 3 + rng.normal(), 2) if is_regression else label
        rows.append(f"{x},{'' if index % 7 == 3 else y},{colour},{target}\n")
    return "x,y,colour,target\n" + "".join(rows + rows[:duplicate_count])


def upload_test_file(session, text):
    file_key = session.add_file(text.encode(), "test.csv")
    apply_action(session, OpenSecondFile("test", file_name="test.csv", file_key=file_key))


def start_holdout_session(test_set, seed=0, is_regression=False):
    session = start_session()
    upload_file(session, generate_csv(seed, 40, is_regression, duplicate_count=8 * (seed % 2)))
    assert session.scene.hyperparameters.is_regression == is_regression
    if test_set == "file":
        upload_test_file(session, generate_csv(seed + 100, 12, is_regression))
    else:
        apply_action(session, SetSplit(method=test_set))
    return session


def predict_by_k(session, max_k=9):
    predictions = session.get_results().query.predictions
    return [predictions.get_prediction(k) for k in range(1, max_k + 1)]


def decode_json(raw):
    return json.loads(encode_json(raw))


def get_figure(session):
    return decode_json(FigureEncoder(session.get_results()).encode_figure())


@pytest.mark.parametrize("test_set", TEST_SETS)
@pytest.mark.parametrize(
    ("seed", "is_regression", "fill", "hyperparameters"),
    [
        (0, False, True, {}),
        (1, False, False, {"weights": "distance", "distance_ties": "first"}),
        (2, False, False, {"metric": "gower"}),
        (3, True, True, {"metric": "manhattan"}),
        (4, False, True, {"class_weight": "balanced"}),
    ],
)
def test_verdict_of_a_clicked_test_row_equals_its_prediction_in_the_evaluation(
    test_set, seed, is_regression, fill, hyperparameters
):
    session = start_holdout_session(test_set, seed, is_regression)
    apply_action(session, SetDatasetOption("fill", fill))
    apply_action(session, SetScaling("standard"))
    apply_action(session, SetHyperparameters(**hyperparameters))
    session.test_row_filter = "all"
    results = session.get_results()
    evaluation = reports.get_evaluation(session, results)
    actions = build_tested_rows(session, results, evaluation, 3).query_actions
    assert len(actions) == len(evaluation.positions) >= 7
    for action, expected in zip(actions, evaluation.predictions[:9].T, strict=True):
        apply_action(session, action)
        if is_regression:
            assert predict_by_k(session) == pytest.approx(expected, rel=1e-12)
        else:
            assert predict_by_k(session) == [evaluation.classes[code] for code in expected]


@pytest.mark.parametrize("test_set", ["random", "first", "last", "file"])
def test_marked_rows_are_the_misclassified_rows_of_the_evaluation(test_set):
    session = start_holdout_session(test_set)
    apply_action(session, SHOW_TEST_ROWS)
    results = session.get_results()
    evaluation = reports.get_evaluation(session, results.whole_table)
    row_numbers = evaluation.table.row_numbers[evaluation.positions].tolist()
    assert get_figure(session)["holdout"]["markers"]["rowNumbers"] == row_numbers
    view = decode_json(FigureEncoder(results).encode_holdout_predictions(None))
    flags = np.frombuffer(zlib.decompress(base64.b64decode(view["isMarked"])), bool)
    expected_flags = evaluation.predictions != evaluation.targets
    assert flags.tolist() == expected_flags.ravel().tolist()
    expected_summary = f"{expected_flags[2].sum()} of {len(row_numbers)} test rows misclassified"
    assert view["summaries"][2] == expected_summary


@pytest.mark.parametrize("is_regression", [False, True])
@pytest.mark.parametrize(
    ("view", "features", "metric"),
    [
        ("line", ("x",), "euclidean"),
        ("plane", ("x", "y"), "euclidean"),
        ("slice", ("x", "y", "colour"), "manhattan"),
        ("map", ("x", "y", "colour"), "gower"),
    ],
)
def test_every_view_draws_the_query_test_row_at_the_star(view, features, metric, is_regression):
    session = start_holdout_session("last", is_regression=is_regression)
    apply_action(session, SetFeatures(features))
    apply_action(session, SetHyperparameters(metric=metric))
    apply_action(session, SetDisplayOption("prefers_map", False))
    apply_action(session, SetQueryTestRow(40))
    assert get_session_state(session).scene_error is None
    results, figure = session.get_results(), get_figure(session)
    markers = figure["holdout"]["markers"]
    assert (figure["view"], markers["rowNumbers"][-1]) == (view, 40)
    assert set(markers["rowNumbers"]).isdisjoint(figure["markers"]["rowNumbers"])
    assert markers["x"][-1] == results.plot.locate_query(results.query.values)[0]
    assert figure["bounds"][0] <= min(markers["x"]) <= max(markers["x"]) <= figure["bounds"][1]
    layers = decode_json(FigureEncoder(results).encode_layers(results.plot.bounds))
    assert layers["holdoutPredictions"]["version"] == figure["holdout"]["version"]


def test_test_rows_affect_neither_scaling_nor_fill_values_nor_handouts():
    session = start_session()
    upload_file(session, "x,y,target\n1,1,a\n2,2,a\n3,3,b\n4,4,b\n900,800,b\n5,,a\n")
    for action in (
        SetDatasetOption("fill", True),
        SetScaling("minmax"),
        SetSplit(method="last", part=0.3),
        SetQueryTestRow(6),
    ):
        apply_action(session, action)
    results = session.get_results()
    assert results.query.values.tolist() == [5, 2.5]
    assert results.predictor.model.metric.scale.divisors.tolist() == [3, 3]
    assert len(results.whole_table.dataset.points) == 6
    worksheet = render_worksheet(results, "")
    assert "900" not in worksheet.partition("<body>")[2]
    assert "Only the 4 training rows vote" in worksheet


def test_errors_are_counted_on_more_test_rows_than_are_drawn():
    session = start_session()
    upload_file(session, generate_csv(0, 1600))
    apply_action(session, SetSplit(part=0.5))
    apply_action(session, SHOW_TEST_ROWS)
    results = session.get_results()
    matrix = reports.get_evaluation(session, results.whole_table).compute_confusion_matrix(3)
    view = decode_json(FigureEncoder(results).encode_holdout_predictions(None))
    assert view["summaries"][2].startswith(f"{matrix.error_count} of {matrix.row_count} test rows")
    assert len(get_figure(session)["holdout"]["markers"]["x"]) == 500
    assert "A sample of 500 test rows is drawn." in get_figure(session)["caption"]
    assert "training rows vote" in FigureEncoder(results).render_working_html(3)


def test_fold_of_the_query_row_stays_held_out_when_the_query_moves():
    session = start_session("iris")
    apply_action(session, SetSplit(method="folds"))
    fold_indices = set()
    for row_number in range(1, 6):
        apply_action(session, SetQueryTestRow(row_number))
        fold_index = session.get_results().holdout.fold_index
        apply_action(session, MoveQuery((5, 3)))
        assert session.get_results().holdout.fold_index == fold_index
        fold_indices.add(fold_index)
    assert len(fold_indices) > 1
    apply_action(session, SetQueryRow(1))
    for fold_index in range(5):
        apply_action(session, SetTestFold(fold_index))
        assert session.get_results().holdout.fold_index == fold_index


@pytest.mark.parametrize("test_set", TEST_SETS)
def test_links_projects_and_stored_work_keep_the_test_rows_and_the_verdict(test_set):
    session = start_holdout_session(test_set, seed=1)
    apply_action(session, SetQueryTestRow(3))
    from_link, from_project = start_session(), start_session()
    apply_action(from_link, OpenLink(encode_link(session.scene)))
    upload_file(from_project, encode_project(session.scene))
    restored = restore_on_new_server(session)
    send_requested_files(restored, generate_csv(1, 40, duplicate_count=8), generate_csv(101, 12))
    expected_holdout = get_figure(session)["holdout"]
    for copy in (from_link, from_project, restored, restore_on_new_server(from_link)):
        assert copy.scene.shows_test_rows
        assert predict_by_k(copy) == predict_by_k(session)
        if expected_holdout:
            assert get_figure(copy)["holdout"]["markers"] == expected_holdout["markers"]


def test_saved_test_rows_follow_a_renamed_column_and_are_evaluated():
    session, copy = start_holdout_session("file"), start_session()
    apply_action(session, SHOW_TEST_ROWS)
    apply_action(copy, OpenLink(encode_link(session.scene)))
    apply_action(copy, RenameColumn(0, "width"))
    expected, actual = (reports.get_evaluation(s, s.get_results()) for s in (session, copy))
    assert actual.predictions.tolist() == expected.predictions.tolist()
    apply_action(copy, SetDisplayOption("uses_saved_test_rows", False))
    assert copy.get_results().holdout.split == copy.scene.split


def test_test_file_enters_a_link_only_while_shown_and_with_consent():
    session = start_session("movies")
    table = session.scene.table
    row = table.get_row(0, table.names)
    upload_test_file(session, f"{','.join(row)}\n{','.join(row.values())}\n")
    assert build_share_view(session.scene, None).fragment == encode_link(start_session().scene)
    view = build_share_view(apply_action(session, SHOW_TEST_ROWS), None)
    assert view.fragment is None
    assert any("test file's 1 row" in note for note in view.link_notes)


def test_unusable_test_file_leaves_the_plot_and_says_why():
    session = start_session("iris")
    apply_action(session, SHOW_TEST_ROWS)
    upload_test_file(session, "other,columns\n1,2\n")
    figure = get_figure(session)
    assert figure["holdout"] is None
    assert figure["caption"].startswith("No test rows are shown, and all rows vote. The second")
    apply_action(session, CloseSecondFile("test"))
    assert get_figure(session)["caption"].startswith("Only the 1")


def test_shortcut_and_undo_toggle_the_test_rows_and_k_reuses_the_holdout():
    session = start_session("iris")
    holdout = apply_action(session, SHOW_TEST_ROWS) and session.get_results().holdout
    apply_action(session, SetK(7))
    assert session.get_results().holdout is holdout
    assert not apply_action(session, get_session_state(session).shortcuts[0].action).shows_test_rows
    assert apply_action(session, Undo()).shows_test_rows


def test_question_depends_on_the_split_only_while_it_is_shown():
    session = start_session("movies")
    scene = apply_action(session, SetK(50))
    assert compute_scene_digest(replace(scene, seed=1)) == compute_scene_digest(scene)
    apply_action(session, SHOW_TEST_ROWS)
    scene = apply_action(session, SetQuestion("Which class?"))
    assert scene.posed_scene[1] == session.get_results().k
    assert compute_scene_digest(replace(scene, seed=1)) != compute_scene_digest(scene)


def test_link_with_a_split_closes_the_test_file_of_the_tab():
    link = encode_link(apply_action(start_session(), SetDisplayOption("shows_test_rows", True)))
    session = start_session()
    file_key = session.add_file(b"kicks,kisses,genre\n1,2,Action\n", "test")
    apply_action(session, OpenSecondFile("test", file_name="test.csv", file_key=file_key))
    assert apply_action(session, OpenLink(link)).test_file is None
