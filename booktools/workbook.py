"""Generate the workbook of each part of the book, and the pages' links to it."""

import ast
import base64
import re
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from booktools import execution, pages
from booktools.exercises import (
    NAVIGATION_TAG,
    PROBLEM_HEADING,
    TARGET,
    Exercise,
    find_exercises,
    is_navigation_cell,
)
from pcalib.practice.keys import Record, read_records

MAX_LINE_LENGTH = 88
INTRODUCTION = """\
# Workbook for {part}

The questions of this part, without their solutions. The notebook needs only `pcalib`: \
open it in JupyterLab, on Binder or on your own machine, and run it from the top.

Each question has one code cell. Replace each `...` there with your answer and run the \
cell, which marks it. Work in any order. The cell also defines the question's data and \
symbols, so run it before you use them in a cell of your own. \
[Checking your own work](checking.ipynb) says which forms of an answer pass, and how \
to test a derivation step by step."""
IMPORTS = """\
# ruff: noqa: F401, I001
import numpy as np
import sympy as sp

from pcalib import algebra as al
from pcalib import center, cov, low_rank, pca, pcr, practice"""
DATA_NOTE = """\
The collapsed cell below holds a copy of {names}, and writes it to the temporary \
directory `DATA`. The book's `data/README.md` describes the data in full."""
_DATA_PATH = re.compile(r'"\.\./data/([\w.-]+)"')


def find_workbooks(root: Path) -> dict[str, str]:
    """Map each page, such as ``chapters/01-variance``, to the workbook of its part."""
    return {
        page: workbook
        for part in pages.parts(root).values()
        for workbook in filter(pages.is_workbook, part)
        for page in part
    }


def build_cells(root: Path, workbook: str) -> list[NotebookNode]:
    """Return the cells of `workbook`, from the saved pages of its part."""
    caption, part = next(x for x in pages.parts(root).items() if workbook in x[1])
    extra_imports: set[str] = set()
    cells, filenames = [], set()
    for page in part:
        path = root / f"{page}.ipynb"
        if pages.is_workbook(page) or not path.exists():
            continue
        notebook = nbformat.read(path, as_version=4)
        if exercises := find_exercises(notebook):
            title = notebook.cells[0].source.splitlines()[0].lstrip("# ")
            note = f"The solutions are on [that page]({path.name})."
            cells.append(new_markdown_cell(f"## {title}\n\n{note}"))
        for exercise in exercises:
            cells += _build_question_cells(exercise, path)
            filenames.update(_DATA_PATH.findall(exercise.setup_code))
            extra_imports.update(list_setup_imports(notebook, exercise))
    provided = set(_split_imports(IMPORTS).values())
    return [
        new_markdown_cell(INTRODUCTION.format(part=caption.split(".")[0])),
        new_code_cell("\n".join([IMPORTS, *sorted(extra_imports - provided)])),
        *_build_data_cells([root / "data" / name for name in sorted(filenames)]),
        *cells,
    ]


def list_setup_imports(notebook: NotebookNode, exercise: Exercise) -> list[str]:
    """Return those of the page's imports that the question's code uses."""
    tree = ast.parse(exercise.setup_code)
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    imports = _split_imports(execution.get_code_cells(notebook)[0].source)
    return [statement for name, statement in imports.items() if name in used]


def add_workbook_links(notebook: NotebookNode, workbook: str) -> None:
    """Link each question to `workbook`, and end the page with a section that does too.

    Run All selects the last cell, and JupyterLab unfolds the section that holds it, so
    that cell must be outside every solution. The site has its own links, and drops
    these cells.
    """

    def build_link(source: str) -> NotebookNode:
        metadata = {"tags": ["remove-cell", NAVIGATION_TAG]}
        return new_markdown_cell(source, metadata=metadata)

    target = f"{Path(workbook).name}.ipynb"
    cells = [cell for cell in notebook.cells if not is_navigation_cell(cell)]
    exercises = find_exercises(notebook)
    links = {
        id(exercise.question[-1]): build_link(
            f"[Answer {exercise.item.name} in the workbook]"
            f"({target}#{exercise.item.label})"
        )
        for exercise in exercises
        if exercise.answer_names
    }
    notebook.cells = [x for cell in cells for x in (cell, links.get(id(cell))) if x]
    if exercises:
        text = f"[The workbook]({target}) has this page's questions, and marks answers."
        notebook.cells.append(build_link(f"## Workbook\n\n{text}"))


