"""The tabs of Choose k: the threshold, the comparison and the charts."""

import io

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier

from knnviz.export.downloads import iter_download
from knnviz.figures.chart_plotly import build_chart_figure
from knnviz.figures.comparison import build_region_figure
from knnviz.figures.diagnostics import build_regression_charts, build_roc_chart
from knnviz.figures.grid import build_grid
from knnviz.scene.actions import OpenSample, SetK, SetLabel, SetSplit, SetThreshold
from knnviz.scene.samples import SAMPLE_TITLES
from knnviz.session import comparison, reports
from knnviz.session.tested_rows import build_tested_rows
from support.sessions import apply_action, start_session, upload_file


@pytest.fixture
def frame():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(120, 2)).round(5) * [1, 100], columns=["x", "y"])
    return frame.assign(label=np.where(frame["x"] + random.normal(size=120) > 0, "<b>yes", "no"))


@pytest.fixture
def session(frame):
    session = start_session()
    upload_file(session, frame.to_csv(index=False))
    apply_action(session, SetSplit(method="first"))
    apply_action(session, SetK(5))
    return session


def read_download(session, kind):
    return b"".join(iter_download(session, kind)[1]).decode()


@pytest.mark.parametrize("positive_class", ["<b>yes", "no"])
@pytest.mark.parametrize("min_share", [0, 0.2, 0.6, 0.61, 1])
def test_threshold_moves_the_matrix_rows_and_downloads(session, frame, positive_class, min_share):
    results = session.get_results()
    training_model = reports.get_evaluation(session, results).training_predictor.model
    points = frame[list(results.dataset.roles.features)].to_numpy()
    points = points / training_model.metric.scale.divisors
    model = KNeighborsClassifier(5).fit(points[30:], frame["label"][30:])
    shares = model.predict_proba(points[:30])[:, list(model.classes_).index(positive_class)]
    expected = shares >= min_share
    error_count = (expected != (frame["label"][:30] == positive_class)).sum()

    apply_action(session, SetThreshold(positive_class, min_share))
    evaluation = reports.get_evaluation(session, results)
    assert evaluation.compute_confusion_matrix(5).error_count == error_count
    assert build_tested_rows(session, results, evaluation, 5).row_count == error_count
    tested_rows = pd.read_csv(io.StringIO(read_download(session, "tested")))
    np.testing.assert_array_equal(tested_rows["prediction"] == positive_class, expected)
    assert "A threshold replaces" in read_download(session, "report")

    chart = build_roc_chart(evaluation, 5, evaluation.classes.index(positive_class))
    curve, _, marker = chart.series
    assert np.hypot(curve.x - marker.x, curve.y - marker.y).min() < 1e-12
    assert "<b>" not in build_chart_figure(chart).data[0].name


def test_threshold_does_not_apply_to_other_classes(session):
    apply_action(session, SetThreshold("no", 0.9))
    apply_action(session, OpenSample("movies"))
    assert reports.get_evaluation(session, session.get_results()).threshold is None


def test_raw_and_scaled_regions_come_from_the_training_rows(session, frame):
    raw, scaled = comparison.compare_scalings(session.get_results())
    assert raw.evaluation.scores[4] < scaled.evaluation.scores[4]
    points = frame[list(session.scene.axes)].to_numpy()
    model = KNeighborsClassifier(5).fit(points[30:], frame["label"][30:])
    x_limits, y_limits = raw.grid.limits
    regions = raw.grid.style_indices[4]
    expected = model.predict(build_grid(x_limits, y_limits[::-1], len(regions)))
    assert np.array(raw.evaluation.classes)[regions.ravel()].tolist() == expected.tolist()


def test_residuals_are_actual_minus_predicted(session):
    apply_action(session, SetLabel("x"))
    evaluation = reports.get_evaluation(session, session.get_results())
    fit, residuals = (chart.series[0] for chart in build_regression_charts(evaluation, 5))
    np.testing.assert_array_equal(fit.x, evaluation.targets)
    np.testing.assert_allclose(residuals.y, fit.x - fit.y)


@pytest.mark.parametrize("key", [key for key in SAMPLE_TITLES if key != "blank"])
def test_every_sample_has_a_comparison_and_a_report(key):
    session = start_session()
    apply_action(session, OpenSample(key))
    apply_action(session, SetSplit(method="folds"))
    for panel in comparison.compare_k_values(session.get_results(), [1, 2]):
        assert panel.grid is None or build_region_figure(panel.grid, panel.k).layout.images
    assert "Recommended: k = " in read_download(session, "report")
