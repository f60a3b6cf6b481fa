"""The document around the explorer: its themes, its error messages and its security policy."""

import tomllib

import pytest
from playwright.sync_api import expect

from knnviz.page_metadata import PAGE_TITLE
from support.server import PROJECT_ROOT
from support.site import run_site

_READ_BACKGROUND = (
    "getComputedStyle(document.body).getPropertyValue('--st-background-color').trim()"
)
_CLASSIC_WORKER = "window.Worker = class { terminate() {} }"


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        yield context.new_page()


def expect_error(page, text):
    expect(page.locator("#kv-site-error")).to_contain_text(text, timeout=60_000)
    expect(page.locator("body")).to_have_attribute("data-kv-python", "failed")
    expect(page.get_by_text("Loading", exact=False).locator("visible=true")).to_have_count(0)


@pytest.mark.parametrize(
    ("script", "feature"),
    [
        ("delete window.WebAssembly", "WebAssembly"),
        ("delete window.DecompressionStream", "DecompressionStream"),
        ("delete window.Worker", "module workers"),
        (_CLASSIC_WORKER, "module workers"),
    ],
)
def test_missing_feature_is_named(page, server, script, feature):
    page.add_init_script(script)
    page.goto(server.url)
    expect_error(page, f"This browser cannot run knnviz, as it lacks {feature}.")


def test_page_without_javascript_asks_for_it(browser, server):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(server.url)
        assert page.locator("noscript p").is_visible()
        assert page.title() == PAGE_TITLE


def test_file_url_asks_for_a_web_server(page, server):
    page.goto((server.directory / "index.html").as_uri())
    expect_error(page, "cannot run from a file on disk")


@pytest.mark.parametrize(
    ("path", "body", "message"),
    [
        ("plotly.js", None, "could not be loaded"),
        ("app/page.js", None, "could not be loaded"),
        ("app/page.js", "unsupported syntax", "could not start"),
        ("libraries.tar.gzip", None, "Python is not running"),
        ("pyodide.asm.wasm.gzip", "not a gzip stream", "Python is not running"),
    ],
)
def test_missing_or_invalid_file_is_reported(page, server, path, body, message):
    response = {"status": 200 if body else 404, "body": body, "content_type": "text/javascript"}
    page.context.route(f"**/{path}", lambda route: route.fulfill(**response))
    page.goto(server.url)
    expect_error(page, message)


def test_theme_follows_the_system_until_one_is_chosen(page, server):
    themes = tomllib.loads((PROJECT_ROOT / ".streamlit/config.toml").read_text())["theme"]
    page.goto(server.url)
    for name in ("light", "dark"):
        page.emulate_media(color_scheme=name)
        assert page.evaluate(_READ_BACKGROUND) == themes[name]["backgroundColor"]
    page.get_by_role("button", name="Settings").click()
    page.get_by_label("Theme").select_option("light")
    assert page.evaluate(_READ_BACKGROUND) == themes["light"]["backgroundColor"]
    page.reload()
    assert page.evaluate(_READ_BACKGROUND) == themes["light"]["backgroundColor"]


def test_policy_blocks_requests_to_another_origin(page, server):
    page.goto(server.url)
    with run_site(server.directory) as other_server:
        request = "(url) => fetch(url, { mode: 'no-cors' }).then(() => 'sent', () => 'blocked')"
        assert page.evaluate(request, other_server.url) == "blocked"
        assert other_server.responses == []
