"""The routes under /knnviz."""

import asyncio
import secrets
from contextlib import suppress
from functools import partial

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route, WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from knnviz.messages import use_page_text
from knnviz.server.assets import ASSET_VERSION, serve_asset
from knnviz.server.connection import Connection
from knnviz.server.job_routing import choose_restore_pool
from knnviz.server.session_store import SessionStore
from knnviz.server.workers import WorkerPools
from knnviz.session.encoding import encode_json
from knnviz.session.protocol import Hello, decode_hello
from knnviz.session.session import Session
from knnviz.session.welcome import build_welcome


def build_routes(prefix: str, store: SessionStore, max_file_size: int) -> Mount:
    # Any site can open a socket to this server, but only our own origin can read the ticket.
    ticket = secrets.token_urlsafe()
    connections_by_tab: dict[str, Connection] = {}
    pools = WorkerPools()
    welcome = build_welcome(max_file_size, ticket, ASSET_VERSION)

    async def serve_welcome(_: Request) -> Response:
        headers = {"Cache-Control": "no-store"}
        return Response(encode_json(welcome), headers=headers, media_type="application/json")

    async def open_session(hello: Hello) -> tuple[Session, bool]:
        # If the tab has used another server since, the session here is out of date.
        existing_session = store.get_session(hello.tab) if hello.last_ticket == ticket else None
        session = existing_session or await _start_session(store, pools, hello)
        store.store_session(hello.tab, session)
        # The previous id is still connected if this tab is a duplicate.
        previous_session = store.get_session(hello.previous_tab)
        if previous_session and hello.previous_tab not in connections_by_tab:
            previous_session.cancel_search()
        return session, existing_session is None

    async def serve_socket(socket: WebSocket) -> None:
        await socket.accept()
        with suppress(WebSocketDisconnect):
            hello = await _receive_hello(socket)
            if hello is None or hello.ticket != ticket:
                return await socket.close()
            # A half-open socket can outlive the one that the tab opened to replace it.
            if replaced_connection := connections_by_tab.get(hello.tab):
                replaced_connection.stop_serving()
            connection = connections_by_tab[hello.tab] = Connection(socket, max_file_size, pools)
            try:
                with use_page_text(hello.language):
                    await connection.serve_tab(partial(open_session, hello))
            finally:
                if connections_by_tab.get(hello.tab) is connection:
                    del connections_by_tab[hello.tab]
                    store.schedule_expiry(hello.tab)

    return Mount(
        f"{prefix}/knnviz",
        routes=[
            Route("/welcome", serve_welcome),
            WebSocketRoute("/socket", serve_socket),
            Route("/{version}/{path:path}", serve_asset),
        ],
    )


async def _receive_hello(socket: WebSocket) -> Hello | None:
    try:
        return decode_hello(await socket.receive_text())
    except ValueError:
        return None


async def _start_session(store: SessionStore, pools: WorkerPools, hello: Hello) -> Session:
    session, is_abandoned = store.create_session(), False
    if not (stored_session := hello.stored_session):
        return session
    # After a reload, the session of the tab's previous id has its files and its running search.
    previous_session = store.get_session(hello.previous_tab)

    def restore_session() -> None:
        session.restore_state(stored_session, previous_session)
        if is_abandoned:
            session.cancel_search()

    try:
        await choose_restore_pool(pools, previous_session).run_job(restore_session)
    except asyncio.CancelledError:
        # The tab has gone, so nothing else would stop a search that restoring starts.
        is_abandoned = True
        session.cancel_search()
        raise
    return session
