"""Write a term as a SymPy expression in which equal sums have equal index names."""

from collections import Counter
from functools import cache, lru_cache
from typing import Any
from zlib import crc32

import sympy as sp

from pcalib.algebra.nodes import Delta, Entry, is_symmetric
from pcalib.algebra.prover.indices import CACHE_SIZE, Index
from pcalib.algebra.prover.terms import Term

INDEX_LETTERS = "klmstuvw"


def close_term(term: Term) -> Any:
    """Split a term into sums that share no index, and name their indices canonically.

    >>> n = sp.Symbol("n", integer=True, positive=True)
    >>> a, i, j = sp.IndexedBase("a"), Index.over(n), Index.over(n)
    >>> close_term(Term((i, j), a[i] * a[j]))
    Sum(a[_k], (_k, 1, n))**2
    """
    if not term.bound:
        return term.body
    components: list[tuple[set[Index], list[Any]]] = [({k}, []) for k in term.bound]
    for factor in sp.Mul.make_args(term.body):
        indices = set(list_indices(factor).intersection(term.bound))
        factors = [factor]
        for component in [c for c in components if c[0] & indices]:
            components.remove(component)
            indices, factors = indices | component[0], factors + component[1]
        components.append((indices, factors))
    return sp.Mul(
        *(
            _close_component(factors, [k for k in term.bound if k in indices])
            for indices, factors in components
        )
    )


@lru_cache(CACHE_SIZE)
def list_indices(x: Any) -> frozenset[Index]:
    """Each `Index` in x."""
    if isinstance(x, Index):
        return frozenset([x])
    return frozenset().union(*map(list_indices, x.args))


def describe_node(x: Any, colors: dict[Index, Any]) -> str:
    """A string that depends on an `Index` only through its entry in `colors`."""
    if isinstance(x, Index):
        return f"#{colors.get(x, '')}"
    if not list_indices(x):
        return _describe_constant(x)
    parts = [describe_node(argument, colors) for argument in x.args]
    is_unordered = isinstance(x, sp.Add | sp.Mul | Delta) or (
        isinstance(x, Entry) and is_symmetric(x.args[0])
    )
    return f"{type(x).__name__}({','.join(sorted(parts) if is_unordered else parts)})"


@lru_cache(CACHE_SIZE)
def _describe_constant(x: Any) -> str:
    return str(x)


def _close_component(factors: list[Any], bound: list[Index]) -> Any:
    body = sp.Mul(*factors)
    if not bound:
        return body
    depth = len(body.atoms(sp.Sum))  # Inner sums get other names than outer ones.
    order = _order_indices(factors, bound)
    names = {k: _get_index_name(position, depth) for position, k in enumerate(order)}
    return _build_sum(body.xreplace(names), *((names[k], 1, k.size) for k in order))


def _order_indices(factors: list[Any], bound: list[Index]) -> list[Index]:
    """Order indices by colour refinement, which ignores what they are called.

    Indices start with one colour for each size. Each round separates them by the
    factors that they are in. When a round separates none, one of a tie is recoloured.
    """
    neighbors = {k: [x for x in factors if k in list_indices(x)] for k in bound}
    colors = {k: crc32(_describe_constant(k.size).encode()) for k in bound}
    for _ in range(2 * len(bound)):
        if (color_count := len(set(colors.values()))) == len(bound):
            break
        signatures = {
            k: sorted(describe_node(x, colors | {k: "*"}) for x in neighbors[k])
            for k in bound
        }
        colors = {k: crc32(str(signatures[k]).encode(), colors[k]) for k in bound}
        if len(counts := Counter(colors.values())) == color_count:
            tied = min(color for color, count in counts.items() if count > 1)
            colors[next(k for k in bound if colors[k] == tied)] += 1
    return sorted(bound, key=colors.__getitem__)


_build_sum = lru_cache(CACHE_SIZE)(sp.Sum)


@cache
def _get_index_name(position: int, depth: int) -> Any:
    prime_count, letter = divmod(position, len(INDEX_LETTERS))
    return sp.Dummy(INDEX_LETTERS[letter] + "'" * (depth + prime_count), integer=True)
