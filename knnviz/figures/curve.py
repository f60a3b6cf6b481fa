"""The score against k: the strip under the slider, and the chart of Choose k."""

import numpy as np

from knnviz.analysis.curve import Curve
from knnviz.analysis.selection import KSelection
from knnviz.arrays import FloatArray
from knnviz.explanation.number_formats import format_percent
from knnviz.figures.chart import BLUE, GREEN, GREY, ORANGE, PURPLE, Axis, Chart, Series, SeriesStyle
from knnviz.figures.view_models import ScoresView
from knnviz.messages import translate

_MAX_BASELINE_STRETCH = 2


def build_scores_view(curve: Curve, *, version: str) -> ScoresView:
    """Return the curve that is drawn under the slider."""
    scores, prefix = curve.scores, "≈" if curve.evaluated_count < curve.row_count else ""
    return ScoresView(
        version=version,
        title=translate("error") if curve.is_error else translate("accuracy"),
        heights=((scores - scores.min()) / (np.ptp(scores) or 1)).round(3).tolist(),
        texts=[prefix + _format_short_score(score, curve.is_error) for score in scores.tolist()],
    )


def build_curve_chart(selection: KSelection, current_k: int) -> Chart:
    curve, evaluation, test_scores = selection.curve, selection.evaluation, selection.test_scores
    k_values, recommended_k = np.arange(1.0, len(curve.scores) + 1), selection.recommended_k

    def build_line(name: str, scores: FloatArray, colour: str, style: SeriesStyle) -> Series:
        return Series(name, k_values[: len(scores)], scores[: len(k_values)], colour, style)

    def build_marker(name: str, k: int, colour: str, style: SeriesStyle) -> Series:
        return Series(name, k_values[k - 1 : k], curve.scores[k - 1 : k], colour, style)

    series = []
    if not curve.is_error:
        low, high = curve.confidence_interval
        x, y = np.append(k_values, k_values[::-1]), np.append(high, low[::-1])
        series.append(Series(translate("95% interval"), x, y, BLUE, "band"))
    fold_scores = evaluation.fold_scores if evaluation else ()
    for index, scores in enumerate(fold_scores):
        series.append(build_line("" if index else translate("each fold"), scores, PURPLE, "thin"))
    series.append(build_line(translate("leave-one-out"), curve.scores, BLUE, "solid"))
    if test_scores is not None:
        test_name = translate("all folds") if len(fold_scores) else translate("test rows")
        series.append(build_line(test_name, test_scores, PURPLE, "solid"))
    series.append(build_line(translate("training"), selection.resubstitution.scores, ORANGE, "dot"))
    # A baseline far from the other lines would compress them. The text always states it.
    scores = np.concatenate([item.y for item in series])
    if np.ptp(np.append(scores, curve.baseline)) <= _MAX_BASELINE_STRETCH * np.ptp(scores):
        series.append(
            build_line(translate("baseline"), np.full(len(k_values), curve.baseline), GREY, "dash")
        )
    series += [
        build_marker(translate("recommended"), recommended_k, BLUE, "diamond"),
        build_marker(translate("current k"), min(current_k, len(k_values)), GREEN, "ring"),
    ]
    score_name = translate("root mean squared error") if curve.is_error else translate("accuracy")
    return Chart(
        translate(
            "The {score_name} against k. The recommended k is {k}.",
            score_name=score_name,
            k=recommended_k,
        ),
        Axis("k", is_integer=True),
        Axis(score_name, is_percent=not curve.is_error),
        series,
    )


def _format_short_score(score: float, is_error: bool) -> str:
    if not is_error:
        return format_percent(score, 0)
    return f"{score:,.0f}" if 100 <= score < 1e7 else f"{score:.3g}"
