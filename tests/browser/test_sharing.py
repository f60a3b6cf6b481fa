"""Reloads, links, exports, layout and accessibility."""

import io
import re
from xml.etree import ElementTree

import pytest
from PIL import Image
from playwright.sync_api import expect

from knnviz.scene.links import decode_link
from support.accessibility import find_serious_violations
from support.browser import PHONE_OPTIONS, AppPage
from support.projects import build_marks_csv
from support.server import PROJECT_ROOT


def read_visible_state(app):
    return (
        app.verdict.text_content(),
        app.caption.text_content(),
        app.read_query(),
        app.read_vote_shares(),
    )


def copy_link(app):
    with app.open_menu("Share"):
        app.click_button("Copy link")
    return app.page.evaluate("navigator.clipboard.readText()")


def download_export(app, button_name):
    with app.open_menu("Share"):
        return app.download_file(button_name)


def test_reload_restores_the_table_settings_and_query(app):
    app.upload_file("x,y,c\n1,1,a\n2,1,a\n8,9,b\n9,9,b\n")
    app.edit_cell(0, 2, "new")
    app.choose_setting("Metric", "Manhattan")
    app.type_query(x=0, y=1)
    app.set_k(1)
    app.wait_until_idle()
    expected_state = read_visible_state(app)
    app.page.reload()
    expect(app.verdict).to_have_text("new, 1 of 1 vote")
    assert read_visible_state(app) == expected_state


def test_new_tab_has_its_own_session_and_opens_links(app, server):
    app.select_option("Sample", "Moons (generated)")
    app.set_k(12)
    second_app = AppPage(app.page.context.new_page(), server.url)
    expect(second_app.verdict).to_have_text("Action, 2 of 3 votes")
    second_app.page.goto(copy_link(app))
    second_app.wait_until_idle()
    assert read_visible_state(second_app) == read_visible_state(app)

    app.edit_cell(0, 2, "mine")
    app.wait_until_idle()
    with app.open_menu("Share"):
        expect(app.page.get_by_role("button", name="Copy link")).to_have_count(0)
        app.toggle_checkbox("Put my rows in the link")
        link = app.page.get_by_label("Link to this scene").input_value()
    assert link.startswith(f"{server.url.rstrip('/')}/#v3.")
    second_app.page.goto(link)
    second_app.wait_until_idle()
    assert second_app.download_file("Download") == app.download_file("Download")

    second_app.page.goto(link[:-40])
    expect(second_app.alert).to_contain_text("This link is damaged")
    assert read_visible_state(second_app) == read_visible_state(app)


def test_share_lists_the_columns_of_the_link_and_a_saved_project_reopens(app):
    app.upload_file(build_marks_csv(), "marks.csv")
    app.set_k(7)
    with app.open_menu("Share"):
        expect(app.page.get_by_text("can read 39 rows of “name”, “written”")).to_be_visible()
        app.toggle_checkbox("Name the rows in the link")
        expect(app.page.get_by_text("Not in the link: “name”, “email”")).to_be_visible()
        app.toggle_checkbox("Put my rows in the link")
        link = app.page.get_by_label("Link to this scene").input_value()
        svg = app.download_file("Picture (SVG)")
    assert decode_link(link.split("#")[1]).table.names == ("written", "oral", "absences", "result")
    assert b"Pupil" in svg and b"school.example" not in svg and b"confidential" not in svg

    expected_state, project = read_visible_state(app), app.download_file("Save project")
    app.select_option("Sample", "Iris")
    app.upload_file(project, "marks.knnviz")
    assert read_visible_state(app) == expected_state


def test_exports_match_the_scene(app, open_app, tmp_path):
    app.edit_cell(0, 0, "</script><!-- <b>")
    app.set_k(7)
    svg = ElementTree.fromstring(download_export(app, "Picture (SVG)"))
    classes = [node.get("class") for node in svg.iter()]
    counts = [classes.count(name) for name in ("kv-voter", "kv-circle", "kv-star", "point")]
    assert counts == [7, 1, 1, 41]
    assert "k = 7: Romance, 4 of 7 votes" in "".join(svg.itertext())
    image = Image.open(io.BytesIO(download_export(app, "Picture (PNG)"))).convert("RGB")
    colours = {rgb for _, rgb in image.getcolors(10**6)}
    assert {(0x12, 0xA1, 0x50), (0x1F, 0x7F, 0xC4), (0xE0, 0x6A, 0x10)} <= colours
    assert b"KNeighborsClassifier(n_neighbors=7" in download_export(app, "scikit-learn script")

    (tmp_path / "page.html").write_bytes(download_export(app, "Offline page (HTML)"))
    offline = open_app((tmp_path / "page.html").as_uri(), offline=True)
    assert read_visible_state(offline) == read_visible_state(app)
    app.set_k(20)
    offline.set_k(20)
    assert read_visible_state(offline) == read_visible_state(app)
    expect(offline.page.locator(".kv-regions")).to_have_attribute("data-k", "20")
    expect(offline.page.locator(".kv-ranking")).to_contain_text("k = 20")
    expect(offline.page.get_by_label("The working")).to_contain_text("cut at k = 20")
    expect(offline.page.get_by_role("textbox")).to_have_accessible_name("Number of neighbours")


