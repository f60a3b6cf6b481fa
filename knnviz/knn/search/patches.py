"""Candidates for patches of nearby queries, which in few dimensions share most neighbours.

Each step narrows the rows for fewer queries. A *cluster* of patches takes the rows in a box around
it. Each patch takes a *pool* of those that are nearest to its centre, and each query selects its
candidates from that pool. By the triangle inequality, the distance from a query to a row outside
the pool is at least the pool's radius minus the query's distance from the centre.
"""

import math
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from knnviz.arrays import FloatArray, IntArray
from knnviz.knn.search import capabilities
from knnviz.knn.search.candidates import CandidateGenerator, Candidates
from knnviz.knn.search.tree import TreeGenerator
from knnviz.numeric import MAX_MAGNITUDE

if capabilities.HAS_SCIPY:
    from scipy.spatial import cKDTree

type Float32Array = NDArray[np.float32]

# For fewer candidates the tree is as fast, and more seldom lie inside the pool.
PATCH_WIDTHS = range(16, 80)
_MAX_PATCH_SIZE, _CLUSTER_SIZE = 48, 32  # queries per patch, and patches per cluster
# A patch with over this multiple of its cluster's median radius would inflate the box, so its
# queries use the tree.
_MAX_RADIUS_RATIO = 2
# Selecting from a larger pool takes longer than a search of the tree.
_MAX_POOL_SIZE = 4096
# The pools of a cluster have one size, which reaches the target radius of this fraction of them.
_POOL_QUANTILE = 0.6
# Further rows in a pool, as the distance of its last row understates the radius that it covers.
_POOL_MARGIN = 8
# NumPy sorts up to this many keys as fast as it partitions them.
_MAX_SORTED_LENGTH = 256
# The number of scores in memory at once.
_CHUNK_SIZE = 100_000
# A bound on the float32 error of a squared distance between points of the unit ball.
_MAX_SQUARE_ERROR = 4e-6


