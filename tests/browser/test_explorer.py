"""The explorer: the k slider, the query star, the neighbourhood circle and the regions."""

import numpy as np
import pytest
from playwright.sync_api import expect

import knnviz
from knnviz.figures.palette import build_class_palette
from knnviz.paths import DATA_DIRECTORY


def fit_sample(name, features, label, **hyperparameters):
    frame = knnviz.read_table(DATA_DIRECTORY / f"{name}.csv")
    return knnviz.fit(frame[features], frame[label], **hyperparameters)


MOVIES_MODEL = fit_sample("movies", ["kicks", "kisses"], "genre")


def assert_shows_explanation(app, explanation):
    expect(app.verdict).to_have_attribute("data-k", str(explanation.k))
    expect(app.verdict).to_have_attribute("data-prediction", explanation.prediction)
    expected_shares = {neighbour.row + 1: neighbour.share for neighbour in explanation.neighbours}
    assert app.read_vote_shares() == pytest.approx(expected_shares)


def read_circle_offsets(app, centre):
    """Return the circle's vertices as pixel offsets (n, 2) from `centre`, in data coordinates."""
    return np.array(app.read_circle_vertices()) - app.to_pixels(*centre)


def read_region_colour(app, x, y):
    return app.page.eval_on_selector(
        ".kv-regions",
        """(canvas, [x, y]) => {
            const box = canvas.getBoundingClientRect();
            const fractions = [(x - box.left) / box.width, (y - box.top) / box.height];
            const position = fractions.map((fraction) => fraction * canvas.width);
            const pixel = canvas.getContext("2d").getImageData(...position, 1, 1);
            return [...pixel.data].slice(0, 3);
        }""",
        app.to_pixels(x, y),
    )


def test_slider_drag_redraws_the_plot_without_server_requests(app):
    expect(app.verdict).to_have_text("Action, 2 of 3 votes")
    expect(app.page.locator(".kv-regions")).to_have_attribute("data-k", "3")
    app.page.evaluate(
        """async () => {
            const { connection } = (await knnviz).client;
            const sendMessage = connection.sendMessage.bind(connection);
            window.sentCount = 0;
            connection.sendMessage = (message, blob) => {
              window.sentCount += message.type !== "ping";
              return sendMessage(message, blob);
            };
        }"""
    )
    colours = {
        style.name: list(bytes.fromhex(style.colour[1:]))
        for style in build_class_palette(["Action", "Romance"], [], "genre").styles
    }
    track, visited_k_values = app.slider.bounding_box(), set()
    app.page.mouse.move(track["x"] + 12, track["y"] + 14)
    app.page.mouse.down()
    for offset_x in np.linspace(12, track["width"] - 12, 14):
        app.page.mouse.move(track["x"] + offset_x, track["y"] + 14)
        explanation = MOVIES_MODEL.explain([50, 47], int(app.slider.input_value()))
        assert_shows_explanation(app, explanation)
        radius = app.to_pixels(50 + explanation.radius, 47)[0] - app.to_pixels(50, 47)[0]
        assert np.hypot(*read_circle_offsets(app, (50, 47)).T) == pytest.approx(radius, abs=0.5)
        expect(app.page.locator(".kv-regions")).to_have_attribute("data-k", str(explanation.k))
        corner_prediction = MOVIES_MODEL.explain([10, 90], explanation.k).prediction
        assert read_region_colour(app, 10, 90) == pytest.approx(colours[corner_prediction], abs=6)
        visited_k_values.add(explanation.k)
    assert (len(visited_k_values), app.page.evaluate("window.sentCount")) == (14, 0)


