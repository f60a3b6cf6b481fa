"""The likeliest label and its close alternatives. Scores are log odds, fitted on course tables."""

from collections import Counter

import numpy as np

from knnviz.arrays import FloatArray
from knnviz.errors import InputError
from knnviz.messages import Message
from knnviz.numeric import MAX_MAGNITUDE, sample_indices
from knnviz.tables.column import Column, match_cells
from knnviz.tables.inference import column_names as names
from knnviz.tables.inference import traits
from knnviz.tables.inference.computed import find_computed_columns
from knnviz.tables.inference.data_warnings import is_class_leak
from knnviz.tables.label_checks import check_class_label, check_regression_label
from knnviz.tables.table import Table

_SHORTLIST_SIZE, _EDGE_WIDTH, _ALTERNATIVE_MARGIN = 6, 50, 2.5
_MAX_ROWS, _MAX_PREDICTORS, _MAX_LEVELS = 300, 60, 30  # for `_compute_predictability`
_INVALID_LABEL_REASONS = ("excluded_constant", "excluded_overflow")


def guess_label_quickly(table: Table) -> str | None:
    """Guess from the columns' names, kinds and positions, without reading any cell."""
    columns = [c for c in table.columns if c.declared_role in (None, "label")]
    columns = [column for column in columns if column.kind != "text" or names.is_label(column)]
    if len(table.columns) < 2 or not columns:
        return None
    scores = {c: _score_name(c, False) + 3 * (c.kind == "category") for c in _select_edges(columns)}
    scores[columns[0]] += 1
    scores[columns[-1]] += 3.5
    return max(scores, key=scores.__getitem__).name


def infer_label(table: Table, task: str | None) -> tuple[list[str], list[Message]]:
    """Return the label, which may be invalid, with up to two close alternatives; and notes."""
    computed = find_computed_columns(table)
    columns = [c for c in table.columns if c.declared_role in (None, "label")]
    columns = [c for c in columns if c.name not in computed] if len(table.columns) > 1 else []
    usable = [c for c in columns if not (traits.find_unusable_reason(c) or traits.is_id(table, c))]
    if task == "regression":
        columns = [column for column in columns if column.kind == "number"]
    declared = [column.name for column in columns if column.declared_role == "label"]
    if declared or not columns or not len(table):
        return declared[:1], []
    scores, notes = _score_columns(columns, usable, task), []
    ranked = sorted(scores, key=lambda column: -scores[column])
    # If the column that the name or position indicates is invalid, say so or keep it.
    apparent = max(reversed(columns), key=names.is_label)
    reason = traits.find_unusable_reason(apparent)
    is_data = apparent in usable or (reason and reason.code in _INVALID_LABEL_REASONS)
    is_apparent = names.is_label(apparent) or (is_data and len(columns) <= 50)
    if is_apparent and apparent not in scores and (error := find_label_error(apparent, task)):
        is_replaceable = any(traits.has_classes(c) or _score_name(c, True) > 1 for c in ranked[:1])
        if names.is_label(apparent) or not is_replaceable:
            return [apparent.name], []
        note = Message("label_replaced", "So the label is {name:quoted}.", name=ranked[0].name)
        notes = [] if names.is_label(ranked[0]) else [error, note]
    if not ranked:
        return [], []
    best, *others = ranked
    close = [c for c in others if scores[best] - scores[c] < _ALTERNATIVE_MARGIN]
    alternatives = [column.name for column in close if not traits.is_label_copy(column, best)][:2]
    if task != "regression" and best.kind == "number":  # prefer class names to their codes
        copies = (c for c in columns if c.kind == "category" and traits.is_label_copy(best, c))
        best = next(copies, best)
    if alternatives:
        note = Message(
            "label_ambiguous",
            "The label is a close call: {name:quoted} was taken, ahead of {others:quoted_list}.",
            name=best.name,
            others=alternatives,
        )
        notes.append(note)
    return [best.name, *alternatives], notes


def find_label_error(label: Column, task: str | None, merge: bool = True) -> Message | None:
    if (reason := traits.find_unusable_reason(label)) and reason.code == "excluded_overflow":
        return Message(
            "label_overflow",
            "{name:quoted} has numbers beyond the limit of ±{limit:g}. Rescale them, or choose "
            "another label.",
            name=label.name,
            limit=MAX_MAGNITUDE,
        )
    try:
        if task == "regression" or (task is None and traits.is_measurement(label)):
            check_regression_label(label)
        else:
            check_class_label(label, merge)
    except InputError as error:
        return error.message
    return None


def _is_valid_label(column: Column, task: str | None) -> bool:
    return not (find_label_error(column.sample, task) and find_label_error(column, task))


def _select_edges(columns: list[Column]) -> list[Column]:
    return columns[:_EDGE_WIDTH] + columns[_EDGE_WIDTH:][-_EDGE_WIDTH:]


