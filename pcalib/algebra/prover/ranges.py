"""Remove Kronecker deltas and indicators from a term, and standardise its limits.

In the result each sum runs from 1 to one of a few standard limits, so
Σ_{j>q} becomes Σ_{j≤p} − Σ_{j≤q}. Each rewrite holds for all values of the integers:
a condition that the known facts do not settle stays in the term as an `Indicator`.
"""

from functools import lru_cache
from itertools import permutations
from typing import Any

import sympy as sp

from pcalib.algebra.nodes import Delta, Entry
from pcalib.algebra.prover.canonical import list_indices
from pcalib.algebra.prover.indices import CACHE_SIZE, Index, IndexFacts, Indicator
from pcalib.algebra.prover.terms import Term


def simplify_ranges(term: Term, facts: IndexFacts, unroll: bool) -> list[Term] | None:
    """One rewrite of `term`, or None if there is none. `unroll` expands fixed sums.

    >>> p, q = sp.symbols("p q", integer=True, positive=True)
    >>> k, a = Index.over(q), sp.IndexedBase("a")
    >>> simplify_ranges(Term((k,), Delta(k, p, sp.oo) * a[k]), IndexFacts(), False)
    [Term(bound=(), body=a[p]*Indicator(-p + q))]
    """
    if result := _contract_deltas(term, facts) or _shift_index(term, facts):
        return result
    factors = sp.Mul.make_args(term.body)
    for kind, simplify in [(Delta, _simplify_delta), (Indicator, _simplify_indicator)]:
        for factor in factors:
            base, exponent = factor.as_base_exp()
            if isinstance(base, kind) and exponent.is_positive:
                rest = Term(
                    term.bound, sp.Mul(*(x for x in factors if x is not factor))
                )
                if exponent != 1:
                    return [Term(term.bound, base * rest.body)]
                if (simplified := simplify(base, rest, facts)) is not None:
                    return simplified
    for index in term.bound:
        result = _sum_polynomial(index, term, facts) or _shift_limit(
            index, term, facts, unroll
        )
        if result:
            return result
    return None


def _contract_deltas(term: Term, facts: IndexFacts) -> list[Term]:
    """Σₓ δ(x, y) f(x) = f(y), in one substitution for every y in the range of its x."""
    values: dict[Any, Any] = {}
    rest = []
    for factor in sp.Mul.make_args(term.body):
        pair = (
            [k.xreplace(values) for k in factor.args[:2]]
            if type(factor) is Delta
            else []
        )
        for x, y in permutations(pair, 2):
            if (
                x in term.bound
                and x not in list_indices(y)
                and _is_in_range(y, x.size, facts)
            ):
                values = {k: v.xreplace({x: y}) for k, v in values.items()} | {x: y}
                break
        else:
            rest.append(factor)
    if not values:
        return []
    bound = tuple(k for k in term.bound if k not in values)
    return [Term(bound, sp.Mul(*(factor.xreplace(values) for factor in rest)))]


def _is_in_range(value: Any, size: Any, facts: IndexFacts) -> bool:
    if isinstance(value, Index):
        return value.size == size or facts.implies(size - value.size)
    return facts.implies(value - 1) and facts.implies(size - value)


def _shift_index(term: Term, facts: IndexFacts) -> list[Term]:
    """Σₓ f(x + c) = Σᵧ f(y), if no subscript has x without c and y stays positive."""
    subscripts = frozenset().union(*map(_find_subscripts, sp.Mul.make_args(term.body)))
    for subscript in sorted((k for k in subscripts if k.is_Add), key=str):
        index, *others = list_indices(subscript)
        offset = subscript - index
        is_alone = sum(index in list_indices(k) for k in subscripts) == 1
        if others or index not in term.bound or offset.has(index) or not is_alone:
            continue
        known = [x.args[0] for x in sp.Mul.make_args(term.body) if type(x) is Indicator]
        if any(facts.implies(subscript - 1 - d) for d in (sp.S.Zero, *known)):
            shifted = Index.over(index.size + offset)
            bound = tuple(shifted if k == index else k for k in term.bound)
            guard = facts.build_indicator(shifted - offset - 1)
            return [Term(bound, guard * term.body.xreplace({index: shifted - offset}))]
    return []


@lru_cache(CACHE_SIZE)
def _find_subscripts(factor: Any) -> frozenset[Any]:
    subscripts = (k for entry in factor.atoms(Entry) for k in entry.args[1:])
    return frozenset(filter(list_indices, subscripts))


