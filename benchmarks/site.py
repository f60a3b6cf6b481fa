"""The static site: its start, its download size, and interaction on Pyodide."""

import gzip
import statistics
import time
from collections.abc import Iterator

from playwright.sync_api import Browser, Page, expect

from benchmarks.datasets import DataSpec
from benchmarks.interaction import (
    REGIONS_SHOW_K,
    VERDICT_SHOWS_K,
    measure_drag,
    open_table,
    time_k_step,
)
from benchmarks.report import Goal, Result, format_duration, format_megabytes
from support.browser import VIEWPORT, AppPage, open_browser
from support.server import run_server
from support.site import SiteServer, run_site, wait_until_cached

# Records when each condition is first true, in seconds from the start of the navigation.
_RECORD_START_TIMES = """
window.startTimes = {};
(function pollConditions() {
  const selectors = {
    picture: "body:has(.kv-voter):has(.kv-plotly .point) input[type=range]:enabled",
    python: "body[data-kv-python=ready]",
  };
  for (const [name, selector] of Object.entries(selectors)) {
    if (document.querySelector(selector)) startTimes[name] ??= performance.now() / 1000;
  }
  if (Object.keys(startTimes).length < 2) requestAnimationFrame(pollConditions);
})();"""
_MAX_FIRST_VISIT_BYTES = 12_000_000
_SMALL_TABLE = DataSpec("continuous", 300, 2, 3)
_LARGE_TABLE = DataSpec("continuous", 20_000, 2, 3)
_UPLOAD_TABLES = [_LARGE_TABLE, DataSpec("continuous", 20_000, 10, 3)]
_MIN_UPDATE_RATES = {_SMALL_TABLE: 30, _LARGE_TABLE: 10}
_ROUND_COUNT = 3


def benchmark_site(seed: int) -> Iterator[Result]:
    with open_browser() as browser, run_site() as site:
        yield from _measure_visits(browser, site)
        for spec, min_update_rate in _MIN_UPDATE_RATES.items():
            csv_content, condition = (
                spec.generate_csv(seed),
                f"{VERDICT_SHOWS_K} && {REGIONS_SHOW_K}",
            )
            with run_server() as server, open_table(browser, server.url, csv_content) as app:
                app_seconds = time_k_step(app.page, condition)
            with open_table(browser, site.url, csv_content) as app:
                seconds = time_k_step(app.page, condition)
                app.set_k(3)
                app.wait_until_idle()
                drag_result = measure_drag(app, f"drag; {spec}", min_update_rate)
            yield Result(
                f"k step; {spec}",
                format_duration(seconds),
                Goal("no slower, within half a frame (8.3 ms)", seconds < app_seconds + 0.5 / 60),
                f"{format_duration(app_seconds)}, the app",
            )
            yield drag_result
        for spec in _UPLOAD_TABLES:
            csv_content = spec.generate_csv(seed)
            durations = [_time_upload(browser, site, csv_content) for _ in range(_ROUND_COUNT)]
            yield _compare_median(f"upload to picture; {spec}", durations, 3)


def _compare_median(case: str, durations: list[float], max_seconds: float) -> Result:
    seconds = statistics.median(durations)
    goal = Goal(f"≤ {format_duration(max_seconds)}", seconds <= max_seconds)
    return Result(case, format_duration(seconds), goal)


def _measure_visits(browser: Browser, site: SiteServer) -> Iterator[Result]:
    """Visit twice in each of several new browser profiles."""
    first_visits, later_visits = [], []
    for _ in range(_ROUND_COUNT):
        with browser.new_context(viewport=VIEWPORT) as context:
            context.add_init_script(_RECORD_START_TIMES)
            for visits in (first_visits, later_visits):
                with context.new_page() as page:
                    visits.append(_measure_visit(page, site))
    for name, visits in [("first visit", first_visits), ("later visit", later_visits)]:
        for key, case, max_seconds in [
            ("picture", "picture and slider", 1.5),
            ("python", "Python", 6),
        ]:
            yield _compare_median(f"{name}; {case}", [visit[key] for visit in visits], max_seconds)
        byte_count = int(max(visit["bytes"] for visit in visits))
        max_bytes = _MAX_FIRST_VISIT_BYTES if visits is first_visits else 0
        yield Result(
            f"{name}; download, with gzip",
            format_megabytes(byte_count),
            Goal(f"≤ {format_megabytes(max_bytes)}", byte_count <= max_bytes),
        )


def _measure_visit(page: Page, site: SiteServer) -> dict[str, float]:
    """Return the `startTimes`, and as `bytes` the size of all responses if the host used gzip."""
    site.responses.clear()
    AppPage(page, site.url).wait_until_idle()
    page.wait_for_function("() => Object.keys(startTimes).length === 2")
    wait_until_cached(page)
    byte_count = sum(len(gzip.compress(path.read_bytes(), 6)) for path in site.list_sent_files())
    return page.evaluate("startTimes") | {"bytes": byte_count}


def _time_upload(browser: Browser, site: SiteServer, csv_content: bytes) -> float:
    """Return the time from the first upload of a new worker to the drawn rows and verdict."""
    with browser.new_context(viewport=VIEWPORT) as context:
        app = AppPage(context.new_page(), site.url)
        app.wait_until_idle()
        wait_until_cached(app.page)
        payload = {"name": "table.csv", "mimeType": "text/csv", "buffer": csv_content}
        page_handle = app.page.evaluate_handle("knnviz")
        start_time = time.perf_counter()
        app.page.locator("input[type=file]").first.set_input_files(payload)
        app.page.wait_for_function(
            """({ viewModels: { figure } }) => {
                const rows = figure.markers ? ".kv-plotly .trace" : ".kv-density";
                return figure.caption.includes("f0") && document.querySelector(rows);
            }""",
            arg=page_handle,
        )
        seconds = time.perf_counter() - start_time
        expect(app.verdict).to_contain_text("class")
        return seconds
