"""`checks.Page` proves the LaTeX of a page, and fails on what is unaccounted for."""

import builtins

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from booktools import flips
from pcalib import checks
from pcalib.algebra import ParseError

TEXT = r"""
:::{prf:proposition} 1.1: Scatter
:label: prop-1-1
$$
% scatter
E^\top E = Y^\top Y - n\,\bar y\bar y^\top .
$$
Also $C^2 = C$.
:::

$$
E = Y - \mathbf{1}\bar y^\top
$$ (eq-centred)

Of course $C^\top = C$, and `$$code$$` is no display.
"""
SYMBOLS = ["Y: matrix n x p", r"\mathbf{1}: ones n", "C: centering n"]
SYMBOLS += [r"\bar y = Y^\top\mathbf{1}/n", "a, b, c: scalar"]


@pytest.fixture
def outputs(monkeypatch):
    shown = []
    display = lambda note: shown.append(note.metadata["pcalib"])  # noqa: E731
    monkeypatch.setattr(builtins, "display", display, raising=False)
    return shown


@pytest.fixture
def make_page(tmp_path, outputs):
    def make(*sources):
        cells = [
            new_code_cell(x) if x.startswith("checks.") else new_markdown_cell(x)
            for x in sources
        ]
        nbformat.write(new_notebook(cells=cells), tmp_path / "page.ipynb")
        page = checks.Page(tmp_path / "page.ipynb")
        page.declare(*SYMBOLS)
        return page

    return make


def format_displays(**displays):
    return "\n\n".join(f"$$\n% {name}\n{x}\n$$" for name, x in displays.items())


def check_scatter(page):
    page.define("eq-centred")
    page.prove("scatter", of="prop-1-1", clause="The scatter matrix")


def test_a_true_page_passes_and_reports_its_relations(make_page, outputs):
    page = make_page(TEXT)
    check_scatter(page)
    page.prove("$C^2 = C$", of="prop-1-1", clause="Idempotence")
    page.finish()
    assert [x["scope"] for x in outputs[:2]] == ["all sizes"] * 2
    assert outputs[-1]["relations"] == {"defined": 1, "proved": 1}
    assert outputs[0]["problem"]["symbols"].splitlines()[-1].startswith("E = Y -")


@pytest.mark.parametrize("edit", [("Y - n", "Y + n"), (r"Y - \mathbf", r"Y + \mathbf")])
def test_a_wrong_sign_in_a_step_or_in_a_definition_is_refuted(make_page, edit):
    with pytest.raises(checks.CheckFailed, match="scatter: step 1 is false"):
        check_scatter(make_page(TEXT.replace(*edit)))


def test_an_inline_formula_must_be_printed_where_it_is_claimed(make_page):
    page = make_page(TEXT)
    with pytest.raises(checks.CheckFailed, match="not printed in the saved page"):
        page.prove("$C^3 = C$")
    with pytest.raises(checks.CheckFailed, match="not printed in prop-1-1"):
        page.prove(r"$C^\top = C$", of="prop-1-1", clause="Symmetry")


def test_an_undeclared_symbol_is_an_error(make_page):
    with pytest.raises(ParseError, match="E is not declared"):
        make_page(TEXT).prove("scatter")


def test_finish_names_everything_that_is_unaccounted_for(make_page):
    page = make_page(format_displays(unused="d = a", premise="a = b") + "\n\n$$c = c$$")
    page.define("unused")
    page.suppose("premise")
    with pytest.raises(checks.CheckFailed) as raised:
        page.finish()
    assert str(raised.value).splitlines() == [
        "No check accounts for the display c = c",
        "No proved step uses the definition unused",
        "No check uses the hypothesis premise",
    ]


def test_a_display_cannot_be_its_own_hypothesis(make_page):
    page = make_page(format_displays(claim="a = b"))
    page.assume("a theorem", "b = a")
    page.lemma("doubled", "2a = 2b", given=["a = b"])
    for given in ("a = b", "a theorem", "doubled"):
        with pytest.raises(ValueError, match="its own hypotheses"):
            page.prove("claim", given=[given])


def test_a_result_carries_its_hypotheses_and_assumptions(make_page, outputs):
    page = make_page(format_displays(claim="a + c = 2b"))
    page.assume("a theorem", "c = b")
    page.lemma("first", "2a = 2b", given=["a = b"])
    page.prove("claim", given=["first", "a theorem"])
    assert outputs[-1]["hypotheses"] == ["a = b"]
    assert outputs[-1]["assumptions"] == ["a theorem"]


def test_an_earlier_result_discharges_a_hypothesis(make_page, outputs):
    page = make_page(format_displays(claim="3a = 3b"))
    page.lemma("equal", "a = b", given=["a = c", "b = c"])
    page.lemma("doubled", "2a = 2b", given=["a = b"])
    page.prove("claim", given=["equal", "doubled"])
    assert "a = b" not in outputs[-1]["hypotheses"]
    page.prove("claim", given=["doubled", "equal"])
    assert "a = b" in outputs[-1]["hypotheses"]


def test_an_unproved_display_is_no_hypothesis(make_page):
    page = make_page(format_displays(first="a = b", second="2a = 2b"))
    with pytest.raises(ValueError, match="first has not been proved"):
        page.prove("second", given=["first"])


def test_a_numerical_display_is_compared_with_the_values(make_page):
    page = make_page(format_displays(value=r"v_1 \approx (0.33, -1{,}200)"))
    page.quote("value", 1 / 3, [-1200.2])
    with pytest.raises(checks.CheckFailed, match="0.33"):
        page.quote("value", 0.34, [-1200.2])


@pytest.mark.parametrize("prose", ["It is 46%.", "It is 164%.", "It is $-64\\%$."])
def test_a_quoted_number_must_be_in_the_adjacent_prose(make_page, prose):
    quotation = 'checks.quoted(0.64, "64%")'
    make_page("It is $64\\%$.", quotation).finish()
    page = make_page("Far away: 64%.", "checks.other()", prose, quotation)
    with pytest.raises(checks.CheckFailed, match="does not print '64%'"):
        page.finish()


def test_flips_are_classified(make_page):
    page = make_page(format_displays(square="(a - b)^2 = a^2 - 2ab + b^2 + 0"))
    page.prove("square")
    outcomes = [flips.classify_flip(page, *flip) for flip in flips.list_flips(page)]
    assert outcomes == [flips.REFUTED] * 3 + [flips.STILL_TRUE]
