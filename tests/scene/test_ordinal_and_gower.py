"""Ordinal columns and Gower distance in a session."""

import pandas as pd
import pytest

import knnviz
from knnviz.errors import InputError
from knnviz.scene import actions
from knnviz.scene.editing import with_cells, with_point
from knnviz.scene.links import decode_link, encode_link
from knnviz.scene.project import decode_project, encode_project
from knnviz.session.query_view import build_query_view
from knnviz.tables.io.reader import read
from knnviz.tables.options import ReadOptions
from support.sessions import (
    apply_action,
    compute_results,
    explain_scene,
    get_session_state,
    restore_on_new_server,
    send_requested_files,
    start_session,
    upload_file,
)

LEVELS = ("none", "low", "high")
MACHINES = "pressure,speed,class\nlow,1,idle\nnone,2,idle\nhigh,3,busy\nHigh,4,busy\nlow,5,idle\n"
TREES = "height,girth,class\n10,2,fir\n30,9,oak\n32,,oak\n,5,elm\n,,elm\n20,4,elm\n11,,?\n"


def open_ordinal_session():
    session = start_session()
    upload_file(session, MACHINES)
    apply_action(session, actions.SetColumnOrder(0, LEVELS))
    return session


def test_levels_count_as_indices_and_can_be_an_axis():
    scene = open_ordinal_session().scene
    assert scene.get_dataset().points[:, 0].tolist() == [1, 0, 2, 2, 1]
    assert scene.plotted_features == ("pressure", "speed")
    assert build_query_view(compute_results(scene)).fields[0].options == list(LEVELS)
    assert with_point(scene, 1, [7.4, 1]).table["pressure"].cells.get_text(0) == "high"


def test_order_survives_undo_and_stored_work():
    session = open_ordinal_session()
    assert not apply_action(session, actions.Undo()).table["pressure"].schema.levels
    apply_action(session, actions.Redo())
    restored = restore_on_new_server(session)
    send_requested_files(restored, MACHINES)
    assert restored.scene.table["pressure"].schema.levels == LEVELS
    scene = apply_action(session, actions.SetColumnKind(0, "category"))
    assert scene.get_dataset().features[0].is_categorical


def test_order_survives_link_and_project():
    scene = open_ordinal_session().scene
    assert decode_link(encode_link(scene)).table["pressure"].schema.levels == LEVELS
    assert decode_project(encode_project(scene))[0]["pressure"].schema.levels == LEVELS


def test_value_outside_levels_is_an_error():
    with pytest.raises(InputError, match="“none” in row 2"):
        read(MACHINES.encode(), ReadOptions(orders={"pressure": ["low", "high"]}))
    scene = open_ordinal_session().scene
    with pytest.raises(InputError, match="“huge” in row 3"):
        with_cells(scene, [(3, 0, "huge")]).get_dataset()
    with pytest.raises(InputError, match="one of the levels"):
        scene.get_dataset().parse_query({"pressure": "1", "speed": "1"})


@pytest.mark.parametrize("levels", [["low"], ["low", "high", "none", "Low"], [*LEVELS, ""]])
def test_invalid_levels_are_rejected(levels):
    with pytest.raises(InputError, match="level"):
        read(MACHINES.encode(), ReadOptions(orders={"pressure": levels}))


def test_ordered_categorical_is_ordinal():
    frame = knnviz.read_table(MACHINES.encode(), orders={"pressure": LEVELS})
    model = knnviz.fit(frame["pressure"], frame["class"])
    assert model.explain("none", k=5).radius == 2
    with pytest.raises(InputError, match="not one of the levels"):
        model.predict(["huge"], k=1)
    unordered = pd.DataFrame(frame["pressure"].cat.as_unordered())
    assert knnviz.fit(unordered, frame["class"]).explain("none", k=5).radius == 1


def test_gower_takes_rows_and_query_with_missing_values():
    session = start_session()
    upload_file(session, TREES)
    scene = apply_action(session, actions.SetHyperparameters(metric="gower"))
    assert scene.query == {"height": "11", "girth": ""}
    assert explain_scene(scene).prediction == "fir"
    results = compute_results(scene)
    assert results.query.predictions.max_k == 4
    assert any("1 row with no feature in common" in n for n in build_query_view(results).notes)
    assert results.dataset.incomplete_indices.tolist() == [4]
    assert results.dataset.partial_indices.tolist() == [2, 3]
    assert abs(results.plot.positions).max() < 2
    assert get_session_state(session)
    assert explain_scene(decode_link(encode_link(scene))).votes == explain_scene(scene).votes
    scene = apply_action(session, actions.SetHyperparameters(metric="euclidean"))
    assert all(scene.query.values())


def test_fill_completes_the_unlabelled_row():
    session = start_session()
    upload_file(session, TREES)
    scene = apply_action(session, actions.SetDatasetOption("fill", True))
    assert (scene.query_row_number, scene.query) == (7, {"height": "11", "girth": "4.5"})
