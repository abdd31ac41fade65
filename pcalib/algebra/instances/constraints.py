"""A relation in the form that is evaluated: hashable, with SymPy values for sides."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import sympy as sp

from pcalib.algebra.instances.arithmetic import compute_sign, list_entries
from pcalib.algebra.instances.evaluation import (
    Bindings,
    Instance,
    get_free_symbols,
    is_random,
    list_range,
)
from pcalib.algebra.relation import IndexRange, Relation

# The signs of left − right that each operator allows.
ALLOWED_SIGNS = {
    "=": {0},
    "<=": {-1, 0},
    ">=": {0, 1},
    "<": {-1},
    ">": {1},
    "!=": {-1, 1},
}


class Case(NamedTuple):
    """The two sides at one value of the quantified indices and in one outcome."""

    indices: Bindings
    outcome: int
    left: Any
    right: Any

    @property
    def gaps(self) -> list[Any]:
        """The entries of left − right."""
        return list_entries(self.left - self.right)


class Constraint(NamedTuple):
    """``left operator right`` for all indices in `ranges`, and in every outcome."""

    left: Any
    operator: str
    right: Any
    ranges: tuple[IndexRange, ...] = ()

    @classmethod
    def from_relation(cls, relation: Relation) -> Constraint:
        ranges = tuple(tuple(map(sp.sympify, limits)) for limits in relation.ranges)
        left, right = (sp.sympify(x.value) for x in (relation.left, relation.right))
        return cls(left, relation.operator, right, ranges)

    @property
    def sides(self) -> Any:
        return sp.Tuple(self.left, self.right)

    @property
    def symbols(self) -> frozenset[Any]:
        """The symbols that are neither summed over nor quantified."""
        symbols = get_free_symbols(self.left) | get_free_symbols(self.right)
        for index, start, stop in reversed(self.ranges):
            symbols = symbols - {index} | get_free_symbols(sp.Tuple(start, stop))
        return symbols

    def generate_cases(self, instance: Instance) -> Iterator[Case]:
        """Evaluate both sides at each value of the indices, in each outcome."""
        bindings: list[Bindings] = [{}]
        for index, *limits in self.ranges:
            bindings = [
                bound | {index: k}
                for bound in bindings
                for k in list_range(*(instance.evaluate(x, bound) for x in limits))
            ]
        has_outcomes = is_random(self.left) or is_random(self.right)
        for bound in bindings:
            for outcome in range(len(instance.probabilities) if has_outcomes else 1):
                left = instance.evaluate(self.left, bound, outcome)
                right = instance.evaluate(self.right, bound, outcome)
                yield Case(bound, outcome, left, right)

    def compute_gaps(self, instance: Instance) -> list[Any]:
        """Return the entries of left − right, over all cases."""
        return [gap for case in self.generate_cases(instance) for gap in case.gaps]

    def is_satisfied(self, instance: Instance) -> bool:
        """Return whether the relation holds exactly. For ≠, one entry suffices."""
        allowed = ALLOWED_SIGNS[self.operator]
        combine = any if self.operator == "!=" else all
        return all(
            combine(compute_sign(gap) in allowed for gap in case.gaps)
            for case in self.generate_cases(instance)
        )
