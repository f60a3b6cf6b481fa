"""Handouts as printed to PDF, and exported pictures in a font other than the page's."""

import random
import re
from collections import Counter

import pypdfium2
import pytest

from knnviz.export.handouts import render_answer_key, render_worksheet
from knnviz.scene.actions import SetFeatures, SetHyperparameters, SetScaling
from support.sessions import apply_action, start_session, upload_file

# In points. The tolerance allows for a glyph's overhang.
PAGE_MARGIN, MARGIN_TOLERANCE = 15 / 25.4 * 72, 3
HEADING_FONT_SIZE = 16
LIST_WRAPPED_CELLS = """(cells) => cells.filter((cell) => {
  const range = new Range();
  range.selectNodeContents(cell);
  return range.getClientRects().length > 1;
}).map((cell) => cell.textContent)"""


def build_large_table(row_count, feature_count):
    """Each text ends in an ASCII marker, which a PDF has even without a Chinese font."""
    generator = random.Random(0)
    stems = ["annual_household_income_before_tax_", "每户家庭的税前年收入总额"]
    header = ["name", *(f"{stems[index % 2]}F{index}Z" for index in range(feature_count)), "class"]
    rows = [
        [
            f"{'Wolfeschlegelsteinhausen' * 2}R{index}Z",
            *(f"{generator.uniform(1e9, 9e9):.2f}1" for _ in range(feature_count)),
            f"{'非常长的类别名称' * 3}C{index % 3}Z",
        ]
        for index in range(row_count)
    ]
    return [header, *rows]


def read_printed_text(page, handout, paper):
    """Return the PDF's text without spaces. Fail if it enters the margin, or was shrunk to fit."""
    page.set_content(handout)
    texts = []
    with pypdfium2.PdfDocument(page.pdf(format=paper)) as document:
        for pdf_page in document:
            text_page = pdf_page.get_textpage()
            boxes = [text_page.get_rect(index) for index in range(text_page.count_rects())]
            right_edge = pdf_page.get_width() - PAGE_MARGIN + MARGIN_TOLERANCE
            assert max((right for _, _, right, _ in boxes), default=0) <= right_edge
            texts.append(text_page.get_text_range())
        heading = next(document[0].get_objects([pypdfium2.raw.FPDF_PAGEOBJ_TEXT]))
        font_size = heading.get_font_size() * heading.get_matrix().a
        assert font_size == pytest.approx(HEADING_FONT_SIZE, rel=0.01)
    return "".join("".join(texts).split())


@pytest.mark.parametrize(
    ("render_handout", "row_count", "feature_count", "paper"),
    [
        (render_worksheet, 200, 12, "A4"),
        (render_worksheet, 30, 12, "Letter"),
        (render_answer_key, 30, 12, "A4"),
        (render_answer_key, 8, 4, "Letter"),
    ],
)
def test_handout_prints_every_cell(browser, render_handout, row_count, feature_count, paper):
    table, session = build_large_table(row_count, feature_count), start_session()
    upload_file(session, "\n".join(map(",".join, table)))
    apply_action(session, SetFeatures(tuple(table[0][1:-1])))
    apply_action(session, SetScaling("standard" if feature_count == 4 else "none"))
    apply_action(session, SetHyperparameters(weights="squared", class_weight="balanced"))
    with browser.new_page() as page:
        text = read_printed_text(page, render_handout(session.get_results(), ""), paper)
        assert page.eval_on_selector_all(".kv-rows td.kv-numeric", LIST_WRAPPED_CELLS) == []
    assert [cell for row in table[1:] for cell in row[1:-1] if cell not in text] == []
    marker_counts = Counter(re.findall(r"[FRC]\d+Z", str(table)))
    assert [marker for marker, count in marker_counts.items() if text.count(marker) < count] == []


def test_image_text_fits_in_any_font(app, browser):
    names = ["每户家庭在过去十二个月内的税前收入总额以及其他各项收入" * 2, "שכר חודשי"]
    rows = [f"{index},{index * 7 % 5},{index % 2}" for index in range(8)]
    app.upload_file("\n".join([",".join([*names, "Purchased"]), *rows]).encode(), "table.csv")
    with app.open_menu("Share"):
        svg = app.download_file("Picture (SVG)").decode()
    with browser.new_page() as page:
        page.set_content(f"<style>text {{ font-family: monospace !important }}</style>{svg}")
        assert page.locator(".kv-legend text").last.text_content() == "Purchased = 1"
        image_box = page.locator("body > svg").bounding_box()
        edges = page.eval_on_selector_all(
            "body > svg > text, .kv-legend text, .xtitle",
            "(texts) => texts.map((text) => text.getBoundingClientRect().right)",
        )
        first, second = (text.bounding_box() for text in page.locator(".kv-legend text").all())
    assert max(edges) <= image_box["x"] + image_box["width"]
    assert first["x"] + first["width"] < second["x"]
    assert "\u2068שכר" in svg
