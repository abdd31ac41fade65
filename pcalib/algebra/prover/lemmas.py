"""Hypotheses as sums of terms, and as rewrite rules."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import sympy as sp

from pcalib.algebra.nodes import Delta, Entry, Mean
from pcalib.algebra.prover.canonical import describe_node, list_indices
from pcalib.algebra.prover.indices import Index, IndexFacts, Indicator
from pcalib.algebra.prover.terms import (
    Binding,
    Term,
    find_matches,
    instantiate_term,
    list_factors,
    scale_terms,
)


class Lemma(NamedTuple):
    """The sum of `terms` is = 0, >= 0, > 0 or != 0, as `operator` says.

    This holds for each value of the `variables`, each within its size, at which the
    product of indicators `guard` is 1. Earlier terms are preferred as rule patterns.
    """

    terms: list[Term]
    operator: str = "="
    variables: tuple[Index, ...] = ()
    guard: Any = sp.S.One

    def evaluate_guard(self, binding: Binding, facts: IndexFacts) -> Any:
        """The indicator that the lemma applies at `binding`."""
        constraints = [x.args[0].xreplace(binding) for x in self.guard.atoms(Indicator)]
        for variable in self.variables:
            constraints += [binding[variable] - 1, variable.size - binding[variable]]
        return facts.build_indicator(*constraints) if self.guard else sp.S.Zero

    def instantiate(self, binding: Binding, cofactor: Term) -> list[Term]:
        """The terms at `binding`, times `cofactor`. The caller applies the guard."""
        instances = (instantiate_term(term, binding) for term in self.terms)
        return [
            Term(cofactor.bound + t.bound, cofactor.body * t.body) for t in instances
        ]


class Rule(NamedTuple):
    """`pattern` equals the sum of the terms of `replacement`, where its guard is 1."""

    pattern: Term
    replacement: Lemma

    def apply(self, term: Term, facts: IndexFacts) -> list[Term] | None:
        """`term` after one use of the rule, or None if the rule does not apply."""
        lemma = self.replacement
        for binding, cofactor in find_matches(self.pattern, lemma.variables, term):
            is_complete = len(binding) == len(lemma.variables)
            if is_complete and lemma.evaluate_guard(binding, facts) == 1:
                return lemma.instantiate(binding, cofactor)
        return None


def split_coefficient(term: Term) -> tuple[Any, Term]:
    """The factors of a term that can be divided by, and the pattern that remains."""
    number, product = term.body.as_coeff_Mul()
    invertible, pattern = sp.sift(
        sp.Mul.make_args(product),
        lambda x: bool(x.is_nonzero) and list_indices(x).isdisjoint(term.bound),
        binary=True,
    )
    if not pattern:
        return number, Term(term.bound, product)
    return number * sp.Mul(*invertible), Term(term.bound, sp.Mul(*pattern))


def rank_term(term: Term) -> tuple[Any, ...]:
    """A sort key under which a rule replaces a higher degree with a lower one.

    𝔼[XY] ranks above 𝔼[X]𝔼[Y], and YᵀY above Yᵀ11ᵀY.
    """
    factors = list_factors(term.body.as_coeff_Mul()[1])
    means = [x for x in factors if isinstance(x, Mean)]
    return (
        sum(len(list_factors(mean.args[0])) for mean in means),
        -len(means),
        sum(isinstance(x, Entry) for x in factors),
        -len(term.bound),
        sum(not (x.is_number or x.is_Pow) for x in factors),
        sorted((describe_node(x, {}) for x in factors), reverse=True),
    )


def iterate_rules(lemma: Lemma) -> Iterator[Rule]:
    """Each way to solve an equation for one term that does not recur in the others.

    >>> x, y = sp.symbols("x y")
    >>> rule = next(iterate_rules(Lemma([Term((), 2 * x**2), Term((), -y)])))
    >>> rule.apply(Term((), x**3), IndexFacts())  # 2x² − y = 0 rewrites x³.
    [Term(bound=(), body=x*y/2)]
    """
    for position, term in enumerate(lemma.terms):
        coefficient, pattern = split_coefficient(term)
        others = lemma.terms[:position] + lemma.terms[position + 1 :]
        if (
            not pattern.body.is_Number
            and not any(
                isinstance(x, Delta | Indicator) for x in list_factors(pattern.body)
            )
            and list_indices(pattern.body).issuperset(lemma.variables)
            and not any(any(find_matches(pattern, lemma.variables, t)) for t in others)
        ):
            yield Rule(
                pattern, lemma._replace(terms=scale_terms(others, -1 / coefficient))
            )
