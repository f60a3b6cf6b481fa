"""Model search, inspection of test results, and handwritten queries."""

import io

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from support.digit_strokes import DIGIT_STROKES


def draw_strokes(app, strokes):
    box, mouse = app.page.locator(".kv-pad-surface").bounding_box(), app.page.mouse
    for stroke in strokes:
        first_point, *other_points = np.array(stroke) * box["width"] / 100 + [box["x"], box["y"]]
        mouse.move(*first_point)
        mouse.down()
        for point in other_points:
            mouse.move(*point)
        mouse.up()
    app.wait_until_idle()


@pytest.mark.app_only
def test_best_model_can_be_searched_applied_and_undone(app):
    points = np.random.default_rng(0).normal(size=(300, 12)).round(2)
    labels = np.where(points[:, 3] * points[:, 8] > 0, "yes", "no")
    app.upload_file(pd.DataFrame(points).add_prefix("f").assign(label=labels).to_csv(index=False))
    initial_caption = app.caption.inner_text()
    app.toggle_expander("Best model")
    app.page.get_by_role("button", name="Find the best model").click()
    app.set_k(7)
    expect(app.page.get_by_role("region", name="Best model")).to_contain_text("on f3 and f8.")
    app.click_button("Use this model")
    expect(app.caption).to_contain_text("f3 and f8")
    expect(app.page.get_by_role("button", name="Use this model")).to_be_disabled()
    app.click_button("Undo")
    expect(app.caption).to_have_text(initial_caption)
    expect(app.verdict).to_have_attribute("data-k", "7")


@pytest.mark.app_only
def test_confusion_matrix_cell_lists_its_rows_and_a_click_queries_one(app):
    app.select_option("Sample", "Iris")
    app.toggle_expander("Choose k")
    app.select_option("Test on", "Every row, one at a time")
    app.click_button("3 of versicolor, predicted as virginica")
    tested_rows = pd.read_csv(io.BytesIO(app.download_file("Download the tested rows")))
    row_numbers = tested_rows.query("species == 'versicolor' and prediction == 'virginica'")["row"]
    row_buttons = app.page.locator(".kv-test-rows button")
    expect(row_buttons).to_have_text([f"row {number}" for number in row_numbers])
    row_buttons.first.click()
    expect(app.page.locator(".kv-query-note")).to_contain_text(
        f"row {row_numbers.iloc[0]}, left out"
    )
    expect(app.verdict).to_have_attribute("data-prediction", "virginica")
    assert len(tested_rows) == 150


def test_drawn_digit_is_classified(app):
    app.select_option("Sample", "Handwritten digits")
    expect(app.page.locator(".kv-fields input")).to_have_count(0)
    for digit in "34":
        app.click_button("Clear")
        draw_strokes(app, DIGIT_STROKES[digit])
        expect(app.verdict).to_have_attribute("data-prediction", digit)
    expect(app.page.locator(".kv-overlay image").nth(1)).to_be_visible()
    expect(app.page.locator(".kv-ranking img").first).to_be_visible()


@pytest.mark.app_only
def test_gallery_image_replaces_the_drawn_query(app):
    app.select_option("Sample", "Handwritten digits")
    draw_strokes(app, DIGIT_STROKES["4"])
    app.toggle_expander("Choose k")
    app.page.locator(".kv-gallery button").first.click()
    expect(app.page.locator(".kv-query-note")).to_contain_text("The query is row")
    expect(app.page.locator(".kv-pad-surface path")).to_have_attribute("d", "")