def test_keyboard_play_button_and_number_input_update_the_explorer(app):
    app.slider.press("ArrowRight")
    expect(app.notes).to_contain_text("Romance wins because it has the nearest voter")
    app.page.get_by_role("button", name="Play: sweep k").click(delay=80)
    app.page.wait_for_function("() => document.querySelector('.kv-verdict').dataset.k > 6")
    app.click_button("Pause")
    assert_shows_explanation(app, MOVIES_MODEL.explain([50, 47], int(app.slider.input_value())))
    app.page.get_by_label("Number of neighbours").fill("12")
    app.page.keyboard.press("Enter")
    expect(app.verdict).to_have_attribute("data-k", "12")
    expect(app.page.get_by_test_id("score")).to_have_text(
        f"accuracy {MOVIES_MODEL.accuracy_by_k()[11]:.0%}"
    )
    app.page.locator(".kv-plot").press("Shift+ArrowUp")
    app.wait_until_idle()
    assert app.read_query() == ["50", "57"]


def test_opening_a_lesson_during_playback_uses_the_lesson_k(app):
    app.slider.focus()
    app.page.get_by_role("button", name="Play: sweep k").click()
    app.open_lesson("1. The vote")
    expect(app.verdict).to_have_attribute("data-k", "3")
    app.click_button("Next")
    app.click_button("Reveal")
    expect(app.verdict).to_have_text("Romance, 1 of 1 vote")
    app.click_button("Close")
    expect(app.page.locator(".kv-question-banner")).to_be_hidden()


def test_query_is_set_by_dragging_clicking_and_typing(app):
    app.page.mouse.move(*app.to_pixels(50, 47))
    app.page.mouse.down()
    app.page.mouse.move(*app.to_pixels(17.2, 79.8), steps=12)
    expect(app.verdict).to_have_text("Romance, 3 of 3 votes")
    app.page.mouse.up()
    app.wait_until_idle()
    assert app.read_query() == ["17", "80"]
    expect(app.page.locator(".kv-ranking tbody tr:not(.kv-separator)")).to_have_count(41)
    assert_shows_explanation(app, MOVIES_MODEL.explain([17, 80], 3))
    app.page.mouse.click(*app.to_pixels(80, 90))
    app.wait_until_idle()
    assert_shows_explanation(app, MOVIES_MODEL.explain([80, 90], 3))
    app.type_query(kicks="18,35")
    assert app.read_query() == ["18", "35"]
    app.type_query(kicks="70.5", kisses="0,07")
    star_box = app.page.locator(".kv-handle").bounding_box()
    assert [star_box["x"] + 22, star_box["y"] + 22] == pytest.approx(
        app.to_pixels(70.5, 0.07), abs=1
    )
    app.type_query(kicks="many")
    expect(app.page.locator(".kv-invalid")).to_contain_text("needs a number for “kicks”")
    assert_shows_explanation(app, MOVIES_MODEL.explain([70.5, 0.07], 3))


def test_query_whose_distance_overflows_can_be_corrected(app):
    app.upload_file("x,y,kind\n1e-10,5,a\n2e-10,1,b\n4e-10,9,a\n3e-10,2,b\n")
    app.choose_setting("Scaling", "Standard")
    app.type_query(x="1e150")
    expect(app.page.locator(".kv-invalid")).to_contain_text("too far from the rows")
    app.type_query(x="2e-10", y=1)
    expect(app.verdict).to_have_text("b, 2 of 3 votes")


def test_circle_geometry_is_exact_for_every_viewport_size_and_metric(app):
    app.page.set_viewport_size({"width": 1900, "height": 600})
    expect(app.caption).to_contain_text("the circle is drawn stretched")
    for width, height in [(900, 1000), (1366, 768)]:
        app.page.set_viewport_size({"width": width, "height": height})
        app.wait_until_idle()
        assert np.ptp(np.hypot(*read_circle_offsets(app, (50, 47)).T)) < 0.5
        expect(app.caption).not_to_contain_text("stretched")
    for metric, norm_order in [("Manhattan", 1), ("Chebyshev", np.inf)]:
        app.choose_setting("Metric", metric)
        assert np.ptp(np.linalg.norm(read_circle_offsets(app, (50, 47)), norm_order, axis=1)) < 0.5
        model = fit_sample("movies", ["kicks", "kisses"], "genre", metric=metric.lower())
        assert_shows_explanation(app, model.explain([50, 47], 3))


