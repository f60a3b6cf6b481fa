"""A worksheet and its answer key, as printable HTML pages without scripts."""

import base64
from string.templatelib import Template

from knnviz.errors import InputError
from knnviz.explanation.method import describe_method
from knnviz.explanation.question import describe_question
from knnviz.explanation.sections import Section, render_sections
from knnviz.explanation.verdict import format_verdict
from knnviz.explanation.working import build_working
from knnviz.export.handout_conventions import list_conventions
from knnviz.export.handout_table import build_training_columns, has_blanks, render_handout_table
from knnviz.formatting import WORKING_FORMAT, join_sentences
from knnviz.i18n import get_language
from knnviz.markup import SafeHtml, render_html
from knnviz.messages import translate
from knnviz.paths import read_web_asset
from knnviz.session.question_view import get_printable_question
from knnviz.session.results import Results

MAX_PRINTED_ROWS = 200
MAX_PRINTED_FEATURES = 12


def render_worksheet(results: Results, plot_svg: str) -> str:
    """Nothing in the returned HTML reveals the answer."""
    row_count, feature_count = results.dataset.points.shape
    if not is_printable(results):
        raise InputError(
            "worksheet_too_large",
            "A worksheet prints up to {max_rows} rows and {max_features} features; this table has "
            "{row_count:,} and {feature_count:,}. Share a link or the offline page.",
            max_rows=MAX_PRINTED_ROWS,
            max_features=MAX_PRINTED_FEATURES,
            row_count=row_count,
            feature_count=feature_count,
        )
    name_field = t'<p class="kv-blank kv-name-field">{translate("Name:")}</p>'
    answer_field = t'<p class="kv-blank">{translate("Your answer:")}</p>'
    table, image = render_handout_table(results, shows_answers=False), _render_image(plot_svg)
    instructions = translate(
        "Fill in each row's distance and rank. The nearest row has rank 1, and equal distances "
        "are ranked in table order."
    )
    if not has_blanks(results):
        content = t"{image}{answer_field}{table}"
    elif results.scene.view == "map":
        # A student cannot compute a row's position on the map, and its radius is an answer.
        content = t"<p>{instructions}</p>{table}{answer_field}"
    else:
        plot_instructions = translate("Mark the rows in the plot.")
        content = t"<p>{instructions} {plot_instructions}</p>{table}{answer_field}{image}"
    return _render_page(translate("Worksheet"), t"{name_field}{_render_task(results)}{content}")


def render_answer_key(results: Results, plot_svg: str) -> str:
    """Fill each blank of the worksheet, and then show the working."""
    explanation = results.query.predictions.explain(results.k)
    hyperparameters, label = results.predictor.hyperparameters, results.dataset.roles.label
    verdict = format_verdict(explanation, hyperparameters, label, WORKING_FORMAT)
    answer = translate("Answer: {verdict}", verdict=verdict)
    body = [_render_task(results), t'<p class="kv-blank">{answer}</p>']
    if is_printable(results) and has_blanks(results):
        body.append(render_handout_table(results, shows_answers=True))
    working = render_sections(build_working(results.query, results.k, as_table=True))
    return _render_page(translate("Answer key"), t"{body}{_render_image(plot_svg)}{working}")


def is_printable(results: Results) -> bool:
    row_count, feature_count = results.dataset.points.shape
    return row_count <= MAX_PRINTED_ROWS and feature_count <= MAX_PRINTED_FEATURES


def build_training_rows_section(results: Results) -> Section:
    columns = [[column.header, *column.cells] for column in build_training_columns(results)]
    return Section("", table=list(zip(*columns, strict=True)))


def _render_task(results: Results) -> SafeHtml:
    question = get_printable_question(results.scene) or join_sentences(
        describe_question(results.dataset, WORKING_FORMAT)
    )
    instructions = [
        results.query_description,
        translate("Use k = {k}.", k=results.k),
        describe_method(results.predictor, MAX_PRINTED_FEATURES, WORKING_FORMAT),
    ]
    conventions = [t"<li>{convention}</li>" for convention in list_conventions(results)]
    return render_html(
        t"""<p class="kv-prompt" dir="auto">{question}</p>
<p>{join_sentences(instructions)}</p><ul>{conventions}</ul>"""
    )


def _render_image(svg: str) -> SafeHtml:
    encoded_svg = base64.b64encode(svg.encode()).decode()
    description = translate("The plot")
    return render_html(t'<img src="data:image/svg+xml;base64,{encoded_svg}" alt="{description}">')


def _render_page(title: str, body: Template) -> SafeHtml:
    styles = SafeHtml(read_web_asset("styles/sections.css") + read_web_asset("styles/handout.css"))
    return render_html(t"""<!doctype html>
<html lang="{get_language()}">
<head><meta charset="utf-8"><title>{title}</title><style>{styles}</style></head>
<body><main class="kv-sections kv-handout"><h1>{title}</h1>{body}</main></body>
</html>
""")
