"""Sentences and tables that describe an evaluation on test rows."""

import numpy as np

from knnviz.analysis.evaluation import ConfusionMatrix, Evaluation
from knnviz.explanation.number_formats import format_percent
from knnviz.explanation.scores import describe_duplicates, format_rate_with_interval
from knnviz.explanation.sections import Section
from knnviz.formatting import format_number, join_sentences
from knnviz.i18n import mark_translatable
from knnviz.messages import translate

# If the class names are longer than this together, the matrix's columns are numbered instead.
_MAX_HEADER_LENGTH = 30
_VOTE_TIE_NOTES = {
    "nearest": mark_translatable(
        "Votes were equal for {count:count row}: the class with the nearest voter won, where "
        "scikit-learn takes the first by name."
    ),
    "name": mark_translatable(
        "Votes were equal for {count:count row}: the first class by name won, as in scikit-learn."
    ),
}
_DECLARED_ORDER_NOTE = mark_translatable(
    "Votes were equal for {count:count row}: the first class that the file declares won, as in "
    "Weka."
)
_DISTANCE_TIE_NOTES = {
    "share": mark_translatable(
        "For {count:count row}, more than k rows were equally near: those rows shared the last "
        "votes, where scikit-learn takes some of them."
    ),
    "first": mark_translatable(
        "For {count:count row}, more than k rows were equally near: the first in the table voted, "
        "where scikit-learn may take others."
    ),
    "all": mark_translatable(
        "For {count:count row}, more than k rows were equally near: they all voted, where "
        "scikit-learn takes some of them."
    ),
}
_TEST_TITLES = {
    "random": mark_translatable("Test on unseen rows: {count:count row} held out at random"),
    "first": mark_translatable("Test on unseen rows: the first {count:count row} held out"),
    "last": mark_translatable("Test on unseen rows: the last {count:count row} held out"),
    "folds": mark_translatable("Test in {fold_count} folds, each predicted from the others"),
    "leave-one-out": mark_translatable("Leave-one-out test: each row predicted from the others"),
}


def build_evaluation_section(evaluation: Evaluation, k: int) -> Section:
    """Describe the scores at `k`. For classes, the table is the confusion matrix."""
    lines = [_describe_errors(evaluation, k)]
    if not evaluation.classes:
        if (r_squared := evaluation.compute_r_squared(k)) is not None:
            lines.append(translate("R² is {r_squared:number}.", r_squared=round(r_squared, 3)))
        return Section(format_test_title(evaluation), [*lines, *_describe_caveats(evaluation)])
    matrix = evaluation.compute_confusion_matrix(k)
    lines.append(
        translate(
            "Balanced accuracy is {balanced_accuracy}, and macro F1 is {macro_f1}.",
            balanced_accuracy=format_percent(matrix.balanced_accuracy),
            macro_f1=format_percent(matrix.macro_f1),
        )
    )
    if roc_curve := evaluation.compute_roc_curve(k):
        area = translate("The area under the ROC curve is {area:.3f}.", area=roc_curve.area)
        lines[-1] = join_sentences([lines[-1], area])
    if threshold := evaluation.threshold:
        lines.append(
            translate(
                "A threshold replaces the majority vote: {name:quoted} is predicted if its vote "
                "share is at least {min_share:g}.",
                name=threshold.positive_class,
                min_share=threshold.min_share,
            )
        )
    lines += _describe_caveats(evaluation)
    lines.append(translate("Each row is a true class, and each column what was predicted."))
    return Section(format_test_title(evaluation), lines, _build_matrix_table(matrix))


def build_fold_section(evaluation: Evaluation, k: int) -> Section | None:
    """Tabulate the scores of each fold at `k`. Return None unless there are several folds."""
    if (fold_indices := evaluation.fold_indices) is None:
        return None
    scores = evaluation.fold_scores[:, k - 1]
    format_score = format_percent if evaluation.classes else format_number
    if evaluation.classes:
        names = [translate("accuracy"), translate("balanced accuracy"), translate("macro F1")]
        template = mark_translatable(
            "The mean accuracy is {mean}, with a standard deviation of {deviation}."
        )
    else:
        names = [translate("RMSE")]
        template = mark_translatable(
            "The mean RMSE is {mean}, with a standard deviation of {deviation}."
        )
    table = [[translate("fold"), translate("rows"), *names]]
    for fold_index, score in enumerate(scores.tolist()):
        is_in_fold = fold_indices == fold_index
        row = [str(fold_index + 1), f"{is_in_fold.sum():,}", format_score(score)]
        if evaluation.classes:
            matrix = evaluation.compute_confusion_matrix(k, is_in_fold)
            row += map(format_percent, (matrix.balanced_accuracy, matrix.macro_f1))
        table.append(row)
    summary = translate(
        template, mean=format_score(scores.mean()), deviation=format_score(scores.std())
    )
    return Section(translate("Each fold at k = {k}", k=k), [summary], table)


def _build_matrix_table(matrix: ConfusionMatrix) -> list[list[str]]:
    row_names = column_names = list(matrix.classes)
    keys = [f"({number})" for number in range(1, len(row_names) + 1)]
    if sum(map(len, row_names)) > max(_MAX_HEADER_LENGTH, sum(map(len, keys))):
        column_names = keys
        row_names = [f"{key} {name}" for key, name in zip(keys, row_names, strict=True)]
    rates = np.column_stack([matrix.recall, matrix.precision, matrix.f1])
    rows = [
        [name, *(f"{count:,}" for count in counts), *map(format_percent, class_rates)]
        for name, counts, class_rates in zip(row_names, matrix.counts, rates, strict=True)
    ]
    header = [translate("class"), *column_names, translate("recall"), translate("precision"), "F1"]
    return [header, *rows]


