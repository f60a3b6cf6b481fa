"""Execution of long jobs in blocks of bounded size, in parallel if the runtime has threads."""

import math
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from knnviz.knn.search import capabilities
from knnviz.progress import ProgressCallback

if capabilities.HAS_THREADS:
    from concurrent.futures import ThreadPoolExecutor

    from threadpoolctl import ThreadpoolController

_MAX_THREADS = min(os.process_cpu_count() or 1, 16)
# Without threads, nothing else runs during a block, so its size follows its measured duration.
_SERIAL_BLOCK_SECONDS = 0.035
_blas_limit_lock = threading.Lock()


class BlockSchedule:
    """Divides `range(item_count)` into blocks, and records how many items are finished."""

    def __init__(self, item_count: int, min_items_per_thread: int, max_block_size: int) -> None:
        self._item_count, self._max_block_size = item_count, max_block_size
        self._min_items_per_thread = max(min_items_per_thread, 1)
        self._finished_count, self._serial_block_size = 0, self._min_items_per_thread

    def run_blocks(
        self, process_block: Callable[[slice], None], progress: ProgressCallback | None = None
    ) -> None:
        """Call `process_block` on slices that cover the unfinished items.

        `progress` is called in the calling thread, and may raise to cancel the remaining blocks.
        Another call then resumes. With threads, it repeats the blocks that were in flight.
        """
        run = self._run_in_threads if capabilities.HAS_THREADS else self._run_serially
        if self._finished_count < self._item_count:
            run(process_block, progress)

    def _run_in_threads(
        self, process_block: Callable[[slice], None], progress: ProgressCallback | None
    ) -> None:
        start, stop = self._finished_count, self._item_count
        item_count = stop - start
        thread_count = max(min(_MAX_THREADS, item_count // self._min_items_per_thread), 1)
        with limit_blas_threads():
            if thread_count == 1 and item_count <= self._max_block_size:
                process_block(slice(start, stop))
                self._finished_count = stop
                return
            block_count = math.ceil(item_count / self._max_block_size / thread_count) * thread_count
            size = math.ceil(item_count / block_count)
            blocks = [slice(first, min(first + size, stop)) for first in range(start, stop, size)]
            executor = ThreadPoolExecutor(thread_count)
            try:
                for block, _ in zip(blocks, executor.map(process_block, blocks), strict=True):
                    self._finish_block(block, progress)
            finally:
                executor.shutdown(cancel_futures=True)

    def _run_serially(
        self, process_block: Callable[[slice], None], progress: ProgressCallback | None
    ) -> None:
        while (start := self._finished_count) < self._item_count:
            size = self._serial_block_size if progress else self._max_block_size
            size = min(size, self._max_block_size, self._item_count - start)
            block, start_time = slice(start, start + size), time.perf_counter()
            process_block(block)
            # The lower limit allows for a coarse clock, and for blocks of uneven cost.
            duration = max(time.perf_counter() - start_time, _SERIAL_BLOCK_SECONDS / 4)
            # A block also has a fixed cost, which smaller blocks would only pay more often.
            min_size = self._min_items_per_thread // 8 + 1
            self._serial_block_size = max(int(size * _SERIAL_BLOCK_SECONDS / duration), min_size)
            self._finish_block(block, progress)

    def _finish_block(self, block: slice, progress: ProgressCallback | None) -> None:
        self._finished_count = block.stop
        if progress:
            progress(block.stop / self._item_count)


@contextmanager
def run_in_background[T](compute: Callable[[], T]) -> Iterator[Callable[[], T]]:
    """Yield a function that returns the result of `compute`, which starts now if a thread can."""
    if not capabilities.HAS_THREADS:
        yield compute
        return
    with ThreadPoolExecutor(1) as executor:
        yield executor.submit(compute).result


@contextmanager
def limit_blas_threads() -> Iterator[None]:
    """Limit BLAS to one thread: its workers spin for 0.1 s after a call, which occupies the cores.

    The limit is process-wide, so only one caller at a time sets and restores it.
    """
    with ExitStack() as stack:
        if capabilities.HAS_THREADS and _blas_limit_lock.acquire(blocking=False):
            stack.callback(_blas_limit_lock.release)
            stack.enter_context(_get_controller().limit(limits=1, user_api="blas"))
        yield


@cache
def _get_controller() -> ThreadpoolController:
    return ThreadpoolController()
