"""A TCP proxy to a server on 127.0.0.1 that injects network failures and counts bytes."""

import asyncio
import threading
from asyncio import StreamReader, StreamWriter
from contextlib import suppress
from typing import Literal


class FaultInjectingProxy:
    """Forwards connections from `self.url` to the port of `server_url`, on a daemon thread.

    `latency` is the delay in seconds that is added in each direction.
    """

    def __init__(self, server_url: str, latency: float = 0.0) -> None:
        self.downloaded_bytes = 0
        self._server_port = int(server_url.rpartition(":")[2])
        self._latency = latency
        self._mode: Literal["forward", "reject", "drop"] = "forward"
        self._writers: set[StreamWriter] = set()
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        startup = asyncio.start_server(self._handle_connection, "127.0.0.1", 0)
        listener = asyncio.run_coroutine_threadsafe(startup, self._loop).result()
        self.url = f"http://127.0.0.1:{listener.sockets[0].getsockname()[1]}"

    def reject_connections(self) -> None:
        """Abort the open connections and close new ones at once."""
        self._mode = "reject"
        self._abort_connections()

    def drop_traffic(self) -> None:
        """Discard all data but keep connections open, as when a laptop leaves the network."""
        self._mode = "drop"

    def restore_network(self) -> None:
        """Abort the open connections, which may have lost data, and forward new ones."""
        self._abort_connections()
        self._mode = "forward"

    def _abort_connections(self) -> None:
        for writer in list(self._writers):
            self._loop.call_soon_threadsafe(writer.transport.abort)

    async def _handle_connection(
        self, client_reader: StreamReader, client_writer: StreamWriter
    ) -> None:
        with suppress(OSError):
            if self._mode != "reject":
                server_reader, server_writer = await asyncio.open_connection(
                    "127.0.0.1", self._server_port
                )
                self._writers |= {client_writer, server_writer}
                await asyncio.gather(
                    self._copy_stream(client_reader, server_writer, is_download=False),
                    self._copy_stream(server_reader, client_writer, is_download=True),
                )
                self._writers -= {client_writer, server_writer}
        client_writer.close()

    async def _copy_stream(
        self, reader: StreamReader, writer: StreamWriter, *, is_download: bool
    ) -> None:
        # Items are (due time, chunk). The queue delays each chunk without limiting throughput.
        queue: asyncio.Queue[tuple[float, bytes] | None] = asyncio.Queue()

        async def write_chunks() -> None:
            while item := await queue.get():
                due_time, chunk = item
                await asyncio.sleep(due_time - self._loop.time())
                if self._mode == "forward" and not writer.is_closing():
                    writer.write(chunk)
                    self.downloaded_bytes += len(chunk) if is_download else 0
            writer.close()

        write_task = asyncio.create_task(write_chunks())
        with suppress(OSError):
            while chunk := await reader.read(2**16):
                queue.put_nowait((self._loop.time() + self._latency, chunk))
        queue.put_nowait(None)
        await write_task
