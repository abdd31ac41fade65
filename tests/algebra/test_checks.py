"""Each kind of check passes a true claim, says its scope, and rejects a false one."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import sympy as sp

from pcalib import algebra as al
from pcalib import checks
from pcalib.display import format_chain

n = al.sizes("n")
C, x = al.centering(n), sp.Symbol("x", real=True)


@pytest.mark.parametrize(
    ("check", "true", "false", "opening"),
    [
        (checks.derivation, (C @ C, C), (C @ C, -C), "for all sizes"),
        (checks.equal, (C @ al.ones(n), 0), (C, 0), "for all sizes"),
        (checks.equal, (x * (x + 1), x**2 + x), (x, x + 1), "symbolically"),
        (checks.equal, (sp.sqrt(8), 2 * sp.sqrt(2)), (sp.sqrt(8), sp.S(3)), "exactly"),
        (checks.equal, (0.1 + 0.2, 0.3), (0.3, 0.3000001), "numerically"),
        (checks.equal, (sp.sqrt(2), 2**0.5), (sp.sqrt(2), 1.41), "numerically"),
        (checks.equal, (1e-16, 0), (1e-12, 2e-12), "numerically"),
        (checks.equal, (np.ones(3), 1), (np.ones(3), np.ones((3, 3))), "numerically"),
        (checks.equal, ([1.0], [1.0]), (np.nan, np.nan), "numerically"),
        (checks.equal, ([1.0], [1.0]), ([], []), "numerically"),
        (checks.equal, (["a"], ("a",)), (["a"], ["b"]), "numerically"),
        (checks.at_most, ([1, 2], 2), ([1, 2.001], 2), "numerically"),
        (checks.at_most, (2 * x, x**2 + 1), (x**2 + 1, 0), "symbolically"),
        (checks.differs, (1.0, 1.1), (0.3, 0.1 + 0.2), "numerically"),
        (checks.differs, (C, al.identity(n)), (C, C.T), "exactly"),
    ],
)
def test_true_passes_and_false_raises(check, true, false, opening, capsys):
    check("A claim.", *true)
    assert capsys.readouterr().out.startswith(f"Checked {opening}")
    with pytest.raises(checks.CheckFailed, match="A claim"):
        check("A claim.", *false)
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize("check", [checks.equal, checks.at_most])
def test_a_large_entry_does_not_hide_an_error_in_a_small_one(check):
    check("c", [1e10, 1 + 1e-6], [1e10, 1])
    with pytest.raises(checks.CheckFailed):
        check("c", [1e10, 5], [1e10, 1])


def test_an_explicit_tolerance_is_relative_to_the_largest_entry():
    checks.equal("c", [100, 0.5], [100, 0], tol=0.01)
    with pytest.raises(checks.CheckFailed):
        checks.equal("c", [100, 1.5], [100, 0], tol=0.01)


@pytest.mark.parametrize("check", [checks.equal, checks.at_most])
@pytest.mark.parametrize("wrap", [pd.Series, lambda x: pd.DataFrame([x])])
def test_labelled_values_are_compared_label_by_label(check, wrap):
    expected = wrap({"a": 1, "b": 2})
    check("c", expected, wrap({"b": 2, "a": 1}))
    check("c", expected, wrap({0: 1, 1: 2}))
    with pytest.raises(checks.CheckFailed):
        check("c", expected, wrap({"b": 1, "a": 2}))
    with pytest.raises(checks.CheckFailed, match="labels differ"):
        check("c", expected, wrap({"a": 1, "c": 2}))


def test_checks_can_be_imported_without_pandas():
    code = "import sys; sys.modules['pandas'] = None; import pcalib.checks"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_counterexample_satisfies_the_hypotheses():
    checks.differs("c", x**2, x, given=[(x, ">", 1)])
    with pytest.raises(checks.CheckFailed, match="equal"):
        checks.differs("c", x**2, x, given=[(x, 1)])


def test_a_false_inequality_is_refuted_with_values():
    with pytest.raises(checks.CheckFailed, match=r"With \$x = "):
        checks.at_most("c", x, x**2, given=[(x, ">", 0)])


@pytest.mark.parametrize(
    ("check", "sides", "scope"),
    [
        (checks.derivation, (C @ C, C), "all sizes"),
        (checks.equal, (1.0, 1.0), "numerical"),
        (checks.at_most, (sp.sqrt(2), sp.Rational(3, 2)), "exact instance"),
        (checks.differs, (C, -C), "exact instance"),
    ],
)
def test_the_output_metadata_names_the_clause(check, sides, scope, monkeypatch):
    notes = []
    monkeypatch.setattr("builtins.display", notes.append, raising=False)
    check("A claim.", *sides, of="thm-1", clause="The bound.")
    expected = {
        "of": "thm-1",
        "scope": scope,
        "claim": "A claim.",
        "clause": "The bound.",
    }
    assert [note.metadata for note in notes] == [{"pcalib": expected}]


def test_a_false_step_is_named_with_its_difference():
    with pytest.raises(checks.CheckFailed, match=r"(?s)Step 2 .*difference is \$2 x\$"):
        checks.derivation("Square.", (x + 1) ** 2, x**2 + 2 * x + 1, x**2 + 1)


def test_an_undecided_claim_does_not_pass():
    with pytest.raises(checks.Undecided):
        checks.at_most("Sine.", sp.sin(x) + x, x**2 + 5)


def test_one_expression_is_no_derivation():
    with pytest.raises(ValueError, match="two"):
        checks.derivation("Alone.", x)


@pytest.mark.parametrize(
    ("value", "true", "false"),
    [
        (0.70479, "0.7048", "0.7047"),
        (0.641, "64%", "64.0%"),
        (-1234.4, "−1,234", "1,234"),
    ],
)
def test_quoted_numbers_must_round_to_the_text(value, true, false):
    checks.quoted(value, true)
    with pytest.raises(checks.CheckFailed, match=false):
        checks.quoted(value, false)


def test_long_sums_break_only_outside_brackets():
    term = r"\lVert abcdef - ghijkl \rVert (mnopqr + stuvwx)"
    shown = format_chain(["y", " + ".join([term] * 3)], ["", ""], ["="])
    assert shown.count(term) == 3
    assert shown.count(r"\\") == 2
