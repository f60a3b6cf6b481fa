"""One tab's WebSocket: it receives actions and files, and sends updates and downloads.

session/protocol.py defines the messages, and web/transport/connection.js is the other end.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from functools import partial
from typing import Any

from starlette.websockets import WebSocket, WebSocketDisconnect

from knnviz.export.download_stream import stream_download
from knnviz.server.job_routing import choose_download_pool, choose_update_pool
from knnviz.server.layer_scheduler import LayerScheduler
from knnviz.server.workers import WorkerPools
from knnviz.session.encoding import encode_json
from knnviz.session.inbox import Inbox, apply_items
from knnviz.session.protocol import (
    DownloadRequest,
    Ping,
    Update,
    decode_client_message,
)
from knnviz.session.session import Session
from knnviz.session.update_filter import UpdateFilter

# Returns the tab's session, and whether it is new.
type SessionOpener = Callable[[], Awaitable[tuple[Session, bool]]]

# Files are sent in chunks, so that the other end sees traffic even on a slow connection.
_CHUNK_SIZE = 2**18


class Connection:
    def __init__(self, socket: WebSocket, max_file_size: int, pools: WorkerPools) -> None:
        self._socket, self._pools = socket, pools
        self._inbox = Inbox(max_file_size)
        self._update_filter = UpdateFilter()
        self._needs_update, self._stop_event = asyncio.Event(), asyncio.Event()
        self._download_requests: asyncio.Queue[DownloadRequest] = asyncio.Queue()
        self._layer_scheduler = LayerScheduler(self._send_changed_fields, pools)

    async def serve_tab(self, open_session: SessionOpener) -> None:
        """Return when the socket closes or `stop_serving` is called, and cancel all queued jobs."""
        try:
            # Sending to a socket that has just closed raises RuntimeError.
            with suppress(WebSocketDisconnect, RuntimeError):
                await _run_until_first_exit(
                    self._run_receive_loop(),
                    self._serve_session(open_session),
                    self._stop_event.wait(),
                )
        finally:
            self._layer_scheduler.set_figure(None)

    def stop_serving(self) -> None:
        self._stop_event.set()

    async def _run_receive_loop(self) -> None:
        """Leave all work to the other tasks, so that a ping is always answered immediately."""
        while (event := await self._socket.receive())["type"] == "websocket.receive":
            if (chunk := event.get("bytes")) is not None:
                self._inbox.add_chunk(chunk)
            try:
                # A chunk is answered like a ping, as pings queue behind a long upload.
                message = Ping() if chunk is not None else decode_client_message(event["text"])
            except ValueError as error:
                logging.getLogger("knnviz").warning("Closing a socket: invalid message: %s", error)
                return
            match message:
                case Ping():
                    await self._send_update(Update())
                case DownloadRequest():
                    self._download_requests.put_nowait(message)
                case _:
                    self._inbox.add_message(message)
                    self._needs_update.set()
            del message, event

    async def _serve_session(self, open_session: SessionOpener) -> None:
        session, is_new = await open_session()
        loop = asyncio.get_running_loop()
        session.on_change = lambda: loop.call_soon_threadsafe(self._needs_update.set)
        self._needs_update.set()
        await self._send_update(Update(is_new=is_new))
        await _run_until_first_exit(
            self._run_update_loop(session),
            self._run_download_loop(session),
            self._layer_scheduler.run_layers_loop(),
            self._layer_scheduler.run_full_regions_loop(),
        )

    async def _run_update_loop(self, session: Session) -> None:
        """Apply all queued messages as one batch, so that updates never queue up."""
        while await self._needs_update.wait():
            self._needs_update.clear()
            items = self._inbox.take_items()
            pool = choose_update_pool(self._pools, session, items)
            update, figure = await pool.run_job(partial(apply_items, session, items))
            await self._send_changed_fields(update)
            self._layer_scheduler.set_figure(figure)

    async def _run_download_loop(self, session: Session) -> None:
        while True:
            await self._send_download(session, await self._download_requests.get())

    async def _send_download(self, session: Session, request: DownloadRequest) -> None:
        """Generate each chunk after the socket has accepted the last, which bounds the memory."""
        pool = choose_download_pool(self._pools, session.scene)
        stream = stream_download(session, request)
        while isinstance(item := await pool.run_job(lambda: next(stream)), bytes):
            for start in range(0, len(item), _CHUNK_SIZE):
                await self._socket.send_bytes(item[start : start + _CHUNK_SIZE])
        await self._send_update(Update(download=item))

    async def _send_changed_fields(self, update: Update) -> None:
        if changes := self._update_filter.select_changed_fields(update):
            await self._send_update(changes)

    async def _send_update(self, update: Update) -> None:
        await self._socket.send_text(encode_json(update).decode())


async def _run_until_first_exit(*coroutines: Coroutine[Any, Any, object]) -> None:
    """Run `coroutines` until one returns or raises, and cancel the others."""
    tasks = list(map(asyncio.create_task, coroutines))
    try:
        finished_tasks, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        finished_tasks.pop().result()
    finally:
        for task in tasks:
            task.cancel()
