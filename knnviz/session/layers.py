"""The plot's slow layers, in the order in which they are computed after an answer."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from msgspec import Raw

from knnviz.errors import report_error
from knnviz.figures.view_models import Box
from knnviz.progress import ProgressCallback
from knnviz.session.figure_encoder import FigureEncoder, VisibleFigure
from knnviz.session.protocol import Update


class LayerInterruptedError(Exception):
    """Raised by a progress callback to stop computing a layer."""


class Layer(NamedTuple):
    field_name: str  # in `Update`
    encode_view: Callable[[FigureEncoder, Box | None, ProgressCallback], Raw]

    def compute_update(self, figure: VisibleFigure, progress: ProgressCallback) -> Update:
        """If the layer fails, log the error and return an empty update: the plot omits it."""
        try:
            fields: dict[str, Any] = {self.field_name: self.encode_view(*figure, progress)}
        except LayerInterruptedError:
            raise
        except Exception as error:
            report_error(error)
            return Update()
        return Update(**fields)


def list_preview_layers(is_server_busy: bool) -> list[Layer]:
    """Return the layers that precede all others."""
    encode_preview = partial(FigureEncoder.encode_regions_preview, is_server_busy=is_server_busy)
    return [Layer("density", FigureEncoder.encode_density), Layer("regions", encode_preview)]


# These follow the preview, concurrently with `FULL_REGIONS_LAYER`.
DETAIL_LAYERS = (
    Layer("holdout_predictions", FigureEncoder.encode_holdout_predictions),
    Layer("mistakes", FigureEncoder.encode_mistakes),
    Layer("scores", FigureEncoder.encode_scores),
)
FULL_REGIONS_LAYER = Layer("regions", FigureEncoder.encode_regions)


def get_layer_inputs(figure: VisibleFigure | None) -> object:
    """Return a value that changes whenever any layer of `figure` would."""
    return figure and figure[0].get_layer_inputs(figure[1])
