"""The server, with WebSocket clients instead of a browser."""

import asyncio
import gzip
import json
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from urllib.error import HTTPError

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from support.server import fetch_url, run_server
from support.simulated_client import SimulatedClient


@pytest.fixture(scope="module")
def url():
    with run_server() as server:
        yield server.url


@pytest.fixture(scope="module")
def welcome(url):
    return json.loads(fetch_url(f"{url}/knnviz/welcome"))


@contextmanager
def open_socket(url, **hello):
    with connect(f"ws{url[4:]}/knnviz/socket", proxy=None) as socket:
        socket.send(json.dumps(hello))
        yield socket


def receive_state_update(socket):
    while "sessionState" not in (update := json.loads(socket.recv(timeout=60))):
        pass
    return update


def assert_compression_is_lossless(asset_url):
    first, cached = (fetch_url(asset_url, {"Accept-Encoding": "gzip"}) for _ in range(2))
    assert gzip.decompress(first) == gzip.decompress(cached) == fetch_url(asset_url)


def test_streamlit_script_is_identical_compressed_cached_and_uncompressed(url):
    path = re.search(r"static/js/index[^.]*[.][^.]*[.]js", fetch_url(url).decode())[0]
    assert_compression_is_lossless(f"{url}/{path}")


@pytest.mark.parametrize("path", ["app/page.js", "styles.css", "plotly.js"])
def test_asset_is_identical_compressed_cached_and_uncompressed(url, welcome, path):
    assert_compression_is_lossless(f"{url}/knnviz/{welcome['version']}/{path}")


def test_language_names_and_catalogs_are_served(url, welcome):
    locale_url = f"{url}/knnviz/{welcome['version']}/locale"
    names = json.loads(fetch_url(f"{locale_url}/names.json"))
    assert names == {"en": "English", "ko": "한국어", "zh-CN": "简体中文"}
    assert "Pasted table" in json.loads(fetch_url(f"{locale_url}/ko.json"))


@pytest.mark.parametrize(
    "path", ["outdated/dom.js", "{version}/app/offline.html", "{version}/locale/fr.json"]
)
def test_outdated_version_or_unlisted_file_is_not_served(url, welcome, path):
    with pytest.raises(HTTPError, match="404"):
        fetch_url(f"{url}/knnviz/{path.format(**welcome)}")


def test_stored_session_wins_only_if_the_tab_has_used_another_server(url, welcome):
    ticket = welcome["ticket"]

    def fetch_session(**hello):
        with open_socket(url, ticket=ticket, tab="returning", **hello) as socket:
            update = receive_state_update(socket)
        return update["sessionState"] | {"snapshots": update["snapshots"]}

    stored_session = fetch_session()
    stored_session["settings"]["k"] = 9
    assert fetch_session(storedSession=stored_session, lastTicket=ticket)["k"] == 3
    assert fetch_session(storedSession=stored_session, lastTicket="another")["k"] == 9


@pytest.mark.parametrize("hello", [{"ticket": "wrong", "tab": "rejected"}, {}])
def test_socket_is_closed_without_a_valid_hello(url, hello):
    with open_socket(url, **hello) as socket, pytest.raises(ConnectionClosed):
        socket.recv(timeout=60)


def test_invalid_action_is_acknowledged_and_unchanged_fields_are_not_resent(url, welcome):
    with open_socket(url, ticket=welcome["ticket"], tab="invalid action") as socket:
        assert "figure" in receive_state_update(socket)
        socket.send(json.dumps({"type": "action", "sequenceNumber": 1, "action": {"type": "?"}}))
        update = receive_state_update(socket)
    assert list(update) == ["sessionState"]
    assert update["sessionState"]["appliedSequenceNumber"] == 1
    assert "Reload" in update["sessionState"]["error"]


def test_concurrent_clients_each_get_the_predictions_for_their_own_table(url):
    clients = [SimulatedClient(url, index, seed=1, think_time=(0, 0.1)) for index in range(8)]

    async def run_clients():
        await asyncio.gather(*(client.run_session(["/"], 0, gesture_count=4) for client in clients))

    # Playwright may be running an event loop in this thread.
    with ThreadPoolExecutor(1) as executor:
        executor.submit(asyncio.run, run_clients()).result()
    assert [client.errors for client in clients] == [[]] * 8
    for gesture in ("slide", "drag", "edit"):
        assert any(client.latencies[gesture] for client in clients)
