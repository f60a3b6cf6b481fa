"""One click on Undo reverts one action, whether it came from the explorer or from a panel."""

import pytest
from playwright.sync_api import expect

TABLE = "x,y,size,c\n" + "".join(
    f"{index},{index % 5},{'sl'[index % 2]},{'ab'[index > 9]}\n" for index in range(20)
)


@pytest.mark.app_only
def test_undo_reverts_the_recommended_k_the_slider_and_the_label_in_turn(app):
    app.upload_file(TABLE)
    app.select_option("Label", "size")
    app.set_k(18)
    app.toggle_expander("Choose k")
    app.page.get_by_role("button", name="Use k =").click()
    expect(app.verdict).not_to_have_attribute("data-k", "18")
    app.wait_until_idle()
    for expected_k in ("18", "3"):
        app.click_button("Undo")
        expect(app.verdict).to_have_attribute("data-k", expected_k)
    expect(app.label_select).to_have_value("size")
    app.click_button("Undo")
    expect(app.label_select).to_have_value("c")
    app.click_button("Redo")
    expect(app.label_select).to_have_value("size")
