"""The chart of the score after each step of forward feature selection."""

import numpy as np

from knnviz.analysis.tuning import TuningResult
from knnviz.explanation.tuning import get_score_name
from knnviz.figures.chart import BLUE, GREEN, Axis, Chart, Series
from knnviz.messages import translate


def build_selection_chart(result: TuningResult) -> Chart:
    best, steps = result.best, result.selection_curve
    x, y = np.transpose([(len(step.feature_indices), step.score) for step in steps])
    series = [
        Series(translate("forward selection"), x, y, BLUE, "solid"),
        Series("", x, y, BLUE, "points"),
    ]
    # A model on all features can be hundreds of features beyond the last step.
    if (feature_count := len(best.feature_indices)) <= 2 * len(steps):
        x, y = np.array([[feature_count], [best.score]])
        series.append(Series(translate("best model"), x, y, GREEN, "ring"))
    return Chart(
        translate("The score against the number of features. The table below has the values."),
        Axis(translate("number of features"), is_integer=True),
        Axis(get_score_name(result), is_percent=not best.hyperparameters.is_regression),
        series,
    )
