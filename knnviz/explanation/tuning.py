"""Sentences and tables that describe the result of the search for the best model."""

from functools import reduce

import numpy as np

from knnviz.analysis.curve import compute_wilson_interval
from knnviz.analysis.model_search import Candidate
from knnviz.analysis.scoring import ScoringName
from knnviz.analysis.tuning import DEFAULT_K, FOLD_COUNT, TuningResult
from knnviz.explanation.method import SCALING_NAMES
from knnviz.explanation.number_formats import format_percent
from knnviz.explanation.scores import describe_duplicates, format_rate_with_interval
from knnviz.explanation.sections import Section
from knnviz.formatting import format_list, format_number
from knnviz.i18n import mark_translatable
from knnviz.knn.hyperparameters import MetricName
from knnviz.knn.metrics import METRICS
from knnviz.messages import Message, render_messages, translate

_SCORING_NAMES: dict[ScoringName, str] = {
    "accuracy": mark_translatable("accuracy"),
    "balanced_accuracy": mark_translatable("balanced accuracy"),
    "f1_macro": mark_translatable("macro F1"),
}

_WEIGHT_NAMES = {
    "uniform": mark_translatable("equal votes"),
    "distance": mark_translatable("1/d weights"),
    "squared": mark_translatable("1/d² weights"),
}
_MAX_RANKED_CANDIDATES = 6
_MAX_LISTED_CLASSES = 12


def build_tuning_sections(result: TuningResult, current_metric: MetricName) -> list[Section]:
    return [
        build_best_model_section(result, current_metric),
        *build_recall_sections(result),
        *build_selection_sections(result),
        *build_comparison_sections(result),
    ]


def get_score_name(result: TuningResult) -> str:
    if result.best.hyperparameters.is_regression:
        return translate("error")
    return translate(_SCORING_NAMES[result.scoring])


def describe_metric_limits(current_metric: MetricName) -> list[Message]:
    """Return a note if the search loses rows that `current_metric` can use."""
    note = Message(
        "tuning_omits_gower",
        "The search does not try Gower distance, so it leaves out rows with a missing value "
        "unless gaps are filled.",
    )
    return [note] if current_metric == "gower" else []


def build_best_model_section(result: TuningResult, current_metric: MetricName) -> Section:
    best, is_regression = result.best, result.best.hyperparameters.is_regression
    features = _describe_features(result, best, 12)
    lines = [
        translate(
            "{settings}, k = {k}, on {features}.",
            settings=_describe_hyperparameters(best),
            k=best.k,
            features=features,
        ),
        translate("This k belongs to this model, and is not a recommendation for any other."),
        *_describe_leak(result),
        *_describe_expected_score(result),
        *_describe_missed_classes(result),
        translate(
            "The search was repeated without each of {fold_count} parts of the table, and judged "
            "on that part. So no row judged a choice that it had helped to make.",
            fold_count=FOLD_COUNT,
        ),
        *render_messages(describe_metric_limits(current_metric)),
    ]
    if result.evaluated_count < result.row_count:
        lines.append(
            translate(
                "It used {sample_size:,} random rows of {row_count:,}.",
                sample_size=result.evaluated_count,
                row_count=result.row_count,
            )
        )
    if result.incomplete_count:
        lines.append(
            translate(
                "Left out for a missing value: {count:count row}.", count=result.incomplete_count
            )
        )
    scores = {translate("The search's choice"): result.score}
    if (leak_check := result.leak_check) and leak_check.score is not None:
        title = translate("The search without {names:list 3}", names=leak_check.names)
        scores[title] = leak_check.score
    scores[translate("The default model (k = {k}, every feature)", k=DEFAULT_K)] = (
        result.default_score
    )
    baseline = (
        translate("Guessing the mean")
        if is_regression
        else translate("Guessing the commonest class")
    )
    scores[baseline] = result.baseline_score
    table = [
        [translate("on held-out rows"), get_score_name(result)],
        *([name, _format_score(result, score)] for name, score in scores.items()),
    ]
    return Section(
        translate("Best model"), [*lines, *describe_duplicates(result.duplicate_count)], table
    )


def build_recall_sections(result: TuningResult) -> list[Section]:
    """Return one section, or none if there are no classes or too many."""
    if not 0 < len(result.recall_by_class) <= _MAX_LISTED_CLASSES:
        return []
    rows = [[name, format_percent(recall)] for name, recall in result.recall_by_class.items()]
    return [
        Section(
            translate("Recall on held-out rows"),
            [],
            [[translate("class"), translate("recall")], *rows],
        )
    ]


def build_selection_sections(result: TuningResult) -> list[Section]:
    """Return one section, or none if forward selection had no choice or was not stored."""
    if len(result.selection_curve) < 2:
        return []
    rows: list[list[str]] = []
    previous_names: list[str] = []
    for candidate in result.selection_curve:
        names = result.get_feature_names(candidate)
        changes = [f"+ {name}" for name in names if name not in previous_names]
        changes += [f"− {name}" for name in previous_names if name not in names]
        rows.append([str(len(names)), ", ".join(changes), _format_score(result, candidate.score)])
        previous_names = names
    caption = translate(
        "Each step adds the feature that a quick estimate ranks first. Its score is leave-one-out, "
        "with Euclidean distance and standard scaling, at its best k and weights."
    )
    header = [translate("features"), translate("change"), get_score_name(result)]
    return [Section(translate("Forward selection"), [caption], [header, *rows])]


def build_comparison_sections(result: TuningResult) -> list[Section]:
    sections = [_build_ranking_section(result)]
    if result.feature_importance:
        sections.append(_build_importance_section(result))
    return sections


