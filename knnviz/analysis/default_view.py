"""The axes, the example query and the view that a newly opened table is drawn with."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from knnviz.arrays import FloatArray, IntArray
from knnviz.features import Feature
from knnviz.knn.hyperparameters import Hyperparameters, ScalingName
from knnviz.knn.model import FittedKNN
from knnviz.knn.predictions import PredictionsByK
from knnviz.knn.scaling import choose_scaling
from knnviz.numeric import compute_lower_medians, fill_with_medians, sample_indices
from knnviz.tables.dataset import Dataset
from knnviz.tables.roles import Roles
from knnviz.tables.table import Table

# Features are shortlisted by separation, then by separation and readability, and then paired.
_MAX_SHORTLIST_FEATURES, _MAX_PAIR_FEATURES = 24, 8
_HISTOGRAM_BIN_COUNT = 20
# An axis is fully readable if its rows fill this many bins, and have this many unique values.
_READABLE_BIN_COUNT, _READABLE_UNIQUE_COUNT = 9, 20
_MAX_DECIMALS = 6
_MAX_DISCRETE_VALUES = 10  # a query takes one of the values of a column with so few
_DEFAULT_K = 3
_MAX_REGION_PROBES = 60
_MAX_SAMPLE_ROWS, _MAX_SAMPLE_VALUES = 2000, 400_000
# Limits on the sampled rows that a readable slice draws inside the circle without a vote.
_MAX_NON_VOTER_SHARE, _MAX_NON_VOTERS = 0.22, 110


def find_best_feature_pair(
    table: Table, roles: Roles, task: str = "classification"
) -> tuple[str, str] | None:
    """Return two numeric features, in table order, that predict the label and plot readably."""
    names = [name for name in roles.features if table[name].kind == "number"]
    if len(names) <= 2:
        return (names[0], names[1]) if len(names) == 2 else None
    label_column = table[roles.label]
    if task == "regression":
        class_codes = _quantize_into_terciles(label_column.numbers)
    else:
        class_codes = label_column.get_categories(as_label=True, merge=roles.merge).codes
    row_indices = np.flatnonzero(class_codes >= 0)
    row_indices = row_indices[sample_indices(len(row_indices), 600)]
    class_codes = class_codes[row_indices]
    values = {name: table[name].numbers[row_indices] for name in names}
    separations = {name: _compute_separation(values[name], class_codes) for name in names}
    # In units of accuracy. Separation decides where one large class makes all accuracies equal.
    axis_scores = {
        name: 0.1 * separations[name] - _compute_axis_penalty(values[name], table[name].numbers)
        for name in sorted(names, key=lambda name: -separations[name])[:_MAX_SHORTLIST_FEATURES]
    }

    def score_pair(pair: tuple[str, str]) -> float:
        points = np.column_stack([values[name] for name in pair])
        is_complete = ~np.isnan(points).any(axis=1)
        points = points[is_complete]
        if len(points) < 2:
            return -np.inf
        features = [Feature(name) for name in pair]
        scaling = choose_scaling(points, features)
        model = _fit_default_classifier(points, features, class_codes[is_complete], scaling)
        return float(model.score_all_rows(9).mean()) + sum(axis_scores[name] for name in pair)

    ranked_names = sorted(axis_scores, key=lambda name: -axis_scores[name] - separations[name] / 2)
    best_pair = max(combinations(ranked_names[:_MAX_PAIR_FEATURES], 2), key=score_pair)
    first, second = sorted(best_pair, key=names.index)
    return first, second


def suggest_query(
    dataset: Dataset, scaling: ScalingName, axes: Sequence[str] | None = None
) -> FloatArray:
    """Return a typical point with round coordinates, whose vote is easy to see on `axes`."""
    model = _fit_on_sample(dataset, scaling)
    points = model.points
    axis_indices = [i for i, name in enumerate(dataset.roles.features) if name in (axes or ())]
    has_plane, k = len(axis_indices) == 2, min(_DEFAULT_K, len(points))
    candidates, typical_radius = _sample_candidates(model), _compute_typical_radius(model, k)

    # Each stage is more costly than the previous one, and scores only the best of its candidates.
    odd_k_predictions = model.predict_by_k(candidates, range(1, min(15, len(points)) + 1))[::2]
    varies_with_k = (odd_k_predictions != odd_k_predictions[0]).any(axis=0)
    atypicality = _compute_atypicality(candidates, model)
    scores = varies_with_k - atypicality.mean(axis=1)
    scores -= atypicality[:, axis_indices].max(axis=1, initial=0)

    shortlist = np.argsort(-scores, kind="stable")[:60]
    votes = {index: model.explain_by_k(candidates[index], k) for index in shortlist}
    for index, predictions in votes.items():
        explanation = predictions.explain(k)
        scores[index] -= 10 * (predictions.distances[0] == 0)
        scores[index] -= 2 * (explanation.distance_tie or explanation.vote_tie)
        if typical_radius:  # a larger radius means that the point is in a gap between the rows
            scores[index] -= 3 * max(explanation.radius / typical_radius - 1, 0)
        if has_plane:
            scores[index] += _score_circle(model, candidates[index], axis_indices, predictions)

    shortlist = shortlist[np.argsort(-scores[shortlist], kind="stable")[:12]]
    if has_plane:
        for index in shortlist:
            scores[index] += _score_regions(model, candidates[index], axis_indices, votes[index])
    return candidates[shortlist[scores[shortlist].argmax()]]


def is_slice_readable(
    dataset: Dataset, scaling: ScalingName, axes: Sequence[str], query: FloatArray
) -> bool:
    """Whether the slice on `axes` through `query` has several regions and an uncrowded circle."""
    if len(dataset.features) <= 2:
        return True
    model = _fit_on_sample(dataset, scaling)
    points, k = model.points, min(_DEFAULT_K, len(model.points))
    if np.isnan(query).any():
        query = np.where(np.isnan(query), compute_lower_medians(points), query)
    axis_indices = [dataset.roles.features.index(name) for name in axes]
    if _has_single_region(model, query, axis_indices, k):
        return False
    if len(dataset.features) == 3:
        return True
    radius = np.sort(model.metric.compute_distances(points, query))[k - 1]
    distances = _compute_plane_distances(model, query, axis_indices)
    return not _is_circle_crowded(int(np.count_nonzero(distances <= radius)) - k, len(points))


def find_precision(values: FloatArray) -> float | None:
    """Return the largest of 1, 0.1, 0.01 and so on that divides all `values`, if there is one."""
    for decimals in range(_MAX_DECIMALS + 1):
        if (values.round(decimals) == values).all():
            return 10.0**-decimals
    return None


def _fit_on_sample(dataset: Dataset, scaling: ScalingName) -> FittedKNN:
    """Fit a classifier to a sample of the rows, with missing values filled."""
    max_count = min(_MAX_SAMPLE_ROWS, max(_MAX_SAMPLE_VALUES // len(dataset.features), 50))
    row_indices = sample_indices(len(dataset.points), max_count)
    points, targets = fill_with_medians(dataset.points[row_indices]), dataset.targets[row_indices]
    class_codes = targets if dataset.classes else _quantize_into_terciles(targets)
    return _fit_default_classifier(points, dataset.features, class_codes, scaling)


def _compute_typical_radius(model: FittedKNN, k: int) -> float:
    """Return a radius within which four fifths of the rows have `k` other rows."""
    points, rank = model.points, min(k, len(model.points) - 1)
    radii = [
        np.partition(model.metric.compute_distances(points, point), rank)[rank]
        for point in points[sample_indices(len(points), 40)]
    ]
    return float(np.quantile(radii, 0.8))


def _fit_default_classifier(
    points: FloatArray, features: Sequence[Feature], class_codes: IntArray, scaling: ScalingName
) -> FittedKNN:
    classes = range(class_codes.max() + 1)
    return FittedKNN(points, features, class_codes, classes, Hyperparameters(scaling=scaling))


def _compute_plane_distances(
    model: FittedKNN, query: FloatArray, axis_indices: list[int]
) -> FloatArray:
    """Return each row's scaled Euclidean distance from `query` in the two plotted features."""
    offsets = model.points[:, axis_indices] - query[axis_indices]
    return np.hypot(*(offsets / model.metric.scale.divisors[axis_indices]).T)


