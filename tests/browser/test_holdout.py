"""The test rows in the plot."""

from playwright.sync_api import expect


def test_test_rows_follow_the_slider_and_can_be_queried_and_exported(app):
    page, summary = app.page, app.page.locator(".kv-error-summary")
    app.upload_file("x,y,class\n0,0,a\n1,0,a\n0,1,a\n9,9,b\n8,8,b\n7,9,b\n1,2,b\n7,7,b\n")
    with app.open_menu("Settings"):
        app.select_option("Hold out", "The last rows")
        app.toggle_checkbox("Show the test rows in the plot")
    expect(page.locator(".kv-holdout g path")).to_have_count(2)
    expect(summary).to_have_text("1 of 2 test rows misclassified")
    expect(app.caption).to_contain_text("Only the 6 training rows vote")

    page.mouse.move(*app.to_pixels(1, 2))
    expect(page.locator(".kv-tooltip")).to_contain_text("test row, at k = 3 predicted as a")
    page.mouse.click(*app.to_pixels(1, 2))
    expect(page.get_by_text("The query is row 7, a test row")).to_be_visible()
    expect(app.verdict).to_have_attribute("data-prediction", "a")
    app.set_k(1)
    expect(page.locator(".kv-mistakes")).to_have_attribute("data-rows", "1")

    with app.open_menu("Share"):
        svg = app.download_file("Picture (SVG)").decode()
    assert "1 of 2 test rows misclassified" in svg
    assert "kv-holdout" in svg
    app.click_button("Train on all rows")
    expect(page.locator(".kv-holdout g path")).to_have_count(0)
