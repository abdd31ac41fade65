"""Write any entry of a formula as a list of terms, for all sizes.

Entry (i, j) of AB becomes Σₓ A[i,x] B[x,j], the trace of A becomes Σₓ A[x,x], and an
expectation moves inside sums and past constants. The arguments of a root, a reciprocal
or a function are put in normal form.
"""

from collections.abc import Callable
from functools import cache, partial
from typing import TYPE_CHECKING, Any

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from pcalib.algebra import nodes
from pcalib.algebra.nodes import Delta, Entry, Mean
from pcalib.algebra.prover.errors import UndefinedError
from pcalib.algebra.prover.indices import Index
from pcalib.algebra.prover.matrix_functions import (
    OpaquePower,
    resolve_determinant,
    resolve_power,
    split_product,
)
from pcalib.algebra.prover.polynomials import factor_polynomial
from pcalib.algebra.prover.terms import Term, list_factors, multiply_terms, wrap_term

if TYPE_CHECKING:
    from pcalib.algebra.prover.normalizer import Normalizer

ONE = sp.S.One
PRODUCTS_PER_STEP = 4  # Multiplying two terms costs a quarter of a rewrite.


def expand_entry(
    normalizer: Normalizer, x: Any, i: Any = ONE, j: Any = ONE
) -> list[Term]:
    """Entry (i, j) of a matrix, or a scalar itself, as a list of terms.

    >>> from pcalib.algebra.prover.normalizer import IndexFacts, Normalizer, StepCounter
    >>> A = sp.MatrixSymbol("A", 3, 3)
    >>> expand_entry(Normalizer(IndexFacts(), StepCounter(9)), A.T * A, ONE, sp.S(2))
    [Term(bound=(_i,), body=Entry(A, _i, 1)*Entry(A, _i, 2))]
    """
    if nodes.is_matrix(x):
        return _expand_matrix(normalizer, x, i, j)
    return _expand_scalar(normalizer, x)


