"""Charts of an evaluation at one k: the ROC curve, predicted against actual, and residuals."""

import numpy as np

from knnviz.analysis.evaluation import Evaluation
from knnviz.explanation.verdict import format_class_name
from knnviz.figures.chart import BLUE, GREEN, GREY, Axis, Chart, Series
from knnviz.formatting import format_inline_name
from knnviz.messages import translate
from knnviz.numeric import sample_indices

_MAX_POINTS = 3_000
_RATE_LIMITS = (-0.04, 1.04)


def build_roc_chart(evaluation: Evaluation, k: int, positive_code: int) -> Chart | None:
    """A ring marks the rates of the confusion matrix. Return None if there is no ROC curve."""
    if (curve := evaluation.compute_roc_curve(k, positive_code)) is None:
        return None
    recall = evaluation.compute_confusion_matrix(k).recall
    current_rates = 1 - recall[[1 - positive_code]], recall[[positive_code]]
    label = evaluation.predictor.dataset.roles.label
    class_name = format_inline_name(format_class_name(evaluation.classes[positive_code], label))
    curve_name = translate("{name}: area {area:.3f}", name=class_name, area=curve.area)
    diagonal = np.array([0.0, 1.0])
    return Chart(
        translate(
            "The ROC curve at k = {k}. The area under it is {area:.3f}.", k=k, area=curve.area
        ),
        Axis(translate("false positive rate"), is_percent=True, limits=_RATE_LIMITS),
        Axis(translate("true positive rate"), is_percent=True, limits=_RATE_LIMITS),
        [
            Series(
                curve_name, curve.false_positive_rates, curve.true_positive_rates, BLUE, "solid"
            ),
            Series(translate("chance"), diagonal, diagonal, GREY, "dash"),
            Series(
                translate("threshold") if evaluation.threshold else translate("majority vote"),
                *current_rates,
                GREEN,
                "ring",
            ),
        ],
    )


def build_regression_charts(evaluation: Evaluation, k: int) -> list[Chart]:
    """Return the predicted against the actual values, and the residuals against the predicted."""
    row_count = len(evaluation.targets)
    indices = sample_indices(row_count, _MAX_POINTS)
    actual, predicted = evaluation.targets[indices], evaluation.predictions[k - 1, indices]
    name = (
        translate("test rows")
        if len(indices) == row_count
        else translate("{count:,} random test rows", count=len(indices))
    )
    diagonal = np.array([min(actual.min(), predicted.min()), max(actual.max(), predicted.max())])
    label = evaluation.predictor.dataset.roles.label
    predicted_axis = Axis(translate("predicted {label}", label=label))
    return [
        Chart(
            translate("The predicted against the actual values at k = {k}.", k=k),
            Axis(translate("actual {label}", label=label)),
            predicted_axis,
            [
                Series(name, actual, predicted, BLUE, "points"),
                Series(translate("no error"), diagonal, diagonal, GREY, "dash"),
            ],
        ),
        Chart(
            translate("The residuals against the predicted values at k = {k}.", k=k),
            predicted_axis,
            Axis(translate("residual (actual − predicted)")),
            [
                Series(name, predicted, actual - predicted, BLUE, "points"),
                Series(
                    translate("no error"),
                    np.sort(predicted)[[0, -1]],
                    np.zeros(2),
                    GREY,
                    "dash",
                ),
            ],
        ),
    ]
