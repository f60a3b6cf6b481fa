"""The requirements of a search, and its execution plan. No result depends on the plan."""

from dataclasses import dataclass

from knnviz.arrays import IntArray
from knnviz.knn.search.candidates import CandidateGenerator


@dataclass(frozen=True)
class SearchJob:
    k: int
    has_excluded_rows: bool
    needs_distances: bool
    needs_table_order: bool
    batch_size: int  # the maximum number of queries in one ranking


@dataclass(frozen=True)
class SearchPlan:
    job: SearchJob
    generator: CandidateGenerator
    neighbour_count: int  # the number of rows that a typical query needs, including ties

    @property
    def initial_width(self) -> int:
        return self.neighbour_count + self._margin

    @property
    def min_queries_per_thread(self) -> int:
        """The number of queries that takes a few milliseconds."""
        query_count = 30_000 // (self.generator.overhead + self.initial_width)
        return min(query_count, self.job.batch_size)

    @property
    def block_size(self) -> int:
        """The maximum number of queries that a thread processes at a time."""
        return min(self.generator.block_size, 400_000 // self.job.k + 1)

    def choose_neighbour_count(self, sample_counts: IntArray) -> int:
        """Return the one of `sample_counts` that minimizes the sample's cost, including retries."""

        def estimate_cost(neighbour_count: int) -> int:
            width, pending_count, cost = neighbour_count + self._margin, len(sample_counts), 0
            while pending_count:
                cost += pending_count * (self.generator.overhead + width)
                pending_count = int((sample_counts + self._margin > width).sum())
                width = get_retry_width(width)
            return cost

        return min(set(sample_counts.tolist()), key=estimate_cost)

    @property
    def _margin(self) -> int:
        """The number of extra candidates that prove that no tied row was missed."""
        rounding_margin = 1 + self.job.k // 16 if self.generator.is_approximate else 0
        return 1 + self.job.has_excluded_rows + rounding_margin


def get_retry_width(width: int) -> int:
    return 2 * width + 4