def _describe_leak(result: TuningResult) -> list[str]:
    if not (leak_check := result.leak_check):
        return []
    if leak_check.score is None:
        sentence = translate(
            "The label may be given away by {names:quoted_list}, and the search had no other "
            "column.",
            names=leak_check.names,
        )
    else:
        sentence = translate(
            "The label may be given away by {names:quoted_list}. If that is unknown when you "
            "predict, expect the {score_name} of the search without it: {score}.",
            names=leak_check.names,
            score_name=get_score_name(result),
            score=_format_score(result, leak_check.score),
        )
    return [sentence]


def _describe_expected_score(result: TuningResult) -> list[str]:
    if result.best.hyperparameters.is_regression:
        expectation = translate("a root mean squared error of {rmse:number}", rmse=result.score)
        beats_baseline = result.score < result.baseline_score
        beats_default = result.score < result.default_score
    else:
        trial_count = round(result.effective_count or result.evaluated_count)
        (low,), _ = compute_wilson_interval(np.array([result.score]), trial_count)
        if result.scoring == "accuracy" or result.accuracy is None:
            accuracy = format_rate_with_interval(result.score, trial_count)
            expectation = translate("an accuracy of {accuracy}", accuracy=accuracy)
        else:
            expectation = translate(
                "a {score_name} of {score} and an accuracy of {accuracy}",
                score_name=get_score_name(result),
                score=format_percent(result.score),
                accuracy=format_percent(result.accuracy),
            )
        beats_baseline = low > result.baseline_score
        beats_default = result.score > result.default_score
    if result.leak_check:
        lines = [translate("Otherwise, on new rows, expect {scores}.", scores=expectation)]
    else:
        lines = [translate("On new rows, expect {scores}.", scores=expectation)]
    if not beats_baseline:
        lines.append(
            translate("That is not clearly better than guessing. Do not rely on this model.")
        )
    elif not beats_default:
        lines.append(translate("The search did no better than the default model."))
    return lines


def _describe_missed_classes(result: TuningResult) -> list[str]:
    names = [name for name, recall in result.recall_by_class.items() if not recall]
    if not names:
        return []
    sentences = [
        translate(
            "No held-out row of {names:quoted_list} was classified correctly.",
            names=names,
        )
    ]
    if result.scoring == "accuracy":
        advice = translate(
            "To give each class equal importance, maximize balanced accuracy or macro F1.",
        )
        sentences.append(advice)
    return sentences


def _format_score(result: TuningResult, score: float) -> str:
    is_regression = result.best.hyperparameters.is_regression
    return format_number(score) if is_regression else format_percent(score)


def _build_ranking_section(result: TuningResult) -> Section:
    """List only the best candidate of each feature set and each metric, so that rows differ."""
    best = result.best
    best_by_group: dict[object, Candidate] = {}
    for candidate in result.ranking:
        best_by_group.setdefault(candidate.feature_indices, candidate)
        best_by_group.setdefault(candidate.hyperparameters.metric, candidate)
    others = [candidate for candidate in dict.fromkeys(best_by_group.values()) if candidate != best]
    candidates = [best, *others][:_MAX_RANKED_CANDIDATES]
    rows = [
        [
            _format_score(result, candidate.score),
            str(candidate.k),
            _describe_hyperparameters(candidate),
            _describe_features(result, candidate, 3),
            translate("chosen") if candidate == best else "",
        ]
        for candidate in sorted(candidates, key=lambda candidate: candidate.loss)
    ]
    caption = translate(
        "These leave-one-out scores made the choice, so they flatter. Of models that are about "
        "equal, the simplest is chosen."
    )
    header = [translate("score"), "k", translate("rule"), translate("features"), ""]
    return Section(translate("Ranking"), [caption], [header, *rows])


def _build_importance_section(result: TuningResult) -> Section:
    selected_names = result.get_feature_names(result.best)
    is_regression = result.best.hyperparameters.is_regression
    rows = [
        [
            name,
            translate("yes") if name in selected_names else translate("no"),
            format_number(importance) if is_regression else f"{importance * 100:+.1f}",
        ]
        for name, importance in result.feature_importance.items()
    ]
    if is_regression:
        caption = translate(
            "How much lower the error is with the feature than without it, the rest of the best "
            "model being the same."
        )
    else:
        caption = translate(
            "How many points higher the {score_name} is with the feature than without it, the "
            "rest of the best model being the same.",
            score_name=get_score_name(result),
        )
    header = [translate("feature"), translate("used"), translate("worth")]
    return Section(translate("Each feature's worth"), [caption], [header, *rows])


def _describe_hyperparameters(candidate: Candidate) -> str:
    hyperparameters = candidate.hyperparameters
    scaling = translate(SCALING_NAMES[hyperparameters.scaling])
    parts = [translate(METRICS[hyperparameters.metric].title), scaling]
    # Class weights make the votes unequal.
    if hyperparameters.weight_power or not hyperparameters.class_weight:
        parts.append(translate(_WEIGHT_NAMES[hyperparameters.weights]))
    if hyperparameters.class_weight:
        parts.append(translate("balanced class weights"))
    return reduce(lambda a, b: translate("{a}, {b}", a=a, b=b), parts)


def _describe_features(result: TuningResult, candidate: Candidate, max_count: int) -> str:
    names = result.get_feature_names(candidate)
    if len(names) == len(result.feature_names) > 2:
        return translate("all {count} features", count=len(names))
    return format_list(names, max_count)
