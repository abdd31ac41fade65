"""Every page is in the contents, has its outputs saved, and keeps the conventions."""

from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from booktools import execution, ledger, links, pages, refresh

ROOT = Path(__file__).parents[2]
BOOK = pages.notebooks(ROOT)
each_notebook = pytest.mark.parametrize("page", BOOK)


def test_the_contents_list_every_page_once():
    listed = [page for part in pages.parts(ROOT).values() for page in part]
    files = [*ROOT.glob("chapters/**/*.ipynb"), *ROOT.glob("chapters/**/*.md")]
    assert sorted(["chapters/index", *listed]) == sorted(
        path.relative_to(ROOT).with_suffix("").as_posix()
        for path in files
        if ".ipynb_checkpoints" not in path.parts
    )


@each_notebook
def test_outputs_are_saved_so_that_nbval_compares_them(page):
    for cell in execution.get_code_cells(BOOK[page]):
        assert cell.execution_count is not None or not cell.source, "make refresh"
        markers = [cell.source, *cell.metadata.get("tags", [])]
        assert "nbval" not in " ".join(markers).lower()


@each_notebook
def test_notebook_is_as_refresh_leaves_it(page):
    """No pictures saved, and every solution folded in JupyterLab."""
    tidied = nbformat.from_dict(BOOK[page])
    refresh.normalize_notebook(tidied)
    assert tidied == BOOK[page], "make refresh"


@each_notebook
def test_each_solution_heading_starts_a_cell_or_it_would_not_fold(page):
    later_lines = [
        line
        for cell in BOOK[page].cells
        if cell.cell_type == "markdown"
        for line in cell.source.splitlines()[1:]
    ]
    assert not [x for x in later_lines if pages.starts_solution(new_markdown_cell(x))]


@each_notebook
def test_every_figure_has_a_caption_and_alt_text(page):
    assert list(pages.figure_faults(BOOK[page])) == []


def test_numbers_are_consecutive():
    assert list(pages.numbering_faults(BOOK)) == []


def test_the_saved_outputs_hold_a_check_for_every_result():
    assert list(ledger.Ledger(BOOK).find_faults()) == []


def test_both_requirement_files_pin_the_same_versions():
    book, dev = (
        {line.split()[0] for line in (ROOT / name).read_text().splitlines()}
        for name in ("requirements.txt", "requirements-dev.txt")
    )
    assert book < dev
    assert all("==" in line for line in dev)


def text(*cells):
    return new_notebook(cells=[new_markdown_cell(cell) for cell in cells])


def test_tidying_folds_a_solution_and_its_key_but_not_an_example():
    example, key = (new_code_cell("practice.answer('a', 1)") for _ in range(2))
    solution = new_markdown_cell("#### Solution\n\nIt is 1.")
    notebook = new_notebook(cells=[example, solution, key])
    refresh.normalize_notebook(notebook)
    example, heading, words, key = notebook.cells
    assert (heading.source, words.source) == ("#### Solution", "It is 1.")
    assert heading.metadata["jp-MarkdownHeadingCollapsed"]
    assert (example.metadata, key.metadata.tags) == ({}, ["hide-input"])


@pytest.mark.parametrize(
    ("cells", "fault"),
    [
        (["### Exercise 2.1: A", "### Exercise 2.3: B"], "should be numbered 2.2"),
        (["**Figure 2.2.** A"], "should be numbered 2.1"),
        (["**Figure 3.1.** A"], "should be numbered 2.1"),
        ([":::{prf:lemma} 2.1: A", ":::{prf:theorem} 2.1: B"], "numbered 2.2"),
        ([":::{prf:theorem} 4: A", ":::{prf:theorem} 4: B"], "appears twice"),
        ([":::{prf:corollary} Nameless"], "has no number"),
    ],
)
def test_a_number_out_of_turn_is_found(cells, fault):
    [(_, found)] = pages.numbering_faults({"chapters/02-a": text(*cells)})
    assert fault in found


@pytest.mark.parametrize(
    ("count", "alt", "after", "fault"),
    [
        (1, "", "**Figure 2.1.** A", "no alt text"),
        (1, "A line.", "Prose.", "caption"),
        (2, "A line.", "**Figure 2.1.** A", "shares its cell"),
    ],
)
def test_a_bare_figure_is_found(count, alt, after, fault):
    cell = new_code_cell("draw()", metadata={"mystnb": {"image": {"alt": alt}}})
    cell.outputs = [new_output("display_data", {"image/png": ""})] * count
    [found] = pages.figure_faults(new_notebook(cells=[cell, new_markdown_cell(after)]))
    assert fault in found


@pytest.mark.parametrize(
    ("words", "target", "true_names"),
    [
        ("Proposition 2.1", "02-a#prop-2-1", []),
        ("the proof of Theorem 6", "problem-1#", []),
        ("Figure P4.1", "problem-4#fig-p4-1", []),
        ("Chapter 2", "02-a#prop-2-1", []),
        ("Proposition 2.2", "02-a#prop-2-1", ["Proposition 2.1"]),
        ("Theorem 2.1", "02-a#prop-2-1", ["Proposition 2.1"]),
        ("2.10", "02-a#fig-2-1", ["Figure 2.1"]),
        ("Chapter 1", "10-a#", ["Chapter 10"]),
        ("Problem 2", "problem-1#", ["Problem 1"]),
    ],
)
def test_link_text_is_compared_with_its_target(words, target, true_names):
    page, anchor = target.split("#")
    assert (
        list(links.find_name_mismatches(words, f"chapters/{page}", anchor))
        == true_names
    )
