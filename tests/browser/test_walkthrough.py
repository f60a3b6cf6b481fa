"""The Step by step tab."""

from playwright.sync_api import expect

from knnviz.scene.catalogue import LESSONS
from support.accessibility import find_serious_violations

# Each part of the result, and the index of the first stage that shows it.
FIRST_STAGE_BY_SELECTOR = {
    ".kv-circle": 2,
    ".kv-stage-separator": 2,
    ".kv-bars b": 3,
    ".kv-verdict span": 4,
    ".kv-ribbon": 4,
    ".kv-regions": 4,
}


def open_walkthrough(app):
    app.page.get_by_role("tab", name="Step by step").click()
    app.wait_until_idle()
    return app.page.get_by_role("region", name="Step by step")


def test_each_stage_reveals_only_its_own_result(app):
    page = app.page
    page.emulate_media(reduced_motion="reduce")
    panel = open_walkthrough(app)
    expect(panel.locator(".kv-listing")).to_be_in_viewport(ratio=1)
    next_button = panel.locator(".kv-stage-next")
    next_button.focus()
    for stage, title in enumerate(["Measure", "Sort", "Take k", "Count", "Choose"]):
        if stage:
            page.keyboard.press("Enter")
        expect(panel.locator("[aria-current=step]")).to_have_text(title)
        expect(panel.locator(".kv-current-line").first).to_contain_text(title.lower())
        expect(next_button).to_be_focused()
        for selector, first_stage in FIRST_STAGE_BY_SELECTOR.items():
            expect(page.locator(selector).first).to_be_visible(visible=stage >= first_stage)
        assert panel.evaluate("(node) => node.getAnimations({ subtree: true }).length") == 0
    page.emulate_media(reduced_motion="null")

    app.set_k(7)
    expect(panel.locator(".kv-stage-separator")).to_contain_text("k = 7")
    assert find_serious_violations(page, ".kv-walkthrough") == []
    panel.get_by_role("button", name="Measure").click()
    page.get_by_role("tab", name="Table").click()
    for selector in ".kv-circle", ".kv-verdict span", ".kv-ranking":
        expect(page.locator(selector).first).to_be_visible()


def test_hidden_answer_has_no_walkthrough(app):
    app.open_lesson(LESSONS["vote"].title)
    panel = open_walkthrough(app)
    expect(panel).to_contain_text("The steps appear with the answer.")
    expect(app.page.locator(".kv-stage-content:visible, .kv-stage-layer:visible")).to_have_count(0)
    app.click_button("Reveal")
    open_walkthrough(app)
    expect(panel.locator("[aria-current=step]")).to_have_text("Measure")
