"""The web application: Streamlit's page, with our assets and sockets mounted beside it."""

import os
import sys
import threading
import webbrowser
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

import streamlit as st
from starlette.middleware import Middleware
from streamlit.web.server.starlette.starlette_websocket import is_host_allowed

from knnviz.analysis.request import REQUEST_ENV_VAR, Request
from knnviz.scene.loading import open_request, open_table
from knnviz.scene.samples import open_localized_sample, open_sample
from knnviz.scene.scene import Scene
from knnviz.scene.transforms import with_query
from knnviz.server.gzip_cache import GzipCacheMiddleware
from knnviz.server.hosts import (
    HostCheckMiddleware,
    HostPredicate,
    is_loopback_address,
    is_loopback_host,
)
from knnviz.server.rewriting import RewriteMiddleware, block_error_dialogs, replace_metadata
from knnviz.server.routes import build_routes
from knnviz.server.session_store import SessionStore
from knnviz.server.workers import SWITCH_INTERVAL_SECONDS
from knnviz.session.session import Session
from knnviz.site_url import get_site_url
from knnviz.tables.limits import get_upload_limit, set_upload_limit
from knnviz.ui.page import show_page


def build_app_arguments() -> tuple[Callable[[], None], dict[str, Any]]:
    """Return the page function and the keyword arguments for `st.App`."""
    request_json = os.environ.get(REQUEST_ENV_VAR)
    request = Request() if request_json is None else Request.from_json(request_json)
    scene, files = _open_requested_scene(request)
    store = SessionStore(
        lambda: Session(scene or open_localized_sample("movies"), dict(files), startup_files=files),
        st.get_option("server.disconnectedSessionTTL"),
    )
    set_upload_limit(st.get_option("server.maxUploadSize") * 2**20)
    sys.setswitchinterval(SWITCH_INTERVAL_SECONDS)
    prefix = f"/{_get_base_path()}".rstrip("/")
    is_allowed = _choose_host_predicate(serves_file=bool(files))
    return partial(show_page, store, get_site_url()), {
        "routes": [build_routes(prefix, store, get_upload_limit())],
        "middleware": [
            Middleware(HostCheckMiddleware, is_allowed, f"{prefix}/_stcore/health"),
            Middleware(GzipCacheMiddleware),
            Middleware(RewriteMiddleware, f"{prefix}/_stcore/host-config", block_error_dialogs),
            Middleware(RewriteMiddleware, f"{prefix}/", replace_metadata),
        ],
        "lifespan": _open_browser_on_startup,
    }


def _choose_host_predicate(serves_file: bool) -> HostPredicate:
    """Without `server.allowedHosts`, Streamlit accepts any host, which exposes a local file."""
    is_local = is_loopback_address(st.get_option("server.address") or "")
    if serves_file and is_local and not st.get_option("server.allowedHosts"):
        return is_loopback_host
    return is_host_allowed


def _open_requested_scene(request: Request) -> tuple[Scene | None, dict[str, bytes]]:
    """Return the scene that the command line requests, if any, and its file by key."""
    if request.path:
        return open_request(request)
    if request == Request():
        return None, {}
    movies = open_sample("movies")
    return with_query(open_table(movies.origin, request), movies.query), {}


@asynccontextmanager
async def _open_browser_on_startup(_: object) -> AsyncIterator[None]:
    """Streamlit opens a browser itself only for a plain script, not for an `st.App`."""
    if not st.get_option("server.headless"):
        address = st.get_option("server.address")
        host = "localhost" if address in (None, "", "0.0.0.0", "::") else address
        host = f"[{host}]" if ":" in host else host  # an IPv6 address
        scheme = "https" if st.get_option("server.sslCertFile") else "http"
        url = f"{scheme}://{host}:{st.get_option('server.port')}/{_get_base_path()}"
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
    yield


def _get_base_path() -> str:
    return st.get_option("server.baseUrlPath").strip("/")
