"""`knnviz evaluate`: the score at every k, and an evaluation on test rows."""

__lazy_modules__ = ["knnviz.export.report"]

import argparse
import math
from dataclasses import replace
from functools import cache
from pathlib import Path

from knnviz.analysis.curve import Curve, compute_curve
from knnviz.analysis.evaluation import Evaluation, evaluate_predictor
from knnviz.analysis.predictor import Predictor
from knnviz.analysis.second_file import QueryRows, read_query_rows
from knnviz.analysis.selection import KSelection
from knnviz.analysis.splits import Split
from knnviz.arrays import FloatArray
from knnviz.cli.arguments import build_request, get_max_k
from knnviz.cli.loading import describe_settings, load_file, serialize_settings
from knnviz.cli.output import (
    check_output_paths,
    print_json,
    print_lines,
    print_sections,
    print_to_stderr,
    save_file,
    save_table,
    show_progress,
)
from knnviz.cli.second_file_options import build_second_file_options
from knnviz.errors import InputError
from knnviz.explanation.evaluation import (
    build_evaluation_section,
    build_fold_section,
    describe_ties,
)
from knnviz.explanation.scores import build_curve_section
from knnviz.explanation.sections import Section
from knnviz.explanation.tested_rows import build_prediction_columns
from knnviz.export.report import render_report
from knnviz.knn.validation import check_k
from knnviz.messages import render_messages
from knnviz.tables.io.reader import read_file_bytes


def run_evaluate(arguments: argparse.Namespace) -> None:
    request = build_request(arguments)
    if arguments.seed is not None and arguments.seed < 0:
        raise InputError(
            "negative_seed", "--seed must be 0 or more; got {seed}.", seed=arguments.seed
        )
    predictor, notes, project = load_file(request)
    max_k = get_max_k(arguments, project.max_k if project else None)
    saved_split, saved_seed = (project.split, project.seed) if project else (Split(), 0)
    seed = saved_seed if arguments.seed is None else arguments.seed
    row_count = len(predictor.model.points)
    test_set: Split | QueryRows = _build_split(arguments, row_count, saved_split)
    if arguments.test:
        data = read_file_bytes(arguments.test)
        options = build_second_file_options(arguments, "test")
        test_set = read_query_rows(data, predictor.dataset, options, request.options, labelled=True)
        notes += test_set.notes
    output_paths = {"-o": arguments.output, "--report": arguments.report}
    check_output_paths(output_paths, arguments.file, arguments.test)
    requested_k = None if arguments.k is None else check_k(arguments.k, row_count)
    saved_k = project.k if project else None

    @cache
    def get_curve(scored_predictor: Predictor, leave_one_out: bool) -> Curve:
        with show_progress("Leave-one-out" if leave_one_out else "Training score") as progress:
            return compute_curve(scored_predictor, max_k, None, leave_one_out, progress)

    with show_progress("Testing") as progress:
        evaluation = evaluate_predictor(
            predictor,
            test_set,
            max_k,
            seed,
            progress=progress,
            requested_k=requested_k or saved_k or 1,
        )
    selection = KSelection.from_evaluation(predictor, evaluation, get_curve)
    recommended_k = selection.recommended_k
    max_evaluated_k = len(evaluation.predictions)
    k = check_k(requested_k or min(saved_k or recommended_k, max_evaluated_k), max_evaluated_k)
    if arguments.output:
        save_table(
            arguments.output, build_prediction_columns(evaluation, k), evaluation.table.dialect
        )

    if arguments.report:
        report = render_report(Path(arguments.file).name, selection, evaluation, k, seed, notes)
        save_file(arguments.report, [report.encode(errors="replace")])

    if arguments.json:
        curve, resubstitution = get_curve(predictor, True), get_curve(predictor, False)
        curve_key = "error_by_k" if curve.is_error else "accuracy_by_k"
        result = {
            **serialize_settings(predictor),
            "rows": row_count,
            "copies": curve.duplicate_count,
            curve_key: curve.scores.tolist(),
            f"training_{curve_key}": resubstitution.scores.tolist(),
            "best_k": curve.best_k,
            "baseline": curve.baseline,
            "test": {
                **_serialize_evaluation(evaluation, k),
                curve_key: evaluation.scores.tolist(),
                f"fold_{curve_key}": evaluation.fold_scores.tolist(),
                "recommended_k": recommended_k,
                "scaling": predictor.hyperparameters.scaling,
            },
            "notes": render_messages(notes),
        }
        print_json(result)
        return
    print_to_stderr(*notes)
    print_lines(describe_settings(predictor))
    test_section, ties = build_evaluation_section(evaluation, k), describe_ties(evaluation, k)
    sections = [build_curve_section(selection), test_section, build_fold_section(evaluation, k)]
    print_sections(filter(None, [*sections, Section("Ties", ties) if ties else None]))


