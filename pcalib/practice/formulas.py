"""Compare and serialise symbolic answers. Imported on demand, since it loads SymPy."""

import re
from typing import Any

import numpy as np
import sympy as sp
from sympy.core.symbol import Str

from pcalib.algebra import Formula, nodes
from pcalib.algebra.relation import Relation, read_given, read_relation
from pcalib.algebra.scope import EXACT, classify_scope
from pcalib.algebra.verdict import decide
from pcalib.practice.matching import EquivalenceOptions, combine_verdicts

_DUMMY_INDEX = re.compile(r"(?<=dummy_index=)\d+")


def to_formula(value: Any) -> Formula:
    """Convert a number, a SymPy object, or a nested list of them."""

    def unwrap(item: Any) -> Any:
        if isinstance(item, list | tuple):
            return [unwrap(part) for part in item]
        return Formula.of(item).value

    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple):
        value = sp.ImmutableMatrix(unwrap(value))
    return Formula.of(value)


def is_constant(value: Any) -> bool:
    """Whether a formula has neither a free symbol nor a symbolic size."""
    return classify_scope([_wrap(value)]) == EXACT


def get_shape(value: Any) -> tuple[Any, Any]:
    return nodes.shape(_wrap(value).value)


def is_formula_match(
    attempt: Any, expected: Any, options: EquivalenceOptions
) -> bool | None:
    """Return True with a proof, False with a counterexample, and otherwise None."""
    actual, key = _wrap(attempt).value, _wrap(expected).value
    # A symbol that the student redeclared stands for the key's symbol of that name.
    known = {sp.latex(x): x for x in key.atoms(sp.Symbol) if not x.is_Dummy}
    declared = (x for x in actual.atoms(sp.Symbol) if not x.is_Dummy)
    actual = actual.xreplace({x: known.get(sp.latex(x), x) for x in declared})
    is_vector = isinstance(actual, sp.MatrixBase) and 1 in actual.shape
    if is_vector and nodes.shape(actual)[::-1] == nodes.shape(key):
        actual = actual.T
    if nodes.shape(actual) != nodes.shape(key):
        return False
    if options.up_to is not None and isinstance(key, sp.MatrixBase) and key.cols > 1:
        return combine_verdicts(
            [
                is_formula_match(actual[:, j], key[:, j], options)
                for j in range(key.cols)
            ]
        )
    (actual, key), given = _expand_definitions([actual, key], options.given)
    x, y = _wrap(actual), _wrap(key)

    def is_equal(left: Any, right: Any) -> bool | None:
        return decide(read_relation((left, right)), given, with_difference=False).holds

    if options.up_to == "scale":
        is_zero = is_equal(x, 0)
        is_parallel = is_equal(x @ y.T, y @ x.T)
        return False if is_zero else is_parallel if is_zero is False else None
    sides = (x @ x.T, y @ y.T) if options.up_to == "sign" else (x, y)
    return is_equal(*sides)


def _wrap(value: Any) -> Formula:
    """Like `to_formula`, but skips printing LaTeX, which is slow."""
    if isinstance(value, sp.Expr) and not value.has(sp.Float):
        return Formula(value, "x")
    return to_formula(value)


def _expand_definitions(values: list[Any], given: Any) -> tuple[list[Any], list[Any]]:
    """Substitute each hypothesis ``symbol = formula``; return the other hypotheses too.

    Substitution reaches inside roots and inverses, where rewriting does not.
    """
    pending, others = read_given(given), []
    while pending:
        relation = pending.pop(0)
        symbol, formula = relation.left.value, relation.right.value
        is_symbol = isinstance(symbol, sp.Symbol | sp.MatrixSymbol)
        if relation.operator != "=" or not is_symbol or formula.has(symbol):
            others.append(relation)
            continue
        values = [value.xreplace({symbol: formula}) for value in values]
        sides = (x for other in pending + others for x in (other.left, other.right))
        if any(side.value.has(symbol) for side in sides):
            others.append(relation)
    return values, others


def serialize_formula(value: Any) -> str:
    """Return the `srepr` of `value`, with dummies renumbered so that runs agree."""
    text = sp.srepr(to_formula(value).value, order="none")
    indices = sorted(set(_DUMMY_INDEX.findall(text)), key=int)
    return _DUMMY_INDEX.sub(lambda match: str(indices.index(match[0])), text)


def deserialize_formula(text: str) -> Any:
    """Invert `serialize_formula`. `text` is evaluated, so it must be generated data."""
    return eval(text, {**vars(sp), "Str": Str, **vars(nodes)})


def serialize_hypotheses(given: Any) -> list[list[Any]]:
    """Return [left, operator, right, ranges] for each hypothesis in `given`."""
    return [
        [
            serialize_formula(relation.left),
            relation.operator,
            serialize_formula(relation.right),
            [list(map(serialize_formula, limits)) for limits in relation.ranges],
        ]
        for relation in read_given(given)
    ]


def deserialize_hypotheses(records: list[list[Any]]) -> list[Relation]:
    return [
        Relation(
            Formula.of(deserialize_formula(left)),
            operator,
            Formula.of(deserialize_formula(right)),
            tuple(tuple(map(deserialize_formula, limits)) for limits in ranges),
        )
        for left, operator, right, ranges in records
    ]
