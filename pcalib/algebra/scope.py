"""The four scopes of a check, and how a scope follows from the formulas checked."""

import re
from collections.abc import Iterable
from typing import Any

import sympy as sp

from pcalib.algebra import nodes
from pcalib.algebra.formula import Formula
from pcalib.algebra.relation import Relation

ALL_SIZES = "all sizes"
FIXED_SIZE = "symbolic at a fixed size"
EXACT = "exact instance"
NUMERICAL = "numerical"
SCOPES = (ALL_SIZES, FIXED_SIZE, EXACT, NUMERICAL)  # The most general comes first.


def classify_scope(formulas: Iterable[Any], given: Iterable[Relation] = ()) -> str:
    """Return the scope of a relation between `formulas`, under the hypotheses `given`.

    The scope is `ALL_SIZES` if there are symbols and nothing fixes a size. A matrix or
    sum with a numerical size above 1 fixes one. Among scalars alone, so do numbered
    symbols such as X₁ and X₂, which stand for the entries of a short vector, and plain
    SymPy expressions, which may have been computed from an explicit matrix.

    >>> from pcalib import algebra as al
    >>> classify_scope([al.centering(al.sizes("n"))])
    'all sizes'
    >>> classify_scope([al.var(al.random("A") + al.random("B"))])
    'all sizes'
    >>> classify_scope([al.var(al.random("X_1") + al.random("X_2"))])
    'symbolic at a fixed size'
    >>> classify_scope([al.centering(3)])
    'exact instance'
    """
    formulas = list(formulas)
    sides = [side for relation in given for side in (relation.left, relation.right)]
    values = sp.Tuple(*(Formula.of(formula).value for formula in formulas + sides))
    sizes = {size for A in values.atoms(sp.MatrixExpr) for size in nodes.shape(A)}
    sizes |= {limit[2] for total in values.atoms(sp.Sum) for limit in total.limits}
    sizes -= {1}
    symbols = _get_named_symbols(values)
    if not symbols and all(size.is_number for size in sizes):
        return EXACT
    if sizes:
        return FIXED_SIZE if any(size.is_number for size in sizes) else ALL_SIZES
    is_numbered = any(re.search(r"\d", str(symbol)) for symbol in symbols)
    is_plain_sympy = any(
        isinstance(formula, sp.Basic) and _get_named_symbols(formula)
        for formula in formulas
    )
    return FIXED_SIZE if is_numbered or is_plain_sympy else ALL_SIZES


def classify_chain_scope(items: Iterable[Any], given: Iterable[Relation] = ()) -> str:
    """Return the scope of a derivation, written as `relation.read_chain` takes it."""
    steps = (item for item in items if not isinstance(item, str))
    return classify_scope((x[0] if isinstance(x, tuple) else x for x in steps), given)


def _get_named_symbols(value: Any) -> set[Any]:
    return {symbol for symbol in value.free_symbols if not symbol.is_Dummy}
