"""Results of Chapters 6 and 8 are refuted when a hypothesis is left out."""

from pathlib import Path

import pytest

from pcalib import checks

CHAPTERS = Path(__file__).parents[2] / "chapters"
SCORES_ARE_CENTRED, SCORES_ARE_ORTHOGONAL = "ones' F = 0", "F' F = Lambda"
ERRORS_ARE_UNCORRELATED = "Var(varepsilon) = sigma^2 I"


def load_page(name, *declarations):
    page = checks.Page(CHAPTERS / f"{name}.ipynb")
    page.declare("i, j, k: index", r"\mathbf{1}: ones n", *declarations)
    return page


def assert_hypothesis_is_needed(page, display, hypothesis, given):
    others = [text for text in given if text != hypothesis]
    with pytest.raises(checks.CheckFailed, match="false"):
        page.prove(display, given=others)
    page.prove(display, given=given)


@pytest.mark.parametrize("hypothesis", ["j != k", "E' E = V Lambda V'"])
def test_zero_covariance_needs_two_different_eigenvectors(hypothesis):
    page = load_page(
        "06-uncorrelated-scores",
        "Y: matrix n x p",
        "C: centering n",
        "V: orthogonal p",
        "Lambda: diagonal p",
        "E = C Y",
        "F = E V",
        r"\bar f = F' ones / n",
    )
    given = ["j != k", "E' E = V Lambda V'"]
    assert_hypothesis_is_needed(page, "covariance", hypothesis, given)


def load_least_squares(eigenvalue_sign):
    return load_page(
        "08-regression",
        "F: matrix n x q",
        f"Lambda: diagonal q {eigenvalue_sign}",
        "y: vector n",
        "g: vector q",
        "m: scalar",
        r"\bar y = ones' y / n",
    )


@pytest.mark.parametrize("hypothesis", [SCORES_ARE_CENTRED, SCORES_ARE_ORTHOGONAL])
def test_loss_decomposition_needs_both_facts_about_scores(hypothesis):
    page = load_least_squares("positive")
    page.declare(r"\hat\gamma = inv(Lambda) F' y")
    page.declare(r"r = y - \bar y ones - F \hat\gamma")
    page.define("loss")
    given = [SCORES_ARE_CENTRED, SCORES_ARE_ORTHOGONAL]
    assert_hypothesis_is_needed(page, "split", hypothesis, given)


def test_unique_minimum_needs_positive_eigenvalues():
    page = load_least_squares("nonnegative")
    page.declare(r"\hat\gamma: vector q")
    page.define("loss")
    given = [
        SCORES_ARE_CENTRED,
        SCORES_ARE_ORTHOGONAL,
        r"Lambda \hat\gamma = F' y",
        r"L(m, g) = L(\bar y, \hat\gamma)",
    ]
    example = [r"m = \bar y", "F = 0", "Lambda = 0"]
    with pytest.raises(checks.CheckFailed, match="false"):
        page.prove(r"$g = \hat\gamma$", given=given, example=example)


@pytest.mark.parametrize("hypothesis", [ERRORS_ARE_UNCORRELATED, "j != k"])
def test_uncorrelated_estimates_need_uncorrelated_errors(hypothesis):
    page = load_page(
        "08-regression",
        "F: matrix n x p",
        "Lambda: diagonal p positive",
        "sigma: scalar positive",
        "varepsilon: random n",
        "gamma: vector p",
        r"\hat\gamma_k = f_k' (F gamma + varepsilon) / lambda_k",
    )
    display = r"$\operatorname{Cov}(\hat\gamma_j, \hat\gamma_k) = 0$"
    given = [SCORES_ARE_ORTHOGONAL, ERRORS_ARE_UNCORRELATED, "j != k"]
    assert_hypothesis_is_needed(page, display, hypothesis, given)