def _predict_on_plane(
    model: FittedKNN, query: FloatArray, axis_indices: list[int], positions: FloatArray, k: int
) -> IntArray:
    """Return the class code of `query` when moved to each of `positions`, (points, 2)."""
    probes = np.tile(query, (len(positions), 1))
    probes[:, axis_indices] = positions
    return np.asarray(model.predict_by_k(probes, range(k, k + 1))[0])


def _has_single_region(
    model: FittedKNN, query: FloatArray, axis_indices: list[int], k: int
) -> bool:
    """Whether the features that are not plotted decide the vote wherever a row is drawn."""
    # Each class is sampled separately, so that the region of a rare one is found.
    class_rows = [np.flatnonzero(model.targets == code) for code in np.unique(model.targets)]
    if sum(2 * len(rows) > k for rows in class_rows) < 2:  # no second class can have a majority
        return False
    max_count = max(_MAX_REGION_PROBES // len(class_rows), 1)
    row_indices = np.concatenate(
        [rows[sample_indices(len(rows), max_count)] for rows in class_rows]
    )
    positions = model.points[row_indices][:, axis_indices]
    return not np.ptp(_predict_on_plane(model, query, axis_indices, positions, k))


def _is_circle_crowded(non_voter_count: int, row_count: int) -> bool:
    return bool(non_voter_count > np.clip(_MAX_NON_VOTER_SHARE * row_count, 5, _MAX_NON_VOTERS))


def _score_circle(
    model: FittedKNN, query: FloatArray, axis_indices: list[int], predictions: PredictionsByK
) -> float:
    """Reward a circle with few non-voters, in which the star covers neither it nor a voter."""
    k, distances = predictions.max_k, _compute_plane_distances(model, query, axis_indices)
    radius = predictions.distances[k - 1]
    non_voter_count = max(int(np.count_nonzero(distances <= radius)) - k, 0)
    score = -0.4 * np.log1p(non_voter_count / k)
    score -= _is_circle_crowded(non_voter_count, len(distances))
    ranges = np.ptp(model.points[:, axis_indices], axis=0)
    if diagonal := np.hypot(*ranges / model.metric.scale.divisors[axis_indices]):
        score += 3 * min(radius / (diagonal / 22), 1)
        score += min(distances[predictions.rows[:k]].min() / (diagonal / 50), 1)
    return float(score)


def _score_regions(
    model: FittedKNN, query: FloatArray, axis_indices: list[int], predictions: PredictionsByK
) -> float:
    """Reward a slice whose regions match the rows drawn on them, and the winner around `query`."""
    k, row_indices = predictions.max_k, sample_indices(len(model.points), 30)
    offset = predictions.distances[k - 1] / 3 * model.metric.scale.divisors[axis_indices]
    nearby_positions = query[axis_indices] + offset * [[1, 0], [-1, 0], [0, 1], [0, -1]]
    positions = np.vstack([nearby_positions, model.points[row_indices][:, axis_indices]])
    predicted_codes = _predict_on_plane(model, query, axis_indices, positions, k)
    nearby_codes, row_codes = np.split(predicted_codes, [len(nearby_positions)])
    winner_share = np.mean(nearby_codes == predictions.get_prediction(k))
    # The accuracy is balanced, or a slice that is all one class would score well.
    true_codes = model.targets[row_indices]
    recalls = [np.mean(row_codes[true_codes == code] == code) for code in np.unique(true_codes)]
    return float(winner_share + 3 * np.mean(recalls) + (len(np.unique(row_codes)) > 1))


def _sample_candidates(model: FittedKNN) -> FloatArray:
    """Return rounded points, each between a row and a nearby row of any or of another class."""
    points, class_codes, metric = model.points, model.targets, model.metric
    rng, index_pairs = np.random.default_rng(0), []
    for index in sample_indices(len(points), 50_000 // (points.shape[1] + 300)):
        order = np.argsort(metric.compute_distances(points, points[index]), kind="stable")
        other_indices = order[class_codes[order] != class_codes[index]]
        end_indices = [rng.choice(order[:12])]
        if len(other_indices):
            end_indices.extend(rng.choice(other_indices[:6], 2))
        index_pairs += [(index, end_index) for end_index in end_indices]
    starts, ends = points[np.transpose(index_pairs)]
    fractions = rng.uniform(0.2, 0.6, (len(index_pairs), 1))
    interpolated = _round_to_spread(starts + fractions * (ends - starts), points)
    unique_counts = 1 + np.count_nonzero(np.diff(np.sort(points, axis=0), axis=0), axis=0)
    is_discrete = unique_counts <= min(_MAX_DISCRETE_VALUES, len(points) / 5)
    existing_values = np.where(rng.random(starts.shape) < fractions, ends, starts)
    # Binary columns may be one-hot encoded, so they all come from one row.
    is_from_start = metric.categorical_mask | (is_discrete & (unique_counts <= 2))
    return np.where(is_from_start, starts, np.where(is_discrete, existing_values, interpolated))


def _compute_atypicality(candidates: FloatArray, model: FittedKNN) -> FloatArray:
    """Return, for each value of `candidates`, from 0 in its column's central 60% to 2 outside it.

    The result has the shape of `candidates`, and is 0 for a categorical feature.
    """
    tail_shares = np.full(candidates.shape, 0.5)
    for index in np.flatnonzero(~model.metric.categorical_mask):
        column, values = np.sort(model.points[:, index]), candidates[:, index]
        counts = column.searchsorted(values, "right"), len(column) - column.searchsorted(values)
        tail_shares[:, index] = np.minimum(*counts) / len(column)
    return 2 * np.maximum(1 - tail_shares / 0.2, 0)


def _quantize_into_terciles(values: FloatArray) -> IntArray:
    """Return class codes 0 to 2, or -1 for NaN, so that a regression is scored as a classifier."""
    known_values = values[~np.isnan(values)]
    edges = np.quantile(known_values, [1 / 3, 2 / 3]) if len(known_values) else known_values
    return np.where(np.isnan(values), -1, np.searchsorted(edges, values))


def _compute_separation(values: FloatArray, class_codes: IntArray) -> float:
    """Return the between-class fraction of the variance of `values`, ignoring NaN."""
    is_known = ~np.isnan(values)
    known_values, known_codes = values[is_known], class_codes[is_known]
    if not len(known_values) or not known_values.std():
        return 0
    z_scores = (known_values - known_values.mean()) / known_values.std()
    class_sums, class_sizes = np.bincount(known_codes, z_scores), np.bincount(known_codes)
    return float((class_sums**2 / np.maximum(class_sizes, 1)).sum() / len(values))


def _compute_axis_penalty(sample: FloatArray, column: FloatArray) -> float:
    """Return the accuracy to forgo to avoid an axis that is skewed, few-valued or incomplete.

    `sample` is drawn from `column`, whose extremes set the range of the axis. Both may have NaN.
    """
    values = sample[~np.isnan(sample)]
    if not len(values) or not np.ptp(values):
        return 1
    low, high = np.nanmin(column), np.nanmax(column)
    bin_indices = np.rint((values - low) / (high - low) * (_HISTOGRAM_BIN_COUNT - 1))
    bin_shares = np.unique_counts(bin_indices).counts / len(values)
    filled_bin_count = np.exp(-(bin_shares * np.log(bin_shares)).sum())  # the perplexity
    spread = filled_bin_count / min(_READABLE_BIN_COUNT, len(values) / 2)
    variety = len(np.unique(values)) / min(_READABLE_UNIQUE_COUNT, len(values) / 2)
    completeness = len(values) / len(sample)
    return float(0.15 * (1 - min(spread, 1)) + 0.2 * (1 - min(variety, 1) * completeness))


def _round_to_spread(values: FloatArray, points: FloatArray) -> FloatArray:
    """Round each column of `values` to a power of ten of at most 1/20 of its spread in `points`.

    No column gets more decimals than it has in `points`, and a constant column is not rounded.
    """
    low, high = np.quantile(points, [0.02, 0.98], axis=0)
    spreads = np.where(high > low, high - low, np.ptp(points, axis=0))
    steps = 10 ** np.floor(np.log10(np.where(spreads > 0, spreads, 1) / 20))
    steps = np.maximum(steps, [find_precision(column) or 0 for column in points.T])
    # Adding 0.0 normalizes -0.0.
    return np.where(spreads > 0, np.round(values / steps) * steps, values) + 0.0
