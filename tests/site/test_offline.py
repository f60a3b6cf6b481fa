"""What the site requests, and its cache."""

import shutil

from playwright.sync_api import expect

from support.browser import VIEWPORT, AppPage
from support.sessions import build_workbook
from support.site import PATH_PREFIX, run_site, wait_until_cached

MARKS_CSV = "hours,marks,result\n1,20,fail\n2,35,fail\n6,70,pass\n8,90,pass\n"
NEW_VERSION = "0123456789ab"
_INSTALL_NEW_RELEASE = """() => new Promise((resolve) => {
    navigator.serviceWorker.oncontrollerchange = () => resolve();
    navigator.serviceWorker.ready.then((registration) => registration.update());
    setTimeout(resolve, 60_000);
})"""


def copy_as_new_release(directory, output_directory):
    version = next(directory.glob("*/opening.en.json")).parent.name
    shutil.copytree(directory / version, output_directory / NEW_VERSION)
    for name in ("index.html", "service_worker.js"):
        text = (directory / name).read_text("utf-8").replace(version, NEW_VERSION)
        (output_directory / name).write_text(text, "utf-8")


def test_first_visit_requests_only_the_sites_files_and_later_ones_work_offline(browser, server):
    with run_site(server.directory) as site, browser.new_context(viewport=VIEWPORT) as context:
        requests = []
        context.on("request", lambda request: requests.append((request.method, request.url)))
        app = AppPage(context.new_page(), site.url)
        app.upload_file(MARKS_CSV)
        wait_until_cached(app.page)
        # No file name and no query string can carry the user's data.
        assert all(path.is_file() for path in site.list_sent_files())
        assert {status for _, status in site.responses} <= {200, 304}
        assert all(path.startswith(PATH_PREFIX) and "?" not in path for path, _ in site.responses)
        app.page.close()

        site.is_online = False
        context.new_cdp_session(page := context.new_page()).send("Network.clearBrowserCache")
        app = AppPage(page, f"{site.url}?utm_source=course")
        # None of these ran during the first visit.
        app.select_option("Sample", "Handwritten digits")
        expect(app.verdict).to_contain_text("votes")
        app.upload_file(build_workbook({"Marks": MARKS_CSV}), "marks.xlsx")
        expect(app.caption).to_contain_text("hours and marks")
        with app.open_menu("Share"):
            assert b"plotly" in app.download_file("Offline page (HTML)")
        assert app.script_errors == []
        assert {method for method, _ in requests} == {"GET"}
        assert [
            url for _, url in requests if not url.startswith((site.url, "blob:", "data:"))
        ] == []


def test_new_release_replaces_the_cached_one_and_keeps_the_work(browser, server, tmp_path):
    with run_site(server.directory) as site, browser.new_context(viewport=VIEWPORT) as context:
        app = AppPage(context.new_page(), site.url)
        app.upload_file(MARKS_CSV)
        wait_until_cached(app.page)
        copy_as_new_release(site.directory, tmp_path)
        site.directory = tmp_path
        app.page.evaluate(_INSTALL_NEW_RELEASE)
        wait_until_cached(app.page)

        # The host no longer has the release that this tab runs.
        app.page.workers[0].evaluate("close()")
        app.choose_setting("Metric", "Manhattan")
        expect(app.caption).to_contain_text("Manhattan")

        site.is_online = False
        for _ in range(2):  # the second load finds no tab that uses the old cache
            app.page.reload()
        expect(app.caption).to_contain_text("Manhattan distance is measured on hours and marks")
        assert app.page.evaluate("async () => (await knnviz).version") == NEW_VERSION
        assert app.page.evaluate("caches.keys()") == [f"knnviz {site.url}{NEW_VERSION}/"]
        assert app.script_errors == []
