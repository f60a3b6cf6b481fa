"""A session's cache. It holds one value per name, so its size is bounded."""

import secrets
import threading
from collections import defaultdict
from collections.abc import Callable
from typing import Any


class KeyedCache:
    def __init__(self) -> None:
        self._entries: dict[str, tuple[object, Any]] = {}
        # Layers, downloads and panels are computed in separate threads.
        self._locks: dict[str, threading.Lock] = defaultdict(threading.Lock)

    def get_or_compute[T](self, name: str, inputs: object, compute: Callable[[], T]) -> T:
        """Return the value cached under `name`, and recompute it first if `inputs` has changed."""
        with self._locks[name]:
            if not self.has_entry(name, inputs):
                self._entries.pop(name, None)  # frees the old value before the new one is built
                self._entries[name] = (inputs, compute())
            return self._entries[name][1]

    def has_entry(self, name: str, inputs: object) -> bool:
        entry = self._entries.get(name)
        return entry is not None and entry[0] == inputs

    def get_version(self, name: str, inputs: object) -> str:
        """Return a version token that is regenerated when `inputs` changes."""
        return self.get_or_compute(name, inputs, lambda: secrets.token_hex(4))