def test_scaled_model_reports_and_switches_to_the_unscaled_prediction(app):
    app.select_option("Sample", "Customers (invented)")
    app.type_query(age=24, income=60500)
    app.set_k(5)
    scaled_model = fit_sample("customers", ["age", "income"], "chose", scaling="minmax")
    explanation = scaled_model.explain([24, 60500], 5)
    assert_shows_explanation(app, explanation)
    radii = np.hypot(*read_circle_offsets(app, (24, 60500)).T)
    farthest_offset = np.subtract(
        app.to_pixels(*scaled_model.fitted.points[explanation.neighbours[-1].row]),
        app.to_pixels(24, 60500),
    )
    assert radii == pytest.approx(np.hypot(*farthest_offset), abs=0.5)
    expect(app.notes).to_contain_text("In raw units: savings plan")
    app.click_button("Switch to raw units")
    expect(app.verdict).to_have_attribute("data-prediction", "savings plan")
    expect(app.caption).to_contain_text("the circle is drawn stretched")


def test_tied_rows_share_a_vote_and_duplicate_points_show_a_count(app):
    app.select_option("Sample", "Letters")
    expect(app.verdict).to_have_text("B, 2 of 3 votes")
    assert app.read_vote_shares() == {1: 0.5, 3: 1, 4: 1}
    expect(app.page.locator(".kv-plot")).to_contain_text("×2")
    expect(app.notes).to_have_text("2 rows are equally far, so they share the last vote: ½ each.")


def test_zoom_persists_across_updates_and_regions_match_the_viewport(app):
    initial_ranges = app.read_axis_ranges()
    app.click_button("Zoom to voters")
    zoomed_ranges = app.read_axis_ranges()
    assert zoomed_ranges[1] - zoomed_ranges[0] < (initial_ranges[1] - initial_ranges[0]) / 2
    app.set_k(9)
    app.page.mouse.click(*app.to_pixels(48, 50))
    app.wait_until_idle()
    assert (app.read_axis_ranges(), app.read_query()) == (zoomed_ranges, ["48", "50"])
    regions_box, plot_box = (
        app.page.locator(selector).bounding_box() for selector in (".kv-regions", ".kv-background")
    )
    assert regions_box == pytest.approx(plot_box, abs=0.5)
    app.click_button("Show all")
    assert app.read_axis_ranges() == pytest.approx(initial_ranges)


def test_hovering_a_neighbour_shows_a_tooltip_and_clicking_queries_its_row(app):
    app.page.mouse.move(*app.to_pixels(62, 42))
    expect(app.page.locator(".kv-tooltip")).to_have_text(
        "Honeymoon HeistActionkicks 62, kisses 42distance 13"
    )
    assert app.page.locator(".kv-overlay text:visible").all_text_contents() == ["12", "5", "13"]
    app.page.mouse.click(*app.to_pixels(62, 42))
    app.wait_until_idle()
    expect(app.page.locator(".kv-query-note")).to_contain_text("left out of its own vote")
    predictions = MOVIES_MODEL.fitted.explain_by_k(np.array([62.0, 42]), 3, excluded_row=30)
    assert_shows_explanation(app, predictions.explain(3))
    app.page.mouse.down()
    app.page.mouse.move(*app.to_pixels(20, 80), steps=8)
    expect(app.verdict).to_have_text("Romance, 3 of 3 votes")
    expect(app.page.locator(".kv-regions:not(.kv-outdated)")).to_be_visible()
    expect(app.page.locator(".kv-query-note")).to_have_text("")


def test_high_dimensional_table_opens_in_the_map_view_centred_on_the_query(app):
    app.select_option("Sample", "Wine")
    frame = knnviz.read_table(DATA_DIRECTORY / "wine.csv")
    model = knnviz.fit(frame.drop(columns="cultivar"), frame["cultivar"], scaling="auto")
    app.set_k(11)
    explanation = model.explain([float(value) for value in app.read_query()], 11)
    assert_shows_explanation(app, explanation)
    radius = app.to_pixels(explanation.radius, 0)[0] - app.to_pixels(0, 0)[0]
    assert np.hypot(*read_circle_offsets(app, (0, 0)).T) == pytest.approx(radius, abs=0.5)
    assert radius > 50
    app.click_button("Show a slice")
    assert_shows_explanation(app, explanation)
    app.click_button("Only these two columns")
    assert len(app.read_query()) == 2


