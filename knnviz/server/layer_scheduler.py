"""Computes one tab's slow layers after each answer, and cancels those that become outdated."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from knnviz.server.job_routing import choose_layer_pool
from knnviz.server.workers import WorkerPools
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


class LayerScheduler:
    """Each tab gets a preview without `full_regions_lock`, so it need not wait for other tabs."""

    def __init__(
        self, send_update: Callable[[Update], Awaitable[None]], pools: WorkerPools
    ) -> None:
        self._send_update, self._pools = send_update, pools
        self._regions_lock, self._holds_lock = pools.full_regions_lock, False
        self._figure: VisibleFigure | None = None
        self._inputs: object = None
        self._has_changed, self._needs_full_regions = asyncio.Event(), asyncio.Event()

    def set_figure(self, figure: VisibleFigure | None) -> None:
        inputs = get_layer_inputs(figure)
        if inputs != self._inputs:
            self._figure, self._inputs = figure, inputs
            self._needs_full_regions.clear()
            self._has_changed.set()

    async def run_layers_loop(self) -> None:
        while await self._has_changed.wait():
            self._has_changed.clear()
            is_server_busy = self._regions_lock.locked() and not self._holds_lock
            for layer in list_preview_layers(is_server_busy):
                await self._send_update(await self._compute_layer(layer))
            if self._has_changed.is_set():
                continue
            self._needs_full_regions.set()
            for layer in DETAIL_LAYERS:
                await self._send_update(await self._compute_layer(layer))

    async def run_full_regions_loop(self) -> None:
        while await self._needs_full_regions.wait():
            async with self._regions_lock:
                if not self._needs_full_regions.is_set():
                    continue
                self._needs_full_regions.clear()
                self._holds_lock = True
                update = await self._compute_layer(FULL_REGIONS_LAYER)
                self._holds_lock = False
            await self._send_update(update)

    async def _compute_layer(self, layer: Layer) -> Update:
        """The update is empty if there is no figure, or if the layer fails or becomes outdated."""
        figure, inputs = self._figure, self._inputs

        def raise_if_outdated(_fraction: float) -> None:
            if inputs != self._inputs:
                raise LayerInterruptedError

        if figure is None:
            return Update()
        pools, scene = self._pools, figure[0].scene
        is_full_regions = layer is FULL_REGIONS_LAYER
        pool = pools.full_regions if is_full_regions else choose_layer_pool(pools, scene)
        try:
            update = await pool.run_job(partial(layer.compute_update, figure, raise_if_outdated))
            raise_if_outdated(1)
        except LayerInterruptedError:
            return Update()
        return update
