"""What the book holds: its pages in order, and the numbered things on each."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import nbformat
import yaml
from nbformat import NotebookNode

RESULTS = {
    "Theorem": "thm",
    "Proposition": "prop",
    "Lemma": "lem",
    "Corollary": "cor",
}
PREFIXES = {**RESULTS, "Exercise": "ex", "Problem": "problem", "Figure": "fig"}
NUMBER = r"[A-Z]?\d+[a-z]?(?:\.\d+)?|[A-Z]\.\d+"  # 4, 2.1, P4.1, N.1

HEADING = re.compile(rf"(?P<kind>Exercise|Problem) (?P<number>{NUMBER}): (?P<title>.*)")
CAPTION = re.compile(rf"(?P<kind>Figure) (?P<number>{NUMBER})\.")
SOLUTION = re.compile(r"Solution\b")
IN_DEPTH = re.compile(r"In depth: ")
_FOLD_HEADING = re.compile(rf"^#+ (?:{SOLUTION.pattern}|{IN_DEPTH.pattern})", re.M)
_STATEMENT = rf"(?P<kind>(?i:{'|'.join(RESULTS)}))\}} *(?P<number>{NUMBER})?:? *"
_SOURCES = [
    re.compile(rf"^[:`]+\{{prf:{_STATEMENT}(?P<title>.*)", re.MULTILINE),
    re.compile(rf"^#+ {HEADING.pattern}", re.MULTILINE),
    re.compile(rf"^\*\*{CAPTION.pattern}\*\*(?P<title>)", re.MULTILINE),
]
INTERACTIVE = '<div class="pcalib-figure"'


@dataclass(frozen=True)
class Item:
    """A result, exercise, problem or figure, with the number its author gave it."""

    kind: str
    number: str
    title: str = ""

    @property
    def name(self) -> str:
        """What the text calls it: ``Proposition 2.1``."""
        return f"{self.kind} {self.number}"

    @property
    def label(self) -> str:
        """What links and checks call it: ``prop-2-1``."""
        return f"{PREFIXES[self.kind]}-{self.number.lower().replace('.', '-')}"


def parts(root: Path) -> dict[str, list[str]]:
    """Return each part's caption and its pages, such as ``chapters/01-variance``."""
    toc = yaml.safe_load((root / "_toc.yml").read_text(encoding="utf-8"))
    return {
        part["caption"]: [chapter["file"] for chapter in part["chapters"]]
        for part in toc["parts"]
    }


def notebooks(root: Path) -> dict[str, NotebookNode]:
    """Read the notebooks that the table of contents lists, in its order."""
    return {
        page: nbformat.read(path, as_version=4)
        for pages in parts(root).values()
        for page in pages
        if (path := root / f"{page}.ipynb").exists()
    }


def is_workbook(page: str) -> bool:
    """Whether a page is a generated copy of other pages' questions."""
    return Path(page).name.startswith("workbook-")


def chapter_number(page: str) -> str | None:
    """Return ``"4"`` for ``chapters/04-unit-norm``, and None for other pages."""
    match = re.match(r"\d+", Path(page).name)
    return str(int(match[0])) if match else None


def items(notebook: NotebookNode) -> list[Item]:
    """Return the numbered things in a notebook, in reading order."""
    text = "\n\n".join(c.source for c in notebook.cells if c.cell_type == "markdown")
    matches = [match for pattern in _SOURCES for match in pattern.finditer(text)]
    return [
        Item(match["kind"].title(), match["number"] or "", match["title"].strip())
        for match in sorted(matches, key=re.Match.start)
    ]


def numbering_faults(book: Mapping[str, NotebookNode]) -> Iterator[tuple[str, str]]:
    """Yield (page, fault) wherever a number is missing, repeated or out of turn.

    Results of all kinds share a counter; figures and exercises have their own. A
    number with no dot, such as Theorem 6, is fixed and belongs to no counter.
    """
    last: Counter[tuple[str, str]] = Counter()
    seen = set()
    for page, notebook in book.items():
        for item in [] if is_workbook(page) else items(notebook):
            prefix, dot, count = item.number.partition(".")
            counter = ("Result" if item.kind in RESULTS else item.kind, prefix)
            expected = f"{chapter_number(page) or prefix}.{last[counter] + 1}"
            if not item.number:
                yield page, f"the {item.kind.lower()} {item.title!r} has no number"
            elif item.label in seen:
                yield page, f"{item.name} appears twice"
            elif dot and item.number != expected:
                yield page, f"{item.name} should be numbered {expected}"
            seen.add(item.label)
            if dot:
                last[counter] = int(count)


def is_interactive(output: NotebookNode) -> bool:
    """Whether a cell's output is one of the figures that move."""
    return output.get("data", {}).get("text/html", "").startswith(INTERACTIVE)


def is_picture(output: NotebookNode) -> bool:
    """Whether an output is a static figure, or a saved one with only its metadata."""
    mime_types = {*output.get("data", {}), *output.get("metadata", {})}
    is_image = bool(mime_types & {"image/png", "image/svg+xml"})
    return is_image and not is_interactive(output)


def figure_faults(notebook: NotebookNode) -> Iterator[str]:
    """Yield a fault for each figure of an executed notebook without caption or alt.

    A saved notebook has lost its pictures but kept their metadata, so it will do too.
    """
    for position, cell in enumerate(notebook.cells):
        outputs = cell.get("outputs", [])
        pictures = list(filter(is_picture, outputs))
        count = len(pictures) + sum(map(is_interactive, outputs))
        if not count:
            continue
        where = f"the figure drawn by {cell.source.splitlines()[-1]!r}"
        following = "".join(c.source for c in notebook.cells[position + 1 :][:1])
        if count > 1:
            yield f"{where} shares its cell with another"
        if not _SOURCES[-1].match(following.lstrip()):
            yield f"{where} is not followed by a '**Figure N.M.**' caption"
        if pictures and not cell.metadata.get("mystnb", {}).get("image", {}).get("alt"):
            yield f"{where} has no alt text"


def starts_solution(cell: NotebookNode) -> bool:
    """Whether a cell opens with a "Solution" heading, which JupyterLab can fold."""
    heading = re.match(rf"#+ {SOLUTION.pattern}", cell.source)
    return cell.cell_type == "markdown" and heading is not None


def starts_fold(cell: NotebookNode) -> bool:
    """Whether `cell` opens with a "Solution" or "In depth:" heading."""
    return cell.cell_type == "markdown" and bool(_FOLD_HEADING.match(cell.source))


def find_fold_errors(notebook: NotebookNode) -> Iterator[str]:
    """Yield an error for each heading that JupyterLab could not collapse."""
    for cell in notebook.cells:
        for line in cell.source.splitlines()[1:]:
            if cell.cell_type == "markdown" and _FOLD_HEADING.match(line):
                yield f"the heading {line!r} must be the first line of its cell"
