"""Widgets that show a scene's values and dispatch actions, and safe output of users' text.

Streamlit renders Markdown in labels and messages. Users' text therefore goes only into
`show_text`, `show_sections` and the options of select boxes.
"""

import secrets
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal

import streamlit as st

from knnviz.errors import InputError
from knnviz.explanation.sections import Section, render_paragraphs, render_sections
from knnviz.markup import render_html
from knnviz.messages import Message
from knnviz.progress import ProgressCallback
from knnviz.scene.actions import Action
from knnviz.session.controls import SelectControl

type Tone = Literal["muted", "plain", "note", "error"]

_PROGRESS_DELAY_SECONDS = 0.7
_PROGRESS_INTERVAL_SECONDS = 0.1


@dataclass
class _WidgetBinding:
    key: str  # in `st.session_state`
    value: Any  # the last value seen in the widget
    create_action: Callable[[Any], Action]
    is_button: bool = False


def show_control(
    widget: Callable[..., object],
    label: str,
    value: object,
    create_action: Callable[[Any], Action],
    *,
    control_id: str | None = None,
    **options: Any,
) -> None:
    """Show a widget that always has `value`. Choosing another dispatches `create_action(choice)`.

    `control_id` is needed if `label` is not unique. `options` are passed to `widget`.
    """
    bindings, control_id = _get_bindings(), control_id or label
    # A new value needs a new key: a late report of the old value would look like a new choice.
    is_current = control_id in bindings and bindings[control_id].value == value
    key = bindings[control_id].key if is_current else secrets.token_hex(8)
    bindings[control_id] = _WidgetBinding(key, value, create_action)
    if widget == st.selectbox:
        options["index"] = options["options"].index(value)
    else:
        options["value"] = value
    widget(label, key=key, **options)


def show_select(
    label: str, value: object, create_action: Callable[[Any], Action], titles: Mapping[Any, str]
) -> None:
    """Show a select box whose options are the keys of `titles`."""
    show_control(
        st.selectbox, label, value, create_action, options=list(titles), format_func=titles.get
    )


def show_select_control(select: SelectControl, control_id: str) -> None:
    titles = {option.value: option.title for option in select.options}
    show_control(
        st.selectbox,
        select.label,
        select.value,
        select.create_action,
        control_id=control_id,
        options=list(titles),
        format_func=lambda value: titles.get(value, value),
        accept_new_options=select.custom_value is not None,
    )


def show_button(label: str, action: Action, **options: Any) -> None:
    key = f"button {label}"
    _get_bindings()[label] = _WidgetBinding(key, False, lambda _: action, is_button=True)
    st.button(label, key=key, **options)


def collect_widget_actions() -> list[Action]:
    """Poll the widgets, as Streamlit skips or invents callbacks around an interrupted run."""
    actions = []
    for binding in list(_get_bindings().values()):
        value = st.session_state.get(binding.key, binding.value)
        if value != binding.value:
            if not binding.is_button:
                binding.value = value
            actions.append(binding.create_action(value))
    return actions


def _get_bindings() -> dict[str, _WidgetBinding]:
    return st.session_state.setdefault("widget_bindings", {})


def show_text(*sentences: str | Message, tone: Tone = "muted") -> None:
    if sentences:
        role = t' role="alert"' if tone == "error" else t""
        body = render_paragraphs([str(sentence) for sentence in sentences])
        st.html(render_html(t'<div class="kv-message kv-{tone}"{role}>{body}</div>'))


def show_sections(sections: Iterable[Section], label: str) -> None:
    body = render_sections(sections)
    markup = t'<section class="kv-sections" aria-label="{label}" tabindex="0">{body}</section>'
    st.html(render_html(markup))


@contextmanager
def show_input_errors() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        show_text(error.message, tone="error")


@contextmanager
def show_progress_bar(label: str) -> Iterator[ProgressCallback]:
    """The bar appears only for a slow job. Each update lets a newer run interrupt this one."""
    placeholder, next_update_time = st.empty(), time.monotonic() + _PROGRESS_DELAY_SECONDS

    def report_progress(fraction: float) -> None:
        nonlocal next_update_time
        if time.monotonic() >= next_update_time:
            placeholder.progress(fraction, label)
            next_update_time = time.monotonic() + _PROGRESS_INTERVAL_SECONDS

    try:
        yield report_progress
    except InputError:
        placeholder.empty()
        raise
    placeholder.empty()
