"""The saved notebooks meet the book's goals, and the README claims what they show."""

import ast
from pathlib import Path

import pytest

from booktools import ledger, pages

ROOT = Path(__file__).parents[2]
BOOK = pages.notebooks(ROOT)
LEDGER = ledger.Ledger(BOOK)
CHECKER_NAMES = {"al", "checks", "page", "practice"}
# These pages document the checker itself.
REFERENCE_PAGES = {"chapters/api", "chapters/checking"}


def test_at_least_nine_tenths_of_the_displayed_relations_are_proved():
    totals = LEDGER.summarize()
    assert totals["proved_relations"] >= 0.9 * totals["relations"] > 0


def test_the_readme_claims_what_the_ledger_shows():
    readme = " ".join((ROOT / "README.md").read_text(encoding="utf-8").split())
    assert LEDGER.format_claim() in readme


def test_no_markdown_page_has_a_display():
    paths = (ROOT / "chapters").glob("*.md")
    assert [x.name for x in paths if "$$" in x.read_text(encoding="utf-8")] == []


def list_visible_statements():
    for page, notebook in LEDGER.book.items():
        for cell in notebook.cells:
            tags = set(cell.metadata.get("tags", []))
            is_hidden = tags & {"check", "hide-input", "remove-input", "remove-cell"}
            if (
                cell.cell_type == "code"
                and not is_hidden
                and page not in REFERENCE_PAGES
            ):
                yield from ast.parse(cell.source).body


def test_checker_calls_are_at_most_15_percent_of_the_visible_code():
    line_count = checker_line_count = 0
    for statement in list_visible_statements():
        length = statement.end_lineno - statement.lineno + 1
        names = {x.id for x in ast.walk(statement) if isinstance(x, ast.Name)}
        line_count += length
        checker_line_count += length * bool(names & CHECKER_NAMES)
    assert checker_line_count <= 0.15 * line_count


@pytest.mark.parametrize(
    ("scopes", "expected"),
    [
        (["all sizes", "symbolic at a fixed size"], "proved"),
        (["all sizes", "numerical"], "tested"),
        (["all sizes", "assumed"], "partial"),
        (["numerical", "in prose only"], "partial"),
        ([], "partial"),
    ],
)
def test_a_statement_is_as_strong_as_its_weakest_check(scopes, expected):
    empty = ledger.Ledger({})
    empty.checks = [ledger.Check("", 0, "", "thm-1", x, clause="(a)") for x in scopes]
    assert empty.classify_statement(pages.Item("Theorem", "1")) == expected
