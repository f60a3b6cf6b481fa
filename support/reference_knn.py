"""A brute-force implementation of docs/rule.md in exact fractions. It imports nothing of knnviz."""

from fractions import Fraction
from functools import cache
from math import isqrt

# Square roots have 40 decimal digits. Ranks never depend on them; weights do.
_SQRT_DENOMINATOR = 10**40


def _compute_sqrt(value):
    numerator = isqrt(value.numerator * _SQRT_DENOMINATOR**2 // value.denominator)
    return Fraction(numerator, _SQRT_DENOMINATOR)


def _to_fraction(value):
    """Parse the decimal text, so that 0.1 is exactly one tenth."""
    return Fraction(str(value))


def _fit_scale(points, scaling):
    """Yield each column's offset and squared divisor."""
    for column in zip(*points, strict=True):
        if scaling == "none" or isinstance(column[0], str):
            yield 0, Fraction(1)
            continue
        values = list(map(_to_fraction, column))
        mean = sum(values) / len(values)
        if scaling == "minmax":
            yield min(values), (max(values) - min(values)) ** 2 or Fraction(1)
        else:
            yield mean, sum((value - mean) ** 2 for value in values) / len(values) or Fraction(1)


def _compute_distance(point, query, metric, scale):
    """Return an exact sort key for the distance, and the distance."""
    if metric == "hamming":
        return (Fraction(sum(a != b for a, b in zip(point, query, strict=True))),) * 2
    if metric == "jaccard":
        a, b = (
            {index for index, value in enumerate(vector) if value not in (0, "no")}
            for vector in (point, query)
        )
        return (1 - Fraction(len(a & b), len(a | b)) if a | b else Fraction(0),) * 2
    if metric == "cosine":
        return _compute_cosine_distance(point, query, scale)
    squares = [
        Fraction(a != b)
        if isinstance(a, str)
        else (_to_fraction(a) - _to_fraction(b)) ** 2 / squared_divisor
        for a, b, (_, squared_divisor) in zip(point, query, scale, strict=True)
    ]
    if metric == "manhattan":
        total = sum(map(_compute_sqrt, squares))
        return round(total, 30), total
    if metric == "minkowski":  # with p = 4
        total = sum(square**2 for square in squares)
        return total, _compute_sqrt(_compute_sqrt(total))
    square = sum(squares) if metric == "euclidean" else max(squares)
    return square, _compute_sqrt(square)


def _compute_gower_distance(point, query, points):
    terms = []
    for a, b, column in zip(point, query, zip(*points, strict=True), strict=True):
        if isinstance(a, str):
            terms.append(Fraction(a != b))
        else:
            span = _to_fraction(max(column)) - _to_fraction(min(column))
            terms.append(span and abs(_to_fraction(a) - _to_fraction(b)) / span)
    return (sum(terms) / len(terms),) * 2


def _compute_cosine_distance(point, query, scale):
    a, b = (
        [_to_fraction(value) - offset for value, (offset, _) in zip(vector, scale, strict=True)]
        for vector in (point, query)
    )
    a_dot_b, a_dot_a, b_dot_b = (
        sum(x * y / squared_divisor for x, y, (_, squared_divisor) in zip(u, v, scale, strict=True))
        for u, v in [(a, b), (a, a), (b, b)]
    )
    if not a_dot_a * b_dot_b:
        return Fraction(0), Fraction(1)
    sign, squared_cosine = 1 if a_dot_b > 0 else -1, a_dot_b**2 / (a_dot_a * b_dot_b)
    return -sign * squared_cosine, 1 - sign * _compute_sqrt(squared_cosine)


class ReferenceKNN:
    def __init__(self, points, labels, **hyperparameters):
        self.points, self.labels = points, labels
        defaults = {"metric": "euclidean", "scaling": "none", "weights": "uniform"}
        self.hyperparameters = defaults | hyperparameters
        self.scale = list(_fit_scale(points, self.hyperparameters["scaling"]))
        self._get_ranking = cache(self._rank_rows)

    def _rank_rows(self, query):
        metric = self.hyperparameters["metric"]
        pairs = (
            _compute_gower_distance(point, query, self.points)
            if metric == "gower"
            else _compute_distance(point, query, metric, self.scale)
            for point in self.points
        )
        return sorted((key, row, distance) for row, (key, distance) in enumerate(pairs))

    def iter_voters(self, query, k, excluded_row=None):
        """Yield each voter's row index, rank key, share and weight, nearest first."""
        ranking = [entry for entry in self._get_ranking(tuple(query)) if entry[1] != excluded_row]
        ties, radius = self.hyperparameters.get("distance_ties", "share"), ranking[k - 1][0]
        inside_count = sum(key < radius for key, *_ in ranking)
        within_count = sum(key <= radius for key, *_ in ranking)
        power = {"uniform": 0, "distance": 1, "squared": 2}[self.hyperparameters["weights"]]
        voters = ranking[: k if ties == "first" else within_count]
        for index, (key, row, distance) in enumerate(voters):
            share = Fraction(1)
            if ties == "share" and key == radius:
                share = Fraction(k - inside_count, within_count - inside_count)
            weight = (distance == 0) if power and ranking[0][2] == 0 else 1 / distance**power
            if self.hyperparameters.get("class_weight") == "balanced":
                class_size = self.labels.count(self.labels[row])
                weight *= Fraction(len(self.labels), len(set(self.labels)) * class_size)
            yield row, index if ties == "first" else key, share, share * weight

    def predict(self, query, k, excluded_row=None):
        """Return the prediction, and each class's vote total."""
        voters = list(self.iter_voters(query, k, excluded_row))
        if self.hyperparameters.get("task") == "regression":
            total = sum(Fraction(self.labels[row]) * weight for row, *_, weight in voters)
            return float(total / sum(weight for *_, weight in voters)), {}
        votes, first_ranks = {}, {}
        for row, rank, _, weight in voters:
            votes[self.labels[row]] = votes.get(self.labels[row], 0) + weight
            first_ranks.setdefault(self.labels[row], rank)
        max_total = max(votes.values())
        top_classes = [label for label in votes if max_total - votes[label] < Fraction(1, 10**25)]
        if self.hyperparameters.get("vote_ties") == "name":
            return min(top_classes), votes
        return min(top_classes, key=lambda label: (first_ranks[label], str(label))), votes
