"""The markers that leave-one-out misclassifies."""

from knnviz.figures.encoding import pack_array
from knnviz.figures.plot_data import PlotData
from knnviz.progress import ProgressCallback


def pack_mistakes(plot: PlotData, max_k: int, progress: ProgressCallback | None = None) -> str:
    """Return whether each marker is misclassified with one of its rows excluded: (k, markers)."""
    model, row_indices = plot.predictor.model, plot.markers.first_rows
    k_values = range(1, min(max_k, len(model.points) - 1) + 1)
    predictions = model.predict_by_k(model.points[row_indices], k_values, row_indices, progress)
    is_predicted = model.metric.can_leave_out(model.points)[row_indices]
    return pack_array((predictions != model.targets[row_indices]) & is_predicted)