def _build_question_cells(exercise: Exercise, path: Path) -> list[NotebookNode]:
    """Return the question's text, and one cell that depends on no other question."""
    cells = [
        # An anchor must be unique in the book, so the copy drops it.
        new_markdown_cell(
            TARGET.sub("", cell.source).removeprefix(f"## {PROBLEM_HEADING}").strip()
        )
        for cell in exercise.question
        if cell.cell_type == "markdown"
    ]
    label = exercise.item.label
    records = read_records(path.stem).get(label, {})
    blocks = [_DATA_PATH.sub(r'DATA / "\1"', exercise.setup_code)]
    blocks += [_format_blank(name, record) for name, record in records.items()]
    if records:
        blocks.append(_format_check(path.name, label, list(records)))
    source = ""
    previous = ""
    for block in filter(None, blocks):
        has_function = any(x.startswith("def ") for x in (previous, block))
        source += "\n" * (3 if has_function else 2) + block
        previous = block
    return [*cells, new_code_cell(source.strip())] if source else cells


def _format_blank(name: str, record: Record) -> str:
    if "parameters" in record:
        return f"def {name}({', '.join(record['parameters'])}):\n    return ..."
    return f"{name} = ..."


def _format_check(filename: str, label: str, names: list[str]) -> str:
    """Return the call that marks the answers, laid out as ruff would format it."""
    opening = f'practice.Workbook("{filename}").check('
    arguments = [f'"{label}"', *(f"{name}={name}" for name in names)]
    line = f"{opening}{', '.join(arguments)})"
    if len(line) <= MAX_LINE_LENGTH:
        return line
    return opening + "".join(f"\n    {argument}," for argument in arguments) + "\n)"


def _build_data_cells(paths: list[Path]) -> list[NotebookNode]:
    """Embed the files that questions read: their terms keep them out of the wheel."""
    if not paths:
        return []
    lines = [
        "# Unpack the data files that the questions read.",
        "# fmt: off",
        "import base64",
        "import tempfile",
        "from pathlib import Path\n",
        "DATA = Path(tempfile.mkdtemp())",
        *(
            f'_ = (DATA / "{path.name}").write_bytes(base64.b64decode('
            f'"{base64.b64encode(path.read_bytes()).decode()}"))  # noqa: E501'
            for path in paths
        ),
    ]
    names = " and ".join(f"`{path.name}`" for path in paths)
    paragraphs = [DATA_NOTE.format(names=names), *_list_credits(paths)]
    metadata = {"tags": ["remove-cell"]}
    return [
        new_markdown_cell("\n\n".join(paragraphs), metadata=metadata),
        new_code_cell(
            "\n".join(lines), metadata={**metadata, "jupyter": {"source_hidden": True}}
        ),
    ]


def _list_credits(paths: list[Path]) -> list[str]:
    """Return the source and terms of each file, from its section of the data README."""
    readme = paths[0].with_name("README.md").read_text(encoding="utf-8")
    return [
        paragraph.strip()
        for section in readme.split("\n## ")[1:]
        if any(path.name in section for path in paths)
        for paragraph in section.split("\n\n")
        if paragraph.startswith(("**Source.**", "**Terms.**"))
    ]


def _split_imports(source: str) -> dict[str, str]:
    """Map each name that `source` imports to a statement that imports it alone."""
    statements = {}
    for node in ast.parse(source).body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"from {node.module} " if isinstance(node, ast.ImportFrom) else ""
            for alias in node.names:
                name = alias.asname or alias.name.partition(".")[0]
                statements[name] = f"{prefix}import {ast.unparse(alias)}"
    return statements
