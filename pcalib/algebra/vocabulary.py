"""The symbols and operations that derivations are written in. Names are LaTeX."""

from collections.abc import Callable
from typing import Any

import sympy as sp

from pcalib.algebra import nodes
from pcalib.algebra.calculus import differentiate
from pcalib.algebra.formula import ATOM, POWER, SIGMA, Formula, bracket

half = sp.Rational(1, 2)


def sizes(names: str) -> Any:
    """Positive whole numbers, for sizes or indices: ``n, p = sizes("n p")``."""
    return sp.symbols(names, integer=True, positive=True)


indices = sizes


def scalar(name: str, *, positive: bool = False, nonnegative: bool = False) -> Formula:
    """Any real number, or any positive or non-negative one."""
    sign = {"positive": positive or None, "nonnegative": nonnegative or None}
    return Formula(sp.Symbol(name, real=True, **sign), name)


def matrix(name: str, rows: Any, columns: Any) -> Formula:
    """Any real matrix."""
    return Formula(sp.MatrixSymbol(name, rows, columns), name)


def vector(name: str, size: Any) -> Formula:
    """Any real column vector."""
    return matrix(name, size, 1)


def symmetric(name: str, size: Any) -> Formula:
    """Any symmetric matrix."""
    return Formula(nodes.Symmetric(name, size, size), name)


def diagonal(
    name: str,
    size: Any,
    *,
    positive: bool = False,
    nonnegative: bool = False,
    descending: bool = False,
) -> Formula:
    """Any diagonal matrix. With `descending`, its diagonal has λ₁ ≥ λ₂ ≥ … ≥ λₚ."""
    if positive:
        kinds = nodes.PositiveDiagonal, nodes.DescendingPositiveDiagonal
    elif nonnegative:
        kinds = nodes.NonnegativeDiagonal, nodes.DescendingNonnegativeDiagonal
    else:
        kinds = nodes.Diagonal, nodes.DescendingDiagonal
    return Formula(kinds[bool(descending)](name, size, size), name)


def orthonormal(name: str, rows: Any, columns: Any) -> Formula:
    """Any W with WᵀW = I. If it is square, WWᵀ = I too."""
    return Formula(nodes.Orthonormal(name, rows, columns), name)


def unit(name: str, size: Any) -> Formula:
    """Any column vector of length 1."""
    return orthonormal(name, size, 1)


def random(name: str, size: Any = None, columns: Any = 1) -> Formula:
    """A random variable, vector or `size` x `columns` matrix, with any distribution."""
    if size is None:
        return Formula(nodes.Random(name, real=True), name)
    return Formula(nodes.RandomMatrix(name, size, columns), name)


def ones(size: Any) -> Formula:
    """The column vector of ones."""
    return Formula(sp.OneMatrix(size, 1), r"\mathbf{1}")


def identity(size: Any) -> Formula:
    """The identity matrix."""
    return Formula(sp.Identity(size), "I")


def centering(size: Any) -> Formula:
    """The centring matrix C = I − 11ᵀ/n."""
    return named("C", identity(size) - ones(size) @ ones(size).T / size)


def first_columns(size: Any, q: Any) -> Formula:
    """J, the first q columns of the identity: VJ is the first q columns of V."""
    return Formula(nodes.build_first_columns(size, q), "J")


def basis(size: Any, k: Any) -> Formula:
    """Column k of the identity: ``V @ basis(p, k)`` is column k of V."""
    return Formula(nodes.build_basis_vector(size, k), f"e_{{{sp.latex(k)}}}")


def named(name: str, definition: Any) -> Formula:
    """A formula that prints as `name` and means `definition`."""
    return Formula(Formula.of(definition).value, name)


def entrywise(
    name: str, entry: Any, rows: tuple[Any, Any], columns: tuple[Any, Any]
) -> Formula:
    """A matrix from its entries: ``entrywise("A", a[i] * b[j], (i, n), (j, p))``."""
    (i, n), (j, p), value = rows, columns, Formula.of(entry).value
    return Formula(
        nodes.build_matrix((n, p), lambda a, b: nodes.substitute(value, {i: a, j: b})),
        name,
    )


def group(x: Any) -> Formula:
    """The same formula, in brackets."""
    x = Formula.of(x)
    return Formula(x.value, bracket(x.latex))


def sqrt(x: Any) -> Formula:
    """The square root of a scalar."""
    x = Formula.of(x)
    return Formula(sp.sqrt(x.value), rf"\sqrt{{{x.latex}}}", POWER)


def tr(A: Any) -> Formula:
    """The trace."""
    A = Formula.of(A)
    return _call("tr", sp.Trace(A.value) if nodes.is_matrix(A.value) else A.value, A)


def diag(A: Any) -> Formula:
    """The diagonal matrix that keeps the diagonal of A."""
    A = Formula.of(A)
    size = nodes.shape(A.value)
    value = nodes.build_matrix(
        size, lambda i, j: nodes.Delta(i, j, size[0]) * nodes.Entry(A.value, i, i)
    )
    return _call("diag", value, A)


def norm2(A: Any) -> Formula:
    """The sum of the squared entries of a matrix or vector."""
    A = Formula.of(A)
    return Formula(tr(A.T @ A).value, rf"\lVert {A.latex} \rVert^2", POWER)


def total(x: Any, index: Any, stop: Any, *, start: Any = 1) -> Formula:
    """The sum of a scalar or matrix as `index` runs from `start` to `stop`."""
    x = Formula.of(x)
    value = _map_entries(lambda entry: sp.Sum(entry, (index, start, stop)), x.value)
    k, a, b = map(sp.latex, (index, start, stop))
    return Formula(value, rf"\sum_{{{k}={a}}}^{{{b}}} {x.inside(SIGMA)}", SIGMA)


