"""Rasterization of pen strokes, with the size and position of the table's images."""

from collections.abc import Sequence

import numpy as np

from knnviz.arrays import FloatArray
from knnviz.errors import InputError
from knnviz.numeric import MAX_MAGNITUDE

# Strokes are drawn on a canvas of about this many pixels a side, and then downsampled.
_CANVAS_SIZE = 128
_PEN_WIDTH_RATIO = 0.15  # relative to the glyph's height
_INK_THRESHOLD = 0.3
_MAX_POINTS = 5_000


def rasterize_strokes(
    strokes: Sequence[Sequence[Sequence[float]]], example_images: FloatArray
) -> FloatArray:
    """Return `strokes`, each a list of (x, y) points, as a (side, side) image with values 0 to 1.

    `example_images` is (images, side, side). The strokes are rendered at three widths, and the
    image with the highest cosine similarity to any example, of any class, is returned.
    """
    lines = [np.array(stroke, float).reshape(-1, 2) for stroke in strokes if stroke]
    points = np.vstack(lines) if lines else np.empty((0, 2))
    if not 0 < len(points) <= _MAX_POINTS or not (np.abs(points) <= MAX_MAGNITUDE).all():
        raise InputError(
            "invalid_drawing",
            "The drawing must have 1 to {max_count:,} points with finite coordinates; got "
            "{point_count:count point}. Clear it, and draw again.",
            max_count=_MAX_POINTS,
            point_count=len(points),
        )
    side = example_images.shape[1]
    zoom = max(_CANVAS_SIZE // side, 1)
    canvas_size = side * zoom
    has_ink = example_images > _INK_THRESHOLD
    glyph_width, glyph_height = (
        max(np.median(has_ink.any(axis=axis).sum(axis=1)), 2) * zoom for axis in (1, 2)
    )
    origin, extent = points.min(axis=0), np.maximum(np.ptp(points, axis=0), 1e-6)
    target_centroid = _compute_centroid(example_images.mean(axis=0)) * zoom

    pen_width = _PEN_WIDTH_RATIO * glyph_height
    y_scale = (glyph_height - pen_width) / extent.max()
    # Some data sets stretch every glyph to one width. The cap keeps a vertical stroke narrow.
    stretched_x_scale = min(max(glyph_width - pen_width, 1) / extent[0], 2 * y_scale)
    images = []
    for stretch in (0, 0.5, 1):
        scale = [y_scale + stretch * (stretched_x_scale - y_scale), y_scale]
        scaled_lines = [(line - origin) * scale + pen_width / 2 for line in lines]
        centroid = _compute_centroid(_draw_lines(scaled_lines, pen_width, canvas_size))
        max_offset = (canvas_size - (extent * scale + pen_width)).clip(0)
        offset = (target_centroid - centroid).clip(0, max_offset)
        canvas = _draw_lines([line + offset for line in scaled_lines], pen_width, canvas_size)
        images.append(canvas.reshape(side, zoom, side, zoom).mean(axis=(1, 3)))
    similarities = _to_unit_vectors(np.array(images)) @ _to_unit_vectors(example_images).T
    return np.asarray(images[similarities.max(axis=1).argmax()])


def _draw_lines(lines: list[FloatArray], pen_width: float, canvas_size: int) -> FloatArray:
    """Return a square image of 0 and 1: the polylines `lines`, dilated by a round pen."""
    margin = int(pen_width / 2) + 1
    x, y = np.vstack([_sample_line(line) for line in lines]).clip(0, canvas_size - 1).astype(int).T
    is_on_line = np.zeros((canvas_size + 2 * margin,) * 2, bool)
    is_on_line[y + margin, x + margin] = True
    offsets = np.arange(-margin, margin + 1)
    is_in_pen = np.hypot(offsets[:, None], offsets) <= pen_width / 2
    has_ink = np.zeros((canvas_size, canvas_size), bool)
    for top, left in np.argwhere(is_in_pen).tolist():
        has_ink |= is_on_line[top : top + canvas_size, left : left + canvas_size]
    return has_ink.astype(float)


def _sample_line(line: FloatArray) -> FloatArray:
    """Return points along the polyline `line`, (points, 2), less than one pixel apart."""
    arc_lengths = np.append(0, np.hypot(*np.diff(line, axis=0).T).cumsum())
    samples = np.linspace(0, arc_lengths[-1], int(arc_lengths[-1]) + 2)
    return np.column_stack([np.interp(samples, arc_lengths, values) for values in line.T])


def _compute_centroid(image: FloatArray) -> FloatArray:
    """Return the intensity-weighted mean (x, y), in pixels."""
    pixel_centres = np.arange(len(image)) + 0.5
    moments = np.array([image.sum(axis=axis) @ pixel_centres for axis in (0, 1)])
    return moments / (image.sum() or 1)


def _to_unit_vectors(images: FloatArray) -> FloatArray:
    vectors = images.reshape(len(images), -1)
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9))
