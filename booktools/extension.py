"""The Sphinx extension: executes the book, and connects the other tools to it."""

from collections.abc import Iterable
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment
from sphinx.util import logging

from booktools import execution, launch, layout, ledger, links, marks, pages

logger = logging.getLogger(__name__)
PACKAGE_DIRECTORY = Path(__file__).parent


class ExecutedBook:
    """Gives Sphinx each notebook with newly executed outputs, not the saved ones."""

    def __init__(self) -> None:
        self.book: dict[str, NotebookNode] = {}
        self.keys: dict[str, str] = {}

    def execute_notebooks(
        self, app: Sphinx, env: BuildEnvironment, *changes: set[str]
    ) -> list[str]:
        """Fill in the outputs, and return the pages whose outputs may have changed."""
        root = Path(app.srcdir)
        if app.tags.has("preview"):
            self.book = {
                page: nbformat.read(path, as_version=4)
                for page in sorted(env.found_docs)
                if (path := root / f"{page}.ipynb").exists()
            }
        else:
            self.book = pages.notebooks(root)
        logger.info("executing the notebooks whose code, library or data changed...")
        cache = Path(app.outdir).parent / "executed"
        self.keys, failed = execution.fill_outputs(root, self.book, cache)
        if failed:  # any other exception would add Sphinx's own traceback
            raise SystemExit(
                "\n".join(f"{page}.ipynb: {error}" for page, error in failed.items())
            )
        _log_warnings(pages.numbering_faults(self.book))
        _log_warnings(ledger.Ledger(self.book).find_faults())
        for page, notebook in self.book.items():
            _log_warnings((page, fault) for fault in pages.figure_faults(notebook))
            _log_warnings((page, error) for error in pages.find_fold_errors(notebook))
        stale = [
            page
            for page, key in self.keys.items()
            if env.metadata.get(page, {}).get("book_key") != key
        ]
        return [*stale, *ledger.PAGES]

    def replace_source(self, app: Sphinx, page: str, source: list[str]) -> None:
        """Replace a page's source as Sphinx reads it."""
        if page in ledger.PAGES:
            source[0] = ledger.Ledger(self.book).fill_markers(source[0])
        elif page in self.book:
            source[0] = nbformat.writes(marks.insert_marks(page, self.book[page]))
            app.env.metadata[page]["book_key"] = self.keys[page]


def _log_warnings(faults: Iterable[tuple[str, str]]) -> None:
    for page, fault in faults:
        logger.warning(fault, location=page)


def _apply_config(app: Sphinx, config: Config) -> None:
    config.numfig = False  # sphinx-proof turns it on; the pages carry their own numbers
    config.mathjax_path = "math.js"  # loads MathJax on first use
    config.mathjax_options = {"defer": "defer"}
    config.html_static_path = [str(PACKAGE_DIRECTORY / "static")]
    config.templates_path = [
        str(PACKAGE_DIRECTORY / "templates"),
        *config.templates_path,
    ]
    references = Path(app.srcdir, "chapters", "references").glob("*.bib")
    config.bibtex_bibfiles = sorted(map(str, references))


def _invalidate_failed_build(app: Sphinx, error: Exception | None) -> None:
    """Delete the environment, or the next build would skip pages that warned."""
    if error or app.statuscode or app._warncount:
        Path(app.doctreedir, "environment.pickle").unlink(missing_ok=True)


def setup(app: Sphinx) -> dict[str, object]:
    """Register the extension. A change to its code makes Sphinx reread every page."""
    executed = ExecutedBook()
    mtimes = [path.stat().st_mtime for path in sorted(PACKAGE_DIRECTORY.rglob("*.py"))]
    app.add_config_value("book_tools", "", "env")
    app.config.book_tools = str(mtimes)
    app.setup_extension("booktools.search")
    app.setup_extension("booktools.downloads")
    app.setup_extension("booktools.marker.extension")
    app.set_html_assets_policy("always")  # math.js, also on pages with no formula
    app.add_directive("mark", marks.Mark)
    app.add_transform(layout.InDepthAnchors)
    app.add_css_file("book.css", priority=900)
    app.add_css_file("marks.css", priority=901)
    app.add_js_file("book.js", defer="defer")
    app.connect("config-inited", _apply_config, priority=900)
    app.connect("config-inited", launch.configure_buttons)
    app.connect("env-get-outdated", executed.execute_notebooks)
    app.connect("source-read", executed.replace_source)
    app.connect("doctree-read", layout.apply_conventions, priority=100)
    app.connect("doctree-read", links.collect_links, priority=900)
    app.connect("env-check-consistency", links.verify_links)
    app.connect("doctree-resolved", launch.link_workbook, priority=400)
    app.connect("doctree-resolved", launch.insert_repository_links)
    app.connect("doctree-resolved", layout.fold_sections)
    app.connect("build-finished", _invalidate_failed_build)
    return {"parallel_read_safe": False, "parallel_write_safe": True}
