"""Synthetic data with overlapping classes, in the distributions of docs/performance.md."""

from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

type Distribution = Literal[
    "continuous", "tenths", "related", "ratings", "flags", "pixels", "duplicates"
]


class DataSpec(NamedTuple):
    distribution: Distribution
    row_count: int
    feature_count: int
    class_count: int

    def __str__(self) -> str:
        size = f"{self.row_count:,} × {self.feature_count}"
        return f"{self.distribution}, {size}, {self.class_count} classes"

    def generate_arrays(self, seed: int) -> tuple[NDArray[Any], NDArray[np.int64]]:
        """Return the points, (row_count, feature_count), and their class codes, (row_count,)."""
        distribution, row_count, feature_count, class_count = self
        rng = np.random.default_rng(seed)
        labels = rng.integers(0, class_count, row_count)
        centres = rng.normal(size=(class_count, feature_count)) * min(1, 2 / feature_count**0.5)
        points = centres[labels] + rng.normal(size=(row_count, feature_count))
        match distribution:
            case "tenths":
                points = points.round(1)
            case "related":
                points = points[:, :3] @ rng.normal(size=(3, feature_count)) + 0.02 * points
            case "ratings":
                points = np.clip(np.round(points + 3), 1, 5)
            case "flags":
                points = points > 0.5
            case "pixels":
                points = np.clip((points - 0.8) * 255, 0, 255).astype(int)  # about 80% are 0
            case "duplicates":
                source_indices = rng.integers(0, row_count // 20, row_count)
                points, labels = points[source_indices], labels[source_indices]
        return points, labels

    def generate_csv(self, seed: int) -> bytes:
        """Return a CSV file with the columns f0, f1, ... and label ("class 0", "class 1", ...)."""
        points, labels = self.generate_arrays(seed)
        frame = pd.DataFrame(points.round(4)).add_prefix("f")
        frame["label"] = [f"class {label}" for label in labels]
        return frame.to_csv(index=False).encode()

    def add_query_rows(self) -> DataSpec:
        """Return a spec with 50% more rows; those after `self.row_count` serve as queries."""
        return self._replace(row_count=self.row_count * 3 // 2)
