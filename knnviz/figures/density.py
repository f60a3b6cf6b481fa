"""The density image that replaces the markers of a large table."""

import numpy as np

from knnviz.arrays import FloatArray
from knnviz.figures.encoding import encode_png
from knnviz.figures.fading import MAX_OPACITY, compute_marker_opacities
from knnviz.figures.plot_data import PlotData
from knnviz.figures.view_models import Box, DensityView

_IMAGE_SIZE = 320


def build_density_view(
    plot: PlotData, query: FloatArray, box: Box, *, figure_version: str, viewport_key: str
) -> DensityView:
    return DensityView(figure_version, viewport_key, box, render_density_image(plot, query, box))


def render_density_image(plot: PlotData, query: FloatArray, box: Box) -> str:
    """Return a data URL. A pixel has its rows' mean colour, and its opacity shows their count.

    In a slice, a pixel is also faded as its row nearest to the plane through `query` would be.
    """
    size = _IMAGE_SIZE
    left, right, bottom, top = box
    x = (plot.positions[:, 0] - left) * (size / (right - left))
    y = (top - plot.positions[:, 1]) * (size / (top - bottom))
    visible = np.flatnonzero((x >= 0) & (x < size) & (y >= 0) & (y < size))
    pixel_indices = y[visible].astype(np.intp) * size + x[visible].astype(np.intp)
    row_counts, style_indices = plot.markers.row_counts[visible], plot.style_indices[visible]
    rows_per_pixel = np.bincount(pixel_indices, row_counts, size * size)
    channels = [
        np.bincount(pixel_indices, channel[style_indices] * row_counts, size * size)
        / np.maximum(rows_per_pixel, 1)
        for channel in np.array(plot.palette.rgb_colours).T
    ]
    max_count = max(rows_per_pixel.max(), 1)
    alpha = (rows_per_pixel > 0) * (110 + 110 * np.log1p(rows_per_pixel) / np.log1p(max_count))
    if (opacities := compute_marker_opacities(plot, query)) is not None:
        pixel_opacities = np.zeros(size * size)
        np.maximum.at(pixel_opacities, pixel_indices, opacities[visible])
        alpha *= pixel_opacities / MAX_OPACITY
    return encode_png(np.stack([*channels, alpha], axis=1).astype(np.uint8).reshape(size, size, 4))
