"""The analysis panels, the report and the CSV downloads in languages other than English."""

import html
import re

import pytest
from streamlit.testing.v1 import AppTest

from knnviz.export.downloads import iter_download
from knnviz.i18n import PSEUDO_LANGUAGE, use_language
from knnviz.scene.actions import OpenSecondFile, SetK, SetLabel, SetSplit, StartTuning
from support.sessions import apply_action, start_session, upload_file

# The names in the table have no Latin letters, so any Latin word comes from knnviz.
TABLE = "α,β,γ\n" + "".join(f"{i % 7},{i * 5 % 11},{'δε'[i % 7 > 2]}\n" for i in range(40))


def run_script(session, language):
    # AppTest runs this function's source on its own, without the module's imports.
    from knnviz.i18n import use_language
    from knnviz.ui import best_model, choose_k, classify_file

    with use_language(language):
        choose_k.show_choose_k(session, session.get_results())
        best_model.show_best_model(session, session.get_results())
        classify_file.show_classify_file(session, session.get_results())


def create_session(rows_to_classify="α,β\n1,2\n"):
    session = start_session()
    upload_file(session, TABLE)
    file_key = session.add_file(rows_to_classify.encode(), "rows")
    apply_action(session, OpenSecondFile("predict", file_name="rows", file_key=file_key))
    return session


def find_untranslated_words(markup):
    text = html.unescape(re.sub(r"<style>.*?</style>|<[^>]*>", " ", markup, flags=re.DOTALL))
    while "⟦" in text:
        text = re.sub(r"⟦[^⟦⟧]*⟧", " ", text)
    return set(re.findall(r"[A-Za-z_]{2,}", text))


def read_download(session, kind, language):
    with use_language(language):
        return b"".join(iter_download(session, kind)[1]).decode()


@pytest.mark.parametrize("label", ["γ", "β"])
def test_panels_and_report_have_no_text_outside_the_catalog(label):
    session = create_session("α,β,γ\n1,2,δ\n,ζ,δ\nη,2,δ\n1,2,3,4\n")
    for action in (SetLabel(label), SetSplit(method="folds"), StartTuning()):
        apply_action(session, action)
    session.tuner.thread.join()
    page = AppTest.from_function(run_script, args=[session, PSEUDO_LANGUAGE], default_timeout=60)
    assert not page.run().exception
    widgets = [*page.button, *page.selectbox, *page.multiselect, *page.toggle, *page.tabs]
    texts = [item.label for item in widgets] + [item.proto.body for item in page.get("html")]
    assert not find_untranslated_words(" ".join(texts))
    assert not find_untranslated_words(read_download(session, "report", PSEUDO_LANGUAGE))


def test_report_declares_its_language():
    assert '<html lang="ko">' in read_download(create_session(), "report", "ko")


@pytest.mark.parametrize(("kind", "expected"), [("predictions", "missing"), ("tested", "distance")])
def test_csv_download_is_the_same_in_every_language(kind, expected):
    downloads = set()
    for language in ("en", PSEUDO_LANGUAGE):
        session = create_session("α,β\n1,2\n,ζ\n1,2,3\n")
        apply_action(session, SetK(2))
        downloads.add(read_download(session, kind, language))
    assert len(downloads) == 1 and expected in downloads.pop()
