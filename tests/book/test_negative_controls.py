"""The book's checks can fail: each refutes a false claim, and they catch a broken PCA.

The pages' code runs with no saved outputs to compare, so only the checks can object.
"Undecided" is not a refutation.
"""

import random
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest
import sympy as sp

import pcalib
from booktools import flips
from pcalib import checks
from pcalib.algebra import Formula, nodes
from pcalib.algebra.relation import normalize_relation, read_chain
from pcalib.algebra.verdict import decide

CHAPTERS = Path(__file__).parents[2] / "chapters"
KINDS = ("derivation", "equal", "at_most", "differs", "quoted")
REAL_CHECKS = {kind: getattr(checks, kind) for kind in KINDS}
FLIPS_PER_PAGE = 6
# Sampled flips that are true, as (display name, LaTeX). Each must be proved again.
TRUE_FLIPS = {
    # The linear term in d is zero at the minimiser, so -d gives the same loss as d.
    (
        "ridge-gap",
        "\\begin{aligned}\n"
        r"L(\hat b - d) &= L(\hat b) + \lVert Ed \rVert^2 + \kappa \lVert d \rVert^2"
        " \\\\\n"
        r"&\ge L(\hat b) + \kappa \lVert d \rVert^2 ."
        "\n\\end{aligned}",
    ),
    # Centring removes a constant of either sign.
    ("centred-logarithms", r"C(L - \mathbf{1}c^\top) = CL ."),
    # The flip only weakens the bound.
    ("contribution-bound", r"\frac{x_1^2}{\lambda_1} \le 1 + \frac1n ,"),
    # The ones vector times C is zero, whatever follows it.
    ("exporters-centred", r"\mathbf{1}^\top U = \mathbf{1}^\top C\, Y V D^{+1} = 0 ."),
    (
        "importers-centred",
        r"\mathbf{1}^\top V = \mathbf{1}^\top C\, Y^\top C U D^{+1} = 0 .",
    ),
    # A score has mean zero, so adding the mean is the same as subtracting it.
    ("variance", r"\frac1n \sum_{i=1}^n (f_{ik} + \bar f_k)^2 = \frac{\lambda_k}{n} ."),
    (
        "covariance",
        r"\frac1n \sum_{i=1}^n (f_{ij} + \bar f_j)(f_{ik} - \bar f_k) = 0 .",
    ),
    (
        "covariance",
        r"\frac1n \sum_{i=1}^n (f_{ij} - \bar f_j)(f_{ik} + \bar f_k) = 0 .",
    ),
    # The hypothesis tr(A'B) = 0 makes the cross term zero with either sign.
    ("pythagoras", r"\lVert A - B \rVert^2 = \lVert A \rVert^2 + \lVert B \rVert^2 ."),
}
PAGES = [
    path.stem
    for path in sorted(CHAPTERS.glob("*.ipynb"))
    if not path.stem.startswith(("workbook", "api"))
    and any(
        f"checks.{name}(" in path.read_text(encoding="utf-8")
        for name in (*KINDS, "Page")
    )
]


def run_page(page):
    return flips.run_notebook(CHAPTERS / f"{page}.ipynb")


def is_refuted(kind, *arguments, **options):
    try:
        REAL_CHECKS[kind](*arguments, **options)
    except checks.CheckFailed:
        return True
    except checks.Undecided:
        pass
    return False


def add_one(formula):
    value = formula.value
    if isinstance(value, sp.MatrixBase):
        return Formula.of(value + sp.ones(*value.shape))
    return formula + (sp.OneMatrix(*value.shape) if nodes.is_matrix(value) else 1)


def falsify_derivation(claim, *steps, given=(), **_):
    """Swap the sides of each inequality; change the right side of each equation."""
    for step in map(normalize_relation, read_chain(steps)[0]):
        mutants = (
            [replace(step, right=x) for x in (-step.right, add_one(step.right))]
            if step.operator == "="
            else [
                replace(step, left=step.right, right=step.left),
                replace(step, left=add_one(step.right)),
                replace(step, right=add_one(step.left)),
            ]
        )
        yield any(decide(mutant, given).holds is False for mutant in mutants)


def raise_closest_entry(left, right):
    """The right side, with one entry raised by half the size of the largest."""
    a, b = np.broadcast_arrays(*checks._convert_sides("", left, right))
    raised = b.copy()
    largest = max(np.abs(a).max(), np.abs(b).max()) if a.any() and b.any() else 1.0
    raised.flat[np.argmin(np.abs(a - b))] += largest / 2
    return raised


