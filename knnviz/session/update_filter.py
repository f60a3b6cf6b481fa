"""Removes the fields of an update that the tab already has."""

from typing import Any

from msgspec import UNSET
from msgspec.structs import asdict

from knnviz.session.protocol import Update


class UpdateFilter:
    """One for each connection."""

    def __init__(self) -> None:
        self._sent_fields: dict[str, Any] = {}  # the last value sent for each field of `Update`

    def select_changed_fields(self, update: Update) -> Update | None:
        """Return the changed fields of `update`, if any. The caller must send them."""
        changed_fields = {
            name: value
            for name, value in asdict(update).items()
            if value is not UNSET and value != self._sent_fields.get(name, UNSET)
        }
        self._sent_fields |= changed_fields
        return Update(**changed_fields) if changed_fields else None
