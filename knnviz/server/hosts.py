"""Validation of the Host header, against DNS rebinding.

Any site can make its own name resolve to this server, and its scripts are then same-origin. Only
the Host header tells such a request from a legitimate one.
"""

import ipaddress
from collections.abc import Callable
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from knnviz.messages import Message

type HostPredicate = Callable[[str], bool]


class HostCheckMiddleware:
    """Rejects every request and WebSocket whose Host header fails `is_allowed`, Streamlit's too.

    `health_path` is exempt, as load balancers request it by IP address.
    """

    def __init__(self, app: ASGIApp, is_allowed: HostPredicate, health_path: str) -> None:
        self._app, self._is_allowed, self._health_path = app, is_allowed, health_path

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope["type"] != "lifespan" and scope["path"] != self._health_path:
            host = Headers(scope=scope).get("Host", "")
            if not self._is_allowed(host):
                message = Message(
                    "host_not_allowed",
                    "This knnviz server does not accept the host {host:quoted 100}. To allow it, "
                    "start the server with --server.allowedHosts and that name, without the port.",
                    host=host,
                )
                app = PlainTextResponse(str(message), status_code=403)
        await app(scope, receive, send)


def is_loopback_host(host: str) -> bool:
    """Return whether the Host header `host`, which may have a port, names this machine."""
    try:
        return "@" not in host and is_loopback_address(urlsplit(f"//{host}").hostname or "")
    except ValueError:
        return False


def is_loopback_address(address: str) -> bool:
    """`address` is an IP address or a name. Names are not resolved, as any can map to 127.0.0.1."""
    try:
        return ipaddress.ip_address(address).is_loopback
    except ValueError:
        return address.lower().removesuffix(".") == "localhost"
