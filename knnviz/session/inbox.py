"""The messages that a tab has sent and its session has not yet applied, with their files."""

import io
from typing import NamedTuple

from knnviz.messages import Message
from knnviz.session.figure_encoder import VisibleFigure, get_visible_figure
from knnviz.session.protocol import ActionEnvelope, FileMessage, Update
from knnviz.session.session import Session
from knnviz.session.updates import build_update


class InboxItem(NamedTuple):
    message: ActionEnvelope | FileMessage
    file: bytes = b""
    file_error: Message | None = None  # why the message's file was discarded


class Inbox:
    def __init__(self, max_file_size: int) -> None:
        self._max_file_size = max_file_size
        self._items: list[InboxItem] = []
        # Unlike joining chunks, `getvalue` does not copy the file.
        self._buffer, self._file_size = io.BytesIO(), 0

    @property
    def last_message(self) -> ActionEnvelope | FileMessage | None:
        return self._items[-1].message if self._items else None

    def add_chunk(self, chunk: bytes) -> None:
        """Append to the next message's file, which is discarded once it exceeds the limit."""
        self._file_size += len(chunk)
        if self._file_size <= self._max_file_size:
            self._buffer.write(chunk)
        else:
            self._buffer = io.BytesIO()

    def add_message(self, message: ActionEnvelope | FileMessage) -> None:
        if message.file_id is None:
            self._items.append(InboxItem(message))
            return
        file_error = None
        if self._file_size > self._max_file_size:
            file_error = Message(
                "upload_too_large",
                "The file or pasted text is over this server's upload limit of {limit:,} MB.",
                limit=self._max_file_size // 2**20,
            )
        self._items.append(InboxItem(message, self._buffer.getvalue(), file_error))
        self._buffer, self._file_size = io.BytesIO(), 0

    def take_items(self) -> list[InboxItem]:
        items, self._items = self._items, []
        return items


def apply_items(session: Session, items: list[InboxItem]) -> tuple[Update, VisibleFigure | None]:
    """Empty `items`, so that the session holds the only reference to each file."""
    while items:
        message, file, file_error = items.pop(0)
        with session.lock:
            if file_error:
                session.reject_file(message, file_error)
                continue
            if message.file_id is not None:
                session.add_file(file, message.file_id)
            if isinstance(message, ActionEnvelope):
                session.receive_action(message)
    with session.lock:
        return build_update(session), get_visible_figure(session)