@pytest.mark.app_only
def test_two_plotted_columns_are_compared_with_all_columns(app):
    app.select_option("Sample", "Wine")
    app.click_button("Show a slice")
    app.click_button("Only these two columns")
    app.toggle_expander("Choose k")
    app.page.get_by_role("tab", name="Compare").click()
    app.toggle_checkbox("Compare the two plotted columns with all columns")
    expect(app.page.get_by_text("Leave-one-out at")).to_contain_text("with all 13")


def test_slice_view_matches_the_model_after_a_query_drag(app):
    app.select_option("Sample", "Iris")
    frame = knnviz.read_table(DATA_DIRECTORY / "iris.csv")
    model = knnviz.fit(frame.drop(columns="species"), frame["species"])
    app.drag_mouse(app.to_pixels(*map(float, app.read_query()[2:])), app.to_pixels(4.6, 1.4))
    query = np.array(app.read_query(), dtype=float)
    explanation = model.explain(query, 5)
    assert_shows_explanation(app, explanation)
    opacities = app.page.eval_on_selector_all(
        ".kv-plotly .point", "(points) => points.map(({ style }) => Number(style.opacity))"
    )
    assert min(opacities) < 0.3 < max(opacities) < 1
    # A voter and a non-voter share this position.
    app.type_query(**{"petal length (cm)": 4.9, "petal width (cm)": 1.5})
    voter_positions = {
        tuple(model.fitted.points[neighbour.row, 2:])
        for neighbour in model.explain(np.array(app.read_query(), dtype=float), 5).neighbours
    }
    drawn_positions = app.page.eval_on_selector_all(
        ".kv-neighbour",
        "(markers) => markers.map((m) => m.getAttribute('transform').split(' ')[0])",
    )
    assert len(set(drawn_positions)) == len(voter_positions)


def test_rows_fill_both_axes_and_the_legend_is_above_them_at_every_size(app):
    row_spans = np.ptp(MOVIES_MODEL.fitted.points, axis=0)
    for width, height in [(1024, 768), (390, 844), (844, 390)]:
        app.page.set_viewport_size({"width": width, "height": height})
        app.wait_until_idle()
        assert min(row_spans / np.diff(app.read_axis_ranges())[::2]) >= 0.7
        label_box = app.page.locator(".kv-legend text").last.bounding_box()
        area_box = app.page.locator(".kv-background").bounding_box()
        assert label_box["y"] + label_box["height"] <= area_box["y"]
        assert area_box["height"] > 180


def test_axes_refit_when_an_edit_shrinks_one_column(app):
    app.upload_file("x,y,kind\n100,1,a\n20,9,b\n40,4,a\n10,6,b\n")
    app.type_query(x=30, y=5)
    app.edit_cell(0, 0, "50")
    app.wait_until_idle()
    x_min, x_max = app.read_axis_ranges()[:2]
    assert 0.7 <= 40 / (x_max - x_min) < 1


def test_tools_are_hidden_until_the_explorer_has_the_pointer_or_the_focus(app):
    buttons = app.page.locator(".kv-play, .kv-zoom")
    app.page.mouse.move(0, 0)
    expect(buttons.filter(visible=True)).to_have_count(0)
    app.slider.focus()
    expect(buttons.filter(visible=True)).to_have_count(2)


def test_ranking_follows_the_slider_and_shares_hover_with_the_plot(app):
    app.set_k(2)
    rows = app.page.locator(".kv-ranking tbody tr")
    expect(rows.nth(1)).to_have_text("2Honeymoon Heist13Action1")
    expect(rows.nth(2)).to_have_text("k = 2 · radius 13")
    rows.nth(1).hover()
    expect(app.page.locator(".kv-tooltip")).to_contain_text("Honeymoon Heist")
    app.page.mouse.move(*app.to_pixels(56, 55))
    expect(app.page.locator(".kv-highlighted")).to_contain_text("Love at Third Punch")


