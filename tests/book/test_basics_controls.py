"""Formulas of Chapters 0 and 1 are refuted when a hypothesis is left out."""

from pathlib import Path

import pytest

from pcalib import checks

CHAPTERS = Path(__file__).parents[2] / "chapters"
SPECTRUM = ["k: index", "x: vector p", "V: orthogonal p", "Lambda: diagonal p"]
EIGENVALUES = [r"\lambda_1, \lambda_2: scalar", r"t = \lambda_1 + \lambda_2"]
SAMPLE = ["i: index", "y: random n", r"\mu, \sigma: scalar", r"\mathbf{1}: ones n"]


@pytest.mark.parametrize(
    ("notebook", "formula", "declarations", "given", "hypothesis"),
    [
        pytest.param(
            "00-refresher",
            r"$x^\top A x \ge 0$",
            [*SPECTRUM, "A = V Lambda V'"],
            [],
            "lambda_k >= 0 for k <= p",
            id="nonnegative eigenvalues",
        ),
        pytest.param(
            "00-refresher",
            "larger-eigenvalue",
            [*EIGENVALUES, r"s = \lambda_1^2 + \lambda_2^2"],
            [],
            r"\lambda_1 >= \lambda_2",
            id="descending eigenvalues",
        ),
        pytest.param(
            "00-refresher",
            "pythagoras",
            ["A, B: matrix n x p"],
            [],
            "tr(A' B) = 0",
            id="orthogonal matrices",
        ),
        pytest.param(
            "01-variance",
            "expected-scatter",
            [*SAMPLE, r"\bar y = ones' y/n"],
            [r"Var(y) = \sigma^2 I"],
            r"E[y] = \mu ones",
            id="common mean",
        ),
    ],
)
def test_formula_is_refuted_without_its_hypothesis(
    notebook, formula, declarations, given, hypothesis
):
    page = checks.Page(CHAPTERS / f"{notebook}.ipynb")
    page.declare(*declarations)
    with pytest.raises(checks.CheckFailed, match="false"):
        page.prove(formula, given=given)
    page.prove(formula, given=[*given, hypothesis])
