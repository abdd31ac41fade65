"""Find the instances of the hypotheses that bear on a goal.

Where a term of a hypothesis h divides a monomial of the goal, with cofactor c, the
product c · h is a true statement that contains that monomial. Its other monomials are
searched in the next round. `linear` then decides what all these statements imply.
"""

import math
from collections.abc import Iterable, Iterator
from itertools import product
from typing import TYPE_CHECKING, Any, NamedTuple

import sympy as sp

from pcalib.algebra.prover.canonical import close_term, list_indices
from pcalib.algebra.prover.indices import Index, Indicator
from pcalib.algebra.prover.lemmas import Lemma, split_coefficient
from pcalib.algebra.prover.linear import LinearForm, scale_form
from pcalib.algebra.prover.signs import NONNEGATIVE, NONZERO
from pcalib.algebra.prover.statements import list_subscripts
from pcalib.algebra.prover.terms import Binding, Term, find_matches, list_factors

if TYPE_CHECKING:
    from pcalib.algebra.prover.engine import Prover

MAX_ROUNDS = 4
MAX_INSTANCES = 60


class Instance(NamedTuple):
    """A true statement: `form` is = 0, >= 0, > 0 or != 0, as `operator` says."""

    form: LinearForm
    operator: str


class Application(sp.Expr):
    """``Application(position, *values)``: a lemma at some values of its variables."""

    is_commutative = True


class InstanceSearch:
    """A breadth-first search from the monomials of `goal`.

    `depth` is passed to `Prover.find_signs` for the cofactor of an inequality. With
    `limit_degree`, no instance with a cofactor has a higher degree than both the goal
    and the monomial that it was found in.
    """

    def __init__(
        self,
        prover: Prover,
        goal: LinearForm,
        lemmas: list[Lemma],
        depth: int = 0,
        limit_degree: bool = False,
    ) -> None:
        self.prover, self.goal, self.lemmas, self.depth = prover, goal, lemmas, depth
        self.normalizer = prover.normalizer
        subscripts = list_subscripts(sp.Tuple(*goal)) + prover.subscripts
        self.subscripts = list(dict.fromkeys(subscripts))
        degrees = [get_degree(self.normalizer.monomial_terms[key]) for key in goal]
        self.max_degree = max(degrees, default=0) if limit_degree else math.inf
        self.applications: set[Any] = set()

    def iterate_rounds(self, extra: Iterable[Any] = ()) -> Iterator[list[Instance]]:
        """The new instances of each round. The `extra` monomials join the goal's."""
        frontier = list(dict.fromkeys([*self.goal, *extra]))
        visited, instance_count = set(frontier), 0
        for _ in range(MAX_ROUNDS):
            instances: list[Instance] = []
            for monomial in frontier:
                if instance_count + len(instances) < MAX_INSTANCES:
                    term = self.normalizer.monomial_terms[monomial]
                    instances += (x for x in self._iterate_instances(term) if x.form)
            if not instances:
                return
            yield instances
            instance_count += len(instances)
            monomials = dict.fromkeys(key for form, _ in instances for key in form)
            frontier = [key for key in monomials if key not in visited]
            visited.update(frontier)

    def _iterate_instances(self, term: Term) -> Iterator[Instance]:
        for factor in sp.Mul.make_args(term.body):
            if isinstance(factor, Indicator) and list_indices(
                factor
            ):  # d ≥ 0 or d < 0.
                parts = factor, Indicator(-factor.args[0] - 1), -1
                terms = [Term(term.bound, term.body / factor * x) for x in parts]
                yield Instance(self.normalizer.collect_terms(terms), "=")
        for position, lemma in enumerate(self.lemmas):
            for binding, cofactor in self._iterate_cofactors(lemma, term):
                application = Application(
                    sp.S(position), *map(binding.get, lemma.variables)
                )
                key = close_term(Term(cofactor.bound, cofactor.body * application))
                if key not in self.applications:
                    self.applications.add(key)
                    yield from self._multiply_lemma(lemma, binding, cofactor)

    def _iterate_cofactors(
        self, lemma: Lemma, term: Term
    ) -> Iterator[tuple[Binding, Term]]:
        """In an inequality, a variable that is not matched takes each subscript."""
        max_degree = max(self.max_degree, get_degree(term))
        lemma_degree = max(map(get_degree, lemma.terms), default=0)
        for coefficient, pattern in map(split_coefficient, lemma.terms):
            factors = [
                x for x in sp.Mul.make_args(pattern.body) if type(x) is not Indicator
            ]
            if (pattern := Term(pattern.bound, sp.Mul(*factors))).body.is_Number:
                continue
            for binding, rest in find_matches(pattern, lemma.variables, term):
                missing = [k for k in lemma.variables if k not in binding]
                degree = get_degree(rest)
                if (missing and lemma.operator == "=") or (
                    degree and degree + lemma_degree > max_degree
                ):
                    continue
                for values in product(self.subscripts, repeat=len(missing)):
                    complete = binding | dict(zip(missing, values, strict=True))
                    divisor = coefficient.as_coeff_Mul()[1].xreplace(complete)
                    yield self._extend_sums(
                        lemma, complete, Term(rest.bound, rest.body / divisor)
                    )

    def _extend_sums(
        self, lemma: Lemma, binding: Binding, cofactor: Term
    ) -> tuple[Binding, Term]:
        """Where a sum misses the lemma's range, sum over that range instead.

        Σ_{j≤q} and Σ_{j>q} add up to a full sum, which the rules can often evaluate.
        """
        if lemma.evaluate_guard(binding, self.normalizer.facts) != 0:
            return binding, cofactor
        extended = {
            value: Index.over(k.size)
            for k, value in binding.items()
            if value in cofactor.bound
        }
        bound = tuple(extended.get(k, k) for k in cofactor.bound)
        binding = {k: value.xreplace(extended) for k, value in binding.items()}
        return binding, Term(bound, cofactor.body.xreplace(extended))

    def _multiply_lemma(
        self, lemma: Lemma, binding: Binding, cofactor: Term
    ) -> Iterator[Instance]:
        operator, direction = lemma.operator, 1
        guard = lemma.evaluate_guard(binding, self.normalizer.facts)
        if guard == 0 or cofactor.body.has(sp.zoo, sp.nan):
            return
        if operator != "=":
            shared = list_indices(sp.Tuple(*binding.values()))
            if guard != 1 and not shared:
                return
            inner = tuple(k for k in cofactor.bound if k not in shared)
            weight = close_term(Term(inner, cofactor.body))
            signs = self.prover.find_signs(
                weight, 0 if shared else self.depth, operator != ">="
            )
            is_nonzero = not shared and 0 not in signs
            is_usable = is_nonzero if operator == "!=" else not signs >= NONZERO
            if not is_usable:
                return
            operator = operator if is_nonzero else ">="
            direction = 1 if signs <= NONNEGATIVE else -1
        terms = lemma.instantiate(binding, Term(cofactor.bound, guard * cofactor.body))
        form = self.normalizer.collect_terms(terms)
        yield Instance(scale_form(form, direction), operator)


def get_degree(term: Term) -> int:
    """The number of factors, other than numbers, sizes and their reciprocals.

    >>> x, y, n = *sp.symbols("x y"), sp.Symbol("n", integer=True)
    >>> get_degree(Term((), 5 * x**2 * y / n))
    3
    """
    bases = (x.as_base_exp()[0] for x in list_factors(term.body))
    return sum(not (x.is_number or x.is_Atom and x.is_integer) for x in bases)
