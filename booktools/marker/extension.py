"""The Sphinx hooks. Without the runtime, each question only links to its workbook."""

import json
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import nbformat
import yaml
from docutils import nodes
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.util.docutils import SphinxDirective
from sphinx.util.fileutil import copy_asset

import pcalib
from booktools import pages, workbook
from booktools.exercises import PROBLEM_HEADING, find_exercises
from booktools.marker import forms, questions
from booktools.marker.runtime import RUNTIME_DIRECTORY

OUTPUT_DIRECTORY = Path("_static", "marker")
LIBRARY_PATTERNS = [
    "*.py",
    "core/**/*.py",
    "algebra/**/*.py",
    "practice/*.py",
    "practice/answer_keys/*.json",
]
NO_RUNTIME = (
    "This copy of the site was built without the checker, which <code>make book</code> "
    "adds. In a notebook, use <code>practice.steps</code>, as in "
    '<a href="checking.html">Checking your own work</a>.'
)


class DerivationForm(SphinxDirective):
    """``{derivation-form}``: its content is a YAML list of worked examples."""

    has_content = True

    def run(self) -> list[nodes.Node]:
        if not self.config.has_marker_runtime:
            return [_make_raw_html(f"<p>{NO_RUNTIME}</p>")]
        examples = yaml.safe_load("\n".join(self.content))
        return [_make_raw_html(forms.format_derivation(examples))]


def insert_fields(app: Sphinx, doctree: nodes.document, page: str) -> None:
    """Put the answer fields after each question, and the progress before the first."""
    root = Path(app.srcdir)
    workbooks = workbook.find_workbooks(root)
    page_fields = questions.list_fields(page)
    if not page_fields or page not in workbooks:
        return
    notebook = nbformat.read(root / f"{page}.ipynb", as_version=4)
    name, sections = Path(page).name, []
    for exercise in find_exercises(notebook):
        label = exercise.item.label
        fields = [field for field in page_fields if field.label == label]
        if not fields:
            continue
        url = f"{app.builder.get_relative_uri(page, workbooks[page])}#{label}"
        html = (
            f'<p class="workbook-link"><a href="{url}">Answer in the workbook</a></p>'
        )
        if app.config.has_marker_runtime:
            symbols, data = questions.run_setup(root / "chapters", notebook, exercise)
            _write_json(app, f"{label}.symbols.json", symbols)
            if any(field.kind == "code" for field in fields):
                _write_json(app, f"{label}.data.json", data)
            html = forms.format_answers(name, fields, symbols, list(data), url)
        sections.append(_find_question(doctree, exercise.item))
        _append_before_subsections(sections[-1], html)
    if app.config.has_marker_runtime:
        chapters = [
            (Path(other).name, app.env.titles[other].astext(), fields)
            for other in workbooks
            if other in app.env.titles and (fields := questions.list_fields(other))
        ]
        is_problem = sections[0][0].astext() == PROBLEM_HEADING
        parent = sections[0] if is_problem else sections[0].parent
        _append_before_subsections(parent, forms.format_progress(name, chapters))


def add_scripts(
    app: Sphinx, page: str, template: str, context: Any, doctree: nodes.document | None
) -> None:
    """Load the scripts only on the pages that have a form."""
    html = "".join(x.astext() for x in doctree.findall(nodes.raw)) if doctree else ""
    for class_name, script in [
        ("answer-form", "answers"),
        ("derivation-form", "derivation"),
    ]:
        if f'class="{class_name}"' in html:
            app.add_css_file("marker/marker.css", priority=902)
            for name in ("client", "form", script):
                app.add_js_file(f"marker/{name}.js", defer="defer")


def copy_runtime(app: Sphinx, error: Exception | None) -> None:
    """Copy Python and its packages to the site, and pack `pcalib` beside them."""
    if error or not app.config.has_marker_runtime:
        return
    output_directory = Path(app.outdir, OUTPUT_DIRECTORY, "runtime")
    copy_asset(str(Path(app.srcdir, RUNTIME_DIRECTORY)), str(output_directory))
    library = Path(pcalib.__file__).parent
    members = {
        path.relative_to(library.parent).as_posix(): path
        for pattern in LIBRARY_PATTERNS
        for path in sorted(library.glob(pattern))
    } | {"service.py": Path(__file__).with_name("service.py")}
    with ZipFile(output_directory / "pcalib.zip", "w") as archive:
        for name, path in members.items():
            archive.writestr(ZipInfo(name), path.read_bytes(), ZIP_DEFLATED)


def _find_question(doctree: nodes.document, item: pages.Item) -> nodes.section:
    for section in doctree.findall(nodes.section):
        if item.kind == "Problem":
            if section[0].astext() == PROBLEM_HEADING:
                return section
        elif item.label in section["ids"]:
            return section
    raise LookupError(f"{item.name} has no section")


def _append_before_subsections(section: nodes.Element, html: str) -> None:
    index = section.first_child_matching_class(nodes.section)
    section.insert(len(section) if index is None else index, _make_raw_html(html))


def _make_raw_html(html: str) -> nodes.raw:
    return nodes.raw("", html, format="html")


def _write_json(app: Sphinx, filename: str, data: dict[str, Any]) -> None:
    path = Path(app.outdir, OUTPUT_DIRECTORY, "questions", filename)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(data, separators=(",", ":")), encoding="utf-8")


def _detect_runtime(app: Sphinx, config: Config) -> None:
    config.has_marker_runtime = Path(app.srcdir, RUNTIME_DIRECTORY).is_dir()


def setup(app: Sphinx) -> dict[str, bool]:
    """Connect the hooks. Building or removing the runtime rewrites every page."""
    app.add_config_value("has_marker_runtime", False, "env")
    app.add_directive("derivation-form", DerivationForm)
    app.connect("config-inited", _detect_runtime)
    app.connect("doctree-resolved", insert_fields, priority=450)
    app.connect("html-page-context", add_scripts)
    app.connect("build-finished", copy_runtime)
    return {"parallel_read_safe": True, "parallel_write_safe": False}
