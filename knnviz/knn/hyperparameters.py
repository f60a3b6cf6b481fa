"""The settings, other than k, that determine a prediction. This module must not import NumPy."""

from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal, get_args

from knnviz.errors import InputError

# The keys of `metrics.METRICS`. A test checks that the two agree.
type MetricName = Literal[
    "euclidean", "manhattan", "chebyshev", "minkowski", "cosine", "hamming", "jaccard", "gower"
]
type WeightsName = Literal["uniform", "distance", "squared"]
type ScalingName = Literal["auto", "none", "standard", "minmax"]
type TaskName = Literal["classification", "regression"]
type DistanceTiesName = Literal["share", "first", "all"]
type VoteTiesName = Literal["nearest", "name"]
type ClassWeightName = Literal["balanced"]

# The allowed values of each field of `Hyperparameters`, except `p` and `class_weight`.
CHOICES: dict[str, tuple[Any, ...]] = {
    "metric": get_args(MetricName.__value__),
    "weights": get_args(WeightsName.__value__),
    "scaling": get_args(ScalingName.__value__),
    "task": get_args(TaskName.__value__),
    "distance_ties": get_args(DistanceTiesName.__value__),
    "vote_ties": get_args(VoteTiesName.__value__),
}
# A neighbour's weight is 1 / distance ** power.
WEIGHT_POWERS: dict[WeightsName, int] = {"uniform": 0, "distance": 1, "squared": 2}


@dataclass(frozen=True, repr=False)
class Hyperparameters:
    metric: MetricName = "euclidean"
    p: float = 2  # the power of the Minkowski metric
    weights: WeightsName = "uniform"
    scaling: ScalingName = "none"
    task: TaskName = "classification"
    distance_ties: DistanceTiesName = "share"
    vote_ties: VoteTiesName = "nearest"
    class_weight: ClassWeightName | None = None

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            value = getattr(self, name)
            if not isinstance(value, str) or value not in choices:
                raise InputError(
                    "hyperparameter_invalid",
                    "{name} must be one of {choices}; got {value!r}.",
                    name=name,
                    choices=", ".join(choices),
                    value=value,
                )
        p: object = self.p
        if not (isinstance(p, Real) and float(p) >= 1):
            raise InputError(
                "minkowski_power_invalid", "p must be a number of at least 1; got {p!r}.", p=p
            )
        class_weight: object = self.class_weight
        if not (
            class_weight is None or (isinstance(class_weight, str) and class_weight == "balanced")
        ):
            raise InputError(
                "class_weight_invalid",
                "class_weight must be 'balanced' or None; got {value!r}.",
                value=class_weight,
            )

    def __repr__(self) -> str:
        """Omit fields that are None. Links store a digest of this text, which must stay stable."""
        items = (f"{name}={value!r}" for name, value in vars(self).items() if value is not None)
        return f"Hyperparameters({', '.join(items)})"

    @property
    def allows_missing(self) -> bool:
        """Whether rows and queries with missing values take part."""
        return self.metric == "gower"

    @property
    def has_weighted_votes(self) -> bool:
        """Whether a full vote can count for other than 1, by its distance or by its class."""
        return self.weights != "uniform" or self.class_weight is not None

    @property
    def uses_declared_class_order(self) -> bool:
        """Whether the tie rules are Weka's, which prefer the class that a file declares first."""
        return (self.distance_ties, self.vote_ties) == ("all", "name")

    @property
    def weight_power(self) -> int:
        return WEIGHT_POWERS[self.weights]

    @property
    def is_regression(self) -> bool:
        return self.task == "regression"
