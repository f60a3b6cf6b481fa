"""The page's response to key presses and drags, timed inside headless Chromium."""

import itertools
import math
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
from playwright.sync_api import Browser, Page, expect

from benchmarks.datasets import DataSpec
from benchmarks.report import Goal, Result, compare_durations, format_duration
from support.browser import VIEWPORT, AppPage, open_browser
from support.proxy import FaultInjectingProxy
from support.server import run_server

# Times from the next keydown to the frame after the one in which $condition is first true.
_START_TIMER = """() => {
  window.elapsedSeconds = new Promise((resolve) => addEventListener("keydown", (event) => {
    const isComplete = () => $condition;
    const stopTimer = () => resolve((performance.now() - event.timeStamp) / 1000);
    const pollCondition = () => requestAnimationFrame(isComplete() ? stopTimer : pollCondition);
    pollCondition();
  }, { once: true, capture: true }));
}"""
# Counts all frames, those with a new circle, and those with the star over 12 px from the pointer.
_START_FRAME_COUNTER = """() => {
  const counts = (window.frameCounts = { total: 0, updated: 0, lagging: 0 });
  const readCirclePath = () => document.querySelector(".kv-circle").getAttribute("d");
  let [previousPath, pointer] = [readCirclePath(), null];
  addEventListener("pointermove", (event) => (pointer = event));
  (function countFrame() {
    const star = document.querySelector(".kv-handle").getBoundingClientRect();
    const lag = pointer && Math.hypot(star.x + 22 - pointer.x, star.y + 22 - pointer.y);
    counts.total++;
    counts.lagging += lag > 12;
    counts.updated += readCirclePath() !== previousPath;
    previousPath = readCirclePath();
    requestAnimationFrame(countFrame);
  })();
}"""
# JavaScript conditions, in which $k stands for the new k.
VERDICT_SHOWS_K = "document.querySelector('.kv-verdict').dataset.k == $k"
REGIONS_SHOW_K = "document.querySelector('.kv-regions').dataset.k == $k"
_STOCK_APP_SHOWS_K = "document.querySelector('.gtitle')?.textContent === 'k = $k'"

# (data, minimum speed-up over the stock app)
_K_STEP_CASES = [
    (DataSpec("continuous", 300, 2, 3), 8),
    (DataSpec("ratings", 300, 2, 10), 8),
    (DataSpec("continuous", 100_000, 2, 3), 30),
    (DataSpec("duplicates", 100_000, 2, 100), 30),
]
# (view name, feature count, class count or None for regression)
_PLOT_VIEWS = [
    ("line", 1, 3),
    ("slice", 4, 3),
    ("map", 30, 3),
    ("fitted steps", 1, None),
    ("surface", 2, None),
]
_PLOT_VIEW_CASES = [*itertools.product(_PLOT_VIEWS, (300, 100_000)), (("pixels", 784, 10), 10_000)]
# (data, network latency in seconds in each direction)
_DRAG_CASES = [
    (DataSpec("continuous", 300, 2, 3), 0),
    (DataSpec("continuous", 300, 2, 3), 0.15),
    (DataSpec("continuous", 5_000, 2, 10), 0),
    (DataSpec("continuous", 100_000, 2, 3), 0),
    (DataSpec("duplicates", 100_000, 2, 100), 0),
    (DataSpec("ratings", 100_000, 2, 100), 0),
]
_DRAG_SECONDS = 4


@contextmanager
def open_table(browser: Browser, url: str, csv_content: bytes) -> Iterator[AppPage]:
    """Upload a table to the page at `url`, and wait until its decision regions are drawn."""
    with browser.new_context(viewport=VIEWPORT) as context:
        app = AppPage(context.new_page(), url)
        app.upload_file(csv_content)
        expect(app.caption).to_contain_text("f0")
        app.page.wait_for_selector(".kv-regions:not([hidden], .kv-outdated)")
        app.wait_until_idle()
        yield app


