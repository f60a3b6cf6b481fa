import numpy as np
import pytest

from knnviz.analysis.default_view import find_best_feature_pair, find_precision
from knnviz.analysis.defaults import choose_roles
from knnviz.scene.samples import open_sample
from support.passengers import build_passenger_csv
from support.role_tables import build_table
from support.sessions import build_wide_csv, explain_scene, open_scene


def test_passengers_open_on_a_typical_query_and_continuous_axes():
    scene = open_scene(build_passenger_csv())
    assert (scene.view, scene.axes) == ("slice", ("Age", "Fare"))
    for name in scene.axes:
        low, high = np.nanquantile(scene.table[name].numbers, [0.1, 0.9])
        assert low <= float(scene.query[name]) <= high
    assert all(scene.query[name].isdigit() for name in ("Pclass", "Age", "SibSp", "Parch"))
    explanation = explain_scene(scene)
    assert not (explanation.distance_tie or explanation.vote_tie)


def test_query_is_not_in_the_gap_between_clusters():
    assert not 2 < float(open_sample("iris").query["petal length (cm)"]) < 3


@pytest.mark.parametrize("distort", [lambda x: np.exp(2 * x), lambda x: np.sign(x)])
def test_readable_axis_is_preferred_to_a_slightly_better_one(distort):
    x, y, noise = np.random.default_rng(0).normal(size=(3, 400))
    side = np.where((x > 0) & (y > -0.5), "in", "out")
    table = build_table(distorted=distort(x), x=x + 0.1 * noise, y=y, side=side)
    roles = choose_roles(table, "side", ["distorted", "x", "y"])
    assert find_best_feature_pair(table, roles) == ("x", "y")


def test_table_with_a_crowded_circle_opens_as_a_map():
    assert open_scene(build_wide_csv(100, 30)).view == "map"


@pytest.mark.parametrize(
    ("values", "expected"), [([3, -40], 1), ([0.1, 4.9], 0.1), ([7.25], 0.01), ([1 / 3], None)]
)
def test_find_precision(values, expected):
    assert find_precision(np.array(values, float)) == expected


@pytest.mark.parametrize(("has_subtype", "expected"), [(True, "map"), (False, "slice")])
def test_slice_with_a_single_region_opens_as_a_map(has_subtype, expected):
    rows = [
        f"{index % 4 + x:.2f},{y:.2f},{'pqrs'[index % 4 if has_subtype else index // 4 % 4]},"
        f"{'aabb'[index % 4]}\n"
        for index, (x, y) in enumerate(np.random.default_rng(0).random((60, 2)))
    ]
    scene = open_scene("x,y,subtype,class\n" + "".join(rows))
    assert (len(scene.roles.features), scene.view) == (3, expected)
