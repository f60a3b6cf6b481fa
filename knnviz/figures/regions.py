"""Decision regions: the prediction at each cell of a grid."""

import math
from dataclasses import replace

import numpy as np

from knnviz.analysis.predictor import Query
from knnviz.arrays import FloatArray, IntArray
from knnviz.features import Feature
from knnviz.figures.encoding import pack_array
from knnviz.figures.fading import compute_plane_distances
from knnviz.figures.grid import build_grid, compute_cell_centres
from knnviz.figures.plot_data import PlotData
from knnviz.figures.view_models import Box, RegionsView
from knnviz.knn.checkpoint import get_resumed_state
from knnviz.knn.model import FittedKNN
from knnviz.progress import ProgressCallback

_MAX_CELLS_PER_SIDE, _LINE_CELL_COUNT = 200, 1_000


def build_regions_view(
    query: Query,
    plot: PlotData,
    box: Box,
    max_k: int,
    *,
    version: str,
    viewport_key: str,
    with_vote_shares: bool,
    resolution: float = 1,
    progress: ProgressCallback | None = None,
) -> RegionsView:
    """Predict at each cell of `box` for each k up to `max_k`, as if the query were moved there.

    `resolution` multiplies the number of cells along each side of a two-dimensional grid.
    """
    model = query.predictor.model
    left, right, bottom, top = box
    if plot.view == "line":
        column_count, row_count = _LINE_CELL_COUNT, 1
        cells = compute_cell_centres((left, right), column_count)[:, np.newaxis]
    else:
        # A larger range of k gets a coarser grid, which bounds the work and the payload size.
        k_factor = min(1, math.sqrt(100 / query.predictions.max_k))
        column_count = row_count = int(_MAX_CELLS_PER_SIDE * resolution * k_factor)
        cells = build_grid((left, right), (top, bottom), column_count)
    if plot.view == "slice":
        model = get_resumed_state(
            lambda: "cross_section", lambda: _fit_cross_section(plot, query.values)
        )
        cells = np.column_stack([cells / plot.divisors, np.zeros(len(cells))])
    excluded = None if query.excluded_index is None else np.full(len(cells), query.excluded_index)
    view = RegionsView(version, viewport_key, box, max_k, column_count, row_count)

    def predict_with_shares(totals: FloatArray) -> IntArray:
        shares = np.rint(255 * totals.max(axis=1) / totals.sum(axis=1)).astype(np.uint8)
        return np.vstack([model.aggregator.choose_predictions(totals), shares])

    if with_vote_shares and not model.hyperparameters.is_regression:
        stacked = model.map_vote_totals(cells, max_k, predict_with_shares, excluded, progress)
        predictions, shares = np.split(stacked, 2)
        view.vote_shares = pack_array(shares)
    else:
        predictions = model.predict_by_k(cells, range(1, max_k + 1), excluded, progress)
    if plot.is_regression_line:
        # Relative to the box, float32 is precise enough for values of any magnitude.
        view.regression_line = pack_array((predictions - bottom) / (top - bottom), np.float32)
    else:
        view.colours = plot.palette.rgb_colours
        view.style_indices = pack_array(plot.palette.get_style_indices(predictions))
    return view


def _fit_cross_section(plot: PlotData, query: FloatArray) -> FittedKNN:
    """Return the model restricted to the plotted columns, with the others fixed at `query`.

    Each row is at a constant distance from that plane, so all other columns reduce to one. The
    new model's queries are (x, y, 0), where x and y are divided by their columns' scale divisors.
    """
    model = plot.predictor.model
    coordinates = model.points[:, list(plot.columns)] / plot.divisors
    points = np.column_stack([coordinates, compute_plane_distances(plot, query)])
    hyperparameters = replace(model.hyperparameters, scaling="none")
    return FittedKNN(
        points,
        [Feature("")] * 3,
        model.targets,
        model.classes,
        hyperparameters,
        model.declared_classes,
    )
