"""Run notebooks, and save their outputs, their answer keys and their workbooks.

``python -m booktools.refresh [NOTEBOOK ...]``; with no argument, all of them.
"""

import sys
from collections.abc import Iterator
from itertools import dropwhile
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_notebook

from booktools import answer_keys, execution, ledger, pages, workbook

ROOT = Path(__file__).parents[1]
FIGURE_PLACEHOLDER = "Run this cell to draw the figure."
METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}


def drop_pictures(outputs: list[NotebookNode]) -> None:
    """Remove what is neither saved nor compared: large, and redrawn by every run."""
    for output in outputs:
        if pages.is_interactive(output) or pages.is_picture(output):
            output["data"] = nbformat.from_dict({"text/plain": FIGURE_PLACEHOLDER})


def fold_solutions(cells: list[NotebookNode]) -> Iterator[NotebookNode]:
    """Give each folded section's heading a cell of its own, and collapse it.

    JupyterLab hides the cells after a collapsed heading, but not the rest of its own.
    """
    for cell in cells:
        if not pages.starts_fold(cell):
            yield cell
            continue
        heading, _, body = cell.source.partition("\n")
        yield new_markdown_cell(heading, metadata={"jp-MarkdownHeadingCollapsed": True})
        if body.strip():
            yield new_markdown_cell(body.strip())


def hide_answer_keys(cells: list[NotebookNode]) -> None:
    """Collapse, on the site, the solution cells that only declare answers."""
    for cell in dropwhile(lambda cell: not pages.starts_solution(cell), cells):
        if "practice.answer(" in cell.source and cell.get("outputs") == []:
            cell.metadata["tags"] = sorted(
                {*cell.metadata.get("tags", []), "hide-input"}
            )
            cell.metadata["mystnb"] = {
                "code_prompt_show": "Show the workbook's key",
                "code_prompt_hide": "Hide the workbook's key",
            }


def normalize_notebook(notebook: NotebookNode) -> None:
    """Make an executed notebook the same on every machine, with its folds closed."""
    notebook.metadata = nbformat.from_dict(METADATA)
    notebook.cells = list(fold_solutions(notebook.cells))
    hide_answer_keys(notebook.cells)
    for index, cell in enumerate(notebook.cells):
        cell.id = f"cell-{index}"
        drop_pictures(cell.get("outputs", []))
        if ledger.is_check_cell(cell):
            cell.metadata["jupyter"] = {"source_hidden": True}


def refresh(paths: list[Path], root: Path = ROOT) -> dict[Path, str]:
    """Rewrite each page that runs to its end, its keys, and the workbook of its part.

    Returns the error of each notebook that was left unchanged. A workbook runs only if
    its cells changed or it is in `paths`.
    """
    root = root.resolve()
    workbooks = {
        root / f"{page}.ipynb": name
        for page, name in workbook.find_workbooks(root).items()
    }
    requested = [path.resolve() for path in paths]
    page_paths = [path for path in requested if not pages.is_workbook(path.stem)]
    errors = _refresh_pages(page_paths, workbooks, root)
    stale = {}
    for name in {workbooks[x] for x in requested if x in workbooks and x not in errors}:
        path, cells = root / f"{name}.ipynb", workbook.build_cells(root, name)
        saved = nbformat.read(path, as_version=4).cells if path.exists() else []
        if path in requested or [x.source for x in saved] != [x.source for x in cells]:
            stale[path] = new_notebook(cells=cells, metadata=METADATA)
    errors |= execution.execute_all(stale)
    for path in stale.keys() - errors:
        _save_notebook(stale[path], path)
    return errors


def _refresh_pages(
    paths: list[Path], workbooks: dict[Path, str], root: Path
) -> dict[Path, str]:
    book = {path: nbformat.read(path, as_version=4) for path in paths}
    labels = {
        item.label
        for notebook in [*pages.notebooks(root).values(), *book.values()]
        for item in pages.items(notebook)
        if item.kind != "Figure"
    }
    with answer_keys.record_keys():
        errors = execution.execute_all(book)
    for path in book.keys() - errors:
        notebook = book[path]
        targets = {check.of for check in ledger.list_checks(path.stem, notebook)}
        if unknown := targets - labels - {None}:
            errors[path] = f'a check has of="{unknown.pop()}", which names no result'
            continue
        answer_keys.save_records(path.stem, answer_keys.pop_page_records(notebook))
        if path in workbooks:
            workbook.add_workbook_links(notebook, workbooks[path])
        _save_notebook(notebook, path)
    return errors


def _save_notebook(notebook: NotebookNode, path: Path) -> None:
    normalize_notebook(notebook)
    nbformat.write(notebook, path)


if __name__ == "__main__":
    named = [Path(name) for name in sys.argv[1:]]
    failed = refresh(named or sorted((ROOT / "chapters").glob("*.ipynb")))
    sys.exit("\n".join(f"{path}: {error}" for path, error in failed.items()) or None)
