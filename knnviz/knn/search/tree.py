"""Candidates from a k-d tree, which is fastest in few dimensions."""

import numpy as np

from knnviz.arrays import FloatArray, IntArray
from knnviz.knn.search import capabilities
from knnviz.knn.search.candidates import CandidateGenerator, Candidates
from knnviz.knn.search.embedding import Embedding
from knnviz.knn.search.partition import sort_by_partition

if capabilities.HAS_SCIPY:
    from scipy.spatial import cKDTree


class TreeGenerator(CandidateGenerator):
    """Requires SciPy."""

    is_approximate = False

    def __init__(self, embedding: Embedding) -> None:
        self.embedding = embedding
        # In more dimensions, query time outweighs build time, so a balanced tree is faster overall.
        is_balanced = embedding.dimensions > 4
        leaf_size = 64 if is_balanced else 24
        self._tree = cKDTree(
            embedding.coordinates, leaf_size, compact_nodes=is_balanced, balanced_tree=is_balanced
        )
        self.overhead = 4 * embedding.dimensions
        self.block_size = 2 ** max(19 - embedding.dimensions, 12)

    def find_candidates(self, queries: FloatArray, width: int) -> Candidates:
        embedding, embedded_queries = self.embedding, self.embedding.embed_points(queries)
        lengths, rows = self.query_tree(embedded_queries, width)
        if embedding.is_exact:
            return Candidates(rows, lengths[:, -1], lengths)
        return Candidates(rows, embedding.compute_lower_bound(lengths[:, -1], embedded_queries))

    def query_tree(self, embedded_queries: FloatArray, width: int) -> tuple[FloatArray, IntArray]:
        """Return the lengths in the embedding and the rows, (queries, width), nearest first."""
        ranks = range(1, width + 1)
        lengths, rows = self._tree.query(embedded_queries, ranks, p=self.embedding.power)
        # The tree finds no rows if the lengths overflow. A bound of 0 forces a full measurement.
        has_overflow = ~np.isfinite(lengths[:, -1])
        rows[has_overflow], lengths[has_overflow] = np.arange(width), 0
        return lengths, rows


def sort_by_locality(queries: FloatArray) -> IntArray:
    """Return an order in which consecutive `queries` are close, and so reuse cached tree nodes."""
    if not capabilities.HAS_SCIPY:
        return sort_by_partition(queries)
    return cKDTree(queries, 32, compact_nodes=False, balanced_tree=False).indices
