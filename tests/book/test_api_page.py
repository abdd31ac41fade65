"""The API reference describes every public name, and its examples run."""

import doctest
import inspect
from pathlib import Path
from typing import TypeAliasType

import nbformat
import pytest

import pcalib
from booktools import reference
from pcalib import (
    algebra,
    checks,
    classroom,
    figures,
    interactive,
    practice,
    resampling,
)

PAGE = Path(__file__).parents[2] / "chapters" / "api.ipynb"
CELLS = nbformat.read(PAGE, as_version=4).cells
MODULES = pcalib, resampling, figures, interactive, classroom, checks, algebra, practice


def public_names(module):
    defined_here = [
        name
        for name, thing in vars(module).items()
        if getattr(thing, "__module__", None) == module.__name__
        and name[0] != "_"
        and not isinstance(thing, TypeAliasType)
    ]
    return getattr(module, "__all__", defined_here)


PUBLIC = {
    f"{module.__name__}.{name}": getattr(module, name)
    for module in MODULES
    for name in public_names(module)
}


@pytest.fixture(scope="module")
def described():
    sources = [cell.source for cell in CELLS if cell.cell_type == "code"]
    variables, found = {}, []
    exec(sources[0], variables)
    variables["describe"] = lambda *objects: found.extend(objects)
    for source in sources:
        if source.startswith("describe("):
            exec(source, variables)
    return found


def test_no_public_name_is_missing(described):
    prose = " ".join(cell.source for cell in CELLS if cell.cell_type == "markdown")
    missing = []
    for path, thing in PUBLIC.items():
        name = path.rpartition(".")[2]
        if getattr(thing, "__name__", None) == name:
            found = any(thing is each for each in described)
        else:  # a constant or a second name, which has no docstring of its own
            found = f".{name}`" in prose
        missing += [] if found else [path]
    assert not missing


def test_everything_described_has_a_docstring(described):
    assert [thing.__name__ for thing in described if not thing.__doc__] == []


def test_the_docstrings_examples_run(described):
    runner = doctest.DocTestRunner()
    for thing in described:
        names = vars(inspect.getmodule(thing))
        for example in doctest.DocTestFinder().find(thing, globs=dict(names)):
            runner.run(example)
    assert runner.tries > 0 and runner.failures == 0


def test_an_entry_gives_the_signature_and_keeps_symbols_as_text():
    def shift(Y: int, *, by: float = 1.5) -> int:
        """Move v* to |v*|, as ``a * b`` does.

        Parameters
        ----------
        by : float
            How far, in $
            or cents.
        """

    assert reference._format_entry(shift).split("\n\n") == [
        "<hr>",
        "**`shift(Y, *, by=1.5)`**",
        r"Move v\* to \|v\*\|, as ``a * b`` does.",
        "*Parameters*",
        "- `by` (float): How far, in \\$\n  or cents.",
    ]


def test_indices_become_subscripts_and_names_keep_their_underscores():
    assert (
        reference._escape_markdown("λ_k u_i1v_j1")
        == "λ<sub>k</sub> u<sub>i1</sub>v<sub>j1</sub>"
    )
    assert reference._escape_markdown("max_k x_index `V_q`") == r"max\_k x\_index `V_q`"


def test_a_class_entry_lists_its_attributes_and_methods():
    entry = reference._format_entry(pcalib.PCA)
    assert "- `.scores`: " in entry and "- `.reconstruct(q=None)`: " in entry
