"""Resumption of a job that its `progress` callback interrupted, for a runtime without threads."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

_active_states: ContextVar[dict[object, Any] | None] = ContextVar("active_states", default=None)


class Checkpoint:
    """The finished blocks of the searches of one job.

    Call the job inside `resume_searches` until it returns. Each call repeats the job's preparation,
    but no finished block. A job with other inputs needs a new checkpoint. Two searches of one job
    must differ in their queries, their k or the shape of their table.
    """

    def __init__(self) -> None:
        self._states: dict[object, Any] = {}

    @contextmanager
    def resume_searches(self) -> Iterator[None]:
        token = _active_states.set(self._states)
        try:
            yield
        finally:
            _active_states.reset(token)


def get_resumed_state[T](build_key: Callable[[], object], create_state: Callable[[], T]) -> T:
    """Return the active checkpoint's state for a step of its job, or else a new state.

    `build_key` identifies the step. It is called only if a checkpoint is active.
    """
    if (states := _active_states.get()) is None:
        return create_state()
    if (key := build_key()) not in states:
        states[key] = create_state()
    state: T = states[key]
    return state