def _score_columns(
    columns: list[Column], usable: list[Column], task: str | None
) -> dict[Column, float]:
    """Score a shortlist of `columns`. Only the `usable` ones count as edges and predictors."""
    named = [column for column in columns if names.is_label(column)]
    usable = [c for c in usable if c.kind == "number" or _is_valid_label(c, None)]
    candidates = dict.fromkeys([*_select_edges(usable), *_select_edges(named)])
    mark_scores = _score_marks(list(candidates))
    scores = {c: mark_scores.get(c, 0) + _score_values(c, task) for c in columns if c in candidates}
    # Columns that share their classes are survey answers or indicators, and seldom the label.
    classes = {c: c.sample.get_categories().names for c in scores if traits.has_classes(c)}
    sibling_counts = Counter(classes.values())
    for column in scores:
        is_last = column in usable[-1:] or column is columns[-1]
        is_twin = sibling_counts[classes.get(column, ())] == 2 and column in usable[-2:-1]
        scores[column] += max(3.5 * is_last, 2.25 * (is_twin or column in usable[:1]))
        scores[column] -= 1.3 * np.log(sibling_counts[classes.get(column, ())] or 1)
    ranked = sorted((c for c in scores if scores[c] > -3), key=lambda column: -scores[column])
    shortlist = [c for c in ranked[:_SHORTLIST_SIZE] if _is_valid_label(c, task)]
    for column, fraction in _compute_predictability(shortlist, usable).items() if shortlist else ():
        # Measurements often predict each other, so only classes gain from a high fraction.
        evidence = min(2, 5 * fraction) + 5 * fraction**2 * (not traits.is_measurement(column))
        weight = len(column.cells) / (len(column.cells) + 15)
        scores[column] += weight * evidence + (1 - weight) * 3.5 * (column.kind != "number")
    return {column: scores[column] for column in shortlist}


def _score_marks(columns: list[Column]) -> dict[Column, float]:
    """Score the only column with a `?`, if it has just one or has them only in its last rows."""
    scores = {}
    for column in columns:
        if column.kind != "number" or column.sample.is_missing.any():
            marks = {"?", "？", column.schema.unlabelled_token}
            if (is_mark := match_cells(column.sample.cells, marks.__contains__)).any():
                is_lone = is_mark.sum() == 1 and column.sample is column
                is_query = is_mark[is_mark.argmax() :].all() or (is_lone and len(is_mark) <= 50)
                scores[column] = 9 if is_query else 5.0 * is_lone
    return scores if len(scores) == 1 else {}


def _score_name(column: Column, is_quantity: bool) -> float:
    if names.is_label(column):
        return 4 if " " in names.normalize_name(column.name) else 6
    if is_quantity and names.is_match(names.LIKELY_QUANTITY, column):
        return 5
    if names.is_match(names.LIKELY_CLASS, column) or names.is_match(names.LIKELY_QUANTITY, column):
        return 1 if is_quantity else 3
    return -names.is_match(names.DEMOGRAPHIC, column)


def _score_values(column: Column, task: str | None) -> float:
    sample, is_quantity = column.sample, task == "regression" or traits.is_measurement(column)
    score = _score_name(column, is_quantity) - 4 * float(sample.is_missing.mean())
    if is_quantity:
        return score - 4 * (task == "classification")
    values = traits.get_unique_values(column)
    if column.kind == "number" and len(values) == len(sample.cells):
        return score - 7 * (score < 4)
    score += 2 if len(values) == 2 else 0.75 * (len(values) <= 10)
    return score + 0.5 * (column.kind != "number")


def _compute_predictability(targets: list[Column], columns: list[Column]) -> dict[Column, float]:
    """Return, for each target, the fraction of variance that leave-one-out kNN explains."""
    rows = sample_indices(len(targets[0].sample.cells), _MAX_ROWS)
    predictors = [columns[index] for index in sample_indices(len(columns), _MAX_PREDICTORS)]
    blocks = {
        c: _encode_values(traits.encode_sample(c)[rows], c.kind == "number") for c in predictors
    }
    fractions = dict.fromkeys(targets, 0.0)
    for target in targets:
        values = traits.encode_sample(target)[rows]
        is_known = ~np.isnan(values)
        # Classes that only bin a measurement, as `rained` bins `rainfall`, are no evidence.
        sources = filter(traits.is_measurement, () if traits.is_measurement(target) else blocks)
        excluded = {target, *(column for column in sources if is_class_leak(column, target))}
        inputs = [block[is_known] for column, block in blocks.items() if column not in excluded]
        if inputs and is_known.sum() > 3:
            outputs = _encode_values(values[is_known], traits.is_measurement(target))
            fractions[target] = _score_neighbours(np.hstack(inputs), outputs)
    return fractions


def _encode_values(values: FloatArray, is_ordered: bool) -> FloatArray:
    """Return ranks, or else indicators of the commonest values, with a total variance of 1."""
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    ranks = np.where(np.isnan(values), len(values) / 2, (counts.cumsum() - counts / 2)[codes])
    # The order of ties in an unstable sort depends on the processor.
    commonest_codes = np.argsort(-counts, kind="stable")[:_MAX_LEVELS]
    block = ranks[:, None] if is_ordered else codes[:, None] == commonest_codes
    return np.asarray((block - block.mean(axis=0)) / (np.sqrt(block.var(axis=0).sum()) or 1))


def _score_neighbours(points: FloatArray, outputs: FloatArray) -> float:
    # Weight each predictor by its covariance with `outputs`, so that noise does not dominate.
    points = points * np.linalg.norm(points.T @ outputs, axis=1) / len(points)
    # Break ties at random, because the rows may be sorted by class.
    jitter = np.random.default_rng(0).random(len(points)) * 1e-9
    distances = (points**2).sum(axis=1) + jitter - 2 * points @ points.T
    np.fill_diagonal(distances, np.inf)
    k = min(10, 1 + len(points) // 12)
    predictions = outputs[np.argpartition(distances, k - 1)[:, :k]].mean(axis=1)
    scale = np.linalg.norm(predictions) * np.linalg.norm(outputs)
    return max(float((predictions * outputs).sum() / (scale or 1)), 0) ** 2
