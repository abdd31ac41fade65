"""Build a two-page book with the real settings, and run nbval on small notebooks."""

import os
import shutil
import subprocess
import sysconfig
from pathlib import Path

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from booktools import execution, refresh
from booktools.launch import REPOSITORY_MARKER

ROOT = Path(__file__).parents[2]
TOC = """\
format: jb-book
root: chapters/index
parts:
  - caption: Part I
    chapters:
      - file: chapters/01-one
      - file: chapters/workbook-1
      - file: chapters/ledger
"""
CHAPTER = """\
# 1. One

:::{prf:proposition} 1.1: A square
:label: prop-1-1
:nonumber:
$$
% square
(x + 1)^2 = x^2 + 2x + 1
$$
:::

:::{prf:proof}
Multiply out.
:::
+++
>>> import runpy, uuid
from pcalib import checks
from pcalib.figures.style import create_figure
print(runpy.run_path("../pcalib/word.py")["WORD"], open("../data/word.txt").read())
print(uuid.uuid4())
create_figure(size=(1, 1))[0]
+++
**Figure 1.1.** Empty axes.

## Exercises

### Exercise 1.1: Add
What is one and one?
+++
#### Solution
Two.
+++
>>> page = checks.Page("01-one.ipynb")
page.declare("x: scalar")
page.prove("square", of="prop-1-1", clause="It expands")
page.leave_in_prose(of="prop-1-1", clause="It is pretty")
checks.equal("It is two.", 1.0 + 1.0, 2.0, of="ex-1-1")
page.finish()
"""


def write_notebook(path, source):
    """Cells are split at +++, and code cells start with >>>."""
    cells = [
        new_code_cell(part[4:], metadata={"mystnb": {"image": {"alt": "Two axes."}}})
        if part.startswith(">>> ")
        else new_markdown_cell(part)
        for part in source.split("\n+++\n")
    ]
    for cell in cells:
        if "checks.Page" in cell.source:
            cell.metadata["tags"] = ["check"]
    nbformat.write(new_notebook(cells=cells, metadata=refresh.METADATA), path)


def run(folder, command, **variables):
    program, *arguments = command.split()
    return subprocess.run(
        [Path(sysconfig.get_path("scripts"), program), *arguments],
        cwd=folder,
        env=os.environ
        | {"PYTHONPATH": str(ROOT), "BOOK_REPOSITORY_URL": ""}
        | variables,
        capture_output=True,
        encoding="utf-8",
    )


def build(book, **variables):
    return run(book, "jupyter-book build -q -W --keep-going .", **variables)


def built(book, name="01-one", **variables):
    result = build(book, **variables)
    assert result.returncode == 0, result.stderr
    return read(book, name)


def read(book, name):
    path = book / "_build/html/chapters" / f"{name}.html"
    return BeautifulSoup(path.read_bytes(), "html.parser")


def printed(page):
    return page.select_one(".output.stream").text.split()


@pytest.fixture
def book(tmp_path):
    for folder in ("chapters", "pcalib", "data"):
        (tmp_path / folder).mkdir()
    for name in ("_config.yml", "chapters/ledger.md"):
        shutil.copy(ROOT / name, tmp_path / name)
    (tmp_path / "_toc.yml").write_text(TOC)
    (tmp_path / "pcalib/word.py").write_text("WORD = 'old'")
    (tmp_path / "data/word.txt").write_text("old")
    (tmp_path / "chapters/index.md").write_text(
        f"# Front\n\nSee [Figure 1.1](01-one.ipynb#fig-1-1).\n\n{REPOSITORY_MARKER}"
    )
    write_notebook(tmp_path / "chapters/01-one.ipynb", CHAPTER)
    write_notebook(
        tmp_path / "chapters/workbook-1.ipynb", "# W\n\n## Exercise 1.1: Add"
    )
    return tmp_path


def test_conventions_become_figures_folds_links_and_a_ledger(book):
    page = built(book)
    assert page.select_one("#prop-1-1 p").text == "Proposition 1.1: A square"
    assert page.select_one("#fig-1-1 img")["alt"] == "Two axes."
    assert "Figure 1.1. Empty axes." in page.select_one("#fig-1-1 figcaption").text
    assert page.select_one("#ex-1-1 details.solution:not([open]) #check-3")
    mark = page.select_one("#prop-1-1 div.math + details.check-mark:not([open])")
    assert mark.summary.text == "proved"
    assert 'page.prove("square"' in mark.text
    assert "% square" not in page.article.text
    assert page.select_one('.workbook-link a[href="workbook-1.html"]')
    assert read(book, "index").select_one('article a[href="01-one.html#fig-1-1"]')

    ledger = read(book, "ledger")
    assert "Of the 1 theorems and propositions, 0 have" in ledger.article.text
    assert [li.text for li in ledger.select(".ledger-checks li")] == [
        "It expands: proved for all sizes.",
        "It is pretty: in prose only.",
    ]
    assert ledger.select_one('.ledger-checks a[href="01-one.html#check-1"]')


