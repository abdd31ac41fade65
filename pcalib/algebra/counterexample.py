"""Test a claim on exact instances of its hypotheses, and describe a counterexample."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

import sympy as sp

from pcalib.algebra import nodes
from pcalib.algebra.formula import Formula
from pcalib.algebra.instances.arithmetic import estimate_sign, is_zero, list_entries
from pcalib.algebra.instances.builder import build_instance
from pcalib.algebra.instances.constraints import ALLOWED_SIGNS, Case, Constraint
from pcalib.algebra.instances.evaluation import EVALUATION_ERRORS, Instance, is_random
from pcalib.algebra.instances.integers import generate_assignments, is_integer_symbol
from pcalib.algebra.relation import Relation, normalize_relation

MAX_TRIALS = 36
MAX_EMPTY_TRIALS = 9  # Without one instance of the hypotheses.
FIRST_BOUNDARY_TRIAL = 6
# A fraction with so long a numerator and denominator was typed as a float.
FLOAT_MAGNITUDE = 10**9
FLOAT_RTOL = 1e-10


@dataclass(frozen=True)
class Counterexample:
    """The values of the symbols, and the two sides at those values.

    A random symbol has a list of values, one for each of `probabilities`. If the sides
    are random too, `outcome` is the index of the outcome in which the claim fails.
    """

    values: dict[Any, Any]
    probabilities: list[Any]
    outcome: int | None
    left: Any
    right: Any

    def describe(self) -> str:
        """Return one sentence in Markdown."""
        settings = ", ".join(
            f"${sp.latex(symbol)}$ = {' or '.join(f'${_format(x)}$' for x in value)}"
            if isinstance(value, list)
            else f"${sp.latex(symbol)} = {_format(value)}$"
            for symbol, value in self.values.items()
        )
        if any(isinstance(value, list) for value in self.values.values()):
            count = len(self.probabilities)
            listed = ", ".join(f"${_format(x)}$" for x in self.probabilities)
            settings += (
                f" (in {count} equally likely outcomes, in that order)"
                if len(set(self.probabilities)) == 1
                else f" (in outcomes with probabilities {listed}, in that order)"
            )
        if self.outcome is not None:
            settings += f", in outcome {self.outcome + 1}"
        opening = f"With {settings}, the" if settings else "The"
        return (
            f"{opening} first is ${_format(self.left)}$ and the second is "
            f"${_format(self.right)}$."
        )


class Search:
    """A resumable, deterministic search for a counterexample to `claim`.

    `instance_count` counts the instances of the hypotheses, and `witness_count` those
    among them in which both sides have a value and the claim is not violated.

    >>> from pcalib import algebra as al
    >>> from pcalib.algebra.relation import read_relation
    >>> search = Search(read_relation((al.tr(al.identity(al.sizes("n"))), 1)), [])
    >>> search.run().describe()
    'With $n = 2$, the first is $2$ and the second is $1$.'
    """

    def __init__(self, claim: Relation, given: Sequence[Relation]) -> None:
        relations = map(normalize_relation, [claim, *given])
        self.claim, *self.hypotheses = map(Constraint.from_relation, relations)
        self.trial_count = self.instance_count = self.witness_count = 0
        self.has_symbols = bool(self.claim.symbols or self.hypotheses)
        sides = self.claim.sides
        self._has_floats = any(
            min(abs(x.p), x.q) > FLOAT_MAGNITUDE for x in sides.atoms(sp.Rational)
        )
        powers = sorted(sides.atoms(nodes.Power, sp.MatPow), key=sp.default_sort_key)
        self._inverted_sizes = {A.rows for A in powers if A.exp.is_negative}
        self._root_bases = [A.base for A in powers if not A.exp.is_integer]

    def run(
        self, witness_goal: int = MAX_TRIALS, max_trials: int = MAX_TRIALS
    ) -> Counterexample | None:
        """Continue until either count is reached or a counterexample is found."""
        assignments = generate_assignments([self.claim, *self.hypotheses])
        stop = max_trials if self.has_symbols else 1
        for integers in islice(assignments, self.trial_count, stop):
            is_hopeless = (
                self.trial_count >= MAX_EMPTY_TRIALS and not self.instance_count
            )
            if self.witness_count >= witness_goal or is_hopeless:
                break
            self.trial_count += 1
            with suppress(*EVALUATION_ERRORS):
                if counterexample := self._test(integers, self.trial_count - 1):
                    return counterexample
        return None

    def _test(self, integers: dict[Any, Any], seed: int) -> Counterexample | None:
        period = 2 if self.claim.operator in ("<", ">", "!=") else 5
        on_boundary = seed >= FIRST_BOUNDARY_TRIAL and seed % period == 0
        hints = self._list_spectral_hints() if seed % 4 != 3 else []
        instance = build_instance(
            self.hypotheses + hints, integers, seed, on_boundary=on_boundary
        )
        self.instance_count += 1
        cases = list(self.claim.generate_cases(instance))
        for case in cases:
            if self._is_violated(case):
                return self._record(instance, case)
        # Even a matrix of rank one is invertible at size 1, so that size shows nothing.
        is_trivial = any(
            size != 1 and instance.values.get(size) == 1
            for size in self._inverted_sizes
        )
        self.witness_count += bool(cases) and not is_trivial
        return None

    def _list_spectral_hints(self) -> list[Constraint]:
        """Extra equations that give each matrix under a root a rational spectrum."""
        hints = []
        for number, base in enumerate(self._root_bases):
            is_constrained = any(x.sides.has(base) for x in self.hypotheses)
            if isinstance(base, nodes.Diagonal | nodes.Entrywise) or is_constrained:
                continue
            V = nodes.Orthonormal(f"hint vectors {number}", *base.shape)
            D = nodes.PositiveDiagonal(f"hint values {number}", *base.shape)
            if not base.has(nodes.Diagonal):
                hints.append(Constraint(base, "=", V * D * V.T))
        return hints

    def _is_violated(self, case: Case) -> bool:
        """Return whether the claim is certainly false in `case`."""
        operator, gaps = self.claim.operator, case.gaps
        if operator == "!=":
            return all(map(is_zero, gaps))
        if operator in ("<", ">") and any(map(is_zero, gaps)):
            return True
        if self._has_floats:  # 2**0.5 is not wrong for the root of 2.
            entries = list_entries(case.left) + list_entries(case.right)
            tolerance = FLOAT_RTOL * max(1, *(abs(x.evalf()) for x in entries))
            gaps = [gap for gap in gaps if abs(gap.evalf()) > tolerance]
        signs = {estimate_sign(gap) for gap in gaps} - {None}
        return not signs <= ALLOWED_SIGNS[operator]

    def _record(self, instance: Instance, case: Case) -> Counterexample:
        stated = self.claim.symbols.union(*(x.symbols for x in self.hypotheses))
        items = [
            (symbol, value)
            for symbol, value in instance.values.items()
            if symbol in stated or not isinstance(symbol, sp.MatrixSymbol)
        ]
        items.sort(key=lambda item: (not is_integer_symbol(item[0]), str(item[0])))
        outcome = case.outcome if is_random(self.claim.sides) else None
        values = dict(items) | case.indices
        return Counterexample(
            values, instance.probabilities, outcome, case.left, case.right
        )


def _format(value: Any) -> str:
    return Formula.of(value).latex
