"""What the site needs of each question: its fields, its symbols and its data."""

import hashlib
import json
import re
from contextlib import chdir, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from nbformat import NotebookNode

from booktools.exercises import Exercise
from booktools.workbook import list_setup_imports
from pcalib.algebra import ParseError, parse_formula
from pcalib.practice.formulas import serialize_formula, to_formula
from pcalib.practice.keys import encode_value, read_records
from pcalib.practice.matching import is_symbolic
from pcalib.practice.typed import classify_answer


@dataclass(frozen=True)
class Field:
    """One answer. A change of `key_hash` invalidates a stored verdict."""

    label: str
    name: str
    kind: str
    parameters: list[str]
    key_hash: str


def list_fields(page: str) -> list[Field]:
    """Return the fields of a page such as ``chapters/01-variance``, in order."""
    return [
        Field(
            label,
            name,
            classify_answer(record),
            record.get("parameters", []),
            hashlib.sha256(json.dumps([label, name, record]).encode()).hexdigest()[:8],
        )
        for label, records in read_records(Path(page).name).items()
        for name, record in records.items()
    ]


def run_setup(
    directory: Path, notebook: NotebookNode, exercise: Exercise
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Run a question's code in `directory`; return its symbols and data, encoded."""
    namespace: dict[str, Any] = {}
    with chdir(directory), redirect_stdout(None):
        exec("\n".join(list_setup_imports(notebook, exercise)), namespace)
        imported = set(namespace)
        exec(exercise.setup_code, namespace)
    symbols, data = {}, {}
    for name, value in namespace.items():
        if name in imported:
            continue
        if is_symbolic(value):
            symbols[name] = _encode_symbol(value)
        elif isinstance(value, np.ndarray | pd.DataFrame | pd.Series | int | float):
            data[name] = encode_value(value)
    return symbols, data


def _encode_symbol(value: Any) -> dict[str, Any]:
    """A symbol's LaTeX is an alias of its variable if the parser reads it as a name."""
    formula = to_formula(value)
    latex = formula.latex
    try:
        is_name = parse_formula(latex, {latex: formula}).latex == latex
    except ParseError:
        is_name = False
    is_single = not re.search(r"[-+(^]|\\(frac|begin)", latex)
    aliases = [latex] if is_name and is_single else []
    return {"formula": serialize_formula(value), "latex": latex, "aliases": aliases}
