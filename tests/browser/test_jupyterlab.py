"""A chapter, a problem and a workbook, run in a real JupyterLab as on Binder."""

import re
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_markdown_cell, new_notebook
from playwright.sync_api import expect

from booktools import execution, pages
from booktools.refresh import METADATA

ROOT = Path(__file__).parents[2]
BOOK = pages.notebooks(ROOT)
TIMEOUT_MS = 120_000
PANEL = "jupyterapp.shell.currentWidget"


@pytest.fixture
def open_notebook(browser, lab):
    with browser.new_page(viewport={"width": 1280, "height": 900}) as page:
        page.set_default_timeout(TIMEOUT_MS)
        external_urls = []

        def abort_request(route):
            external_urls.append(route.request.url)
            route.abort()

        def open_by_name(name):
            path = f"lab/workspaces/{name}/tree/chapters/{name}.ipynb"
            page.goto(f"{lab['url']}{path}?token={lab['token']}")
            page.wait_for_function(
                f"window.jupyterapp && {PANEL}?.sessionContext?.session?.kernel"
                "?.status === 'idle'"
            )
            page.locator(".jp-Notebook .katex").first.wait_for()
            return page

        page.route(lambda url: not url.startswith(lab["url"]), abort_request)
        yield open_by_name
        assert external_urls == []


def run_all_cells(page, name):
    """Run every cell afresh, and require that each ran and none raised."""
    page.evaluate("jupyterapp.commands.execute('notebook:clear-all-cell-outputs')")
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
    cells = page.evaluate(f"{PANEL}.model.toJSON().cells")
    cells = [cell for cell in cells if cell["cell_type"] == "code"]
    assert [o for c in cells for o in c["outputs"] if "ename" in o] == []
    count = len(execution.get_code_cells(BOOK[f"chapters/{name}"]))
    assert [cell["execution_count"] for cell in cells] == list(range(1, count + 1))


def expand_headings(page):
    page.evaluate("jupyterapp.commands.execute('notebook:expand-all-headings')")


def assert_rendered(page):
    expect(page.locator(".katex-error, .jp-Notebook mjx-merror")).to_have_count(0)
    prose = page.locator(".jp-Notebook .myst:visible")
    text = "\n".join(prose.all_inner_texts())
    assert prose.count() >= page.locator(".jp-MarkdownCell").count() > 0
    assert [
        token for token in (":::", "{prf:", "$", "Unknown Directive") if token in text
    ] == []


def test_a_chapter_renders_runs_and_its_figure_moves(open_notebook):
    page = open_notebook("04-unit-norm")
    expect(page.locator("#prop-4-2")).to_contain_text("4.2")
    expect(page.locator("#prop-4-2 .katex").first).to_be_visible()
    run_all_cells(page, "04-unit-norm")
    figure = page.locator(".pcalib-live").first
    before = figure.inner_text()
    figure.locator("input[type=range]").first.press("ArrowRight")
    expect(figure).not_to_have_text(before, use_inner_text=True)
    expand_headings(page)
    assert_rendered(page)
    page.locator(".jp-Notebook a", has_text="Proposition 2.1").first.click()
    page.wait_for_function(f"{PANEL}.context.path.endsWith('02-combinations.ipynb')")
    expect(page.locator("#prop-2-1")).to_be_in_viewport()


def test_a_problem_starts_with_its_solution_folded_and_runs(open_notebook):
    page = open_notebook("problem-1")
    expect(page.locator(".jp-Notebook details").first).to_be_visible()
    expect(page.locator(".jp-Notebook details[open]")).to_have_count(0)
    checked = page.locator(".jp-OutputArea-output:visible", has_text="Proved (")
    expect(page.locator(".jp-MarkdownCell:visible").nth(-2)).to_have_text(
        re.compile(r"^\W*Solution\W*\d+ cells hidden\s*$"), use_inner_text=True
    )
    expect(checked).to_have_count(0)
    run_all_cells(page, "problem-1")
    expand_headings(page)
    expect(checked.first).to_be_visible()
    inputs = page.locator(".jp-InputArea-editor:visible", has_text="page.prove(")
    expect(inputs).to_have_count(0)  # Check cells stay collapsed.
    assert_rendered(page)


