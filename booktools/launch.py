"""Links that need the repository's URL, and each page's link to its workbook."""

import os
import re
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.errors import ConfigError

from booktools import pages
from booktools.exercises import PROBLEM_HEADING
from booktools.workbook import find_workbooks

GITHUB_URL = re.compile(r"https://github\.com/([\w.-]+/[\w.-]+?)(?:\.git)?/?")
REPOSITORY_MARKER = "<!-- links to Binder and the repository -->"


def configure_buttons(app: Sphinx, config: Config) -> None:
    """Show the launch and repository buttons only if the repository URL is set."""
    options = config.html_theme_options
    url = os.environ.get("BOOK_REPOSITORY_URL") or options["repository_url"]
    if not url:
        options["launch_buttons"] = {}
    elif match := GITHUB_URL.fullmatch(url):
        options["repository_url"] = f"https://github.com/{match[1]}"
        options["use_repository_button"] = True
    else:
        raise ConfigError(
            f"the repository's URL must be https://github.com/OWNER/NAME, not {url!r}"
        )


def get_binder_url(config: Config, notebook_path: str) -> str | None:
    """Return the URL that opens `notebook_path` on Binder, if there is a repository."""
    options = config.html_theme_options
    if match := GITHUB_URL.fullmatch(options["repository_url"]):
        return (
            f"{options['launch_buttons']['binderhub_url']}/v2/gh/{match[1]}/"
            f"{options['repository_branch']}?urlpath=lab/tree/{notebook_path}"
        )
    return None


def insert_repository_links(app: Sphinx, doctree: nodes.document, page: str) -> None:
    """Replace REPOSITORY_MARKER with a paragraph, if there is a repository."""
    binder_url = get_binder_url(app.config, "start-here.ipynb")
    repository_url = app.config.html_theme_options["repository_url"]
    for marker in list(doctree.findall(nodes.raw)):
        if binder_url and marker.astext().strip() == REPOSITORY_MARKER:
            paragraph = nodes.paragraph("", "To install nothing, ")
            paragraph += nodes.reference(
                "", "open the book on Binder", refuri=binder_url
            )
            paragraph += nodes.Text(
                ", or use the rocket button on a notebook's page. To follow later "
                "changes, clone "
            )
            paragraph += nodes.reference("", "the repository", refuri=repository_url)
            paragraph += nodes.Text(" in place of the archive.")
            marker.replace_self(paragraph)


def link_workbook(app: Sphinx, doctree: nodes.document, page: str) -> None:
    """Point from a page's exercises, or its problem, to the workbook of its part."""
    workbook = find_workbooks(Path(app.srcdir)).get(page)
    if not workbook or pages.is_workbook(page):
        return
    for section in doctree.findall(nodes.section):
        heading = section[0].astext()
        if heading in ("Exercises", PROBLEM_HEADING):
            section.insert(1, _make_workbook_note(app, page, workbook))


def _make_workbook_note(app: Sphinx, page: str, workbook: str) -> nodes.paragraph:
    here = app.builder.get_relative_uri(page, workbook)
    note = nodes.paragraph(classes=["workbook-link"])
    fields = "the fields below or " if app.config.has_marker_runtime else ""
    note += nodes.Text(
        f"To have your answers checked before you read a solution, use {fields}"
    )
    note += nodes.reference("", "the workbook", refuri=here, internal=True)
    if binder := get_binder_url(app.config, f"{workbook}.ipynb"):
        note += nodes.Text(", which you can ")
        note += nodes.reference("", "open on Binder", refuri=binder)
    note += nodes.Text(".")
    return note
