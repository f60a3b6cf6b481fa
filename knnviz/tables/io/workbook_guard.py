"""Runs `stream_workbook` in a child process, within limits on memory and time.

Calamine builds a whole sheet before it can be measured, and aborts its process when memory runs
out. A file of a few hundred bytes can make it allocate gigabytes.
"""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Generator
from contextlib import suppress
from typing import IO, Any

import psutil

from knnviz.errors import InputError
from knnviz.messages import Message
from knnviz.tables.io.workbook_limits import WorkbookLimits, get_workbook_limits
from knnviz.tables.io.workbook_reader import create_parse_error, stream_workbook
from knnviz.tables.limits import LimitExceededError

TIMEOUT_SECONDS = 60
_process_slots: dict[int, threading.Semaphore] = {}  # by `WorkbookLimits.max_process_count`
_POLL_SECONDS = 0.01
# SIGABRT, SIGKILL from a system that is out of memory, and an abort on Windows.
_OUT_OF_MEMORY_EXIT_CODES = (-6, -9, 0xC0000409)
_CHILD_CODE = f"import sys; sys.path[:] = sys.argv[1:]; import {__name__} as m; m.run_child()"


def stream_guarded_workbook(data: bytes, selected: str | None) -> Generator[Any]:
    """Yield the items of `stream_workbook`. Closing the generator kills the child."""
    command, pipe = [sys.executable, "-Pc", _CHILD_CODE, *map(str, sys.path)], subprocess.PIPE
    limit_errors: list[InputError] = []
    limits = get_workbook_limits()
    slot_count = limits.max_process_count
    with _process_slots.setdefault(slot_count, threading.Semaphore(slot_count)):
        child = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
        assert child.stdin and child.stdout
        try:
            # On Windows, a venv's python.exe only launches the interpreter, which dies with it.
            arguments = child, pickle.load(child.stdout), limits, limit_errors
            threading.Thread(target=_watch_child, args=arguments, daemon=True).start()
            _write_message((data, selected, limits), child.stdin)
            while True:
                match pickle.load(child.stdout):
                    case ["yield", item]:
                        yield item
                        if isinstance(item, str):
                            _write_message("continue", child.stdin)
                    case ["raise", error]:
                        raise error
                    case _:
                        return
        except EOFError, OSError, pickle.UnpicklingError:
            if child.wait() in _OUT_OF_MEMORY_EXIT_CODES:
                limit_errors.append(limits.create_size_error())
            cause = Message("child_exited", "exit code {exit_code}", exit_code=child.returncode)
            raise [*limit_errors, create_parse_error(cause)][0] from None
        finally:
            child.kill()
            # Closing the pipe to a dead child fails if a request is still buffered.
            with suppress(OSError), child:
                child.wait()


def _watch_child(
    child: subprocess.Popen[bytes], pid: int, limits: WorkbookLimits, errors: list[InputError]
) -> None:
    """Kill `child` if it exceeds a limit, and append the cause to `errors`."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while child.poll() is None and not errors and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
        # The child may have just ended.
        with suppress(psutil.Error):
            if psutil.Process(pid).memory_info().rss > limits.max_memory_bytes:
                errors.append(limits.create_size_error())
    if time.monotonic() >= deadline:
        errors.append(
            LimitExceededError(
                "workbook_timeout",
                "The workbook takes longer to read than the limit of {limit} seconds. "
                "Save the sheet as CSV.",
                limit=TIMEOUT_SECONDS,
            )
        )
    child.kill()


def run_child() -> None:
    """The child's entry point. If the parent dies, the closed pipes end it."""
    requests, responses = sys.stdin.buffer, sys.stdout.buffer
    _write_message(os.getpid(), responses)
    try:
        for item in stream_workbook(*pickle.load(requests)):
            _write_message(("yield", item), responses)
            # After a sheet's name, wait: a sheet that is never requested must not exceed a limit.
            if isinstance(item, str):
                pickle.load(requests)
        _write_message(("return",), responses)
    except InputError as error:
        _write_message(("raise", error), responses)


def _write_message(message: object, stream: IO[bytes]) -> None:
    pickle.dump(message, stream)
    stream.flush()
