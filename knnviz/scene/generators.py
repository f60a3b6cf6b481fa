"""Synthetic tables of any size. The same configuration always gives the same table."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from knnviz.arrays import FloatArray, IntArray
from knnviz.errors import InputError
from knnviz.formatting import format_cell_number
from knnviz.tables.cells import Cells
from knnviz.tables.column import Column
from knnviz.tables.schema import ColumnSchema
from knnviz.tables.table import Table

MIN_GENERATED_ROWS = 6
MAX_GENERATED_ROWS = 100_000

# Maps phases in [0, 1) and class codes, both (row_count,), to noiseless points (row_count, 2).
type ShapeFunction = Callable[[FloatArray, IntArray], FloatArray]


def _make_blobs(phases: FloatArray, class_codes: IntArray) -> FloatArray:
    return np.array([[-0.6, -0.4], [0.6, -0.4], [0, 0.6]])[class_codes]


def _make_moons(phases: FloatArray, class_codes: IntArray) -> FloatArray:
    arc = np.column_stack([np.cos(np.pi * phases), np.sin(np.pi * phases)])
    return np.where(class_codes[:, None] == 0, arc, [1, 0.5] - arc)


def _make_rings(phases: FloatArray, class_codes: IntArray) -> FloatArray:
    circle = np.column_stack([np.cos(2 * np.pi * phases), np.sin(2 * np.pi * phases)])
    return circle * (0.7 + class_codes[:, None])


# Each shape's function and class names.
SHAPES: dict[str, tuple[ShapeFunction, tuple[str, ...]]] = {
    "blobs": (_make_blobs, ("A", "B", "C")),
    "moons": (_make_moons, ("upper", "lower")),
    "rings": (_make_rings, ("inner", "outer")),
}


@dataclass(frozen=True)
class GeneratorConfig:
    shape: str
    row_count: int = 200
    noise: float = 0.3
    seed: int = 1

    def __post_init__(self) -> None:
        is_valid_size = MIN_GENERATED_ROWS <= self.row_count <= MAX_GENERATED_ROWS
        if not (is_valid_size and 0 <= self.noise <= 1):
            raise InputError(
                "generator_config_out_of_range",
                "A generated table must have {min_rows} to {max_rows:,} rows and noise from 0 to "
                "1; got {row_count:,} rows and noise {noise:g}.",
                min_rows=MIN_GENERATED_ROWS,
                max_rows=MAX_GENERATED_ROWS,
                row_count=self.row_count,
                noise=self.noise,
            )

    @classmethod
    def from_key(cls, key: str) -> Self | None:
        """Parse a sample key such as `moons:200:0.3:1`. Return None if it names no shape."""
        shape, *parameters = key.split(":")
        if shape not in SHAPES:
            return None
        if not parameters:
            return cls(shape)
        return cls(shape, int(parameters[0]), float(parameters[1]), int(parameters[2]))

    @property
    def key(self) -> str:
        return f"{self.shape}:{self.row_count}:{self.noise:g}:{self.seed}"

    def generate_table(self) -> Table:
        # NumPy guarantees that RandomState's stream never changes, and shared links rely on that.
        random_state = np.random.RandomState(self.seed)
        make_points, classes = SHAPES[self.shape]
        class_codes = np.arange(self.row_count) % len(classes)
        points = make_points(random_state.uniform(size=self.row_count), class_codes)
        points = (points + random_state.normal(0, self.noise, points.shape)) * 10
        decimal_count = 2 if self.row_count <= 2000 else 3
        # Rounded coordinates repeat, so each is formatted once.
        values, indices = np.unique(points.round(decimal_count), return_inverse=True)
        cells = Cells.from_texts(map(format_cell_number, values.tolist()))
        columns = [
            Column("x", cells[indices[:, 0]], ColumnSchema("number")),
            Column("y", cells[indices[:, 1]], ColumnSchema("number")),
            Column("class", Cells.from_texts(classes)[class_codes], ColumnSchema("category")),
        ]
        return Table.from_columns(columns)
