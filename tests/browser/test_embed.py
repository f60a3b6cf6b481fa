"""The addresses of links, and the embedded view."""

import os

import pytest
from playwright.sync_api import expect

from support.browser import VIEWPORT, AppPage
from support.server import run_server


def test_embed_code_shows_the_scene_in_a_frame_without_scrolling(app, open_app):
    app.set_k(7)
    with app.open_menu("Share"):
        expect(app.page.get_by_text("opens only on this computer")).to_be_visible()
        app.click_button("Copy embed code")
    code = app.page.evaluate("navigator.clipboard.readText()")
    assert 'width="800" height="500"' in code
    embedded = open_app(code.split('"')[1], viewport={"width": 800, "height": 500})
    expect(embedded.verdict).to_have_text(app.verdict.text_content())
    for element in (embedded.slider, embedded.verdict, embedded.page.locator(".kv-plot")):
        expect(element).to_be_in_viewport(ratio=1)
    for role in ("combobox", "tab"):
        expect(embedded.page.get_by_role(role)).to_have_count(0)
    expect(embedded.page.get_by_role("button", name="Share")).to_have_count(0)


@pytest.mark.app_only
def test_app_makes_its_links_at_the_site_url(browser):
    site_url = "https://example.org/knnviz/"
    with (
        run_server(env=os.environ | {"KNNVIZ_SITE_URL": site_url}) as server,
        browser.new_context(viewport=VIEWPORT) as context,
    ):
        app = AppPage(context.new_page(), server.url)
        with app.open_menu("Share"):
            link = app.page.get_by_label("Link to this scene").input_value()
            expect(app.page.get_by_text("opens only on this computer")).to_have_count(0)
    assert link.startswith(f"{site_url}#v3.")
