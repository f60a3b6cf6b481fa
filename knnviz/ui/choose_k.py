"""The "Choose k" panel: the score at every k, and an evaluation on test rows."""

from copy import replace

import streamlit as st

from knnviz.analysis.evaluation import Evaluation
from knnviz.analysis.splits import MAX_FOLDS
from knnviz.explanation.evaluation import (
    build_evaluation_section,
    build_fold_section,
    describe_split,
    describe_ties,
)
from knnviz.explanation.method import describe_method
from knnviz.explanation.scores import describe_curve, describe_recommendation
from knnviz.figures.curve import build_curve_chart
from knnviz.figures.diagnostics import build_regression_charts, build_roc_chart
from knnviz.formatting import join_sentences
from knnviz.messages import translate
from knnviz.scene.actions import AdoptK, SetDisplayOption, SetSeed, SetSplit, SetThreshold
from knnviz.scene.scene import Scene
from knnviz.session import reports
from knnviz.session.controls import translate_titles
from knnviz.session.holdout_controls import SPLIT_TITLES
from knnviz.session.results import Results
from knnviz.session.session import Session
from knnviz.session.tested_rows import build_tested_rows
from knnviz.ui.charts import show_chart
from knnviz.ui.comparison import show_comparison
from knnviz.ui.mounts import mount_component
from knnviz.ui.second_file import show_second_file
from knnviz.ui.widgets import (
    show_button,
    show_control,
    show_input_errors,
    show_progress_bar,
    show_sections,
    show_select,
    show_text,
)


def show_choose_k(session: Session, results: Results) -> None:
    scene = session.scene
    if scene.has_test_file:
        file_column = st.container()
    else:
        split_column, file_column = st.columns(2, gap="medium", vertical_alignment="bottom")
        with split_column:
            _show_split_controls(scene)
    with file_column, st.container(horizontal=True, vertical_alignment="center"):
        show_control(
            st.toggle,
            translate("Show the test rows in the plot"),
            scene.shows_test_rows,
            lambda is_on: SetDisplayOption("shows_test_rows", is_on),
        )
        with st.container(width="stretch" if scene.has_test_file else 300):
            show_second_file(session, "test", translate("Test on a second file"))

    views = {translate("Scores by k"): _show_scores}
    if not results.dataset.classes:
        views[translate("Residuals")] = _show_residuals
    elif len(results.dataset.classes) == 2:
        views[translate("ROC curve")] = _show_roc
    views[translate("Compare")] = show_comparison
    # Only the open tab is computed.
    tabs = st.tabs(list(views), key=", ".join(views), on_change="rerun")
    for tab, show_view in zip(tabs, views.values(), strict=True):
        if tab.open:
            with tab:
                show_view(session, results)


def _show_split_controls(scene: Scene) -> None:
    split = scene.split
    method_column, size_column, seed_column = st.columns([5, 3, 2])
    with method_column:
        titles = translate_titles(SPLIT_TITLES)
        show_select(
            translate("Test on"), split.method, lambda method: SetSplit(method=method), titles
        )
    with size_column:
        if split.method == "folds":
            show_control(
                st.number_input,
                translate("Folds"),
                split.folds,
                lambda folds: SetSplit(folds=folds),
                min_value=2,
                max_value=MAX_FOLDS,
            )
        elif split.method != "leave-one-out":
            percentage = round(split.part * 100, 6)
            show_control(
                st.number_input,
                translate("Held out, %"),
                percentage,
                lambda value: SetSplit(part=value / 100),
                # `Split` allows any fraction, and Streamlit raises for a value beyond the limits.
                min_value=min(0.1, percentage),
                max_value=max(99.0, percentage),
                step=5.0,
                format="%g",
            )
    with seed_column:
        if split.method in ("random", "folds"):
            show_control(st.number_input, translate("Seed"), scene.seed, SetSeed, min_value=0)


def _show_scores(session: Session, results: Results) -> None:
    left, right = st.columns(2, gap="medium")
    with left, show_input_errors():
        with show_progress_bar(translate("Judging every k")) as progress:
            selection = reports.get_k_selection(results, progress)
        show_chart(build_curve_chart(selection, results.k), "curve")
        show_text(join_sentences(describe_recommendation(selection)), tone="plain")
        k = selection.recommended_k
        show_button(translate("Use k = {k}", k=k), AdoptK(k), disabled=results.k == k)
        show_text(join_sentences(describe_curve(selection.curve)))
    with right, show_input_errors():
        _show_test_results(session, results, _get_evaluation(session, results))


def _show_roc(session: Session, results: Results) -> None:
    left, right = st.columns(2, gap="medium")
    with show_input_errors():
        evaluation = _get_evaluation(session, results)
        positive_code = evaluation.get_positive_code(session.threshold)
        with left:
            if chart := build_roc_chart(evaluation, evaluation.clamp_k(results.k), positive_code):
                show_chart(chart, "roc")
                _show_threshold_controls(evaluation, evaluation.classes[positive_code])
            else:
                show_text(
                    translate(
                        "An ROC curve needs test rows of both classes, and of no other class."
                    )
                )
        with right:
            _show_test_results(session, results, evaluation)


def _show_threshold_controls(evaluation: Evaluation, positive_class: str) -> None:
    min_share = evaluation.threshold.min_share if evaluation.threshold else None
    class_column, share_column = st.columns([2, 3])
    with class_column:
        titles = {name: name for name in evaluation.classes}
        show_select(
            translate("Positive class"),
            positive_class,
            lambda name: SetThreshold(name, min_share),
            titles,
        )
    with share_column:
        show_control(
            st.slider,
            translate("Threshold on its vote share"),
            0.5 if min_share is None else min_share,
            lambda share: SetThreshold(positive_class, share),
            min_value=0.0,
            max_value=1.0,
            step=0.01,
        )
    show_text(
        translate("The threshold applies to these test results only, not to the plot or the query.")
    )


def _show_residuals(session: Session, results: Results) -> None:
    with show_input_errors():
        evaluation = _get_evaluation(session, results)
        k = evaluation.clamp_k(results.k)
        show_sections([build_evaluation_section(evaluation, k)], translate("Test results"))
        charts = build_regression_charts(evaluation, k)
        for index, column in enumerate(st.columns(len(charts), gap="medium")):
            with column:
                show_chart(charts[index], f"residuals {index}")


def _show_test_results(session: Session, results: Results, evaluation: Evaluation) -> None:
    k = evaluation.clamp_k(results.k)
    # The mounted component renders the section's table, which is the confusion matrix.
    show_sections(
        [replace(build_evaluation_section(evaluation, k), table=[])], translate("Test results")
    )
    if evaluation.threshold:
        show_button(
            translate("Use the majority vote"),
            SetThreshold(evaluation.threshold.positive_class, None),
        )
    mount_component("tested", tested=build_tested_rows(session, results, evaluation, k))
    show_text(
        *reports.get_test_file_notes(results),
        translate("A click on a row makes it the query, and only training rows vote."),
    )
    if fold_section := build_fold_section(evaluation, k):
        show_sections([fold_section], translate("Folds"))
    with st.popover(translate("Method and ties")):
        show_text(
            describe_method(results.predictor, max_features=30),
            *describe_split(evaluation, results.scene.seed),
            *(describe_ties(evaluation, k) or [translate("No row was a tie.")]),
            tone="plain",
        )


def _get_evaluation(session: Session, results: Results) -> Evaluation:
    with show_progress_bar(translate("Testing")) as progress:
        return reports.get_evaluation(session, results, progress)
