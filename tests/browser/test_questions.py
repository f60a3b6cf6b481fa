"""Question mode, which hides the answer: in the page, links, offline pages and handouts."""

import base64
import re
from xml.etree import ElementTree

from playwright.sync_api import expect

from support.accessibility import find_serious_violations
from support.browser import INJECTED_IMAGE_URL, PHONE_OPTIONS

QUESTION_TEXT = f"Which <b>genre</b>, and ![why]({INJECTED_IMAGE_URL})?"
ANSWER_SELECTOR = ".kv-voter, .kv-circle, .kv-mistakes, .kv-ribbon span, .kv-bar, .kv-separator"


def assert_answer_is_hidden(app):
    expect(app.verdict).to_have_text("What do you predict?")
    assert app.verdict.get_attribute("data-prediction") is None
    expect(app.page.locator(ANSWER_SELECTOR).locator("visible=true")).to_have_count(0)
    expect(app.page.locator(".kv-regions")).to_be_hidden()
    expect(app.page.get_by_test_id("score")).to_be_empty()


def list_svg_classes(handout):
    svg = base64.b64decode(re.search(r"svg\+xml;base64,([^\"]*)", handout)[1])
    return [node.get("class") for node in ElementTree.fromstring(svg).iter()]


def test_shared_question_is_answered_on_a_phone_from_a_link_and_offline(app, open_app, tmp_path):
    app.set_k(5)
    with app.open_menu("Share"):
        app.page.get_by_label("Ask it as a question").fill(QUESTION_TEXT)
        app.wait_until_idle()
        link = app.page.get_by_label("Link to this scene").input_value()
        (tmp_path / "page.html").write_bytes(app.download_file("Offline page (HTML)"))
    expect(app.verdict).to_have_text("Romance, 3 of 5 votes")
    app.click_button("Hide the answer")
    assert_answer_is_hidden(app)
    app.page.reload()
    assert_answer_is_hidden(app)

    for url in (link, (tmp_path / "page.html").as_uri()):
        student = open_app(url, **PHONE_OPTIONS)
        banner = student.page.get_by_role("region", name="Question")
        expect(banner).to_have_text(QUESTION_TEXT, use_inner_text=True)
        for element in (student.page.locator(".kv-plot"), student.page.locator(".kv-primary")):
            expect(element).to_be_in_viewport(ratio=1)
        for point in [(90, 95), (62, 42), (62, 42)]:
            student.page.touchscreen.tap(*student.to_pixels(*point))
        expect(student.page.locator(".kv-tooltip")).to_contain_text("Honeymoon Heist")
        expect(student.page.locator(".kv-tooltip")).not_to_contain_text("distance")
        assert_answer_is_hidden(student)
        assert student.read_query() == ["50", "47"]
        student.page.get_by_role("radio", name="Action").tap()
        student.click_button("Reveal")
        outcome = "You said Action. At k = 5 the answer is Romance."
        expect(student.page.locator(".kv-feedback")).to_have_text(outcome)
        expect(student.page.get_by_label("The working")).to_contain_text("Romance, 3 of 5 votes")
        assert len(student.read_vote_shares()) == 5
        student.set_k(3)
        expect(student.page.locator(".kv-feedback")).to_be_hidden()
        expect(banner).to_contain_text("Asked about an earlier scene", use_inner_text=True)
        student.click_button("Restore it")
        expect(student.page.locator(".kv-feedback")).to_be_visible()


def test_lesson_hides_the_answer_including_the_regression_star_position(app):
    app.page.get_by_role("tab", name="Working").click()
    app.open_lesson("7. Predicting a number")
    assert_answer_is_hidden(app)
    assert "670" not in app.page.locator("body").inner_text()
    star_box = app.page.locator(".kv-star").bounding_box()
    assert star_box["y"] > app.to_pixels(60, 450)[1]
    assert find_serious_violations(app.page, ".kv") == []
    app.page.keyboard.type("670,0")
    app.page.keyboard.press("Enter")
    expect(app.page.locator(".kv-feedback")).to_contain_text("Right.")

    banner, slider_box = app.page.locator(".kv-question-text"), app.slider.bounding_box()
    expect(banner).to_be_focused()
    # The session does not receive k while the pointer is down.
    app.slider.hover()
    app.page.mouse.down()
    expect(banner).not_to_contain_text("670", use_inner_text=True)
    expect(app.page.locator(".kv-feedback")).to_be_hidden()
    assert app.slider.bounding_box() == slider_box
    app.page.mouse.up()
    app.type_query(area=300)
    app.click_button("Restore it")
    expect(banner).to_contain_text("670", use_inner_text=True)
    assert app.read_query() == ["60"]

    app.click_button("Next")
    expect(app.page.get_by_role("radio").first).to_be_focused()
    assert_answer_is_hidden(app)
    expect(app.page.locator(".kv-feedback")).to_be_empty()
    app.select_option("Sample", "Six films")
    expect(app.verdict).to_have_text("Romance, 3 of 3 votes")


def test_handouts_are_black_on_white_in_dark_mode(open_app):
    app = open_app(color_scheme="dark")
    app.open_lesson("3. Ties")
    with app.open_menu("Share"):
        worksheet, answer_key = (
            app.download_file(name).decode() for name in ("Worksheet", "Answer key")
        )
    assert_answer_is_hidden(app)
    css_classes = ("point", "kv-star", "kv-circle", "kv-voter")
    counts = [
        [list_svg_classes(handout).count(name) for name in css_classes]
        for handout in (worksheet, answer_key)
    ]
    assert counts == [[0, 1, 0, 0], [4, 1, 1, 2]]
    assert "1 of 2 votes" in answer_key and "1 of 2 votes" not in worksheet
    svg = base64.b64decode(re.search(r"base64,([^\"]*)", answer_key)[1]).decode()
    assert 'fill="#fff"' in svg and 'fill="rgb(0, 0, 0)"' in svg


def test_pad_is_on_the_first_phone_screen_and_clear_removes_the_verdict(open_app):
    app = open_app(**PHONE_OPTIONS)
    app.select_option("Sample", "Handwritten digits")
    pad = app.page.locator(".kv-pad-surface")
    expect(pad).to_be_in_viewport(ratio=1)
    box = pad.bounding_box()
    app.click_button("Clear")
    expect(app.verdict).to_have_text("Draw the query")
    expect(app.page.locator(ANSWER_SELECTOR).locator("visible=true")).to_have_count(0)
    assert pad.bounding_box() == box
    x, y = box["x"] + box["width"] / 2, box["y"]
    app.drag_mouse((x, y + 10), (x, y + box["height"] - 10))
    expect(app.verdict).to_have_attribute("data-prediction", "1")
