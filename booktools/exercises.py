"""Split a page into its exercises, each a question and a solution."""

import ast
import re
from dataclasses import dataclass, field

from nbformat import NotebookNode

from booktools import ledger, pages

NAVIGATION_TAG = "workbook-link"  # Cells that `booktools.refresh` generates.
PROBLEM_HEADING = "The problem"
TARGET = re.compile(r"^\([\w-]+\)=\n+", re.MULTILINE)  # A MyST anchor.
_HEADING = re.compile(rf"(?:{TARGET.pattern})*(?P<level>#+) (?P<text>.*)", re.MULTILINE)


@dataclass
class Exercise:
    """The cells of a question, from its heading on, and those of its solution."""

    item: pages.Item
    question: list[NotebookNode] = field(default_factory=list)
    solution: list[NotebookNode] = field(default_factory=list)

    @property
    def setup_code(self) -> str:
        """The code that defines the question's data and symbols."""
        return "\n\n".join(_list_code(self.question))

    @property
    def answer_names(self) -> list[str]:
        """The names that the solution declares with `practice.answer`."""
        return [
            ast.literal_eval(node.args[0])
            for source in _list_code(self.solution)
            if "practice.answer(" in source
            for node in ast.walk(ast.parse(source))
            if isinstance(node, ast.Call)
            and ast.unparse(node.func) == "practice.answer"
        ]


def is_navigation_cell(cell: NotebookNode) -> bool:
    return NAVIGATION_TAG in cell.metadata.get("tags", [])


def find_exercises(notebook: NotebookNode) -> list[Exercise]:
    """Return the exercises of a chapter, or the one problem of a problem page."""
    exercises: list[Exercise] = []
    section: list[NotebookNode] = []
    item = None
    for cell in notebook.cells:
        heading = cell.cell_type == "markdown" and _HEADING.match(cell.source)
        if heading:
            numbered = pages.HEADING.match(heading["text"])
            item = pages.Item(**numbered.groupdict()) if numbered else item
            is_exercise = numbered and numbered["kind"] == "Exercise"
            if item and (is_exercise or heading["text"] == PROBLEM_HEADING):
                exercises.append(Exercise(item))
                section = exercises[-1].question
            elif exercises and pages.starts_solution(cell):
                section = exercises[-1].solution
            elif len(heading["level"]) <= 2:
                section = []
        is_question = bool(exercises) and section is exercises[-1].question
        is_check = is_question and ledger.is_check_cell(cell)
        if not is_check and not is_navigation_cell(cell):
            section.append(cell)
    return exercises


def _list_code(cells: list[NotebookNode]) -> list[str]:
    return [cell.source for cell in cells if cell.cell_type == "code"]
