"""Build and verify an instance of a set of hypotheses."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from random import Random
from typing import Any

import sympy as sp

from pcalib.algebra import nodes
from pcalib.algebra.instances.arithmetic import compute_sign, require
from pcalib.algebra.instances.constraints import Constraint
from pcalib.algebra.instances.evaluation import (
    EVALUATION_ERRORS,
    RANDOM_SYMBOLS,
    Bindings,
    Instance,
    get_free_symbols,
    is_random,
)
from pcalib.algebra.instances.integers import is_integer_symbol
from pcalib.algebra.instances.sampling import fits_declaration
from pcalib.algebra.instances.solver import COVARIANCE, MEAN, Solver

ATTEMPT_COUNT = 8
FIRST_FALLBACK_ATTEMPT = 3
DEFINABLE_TYPES = (sp.Symbol, sp.MatrixSymbol, nodes.Symmetric, *RANDOM_SYMBOLS)


def build_instance(
    hypotheses: Sequence[Constraint],
    integers: Bindings,
    seed: int,
    *,
    on_boundary: bool = False,
) -> Instance:
    """Return an instance with these `integers` in which every hypothesis holds.

    Raises `Undefined` if none is found.

    >>> x, y = sp.symbols("x y", real=True)
    >>> given = [Constraint(x + y, "=", sp.S(3)), Constraint(x - y, "=", sp.S(1))]
    >>> build_instance(given, {}, 0).values
    {x: 2, y: 1}
    """
    instance = Instance(integers, seed, on_boundary=on_boundary)
    if seed % 2:  # With three outcomes, a covariance matrix has rank 2 at most.
        instance.probabilities = [sp.Rational(1, 6)] * 6
    for group in _group_by_symbols(hypotheses):
        symbols = frozenset().union(*(x.symbols for x in group))
        relevant = frozenset(item for item in integers.items() if item[0] in symbols)
        solution = _solve_group(group, relevant, seed, on_boundary)
        require(solution)
        instance.assign(solution.values)
        if any(isinstance(x, RANDOM_SYMBOLS) for x in symbols):
            instance.probabilities = solution.probabilities
    return instance


def _group_by_symbols(hypotheses: Sequence[Constraint]) -> list[tuple[Constraint, ...]]:
    """Split the hypotheses into independent groups, which are cached separately."""
    groups: list[tuple[set[Any], list[Constraint]]] = []
    for hypothesis in dict.fromkeys(hypotheses):
        symbols = {
            MEAN if isinstance(x, RANDOM_SYMBOLS) else x
            for x in hypothesis.symbols
            if not is_integer_symbol(x)
        }
        if _has_functions(hypothesis):
            symbols.add(sp.Function)
        members = [hypothesis]
        for group in [group for group in groups if group[0] & symbols]:
            groups.remove(group)
            symbols, members = symbols | group[0], members + group[1]
        groups.append((symbols, members))
    return [tuple(sorted(members, key=hypotheses.index)) for _, members in groups]


def _has_functions(hypothesis: Constraint) -> bool:
    return hypothesis.sides.has(sp.core.function.AppliedUndef)


@lru_cache(maxsize=1024)
def _solve_group(
    group: tuple[Constraint, ...],
    integers: frozenset[tuple[Any, Any]],
    seed: int,
    on_boundary: bool,
) -> Any:
    """Return a verified instance of `group`, or None."""
    definitions, constraints = _extract_definitions(group)
    # Equations between matrices come early: they leave the least freedom.
    constraints.sort(
        key=lambda x: (
            sum(not is_integer_symbol(symbol) for symbol in x.symbols) > 1,
            x.operator != "=",
            not nodes.is_matrix(x.left),
        )
    )
    aligned: set[Any] = set()
    for attempt in range(ATTEMPT_COUNT):
        is_fallback = attempt >= FIRST_FALLBACK_ATTEMPT
        instance = Instance(
            dict(integers), f"{seed} {attempt}", on_boundary=on_boundary and not attempt
        )
        instance.definitions = definitions
        if attempt > FIRST_FALLBACK_ATTEMPT:
            Random(instance.seed).shuffle(constraints)
        with suppress(*EVALUATION_ERRORS):
            solver = Solver(instance, constraints, aligned, is_fallback=is_fallback)
            if (failed := solver.solve()) is None:
                return _verify(instance, group)
            if not failed:  # A false statement about integers alone.
                return None
            # One fallback attempt starts at random, in case templates are the obstacle.
            is_reset = attempt == FIRST_FALLBACK_ATTEMPT
            aligned = set() if is_reset else aligned | failed
    return None


def _extract_definitions(
    hypotheses: Sequence[Constraint],
) -> tuple[Bindings, list[Constraint]]:
    """Separate equations ``symbol = expression`` from the constraints to be solved."""
    definitions: Bindings = {}
    constraints = []

    def depends_on(expression: Any, symbol: Any) -> bool:
        return any(
            x == symbol or (x in definitions and depends_on(definitions[x], symbol))
            for x in get_free_symbols(expression)
        )

    for hypothesis in hypotheses:
        is_equation = hypothesis.operator == "=" and not hypothesis.ranges
        for symbol, value in _list_rearrangements(hypothesis):
            if (
                is_equation
                and type(symbol) in DEFINABLE_TYPES
                and not is_integer_symbol(symbol)
                and symbol not in definitions
                and (is_random(symbol) or not is_random(value))
                and not depends_on(value, symbol)
            ):
                definitions[symbol] = value
                if isinstance(symbol, nodes.Symmetric):
                    constraints.append(Constraint(symbol, "=", sp.Transpose(symbol)))
                elif symbol.is_Symbol and symbol.is_nonnegative:
                    operator = ">" if symbol.is_positive else ">="
                    constraints.append(Constraint(symbol, operator, sp.S.Zero))
                break
        else:
            constraints.append(hypothesis)
    return definitions, constraints


def _list_rearrangements(hypothesis: Constraint) -> list[tuple[Any, Any]]:
    """Return both orders of the sides, and the solution for each random scalar."""
    left, right = hypothesis.left, hypothesis.right
    pairs = [(left, right), (right, left)]
    if not nodes.is_matrix(left):
        gap = left - right
        for symbol in sorted(gap.atoms(nodes.Random), key=str):
            if (coefficient := gap.coeff(symbol)).is_nonzero:
                pairs.append((symbol, symbol - gap / coefficient))
    return pairs


def _verify(solution: Instance, hypotheses: Sequence[Constraint]) -> Instance:
    """Copy the values to a fresh instance, and check everything that is assumed."""
    outcomes = range(len(solution.probabilities))
    defined = {
        symbol: [solution.evaluate(symbol, {}, k) for k in outcomes]
        if isinstance(symbol, RANDOM_SYMBOLS)
        else solution.evaluate(symbol)
        for symbol in solution.definitions
    }
    values = solution.values | defined
    instance = Instance(
        {x: values[x] for x in values if x not in (MEAN, COVARIANCE)}, solution.seed
    )
    instance.probabilities = solution.probabilities
    require(min(map(compute_sign, instance.probabilities)) > 0)
    require(all(hypothesis.is_satisfied(instance) for hypothesis in hypotheses))
    for symbol, value in instance.values.items():
        for item in value if isinstance(value, list) else [value]:
            require(fits_declaration(symbol, item))
    return instance
