"""An equation or inequality between two formulas: a claim or a hypothesis."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import sympy as sp

from pcalib.algebra import nodes
from pcalib.algebra.formula import Formula

OPERATORS = {"=": "=", "<=": r"\le", ">=": r"\ge", "<": "<", ">": ">", "!=": r"\ne"}

type Given = Iterable[Any]
type IndexRange = tuple[Any, Any, Any]


@dataclass(frozen=True)
class Relation:
    """``left operator right``, for every value of each index in `ranges`.

    `operator` is a key of `OPERATORS`. Each range is (index, start, stop), with both
    ends included. An index with no range is one fixed, unknown integer.
    """

    left: Formula
    operator: str
    right: Formula
    ranges: tuple[IndexRange, ...] = ()

    @property
    def latex(self) -> str:
        quantifiers = "".join(
            rf"\quad ({sp.latex(start)} \le {sp.latex(index)} \le {sp.latex(stop)})"
            for index, start, stop in self.ranges
        )
        operator = OPERATORS[self.operator]
        return f"{self.left.latex} {operator} {self.right.latex}{quantifiers}"


def read_chain(items: Iterable[Any]) -> tuple[list[Relation], list[str]]:
    """Return the steps of a derivation as relations, and the reason for each formula.

    An item is a formula, a pair of a formula and its reason, or an operator such as
    "<=" between two of those. Neighbours with no operator between them are equal.

    >>> [step.operator for step in read_chain([1, 1, "<", (2, "by counting")])[0]]
    ['=', '<']
    """
    formulas: list[Formula] = []
    reasons, operators = [], {}
    for item in items:
        if isinstance(item, str) and item in OPERATORS:
            if not formulas or len(formulas) in operators:
                raise ValueError(f"{item!r} must stand between two expressions.")
            operators[len(formulas)] = item
        else:
            formula, reason = item if isinstance(item, tuple) else (item, "")
            formulas.append(Formula.of(formula))
            reasons.append(reason)
    if len(formulas) < 2 or len(formulas) in operators:
        raise ValueError(
            "A derivation needs at least two expressions, one at each end."
        )
    steps = [
        Relation(left, operators.get(number, "="), right)
        for number, (left, right) in enumerate(pairwise(formulas), start=1)
    ]
    return steps, reasons


def normalize_relation(relation: Relation) -> Relation:
    """Carry out a SymPy derivative, and read a plain 0 as a zero matrix."""
    sides = [
        Formula.of(x.value.expr.diff(*x.value.variable_count))
        if isinstance(x.value, sp.Derivative)
        else x
        for x in (relation.left, relation.right)
    ]
    for side, other in ((0, 1), (1, 0)):
        zero, matrix = sides[side].value, sides[other].value
        if nodes.is_matrix(matrix) and not nodes.is_matrix(zero) and zero == 0:
            is_explicit = isinstance(matrix, sp.MatrixBase)
            create = sp.ImmutableMatrix.zeros if is_explicit else sp.ZeroMatrix
            sides[side] = Formula(create(*matrix.shape), "0")
    return replace(relation, left=sides[0], right=sides[1])


def read_given(given: Given) -> list[Relation]:
    """Convert each hypothesis with `read_relation`."""
    return [read_relation(item) for item in given]


def read_relation(item: Any) -> Relation:
    """Convert a pair, a (left, operator, right) triple or a SymPy relation.

    >>> read_relation((1, "<=", 2)).latex
    '1 \\\\le 2'
    """
    match item:
        case Relation():
            return item
        case sp.Rel():
            return read_relation((item.lhs, item.rel_op.replace("==", "="), item.rhs))
        case (left, right):
            return Relation(Formula.of(left), "=", Formula.of(right))
        case (left, str(operator), right) if operator in OPERATORS:
            return Relation(Formula.of(left), operator, Formula.of(right))
    raise ValueError(
        "given must be a list of pairs, such as [(A @ u, t * u)], or of triples, such "
        'as [(a, "<=", b)].'
    )