@contextmanager
def _serve_table(browser: Browser, csv_content: bytes, latency: float = 0) -> Iterator[AppPage]:
    """Open a table on a new server."""
    with run_server() as server:
        url = FaultInjectingProxy(server.url, latency).url if latency else server.url
        with open_table(browser, url, csv_content) as app:
            yield app


def _time_key_press(page: Page, key: str, condition: str) -> float:
    page.evaluate(_START_TIMER.replace("$condition", condition))
    page.keyboard.press(key)
    return float(page.evaluate("window.elapsedSeconds"))


def time_k_step(page: Page, condition: str, pause_ms: int = 700) -> float:
    """Return the median duration of the 11 slider steps from k = 3 to k = 14."""
    page.get_by_role("slider").first.focus()
    durations = []
    for k in range(4, 15):
        durations.append(_time_key_press(page, "ArrowRight", condition.replace("$k", str(k))))
        page.wait_for_timeout(pause_ms)
    return statistics.median(durations)


def _time_stock_app_step(browser: Browser, csv_content: bytes) -> float:
    command = [sys.executable, "-m", "streamlit", "run", Path(__file__).with_name("stock_app.py")]
    command += ["--server.address", "127.0.0.1", "--browser.gatherUsageStats", "false"]
    command += ["--logger.level", "warning"]
    with tempfile.TemporaryDirectory() as directory:
        csv_path = Path(directory, "table.csv")
        csv_path.write_bytes(csv_content)
        environment = os.environ | {"TABLE_PATH": str(csv_path)}
        with (
            run_server(*command, cwd=directory, env=environment) as server,
            browser.new_context(viewport=VIEWPORT) as context,
        ):
            page = context.new_page()
            page.goto(server.url)
            page.wait_for_selector(".gtitle", timeout=120_000)
            page.wait_for_timeout(2000)
            return time_k_step(page, _STOCK_APP_SHOWS_K)


def _time_cell_edit(app: AppPage) -> float:
    """Return the median time from Enter to the updated plot and regions, over 7 cells."""
    durations = []
    for row_index in range(7):
        value = f"0.123{row_index}1"
        app.get_cell(row_index, 0).fill(value)
        condition = (
            f"document.querySelector('.kv-plotly').data.some(({{ x }}) => x.includes({value}))"
            " && !document.querySelector('.kv-outdated')"
        )
        durations.append(_time_key_press(app.page, "Enter", condition))
        app.wait_until_idle()
    return statistics.median(durations)


def benchmark_redraw(seed: int) -> Iterator[Result]:
    """Time from a key press to the redrawn plot and regions, against benchmarks/stock_app.py."""
    reference_name = "k step in the stock app"
    with open_browser() as browser:
        for spec, min_speedup in _K_STEP_CASES:
            csv_content = spec.generate_csv(seed)
            with _serve_table(browser, csv_content) as app:
                seconds = time_k_step(app.page, f"{VERDICT_SHOWS_K} && {REGIONS_SHOW_K}")
            durations = seconds, _time_stock_app_step(browser, csv_content)
            yield compare_durations(f"k step; {spec}", *durations, reference_name, min_speedup)

        spec = DataSpec("continuous", 1_000, 2, 3)
        csv_content = spec.generate_csv(seed)
        with _serve_table(browser, csv_content) as app:
            seconds = _time_cell_edit(app)
        durations = seconds, _time_stock_app_step(browser, csv_content)
        yield compare_durations(f"cell edit; {spec}", *durations, reference_name, 2)


