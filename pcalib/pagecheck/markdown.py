"""Find the displays, statements and numbers in a notebook's Markdown."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

type Cells = Sequence[Mapping[str, Any]]

_DISPLAY = re.compile(r"\$\$(?P<latex>.*?)\$\$(?: *\((?P<label>[\w-]+)\))?", re.DOTALL)
_CODE = re.compile(r"^ *```\w*\n.*?^ *```|`[^`\n]+`", re.DOTALL | re.MULTILINE)
_NUMBER = re.compile(r"(?:(?<![\w)}])-)?\d+(?:,\d{3})*(?:\.\d+)?(?:e-?\d+)?%?")
_NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve"
NAME_COMMENT = re.compile(r"^[ \t]*% *([\w-]+) *\n", re.MULTILINE)


@dataclass(frozen=True)
class Display:
    """The LaTeX between two ``$$``, and its span in the cell at `cell_index`.

    Its name is its equation label or its ``% name`` line, or empty with neither.
    """

    name: str
    latex: str
    cell_index: int
    start: int
    end: int


def find_displays(cells: Cells) -> list[Display]:
    displays = []
    for index, cell in enumerate(cells):
        if cell["cell_type"] == "markdown":
            text = _CODE.sub(lambda code: " " * len(code[0]), "".join(cell["source"]))
            for match in _DISPLAY.finditer(text):
                comment = NAME_COMMENT.search(match["latex"])
                name = comment[1] if comment else match["label"] or ""
                latex = NAME_COMMENT.sub("", match["latex"]).strip()
                displays.append(Display(name, latex, index, *match.span()))
    return displays


def join_markdown(cells: Cells) -> str:
    sources = (cell["source"] for cell in cells if cell["cell_type"] == "markdown")
    return "\n\n".join(map("".join, sources))


def find_statement(markdown: str, label: str) -> str | None:
    """Return the text of the theorem or proposition with this label."""
    pattern = rf"^:label: {re.escape(label)}\n(.*?)^:::"
    match = re.search(pattern, markdown, re.DOTALL | re.MULTILINE)
    return match[1] if match else None


def list_numbers(text: str) -> list[str]:
    r"""Return the numbers in prose or LaTeX, other than subscripts and exponents.

    >>> list_numbers(r"$\lambda_1^2 = -1{,}900.5$, or 64\%")
    ['-1,900.5', '64%']
    """
    text = re.sub(r"\]\([^)]*\)|[_^](\{[^{}]*\}|\d)", " ", text)
    text = text.replace("{,}", ",").replace(r"\%", "%").replace("−", "-")
    return _NUMBER.findall(text)


def find_unprinted_quotations(cells: Cells) -> Iterator[str]:
    """Yield each text passed to ``checks.quoted`` that the adjacent prose lacks.

    The adjacent prose is the Markdown just before and just after a run of code cells.
    """
    runs = [list(run) for _, run in groupby(cells, key=lambda cell: cell["cell_type"])]
    for index, run in enumerate(runs):
        if run[0]["cell_type"] != "code":
            continue
        neighbours = [
            cell for cells in runs[max(index - 1, 0) : index + 2] for cell in cells
        ]
        prose = join_markdown(neighbours)
        printed = set(list_numbers(prose))
        words = set(re.findall("[a-z]+", prose.lower()))
        printed |= {str(k) for k, x in enumerate(_NUMBER_WORDS.split()) if x in words}
        for cell in run:
            for argument in _list_quotations("".join(cell["source"])):
                text = argument.value if isinstance(argument, ast.Constant) else ""
                if str(text).replace("−", "-") not in printed:
                    yield ast.unparse(argument)


def _list_quotations(source: str) -> list[ast.expr]:
    if "checks.quoted(" not in source:  # Other cells may hold IPython's own syntax.
        return []
    return [
        argument
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "checks.quoted"
        for argument in node.args[1:]
    ]
