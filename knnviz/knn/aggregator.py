"""The functions of vote.py, bound to the labels of one training set."""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knnviz.arrays import FloatArray, IntArray
from knnviz.errors import InputError
from knnviz.knn import vote
from knnviz.knn.hyperparameters import Hyperparameters
from knnviz.knn.nearest import Ranking, VoteEncoder


class VoteAggregator:
    """Converts rankings to vote totals, and vote totals to predictions."""

    def __init__(
        self,
        targets: NDArray[Any],
        classes: NDArray[Any],
        hyperparameters: Hyperparameters,
        declared_classes: Sequence[Any] = (),
    ) -> None:
        """A row's target is its index in the sorted `classes` or, in regression, its value.

        `declared_classes` is the class order of a file's header, which Weka's tie rules follow.
        """
        if hyperparameters.is_regression and hyperparameters.class_weight:
            raise InputError(
                "class_weight_in_regression",
                "class_weight={value!r} needs classes, but the task is regression.",
                value=hyperparameters.class_weight,
            )
        self.targets, self.hyperparameters, self._classes = targets, hyperparameters, classes
        # The class code of each component of a vote vector. The earlier component wins the last
        # tie-break: "name" has 9 before 10, as numbers, while "nearest" sorts the classes as text.
        codes = list(range(len(classes)))
        if hyperparameters.vote_ties != "name":
            codes.sort(key=lambda code: str(classes[code]))
        elif hyperparameters.uses_declared_class_order and declared_classes:
            ranks = {name: rank for rank, name in enumerate(dict.fromkeys(declared_classes))}
            codes.sort(key=lambda code: ranks.get(classes[code], len(ranks)))
        self.class_order = np.array(codes, np.min_scalar_type(len(classes)))
        # Whether the last tie-break differs from the sorted order because of `declared_classes`.
        self.has_declared_order = hyperparameters.vote_ties == "name" and codes != sorted(codes)
        # By class code. Like the scaling, these are not fitted again when a row is left out: that
        # would raise the weight of the row's own class, and so leak its label into every tie.
        self.class_weights: FloatArray | None = None
        if hyperparameters.class_weight:
            self.class_weights = vote.compute_balanced_weights(self.class_sizes)
        self._encode_votes: VoteEncoder
        if hyperparameters.is_regression:
            self._encode_votes = partial(vote.encode_regression_votes, targets)
        else:
            labels = targets.astype(self.class_order.dtype)
            self._encode_votes = partial(vote.encode_class_votes, labels, self.class_order)

    @cached_property
    def class_sizes(self) -> IntArray:
        """The number of training rows of each class, by class code."""
        return np.bincount(self.targets, minlength=len(self._classes))

    def count_votes(
        self, ranking: Ranking, hyperparameters: Hyperparameters | None = None
    ) -> FloatArray:
        """Return the totals, (k, classes, queries), with the classes in `class_order`.

        `hyperparameters` overrides the aggregator's own `weights` and `distance_ties`.
        """
        class_weights = None if self.class_weights is None else self.class_weights[self.class_order]
        return vote.count_votes(
            ranking, self._encode_votes, hyperparameters or self.hyperparameters, class_weights
        )

    def choose_predictions(self, totals: FloatArray, min_k: int = 1) -> NDArray[Any]:
        """Return the class codes or means at each k from `min_k` on, (k, queries)."""
        if self.hyperparameters.is_regression:
            return vote.choose_mean(totals, min_k)
        return self.class_order.take(vote.choose_class(totals, self.hyperparameters, min_k))

    def decode_target(self, target: Any) -> Any:
        """Return the original label of a class code, or a float, rather than a NumPy scalar."""
        if self.hyperparameters.is_regression:
            return float(target)
        classes = self._classes
        return classes[target] if classes.dtype.kind in "mM" else classes.item(target)
