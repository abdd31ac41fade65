"""Chapter 10's bounds fail without their order hypotheses."""

from pathlib import Path

import pytest

from pcalib import checks

NOTEBOOK = Path(__file__).parents[2] / "chapters" / "10-when-pca-misleads.ipynb"


def create_page(*declarations):
    page = checks.Page(NOTEBOOK)
    page.declare("n, p: size", "i, j, k: index", *declarations)
    return page


def prove_diagonal_bounds(flags):
    page = create_page(
        "D: diagonal p positive",
        "W: orthogonal p",
        f"M: diagonal p {flags}",
        "S = D^{-1} W M W' D^{-1}",
    )
    page.prove("diagonal-lower")
    page.prove("diagonal-upper")


def prove_scatter_bounds(flags):
    page = create_page(
        "V: orthogonal p",
        f"Lambda: diagonal p {flags}",
        "S = V Lambda V'",
        "u, w: unit p",
        "r: scalar positive",
        "d = r u",
        "c = n/(n+1)",
        "T = S + c d d'",
    )
    page.lemma("lower", "u' S u >= 0")
    page.prove("scatter-along-u", given=["lower"])
    page.lemma("upper", "w' S w <= lambda_1")
    page.prove("scatter-along-w", given=["upper"])


@pytest.mark.parametrize("prove_bounds", [prove_diagonal_bounds, prove_scatter_bounds])
def test_the_bounds_need_descending_nonnegative_eigenvalues(prove_bounds):
    prove_bounds("descending nonnegative")
    for flags in ("descending", "nonnegative"):
        with pytest.raises(checks.CheckFailed, match="is false"):
            prove_bounds(flags)
