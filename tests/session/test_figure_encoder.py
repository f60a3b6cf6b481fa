import msgspec
import numpy as np
import pytest

from knnviz.figures.view_models import AnswerView, Layers
from knnviz.scene.actions import SetDisplayOption, SetHyperparameters, SetMaxK, SetQueryRow
from knnviz.scene.transforms import with_query
from knnviz.session.figure_encoder import FigureEncoder
from support.sessions import apply_action, compute_results, open_scene, start_session


@pytest.mark.parametrize(
    "action",
    [
        SetDisplayOption("shows_vote_strength", True),
        SetMaxK(100),
        SetQueryRow(3),
        SetHyperparameters(weights="distance"),
    ],
)
def test_answer_has_the_versions_of_the_layers_after_a_change(action):
    session = start_session()
    FigureEncoder(session.get_results()).encode_answer()
    apply_action(session, action)
    encoder = FigureEncoder(session.get_results())
    answer = msgspec.json.decode(encoder.encode_answer(), type=AnswerView)
    layers = msgspec.json.decode(encoder.encode_layers((0, 100, 0, 100)), type=Layers)
    assert answer.regions_version == layers.regions.version
    assert answer.scores_version == layers.scores.version


def test_wide_range_feature_does_not_collapse_the_map_to_a_line():
    rows = [f"{age},{'fm'[age % 2]},{'ab'[age % 3 > 0]}" for age in range(5, 60, 5)]
    scene = with_query(open_scene("\n".join(["age,sex,c", *rows])), {"age": "32", "sex": "f"})
    width, height = np.ptp(compute_results(scene).plot.positions, axis=0)
    assert height > width / 4
