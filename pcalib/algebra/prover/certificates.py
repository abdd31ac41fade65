"""Prove that a scalar is zero, or has a sign, by combining true statements linearly.

The statements are instances of the hypotheses, and the signs of the summands that the
claim and the hypotheses are written with. Each monomial counts as one variable.
"""

from collections.abc import Callable
from itertools import chain
from typing import TYPE_CHECKING, Any

import sympy as sp

from pcalib.algebra import nodes
from pcalib.algebra.prover import polynomials, signs
from pcalib.algebra.prover.errors import ContradictionError
from pcalib.algebra.prover.indices import Indicator
from pcalib.algebra.prover.linear import (
    Inequality,
    LinearForm,
    LinearSystem,
    read_form,
    scale_form,
)
from pcalib.algebra.prover.search import Instance, InstanceSearch
from pcalib.algebra.prover.signs import Signs
from pcalib.algebra.prover.statements import is_fixed

if TYPE_CHECKING:
    from pcalib.algebra.prover.engine import Prover

MAX_SIGN_DEPTH = 2  # The sign of a summand can need a search of its own, but no more.
MAX_ONE_SIDED_ROUNDS = 2  # Further rounds to get from x ≥ 0 to x > 0 or x = 0.


def is_zero(prover: Prover, x: Any) -> bool:
    """Whether x = 0 follows from the equations among the hypotheses."""
    goal, normal_form = prover.normalizer.build_form(x), prover.normalizer.normalize(x)
    if not goal or polynomials.simplifies_to_zero(normal_form):
        return True
    equations = [lemma for lemma in prover.lemmas if lemma.operator == "="]
    ground = [x for x in _list_ground_instances(prover) if x.operator == "="]
    system = LinearSystem()
    for instances in chain(
        [ground], InstanceSearch(prover, goal, equations).iterate_rounds()
    ):
        _add_instances(system, instances)
        if not system.reduce_form(goal):
            return not system.is_infeasible()
    ideal = [sp.Add(*(key * c for key, c in form.items())) for form, _ in ground]
    return polynomials.is_in_ideal(normal_form, ideal)


def search_signs(
    prover: Prover,
    x: Any,
    depth: int,
    is_decided: Callable[[Signs], bool],
    found: Signs,
) -> Signs:
    """Narrow `found`, the signs of x, until `is_decided` or no instance is left."""
    normalizer = prover.normalizer
    goal = normalizer.build_form(x)
    system = _get_base_system(prover.root or prover, depth).copy()
    extra_monomials = []
    if depth == MAX_SIGN_DEPTH:
        keys = (key for row in system.inequalities for key in row.form)
        extra_monomials = [key for key in keys if key in normalizer.monomial_terms]
        if len(goal) == 2:  # For example, h ≥ h² gives 1 − h ≥ (1 − h)².
            system.inequalities.append(Inequality(normalizer.build_form(x**2)))
    for d in sorted(normalizer.facts.constraints, key=str):
        system.inequalities.append(Inequality(read_form(d)))
    for summand in list_summands(x):
        _add_signs(prover, system, summand, depth - 1)

    search = InstanceSearch(prover, goal, prover.lemmas, depth - 1, limit_degree=True)
    nonzero: list[LinearForm] = []
    visited: set[Any] = set()
    one_sided_rounds = 0
    for instances in chain([[]], search.iterate_rounds(extra_monomials)):
        _add_instances(system, instances)
        nonzero += [form for form, operator in instances if operator == "!="]
        for monomial in chain(goal, *(form for form, _ in instances)):
            if monomial not in visited:
                visited.add(monomial)
                _add_signs(prover, system, monomial, 0)
        narrowed = found & _solve_for_signs(system, goal, nonzero)
        if narrowed != found and system.is_infeasible():
            if prover.root is None:
                raise ContradictionError
            break  # Only this case or this range is empty.
        found = narrowed
        one_sided_rounds += not found >= signs.NONZERO
        if is_decided(found) or one_sided_rounds > MAX_ONE_SIDED_ROUNDS:
            break
    return found


def list_zero_summands(prover: Prover) -> list[Any]:
    """The summands that the hypotheses force to be zero."""
    system = _get_base_system(prover, MAX_SIGN_DEPTH)
    if system.is_infeasible():
        raise ContradictionError
    distinct = {str(x): x for x in prover.summands}  # Up to the names of indices.
    forms = {x: prover.normalizer.build_form(x) for x in distinct.values()}
    return [
        x
        for x, form in forms.items()
        if form and _solve_for_signs(system, form, []) == signs.ZERO
    ]


