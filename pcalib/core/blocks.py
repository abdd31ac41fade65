"""Sums and products over blocks of rows, for accuracy and speed on tall matrices.

Each function equals the NumPy expression in its docstring, so a first reading can skip
this module. Blocks limit the rounding error of a long sum, and threads can share them.
"""

from collections.abc import Callable, Iterator
from concurrent import futures
from contextlib import contextmanager
from functools import cache, reduce
from threading import Lock
from typing import Any

import numpy as np

BLOCK_ROWS = 2**14
# Threads pay from this many entries. Above this many columns, BLAS's own do better.
THREADED_MIN_SIZE, THREADED_MAX_COLUMNS = 2**20, 128
MAX_THREADS = 8  # more would only compete for memory bandwidth

_ONES = np.ones(BLOCK_ROWS)
_BLAS_LOCK = Lock()  # the BLAS thread count is process-wide
ignore_overflow = np.errstate(over="ignore", invalid="ignore")  # callers test for inf


def sum_columns(A: np.ndarray) -> np.ndarray:
    """`A.sum(axis=0)`, as a matrix product, which is several times faster."""
    return _sum_blocks(lambda B: _ONES[: len(B)] @ B, A)


def compute_gram(A: np.ndarray) -> np.ndarray:
    """`A.T @ A`."""
    return _sum_blocks(lambda B: B.T @ B, A)


def compute_column_norms(A: np.ndarray) -> np.ndarray:
    """`np.linalg.norm(A, axis=0)`, also where the squares overflow or underflow."""
    norms = np.sqrt(_sum_blocks(lambda B: np.einsum("ij,ij->j", B, B), A))
    out_of_range = (norms < 1e-140) | np.isinf(norms)
    if out_of_range.any():
        norms[out_of_range] = np.hypot.reduce(A[:, out_of_range])
    return norms


def subtract_row(A: np.ndarray, row: np.ndarray, out: np.ndarray) -> np.ndarray:
    """`np.subtract(A, row, out=out).sum(axis=0)`, reading each block once."""
    return _sum_blocks(lambda B, E: _ONES[: len(B)] @ np.subtract(B, row, E), A, out)


def multiply(A: np.ndarray, V: np.ndarray) -> np.ndarray:
    """`A @ V`."""
    product = np.empty((len(A), V.shape[1]))
    _map_blocks(lambda B, out: np.matmul(B, V, out=out), A, product)
    return product


@contextmanager
def limit_blas_threads(A: np.ndarray) -> Iterator[int]:
    """If A is split between threads, limit BLAS to one; yield how many A should use.

    BLAS threads busy-wait for about 0.1 s after a call, which would slow ours.
    """
    if A.size < THREADED_MIN_SIZE or A.shape[1] > THREADED_MAX_COLUMNS:
        yield 1
        return
    with _BLAS_LOCK:
        blas = _get_blas_controller()
        configured = min((pool["num_threads"] for pool in blas.info()), default=1)
        with blas.limit(limits=1):
            yield min(configured, MAX_THREADS)


@ignore_overflow
def _sum_blocks(function: Callable[..., np.ndarray], *arrays: np.ndarray) -> np.ndarray:
    return reduce(np.add, _map_blocks(function, *arrays))


def _map_blocks(function: Callable[..., np.ndarray], *arrays: np.ndarray) -> list[Any]:
    """Call `function` on matching row ranges of `arrays`, equally many per thread."""
    A = arrays[0]
    if len(A) <= BLOCK_ROWS and A.size < THREADED_MIN_SIZE:
        return [function(*arrays)]
    with limit_blas_threads(A) as count, futures.ThreadPoolExecutor(count) as executor:
        block_count = count * (1 + len(A) // (count * BLOCK_ROWS))
        blocks = [np.array_split(array, block_count) for array in arrays]
        apply: Any = executor.map if count > 1 else map
        return list(apply(ignore_overflow(function), *blocks))


@cache
def _get_blas_controller() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")
