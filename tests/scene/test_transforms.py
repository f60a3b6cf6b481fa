"""How the settings respond to changes of the table and of each other."""

from copy import replace

import pytest

from knnviz.scene.editing import with_cells, with_edit
from knnviz.scene.samples import open_sample
from knnviz.scene.transforms import with_features, with_hyperparameters, with_query_row
from knnviz.tables.edits import Edit
from support.sessions import compute_results, open_scene


def test_edit_preserves_scaling_and_palette_order():
    cells = [(42, 1, "90000"), (42, 2, "1"), (42, 3, "Abstract")]
    scene = with_cells(open_sample("movies"), cells)
    assert scene.hyperparameters.scaling == "none"
    assert scene.palette == ("Action", "Romance", "Abstract")
    assert with_features(scene, ["kisses", "kicks"]).hyperparameters.scaling == "none"
    assert with_hyperparameters(scene, metric="manhattan").hyperparameters.scaling == "none"
    one_feature_scene = with_features(scene, ["kicks"])
    assert with_features(one_feature_scene, ["kisses", "kicks"]).hyperparameters.scaling == "minmax"


def test_auto_scaling_depends_on_metric():
    scene = with_hyperparameters(open_sample("customers"), metric="hamming")
    assert scene.hyperparameters.scaling == "none"
    assert with_hyperparameters(scene, metric="euclidean").hyperparameters.scaling == "minmax"


def test_k_is_clamped_to_row_count():
    scene = replace(open_sample("six_films"), k=6)
    assert compute_results(with_edit(scene, Edit(deleted_rows=[1, 2, 3, 4]))).k == 2


def test_query_row_is_cleared_only_by_its_own_deletion():
    scene = with_query_row(open_sample("six_films"), 3)
    assert compute_results(with_edit(scene, Edit(deleted_rows=[1]))).query.excluded_index == 1
    scene = with_edit(scene, Edit(deleted_rows=[3]))
    assert (scene.query_row_number, scene.query) == (None, {"kicks": "1", "kisses": "81"})


@pytest.mark.parametrize(
    ("text", "expected_view"),
    [
        ("x,c\n1,a\n2,a\n8,b\n9,b\n", "line"),
        ("x,y,z,c\n1,5,2,a\n2,3,3,a\n8,1,1,b\n9,4,7,b\n", "slice"),
        ("sky,wind,play\nsun,low,yes\nrain,high,no\nsun,high,yes\n", "map"),
    ],
)
def test_default_view_depends_on_features(text, expected_view):
    assert open_scene(text).view == expected_view
