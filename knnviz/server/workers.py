"""The worker pools that all tabs share. job_routing.py chooses the pool for each job."""

import asyncio
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextvars import copy_context
from functools import partial
from queue import SimpleQueue
from typing import Any

# A thread waits this long for each busy thread whenever it reacquires the GIL, which a short job
# does after every socket call and most NumPy calls. Python's default of 5 ms delays a newcomer
# during uploads, and at 0.5 ms a class of 200 loses its time to switching.
SWITCH_INTERVAL_SECONDS = 0.0015
_MAX_OVERDUE_JOBS = 32


class WorkerPool:
    """Runs jobs on `thread_count` threads, in order of submission.

    A job's duration can only be estimated. One that still runs after `job_timeout` seconds is
    overdue: it continues, but a new thread takes over the queue, so that it cannot stall the queue.
    """

    def __init__(self, thread_count: int, job_timeout: float | None = None) -> None:
        self._job_timeout = job_timeout
        self._queue: SimpleQueue[tuple[Future[Any], Callable[[], object]]] = SimpleQueue()
        self._deadlines: dict[Future[Any], float] = {}  # of running jobs that are not yet overdue
        self._overdue_slots = threading.Semaphore(_MAX_OVERDUE_JOBS)
        self._is_check_scheduled = False
        for _ in range(thread_count):
            self._start_thread()

    async def run_job[T](self, job: Callable[[], T]) -> T:
        """If the caller is cancelled, a queued job never runs, and a running one finishes."""
        future: Future[T] = Future()
        self._queue.put((future, partial(copy_context().run, job)))  # keeps the tab's language
        self._schedule_check()
        return await asyncio.wrap_future(future)

    def _start_thread(self) -> None:
        def run_jobs() -> None:
            while self._run_next_job():
                pass
            self._overdue_slots.release()

        threading.Thread(target=run_jobs, daemon=True).start()

    def _run_next_job(self) -> bool:
        """Return False if the job became overdue, and so another thread has replaced this one."""
        future, job = self._queue.get()
        if not future.set_running_or_notify_cancel():
            return True
        self._deadlines[future] = time.monotonic() + (self._job_timeout or 0)
        try:
            future.set_result(job())
        except BaseException as error:
            future.set_exception(error)
        return self._deadlines.pop(future, None) is not None

    def _schedule_check(self) -> None:
        if self._job_timeout and not self._is_check_scheduled:
            self._is_check_scheduled = True
            asyncio.get_running_loop().call_later(
                self._job_timeout / 4, self._replace_overdue_threads
            )

    def _replace_overdue_threads(self) -> None:
        self._is_check_scheduled = False
        for future, deadline in self._deadlines.copy().items():
            if deadline < time.monotonic() and self._overdue_slots.acquire(blocking=False):
                # The job may have just finished. Whichever thread pops its deadline decides.
                if self._deadlines.pop(future, None) is None:
                    self._overdue_slots.release()
                else:
                    self._start_thread()
        if not self._queue.empty():
            self._schedule_check()


class WorkerPools:
    """One pool for each kind of job, so that a job waits only for others of its kind.

    The pools are small: with the GIL, more threads add peak memory and latency, not throughput.
    """

    def __init__(self) -> None:
        # Concurrent jobs of a few milliseconds would lose half their time to thread switching.
        self.quick = WorkerPool(1, job_timeout=0.25)
        self.short = WorkerPool(2, job_timeout=0.5)
        self.large_files = WorkerPool(2)
        self.large_tables = WorkerPool(2)
        # Apart from `large_tables`, as an edit must not wait for the layers that it outdates.
        self.large_layers = WorkerPool(2)
        # Full-resolution regions are most of a server's work, so one tab at a time holds the lock.
        self.full_regions, self.full_regions_lock = WorkerPool(1), asyncio.Lock()
