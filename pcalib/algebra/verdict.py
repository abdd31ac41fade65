"""Decide a relation between two formulas: proved, refuted, or neither."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import sympy as sp

from pcalib.algebra import nodes, proof
from pcalib.algebra.counterexample import MAX_TRIALS, Search
from pcalib.algebra.formula import Formula
from pcalib.algebra.instances.evaluation import (
    EVALUATION_ERRORS,
    Instance,
    get_free_symbols,
)
from pcalib.algebra.provisos import list_divisors, list_provisos
from pcalib.algebra.relation import (
    Given,
    Relation,
    normalize_relation,
    read_given,
    read_relation,
)
from pcalib.algebra.timeout import run_with_timeout

TIMEOUT_SECONDS = 10.0
# The parts of the timeout that the first instances, the proof, and the difference
# between the sides of a refuted claim may use.
SEARCH_FRACTION, PROOF_FRACTION, DIFFERENCE_FRACTION = 0.2, 0.6, 0.03
WITNESS_GOAL = 3  # Instances on which a claim is tested before its proof is reported.
WITNESS_TRIALS = 5
# SymPy raises these when it cannot do algebra with some of its own objects.
PROVER_ERRORS = (
    AttributeError,
    NotImplementedError,
    RecursionError,
    TypeError,
    sp.PolynomialError,
)
ORDER_OPERATORS = ("<=", ">=", "<", ">")


@dataclass(frozen=True)
class Verdict:
    """`equal` is True with a proof, False with a counterexample, otherwise None.

    `difference` is what remains of left − right. `evidence` is the counterexample, or
    the reason that there is no verdict. Both are Markdown. `provisos` lists, as LaTeX,
    what a proof assumes: that a divisor is not zero, or that a matrix is invertible.
    `is_defined` is False if the claim is false because a side never has a value.
    """

    equal: bool | None
    difference: str = ""
    evidence: str = ""
    provisos: tuple[str, ...] = ()
    is_defined: bool = True

    @property
    def holds(self) -> bool | None:
        """The same as `equal`, under a name that suits inequalities too."""
        return self.equal


def compare(left: Any, right: Any, given: Given = ()) -> Verdict:
    """Decide whether two formulas are equal, under the hypotheses in `given`.

    A hypothesis is a pair of equal formulas, or a triple such as ``(a, "<=", b)``. As
    on paper, a divisor is taken to be non-zero and an inverse to exist; the verdict
    lists these provisos. The call ends within about 10 seconds.
    """
    return decide(read_relation((left, right)), given)


def decide(
    claim: Relation,
    given: Given = (),
    *,
    example: Given = (),
    timeout_seconds: float = TIMEOUT_SECONDS,
    with_difference: bool = True,
) -> Verdict:
    """Prove or refute `claim` under the hypotheses in `given`.

    A proof is reported only if the claim also holds, exactly, in instances that satisfy
    the hypotheses. With no such instance the verdict is undecided, because the
    hypotheses may contradict each other or make a divisor zero. `example` lists further
    relations that the instances satisfy, for hypotheses that the instance builder
    cannot solve alone. The proof does not use them. Without `with_difference`, a
    refutation omits `Verdict.difference`, its slowest part.

    >>> from pcalib import algebra as al
    >>> a, b = al.scalar("a"), al.scalar("b")
    >>> decide(read_relation((a, "<", b)), [(b, "<", a)]).holds
    False
    """
    relations = [claim, *read_given(given)]
    try:
        return run_with_timeout(
            partial(
                _decide,
                relations,
                read_given(example),
                timeout_seconds,
                with_difference,
            ),
            timeout_seconds,
        )
    except TimeoutError:
        return Verdict(None, evidence="The time limit was reached.")


def _decide(
    relations: list[Relation],
    example: Sequence[Relation],
    timeout_seconds: float,
    with_difference: bool,
) -> Verdict:
    claim, *given = map(normalize_relation, relations)
    if verdict := _validate(claim, [*map(normalize_relation, example), *given]):
        return verdict

    def run_phase[T](function: Callable[[], T], fraction: float) -> T | None:
        with suppress(TimeoutError):
            return run_with_timeout(function, fraction * timeout_seconds)
        return None

    search = Search(claim, [*example, *given])
    counterexample = run_phase(
        partial(search.run, WITNESS_GOAL, WITNESS_TRIALS), SEARCH_FRACTION
    )
    if counterexample and not with_difference:
        return Verdict(False, evidence=counterexample.describe())
    if not (counterexample or search.has_symbols) and _holds_exactly(search):
        return Verdict(True)
    if counterexample:  # A failing search for a proof is slow, so only simplify.
        simplify = partial(proof.list_remainders, claim, given)
        remainders = None
        if claim.operator == "=":
            with suppress(ValueError, *PROVER_ERRORS):
                remainders = run_phase(simplify, DIFFERENCE_FRACTION)
        difference = _describe_difference(claim, remainders)
        return Verdict(False, difference, counterexample.describe())
    try:
        remainders = run_phase(partial(_find_remainders, claim, given), PROOF_FRACTION)
    except ValueError:  # The prover derived a contradiction.
        if given and not search.instance_count:
            raise
        remainders = None  # It came from a proviso: an inverse does not exist, say.
    is_proved = remainders == []
    if not (is_proved and search.witness_count):
        goal = WITNESS_GOAL if is_proved else MAX_TRIALS
        counterexample = run_phase(partial(search.run, goal), 2 * SEARCH_FRACTION)
    difference = _describe_difference(claim, remainders)
    if counterexample:
        return Verdict(False, difference, counterexample.describe())
    if not search.witness_count:
        return _explain_missing_witness(claim, given, search)
    if is_proved:
        return Verdict(True, provisos=list_provisos(claim, given))
    return Verdict(None, difference)


def _describe_difference(claim: Relation, remainders: list[Any] | None) -> str:
    if claim.operator != "=" or not remainders or remainders[0] in (0, sp.nan):
        return ""
    where = " in one entry" if nodes.is_matrix(claim.left.value) else ""
    return f"The difference{where} is ${sp.latex(remainders[0])}$."


def _holds_exactly(search: Search) -> bool:
    """Evaluation is a proof of a claim that has no symbols."""
    with suppress(*EVALUATION_ERRORS):
        instance = Instance({})
        return search.claim.is_satisfied(instance) and not instance.values
    return False


def _find_remainders(claim: Relation, given: Sequence[Relation]) -> list[Any] | None:
    """Return what the prover leaves open, or None if SymPy fails on its own objects."""
    with suppress(*PROVER_ERRORS):
        return list(proof.prove(claim, given).remainders)
    return None


def _explain_missing_witness(
    claim: Relation, given: Sequence[Relation], search: Search
) -> Verdict:
    if given and not search.instance_count:
        return Verdict(
            None,
            evidence="No values were found that satisfy the hypotheses. They may "
            "contradict each other.",
        )
    divisors = list_divisors(claim)
    for divisor in divisors:
        latex = Formula.of(divisor).latex
        if not nodes.is_matrix(divisor):
            product, fault = divisor, f"divides by zero: ${latex} = 0$"
        else:  # A centring matrix, for one, maps the vector of ones to zero.
            product = divisor * sp.OneMatrix(divisor.cols, 1)
            fault = f"inverts a singular matrix, ${latex}$"
            if not get_free_symbols(divisor):
                product = sp.Determinant(divisor)
        vanishes = normalize_relation(read_relation((product, 0)))
        has_bound_index = not get_free_symbols(divisor) <= search.claim.symbols
        if not has_bound_index and (
            _holds_exactly(Search(vanishes, []))
            or _find_remainders(vanishes, given) == []
        ):
            return Verdict(False, evidence=f"One side {fault}.", is_defined=False)
    evidence = "No values were found at which both sides can be evaluated."
    if divisors:
        evidence += " A divisor may always be zero, or a matrix always singular."
    return Verdict(None, evidence=evidence)


def _validate(claim: Relation, given: Sequence[Relation]) -> Verdict | None:
    """Raise `ValueError` for bad input; return the verdict on a malformed claim."""
    for relation in (claim, *given):
        sides = relation.left.value, relation.right.value
        if relation.operator in ORDER_OPERATORS and any(
            nodes.is_matrix(x) and not isinstance(x, sp.MatrixBase) for x in sides
        ):
            raise ValueError(
                f"{relation.operator} compares scalars, not matrices: "
                f"{relation.latex}. Compare entries, such as A[i, j]."
            )
        if relation is not claim and nodes.shape(sides[0]) != nodes.shape(sides[1]):
            raise ValueError("The two sides of a hypothesis have different shapes.")
    shapes = [nodes.shape(side.value) for side in (claim.left, claim.right)]
    if shapes[0] != shapes[1]:
        first, second = (r" \times ".join(map(sp.latex, shape)) for shape in shapes)
        evidence = f"The first is ${first}$ and the second is ${second}$."
        may_agree = claim.operator == "!=" or any(
            x.operator == "=" and x.left.value.is_integer and x.right.value.is_integer
            for x in given
        )
        return Verdict(None if may_agree else False, evidence=evidence)
    values = [side.value for x in (claim, *given) for side in (x.left, x.right)]
    names = Counter(
        x.name for x in get_free_symbols(sp.Tuple(*values)) if not x.is_Dummy
    )
    for name, count in names.items():
        if count > 1:
            raise ValueError(
                f"Two different symbols are called {name}. Declare it once."
            )
    if sp.Tuple(*values[:2]).has(sp.nan, sp.zoo):
        return Verdict(False, evidence="One side divides by zero.", is_defined=False)
    return None