def answer_in_cell(page, name, code):
    """Fill in the blank of `name`, run its cell, and return the cell's element."""
    page.evaluate(
        f"""([blank, answer]) => {{
          const notebook = {PANEL}.content;
          notebook.activeCellIndex = notebook.widgets.findIndex(
            (cell) => cell.model.sharedModel.source.includes(blank));
          const text = notebook.activeCell.model.sharedModel;
          text.source = text.source.replace(blank, answer);
          return jupyterapp.commands.execute("notebook:run-cell");
        }}""",
        [f"{name} = ...", f"{name} = {code}"],
    )
    return page.locator(".jp-Cell.jp-mod-active .jp-OutputArea")


def test_the_first_section_of_a_workbook_is_marked_after_run_all(open_notebook):
    page = open_notebook("workbook-3")
    run_all_cells(page, "workbook-3")
    assert_rendered(page)
    expect(answer_in_cell(page, "best_A", "C @ Y @ W")).to_contain_text("Right.")
    expect(answer_in_cell(page, "remaining_loss", "n")).to_contain_text("Not right.")


def test_run_all_leaves_a_solution_folded(open_notebook):
    page = open_notebook("problem-2")
    run_all_cells(page, "problem-2")
    cells = page.evaluate(f"{PANEL}.model.toJSON().cells")
    (heading,) = (cell for cell in cells if cell["source"] == "## Solution")
    assert heading["metadata"]["jp-MarkdownHeadingCollapsed"]
    page.locator(".jp-Notebook a[href*='/files/']", has_text="in the workbook").click()
    page.wait_for_function(f"{PANEL}.context.path.endsWith('workbook-3.ipynb')")
    panel = page.locator(".jp-NotebookPanel:visible", has_text="Workbook for Part")
    expect(panel.locator(".jp-Cell.jp-mod-active")).to_contain_text("Problem 2")


def test_the_start_page_opens_first_and_links_to_existing_notebooks(browser, lab):
    with browser.new_page() as page:
        page.set_default_timeout(TIMEOUT_MS)
        page.goto(f"{lab['url']}?token={lab['token']}")
        page.get_by_role("heading", name="Start here").wait_for()
        page.locator(".jp-Notebook a[href*='/files/']", has_text="Chapter 1").click()
        page.wait_for_function(f"{PANEL}.context.path.endsWith('01-variance.ipynb')")
    source = nbformat.read(ROOT / "start-here.ipynb", as_version=4).cells[0].source
    linked_pages = set(re.findall(r"\((chapters/[\w-]+)\.ipynb\)", source))
    assert set(filter(pages.is_workbook, BOOK)) <= linked_pages <= set(BOOK)


def test_a_link_scrolls_to_its_target_in_another_notebook(open_notebook, lab):
    links = {
        "problem-4.ipynb#fig-p4-1": "Figure P4.1.",  # inside a collapsed solution
        "07-best-approximation.ipynb#thm-7-2": "Eckart",
        "04-unit-norm.ipynb#ex-4-3": "Exercise 4.3",
        "04-unit-norm.ipynb#tied-and-zero-eigenvalues": "Tied and zero eigenvalues",
    }
    source = "$x$ " + " ".join(f"[{url}]({url})" for url in links)
    notebook = new_notebook(cells=[new_markdown_cell(source)], metadata=METADATA)
    nbformat.write(notebook, Path(lab["root_dir"], "chapters", "links.ipynb"))
    page = open_notebook("links")
    for url, expected_text in links.items():
        page.get_by_role("tab", name="links.ipynb").click()
        page.locator(".jp-Notebook a[href*='/files/']", has_text=url).click()
        cell = page.locator(".jp-NotebookPanel:visible .jp-Cell.jp-mod-active")
        target = cell.get_by_text(expected_text).filter(visible=True).first
        expect(target).to_be_in_viewport(timeout=TIMEOUT_MS)
