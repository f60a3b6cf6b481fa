"""What one visitor's large jobs cost the other visitors and the server."""

import asyncio
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from benchmarks.datasets import DataSpec
from benchmarks.measurement import read_resident_bytes, track_peak_memory
from benchmarks.report import Goal, Result, format_duration, format_gigabytes
from support.server import run_server
from support.simulated_client import SimulatedClient
from support.socket_client import SocketClient, connect_client

_UPLOAD_COUNT = 12
_SLOW_UPLOAD_SPECS = [
    DataSpec("continuous", 100, 9_000, 3),
    DataSpec("continuous", 780_000, 4, 3),
]
_ARRIVAL_INTERVAL_SECONDS = 0.5
_DOWNLOAD_ROW_COUNT = 1_000_000  # of 199 bytes each


def benchmark_newcomer(seed: int) -> Iterator[Result]:
    for spec in _SLOW_UPLOAD_SPECS:
        file = spec.generate_csv(seed)
        with (
            ThreadPoolExecutor(_UPLOAD_COUNT) as executor,
            run_server() as server,
            track_peak_memory(server.process.pid) as peak,
            ExitStack() as stack,
        ):
            _measure_arrival(server.url)  # loads the server's lazy imports
            idle_seconds, durations = _measure_arrival(server.url), []
            clients = [
                stack.enter_context(connect_client(server.url)) for _ in range(_UPLOAD_COUNT)
            ]
            start_time = time.perf_counter()
            uploads = [executor.submit(_upload_file, client, file) for client in clients]
            while not all(upload.done() for upload in uploads):
                time.sleep(_ARRIVAL_INTERVAL_SECONDS)
                durations.append(_measure_arrival(server.url))
            upload_seconds = max(upload.result() for upload in uploads) - start_time
        case = f"{_UPLOAD_COUNT} uploads at once; {spec}"
        yield Result(
            f"longest time to a newcomer's first figure during {case}",
            f"{format_duration(max(durations))}, of {len(durations)} arrivals",
            Goal("< 1,000 ms", max(durations) < 1),
            reference=f"{format_duration(idle_seconds)}, idle server",
        )
        yield Result(
            f"total time and peak server memory of {case}",
            f"{format_duration(upload_seconds)}, {format_gigabytes(peak.byte_count)}",
        )


def _measure_arrival(url: str) -> float:
    """Return the seconds for the HTML page, Streamlit's script run and the first figure."""
    client = SimulatedClient(url, index=0, seed=0)
    asyncio.run(client.run_session(["/"], start_delay=0, gesture_count=0))
    assert not client.errors, client.errors
    return client.latencies["arrival"][0]


def _upload_file(client: SocketClient, file: bytes) -> float:
    """Return the `perf_counter` time of the acknowledgement. The layers are computed after it."""
    client.wait_for_acknowledgement()
    client.send_upload(file)
    state = client.wait_for_acknowledgement()
    assert state["error"] is None, state["error"]
    viewport_key = client.view_models["figure"]["viewportKey"]
    client.send_action("set_viewport", viewportKey=viewport_key, box=[-5, 5, -5, 5])
    return time.perf_counter()


def benchmark_download_memory(seed: int) -> Iterator[Result]:
    rows = (
        f"{index % 997:03},{index % 89:02},{index:0184x} text,{'ab'[index % 2]}\n"
        for index in range(_DOWNLOAD_ROW_COUNT)
    )
    file = ("x,y,remark,class\n" + "".join(rows)).encode()
    with run_server() as server, connect_client(server.url) as client:
        client.wait_for_acknowledgement()
        client.send_upload(file)
        assert client.wait_for_acknowledgement()["error"] is None
        client.wait_until(lambda: client.view_models.get("density"))
        time.sleep(5)  # lets the remaining layers finish
        bytes_before = read_resident_bytes(server.process.pid)
        with track_peak_memory(server.process.pid) as peak:
            client.request_download("table")
            time.sleep(5)  # a stalled reader, for which the server must not buffer the file
            reply, data = client.receive_download()
        assert reply["error"] is None, reply["error"]
    added_bytes = max(peak.byte_count - bytes_before, 0)
    yield Result(
        f"server memory added by a download of {len(data) / 1e6:.0f} MB",
        format_gigabytes(added_bytes),
        Goal("< 0.1 GB", added_bytes < 0.1e9),
    )
