"""Execute a notebook in a Jupyter kernel and open its outputs in a browser."""

import nbformat
import pytest
from nbclient import NotebookClient
from playwright.sync_api import expect
from traitlets.config import Config

import knnviz
from support.server import PROJECT_ROOT

pytestmark = pytest.mark.app_only

CELLS = [
    """import knnviz
films = knnviz.read_table("data/movies.csv")
model = knnviz.fit(films[["kicks", "kisses"]], films["genre"])
model""",
    "model.explain([50, 47], 3)",
    "model.show([50, 47])",
    "model.show([90, 10], k=5)",
    "model.plot([50, 47], 3)",
]


def test_notebook_outputs_render_the_working_the_explorer_and_a_figure(browser, tmp_path):
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, CELLS)))
    # IPC transport avoids a race with parallel tests for TCP ports.
    options = {"KernelManager": {"transport": "ipc", "ip": str(tmp_path / "k")}}
    client = NotebookClient(
        notebook, resources={"metadata": {"path": PROJECT_ROOT}}, config=Config(options)
    )
    model_output, *html_outputs, figure_output = (
        cell.outputs[-1].data for cell in client.execute().cells
    )
    assert "41 rows, 2 features (kicks and kisses)" in model_output["text/plain"]
    assert figure_output["application/vnd.plotly.v1+json"]["data"][-1]["name"] == "query"
    layout = figure_output["application/vnd.plotly.v1+json"]["layout"]
    assert layout["modebar"]["remove"] == ["sendChartToCloud"]
    assert all(len(output["text/plain"]) < 500 for output in html_outputs)

    html = "".join(output["text/html"] for output in html_outputs)
    (tmp_path / "outputs.html").write_text(f'<meta charset="utf-8">{html}', encoding="utf-8")
    with browser.new_context(offline=True, viewport={"width": 1000, "height": 2000}) as context:
        page = context.new_page()
        page.goto((tmp_path / "outputs.html").as_uri())
        expect(page.locator(".kv-sections")).to_contain_text("k = 3: Action, 2 of 3 votes")
        first_frame, second_frame = (
            page.locator("iframe").nth(index).content_frame for index in (0, 1)
        )
        expect(first_frame.get_by_test_id("verdict")).to_have_text("Action, 2 of 3 votes")
        first_frame.get_by_role("slider", name="k", exact=True).fill("7")
        expect(first_frame.get_by_test_id("verdict")).to_have_text("Romance, 4 of 7 votes")
        expect(first_frame.locator(".kv-voter")).to_have_count(7)
        expect(second_frame.get_by_test_id("verdict")).to_have_text("Action, 5 of 5 votes")


def test_figure_has_no_button_that_uploads_it(browser, tmp_path):
    figure = knnviz.fit([[0, 0], [1, 1], [5, 5]], ["a", "a", "b"]).plot([1, 2], 1)
    figure.write_html(tmp_path / "figure.html")
    figure.update_layout(modebar_remove=[]).write_html(tmp_path / "default.html")
    with browser.new_context(offline=True) as context:
        page = context.new_page()
        for name, expected_count in [("default.html", 1), ("figure.html", 0)]:
            page.goto((tmp_path / name).as_uri())
            expect(page.locator(".modebar-btn").first).to_be_attached()
            expect(page.locator('[data-title^="Share chart"]')).to_have_count(expected_count)
