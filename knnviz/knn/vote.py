"""Steps 4 and 5: count the neighbours' votes, and choose the prediction.

A neighbour's vote is a one-hot vector: 1 for its own class, and 0 for the others. The votes are
summed from the nearest neighbour outwards, so one cumulative sum gives the result for every k:

    rank   class   vote [A, B]   cumulative total
      1      A       [1, 0]           [1, 0]   k = 1: A wins
      2      B       [0, 1]           [1, 1]   k = 2: a tie, and A has the nearer neighbour
      3      B       [0, 1]           [1, 2]   k = 3: B wins
"""

import numpy as np

from knnviz.arrays import BoolArray, FloatArray, IntArray
from knnviz.knn.hyperparameters import Hyperparameters
from knnviz.knn.metrics import UNDEFINED_DISTANCE
from knnviz.knn.nearest import TOLERANCE, Ranking, VoteEncoder


def encode_class_votes(labels: IntArray, classes: IntArray, rows: IntArray) -> BoolArray:
    """In classification, a row's vote is 1 for its label, and 0 for the other `classes`."""
    return labels.take(rows)[:, np.newaxis] == classes[:, np.newaxis]


def encode_regression_votes(targets: FloatArray, rows: IntArray) -> FloatArray:
    """In regression, a row's vote is [its value, 1], so the total is [sum, count]."""
    votes = np.ones((len(rows), 2, *rows.shape[1:]))
    votes[:, 0] = targets.take(rows)
    return votes


def count_votes(
    ranking: Ranking,
    encode_votes: VoteEncoder,
    hyperparameters: Hyperparameters,
    class_weights: FloatArray | None = None,
) -> FloatArray:
    """Step 4. Return each class's total at each k, (k, classes, queries).

    `class_weights`, (classes,), multiplies the votes of each class.
    """
    has_ties = ranking.is_tied.any() or ranking.boundary_ties is not None
    if not has_ties or hyperparameters.distance_ties == "first":
        votes = encode_votes(ranking.rows).astype(float, order="C")
    elif hyperparameters.distance_ties == "all":
        votes = merge_tied_votes(ranking, encode_votes)
    else:
        votes = split_tied_votes(ranking, encode_votes)
    if hyperparameters.weights != "uniform":
        votes *= compute_weights(ranking.distances, hyperparameters.weight_power)[:, np.newaxis]
    if hyperparameters.allows_missing:
        # A row that shares no feature with the query has no distance, and so no vote.
        votes *= (ranking.distances < UNDEFINED_DISTANCE)[:, np.newaxis]
    for rank in range(1, len(votes)):
        votes[rank] += votes[rank - 1]
    if class_weights is not None:
        votes *= class_weights[:, np.newaxis]
    return votes


def compute_weights(distances: FloatArray, power: int) -> FloatArray:
    """Return 1 / distance ** power, normalized so that the nearest row has weight 1.

    Only the ratios matter, and normalizing avoids division by zero: if the nearest row is at
    distance 0, the rows at distance 0 have weight 1, and all others have weight 0.
    """
    weights = np.divide(distances[0], distances, out=np.ones(distances.shape), where=distances > 0)
    return weights**power


def compute_balanced_weights(class_sizes: IntArray) -> FloatArray:
    """Return rows / (classes × rows of the class), which gives every class the same total weight.

    A class without rows, as in some folds of a split, is not counted.
    """
    return class_sizes.sum() / (np.count_nonzero(class_sizes) * np.maximum(class_sizes, 1))


def choose_class(totals: FloatArray, hyperparameters: Hyperparameters, min_k: int = 1) -> IntArray:
    """Step 5. Return the index of the winning class at each k from `min_k` on, (k, queries)."""
    is_top_class = find_top_classes(totals[min_k - 1 :])
    if hyperparameters.vote_ties == "nearest":
        # The other classes score 0, so this keeps the top classes that have the nearest neighbour.
        scores = is_top_class * score_proximity(totals)
        is_top_class = scores == scores.max(axis=1, keepdims=True)
    return find_first_class(is_top_class)  # the order of the classes is the last tie-break


def find_first_class(is_candidate: BoolArray) -> IntArray:
    """Return `is_candidate.argmax(axis=1)`. On that axis, NumPy's `max` is much faster."""
    class_count = is_candidate.shape[1]
    priorities = np.arange(class_count, 0, -1, dtype=np.min_scalar_type(class_count))
    return class_count - (is_candidate * priorities[:, np.newaxis]).max(axis=1)


def find_top_classes(totals: FloatArray) -> BoolArray:
    """Return whether each class has the highest total. More than one top class is a vote tie."""
    return totals >= totals.max(axis=1, keepdims=True) * (1 - TOLERANCE)


def score_proximity(totals: FloatArray) -> IntArray:
    """Count the ranks at which a class's total is positive: more if its first vote is nearer."""
    return (totals > 0).sum(axis=0, dtype=np.min_scalar_type(len(totals)))


def choose_mean(totals: FloatArray, min_k: int = 1) -> FloatArray:
    """Step 5 in regression. Return the neighbours' mean value at each k from `min_k` on."""
    return totals[min_k - 1 :, 0] / totals[min_k - 1 :, 1]


# The rest of this module handles distance ties. Suppose that an A and a B tie for ranks 2 and 3.


def merge_tied_votes(ranking: Ranking, encode_votes: VoteEncoder) -> FloatArray:
    """Sum a tie's votes at its first rank: rank 2 gets [1, 1], and rank 3 gets [0, 0]."""
    votes = encode_votes(ranking.rows).astype(float, order="C")
    is_tied = ranking.is_tied.astype(float)[:, np.newaxis]  # 1 or 0
    if ranking.boundary_ties is not None:
        votes[-1] += ranking.boundary_ties.sum_votes(encode_votes)
    for rank in reversed(range(1, len(votes))):
        votes[rank - 1] += votes[rank] * is_tied[rank]
    votes *= 1 - is_tied  # clears the ranks whose votes were added to an earlier rank
    return votes


def split_tied_votes(ranking: Ranking, encode_votes: VoteEncoder) -> FloatArray:
    """Give each rank of a tie the mean vote: ranks 2 and 3 each get [½, ½]."""
    votes = merge_tied_votes(ranking, encode_votes)
    tie_sizes = merge_tied_votes(ranking, encode_unit_votes)  # 2 at rank 2, and 0 at rank 3
    votes *= 1 / np.maximum(tie_sizes, 1)
    for rank in range(1, len(votes)):
        votes[rank] += votes[rank - 1] * ranking.is_tied[rank].astype(float)
    return votes


def encode_unit_votes(rows: IntArray) -> FloatArray:
    """Every row's vote is [1], so the total is the number of rows."""
    return np.ones(rows.shape)[:, np.newaxis]