def _build_split(arguments: argparse.Namespace, row_count: int, saved_split: Split) -> Split:
    """Apply the explicit options to `saved_split`, whose method is kept only if they allow it."""
    is_cross_validation = saved_split.method in ("folds", "leave-one-out")
    is_overridden = arguments.test or (arguments.held_out and is_cross_validation)
    default_method = "random" if is_overridden else saved_split.method
    method = arguments.split or (default_method if arguments.folds is None else "folds")
    if arguments.test and (method != "random" or arguments.held_out):
        raise InputError(
            "test_file_with_split", "--test cannot be combined with --split, --held-out or --folds."
        )
    if arguments.folds is not None and method != "folds":
        raise InputError(
            "folds_with_other_split",
            "--folds requires --split folds; got --split {method}.",
            method=method,
        )
    fold_count = saved_split.folds if arguments.folds is None else arguments.folds
    split = Split(method, saved_split.part, fold_count)
    if arguments.held_out is None:
        return split
    if method in ("folds", "leave-one-out"):
        raise InputError(
            "held_out_with_cross_validation",
            "--split {method} tests every row, so it takes no --held-out.",
            method=method,
        )
    return replace(split, part=_parse_held_out_fraction(arguments.held_out, row_count))


def _parse_held_out_fraction(text: str, row_count: int) -> float:
    try:
        value = float(text.removesuffix("%"))
    except ValueError:
        raise InputError(
            "invalid_held_out",
            "--held-out must be a percentage, a fraction or a row count, such as 10%, 0.1 or 100; "
            "got {text:quoted}.",
            text=text,
        ) from None
    if text.endswith("%"):
        return value / 100
    return value / row_count if value >= 1 else value


def _serialize_evaluation(evaluation: Evaluation, k: int) -> dict[str, object]:
    counts: dict[str, object] = {
        "k": k,
        "rows": len(evaluation.targets),
        "untested": evaluation.unusable_count,
        "vote_ties": int(evaluation.vote_ties[k - 1].sum()),
        "distance_ties": int(evaluation.distance_ties[k - 1].sum()),
    }
    if not evaluation.classes:
        rmse, mean_absolute_error = evaluation.compute_regression_errors(k)
        return counts | {
            "error": rmse,
            "mean_absolute_error": mean_absolute_error,
            "r2": evaluation.compute_r_squared(k),
        }
    matrix = evaluation.compute_confusion_matrix(k)

    if len(matrix.classes) == 2:
        roc_curve = evaluation.compute_roc_curve(k)
        counts["roc_auc"] = roc_curve and roc_curve.area

    def serialize_rates(rates: FloatArray) -> dict[str, float | None]:
        pairs = zip(matrix.classes, rates.tolist(), strict=True)
        return {name: None if math.isnan(rate) else rate for name, rate in pairs}

    return counts | {
        "errors": matrix.error_count,
        "error_rate": matrix.error_count / matrix.row_count,
        "classes": matrix.classes,
        "confusion": matrix.counts.tolist(),
        "recall": serialize_rates(matrix.recall),
        "precision": serialize_rates(matrix.precision),
        "f1": serialize_rates(matrix.f1),
        "f1_macro": matrix.macro_f1,
        "balanced_accuracy": matrix.balanced_accuracy,
    }
