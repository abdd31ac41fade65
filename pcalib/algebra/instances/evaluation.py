"""Evaluate a formula exactly. A random variable has finitely many outcomes."""

import operator
from functools import lru_cache, reduce
from random import Random
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.matrices.exceptions import MatrixError
from sympy.matrices.expressions.matexpr import MatrixElement
from sympy.polys.matrices.exceptions import DMError
from sympy.polys.polyerrors import BasePolynomialError
from sympy.utilities.misc import as_int

from pcalib.algebra import nodes
from pcalib.algebra.instances.arithmetic import (
    Undefined,
    compute_power,
    expand_surds,
    require,
)
from pcalib.algebra.instances.sampling import draw_matrix, draw_scalar

type Bindings = dict[Any, Any]

# SymPy raises all but the first for values at which an expression makes no sense.
EVALUATION_ERRORS = (
    Undefined,
    BasePolynomialError,
    DMError,
    MatrixError,
    NotImplementedError,
    TypeError,
    ValueError,
)
RANDOM_SYMBOLS = (nodes.Random, nodes.RandomMatrix)

is_random = lru_cache(maxsize=4096)(nodes.is_random)


@lru_cache(maxsize=16384)
def get_free_symbols(x: Any) -> frozenset[Any]:
    """Return the symbols of `x`, with the sizes of matrices, without bound indices."""
    if isinstance(x, sp.Symbol):
        return frozenset([x])
    if isinstance(x, sp.Sum | sp.Product):
        body, index, *limits = nodes.outer_sum(x)
        return get_free_symbols(body) - {index} | get_free_symbols(sp.Tuple(*limits))
    symbols = frozenset().union(*map(get_free_symbols, x.args))
    if isinstance(x, nodes.Entrywise):
        return symbols - set(x.args[1:3])
    return symbols | {x} if isinstance(x, sp.MatrixSymbol) else symbols