def product(x: Any, index: Any, stop: Any, *, start: Any = 1) -> Formula:
    """The product of a scalar as `index` runs from `start` to `stop`."""
    x = Formula.of(x)
    if nodes.is_matrix(x.value):
        raise ValueError("product() takes a scalar, not a matrix.")
    k, a, b = map(sp.latex, (index, start, stop))
    latex = rf"\prod_{{{k}={a}}}^{{{b}}} {x.inside(SIGMA)}"
    return Formula(sp.Product(x.value, (index, start, stop)), latex, SIGMA)


def det(A: Any) -> Formula:
    """The determinant."""
    A = Formula.of(A)
    rows, columns = nodes.shape(A.value)
    if rows != columns:
        raise ValueError(f"A matrix of shape {(rows, columns)} has no determinant.")
    value = sp.Determinant(A.value) if nodes.is_matrix(A.value) else A.value
    return Formula(value, r"\det" + bracket(A.latex))


def derivative(f: Any, x: Any) -> Formula:
    """∂f/∂x, where x is a scalar symbol or an entry such as ``alpha[k]``."""
    f, x = Formula.of(f), Formula.of(x)
    if isinstance(x.value, nodes.Entry):
        symbol, i, j = x.value.args
        _require_unconstrained(symbol)
        value = _differentiate_by_entry(f.value, symbol, i, j)
    elif nodes.is_matrix(x.value):
        raise ValueError(f"{x} is not a scalar: write gradient(f, x).")
    else:
        _require_unconstrained(x.value)
        value = differentiate(f.value, x.value, sp.S.One)
    operator = rf"\frac{{\partial}}{{\partial {x.latex}}}"
    return Formula(value, f"{operator} {f.inside(SIGMA)}", SIGMA)


def gradient(f: Any, x: Any) -> Formula:
    """The partial derivatives of a scalar f, in the shape of the vector or matrix x."""
    f, x = Formula.of(f), Formula.of(x)
    if nodes.is_matrix(f.value) or not nodes.is_matrix(x.value):
        raise ValueError("gradient(f, x) takes a scalar f and a vector or matrix x.")
    _require_unconstrained(x.value)
    value = nodes.build_matrix(
        x.value.shape, lambda i, j: _differentiate_by_entry(f.value, x.value, i, j)
    )
    return Formula(value, rf"\nabla_{{{x.latex}}} {f.inside(SIGMA)}", SIGMA)


def E(x: Any) -> Formula:
    """The expectation. All that the checker knows of it is that it is linear."""
    x = Formula.of(x)
    if any(type(part).__name__ == "RandomSymbol" for part in x.value.free_symbols):
        raise ValueError(
            "Declare random variables with random(), not with sympy.stats."
        )
    return Formula(
        _map_entries(nodes.Mean, x.value), r"\mathbb{E}" + bracket(x.latex, "[]")
    )


def cov(x: Any, y: Any) -> Formula:
    """𝔼[(x − 𝔼x)(y − 𝔼y)ᵀ], for random variables or vectors."""
    x, y = Formula.of(x), Formula.of(y)
    both = sp.Tuple(x.value, y.value)
    if both.has(sp.MatrixExpr) and not both.has(nodes.Random, nodes.RandomMatrix):
        raise ValueError(
            f"cov() and var() take random variables, and {x} is not random. For the "
            "covariance between columns of data, write sample_cov(X, Y)."
        )
    return _call("Cov", E((x - E(x)) @ (y - E(y)).T).value, x, y)


def var(x: Any) -> Formula:
    """𝔼[(x − 𝔼x)²], or the covariance matrix of a random vector."""
    return _call("Var", cov(x, x).value, Formula.of(x))


def sample_cov(X: Any, Y: Any) -> Formula:
    """XᵀCY/(n − 1), the sample covariances between the columns of X and of Y."""
    X, Y = Formula.of(X), Formula.of(Y)
    n, other_row_count = (nodes.shape(x.value)[0] for x in (X, Y))
    if n != other_row_count or n == 1:
        raise ValueError(
            "sample_cov() takes data with the same number of rows, at least 2, not "
            f"{n} and {other_row_count}."
        )
    latex = r"\operatorname{Cov}" + bracket(f"{X.latex}, {Y.latex}", "[]")
    return Formula((X.T @ centering(n) @ Y / (n - 1)).value, latex)


def _differentiate_by_entry(f: Any, symbol: Any, i: Any, j: Any) -> Any:
    rows, columns = symbol.shape
    tangent = nodes.build_matrix(
        symbol.shape, lambda a, b: nodes.Delta(a, i, rows) * nodes.Delta(b, j, columns)
    )
    return differentiate(nodes.rename_bound_indices(f), symbol, tangent)


def _call(name: str, value: Any, *arguments: Formula) -> Formula:
    listed = bracket(", ".join(x.latex for x in arguments))
    return Formula(value, rf"\operatorname{{{name}}}{listed}", ATOM)


def _map_entries(function: Callable[[Any], Any], value: Any) -> Any:
    if not nodes.is_matrix(value):
        return function(value)
    return nodes.build_matrix(
        value.shape, lambda i, j: function(nodes.Entry(value, i, j))
    )


def _require_unconstrained(symbol: Any) -> None:
    is_scalar = type(symbol) is sp.Symbol and not symbol.is_integer
    if not is_scalar and type(symbol) is not sp.MatrixSymbol:
        raise ValueError(
            f"Cannot differentiate with respect to {symbol}: the variable must be a "
            "symbol from scalar(), vector() or matrix(), or an entry of one."
        )
