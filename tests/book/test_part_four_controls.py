"""Displays of Chapters 11 and 12 are refuted when a hypothesis is left out."""

from pathlib import Path

import pytest

from pcalib import checks

CHAPTERS = Path(__file__).parents[2] / "chapters"
COMPLETION = ["y, a, b: vector m", "P: symmetric m"]
IS_NEARER = "norm(z - b)^2 <= norm(z - a)^2"
RATIO_BOUNDS = r"1 - a <= \ell_k/\lambda_k <= 1 + a"
# Display: page, declarations, definitions, and the other hypotheses.
CONTEXTS = {
    "interval": (
        "11-exam",
        ["k: index", "a: scalar positive", r"\ell: vector p"]
        + [r"\Lambda: diagonal p positive"],
        [],
        [RATIO_BOUNDS],
    ),
    "contrast": (
        "11-exam",
        [r"\rho: scalar", r"\mathbf{1}: ones p", "u: vector p"],
        ["equicorrelation"],
        [],
    ),
    "descent": ("12-relatives", COMPLETION, ["filled"], ["PP = P"]),
}


@pytest.mark.parametrize(
    ("display", "hypothesis"),
    [("interval", "a < 1"), ("contrast", "ones' u = 0"), ("descent", IS_NEARER)],
)
def test_display_is_refuted_without_its_hypothesis(display, hypothesis):
    name, declarations, definitions, given = CONTEXTS[display]
    page = checks.Page(CHAPTERS / f"{name}.ipynb")
    page.declare(*declarations)
    for definition in definitions:
        page.define(definition)
    with pytest.raises(checks.CheckFailed, match="false"):
        page.prove(display, given=given)
    page.prove(display, given=[*given, hypothesis])
