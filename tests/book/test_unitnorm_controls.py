"""Chapters 4 and 5: a proof fails when its hypothesis or its subscript is changed.

Each test edits a copy of the notebook, and runs the page's own checker calls on it.
nbval runs the same calls on the unedited page.
"""

import ast
from pathlib import Path

import nbformat
import pytest

from pcalib import checks

CHAPTERS = Path(__file__).parents[2] / "chapters"
SETUP_CALLS = ("page.declare", "page.define", "page.suppose")
PROOF_CALLS = ("page.prove", "page.lemma")

BOUNDS = ["upper-gap", "lower-gap", "bounds"]
UNIQUENESS = ["tail-gap", "tail", r"$b_j = 0 \text{ for } j > 1$"]
LATER_BOUND = [r"$b_j = 0 \text{ for } j < k$", "later-gap", "later-bound"]
UNBOUNDED = [r"$\operatorname{Var}(X_j) > 0$", "exceeds"]
NEAREST = ["pythagoras", r"$\lVert a - sv \rVert^2 > \lVert a - b \rVert^2$"]
EQUAL_SQUARES = ["$r(y^2 - x^2) = 0$", "$x^2 = y^2$"]


def run_proofs(notebook, path, proof_names):
    """Run the declarations and the named proofs, in the order of the page."""
    nbformat.write(notebook, path)
    variables = {"page": checks.Page(path)}
    remaining = set(proof_names)
    cells = [x for x in notebook.cells if "check" in x.metadata.get("tags", [])]
    for statement in (x for cell in cells for x in ast.parse(cell.source).body):
        source = ast.unparse(statement)
        if source.startswith(PROOF_CALLS):
            name = statement.value.args[0].value
            if name not in remaining:
                continue
            remaining.remove(name)
        elif not source.startswith((*SETUP_CALLS, "is_attained")):
            continue
        exec(source, variables)
        if not remaining:
            return
    pytest.fail(f"The page has no proof of {remaining}.")


@pytest.mark.parametrize(
    ("page", "proof_names", "original", "replacement"),
    [
        ("04-unit-norm", UNBOUNDED, r'r"Cov(X_i, X_j) \ne 0"', ""),
        ("04-unit-norm", UNBOUNDED, "M: scalar positive", "M: scalar"),
        ("04-unit-norm", BOUNDS, r"\alpha \le \lambda_1", r"\alpha \le \lambda_2"),
        ("04-unit-norm", BOUNDS, r"\lambda_p \le", r"\lambda_1 \le"),
        ("04-unit-norm", BOUNDS, "p descending", "p"),
        ("04-unit-norm", BOUNDS, r"\alpha: unit p", r"\alpha: vector p"),
        ("04-unit-norm", UNIQUENESS, r', r"\lambda_1 > \lambda_2"', ""),
        ("04-unit-norm", LATER_BOUND, r"\alpha \le \lambda_k", r"\alpha \le \lambda_p"),
        ("04-unit-norm", LATER_BOUND, "p descending", "p"),
        ("04-unit-norm", LATER_BOUND, 'given=["orthogonality"]', "given=[]"),
        ("05-geometry", NEAREST, r'r"s \ne t", ', ""),
        ("05-geometry", EQUAL_SQUARES, r', r"r \ne 0"', ""),
    ],
)
def test_proof_is_refuted_after_edit(
    page, proof_names, original, replacement, tmp_path
):
    notebook = nbformat.read(CHAPTERS / f"{page}.ipynb", as_version=4)
    assert any(original in cell.source for cell in notebook.cells)
    for cell in notebook.cells:
        cell.source = cell.source.replace(original, replacement)
    with pytest.raises(checks.CheckFailed, match="is false"):
        run_proofs(notebook, tmp_path / "edited.ipynb", proof_names)
