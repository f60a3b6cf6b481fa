"""Mount points on Streamlit's page for the components that the browser renders itself."""

import msgspec
import streamlit as st

from knnviz.paths import read_web_asset
from knnviz.server.assets import ASSET_VERSION
from knnviz.session.view_models import MountData, RenderedState, TabIdentity, TestedRows

_MOUNT_SCRIPT = read_web_asset("app/mount.js")


def mount_component(
    name: str,
    *,
    rendered: RenderedState | None = None,
    label: str | None = None,
    tested: TestedRows | None = None,
    site_url: str | None = None,
) -> None:
    """`name` selects a component of web/app/page.js. The other parameters are as in `MountData`."""
    data = MountData(name, ASSET_VERSION, rendered, label, tested, site_url)
    component = st.components.v2.component("knnviz", js=_MOUNT_SCRIPT, isolate_styles=False)
    component(key=name, data=msgspec.to_builtins(data), on_tab_change=lambda: None)


def get_tab_identity() -> TabIdentity | None:
    """The explorer sets this state after its own actions, which also reruns the page."""
    state = (st.session_state.get("explorer") or {}).get("tab")
    return msgspec.convert(state, TabIdentity) if state else None
