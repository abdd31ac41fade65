"""Interrupt a computation after a CPU time limit, without signals.

`sys.monitoring` reports every jump in Python code, and so every loop iteration. That
works on Windows and in Pyodide too. One long operation in C is not interrupted.
The reports slow SymPy by a quarter, so where there are threads a timer delays them
until the limit could have been reached.
"""

import sys
import threading
import time
from collections.abc import Callable
from types import CodeType

TOOL_ID = 4  # Python reserves 0, 1, 2 and 5 for debuggers, coverage and profilers.
TOOL_NAME = "pcalib timeout"
EVENTS_PER_CLOCK_READ = 2000
IS_WEBASSEMBLY = sys.platform == "emscripten"

# CPU time, so that no verdict depends on the load. WebAssembly has no such clock.
read_clock = time.monotonic if IS_WEBASSEMBLY else time.thread_time

_deadlines: dict[int, float] = {}  # By thread identifier.
_lock = threading.Lock()
_event_count = 0


class _Interrupt(BaseException):
    """Not an `Exception`, so that SymPy's ``except Exception`` lets it through."""


def run_with_timeout[T](function: Callable[[], T], seconds: float) -> T:
    """Return ``function()``, or raise `TimeoutError` after `seconds` of CPU time.

    Calls may be nested. An inner call never extends the outer deadline.

    >>> run_with_timeout(lambda: sum(1 for _ in iter(int, 1)), 0.01)
    Traceback (most recent call last):
    TimeoutError: The computation exceeded 0.01 s.
    """
    thread = threading.get_ident()
    outer_deadline = _deadlines.get(thread)
    deadline = read_clock() + seconds
    if outer_deadline is not None and outer_deadline <= deadline:
        return function()
    timer = threading.Timer(seconds, _start_monitoring)
    try:
        _deadlines[thread] = deadline
        if IS_WEBASSEMBLY:
            _start_monitoring()
        else:
            timer.start()
        return function()
    except _Interrupt:
        raise TimeoutError(f"The computation exceeded {seconds:g} s.") from None
    finally:
        _restore_deadline(thread, outer_deadline)
        timer.cancel()


def _start_monitoring() -> None:
    monitoring = sys.monitoring
    with _lock:
        if _deadlines and monitoring.get_tool(TOOL_ID) is None:
            monitoring.use_tool_id(TOOL_ID, TOOL_NAME)
            monitoring.register_callback(TOOL_ID, monitoring.events.JUMP, _check_clock)
            monitoring.set_events(TOOL_ID, monitoring.events.JUMP)


def _restore_deadline(thread: int, deadline: float | None) -> None:
    """Set or remove a thread's deadline, and stop monitoring if none is left."""
    with _lock:
        if deadline is None:
            _deadlines.pop(thread, None)
        else:
            _deadlines[thread] = deadline
        if not _deadlines and sys.monitoring.get_tool(TOOL_ID) == TOOL_NAME:
            sys.monitoring.set_events(TOOL_ID, sys.monitoring.events.NO_EVENTS)
            sys.monitoring.free_tool_id(TOOL_ID)


def _check_clock(code: CodeType, source: int, destination: int) -> None:
    """Raise at each clock read past the deadline, since a bare except may catch one."""
    global _event_count
    _event_count += 1
    if _event_count >= EVENTS_PER_CLOCK_READ:
        _event_count = 0
        deadline = _deadlines.get(threading.get_ident())
        is_expired = deadline is not None and read_clock() > deadline
        if is_expired and code.co_filename != __file__:
            raise _Interrupt
