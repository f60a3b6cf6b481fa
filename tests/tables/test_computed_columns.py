"""Sheets in which a kNN exercise was worked by hand."""

import numpy as np
import pytest

from knnviz.tables.inference.computed import find_computed_columns
from knnviz.tables.inference.roles import suggest_roles
from support.role_tables import build_table

X = np.array([3, 9, 4, 12, 7, 15, 1, 11])
Y = np.array([40, 22, 31, 28, 45, 36, 25, 49])
CLASSES = list("abaabbab")
SQUARES = (X - 8) ** 2 + (Y - 33) ** 2
RANKS = SQUARES.argsort().argsort() + 1


def suggest_label_and_features(**columns):
    suggestion = suggest_roles(build_table(**columns))
    return suggestion.label, suggestion.features


@pytest.mark.parametrize(
    "computed",
    [
        {"w": np.sqrt(SQUARES)},
        {"w": np.sqrt(SQUARES).round(1)},
        {"w": SQUARES},
        {"w": abs(X - 8) + abs(Y - 33)},
        {"w": abs(X - 6.5) + abs(Y - 52)},
        {"w": np.hypot((X - 8) / np.ptp(X), (Y - 33) / np.ptp(Y)).round(3)},
        {"w": np.hypot((X - 8) / 20, (Y - 33) / 50).round(4)},
        {"w": ((X * 3 + Y * 4) / 5 / np.hypot(X, Y)).round(4)},
        {"u": X - 8, "v": 33 - Y, "uu": (X - 8) ** 2, "vv": (Y - 33) ** 2, "w": SQUARES},
        {"u": abs(X - 8), "v": abs(Y - 33)},
        {"u": ((X - 1) / 14).round(2)},
        {"w": SQUARES, "r": RANKS, "used": np.where(RANKS <= 3, "yes", "no")},
        {"w": SQUARES, "used": (RANKS <= 3) * 1, "vote": np.where(RANKS <= 3, CLASSES, "-")},
        {"w": SQUARES + X % 3, "r": RANKS, "used": np.where(RANKS <= 3, "yes", "no")},
        {"rank": RANKS, "used": np.where(RANKS <= 3, "TRUE", "FALSE")},
    ],
)
@pytest.mark.parametrize("is_label_last", [False, True])
def test_computed_columns_are_neither_features_nor_the_label(computed, is_label_last):
    columns = {**computed, "sort": CLASSES} if is_label_last else {"sort": CLASSES, **computed}
    suggestion = suggest_roles(build_table(x=X, y=Y, **columns))
    assert (suggestion.label, suggestion.features) == ("sort", ("x", "y"))
    assert all(suggestion.exclusion_reasons[name].code == "excluded_computed" for name in computed)
    assert "computed_columns" in [note.code for note in suggestion.notes]


def test_distance_beside_a_numeric_label():
    roles = suggest_label_and_features(x=X, y=Y, rent=[5, 9, 2, 8, 14, 3, 7, 6], w=SQUARES**0.5)
    assert roles == ("rent", ("x", "y"))


def test_named_distance_may_precede_its_features():
    roles = suggest_label_and_features(distance=SQUARES**0.5, x=X, y=Y, sort=CLASSES)
    assert roles == ("sort", ("x", "y"))


def test_numeric_label_may_follow_a_formula():
    assert suggest_label_and_features(a=X, b=Y, c=SQUARES)[0] == "c"


def test_classes_that_are_yes_near_the_query_stay_the_label():
    ripe = np.where(RANKS <= 4, "yes", "no")
    assert suggest_label_and_features(x=X, y=Y, w=SQUARES, ripe=ripe)[0] == "ripe"


def test_random_features_are_not_computed():
    rng = np.random.default_rng(0)
    for _ in range(100):
        row_count, max_value = rng.integers(4, 12), rng.choice([4, 10, 100])
        a, b, c = rng.integers(0, max_value, (3, row_count))
        assert not find_computed_columns(build_table(a=a, b=b, c=c, sort=(CLASSES * 2)[:row_count]))
    assert not find_computed_columns(build_table(x=X, y=Y, distance=Y[::-1], sort=CLASSES))


def test_class_codes_and_correlated_features_are_not_computed():
    rng, codes = np.random.default_rng(0), np.arange(90) // 30
    a, b, c = (rng.normal(2 + codes * gap, 0.15).round(1) for gap in (1, 2, 0.7))
    assert suggest_label_and_features(a=a, b=b, c=c, target=codes) == ("target", ("a", "b", "c"))


def test_hamming_distance_is_computed():
    a, b, c = (np.array(list(word)) for word in ("ppqqpqpq", "rsrsssrr", "tuuttuut"))
    w = (a != "p") * 1 + (b != "s") + (c != "u")
    assert suggest_label_and_features(a=a, b=b, c=c, sort=CLASSES, w=w) == ("sort", ("a", "b", "c"))
