"""Work outlives its tab: Resume, two tabs, storage failures, and forgetting."""

import base64
import random
import re
from urllib.parse import urljoin

import pytest
from playwright.sync_api import expect

from knnviz.scene.links import encode_link
from knnviz.scene.samples import open_sample
from support.browser import AppPage, open_blank_page

MARKS_CSV = "hours,marks,result\n1,20,fail\n2,35,fail\n6,70,pass\n8,90,pass\n"
OTHER_CSV = "x,y,class\n1,1,a\n2,2,a\n8,8,b\n9,9,b\n"


@pytest.fixture
def open_tab(app, server):
    """A factory that opens another tab of the browser profile of `app`."""
    tabs = []

    def open_page():
        tabs.append(AppPage(app.page.context.new_page(), server.url))
        tabs[-1].wait_until_idle()
        return tabs[-1]

    yield open_page
    assert [error for tab in tabs for error in tab.script_errors] == []


def get_resume_button(app):
    return app.page.get_by_role("button", name=re.compile("^Resume"))


def get_warning(app):
    return app.page.locator(".kv-storage-warning:visible")


def edit_first_cell(app, text):
    app.edit_cell(0, 0, text)
    app.wait_until_idle()


def is_unload_prevented(app):
    return not app.page.evaluate("dispatchEvent(new Event('beforeunload', { cancelable: true }))")


def remove_previous_tab_id(app):
    """Make the next page load unable to take files from this tab's session on the server."""
    app.page.evaluate("sessionStorage.removeItem('knnviz.tab')")


def leave_page_and_delete_files(app, server):
    open_blank_page(app.page, server.url)
    remove_previous_tab_id(app)
    app.page.evaluate(
        """() => new Promise((resolve) => {
            indexedDB.open("knnviz").onsuccess = ({ target: { result: database } }) => {
              const transaction = database.transaction("files", "readwrite");
              transaction.objectStore("files").clear();
              transaction.oncomplete = () => resolve();
              database.close();
            };
        })"""
    )


def test_closed_tab_is_resumed_with_its_file_edits_and_history(app, open_tab):
    first_tab = open_tab()
    first_tab.upload_file(MARKS_CSV, "marks.csv")
    edit_first_cell(first_tab, "1.5")
    first_tab.set_k(2)
    first_tab.wait_until_idle()
    assert not is_unload_prevented(first_tab)
    first_tab.page.close()

    expect(app.page.get_by_role("combobox", name="Sample")).to_have_value("movies")
    app.click_button("Resume marks.csv")
    expect(app.get_cell(0, 0)).to_have_value("1.5")
    expect(app.verdict).to_have_attribute("data-k", "2")
    expect(get_resume_button(app)).to_have_count(0)
    app.page.get_by_role("button", name="Undo").click(click_count=2)
    expect(app.get_cell(0, 0)).to_have_value("1")


@pytest.mark.app_only
def test_closed_tab_is_resumed_with_its_second_file(app, open_tab):
    first_tab = open_tab()
    first_tab.upload_file(MARKS_CSV, "marks.csv")
    first_tab.toggle_expander("Classify a file")
    first_tab.upload_file("hours,marks\n7,80\n", "new.csv", input_index=1)
    first_tab.page.close()
    app.toggle_expander("Classify a file")
    app.click_button("Resume marks.csv")
    assert b"7,80,pass" in app.download_file("Download the classified rows")


def test_untouched_sample_is_not_offered_but_continues_after_a_reload(app):
    app.select_option("Sample", "Iris")
    app.set_k(9)
    app.page.reload()
    expect(app.verdict).to_have_attribute("data-k", "9")
    app.wait_until_idle()
    expect(app.page.locator(".kv-stored-work")).to_be_hidden()


def test_two_tabs_that_resume_the_same_work_keep_their_own_edits(app, open_tab):
    app.upload_file(MARKS_CSV, "marks.csv")
    second_tab = open_tab()
    second_tab.click_button("Resume marks.csv")
    edit_first_cell(second_tab, "2.5")
    app.page.reload()
    expect(app.get_cell(0, 0)).to_have_value("1")
    edit_first_cell(app, "1.5")
    second_tab.page.reload()
    expect(second_tab.get_cell(0, 0)).to_have_value("2.5")
    second_tab.wait_until_idle()
    assert [entry["title"] for entry in app.read_stored_values("entries")] == ["marks.csv"] * 2
    assert app.read_stored_values("files") == [MARKS_CSV]


def test_undo_after_a_reload_restores_the_pasted_table_that_an_upload_replaced(app):
    app.paste_text(MARKS_CSV)
    edit_first_cell(app, "1.5")
    app.upload_file(OTHER_CSV, "other.csv")
    remove_previous_tab_id(app)
    app.page.reload()
    expect(app.page.get_by_role("combobox", name="Sample")).to_contain_text("other.csv")
    app.click_button("Undo")
    assert app.download_csv_lines()[:2] == ["hours,marks,result", "1.5,20,fail"]


