"""No work is lost to server restarts, network failures or page reloads."""

import random
import sys
import time
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from support.browser import TIMEOUT_MS, AppPage, reset_tab
from support.proxy import FaultInjectingProxy
from support.server import find_free_port, run_server

pytestmark = pytest.mark.app_only


def generate_csv(row_count, padding_bytes=0):
    """Each row has `padding_bytes` random bytes, in hex, so that the file compresses poorly."""
    rng = random.Random(0)
    lines = (
        f"{rng.random():.4f},{rng.random():.4f},"
        f"{rng.randbytes(padding_bytes).hex()},{'ab'[row_index % 2]}\n"
        for row_index in range(row_count)
    )
    return "x,y,remark,c\n" + "".join(lines)


class RestartableServer:
    """A server with fast reruns, as hosts configure it, and a session TTL of 1 s."""

    def __init__(self):
        self.port, self._exit_stack = find_free_port(), ExitStack()

    def start_process(self):
        options = ["--runner.fastReruns", "true", "--server.disconnectedSessionTTL", "1"]
        command = [sys.executable, "-m", "knnviz", "app", *options]
        self.url = self._exit_stack.enter_context(run_server(*command, port=self.port)).url

    def stop_process(self):
        self._exit_stack.close()


@pytest.fixture(scope="module")
def restartable_server():
    server = RestartableServer()
    server.start_process()
    yield server
    server.stop_process()


@pytest.fixture(scope="module")
def proxy(restartable_server):
    return FaultInjectingProxy(restartable_server.url)


@pytest.fixture
def app(shared_tab, proxy):
    app = AppPage(shared_tab, proxy.url)
    app.wait_until_idle()
    yield app
    errors = app.script_errors[:]
    proxy.restore_network()
    reset_tab(shared_tab, proxy.url)
    assert errors == []


def test_server_restart_keeps_a_large_file_and_offline_edits(app, restartable_server):
    csv_text = generate_csv(1_500, 3_000)
    app.upload_file(csv_text)
    app.edit_cell(0, 0, "0.25")
    app.wait_until_idle()
    restartable_server.stop_process()
    expect(app.status).to_contain_text("Offline")
    app.edit_cell(1, 0, "0.75")
    app.set_k(2)
    with app.page.expect_download() as download:
        app.page.get_by_role("button", name="Download", exact=True).click()
        restartable_server.start_process()
    saved_lines = download.value.path().read_text("utf-8-sig").splitlines()
    assert [line[:4] for line in saved_lines[1:3]] == ["0.25", "0.75"]
    assert len(saved_lines) == csv_text.count("\n")
    app.wait_until_idle()
    expect(app.status).to_have_text("")
    expect(app.verdict).to_have_attribute("data-k", "2")
    app.choose_setting("Metric", "Manhattan")
    expect(app.caption).to_contain_text("Manhattan")
    for _ in range(4):  # the metric, k and both edits
        app.click_button("Undo")
    assert app.download_csv_lines()[:3] == csv_text.splitlines()[:3]


def test_edited_sample_is_restored_after_the_session_expires(app, proxy):
    app.select_option("Sample", "Iris")
    app.edit_cell(0, 0, "9.9")
    app.set_k(9)
    app.wait_until_idle()
    proxy.reject_connections()
    expect(app.status).to_contain_text("Offline")
    app.page.wait_for_timeout(1500)
    proxy.restore_network()
    app.edit_cell(1, 0, "8.8")
    assert [line[:3] for line in app.download_csv_lines()[1:3]] == ["9.9", "8.8"]
    expect(app.verdict).to_have_attribute("data-k", "9")


def test_unacknowledged_action_is_resent(app, proxy):
    proxy.drop_traffic()
    app.page.mouse.click(*app.to_pixels(17, 80))
    expect(app.status).to_contain_text("Offline")
    expect(app.verdict).to_have_attribute("aria-busy", "true")
    proxy.restore_network()
    expect(app.verdict).to_have_text("Romance, 3 of 3 votes")


def test_reload_restores_the_file_its_name_the_seed_and_the_reset_target(app, proxy):
    app.upload_file(generate_csv(6_000), "survey.csv")
    app.edit_cell(0, 0, "0.25")
    app.toggle_expander("Choose k")
    app.page.get_by_role("spinbutton", name="Seed").fill("7")
    app.page.keyboard.press("Enter")
    # A widget value reaches the tab through the server, which `wait_until_idle` cannot observe.
    deadline = time.monotonic() + TIMEOUT_MS / 1000
    while app.read_stored_values("entries")[0]["settings"].get("seed") != 7:
        assert time.monotonic() < deadline
    app.wait_until_idle()
    app.page.goto("about:blank")
    app.page.wait_for_timeout(1500)
    app.page.go_back()
    expect(app.page.get_by_role("combobox", name="Sample")).to_contain_text("survey.csv")
    expect(app.caption).to_contain_text("6,000 rows vote")
    app.toggle_expander("Choose k")
    expect(app.page.get_by_role("spinbutton", name="Seed")).to_have_value("7")
    assert app.download_csv_lines()[1].startswith("0.25,")
    app.click_button("Reset")
    assert app.download_csv_lines()[1] == generate_csv(1).splitlines()[1]


def test_offline_upload_survives_leaving_the_page(app, proxy):
    proxy.reject_connections()
    expect(app.status).to_contain_text("Offline")
    payload = {"name": "offline.csv", "mimeType": "text/csv", "buffer": generate_csv(20).encode()}
    app.page.locator("input[type=file]").first.set_input_files(payload)
    expect(app.page.get_by_role("button", name="Stored work")).to_be_visible()
    app.page.goto("about:blank")
    proxy.restore_network()
    app.page.goto(proxy.url)
    expect(app.page.get_by_role("combobox", name="Sample")).to_contain_text("offline.csv")
    assert app.download_csv_lines() == generate_csv(20).splitlines()


def test_second_file_is_restored_after_the_session_expires(app, proxy):
    app.toggle_expander("Classify a file")
    app.upload_file("kicks,kisses\n18,90\n", input_index=1)
    proxy.reject_connections()
    app.page.wait_for_timeout(1500)
    proxy.restore_network()
    assert b"18,90,Romance" in app.download_file("Download the classified rows")
