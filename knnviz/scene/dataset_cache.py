"""One lazily built `Dataset` for each `DatasetKey` that some scene still refers to."""

import threading
from weakref import WeakValueDictionary

from knnviz.errors import InputError
from knnviz.messages import Message
from knnviz.tables.dataset import Dataset
from knnviz.tables.dataset_builder import build_dataset
from knnviz.tables.roles import Roles
from knnviz.tables.table import Table

type DatasetKey = tuple[Table, Roles, str, bool]  # the arguments of `build_dataset`


class DatasetCacheEntry:
    def __init__(self, key: DatasetKey) -> None:
        self._key = key
        self._lock = threading.Lock()
        # A stored exception would keep the frames of its traceback, and their arrays, alive.
        self._result: Dataset | Message | None = None

    def get_dataset(self) -> Dataset:
        with self._lock:
            if self._result is None:
                try:
                    self._result = build_dataset(*self._key)
                except InputError as error:
                    self._result = error.message
            result = self._result
        if isinstance(result, Message):
            raise InputError.from_message(result)
        return result

    def set_dataset(self, dataset: Dataset) -> None:
        with self._lock:
            self._result = dataset


# Only scenes hold strong references to entries, and there is no reference cycle. A dataset is
# therefore freed as soon as its last scene is, without waiting for the garbage collector.
_ENTRIES = WeakValueDictionary[DatasetKey, DatasetCacheEntry]()
_ENTRIES_LOCK = threading.Lock()


def acquire_cache_entry(
    table: Table, roles: Roles, task: str, allows_missing: bool = False
) -> DatasetCacheEntry:
    """Return the shared entry for these inputs, which lasts while any caller holds it."""
    key = (table, roles, task, allows_missing)
    with _ENTRIES_LOCK:
        return _ENTRIES.setdefault(key, DatasetCacheEntry(key))
