"""Validation of the Host header. Every connection goes to the test's own server on 127.0.0.1."""

import socket
import sys
from urllib.error import HTTPError

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from knnviz.server.hosts import is_loopback_address, is_loopback_host
from support.server import PROJECT_ROOT, fetch_url, run_server

_FILE_COMMAND = (sys.executable, "-m", "knnviz", "app", PROJECT_ROOT / "data/iris.csv")
_HTTP_PATHS = ("/", "/knnviz/welcome", "/_stcore/host-config")
_SOCKET_PATHS = ("/knnviz/socket", "/_stcore/stream")


def fetch_rejection(url, host, path):
    """Request `path` with the Host header `host`, and return the text of a 403 reply or None."""
    try:
        if path.endswith(_SOCKET_PATHS):
            port = int(url.rpartition(":")[2])
            with (
                socket.create_connection(("127.0.0.1", port)) as connection,
                connect(f"ws://{host}{path}", sock=connection, proxy=None),
            ):
                pass
        else:
            fetch_url(url + path, {"Host": host})
    except HTTPError as error:
        with error:
            assert error.code == 403
            return error.read().decode()
    except InvalidStatus as error:
        assert error.response.status_code == 403
        return error.response.body.decode()
    return None


def assert_host_rules(url, accepted_hosts, rejected_hosts):
    for path in (*_HTTP_PATHS, *_SOCKET_PATHS):
        for host in accepted_hosts:
            assert fetch_rejection(url, host, path) is None, (host, path)
        for host in rejected_hosts:
            assert "--server.allowedHosts" in fetch_rejection(url, host, path)


def test_local_file_is_served_only_to_loopback_hosts():
    with run_server(*_FILE_COMMAND) as server:
        accepted_hosts = ["localhost:8501", "127.0.0.1", "[::1]:8501"]
        assert_host_rules(server.url, accepted_hosts, ["other.test:8501", "localhost.other.test"])


def test_allowed_hosts_replace_the_default_and_exempt_the_health_check():
    options = ["--server.allowedHosts=class.test", "--server.allowedHosts=*.school.test"]
    with run_server(*_FILE_COMMAND, *options) as server:
        accepted_hosts = ["CLASS.test:8080", "class.test.", "a.school.test"]
        assert_host_rules(server.url, accepted_hosts, ["other.test", "school.test", "localhost"])
        assert fetch_rejection(server.url, "other.test", "/_stcore/health") is None


def test_server_without_a_file_accepts_the_host_of_any_proxy():
    with run_server() as server:
        assert_host_rules(server.url, ["class.test"], [])


@pytest.mark.parametrize(
    "host", ["", "127.0.0.1.other.test", "other.test@localhost", "[::1", "notlocalhost", "0.0.0.0"]
)
def test_host_is_not_loopback(host):
    assert not is_loopback_host(host)


def test_wildcard_bind_address_is_not_loopback():
    addresses = ["", "0.0.0.0", "::", "127.0.0.1", "::1", "localhost"]
    assert list(filter(is_loopback_address, addresses)) == ["127.0.0.1", "::1", "localhost"]
