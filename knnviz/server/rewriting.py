"""Changes to two of Streamlit's own responses, for which it has no configuration option."""

import json
import re
from collections.abc import Callable

from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Receive, Scope, Send

from knnviz.page_metadata import render_metadata
from knnviz.server.buffered_response import fetch_response, send_response

_STREAMLIT_ICON = re.compile(rb'<link rel="shortcut icon"[^>]*>')
# Without these, Streamlit sends the whole body, uncompressed.
_IGNORED_HEADERS = (b"accept-encoding", b"if-none-match", b"if-modified-since", b"range")


class RewriteMiddleware:
    """Applies `rewrite_body` to the body of each successful response to `GET path`."""

    def __init__(self, app: ASGIApp, path: str, rewrite_body: Callable[[bytes], bytes]) -> None:
        self._app, self._path, self._rewrite_body = app, path, rewrite_body

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "GET" or scope["path"] != self._path:
            await self._app(scope, receive, send)
            return
        headers = [header for header in scope["headers"] if header[0] not in _IGNORED_HEADERS]
        start, body = await fetch_response(self._app, {**scope, "headers": headers}, receive)
        if start["status"] == 200:
            body = self._rewrite_body(body)
            MutableHeaders(scope=start)["Content-Length"] = str(len(body))
        await send_response((start, body), send)


def block_error_dialogs(host_config: bytes) -> bytes:
    """The modal "Connection error" dialog would take the focus from the offline editor."""
    return json.dumps(json.loads(host_config) | {"blockErrorDialogs": True}).encode()


def replace_metadata(index_html: bytes) -> bytes:
    """A link preview runs no script, so `st.set_page_config` does not reach it."""
    without_icon = _STREAMLIT_ICON.sub(b"", index_html)
    return without_icon.replace(b"<title>Streamlit</title>", render_metadata().encode())