def list_summands(x: Any) -> list[Any]:
    """The terms of x, and one combined sum for those that are sums over one range.

    >>> a, j, n = sp.IndexedBase("a"), *sp.symbols("j n")
    >>> list_summands(sp.Sum(a[j] ** 2, (j, 1, n)) - 2 * sp.Sum(a[j], (j, 1, n)))[-1]
    Sum(a[_k]**2 - 2*a[_k], (_k, 1, n))
    """
    pairs = [term.as_coeff_Mul() for term in sp.Add.make_args(x)]
    k = sp.Dummy("k", integer=True)
    bodies: dict[Any, list[Any]] = {}
    for coefficient, term in pairs:
        if isinstance(term, sp.Sum):
            body, index, start, stop = nodes.outer_sum(term)
            summand = coefficient * nodes.substitute(body, {index: k})
            bodies.setdefault((k, start, stop), []).append(summand)
    combined = [
        sp.Sum(sp.Add(*parts), limits)
        for limits, parts in bodies.items()
        if len(parts) > 1
    ]
    return [term for _, term in pairs if not term.is_Number] + combined


def _list_ground_instances(prover: Prover) -> list[Instance]:
    return [
        Instance(prover.normalizer.collect_terms(lemma.terms), lemma.operator)
        for lemma in prover.lemmas
        if not lemma.variables
    ]


def _get_base_system(prover: Prover, depth: int) -> LinearSystem:
    """The hypotheses with no free index, and the sign of each summand."""
    if depth not in prover.base_systems:
        system = LinearSystem()
        _add_instances(system, _list_ground_instances(prover))
        for summand in prover.summands:
            _add_signs(prover, system, summand, depth - 1)
        prover.base_systems[depth] = system
    return prover.base_systems[depth]


def _add_instances(system: LinearSystem, instances: list[Instance]) -> None:
    for form, operator in instances:
        if operator == "=":
            system.add_equation(form)
        elif operator != "!=":
            system.inequalities.append(Inequality(form, operator == ">"))


def _add_signs(prover: Prover, system: LinearSystem, x: Any, depth: int) -> None:
    """Add the sign of x if its structure has one and, for a sum, that of its parts."""
    if x.is_Symbol and x.is_integer and x.is_positive:
        system.inequalities.append(Inequality(read_form(x - 1)))
    found = signs.find_structural_signs(prover, x, depth, False)
    if found >= signs.NONZERO:
        return
    direction = 1 if found <= signs.NONNEGATIVE else -1
    for part in [x, *(_list_partial_sums(prover, x) if type(x) is sp.Sum else [])]:
        form = scale_form(prover.normalizer.build_form(part), direction)
        system.inequalities.append(Inequality(form, part is x and 0 not in found))


def _list_partial_sums(prover: Prover, x: Any) -> list[Any]:
    """The parts of a sum at and around each subscript, and around each other limit."""
    body, index, start, stop = nodes.outer_sum(x)
    subscripts = prover.subscripts
    limits = sorted(filter(is_fixed, prover.normalizer.facts.limits), key=str)
    selectors = [nodes.Delta(index, k, sp.oo) for k in subscripts]
    for k in dict.fromkeys([*subscripts, *(k - 1 for k in subscripts), *limits]):
        if k not in (start - 1, stop):
            selectors += [Indicator(k - index), Indicator(index - k - 1)]
    return [sp.Sum(selector * body, (index, start, stop)) for selector in selectors]


def _solve_for_signs(
    system: LinearSystem, goal: LinearForm, nonzero: list[LinearForm]
) -> Signs:
    """The signs of `goal` that `system` allows, if no form in `nonzero` is zero."""
    found = {
        sign
        for sign in (-1, 1)
        if not system.is_infeasible(Inequality(scale_form(goal, sign), True))
    }
    at_zero = system.copy()
    at_zero.add_equation(goal)
    is_nonzero = any(not at_zero.reduce_form(form) for form in nonzero) or (
        len(found) < 2 and at_zero.is_infeasible()
    )
    return frozenset(found if is_nonzero else {*found, 0})
