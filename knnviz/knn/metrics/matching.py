"""The distances that count matching features: Hamming and Jaccard."""

from itertools import compress

import numpy as np

from knnviz.arrays import BoolArray, FloatArray
from knnviz.errors import InputError
from knnviz.features import BOOLEAN_SPELLINGS
from knnviz.formatting import isolate_text
from knnviz.i18n import mark_translatable
from knnviz.knn.metrics.base import Metric
from knnviz.knn.metrics.formulas import format_comparison, join_terms
from knnviz.messages import translate


class Hamming(Metric):
    """The number of features that differ."""

    title = mark_translatable("Hamming")
    description = mark_translatable("The distance is the number of features that differ (≠).")
    supports_scaling = False

    def compute_distances(self, points: FloatArray, query: FloatArray) -> FloatArray:
        return (points != query).sum(axis=-1, dtype=float)

    def compute_contributions(self, points: FloatArray, query: FloatArray) -> FloatArray:
        distances = self.compute_distances(points, query)
        return (points != query) / np.maximum(distances, 1)[..., np.newaxis]

    def format_steps(self, point: FloatArray, query: FloatArray) -> list[str]:
        operands = zip(self.features, point, query, strict=True)
        return [
            join_terms(f"({format_comparison(*arguments)})" for arguments in operands),
            join_terms(str(int(differs)) for differs in point != query),
        ]


class Jaccard(Metric):
    """1 - |intersection| / |union| of the sets of features that are present in two rows."""

    title = mark_translatable("Jaccard")
    description = mark_translatable(
        "The distance is 1 minus (present in both ÷ present in either)."
    )
    supports_scaling = False

    def prepare_points(self, points: FloatArray) -> FloatArray:
        """Return 1 where a feature is present, and 0 where it is absent."""
        is_present = points != 0
        for index, feature in enumerate(self.features):
            if feature.categories is None:
                continue
            spellings = [str(category).strip().lower() for category in feature.categories]
            is_boolean = set(spellings) <= {*BOOLEAN_SPELLINGS, *BOOLEAN_SPELLINGS.values()}
            codes = points[..., index]
            if not is_boolean or (codes < 0).any():
                raise InputError(
                    "jaccard_non_boolean_feature",
                    "Jaccard distance needs features that are present or absent: numbers, true "
                    "and false, or yes and no. Column {column} has other values, in the table or "
                    "the query. Hamming distance accepts any categories.",
                    column=self._format_feature(index),
                )
            is_present[..., index] = np.isin(spellings, list(BOOLEAN_SPELLINGS))[codes.astype(int)]
        return is_present.astype(float)

    def can_measure(self, queries: FloatArray) -> BoolArray:
        has_known_categories = (queries[..., self.categorical_mask] >= 0).all(axis=-1)
        return super().can_measure(queries) & has_known_categories

    def compute_distances(self, points: FloatArray, query: FloatArray) -> FloatArray:
        intersection = (points * query).sum(axis=-1)
        union = points.sum(axis=-1) + query.sum(axis=-1) - intersection
        return (union - intersection) / np.maximum(union, 1)  # two empty sets are at distance 0

    def format_steps(self, point: FloatArray, query: FloatArray) -> list[str]:
        presence_counts = self.prepare_points(point) + self.prepare_points(query)
        if not presence_counts.any():
            return [translate("nothing is present in either, so the distance")]
        names = [isolate_text(feature.name) for feature in self.features]
        intersection = list(compress(names, presence_counts == 2))
        union = list(compress(names, presence_counts > 0))
        return [
            f"1 − |{{{join_terms(intersection, ', ')}}}| ÷ |{{{join_terms(union, ', ')}}}|",
            f"1 − {len(intersection)} ÷ {len(union)}",
        ]
