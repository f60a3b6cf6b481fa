"""Distance metrics. To add one, subclass `Metric`, and list it in `METRICS` and in `MetricName`."""

from knnviz.knn.metrics.base import Metric
from knnviz.knn.metrics.cosine import Cosine
from knnviz.knn.metrics.gower import UNDEFINED_DISTANCE, Gower
from knnviz.knn.metrics.matching import Hamming, Jaccard
from knnviz.knn.metrics.minkowski import Chebyshev, Euclidean, Manhattan, Minkowski

__all__ = [
    "METRICS",
    "UNDEFINED_DISTANCE",
    "Chebyshev",
    "Cosine",
    "Euclidean",
    "Gower",
    "Hamming",
    "Jaccard",
    "Manhattan",
    "Metric",
    "Minkowski",
]

METRICS: dict[str, type[Metric]] = {
    metric.title.lower(): metric
    for metric in (Euclidean, Manhattan, Chebyshev, Minkowski, Cosine, Hamming, Jaccard, Gower)
}
