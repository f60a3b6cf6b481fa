"""Start a knnviz server on 127.0.0.1 in a subprocess."""

import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from urllib.request import ProxyHandler, Request, build_opener

PROJECT_ROOT = Path(__file__).parents[1]
_MAX_HEALTH_CHECKS = 300


class RunningServer(NamedTuple):
    url: str
    process: subprocess.Popen[bytes]


def find_free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def fetch_url(
    url: str, headers: dict[str, str] | None = None, timeout: float | None = None
) -> bytes:
    """Return the response body. Proxy environment variables are ignored, as `url` is local."""
    request = Request(url, headers=headers or {})
    with build_opener(ProxyHandler({})).open(request, timeout=timeout) as response:
        return response.read()


@contextmanager
def run_server(
    *command: str | Path, port: int | None = None, **popen_options: Any
) -> Iterator[RunningServer]:
    """Run `command` (default: `knnviz app`) until the block ends, then kill it.

    The block starts once Streamlit's health check succeeds. `port` defaults to a free one. The
    bind address is left to .streamlit/config.toml (127.0.0.1), so that tests can check it.
    """
    port = port or find_free_port()
    command = command or (sys.executable, "-m", "knnviz", "app")
    flags = ["--server.port", str(port), "--server.headless", "true"]
    process = subprocess.Popen(
        [*command, *flags], **{"cwd": PROJECT_ROOT, "stdout": subprocess.DEVNULL, **popen_options}
    )
    server = RunningServer(f"http://127.0.0.1:{port}", process)
    try:
        _wait_until_healthy(server)
        yield server
    finally:
        process.kill()
        process.wait()


def _wait_until_healthy(server: RunningServer) -> None:
    for _ in range(_MAX_HEALTH_CHECKS):
        try:
            fetch_url(f"{server.url}/_stcore/health", timeout=1)
            return
        except OSError:
            exit_code = server.process.poll()
            assert exit_code is None, f"The server exited with code {exit_code}."
            time.sleep(0.1)
    raise TimeoutError(f"The server at {server.url} failed {_MAX_HEALTH_CHECKS} health checks.")