def test_file_missing_from_storage_is_requested_again_and_its_edits_are_restored(app, server):
    app.upload_file(MARKS_CSV, "marks.csv")
    app.edit_cell(0, 0, "0.25")
    app.set_k(2)
    app.wait_until_idle()
    leave_page_and_delete_files(app, server)
    app.page.go_back()
    expect(app.caption).to_contain_text(re.compile("marks.csv .* again"))
    app.upload_file(MARKS_CSV, "marks.csv")
    expect(app.verdict).to_have_attribute("data-k", "2")
    assert app.download_csv_lines()[1].startswith("0.25,")


def test_link_opens_although_the_stored_file_is_missing(app, server):
    app.upload_file(MARKS_CSV, "marks.csv")
    leave_page_and_delete_files(app, server)
    app.page.goto(f"{server.url}#{encode_link(open_sample('iris'))}")
    expect(app.caption).to_contain_text("petal")


def test_text_still_being_typed_asks_before_a_reload_and_is_restored(app):
    dialog_types = []
    app.page.once("dialog", lambda dialog: (dialog_types.append(dialog.type), dialog.accept()))
    app.get_cell(0, 1).click()
    app.page.keyboard.press("ControlOrMeta+a")
    app.page.keyboard.type("77")
    app.page.reload()
    expect(app.get_cell(0, 1)).to_have_value("77")
    assert dialog_types == ["beforeunload"]


def test_forgetting_deletes_the_files_and_stops_open_tabs_from_storing_them(app, open_tab):
    app.upload_file(MARKS_CSV, "marks.csv")
    second_tab = open_tab()
    second_tab.click_button("Forget…")
    second_tab.click_button("Forget all stored work")
    expect(get_resume_button(second_tab)).to_have_count(0)
    expect(get_warning(app)).to_contain_text("forgotten")
    edit_first_cell(app, "1.5")
    assert is_unload_prevented(app)
    for store_name in ("entries", "snapshots", "files"):
        assert app.read_stored_values(store_name) == []
    app.click_button("Store it again")
    expect(get_resume_button(second_tab)).to_have_text("Resume marks.csv")
    expect(get_warning(app)).to_have_count(0)


def test_unavailable_storage_is_reported_and_asks_before_closing(app, server):
    page = app.page.context.new_page()
    page.add_init_script("delete window.indexedDB")
    tab = AppPage(page, server.url)
    expect(get_warning(tab)).to_have_count(0)
    assert not is_unload_prevented(tab)
    tab.edit_cell(0, 1, "77")
    expect(get_warning(tab)).to_contain_text("unavailable")
    assert is_unload_prevented(tab)
    page.reload()
    expect(tab.get_cell(0, 1)).to_have_value("77")
    assert tab.script_errors == []


def test_full_storage_is_reported_and_asks_before_closing(browser, server):
    with browser.new_context() as context:
        page = context.new_page()
        quota = {"origin": urljoin(server.url, "/").rstrip("/"), "quotaSize": 200_000}
        context.new_cdp_session(page).send("Storage.overrideQuotaForOrigin", quota)
        tab = AppPage(page, server.url)
        remark = base64.b32encode(random.Random(0).randbytes(50_000)).decode()
        rows = "".join(f"{index},{index % 3},{remark},{'ab'[index % 2]}\n" for index in range(8))
        tab.upload_file(f"x,y,remark,class\n{rows}", "large.csv")
        expect(get_warning(tab)).to_contain_text("full")
        assert is_unload_prevented(tab)


def test_paste_or_upload_over_the_limit_is_refused_without_disconnecting(app):
    app.page.evaluate("async () => { (await knnviz).client.welcome.maxFileSize = 2 ** 19; }")
    oversized_text = "1\t2\n" * 2**18
    app.paste_text(oversized_text)
    expect(app.alert).to_contain_text("pasted text was not used. It is over the limit of 0.5 MB")
    app.upload_file(oversized_text, "large.csv")
    expect(app.alert).to_contain_text("large.csv was not opened")
    app.get_cell(0, 1).click()
    app.paste_text(oversized_text)
    expect(app.alert).to_contain_text("pasted text was not used")
    expect(app.status).to_have_text("")


def test_first_file_input_opens_a_saved_project(app):
    app.upload_file(MARKS_CSV, "marks.csv")
    app.set_k(2)
    project = app.download_file("Save project")
    app.select_option("Sample", "Iris")
    expect(get_resume_button(app)).to_have_text("Resume marks.csv")
    app.upload_file(project, "marks.knnviz")
    expect(app.verdict).to_have_attribute("data-k", "2")
    assert app.download_csv_lines() == MARKS_CSV.splitlines()
