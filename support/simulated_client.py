"""A client without a browser, which sends over both WebSockets what the page's scripts would."""

import asyncio
import json
import math
import random
import re
import secrets
import time
from collections import defaultdict
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect

import knnviz
from support.server import fetch_url

# The first two mirror DRAG_INTERVAL_MS and MAX_IN_FLIGHT in knnviz/web/transport/outbox.js.
_DRAG_INTERVAL_SECONDS = 0.025
_MAX_IN_FLIGHT = 14
_DRAG_SECONDS = 1.5
_TIMEOUT_SECONDS = 60
_MOVIE_COUNT = 41  # rows of the default sample, and so the largest k
_SOCKET_OPTIONS: dict[str, Any] = {
    "max_size": None,
    "proxy": None,
    "open_timeout": _TIMEOUT_SECONDS,
    "ping_interval": None,
}


class SimulatedClient:
    """Slides k, edits cells and drags the query in the movies sample, then verifies the results.

    `index` must be unique among the clients of one server. `think_time` is the minimum and maximum
    number of seconds between gestures.

    `latencies` holds seconds by kind. "slide", "edit", "drag" and "viewport" run from sending an
    action to its acknowledgement, "arrival" from the first request to the first figure, and
    "regions" from an edit to the recomputed decision regions.
    """

    def __init__(
        self, url: str, index: int, seed: int, think_time: tuple[float, float] = (2, 6)
    ) -> None:
        self.latencies: dict[str, list[float]] = defaultdict(list)
        self.errors: list[str] = []
        self._url = url
        self._think_time = think_time
        self._marker = f"visitor {index}."  # starts each edit, to detect leaks between sessions
        self._tab_id = secrets.token_hex(16)
        self._rng = random.Random(f"{seed} {index}")
        self._view_models: dict[str, Any] = {}
        self._sequence_number = 0
        self._in_flight: dict[int, tuple[str, float]] = {}  # sequence number -> (kind, send time)
        self._last_edit_time: float | None = None
        self._update_received = asyncio.Event()
        self._query = [50, 47]
        self._titles_by_row_number: dict[int, str] = {}

    async def run_session(
        self, asset_paths: list[str], start_delay: float, gesture_count: int
    ) -> None:
        """After `start_delay` seconds, download `asset_paths`, connect and perform the gestures."""
        await asyncio.sleep(start_delay)
        start_time = time.perf_counter()
        await self._download_assets(asset_paths)
        base_url = self._url.replace("http", "ws", 1)
        async with (
            connect(
                f"{base_url}/_stcore/stream", subprotocols=["streamlit"], **_SOCKET_OPTIONS
            ) as streamlit_socket,
            connect(f"{base_url}/knnviz/socket", **_SOCKET_OPTIONS) as self._socket,
        ):
            component_id = await self._run_script(streamlit_socket)
            await self._send_hello()
            tasks = list(map(asyncio.create_task, (self._receive_updates(), self._send_pings())))
            await self._wait_until(lambda: "figure" in self._view_models)
            self.latencies["arrival"].append(time.perf_counter() - start_time)
            viewport_key = self._view_models["figure"]["viewportKey"]
            await self._send_action(
                "viewport", "set_viewport", viewportKey=viewport_key, box=[-50, 155, -6, 112]
            )
            await self._run_script(streamlit_socket, component_id)
            gestures = [self._set_k, self._edit_row, self._drag_query]
            for _ in range(gesture_count):
                await asyncio.sleep(self._rng.uniform(*self._think_time))
                await self._rng.choices(gestures, weights=[60, 25, 15])[0]()
                await self._wait_until(lambda: not self._in_flight)
            self._verify_results()
            for task in tasks:
                task.cancel()

    async def _set_k(self) -> None:
        """A slider drag sends one action, with its final value."""
        await self._send_action("slide", "set_k", k=self._rng.randint(1, _MOVIE_COUNT))

    async def _edit_row(self) -> None:
        row_number = self._rng.randint(1, _MOVIE_COUNT)
        title = self._titles_by_row_number[row_number] = f"{self._marker}{self._sequence_number}"
        cells = [[row_number, 0, title], [row_number, 1, str(self._rng.randint(0, 100))]]
        self._last_edit_time = time.perf_counter()
        table_id = self._view_models["table"]["id"]
        await self._send_action("edit", "set_cells", cells=cells, tableId=table_id)

    async def _drag_query(self) -> None:
        start_time, start_angle = time.perf_counter(), self._rng.uniform(0, 7)
        while (elapsed := time.perf_counter() - start_time) < _DRAG_SECONDS:
            angle = start_angle + 3 * elapsed
            self._query = [round(50 + 40 * math.cos(angle)), round(50 + 40 * math.sin(angle))]
            if len(self._in_flight) < _MAX_IN_FLIGHT:
                await self._send_action("drag", "move_query", point=self._query, isDragging=True)
            await asyncio.sleep(_DRAG_INTERVAL_SECONDS)
        await self._send_action("drag", "move_query", point=self._query, isDragging=False)

    async def _send_hello(self) -> None:
        welcome = json.loads(await asyncio.to_thread(fetch_url, f"{self._url}/knnviz/welcome"))
        await self._socket.send(json.dumps({"ticket": welcome["ticket"], "tab": self._tab_id}))

    async def _send_action(self, latency_kind: str, action_type: str, **fields: object) -> None:
        self._sequence_number += 1
        self._in_flight[self._sequence_number] = latency_kind, time.perf_counter()
        action = {"type": action_type, **fields}
        message = {"type": "action", "sequenceNumber": self._sequence_number, "action": action}
        await self._socket.send(json.dumps(message))

    async def _send_pings(self) -> None:
        while True:
            await asyncio.sleep(1)
            await self._socket.send('{"type":"ping"}')

    async def _receive_updates(self) -> None:
        async for text in self._socket:
            now, update = time.perf_counter(), json.loads(text)
            self._view_models |= update
            if foreign_markers := set(re.findall(r"visitor \d+\.", text)) - {self._marker}:
                self.errors.append(f"received the edits of {min(foreign_markers)}")
            if state := update.get("sessionState"):
                self.errors += filter(None, [state["error"], state["sceneError"]])
                for sequence_number in list(self._in_flight):
                    if sequence_number <= state["appliedSequenceNumber"]:
                        latency_kind, send_time = self._in_flight.pop(sequence_number)
                        self.latencies[latency_kind].append(now - send_time)
            if self._last_edit_time and update.get("regions") and not self._in_flight:
                self.latencies["regions"].append(now - self._last_edit_time)
                self._last_edit_time = None
            self._update_received.set()

    async def _wait_until(self, condition: Callable[[], bool]) -> None:
        while not condition():
            self._update_received.clear()
            await asyncio.wait_for(self._update_received.wait(), _TIMEOUT_SECONDS)

    async def _download_assets(self, paths: list[str]) -> None:
        """Request all `paths` over one pipelined HTTP connection."""
        address = urlsplit(self._url)
        reader, writer = await asyncio.open_connection(address.hostname, address.port)
        suffix = f"HTTP/1.1\r\nHost: {address.netloc}\r\nAccept-Encoding: gzip\r\n"
        requests = "\r\n".join(f"GET {path} {suffix}" for path in paths)
        writer.write(f"{requests}Connection: close\r\n\r\n".encode())
        success_count = (await reader.read()).count(b"HTTP/1.1 200 OK")
        if success_count != len(paths):
            self.errors.append(f"only {success_count} of {len(paths)} assets were served")
        writer.close()

    async def _run_script(self, streamlit_socket: ClientConnection, component_id: str = "") -> str:
        """Have Streamlit run the page script, and return the explorer component's id.

        If `component_id` is given, that component's state tells the script this client's tab id.
        """
        request = BackMsg()
        request.rerun_script.SetInParent()
        if component_id:
            state_json = json.dumps({"tab": {"id": self._tab_id, "connectionId": "only"}})
            request.rerun_script.widget_states.widgets.add(id=component_id, json_value=state_json)
        await streamlit_socket.send(request.SerializeToString())
        while True:
            message = ForwardMsg.FromString(await streamlit_socket.recv())
            if message.HasField("script_finished"):
                return component_id
            component_id = component_id or message.delta.new_element.bidi_component.id
            if message.delta.new_element.HasField("exception"):
                self.errors.append("the Streamlit script raised an exception")

    def _verify_results(self) -> None:
        """Check that the table has this client's edits, and the predictions match that table."""
        columns = self._view_models["table"]["columns"]
        titles, kicks, kisses, genres = (column["cells"] for column in columns)
        if any(titles[number - 1] != title for number, title in self._titles_by_row_number.items()):
            self.errors.append("an edit is missing from the table")
        model = knnviz.fit([[int(x), int(y)] for x, y in zip(kicks, kisses, strict=True)], genres)
        expected = [model.predict([self._query], k)[0] for k in range(1, _MOVIE_COUNT + 1)]
        if [step["prediction"] for step in self._view_models["answer"]["steps"]] != expected:
            self.errors.append("the predictions differ from those of knnviz.fit")
