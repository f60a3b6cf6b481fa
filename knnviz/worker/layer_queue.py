"""Computes the slow layers in time slices, between which the worker receives messages."""

import time
from collections import deque

from knnviz.knn.checkpoint import Checkpoint
from knnviz.session.figure_encoder import VisibleFigure
from knnviz.session.layers import (
    DETAIL_LAYERS,
    FULL_REGIONS_LAYER,
    Layer,
    LayerInterruptedError,
    get_layer_inputs,
    list_preview_layers,
)
from knnviz.session.protocol import Update

# A slice ends at the first progress report after this duration.
SLICE_SECONDS = 0.025


class LayerQueue:
    def __init__(self) -> None:
        self._figure: VisibleFigure | None = None
        self._inputs: object = None
        self._layers: deque[Layer] = deque()
        self._checkpoint = Checkpoint()  # of the first layer

    @property
    def is_empty(self) -> bool:
        return not self._layers

    def set_figure(self, figure: VisibleFigure | None) -> None:
        """Discard the unfinished layers if `figure` outdates them."""
        if (inputs := get_layer_inputs(figure)) == self._inputs:
            return
        self._figure, self._inputs, self._checkpoint = figure, inputs, Checkpoint()
        # With one thread, the full regions wait for all other layers, as on a busy server.
        layers = [*list_preview_layers(is_server_busy=True), *DETAIL_LAYERS, FULL_REGIONS_LAYER]
        # Until the tab reports its range, it keeps the regions that it has, such as the opening's.
        if figure and figure[1] is None:
            layers = [layer for layer in layers if layer.field_name != "regions"]
        self._layers = deque(layers if figure else [])

    def run_slice(self) -> Update:
        """Continue the first layer. The update is empty unless that layer is finished."""
        assert self._figure is not None
        deadline = time.monotonic() + SLICE_SECONDS

        def raise_after_deadline(_fraction: float) -> None:
            if time.monotonic() >= deadline:
                raise LayerInterruptedError

        try:
            with self._checkpoint.resume_searches():
                update = self._layers[0].compute_update(self._figure, raise_after_deadline)
        except LayerInterruptedError:
            return Update()
        self._layers.popleft()
        self._checkpoint = Checkpoint()
        return update
