"""The view models and the working agree with the model's predictions."""

import base64
import itertools
import zlib

import msgspec
import numpy as np
import pytest
from plotly.colors import sample_colorscale, unlabel_rgb

from knnviz.explanation.verdict import format_class_score
from knnviz.explanation.working import build_working
from knnviz.figures.answers import build_answer_view
from knnviz.figures.grid import build_grid
from knnviz.figures.palette import build_class_palette, build_regression_palette
from knnviz.figures.regions import build_regions_view
from knnviz.figures.scatter import build_figure_view
from knnviz.figures.view_models import QueryView
from knnviz.knn.hyperparameters import CHOICES
from knnviz.scene.samples import open_sample
from knnviz.scene.transforms import with_features, with_hyperparameters, with_scaling
from support.sessions import compute_results, explain_scene, open_scene


def unpack_array(text):
    return np.frombuffer(zlib.decompress(base64.b64decode(text)), np.uint8)


def build_answer(results):
    return build_answer_view(
        results.query,
        results.plot,
        query_view=QueryView(fields=[], axes=[], image=None, notes=[], text=""),
        figure_version="",
        regions_version="",
        scores_version="",
    )


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev", "minkowski"])
def test_slice_regions_match_predictions_with_other_features_fixed(metric):
    scene = with_hyperparameters(open_sample("penguins"), metric=metric, p=3, weights="distance")
    results = compute_results(scene)
    box = results.plot.bounds
    regions = build_regions_view(
        results.query, results.plot, box, 5, version="", viewport_key="", with_vote_shares=True
    )
    queries = np.tile(results.query.values, (413, 1))
    queries[:, list(results.plot.columns)] = build_grid(box[:2], (box[3], box[2]), 200)[::97]
    totals = results.predictor.model.map_vote_totals(queries, 5, lambda totals: totals[-1])
    expected_codes = results.predictor.model.predict_by_k(queries, range(5, 6))[0]
    assert scene.view == "slice" and len(set(expected_codes)) > 1
    assert (unpack_array(regions.style_indices)[-40_000::97] == expected_codes).all()
    vote_shares = unpack_array(regions.vote_shares)[-40_000::97] / 255
    assert vote_shares == pytest.approx(totals.max(axis=0) / totals.sum(axis=0), abs=0.003)


@pytest.mark.parametrize("scaling", ["none", "standard"])
def test_cosine_outline_edges_are_at_the_radius(scaling):
    scene = with_scaling(with_hyperparameters(open_sample("movies"), metric="cosine"), scaling)
    results = compute_results(scene)
    step, metric = build_answer(results).steps[6], results.predictor.model.metric
    edges = metric.prepare_points(np.array(step.outline)[[1, -1]])
    distances = metric.compute_distances(edges, metric.prepare_points(results.query.values))
    assert distances == pytest.approx(step.radius)


@pytest.mark.parametrize("task", CHOICES["task"])
@pytest.mark.parametrize("features", ["a", "ab", "abc"])
@pytest.mark.parametrize("metric", CHOICES["metric"])
def test_every_configuration_has_view_models_and_a_working(metric, features, task):
    scene = open_scene("a,b,c,class\n1,0,2,1\n1,0,2,0\n0,0,0,1\n3,1,0,0\n2,5,1,0\n4,2,2,1\n")
    scene = with_hyperparameters(with_features(scene, features), metric=metric, task=task)
    results = compute_results(scene)
    figure = build_figure_view(results.plot, version="", viewport_key="", lesson=None)
    answer = build_answer(results)
    assert len(figure.markers.x) > 3
    assert len(answer.steps) == 6
    header, nearest_row = build_working(results.query, 3, as_table=True)[0].table[:2]
    assert nearest_row[header.index("distance")] == answer.ranking.distances[0]
    # Encoding rejects NumPy scalars, and decoding validates each value against its declared type.
    for view_model in figure, answer:
        msgspec.json.decode(msgspec.json.encode(view_model), type=type(view_model))


def test_class_palette_matches_colour_names_and_separates_ten_classes():
    colours = np.array(build_class_palette(["Green", "Red", *"abcdefgh"], [], "c").rgb_colours)
    assert (colours[0].argmax(), colours[1].argmax()) == (1, 0)
    assert min(np.linalg.norm(a - b) for a, b in itertools.combinations(colours, 2)) > 55


def test_numeric_class_name_is_prefixed_with_the_label():
    assert build_class_palette(["0", "1"], [], "Survived").styles[1].name == "Survived = 1"


def test_regression_palette_matches_plotly_plasma_scale():
    expected_colours = sample_colorscale("Plasma", np.linspace(0.08, 0.9, 64).tolist())
    palette = build_regression_palette(np.arange(10.0))
    assert palette.rgb_colours == [unlabel_rgb(colour) for colour in expected_colours]


def test_integer_columns_get_an_integer_default_query():
    rows = "".join(f"{n % 5},{n * 7 % 4},{'ab'[n % 3 > 0]}\n" for n in range(40))
    assert all(value.isdigit() for value in open_scene(f"kids,cars,c\n{rows}").query.values())


def test_close_weighted_scores_have_enough_decimals_to_differ():
    scene = with_hyperparameters(open_scene("x,class\n-1000,a\n1004,b\n0,?\n"), weights="distance")
    explanation = explain_scene(scene)
    scores = [format_class_score(explanation, name, scene.hyperparameters) for name in "ab"]
    assert scores == ["50.1%", "49.9%"]


@pytest.mark.parametrize(("last_value", "expected_top"), [(120, None), (5_000, 100)])
def test_plot_opens_without_outliers_only_if_they_flatten_the_rows(last_value, expected_top):
    values = [*(index * 37 % 100 for index in range(199)), last_value]
    rows = [f"{index * 7 % 61},{value},{'ab'[index % 2]}" for index, value in enumerate(values)]
    plot = compute_results(open_scene("\n".join(["x,y,class", *rows]))).plot
    top = plot.inlier_bounds and plot.inlier_bounds[3]
    assert top == (expected_top and pytest.approx(expected_top, abs=3))
