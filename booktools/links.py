"""Links of the form ``[Proposition 2.1](02-combinations.ipynb#prop-2-1)``."""

import re
from collections.abc import Iterator

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util import logging

from booktools import pages

logger = logging.getLogger(__name__)

_KINDS = {prefix: kind for kind, prefix in pages.PREFIXES.items()}
_LABEL = re.compile(rf"({'|'.join(_KINDS)})-([a-z]?\d+[a-z]?(?:-\d+)?|[a-z]-\d+)")
_MENTION = re.compile(rf"\b(Chapter|{'|'.join(pages.PREFIXES)})s?\s({pages.NUMBER})\b")


def collect_links(app: Sphinx, doctree: nodes.document) -> None:
    """Register the page's ids as MyST link targets, and record its links."""
    metadata = app.env.metadata[app.env.docname]
    targets = metadata.setdefault("myst_slugs", {})
    for node in doctree.findall(nodes.Element):
        for anchor in node["ids"]:
            targets.setdefault(anchor, (node.line, anchor, anchor))
    metadata["book_links"] = [
        (link.astext(), link["reftarget"], link["reftargetid"] or "")
        for link in doctree.findall(addnodes.pending_xref)
        if link["reftype"] == "myst" and link["refdomain"] == "doc"
    ]


def verify_links(app: Sphinx, env: BuildEnvironment) -> None:
    """Check every link in the book, also on pages that this build does not rewrite."""
    for page in sorted(env.found_docs):
        for text, target, anchor in env.metadata[page].get("book_links", []):
            if app.tags.has("preview") and target not in env.found_docs:
                continue
            link = f"the link [{text}]({target}#{anchor})"
            anchors = env.metadata.get(target, {}).get("myst_slugs", {})
            if target not in env.found_docs or (anchor and anchor not in anchors):
                logger.warning(f"{link} has no target", location=page)
            for name in find_name_mismatches(text, target, anchor):
                logger.warning(f"{link} leads to {name}", location=page)


def find_name_mismatches(text: str, page: str, anchor: str) -> Iterator[str]:
    """Yield the name of the link's target for each different name in `text`."""
    label = _LABEL.fullmatch(anchor)
    item = label and pages.Item(_KINDS[label[1]], label[2].replace("-", "."))
    if chapter := pages.chapter_number(page):
        page_name = f"Chapter {chapter}"
    elif problem := re.search(r"/problem-(\d+)", page):
        page_name = f"Problem {problem[1]}"
    else:
        page_name = ""
    mentions = _MENTION.findall(text)
    if item and re.fullmatch(pages.NUMBER, text):  # the second of "Figures 1.1 and 1.2"
        mentions = [(item.kind, text)]
    for kind, number in mentions:
        is_page = kind in ("Chapter", "Problem") and page_name
        name = page_name if is_page else item.name if item else ""
        if name and name.lower() != f"{kind} {number}".lower():
            yield name
