"""The controls for a second file and its read options."""

from functools import partial

import streamlit as st

from knnviz.messages import translate
from knnviz.scene.actions import SecondFilePurpose, SetSecondFileReadOptions
from knnviz.session import reports
from knnviz.session.read_controls import build_read_selects
from knnviz.session.session import Session
from knnviz.ui.mounts import mount_component
from knnviz.ui.widgets import show_select_control


def show_second_file(session: Session, purpose: SecondFilePurpose, label: str) -> None:
    mount_component(f"{purpose} file", label=label)
    if source := session.second_files.get(purpose):
        sheets = reports.get_sheet_names(session, source.key)
        selects = build_read_selects(
            source.options, sheets, partial(SetSecondFileReadOptions, purpose)
        )
        with st.popover(translate("Correct its reading")):
            for field, select in selects.items():
                if field != "turn":
                    show_select_control(select, control_id=f"{purpose} {field}")
