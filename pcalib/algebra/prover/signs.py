"""The signs that follow from the structure of a formula, before it is expanded.

All symbols are real. Squares, norms and variances are not negative, and the sign of a
product or a sum follows from those of its parts, which `Prover.find_signs` supplies.
"""

from functools import reduce
from itertools import product
from math import prod
from typing import TYPE_CHECKING, Any

import sympy as sp

from pcalib.algebra import nodes
from pcalib.algebra.nodes import Delta, Entry, Mean
from pcalib.algebra.prover.indices import FixedIndex, Index, is_integer_linear
from pcalib.algebra.prover.matrix_functions import split_product, transpose_matrix

if TYPE_CHECKING:
    from pcalib.algebra.prover.engine import Prover

type Signs = frozenset[int]  # The values that the sign function can take.

ANY_SIGN = frozenset({-1, 0, 1})
NONNEGATIVE = frozenset({0, 1})
NONPOSITIVE = frozenset({-1, 0})
NONZERO = frozenset({-1, 1})
POSITIVE = frozenset({1})
ZERO = frozenset({0})


def multiply_signs(*factors: Signs) -> Signs:
    """The signs of a product.

    >>> multiply_signs(NONPOSITIVE, NONPOSITIVE) == NONNEGATIVE
    True
    """
    return reduce(lambda a, b: frozenset(map(prod, product(a, b))), factors, POSITIVE)


def add_signs(a: Signs, b: Signs) -> Signs:
    if a | b >= NONZERO:
        return ANY_SIGN
    return frozenset(x or y for x, y in product(a, b))


def find_structural_signs(prover: Prover, x: Any, depth: int, strict: bool) -> Signs:
    """The signs that the scalar x can take. `strict` also tries to exclude 0."""

    def find(part: Any) -> Signs:
        return prover.find_signs(part, depth, strict)

    if is_integer_linear(x):
        facts = prover.normalizer.facts
        excluded = facts.implies(x), facts.implies_nonzero(x), facts.implies(-x)
        return frozenset(sign for sign in ANY_SIGN if not excluded[sign + 1])
    match x:
        case sp.Add():
            return reduce(add_signs, (prover.find_signs(y, 0, strict) for y in x.args))
        case sp.Mul():
            signs = POSITIVE
            for factor in x.args:
                if (signs := multiply_signs(signs, find(factor))) == ANY_SIGN:
                    break
            return signs
        case sp.Pow() if x.exp.is_odd:
            return find(x.base)
        case sp.Pow() | sp.Abs() if isinstance(x, sp.Abs) or x.exp.is_even:
            return POSITIVE if strict and 0 not in find(x.args[0]) else NONNEGATIVE
        case sp.Pow():  # A root of a negative number is not real.
            signs = find(x.base)
            return signs | POSITIVE if signs <= NONNEGATIVE else ANY_SIGN
        case sp.Sum() | sp.Product():
            inner, summand, (_, start, stop) = enter_sum(prover, x)
            if inner.normalizer.facts.is_contradictory():
                return ANY_SIGN
            signs = inner.find_signs(summand, depth, strict)
            if isinstance(x, sp.Product):
                return signs | POSITIVE if signs <= NONNEGATIVE else ANY_SIGN
            is_nonempty = prover.normalizer.facts.implies(stop - start)
            return add_signs(signs, signs) | (frozenset() if is_nonempty else ZERO)
        case Mean():
            signs = find(x.args[0])
            return add_signs(signs, signs)
        case Delta():
            return NONNEGATIVE
        case Entry() if isinstance(x.args[0], nodes.Entrywise):
            return find(x.args[0].at(*x.args[1:]))
        case Entry() if x.args[1] == x.args[2] and not isinstance(
            x.args[0], sp.MatrixSymbol
        ):
            return find_definiteness(prover, x.args[0], depth)
        case sp.Trace():
            return find_definiteness(prover, x.arg, depth)
    excluded = x.is_nonnegative, x.is_nonzero, x.is_nonpositive
    return frozenset(sign for sign in ANY_SIGN if not excluded[sign + 1])


def enter_sum(prover: Prover, x: Any) -> tuple[Prover, Any, tuple[Any, Any, Any]]:
    """A prover that knows the range of a sum, the summand, and that range."""
    body, name, start, stop = nodes.outer_sum(x)
    index = FixedIndex.create(name.name)
    bounds = [
        d for d in (index - start, stop - index) if not d.has(Index, sp.oo, -sp.oo)
    ]
    return (
        prover.assume(*bounds),
        nodes.substitute(body, {name: index}),
        (index, start, stop),
    )


def split_gram_product(prover: Prover, matrix: Any) -> tuple[Any, list[Any], list[Any]]:
    """c and the factors of M and of A, for the longest A with ``matrix = c AᵀMA``."""
    coefficient, middle = split_product(matrix)
    right: list[Any] = []
    while len(middle) > 1:
        first, last = transpose_matrix(middle[0]), middle[-1]
        if first != last and not prover.normalizer.are_equal(first, last):
            break
        middle, right = middle[1:-1], [last, *right]
    return coefficient, middle, right


def find_definiteness(prover: Prover, matrix: Any, depth: int) -> Signs:
    """The signs of xᵀMx if M is symmetric and semidefinite, or else `ANY_SIGN`."""
    coefficient, middle, _ = split_gram_product(prover, matrix)
    signs = multiply_signs(prover.find_signs(coefficient, depth), NONNEGATIVE)
    if not middle or signs == ANY_SIGN:
        return signs
    core = middle[0] if len(middle) == 1 else sp.MatMul(*middle)
    if not core.is_square:
        return ANY_SIGN
    core_signs = _find_factor_definiteness(prover, core, depth)
    if core_signs == ANY_SIGN and _is_projection(prover, core):
        core_signs = NONNEGATIVE
    return multiply_signs(signs, core_signs)


def _find_factor_definiteness(prover: Prover, matrix: Any, depth: int) -> Signs:
    match matrix:
        case sp.Identity() | sp.OneMatrix():
            return NONNEGATIVE
        case sp.MatrixBase() if not matrix.free_symbols and matrix.is_symmetric():
            return NONNEGATIVE if matrix.is_positive_semidefinite else ANY_SIGN
        case nodes.Diagonal():
            k = sp.Dummy("k", integer=True)
            trace = sp.Sum(Entry(matrix, k, k), (k, 1, matrix.rows))
            signs = find_structural_signs(
                prover, trace, depth, False
            )  # Entry by entry.
            return signs | ZERO
        case sp.MatAdd():
            return reduce(
                add_signs, (find_definiteness(prover, x, depth) for x in matrix.args)
            )
        case sp.Transpose():
            return find_definiteness(prover, matrix.arg, depth)
        case nodes.Power():
            is_semidefinite = (
                find_definiteness(prover, matrix.base, depth) <= NONNEGATIVE
            )
            return NONNEGATIVE if is_semidefinite else ANY_SIGN
        case nodes.Entrywise(
            args=(Mean(args=(Entry(args=(inner, *position)),)), i, j, *_)
        ):
            if position == [i, j] and not inner.has(
                i, j
            ):  # An expectation of a matrix.
                return find_definiteness(prover, inner, depth)
    return ANY_SIGN


def _is_projection(prover: Prover, matrix: Any) -> bool:
    """M = MᵀM. Only a sum or a defined matrix can hide that structure."""
    return isinstance(
        matrix, sp.MatAdd | nodes.Entrywise | sp.MatrixSymbol
    ) and prover.normalizer.are_equal(matrix, sp.MatMul(sp.Transpose(matrix), matrix))
