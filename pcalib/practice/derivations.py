"""Check a student's own derivation, step by step."""

from collections.abc import Sequence
from typing import Any

from pcalib.algebra.provisos import format_provisos
from pcalib.algebra.relation import Given, Relation, read_chain, read_given
from pcalib.algebra.scope import classify_chain_scope
from pcalib.algebra.timeout import read_clock
from pcalib.algebra.verdict import TIMEOUT_SECONDS, decide
from pcalib.practice.marking import Feedback

MIN_STEP_SECONDS = 0.3  # Left for each step after slow steps have used the timeout.


def steps(*chain: Any, given: Given = ()) -> Feedback:
    """Check your own derivation: is each expression equal to the one before?

    Step k leads from expression k to expression k + 1. Put "<=", ">=", "<" or ">"
    between two expressions for an inequality. The first false step is named, with a
    counterexample. A step that is neither proved nor refuted is reported as undecided,
    within about 10 seconds. `given` is as in `pcalib.checks.derivation`.
    """
    if any(step is ... for step in chain):
        return Feedback("blank")
    relations, _ = read_chain(chain)
    given = read_given(given)
    return mark_steps(relations, given, classify_chain_scope(chain, given))


def mark_steps(
    relations: Sequence[Relation], given: Sequence[Relation], scope: str
) -> Feedback:
    """Decide each of `relations` in turn, all within one timeout."""
    deadline = read_clock() + TIMEOUT_SECONDS
    undecided: list[str] = []
    provisos: list[str] = []
    for number, relation in enumerate(relations, start=1):
        seconds = max(deadline - read_clock(), MIN_STEP_SECONDS)
        verdict = decide(
            relation, given, timeout_seconds=seconds, with_difference=False
        )
        statement = (
            f"${relation.left.latex}$ equals ${relation.right.latex}$"
            if relation.operator == "=" and not relation.ranges
            else f"${relation.latex}$"
        )
        details = f"It says that {statement}. {verdict.evidence}".strip()
        if verdict.holds is False:
            failure = f"Step {number} fails. {details}"
            return Feedback("wrong", " ".join([failure, *undecided]))
        if verdict.holds is None:
            undecided.append(f"Step {number} is neither proved nor refuted. {details}")
        provisos += verdict.provisos
    if undecided:
        return Feedback("undecided", " ".join(undecided))
    condition = f", provided {format_provisos(provisos)}" if provisos else ""
    return Feedback("right", f"Every step is proved{condition}. Scope: {scope}.")
