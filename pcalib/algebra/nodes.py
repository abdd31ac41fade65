"""The few SymPy objects that SymPy lacks. Every index here counts from 1."""

from collections.abc import Callable
from typing import Any

import sympy as sp


class Symmetric(sp.MatrixSymbol):
    """A matrix equal to its transpose."""


class Diagonal(sp.MatrixSymbol):
    """A square matrix that is zero off its diagonal."""


class NonnegativeDiagonal(Diagonal):
    """A diagonal matrix with no negative entry."""


class PositiveDiagonal(NonnegativeDiagonal):
    """A diagonal matrix with a positive diagonal."""


class DescendingDiagonal(Diagonal):
    """A diagonal matrix whose diagonal entries never increase."""


class DescendingNonnegativeDiagonal(DescendingDiagonal, NonnegativeDiagonal):
    """A descending diagonal matrix with no negative entry."""


class DescendingPositiveDiagonal(DescendingDiagonal, PositiveDiagonal):
    """A descending diagonal matrix with a positive diagonal."""


class Orthonormal(sp.MatrixSymbol):
    """A matrix with orthonormal columns."""


class RandomMatrix(sp.MatrixSymbol):
    """A matrix of random variables with any joint distribution."""


class Random(sp.Symbol):
    """A random variable with any distribution."""


class Entry(sp.Expr):
    """``Entry(A, i, j)``: the number in row i and column j of A."""

    is_commutative = True
    is_real = True

    def __new__(cls, matrix: Any, i: Any, j: Any) -> Any:
        if is_symmetric(matrix):
            i, j = sorted((i, j), key=sp.default_sort_key)
        return super().__new__(cls, matrix, i, j)

    def _eval_is_positive(self) -> bool | None:
        matrix, i, j = self.args
        return True if isinstance(matrix, PositiveDiagonal) and i == j else None

    def _eval_is_nonnegative(self) -> bool | None:
        matrix, i, j = self.args
        return True if isinstance(matrix, NonnegativeDiagonal) and i == j else None

    def _latex(self, printer: Any) -> str:
        matrix, i, j = map(printer._print, self.args)
        return (
            f"[{matrix}]_{{{i}}}"
            if self.args[0].cols == 1
            else f"[{matrix}]_{{{i},{j}}}"
        )


class Delta(sp.Expr):
    """``Delta(i, j, size)``: an entry of the identity matrix of that size."""

    is_commutative = True

    def __new__(cls, i: Any, j: Any, size: Any) -> Any:
        if i == j or ((i.is_Number or i.is_Add or j.is_Add) and (i - j).is_number):
            return sp.Integer(int(i == j))
        return super().__new__(cls, *sorted((i, j), key=sp.default_sort_key), size)

    def _latex(self, printer: Any) -> str:
        return (
            rf"\delta_{{{printer._print(self.args[0])},{printer._print(self.args[1])}}}"
        )


class Mean(sp.Expr):
    """``Mean(X)``: the expectation of a scalar."""

    is_commutative = True
    is_real = True

    def _latex(self, printer: Any) -> str:
        return rf"\mathbb{{E}}[{printer._print(self.args[0])}]"


class Entrywise(sp.MatrixExpr):
    """``Entrywise(f, i, j, n, p)``: the n x p matrix with f in row i, column j."""

    @property
    def shape(self) -> tuple[Any, Any]:
        return self.args[3], self.args[4]

    def at(self, i: Any, j: Any) -> Any:
        return substitute(self.args[0], {self.args[1]: i, self.args[2]: j})

    def _entry(self, i: Any, j: Any, **_: Any) -> Any:
        return self.at(i + 1, j + 1)

    def doit(self, **_: Any) -> Entrywise:
        return self

    def _latex(self, printer: Any) -> str:
        return rf"\left[{printer._print(self.args[0])}\right]"


class Power(sp.MatrixExpr):
    """An inverse or a root of a matrix, out of reach of SymPy's rules for exponents.

    Those rules would turn the root of A² into A, and cancel a singular matrix.
    """

    @property
    def base(self) -> Any:
        return self.args[0]

    @property
    def exp(self) -> Any:
        return self.args[1]

    @property
    def shape(self) -> tuple[Any, Any]:
        return shape(self.base)

    def _latex(self, printer: Any) -> str:
        return f"({printer._print(self.base)})^{{{self.exp}}}"


class SymmetricPower(Power):
    """A `Power` of a matrix that the prover has shown to be symmetric."""


