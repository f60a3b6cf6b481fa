import numpy as np
import pytest

from knnviz.figures.chart import BLUE, Axis, Chart, Series
from knnviz.figures.chart_plotly import build_chart_figure


@pytest.mark.parametrize("score", [0.0, 0.6, 1.0])
def test_axis_of_a_constant_percentage_stays_near_it(score):
    series = Series("score", np.array([1.0, 2.0]), np.full(2, score), BLUE, "solid")
    chart = Chart("", Axis("k", is_integer=True), Axis("accuracy", is_percent=True), [series])
    low, high = build_chart_figure(chart).layout.yaxis.range
    assert max(score - 0.1, -0.01) < low < score < high < min(score + 0.1, 1.01)
