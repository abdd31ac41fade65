"""Flip each sign and inequality of every proved display, and report the verdicts.

``python -m booktools.flips [NOTEBOOK ...]``; with no argument, all of them. A flip is
proved again under the display's own symbols and hypotheses, as the page would do.
"""

import builtins
import re
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path
from typing import Any
from unittest.mock import patch

import nbformat

from pcalib.algebra import ParseError
from pcalib.algebra.parsing.tokens import tokenize
from pcalib.checks import CheckFailed, Undecided
from pcalib.pagecheck.page import Page

OPPOSITES = {"+": "-", "-": "+", "<=": r"\ge ", ">=": r"\le ", "<": ">", ">": "<"}
REFUTED, UNDECIDED, UNREADABLE, STILL_TRUE = OUTCOMES = (
    "refuted",
    "undecided",
    "unreadable",
    "still true",
)


def run_notebook(path: Path) -> dict[str, Any]:
    """Run a notebook's code in this process, silently, and return its variables."""
    cells = nbformat.read(path, as_version=4).cells
    variables: dict[str, Any] = {}
    with (
        chdir(path.parent),
        patch.object(sys, "path", [str(Path.cwd()), *sys.path]),
        patch.object(builtins, "display", lambda *_, **__: None, create=True),
        patch.object(builtins, "print", lambda *_, **__: None),
    ):
        for cell in cells:
            if cell.cell_type == "code":
                exec(cell.source, variables)
    return variables


def list_flips(page: Page) -> Iterator[tuple[str, str]]:
    """Yield the name of a proved display and its LaTeX, with one symbol reversed."""
    for display in page.displays:
        if display.name in page.provers:
            for token in tokenize(display.latex):
                if token.type in ("SIGN", "RELATION") and token in OPPOSITES:
                    before = display.latex[: token.start_pos]
                    after = display.latex[token.end_pos :]
                    yield display.name, before + OPPOSITES[token] + after


def classify_flip(page: Page, name: str, latex: str) -> str:
    """Return one of `OUTCOMES`. All but "still true" stop the notebook."""
    try:
        for prove in page.provers[name]:
            prove(latex)
    except CheckFailed:
        return REFUTED
    except Undecided:
        return UNDECIDED
    except ParseError:
        return UNREADABLE
    return STILL_TRUE


def main(paths: list[Path]) -> None:
    counts = Counter(dict.fromkeys(OUTCOMES, 0))
    for path in paths:
        if "checks.Page(" not in path.read_text(encoding="utf-8"):
            continue
        page = run_notebook(path)["page"]
        for name, latex in list_flips(page):
            outcome = classify_flip(page, name, latex)
            counts[outcome] += 1
            if outcome != REFUTED:
                print(f"{outcome}: {path.stem}, {name}:", re.sub(r"\s+", " ", latex))
    listed = ", ".join(f"{count} {outcome}" for outcome, count in counts.items())
    print(f"{counts.total()} flips: {listed}.")


if __name__ == "__main__":
    named = [Path(name) for name in sys.argv[1:]]
    main(named or sorted(Path("chapters").glob("*.ipynb")))
