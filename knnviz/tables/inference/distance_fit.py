"""Tests of whether `values` (rows) are the distances of `points` (rows, features) to some query.

`min_evidence` is minus the log of the accepted probability that a formula fits by chance.
"""

from itertools import product

import numpy as np
from numpy.linalg import lstsq

from knnviz.arrays import FloatArray


def find_rounding_step(values: FloatArray) -> float:
    """Return the unit of the last decimal digit in `values`."""
    decimals = next((n for n in range(9) if (abs(values - values.round(n)) < 1e-11).all()), 99)
    return max(10.0**-decimals, 1e-5 * float(np.abs(values).max()))


def compute_evidence(values: FloatArray, parameter_count: int) -> float:
    low, high = np.sort(values)[[len(values) // 4, -1 - len(values) // 4]]
    level_count = 1 + 2 * (high - low) / find_rounding_step(values)
    return float((len(values) - parameter_count) * np.log(level_count))


def is_distance(points: FloatArray, values: FloatArray, min_evidence: float) -> bool:
    """Try the Euclidean distance, its square, Manhattan and cosine, under each usual scaling."""
    row_count, width = points.shape
    if values.min() < 0 or compute_evidence(values, width) < min_evidence:
        return False
    centered, step = points - points.mean(axis=0), find_rounding_step(values)
    standard = centered / points.std(axis=0)
    # Real features correlate, so only the variation that no single one explains is evidence.
    # Where rounding could hide a chance fit, the fit must be exact.
    correlation = np.abs(standard.T @ values).max() / row_count / values.std()
    level_count = 2 * values.std() * np.sqrt(max(1 - correlation**2, 0)) / step
    is_precise = (row_count - width) * np.log(max(1, level_count)) >= min_evidence
    tolerance = step * (0.75 if is_precise and values.std() >= 2 * step else 1e-3)
    if width == 1:  # with a free scale, any straight line would fit
        return any(_is_norm(centered, values, 2, power, tolerance) for power in (1, 2))
    scalings = [centered, centered / np.ptp(points, axis=0), standard]
    scalings.append(centered / points.std(axis=0, ddof=1))
    for scaled, (order, power) in product(scalings, [(2, 1), (2, 2), (1, 1)]):
        if _is_norm(scaled, values, order, power, tolerance):
            return True
    # Fit the scales too, as they differ if the query took part in the scaling.
    terms = np.column_stack([standard**2, standard, np.ones(row_count)])
    for power in (1, 2) if compute_evidence(values, 2 * width) >= min_evidence + 4 else ():
        weights = lstsq(terms, values ** (2 / power))[0][:width]
        if weights.min() > 0 and _is_norm(standard * weights**0.5, values, 2, power, tolerance):
            return True
    return tolerance <= 0.01 and _is_cosine(points, values, tolerance)


def is_hamming_distance(codes: FloatArray, values: FloatArray, min_evidence: float) -> bool:
    levels = [np.unique(column) for column in codes.T]
    query_count = np.prod([float(len(level)) for level in levels])
    evidence = len(values) * np.log(len(np.unique(values))) - np.log(query_count)
    if query_count > 5_000 or evidence < min_evidence:
        return False
    distances = (np.array(list(product(*levels)))[:, None] != codes).sum(axis=2)
    return bool((distances == values).all(axis=1).any())


def is_distance_rank(points: FloatArray, ranks: FloatArray) -> bool:
    """Try a grid of queries, which is fine enough only for 2 or 3 features."""
    axis = np.linspace(-0.125, 1.125, 81 if points.shape[1] == 2 else 21)
    grid = np.stack(np.meshgrid(*[axis] * points.shape[1]), -1).reshape(-1, points.shape[1])
    ranges = np.ptp(points, axis=0)
    offsets = ((points - points.min(axis=0)) / ranges)[ranks.argsort(stable=True), None] - grid
    distances = (offsets**2 @ weights for weights in (ranges**2, np.ones_like(ranges)))
    return any((np.diff(by_rank, axis=0) >= -1e-9).all(axis=0).any() for by_rank in distances)


def _is_norm(
    points: FloatArray, values: FloatArray, order: int, power: int, tolerance: float
) -> bool:
    """Whether `values` are `norm(points - query, order) ** power`, by Gauss-Newton iteration."""
    # By the triangle inequality, no two distances differ by more than their rows are apart.
    nearest, spans = values.argmin(), np.ptp(points, axis=0)
    max_lengths = np.linalg.norm(points - points[nearest], order, axis=1)
    max_lengths += (values[nearest] + tolerance) ** (1 / power)
    if (values - tolerance > max_lengths**power).any():
        return False
    starts = [*points[values.argsort(stable=True)[:2]], points.mean(axis=0)]
    if order == 2:  # |x - q|² - |x|² is linear in x, which gives an estimate of q
        terms = np.column_stack([-2 * points, np.ones(len(points))])
        starts = [lstsq(terms, values ** (2 / power) - (points**2).sum(axis=1))[0][:-1]]
    for query in starts:
        for iteration in range(6):
            offsets = query - points
            lengths = np.maximum(np.linalg.norm(offsets, order, axis=1), 1e-12)
            errors = values - lengths**power
            if np.abs(errors).max() <= tolerance:
                # From afar, any weighted sum is a distance; from a corner, a plain total is one.
                depth = np.minimum(-offsets.min(axis=0), offsets.max(axis=0)).max()
                return bool((order == 2 or depth > tolerance) and all(abs(query) <= 3.5 * spans))
            if iteration >= 4 - 2 * order and errors.std() > 0.3 * values.std() + tolerance:
                break
            gradients = power * lengths[:, None] ** (power - 2) * offsets
            query = query + lstsq(gradients if order == 2 else np.sign(offsets), errors)[0]
    return False


def _is_cosine(points: FloatArray, values: FloatArray, tolerance: float) -> bool:
    directions = points / np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-12)
    cosines = np.column_stack([values, 1 - values])  # similarities or distances
    queries = lstsq(directions, cosines)[0]
    is_unit = np.abs(np.linalg.norm(queries, axis=0) - 1) < 0.02
    return bool((is_unit & (np.abs(directions @ queries - cosines).max(axis=0) <= tolerance)).any())
