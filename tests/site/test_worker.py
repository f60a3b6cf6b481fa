"""The page while Python is loading, busy or dead, and the site's size limits."""

import pytest
from playwright.sync_api import expect

from knnviz.tables.limits import SITE_LIMITS
from support.browser import VIEWPORT, AppPage
from support.sessions import build_wide_csv

MARKS_CSV = "hours,marks,result\n1,20,fail\n2,35,fail\n6,70,pass\n8,90,pass\n"


@pytest.fixture
def isolated_app(open_app):
    """A page in a new browser context, which starts its own worker."""
    return open_app(viewport=VIEWPORT)


@pytest.fixture
def loading_app(browser, server):
    """The page, and a function that lets the download of Python continue."""
    with browser.new_context(viewport=VIEWPORT, service_workers="block") as context:
        routes = []
        context.route("**/python/sizes.json", lambda route: routes.append(route))
        app = AppPage(context.new_page(), server.url)

        def resume_download():
            expect(app.page.locator("body")).to_have_attribute("data-kv-python", "loading")
            context.unroute_all()
            app.wait_until_idle()

        yield app, resume_download
        assert app.script_errors == []


def test_opening_figure_works_and_actions_are_applied_in_order(loading_app):
    app, resume_download = loading_app
    expect(app.page.get_by_role("progressbar")).to_be_visible()
    app.set_k(7)
    expect(app.verdict).to_have_text("Romance, 4 of 7 votes")
    expect(app.page.locator(".kv-regions")).to_have_attribute("data-k", "7")
    assert len(app.read_vote_shares()) == 7
    # The slider sends k only after a pause, and the undo steps below depend on that order.
    app.page.wait_for_function("() => !knnviz.explorer.slider.hasUncommittedK")
    app.edit_cell(0, 0, "First")
    app.edit_cell(0, 0, "Second")
    app.page.get_by_label("Metric", exact=True).select_option(label="Manhattan")
    app.page.mouse.click(*app.to_pixels(17, 80))

    resume_download()
    expect(app.page.get_by_role("progressbar")).to_be_hidden()
    expect(app.verdict).to_have_attribute("data-k", "7")
    assert app.read_query() == ["17", "80"]
    app.click_button("Undo")
    assert app.read_query() == ["50", "47"]
    expect(app.caption).to_contain_text("Manhattan")
    app.click_button("Undo")
    expect(app.caption).not_to_contain_text("Manhattan")
    expect(app.get_cell(0, 0)).to_have_value("Second")
    app.click_button("Undo")
    expect(app.get_cell(0, 0)).to_have_value("First")


@pytest.mark.parametrize("script", ["close()", "setTimeout(() => { throw new Error('Test'); })"])
def test_dead_worker_restarts_with_the_file_the_edits_and_the_history(isolated_app, script):
    app = isolated_app
    app.upload_file(MARKS_CSV, "marks.csv")
    app.edit_cell(0, 0, "1.5")
    app.set_k(2)
    app.wait_until_idle()
    with app.page.expect_worker():
        app.page.workers[0].evaluate(script)
    app.edit_cell(1, 0, "2.5")
    assert app.download_csv_lines()[1:3] == ["1.5,20,fail", "2.5,35,fail"]
    expect(app.verdict).to_have_attribute("data-k", "2")
    for _ in range(3):
        app.click_button("Undo")
    assert app.download_csv_lines() == MARKS_CSV.splitlines()
    expect(app.alert).to_have_count(0)
    app.script_errors[:] = [error for error in app.script_errors if "Error: Test" not in error]


@pytest.mark.parametrize("arrives_before_job", [False, True])
def test_newer_action_supersedes_a_job_that_never_ends(isolated_app, arrives_before_job):
    app = isolated_app
    # The worker blocks as soon as it has announced its next job. With `arrives_before_job`, it
    # finishes reading the file only when the newer action has arrived.
    app.page.workers[0].evaluate(
        """(arrivesBeforeJob) => {
            const { arrayBuffer } = Blob.prototype;
            if (arrivesBeforeJob) Blob.prototype.arrayBuffer = async function () {
              await new Promise((resolve) => addEventListener("message", ({ data }) => {
                if (data.text.includes("open_sample")) resolve();
              }));
              return arrayBuffer.call(this);
            };
            const post = postMessage;
            self.postMessage = (message) => {
              post(message);
              while (message.job?.kind === "action");
            };
        }""",
        arrives_before_job,
    )
    payload = {"name": "slow.csv", "mimeType": "text/csv", "buffer": MARKS_CSV.encode()}
    app.page.locator("input[type=file]").first.set_input_files(payload)
    app.page.wait_for_function("() => knnviz.client.outbox.isPending('open_file')")
    app.page.get_by_role("combobox", name="Sample").select_option(label="Iris")
    expect(app.caption).to_contain_text("petal")
    expect(app.alert).to_have_count(0)


def test_table_over_a_limit_is_refused_with_advice_to_use_the_app(app, tmp_path):
    max_bytes, max_rows, max_columns, _ = SITE_LIMITS
    for content, expected_limit in [
        ("x,y,c\n" + "1,2,a\n3,4,b\n" * (max_rows // 2 + 1), f"{max_rows:,} rows"),
        (build_wide_csv(4, max_columns), f"{max_columns:,} columns"),
        ("1" * (max_bytes + 1), f"{max_bytes // 2**20} MB"),
    ]:
        # Playwright transfers a large buffer slowly, so the file is passed by its path.
        (tmp_path / "large.csv").write_text(content)
        app.page.locator("input[type=file]").first.set_input_files(tmp_path / "large.csv")
        expect(app.alert).to_contain_text(f"limit of {expected_limit}")
        expect(app.alert).to_contain_text("knnviz app")
        expect(app.verdict).to_have_text("Action, 2 of 3 votes")
