"""The cell centres of a regular grid."""

import numpy as np

from knnviz.arrays import FloatArray

type AxisRange = tuple[float, float]  # start and end, which may be descending


def build_grid(x_range: AxisRange, y_range: AxisRange, cells_per_side: int) -> FloatArray:
    """Return the cell centres in row-major order: (cells_per_side², 2)."""
    x, y = (compute_cell_centres(axis_range, cells_per_side) for axis_range in (x_range, y_range))
    return np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2)


def compute_cell_centres(axis_range: AxisRange, cell_count: int) -> FloatArray:
    start, end = axis_range
    return start + (np.arange(cell_count) + 0.5) * (end - start) / cell_count
