"""Progress reporting for long jobs."""

from collections.abc import Callable

# Receives the completed fraction, from 0 to 1. It cancels the job by raising an exception.
type ProgressCallback = Callable[[float], object]


def scale_progress(
    progress: ProgressCallback | None, step_index: int, step_count: int
) -> ProgressCallback:
    """Return a callback that reports one of `step_count` equal steps to `progress`."""
    return lambda fraction: progress((step_index + fraction) / step_count) if progress else None
