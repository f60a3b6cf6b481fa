"""The size, opacity and tooltip of the markers."""

import numpy as np

from knnviz.figures.fading import (
    MAX_OPACITY,
    compute_marker_opacities,
    compute_trace_opacities,
)
from knnviz.figures.plotly_spec import build_plotly_spec
from knnviz.figures.scatter import build_query_row_view
from knnviz.figures.stacks import build_stacks
from knnviz.scene.samples import open_sample
from knnviz.scene.transforms import with_features
from support.sessions import compute_results, open_scene


def test_opacity_falls_with_the_distance_in_the_other_columns():
    results = compute_results(open_sample("iris"))
    plot, query = results.plot, results.query.values
    points = results.predictor.model.points[plot.markers.first_rows]
    distances = np.linalg.norm(np.delete(points - query, plot.columns, axis=1), axis=1)
    opacities = compute_marker_opacities(plot, query)[np.argsort(distances)]
    assert (np.diff(opacities) < 1e-9).all()
    assert opacities[-1] < opacities[0] / 2 and opacities[0] <= MAX_OPACITY < 1


def test_opacities_match_the_traces_and_do_not_change_during_a_drag():
    results = compute_results(open_sample("iris"))
    plot, query = results.plot, results.query.values.copy()
    opacities = compute_trace_opacities(plot, query)
    assert list(map(len, opacities)) == [len(trace["x"]) for trace in build_plotly_spec(plot).data]
    query[list(plot.columns)] += 1
    assert compute_trace_opacities(plot, query) == opacities


def test_classes_at_one_position_are_nested_in_drawing_order():
    positions = np.array([[0.0, 0], [0, 0], [0, 0], [1, 1]])
    style_indices, row_counts = np.array([1, 0, 1, 1]), np.array([40, 1, 9, 1])
    stacks = build_stacks(positions, style_indices, row_counts, allows_labels=True)
    assert stacks.first_markers.tolist() == [1, 0, 3]
    outer_scale, inner_scale, single_scale = stacks.scales
    assert inner_scale < 0.8 * outer_scale and single_scale == 1
    assert stacks.labelled_row_counts == {0: 50}


def test_query_row_is_hidden_only_if_no_other_row_shares_its_point():
    plot = compute_results(open_scene("x,y,c\n1,1,a\n1,1,a\n2,5,b\n4,3,b\n")).plot
    assert build_query_row_view(plot, 0).point_index is None
    query_row = build_query_row_view(plot, 3)
    assert build_plotly_spec(plot).data[query_row.trace_index]["x"][query_row.point_index] == 4


def test_tooltip_groups_large_numbers_but_not_years():
    scene = open_scene("year,pay,c\n2015,92158.651,a\n2019,31000.5,b\n2011,500.25,b\n")
    scene = with_features(scene, ["year", "pay"])
    markers = compute_results(scene).plot.build_markers_view(np.arange(3))
    assert [column.values[0] for column in markers.tooltip_columns] == ["2015", "92,159"]
