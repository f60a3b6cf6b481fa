"""The "Compare" tab of Choose k: adjacent region plots with their test scores."""

import streamlit as st

from knnviz.explanation.evaluation import describe_test_scores
from knnviz.explanation.sections import Section
from knnviz.figures.comparison import MAX_PLOTTED_ROWS, RegionGrid, build_region_figure
from knnviz.formatting import join_sentences
from knnviz.i18n import mark_translatable
from knnviz.messages import translate
from knnviz.session import comparison, reports
from knnviz.session.results import Results
from knnviz.session.session import Session
from knnviz.ui.charts import show_figure
from knnviz.ui.widgets import show_input_errors, show_progress_bar, show_sections, show_text

_K_MODE, _SCALING_MODE = mark_translatable("Values of k"), mark_translatable("Raw and scaled")


def show_comparison(session: Session, results: Results) -> None:
    with show_input_errors():
        panels = _choose_panels(results)
        columns = st.columns(len(panels)) if panels else []
        for index, (column, panel) in enumerate(zip(columns, panels, strict=True)):
            with column:
                scores = describe_test_scores(panel.evaluation, panel.k)
                show_sections([Section(panel.title, [scores])], panel.title)
                if panel.grid:
                    figure = build_region_figure(panel.grid, panel.k)
                    description = translate("The regions at {settings}.", settings=panel.title)
                    show_figure(figure, f"regions {index}", description)
        if panels:
            show_text(join_sentences(_describe_plots(panels[0].grid)))
    if reports.can_compare_feature_sets(session) and st.toggle(
        translate("Compare the two plotted columns with all columns")
    ):
        show_text(*reports.compare_feature_sets(session, results))


def _choose_panels(results: Results) -> list[comparison.ComparisonPanel]:
    mode_column, k_column = st.columns(2)
    modes = [_K_MODE, _SCALING_MODE] if results.predictor.alternative_scaling_model else [_K_MODE]
    titles = {mode: translate(mode) for mode in modes}
    mode = mode_column.radio(
        translate("Compare"), modes, format_func=titles.__getitem__, horizontal=True
    )
    with show_progress_bar(translate("Comparing")) as progress:
        if mode == _SCALING_MODE:
            return comparison.compare_scalings(results, progress)
        max_k = len(reports.get_majority_evaluation(results, progress).predictions)
        recommended_k = reports.get_k_selection(results, progress).recommended_k
        k_values = k_column.multiselect(
            translate("Two to four values of k"),
            range(1, max_k + 1),
            comparison.choose_default_k_values(recommended_k, max_k),
            max_selections=comparison.MAX_PANEL_COUNT,
            placeholder=translate("Values of k"),
        )
        return comparison.compare_k_values(results, k_values, progress)


def _describe_plots(grid: RegionGrid | None) -> list[str]:
    if grid is None:
        return [
            translate(
                "The scores are those of the test. No feature is numeric, so no regions are drawn."
            )
        ]
    row_count, feature_count = grid.predictor.model.points.shape
    sentences = [
        translate("The plots show the training rows, and the scores are those of the test.")
    ]
    if row_count > MAX_PLOTTED_ROWS:
        sentences.append(
            translate(
                "Of {row_count:,} rows, {sample_size} random ones are drawn.",
                row_count=row_count,
                sample_size=MAX_PLOTTED_ROWS,
            )
        )
    if feature_count > len(grid.columns):
        sentences.append(
            translate("The regions hold each other feature at its median or commonest value.")
        )
    return sentences
