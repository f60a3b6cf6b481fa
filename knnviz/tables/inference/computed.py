"""The columns of a kNN exercise that was worked in the sheet: differences, distances and ranks."""

from collections.abc import Sequence
from itertools import combinations, pairwise

import numpy as np

from knnviz.arrays import FloatArray
from knnviz.numeric import find_unique_rows
from knnviz.tables.column import Column
from knnviz.tables.inference import column_names as names
from knnviz.tables.inference import distance_fit, traits
from knnviz.tables.table import Table

_MAX_ROWS, _MAX_COLUMNS, _MAX_FEATURES = 60, 40, 6
_MIN_EVIDENCE = 9.0  # about one chance in 8,000
_YES = {"yes", "y", "true", "1", "x", "✓", "✔", "*", "in", "ja", "oui", "sí", "si", "да", "是"}
_BLANK = {"", "-", "–", "—"}
_NO = _BLANK | {"no", "n", "false", "0", "✗", "out", "nein", "non", "нет", "否"}


@traits.cache_weakly
def find_computed_columns(table: Table) -> tuple[str, ...]:
    if not 2 < len(table.columns) <= _MAX_COLUMNS or len(table) < 4:
        return ()
    numeric = [c for c in table.columns if c.kind == "number" and traits.count_values(c) > 1]
    features = [column for column in numeric if not traits.is_id(table, column)]
    computed: list[Column] = []
    for column in numeric:
        others = [other for other in features if other is not column and other not in computed]
        if _is_rank(column, computed, others) or _is_formula(table, column, others, computed):
            computed.append(column)
    # A distance that fits no formula is recognized by the rank and the marks that follow it.
    for distance, rank in pairwise(features[2:]) if 4 < len(table) <= _MAX_ROWS else ():
        if not computed and _is_rank(rank, [distance], []) and _find_marks(table, [distance, rank]):
            computed = [distance, rank]
    computed += _find_marks(table, computed) if computed else []
    return tuple(column.name for column in table.columns if column in computed)


def _is_formula(table: Table, column: Column, others: list[Column], computed: list[Column]) -> bool:
    preceding = table.columns[: table.columns.index(column)]
    categories = [other for other in preceding if other.kind == "category"]
    inputs = [other for other in others if other in preceding]
    is_named = names.is_match(names.DISTANCE, column)
    min_evidence = _MIN_EVIDENCE - 2 * bool(categories) - 4 * is_named
    # Without classes, one of the numbers is the label, which may itself follow a formula.
    has_classes = any(traits.has_classes(other) for other in table.columns if other is not column)
    may_be_label = not (has_classes or is_named or computed) and inputs == others
    if (not has_classes and len(others) < 2) or len(inputs) > _MAX_FEATURES * (1 + is_named):
        return False
    subsets: list[Sequence[Column]] = []
    if not may_be_label and (is_named or categories or len(inputs) > 1):
        subsets += combinations(inputs, 1)
    if is_named and len(inputs) < 2:  # a distance in front of its features
        inputs, min_evidence = others[:_MAX_FEATURES], min_evidence + 4
    if len(inputs) > 1 and _is_distance_like(inputs, column):
        subsets += [inputs] if has_classes or inputs != others else []
        subsets += combinations(inputs, len(inputs) - 1) if len(inputs) > 2 else []
    if max(2, traits.get_unique_values(column)[-1]) < len(categories) <= 2 * _MAX_FEATURES:
        subsets += combinations(categories, len(categories) - 1)  # one of them is the label
    return any(_is_exact_fit(subset, column, min_evidence) for subset in subsets)


