"""The editor as a spreadsheet: the clipboard, offline edits, sorting, searching and history."""

import pytest
from playwright.sync_api import expect

from support.browser import AppPage, reset_tab
from support.proxy import FaultInjectingProxy


def list_row_numbers(app):
    return app.page.locator(".kv-editor tbody th").all_text_contents()


def type_row(app, texts):
    for index, text in enumerate(texts, start=1):
        app.page.keyboard.type(text)
        app.page.keyboard.press("Enter" if index == len(texts) else "Tab")


def paste_from_clipboard(app, text):
    app.page.evaluate("(text) => navigator.clipboard.writeText(text)", text)
    app.page.keyboard.press("Control+V")


def test_copied_cells_paste_back_unchanged_and_a_row_fills_the_query(app):
    app.upload_file(
        'Name;Länge;Breite;Art\n"""Al""";1,4;0,2;Iris setosa\n"B\no";1,3;0,3;Iris setosa\n'
        "Cy;4,7;1,4;Iris versicolor\n;4,5;1,5;Iris versicolor\n"
    )
    original_lines = app.download_csv_lines()
    for first_column, last_column in [(0, 0), (2, 2), (3, 3), (0, 3)]:
        app.get_cell(0, first_column).click()
        app.get_cell(3, last_column).click(modifiers=["Shift"])
        for key in ("Control+X", "Control+V"):
            app.page.keyboard.press(key)
    assert app.download_csv_lines() == original_lines
    app.page.get_by_role("group", name="Query").get_by_label("Länge").click()
    paste_from_clipboard(app, "1,5\t0,4\n")
    app.wait_until_idle()
    assert app.read_query() == ["1,5", "0,4"]


@pytest.mark.app_only
def test_offline_paste_and_column_are_shown_and_the_next_row_follows_them(server, shared_tab):
    proxy = FaultInjectingProxy(server.url)
    app = AppPage(shared_tab, proxy.url)
    try:
        app.select_option("Sample", "Letters")
        proxy.reject_connections()
        expect(app.page.locator(".kv-offline")).to_be_visible()
        app.get_cell(4, 0).click()
        paste_from_clipboard(app, "5\t5\tA\n6\t6\tB\n")
        expect(app.get_cell(5, 2)).to_have_value("B")
        app.page.get_by_role("button", name="Add a column").click()
        app.page.keyboard.type("z\n8\n")
        app.get_cell(6, 0).click()
        type_row(app, ["7", "7", "9", "A"])
        status_widget = app.page.get_by_test_id("stStatusWidget")
        expect(status_widget).to_be_attached()
        expect(status_widget).to_be_hidden()
        proxy.restore_network()
        lines = app.download_csv_lines()
        assert [line.split(",")[2] for line in lines[:2]] == ["z", "8"]
        assert lines[5:] == ["5,5,,A", "6,6,,B", "7,7,9,A"]
        assert app.script_errors == []
    finally:
        reset_tab(shared_tab, proxy.url)


def test_edits_act_on_the_sorted_and_searched_rows(app):
    app.select_option("Sample", "Six films")
    expect(app.page.get_by_role("searchbox")).to_be_hidden()
    app.page.get_by_label("Name of column 2").press("Tab")
    expect(app.page.get_by_label("Menu of column 2")).to_be_focused()
    app.select_option("Menu of column 2", "Sort descending")
    assert list_row_numbers(app) == ["4", "5", "6", "1", "2", "3", "+"]
    app.page.get_by_role("searchbox", name="Search the table").fill("ACTION")
    expect(app.page.locator(".kv-search")).to_have_text("3 of 6")
    app.get_cell(0, 1).click()
    type_row(app, ["0", "10", "Drama"])
    app.wait_until_idle()
    assert list_row_numbers(app) == ["4", "5", "6", "+"]
    app.get_cell(2, 1).click()
    app.paste_text("60\n70\n")
    app.page.locator(".kv-editor tbody th").nth(1).click()
    app.click_button("Delete rows")
    kicks = [line.split(",")[1] for line in app.download_csv_lines()[1:]]
    assert kicks == ["3", "2", "1", "0", "60", "70"]


def test_keyboard_undoes_and_redoes_except_in_uncommitted_text(app):
    keyboard, cell, original_query = app.page.keyboard, app.get_cell(0, 1), app.read_query()
    original_text = cell.input_value()
    app.edit_cell(0, 1, "55")
    app.type_query(kicks="17,91")
    assert app.read_query() == ["17", "91"]
    keyboard.type("5")
    keyboard.press("Control+Z")
    app.wait_until_idle()
    assert app.read_query() == ["17", "91"]
    keyboard.press("Control+Z")
    app.wait_until_idle()
    assert app.read_query() == original_query
    app.slider.focus()
    keyboard.press("Control+Z")
    expect(cell).to_have_value(original_text)
    keyboard.press("Control+Shift+Z")
    expect(cell).to_have_value("55")
    app.click_button("Redo")
    assert app.read_query() == ["17", "91"]
    expect(app.page.get_by_role("button", name="Redo")).to_be_disabled()
