import math

import pytest

from knnviz.analysis.request import Request
from knnviz.knn.hyperparameters import Hyperparameters
from knnviz.tables.options import ReadOptions


@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"path": "größe.csv", "label": "c", "features": ["x", "y"], "task": "regression"},
        {"options": ReadOptions("cp1252", ";", False, kinds={"x": "category"}), "fill": True},
        {"hyperparameters": Hyperparameters("minkowski", math.inf)},
        # Python decodes a file name that is not valid UTF-8 to lone surrogates.
        {"path": "caf\udce9.csv"},
    ],
)
def test_request_round_trips_through_json(fields):
    request = Request(**fields)
    assert Request.from_json(request.to_json()) == request
