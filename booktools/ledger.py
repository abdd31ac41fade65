"""The ledger: each clause of each statement, and what the checks establish about it."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from booktools import pages
from pcalib.algebra import scope
from pcalib.pagecheck.markdown import find_displays
from pcalib.pagecheck.page import ASSUMED, PROSE

PAGES = ("chapters/ledger", "chapters/index")
LIST_MARKER = "<!-- the ledger is generated here -->"
CLAIM_MARKER = "<!-- the ledger's totals are generated here -->"
# The status of a clause for each scope, from the strongest to the weakest.
STATUSES = {
    scope.ALL_SIZES: "proved for all sizes",
    scope.FIXED_SIZE: "proved at a fixed size",
    scope.EXACT: "tested on examples",
    scope.NUMERICAL: "tested on examples",
    ASSUMED: "assumed",
    PROSE: "in prose only",
}
PROVED = (scope.ALL_SIZES, scope.FIXED_SIZE)


@dataclass(frozen=True)
class Check:
    """One output of a check: its position, and the metadata that it reported."""

    page: str
    cell_index: int
    anchor: str
    of: str | None = None
    scope: str = ""
    claim: str = ""
    clause: str | None = None
    display: str = ""
    reason: str = ""
    hypotheses: list[str] = field(default_factory=list)
    assumptions: list[str] = field(default_factory=list)
    provisos: list[str] = field(default_factory=list)
    problem: dict[str, str] = field(default_factory=dict)
    relations: dict[str, int] | None = None

    @property
    def rank(self) -> int:
        return list(STATUSES).index(self.scope)


def is_check_cell(cell: NotebookNode) -> bool:
    """Whether a cell is collapsed in JupyterLab, and becomes a mark on the site."""
    return "check" in cell.metadata.get("tags", [])


def list_checks(page: str, notebook: NotebookNode) -> list[Check]:
    """Return the checks whose outputs an executed or saved notebook holds."""
    known = {item.name for item in fields(Check)}
    checks: list[Check] = []
    for index, cell in enumerate(notebook.cells):
        for output in cell.get("outputs", []):
            metadata = output.get("metadata", {}).get("pcalib", {})
            if "scope" in metadata or "relations" in metadata or "reason" in metadata:
                reported = {key: metadata[key] for key in known & metadata.keys()}
                checks.append(
                    Check(page, index, f"check-{len(checks) + 1}", **reported)
                )
    return checks


class Ledger:
    """A book's statements and solutions, matched with the checks that name them."""

    def __init__(self, book: Mapping[str, NotebookNode]) -> None:
        self.book = {
            page: nb for page, nb in book.items() if not pages.is_workbook(page)
        }
        items = [(page, x) for page, nb in self.book.items() for x in pages.items(nb)]
        self.statements = [pair for pair in items if pair[1].kind in pages.RESULTS]
        self.solutions = [x for x in items if x[1].kind in ("Exercise", "Problem")]
        self.checks = [
            x for page, nb in self.book.items() for x in list_checks(page, nb)
        ]

    def find_checks(self, item: pages.Item) -> list[Check]:
        """Return the checks that name a statement or solution, the strongest first."""
        named = [x for x in self.checks if x.of == item.label and x.scope]
        return sorted(named, key=lambda check: check.rank)

    def find_clauses(self, item: pages.Item) -> list[Check]:
        """Return one check for each clause. Several that share a clause each cover a
        part of it, so the weakest gives its status."""
        clauses: dict[str, list[Check]] = {}
        for check in self.checks:
            if check.of == item.label and check.clause:
                clauses.setdefault(check.clause, []).append(check)
        weakest = [max(x, key=lambda check: check.rank) for x in clauses.values()]
        return sorted(weakest, key=_get_part)

    def classify_statement(self, item: pages.Item) -> str:
        """Return "proved", "tested" (whole, with a tested clause) or "partial"."""
        scopes = {check.scope for check in self.find_clauses(item)}
        if not scopes or scopes & {ASSUMED, PROSE}:
            return "partial"
        return "proved" if scopes <= set(PROVED) else "tested"

    def count_relations(self) -> Counter[str]:
        """Count the displayed relations by how `checks.Page` accounted for them."""
        return sum(
            (Counter(x.relations) for x in self.checks if x.relations), Counter()
        )

    def summarize(self) -> dict[str, int]:
        """Return the figures that the front page and the README quote."""
        kinds = Counter(self.classify_statement(item) for _, item in self.statements)
        relations = self.count_relations()
        return {
            "statements": len(self.statements),
            "whole": kinds["proved"] + kinds["tested"],
            "wholly_proved": kinds["proved"],
            "relations": sum(
                relations[x] for x in ("proved", "numerical", "unchecked")
            ),
            "proved_relations": relations["proved"],
        }

    def format_claim(self) -> str:
        """Return the sentence in which the book states what it has checked."""
        return (
            "Of the {relations} displayed equations and inequalities that are not "
            "definitions or hypotheses, {proved_relations} are proved by machine from "
            "the printed LaTeX. Of the {statements} theorems and propositions, {whole} "
            "have a check for every clause, and in {wholly_proved} of those every such "
            "check is a proof."
        ).format(**self.summarize())

    def find_faults(self) -> Iterator[tuple[str, str]]:
        """Yield (page, fault) for all that is unchecked, and each misdirected check."""
        for page, item in self.statements:
            if not self.find_clauses(item):
                yield (
                    page,
                    f'{item.name} has no check with of="{item.label}" and a clause',
                )
        for page, item in self.solutions:
            if not self.find_checks(item):
                yield page, f'{item.name} has no check with of="{item.label}"'
        labels = {None, *(item.label for _, item in self.statements + self.solutions)}
        for check in self.checks:
            if check.of not in labels:
                yield check.page, f'a check has of="{check.of}", which names no result'
            cell = self.book[check.page].cells[check.cell_index]
            if check.of and not is_check_cell(cell):
                yield check.page, f'the cell with of="{check.of}" needs the tag "check"'
        finished = {x.page for x in self.checks if x.relations is not None}
        for page, notebook in self.book.items():
            has_quotations = any(
                "checks.quoted(" in x.source for x in notebook.cells if is_check_cell(x)
            )
            if page not in finished and (
                has_quotations or find_displays(notebook.cells)
            ):
                yield (
                    page,
                    "the page has displays or quoted numbers but no page.finish()",
                )

    def fill_markers(self, source: str) -> str:
        """Return a page's source with the totals and the list at their markers."""
        source = source.replace(CLAIM_MARKER, self.format_claim())
        return source.replace(LIST_MARKER, self.format_markdown())

    def format_markdown(self) -> str:
        """Return the counts and the list, as MyST."""
        lines = self._format_counts()
        for page, notebook in self.book.items():
            statements = [item for where, item in self.statements if where == page]
            solutions = [item for where, item in self.solutions if where == page]
            if statements or solutions:
                lines += ["", f"## {_get_title(notebook)}"]
            for item in statements:
                is_whole = self.classify_statement(item) != "partial"
                status = "whole" if is_whole else "not whole"
                name = _format_link(item.name, page, item.label)
                lines += ["", f"**{name}** {item.title} (*{status}*)", ""]
                lines += ["::::{div} ledger-checks"]
                lines += [*map(_format_clause, self.find_clauses(item)), "::::"]
            strongest = [
                f"{_format_link(item.name, page, item.label)} ({checks[0].scope})"
                for item in solutions
                if (checks := self.find_checks(item))
            ]
            if strongest:
                lines += [
                    "",
                    f"Solutions, by their strongest check: {', '.join(strongest)}.",
                ]
        return "\n".join(lines)

    def _format_counts(self) -> list[str]:
        clauses = [x for _, item in self.statements for x in self.find_clauses(item)]
        counts = Counter(STATUSES[check.scope] for check in clauses)
        relations = self.count_relations()
        tables: dict[str, dict[str, Any]] = {
            "Clauses of statements": {x: counts[x] for x in STATUSES.values()},
            "Displayed relations": {
                "proved": relations["proved"],
                "compared with computed numbers": relations["numerical"],
                "not checked, with the reason beside them": relations["unchecked"],
                "definitions": relations["defined"],
                "hypotheses": relations["supposed"],
            },
        }
        return [
            line
            for title, rows in tables.items()
            for line in [
                f"| {title} | Count |",
                "|---|--:|",
                *(f"| {name} | {count} |" for name, count in rows.items()),
                "",
            ]
        ]


def _get_part(check: Check) -> str:
    """Return the "(a)" with which a clause starts, if it has one."""
    clause = check.clause or ""
    return clause[:3] if clause.startswith("(") else ""


def _format_clause(check: Check) -> str:
    status = STATUSES[check.scope]
    if check.scope not in (ASSUMED, PROSE):
        status = _format_link(status, check.page, check.anchor)
    assumed = f", assuming {'; '.join(check.assumptions)}" if check.assumptions else ""
    return f"- {(check.clause or '').rstrip('.')}: {status}{assumed}."


def _format_link(text: str, page: str, anchor: str) -> str:
    return f"[{text}]({Path(page).name}.ipynb#{anchor})"


def _get_title(notebook: NotebookNode) -> str:
    first = next(cell for cell in notebook.cells if cell.cell_type == "markdown")
    return next(x for x in first.source.splitlines() if x.startswith("# "))[2:]
