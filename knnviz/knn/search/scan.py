"""Candidates from a linear scan, for when neither a k-d tree nor a matrix product applies."""

import math
from functools import cached_property

import numpy as np

from knnviz.arrays import FloatArray
from knnviz.knn.metrics import Hamming, Jaccard, Metric
from knnviz.knn.search.candidates import CandidateGenerator, Candidates
from knnviz.knn.search.embedding import Embedding
from knnviz.knn.search.lengths import compute_lengths
from knnviz.knn.search.selection import find_lowest_scores


class _ScanGenerator(CandidateGenerator):
    def __init__(self, operations_per_query: int) -> None:
        self.block_size = 500_000_000 // operations_per_query + 1
        self.overhead = 2_500_000 // self.block_size


class EmbeddingScanGenerator(_ScanGenerator):
    """For the Minkowski metrics."""

    def __init__(self, embedding: Embedding) -> None:
        super().__init__(embedding.coordinates.size)
        self._embedding = embedding

    def find_candidates(self, queries: FloatArray, width: int) -> Candidates:
        embedding, embedded_queries = self._embedding, self._embedding.embed_points(queries)
        rows, scores = find_lowest_scores(
            lambda chunk: self._compute_scores(queries[chunk], embedded_queries[chunk]),
            embedded_queries.shape,
            embedding.row_count,
            width,
        )
        return Candidates(rows, embedding.compute_lower_bound(scores[:, -1], embedded_queries))

    @np.errstate(over="ignore")
    def _compute_scores(self, queries: FloatArray, embedded_queries: FloatArray) -> FloatArray:
        embedding, power = self._embedding, self._embedding.power
        scores = compute_lengths(
            embedded_queries, embedding.coordinates, power, embedding.min_difference
        )
        if embedding.omitted_columns:
            mismatch_counts = embedding.count_mismatches(queries)
            if power == math.inf:
                scores = np.maximum(scores, mismatch_counts > 0)
            else:
                scores = (scores**power + mismatch_counts) ** (1 / power)
        # An overflowed score is no bound, so it becomes 0: the row is listed and measured.
        return scores if scores.max() < math.inf else np.nan_to_num(scores, posinf=0)


class MetricScanGenerator(_ScanGenerator):
    """For any metric that has no embedding, with fast paths for Hamming and Jaccard."""

    def __init__(self, points: FloatArray, metric: Metric) -> None:
        super().__init__(points.size // 8 + len(points))
        self._points, self._metric = points, metric
        is_binary = isinstance(metric, Hamming | Jaccard) and _is_binary(points)
        self._binary_columns = points.T.astype(np.float32) if is_binary else None
        self._hamming_columns = points.T.copy() if isinstance(metric, Hamming) else None

    def find_candidates(self, queries: FloatArray, width: int) -> Candidates:
        rows, scores = find_lowest_scores(
            lambda chunk: self._compute_scores(queries[chunk]),
            queries.shape,
            len(self._points),
            width,
        )
        # The factor allows for the rounding of float32 scores.
        return Candidates(rows, scores[:, -1] * (1 - 2e-7))

    def _compute_scores(self, queries: FloatArray) -> FloatArray:
        if self._binary_columns is not None and _is_binary(queries):
            binary_queries = queries.astype(np.float32)
            intersection = binary_queries @ self._binary_columns
            union = binary_queries.sum(axis=1)[:, np.newaxis] + self._row_sums - intersection
            scores = np.subtract(union, intersection, out=intersection)
            if isinstance(self._metric, Jaccard):
                scores /= np.maximum(union, 1, out=union)
            return scores
        if self._hamming_columns is not None:
            dtype = np.min_scalar_type(len(self._hamming_columns))
            scores = np.zeros((len(queries), len(self._points)), dtype)
            for query_column, column in zip(queries.T, self._hamming_columns, strict=True):
                scores += query_column[:, np.newaxis] != column
            return scores.astype(np.float32)
        return np.array([self._metric.compute_distances(self._points, query) for query in queries])

    @cached_property
    def _row_sums(self) -> FloatArray:
        return self._points.sum(axis=1, dtype=np.float32)


def _is_binary(points: FloatArray) -> bool:
    return bool(((points == 0) | (points == 1)).all())
