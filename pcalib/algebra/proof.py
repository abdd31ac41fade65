"""Prove an equation or an inequality from hypotheses, for all sizes.

`prove` chooses the attempts, from the cheapest on. `pcalib.algebra.prover` runs them.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

import sympy as sp

from pcalib.algebra import nodes
from pcalib.algebra.prover import consequences, statements
from pcalib.algebra.prover.construction import ProverFactory
from pcalib.algebra.prover.errors import (
    ContradictionError,
    StepCounter,
    StepLimitError,
    UndefinedError,
)
from pcalib.algebra.prover.statements import Statement
from pcalib.algebra.relation import Relation

MAX_STEPS = 12_000  # The hardest steps in the book take about 2,000.
ATTEMPT_ERRORS = (StepLimitError, UndefinedError, NotImplementedError)


@dataclass(frozen=True)
class Proof:
    """`remainders` is empty for a proof, and otherwise what is left of left − right."""

    remainders: list[Any]

    @property
    def is_proved(self) -> bool:
        return not self.remainders


def prove(claim: Relation, given: Sequence[Relation] = ()) -> Proof:
    """Try to prove `claim` from `given`. A failure says nothing about the claim.

    Symbols are real, subscripts are within their matrices, divisors are not zero and
    inverses exist. Raises ValueError if it finds that the hypotheses are contradictory.

    >>> from pcalib import algebra as al
    >>> from pcalib.algebra.relation import read_relation
    >>> p = al.sizes("p")
    >>> u, L = al.unit("u", p), al.diagonal("L", p, descending=True)
    >>> [prove(read_relation((u.T @ L @ u, "<=", L[k, k]))).is_proved for k in (1, 2)]
    [True, False]
    """
    with suppress(*ATTEMPT_ERRORS):
        if _prove_goal(*_read_problem(claim, given), StepCounter(MAX_STEPS)):
            return Proof([])
    return Proof(list_remainders(claim, given) or [sp.S.Zero])


def list_remainders(claim: Relation, given: Sequence[Relation] = ()) -> list[Any]:
    """The entries of left − right that the rewrite rules alone do not reduce to 0."""
    sign = -1 if claim.operator in statements.MIRRORED_OPERATORS else 1
    with suppress(*ATTEMPT_ERRORS):
        goal, hypotheses = _prepare(*_read_problem(claim, given))
        facts = statements.build_index_facts(goal, hypotheses)
        unroll = _list_unroll_modes(goal, hypotheses)[0]
        factory = ProverFactory(goal, facts, StepCounter(MAX_STEPS), unroll)
        prover = factory.build_prover(tuple(hypotheses), True)
        entries = (
            p.normalizer.normalize(x) for p, x in prover.iterate_entries(goal.gap)
        )
        return [sign * x for x in entries if x != 0]
    return [sp.S.NaN]


def _read_problem(
    claim: Relation, given: Sequence[Relation]
) -> tuple[Statement, list[Statement]]:
    goal, bounds = statements.fix_goal_indices(statements.read_statement(claim))
    return goal, [*map(statements.read_statement, given), *bounds]


def _prove_goal(goal: Statement, given: list[Statement], counter: StepCounter) -> bool:
    if goal.operator != "=" and statements.join_statements([goal, *given]).has(sp.I):
        return False
    substituted = _prepare(goal, given)
    for unroll in _list_unroll_modes(goal, given):
        if _prove_prepared(*substituted, counter, unroll):
            return True
        as_written = _prepare(goal, given, integers_only=True)
        if as_written != substituted and _prove_prepared(*as_written, counter, unroll):
            return True
    return _prove_by_contradiction(goal, given, counter)


def _list_unroll_modes(goal: Statement, given: list[Statement]) -> list[bool]:
    """Fixed sizes are treated like symbolic ones first, unless entries are listed."""
    everything = statements.join_statements([goal, *given])
    if everything.has(sp.ImmutableMatrix):
        return [True]
    sizes = {n for x in everything.atoms(sp.MatrixExpr) for n in nodes.shape(x)}
    return [False, True] if any(n.is_Integer and n > 1 for n in sizes) else [False]


def _prove_prepared(
    goal: Statement, hypotheses: list[Statement], counter: StepCounter, unroll: bool
) -> bool:
    """Try the goal itself, then with derived hypotheses, then goals that imply it."""
    facts = statements.build_index_facts(goal, hypotheses)
    hypotheses = [
        x
        for x in hypotheses
        if not statements.is_about_integers(x) or x.operator == "!="
    ]
    get_prover = cache(ProverFactory(goal, facts, counter, unroll).build_prover)

    def is_proved(goals: list[Statement]) -> bool:
        """Try the equations as rewrite rules, then in both directions."""
        has_equations = unroll or any(x.operator == "=" for x in hypotheses)
        return any(
            all(map(get_prover(tuple(hypotheses), orient).prove_statement, goals))
            for orient in [True, False][: 1 + has_equations]
        )

    is_equation = goal.operator == "="
    if is_equation and get_prover((), True).normalizer.are_equal(*goal.sides):
        return True
    if is_proved([goal]):
        return True
    prover = get_prover(tuple(hypotheses), False)
    derived = list(consequences.iterate_cleared_fractions(prover, hypotheses))
    if (
        is_equation
        and hypotheses
        and not statements.join_statements(hypotheses).has(sp.I)
    ):
        derived += consequences.iterate_equality_cases(prover, hypotheses)
    hypotheses += derived
    if derived and is_proved([goal]):
        return True
    if any(map(is_proved, consequences.iterate_sufficient_goals(goal, hypotheses))):
        return True
    products = (
        list(consequences.iterate_products(goal, hypotheses)) if is_equation else []
    )
    return bool(products) and get_prover(
        (*hypotheses, *products), False
    ).prove_statement(goal)


def _prove_by_contradiction(
    goal: Statement, given: list[Statement], counter: StepCounter
) -> bool:
    """Prove ≠, or > from ≥: equality would make a non-zero quantity zero."""
    nonzero = [
        x for x in given if x.is_nonzero_scalar and not statements.is_about_integers(x)
    ]
    # For a random goal this would show only that equality is not certain.
    if not (goal.is_nonzero_scalar and nonzero) or nodes.is_random(goal.gap):
        return False
    if goal.operator == ">" and not _prove_goal(
        goal._replace(operator=">="), given, counter
    ):
        return False
    equality = [x for x in given if x.operator == "="] + [goal._replace(operator="=")]
    try:
        return any(
            _prove_goal(x._replace(operator="="), equality, counter) for x in nonzero
        )
    except ContradictionError:
        return True


def _prepare(
    goal: Statement, given: list[Statement], integers_only: bool = False
) -> tuple[Statement, list[Statement]]:
    """Substitute definitions, and state the hypotheses that the notation implies."""
    constraints = statements.build_index_facts(goal, given).constraints
    implied = [Statement(d, ">=", sp.S.Zero) for d in sorted(constraints, key=str)]
    goal, hypotheses = statements.substitute_definitions(
        goal, [*given, *implied], integers_only
    )
    divisors = statements.list_divisors(statements.join_statements([goal, *hypotheses]))
    hypotheses += [Statement(x, "!=", sp.S.Zero) for x in divisors]
    facts = statements.build_index_facts(goal, hypotheses)
    subscripts = statements.list_subscripts(statements.join_statements([goal]))
    instances = [
        instance
        for hypothesis in hypotheses
        if hypothesis.ranges
        for instance in statements.iterate_ground_instances(
            hypothesis, subscripts, facts
        )
    ]
    return goal, hypotheses + instances
