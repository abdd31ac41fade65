"""Checks that raise when a claim is false, and otherwise show what they established.

Each states its scope, which follows from its arguments and is never declared:

- **all sizes**: symbols, with no size fixed;
- **symbolic at a fixed size**: symbols, but a set number of them;
- **exact instance**: particular fractions and surds, with no rounding;
- **numerical**: particular floating-point numbers, to a tolerance.

`claim` is a sentence in Markdown. For the book's ledger, `of` is the label of the
result that the check supports, and `clause` the part of it that the check concludes.
"""

from fractions import Fraction
from typing import Any

import numpy as np
import sympy as sp

from pcalib.algebra.formula import Formula
from pcalib.algebra.provisos import format_provisos
from pcalib.algebra.relation import OPERATORS, Given, read_chain, read_given
from pcalib.algebra.scope import EXACT, NUMERICAL, classify_chain_scope, classify_scope
from pcalib.algebra.verdict import compare, decide
from pcalib.display import format_chain, report
from pcalib.pagecheck.errors import CheckFailed, Undecided
from pcalib.pagecheck.page import Page
from pcalib.pagecheck.rounding import check_rounding

__all__ = [
    "CheckFailed",
    "Page",
    "Undecided",
    "at_most",
    "derivation",
    "differs",
    "equal",
    "quoted",
]

ENTRY_RTOL = 1e-9  # The default tolerance, relative to the entry itself.
ROUNDING_RTOL = 1e-12  # Added to it, relative to the largest entry.


def derivation(
    claim: str,
    *steps: Any,
    of: str | None = None,
    clause: str | None = None,
    given: Given = (),
) -> None:
    """Prove that each step equals the one before, and typeset the chain.

    A step is a formula or SymPy expression, or a pair of one and the reason for it.
    Put "<=", ">=", "<" or ">" between two steps for an inequality. `given` lists
    hypotheses, as (left, right) pairs or as triples such as ``(a, "<=", b)``.
    The first false step raises `CheckFailed`, with the difference and a
    counterexample. A step that cannot be settled raises `Undecided`.
    """
    relations, reasons = read_chain(steps)
    given = read_given(given)
    provisos: list[str] = []
    for number, relation in enumerate(relations, start=1):
        verdict = decide(relation, given)
        details = (
            f"${relation.latex}$\n{verdict.difference}\n{verdict.evidence}".strip()
        )
        if verdict.holds is None:
            raise Undecided(f"{claim}\nCould not decide step {number}: {details}")
        if not verdict.holds:
            raise CheckFailed(f"{claim}\nStep {number} is false: {details}")
        provisos += verdict.provisos
    if provisos:
        claim += f" (Provided {format_provisos(provisos)}.)"
    formulas = [relations[0].left, *(relation.right for relation in relations)]
    details = format_chain(
        [formula.latex for formula in formulas],
        reasons,
        [OPERATORS[relation.operator] for relation in relations],
    )
    scope = classify_chain_scope(steps, given)
    report(_append_given(claim, given), scope, of=of, clause=clause, details=details)


def equal(
    claim: str,
    left: Any,
    right: Any,
    *,
    of: str | None = None,
    clause: str | None = None,
    given: Given = (),
    tol: float | None = None,
) -> None:
    """Check that two numbers, arrays, lists of names or formulas are equal.

    By default an entry may be off by 1e-9 of its own size plus 1e-12 of the largest
    entry, which leaves room for rounding. With `tol`, it may be off by `tol` times the
    largest entry. If one side is all zero, the tolerance is absolute. Two labelled
    Series or DataFrames are compared label by label.
    """
    if _is_symbolic(left, right):
        return derivation(claim, left, right, of=of, clause=clause, given=given)
    if is_text(left) or is_text(right):
        a, b = (np.asarray(side).tolist() for side in _align_labels(claim, left, right))
        if a != b:
            raise CheckFailed(f"{claim}\n{left} is not {right}.")
    else:
        a, b = _convert_sides(claim, left, right)
        if np.any((gaps := np.abs(a - b)) > _compute_tolerance(a, b, tol)):
            raise CheckFailed(
                f"{claim}\nThe sides differ by up to {gaps.max():.3g}:\n{a}\n{b}"
            )
    report(claim, NUMERICAL, of=of, clause=clause)


def at_most(
    claim: str,
    left: Any,
    right: Any,
    *,
    of: str | None = None,
    clause: str | None = None,
    given: Given = (),
    tol: float | None = None,
) -> None:
    """Check that `left` ≤ `right`, entry by entry, with `tol` as in `equal`.

    Formulas are proved under the hypotheses `given`, or refuted, as in `derivation`.
    """
    if _is_symbolic(left, right):
        return derivation(claim, left, "<=", right, of=of, clause=clause, given=given)
    a, b = _convert_sides(claim, left, right)
    if np.any(a - b > _compute_tolerance(a, b, tol)):
        raise CheckFailed(
            f"{claim}\nThe left side is larger by up to {(a - b).max():.3g}."
        )
    report(claim, NUMERICAL, of=of, clause=clause)


