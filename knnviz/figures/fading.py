"""The opacity of each row in a slice, from its distance in the columns that are not plotted.

It depends neither on k nor on the query's position in the plane, so a step or a drag leaves it.
"""

import numpy as np

from knnviz.arrays import FloatArray
from knnviz.figures.plot_data import PlotData
from knnviz.knn.metrics import Minkowski

# The maximum is below 1 because the voters are drawn again, opaque, and must stand out.
MIN_OPACITY, MAX_OPACITY = 0.25, 0.7
_HALF_FADED_QUANTILE = 0.2


def compute_plane_distances(plot: PlotData, query: FloatArray) -> FloatArray:
    """Return each row's distance from the slice's plane through `query`."""
    model = plot.predictor.model
    assert isinstance(model.metric, Minkowski)
    differences = model.metric.compute_differences(model.points, query)
    return model.metric.compute_norm(np.delete(differences, plot.columns, axis=1))


def compute_marker_opacities(plot: PlotData, query: FloatArray) -> FloatArray | None:
    """Return one opacity per marker, or None if the view is not a slice."""
    if plot.view != "slice":
        return None
    distances = compute_plane_distances(plot, query)[plot.markers.first_rows]
    positive_distances = distances[distances > 0]
    if not len(positive_distances):
        return np.full(len(distances), MAX_OPACITY)
    # The more rows lie in the plane itself, the less the nearest of the others matter.
    quantile = max(0, _HALF_FADED_QUANTILE - np.mean(distances == 0))
    half_distance = np.quantile(positive_distances, quantile, method="lower")
    with np.errstate(over="ignore", invalid="ignore"):
        proximities = np.nan_to_num(0.5 ** ((distances / half_distance) ** 2))
    return MIN_OPACITY + (MAX_OPACITY - MIN_OPACITY) * proximities


def compute_trace_opacities(plot: PlotData, query: FloatArray) -> list[list[float]] | None:
    """Return the opacity of each symbol of each trace, or None if no symbols are faded."""
    if plot.is_dense or (marker_opacities := compute_marker_opacities(plot, query)) is None:
        return None
    opacities = np.zeros(len(plot.stacks.first_markers))
    np.maximum.at(opacities, plot.stacks.symbol_indices, marker_opacities)
    return [opacities[symbols].round(2).tolist() for symbols in plot.trace_symbols]
