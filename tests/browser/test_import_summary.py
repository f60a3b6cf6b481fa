"""The label's select, the import summary, and the error of a rejected file."""

from playwright.sync_api import expect

from support.browser import INJECTED_IMAGE_URL, PHONE_OPTIONS, VIEWPORT
from support.import_examples import ONE_CLASS, PETS, TWO_LABELS
from support.sessions import build_wide_csv


def test_label_is_selected_in_the_headline(app):
    expect(app.summary).to_have_count(0)
    expect(app.page.get_by_role("heading", level=1).get_by_role("combobox")).to_be_in_viewport()
    app.type_query(kisses=33)
    app.label_select.focus()
    app.select_option("Label", "kicks")
    expect(app.page.get_by_role("heading", level=1)).to_contain_text("are averaged")
    expect(app.label_select).to_be_focused()
    assert "33" in app.read_query()


def test_rejected_label_is_reverted(app):
    app.upload_file("x,site,class\n1,north,a\n2,north,a\n8,north,b\n")
    app.select_option("Label", "site")
    expect(app.alert).to_contain_text("only one class")
    expect(app.label_select).to_have_value("class")


def test_summary_changes_the_guesses_and_leaves_the_plot_in_view(app):
    app.upload_file(PETS)
    plot_box = app.page.locator(".kv-plot").bounding_box()
    assert plot_box["y"] + plot_box["height"] <= VIEWPORT["height"]
    app.click_button("Fill")
    expect(app.summary).to_contain_text("Filled with the median")
    expect(app.caption).not_to_contain_text("Left out")
    app.click_button("Dismiss the summary")
    app.edit_cell(0, 2, "26")
    app.wait_until_idle()
    expect(app.summary).to_be_hidden()
    app.click_button("Import summary")
    app.click_button("Use name")
    expect(app.summary).to_contain_text("5 features")
    app.click_button("How it was read")
    app.select_option("Kind of age", "Categories")
    expect(app.page.get_by_label("Menu of column 4")).to_have_value("category")


def test_label_question_is_answered_with_one_click(open_app):
    app = open_app(**PHONE_OPTIONS)
    app.upload_file(TWO_LABELS)
    app.click_button("How it was read")
    assert app.page.locator(".kv-header").evaluate("(node) => node.scrollWidth <= node.clientWidth")
    app.click_button("colour")
    expect(app.label_select).to_have_value("colour")
    expect(app.summary).not_to_contain_text("Which column")


def test_rejected_file_has_its_own_corrections(app):
    app.upload_file(PETS)
    app.upload_file("x@y@class\n1@2@a\n2@1@a\n8@9@b\n")
    expect(app.summary).to_contain_text("mass (kg)")
    app.click_button("Correct how it is read")
    app.select_option("Separator", "Other…")
    app.page.keyboard.type("@\n")
    expect(app.caption).to_contain_text("x and y")

    app.upload_file(ONE_CLASS)
    app.select_option("Open it to predict", "y")
    expect(app.label_select).to_have_value("y")
    expect(app.alert).to_have_count(0)


def test_column_names_are_not_interpreted_as_markup(app):
    name = f"<img src={INJECTED_IMAGE_URL}>"
    app.upload_file(f"x,y,{name},class\n1,2,<b>,a\n2,1,<b>,a\n8,9,<b>,b\n")
    app.click_button("How it was read")
    app.click_button(f"Use {name}")
    expect(app.page.locator(".kv-header img, .kv-headline img")).to_have_count(0)


def test_columns_of_a_wide_table_are_paged(app):
    app.upload_file(build_wide_csv(12, 450))
    app.click_button("Next columns")
    expect(app.page.get_by_label("Name of column 101")).to_have_value("gene 100")
    app.click_button("Add a column")
    expect(app.page.get_by_label("Name of column 451")).to_be_focused()
