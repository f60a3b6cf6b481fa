"""Drive the knnviz page in headless Chromium."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Locator, Page, Playwright, expect, sync_playwright

VIEWPORT = {"width": 1366, "height": 768}
PHONE_OPTIONS = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
# For Markdown images in user text, which the page must show as text and never request.
INJECTED_IMAGE_URL = "/injected.png"
TIMEOUT_MS = 20_000
_IDLE_TIMEOUT_MS = 120_000  # longer, as the benchmarks upload large files
# Tests mostly load pages that live for seconds. Tabs in one process share compiled scripts, and
# optimizing those scripts or collecting garbage early costs more time than it saves.
_TEST_FLAGS = [
    "--process-per-site",
    "--disable-gpu",
    "--js-flags=--max-optimized-bytecode-size=0 --no-maglev --single-threaded-gc"
    " --min-semi-space-size=64 --initial-old-space-size=512",
]
expect.set_options(timeout=TIMEOUT_MS)


def launch_chromium(playwright: Playwright, is_for_tests: bool = False) -> Browser:
    """Launch $CHROMIUM, else a Chromium on the PATH, else Playwright's own.

    `is_for_tests` prefers the headless shell and adds `_TEST_FLAGS`. Benchmarks must not set it.
    """
    names = ["chromium", "chromium-browser", "google-chrome"]
    if is_for_tests:
        names.insert(0, "chromium-headless-shell")
    path = next(filter(None, map(shutil.which, [os.environ.get("CHROMIUM", ""), *names])), None)
    flags = ["--disable-quic", *(_TEST_FLAGS if is_for_tests else [])]
    return playwright.chromium.launch(executable_path=path, args=flags)


@contextmanager
def open_browser() -> Iterator[Browser]:
    """Run Playwright and Chromium until the block ends."""
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


def open_blank_page(tab: Page, url: str) -> None:
    """Open a document with no scripts under `url`. On the site, it is a 404 page."""
    tab.goto(f"{url.rstrip('/')}/_stcore/health")


def reset_tab(tab: Page, url: str) -> None:
    """Make the server at `url` treat `tab` as a new client, and close the tabs opened after it.

    The page keeps client state only in web storage and IndexedDB.
    """
    for other_tab in tab.context.pages[tab.context.pages.index(tab) + 1 :]:
        other_tab.close()
    open_blank_page(tab, url)
    tab.evaluate(
        """() => new Promise((onsuccess, onerror) => {
            for (const storage of [sessionStorage, localStorage]) storage.clear();
            Object.assign(indexedDB.deleteDatabase("knnviz"), { onsuccess, onerror });
        }).then(() => {})"""
    )
    tab.set_viewport_size(VIEWPORT)
    tab.mouse.move(0, 0)


class AppPage:
    """Page object for the app. The constructor loads `url` and waits for the first verdict."""

    def __init__(self, page: Page, url: str) -> None:
        self.page = page
        page.set_default_timeout(TIMEOUT_MS)
        self.script_errors: list[str | None] = []  # stack traces of uncaught JavaScript errors
        page.on("pageerror", lambda error: self.script_errors.append(error.stack))
        self.slider = page.get_by_role("slider", name="k", exact=True)
        self.verdict = page.get_by_test_id("verdict")
        self.caption = page.locator(".kv-caption")
        self.notes = page.locator(".kv-notes")
        self.alert = page.locator(".kv-error:visible")
        self.summary = page.get_by_role("region", name="Import summary")
        self.label_select = page.get_by_role("combobox", name="Label", exact=True)
        self.status = page.locator(".kv-status")
        page.goto(url)
        page.wait_for_selector("[data-testid=verdict][data-k]")

    def wait_until_idle(self) -> None:
        """Wait until the page has been idle for 150 ms, which exceeds all its debounce delays."""
        # `evaluate` has no timeout, and can block forever if the page reloads during the call.
        self.page.wait_for_function(
            """() => new Promise((resolve) => {
                let lastBusyAt = performance.now();
                const timer = setInterval(() => {
                  const app = document.querySelector("[data-testid=stApp]");
                  const isRunning = app && app.dataset.testScriptState !== "notRunning";
                  const busySelector = "[data-busy=true], [data-kv-python=loading]";
                  const isBusy = isRunning || document.querySelector(busySelector);
                  if (isBusy) lastBusyAt = performance.now();
                  if (performance.now() - lastBusyAt <= 150) return;
                  clearInterval(timer);
                  resolve(true);
                }, 10);
            })""",
            timeout=_IDLE_TIMEOUT_MS,
        )

    def read_stored_values(self, store_name: str) -> list[Any]:
        """Return the values of an IndexedDB store. A Blob is returned as its text."""
        return self.page.evaluate(
            """async (name) => {
                const awaitRequest = (request) => new Promise((resolve, onerror) => {
                  Object.assign(request, { onsuccess: () => resolve(request.result), onerror });
                });
                const database = await awaitRequest(indexedDB.open("knnviz"));
                const store = database.transaction(name).objectStore(name);
                const values = await awaitRequest(store.getAll());
                database.close();
                return Promise.all(values.map((value) => value.text?.() ?? value));
            }""",
            store_name,
        )

    def count_streamlit_exceptions(self) -> int:
        return self.page.get_by_test_id("stException").count()

    def reveal_plot_tools(self) -> None:
        self.page.locator(".kv-plot").focus()

    def click_button(self, name: str) -> None:
        button = self.page.get_by_role("button", name=name, exact=True)
        if not button.count():
            self.reveal_plot_tools()
        button.click()
        self.wait_until_idle()

    def toggle_expander(self, name: str) -> None:
        self.page.locator("summary").filter(has_text=name).click()
        self.wait_until_idle()

    @contextmanager
    def open_menu(self, name: str) -> Iterator[None]:
        """Keep the Settings or Share panel open until the block ends."""
        self.click_button(name)
        yield
        self.click_button(name)

    def choose_setting(self, label: str, option: str) -> None:
        if self.page.get_by_role("combobox", name=label, exact=True).is_visible():
            self.select_option(label, option)
        else:
            with self.open_menu("Settings"):
                self.select_option(label, option)

    def open_lesson(self, title: str) -> None:
        self.page.get_by_role("button", name="Lessons").click()
        self.page.get_by_role("menuitem", name=title).click()
        self.wait_until_idle()

    def toggle_checkbox(self, label: str) -> None:
        self.page.get_by_text(label, exact=True).click()
        self.wait_until_idle()

    def select_option(self, label: str, option: str) -> None:
        """Select `option` in a native <select> or in a Streamlit select box."""
        combobox = self.page.get_by_role("combobox", name=label, exact=True)
        if combobox.evaluate("(node) => node.tagName") == "SELECT":
            combobox.select_option(label=option)
        else:
            # A scroll event closes the dropdown, so scrolling must finish before the click.
            combobox.scroll_into_view_if_needed()
            self.page.wait_for_timeout(100)
            combobox.click()
            combobox.fill(option)
            self.page.get_by_role("option", name=option, exact=True).click()
        self.wait_until_idle()

    def select_tool(self, label: str) -> None:
        self.reveal_plot_tools()
        self.page.locator(".kv-tools select").select_option(label=label)

    def upload_file(
        self, content: str | bytes, name: str = "table.csv", input_index: int = 0
    ) -> None:
        """Upload `content` through the page's file input at `input_index`; 0 opens a table."""
        buffer = content.encode() if isinstance(content, str) else content
        payload = {"name": name, "mimeType": "text/plain", "buffer": buffer}
        self.page.locator("input[type=file]").nth(input_index).set_input_files(payload)
        self.wait_until_idle()

    def download_file(self, button_name: str) -> bytes:
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name=button_name, exact=True).click()
        return Path(download.value.path()).read_bytes()

    def download_csv_lines(self, button_name: str = "Download") -> list[str]:
        """Return the lines of a downloaded CSV file, by default the current table."""
        return self.download_file(button_name).decode("utf-8-sig").splitlines()

    def set_k(self, k: int) -> None:
        self.slider.fill(str(k))
        expect(self.verdict).to_have_attribute("data-k", str(k))

    def read_query(self) -> list[str]:
        return self.page.eval_on_selector_all(
            ".kv-fields :is(input, select, output)",
            "(fields) => fields.map((field) => field.value)",
        )

    def type_query(self, **values_by_feature: object) -> None:
        for feature_name, value in values_by_feature.items():
            field = self.page.locator(".kv-fields").get_by_label(feature_name, exact=True)
            field.fill(str(value))
            field.press("Enter")
        self.wait_until_idle()

    def to_pixels(self, x: float, y: float) -> list[float]:
        """Convert data coordinates to viewport pixels, using Plotly's own axis transforms."""
        return self.page.evaluate(
            """([x, y]) => {
                const node = document.querySelector(".kv-plotly");
                const [{ xaxis, yaxis }, box] = [node._fullLayout, node.getBoundingClientRect()];
                const toOffset = (axis, value) => axis._offset + axis.l2p(value);
                return [box.left + toOffset(xaxis, x), box.top + toOffset(yaxis, y)];
            }""",
            [x, y],
        )

    def read_axis_ranges(self) -> list[float]:
        """Return [x_min, x_max, y_min, y_max] in data coordinates."""
        return self.page.evaluate(
            """() => {
                const { xaxis, yaxis } = document.querySelector(".kv-plotly")._fullLayout;
                return [...xaxis.range, ...yaxis.range];
            }"""
        )

    def drag_mouse(self, start: Sequence[float], end: Sequence[float]) -> None:
        """Drag from `start` to `end`, both in viewport pixels."""
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=8)
        self.page.mouse.up()
        self.wait_until_idle()

    def read_vote_shares(self) -> dict[int, float]:
        """Map the 1-based row number of each highlighted neighbour to its drawn vote share."""
        pairs = self.page.eval_on_selector_all(
            ".kv-voter", "(rings) => rings.map(({ dataset }) => [+dataset.row, +dataset.share])"
        )
        return dict(pairs)

    def read_circle_vertices(self) -> list[list[float]]:
        """Return the vertices of the neighbourhood outline, in viewport pixels."""
        return self.page.evaluate(
            """() => {
                const path = document.querySelector(".kv-circle");
                const box = path.ownerSVGElement.getBoundingClientRect();
                return path.getAttribute("d").slice(1, -1).split("L")
                  .map((pair) => pair.split(",")).map(([x, y]) => [+x + box.left, +y + box.top]);
            }""",
        )

    def get_cell(self, row_index: int, column_index: int) -> Locator:
        row = self.page.locator(".kv-editor tbody tr").nth(row_index)
        return row.locator("input").nth(column_index)

    def edit_cell(self, row_index: int, column_index: int, text: str) -> None:
        self.get_cell(row_index, column_index).fill(text)
        self.page.keyboard.press("Enter")

    def paste_text(self, text: str) -> None:
        """Dispatch a paste event with `text` on the focused element."""
        self.page.evaluate(
            """(text) => {
                const clipboardData = new DataTransfer();
                clipboardData.setData("text/plain", text);
                const options = { clipboardData, bubbles: true, cancelable: true };
                document.activeElement.dispatchEvent(new ClipboardEvent("paste", options));
            }""",
            text,
        )
        self.wait_until_idle()
