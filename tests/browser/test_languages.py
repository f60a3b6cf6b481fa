"""The choice of language, and text that bypasses the catalog."""

import re

import pytest
from playwright.sync_api import expect

from knnviz.i18n import load_catalog

# Returns the text and the accessible names of the page. Code and formulas are not translated.
_COLLECT_TEXTS = """(roots) => roots.flatMap((root) => {
  const copy = root.cloneNode(true);
  for (const node of copy.querySelectorAll("pre, code, style, [lang]")) node.remove();
  const names = ["aria-label", "title", "placeholder", "alt", "data-hint"];
  const attributes = [...copy.querySelectorAll("*")]
    .flatMap((node) => names.map((name) => node.getAttribute(name)));
  for (const node of copy.querySelectorAll("*")) node.after(" ");
  return [copy.textContent, ...attributes.filter(Boolean)];
})"""
_TRANSLATED_TEXT = re.compile(r"⟦[^⟦⟧]*⟧")
# In Greek, so that any Latin word in the page is knnviz's own.
_TABLE = "α,β,γ,τάξη\n" + "".join(
    f"{index % 7},{index * 3 % 11},{'' if index == 4 else index % 5},{'ΑΒ'[index % 7 > 3]}\n"
    for index in range(40)
)
_UNTRANSLATED_WORDS = {"knnviz", "csv", "utf", "Ctrl", "Shift"}


def find_untranslated_words(app, selector):
    words = set()
    for text in app.page.eval_on_selector_all(selector, _COLLECT_TEXTS):
        count = 1
        while count:
            text, count = _TRANSLATED_TEXT.subn(" ", text)
        words |= set(re.findall(r"\b[A-Za-z]{3,}\b", text))
    return words - _UNTRANSLATED_WORDS


def test_explorer_has_no_text_that_bypasses_the_catalog(open_app, server):
    app = open_app(f"{server.url}?lang=qps", locale="en-GB")
    app.upload_file(_TABLE, "π.csv")
    words = set()
    for name in ("Working", "Step by step", "Settings", "Share"):
        app.page.locator("button").filter(has_text=f"⟦{name}⟧").first.click()
        app.wait_until_idle()
        words |= find_untranslated_words(app, ".kv-page")
    assert words == set()


@pytest.mark.app_only
def test_analysis_panels_have_no_text_that_bypasses_the_catalog(open_app, server):
    app = open_app(f"{server.url}?lang=qps", locale="en-GB")
    app.upload_file(_TABLE, "π.csv")
    for name in ("Choose k", "Best model", "Classify a file"):
        app.toggle_expander(name)
    app.click_button("⟦Find the best model⟧")
    expect(app.page.get_by_role("button", name="⟦Use this model⟧")).to_be_visible()
    selector = ".st-key-panels :is(.kv, .kv-message, .kv-sections, p, .js-plotly-plot)"
    assert find_untranslated_words(app, selector) == set()


def test_each_visitor_has_her_own_language_and_a_switch_keeps_her_work(open_app, server):
    korean, chinese = open_app(locale="ko-KR"), open_app(f"{server.url}?lang=zh-CN", locale="ko-KR")
    expect(korean.verdict).to_have_attribute("data-prediction", "액션")
    expect(chinese.verdict).to_have_attribute("data-prediction", "动作片")
    chinese.upload_file("x,y,c\n1,1,a\n2,1,a\n8,9,b\n9,9,b\n")
    chinese.type_query(x=0, y=1)
    chinese.click_button(load_catalog("zh-CN")["Settings"])
    chinese.page.get_by_label(load_catalog("zh-CN")["Language"]).select_option("en")
    expect(chinese.verdict).to_have_text("a, 2 of 3 votes")
