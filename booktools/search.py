"""Build the search index: one entry per section, statement and figure.

The index is a script, not JSON, so that search also works from a ``file:`` URL.
``static/search.js`` ranks the entries.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypedDict

from bs4 import BeautifulSoup, Tag
from docutils import nodes
from sphinx.application import Sphinx

from booktools import pages

# Private-use characters that enclose the TeX of an inline formula in an entry.
MATH_START, MATH_END = "\ue000", "\ue001"
EXCLUDED = (
    "script, style, svg, form, button, label, summary:not(.fold > *), .headerlink, "
    ".workbook-link, .toctree-wrapper, .check, .check-mark, .pcalib-figure, "
    ".answer-fields, .output.stream, .output.text_plain, .output.text_html"
)
# Searchable, but never quoted: code, and whatever would give an answer away.
UNQUOTED = "pre, details.solution, details.sd-dropdown"
LEDGER_PAGE = "chapters/ledger"
ENTRY_ELEMENTS = "section, .statement, figure[id]"
BLOCK_ELEMENTS = "p, li, dt, dd, td, th, div, pre, h1, h2, h3, h4, h5, h6"
_NUMBERED_NAME = re.compile(rf"({'|'.join(pages.PREFIXES)}) ({pages.NUMBER})\b")


class Entry(TypedDict):
    """A search result. `name` is its numbered name, such as "Exercise 7.3", or ""."""

    url: str
    page: str
    name: str
    title: str
    text: str
    keywords: str


def extract_entries(page: str, body: str) -> list[Entry]:
    """Return the entries of the HTML `body` of `page`, in document order."""
    soup = BeautifulSoup(body, "html.parser")
    for element in soup.select(EXCLUDED):
        element.extract()
    _flatten_math(soup)
    for block in soup.select(BLOCK_ELEMENTS):
        block.append(" ")
    root = soup.section
    if root is None or root.h1 is None:
        return []
    page_title = _get_text(root.h1)
    # Innermost first: each entry is removed from the one that encloses it.
    elements = soup.select(ENTRY_ELEMENTS)[::-1]
    entries = [
        entry
        for element in elements
        for entry in _extract_entry(element, page, page_title, element is root)
    ][::-1]
    # The sections of these pages repeat other pages.
    return entries[:1] if pages.is_workbook(page) or page == LEDGER_PAGE else entries


def _flatten_math(soup: BeautifulSoup) -> None:
    """Replace each inline formula with its marked TeX, and each display with "…"."""
    for formula in soup.select(".math"):
        tex = formula.get_text()[2:-2]
        is_inline = formula.name == "span"
        formula.replace_with(f"{MATH_START}{tex}{MATH_END}" if is_inline else " … ")


def _extract_entry(
    element: Tag, page: str, page_title: str, is_root: bool
) -> Iterator[Entry]:
    """Remove `element` from its tree, and yield its entry unless it has none."""
    heading = element.select_one("h1, h2, h3, h4, h5, h6, .admonition-title, strong")
    if heading is None or pages.SOLUTION.match(title := _get_text(heading)):
        return
    match = _NUMBERED_NAME.match(title)
    anchor = element.get("id")
    # A section's title can begin with the name of a theorem that it merely discusses.
    name = match[0] if match and pages.Item(match[1], match[2]).label == anchor else ""
    is_in_solution = element.find_parent("details", class_="solution") is not None
    if is_in_solution and not name:
        return  # its words count towards the exercise
    if is_root and (number := pages.chapter_number(page)):
        name = f"Chapter {number}"
    heading.extract()
    element.extract()
    unquoted = " ".join(_get_text(part.extract()) for part in element.select(UNQUOTED))
    yield Entry(
        url=f"{page}.html" + ("" if is_root or not anchor else f"#{anchor}"),
        page=page_title,
        name=name,
        title=title.removesuffix("."),
        text=_get_text(element),
        keywords=" ".join(sorted(set(re.findall(r"[^\W\d]\w+", unquoted.lower())))),
    )


def _get_text(element: Tag) -> str:
    return " ".join(element.get_text().split())


def _get_entries_path(app: Sphinx, page: str) -> Path:
    return Path(app.doctreedir, "search", f"{page}.json")


def save_page_entries(
    app: Sphinx,
    page: str,
    template: str,
    context: dict[str, Any],
    doctree: nodes.document | None,
) -> None:
    """Store the entries of `page`, because a later build may not rewrite the page."""
    if doctree is not None:
        path = _get_entries_path(app, page)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(json.dumps(extract_entries(page, context["body"])).encode())


def write_index(app: Sphinx, error: Exception | None) -> None:
    """Merge the entries of all pages, in reading order, into ``search-entries.js``."""
    if error:
        return
    entries = [
        entry
        for page in app.env.collect_relations()
        for entry in json.loads(_get_entries_path(app, page).read_bytes())
    ]
    script = f"window.searchEntries = {json.dumps(entries, ensure_ascii=False)};"
    Path(app.outdir, "search-entries.js").write_text(script, encoding="utf-8")


def setup(app: Sphinx) -> dict[str, object]:
    """Register the event handlers."""
    # The priority is low so that the body is read before anything is added to it.
    app.connect("html-page-context", save_page_entries, priority=100)
    app.connect("build-finished", write_index)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
