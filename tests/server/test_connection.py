"""Scheduling, limits and downloads, with the routes in this process so that jobs can be blocked."""

import asyncio
import queue
import socket
import threading
import time
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
import uvicorn
from starlette.applications import Starlette

from knnviz.errors import InputError
from knnviz.export import download_stream
from knnviz.scene.samples import open_sample
from knnviz.server import session_store
from knnviz.server.routes import build_routes
from knnviz.server.session_store import SessionStore
from knnviz.session import tuner
from knnviz.session.session import Session
from support.socket_client import connect_client

_TIMEOUT_SECONDS = 60
_MAX_FILE_SIZE = 2**20
_SMALL_FILE = b"x,y,class\n1,1,a\n2,1,a\n8,9,b\n9,9,b\n"
_WIDE_FILE = b"blocked," * 1_000 + b"\n"


def wait_until(condition):
    deadline = time.monotonic() + _TIMEOUT_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


@pytest.fixture
def server():
    """A server that blocks on a file that starts with "blocked", until `unblock` is set."""
    blocked_files, unblock = queue.Queue(), threading.Event()

    class BlockingSession(Session):
        def add_file(self, data, file_id):
            if data.startswith(b"blocked"):
                blocked_files.put(data)
                unblock.wait()
                data = _SMALL_FILE
            return super().add_file(data, file_id)

    scene = open_sample("movies")
    store = SessionStore(lambda: BlockingSession(scene), ttl_seconds=600)
    app = Starlette(routes=[build_routes("", store, _MAX_FILE_SIZE)])
    http_server = uvicorn.Server(uvicorn.Config(app, log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener, ExitStack() as clients:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=lambda: asyncio.run(http_server.serve([listener])))
        thread.start()

        def open_tab(waits_for_state=True, **hello):
            client = clients.enter_context(connect_client(url, **hello))
            if waits_for_state:
                client.wait_for_acknowledgement()
            return client

        def close_tab(client):
            """Return once the server has handled the disconnection."""
            client.socket.close()
            wait_until(lambda: client.hello["tab"] in store._expiry_timers)

        yield SimpleNamespace(
            open_tab=open_tab,
            close_tab=close_tab,
            store=store,
            blocked_files=blocked_files,
            unblock=unblock,
        )
        unblock.set()
        clients.close()
        http_server.should_exit = True
        thread.join()


def start_blocked_uploads(server, upload_count):
    """Return the clients once the first two uploads, which fill their pool, are running."""
    clients = [server.open_tab() for _ in range(upload_count)]
    for index, client in enumerate(clients):
        client.send_upload(_WIDE_FILE + str(index).encode())
        if index < 2:
            server.blocked_files.get(timeout=_TIMEOUT_SECONDS)
    return clients


def test_small_jobs_finish_while_large_uploads_are_blocked(server):
    uploaders = start_blocked_uploads(server, 12)
    newcomer = server.open_tab()
    assert "figure" in newcomer.view_models
    newcomer.send_action("open_sample", key="iris")
    newcomer.send_upload(_SMALL_FILE)
    assert newcomer.wait_for_acknowledgement()["file"]
    newcomer.request_download("table")
    assert b"8,9,b" in newcomer.receive_download()[1]
    hello = {"previousTab": newcomer.hello["tab"], "storedSession": newcomer.get_stored_session()}
    assert server.open_tab(**hello).state["file"] == newcomer.state["file"]
    assert server.blocked_files.empty()
    server.unblock.set()
    assert all(client.wait_for_acknowledgement()["file"] for client in uploaders)


def test_slow_jobs_that_were_estimated_as_short_do_not_stall_their_pool(server):
    for client in [server.open_tab(), server.open_tab()]:
        client.send_upload(b"blocked")
        server.blocked_files.get(timeout=_TIMEOUT_SECONDS)
    newcomer = server.open_tab()
    newcomer.send_upload(_SMALL_FILE)
    assert newcomer.wait_for_acknowledgement()["file"]


def test_tab_that_reconnects_to_its_busy_session_does_not_stall_a_newcomer(server):
    hello = start_blocked_uploads(server, 1)[0].hello
    client = server.open_tab(waits_for_state=False, **hello, lastTicket=hello["ticket"])
    client.wait_until(lambda: "isNew" in client.view_models)
    assert "figure" in server.open_tab().view_models


def test_queued_job_of_a_closed_tab_never_runs_and_a_running_one_keeps_its_thread(server):
    running, _, queued, last = start_blocked_uploads(server, 4)
    server.close_tab(queued)
    server.close_tab(running)
    server.open_tab()
    assert server.blocked_files.empty()
    server.unblock.set()
    last.wait_for_acknowledgement()
    assert list(server.blocked_files.queue) == [_WIDE_FILE + b"3"]


@pytest.fixture
def searches(monkeypatch):
    """The thread of each search. A search runs until it is stopped, or the test ends."""
    threads, test_end = [], threading.Event()

    def run_endless_search(predictor, max_k, report_progress, scoring):
        threads.append(threading.current_thread())
        while not test_end.wait(0.005):
            report_progress(0.5)
        raise InputError("test_ended", "The test has ended.")

    monkeypatch.setattr(tuner, "tune_model", run_endless_search)
    yield threads
    test_end.set()


def start_search(server, searches):
    client = server.open_tab()
    client.send_action("start_tuning")
    client.wait_for_acknowledgement()
    wait_until(lambda: searches)
    return client


def test_search_stops_after_its_tab_closes(server, searches, monkeypatch):
    monkeypatch.setattr(session_store, "SEARCH_GRACE_SECONDS", 0)
    server.close_tab(start_search(server, searches))
    wait_until(lambda: not searches[0].is_alive())


def test_search_survives_a_short_outage(server, searches):
    client = start_search(server, searches)
    server.close_tab(client)
    tab_id = client.hello["tab"]
    timers = server.store._expiry_timers[tab_id]
    server.open_tab(tab=tab_id, lastTicket=client.hello["ticket"])
    assert all(timer.cancelled() for timer in timers)
    assert server.store.get_session(tab_id).tuner.thread is searches[0]


@pytest.mark.parametrize("is_duplicate", [False, True], ids=["reload", "duplicated tab"])
def test_new_tab_id_inherits_the_search(server, searches, is_duplicate):
    client = start_search(server, searches)
    if not is_duplicate:
        server.close_tab(client)
    old_id = client.hello["tab"]
    new_client = server.open_tab(previousTab=old_id, storedSession=client.get_stored_session())
    assert server.store.get_session(new_client.hello["tab"]).tuner
    assert bool(server.store.get_session(old_id).tuner) == is_duplicate


@pytest.mark.parametrize("action_type", ["open_file", "paste_cells"])
def test_oversized_file_is_rejected_and_its_action_acknowledged(server, action_type):
    client = server.open_tab()
    client.send_action(action_type, bytes(_MAX_FILE_SIZE + 1), fileName="large.csv")
    state = client.wait_for_acknowledgement()
    assert "upload limit of 1 MB" in state["error"]
    assert (state["sample"], state["undoStepCount"]) == ("movies", 0)
    client.send_upload(_SMALL_FILE.ljust(_MAX_FILE_SIZE, b"\n"))
    state = client.wait_for_acknowledgement()
    assert state["file"] and state["error"] is None


def test_oversized_stored_file_is_rejected_and_no_longer_requested(server):
    client = server.open_tab()
    client.send_upload(_SMALL_FILE)
    client.wait_for_acknowledgement()
    client = server.open_tab(storedSession=client.get_stored_session())
    client.send_requested_file(*client.state["requestedFileKeys"], bytes(_MAX_FILE_SIZE + 1))
    client.wait_until(lambda: client.state["error"])
    assert "upload limit of 1 MB" in client.state["error"]
    assert client.state["requestedFileKeys"] == []


def test_download_is_not_generated_ahead_of_a_stalled_reader(server, monkeypatch):
    chunk, chunk_count, generated_indices = bytes(2**20), 100, []

    def iter_chunks():
        for index in range(chunk_count):
            generated_indices.append(index)
            yield chunk

    monkeypatch.setattr(download_stream, "iter_download", lambda *_: ("large.csv", iter_chunks()))
    client = server.open_tab()
    client.request_download("table")
    # Each round trip of another tab lets the download advance, if it can.
    other_client = server.open_tab()
    for _ in range(3 * chunk_count):
        other_client.send_action("set_k", k=1)
        other_client.wait_for_acknowledgement()
    assert len(generated_indices) < chunk_count / 2
    reply, data = client.receive_download()
    assert (reply["fileName"], len(data)) == ("large.csv", chunk_count * len(chunk))


def test_download_that_fails_in_mid_stream_has_an_error_and_no_file_name(server, monkeypatch):
    def iter_chunks():
        yield b"partial"
        raise InputError("test_error", "The second chunk failed.")

    monkeypatch.setattr(download_stream, "iter_download", lambda *_: ("table.csv", iter_chunks()))
    client = server.open_tab()
    client.request_download("table")
    reply, _ = client.receive_download()
    assert (reply["fileName"], reply["error"]) == (None, "The second chunk failed.")
    client.send_action("set_k", k=1)
    assert client.wait_for_acknowledgement()["k"] == 1