def benchmark_plot_views(seed: int) -> Iterator[Result]:
    with open_browser() as browser, run_server() as server:
        for (view_name, feature_count, class_count), row_count in _PLOT_VIEW_CASES:
            spec = DataSpec("continuous", row_count, feature_count, class_count or 1000)
            points, labels = spec.generate_arrays(seed)
            if view_name == "pixels":
                images = points[:, :49].reshape(-1, 7, 7).repeat(4, axis=1).repeat(4, axis=2)
                points = (images.reshape(row_count, -1) * 100).clip(0, 255).astype(int)
            frame = pd.DataFrame(points.round(4)).add_prefix("f")
            frame["target"] = labels if class_count else points.sum(axis=1).round(2) + labels / 500
            with browser.new_context(viewport=VIEWPORT) as context:
                app = AppPage(context.new_page(), server.url)
                app.upload_file(frame.to_csv(index=False))
                expect(app.caption).to_contain_text("f0")
                expect(app.page.get_by_test_id("score")).not_to_be_empty(timeout=60_000)
                seconds = time_k_step(app.page, VERDICT_SHOWS_K, pause_ms=120)
                case = f"{view_name}, {row_count:,} × {feature_count}"
                test_row_result = _compare_test_row_step(app, case, seconds)
            # Two frames, because the timer stops one frame after the one that shows the step.
            yield Result(
                f"k step; {case}",
                format_duration(seconds),
                Goal("< 2 frames at 60 Hz (33.3 ms)", seconds < 2 / 60),
            )
            yield test_row_result


def _compare_test_row_step(app: AppPage, case: str, seconds_without: float) -> Result:
    """Show the test rows, and time the same slider steps that took `seconds_without`."""
    app.set_k(3)
    with app.open_menu("Settings"):
        app.toggle_checkbox("Show the test rows in the plot")
    expect(app.page.locator(".kv-error-summary")).to_be_attached(timeout=60_000)
    expect(app.page.get_by_test_id("score")).to_contain_text("CV", timeout=60_000)
    seconds = time_k_step(app.page, VERDICT_SHOWS_K, pause_ms=120)
    # A key press falls anywhere within a frame, which the median of 11 steps does not average out.
    return Result(
        f"k step with test rows; {case}",
        f"{format_duration(seconds)}, and {format_duration(seconds_without)} without",
        Goal("no slower, within half a frame (8.3 ms)", seconds < seconds_without + 0.5 / 60),
    )


def benchmark_query_drag(seed: int) -> Iterator[Result]:
    with open_browser() as browser:
        for spec, latency in _DRAG_CASES:
            latency_text = f", {format_duration(latency)} latency each way" if latency else ""
            with _serve_table(browser, spec.generate_csv(seed), latency) as app:
                result = measure_drag(app, f"{spec}{latency_text}")
            yield result


def measure_drag(app: AppPage, case: str, min_update_rate: int = 10) -> Result:
    """Drag the query star in a circle, then check that the last update belongs to its position."""
    x, y = app.to_pixels(*map(float, app.read_query()))
    app.page.mouse.move(x, y)
    app.page.mouse.down()
    app.page.evaluate(_START_FRAME_COUNTER)
    start_time = time.perf_counter()
    while (elapsed := time.perf_counter() - start_time) < _DRAG_SECONDS:
        radius, angle = min(elapsed * 150, 70), elapsed * 5
        app.page.mouse.move(x + radius * math.cos(angle), y + radius * math.sin(angle))
    frame_counts = app.page.evaluate("window.frameCounts")
    app.page.mouse.up()
    app.wait_until_idle()

    centre = [statistics.mean(values) for values in zip(*app.read_circle_vertices(), strict=True)]
    final_offset = math.dist(centre, app.to_pixels(*map(float, app.read_query())))
    update_rate = frame_counts["updated"] / elapsed
    return Result(
        case,
        f"{update_rate:.0f} updates/s at {frame_counts['total'] / elapsed:.0f} frames/s, "
        f"{frame_counts['lagging']} lagging frames, final offset {final_offset:.1f} px",
        Goal(
            f"≥ {min_update_rate} updates/s, 0 frames lagging > 12 px, final offset < 0.5 px",
            update_rate >= min_update_rate and not frame_counts["lagging"] and final_offset < 0.5,
        ),
    )