class PatchGenerator(CandidateGenerator):
    """Requires SciPy and a Euclidean embedding."""

    def __init__(self, tree: TreeGenerator) -> None:
        self._tree, self._embedding = tree, tree.embedding
        self.block_size, self.overhead = tree.block_size, 2 * tree.overhead

    def find_candidates(self, queries: FloatArray, width: int) -> Candidates:
        embedded_queries = self._embedding.embed_points(queries)
        would_overflow = np.abs(embedded_queries).max() > MAX_MAGNITUDE
        if width not in PATCH_WIDTHS or len(queries) < 8 * _MAX_PATCH_SIZE or would_overflow:
            return self._tree.find_candidates(queries, width)
        patches = _group_into_patches(embedded_queries)
        patch_points = embedded_queries.T.take(patches, axis=1)  # (dimensions, patches, queries)
        centres = (patch_points.min(axis=2) + patch_points.max(axis=2)) / 2
        offsets = np.sqrt(((patch_points - centres[:, :, None]) ** 2).sum(axis=0))
        # The pool radius that suffices if a patch's queries have the same radius as its centre.
        target_radii = self._tree.query_tree(centres.T, width)[0][:, -1] + offsets.max(axis=1)

        rows, radii = np.empty((len(queries), width), np.intp), np.full(len(queries), np.nan)
        for start in range(0, len(patches), _CLUSTER_SIZE):
            cluster_radii = target_radii[start : start + _CLUSTER_SIZE]
            max_radius = _MAX_RADIUS_RATIO * np.sort(cluster_radii)[len(cluster_radii) // 2]
            cluster = start + np.flatnonzero(cluster_radii <= max_radius)
            arguments = patch_points[:, cluster], centres[:, cluster], target_radii[cluster]
            if selection := self._search_cluster(*arguments, width):
                rows[patches[cluster]], query_radii, pool_radii = selection
                is_covered = query_radii <= pool_radii[:, None] - offsets[cluster]
                radii[patches[cluster]] = np.where(is_covered, query_radii, np.nan)
        # A query whose radius extends beyond its pool falls back to the tree.
        uncovered = np.flatnonzero(np.isnan(radii))
        lengths, rows[uncovered] = self._tree.query_tree(embedded_queries[uncovered], width)
        radii[uncovered] = lengths[:, -1]
        return Candidates(rows, self._embedding.compute_lower_bound(radii, embedded_queries))

    def _search_cluster(
        self, patch_points: FloatArray, centres: FloatArray, target_radii: FloatArray, width: int
    ) -> tuple[IntArray, FloatArray, FloatArray] | None:
        """Return the candidates, (patches, queries, width), and the radii of queries and pools.

        A query's radius is a lower bound on its distance to the other rows of its pool. A pool's
        radius is one on the distance from its centre to the other rows of the table. Return None
        if the pools would be too large, or if rounding leaves fewer than `width` rows in the box.
        """
        lows = (centres - target_radii).min(axis=1, keepdims=True)
        highs = (centres + target_radii).max(axis=1, keepdims=True)
        box_rows, box_points = self._find_rows_in_box(lows[:, 0], highs[:, 0])
        if len(box_rows) < width:
            return None
        # The box lies inside the unit ball after this shift and scaling.
        origin = (lows + highs) / 2
        scale = math.hypot(*np.maximum(highs - origin, origin - lows).flat) + 1e-100
        row_terms = _expand_rows((box_points - origin) / scale)
        squares = _expand_queries((centres - origin) / scale) @ row_terms.T
        pool_size = _choose_pool_size(squares, target_radii / scale, width)
        if pool_size > _MAX_POOL_SIZE:
            return None
        pools, pool_radii = _decode_keys(_select_smallest(squares, pool_size), len(box_rows))
        if pool_size == len(box_rows):
            pool_radii[:] = np.inf
        face_distances = np.minimum(centres - lows, highs - centres).min(axis=0)

        query_terms = _expand_queries((patch_points - origin[:, None]) / scale)
        pool_indices, query_radii = _search_pools(query_terms, row_terms.take(pools, axis=0), width)
        rows = box_rows.take(pools).take(pool_indices)
        return rows, query_radii * scale, np.minimum(pool_radii * scale, face_distances)

    def _find_rows_in_box(self, lows: FloatArray, highs: FloatArray) -> tuple[IntArray, FloatArray]:
        """Return the indices of the rows and their coordinates, (dimensions, rows)."""
        order, columns = self._sorted_rows
        start, stop = columns[0].searchsorted(lows[0]), columns[0].searchsorted(highs[0], "right")
        is_inside = np.ones(stop - start, bool)
        for column, low, high in zip(columns[1:, start:stop], lows[1:], highs[1:], strict=True):
            is_inside &= (low <= column) & (column <= high)
        indices = start + np.flatnonzero(is_inside)
        return order.take(indices), columns.take(indices, axis=1)

    @cached_property
    def _sorted_rows(self) -> tuple[IntArray, FloatArray]:
        """The row indices by ascending first coordinate, and their coordinates, transposed."""
        coordinates = self._embedding.coordinates
        order = np.argsort(coordinates[:, 0])
        return order, coordinates.T.take(order, axis=1)


def _group_into_patches(points: FloatArray) -> IntArray:
    """Return indices of nearby `points`, (patches, patch size). Some repeat, as padding."""
    patch_count = 2 ** math.ceil(math.log2(len(points) / _MAX_PATCH_SIZE))
    patch_size = math.ceil(len(points) / patch_count)
    padded_count = patch_count * patch_size
    indices = np.arange(padded_count) * len(points) // padded_count
    # The tree splits evenly only if no two points share a coordinate, hence the jitter.
    jitter = np.arange(padded_count)[:, None] * (np.abs(points).max() * 1e-15)
    order = cKDTree(points[indices] + jitter, patch_size).indices
    return indices[order].reshape(patch_count, patch_size)


def _choose_pool_size(squares: Float32Array, target_radii: FloatArray, width: int) -> int:
    """`squares`, (patches, rows), has the squared distances from the centres to the box's rows."""
    is_in_radius = squares <= (target_radii[:, None] ** 2).astype(np.float32)
    sizes = sorted(map(np.count_nonzero, is_in_radius))
    size = int(sizes[int(len(sizes) * _POOL_QUANTILE)]) + _POOL_MARGIN
    return min(max(size, width), squares.shape[1])


def _search_pools(
    query_terms: Float32Array, pool_terms: Float32Array, width: int
) -> tuple[IntArray, FloatArray]:
    """Return each query's nearest rows, as indices into the flattened pools, and its radius.

    `query_terms` is (patches, queries, terms), and `pool_terms` is (patches, rows, terms).
    """
    patch_count, patch_size, _ = query_terms.shape
    pool_size = pool_terms.shape[1]
    keys = np.empty((patch_count, patch_size, width), np.int32)
    step = _CHUNK_SIZE // (patch_size * pool_size) + 1
    for start in range(0, patch_count, step):
        chunk = slice(start, start + step)
        keys[chunk] = _select_smallest(query_terms[chunk] @ pool_terms[chunk].mT, width)
    if pool_size > _MAX_SORTED_LENGTH:
        keys.sort()
    indices, radii = _decode_keys(keys, pool_size)
    indices += np.arange(patch_count)[:, None, None] * pool_size
    return indices, radii


# |q - x|² = -2 q·x + |q|² · 1 + 1 · |x|², so a matrix product of these terms gives the squared
# distances. Both functions map (dimensions, ...) to (..., dimensions + 2).


def _expand_queries(points: FloatArray) -> Float32Array:
    terms = [*points * -2, (points**2).sum(axis=0), np.ones(points.shape[1:])]
    return np.stack(terms, axis=-1, dtype=np.float32)


def _expand_rows(points: FloatArray) -> Float32Array:
    terms = [*points, np.ones(points.shape[1:]), (points**2).sum(axis=0)]
    return np.stack(terms, axis=-1, dtype=np.float32)


def _select_smallest(squares: Float32Array, count: int) -> NDArray[np.int32]:
    """Return the keys of the `count` smallest along the last axis, the largest last.

    A key is a square whose low bits are replaced by its index, so that one partition selects both.
    This overwrites `squares`.
    """
    keys, length = squares.view(np.int32), squares.shape[-1]
    keys &= ~_get_index_mask(length)
    keys |= np.arange(length, dtype=np.int32)
    if length <= _MAX_SORTED_LENGTH:
        keys.sort()
    else:
        keys.partition(count - 1)
    return keys[..., :count]


def _decode_keys(keys: NDArray[np.int32], length: int) -> tuple[IntArray, FloatArray]:
    """Return the indices among `length` squares, and a lower bound on the last key's distance."""
    mask = _get_index_mask(length)
    last_squares = (keys[..., -1] & ~mask).view(np.float32).astype(float)
    return (keys & mask).astype(np.intp), np.sqrt(np.maximum(last_squares - _MAX_SQUARE_ERROR, 0))


def _get_index_mask(length: int) -> int:
    return 2 ** (length - 1).bit_length() - 1