def test_export_during_playback_uses_the_displayed_k_and_the_map_names_its_query(app):
    app.select_option("Sample", "Wine")
    app.reveal_plot_tools()
    app.page.get_by_role("button", name="Play: sweep k").click()
    expect(app.verdict).not_to_have_attribute("data-k", "5")
    with app.open_menu("Share"):
        k = int(app.slider.input_value())
        link = app.page.get_by_label("Link to this scene").input_value()
        assert decode_link(link.split("#")[1]).k == k
        assert f"n_neighbors={k},".encode() in app.download_file("scikit-learn script")
        svg_text = " ".join(ElementTree.fromstring(app.download_file("Picture (SVG)")).itertext())
    assert 5 < k < 50 and f"k = {k}:" in svg_text
    assert f"The query has alcohol = {app.read_query()[0]}," in svg_text
    assert "On this map" in svg_text


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_layout_fits_a_laptop_and_has_no_serious_accessibility_violations(open_app, scheme):
    app = open_app(color_scheme=scheme)
    for element in (app.slider, app.verdict, app.page.locator(".kv-plot"), app.get_cell(0, 0)):
        expect(element).to_be_in_viewport(ratio=1)
    editor_box = app.page.locator(".kv-editor").bounding_box()
    app.set_k(4)
    assert app.page.locator(".kv-editor").bounding_box() == editor_box
    app.open_lesson("3. Ties")
    expect(app.page.locator(".kv-plot")).to_be_in_viewport(ratio=1)
    app.page.get_by_role("tab", name="Working").click()
    assert find_serious_violations(app.page, ".kv, .kv-message, .kv-sections") == []
    expect(app.verdict).to_have_role("status")


@pytest.mark.app_only
def test_every_selector_for_streamlit_markup_matches_an_element(app):
    stylesheet = (PROJECT_ROOT / "knnviz/ui/streamlit.css").read_text(encoding="utf-8")
    selectors = re.findall(r"^(\[data.*?\]) \{", stylesheet, re.MULTILINE)
    assert len(selectors) > 3
    with app.open_menu("Settings"):
        expect(app.page.get_by_role("button", name="Main menu")).to_be_in_viewport()
        unmatched = [selector for selector in selectors if not app.page.locator(selector).count()]
    # The status widget exists only while disconnected or running; test_spreadsheet.py checks it.
    assert unmatched == ['[data-testid="stStatusWidget"]']


def test_share_fits_a_laptop_after_an_upload(app):
    app.upload_file(build_marks_csv())
    with app.open_menu("Share"):
        app.toggle_checkbox("Put my rows in the link")
        last_button = app.page.get_by_role("button", name="scikit-learn script")
        expect(last_button).to_be_in_viewport(ratio=1)


def test_phone_layout_supports_touch_input(open_app):
    app = open_app(**PHONE_OPTIONS)
    for element in (app.slider, app.page.locator(".kv-plot"), app.verdict):
        expect(element).to_be_in_viewport(ratio=1)
    app.page.touchscreen.tap(*app.to_pixels(90, 95))
    app.wait_until_idle()
    assert [float(value) for value in app.read_query()] == pytest.approx([90, 95], abs=1)
    cdp_session = app.page.context.new_cdp_session(app.page)
    path = [app.to_pixels(90 - step * 7, 95 - step * 9) for step in range(11)]
    events = [("Start", path[:1]), *(("Move", [point]) for point in path), ("End", [])]
    for phase, points in events:
        event = {"type": f"touch{phase}", "touchPoints": [{"x": x, "y": y} for x, y in points]}
        cdp_session.send("Input.dispatchTouchEvent", event)
    app.wait_until_idle()
    assert [float(value) for value in app.read_query()] == pytest.approx([20, 5], abs=1)
    app.page.touchscreen.tap(*app.to_pixels(62, 42))
    expect(app.page.locator(".kv-tooltip")).to_contain_text("Honeymoon Heist")
    app.slider.tap()
    expect(app.verdict).to_have_attribute("data-k", "21")
    app.open_lesson("4. One column drowns another")
    expect(app.verdict).to_be_in_viewport(ratio=1)
