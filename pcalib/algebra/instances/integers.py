"""Choose sizes and free indices at which every entry and sum is in range."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import count, product
from random import Random
from typing import Any

import sympy as sp

from pcalib.algebra import nodes
from pcalib.algebra.instances.constraints import Constraint
from pcalib.algebra.instances.evaluation import Bindings, get_free_symbols
from pcalib.algebra.instances.sampling import fits_declaration

DEFAULT_MAX_SIZE = 5
MAX_SIZE = 200
MAX_COMBINATIONS = 700

# (gap, *guards): the gap must be nonnegative, unless a guard is negative.
type Condition = tuple[Any, ...]
# A linear function, as its constant and (position of a symbol, coefficient) pairs.
type Linear = tuple[int, list[tuple[int, int]]]


def is_integer_symbol(symbol: Any) -> bool:
    return symbol.is_Symbol and symbol.is_integer and type(symbol) is not nodes.Random


def generate_assignments(constraints: Sequence[Constraint]) -> Iterator[Bindings]:
    """Yield values for the integer symbols of a claim and its hypotheses, endlessly.

    The claim is the first of `constraints`. The first assignment has small, unequal
    sizes above 1 and tall matrices. Every third is arbitrary, so that wide matrices,
    equal sizes and size 1 occur too. Nothing is yielded if no assignment is found.

    >>> n, p = sp.symbols("n p", integer=True, positive=True)
    >>> Y = sp.MatrixSymbol("Y", n, p)
    >>> next(generate_assignments([Constraint(Y, "=", Y)]))
    {n: 3, p: 2}
    """
    sides = sp.Tuple(*(constraint.sides for constraint in constraints))
    shapes = {nodes.shape(A) for A in sides.atoms(sp.MatrixExpr)}
    extents = {size for shape in shapes for size in shape}
    extents |= {x.limits[-1][-1] for x in sides.atoms(sp.Sum, sp.Product)}
    free_symbols = frozenset().union(*(x.symbols for x in constraints))
    integers = sorted(filter(is_integer_symbol, free_symbols), key=lambda x: x.name)
    sizes = [x for x in integers if x in get_free_symbols(sp.Tuple(*extents))]
    symbols = sizes + [x for x in integers if x not in sizes]

    conditions = {c for x in constraints for c in _collect_range_conditions(x)}
    conditions |= {c for x in constraints[1:] for c in _convert_hypothesis(x)}
    checks: list[list[list[Linear]]] = [[] for _ in symbols]  # By their last symbol.
    constants = {int(size) for size in extents if size.is_Integer} - {1}
    largest = max(constants, default=0)
    for condition in conditions:
        forms = [_linearize(gap, symbols) for gap in condition]
        linear = [form for form in forms if form is not None]
        positions = [position for _, terms in linear for position, _ in terms]
        if len(linear) == len(forms) and positions:
            checks[max(positions)].append(linear)
            largest = max(largest, abs(linear[0][0]))
    largest = min(max(DEFAULT_MAX_SIZE, largest + 2), MAX_SIZE)
    domains = [_list_domain(symbol, largest, symbol in sizes) for symbol in symbols]

    rng = Random(0)
    combinations: list[tuple[int, ...]] = [()]
    for position in range(len(sizes)):
        extended = (x + (k,) for x, k in product(combinations, domains[position]))
        combinations = [x for x in extended if _is_valid(x, checks[position])]
        if len(combinations) > MAX_COMBINATIONS:
            combinations = rng.sample(combinations, MAX_COMBINATIONS)

    def compute_penalty(values: tuple[int, ...]) -> tuple[int, ...]:
        size_of = dict(zip(sizes, values, strict=True))
        tie_count = len(values) - len(set(values) - constants)
        wide_count = sum(size_of[a] < size_of[b] for a, b in named_shapes)
        return sum(k <= 1 for k in values), tie_count, wide_count, sum(values)

    def complete(values: tuple[int, ...]) -> tuple[int, ...] | None:
        """Extend the sizes with random valid indices, by backtracking."""
        if (position := len(values)) == len(symbols):
            return values
        for k in rng.sample(domains[position], len(domains[position])):
            if _is_valid((*values, k), checks[position]) and (
                result := complete((*values, k))
            ):
                return result
        return None

    named_shapes = [
        A.shape for A in sides.atoms(sp.MatrixSymbol) if set(A.shape) <= set(sizes)
    ]
    combinations.sort(key=compute_penalty)
    ranks = count()
    for turn in count():
        is_arbitrary = turn % 3 == 2
        rank = rng.randrange(MAX_COMBINATIONS) if is_arbitrary else next(ranks)
        values = None
        while combinations and values is None:
            if (values := complete(combinations[rank % len(combinations)])) is None:
                del combinations[rank % len(combinations)]
        if values is None:
            return
        yield dict(zip(symbols, map(sp.Integer, values), strict=True))


@lru_cache(maxsize=256)
def _list_domain(symbol: Any, largest: int, is_size: bool) -> list[int]:
    candidates = range(0 if is_size else -3, largest + 1)
    return [k for k in candidates if fits_declaration(symbol, sp.Integer(k))]


def _is_valid(values: tuple[int, ...], checks: Iterable[list[Linear]]) -> bool:
    for forms in checks:
        gap, *guards = (
            constant + sum(values[position] * factor for position, factor in terms)
            for constant, terms in forms
        )
        if gap < 0 and min(guards, default=0) >= 0:
            return False
    return True


def _linearize(gap: Any, symbols: list[Any]) -> Linear | None:
    coefficients = dict(gap.as_coefficients_dict())
    if not all(factor.is_Integer for factor in coefficients.values()):
        return None
    constant = int(coefficients.pop(sp.S.One, 0))
    if not all(term in symbols for term in coefficients):
        return None
    return constant, [(symbols.index(x), int(k)) for x, k in coefficients.items()]


def _convert_hypothesis(hypothesis: Constraint) -> list[Condition]:
    """The conditions that a hypothesis about integers alone imposes."""
    if nodes.is_matrix(hypothesis.left) or not all(
        map(is_integer_symbol, hypothesis.symbols)
    ):
        return []
    gap = hypothesis.right - hypothesis.left
    gaps = {
        "=": [gap, -gap],
        "<=": [gap],
        "<": [gap - 1],
        ">=": [-gap],
        ">": [-gap - 1],
    }
    if hypothesis.ranges:
        return []
    if hypothesis.operator == "!=":  # If the gap is at least 0, it is at least 1.
        return [(gap - 1, gap)]
    return [(x,) for x in gaps[hypothesis.operator]]


def _collect_range_conditions(constraint: Constraint) -> frozenset[Condition]:
    conditions = _collect_conditions(constraint.sides)
    for limits in reversed(constraint.ranges):
        conditions = _quantify(conditions, *limits)
    return conditions


@lru_cache(maxsize=4096)
def _collect_conditions(x: Any) -> frozenset[Condition]:
    """Necessary conditions on the integers for `x` to have a value."""
    if isinstance(x, sp.Sum | sp.Product) and not x.has(sp.oo, -sp.oo):
        body, *limits = nodes.outer_sum(x)
        return _quantify(_collect_conditions(body), *limits)
    conditions = frozenset().union(*map(_collect_conditions, x.args))
    bounds = []
    match x:
        case nodes.Entrywise():
            for index, size in zip(x.args[1:3], nodes.shape(x), strict=True):
                conditions = _quantify(conditions, index, sp.S.One, size)
        case nodes.Entry():
            bounds = list(zip(x.args[1:], nodes.shape(x.args[0]), strict=True))
        case nodes.Delta():
            bounds = [(index, x.args[2]) for index in x.args[:2]]
        case nodes.Orthonormal():
            bounds = [nodes.shape(x)[::-1]]
    if isinstance(x, sp.MatrixExpr):
        bounds += [(size, size) for size in nodes.shape(x)]
    gaps = (gap for index, size in bounds for gap in (index - 1, size - index))
    return conditions | {(gap,) for gap in gaps if not gap.is_Number}


def _quantify(
    conditions: Iterable[Condition], index: Any, start: Any, stop: Any
) -> frozenset[Condition]:
    """Require `conditions` at both ends of a range, unless the range is empty."""
    result = {(stop - start + 1,)}
    for condition in conditions:
        if not any(gap.has(index) for gap in condition):
            result.add((*condition, stop - start))
            continue
        for end in (start, stop):
            result.add((*(x.xreplace({index: end}) for x in condition), stop - start))
    return frozenset(c for c in result if not (c[0].is_Number and c[0] >= 0))
