"""Selection of the fastest candidate generator for a job. The choice never changes a result."""

from functools import cached_property

import numpy as np

from knnviz.arrays import FloatArray
from knnviz.knn.metrics import Metric
from knnviz.knn.search import capabilities
from knnviz.knn.search.candidates import CandidateGenerator
from knnviz.knn.search.embedding import Embedding, create_embedding
from knnviz.knn.search.lengths import compute_lengths
from knnviz.knn.search.partition import PartitionGenerator
from knnviz.knn.search.patches import PATCH_WIDTHS, PatchGenerator
from knnviz.knn.search.product import ProductGenerator
from knnviz.knn.search.scan import EmbeddingScanGenerator, MetricScanGenerator
from knnviz.knn.search.tree import TreeGenerator

# For patches, by dimension count. Queries that are sparser have few neighbours in common.
_MAX_ROWS_PER_QUERY = {1: 3, 2: 3, 3: 3, 4: 1.5}


class GeneratorSelector:
    """The candidate generators of one table, each built on first use."""

    def __init__(self, points: FloatArray, metric: Metric) -> None:
        self._points, self._metric = points, metric
        self._embedding = create_embedding(points, metric)

    def select_generator(self, query_count: int, neighbour_count: int) -> CandidateGenerator:
        """`neighbour_count` is the number of rows that a typical query needs, including ties."""
        embedding = self._embedding
        if embedding is None:
            return self._metric_scan
        if not self.should_use_tree(neighbour_count):
            return self.product if embedding.power == 2 else EmbeddingScanGenerator(embedding)
        if not capabilities.HAS_SCIPY:
            return self.partition
        max_row_count = query_count * _MAX_ROWS_PER_QUERY.get(embedding.dimensions, 0)
        can_use_patches = embedding.row_count <= max_row_count and neighbour_count in PATCH_WIDTHS
        return self.patches if embedding.power == 2 and can_use_patches else self.tree

    def should_use_tree(self, neighbour_count: int) -> bool:
        embedding = self._embedding
        if embedding is None or embedding.omitted_columns:
            return False
        row_count, dimensions = embedding.row_count, embedding.dimensions
        if dimensions <= 3:
            return True
        if embedding.power == 2 and not capabilities.HAS_SCIPY:
            return False  # in more dimensions, the product is faster than the partition
        if embedding.power == 2 and row_count < 150 * neighbour_count:
            return False  # the neighbours are so much of the table that a tree prunes little
        # The highest intrinsic dimension at which a tree is faster than visiting every row. The
        # constants are fitted to timings of both.
        budget = (5 if embedding.power in (1, 2) else 24) * row_count**0.36
        query_cost = (dimensions * (neighbour_count + 10)) ** 0.59
        max_dimension = np.log(budget / query_cost) / np.log(1.44)
        if dimensions < max_dimension:
            return True
        # 1.1 is a margin: the estimate is biased low, and wrongly choosing a tree costs more.
        return max_dimension > 3 and 1.1 * self._intrinsic_dimension < max_dimension

    @property
    def embedding(self) -> Embedding:
        assert self._embedding is not None
        return self._embedding

    @cached_property
    def tree(self) -> TreeGenerator:
        return TreeGenerator(self.embedding)

    @cached_property
    def patches(self) -> PatchGenerator:
        return PatchGenerator(self.tree)

    @cached_property
    def partition(self) -> PartitionGenerator:
        return PartitionGenerator(self.embedding)

    @cached_property
    def product(self) -> ProductGenerator:
        return ProductGenerator(self.embedding)

    @cached_property
    def _metric_scan(self) -> MetricScanGenerator:
        return MetricScanGenerator(self._points, self._metric)

    @cached_property
    def _intrinsic_dimension(self) -> float:
        """Levina and Bickel's estimate: in m dimensions, twice the radius holds 2ᵐ times the rows.

        Correlated columns have a lower intrinsic dimension, which favours a tree.
        """
        sample = self.embedding.sample_coordinates(1500)
        distances = compute_lengths(sample[:: len(sample) // 40 + 1], sample, 2, 0)
        distances[distances == 0] = np.inf
        if np.isfinite(distances).sum(axis=1).min() < 16:
            return self.embedding.dimensions
        nearest = np.partition(distances, 15)[:, :16]
        return 1 / max(np.log(nearest[:, -1:] / nearest[:, :-1]).mean(), 1e-3)
