"""The first screen's controls, the menus and the side panels."""

from urllib.request import ProxyHandler, build_opener

import pytest
from playwright.sync_api import expect

from knnviz.page_metadata import PAGE_TITLE

_LIST_VISIBLE_CONTROLS = """(controls) => controls
  .filter((node) => node.checkVisibility({ visibilityProperty: true }))
  .filter((node) => node.getBoundingClientRect().top < innerHeight && !node.closest(".kv-editor"))
  .map((node) => node.ariaLabel ?? node.textContent)"""


def test_first_screen_has_at_most_18_controls(app):
    selector = ":is(.kv, .st-key-panels) :is(button, select, input, summary), header button"
    names = app.page.eval_on_selector_all(selector, _LIST_VISIBLE_CONTROLS)
    assert {"Label", "Metric", "Scaling", "Weights"} <= set(names)
    assert len(names) <= 18, names


def test_menus_and_panels_work_from_the_keyboard(app):
    page, keyboard = app.page, app.page.keyboard
    page.get_by_role("button", name="Lessons").focus()
    keyboard.press("ArrowDown")
    expect(page.get_by_role("menuitem").first).to_be_focused()
    keyboard.press("ArrowDown")
    expect(page.get_by_role("menuitem").nth(1)).to_be_focused()
    expect(app.verdict).to_have_text("Action, 2 of 3 votes")
    keyboard.press("Escape")
    expect(page.get_by_role("button", name="Lessons")).to_be_focused()

    settings_button = page.get_by_role("button", name="Settings", exact=True)
    settings_button.press("Enter")
    panel = page.get_by_role("region", name="Settings")
    expect(panel).to_be_focused()
    verdict_box = app.verdict.bounding_box()
    assert panel.bounding_box()["y"] >= verdict_box["y"] + verdict_box["height"]
    checkbox = panel.get_by_role("checkbox", name="kisses")
    checkbox.press("Space")
    expect(app.caption).to_contain_text("measured on kicks,")
    expect(checkbox).to_be_focused()
    keyboard.press("Escape")
    expect(settings_button).to_be_focused()


@pytest.mark.app_only
def test_best_model_menu_scrolls_to_its_panel(app):
    page = app.page
    page.get_by_role("button", name="Best model").click()
    page.get_by_role("menuitem", name="Best model").click()
    expect(page.get_by_role("button", name="Find the best model")).to_be_in_viewport()


def test_served_document_has_the_title_description_and_icon(server):
    with build_opener(ProxyHandler({})).open(server.url) as response:
        html = response.read().decode()
    assert f"<title>{PAGE_TITLE}</title>" in html and '<meta name="description"' in html
    assert 'rel="icon"' in html and "favicon.png" not in html
