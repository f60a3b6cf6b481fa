"""Entering an exercise: pasted text, typed columns and workbooks."""

import io

import openpyxl
from playwright.sync_api import expect

EXERCISE_TEXT = (
    "No. Length Width Depth Kind\n1 0 3 0 Big one\n2 2 0 0 Big one\n"
    + "3 0 1 2 Small\n4 1 1 1 Big one\n"
)


def test_pasted_table_uses_its_single_unlabelled_row_as_the_query(app):
    app.paste_text(f"{EXERCISE_TEXT}5 0 1 3 ?\n")
    expect(app.verdict).to_have_text("Big one, 2 of 3 votes")
    assert app.read_query() == ["0", "1", "3"]
    app.click_button("Undo")
    expect(app.verdict).to_have_text("Action, 2 of 3 votes")


def test_paste_button_opens_a_table_without_a_keyboard_shortcut(app):
    app.click_button("Paste")
    app.page.get_by_label("Your table").fill("(1,2) A\n(2,1) A\n(8,9) B\n(7,7) ?")
    app.click_button("Open the table")
    assert app.read_query() == ["7", "7"]


def test_blank_table_accepts_renamed_categorical_columns(app):
    app.select_option("Sample", "Blank (type your own)")
    app.page.get_by_label("Menu of column 1").select_option("delete column")
    app.wait_until_idle()
    for column_number, name in enumerate(["sky", "wind", "play"], start=1):
        app.page.get_by_label(f"Name of column {column_number}").fill(name)
    app.get_cell(0, 0).click()
    for line in ["sun low yes", "rain high no", "sun high yes"]:
        for word, key in zip(line.split(), ["Tab", "Tab", "Enter"], strict=True):
            app.page.keyboard.type(word, delay=15)
            app.page.keyboard.press(key)
    app.wait_until_idle()
    app.type_query(sky="sun", wind="low")
    expect(app.verdict).to_have_text("yes, 2 of 3 votes")


def test_sheet_can_be_selected_and_a_row_link_focuses_its_cell(app):
    workbook, buffer = openpyxl.Workbook(), io.BytesIO()
    for sheet, row_count in [(workbook.active, 4), (workbook.create_sheet("Long"), 400)]:
        sheet.append(["x", "y", "class"])
        for row_number in range(1, row_count + 1):
            y = None if row_number == 222 else row_number % 5
            sheet.append([row_number % 7, y, "ab"[row_number % 2]])
    workbook.save(buffer)
    app.upload_file(buffer.getvalue(), "book.xlsx")
    app.select_option("Sheet", "Sheet: Long")
    app.click_button("row 222")
    expect(app.page.get_by_label("Row 222, x")).to_be_focused()
