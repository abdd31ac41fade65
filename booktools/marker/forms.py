"""The HTML of the answer fields, the progress table and the derivation form."""

import json
from html import escape
from typing import Any

from booktools.marker.questions import Field
from pcalib.practice.typed import LIBRARY_NAMES

CODE_KINDS = ("function", "code")
DERIVATION_FIELDS = {
    "symbols": ("Symbols and definitions, one to a line", 4),
    "hypotheses": ("Hypotheses, one to a line, if any", 2),
    "steps": ("Steps, one to a line", 5),
}
PLAIN_TEXT = (
    'autocomplete="off" autocapitalize="off" autocorrect="off" spellcheck="false"'
)
VERDICT = '<div class="answer-verdict" role="status"></div>'


def format_answers(
    page: str,
    fields: list[Field],
    symbols: dict[str, Any],
    data_names: list[str],
    workbook_url: str,
) -> str:
    """Return the box with a form for each of one exercise's `fields`."""
    kinds = {field.kind for field in fields}
    notes = []
    if symbols and kinds - set(CODE_KINDS):
        names = ", ".join(_format_symbol(*item) for item in symbols.items())
        notes.append(
            f"Symbols: {names}. Type a formula plainly or in LaTeX "
            '(<a href="derivation.html#what-you-can-type">syntax</a>).'
        )
    if "numbers" in kinds:
        notes.append(
            "Type numbers as <code>7/3</code> or <code>sqrt(2)</code>, and a matrix "
            "by rows, as <code>[[1, 2], [3, 4]]</code>."
        )
    if kinds & set(CODE_KINDS):
        given = data_names if "code" in kinds else []
        names = ", ".join(f"<code>{x}</code>" for x in ["np", *LIBRARY_NAMES, *given])
        notes.append(f"Python code can use {names}. Ctrl+Enter checks it.")
    forms = "".join(_format_field(page, field, bool(symbols)) for field in fields)
    return (
        f'<div class="answer-fields"><p class="answer-title"><strong>Your answer'
        f'{"s" * (len(fields) > 1)}</strong> <a href="{escape(workbook_url)}">Open in '
        f'the workbook</a></p><p class="answer-help">{" ".join(notes)}</p>{forms}</div>'
    )


def format_progress(page: str, chapters: list[tuple[str, str, list[Field]]]) -> str:
    """Return the progress of each (page, title, fields), which a script fills in."""
    rows = "".join(
        f'<tr data-keys="{" ".join(field.key_hash for field in fields)}"'
        f"{' data-current' * (name == page)}>"
        f'<th scope="row"><a href="{name}.html#{fields[0].label}">{escape(title)}</a>'
        f"</th><td>0 of {len(fields)}</td></tr>"
        for name, title, fields in chapters
    )
    return (
        f'<details class="answer-progress" data-page="{page}"><summary>Your progress'
        "</summary><p>Your answers are stored only in this browser.</p><table><thead>"
        '<tr><th scope="col">Page</th><th scope="col">Right answers</th></tr></thead>'
        f'<tbody>{rows}</tbody></table><p><button type="button" data-clear="page">'
        'Clear this page</button> <button type="button" data-clear="all">Clear all '
        "pages</button></p></details>"
    )


def format_derivation(examples: list[dict[str, str]]) -> str:
    """Return the derivation form, which opens with the first of `examples`."""
    problems = [
        {x: example.get(x, "").strip() for x in DERIVATION_FIELDS}
        for example in examples
    ]
    buttons = " ".join(
        f'<button type="button" data-problem="{escape(json.dumps(problem))}">'
        f"{escape(example['title'])}</button>"
        for example, problem in zip(examples, problems, strict=True)
    )
    areas = "".join(
        f'<label for="derivation-{name}">{label}</label>'
        f'<textarea id="derivation-{name}" name="{name}" rows="{row_count}" '
        f"{PLAIN_TEXT}>{escape(problems[0][name])}</textarea>"
        for name, (label, row_count) in DERIVATION_FIELDS.items()
    )
    return (
        '<div class="answer-fields"><form class="derivation-form">'
        f'<p class="derivation-examples"><strong>Examples</strong> {buttons}</p>'
        f'{areas}<button type="submit">Check</button>{VERDICT}</form></div>'
    )


def _format_symbol(name: str, symbol: dict[str, Any]) -> str:
    code = f"<code>{escape(name)}</code>"
    if symbol["latex"] == name:
        return code
    latex = escape(symbol["latex"])
    return rf'{code} (<span class="math notranslate nohighlight">\({latex}\)</span>)'


def _format_field(page: str, field: Field, has_symbols: bool) -> str:
    element_id = f"answer-{field.label}-{field.name}"
    attributes = f'id="{element_id}" name="answer" {PLAIN_TEXT}'
    label, template = field.name, f"{field.name} = ..."
    if field.kind == "function":
        label = f"{field.name}({', '.join(field.parameters)})"
        template = f"def {label}:\n    return ..."
    if field.kind in CODE_KINDS:
        control = f'<textarea {attributes} rows="6">{escape(template)}</textarea>'
    else:
        control = f'<input {attributes} type="text" enterkeyhint="go">'
    variables = {"code": "data", "function": ""}.get(
        field.kind, "symbols" * has_symbols
    )
    return (
        f'<form class="answer-form" data-page="{page}" data-label="{field.label}" '
        f'data-name="{field.name}" data-kind="{field.kind}" '
        f'data-key="{field.key_hash}" data-variables="{variables}">'
        f'<label for="{element_id}"><code>{escape(label)}</code></label>'
        f'{control}<button type="submit">Check</button>{VERDICT}</form>'
    )
