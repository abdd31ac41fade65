"""Summation indices, and what is known about the integers in a claim.

A constraint is an integer expression that is at least 0: ``p - q`` stands for q ≤ p.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from pcalib.algebra.nodes import Delta, Entry, Entrywise, Orthonormal, outer_sum, shape
from pcalib.algebra.prover.linear import Inequality, LinearSystem, read_form

CACHE_SIZE = 2**14

type Conditional = tuple[Any, tuple[Any, ...]]  # A constraint, if others hold.


class Index(sp.Dummy):
    """A fresh index that runs from 1 to `size`. No size contains another `Index`."""

    size: Any

    @classmethod
    def over(cls, size: Any) -> Index:
        index = cls("i", integer=True, positive=True)
        index.size = size
        return index


class FixedIndex(sp.Dummy):
    """One arbitrary value of an index, whose range is among the `IndexFacts`."""

    @classmethod
    def create(cls, name: str) -> FixedIndex:
        return cls(name, integer=True)


class Indicator(sp.Expr):
    """``Indicator(d)``: 1 if the integer d is at least 0, and otherwise 0."""

    is_commutative = True
    is_nonnegative = True

    def _latex(self, printer: Any) -> str:
        return rf"\left[{printer._print(self.args[0])} \ge 0\right]"


@dataclass(frozen=True)
class IndexFacts:
    """Constraints, non-zero differences, matrix dimensions and the limits of sums.

    >>> p, q = sp.symbols("p q", integer=True, positive=True)
    >>> facts, k = IndexFacts().assume(p - q), Index.over(q)
    >>> facts.build_indicator(p - k), facts.build_indicator(p - q - 1)
    (1, Indicator(p - q - 1))
    """

    constraints: frozenset[Any] = frozenset()
    nonzero: frozenset[Any] = frozenset()
    dimensions: frozenset[Any] = frozenset()
    limits: frozenset[Any] = frozenset()

    def assume(self, *constraints: Any) -> IndexFacts:
        new = {d for d in constraints if not d.is_nonnegative}
        return replace(self, constraints=self.constraints | new)

    def implies(self, d: Any) -> bool:
        """Whether d ≥ 0 for every value of each `Index` in d."""
        minimum = find_minimum(d)
        if minimum is None or minimum.is_Number:
            return minimum is not None and bool(minimum >= 0)
        return _implies(self, minimum)

    def implies_nonzero(self, d: Any) -> bool:
        is_declared = d in self.nonzero or -d in self.nonzero
        return is_declared or self.implies(d - 1) or self.implies(-d - 1)

    def is_contradictory(self) -> bool:
        return _implies(self, sp.S.NegativeOne) or any(
            self.implies(d) and self.implies(-d) for d in self.nonzero
        )

    def build_indicator(self, *constraints: Any) -> Any:
        """1 where all of `constraints` hold, and 0 elsewhere."""
        undecided = [d for d in constraints if not self.implies(d)]
        if any(self.implies(-d - 1) for d in undecided):
            return sp.S.Zero
        return sp.Mul(*map(Indicator, undecided))

    def get_standard_limit(self, limit: Any) -> Any:
        """The one limit to which all of k − 1, k and k + 1 are moved.

        That is a dimension if there is one, and otherwise the smallest in use.
        """
        base = limit.as_coeff_Add()[1]
        for candidates in (self.dimensions, self.limits | {base}):
            if offsets := [c for n in candidates if (c := n - base).is_Integer]:
                break
        return base + min(offsets) if base else base

    def parametrize_range(self, start: Any, stop: Any) -> tuple[Index, Any, Any]:
        """A fresh index, its value in start..stop, and the indicator of that range."""
        first = sp.S.One if self.implies(start - 1) else find_minimum(start)
        negated_last = find_minimum(-stop)
        if first is None or negated_last is None:
            raise NotImplementedError("The limits of a sum must be linear in indices.")
        index = Index.over(1 - negated_last - first)
        value = index + first - 1
        return index, value, self.build_indicator(value - start, stop - value)

    def assume_conditionals(self, conditionals: set[Conditional]) -> IndexFacts:
        """Add each constraint that would hold even if one of its conditions failed."""
        facts = self.assume(*(d for d, conditions in conditionals if not conditions))
        return facts.assume(
            *(
                d
                for d, conditions in conditionals
                if conditions
                and all(facts.assume(-c - 1).implies(d) for c in conditions)
            )
        )


def is_integer_linear(x: Any) -> bool:
    """Whether x is an integer combination of integer symbols and 1."""
    terms = (term.as_coeff_Mul() for term in sp.Add.make_args(x))
    return all(c.is_Integer and key.is_Atom and key.is_integer for c, key in terms)


@lru_cache(CACHE_SIZE)
def find_minimum(d: Any) -> Any:
    """The least value of d over its indices, or None if d is not linear in them."""
    terms = []
    for key, coefficient in d.as_coefficients_dict().items():
        if isinstance(key, Index):
            terms.append(coefficient * (1 if coefficient > 0 else key.size))
        elif key.has(Index):
            return None
        else:
            terms.append(coefficient * key)
    return sp.Add(*terms)


@lru_cache(CACHE_SIZE)
def _implies(facts: IndexFacts, d: Any) -> bool:
    forms = [read_form(x) for x in (*facts.constraints, -d - 1)]  # d < 0 is d ≤ −1.
    for key in {key for form in forms for key in form}:
        if key.is_nonnegative:
            forms.append(
                read_form(key - 1 if key.is_positive and key.is_integer else key)
            )
    return LinearSystem().is_infeasible(*map(Inequality, forms))


@lru_cache(CACHE_SIZE)
def list_subscript_constraints(x: Any) -> frozenset[Conditional]:
    """What must hold for each subscript in x to be valid."""
    match x:
        case sp.Sum() | sp.Product():
            body, index, start, stop = outer_sum(x)
            is_size = stop.is_Symbol and not stop.is_Dummy and start == 1
            own = {(stop, ())} if is_size else set()
            return quantify(list_subscript_constraints(body), index, start, stop) | own
        case Entrywise():
            inner = list_subscript_constraints(x.args[0])
            for index, size in zip(x.args[1:3], x.shape, strict=True):
                inner = quantify(inner, index, sp.S.One, size)
            return inner
        case Entry() | MatrixElement():
            offset = int(isinstance(x, MatrixElement))
            pairs = zip(x.args[1:], shape(x.args[0]), strict=True)
            constraints = [
                d for k, n in pairs for d in (k + offset - 1, n - k - offset)
            ]
        case Delta() if x.args[2].is_finite is not False:
            constraints = [d for k in x.args[:2] for d in (k - 1, x.args[2] - k)]
        case Orthonormal():
            constraints = [x.rows - x.cols, x.cols]
        case sp.MatrixSymbol():
            constraints = list(x.shape)
        case _:
            constraints = []
    own = {(d, ()) for d in constraints}
    return frozenset(own.union(*map(list_subscript_constraints, x.args)))


def quantify(
    conditionals: Iterable[Conditional], index: Any, start: Any, stop: Any
) -> frozenset[Conditional]:
    """From constraints for each `index` in start..stop, those at the tighter end."""
    result: set[Conditional] = set()
    for d, conditions in conditionals:
        end = start if d.coeff(index).is_positive else stop
        d, *at_end = (c.xreplace({index: end}) for c in (d, *conditions))
        remaining = [c for c in (*at_end, stop - start) if not c.is_nonnegative]
        if not d.is_nonnegative and not sp.Tuple(d, *remaining).has(sp.oo, -sp.oo):
            result.add((d, tuple(remaining)))
    return frozenset(result)
