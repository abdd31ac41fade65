"""Displays of Chapter 7 and Problem 1 are refuted when a hypothesis is left out."""

from pathlib import Path

import pytest

from pcalib import algebra as al
from pcalib import checks
from pcalib.algebra.verdict import decide

CHAPTERS = Path(__file__).parents[2] / "chapters"
CHAPTER, PROBLEM = "07-best-approximation", "problem-1"
SPECTRUM = r"""
j, k: index
V: orthogonal p
\Lambda: diagonal p descending
S = V \Lambda V'
"""
LINE = SPECTRUM + "w: unit p\nx = V'w"
SUBSPACE = SPECTRUM + "W: orthonormal p x q\nX = V'W\nh_j = sum_k x_{jk}^2"
SVD = """
j, k: index
q: size
U: orthonormal n x r
V: orthonormal p x r
D: diagonal r descending positive
M = UDV'
X: orthonormal r x (r - q)
Z = VX
z_k = Z[:, k]
"""
SLOPES = r"""
\Lambda: diagonal 2 nonnegative
g: vector 2
S = \lambda_2 I + gg'
"""
TRIANGULAR = "x_{jk} = 0 for k = 1..r-q, j = q+k+1..r"


def create_page(name, declarations):
    page = checks.Page(CHAPTERS / f"{name}.ipynb")
    page.declare(declarations)
    return page


@pytest.mark.parametrize(
    ("name", "declarations", "flag", "display", "given"),
    [
        pytest.param(CHAPTER, LINE, "descending", "rotate", [], id="theorem 4"),
        pytest.param(
            PROBLEM, SUBSPACE, "descending", "trace-bound", [], id="theorem 6"
        ),
        pytest.param(
            CHAPTER, SVD, "descending", "image-length", [TRIANGULAR], id="theorem 7.2"
        ),
        pytest.param(
            CHAPTER, SLOPES, "nonnegative", "slopes", ["s_{12} > 0"], id="slopes"
        ),
    ],
)
def test_bound_is_refuted_without_the_flag(name, declarations, flag, display, given):
    page = create_page(name, declarations.replace(flag, ""))
    with pytest.raises(checks.CheckFailed, match="is false"):
        page.prove(display, given=given)


def test_slope_order_is_refuted_without_a_positive_covariance():
    with pytest.raises(checks.CheckFailed, match="is false"):
        create_page(CHAPTER, SLOPES).prove("slopes")


def test_theorem_6_uniqueness_is_refuted_at_a_tie():
    page = create_page(PROBLEM, SUBSPACE)
    page.define("difference")
    tie = ["q = 1", "p = 2", r"\lambda_1 = \lambda_2"]
    with pytest.raises(checks.CheckFailed, match="is false"):
        page.prove(
            "$h_j = 0$", given=[r"\Delta = 0"], for_all="j = q+1..p", example=tie
        )


def test_eckart_young_uniqueness_is_refuted_at_a_tie():
    page = create_page(CHAPTER, SVD)
    page.define("difference")
    with pytest.raises(checks.CheckFailed, match="is false"):
        page.prove(
            "$x_{jk} = 0$",
            given=[r"\Delta = 0"],
            for_all="j = 1..q, k = 1..r-q",
            example=["q = 1", "r = 2", "d_1 = d_2"],
        )


def test_example_guides_the_instances_and_is_not_a_hypothesis():
    context = al.Context()
    context.declare("A, B: matrix n x p")
    (claim,) = example = context.parse_hypotheses("A = B")
    given = context.parse_hypotheses("norm(A - B)^2 = 0")
    assert decide(claim, given, example=example).holds
    assert decide(claim, [], example=example).holds is None


def test_example_with_mismatched_shapes_is_rejected():
    context = al.Context()
    context.declare("A: matrix n x p")
    (claim,) = context.parse_hypotheses("A = A")
    with pytest.raises(ValueError, match="different shapes"):
        decide(claim, example=[(claim.left, claim.left.T)])


@pytest.mark.parametrize(
    ("display", "indices"),
    [
        ("staircase", "k = 1..r-q, j = q+k+1..r"),
        ("annihilated", "k = 1..r-q, l = 1..q"),
    ],
)
def test_eckart_young_vectors_are_refuted_without_gram_schmidt(display, indices):
    page = create_page(CHAPTER, SVD)
    page.declare("W: matrix p x q", "Gamma = V'W", "t: basis r", "l: index")
    page.define("constraints")
    with pytest.raises(checks.CheckFailed, match="is false"):
        page.prove(display, for_all=indices)
