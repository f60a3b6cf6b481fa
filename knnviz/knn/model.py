"""The fitted model, which combines the five steps: rank the rows, count their votes, choose."""

# The search imports SciPy and threadpoolctl, which only large jobs need.
__lazy_modules__ = ["knnviz.knn.search"]

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knnviz.arrays import FloatArray, IntArray
from knnviz.errors import InputError
from knnviz.features import Feature
from knnviz.knn.aggregator import VoteAggregator
from knnviz.knn.hyperparameters import Hyperparameters
from knnviz.knn.metrics import METRICS
from knnviz.knn.nearest import Ranking, find_nearest
from knnviz.knn.predictions import PredictionsByK
from knnviz.knn.scaling import choose_scaling
from knnviz.knn.search import NeighbourSearch
from knnviz.knn.validation import check_k
from knnviz.numeric import MAX_MAGNITUDE
from knnviz.progress import ProgressCallback, scale_progress

# Up to this value of rows × features × queries, nearest.py measures and sorts every row.
MAX_BRUTE_FORCE_SIZE = 50_000
# Large jobs run in batches, which limit the number of vote totals and predictions in memory.
_MAX_BATCH_TOTALS = 1_000_000
_MAX_BATCH_PREDICTIONS = 20_000_000


def resolve_scaling(
    hyperparameters: Hyperparameters, points: FloatArray, features: Sequence[Feature]
) -> Hyperparameters:
    """Return `hyperparameters` with the scaling `auto` replaced by the choice for `points`."""
    if hyperparameters.scaling != "auto":
        return hyperparameters
    if not METRICS[hyperparameters.metric].is_scale_sensitive:
        return replace(hyperparameters, scaling="none")
    return replace(hyperparameters, scaling=choose_scaling(points, features))


