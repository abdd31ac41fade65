"""The preview command, in-depth folds and typesetting, on a book of one page."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from PIL import Image
from playwright.sync_api import expect

from booktools.browser import find_unrendered_markup, open_page, serve_directory
from booktools.refresh import METADATA

ROOT = Path(__file__).parents[2]
SITE_PATH = Path("_build", "preview", "html")


def run_preview(root, introduction):
    (root / "chapters").mkdir()
    shutil.copy(ROOT / "_config.yml", root)
    (root / "_toc.yml").write_text("parts: []")
    (root / "chapters/other.md").write_text("# Other")
    cells = [
        new_markdown_cell(f"# Page\n\n{introduction}"),
        new_markdown_cell("## In depth: Euler's case"),
        new_markdown_cell("```{math}\n:label: eq-order\na < b\n```"),
        new_code_cell("print(6 * 7)"),
        new_markdown_cell("## Summary\n\nNot folded."),
    ]
    notebook = new_notebook(cells=cells, metadata=METADATA)
    nbformat.write(notebook, root / "chapters/page.ipynb")
    return subprocess.run(
        [sys.executable, "-m", "booktools.preview", "chapters/page.ipynb"],
        cwd=root,
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        capture_output=True,
        encoding="utf-8",
    )


def run_typesetter(site_directory):
    command = ["node", ROOT / "booktools/typeset.mjs", site_directory]
    return subprocess.run(command, capture_output=True, encoding="utf-8")


@pytest.fixture(scope="module")
def book_root(tmp_path_factory):
    root = tmp_path_factory.mktemp("book")
    result = run_preview(root, "$x^2$, [details](#eulers-case), [other](other.md)")
    assert result.returncode == 0, result.stderr
    return root


def test_screenshots_are_saved_at_both_widths(book_root):
    for width in (1280, 390):
        path = book_root / f"_build/preview/screenshots/page/{width}-01.png"
        with Image.open(path) as image:
            assert image.convert("L").getextrema()[0] < 100  # it has dark text


def test_an_in_depth_section_opens_from_its_former_anchor(browser, book_root):
    with serve_directory(book_root / SITE_PATH) as url, browser.new_page() as page:
        open_page(page, f"{url}/chapters/page.html")
        expect(page.get_by_text("Not folded.")).to_be_visible()
        expect(page.locator(".cell_output")).to_be_hidden()
        page.get_by_role("link", name="details").click()
        expect(page.locator(".cell_output")).to_be_visible()
        page.goto("about:blank")
        open_page(page, f"{url}/chapters/page.html#euler-s-case")
        expect(page.locator(".cell_output")).to_be_visible()


def test_the_typesetter_matches_the_browser_and_is_idempotent(
    browser, book_root, tmp_path
):
    site_directory = shutil.copytree(book_root / SITE_PATH, tmp_path / "html")
    widths, sources = [], []
    for _ in range(2):
        with serve_directory(site_directory) as url, browser.new_page() as page:
            open_page(page, f"{url}/chapters/page.html#euler-s-case")
            assert find_unrendered_markup(page) == []
            formulas = page.locator("mjx-math").all()
            widths.append([formula.bounding_box()["width"] for formula in formulas])
        assert run_typesetter(site_directory).returncode == 0
        sources.append((site_directory / "chapters/page.html").read_text("utf-8"))
    assert sources[0].count("<mjx-container") == len(widths[0]) == 2
    assert sources[0] == sources[1]
    assert widths[1] == pytest.approx(widths[0], abs=1)


def test_tex_errors_and_overflow_are_reported(tmp_path):
    result = run_preview(tmp_path, '$\\nonsense$\n\n<p style="width: 900px">Wide</p>')
    assert result.returncode == 1
    assert "Undefined control sequence \\nonsense" in result.stderr
    assert "at a width of 390 px" in result.stderr
    result = run_typesetter(tmp_path / SITE_PATH)
    assert result.returncode == 1
    assert "page.html: Undefined control sequence \\nonsense" in result.stderr
