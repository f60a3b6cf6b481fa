"""Feature scaling: (value - offset) / divisor."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from knnviz.arrays import FloatArray
from knnviz.features import Feature
from knnviz.knn.hyperparameters import ScalingName

# A table of up to this many rows is taken to be a textbook exercise, whose published answer is in
# unscaled units.
MAX_EXERCISE_ROWS = 30
# Above this ratio between the features' ranges, the widest feature dominates the distance.
_MAX_RANGE_RATIO = 5


@dataclass(frozen=True, eq=False)
class Scale:
    name: ScalingName  # never "auto"
    offsets: FloatArray  # (features,)
    divisors: FloatArray  # (features,)


def choose_scaling(points: FloatArray, features: Sequence[Feature]) -> ScalingName:
    """Return the scaling that `auto` resolves to for `points`."""
    categorical_count = sum(feature.is_categorical for feature in features)
    if len(points) <= MAX_EXERCISE_ROWS or categorical_count == len(features):
        return "none"
    if categorical_count:
        return "minmax"
    ranges = np.ptp(points, axis=0)
    ranges = ranges[ranges > 0]
    # The tolerance stops rounding error alone from making 0.5 more than 5 times 0.1.
    exceeds_ratio = len(ranges) and ranges.max() > _MAX_RANGE_RATIO * ranges.min() * (1 + 1e-9)
    return "minmax" if exceeds_ratio else "none"


def fit_scale(name: ScalingName, points: FloatArray, features: Sequence[Feature]) -> Scale:
    """Categorical features are not scaled, and a constant feature has a divisor of 1."""
    offsets, divisors = np.zeros(len(features)), np.ones(len(features))
    for index, feature in enumerate(features):
        if name == "none" or feature.is_categorical:
            continue
        column = points[:, index].copy()
        offsets[index] = column.min()
        # Subtracting the minimum first preserves the precision of large values, such as timestamps.
        column -= offsets[index]
        if name == "standard":
            offsets[index] += column.mean()
            divisors[index] = column.std() or 1
        else:
            divisors[index] = column.max() or 1
    return Scale(name, offsets, divisors)