def _sample_rows(inputs: Sequence[Column], output: Column) -> tuple[FloatArray, FloatArray] | None:
    """Return a few unique complete rows, or None if they are too few or a column is constant."""
    rows = np.column_stack([traits.encode_sample(column) for column in (*inputs, output)])
    rows = rows[~np.isnan(rows).any(axis=1)][:: 1 + len(rows) // _MAX_ROWS]
    rows = rows[find_unique_rows(rows).first_indices]
    is_usable = len(rows) > 3 and np.ptp(rows, axis=0).min() > 1e-50 and abs(rows).max() < 1e50
    return (rows[:, :-1], rows[:, -1]) if is_usable else None


def _is_distance_like(inputs: Sequence[Column], output: Column) -> bool:
    """A fast test that rejects most real features of a longer table."""
    if (rows := _sample_rows(inputs, output)) is None or len(rows[1]) < 3 * len(inputs) + 8:
        return True
    standard, values = (rows[0] - rows[0].mean(axis=0)) / rows[0].std(axis=0), rows[1]
    terms = np.column_stack([standard, standard**2, np.abs(standard), np.ones(len(values))])
    powers = np.column_stack([values, values**2])
    return any((powers - terms @ np.linalg.lstsq(terms, powers)[0]).std(0) < powers.std(0) / 4)


def _is_exact_fit(inputs: Sequence[Column], output: Column, min_evidence: float) -> bool:
    if (rows := _sample_rows(inputs, output)) is None:
        return False
    points, values = rows
    if inputs[0].kind != "number":
        return distance_fit.is_hamming_distance(points, values, min_evidence)
    if len(inputs) > 1:
        return distance_fit.is_distance(points, values, min_evidence)
    x, step = points[:, 0], distance_fit.find_rounding_step(values)
    # Two arithmetic progressions always fit each other.
    if (values == x).all() or np.ptp(np.diff([x, values]), axis=1).max() < 1e-9:
        return False
    scales = [(x.min(), np.ptp(x)), (x.mean(), x.std()), (x.mean(), x.std(ddof=1))]
    is_scaled = step < 1 and any(abs((x - a) / b - values).max() <= step for a, b in scales)
    if is_scaled or min(np.ptp(values - x), np.ptp(values + x)) < 0.99 * step:
        return distance_fit.compute_evidence(values, 1) >= min_evidence
    return distance_fit.is_distance(points, values, min_evidence)


def _is_rank(column: Column, distances: Sequence[Column], features: Sequence[Column]) -> bool:
    ranks, row_count = traits.get_unique_values(column), len(column.cells)
    if ranks[0] not in (0, 1, 1.5) or ranks[-1] > row_count or (ranks % 0.5).any():
        return False
    for points, values in filter(None, (_sample_rows([other], column) for other in distances)):
        steps = np.diff(points[np.lexsort((points[:, 0], values)), 0])
        # Rows share a rank only where their distances tie, unlike rows that share a class.
        is_monotonic = steps.min() >= 0 or steps.max() <= 0
        if is_monotonic and len(set(values)) >= max(3, 0.8 * len(set(points[:, 0]))):
            return True
    # Without distances in the sheet, a few rows fit some query by chance.
    features = [feature for feature in features if not traits.has_classes(feature)]
    if distances or not names.is_match(names.RANK, column) or not 2 <= len(features) <= 3:
        return False
    is_counter = (np.diff(column.sample.numbers) == 1).all()
    rows = _sample_rows(features, column) if len(ranks) >= 0.8 * row_count else None
    return rows is not None and not is_counter and distance_fit.is_distance_rank(*rows)


def _find_marks(table: Table, computed: Sequence[Column]) -> list[Column]:
    """Return the columns that mark the nearest rows with a yes, or with their class."""
    remaining, marks = [column for column in table.columns if column not in computed], []
    texts = {c: np.array([t.lower() for t in c.sample.cells.to_list()], object) for c in remaining}
    for column in reversed(remaining[min(map(table.columns.index, computed)) :]):
        others = [other for other in remaining if other is not column and other not in marks]
        is_marked = ~np.isin(texts[column], list(_BLANK))
        if not any((texts[other] == texts[column])[is_marked].all() for other in others):
            # The classes themselves may be yes and no, with every yes near the query.
            is_spare = any(map(traits.has_classes, others)) and not names.is_label(column)
            is_flag = is_spare or names.is_match(names.NEAREST, column)
            if not is_flag or set(texts[column]) - _YES - _NO:
                continue
            is_marked = np.isin(texts[column], list(_YES))
        splits = [(c.sample.numbers[is_marked], c.sample.numbers[~is_marked]) for c in computed]
        if any(len(near) and len(far) and not (far < max(near)).any() for near, far in splits):
            marks.append(column)
    return marks
