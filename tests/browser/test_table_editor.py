"""The table editor and file uploads."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import knnviz
from support.browser import INJECTED_IMAGE_URL, VIEWPORT

PETS_CSV = (
    "name;mass;height;pet\nAda;4,5;25;cat\nBo;9,5;40;dog\nCy;3,5;22;cat\nDi;12;48;dog\nEd;5;30;?\n"
)


def test_consecutive_edits_are_all_applied_and_parsed_as_typed(app):
    app.select_option("Sample", "Six films")
    for row_index, column_index, text in [
        (0, 1, ".07"),
        (1, 1, "7.9"),
        (2, 2, "1,5"),
        (3, 3, "Comedy"),
        (4, 1, "18"),
        (4, 2, "91"),
    ]:
        app.edit_cell(row_index, column_index, text)
    app.wait_until_idle()
    frame = knnviz.read_table(app.download_file("Download"))
    assert frame["kicks"].tolist() == [0.07, 7.9, 1, 101, 18, 98]
    assert frame["kisses"].tolist() == [104, 100, 1.5, 10, 91, 2]
    assert app.read_vote_shares() == {1: 1, 2: 1, 5: 1}
    expect(app.page.locator(".kv-legend")).to_contain_text("Comedy")
    app.page.get_by_role("tab", name="Working").click()
    expect(app.page.get_by_role("region", name="The working")).to_contain_text("(0.07 − 18)")
    app.page.get_by_role("tab", name="Table").click()
    app.wait_until_idle()
    app.edit_cell(5, 0, "Amped III")
    app.wait_until_idle()
    assert app.download_csv_lines()[5:] == [
        "Robo Slayer 3000,18,91,Action",
        "Amped III,98,2,Action",
    ]
    app.click_button("Reset")
    expect(app.verdict).to_have_text("Romance, 3 of 3 votes")
    app.click_button("Undo")
    assert app.download_csv_lines()[6] == "Amped III,98,2,Action"


def test_rapid_key_presses_and_clicks_are_all_applied(app):
    app.select_option("Sample", "Letters")
    app.get_cell(4, 0).click()
    for key in ["5", "Tab", "5", "Tab", "A", "Enter", "6", "Tab", "6", "Tab", "B", "Enter"]:
        app.page.keyboard.press(key)
    assert app.download_csv_lines()[5:] == ["5,5,A", "6,6,B"]
    app.page.get_by_role("button", name="Undo").click(click_count=5)
    assert app.download_csv_lines()[5:] == ["5,,"]


def test_rows_can_be_added_pasted_and_deleted(app):
    app.select_option("Sample", "Four films")
    app.edit_cell(4, 0, "Half typed")
    expect(app.page.locator(".kv-table .kv-note")).to_contain_text("Half typed")
    expect(app.verdict).to_have_text("Action, 2 of 3 votes")
    app.get_cell(4, 1).click()
    app.paste_text("2\t3,1\tRomantic")
    assert app.read_vote_shares() == {1: 1, 2: 1, 5: 1}
    app.set_k(5)
    row_headers = app.page.locator(".kv-editor tbody th")
    for last_index, expected_k in [(2, "2"), (1, None)]:
        row_headers.first.click()
        row_headers.nth(last_index).click(modifiers=["Shift"])
        app.click_button("Delete rows")
        assert app.verdict.get_attribute("data-k") == expected_k
    expect(app.caption).to_contain_text("No row can vote yet")
    app.click_button("Undo")
    expect(app.get_cell(1, 2)).to_have_value("3,1")
    assert app.download_csv_lines()[1:] == ["Film 4,4,2,Romantic", "Half typed,2,3.1,Romantic"]


def test_copy_and_paste_work_without_the_clipboard_api(app):
    # Browsers omit navigator.clipboard on plain HTTP, except on localhost.
    app.page.evaluate("delete Navigator.prototype.clipboard")
    app.select_option("Sample", "Four films")
    app.get_cell(0, 0).click()
    app.get_cell(1, 3).click(modifiers=["Shift"])
    app.page.keyboard.press("Control+C")
    app.get_cell(4, 0).click()
    app.page.keyboard.press("Control+V")
    lines = app.download_csv_lines()
    assert lines[5:] == lines[1:3]


def test_deleting_the_query_row_does_not_query_the_next_row(app):
    app.select_option("Sample", "Letters")
    app.get_cell(4, 0).click()
    app.paste_text("0.5\t0.5\tA\n0.8\t0.2\tB")
    app.page.mouse.click(*app.to_pixels(0.5, 0.5))
    expect(app.page.locator(".kv-query-note")).to_contain_text("row 5")
    app.page.locator(".kv-editor tbody th").nth(4).click()
    app.click_button("Delete rows")
    expect(app.page.locator(".kv-query-note")).to_have_text("")
    assert app.read_query() == ["0.5", "0.5"]


def test_blank_table_accepts_typed_rows(app):
    app.select_option("Sample", "Blank (type your own)")
    for row_index, cells in enumerate(
        [("700", "7", "Bad"), ("3", "4", "Good"), ("1", "4", "Good")]
    ):
        for column_index, text in enumerate(cells, start=1):
            app.edit_cell(row_index, column_index, text)
    app.edit_cell(0, 1, "7")
    app.type_query(x=3, y=7)
    app.set_k(3)
    expect(app.verdict).to_have_text("Good, 2 of 3 votes")
    expect(app.page.locator(".kv-table .kv-note")).to_have_count(0)
    assert app.read_axis_ranges()[1] < 30


def test_plot_tools_and_cell_edits_share_one_undo_history(app):
    app.select_option("Sample", "Six films")
    original_lines = app.download_csv_lines()
    app.edit_cell(0, 0, "Renamed")
    app.wait_until_idle()
    app.select_tool("Add Action")
    app.page.mouse.click(*app.to_pixels(30, 80))
    expect(app.verdict).to_have_text("Romance, 2 of 3 votes")
    app.select_tool("Move a point")
    app.drag_mouse(app.to_pixels(101, 10), app.to_pixels(25, 95))
    expect(app.verdict).to_have_text("Action, 2 of 3 votes")
    app.select_tool("Delete a point")
    app.page.mouse.click(*app.to_pixels(1, 81))
    app.wait_until_idle()
    assert app.download_csv_lines()[1:] == [
        "Renamed,3,104,Romance",
        original_lines[2],
        "Kevin Longblade,25,95,Action",
        *original_lines[5:],
        ",30,80,Action",
    ]
    for _ in range(4):
        app.click_button("Undo")
    assert app.download_csv_lines() == original_lines


def test_uncommitted_cell_edit_is_applied_before_the_next_click(app):
    def type_without_committing(row_index, text):
        app.get_cell(row_index, 0).fill(text)

    type_without_committing(2, "First")
    assert app.download_csv_lines()[3].startswith("First,")
    app.select_tool("Add Action")
    type_without_committing(1, "Second")
    app.page.mouse.click(*app.to_pixels(90, 90))
    app.wait_until_idle()
    lines = app.download_csv_lines()
    assert (lines[2], lines[-1]) == ("Second,2,100,Romance", ",90,90,Action")


def test_uploads_can_be_rejected_corrected_and_undone(app, open_app):
    app.edit_cell(0, 0, "My edit")
    app.wait_until_idle()
    app.upload_file(PETS_CSV, "pets.csv")
    app.click_button("How it was read")
    expect(app.summary.get_by_text("decimal comma")).to_contain_text("5 rows")
    expect(app.caption).to_contain_text("mass and height")
    app.select_option("Ask about a row without a label", "Ed (row 5)")
    assert (app.read_query(), app.read_vote_shares()) == (["5", "30"], {1: 1, 2: 1, 3: 1})
    expect(open_app().caption).to_contain_text("kicks and kisses")

    app.upload_file('x,y,c\n1,2,"a\n3,4,b\n', "broken.csv")
    expect(app.alert).to_contain_text("broken.csv was not opened. Line 2 opens a quote")
    expect(app.caption).to_contain_text("mass and height")
    app.upload_file("산도,당도,등급\n1.5,2,1\n2.5,3,2\n2,2,1\n".encode("cp949"))
    app.click_button("How it was read")
    app.select_option("Encoding", "Korean (cp949)")
    expect(app.caption).to_contain_text("산도 and 당도")
    for _ in range(3):
        app.click_button("Undo")
    assert app.download_csv_lines()[1].startswith("My edit,")


def test_one_checkbox_imputes_missing_values(app):
    app.select_option("Sample", "Palmer penguins")
    expect(app.caption).to_contain_text("Left out for a missing value: 11 rows")
    app.toggle_checkbox("Fill gaps with the median or commonest value")
    expect(app.caption).not_to_contain_text("Left out")


def test_user_text_is_not_interpreted_as_markup(app):
    x_name, y_name, class_a, class_b = (
        f"![i]({INJECTED_IMAGE_URL})",
        "%{x} $a$ :smile:",
        "<b>굵게</b>&amp;",
        "**中文**",
    )
    app.upload_file(
        f"title,{x_name},{y_name},class\n<img "
        f"src=x>,1,1,{class_a}\n`b`,2,1,{class_a}\n_c_,9,9,{class_b}\nd,oops,1,{class_b}\n",
        "*a*.csv",
    )
    app.type_query(**{x_name: 0, y_name: 0})
    expect(app.verdict).to_have_text(f"{class_a}, 2 of 3 votes")
    assert app.page.locator(".kv-legend text").all_text_contents() == [class_b, class_a]
    assert app.page.locator(".kv-plotly :is(.xtitle, .ytitle)").all_text_contents() == [
        x_name,
        y_name,
    ]
    expect(app.page.locator(".kv-table .kv-note")).to_contain_text(f"In “{x_name}”, not a number")
    app.page.mouse.move(*app.to_pixels(1, 1))
    expect(app.page.locator(".kv-tooltip")).to_contain_text(
        f"<img src=x>{class_a}{x_name} 1, {y_name} 1"
    )
    app.page.get_by_role("tab", name="Working").click()
    expect(app.page.get_by_role("region", name="The working")).to_contain_text("<img src=x>")
    expect(app.page.locator("img:not(.kv-density, .kv-thumbnail)")).to_have_count(0)


@pytest.mark.app_only
def test_classified_file_can_be_downloaded(app):
    app.toggle_expander("Classify a file")
    app.upload_file("kisses,kicks\n90,18\n,3\n", input_index=1)
    app.toggle_expander("Classify a file")
    app.toggle_expander("Classify a file")
    assert app.download_csv_lines("Download the classified rows")[1:] == [
        '90,18,Romance,1,no,,"kicks; kisses"',
        ',3,,,,"kisses is missing; for an answer, use Fill gaps (--fill) or Gower distance",'
        '"kicks; kisses"',
    ]


def test_large_table_is_drawn_as_a_density_and_every_row_votes(open_app):
    # In a context of its own, as on the site its slow layers would occupy the shared worker.
    app = open_app(viewport=VIEWPORT)
    rng = np.random.default_rng(0)
    labels = rng.integers(0, 2, 70_000)
    points = (rng.normal(size=(70_000, 2)) + labels[:, None]).round(4)
    frame = pd.DataFrame(points, columns=["x", "y"]).assign(label=labels)
    app.upload_file(frame.to_csv(index=False))
    expect(app.caption).to_contain_text("70,000 rows vote. They are drawn as a density")
    expect(app.page.locator(".kv-density")).to_be_visible()
    app.type_query(x=50, y=0)
    app.set_k(20)
    neighbours = knnviz.fit(points, labels).explain([50, 0], 20).neighbours
    assert app.read_vote_shares() == {neighbour.row + 1: 1 for neighbour in neighbours}

    app.page.get_by_label("Go to row").fill("68001")
    app.page.keyboard.press("Enter")
    app.wait_until_idle()
    app.page.keyboard.type("49\n")
    app.wait_until_idle()
    assert 68_001 in app.read_vote_shares()
