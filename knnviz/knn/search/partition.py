"""Candidates from a recursive partition of the queries, for few dimensions without SciPy.

A group of queries has a *pool* of rows. Every row has a minimum and a maximum length to the group's
bounding box. If `width` rows are within some length of the whole box, a row whose minimum exceeds
that length is no query's candidate, and leaves the pool. The group is then halved, until measuring
its pool costs less than pruning it again.

Until that last step, rows are pruned by *bucket*: a set of nearby rows with one bounding box.
"""

import math

import numpy as np

from knnviz.arrays import FloatArray, IntArray
from knnviz.knn.search.candidates import CandidateGenerator, Candidates
from knnviz.knn.search.embedding import Embedding
from knnviz.knn.search.lengths import sum_powers, take_root

type _Box = tuple[FloatArray, FloatArray]  # the lows and the highs, each (dimensions, boxes)

_MAX_BUCKET_SIZE = 16
# A group is measured if it has at most this many queries, or pairs of a query and a surplus row.
_MAX_LEAF_QUERIES, _MAX_SURPLUS_PAIRS = 4, 20_000
# A pool of up to this multiple of `width` is sorted without a prior selection.
_MAX_SORTED_POOL_RATIO = 1.5
_LOCALITY_BUCKET_SIZE = 128


class PartitionGenerator(CandidateGenerator):
    is_approximate = False

    def __init__(self, embedding: Embedding) -> None:
        self._embedding, self._columns = embedding, embedding.coordinates.T.copy()
        self._buckets = _group_into_buckets(self._columns, _MAX_BUCKET_SIZE)
        self._bucket_sizes = np.count_nonzero(self._buckets < embedding.row_count, axis=1)
        # (dimensions, buckets, rows)
        bucket_columns = self._columns.take(self._buckets, axis=1, mode="wrap")
        self._lows, self._highs = bucket_columns.min(axis=2), bucket_columns.max(axis=2)
        self.overhead = 16 * embedding.dimensions
        self.block_size = 2 ** max(16 - embedding.dimensions, 10)

    @np.errstate(over="ignore")
    def find_candidates(self, queries: FloatArray, width: int) -> Candidates:
        embedding, embedded_queries = self._embedding, self._embedding.embed_points(queries)
        rows, sums = np.empty((len(queries), width), np.intp), np.empty((len(queries), width))
        query_columns = embedded_queries.T.copy()
        pending: list[tuple[IntArray, IntArray]] = [
            (np.arange(len(queries)), np.arange(len(self._buckets)))
        ]
        while pending:
            group, buckets = pending.pop()
            group_columns = query_columns.take(group, axis=1)
            box = group_columns.min(axis=1, keepdims=True), group_columns.max(axis=1, keepdims=True)
            buckets = self._prune_buckets(box, buckets, width)
            surplus_pair_count = len(group) * (len(buckets) * self._buckets.shape[1] - width)
            if len(group) <= _MAX_LEAF_QUERIES or surplus_pair_count <= _MAX_SURPLUS_PAIRS:
                pool = self._prune_rows(box, buckets, width)
                rows[group], sums[group] = self._search_pool(group_columns, pool, width)
            else:
                widest_column = group_columns[(box[1] - box[0]).argmax()]
                middle = len(group) // 2
                group = group.take(widest_column.argpartition(middle))
                pending += [(group[:middle], buckets), (group[middle:], buckets)]
        # Overflowed sums all tie, so their rows are arbitrary. A bound of 0 forces a wider search.
        sums[np.isinf(sums[:, -1])] = 0
        if embedding.is_exact:
            lengths = take_root(sums, embedding.power)
            return Candidates(rows, lengths[:, -1], lengths)
        lengths = take_root(sums[:, -1], embedding.power)
        return Candidates(rows, embedding.compute_lower_bound(lengths, embedded_queries))

    def _prune_buckets(self, box: _Box, buckets: IntArray, width: int) -> IntArray:
        """Return the `buckets` that may have one of the `width` nearest rows to `box`'s points."""
        bucket_boxes = self._lows.take(buckets, axis=1), self._highs.take(buckets, axis=1)
        min_sums, max_sums = _compute_sum_bounds(box, bucket_boxes, self._embedding.power)
        order = max_sums.argsort()
        last_bucket = order[self._bucket_sizes[buckets[order]].cumsum().searchsorted(width)]
        return buckets[min_sums <= max_sums[last_bucket]]

    def _prune_rows(self, box: _Box, buckets: IntArray, width: int) -> IntArray:
        """Return the rows of `buckets` that may be among the `width` nearest to `box`'s points."""
        pool = self._buckets.take(buckets, axis=0)
        pool = pool[pool < self._embedding.row_count]
        columns = self._columns.take(pool, axis=1)
        min_sums, max_sums = _compute_sum_bounds(box, (columns, columns), self._embedding.power)
        max_sums.partition(width - 1)
        return pool[min_sums <= max_sums[width - 1]]

    def _search_pool(
        self, query_columns: FloatArray, pool: IntArray, width: int
    ) -> tuple[IntArray, FloatArray]:
        """Return each query's `width` nearest rows of `pool`, and their `sum_powers`, sorted."""
        columns = self._columns.take(pool, axis=1)
        column_pairs = zip(query_columns, columns, strict=True)
        differences = (values[:, np.newaxis] - column for values, column in column_pairs)
        sums = sum_powers(differences, self._embedding.power)
        query_indices = np.arange(len(sums))[:, np.newaxis]
        # On Pyodide, `argsort` is five times as fast as `sort`.
        if len(pool) <= _MAX_SORTED_POOL_RATIO * width:
            indices = sums.argsort()[:, :width]
        else:
            indices = sums.argpartition(width - 1)[:, :width]
            order = sums.take(indices + query_indices * len(pool)).argsort()
            indices = indices.take(order + query_indices * width)
        return pool.take(indices), sums.take(indices + query_indices * len(pool))


def sort_by_partition(queries: FloatArray) -> IntArray:
    """Return an order in which consecutive `queries` are close."""
    order = _group_into_buckets(queries.T, _LOCALITY_BUCKET_SIZE)
    return order[order < len(queries)]


def _group_into_buckets(columns: FloatArray, max_size: int) -> IntArray:
    """Return the leaves of a balanced k-d tree of `columns`, (dimensions, points), as indices.

    The result is (buckets, size). An index past the last point is padding, and wraps around.
    """
    point_count = columns.shape[1]
    bucket_count = 2 ** max(math.ceil(math.log2(point_count / max_size)), 0)
    buckets = np.arange(bucket_count * math.ceil(point_count / bucket_count))[np.newaxis]
    while len(buckets) < bucket_count:
        size = buckets.shape[1]
        sample = columns.take(buckets[:, :: size // 16 + 1], axis=1, mode="wrap")
        split_dimensions = np.ptp(sample, axis=2).argmax(axis=0)
        values = columns[split_dimensions[:, np.newaxis], buckets % point_count]
        order = values.argpartition(size // 2)
        buckets = np.take_along_axis(buckets, order, axis=1).reshape(-1, size // 2)
    return buckets


def _compute_sum_bounds(box: _Box, others: _Box, power: float) -> tuple[FloatArray, FloatArray]:
    """Return the minimum and maximum `sum_powers` between a point in `box` and one in `others`.

    Rounding is monotonic, so these also bound the sums as they are computed.
    """
    above_low, below_high = others[1] - box[0], box[1] - others[0]
    min_differences = np.minimum(np.minimum(above_low, below_high), 0)
    return sum_powers(min_differences, power), sum_powers(np.maximum(above_low, below_high), power)