def _simplify_delta(delta: Any, rest: Term, facts: IndexFacts) -> list[Term] | None:
    difference = delta.args[0] - delta.args[1]
    for index in rest.bound:
        coefficient = difference.coeff(index)
        if abs(coefficient) == 1:
            value = index - coefficient * difference
            if index not in list_indices(value):
                return [_select_summand(rest, index, value, index.size, facts)]
    if facts.implies_nonzero(difference):
        return []
    if facts.implies(difference) and facts.implies(-difference):
        return [rest]
    # δ(x, y) f(y) = δ(x, y) f(x). A size is never replaced: it is part of a shape.
    for kept, replaced in (delta.args[:2], delta.args[1::-1]):
        is_size = any(size.has(replaced) for size in facts.dimensions)
        if replaced.is_Symbol and not is_size and not kept.has(replaced):
            body = rest.body.xreplace({replaced: kept})
            if body == rest.body or body.has(sp.zoo, sp.nan):
                return None
            return [Term(rest.bound, delta * body)]
    return None


def _simplify_indicator(
    indicator: Any, rest: Term, facts: IndexFacts
) -> list[Term] | None:
    d = indicator.args[0]
    if (value := facts.build_indicator(d)) != indicator:
        return [Term(rest.bound, value * rest.body)]
    for other in sp.Mul.make_args(rest.body):
        if isinstance(other, Indicator) and facts.implies(-d - other.args[0] - 1):
            return []
    match [(index, d.coeff(index)) for index in list_indices(d)]:
        case [(index, 1)] if index in rest.bound:
            return [rest, Term(rest.bound, -Indicator(-d - 1) * rest.body)]
        case [(index, -1)] if index in rest.bound:
            stop = d + index  # The sum now ends at the smaller of the two limits.
            is_shorter = facts.build_indicator(index.size - stop)
            is_longer = facts.build_indicator(stop - index.size - 1)
            return [
                _resize_sum(Term(rest.bound, is_shorter * rest.body), index, stop),
                Term(rest.bound, is_longer * rest.body),
            ]
        case [(x, _), (y, _)] if d in (x - y, y - x):  # x ≤ y is x < y or x = y.
            parts = Indicator(d - 1), Delta(x, y, sp.oo)
            return [Term(rest.bound, part * rest.body) for part in parts]
    return None


def _sum_polynomial(index: Index, term: Term, facts: IndexFacts) -> list[Term]:
    """The closed form of a sum of 1, or of a power of its index."""
    factors = sp.Mul.make_args(term.body)
    power, *others = [x for x in factors if index in list_indices(x)] or [sp.S.One]
    if others:
        return []
    base, exponent = power.as_base_exp()
    if power == 1:
        total = index.size
    elif base == index and exponent.is_Integer and exponent > 0:
        total = sp.summation(power, (index, 1, index.size))
    else:
        return []
    rest = sp.Mul(*(x for x in factors if index not in list_indices(x)))
    bound = tuple(k for k in term.bound if k != index)
    return [Term(bound, facts.build_indicator(index.size) * total * rest)]


def _shift_limit(
    index: Index, term: Term, facts: IndexFacts, unroll: bool
) -> list[Term]:
    """Move the limit of a sum one step towards the standard one."""
    size = index.size
    if size.is_Integer and size <= 0:
        return [Term((), sp.S.Zero)]
    if size in facts.dimensions and not (size.is_Integer and (unroll or size == 1)):
        return []
    excess = size - facts.get_standard_limit(size)
    if excess > 0:
        last = _select_summand(term, index, size, size, facts)
        return [_resize_sum(term, index, size - 1), last]
    if excess < 0:
        bound, body = _select_summand(term, index, size + 1, size + 1, facts)
        if not body.has(sp.zoo, sp.nan):
            return [_resize_sum(term, index, size + 1), Term(bound, -body)]
    return []


def _select_summand(
    term: Term, index: Index, value: Any, stop: Any, facts: IndexFacts
) -> Term:
    """The summand at ``index = value`` if that is in 1..stop, and otherwise 0."""
    bound = tuple(k for k in term.bound if k != index)
    guard = facts.build_indicator(value - 1, stop - value)
    return Term(bound, guard * term.body.xreplace({index: value}) if guard else guard)


def _resize_sum(term: Term, index: Index, size: Any) -> Term:
    resized = Index.over(size)
    bound = tuple(resized if k == index else k for k in term.bound)
    return Term(bound, term.body.xreplace({index: resized}))
