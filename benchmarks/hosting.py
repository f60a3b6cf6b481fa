"""The server's upload time, memory use and network traffic, with real browsers as clients."""

import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import expect

from benchmarks.datasets import DataSpec
from benchmarks.measurement import read_resident_bytes, track_peak_memory
from benchmarks.report import Goal, Result, format_duration, format_gigabytes, format_megabytes
from support.browser import VIEWPORT, AppPage, open_browser
from support.proxy import FaultInjectingProxy
from support.server import run_server

_UPLOAD_SPECS = [
    DataSpec("continuous", 100_000, 4, 3),
    DataSpec("continuous", 1_000_000, 4, 3),
    DataSpec("ratings", 1_000_000, 4, 100),
]
_IS_UPLOAD_PLOTTED = """() => document.querySelector('.kv-verdict[data-prediction^=class]')
  && document.querySelector('.kv-density:not([hidden]), .point')"""
_CONCURRENT_BROWSER_COUNT = 30
_UPLOAD_ROUND_COUNT = 6
_LARGE_UPLOAD_SPEC = DataSpec("continuous", 780_000, 4, 3)  # 29 MB


def benchmark_upload(seed: int) -> Iterator[Result]:
    with open_browser() as browser, tempfile.TemporaryDirectory() as directory:
        csv_path = Path(directory, "table.csv")
        for spec in _UPLOAD_SPECS:
            csv_path.write_bytes(spec.generate_csv(seed))
            with run_server() as server, browser.new_context(viewport=VIEWPORT) as context:
                app = AppPage(context.new_page(), server.url)
                app.wait_until_idle()
                with track_peak_memory(server.process.pid) as peak:
                    start_time = time.perf_counter()
                    app.page.locator("input[type=file]").first.set_input_files(csv_path)
                    app.page.wait_for_function(_IS_UPLOAD_PLOTTED)
                    seconds = time.perf_counter() - start_time
                    app.wait_until_idle()
            yield Result(
                f"time to first plot; {spec}",
                format_duration(seconds),
                Goal("< 4,000 ms", seconds < 4),
            )
            yield Result(
                f"peak server memory; {spec}",
                format_gigabytes(peak.byte_count),
                Goal("< 1.5 GB", peak.byte_count < 1.5e9),
            )


def benchmark_concurrent_uploads(seed: int) -> Iterator[Result]:
    error_count, memory_by_round = 0, []
    with open_browser() as browser, run_server() as server:
        apps = [
            AppPage(browser.new_context(viewport=VIEWPORT).new_page(), server.url)
            for _ in range(_CONCURRENT_BROWSER_COUNT)
        ]
        for round_index in range(_UPLOAD_ROUND_COUNT):
            error_count += _run_upload_round(apps, round_index, seed)
            memory_by_round.append(read_resident_bytes(server.process.pid))
    prefix = f"{len(apps)} browsers upload 5,000 rows each, {_UPLOAD_ROUND_COUNT} times"
    yield Result(
        f"{prefix}: errors and leaks between sessions", str(error_count), Goal("0", not error_count)
    )
    yield Result(
        f"{prefix}: server memory after each round",
        format_gigabytes(*memory_by_round),
        Goal("each < 2 GB", max(memory_by_round) < 2e9),
    )


def _run_upload_round(apps: list[AppPage], round_index: int, seed: int) -> int:
    """Upload a different table in every app at once, and return the number of errors."""
    # Unique class names reveal a page that shows another session's data.
    prefixes = {app: f"visitor {index}.{round_index} " for index, app in enumerate(apps)}
    for index, (app, class_prefix) in enumerate(prefixes.items()):
        table_seed = seed + round_index * len(apps) + index
        content = DataSpec("continuous", 5_000, 4, 3).generate_csv(table_seed)
        content = content.replace(b"class ", class_prefix.encode())
        payload = {"name": "t.csv", "mimeType": "text/csv", "buffer": content}
        app.page.locator("input[type=file]").first.set_input_files(payload)
    for app, class_prefix in prefixes.items():
        expect(app.verdict).to_contain_text(class_prefix, timeout=300_000)
        app.set_k(5 + round_index)
    apps[-1].wait_until_idle()
    error_count = 0
    for app, class_prefix in prefixes.items():
        legend_entries = app.page.locator(".kv-legend text").all_text_contents()
        error_count += len(app.script_errors) + app.count_streamlit_exceptions()
        error_count += legend_entries != [f"{class_prefix}{code}" for code in range(3)]
    return error_count


def benchmark_download_size(seed: int) -> Iterator[Result]:
    with (
        open_browser() as browser,
        run_server() as server,
        browser.new_context(viewport=VIEWPORT) as context,
    ):
        proxy = FaultInjectingProxy(server.url)
        for visit_name, max_megabytes in [("first visit", 3.95), ("repeat visit", 0.3)]:
            proxy.downloaded_bytes = 0
            app = AppPage(context.new_page(), proxy.url)
            app.wait_until_idle()
            app.page.wait_for_timeout(1000)
            app.page.close()
            byte_count = proxy.downloaded_bytes
            yield Result(
                f"{visit_name}, including WebSockets",
                format_megabytes(byte_count),
                Goal(f"< {max_megabytes} MB", byte_count / 1e6 < max_megabytes),
            )


def benchmark_memory_release(seed: int) -> Iterator[Result]:
    command = [sys.executable, "-m", "knnviz", "app", "--server.disconnectedSessionTTL", "3"]
    with open_browser() as browser, run_server(*command) as server:
        with browser.new_context(viewport=VIEWPORT) as context:
            apps = [AppPage(context.new_page(), server.url) for _ in range(4)]
            bytes_before = read_resident_bytes(server.process.pid)
            for index, app in enumerate(apps):
                app.upload_file(_LARGE_UPLOAD_SPEC.generate_csv(seed + index))
                app.page.wait_for_selector(".kv-density:not([hidden])")
            bytes_during = read_resident_bytes(server.process.pid)
        time.sleep(6)  # twice the session TTL
        bytes_after = read_resident_bytes(server.process.pid)
    yield Result(
        "server memory before, during and after 4 sessions that upload 29 MB each",
        format_gigabytes(bytes_before, bytes_during, bytes_after),
        Goal("after < before + 0.15 GB", bytes_after < bytes_before + 0.15e9),
    )
