"""Replace a page's check cells by small marks that open to show what was checked."""

import ast
import json
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from html import escape
from urllib.parse import quote

from docutils import nodes
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell
from sphinx.util.docutils import SphinxDirective

from booktools.ledger import Check, is_check_cell, list_checks
from pcalib.algebra import scope
from pcalib.pagecheck.markdown import NAME_COMMENT, find_displays

FENCE = "~" * 8
LABELS = {
    scope.ALL_SIZES: "proved",
    scope.FIXED_SIZE: "proved at a fixed size",
    scope.EXACT: "checked exactly",
    scope.NUMERICAL: "checked numerically",
}


class Mark(SphinxDirective):
    """``{mark} KIND ANCHORS LABEL``: a closed ``<details>``. KIND is its CSS class."""

    required_arguments = 3
    final_argument_whitespace = True
    has_content = True

    def run(self) -> list[nodes.Node]:
        kind, anchors, label = self.arguments
        body = nodes.container(ids=anchors.split(","))
        self.state.nested_parse(self.content, self.content_offset, body)
        opening = (
            f'<details class="check-mark {kind}"><summary>{escape(label)}</summary>'
        )
        return [
            nodes.raw("", opening, format="html"),
            body,
            nodes.raw("", "</details>", format="html"),
        ]


def insert_marks(page: str, notebook: NotebookNode) -> NotebookNode:
    """Return a copy of an executed notebook with marks in place of its check cells."""
    displays = find_displays(notebook.cells)
    names = {display.name for display in displays if display.name}
    by_display, by_cell = defaultdict(list), defaultdict(list)
    for check in list_checks(page, notebook):
        if check.display in names:
            by_display[check.display].append(check)
        elif check.scope in LABELS:
            by_cell[check.cell_index].append(check)
    cells = list(notebook.cells)
    for display in reversed(displays):
        source = cells[display.cell_index].source
        indent = " " * (display.start - source.rfind("\n", 0, display.start) - 1)
        marked = NAME_COMMENT.sub("", source[display.start : display.end])
        if checks := by_display[display.name]:
            mark = _format_display_mark(checks, notebook)
            marked += "\n\n" + textwrap.indent(mark, indent) + "\n"
        source = source[: display.start] + marked + source[display.end :]
        cells[display.cell_index] = NotebookNode(
            cells[display.cell_index], source=source
        )
    for index, cell in enumerate(cells):
        if is_check_cell(cell):
            mark = _format_cell_mark(by_cell[index], cell.source, f"numbers-{index}")
            cells[index] = new_markdown_cell(mark)
    return NotebookNode(notebook, cells=cells)


def _format_display_mark(checks: list[Check], notebook: NotebookNode) -> str:
    if checks[0].reason:
        label = "assumed" if checks[0].assumptions else "not checked"
        return _format_mark("unchecked", checks, label, [checks[0].reason])
    paragraphs = [line for check in checks for line in _describe(check)]
    code = [
        statement
        for index in dict.fromkeys(check.cell_index for check in checks)
        for statement in _find_statements(
            notebook.cells[index].source, checks[0].display
        )
    ]
    if symbols := checks[0].problem.get("symbols"):
        paragraphs.append(f"```text\n{symbols}\n```")
    paragraphs.append("```python\n" + "\n".join(code) + "\n```")
    label = LABELS[checks[0].scope]
    if any(check.assumptions for check in checks):
        label += ", using a named theorem"
    return _format_mark("checked", checks, label, paragraphs)


def _format_cell_mark(checks: list[Check], source: str, anchor: str) -> str:
    """A cell that only declares symbols or proves displays leaves no mark."""
    if not checks and "checks.quoted(" not in source:
        return ""
    paragraphs = [line for check in checks for line in _describe(check)]
    if "checks.quoted(" in source:
        paragraphs.append("The numbers in the text agree with the computed values.")
    # "Proved" here would seem to cover the whole paragraph above.
    label = {0: "numbers checked", 1: "1 check"}.get(
        len(checks), f"{len(checks)} checks"
    )
    paragraphs.append(f"```python\n{source}\n```")
    return _format_mark("checked", checks, label, paragraphs, anchor)


def _format_mark(
    kind: str, checks: list[Check], label: str, paragraphs: list[str], anchor: str = ""
) -> str:
    anchors = ",".join(check.anchor for check in checks) or anchor
    body = "\n\n".join(paragraphs)
    return f"{FENCE}{{mark}} {kind} {anchors} {label}\n\n{body}\n{FENCE}"


def _describe(check: Check) -> Iterator[str]:
    link = ""
    if check.problem:
        target = "derivation.html#problem=" + quote(json.dumps(check.problem))
        link = f' <a href="{target}">Edit this derivation</a>'
    yield f"**Scope: {check.scope}.** {check.claim}{link}"
    if check.hypotheses:
        yield "Hypotheses: " + "; ".join(f"${x}$" for x in check.hypotheses) + "."
    if check.assumptions:
        yield "Assumed without a check: " + "; ".join(check.assumptions) + "."
    if check.provisos:
        yield "Provided that " + "; ".join(f"${x}$" for x in check.provisos) + "."


def _find_statements(source: str, name: str) -> list[str]:
    """Return the statements of a cell that check the display with this name."""
    return [
        ast.get_source_segment(source, statement) or ""
        for statement in ast.parse(source).body
        if any(
            isinstance(node, ast.Call)
            and node.args
            and getattr(node.args[0], "value", None) == name
            for node in ast.walk(statement)
        )
    ] or [source]
