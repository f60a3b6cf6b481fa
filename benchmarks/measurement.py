"""Measure durations and memory use."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import psutil

_MAX_ROUNDS = 9
_TIME_BUDGET_SECONDS = 3


def time_once(function: Callable[[], object]) -> float:
    start_time = time.perf_counter()
    function()
    return time.perf_counter() - start_time


def time_interleaved(*functions: Callable[[], object]) -> list[float]:
    """Return each function's minimum duration in seconds, over up to 9 rounds or about 3 s.

    The calls are interleaved, so that background load affects all functions equally.
    """
    durations = [math.inf] * len(functions)
    deadline = time.perf_counter() + _TIME_BUDGET_SECONDS
    for _ in range(_MAX_ROUNDS):
        for index, function in enumerate(functions):
            time.sleep(0.15)  # lets the previous function's thread pool stop spin-waiting
            durations[index] = min(durations[index], time_once(function))
        if time.perf_counter() > deadline:
            break
    return durations


def read_resident_bytes(pid: int) -> int:
    return psutil.Process(pid).memory_info().rss


@dataclass
class PeakMemory:
    byte_count: int = 0


@contextmanager
def track_peak_memory(pid: int) -> Iterator[PeakMemory]:
    """Sample the resident memory of process `pid` every 20 ms until the block ends."""
    peak, stop_event = PeakMemory(), threading.Event()

    def poll_memory() -> None:
        while not stop_event.wait(0.02):
            peak.byte_count = max(peak.byte_count, read_resident_bytes(pid))

    thread = threading.Thread(target=poll_memory)
    thread.start()
    try:
        yield peak
    finally:
        stop_event.set()
        thread.join()
