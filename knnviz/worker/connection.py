"""One tab's session, as a sequence of jobs. web/site/worker.js runs one job in each task.

The messages are those of the WebSocket, which session/protocol.py defines.
"""

import json
from collections import deque
from collections.abc import Callable, Iterator

from knnviz.export.download_stream import stream_download
from knnviz.messages import Message, use_page_text
from knnviz.session.encoding import encode_json
from knnviz.session.inbox import Inbox, apply_items
from knnviz.session.protocol import (
    ActionEnvelope,
    DownloadReply,
    DownloadRequest,
    FileMessage,
    Update,
    WorkerJob,
    decode_client_message,
    decode_hello,
)
from knnviz.session.update_filter import UpdateFilter
from knnviz.worker.layer_queue import LayerQueue
from knnviz.worker.startup import build_site_welcome, create_session

_ASSETS_UNAVAILABLE = Message(
    "offline_assets_unavailable",
    "The offline page was not made, as its scripts could not be loaded. Check the connection.",
)


class Connection:
    def __init__(
        self,
        hello_json: str,
        send_text: Callable[[str], object],
        send_bytes: Callable[[bytes], object],
    ) -> None:
        hello = decode_hello(hello_json)
        self._stored_session = hello.stored_session
        self._send_text, self._send_bytes = send_text, send_bytes
        with use_page_text(hello.language):
            self._session, self._is_started = create_session(), False
        self._inbox = Inbox(build_site_welcome().max_file_size)
        self._update_filter, self._layer_queue = UpdateFilter(), LayerQueue()
        self._downloads: deque[Iterator[bytes | DownloadReply]] = deque()

    def receive_message(self, text: str, attachment: bytes = b"") -> None:
        """Queue the message for a later job. Raises `ValueError` if `text` is invalid.

        `attachment` is the message's file or, for the offline page, the JSON of `OfflineAssets`.
        """
        match message := decode_client_message(text):
            case DownloadRequest(kind="page") if not attachment:
                with use_page_text(self._session.language):
                    error = str(_ASSETS_UNAVAILABLE)
                reply = DownloadReply(message.kind, error=error)
                self._downloads.append(iter([reply]))
            case DownloadRequest():
                assets = json.loads(attachment) if attachment else None
                self._downloads.append(stream_download(self._session, message, assets))
            case ActionEnvelope() | FileMessage():
                self._inbox.add_chunk(attachment)
                self._inbox.add_message(message)

    def encode_next_job(self) -> str:
        """Return the JSON of the `WorkerJob` that `run_next_job` would run, or of null."""
        return encode_json(self._select_job()).decode()

    def run_next_job(self) -> None:
        with use_page_text(self._session.language):
            self._run_job()

    def _run_job(self) -> None:
        match (job := self._select_job()) and job.kind:
            case "start":
                self._start_session()
            case "download":
                self._send_download_item()
            case "file" | "action":
                self._apply_inbox()
            case "layer":
                self._send_changed_fields(self._layer_queue.run_slice())

    def _select_job(self) -> WorkerJob | None:
        sequence_number = self._session.applied_sequence_number
        if not self._is_started:
            return WorkerJob("start", sequence_number)
        # A download precedes later actions, which must not change its contents.
        if self._downloads:
            return WorkerJob("download", sequence_number)
        match self._inbox.last_message:
            case ActionEnvelope() as message:
                return WorkerJob("action", message.sequence_number)
            case FileMessage() as message:
                return WorkerJob("file", sequence_number, message.file_id)
        return None if self._layer_queue.is_empty else WorkerJob("layer", sequence_number)

    def _start_session(self) -> None:
        if self._stored_session:
            self._session.restore_state(self._stored_session)
        self._stored_session, self._is_started = None, True
        self._send_update(Update(is_new=True))
        self._apply_inbox()

    def _apply_inbox(self) -> None:
        """Apply all queued messages as one batch, so that updates never queue up."""
        update, figure = apply_items(self._session, self._inbox.take_items())
        self._send_changed_fields(update)
        self._layer_queue.set_figure(figure)

    def _send_download_item(self) -> None:
        item = next(self._downloads[0])
        if isinstance(item, DownloadReply):
            self._downloads.popleft()
            self._send_update(Update(download=item))
        else:
            self._send_bytes(item)

    def _send_changed_fields(self, update: Update) -> None:
        if changes := self._update_filter.select_changed_fields(update):
            self._send_update(changes)

    def _send_update(self, update: Update) -> None:
        self._send_text(encode_json(update).decode())