def falsify_equal(claim, left, right, **options):
    if checks._is_symbolic(left, right):
        yield from falsify_derivation(claim, left, right, **options)
    elif checks.is_text(right):
        misspelt = np.char.add(np.asarray(right).astype(str), "?")
        yield is_refuted("equal", claim, left, misspelt, **options)
    else:
        raised = raise_closest_entry(left, right)
        yield is_refuted("equal", claim, left, raised, **options)


def falsify_at_most(claim, left, right, **options):
    if checks._is_symbolic(left, right):
        yield from falsify_derivation(claim, left, "<=", right, **options)
    else:
        raised = raise_closest_entry(left, right)
        _, aligned = checks._convert_sides("", left, right)
        yield is_refuted("at_most", claim, raised, aligned, **options)


def falsify_differs(claim, left, right, *, by=1e-6, **options):
    """The negation of the page's claim, that its two sides are equal, is refuted."""
    yield is_refuted("equal", claim, left, right, tol=by, **options)
    if not checks._is_symbolic(left, right):  # The gap, shrunk to rounding, is none.
        a, b = checks._convert_sides("", left, right)
        gap = (b - a) / np.abs(b - a).max() * (np.abs(a).max() or 1) * by / 10
        yield is_refuted("differs", claim, a, a + gap, by=by, **options)


def falsify_quoted(value, *texts):
    """Change the last digit of each quoted number in turn."""
    for k, text in enumerate(texts):
        number = Decimal(text.replace("−", "-").replace(",", "").removesuffix("%"))
        wrong = str(number + Decimal(2).scaleb(number.as_tuple().exponent))
        wrong += "%" * text.endswith("%")
        yield is_refuted("quoted", value, *texts[:k], wrong, *texts[k + 1 :])


def get_expected_outcome(name, latex):
    """An ellipsis between opposite signs denotes no sum, so the parser rejects it."""
    if r"- \dots +" in latex or r"+ \dots -" in latex:
        return flips.UNREADABLE
    return flips.STILL_TRUE if (name, latex) in TRUE_FLIPS else flips.REFUTED


@pytest.mark.parametrize("page", PAGES)
def test_every_check_refutes_a_false_version_of_its_claim(page, monkeypatch):
    calls = []

    def create_control(kind):
        def record_call(*arguments, **options):
            with monkeypatch.context() as inner:  # One check may call another.
                for name, real in REAL_CHECKS.items():
                    inner.setattr(checks, name, real)
                results = list(globals()[f"falsify_{kind}"](*arguments, **options))
            calls.append((arguments, results))

        return record_call

    for kind in KINDS:
        monkeypatch.setattr(checks, kind, create_control(kind))
    page_checker = run_page(page).get("page")
    assert [arguments for arguments, results in calls if not all(results)] == []

    mutants = []
    if isinstance(page_checker, checks.Page):
        mutants = list(flips.list_flips(page_checker))
    sample = random.Random(page).sample(mutants, min(FLIPS_PER_PAGE, len(mutants)))
    outcomes = {x: flips.classify_flip(page_checker, *x) for x in sample}
    assert calls or outcomes or page_checker.provers
    assert outcomes == {x: get_expected_outcome(*x) for x in sample}


def break_function(name, **changes):
    real = getattr(pcalib, name)

    def function(*arguments, **options):
        changed = {key: change(options.get(key)) for key, change in changes.items()}
        return real(*arguments, **options | changed)

    return name, function


def swap_divisor(ddof):
    return 1 if ddof == 0 else 0


def fit_pca_to_centred_rows(Y, *arguments, real=pcalib.pca, **options):
    return real(pcalib.center(Y, by="rows"), *arguments, **options)


def center_rows(Y, by="columns", real=pcalib.center):
    return real(Y, by="rows" if by == "columns" else by)


@pytest.mark.parametrize(
    ("fault", "page"),
    [
        pytest.param(
            break_function("pca", ddof=swap_divisor),
            "06-uncorrelated-scores",
            id="pca divisor",
        ),
        pytest.param(
            break_function("cov", ddof=swap_divisor), "problem-2", id="cov divisor"
        ),
        pytest.param(
            break_function("pca", scale=lambda _: False), "05-geometry", id="no scaling"
        ),
        pytest.param(
            ("pca", fit_pca_to_centred_rows),
            "07-best-approximation",
            id="pca centres rows",
        ),
        pytest.param(("center", center_rows), "01-variance", id="center centres rows"),
    ],
)
def test_the_pages_catch_a_broken_library(fault, page, monkeypatch):
    monkeypatch.setattr(pcalib, *fault)
    with pytest.raises(checks.CheckFailed):
        run_page(page)
