"""The page, top to bottom. The first screen is the explorer, which the browser renders."""

import json
from contextlib import suppress
from pathlib import Path

import streamlit as st

from knnviz.errors import InputError
from knnviz.i18n import SOURCE_LANGUAGE, mark_translatable
from knnviz.messages import translate, use_page_text
from knnviz.page_metadata import PAGE_TITLE, get_icon_url
from knnviz.server.session_store import SessionStore
from knnviz.session.session import Session
from knnviz.session.view_models import RenderedState, TabIdentity
from knnviz.ui.best_model import show_best_model
from knnviz.ui.choose_k import show_choose_k
from knnviz.ui.classify_file import show_classify_file
from knnviz.ui.mounts import get_tab_identity, mount_component
from knnviz.ui.widgets import collect_widget_actions

_STYLESHEET = (Path(__file__).parent / "streamlit.css").read_text(encoding="utf-8")
_PANELS = {
    mark_translatable("Choose k"): show_choose_k,
    mark_translatable("Best model"): show_best_model,
    mark_translatable("Classify a file"): show_classify_file,
}


def show_page(store: SessionStore, site_url: str | None = None) -> None:
    tab = get_tab_identity()
    session = store.get_session(tab.id) if tab else None
    with use_page_text(session.language if session else SOURCE_LANGUAGE):
        _show_contents(tab, session, site_url)


def _show_contents(tab: TabIdentity | None, session: Session | None, site_url: str | None) -> None:
    st.set_page_config(translate(PAGE_TITLE), get_icon_url(), layout="wide")
    theme_label = json.dumps(translate("Theme"), ensure_ascii=False)
    st.html(f"<style>{_STYLESHEET}:root {{ --kv-theme-label: {theme_label}; }}</style>")
    # Closed panels are not rendered, so the explorer's actions then need no rerun.
    is_any_open = any(st.session_state.get(name) for name in _PANELS)
    rendered, results = None, None
    if tab and session:
        for action in collect_widget_actions():
            session.dispatch_action(action)
        rendered = RenderedState(tab.connection_id, session.revision if is_any_open else None)
    mount_component("explorer", rendered=rendered, site_url=site_url)
    if session and is_any_open:
        with suppress(InputError):
            results = session.get_results().whole_table
    # The containers are created on every run, so that an open one stays open.
    with st.container(key="panels"):
        panels = [st.expander(translate(name), key=name, on_change="rerun") for name in _PANELS]
    for panel, show_panel in zip(panels, _PANELS.values(), strict=True):
        if session and results and panel.open:
            with panel:
                show_panel(session, results)
