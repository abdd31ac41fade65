"""SymPy's polynomial algebra, with each sum, entry or expectation as one variable."""

from functools import lru_cache
from typing import Any

import sympy as sp

from pcalib.algebra.nodes import Delta, Entry, Mean
from pcalib.algebra.prover.errors import ContradictionError
from pcalib.algebra.prover.indices import CACHE_SIZE, Indicator

OPAQUE_NODES = (
    sp.Sum,
    sp.Product,
    sp.Determinant,
    sp.Trace,
    Entry,
    Mean,
    Delta,
    Indicator,
)
# Buchberger's algorithm takes doubly exponential time in the number of variables.
MAX_GROEBNER_VARIABLES = 10
MAX_GROEBNER_TERMS = 40
MAX_SIMPLIFY_OPERATIONS = 400


def mask_nodes(x: Any) -> tuple[Any, dict[Any, Any]]:
    """x with a symbol for each opaque node, and the map that restores the nodes."""
    nodes = sorted(x.atoms(*OPAQUE_NODES), key=sp.default_sort_key)
    symbols = {node: sp.Dummy(real=True, **_get_declared_sign(node)) for node in nodes}
    return x.xreplace(symbols), {symbol: node for node, symbol in symbols.items()}


def _get_declared_sign(node: Any) -> dict[str, bool]:
    signs = ("positive", "nonnegative") if isinstance(node, Entry) else ()
    return {sign: True for sign in signs if getattr(node, f"is_{sign}")}


@lru_cache(CACHE_SIZE)
def factor_polynomial(x: Any) -> Any:
    """`sp.factor`, which leaves the inside of each sum as it is."""
    if not x.is_Add:
        return x
    masked, nodes = mask_nodes(x)
    return sp.factor(masked).xreplace(nodes)


@lru_cache(CACHE_SIZE)
def simplifies_to_zero(x: Any) -> bool:
    """Whether x is zero by the algebra of fractions, roots and elementary functions.

    >>> t = sp.Symbol("t")
    >>> simplifies_to_zero(sp.sin(t) ** 2 + sp.cos(t) ** 2 - 1)
    True
    """
    numerator = _get_numerator(mask_nodes(x)[0])
    has_functions = numerator.has(sp.Function) or any(
        not power.exp.is_Integer for power in numerator.atoms(sp.Pow)
    )
    is_small = has_functions and sp.count_ops(numerator) <= MAX_SIMPLIFY_OPERATIONS
    return bool(numerator == 0 or (is_small and sp.simplify(numerator) == 0))


def is_in_ideal(x: Any, equations: list[Any]) -> bool:
    """Whether x is a polynomial combination of a small system of `equations`.

    >>> a, b = sp.symbols("a b")
    >>> is_in_ideal(a - b, [a * b - 1, b**2 - 1])
    True
    """
    term_count = sum(len(sp.Add.make_args(equation)) for equation in equations)
    if not 0 < term_count <= MAX_GROEBNER_TERMS:
        return False
    numerators = [_get_numerator(y) for y in mask_nodes(sp.Tuple(x, *equations))[0]]
    if all(y.is_number for y in numerators) or not any(numerators[1:]):
        return False
    (goal, *ideal), options = sp.parallel_poly_from_expr(numerators, field=True)
    if len(options.gens) > MAX_GROEBNER_VARIABLES:
        return False
    basis = sp.groebner([y for y in ideal if y], *options.gens, order="grevlex")
    if basis.exprs == [1]:
        raise ContradictionError
    return simplifies_to_zero(basis.reduce(goal)[1].as_expr())


def _get_numerator(x: Any) -> Any:
    return sp.expand(sp.together(x).as_numer_denom()[0])
