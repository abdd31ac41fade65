"""One attempt at a proof: entry by entry, and if need be case by case."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

import sympy as sp

from pcalib.algebra import nodes
from pcalib.algebra.prover import certificates, polynomials, signs, statements
from pcalib.algebra.prover.indices import (
    FixedIndex,
    Index,
    IndexFacts,
    Indicator,
    is_integer_linear,
)
from pcalib.algebra.prover.lemmas import Lemma
from pcalib.algebra.prover.linear import LinearSystem
from pcalib.algebra.prover.normalizer import Normalizer
from pcalib.algebra.prover.signs import Signs
from pcalib.algebra.prover.statements import Statement

MAX_CASE_SPLITS = 3
MAX_FACTORED_TERMS = 12
ALLOWED_SIGNS = {
    "=": signs.ZERO,
    ">=": signs.NONNEGATIVE,
    ">": signs.POSITIVE,
    "!=": signs.NONZERO,
}


@dataclass
class Prover:
    """The hypotheses of a claim, ready for queries.

    `lemmas` are those that `normalizer` does not apply as rules. `summands` are the
    terms of the claim and hypotheses as written, and `subscripts` the fixed indices in
    them. `root` is the prover that `assume` was first called on.
    """

    normalizer: Normalizer
    lemmas: list[Lemma] = field(default_factory=list)
    summands: list[Any] = field(default_factory=list)
    subscripts: list[Any] = field(default_factory=list)
    root: Prover | None = None
    _signs: dict[Any, Signs] = field(default_factory=dict)
    base_systems: dict[int, LinearSystem] = field(default_factory=dict)

    def assume(self, *constraints: Any) -> Prover:
        """A prover that also knows that each integer in `constraints` is at least 0."""
        normalizer = self.normalizer.assume(*constraints)
        return replace(self, normalizer=normalizer, root=self.root or self, _signs={})

    def iterate_entries(self, x: Any) -> Iterator[tuple[Prover, Any]]:
        """Each entry of x, or an arbitrary one, with a prover that knows its range."""
        if not nodes.is_matrix(x):
            yield self, x
            return
        for position in product(*map(self.normalizer.list_positions, nodes.shape(x))):
            i, j = (
                FixedIndex.create(name) if isinstance(k, Index) else k
                for name, k in zip("ij", position, strict=True)
            )
            is_fixed = i.is_Integer and j.is_Integer
            yield (
                self if is_fixed else self.assume(i - 1, x.rows - i, j - 1, x.cols - j),
                nodes.Entry(x, i, j),
            )

    def prove_statement(self, goal: Statement) -> bool:
        return all(
            prover._prove_by_cases(x, goal.operator, MAX_CASE_SPLITS)
            for prover, x in self.iterate_entries(goal.gap)
        )

    def _prove_by_cases(self, x: Any, operator: str, split_count: int) -> bool:
        """Prove ``x operator 0``, if need be for each order of two indices in turn."""
        if (
            certificates.is_zero(self, x)
            if operator == "="
            else self._has_signs(x, ALLOWED_SIGNS[operator])
        ):
            return True
        conditions = self.normalizer.normalize(x).atoms(Indicator, nodes.Delta)
        condition = min(
            filter(statements.is_fixed, conditions),
            key=sp.default_sort_key,
            default=None,
        )
        if condition is None or not split_count:
            return False
        if isinstance(condition, Indicator):
            d = condition.args[0]
            cases = [([d], x), ([-d - 1], x)]
        else:
            d = condition.args[0] - condition.args[1]
            cases = [
                ([d - 1], x),
                ([-d - 1], x),
                ([d, -d], self._substitute_equal_index(x, d)),
            ]
        provers = [(self.assume(*constraints), y) for constraints, y in cases]
        return all(
            prover.normalizer.facts.is_contradictory()
            or prover._prove_by_cases(y, operator, split_count - 1)
            for prover, y in provers
        )

    def _substitute_equal_index(self, x: Any, d: Any) -> Any:
        """x with one index eliminated by the equation d = 0."""
        sizes = sp.Tuple(*self.normalizer.facts.dimensions)
        for k in sorted(d.free_symbols, key=lambda k: (not k.is_Dummy, k.sort_key())):
            value = k - d * d.coeff(k)
            if not value.has(k) and not sizes.has(k):
                return nodes.substitute(x, {k: value})
        return x

    def _has_signs(self, x: Any, allowed: Signs) -> bool:
        strict = 0 not in allowed
        for depth in range(certificates.MAX_SIGN_DEPTH + 1):
            found = self.find_signs(x, depth, strict)
            if found <= allowed:
                return True
            # If x ≤ 0 is known, x ≥ 0 needs a search that goes on to x = 0.
            strict = strict or not found >= signs.NONZERO
        return False

    def find_signs(self, x: Any, depth: int, strict: bool = False) -> Signs:
        """The signs that x can take. `depth` bounds the nesting of linear searches.

        The search stops when one sign is excluded or, if `strict`, when 0 is too.

        >>> from pcalib.algebra.prover.errors import StepCounter
        >>> prover, x = Prover(Normalizer(IndexFacts(), StepCounter(99))), sp.Dummy()
        >>> [sorted(prover.find_signs(x**2 - 2 * x + 1, depth)) for depth in (0, 1)]
        [[-1, 0, 1], [0, 1]]
        """

        def is_decided(found: Signs) -> bool:
            return _is_single_sign(found) if strict else not found >= signs.NONZERO

        if (x, depth, strict) not in self._signs:
            self.normalizer.counter.count_steps()
            found = self.find_signs(x, 0, strict) if depth else signs.ANY_SIGN
            if not is_decided(found):
                found &= signs.find_structural_signs(self, x, depth, strict)
            if depth and not is_decided(found) and not is_integer_linear(x):
                found = certificates.search_signs(self, x, depth, is_decided, found)
                if not is_decided(found):
                    found &= self._find_factored_signs(x, depth, strict)
            self._signs[x, depth, strict] = found or signs.ANY_SIGN
        return self._signs[x, depth, strict]

    def is_nonnegative(self, x: Any, facts: IndexFacts) -> bool:
        """Whether x ≥ 0 under `facts`, for each value of each `Index` in x."""
        indices = {k: FixedIndex.create(k.name) for k in x.atoms(Index)}
        bounds = [
            d for k, value in indices.items() for d in (value - 1, k.size - value)
        ]
        new = [*(facts.constraints - self.normalizer.facts.constraints), *bounds]
        prover = self.assume(*new) if new else self
        return prover.find_signs(x.xreplace(indices), 1) <= signs.NONNEGATIVE

    def _find_factored_signs(self, x: Any, depth: int, strict: bool) -> Signs:
        """Factor x as written, and in normal form. N/D has the sign of N · D."""
        found = signs.ANY_SIGN
        if not 0 < len(self.normalizer.build_form(x)) <= MAX_FACTORED_TERMS:
            return found
        for y in dict.fromkeys([x, self.normalizer.normalize(x)]):
            factored = polynomials.factor_polynomial(y)
            if factored != x and isinstance(
                factored.as_coeff_Mul()[1], sp.Mul | sp.Pow
            ):
                found &= signs.find_structural_signs(self, factored, depth, strict)
        powers = [factor.as_base_exp() for factor in sp.Mul.make_args(factored)]
        cleared = sp.Mul(
            *(b ** (-e if e.is_Integer and e < 0 else e) for b, e in powers)
        )
        if found >= signs.NONZERO and cleared != factored:
            found &= certificates.search_signs(
                self, cleared, depth, _is_single_sign, signs.ANY_SIGN
            )
        return found


def _is_single_sign(found: Signs) -> bool:
    return len(found) == 1
