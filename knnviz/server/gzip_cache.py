"""Compression of responses, done once per static asset for both Streamlit's and ours."""

import posixpath

from starlette.datastructures import Headers
from starlette.middleware.gzip import GZipMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

from knnviz.server.buffered_response import BufferedResponse, fetch_response, send_response


class GzipCacheMiddleware:
    """Compresses every response, and caches the assets whose `Cache-Control` is `immutable`."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = GZipMiddleware(app, compresslevel=5)
        self._responses: dict[str, BufferedResponse] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not _is_cacheable_request(scope):
            await self._app(scope, receive, send)
            return
        path = posixpath.normpath(scope["path"])
        if path in self._responses:
            await send_response(self._responses[path], send)
            return
        start, body = await fetch_response(self._app, scope, receive)
        cache_control = Headers(raw=start["headers"]).get("Cache-Control", "")
        if start["status"] == 200 and "immutable" in cache_control:
            self._responses[path] = start, body
        await send_response((start, body), send)


def _is_cacheable_request(scope: Scope) -> bool:
    """Return whether the request is a GET for a whole static asset, and accepts gzip."""
    if scope.get("method") != "GET":
        return False
    path, headers = scope["path"], Headers(scope=scope)
    is_asset = "/static/" in path or path.endswith((".js", ".css"))
    return is_asset and "gzip" in headers.get("Accept-Encoding", "") and "Range" not in headers
