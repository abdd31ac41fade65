"""Collect the keys that a page emits as it runs, and compare them with saved ones."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from nbformat import NotebookNode

from booktools.exercises import find_exercises
from pcalib.practice import keys
from pcalib.practice.declaration import KEY_MIME_TYPE, RECORDING_VARIABLE
from pcalib.practice.keys import Record
from pcalib.practice.matching import EquivalenceOptions, is_match

ATOL = 1e-8  # A value that is zero in theory holds only rounding error.


@contextmanager
def record_keys() -> Iterator[None]:
    """Make `practice.answer` output its key, in kernels that start in this block."""
    os.environ[RECORDING_VARIABLE] = "1"
    try:
        yield
    finally:
        del os.environ[RECORDING_VARIABLE]


def pop_records(outputs: list[NotebookNode]) -> dict[str, Record]:
    """Remove the keys from a cell's `outputs`, and return them by answer name."""
    emitted = [x for x in outputs if KEY_MIME_TYPE in x.get("data", {})]
    outputs[:] = [x for x in outputs if x not in emitted]
    return dict(json.loads(output["data"][KEY_MIME_TYPE]) for output in emitted)


def pop_page_records(notebook: NotebookNode) -> dict[str, dict[str, Record]]:
    """Remove the keys from an executed page, and return them by exercise label."""
    by_cell = {
        id(cell): pop_records(cell.get("outputs", [])) for cell in notebook.cells
    }
    by_label = {
        exercise.item.label: {
            name: record
            for cell in exercise.solution
            for name, record in by_cell[id(cell)].items()
        }
        for exercise in find_exercises(notebook)
    }
    return {label: records for label, records in by_label.items() if records}


def is_current(saved: Record | None, fresh: Record) -> bool:
    """Whether two records agree, up to rounding error and the signs that are free."""
    if saved is None:
        return False
    settings = fresh["options"]
    options = EquivalenceOptions(settings.get("up_to"), settings.get("eigenvalues"))

    def is_close(a: Any, b: Any) -> bool:
        if isinstance(a, dict) and isinstance(b, dict):
            return list(a) == list(b) and all(is_close(a[x], b[x]) for x in a)
        if type(a) is not type(b) or not isinstance(a, list | float):
            return bool(a == b)
        if _is_float_array(a) and _is_float_array(b):
            return np.shape(a) == np.shape(b) and bool(
                np.allclose(a, b, rtol=0, atol=ATOL) or is_match(a, b, options, "none")
            )
        return len(a) == len(b) and all(map(is_close, a, b, strict=True))  # type: ignore[arg-type]

    return is_close(saved, fresh)


def find_stale_keys(page: str, outputs: list[NotebookNode]) -> list[str]:
    """Remove the keys from a cell's `outputs`, and name those that are not saved.

    A page with no key file, such as the API reference, only shows examples.
    """
    exercises = keys.read_records(page).values()
    return [
        name
        for name, record in pop_records(outputs).items()
        if exercises and not any(is_current(x.get(name), record) for x in exercises)
    ]


def save_records(page: str, fresh: dict[str, dict[str, Record]]) -> None:
    """Write a page's key file. A saved record that `is_current` is left unchanged."""
    saved, path = keys.read_records(page), keys.KEY_DIRECTORY / f"{page}.json"
    for label, records in fresh.items():
        for name, record in records.items():
            if is_current(previous := saved.get(label, {}).get(name), record):
                records[name] = previous  # type: ignore[assignment]
    if fresh:
        path.write_bytes(f"{_format_json(fresh)}\n".encode())
    else:
        path.unlink(missing_ok=True)


def _is_float_array(data: Any) -> bool:
    try:
        return np.array(data).dtype.kind == "f"
    except ValueError:  # Ragged, such as the arguments of a trial.
        return False


def _format_json(data: Any, depth: int = 0) -> str:
    """Give each object member a line, so that a diff shows which value changed."""
    indent = "\n" + " " * depth
    if isinstance(data, dict) and data:
        members = (
            f"{indent} {json.dumps(name)}: {_format_json(value, depth + 1)}"
            for name, value in data.items()
        )
        return "{" + ",".join(members) + indent + "}"
    if isinstance(data, list) and any(isinstance(item, dict) for item in data):
        return "[" + ", ".join(_format_json(item, depth) for item in data) + "]"
    return json.dumps(data, separators=(",", ":"))
