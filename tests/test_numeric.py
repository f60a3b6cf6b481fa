"""The shared array utilities."""

import numpy as np
import pandas as pd
import pytest

from knnviz.numeric import compute_value_codes, find_unique_codes


@pytest.mark.parametrize("dtype", [np.int32, np.int64])
@pytest.mark.parametrize("code_count", [0, 1, 7, 20_000])
@pytest.mark.parametrize("unique_count", [1, 50, 10_000])
def test_unique_codes_match_pandas(code_count, unique_count, dtype):
    rng, limits = np.random.default_rng(0), np.iinfo(dtype)
    codes = rng.choice(rng.integers(limits.min, limits.max, unique_count, dtype), code_count)
    first_indices, inverse = find_unique_codes(codes)
    assert inverse.tolist() == pd.factorize(codes)[0].tolist()
    assert first_indices.tolist() == np.unique(inverse, return_index=True)[1].tolist()


def test_negative_zero_has_the_code_of_zero():
    assert compute_value_codes(np.array([2.5, 0.0, -0.0, 2.5, 1.0])).tolist() == [0, 1, 1, 0, 2]