def test_manhattan_hides_the_diagonal_and_cosine_draws_a_wedge(app):
    app.choose_setting("Metric", "Manhattan")
    app.page.mouse.move(*app.to_pixels(62, 42))
    expect(app.page.locator(".kv-overlay text:visible")).to_have_text(["12", "5"])
    app.choose_setting("Metric", "Cosine")
    assert app.read_circle_vertices()[0] == pytest.approx(app.to_pixels(0, 0), abs=0.5)


def test_working_tab_updates_during_playback(app):
    app.page.get_by_role("tab", name="Working").click()
    app.slider.focus()
    app.page.get_by_role("button", name="Play: sweep k").click()
    app.page.wait_for_function(
        """() => { const { k } = document.querySelector(".kv-verdict").dataset;
        const working = document.querySelector(".kv-tabs .kv-sections[aria-busy=false]");
        return k > 5 && working?.textContent.includes(`cut at k = ${k},`); }"""
    )
    app.select_option("Sample", "Iris")
    app.slider.focus()
    expect(app.page.get_by_role("button", name="Play: sweep k")).to_be_visible()
    expect(app.verdict).to_have_attribute("data-k", "5")


def test_single_feature_regression_draws_a_step_function(app):
    app.paste_text("area price\n50 120\n60 150\n70 210\n80 190\n90 300\n62 ?\n")
    expect(app.page.locator(".kv-mean-formula")).to_have_text(
        "(150 + 210 + 120) ÷ 3 = 480 ÷ 3 = 160"
    )
    step_path = app.page.locator(".kv-regression-line").get_attribute("d")
    app.set_k(5)
    expect(app.page.locator(".kv-regression-line")).not_to_have_attribute("d", step_path)
    star_box = app.page.locator(".kv-handle").bounding_box()
    assert [star_box["x"] + 22, star_box["y"] + 22] == pytest.approx(app.to_pixels(62, 194), abs=1)


def test_regression_shows_a_numeric_prediction(app):
    app.upload_file("area,age,price\n50,30,120\n60,20,150\n70,10,210\n80,40,190\n90,5,300\n")
    app.type_query(area=62, age=18)
    expect(app.verdict).to_have_text("160, the mean of 3 neighbours")
    assert app.read_vote_shares() == {1: 1, 2: 1, 3: 1}
    app.set_k(2)
    expect(app.verdict).to_have_attribute("data-prediction", "180")


def test_tie_policy_setting_changes_the_vote(app):
    app.select_option("Sample", "Letters")
    app.choose_setting("Ties", "As by hand")
    assert app.read_vote_shares() == {1: 1, 3: 1, 4: 1}
    app.choose_setting("Ties", "As in Weka, and nearly as in R")
    expect(app.verdict).to_have_text("Tie: A, 2 of 4 votes")


def test_misclassified_rows_are_ringed_at_each_k(app):
    with app.open_menu("Settings"):
        app.toggle_checkbox("Ring misclassified rows")
    accuracy = MOVIES_MODEL.accuracy_by_k(50)
    misclassified_count = str(round(41 * (1 - accuracy[2])))
    expect(app.page.locator(".kv-mistakes")).to_have_attribute("data-rows", misclassified_count)
    app.set_k(41)
    expect(app.page.locator(".kv-mistakes")).to_have_count(0)


@pytest.mark.app_only
def test_choose_k_panel_applies_the_recommended_k_and_evaluates_a_test_file(app):
    app.set_k(41)
    app.toggle_expander("Choose k")
    button_name = app.page.get_by_role("button", name="Use k =").inner_text().strip()
    expect(app.page.get_by_text("Recommended:")).to_contain_text("on 31 training rows")
    app.click_button(button_name)
    expect(app.verdict).to_have_attribute("data-k", button_name.removeprefix("Use k = "))
    results = app.page.get_by_role("region", name="Test results")
    expect(results).to_contain_text("in 10 rows")
    app.upload_file("kicks,kisses,genre\n1,99,Action\n99,1,Action\n", input_index=1)
    expect(results).to_contain_text("1 error in 2 rows")
