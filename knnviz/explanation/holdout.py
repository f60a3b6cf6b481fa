"""Sentences on the training rows and the test rows that the explorer shows."""

from knnviz.analysis.holdout import Holdout, HoldoutSample
from knnviz.formatting import format_grouped_number
from knnviz.messages import Message


def describe_training_rows(holdout: Holdout) -> Message:
    """Say which rows vote."""
    training_count = len(holdout.predictor.dataset.points)
    if holdout.sample is None:
        return Message(
            "holdout_leave_one_out", "Each row is tested in turn, and all the others vote."
        )
    counts = {"training_count": training_count, "test_count": holdout.sample.usable_count}
    if holdout.split is None:
        return Message(
            "holdout_file",
            "Only the table's {training_count:count row} vote, not the {test_count:,} of the "
            "test file.",
            **counts,
        )
    if holdout.split.method == "folds":
        return Message(
            "holdout_fold",
            "Only the {training_count:,} training rows vote; fold {fold_number} of {fold_count}, "
            "with {test_count:count row}, is held out.",
            fold_number=holdout.fold_index + 1,
            fold_count=holdout.fold_count,
            **counts,
        )
    return Message(
        "holdout_split",
        "Only the {training_count:,} training rows vote, with {test_count:count row} held out.",
        **counts,
    )


def describe_holdout(holdout: Holdout, is_slice: bool) -> list[Message]:
    """Return the sentences for the caption of the plot."""
    notes, sample = [describe_training_rows(holdout)], holdout.sample
    if holdout.duplicate_count:
        count = holdout.duplicate_count
        notes.append(
            Message("holdout_duplicates", "Left out as duplicates: {count:count row}.", count=count)
        )
    if sample is None:
        return notes
    if len(sample.drawn_indices) < sample.usable_count:
        notes.append(
            Message(
                "holdout_sampled",
                "A sample of {count:,} test rows is drawn.",
                count=len(sample.drawn_indices),
            )
        )
    if sample.unusable_count:
        notes.append(
            Message(
                "holdout_unusable",
                "Not tested for a missing value: {count:count row}.",
                count=sample.unusable_count,
            )
        )
    if is_slice:
        notes.append(
            Message("holdout_slice", "A test row's prediction can differ from the slice's shading.")
        )
    return notes


def describe_error_count(sample: HoldoutSample, count: int) -> Message:
    params = {"count": count, "row_count": len(sample.points)}
    if sample.is_partial:
        return Message(
            "sample_error_count",
            "{count:,} of {row_count:,} sampled test rows misclassified",
            **params,
        )
    return Message(
        "test_error_count", "{count:,} of {row_count:,} test rows misclassified", **params
    )


def describe_rmse(sample: HoldoutSample, rmse: float) -> Message:
    params = {"rmse": format_grouped_number(rmse), "row_count": len(sample.points)}
    if sample.is_partial:
        return Message("sample_rmse", "RMSE {rmse} on {row_count:,} sampled test rows", **params)
    return Message("test_rmse", "RMSE {rmse} on {row_count:,} test rows", **params)


def describe_training_scores(is_error: bool) -> tuple[Message, Message]:
    """Return the title and the tooltip of the curve under the slider."""
    tooltip = Message(
        "training_scores_tooltip",
        "Each training row is predicted from the other training rows. No test row counts.",
    )
    if is_error:
        return Message("training_error_title", "CV error"), tooltip
    return Message("training_accuracy_title", "train CV"), tooltip


def describe_holdout_error(error: Message) -> Message:
    return Message(
        "holdout_failed", "No test rows are shown, and all rows vote. {reason}", reason=error
    )