def test_a_wrong_sign_in_the_markdown_fails_nbval_and_a_cached_build(book):
    path = book / "chapters/01-one.ipynb"
    built(book)
    write_notebook(path, CHAPTER.replace("+ 2x", "- 2x"))
    for result in (
        build(book),
        run(book, f"pytest --nbval-lax --nbval-current-env {path}"),
    ):
        assert result.returncode != 0
        assert "square: step 1 is false" in result.stdout + result.stderr


def test_an_unaccounted_display_fails_the_build(book):
    write_notebook(book / "chapters/01-one.ipynb", CHAPTER.replace("page.finish()", ""))
    assert "no page.finish()" in build(book).stderr


def test_launch_buttons_appear_only_with_the_repository_url(book):
    page = built(book)
    assert not page.select('a[href^="http"]')
    assert page.select_one('a[href="../_sources/chapters/01-one.ipynb"]')
    assert "Binder" not in read(book, "index").article.text

    page = built(book, BOOK_REPOSITORY_URL="https://github.com/owner/name")
    binder = "https://mybinder.org/v2/gh/owner/name/HEAD?urlpath=lab/tree/chapters"
    assert {link["href"] for link in page.select('a[href^="http"]')} == {
        "https://github.com/owner/name",
        f"{binder}/01-one.ipynb",
        f"{binder}/workbook-1.ipynb",
    }
    assert read(book, "index").select_one('article a[href$="tree/start-here.ipynb"]')


def test_a_page_is_rerun_when_the_library_or_data_change_and_not_otherwise(book):
    first = printed(built(book))
    (book / "chapters/index.md").write_text("# Edited")
    page = built(book)
    assert "Edited" in read(book, "index").text
    assert printed(page) == first  # the same random identifier, so the same run

    (book / "pcalib/word.py").write_text("WORD = 'new'")
    assert printed(built(book))[:2] == ["new", "old"]
    (book / "data/word.txt").write_text("new")
    assert printed(built(book))[:2] == ["new", "new"]


def test_the_readers_own_matrix_is_one_of_the_inputs(book, monkeypatch):
    matrix = book / "mine.rds"
    monkeypatch.setenv("TRADE_MATRIX", str(matrix))
    matrix.write_text("one")
    before = execution.hash_shared_inputs(book)
    matrix.write_text("two")
    assert execution.hash_shared_inputs(book) != before


def test_faults_fail_the_build_and_fail_it_again(book):
    faulty = CHAPTER.replace('of="ex-1-1"', 'of="ex-1-9"').replace(
        "Two.", "[Proposition 1.2](01-one.ipynb#prop-1-1), [that](01-one.ipynb#gone)"
    )
    faulty = faulty.replace("Multiply out.", "{unknown}`role`")
    write_notebook(book / "chapters/01-one.ipynb", faulty)
    for _ in range(2):
        result = build(book)
        assert result.returncode != 0
        assert 'Exercise 1.1 has no check with of="ex-1-1"' in result.stderr
        assert 'of="ex-1-9", which names no result' in result.stderr
        assert "leads to Proposition 1.1" in result.stderr
        assert "#gone) has no target" in result.stderr
        assert 'role "unknown"' in result.stderr


def test_a_false_check_fails_the_build(book):
    write_notebook(
        book / "chapters/01-one.ipynb", CHAPTER.replace("1.0, 2.0", "1.0, 3.0")
    )
    result = build(book)
    assert result.returncode != 0
    assert "01-one.ipynb" in result.stderr
    assert "The sides differ" in result.stderr


def test_a_kernel_that_fails_to_start_is_tried_again(tmp_path, monkeypatch):
    fatal = ["--IPKernelApp.kernel_class=no.such.Kernel"]
    notebook = new_notebook(cells=[new_code_cell("print(6 * 7)")])
    monkeypatch.setattr(execution, "KERNEL_OPTIONS", fatal)
    assert "Kernel died" in execution.execute_notebook(tmp_path / "a.ipynb", notebook)
    monkeypatch.setattr(execution, "KERNEL_OPTIONS", iter(fatal))  # read only once
    assert execution.execute_notebook(tmp_path / "a.ipynb", notebook) == ""
    assert notebook.cells[0].outputs[0].text == "42\n"


def test_nbval_compares_everything_but_pictures(tmp_path):
    kinds = ["plain", "markdown", "latex", "html"]
    cells = [f">>> display({{'text/{kind}': word}}, raw=True)" for kind in kinds]
    moving = "'<div class=\"pcalib-figure\">' + word"
    path, word = tmp_path / "page.ipynb", tmp_path / "word"
    write_notebook(
        path,
        "\n+++\n".join(
            [
                ">>> word = open('word').read()",
                *cells,
                ">>> print(word)",
                f">>> display({{'text/html': {moving}, 'text/plain': 'A'}}, raw=True)",
                ">>> display({'image/png': word, 'text/plain': 'A'}, raw=True)",
            ]
        ),
    )
    word.write_text("SAVE")
    assert refresh.refresh([path]) == {}
    assert path.read_text().count("SAVE") == 5
    word.write_text("ANEW")
    shutil.copy(ROOT / "conftest.py", tmp_path)
    report = run(tmp_path, "pytest -q --nbval --nbval-current-env page.ipynb").stdout
    assert "5 failed, 3 passed" in report
    assert all(f"FAILED page.ipynb::Cell {k}" in report for k in range(1, 6))
