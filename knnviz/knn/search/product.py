"""Euclidean candidates from |q - x|² = |q|² + |x|² - 2 q·x, as a float32 matrix product.

If no term goes through more than n additions, the error of that sum is less than
(n + 8) · 2⁻²⁴ · (|q| + |x|)², which is at most (n + 8) · 2⁻²³ · (|q|² + |x|²). Subtracting that
error gives a lower bound, and adding it gives an upper bound.
"""

import math

import numpy as np
from numpy.typing import NDArray

from knnviz.arrays import FloatArray
from knnviz.knn.search.candidates import CandidateGenerator, Candidates, DistanceBounds
from knnviz.knn.search.embedding import Embedding
from knnviz.knn.search.selection import find_lowest_scores
from knnviz.knn.search.threads import BlockSchedule
from knnviz.numeric import MAX_MAGNITUDE

# Longer dot products are summed in chunks, which keeps the bounds tight.
_MAX_SUM_LENGTH = 384
# A bound on the error from underflow in one sum.
_UNDERFLOW_ERROR = 1e-30


class ProductGenerator(CandidateGenerator):
    def __init__(self, embedding: Embedding) -> None:
        self._embedding = embedding
        points, term_count = embedding.coordinates, embedding.dimensions + 1
        self.block_size = 500_000_000 // (len(points) * (32 + term_count) // 32) + 1
        self.overhead = 2_500_000 // self.block_size + 10
        sum_length = math.ceil(term_count / math.ceil(term_count / _MAX_SUM_LENGTH))
        self._term_chunks = [
            slice(start, start + sum_length) for start in range(0, term_count, sum_length)
        ]
        self._relative_error = (sum_length + len(self._term_chunks) + 8) * 2.0**-23
        self._centre = np.median(embedding.sample_coordinates(32), axis=0)
        # Values are scaled to at most 1, so that float32 cannot overflow.
        min_scale = 1 if embedding.omitted_columns else 1 / MAX_MAGNITUDE
        self._scale = max(float(points.max() - points.min()), min_scale)
        row_terms = np.empty((len(points), term_count), np.float32)
        self._squared_norms = np.empty(len(points))

        def fill_block(block: slice) -> None:
            self._squared_norms[block] = self._write_float32(points[block], row_terms[block, :-1])

        BlockSchedule(len(points), 500_000 // term_count, len(points)).run_blocks(fill_block)
        row_terms[:, -1] = self._squared_norms * (1 - self._relative_error) / -2
        # (terms, rows). With few terms, the product is faster on a contiguous transpose.
        self._row_terms = row_terms.T.copy() if term_count < 200 else row_terms.T

    def find_candidates(self, queries: FloatArray, width: int) -> Candidates:
        embedding, centre = self._embedding, self._centre
        embedded_queries = embedding.embed_points(queries)
        # Clipping a distant query towards the rows keeps it finite, and only lowers its distances.
        max_offset = 1e6 * self._scale
        offset = max(embedded_queries.max() - centre.min(), centre.max() - embedded_queries.min())
        is_clipped = offset > max_offset
        limits = centre - max_offset, centre + max_offset
        query_terms = np.empty((len(queries), len(self._row_terms)), np.float32)
        query_squared_norms = self._write_float32(
            np.clip(embedded_queries, *limits) if is_clipped else embedded_queries,
            query_terms[:, :-1],
        )
        query_terms[:, -1] = 1
        query_terms *= -2
        rows, scores = find_lowest_scores(
            lambda chunk: self._compute_scores(queries[chunk], query_terms[chunk]),
            query_terms.shape,
            embedding.row_count,
            width,
        )
        scores += (query_squared_norms * (1 - self._relative_error) - _UNDERFLOW_ERROR)[:, None]
        lower = np.sqrt(np.maximum(scores, 0)) * self._scale
        max_error = embedding.compute_max_error(lower[:, -1], embedded_queries)[:, None]
        lower = embedding.to_distances(np.maximum(lower - max_error, 0, out=lower))
        if is_clipped or not embedding.is_isometric(queries):
            return Candidates(rows, lower[:, -1])
        scores += 2 * (
            self._relative_error * (self._squared_norms.take(rows) + query_squared_norms[:, None])
            + _UNDERFLOW_ERROR
        )
        upper = embedding.to_distances(np.sqrt(scores) * self._scale + max_error)
        bounds = DistanceBounds(lower, upper)
        if embedding.has_integer_squares(queries):
            distances = bounds.infer_exact_distances()
            if distances is not None:
                return Candidates(rows, distances[:, -1], distances)
        return Candidates(rows, lower[:, -1], bounds=bounds)

    def _compute_scores(
        self, queries: FloatArray, query_terms: NDArray[np.float32]
    ) -> NDArray[np.float32]:
        """Return lower bounds on |x|² - 2 q·x, (queries, rows)."""
        first_chunk, *other_chunks = self._term_chunks
        scores = query_terms[:, first_chunk] @ self._row_terms[first_chunk]
        for chunk in other_chunks:
            scores += query_terms[:, chunk] @ self._row_terms[chunk]
        if self._embedding.omitted_columns:
            # Each mismatch adds 1 to the squared distance, minus the possible float32 error.
            mismatch_score = np.float32((1 - self._relative_error) / self._scale**2)
            scores += self._embedding.count_mismatches(queries) * mismatch_score
        return scores

    def _write_float32(self, coordinates: FloatArray, out: NDArray[np.float32]) -> FloatArray:
        """Write `coordinates` to `out`, centred and scaled, and return their squared norms."""
        squared_norms = np.empty(len(coordinates))
        step = 50_000 // coordinates.shape[1] + 1
        for start in range(0, len(coordinates), step):
            chunk = slice(start, start + step)
            centred = coordinates[chunk] - self._centre
            centred *= 1 / self._scale
            out[chunk], squared_norms[chunk] = centred, np.vecdot(centred, centred)
        return squared_norms