def format_test_title(evaluation: Evaluation) -> str:
    split, overlap_count = evaluation.split, evaluation.training_overlap_count
    if split is None:
        if overlap_count == len(evaluation.targets):
            return translate("Test on rows that are all in the training table")
        if overlap_count:
            return translate("Test on a second file")
        return translate("Test on unseen rows")
    row_count = evaluation.usable_count + evaluation.unusable_count
    return translate(_TEST_TITLES[split.method], count=row_count, fold_count=split.folds)


def describe_test_scores(evaluation: Evaluation, k: int) -> str:
    """Return the scores at `k` in brief, for a panel of a comparison."""
    if not evaluation.classes:
        return translate("Root mean squared error {rmse:number}", rmse=evaluation.scores[k - 1])
    balanced_accuracy = format_percent(evaluation.compute_confusion_matrix(k).balanced_accuracy)
    return translate(
        "Accuracy {accuracy}, balanced {balanced_accuracy}",
        accuracy=format_percent(evaluation.scores[k - 1]),
        balanced_accuracy=balanced_accuracy,
    )


def describe_split(evaluation: Evaluation, seed: int) -> list[str]:
    """Say how the rows were divided, in enough detail to repeat the evaluation."""
    split, lines = evaluation.split, []
    if training_predictor := evaluation.training_predictor:
        lines.append(
            translate(
                "The model was trained on {training_count:count row}, and tested on "
                "{test_count:count row}.",
                training_count=len(training_predictor.model.points),
                test_count=len(evaluation.targets),
            )
        )
    if split and split.method in ("random", "folds"):
        if evaluation.classes:
            lines.append(
                translate(
                    "The split is stratified by class, with the random seed {seed}.", seed=seed
                )
            )
        else:
            lines.append(translate("The split has the random seed {seed}.", seed=seed))
    if split and split.method == "leave-one-out":
        return [*lines, translate("Any scaling and fill values are fitted to the whole table.")]
    return [*lines, translate("Any scaling and fill values are fitted to the training rows only.")]


def describe_ties(evaluation: Evaluation, k: int) -> list[str]:
    """Return one sentence for each kind of tie that occurs at `k`."""
    hyperparameters, lines = evaluation.predictor.hyperparameters, []
    if row_count := int(evaluation.vote_ties[k - 1].sum()):
        template = _VOTE_TIE_NOTES[hyperparameters.vote_ties]
        if evaluation.predictor.model.aggregator.has_declared_order:
            template = _DECLARED_ORDER_NOTE
        lines.append(translate(template, count=row_count))
    if row_count := int(evaluation.distance_ties[k - 1].sum()):
        lines.append(translate(_DISTANCE_TIE_NOTES[hyperparameters.distance_ties], count=row_count))
    return lines


def _describe_caveats(evaluation: Evaluation) -> list[str]:
    split, duplicate_count = evaluation.split, evaluation.predictor.duplicate_count
    tested_count, usable_count = len(evaluation.targets), evaluation.usable_count
    lines = []
    if evaluation.training_overlap_count:
        lines.append(
            translate(
                "The same as a training row, and so no test of new ones: {count:count row}.",
                count=evaluation.training_overlap_count,
            )
        )
    if split and split.method == "leave-one-out":
        lines += describe_duplicates(duplicate_count)
    elif split and duplicate_count:
        lines.append(
            translate(
                "Copied from other rows: {count:count row}. No copy of a tested row was "
                "trained on.",
                count=duplicate_count,
            )
        )
    if tested_count < usable_count:
        lines.append(
            translate(
                "Estimated from {sample_size:,} random test rows of {row_count:,}.",
                sample_size=tested_count,
                row_count=usable_count,
            )
        )
    if evaluation.unseen_classes:
        lines.append(
            translate(
                "No training row has the class {names:quoted_list}, so those rows count as errors.",
                names=evaluation.unseen_classes,
            )
        )
    tested_codes = set(np.unique(evaluation.targets).tolist())
    if names := [name for code, name in enumerate(evaluation.classes) if code not in tested_codes]:
        if split and split.method == "random":
            note = translate("Too small to test: the class {names:quoted_list}.", names=names)
        else:
            note = translate(
                "Not among the tested rows: the class {names:quoted_list}.", names=names
            )
        lines.append(note)
    if evaluation.unusable_count:
        lines.append(
            translate(
                "Not tested, for lack of a label or a value: {count:count row}.",
                count=evaluation.unusable_count,
            )
        )
    return lines


def _describe_errors(evaluation: Evaluation, k: int) -> str:
    if not evaluation.classes:
        rmse, mae = evaluation.compute_regression_errors(k)
        return translate(
            "At k = {k}: a root mean squared error of {rmse:number} and a mean absolute error of "
            "{mae:number}, in {row_count:count row}.",
            k=k,
            rmse=rmse,
            mae=mae,
            row_count=len(evaluation.targets),
        )
    matrix = evaluation.compute_confusion_matrix(k)
    error_count, row_count = matrix.error_count, matrix.row_count
    return translate(
        "At k = {k}: {error_count:count error} in {row_count:count row}, an error rate of {rate}.",
        k=k,
        error_count=error_count,
        row_count=row_count,
        rate=format_rate_with_interval(error_count / row_count, row_count),
    )