class Instance:
    """Values of symbols. A symbol that has none is drawn when it is first needed.

    A random symbol has a list of values, one for each of `probabilities`. A symbol in
    `definitions` takes the value of its defining expression.

    >>> n = sp.Symbol("n", integer=True, positive=True)
    >>> Instance({n: sp.S(3)}).evaluate(sp.Trace(nodes.build_first_columns(n, n)))
    3
    """

    def __init__(
        self, values: Bindings, seed: Any = 0, *, on_boundary: bool = False
    ) -> None:
        self.values = dict(values)
        self.definitions: Bindings = {}
        self.probabilities = [sp.Rational(1, 3)] * 3
        self.seed, self.on_boundary = seed, on_boundary
        self._cache: dict[tuple[Any, ...], Any] = {}

    def assign(self, values: Bindings) -> None:
        """Change the values of some symbols."""
        self.values |= values
        changed = values.keys() | self.definitions.keys()
        self._cache = {
            key: value
            for key, value in self._cache.items()
            if changed.isdisjoint(get_free_symbols(key[0]))
        }

    def evaluate(self, x: Any, bound: Bindings | None = None, outcome: int = 0) -> Any:
        """Return `x` as a number or `sp.Matrix`, with `bound` for its bound indices."""
        if x.is_Number:
            return x
        bound = bound or {}
        if isinstance(x, sp.Symbol | sp.MatrixSymbol):
            return bound[x] if x in bound else self._look_up(x, outcome)
        if not isinstance(x, sp.MatrixExpr | sp.Sum | sp.Trace | nodes.Mean):
            return self._compute(x, bound, outcome)
        symbols = get_free_symbols(x)
        indices = tuple(item for item in bound.items() if item[0] in symbols)
        key = (x, indices, outcome if outcome and is_random(x) else 0)
        if key not in self._cache:
            self._cache[key] = expand_surds(self._compute(x, bound, outcome))
        return self._cache[key]

    def evaluate_shape(self, x: Any, bound: Bindings | None = None) -> tuple[int, ...]:
        """Return the shape of `x` as Python integers, which index a matrix faster."""
        return tuple(as_int(self.evaluate(size, bound)) for size in nodes.shape(x))

    def draw(self, symbol: Any, rng: Random) -> Any:
        """Return a value for `symbol`, without assigning it."""
        if isinstance(symbol, sp.MatrixSymbol):
            rows, columns = self.evaluate_shape(symbol)
            require(min(rows, columns) >= 1)
            return draw_matrix(symbol, rows, columns, rng, on_boundary=self.on_boundary)
        if isinstance(symbol, nodes.Random):  # Multiples of 3 have integer means.
            value = sp.S(3 * rng.randint(-1, 3))
            if not (symbol.is_nonnegative or symbol.is_nonpositive):
                return value
        return draw_scalar(symbol, rng, on_boundary=self.on_boundary)

    def _look_up(self, symbol: Any, outcome: int) -> Any:
        if symbol in self.definitions:
            return self.evaluate(self.definitions[symbol], {}, outcome)
        has_outcomes = isinstance(symbol, RANDOM_SYMBOLS)
        if symbol not in self.values:
            name = symbol.name if symbol.is_Symbol else str(symbol)
            rng = Random(f"{self.seed} {name}")
            self.values[symbol] = (
                [self.draw(symbol, rng) for _ in self.probabilities]
                if has_outcomes
                else self.draw(symbol, rng)
            )
        return self.values[symbol][outcome] if has_outcomes else self.values[symbol]

    def _compute_mean(self, x: Any, bound: Bindings) -> Any:
        weighted = (
            self.evaluate(x, bound, outcome) * probability
            for outcome, probability in enumerate(self.probabilities)
        )
        return reduce(operator.add, weighted)

    def _compute(self, x: Any, bound: Bindings, outcome: int) -> Any:
        def evaluate(part: Any, indices: Bindings | None = None) -> Any:
            return self.evaluate(part, bound | indices if indices else bound, outcome)

        match x:
            case nodes.Entry() | MatrixElement():
                matrix, i, j = map(evaluate, x.args)
                require(i.is_Integer and j.is_Integer)
                i, j = (k.p - isinstance(x, nodes.Entry) for k in (i, j))
                require(0 <= i < matrix.rows and 0 <= j < matrix.cols)
                return matrix[i, j]
            case nodes.Delta():
                i, j, size = (int(evaluate(part)) for part in x.args)
                require(min(i, j) >= 1 and max(i, j) <= size)
                return sp.S.One if i == j else sp.S.Zero
            case sp.Add():
                return reduce(operator.add, map(evaluate, x.args))
            case sp.Mul():
                return reduce(operator.mul, map(evaluate, x.args))
            case sp.Pow() | sp.MatPow() | nodes.Power():
                return compute_power(evaluate(x.base), evaluate(x.exp))
            case nodes.Mean():
                return self._compute_mean(x.args[0], bound)
            case nodes.Entrywise() if (
                matrix := nodes.get_averaged_matrix(x)
            ) is not None:
                return self._compute_mean(matrix, bound)
            case nodes.Entrywise():
                body, row, column = x.args[:3]
                return sp.Matrix(
                    *self.evaluate_shape(x, bound),
                    lambda i, j: evaluate(body, {row: i + 1, column: j + 1}),
                )
            case sp.Sum() | sp.Product() if not x.has(sp.oo, -sp.oo):
                body, index, start, stop = nodes.outer_sum(x)
                indices = list_range(evaluate(start), evaluate(stop))
                for delta in body.atoms(sp.KroneckerDelta):  # δ(i, k) puts k in range.
                    other = sum(delta.args) - index
                    if index in delta.args and not other.has(*x.variables):
                        require(evaluate(other) in indices)
                terms = [evaluate(body, {index: k}) for k in indices]
                return (sp.Add if isinstance(x, sp.Sum) else sp.Mul)(*terms)
            case sp.Transpose():
                return evaluate(x.arg).T
            case sp.Trace():
                return evaluate(x.arg).trace()
            case sp.Determinant():
                return evaluate(x.arg).det()
            case sp.Identity():
                return sp.eye(*self.evaluate_shape(x, bound))
            case sp.OneMatrix() | sp.ZeroMatrix():
                fill = sp.ones if isinstance(x, sp.OneMatrix) else sp.zeros
                return fill(*self.evaluate_shape(x, bound))
            case sp.MatrixBase():
                return sp.Matrix(*x.shape, list(map(evaluate, x.flat())))
            case sp.Indexed():
                return self._look_up(x.base[tuple(map(evaluate, x.indices))], outcome)
            case AppliedUndef():
                arguments = [evaluate(argument) for argument in x.args]
                require(all(argument.is_Rational for argument in arguments))
                return self._look_up(x.func(*arguments), outcome)
            case sp.Derivative() | sp.Limit() | sp.Subs():
                return evaluate(_remove_binder(x))
            case _ if getattr(x, "bound_symbols", None):
                return evaluate(_remove_binder(x))
            case _ if x.is_Atom:
                return x
        result = x.func(*(sp.sympify(evaluate(part)) for part in x.args)).doit()
        if nodes.is_matrix(result):
            return sp.Matrix(result)
        if isinstance(result, sp.Expr) and result.is_number:
            require(result.is_real is not False or x.has(sp.I))
        return result


def list_range(start: Any, stop: Any) -> list[Any]:
    """Return the integers from `start` to `stop`. The range may be empty by one."""
    require(start.is_Integer and stop.is_Integer and start.p <= stop.p + 1)
    return [sp.Integer(k) for k in range(start.p, stop.p + 1)]


@lru_cache(maxsize=256)
def _remove_binder(x: Any) -> Any:
    """Have SymPy carry out a derivative, integral, limit or infinite series."""
    result = x.doit()
    require(not result.has(type(x)))
    return result
