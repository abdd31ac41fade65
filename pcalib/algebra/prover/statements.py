"""Prepare relations for the prover: definitions, and what declarations imply."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import sympy as sp

from pcalib.algebra import nodes
from pcalib.algebra.prover.errors import ContradictionError, UndefinedError
from pcalib.algebra.prover.indices import (
    FixedIndex,
    IndexFacts,
    is_integer_linear,
    list_subscript_constraints,
    quantify,
)
from pcalib.algebra.relation import IndexRange, Relation

ZERO = sp.S.Zero
MIRRORED_OPERATORS = {"<=": ">=", "<": ">"}


class Statement(NamedTuple):
    """``left operator right`` for each index in `ranges`, the outermost first.

    `operator` is =, >=, > or !=, and applies to each entry of a matrix.
    """

    left: Any
    operator: str
    right: Any
    ranges: tuple[IndexRange, ...] = ()

    @property
    def sides(self) -> tuple[Any, Any]:
        return self.left, self.right

    @property
    def gap(self) -> Any:
        if nodes.is_matrix(self.left):
            return sp.MatAdd(self.left, sp.MatMul(-1, self.right))
        return self.left - self.right

    @property
    def is_nonzero_scalar(self) -> bool:
        """Whether this says that `gap` is one number other than 0."""
        is_scalar = not self.ranges and not nodes.is_matrix(self.left)
        return is_scalar and self.operator in (">", "!=")

    def substitute(self, values: dict[Any, Any]) -> Statement:
        left, right = (nodes.substitute(x, values) for x in self.sides)
        ranges = tuple(tuple(x.xreplace(values) for x in r) for r in self.ranges)
        return Statement(left, self.operator, right, ranges)


def build_equation(x: Any, ranges: tuple[IndexRange, ...] = ()) -> Statement:
    """The statement that a scalar or a matrix is zero."""
    zero = sp.ZeroMatrix(*x.shape) if nodes.is_matrix(x) else ZERO
    return Statement(x, "=", zero, ranges)


def build_squared_norm(matrix: Any) -> Any:
    return sp.Trace(sp.MatMul(sp.Transpose(matrix), matrix))


def join_statements(statements: Iterable[Statement]) -> Any:
    """All the sides in one SymPy tuple, to look for nodes in."""
    return sp.Tuple(*(side for statement in statements for side in statement.sides))


def read_statement(relation: Relation) -> Statement:
    """Convert a relation, and rename its bound indices so that none is captured."""
    left, right = (_evaluate_calculus(x.value) for x in (relation.left, relation.right))
    operator = relation.operator
    if operator in MIRRORED_OPERATORS:
        left, operator, right = right, MIRRORED_OPERATORS[operator], left
    if nodes.is_matrix(left) != nodes.is_matrix(right):
        zero = sp.ZeroMatrix(*(left if nodes.is_matrix(left) else right).shape)
        left, right = (zero if x is ZERO else x for x in (left, right))
    if nodes.shape(left) != nodes.shape(right):
        raise ValueError(f"The two sides of {relation.latex} have different shapes.")
    ranges = tuple(tuple(map(sp.sympify, r)) for r in relation.ranges)
    left, right = map(nodes.rename_bound_indices, (left, right))
    statement = Statement(left, operator, right, _sort_ranges(ranges)).substitute(
        {k: _copy_index(k, start) for k, start, _ in ranges}
    )
    if nodes.is_matrix(left) and operator == "!=":
        return Statement(build_squared_norm(statement.gap), ">", ZERO, statement.ranges)
    return statement


def _copy_index(index: Any, start: Any) -> Any:
    return sp.Dummy(index.name, integer=True, positive=start.is_positive or None)


def _sort_ranges(ranges: tuple[IndexRange, ...]) -> tuple[IndexRange, ...]:
    """Put each range after those whose indices are in its limits."""
    edges = [
        (outer, inner)
        for outer, r in enumerate(ranges)
        for inner, s in enumerate(ranges)
        if sp.Tuple(*s[1:]).has(r[0])
    ]
    order = sp.topological_sort((list(range(len(ranges))), edges))
    return tuple(ranges[position] for position in order)


def _evaluate_calculus(x: Any) -> Any:
    def evaluate(node: Any) -> Any:
        if node.has(nodes.Entry, nodes.Entrywise, nodes.Mean, nodes.Power):
            return node  # SymPy would treat these nodes as constants.
        if not isinstance(node, sp.Derivative):
            return node.doit()
        result = node.expr.diff(*node.variable_count)
        is_scalar = nodes.is_matrix(result) and result.shape == (1, 1)
        return sp.Trace(result) if is_scalar else result

    def is_calculus(node: Any) -> bool:
        is_series = isinstance(node, sp.Sum) and sp.Tuple(*node.limits).has(
            sp.oo, -sp.oo
        )
        return is_series or isinstance(node, sp.Derivative | sp.Integral | sp.Limit)

    return x.replace(is_calculus, evaluate)


def substitute_definitions(
    goal: Statement, hypotheses: list[Statement], integers_only: bool = False
) -> tuple[Statement, list[Statement]]:
    """Eliminate each symbol that a hypothesis defines, and keep its declared facts.

    >>> s, x = sp.Symbol("s", positive=True), sp.Symbol("x", real=True)
    >>> goal = Statement(s**2, "=", x**2)
    >>> goal, (fact,) = substitute_definitions(goal, [Statement(s, "=", -x)])
    >>> goal.gap, fact
    (0, Statement(left=-x, operator='>', right=0, ranges=()))
    """
    statements = [goal, *hypotheses]
    position = 1
    while position < len(statements):
        definition = _find_definition(statements[position])
        if definition is None or (integers_only and not definition[0].is_integer):
            position += 1
            continue
        symbol, value = definition
        statements[position : position + 1] = _list_declared_facts(symbol)
        statements = [x.substitute({symbol: value}) for x in statements]
    if join_statements(statements).has(sp.zoo, sp.nan):
        raise UndefinedError
    return statements[0], statements[1:]


def _find_definition(statement: Statement) -> tuple[Any, Any] | None:
    if statement.operator != "=" or statement.ranges:
        return None
    left, right = statement.sides
    for symbol, value in [(left, right), (right, left)]:
        if type(symbol) is sp.MatrixSymbol and value == sp.Transpose(symbol):
            return symbol, nodes.Symmetric(*symbol.args)
        if isinstance(symbol, sp.MatrixSymbol):
            is_definable = not isinstance(symbol, nodes.Diagonal)
        elif isinstance(symbol, sp.Symbol) and symbol.is_integer:
            is_definable = bool(value.is_integer) and value.is_polynomial() is True
        else:  # αᵀΣα = λ states a property of α, and defines nothing.
            is_definable = isinstance(symbol, sp.Symbol) and (
                symbol is left
                or nodes.is_random(symbol)
                or not value.has(sp.MatrixExpr, nodes.Mean)
            )
        keeps_constants = nodes.is_random(symbol) or not nodes.is_random(value)
        if is_definable and keeps_constants and not value.has(symbol):
            return symbol, value
    return None


def _list_declared_facts(symbol: Any) -> list[Statement]:
    if isinstance(symbol, nodes.Symmetric):
        return [Statement(sp.Transpose(symbol), "=", symbol)]
    if isinstance(symbol, nodes.Orthonormal):
        return list_orthonormality(symbol)
    if nodes.is_matrix(symbol):
        return []
    if symbol.is_positive or symbol.is_nonnegative:
        return [Statement(symbol, ">" if symbol.is_positive else ">=", ZERO)]
    return []


def list_orthonormality(W: Any) -> list[Statement]:
    orders = [(sp.Transpose(W), W), (W, sp.Transpose(W))][: 1 + (W.rows == W.cols)]
    return [Statement(sp.MatMul(*x), "=", sp.Identity(W.cols)) for x in orders]


def iterate_orderings(x: Any) -> Iterator[Statement]:
    """λₐ ≥ λᵦ for a ≤ b, for each descending diagonal matrix in x."""
    for matrix in sorted(x.atoms(nodes.DescendingDiagonal), key=str):
        a, b = sp.symbols("a b", cls=sp.Dummy, integer=True, positive=True)
        ranges = (a, sp.S.One, matrix.rows), (b, a, matrix.rows)
        yield Statement(
            nodes.Entry(matrix, a, a), ">=", nodes.Entry(matrix, b, b), ranges
        )


def fix_goal_indices(goal: Statement) -> tuple[Statement, list[Statement]]:
    """The goal at one arbitrary value of each index, and the bounds on those values."""
    goal = goal.substitute({k: FixedIndex.create(k.name) for k, _, _ in goal.ranges})
    bounds = [
        Statement(larger, ">=", smaller)
        for k, start, stop in goal.ranges
        for larger, smaller in [(k, start), (stop, k)]
    ]
    return goal._replace(ranges=()), bounds


def is_fixed(x: Any) -> bool:
    """Whether x is free of the indices of enclosing sums, matrices and ranges."""
    bound = {k for matrix in x.atoms(nodes.Entrywise) for k in matrix.args[1:3]}
    return all(not k.is_Dummy or type(k) is FixedIndex for k in x.free_symbols - bound)


def has_roots(x: Any) -> bool:
    """Whether x has a root or an absolute value of something other than a number."""
    powers = x.atoms(sp.Pow, nodes.Power)
    return x.has(sp.Abs) or any(
        not (y.exp.is_integer or y.base.is_number) for y in powers
    )


def list_divisors(x: Any) -> list[Any]:
    """The divisors in x that depend on no bound index, in a fixed order."""
    return sorted(filter(is_fixed, nodes.find_divisors(x)), key=sp.default_sort_key)


def list_subscripts(x: Any) -> list[Any]:
    """The fixed integers that are subscripts in x."""
    subscripts = {k for delta in x.atoms(nodes.Delta) for k in delta.args[:2]}
    for matrix, *position in (entry.args for entry in x.atoms(nodes.Entry)):
        subscripts |= {k for k, n in zip(position, matrix.shape, strict=True) if n != 1}
    return sorted(filter(is_fixed, subscripts), key=sp.default_sort_key)


def iterate_ground_instances(
    statement: Statement, subscripts: list[Any], facts: IndexFacts
) -> Iterator[Statement]:
    """A quantified statement at each choice of `subscripts` within its ranges."""
    if not statement.ranges:
        yield statement
        return
    (index, start, stop), *ranges = statement.ranges
    for value in subscripts:
        if facts.build_indicator(value - start, stop - value) == 1:
            inner = statement._replace(ranges=tuple(ranges)).substitute({index: value})
            yield from iterate_ground_instances(inner, subscripts, facts)


def build_index_facts(goal: Statement, hypotheses: list[Statement]) -> IndexFacts:
    """What the hypotheses state about integers, and what valid subscripts imply."""
    constraints, nonzero = [], set()
    for statement in filter(is_about_integers, hypotheses):
        d = statement.gap
        by_operator = {"=": [d, -d], ">=": [d], ">": [d - 1], "!=": []}
        constraints += by_operator[statement.operator]
        nonzero |= {d} if statement.operator == "!=" else set()
    conditionals: set[Any] = set()
    for statement in [goal, *hypotheses]:
        found = list_subscript_constraints(sp.Tuple(*statement.sides))
        for index_range in reversed(statement.ranges):
            found = quantify(found, *index_range)
        conditionals |= found
    everything = join_statements([goal, *hypotheses])
    dimensions = {n for x in everything.atoms(sp.MatrixExpr) for n in nodes.shape(x)}
    ranges = [r for total in everything.atoms(sp.Sum) for r in total.limits]
    ranges += [r for statement in hypotheses for r in statement.ranges]
    limits = {limit for _, start, stop in ranges for limit in (start - 1, stop)}
    facts = IndexFacts(frozenset(), *map(frozenset, (nonzero, dimensions, limits)))
    facts = facts.assume(*constraints).assume_conditionals(conditionals)
    for d in nonzero:  # Between integers, ≥ and ≠ give >.
        facts = facts.assume(*(e - 1 for e in (d, -d) if facts.implies(e)))
    if facts.is_contradictory():
        raise ContradictionError
    return facts


def is_about_integers(statement: Statement) -> bool:
    is_scalar = not statement.ranges and not nodes.is_matrix(statement.left)
    return is_scalar and all(map(is_integer_linear, statement.sides))
