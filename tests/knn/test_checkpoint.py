"""A search that `progress` interrupts resumes from its checkpoint."""

from contextlib import suppress

import numpy as np
import pytest

import knnviz
from knnviz.knn.checkpoint import Checkpoint
from knnviz.knn.search import capabilities
from knnviz.knn.search.plan import SearchPlan


def raise_interruption(fraction):
    raise InterruptedError


@pytest.mark.parametrize("decimals", [0, 6], ids=["duplicates", "unique rows"])
def test_interrupted_searches_repeat_no_query(decimals, monkeypatch):
    monkeypatch.setattr(capabilities, "HAS_THREADS", False)
    monkeypatch.setattr(SearchPlan, "block_size", 100)
    rng = np.random.default_rng(0)
    points, query_sets = rng.normal(size=(500, 2)).round(decimals), rng.normal(size=(2, 900, 2))
    fitted, batch_sizes = knnviz.fit(points, rng.integers(0, 3, 500)).fitted, []

    def choose_predictions(totals):
        batch_sizes.append(totals.shape[-1])
        return fitted.aggregator.choose_predictions(totals)

    checkpoint, results, call_count = Checkpoint(), None, 0
    while results is None and call_count < 2000:
        call_count += 1
        with suppress(InterruptedError), checkpoint.resume_searches():
            results = [
                fitted.map_vote_totals(queries, 7, choose_predictions, progress=raise_interruption)
                for queries in query_sets
            ]
    assert call_count > 18
    assert sum(batch_sizes) == 1800
    expected = [fitted.predict_by_k(queries, range(1, 8)) for queries in query_sets]
    np.testing.assert_array_equal(results, expected)
