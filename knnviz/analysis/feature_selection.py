"""Forward feature selection, which proposes the feature sets that tuning evaluates in full.

As it only proposes candidates, it uses a cheap loss: the leave-one-out squared error of each row's
nearest few neighbours, on standardized features. That loss is also smoother than an error count.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knnviz.arrays import FloatArray, IntArray
from knnviz.knn.model import FittedKNN
from knnviz.numeric import compute_value_codes, sample_indices

_MAX_ROWS = 500
_MAX_FEATURES = 60
_MAX_STEPS = 15
# A binned loss picks this many single features, and as many pairs, to start the search from.
_START_COUNT = 12
_BIN_COUNT = 4
_MAX_STEPS_WITHOUT_IMPROVEMENT = 2
# A feature set is near-optimal if the minimum loss is at least this fraction of its loss.
_NEAR_OPTIMAL_RATIO = 0.97

type FeatureSet = tuple[int, ...]  # feature indices
type _Step = tuple[float, FeatureSet]  # the loss comes first, so that `min` compares by it
type _DistanceMatrix = NDArray[np.float32]  # squared distances, (rows, rows)


class ForwardSelection(NamedTuple):
    path: list[FeatureSet]  # the feature set after each step
    proposals: list[FeatureSet]  # the smallest near-optimal set, and the one with the minimum loss


class FeatureSelector:
    def __init__(self, model: FittedKNN) -> None:
        row_indices = sample_indices(len(model.points), _MAX_ROWS)
        row_count, targets = len(row_indices), model.targets[row_indices]
        self._categorical_mask = model.metric.categorical_mask
        self._columns = model.points[row_indices].T
        if model.hyperparameters.is_regression:
            encoded_targets = _to_z_scores(targets)[:, np.newaxis]
        else:
            encoded_targets = targets[:, np.newaxis] == np.unique(targets)
        # A last column of ones makes each sum of votes include the number of voters.
        self._votes = np.column_stack([encoded_targets, np.ones(row_count)]).astype(np.float32)
        self._k = min(7, max(row_count // 8, 1))
        # The buffers are reused, as allocating them takes longer than one trial.
        self._buffers = np.empty((3, row_count, row_count), np.float32)

    def select_feature_sets(self, check_cancelled: Callable[[], object]) -> ForwardSelection:
        """`check_cancelled` is called after each step, and stops the search by raising."""
        steps: list[_Step] = []
        for step in self.iter_forward_steps():
            check_cancelled()
            steps.append(step)
            steps_since_best = len(steps) - 1 - steps.index(min(steps))
            if len(steps) == _MAX_STEPS or steps_since_best >= _MAX_STEPS_WITHOUT_IMPROVEMENT:
                break
        min_loss, best_set = min(steps)
        smallest_set = next(
            feature_set for loss, feature_set in steps if loss * _NEAR_OPTIMAL_RATIO <= min_loss
        )
        return ForwardSelection([feature_set for _, feature_set in steps], [smallest_set, best_set])

    def iter_forward_steps(self) -> Iterator[_Step]:
        """Yield the loss and the sorted feature set after adding each best next feature."""
        bins = np.array([self._quantize_feature(index) for index in range(len(self._columns))])
        binned_losses = [self._compute_binned_loss(bin_codes) for bin_codes in bins]
        candidates = np.argsort(binned_losses, kind="stable")[:_MAX_FEATURES].tolist()
        selected: FeatureSet = ()
        while len(selected) < len(candidates):
            remaining = [index for index in candidates if index not in selected]
            additions = remaining if selected else remaining[:_START_COUNT]
            trials = list(self._iter_trials(selected, additions))
            if len(selected) == 1:
                # A pair can be predictive although neither feature is on its own, as with XOR.
                for first, second in self._find_best_pairs(bins, candidates):
                    trials += self._iter_trials((first,), [second])
            loss, selected = min(trials)
            yield loss, tuple(sorted(selected))

    def _iter_trials(self, selected: FeatureSet, additions: list[int]) -> Iterator[_Step]:
        """Yield the loss and the feature set for `selected` plus each of `additions` in turn."""
        base_distances, distances, partitioned = self._buffers
        base_distances.fill(0)
        np.fill_diagonal(base_distances, np.inf)  # leave-one-out
        for index in selected:
            base_distances += self._compute_squared_distances(index, out=distances)
        for index in additions:
            self._compute_squared_distances(index, out=distances)
            partitioned[:] = np.add(base_distances, distances, out=distances)
            # Non-negative floats have the order of their bits, and integers partition faster.
            partitioned.view(np.int32).partition(self._k - 1, axis=1)
            radii = partitioned[:, self._k - 1, np.newaxis]
            is_neighbour = np.less_equal(distances, radii, out=distances)
            totals = is_neighbour @ self._votes
            yield float(((totals / totals[:, -1:] - self._votes) ** 2).sum()), (*selected, index)

    def _compute_squared_distances(self, index: int, out: _DistanceMatrix) -> _DistanceMatrix:
        """Write the pairwise squared distances along the feature `index` to `out`."""
        column = self._columns[index]
        if self._categorical_mask[index]:
            return np.multiply(column[:, np.newaxis] != column, 4, out=out)
        z_scores = _to_z_scores(column).astype(np.float32)
        return np.square(np.subtract(z_scores[:, np.newaxis], z_scores, out=out), out=out)

    def _find_best_pairs(self, bins: IntArray, candidates: list[int]) -> list[tuple[int, int]]:
        pairs = [(first, second) for first in candidates for second in candidates if first < second]
        pairs.sort(
            key=lambda pair: self._compute_binned_loss(bins[pair[0]] * _BIN_COUNT + bins[pair[1]])
        )
        return pairs[:_START_COUNT]

    def _quantize_feature(self, index: int) -> IntArray:
        column = self._columns[index]
        if self._categorical_mask[index]:
            return compute_value_codes(column) % _BIN_COUNT
        return np.searchsorted(np.quantile(column, np.arange(1, _BIN_COUNT) / _BIN_COUNT), column)

    def _compute_binned_loss(self, bin_codes: IntArray) -> float:
        """Return the within-bin squared error, up to a constant: cheap enough for every pair."""
        is_in_bin = bin_codes == np.arange(_BIN_COUNT**2)[:, np.newaxis]
        totals = is_in_bin.astype(np.float32) @ self._votes
        return -float((totals[:, :-1] ** 2 / np.maximum(totals[:, -1:], 1)).sum())


def _to_z_scores(values: FloatArray) -> FloatArray:
    return (values - values.mean()) / (values.std() or 1)
