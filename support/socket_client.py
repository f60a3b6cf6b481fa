"""A blocking client for /knnviz/socket, which sends what web/transport/ would."""

import json
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from websockets.sync.client import ClientConnection, connect

from support.server import fetch_url

_CHUNK_SIZE = 2**18
_TIMEOUT_SECONDS = 300


class SocketClient:
    """`view_models` holds the latest value of each field of `Update`, by its wire name."""

    def __init__(self, socket: ClientConnection, hello: dict[str, Any]) -> None:
        self.socket, self.hello = socket, hello
        self.view_models: dict[str, Any] = {}
        self._sequence_number = 0
        self._send_message(hello)

    @property
    def state(self) -> dict[str, Any]:
        return self.view_models["sessionState"]

    def get_stored_session(self) -> dict[str, Any]:
        return self.state | {"snapshots": self.view_models["snapshots"]}

    def send_action(self, action_type: str, file: bytes | None = None, **fields: object) -> None:
        """Requires the first state, from which the sequence numbers continue."""
        self._sequence_number = max(self._sequence_number, self.state["appliedSequenceNumber"]) + 1
        message = {"type": "action", "sequenceNumber": self._sequence_number}
        if file is not None:
            self._send_chunks(file)
            message["fileId"] = secrets.token_hex(8)
        self._send_message(message | {"action": {"type": action_type, **fields}})

    def send_upload(self, file: bytes) -> None:
        self.send_action("open_file", file, fileName="table.csv")

    def send_requested_file(self, file_key: str, file: bytes) -> None:
        self._send_chunks(file)
        self._send_message({"type": "file", "fileId": file_key})

    def request_download(self, kind: str) -> None:
        self.view_models.pop("download", None)
        self._send_message({"type": "download", "kind": kind})

    def receive_download(self) -> tuple[dict[str, Any], bytes]:
        """Return the `DownloadReply` and the chunks that preceded it."""
        data = self.wait_until(lambda: "download" in self.view_models)
        return self.view_models["download"], data

    def wait_for_acknowledgement(self) -> dict[str, Any]:
        """Wait for a state that includes every action sent, and return it."""
        self.wait_until(lambda: "sessionState" in self.view_models)
        self.wait_until(lambda: self.state["appliedSequenceNumber"] >= self._sequence_number)
        return self.state

    def wait_until(self, condition: Callable[[], object]) -> bytes:
        """Receive messages until `condition` holds, and return the binary ones."""
        chunks = []
        while not condition():
            message = self.socket.recv(_TIMEOUT_SECONDS)
            if isinstance(message, bytes):
                chunks.append(message)
            else:
                self.view_models |= json.loads(message)
        return b"".join(chunks)

    def _send_chunks(self, file: bytes) -> None:
        for start in range(0, len(file), _CHUNK_SIZE):
            self.socket.send(file[start : start + _CHUNK_SIZE])

    def _send_message(self, message: dict[str, Any]) -> None:
        self.socket.send(json.dumps(message))


@contextmanager
def connect_client(url: str, **hello: object) -> Iterator[SocketClient]:
    """Connect as a new tab, unless `hello` has a `tab`. The first state is not awaited."""
    ticket = json.loads(fetch_url(f"{url}/knnviz/welcome"))["ticket"]
    options = {"proxy": None, "max_size": None, "compression": None, "ping_interval": None}
    with connect(f"ws{url[4:]}/knnviz/socket", close_timeout=1, **options) as socket:
        yield SocketClient(socket, {"ticket": ticket, "tab": secrets.token_hex(16), **hello})
