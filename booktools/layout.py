"""Turn the plain conventions of a notebook into figures, folds and anchors."""

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.transforms import SphinxTransform
from sphinx.util import logging
from sphinx_proof.nodes import proof_node, unenumerable_node

from booktools import pages

logger = logging.getLogger(__name__)
FOLD_CLASSES = {"solution": pages.SOLUTION, "in-depth": pages.IN_DEPTH}


class InDepthAnchors(SphinxTransform):
    """Give the section "In depth: Title" the anchors of a section "Title" as well."""

    default_priority = 800  # MyST resolves links within a page at 879

    def apply(self, **kwargs: object) -> None:
        for section in self.document.findall(nodes.section):
            if pages.IN_DEPTH.match(section[0].astext()):
                anchor = nodes.make_id(section["ids"][0].removeprefix("in-depth-"))
                if anchor and anchor not in self.document.ids:
                    section["ids"].append(anchor)
                    self.document.ids[anchor] = section
        slugs = getattr(self.document, "myst_slugs", {})
        for slug, target in list(slugs.items()):
            slugs.setdefault(slug.removeprefix("in-depth-"), target)


def apply_conventions(app: Sphinx, doctree: nodes.document) -> None:
    """Convert the notebook's conventions to nodes, with each label as an id."""
    _label_headings(doctree)
    _convert_statements(doctree)
    _convert_proofs(doctree)
    _attach_captions(doctree)


def fold_sections(app: Sphinx, doctree: nodes.document, page: str) -> None:
    """Wrap each "Solution" and "In depth:" section in a closed ``<details>``."""
    for section in doctree.findall(nodes.section):
        title, *body = section.children
        for class_name, pattern in FOLD_CLASSES.items():
            if pattern.match(title.astext()):
                opening = _make_raw_html(
                    f'<details class="fold {class_name}"><summary>'
                )
                section[:] = [opening, title, _make_raw_html("</summary>"), *body]
                section += _make_raw_html("</details>")


def _make_raw_html(text: str) -> nodes.raw:
    return nodes.raw("", text, format="html")


def _label_headings(doctree: nodes.document) -> None:
    for section in doctree.findall(nodes.section):
        if match := pages.HEADING.match(section[0].astext()):
            section["ids"].insert(0, pages.Item(match["kind"], match["number"]).label)


def _convert_statements(doctree: nodes.document) -> None:
    """Replace sphinx-proof's nodes, which emit duplicate ids, with admonitions."""
    for statement in list(doctree.findall(unenumerable_node)):
        title, body = statement.children
        kind = statement["realtype"].title()
        box = nodes.admonition()
        box += nodes.title("", "", nodes.Text(kind), *title.children)
        box += body.children
        statement.replace_self(box)
        box["classes"] = ["statement", statement["realtype"]]
        number = statement["title"].strip().partition(":")[0]
        if kind in pages.RESULTS:
            label = pages.Item(kind, number).label
            if statement["label"] != label:
                logger.warning(
                    f"{kind} {number} needs the label {label}", location=statement
                )


def _convert_proofs(doctree: nodes.document) -> None:
    for proof in list(doctree.findall(proof_node)):
        opening = proof.next_node(nodes.Text)
        rest = nodes.Text(opening.astext().removeprefix("Proof."))
        opening.parent.replace(opening, [nodes.strong("", "Proof."), rest])
        body = nodes.container("", *proof[0].children, classes=["written-proof"])
        proof.replace_self(body)


def _attach_captions(doctree: nodes.document) -> None:
    """Join each caption paragraph to the last output of the cell above it."""
    for strong in list(doctree.findall(nodes.strong)):
        paragraph, match = strong.parent, pages.CAPTION.fullmatch(strong.astext())
        if not match or paragraph.astext().find(match[0]) != 0:
            continue
        cell = paragraph.previous_sibling()
        outputs = [] if cell is None else list(cell.findall(_is_output))
        if not outputs:
            logger.warning(f"{match[0]} follows no figure", location=paragraph)
            continue
        figure = nodes.figure(ids=[pages.Item("Figure", match["number"]).label])
        outputs[-1].parent.replace(outputs[-1], figure)
        figure += [outputs[-1], nodes.caption("", "", *paragraph.children)]
        paragraph.parent.remove(paragraph)


def _is_output(node: nodes.Node) -> bool:
    return isinstance(node, nodes.container) and node.get("nb_element") == "mime_bundle"
