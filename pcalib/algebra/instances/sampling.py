"""Draw a value that fits a symbol's declaration, and test whether a value fits."""

from itertools import pairwise
from random import Random
from typing import Any

import sympy as sp

from pcalib.algebra import nodes
from pcalib.algebra.instances.arithmetic import (
    compute_sign,
    draw_orthogonal_matrix,
    is_zero,
    require,
)

SCALARS = [
    sp.Rational(text)
    for text in ("-3", "-2", "-1", "1", "2", "3", "5", "1/2", "-1/3", "3/5")
]
BOUNDARY_SCALARS = [sp.Rational(text) for text in ("0", "1", "-1", "1/10", "20")]


def draw_scalar(symbol: Any, rng: Random, *, on_boundary: bool = False) -> Any:
    """Return a small rational number with the properties declared for `symbol`."""
    pool = BOUNDARY_SCALARS if on_boundary else SCALARS
    for value in rng.sample(pool, len(pool)) + SCALARS + BOUNDARY_SCALARS:
        if fits_declaration(symbol, value):
            return value
    require(False)


def draw_matrix(
    symbol: Any, rows: int, columns: int, rng: Random, *, on_boundary: bool = False
) -> Any:
    """Return a matrix of the kind that `symbol` declares.

    With `on_boundary`, zeros and ties are likely: strict inequalities fail there.

    >>> W = draw_matrix(nodes.Orthonormal("W", 3, 2), 3, 2, Random(0))
    >>> W.T * W == sp.eye(2)
    True
    """
    if isinstance(symbol, nodes.Orthonormal):
        require(columns <= rows)
        Q = sp.eye(rows) if on_boundary else draw_orthogonal_matrix(rows, rng)
        return Q[:, :columns]
    if isinstance(symbol, nodes.Diagonal):
        return sp.diag(*_draw_diagonal(symbol, rows, rng, on_boundary))
    pool = rng.choice([[0], [0, 1], [1]]) if on_boundary else [-3, -2, -1, 1, 2, 3, 4]
    A = [rng.choices(pool, k=columns) for _ in range(rows)]
    if isinstance(symbol, nodes.Symmetric):
        A = [[A[min(i, j)][max(i, j)] for j in range(rows)] for i in range(rows)]
    return sp.Matrix(rows, columns, [entry for row in A for entry in row])


def _draw_diagonal(symbol: Any, size: int, rng: Random, on_boundary: bool) -> list[Any]:
    """Positive entries are squares, so that their roots are rational."""
    if on_boundary:
        smallest = int(isinstance(symbol, nodes.PositiveDiagonal))
        entries = rng.choices([smallest, sp.Rational(1, 4), 1], k=size)
    else:
        entries = [root**2 for root in rng.sample(range(1, size + 3), size)]
        if not isinstance(symbol, nodes.NonnegativeDiagonal) and rng.random() < 0.5:
            entries = [rng.choice([-1, 1]) * entry for entry in entries]
    is_descending = isinstance(symbol, nodes.DescendingDiagonal)
    return sorted(entries, reverse=True) if is_descending else entries


def fits_declaration(symbol: Any, value: Any) -> bool:
    """Return whether `value` has every property that was declared for `symbol`.

    >>> fits_declaration(nodes.DescendingDiagonal("D", 2, 2), sp.diag(1, 2))
    False
    """
    if not isinstance(symbol, sp.MatrixSymbol):
        return bool(value.is_real) and all(
            getattr(value, f"is_{fact}") == truth
            for fact, truth in symbol.assumptions0.items()
            if truth is not None and fact != "hermitian"
        )
    if isinstance(symbol, nodes.Orthonormal):
        return is_zero(value.T * value - sp.eye(value.cols))
    if isinstance(symbol, nodes.Symmetric):
        return is_zero(value - value.T)
    if not isinstance(symbol, nodes.Diagonal):
        return True
    entries = list(value.diagonal())
    lowest_sign = min(map(compute_sign, entries))
    return not (
        not value.is_diagonal()
        or (isinstance(symbol, nodes.NonnegativeDiagonal) and lowest_sign < 0)
        or (isinstance(symbol, nodes.PositiveDiagonal) and lowest_sign == 0)
        or (
            isinstance(symbol, nodes.DescendingDiagonal)
            and any(compute_sign(a - b) < 0 for a, b in pairwise(entries))
        )
    )
