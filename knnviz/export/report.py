"""An evaluation as one printable HTML page, without scripts or external resources."""

from collections.abc import Sequence

from knnviz.analysis.evaluation import Evaluation
from knnviz.analysis.roc import Threshold
from knnviz.analysis.selection import KSelection
from knnviz.explanation.evaluation import (
    build_evaluation_section,
    build_fold_section,
    describe_split,
    describe_ties,
)
from knnviz.explanation.method import describe_method, describe_tie_rules
from knnviz.explanation.scores import build_curve_section
from knnviz.explanation.sections import Section, render_sections
from knnviz.figures.chart_svg import render_chart_svg
from knnviz.figures.curve import build_curve_chart
from knnviz.figures.diagnostics import build_regression_charts, build_roc_chart
from knnviz.i18n import get_language
from knnviz.markup import SafeHtml, render_html
from knnviz.messages import Message, translate
from knnviz.paths import read_web_asset

_MAX_NAMED_FEATURES = 100
_STYLESHEETS = ("sections", "handout", "report")


def render_report(
    table_name: str,
    selection: KSelection,
    evaluation: Evaluation,
    k: int,
    seed: int,
    notes: Sequence[Message | str] = (),
    threshold: Threshold | None = None,
) -> str:
    """`threshold` selects the ROC curve's positive class, and `notes` follow the method."""
    predictor = evaluation.predictor
    method = [
        translate(
            "k-nearest neighbours predicts {label:quoted} with k = {k}.",
            label=predictor.dataset.roles.label,
            k=k,
        ),
        describe_method(predictor, _MAX_NAMED_FEATURES),
        describe_tie_rules(predictor.hyperparameters),
        *describe_split(evaluation, seed),
        *map(str, notes),
    ]
    sections = [
        Section(translate("Method"), method),
        build_evaluation_section(evaluation, k),
        build_fold_section(evaluation, k),
        Section(translate("Ties"), ties) if (ties := describe_ties(evaluation, k)) else None,
    ]
    if evaluation.classes:
        positive_code = evaluation.get_positive_code(threshold or Threshold())
        charts = list(filter(None, [build_roc_chart(evaluation, k, positive_code)]))
    else:
        charts = build_regression_charts(evaluation, k)
    curve_section = build_curve_section(selection)
    curve_lines = list(curve_section.lines)
    if evaluation.threshold:
        curve_lines.append(
            translate("The scores by k are those of the majority vote, not of the threshold.")
        )
    body = [
        render_sections(filter(None, sections)),
        *map(render_chart_svg, charts),
        render_sections([Section(curve_section.title, curve_lines)]),
        render_chart_svg(build_curve_chart(selection, k)),
        render_sections([Section("", table=curve_section.table)]),
    ]
    title = translate("Evaluation of {name}", name=table_name)
    styles = SafeHtml("".join(read_web_asset(f"styles/{name}.css") for name in _STYLESHEETS))
    return render_html(t"""<!doctype html>
<html lang="{get_language()}">
<head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title><style>{styles}</style></head>
<body><main class="kv-sections"><h1>{title}</h1>{body}</main></body>
</html>
""")
