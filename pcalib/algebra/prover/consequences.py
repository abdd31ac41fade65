"""New hypotheses that follow from the given ones, and goals that imply a given goal."""

from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import sympy as sp

from pcalib.algebra import nodes
from pcalib.algebra.prover import signs
from pcalib.algebra.prover.certificates import list_zero_summands
from pcalib.algebra.prover.statements import (
    Statement,
    build_equation,
    build_squared_norm,
    has_roots,
    join_statements,
    list_divisors,
)

if TYPE_CHECKING:
    from pcalib.algebra.prover.engine import Prover


def iterate_products(
    goal: Statement, hypotheses: list[Statement]
) -> Iterator[Statement]:
    """Each equation times each matrix in the claim, and its trace and squared norm."""
    everything = join_statements([goal, *hypotheses])
    matrices = everything.atoms(sp.MatrixSymbol) | nodes.inverses(everything)
    factors = [
        factor
        for matrix in sorted(matrices, key=str)
        if not isinstance(matrix, nodes.Diagonal | nodes.Symmetric | nodes.RandomMatrix)
        for factor in (sp.Transpose(matrix), matrix)
    ]
    for hypothesis in (x for x in hypotheses if x.operator == "="):
        gap, ranges = hypothesis.gap, hypothesis.ranges
        if nodes.is_matrix(gap):
            products = [sp.MatMul(x, gap) for x in factors if x.cols == gap.rows != 1]
            products += [sp.MatMul(gap, x) for x in factors if x.rows == gap.cols != 1]
            products += [sp.Trace(gap)] if gap.is_square else []
            yield from (build_equation(x, ranges) for x in products)
        elif len(ranges) == 1:  # The equations are the entries of a vector.
            yield build_equation(sp.Sum(gap**2, *ranges))
            for factor in (x for x in factors if x.cols != 1):
                i = sp.Dummy("i", integer=True)
                total = sp.Sum(nodes.Entry(factor, i, ranges[0][0]) * gap, *ranges)
                yield build_equation(total, ((i, sp.S.One, factor.rows),))


def iterate_cleared_fractions(
    prover: Prover, hypotheses: list[Statement]
) -> Iterator[Statement]:
    """Each scalar hypothesis times its divisors, where their sign is known."""
    for hypothesis in hypotheses:
        divisors = list_divisors(sp.Tuple(*hypothesis.sides))
        if divisors and not nodes.is_matrix(hypothesis.left):
            divisor = sp.Mul(*divisors)
            is_ordered = hypothesis.operator in (">", ">=")
            found = (
                prover.find_signs(divisor, 2, True) if is_ordered else signs.POSITIVE
            )
            if len(found) == 1:
                cleared = min(found) * divisor * hypothesis.gap
                yield hypothesis._replace(left=cleared, right=sp.S.Zero)


def iterate_equality_cases(
    prover: Prover, hypotheses: list[Statement]
) -> Iterator[Statement]:
    """What follows from each summand that the hypotheses force to be zero."""
    for hypothesis in hypotheses:
        if hypothesis.operator == "=" and hypothesis.ranges and hypothesis.right == 0:
            bounds = [d for k, a, b in hypothesis.ranges for d in (k - a, b - k)]
            yield from _split_zero(
                prover.assume(*bounds), hypothesis.left, hypothesis.ranges
            )
    for x in list_zero_summands(prover):
        yield from _split_zero(prover, x, ())


