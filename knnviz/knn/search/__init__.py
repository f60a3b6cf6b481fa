"""Accelerated nearest-neighbour search for large tables.

The results equal those of nearest.py, so this package is not needed to understand kNN. The rest of
knnviz uses only `NeighbourSearch`. docs/architecture.md describes the algorithm.
"""

from knnviz.knn.search.search import NeighbourSearch

__all__ = ["NeighbourSearch"]