def is_symmetric(value: Any) -> bool:
    """Whether a matrix is of a symmetric type, so its subscripts can be exchanged."""
    return isinstance(value, Symmetric | SymmetricPower)


def is_matrix(value: Any) -> bool:
    return isinstance(value, sp.MatrixExpr | sp.MatrixBase)


def shape(value: Any) -> tuple[Any, Any]:
    """The rows and columns of a matrix; a scalar counts as 1 x 1."""
    rows, columns = value.shape if is_matrix(value) else (1, 1)
    return sp.sympify(rows), sp.sympify(columns)


def is_random(value: Any) -> bool:
    """Whether a random variable stands in `value` outside every expectation."""
    if isinstance(value, Random | RandomMatrix):
        return True
    return not isinstance(value, Mean) and any(map(is_random, value.args))


def get_averaged_matrix(x: Entrywise) -> Any:
    """M, if x is the expectation of the matrix M, and otherwise None.

    >>> M = RandomMatrix("M", 3, 3)
    >>> entries = [((3, 3), lambda i, j: Mean(Entry(M, i, j)))]
    >>> entries += [((3, 3), lambda i, j: Mean(Entry(M, j, i)))]  # The transpose.
    >>> entries += [((2, 3), lambda i, j: Mean(Entry(M, i, j)))]  # The first rows.
    >>> [get_averaged_matrix(build_matrix(*arguments)) for arguments in entries]
    [M, None, None]
    """
    match x.args:
        case Mean(args=(Entry(args=(matrix, *position)),)), i, j, *size:
            is_whole = position == [i, j if size[1] != 1 else 1]
            if is_whole and shape(matrix) == x.shape and not matrix.has(i, j):
                return matrix
    return None


def outer_sum(x: Any) -> tuple[Any, Any, Any, Any]:
    """The summand, index, start and stop of the outermost of a nest of sums."""
    *inner, (index, start, stop) = x.limits
    return x.func(x.function, *inner) if inner else x.function, index, start, stop


def substitute(x: Any, values: dict[Any, Any]) -> Any:
    """Replace free indices in `x`, leaving alone a sum's own index of the same name."""
    if x in values:
        return values[x]
    if not x.has(*values):
        return x
    if isinstance(x, sp.Sum | sp.Product):
        body, index, start, stop = outer_sum(x)
        fresh = sp.Dummy("k", integer=True)
        limits = (fresh, substitute(start, values), substitute(stop, values))
        return x.func(substitute(body, values | {index: fresh}), limits)
    if isinstance(x, sp.Derivative | sp.Integral | sp.Limit | sp.Subs):
        return x.subs(values, simultaneous=True)
    if isinstance(x, Entrywise):
        values = {k: v for k, v in values.items() if k not in x.args[1:3]}
    return x.func(*(substitute(part, values) for part in x.args))


def inverses(x: Any) -> set[Any]:
    """The inverses of matrices that stand in `x`."""
    return {B for B in x.atoms(Power, sp.Inverse) if B.exp == -1}


def find_divisors(x: Any) -> set[Any]:
    """The scalars that x divides by, unless they are declared to be non-zero."""
    bases = {power.base for power in x.atoms(sp.Pow) if power.exp.is_negative}
    return {base for base in bases if not (base.is_number or base.is_nonzero)}


def rename_bound_indices(x: Any) -> Any:
    """Give every sum a fresh index, so that no free index can be captured by it."""
    return x.replace(
        lambda part: isinstance(part, sp.Sum | sp.Product),
        lambda total: substitute(total, {k: k for k in total.variables}),
    )


def build_matrix(size: tuple[Any, Any], entry: Callable[[Any, Any], Any]) -> Entrywise:
    """The matrix of shape `size` with ``entry(i, j)`` in row i and column j."""
    i, j = sp.symbols("i j", cls=sp.Dummy, integer=True, positive=True)
    return Entrywise(entry(i, j if size[1] != 1 else sp.S.One), i, j, *size)


def build_basis_vector(size: Any, k: Any) -> Entrywise:
    """Column k of the identity matrix."""
    return build_matrix((size, 1), lambda i, _: Delta(i, sp.S(k), sp.S(size)))


def build_first_columns(size: Any, count: Any) -> Entrywise:
    """The first `count` columns of the identity matrix."""
    return build_matrix((size, count), lambda i, j: Delta(i, j, sp.S(size)))
