"""The runnable book as a zip archive, and the download menu of each page."""

import re
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from docutils import nodes
from sphinx.application import Sphinx

from booktools import pages

ARCHIVE_NAME = "pca-book.zip"
# An allowlist: a reader's own files in chapters/ or data/ must not be published.
ARCHIVE_PATTERNS = (
    *("README.md", "CHANGELOG.md", "LICENSE", "LICENSE-TEXT.md", "Makefile"),
    *("pyproject.toml", "requirements*.txt", "runtime.txt", "conftest.py"),
    *("package.json", "package-lock.json", "eslint.config.mjs"),
    *(".npmrc", ".python-version", "_config.yml", "_toc.yml"),
    *("start", "start-here.ipynb", "chapters/index.md", "chapters/references/*.bib"),
    *(
        "chapters/wines.png",
        "chapters/bookfigures/**/*",
        "data/README.md",
        "data/make_*",
    ),
    *("benchmarks/**/*", "booktools/**/*", "docs/**/*", "pcalib/**/*", "tests/**/*"),
)
CACHE_DIRECTORIES = {"__pycache__", ".ipynb_checkpoints"}
_DATA_TABLE_ROW = re.compile(r"^\| `([^`/]+)` \|", re.MULTILINE)
MENU_LABELS = {
    ".ipynb": "This notebook (.ipynb): runs inside the whole book",
    ".md": "This page (.md): plain text",
    ".pdf": "Print this page, or save it as a PDF",
}


def list_archive_files(root: Path) -> list[Path]:
    """Return the book's sources, with the data files listed in data/README.md."""
    page_names = [page for part in pages.parts(root).values() for page in part]
    patterns = [
        *ARCHIVE_PATTERNS,
        *(f"{page}.{suffix}" for page in page_names for suffix in ("ipynb", "md")),
        *(
            f"data/{name}"
            for readme in root.glob("data/README.md")
            for name in _DATA_TABLE_ROW.findall(readme.read_text(encoding="utf-8"))
        ),
    ]
    paths = {path for pattern in patterns for path in root.glob(pattern)}
    return sorted(
        path
        for path in paths
        if path.is_file() and CACHE_DIRECTORIES.isdisjoint(path.relative_to(root).parts)
    )


def write_archive(app: Sphinx, error: Exception | None) -> None:
    """Write ARCHIVE_NAME to the site's root, with one top-level directory."""
    if error or app.tags.has("preview"):
        return
    root, archive_path = Path(app.srcdir), Path(app.outdir, ARCHIVE_NAME)
    with ZipFile(archive_path, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
        for path in list_archive_files(root):
            archive.write(path, archive_path.stem / path.relative_to(root))


def extend_download_menu(
    app: Sphinx,
    page: str,
    template: str,
    context: dict[str, Any],
    doctree: nodes.document | None,
) -> None:
    """Add the archive to the theme's menu, and state what each download needs."""
    for menu in context.get("header_buttons", []):
        if menu.get("label") != "download-buttons":
            continue
        for button in menu["buttons"]:
            button.update(text=MENU_LABELS[button["text"]], tooltip=None)
        archive_button = {
            "type": "link",
            "url": context["pathto"](ARCHIVE_NAME, 1),
            "text": "The whole book (.zip): needs Python 3.14, so not Colab",
            "icon": "fas fa-file-zipper",
            "label": "download-archive-button",
        }
        menu["buttons"].insert(0, archive_button)


def setup(app: Sphinx) -> dict[str, object]:
    """Register the event handlers."""
    app.connect("html-page-context", extend_download_menu, priority=502)  # theme: 501
    app.connect("build-finished", write_archive)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
