"""The "Best model" panel."""

from typing import Any

import streamlit as st

from knnviz.analysis.tuning import TuningResult
from knnviz.explanation import tuning as tuning_text
from knnviz.figures.selection_curve import build_selection_chart
from knnviz.i18n import mark_translatable
from knnviz.messages import Message, translate
from knnviz.scene.actions import AdoptModel, SetTuningOptions, StartTuning, StopTuning
from knnviz.scene.scene import Scene
from knnviz.session.controls import translate_titles
from knnviz.session.results import Results
from knnviz.session.session import Session
from knnviz.session.tuner import Tuner
from knnviz.session.tuning_options import TuningOptions, list_searchable_columns
from knnviz.ui.charts import show_chart
from knnviz.ui.widgets import show_button, show_control, show_sections, show_select, show_text

_MAX_SELECTED_COLUMNS = 60
_SCORING_TITLES = {
    "accuracy": mark_translatable("Accuracy"),
    "balanced_accuracy": mark_translatable("Balanced accuracy"),
    "f1_macro": mark_translatable("Macro F1"),
}


def show_best_model(session: Session, results: Results) -> None:
    scene, options, tuner = results.scene, session.tuning_options, session.tuner
    outcome, allowed_names = tuner and tuner.outcome, options.list_allowed_columns(scene)
    is_running = tuner is not None and outcome is None
    _show_options(scene, options, is_running)
    if tuner and is_running:
        _show_progress(tuner, translate("Searching. The picture stays live meanwhile."))
        show_button(translate("Stop"), StopTuning())
    elif isinstance(outcome, TuningResult):
        show_button(translate("Search again"), StartTuning(), disabled=not allowed_names)
        _show_tuning_result(outcome, scene, options)
    else:
        show_button(
            translate("Find the best model"),
            StartTuning(),
            type="primary",
            disabled=not allowed_names,
        )
        if isinstance(outcome, Message):
            show_text(outcome, tone="error")
        show_text(
            translate(
                "This tries values of k, metrics, scalings, weights and sets of these columns."
            ),
            *tuning_text.describe_metric_limits(scene.hyperparameters.metric),
        )
        if session.is_tuning_outdated:
            show_text(
                translate("The last search no longer holds: the table or how it is used changed."),
                tone="note",
            )


def _show_options(scene: Scene, options: TuningOptions, is_disabled: bool) -> None:
    columns_container, scoring_container = st.columns([3, 1], gap="medium")
    with columns_container:
        _show_column_select(scene, options.list_allowed_columns(scene), is_disabled)
    if scoring := options.get_scoring(scene):
        titles = translate_titles(_SCORING_TITLES)
        with scoring_container:
            show_select(
                translate("Maximize"),
                scoring,
                lambda value: SetTuningOptions(scoring=value),
                titles,
            )


def _show_column_select(scene: Scene, allowed_names: tuple[str, ...], is_disabled: bool) -> None:
    """For a wide table, select the excluded columns instead if there are fewer of those."""
    names, allowed_set = list_searchable_columns(scene, allowed_names), set(allowed_names)
    is_inverted = len(allowed_names) > max(_MAX_SELECTED_COLUMNS, len(names) / 2)

    def create_action(selection: list[str]) -> SetTuningOptions:
        selected_names = set(selection)
        columns = tuple(name for name in names if (name in selected_names) != is_inverted)
        return SetTuningOptions(columns=columns)

    def show_multiselect(label: str, value: list[str], **options: Any) -> None:
        st.multiselect(label, names, value, wrap=True, **options)

    if is_inverted:
        label = translate("Columns that the search may not use")
        placeholder = translate("None: it may use all {count:,}", count=len(names))
    else:
        label = translate("Columns that the search may use")
        placeholder = translate("Choose columns")
    show_control(
        show_multiselect,
        label,
        [name for name in names if (name in allowed_set) != is_inverted],
        create_action,
        placeholder=placeholder,
        disabled=is_disabled,
    )


@st.fragment(run_every=0.4)
def _show_progress(tuner: Tuner, label: str) -> None:
    """The caller translates `label`, as a fragment reruns outside the session's language."""
    if tuner.outcome or tuner.is_cancelled:
        st.rerun()
    st.progress(tuner.progress, label)


def _show_tuning_result(result: TuningResult, scene: Scene, options: TuningOptions) -> None:
    allowed_names = options.list_allowed_columns(scene)
    has_same_scoring = options.get_scoring(scene) in (None, result.scoring)
    if not has_same_scoring or set(allowed_names) != set(result.feature_names):
        show_text(
            translate(
                "This result is from a search with other columns or another score. Search again "
                "to use those above."
            ),
            tone="note",
        )
    left, right = st.columns(2, gap="medium")
    with left:
        summary = tuning_text.build_best_model_section(result, scene.hyperparameters.metric)
        show_sections([summary], translate("Best model"))
        _show_result_actions(result, scene, allowed_names)
        if recall_sections := tuning_text.build_recall_sections(result):
            show_sections(recall_sections, translate("Recall"))
    with right:
        if selection_sections := tuning_text.build_selection_sections(result):
            show_chart(build_selection_chart(result), "selection_curve", height=280)
        sections = [*selection_sections, *tuning_text.build_comparison_sections(result)]
        show_sections(sections, translate("What helped"))


def _show_result_actions(
    result: TuningResult, scene: Scene, allowed_names: tuple[str, ...]
) -> None:
    features, k = tuple(result.get_feature_names(result.best)), result.best.k
    best, current = result.best.hyperparameters, scene.hyperparameters
    assert best.scaling != "auto"
    is_in_use = (set(features), k) == (set(scene.roles.features), scene.k) and all(
        getattr(best, name) == getattr(current, name)
        for name in ("metric", "scaling", "weights", "class_weight")
    )
    allowed_set = set(allowed_names)
    excluded_names = [name for name in features if name not in allowed_set]
    leak_names = set(result.leak_check.names if result.leak_check else ())
    with st.container(horizontal=True):
        action = AdoptModel(features, best.metric, best.scaling, best.weights, k, best.class_weight)
        is_disabled = is_in_use or bool(excluded_names)
        show_button(translate("Use this model"), action, type="primary", disabled=is_disabled)
        if allowed_set & leak_names and allowed_set - leak_names:
            columns = tuple(name for name in allowed_names if name not in leak_names)
            show_button(translate("Search without the suspected leak"), StartTuning(columns))
    if is_in_use:
        show_text(translate("This model is in use. Undo brings back the one before."))
    elif excluded_names:
        note = translate(
            "This model needs {names:quoted_list}, which you have left out.",
            names=excluded_names,
        )
        show_text(note)
    else:
        show_text(
            translate("This replaces the features, the settings and k of the model in the picture.")
        )
