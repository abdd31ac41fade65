"""Turn the hypotheses of a claim into a `Prover`."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import sympy as sp

from pcalib.algebra import nodes
from pcalib.algebra.prover import statements
from pcalib.algebra.prover.certificates import list_summands
from pcalib.algebra.prover.engine import ALLOWED_SIGNS, Prover
from pcalib.algebra.prover.errors import ContradictionError, StepCounter
from pcalib.algebra.prover.indices import CACHE_SIZE, IndexFacts
from pcalib.algebra.prover.lemmas import Lemma
from pcalib.algebra.prover.normalizer import Normalizer
from pcalib.algebra.prover.statements import Statement

MAX_DECLARATION_STEPS = 1000


@dataclass(frozen=True)
class ProverFactory:
    """Builds provers for one goal. The last three fields are those of `Normalizer`."""

    goal: Statement
    facts: IndexFacts
    counter: StepCounter
    unroll: bool

    def build_prover(self, hypotheses: tuple[Statement, ...], orient: bool) -> Prover:
        """With `orient`, each equation becomes a rewrite rule if it can.

        >>> x, y = sp.symbols("x y", real=True)
        >>> goal, hypothesis = Statement(x**4, "=", y**2), Statement(x**2, "=", y)
        >>> factory = ProverFactory(goal, IndexFacts(), StepCounter(99), False)
        >>> factory.build_prover((hypothesis,), True).normalizer.normalize(x**4)
        y**2
        """
        everything = statements.join_statements([self.goal, *hypotheses])
        normalizer = Normalizer(self.facts, self.counter, self.unroll)
        if statements.has_roots(everything):  # A second prover supplies their signs.
            plain = Normalizer(self.facts, self.counter, self.unroll)
            sign_prover = self._load_hypotheses(plain, hypotheses, everything, orient)
            normalizer.is_nonnegative = sign_prover.is_nonnegative
        return self._load_hypotheses(normalizer, hypotheses, everything, orient)

    def _load_hypotheses(
        self,
        normalizer: Normalizer,
        hypotheses: tuple[Statement, ...],
        everything: Any,
        orient: bool,
    ) -> Prover:
        prover = Prover(normalizer, subscripts=statements.list_subscripts(everything))
        orthonormal = sorted(everything.atoms(nodes.Orthonormal), key=str)
        declared = [x for W in orthonormal for x in statements.list_orthonormality(W)]
        general = [x for x in hypotheses if not statements.is_about_integers(x)]
        equations, others = sp.sift(general, lambda x: x.operator == "=", binary=True)
        if self.unroll:
            _add_statements(prover, declared, orient)
        else:
            for statement in declared:
                loaded = _load_declaration(statement, self.facts)
                normalizer.rules += loaded.normalizer.rules
                prover.lemmas += loaded.lemmas
        _add_statements(prover, equations, orient)
        for divisor in statements.list_divisors(everything):
            normalizer.normalize(1 / divisor)  # Raises UndefinedError if it is 0.
        _add_statements(
            prover, [*others, *statements.iterate_orderings(everything)], False
        )
        for W in orthonormal if equations and orient else []:
            is_zero = normalizer.are_equal(W, sp.ZeroMatrix(*W.shape))
            if is_zero and self.facts.implies(W.cols - 1):
                raise ContradictionError
        sides = [x for s in [self.goal, *general] if not s.ranges for x in s.sides]
        summands = (
            y for x in sides if not nodes.is_matrix(x) for y in list_summands(x)
        )
        prover.summands = list(dict.fromkeys(summands))
        return prover


@lru_cache(CACHE_SIZE)
def _load_declaration(statement: Statement, facts: IndexFacts) -> Prover:
    """A prover that knows only WᵀW = I or WWᵀ = I, which most steps of a page share."""
    prover = Prover(Normalizer(facts, StepCounter(MAX_DECLARATION_STEPS)))
    _add_statements(prover, [statement], True)
    return prover


def _add_statements(
    prover: Prover, hypotheses: list[Statement], as_rules: bool
) -> None:
    """A quantified rule is kept as a lemma too: a sum may leave its range."""
    for statement in hypotheses:
        for lemma in prover.normalizer.iterate_lemmas(statement):
            _require_consistent(lemma)
            if not (as_rules and prover.normalizer.add_rule(lemma)) or statement.ranges:
                prover.lemmas.append(lemma)


def _require_consistent(lemma: Lemma) -> None:
    if lemma.variables or any(term.bound for term in lemma.terms):
        return
    total = sp.Add(*(term.body for term in lemma.terms))
    if total.is_Rational and sp.sign(total) not in ALLOWED_SIGNS[lemma.operator]:
        raise ContradictionError
