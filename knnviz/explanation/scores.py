"""Sentences and tables that describe the score at each k."""

import numpy as np

from knnviz.analysis.curve import Curve, compute_wilson_interval
from knnviz.analysis.selection import KSelection
from knnviz.explanation.number_formats import format_percent
from knnviz.explanation.sections import Section
from knnviz.formatting import format_number
from knnviz.messages import translate


def describe_score(curve: Curve, k: int) -> str:
    """Return the score at `k` as a noun phrase."""
    if curve.is_error:
        return translate("a root mean squared error of {rmse:number}", rmse=curve.scores[k - 1])
    return format_rate_with_interval(curve.scores[k - 1], curve.evaluated_count)


def format_rate_with_interval(rate: float, trial_count: int) -> str:
    (low,), (high,) = compute_wilson_interval(np.array([rate]), trial_count)
    return translate(
        "{rate} (95% interval {low} to {high})",
        rate=format_percent(rate),
        low=format_percent(low),
        high=format_percent(high),
    )


def describe_recommendation(selection: KSelection) -> list[str]:
    """Name the recommended k, and the rows that chose it."""
    curve, k = selection.curve, selection.recommended_k
    if selection.is_held_out:
        rows = translate("{count:count training row}", count=curve.row_count)
    else:
        rows = translate("{count:count row}", count=curve.row_count)
    if curve.is_error:
        recommendation = translate(
            "Recommended: k = {k}. It has the lowest leave-one-out error, {rmse:number}, "
            "on {rows}.",
            k=k,
            rmse=curve.scores[k - 1],
            rows=rows,
        )
    else:
        recommendation = translate(
            "Recommended: k = {k}. It has the best leave-one-out accuracy, {accuracy}, on {rows}.",
            k=k,
            accuracy=format_percent(curve.scores[k - 1]),
            rows=rows,
        )
    sentences = [recommendation]
    if selection.is_held_out:
        sentences.append(translate("The test rows took no part in this choice."))
    elif selection.evaluation and selection.evaluation.training_overlap_count:
        sentences.append(
            translate("Some test rows are also training rows, so the test may be optimistic.")
        )
    elif selection.evaluation:
        sentences.append(
            translate("The tested rows also chose this k, so its test score is optimistic.")
        )
    return sentences


def _describe_baseline(curve: Curve) -> list[str]:
    sentences = []
    if curve.is_error:
        sentences.append(
            translate(
                "The baseline, always guessing the mean, has an error of {rmse:number}.",
                rmse=curve.baseline,
            )
        )
        is_no_better = curve.scores.min() >= curve.baseline
    else:
        sentences.append(
            translate(
                "The baseline, always guessing the commonest class, scores {accuracy}.",
                accuracy=format_percent(curve.baseline),
            )
        )
        is_no_better = curve.confidence_interval[0][curve.best_k - 1] <= curve.baseline
    if is_no_better:
        sentences.append(translate("No k does clearly better than that guess with these features."))
    return sentences


def describe_curve(curve: Curve) -> list[str]:
    """Return the notes on the baseline, the training score and the rows that were evaluated."""
    training_note = translate("In the training score, each row votes for itself.")
    return [
        *_describe_baseline(curve),
        training_note,
        *describe_sampling(curve),
        *describe_duplicates(curve.duplicate_count),
    ]


def describe_duplicates(duplicate_count: int) -> list[str]:
    """Return one sentence, or none if `duplicate_count` is 0."""
    if not duplicate_count:
        return []
    return [
        translate(
            "Left out as copies, which would give their originals away: {count:count row}.",
            count=duplicate_count,
        )
    ]


def describe_sampling(curve: Curve) -> list[str]:
    """Return one sentence, or none if every row was evaluated."""
    sample_size, row_count = curve.evaluated_count, curve.row_count
    if sample_size >= row_count:
        return []
    return [
        translate(
            "Estimated from {sample_size:,} random rows as queries; all {row_count:,} vote.",
            sample_size=sample_size,
            row_count=row_count,
        )
    ]


def build_curve_section(selection: KSelection) -> Section:
    curve = selection.curve
    scores_by_name = {
        translate("leave-one-out"): curve.scores,
        translate("training"): selection.resubstitution.scores,
    }
    if selection.test_scores is not None:
        scores_by_name[translate("test")] = selection.test_scores
    format_score = format_number if curve.is_error else format_percent
    rows = [
        [str(k), *map(format_score, scores)]
        # A fold can have fewer training rows than the curve has values of k.
        for k, scores in enumerate(zip(*scores_by_name.values(), strict=False), 1)
    ]
    title = (
        translate("Root mean squared error by k") if curve.is_error else translate("Accuracy by k")
    )
    lines = [*describe_recommendation(selection), *describe_curve(curve)]
    return Section(title, lines, [["k", *scores_by_name], *rows])
