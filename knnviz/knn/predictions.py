"""One query's prediction at every k, with the neighbours and votes that explain it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from knnviz.arrays import BoolArray, FloatArray, IntArray
from knnviz.knn import vote
from knnviz.knn.aggregator import VoteAggregator
from knnviz.knn.nearest import Ranking


class Neighbour(NamedTuple):
    row: int  # the index of the training row
    label: Any  # its class or, in regression, its value
    distance: float
    share: float  # 1, or less if more rows are tied at the radius than there are votes left
    weight: float  # what the row adds to its class's total


@dataclass(frozen=True)
class Explanation:
    """One prediction with its votes, radius, neighbours and ties."""

    k: int
    prediction: Any
    votes: dict[Any, float]  # the classes that have a voter: the winner, then by descending total
    radius: float
    rows_on_radius: int
    votes_on_radius: int  # how many of the k votes are left for the rows on the radius
    tied_classes: tuple[Any, ...]  # the classes that share the highest total; empty if no tie
    settled_by_name: bool  # whether class order, rather than the nearest voter, broke the tie
    _predictions: PredictionsByK = field(repr=False, compare=False)
    _render_html: Callable[[], str] | None = field(default=None, repr=False, compare=False)

    @property
    def distance_tie(self) -> bool:
        return self.rows_on_radius > self.votes_on_radius

    @property
    def vote_tie(self) -> bool:
        return bool(self.tied_classes)

    @property
    def has_declared_class_order(self) -> bool:
        """Whether the class order of `settled_by_name` is a file's own, rather than sorted."""
        return self._predictions.has_declared_class_order

    @property
    def nearest_distance(self) -> float:
        return float(self._predictions.distances[0])

    @cached_property
    def neighbours(self) -> list[Neighbour]:
        """The voters, nearest first. With a tie at the radius, there can be more than k."""
        return self._predictions.list_neighbours(self.k, self._predictions.count_voters(self.k))

    def _repr_html_(self) -> str | None:
        """IPython falls back to `repr` if this returns None."""
        return self._render_html() if self._render_html else None