def _split_zero(prover: Prover, x: Any, ranges: tuple[Any, ...]) -> Iterator[Statement]:
    """The equations that follow from x = 0, for each index in `ranges`."""

    def has_one_sign(found: signs.Signs) -> bool:
        return not found >= signs.NONZERO

    if prover.normalizer.facts.is_contradictory():
        return
    yield build_equation(x, ranges)
    match x:
        case sp.Mul() | sp.Pow():
            bases = [
                factor.base if factor.is_Pow and factor.exp.is_positive else factor
                for factor in sp.Mul.make_args(x)
                if not _is_nonzero(prover, factor)
            ]
            if len(bases) == 1 and bases != [x]:
                yield from _split_zero(prover, bases[0], ranges)
            else:
                yield build_equation(sp.Mul(*bases), ranges)
        case sp.Abs():
            yield from _split_zero(prover, x.args[0], ranges)
        case sp.Add() | nodes.Mean() if has_one_sign(
            signs.find_structural_signs(prover, x, 1, False)
        ):
            for part in x.args:
                yield from _split_zero(prover, part, ranges)
        case sp.Sum() if has_one_sign(signs.find_structural_signs(prover, x, 1, False)):
            inner, summand, (index, start, stop) = signs.enter_sum(prover, x)
            yield from _split_zero(inner, summand, (*ranges, (index, start, stop)))
            for k in prover.subscripts:  # A factor can be non-zero at k alone.
                if prover.normalizer.facts.build_indicator(k - start, stop - k) == 1:
                    yield from _split_zero(
                        prover, nodes.substitute(summand, {index: k}), ranges
                    )
        case sp.Trace() if has_one_sign(signs.find_definiteness(prover, x.arg, 1)):
            coefficient, middle, right = signs.split_gram_product(prover, x.arg)
            scalar = 1 if _is_nonzero(prover, coefficient) else coefficient
            yield build_equation(sp.MatMul(scalar, *middle, *right), ranges)


def _is_nonzero(prover: Prover, x: Any) -> bool:
    """A search is made only if a strict hypothesis shares a symbol with x."""
    strict = [lemma for lemma in prover.lemmas if lemma.operator in (">", "!=")]
    terms = sp.Tuple(*(term.body for lemma in strict for term in lemma.terms))
    symbols = [s for s in terms.free_symbols if nodes.is_matrix(s) or not s.is_integer]
    return 0 not in prover.find_signs(x, int(x.has(*symbols)), True)


def iterate_sufficient_goals(
    goal: Statement, hypotheses: list[Statement]
) -> Iterator[list[Statement]]:
    """Other ways to prove `goal`: all the statements of any one list imply it.

    >>> a, b = sp.symbols("a b", real=True)
    >>> goals = next(iterate_sufficient_goals(Statement(a, ">=", sp.sqrt(b)), []))
    >>> [(x.left, x.operator, x.right) for x in goals]
    [(a**2, '>=', b), (a, '>=', 0)]
    """
    everything = join_statements([goal])
    left, right = goal.sides
    if has_roots(everything) and not nodes.is_matrix(left) and goal.operator != "!=":
        sides = (left, right) if goal.operator == "=" else (left,)
        squares = Statement(left**2, goal.operator, right**2)
        yield [squares, Statement(sp.Mul(*sides), ">=", sp.S.Zero)]
    if goal.operator != "=":
        return
    gap = goal.gap
    nonzero = [x.gap for x in hypotheses if x.is_nonzero_scalar]
    divisor = sp.Mul(*list_divisors(everything))
    for factor in dict.fromkeys([divisor, *nonzero]):
        if not factor.is_number:
            yield [
                build_equation(
                    sp.MatMul(factor, gap) if nodes.is_matrix(gap) else factor * gap
                )
            ]
    if not nodes.is_matrix(gap):
        is_ordered = everything.has(nodes.DescendingDiagonal)
        if any(is_ordered or x.operator == ">=" for x in hypotheses):
            yield [Statement(left, ">=", right), Statement(right, ">=", left)]
        return
    for power in sorted(everything.atoms(nodes.Power, sp.Inverse), key=str):
        if power.exp.is_negative:
            B = power.base if power.exp == -1 else nodes.Power(power.base, -power.exp)
            for factors in [(B, gap), (gap, B), (B, gap, B)]:
                if all(x.shape[1] == y.shape[0] for x, y in pairwise(factors)):
                    yield [build_equation(sp.MatMul(*factors))]
    if hypotheses and not everything.has(sp.I):
        yield [build_equation(build_squared_norm(gap))]