def _multiply(normalizer: Normalizer, *sums: list[Term]) -> list[Term]:
    result, *others = sums
    for terms in others:
        normalizer.counter.count_steps(len(result) * len(terms) // PRODUCTS_PER_STEP)
        result = multiply_terms(result, terms)
    return result


def _sum_over(
    normalizer: Normalizer, size: Any, summand: Callable[[Any], list[Term]]
) -> list[Term]:
    terms = [
        Term(term.bound + ((k,) if isinstance(k, Index) else ()), term.body)
        for k in normalizer.list_positions(sp.sympify(size))
        for term in summand(k)
    ]
    return _multiply(normalizer, terms, wrap_term(ONE)) if normalizer.unroll else terms


def _expand_scalar(normalizer: Normalizer, x: Any) -> list[Term]:
    match x:
        case _ if x.is_Atom:
            return wrap_term(x)
        case sp.Add():
            return [
                term for part in x.args for term in _expand_scalar(normalizer, part)
            ]
        case sp.Mul():
            return _multiply(
                normalizer, *(_expand_scalar(normalizer, y) for y in x.args)
            )
        case sp.Pow() if type(x.base) is sp.Abs and x.exp.is_even and not x.has(sp.I):
            return _expand_scalar(normalizer, x.base.args[0] ** x.exp)
        case sp.Pow() if x.exp.is_Integer and x.exp > 0:
            return _multiply(
                normalizer, *(_expand_scalar(normalizer, x.base) for _ in range(x.exp))
            )
        case sp.Pow():
            return _expand_power(
                normalizer, normalizer.normalize(x.base), normalizer.normalize(x.exp)
            )
        case sp.Abs() if normalizer.is_nonnegative(x.args[0], normalizer.facts):
            return _expand_scalar(normalizer, x.args[0])
        case sp.Abs() if normalizer.is_nonnegative(-x.args[0], normalizer.facts):
            return _expand_scalar(normalizer, -x.args[0])
        case Delta() | sp.KroneckerDelta():
            return wrap_term(Delta(x.args[0], x.args[1], sp.oo))
        case Entry():
            return expand_entry(normalizer, *x.args)
        case MatrixElement():
            return expand_entry(normalizer, x.parent, x.i + 1, x.j + 1)
        case sp.Trace():
            return _sum_over(
                normalizer, x.arg.rows, lambda k: expand_entry(normalizer, x.arg, k, k)
            )
        case Mean():
            terms = normalizer.reduce_terms(_expand_scalar(normalizer, x.args[0]))
            return list(map(_take_expectation, terms))
        case sp.Sum() if not any(limit.has(sp.oo, -sp.oo) for limit in x.limits):
            return _expand_sum(normalizer, x)
        case sp.Product():
            return _expand_product(normalizer, x)
        case sp.Determinant() if x not in normalizer.opaque_determinants:
            return _expand_scalar(normalizer, resolve_determinant(normalizer, x.arg))
        case sp.Function() if all(map(_is_scalar, x.args)):
            return wrap_term(x.func(*map(normalizer.normalize, x.args)))
    return wrap_term(x)


def _is_scalar(x: Any) -> bool:
    return isinstance(x, sp.Expr) and not nodes.is_matrix(x)


def _expand_power(normalizer: Normalizer, base: Any, exponent: Any) -> list[Term]:
    """A reciprocal or a root, split over the factors of `base` where that holds."""
    if base == 0 and not exponent.is_positive:
        raise UndefinedError

    def is_separable(factor: Any) -> bool:
        x = factor.as_base_exp()[0]
        return bool(
            exponent.is_integer
            or x.is_nonnegative
            or normalizer.is_nonnegative(x, normalizer.facts)
        )

    factors = sp.Mul.make_args(factor_polynomial(base))
    separable, rest = sp.sift(factors, is_separable, binary=True)
    powers = [b ** (e * exponent) for b, e in (x.as_base_exp() for x in separable)]
    return wrap_term(sp.Mul(*powers) * sp.Mul(*rest) ** exponent)


def _list_summands(normalizer: Normalizer, x: Any) -> list[list[Term]]:
    """Each summand of a sum, or factor of a product, whose limits are numbers."""
    body, name, start, stop = nodes.outer_sum(x)
    normalizer.counter.count_steps(max(int(stop - start), 0))
    parts = (nodes.substitute(body, {name: sp.S(k)}) for k in range(start, stop + 1))
    return [_expand_scalar(normalizer, part) for part in parts]


def _expand_sum(normalizer: Normalizer, x: Any) -> list[Term]:
    """A sum is empty if it starts after it stops."""
    body, name, start, stop = nodes.outer_sum(x)
    is_unrolled = normalizer.unroll or stop not in normalizer.facts.dimensions
    if start.is_Integer and stop.is_Integer and is_unrolled:
        return [term for terms in _list_summands(normalizer, x) for term in terms]
    index, value, guard = normalizer.facts.parametrize_range(start, stop)
    terms = _expand_scalar(normalizer, nodes.substitute(body, {name: value}))
    return [Term((*term.bound, index), guard * term.body) for term in terms]


def _expand_product(normalizer: Normalizer, x: Any) -> list[Term]:
    """A product with symbolic limits is split over the factors of its body."""
    body, name, start, stop = nodes.outer_sum(x)
    if start.is_Integer and stop.is_Integer:
        return _multiply(normalizer, wrap_term(ONE), *_list_summands(normalizer, x))
    length = stop - start + 1
    if (
        stop.has(Index, sp.oo)
        or normalizer.facts.build_indicator(start - 1, length) != 1
    ):
        return wrap_term(x)
    index = Index.over(stop)
    body = factor_polynomial(
        normalizer.normalize(nodes.substitute(body, {name: index}))
    )
    name = _get_product_index(len(body.atoms(sp.Product)))
    products = [
        sp.Product(factor.xreplace({index: name}), (name, start, stop))
        if factor.has(index)
        else factor**length
        for factor in list_factors(body)
    ]
    return wrap_term(sp.Mul(*products))


def _expand_matrix(normalizer: Normalizer, x: Any, i: Any, j: Any) -> list[Term]:
    match x:
        case sp.MatrixBase() if _is_explicit_position(x, i, j):
            return _expand_scalar(normalizer, x[i - 1, j - 1])
        case sp.ZeroMatrix():
            return []
        case sp.OneMatrix():
            return wrap_term(ONE)
        case sp.Identity():
            return wrap_term(Delta(i, j, sp.oo))
        case nodes.Diagonal():
            return wrap_term(Delta(i, j, sp.oo) * Entry(x, i, i))
        case nodes.Entrywise():
            return _expand_scalar(normalizer, x.at(i, j))
        case sp.Transpose():
            return expand_entry(normalizer, x.arg, j, i)
        case sp.MatAdd():
            return [
                term for part in x.args for term in expand_entry(normalizer, part, i, j)
            ]
        case sp.MatMul():
            coefficient, factors = split_product(x)
            scalar = _expand_scalar(normalizer, coefficient)
            return _multiply(
                normalizer, scalar, _expand_chain(normalizer, factors, i, j)
            )
        case sp.MatPow() if x.exp.is_Integer and x.exp > 0:
            return _expand_chain(normalizer, [x.base] * int(x.exp), i, j)
        case sp.MatPow() | nodes.Power() if not isinstance(x, OpaquePower):
            resolve = partial(resolve_power, normalizer, x.base, x.exp)
            return expand_entry(
                normalizer, normalizer.memoize(("power", x), resolve), i, j
            )
    return wrap_term(Entry(x, i, j))


def _is_explicit_position(matrix: Any, i: Any, j: Any) -> bool:
    is_numeric = i.is_Integer and j.is_Integer
    return bool(is_numeric and 1 <= i <= matrix.rows and 1 <= j <= matrix.cols)


def _expand_chain(
    normalizer: Normalizer, factors: list[Any], i: Any, j: Any
) -> list[Term]:
    first, *rest = factors
    if not rest:
        return expand_entry(normalizer, first, i, j)

    def expand_summand(k: Any) -> list[Term]:
        head = expand_entry(normalizer, first, i, k)
        return head and _multiply(
            normalizer, head, _expand_chain(normalizer, rest, k, j)
        )

    return _sum_over(normalizer, first.shape[1], expand_summand)


def _take_expectation(term: Term) -> Term:
    """By linearity, the factors that are not random come out of an expectation."""
    random, constant = sp.sift(
        sp.Mul.make_args(term.body), nodes.is_random, binary=True
    )
    mean = Mean(sp.Mul(*random)) if random else ONE
    return Term(term.bound, sp.Mul(*constant) * mean)


@cache
def _get_product_index(depth: int) -> Any:
    return sp.Dummy("j" + "'" * depth, integer=True)
