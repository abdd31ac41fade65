"""Timing, memory and Markdown tables for the library's benchmark."""

import time
import tracemalloc
from collections.abc import Callable, Sequence
from typing import NamedTuple

type Call = Callable[[], object]
MIN_ROUND_SECONDS = 0.1  # a fast call is repeated for this long
# NumPy and SciPy each have their own BLAS threads, which spin for about 0.1 s after a
# call. Without a pause, the threads of one call would slow the next.
PAUSE_SECONDS = 0.15


class Measurement(NamedTuple):
    seconds: float
    peak_bytes: int


def benchmark_calls(*calls: Call, round_count: int = 3) -> list[Measurement]:
    """The minimum time of each call over interleaved rounds, and its peak memory."""
    peaks = [_measure_peak_bytes(call) for call in calls]  # also the warm-up
    rounds = [[_time_call(call) for call in calls] for _ in range(round_count)]
    return [
        Measurement(min(durations[k] for durations in rounds), peak)
        for k, peak in enumerate(peaks)
    ]


def _time_call(call: Call) -> float:
    time.sleep(PAUSE_SECONDS)
    durations: list[float] = []
    while sum(durations) < MIN_ROUND_SECONDS:
        start = time.perf_counter()
        call()
        durations.append(time.perf_counter() - start)
    return min(durations)


def _measure_peak_bytes(call: Call) -> int:
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def format_milliseconds(seconds: float) -> str:
    """Milliseconds, to about three significant figures."""
    return f"{seconds * 1e3:,.0f}" if seconds > 0.1 else f"{seconds * 1e3:.3g}"


def format_table(header: str, rows: Sequence[Sequence[str]]) -> str:
    """A Markdown table; `header` is the column titles with " | " between them."""
    lines = [header, " | ".join(["---"] * len(rows[0])), *map(" | ".join, rows)]
    return "\n".join(f"| {line} |" for line in lines)