def differs(
    claim: str,
    left: Any,
    right: Any,
    *,
    of: str | None = None,
    clause: str | None = None,
    given: Given = (),
    by: float = 1e-6,
) -> None:
    """Check a counterexample: the sides are not equal.

    Numbers must differ somewhere by more than `by` times the largest entry, so that
    rounding cannot pass for a difference. Formulas must differ at some exact values
    that satisfy the hypotheses `given`.
    """
    if not _is_symbolic(left, right):
        a, b = _convert_sides(claim, left, right)
        if (gap := np.abs(a - b).max()) <= _compute_tolerance(a, b, by):
            raise CheckFailed(f"{claim}\nThe sides differ by only {gap:.3g}.")
        return report(claim, NUMERICAL, of=of, clause=clause)
    given = read_given(given)
    verdict = compare(left, right, given)
    if verdict.equal is None:
        raise Undecided(
            f"{claim}\nCould not decide. {verdict.difference} {verdict.evidence}"
        )
    if verdict.equal:
        raise CheckFailed(f"{claim}\nThe sides are equal.")
    if not verdict.is_defined:
        raise CheckFailed(f"{claim}\n{verdict.evidence}")
    sides = [Formula.of(side).latex for side in (left, right)]
    details = format_chain(sides, ["", ""], [OPERATORS["!="]])
    if classify_scope([left, right]) != EXACT:
        details += f"\n\n{verdict.evidence}"
    report(_append_given(claim, given), EXACT, of=of, clause=clause, details=details)


def quoted(value: Any, *texts: str) -> None:
    """Check, silently, that numbers round to what the prose says, such as "64%"."""
    check_rounding(_convert_to_floats(value).ravel(), texts)


def is_text(side: Any) -> bool:
    """Whether a value is a name, or a list or array that holds one."""
    return any(isinstance(x, str) for x in np.asarray(side, dtype=object).flat)


def _append_given(claim: str, given: Given) -> str:
    listed = ", ".join(f"${relation.latex}$" for relation in given)
    return f"{claim} (Given {listed}.)" if listed else claim


def _is_symbolic(*sides: Any) -> bool:
    """Whether the sides can be compared exactly: no floats, unless beside symbols."""
    exact = Formula | sp.Basic | sp.MatrixBase | Fraction
    if not any(isinstance(side, exact) for side in sides):
        return False
    if not all(isinstance(side, exact | int | float) for side in sides):
        return False
    has_floats = any(
        isinstance(side, float)
        or (isinstance(side, sp.Basic | sp.MatrixBase) and side.has(sp.Float))
        for side in sides
    )
    return not has_floats or classify_scope(sides) != EXACT


def _convert_to_floats(side: Any) -> np.ndarray:
    return np.array(
        side.value.doit() if isinstance(side, Formula) else side, dtype=float
    )


def _convert_sides(claim: str, left: Any, right: Any) -> tuple[np.ndarray, np.ndarray]:
    """Return both sides as finite arrays whose entries correspond."""
    a, b = map(_convert_to_floats, _align_labels(claim, left, right))
    if a.ndim and b.ndim and a.squeeze().shape != b.squeeze().shape:
        raise CheckFailed(f"{claim}\nThe shapes differ: {a.shape} and {b.shape}.")
    if not (a.size and b.size and np.isfinite(a).all() and np.isfinite(b).all()):
        raise CheckFailed(f"{claim}\nA side is empty, missing or infinite.")
    return a.squeeze(), b.squeeze()


def _align_labels(claim: str, left: Any, right: Any) -> tuple[Any, Any]:
    """Put a pandas object `right` in the order of `left`, without importing pandas.

    An axis that is numbered 0, 1, 2, ... has no labels to disagree with.
    """
    if not (hasattr(left, "axes") and hasattr(right, "axes")):
        return left, right
    if left.ndim != right.ndim:
        left, right = (x.squeeze() if x.size > 1 else x for x in (left, right))
    for axis, (expected, actual) in enumerate(zip(left.axes, right.axes, strict=False)):
        if expected.equals(actual):
            continue
        if expected.is_unique and actual.is_unique and set(expected) == set(actual):
            right = right.reindex(expected, axis=axis)
        elif all(list(x) != list(range(len(x))) for x in (expected, actual)):
            raise CheckFailed(
                f"{claim}\nThe labels differ: {list(expected)} and {list(actual)}."
            )
    return left, right


def _compute_tolerance(a: np.ndarray, b: np.ndarray, tol: float | None) -> Any:
    """Return the gap allowed in each entry; see `equal`."""
    if not (a.any() and b.any()):
        return ENTRY_RTOL if tol is None else tol
    magnitudes = np.maximum(np.abs(a), np.abs(b))
    if tol is None:
        return ENTRY_RTOL * magnitudes + ROUNDING_RTOL * magnitudes.max()
    return tol * magnitudes.max()
