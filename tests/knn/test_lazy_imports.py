"""Slow libraries are imported only by the calls that need them."""

import subprocess
import sys

import pytest

FIT_MODEL = (
    "import knnviz, numpy; "
    "model = knnviz.fit(numpy.arange(60_000).reshape(-1, 2), numpy.arange(30_000) % 2); "
)


@pytest.mark.parametrize(
    ("code", "unexpected_modules"),
    [
        ("import knnviz.knn.hyperparameters, knnviz.knn.validation", {"numpy", "pandas", "scipy"}),
        ("import knnviz.knn.model", {"pandas", "scipy", "threadpoolctl", "knnviz.knn.search"}),
        (FIT_MODEL + "model.explain([0, 0], 3)", {"scipy", "threadpoolctl", "plotly"}),
    ],
    ids=["hyperparameters", "fitted model", "single query"],
)
def test_unused_libraries_are_not_imported(code, unexpected_modules):
    command = [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert not unexpected_modules & set(output.split())


def test_search_runs_without_scipy_and_threads():
    code = """
import sys
import numpy as np

sys.platform = "emscripten"
sys.modules.update(dict.fromkeys(["scipy", "threadpoolctl", "concurrent.futures"]))
from knnviz.features import Feature
from knnviz.knn.hyperparameters import Hyperparameters
from knnviz.knn.model import FittedKNN

points = np.arange(2000.0).reshape(-1, 2)
model = FittedKNN(points, [Feature("")] * 2, np.arange(1000) % 2, ["a", "b"], Hyperparameters())
print(model.score_all_rows(1)[0])
"""
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert result.stdout.strip() == "0.0", result.stderr
