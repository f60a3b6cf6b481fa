"""The texts of a prediction contain no English fragment in another language."""

import re
from itertools import product

import pytest

from knnviz import i18n
from knnviz.explanation.question import split_question
from knnviz.explanation.working import build_working
from knnviz.figures.answers import build_answer_view
from knnviz.figures.scatter import build_figure_view
from knnviz.i18n import use_language
from knnviz.knn.hyperparameters import CHOICES
from knnviz.scene.actions import SetHyperparameters, SetQueryRow, SetScaling
from knnviz.session.query_view import build_query_view
from knnviz.session.walkthrough import build_walkthrough_view
from support.sessions import apply_action, open_scene, start_session, upload_file

# It has distance ties and vote ties, and no Latin letter.
TIED_CSV = "高,宽,类\n" + "".join(
    f"{x},{y},{(x + 2 * y) % 3}\n" for x, y in product(range(4), repeat=2)
)
LATIN_WORD = re.compile(r"[A-Za-z]{2,}")
UNTRANSLATED_WORDS = {"max", "scikit", "learn", "Weka"}


def collect_texts(results):
    query_view, plot = build_query_view(results), results.plot
    figure = build_figure_view(plot, version="", viewport_key="", lesson=None)
    versions = dict.fromkeys(("figure_version", "regions_version", "scores_version"), "")
    answer = build_answer_view(results.query, plot, query_view=query_view, **versions)
    walkthrough = build_walkthrough_view(results)
    texts = [figure.heading.question, figure.heading.method, figure.stretched_caption]
    texts += [query_view.text, *query_view.notes, *answer.ranking.names]
    texts += [*walkthrough.stage_titles, *walkthrough.notes]
    for step, stage_texts in zip(answer.steps, walkthrough.texts_by_k, strict=True):
        texts += [step.verdict, *step.notes, *stage_texts.captions, stage_texts.code_note]
        if step.alternative_scaling:
            texts.append(step.alternative_scaling.text)
    for k in 1, 2, 3:
        for section in build_working(results.query, k, as_table=True):
            texts += [section.title, *section.lines, *section.row_formulas]
            texts += [cell for row in section.table for cell in row]
    return texts


@pytest.mark.parametrize("task", CHOICES["task"])
@pytest.mark.parametrize("metric", CHOICES["metric"])
def test_prediction_texts_are_translated(metric, task):
    session = start_session()
    upload_file(session, TIED_CSV)
    rules = zip(CHOICES["weights"], CHOICES["distance_ties"], strict=True)
    with use_language("ko"):
        for (weights, distance_ties), scaling in zip(rules, CHOICES["scaling"][1:], strict=True):
            apply_action(session, SetHyperparameters(metric=metric, task=task))
            apply_action(session, SetHyperparameters(weights=weights, distance_ties=distance_ties))
            if session.get_results().predictor.model.metric.supports_scaling:
                apply_action(session, SetScaling(scaling))
            apply_action(session, SetQueryRow(6))
            words = set(LATIN_WORD.findall(" ".join(collect_texts(session.get_results()))))
            assert words <= UNTRANSLATED_WORDS


def test_translation_determines_position_of_label_select(monkeypatch):
    dataset = open_scene("x,y,pet\n1,2,cat\n3,4,dog\n5,1,cat\n").get_dataset()
    catalog = {"Predict {label} for the star: {first} or {second}?": "{second}/{first}: {label}!"}
    monkeypatch.setattr(i18n, "load_catalog", lambda _: catalog)
    assert split_question(dataset) == ("dog/cat: ", "!")
