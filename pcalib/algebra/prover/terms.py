"""Products summed over indices, and pattern matching on them."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import sympy as sp

from pcalib.algebra.nodes import Entry, Mean, is_symmetric
from pcalib.algebra.prover.indices import CACHE_SIZE, Index

type Binding = dict[Any, Any]


class Term(NamedTuple):
    """The product `body`, summed over each index in `bound`."""

    bound: tuple[Index, ...]
    body: Any


UNIT = Term((), sp.S.One)


def wrap_term(body: Any) -> list[Term]:
    return [] if body == 0 else [Term((), body)]


def scale_terms(terms: Iterable[Term], factor: Any) -> list[Term]:
    return [Term(term.bound, factor * term.body) for term in terms]


def multiply_terms(left: list[Term], right: list[Term]) -> list[Term]:
    """The product of two sums of terms that share no bound index."""
    if left == [UNIT] and all(term.bound for term in right):
        return right
    products = [
        Term(a.bound + b.bound, sp.Mul(a.body, b.body)) for a in left for b in right
    ]
    unbound = sp.Add(*(term.body for term in products if not term.bound))
    merged = [term for x in sp.Add.make_args(unbound) for term in wrap_term(x)]
    return merged + [term for term in products if term.bound]


def instantiate_term(term: Term, binding: Binding) -> Term:
    """The term at the free indices in `binding`, summed over fresh indices."""
    fresh = {index: Index.over(index.size) for index in term.bound}
    return Term(tuple(fresh.values()), term.body.xreplace(binding | fresh))


@lru_cache(CACHE_SIZE)
def list_factors(body: Any) -> tuple[Any, ...]:
    """The factors of a product, with an integer power as repeated factors.

    >>> x, y = sp.symbols("x y")
    >>> list_factors(3 * x**2 / y)
    (3, x, x, 1/y)
    """
    factors = []
    for factor in sp.Mul.make_args(body):
        if factor.is_Pow and factor.exp.is_Integer:
            factors += [factor.base ** sp.sign(factor.exp)] * abs(int(factor.exp))
        else:
            factors.append(factor)
    return tuple(factors)


def find_matches(
    pattern: Term, variables: tuple[Index, ...], term: Term
) -> Iterator[tuple[Binding, Term]]:
    """Each way to write `term` as a cofactor times `pattern` at some `variables`.

    >>> n = sp.Symbol("n", integer=True, positive=True)
    >>> a, i, j = sp.MatrixSymbol("a", n, 1), Index.over(n), Index.over(n)
    >>> square = Term((i,), Entry(a, i, sp.S.One) ** 2)
    >>> term = Term((j,), n * Entry(a, j, sp.S.One) ** 2)
    >>> [cofactor for _, cofactor in find_matches(square, (), term)]
    [Term(bound=(), body=n)]
    """
    if not _list_matrices(pattern.body) <= _list_matrices(term.body):
        return
    unbound: Binding = dict.fromkeys(pattern.bound + variables)
    pattern_factors, factors = list_factors(pattern.body), list_factors(term.body)
    for binding, rest in _match_factors(pattern_factors, factors, unbound):
        summed = [binding[index] for index in pattern.bound]
        bound = tuple(index for index in term.bound if index not in summed)
        values = {k: binding[k] for k in variables if binding[k] is not None}
        if (
            len(bound) + len(summed) == len(term.bound)
            and all(binding[index].size == index.size for index in pattern.bound)
            and not any(x.has(*summed) for x in (*rest, *values.values()))
        ):
            yield values, Term(bound, sp.Mul(*rest))


@lru_cache(CACHE_SIZE)
def _list_matrices(body: Any) -> frozenset[Any]:
    """The matrices whose entries are factors of a product."""
    return frozenset(x.args[0] for x in list_factors(body) if isinstance(x, Entry))


def _match_factors(
    patterns: tuple[Any, ...], factors: tuple[Any, ...], binding: Binding
) -> Iterator[tuple[Binding, tuple[Any, ...]]]:
    """Each way to find `patterns` among `factors`, with the factors that remain."""
    if not patterns:
        yield binding, factors
        return
    for position, factor in enumerate(factors):
        if position and factor == factors[position - 1]:
            continue
        for extended in _match_node(patterns[0], factor, binding):
            rest = factors[:position] + factors[position + 1 :]
            yield from _match_factors(patterns[1:], rest, extended)


def _match_node(pattern: Any, node: Any, binding: Binding) -> Iterator[Binding]:
    """Variables match subscripts only, and never inside a closed `sp.Sum`."""
    if type(pattern) is not type(node):
        return
    if isinstance(pattern, Entry):
        matrix, i, j = node.args
        if matrix == pattern.args[0] and not _has_variable(matrix, binding):
            for order in [(i, j), (j, i)] if is_symmetric(matrix) else [(i, j)]:
                yield from _match_subscripts(pattern.args[1:], order, binding)
    elif isinstance(pattern, Mean):
        inside = list_factors(pattern.args[0]), list_factors(node.args[0])
        yield from (b for b, rest in _match_factors(*inside, binding) if not rest)
    elif isinstance(pattern, sp.Indexed):
        if pattern.base == node.base and pattern.rank == node.rank:
            yield from _match_subscripts(pattern.indices, node.indices, binding)
    elif pattern.is_Pow and pattern.exp.is_Number:
        if pattern.exp == node.exp:
            yield from _match_node(pattern.base, node.base, binding)
    else:
        values = {k: value for k, value in binding.items() if value is not None}
        is_ground = not _has_variable(pattern, binding.keys() - values.keys())
        if is_ground and pattern.xreplace(values) == node:
            yield binding


def _has_variable(x: Any, variables: Iterable[Any]) -> bool:
    return not isinstance(x, sp.MatrixSymbol) and bool(x.has(*variables))


def _match_subscripts(
    patterns: Iterable[Any], subscripts: Iterable[Any], binding: Binding
) -> Iterator[Binding]:
    binding = dict(binding)
    for pattern, subscript in zip(patterns, subscripts, strict=True):
        offset, variable = (
            (0, pattern)
            if pattern.is_Atom
            else pattern.as_independent(Index, as_Add=True)
        )
        if variable not in binding:
            if pattern != subscript or pattern.has(*binding):
                return
            continue
        value = subscript - offset if offset else subscript
        if binding[variable] not in (None, value):
            return
        binding[variable] = value
    yield binding
