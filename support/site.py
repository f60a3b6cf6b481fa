"""Build the static site, and serve it from a plain file server on 127.0.0.1."""

import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import override

from playwright.sync_api import Page

from support.server import PROJECT_ROOT

PATH_PREFIX = "/courses/ml-101/knn/"


class SiteServer(ThreadingHTTPServer):
    """Serves `directory` under `PATH_PREFIX`, with no compression and no special headers.

    A test may replace `directory` to publish another release, or clear `is_online` to make every
    connection close without a response.
    """

    def __init__(self, directory: Path) -> None:
        super().__init__(("127.0.0.1", 0), _PrefixedFileHandler)
        self.directory = directory
        self.is_online = True
        self.responses: list[tuple[str, int]] = []  # (URL path, status), including the workers'
        self.url = f"http://127.0.0.1:{self.server_port}{PATH_PREFIX}"

    def list_sent_files(self) -> list[Path]:
        """Return the file of each response in `responses` that had the status 200."""
        paths = [self.resolve_path(path) for path, status in self.responses if status == 200]
        return [path / "index.html" if path.is_dir() else path for path in paths]

    def resolve_path(self, url_path: str) -> Path:
        return self.directory / url_path.partition("?")[0].removeprefix(PATH_PREFIX)


class _PrefixedFileHandler(SimpleHTTPRequestHandler):
    server: SiteServer

    @override
    def handle(self) -> None:
        self.directory = str(self.server.directory)
        if self.server.is_online:
            with suppress(ConnectionError):  # a page that closes cancels its downloads
                super().handle()

    @override
    def do_GET(self) -> None:
        if self.path.startswith(PATH_PREFIX):
            super().do_GET()
        else:
            self.send_error(HTTPStatus.NOT_FOUND)

    @override
    def translate_path(self, path: str) -> str:
        return super().translate_path("/" + path.removeprefix(PATH_PREFIX))

    @override
    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        self.server.responses.append((self.path, int(code)))

    @override
    def log_message(self, format: str, *args: object) -> None:
        pass


def build_site(output_directory: Path) -> None:
    command = [sys.executable, "-m", "scripts.build_site", "--output", output_directory]
    subprocess.run(command, cwd=PROJECT_ROOT, check=True, stdout=subprocess.DEVNULL)


@contextmanager
def run_site(directory: Path | str | None = None) -> Iterator[SiteServer]:
    """Serve the build in `directory` (default: a new, temporary build) until the block ends."""
    with ExitStack() as stack:
        if directory is None:
            directory = Path(stack.enter_context(tempfile.TemporaryDirectory()), "site")
            build_site(directory)
        server = stack.enter_context(SiteServer(Path(directory)))
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        stack.callback(server.shutdown)
        yield server


def wait_until_cached(page: Page) -> None:
    """Wait for the service worker to control `page`, which it does once all files are cached."""
    page.wait_for_function("() => navigator.serviceWorker.controller?.state === 'activated'")
