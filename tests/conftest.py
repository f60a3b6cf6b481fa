"""Options, and the fixtures that tests/browser/ and tests/site/ share."""

import os
from pathlib import Path

import pytest
from hypothesis import settings
from playwright.sync_api import Error, sync_playwright

from support.browser import INJECTED_IMAGE_URL, VIEWPORT, AppPage, launch_chromium, reset_tab
from support.server import PROJECT_ROOT, run_server
from support.site import SiteServer, run_site
from support.worker_reuse import reuse_worker

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=80)
settings.load_profile("seeded")

_SITE_TESTS_DIRECTORY = Path(__file__).with_name("site")


def pytest_addoption(parser):
    parser.addoption(
        "--host",
        choices=["app", "site"],
        default="app",
        help="what serves the explorer in browser tests; tests/site/ runs only with `site`",
    )
    parser.addoption(
        "--site-directory",
        type=Path,
        default=PROJECT_ROOT / "dist/site",
        help="the build that --host=site serves",
    )


def pytest_configure(config):
    config.addinivalue_line("markers", "app_only: needs Streamlit, a server or the native package")


def pytest_collection_modifyitems(config, items):
    """Deselect the tests that need the other host."""

    def needs_other_host(item):
        if config.getoption("host") == "site":
            return item.get_closest_marker("app_only") is not None
        return item.path.is_relative_to(_SITE_TESTS_DIRECTORY)

    config.hook.pytest_deselected(items=[item for item in items if needs_other_host(item)])
    items[:] = [item for item in items if not needs_other_host(item)]


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        try:
            chromium = launch_chromium(playwright, is_for_tests=True)
        except Error:
            if os.environ.get("KNNVIZ_REQUIRE_TOOLS"):
                raise
            pytest.skip("Chromium is not installed. Run: .venv/bin/playwright install chromium")
        yield chromium
        chromium.close()


@pytest.fixture(scope="session")
def server(browser, pytestconfig):
    """The host under test: the Streamlit app, or a file server with the built site."""
    is_site, directory = pytestconfig.option.host == "site", pytestconfig.option.site_directory
    if is_site and not (directory / "index.html").exists():
        pytest.fail(f"{directory} has no index.html. Run: make site", pytrace=False)
    with run_site(directory.resolve()) if is_site else run_server() as running_server:
        yield running_server


@pytest.fixture(scope="session")
def shared_tab(browser, server):
    """A tab that tests reuse: with the scripts compiled, the page loads in a third of the time."""
    permissions = ["clipboard-read", "clipboard-write"]
    with browser.new_context(viewport=VIEWPORT, permissions=permissions) as context:
        if isinstance(server, SiteServer):
            owner_tab, tab = context.new_page(), context.new_page()
            reuse_worker(tab, owner_tab, server)
            yield tab
        else:
            yield context.new_page()


@pytest.fixture
def open_app(browser, server, shared_tab):
    """A factory that opens the page as a new client.

    Teardown fails the test if any page raised an exception, or requested another host or an image
    that user text refers to.
    """
    apps, request_urls = [], []

    def record_request(request):
        request_urls.append(request.url)

    def open_page(url=server.url, color_scheme="light", **context_options):
        if context_options or shared_tab in [app.page for app in apps]:
            page = browser.new_context(**{"viewport": VIEWPORT, **context_options}).new_page()
        else:
            page = shared_tab
        page.emulate_media(color_scheme=color_scheme)
        page.context.on("request", record_request)
        apps.append(AppPage(page, url))
        apps[-1].wait_until_idle()
        return apps[-1]

    yield open_page
    errors = [(app.script_errors[:], app.count_streamlit_exceptions()) for app in apps]
    for app in apps:
        app.page.context.remove_listener("request", record_request)
        if app.page is shared_tab:
            reset_tab(shared_tab, server.url)
        else:
            app.page.context.close()
    assert errors == [([], 0)] * len(apps)
    allowed_prefixes = (server.url, "blob:", "data:", "file:")
    assert [url for url in request_urls if not url.startswith(allowed_prefixes)] == []
    assert [url for url in request_urls if url.endswith(INJECTED_IMAGE_URL)] == []


@pytest.fixture
def app(open_app):
    return open_app()
