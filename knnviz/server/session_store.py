"""The sessions that this server holds, and their expiry."""

import asyncio
import ctypes
import gc
import platform
from collections.abc import Callable

from knnviz.session.session import Session

# A search outlives its socket by this long, so that a reload or a short outage does not stop it.
SEARCH_GRACE_SECONDS = 15.0


class SessionStore:
    """Sessions by tab id. Each tab generates its id, which is long enough to be its secret."""

    def __init__(self, create_session: Callable[[], Session], ttl_seconds: float) -> None:
        self.create_session, self._ttl_seconds = create_session, ttl_seconds
        self._sessions: dict[str, Session] = {}
        self._expiry_timers: dict[str, list[asyncio.TimerHandle]] = {}
        self._release_timer: asyncio.TimerHandle | None = None

    def get_session(self, tab_id: str | None) -> Session | None:
        return self._sessions.get(tab_id or "")

    def store_session(self, tab_id: str, session: Session) -> None:
        self._cancel_expiry(tab_id)
        if (replaced_session := self._sessions.get(tab_id, session)) is not session:
            replaced_session.cancel_search()
        self._sessions[tab_id] = session

    def schedule_expiry(self, tab_id: str) -> None:
        """Expiry loses no work, as the tab stores all that is needed to restore its session."""
        self._cancel_expiry(tab_id)
        if session := self._sessions.get(tab_id):
            session.on_change = lambda: None
            loop = asyncio.get_running_loop()
            self._expiry_timers[tab_id] = [
                loop.call_later(SEARCH_GRACE_SECONDS, session.cancel_search),
                loop.call_later(self._ttl_seconds, self._remove_session, tab_id),
            ]

    def _cancel_expiry(self, tab_id: str) -> None:
        for timer in self._expiry_timers.pop(tab_id, []):
            timer.cancel()

    def _remove_session(self, tab_id: str) -> None:
        self._cancel_expiry(tab_id)
        self._sessions.pop(tab_id).cancel_search()
        # Debounce memory release by 1 s, as sessions expire in bursts.
        if self._release_timer:
            self._release_timer.cancel()
        self._release_timer = asyncio.get_running_loop().call_later(1, _release_memory)


def _release_memory() -> None:
    """Python and glibc each retain freed memory until they are told to release it."""
    gc.collect()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
