"""What a proof assumes without being told: that every part of a formula has a value."""

from collections.abc import Iterable, Sequence
from typing import Any

import sympy as sp

from pcalib.algebra import nodes
from pcalib.algebra.formula import Formula
from pcalib.algebra.relation import Relation


def list_divisors(relation: Relation) -> list[Any]:
    """Return the scalars and matrices that `relation` raises to a negative power."""
    return [x.base for x in _list_powers(relation) if x.exp.is_negative]


def list_provisos(claim: Relation, given: Sequence[Relation] = ()) -> tuple[str, ...]:
    """Return, as LaTeX, each condition that is neither declared nor a hypothesis.

    >>> from pcalib import algebra as al
    >>> from pcalib.algebra.relation import read_relation
    >>> a, b = al.scalar("a"), al.scalar("b", positive=True)
    >>> list_provisos(read_relation((b / a, a / b)))
    ('a \\\\ne 0',)
    """
    provisos = []
    for power in _list_powers(claim):
        base, is_root = power.base, not power.exp.is_integer
        is_divisor = bool(power.exp.is_negative)
        if not (is_root or is_divisor):
            continue
        if nodes.is_matrix(base):
            condition = _describe_matrix_condition(base, is_root, is_divisor)
        else:
            condition = _describe_scalar_condition(base, is_root, is_divisor, given)
        if condition:
            provisos.append(f"{Formula.of(base).latex} {condition}")
    return tuple(dict.fromkeys(provisos))


def format_provisos(provisos: Iterable[str]) -> str:
    """Return a Markdown list of distinct provisos, such as "$a \\ne 0$ and $b > 0$"."""
    *others, last = [f"${proviso}$" for proviso in dict.fromkeys(provisos)] or [""]
    return f"{', '.join(others)} and {last}" if others else last


def _list_powers(relation: Relation) -> list[Any]:
    sides = sp.Tuple(relation.left.value, relation.right.value)
    powers = sides.atoms(sp.Pow, sp.MatPow, nodes.Power)
    special = (x for x in powers if not (x.exp.is_integer and x.exp.is_nonnegative))
    return sorted(special, key=sp.default_sort_key)


def _describe_matrix_condition(base: Any, is_root: bool, is_divisor: bool) -> str:
    if isinstance(base, nodes.PositiveDiagonal):
        return ""
    if not is_root:
        return "" if isinstance(base, nodes.Orthonormal) else r"\text{ is invertible}"
    if is_divisor:
        return r"\text{ is positive definite}"
    is_declared = isinstance(base, nodes.NonnegativeDiagonal)
    return "" if is_declared else r"\text{ is positive semidefinite}"


def _describe_scalar_condition(
    base: Any, is_root: bool, is_divisor: bool, given: Sequence[Relation]
) -> str:
    stated = {
        x.operator
        for x in given
        if x.left.value == base and x.right.value == 0 and not x.ranges
    }
    if ">" in stated or base.is_positive:
        return ""
    needs_nonzero = is_divisor and not (base.is_nonzero or stated & {"!=", "<"})
    if is_root and not (base.is_nonnegative or ">=" in stated):
        return "> 0" if needs_nonzero else r"\ge 0"
    return r"\ne 0" if needs_nonzero else ""
