"""A load test: hundreds of simulated clients that slide, drag and edit on one server."""

import asyncio
from collections.abc import Iterator

import numpy as np
import psutil

from benchmarks.measurement import track_peak_memory
from benchmarks.report import Goal, Result, format_duration, format_gigabytes
from support.browser import AppPage, open_browser
from support.server import run_server
from support.simulated_client import SimulatedClient

_TARGET_CLIENT_COUNT = 200
_OVERLOAD_CLIENT_COUNT = 300  # exceeds one server's capacity, so it has no latency goal
_RAMP_UP_SECONDS = 20
_GESTURES_PER_CLIENT = 18


def benchmark_classroom(seed: int) -> Iterator[Result]:
    yield from _run_load_test(_TARGET_CLIENT_COUNT, seed)
    yield from _run_load_test(_OVERLOAD_CLIENT_COUNT, seed)


def _run_load_test(client_count: int, seed: int) -> Iterator[Result]:
    with run_server() as server, track_peak_memory(server.process.pid) as peak:
        asset_paths = _record_asset_paths(server.url)
        process = psutil.Process(server.process.pid)
        process.cpu_percent()  # starts the interval that the next call averages over
        clients = [SimulatedClient(server.url, index, seed) for index in range(client_count)]
        errors = asyncio.run(_run_clients(clients, asset_paths))
        mean_cores = process.cpu_percent() / 100

    prefix = f"{client_count} clients"
    for kind in ("slide", "drag", "edit"):
        seconds = _compute_p95_latency(clients, kind)
        goal = Goal("< 1,000 ms", seconds < 1) if client_count <= _TARGET_CLIENT_COUNT else None
        yield Result(f"{prefix}, p95 {kind} latency", format_duration(seconds), goal)
    for kind, interval in [("arrival", "to first figure"), ("regions", "from edit to regions")]:
        seconds = _compute_p95_latency(clients, kind)
        yield Result(f"{prefix}, p95 time {interval}", format_duration(seconds))
    yield Result(
        f"{prefix}, errors and leaks between sessions",
        "; ".join(errors) or "0",
        Goal("0", not errors),
    )
    yield Result(
        f"{prefix}, peak server memory",
        format_gigabytes(peak.byte_count),
        Goal("< 2 GB", peak.byte_count < 2e9),
    )
    yield Result(f"{prefix}, mean server CPU load", f"{mean_cores:.1f} cores")


def _compute_p95_latency(clients: list[SimulatedClient], kind: str) -> float:
    latencies = [seconds for client in clients for seconds in client.latencies[kind]]
    return float(np.percentile(latencies, 95))


def _record_asset_paths(server_url: str) -> list[str]:
    """Return the paths that a real browser requests on its first visit."""
    urls: list[str] = []
    with open_browser() as browser:
        page = browser.new_page()
        page.on("request", lambda request: urls.append(request.url))
        AppPage(page, server_url).wait_until_idle()
    return [url.removeprefix(server_url) for url in urls if url.startswith(server_url)]


async def _run_clients(clients: list[SimulatedClient], asset_paths: list[str]) -> list[str]:
    """Start the clients evenly over the ramp-up time, and return their distinct errors."""
    start_interval = _RAMP_UP_SECONDS / len(clients)
    sessions = [
        client.run_session(asset_paths, index * start_interval, _GESTURES_PER_CLIENT)
        for index, client in enumerate(clients)
    ]
    exceptions = filter(None, await asyncio.gather(*sessions, return_exceptions=True))
    errors = (error for client in clients for error in client.errors)
    return sorted({*map(repr, exceptions), *errors})
