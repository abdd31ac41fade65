"""The CPU time limit interrupts any Python loop, and leaves nothing installed."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from pcalib.algebra import timeout
from pcalib.algebra.timeout import run_with_timeout


def loop_forever():
    while True:
        pass


def loop_and_suppress_exceptions():
    while True:
        with suppress(Exception):
            loop_forever()


def suppress_the_first_interrupt():
    with suppress(BaseException):
        loop_forever()
    loop_forever()


@pytest.mark.parametrize(
    "function",
    [loop_forever, loop_and_suppress_exceptions, suppress_the_first_interrupt],
)
def test_an_endless_loop_is_interrupted(function):
    with pytest.raises(TimeoutError):
        run_with_timeout(function, 0.02)
    assert sys.monitoring.get_tool(timeout.TOOL_ID) is None


def test_time_spent_waiting_does_not_count():
    def wait_then_count():
        time.sleep(0.6)
        return sum(1 for _ in range(5000))

    assert run_with_timeout(wait_then_count, 0.5) == 5000


def test_an_inner_timeout_leaves_the_outer_call_running():
    def run_inner():
        with pytest.raises(TimeoutError):
            run_with_timeout(loop_forever, 0.01)
        return sum(1 for _ in range(5000))

    assert run_with_timeout(run_inner, 60) == 5000


def test_an_inner_call_cannot_extend_the_deadline():
    with pytest.raises(TimeoutError, match="0.02"):
        run_with_timeout(lambda: run_with_timeout(loop_forever, 60), 0.02)


def test_each_thread_has_its_own_deadline():
    with ThreadPoolExecutor(2) as pool:
        expired = pool.submit(run_with_timeout, loop_forever, 0.02)
        finished = pool.submit(
            run_with_timeout, lambda: sum(1 for _ in range(10**6)), 60
        )
    assert isinstance(expired.exception(), TimeoutError)
    assert finished.result() == 10**6
