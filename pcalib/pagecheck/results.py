"""Prove a chain of relations, and record all that the proof rests on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from pcalib.algebra.parsing.bindings import Binding, collect_dependencies
from pcalib.algebra.parsing.context import Chain
from pcalib.algebra.relation import Relation
from pcalib.algebra.scope import classify_scope
from pcalib.algebra.verdict import decide
from pcalib.pagecheck.errors import CheckFailed, Undecided


@dataclass(frozen=True)
class Result:
    """Relations that hold whenever `hypotheses` do.

    A hypothesis is a result that has itself as its only hypothesis. A named assumption
    has a title in `assumptions` instead.
    """

    chains: list[Chain]
    hypotheses: list[Chain] = field(default_factory=list)
    assumptions: frozenset[str] = frozenset()
    provisos: frozenset[str] = frozenset()
    bindings: frozenset[Binding] = frozenset()
    is_proved: bool = False

    @property
    def scope(self) -> str:
        formulas = [x for chain in self.chains for x in chain.formulas]
        given = [x for chain in self.hypotheses for x in chain.relations]
        return classify_scope(formulas, given)


def prove_chains(
    name: str,
    chains: list[Chain],
    given: Sequence[Result],
    example: Sequence[Relation] = (),
) -> Result:
    """Prove every step, or raise `CheckFailed` or `Undecided` for the first that fails.

    The result inherits the hypotheses of each result in `given`, except those that a
    result earlier in the list concludes. `example` is passed to `decide`.
    """
    hypotheses: dict[Any, Chain] = {}
    known: dict[Any, Relation] = {}
    for result in given:
        for chain in result.hypotheses:
            if not all(_identify(x) in known for x in chain.relations):
                hypotheses[tuple(map(_identify, chain.relations))] = chain
                known |= {_identify(x): x for x in chain.relations}
        for chain in result.chains:
            relations = summarize_chain(chain) if result.is_proved else chain.relations
            known |= {_identify(x): x for x in relations}
    steps = [relation for chain in chains for relation in chain.relations]
    if not steps or not all(chain.operators for chain in chains):
        raise ValueError(f"{name} has an expression with no relation to prove.")
    unproved = [x for result in given if not result.is_proved for x in result.chains]
    assumed = {
        _identify(x) for c in [*unproved, *hypotheses.values()] for x in c.relations
    }
    if assumed.issuperset(map(_identify, steps)):
        raise ValueError(f"{name} is one of its own hypotheses.")
    provisos = {proviso for result in given for proviso in result.provisos}
    for number, step in enumerate(steps, start=1):
        if _identify(step) in known:
            continue
        verdict = decide(step, list(known.values()), example=example)
        if verdict.equal is None and number > 1:
            extended = [*known.values(), *steps[: number - 1]]
            verdict = decide(step, extended, example=example)
        details = f"${step.latex}$\n{verdict.difference}\n{verdict.evidence}".strip()
        if verdict.equal is None:
            raise Undecided(f"{name}: could not decide step {number}: {details}")
        if not verdict.equal:
            raise CheckFailed(f"{name}: step {number} is false: {details}")
        provisos.update(verdict.provisos)
    bindings = frozenset(collect_dependencies(_list_bindings(chains, given)))
    assumptions = {title for result in given for title in result.assumptions}
    assumptions |= {binding.assumption for binding in bindings if binding.assumption}
    return Result(
        chains,
        list(hypotheses.values()),
        frozenset(assumptions),
        frozenset(provisos),
        bindings,
        is_proved=True,
    )


def summarize_chain(chain: Chain) -> list[Relation]:
    """Return what a proved chain says, with each run of equalities as one equation."""
    relations: list[Relation] = []
    for step in chain.relations:
        if relations and relations[-1].operator == step.operator == "=":
            step = replace(step, left=relations.pop().left)
        relations.append(step)
    return relations


def _list_bindings(chains: list[Chain], given: Iterable[Result]) -> set[Binding]:
    chains = chains + [chain for result in given for chain in result.chains]
    inherited = {binding for result in given for binding in result.bindings}
    return inherited.union(*(chain.bindings for chain in chains))


def _identify(relation: Relation) -> Any:
    sides = relation.left.value, relation.right.value
    is_symmetric = relation.operator in ("=", "!=")
    return (
        frozenset(sides) if is_symmetric else sides,
        relation.operator,
        relation.ranges,
    )
