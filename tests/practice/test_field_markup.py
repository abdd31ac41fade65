"""A build with no runtime links to the workbook, and one with it has the fields."""

import os
import shutil
import subprocess
import sysconfig
from pathlib import Path

import nbformat
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from booktools.marker.runtime import RUNTIME_DIRECTORY
from booktools.refresh import METADATA

ROOT = Path(__file__).parents[2]
TOC = """
format: jb-book
root: chapters/derivation
parts:
  - caption: Part I
    chapters: [{file: chapters/03-correlated-data}, {file: chapters/workbook-1}]
"""
CELLS = [
    new_markdown_cell("# 3. Title"),
    new_code_cell("import sympy as sp"),
    new_markdown_cell("## Exercises"),
    new_markdown_cell("### Exercise 3.3: Title"),
    new_code_cell('a = sp.Symbol("alpha")'),
    new_markdown_cell("#### Solution"),
]


def build_pages(root):
    """Return the chapter and the derivation page. Warnings are not errors here."""
    command = [Path(sysconfig.get_path("scripts"), "jupyter-book"), "build", "-q", "."]
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    subprocess.run(command, cwd=root, env=environment, check=True)
    paths = sorted((root / "_build/html/chapters").glob("*.html"))[:2]
    return [BeautifulSoup(path.read_bytes(), "html.parser") for path in paths]


def test_fields_appear_only_once_the_runtime_is_built(tmp_path):
    (tmp_path / "chapters").mkdir()
    (tmp_path / "_toc.yml").write_text(TOC)
    for name in ("_config.yml", "chapters/derivation.md"):
        shutil.copy(ROOT / name, tmp_path / name)
    for name, cells in {"03-correlated-data": CELLS, "workbook-1": CELLS[:1]}.items():
        notebook = new_notebook(cells=cells, metadata=METADATA)
        nbformat.write(notebook, tmp_path / f"chapters/{name}.ipynb")
    workbook_link = '#ex-3-3 a[href="workbook-1.html#ex-3-3"]'

    chapter, derivation = build_pages(tmp_path)
    assert chapter.select(workbook_link)
    assert "built without the checker" in derivation.article.text
    for page in (chapter, derivation):
        assert not page.select('article form, script[src*="marker/"]')

    (tmp_path / RUNTIME_DIRECTORY).mkdir()
    chapter, derivation = build_pages(tmp_path)
    assert chapter.select(workbook_link)
    assert chapter.select("#ex-3-3 > .answer-fields form[data-name=correlation]")
    assert r"a (\(\alpha\))" in chapter.select_one(".answer-help").text
    assert derivation.select('.derivation-form, script[src*="marker/"]')