class PredictionsByK:
    """The results for k = 1 to `max_k`, from the `ranking` of a single query."""

    def __init__(self, aggregator: VoteAggregator, ranking: Ranking) -> None:
        self._aggregator, self._ranking = aggregator, ranking
        self._hyperparameters = aggregator.hyperparameters
        self.has_declared_class_order = aggregator.has_declared_order
        self._totals = aggregator.count_votes(ranking)
        self.max_k = len(ranking.rows)
        # Class codes or means, indexed by k - 1.
        self.predictions = aggregator.choose_predictions(self._totals)[:, 0]

        # The ranking as 1-D arrays, nearest first, extended by the boundary ties.
        self.rows: IntArray = ranking.rows[:, 0]
        if ranking.boundary_ties:
            self.rows = np.append(self.rows, ranking.boundary_ties.rows)
        padding = (0, len(self.rows) - self.max_k)
        self.distances: FloatArray = np.pad(ranking.distances[:, 0], padding, "edge")
        tie_groups = np.pad(np.cumsum(~ranking.is_tied[:, 0]), padding, "edge")
        group_by_k = tie_groups[: self.max_k]
        self._tie_starts: list[int] = tie_groups.searchsorted(group_by_k).tolist()
        self._tie_ends: list[int] = tie_groups.searchsorted(group_by_k, "right").tolist()
        power = self._hyperparameters.weight_power
        self.weights: FloatArray = vote.compute_weights(self.distances, power)
        if aggregator.class_weights is not None:
            self.weights *= aggregator.class_weights[aggregator.targets[self.rows]]
        # Distance weights are relative to the nearest row's. This restores 1 / distance ** power.
        with np.errstate(over="ignore"):
            nearest_weight = (self.distances[0] or np.float64(1)) ** -power
        self.weight_scale = min(float(nearest_weight), 1e290)

    def explain(self, k: int, render_html: Callable[[], str] | None = None) -> Explanation:
        """`render_html` supplies the explanation's representation in a notebook."""
        inside_count, within_count = self.get_radius_counts(k)
        is_regression = self._hyperparameters.is_regression
        tied_classes, settled_by_name = ((), False) if is_regression else self._find_vote_tie(k)
        return Explanation(
            k=k,
            prediction=self.get_prediction(k),
            votes={} if is_regression else self._collect_votes(k),
            radius=float(self.distances[k - 1]),
            rows_on_radius=within_count - inside_count,
            votes_on_radius=k - inside_count,
            tied_classes=tied_classes,
            settled_by_name=settled_by_name,
            _predictions=self,
            _render_html=render_html,
        )

    def get_prediction(self, k: int) -> Any:
        return self._aggregator.decode_target(self.predictions[k - 1])

    def get_total_weight(self, k: int) -> float:
        """Return the denominator of the weighted mean in regression."""
        return _snap_to_integer(self._totals[k - 1, 1, 0] * self.weight_scale)

    def get_radius_counts(self, k: int) -> tuple[int, int]:
        """Return the number of rows with distance < radius, and with distance <= radius."""
        return self._tie_starts[k - 1], self._tie_ends[k - 1]

    def count_voters(self, k: int) -> int:
        return k if self._hyperparameters.distance_ties == "first" else self._tie_ends[k - 1]

    def get_share_on_radius(self, k: int) -> float:
        """Return the fraction of a vote that each voter on the radius has."""
        if self._hyperparameters.distance_ties != "share":
            return 1
        inside_count, within_count = self.get_radius_counts(k)
        return (k - inside_count) / (within_count - inside_count)

    def list_neighbours(self, k: int, max_count: int) -> list[Neighbour]:
        """Return the `max_count` nearest rows, each with its share and weight at `k`."""
        rows = self.rows[:max_count]
        shares = np.ones(len(rows))
        shares[self._tie_starts[k - 1] :] = self.get_share_on_radius(k)
        shares[self.count_voters(k) :] = 0
        labels = map(self._aggregator.decode_target, self._aggregator.targets[rows])
        distances = self.distances[:max_count]
        weights = shares * self.weights[:max_count] * self.weight_scale
        columns = rows.tolist(), labels, distances.tolist(), shares.tolist(), weights.tolist()
        return [Neighbour(*values) for values in zip(*columns, strict=True)]

    @cached_property
    def table_order_predictions(self) -> list[Any]:
        """The prediction at each k with `distance_ties="first"`, as in a calculation by hand."""
        aggregator = self._aggregator
        hyperparameters = replace(self._hyperparameters, distance_ties="first")
        totals = aggregator.count_votes(self._ranking, hyperparameters)
        return list(map(aggregator.decode_target, aggregator.choose_predictions(totals)[:, 0]))

    def _collect_votes(self, k: int) -> dict[Any, float]:
        """Return `Explanation.votes`. A drag calls this for every k, so it avoids NumPy scalars."""
        totals, voter_count = self._totals[k - 1, :, 0].tolist(), self.count_voters(k)
        winner_code = self.predictions.item(k - 1)
        entries = sorted(
            (code != winner_code, -totals[component], code, label)
            for code, component, label, first_rank in self._ranked_classes
            if first_rank < voter_count
        )
        scale = self.weight_scale
        return {label: _snap_to_integer(-negated * scale) for _, negated, _, label in entries}

    def _find_vote_tie(self, k: int) -> tuple[tuple[Any, ...], bool]:
        """Return `Explanation.tied_classes` and `Explanation.settled_by_name`."""
        is_top_class = self._is_top_class[k - 1]
        if np.count_nonzero(is_top_class) < 2:
            return (), False
        proximities, aggregator = self._proximities[is_top_class].tolist(), self._aggregator
        tied_classes = tuple(map(aggregator.decode_target, aggregator.class_order[is_top_class]))
        is_name_rule = self._hyperparameters.vote_ties == "name"
        return tied_classes, is_name_rule or proximities.count(max(proximities)) > 1

    @cached_property
    def _ranked_classes(self) -> list[tuple[int, int, Any, int]]:
        """For each class in the ranking: its code, index in the totals, label and first rank."""
        aggregator = self._aggregator
        codes, first_ranks = np.unique(aggregator.targets[self.rows], return_index=True)
        components = aggregator.class_order.argsort()[codes].tolist()
        labels = map(aggregator.decode_target, codes)
        return list(zip(codes.tolist(), components, labels, first_ranks.tolist(), strict=True))

    @cached_property
    def _is_top_class(self) -> BoolArray:
        """(k, classes), with the classes in `class_order`."""
        return vote.find_top_classes(self._totals)[:, :, 0]

    @cached_property
    def _proximities(self) -> IntArray:
        return vote.score_proximity(self._totals).ravel()


def _snap_to_integer(total: float) -> float:
    """Remove rounding error, so that three thirds sum to 1 rather than 0.9999999999999999."""
    nearest_integer = round(total)
    return float(nearest_integer) if abs(total - nearest_integer) <= 1e-12 * total else total
