"""The source of `knn.reference`, divided into stages, and what it omits for a given prediction."""

import inspect
import re
from functools import cache
from typing import NamedTuple

from knnviz.analysis.predictor import Predictor
from knnviz.explanation.method import SCALING_NAMES, format_distance_name
from knnviz.i18n import mark_translatable
from knnviz.knn import reference
from knnviz.knn.metrics import Minkowski
from knnviz.knn.predictions import Explanation
from knnviz.messages import translate

_STAGE_COMMENT = re.compile(r"# (\d)\. (.+)$")
# By the text of a stage's comment in `reference`.
_STAGE_TITLES = {
    "measure": mark_translatable("Measure"),
    "sort": mark_translatable("Sort"),
    "take k": mark_translatable("Take k"),
    "count": mark_translatable("Count"),
    "choose": mark_translatable("Choose"),
    "sum": mark_translatable("Sum"),
    "divide": mark_translatable("Divide"),
}


class ReferenceCode(NamedTuple):
    lines: list[str]
    stage_indices: list[int | None]  # of each line; None for a signature or a blank line
    stage_titles: list[str]  # untranslated, as all sessions share them


@cache
def read_reference_code(is_regression: bool) -> ReferenceCode:
    predict = reference.predict_value if is_regression else reference.predict_class
    source = "\n".join(map(inspect.getsource, (reference.find_nearest, predict)))
    code = ReferenceCode(source.splitlines(), [], [])
    for line in code.lines:
        if match := _STAGE_COMMENT.search(line):
            code.stage_titles.append(_STAGE_TITLES[match[2]])
        code.stage_indices.append(len(code.stage_titles) - 1 if line.startswith(" ") else None)
    return code


def describe_omissions(predictor: Predictor, explanation: Explanation) -> str:
    """Return no text if the reference code computes `explanation.prediction` in the same way."""
    metric, hyperparameters = predictor.model.metric, predictor.hyperparameters
    is_euclidean = isinstance(metric, Minkowski) and metric.power == 2
    is_scaled = metric.scale.name != "none" and not metric.categorical_mask.all()
    is_used_by_name = {
        format_distance_name(predictor): not is_euclidean,
        translate(SCALING_NAMES[hyperparameters.scaling]): is_scaled,
        translate("categories"): metric.categorical_mask.any(),
        translate("weighted votes"): hyperparameters.weights != "uniform",
        translate("class weights"): hyperparameters.class_weight is not None,
        translate("a rule for ties"): explanation.distance_tie or explanation.vote_tie,
    }
    if not (names := [name for name, is_used in is_used_by_name.items() if is_used]):
        return ""
    return translate("Used here, but not in this code: {names:list}.", names=names)