class FittedKNN:
    """A kNN model on validated arrays. `knnviz.Model` wraps it for lists and DataFrames.

    `queries` is (queries, features), encoded like `points`, and predicted classes are class codes.
    `excluded_rows`, (queries,), gives each query the index of one row that does not vote.
    """

    def __init__(
        self,
        points: FloatArray,
        features: Sequence[Feature],
        targets: NDArray[Any],
        classes: Sequence[Any] | NDArray[Any],
        hyperparameters: Hyperparameters,
        declared_classes: Sequence[Any] = (),
    ) -> None:
        """A row's target is its index in the sorted `classes` or, in regression, its value.

        `declared_classes` is the class order of a file's header, which Weka's tie rules follow.
        """
        self.declared_classes = declared_classes
        self.points, self.features, self.targets = points, features, targets
        self.classes = classes if isinstance(classes, np.ndarray) else np.array(classes, object)
        self.hyperparameters = resolve_scaling(hyperparameters, points, features)
        self.metric = METRICS[hyperparameters.metric].fit_points(
            points, features, self.hyperparameters
        )
        self._prepared_points = self.metric.prepare_points(points)
        self.aggregator = VoteAggregator(
            targets, self.classes, self.hyperparameters, declared_classes
        )

    def explain_by_k(
        self, query: FloatArray, max_k: int, excluded_row: int | None = None
    ) -> PredictionsByK:
        """Return the results for one `query`, (features,), at every k up to `max_k`."""
        max_k = min(max_k, self.count_voters(query, excluded_row))
        if max_k < 1:
            raise InputError(
                "no_comparable_rows", "No row shares a feature with the query, so no row can vote."
            )
        queries = self._prepare_queries(query[np.newaxis])
        if self._prepared_points.size <= MAX_BRUTE_FORCE_SIZE:
            excluded_rows = None if excluded_row is None else np.array([excluded_row])
            ranking = find_nearest(
                self._prepared_points, self.metric, queries, max_k, excluded_rows
            )
        else:
            ranking = self._search.rank_query(queries[0], max_k, excluded_row)
        return PredictionsByK(self.aggregator, ranking)

    def count_voters(self, query: FloatArray, excluded_row: int | None = None) -> int:
        """Return the number of rows that have a distance from `query`, without `excluded_row`."""
        count_rows = self.metric.count_comparable_rows
        excluded_count = (
            0 if excluded_row is None else count_rows(self.points[[excluded_row]], query)
        )
        return count_rows(self.points, query) - excluded_count

    def predict_by_k(
        self,
        queries: FloatArray,
        k_values: range,
        excluded_rows: IntArray | None = None,
        progress: ProgressCallback | None = None,
    ) -> NDArray[Any]:
        """Return class codes or means, (k_values, queries)."""

        def choose_predictions(totals: FloatArray) -> NDArray[Any]:
            return self.aggregator.choose_predictions(totals, k_values[0])

        return self.map_vote_totals(
            queries, k_values[-1], choose_predictions, excluded_rows, progress
        )

    def map_vote_totals(
        self,
        queries: FloatArray,
        k: int,
        reducer: Callable[[FloatArray], NDArray[Any]],
        excluded_rows: IntArray | None = None,
        progress: ProgressCallback | None = None,
    ) -> NDArray[Any]:
        """Like `map_rankings`, but `reducer` receives the vote totals, (k, classes, queries)."""

        def reduce_ranking(ranking: Ranking) -> NDArray[Any]:
            return reducer(self.aggregator.count_votes(ranking))

        return self.map_rankings(queries, k, reduce_ranking, excluded_rows, progress)

    def map_rankings(
        self,
        queries: FloatArray,
        k: int,
        reducer: Callable[[Ranking], NDArray[Any]],
        excluded_rows: IntArray | None = None,
        progress: ProgressCallback | None = None,
    ) -> NDArray[Any]:
        """Rank the `k` nearest rows of each query, and return the results of `reducer`.

        `reducer` maps the ranking of a batch of queries to an array of (values, queries).
        """
        points, queries = self._prepared_points, self._prepare_queries(queries)
        batch_size = max(_MAX_BATCH_TOTALS // (k * max(len(self.classes), 2)), 1)
        if points.size * len(queries) <= MAX_BRUTE_FORCE_SIZE and len(queries) <= batch_size:
            return reducer(find_nearest(points, self.metric, queries, k, excluded_rows))
        return self._search.map_rankings(
            reducer,
            queries,
            k,
            excluded_rows,
            needs_distances=self.hyperparameters.weights != "uniform",
            needs_table_order=self.hyperparameters.distance_ties == "first",
            batch_size=batch_size,
            progress=progress,
        )

    def score_by_k(
        self,
        rows: IntArray,
        max_k: int,
        leave_one_out: bool = True,
        progress: ProgressCallback | None = None,
    ) -> FloatArray:
        """Score the predictions for the training `rows`, at k = 1 to min(max_k, row count - 1).

        The score is the accuracy or, in regression, the root mean squared error.
        """
        if len(self.points) < 2:
            raise InputError(
                "leave_one_out_single_row",
                "Leave-one-out validation needs at least 2 rows; the table has 1.",
            )
        rows = rows[self.metric.can_leave_out(self.points)[rows]]
        if not len(rows):
            raise InputError(
                "leave_one_out_no_comparable_rows",
                "No two rows share a feature, so leave-one-out has no row to predict.",
            )
        is_regression = self.hyperparameters.is_regression
        k_values = range(1, min(check_k(max_k, None, "max_k"), len(self.points) - 1) + 1)
        batches = np.array_split(rows, len(rows) * len(k_values) // _MAX_BATCH_PREDICTIONS + 1)
        score_sums = np.zeros(len(k_values))
        for batch_index, batch in enumerate(batches):
            predictions = self.predict_by_k(
                self.points[batch],
                k_values,
                batch if leave_one_out else None,
                scale_progress(progress, batch_index, len(batches)),
            )
            targets = self.targets[batch].astype(predictions.dtype)
            scores = (predictions - targets) ** 2 if is_regression else predictions == targets
            score_sums += scores.sum(axis=1)
        return np.sqrt(score_sums / len(rows)) if is_regression else score_sums / len(rows)

    def score_all_rows(self, max_k: int) -> FloatArray:
        """Return the leave-one-out `score_by_k` of every training row."""
        return self.score_by_k(np.arange(len(self.points)), max_k)

    def fit_subset(
        self, rows: IntArray, feature_indices: Sequence[int], hyperparameters: Hyperparameters
    ) -> FittedKNN:
        points = self.points[rows].take(feature_indices, axis=1)
        features = [self.features[index] for index in feature_indices]
        return FittedKNN(
            points,
            features,
            self.targets[rows],
            self.classes,
            hyperparameters,
            self.declared_classes,
        )

    def compute_distances(self, query: FloatArray, rows: IntArray) -> FloatArray:
        prepared_query = self._prepare_queries(query[np.newaxis])[0]
        return self.metric.compute_distances(self._prepared_points[rows], prepared_query)

    @cached_property
    def _search(self) -> NeighbourSearch:
        return NeighbourSearch(self._prepared_points, self.metric)

    def _prepare_queries(self, queries: FloatArray) -> FloatArray:
        """Also reject a query within `MAX_MAGNITUDE` whose distance overflows after scaling."""
        metric = self.metric
        if self.hyperparameters.scaling == "none":
            return metric.prepare_points(queries)
        with np.errstate(over="ignore", invalid="ignore"):
            prepared_queries = metric.prepare_points(queries)
            if np.abs(queries).max(initial=0) > MAX_MAGNITUDE * metric.scale.divisors.min():
                distances = metric.compute_distances(prepared_queries, self._prepared_points[0])
                if not np.isfinite(distances).all():
                    raise InputError(
                        "scaled_query_overflow",
                        "After scaling, a query is too far from the rows: its distance overflows.",
                    )
        return prepared_queries
