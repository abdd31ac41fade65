"""Refreshing a page saves its keys and its own workbook, and stale keys are found."""

import json

import nbformat
import numpy as np
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from booktools import answer_keys, refresh
from pcalib import algebra as al
from pcalib.practice import keys
from pcalib.practice.declaration import KEY_MIME_TYPE, encode_key
from pcalib.practice.matching import EquivalenceOptions

TOC = """
parts:
  - caption: Part I. A
    chapters: [{file: chapters/03-correlated-data}, {file: chapters/workbook-1}]
  - caption: Part II. B
    chapters: [{file: chapters/workbook-2}]
"""
V = np.array([[0.6, -0.8], [0.8, 0.6]])


def encode(value, slips=None, **options):
    return encode_key(value, EquivalenceOptions(**options), slips or {})


@pytest.fixture(autouse=True)
def key_directory(tmp_path, monkeypatch):
    monkeypatch.setattr(keys, "KEY_DIRECTORY", tmp_path)


def write_book(root, target):
    """Write one exercise. The workbook's kernel uses the installed key of its name."""
    (root / "chapters").mkdir()
    (root / "_toc.yml").write_text(TOC)
    check = {"tags": ["check"]}
    cells = [
        new_markdown_cell("# 3. Title"),
        new_code_cell("from math import pi\nfrom pcalib import checks, practice"),
        new_code_cell("earlier = 2"),
        new_markdown_cell("### Exercise 3.1: Title\n\nGive `x2`."),
        new_code_cell("angle = pi"),
        new_code_cell("earlier += 1", metadata=check),
        new_markdown_cell("#### Solution"),
        new_code_cell(f"checks.equal('c', 1.0, 1.0, of='{target}')", metadata=check),
        new_code_cell("practice.answer('x2', earlier * angle)"),
    ]
    path = root / "chapters/03-correlated-data.ipynb"
    nbformat.write(new_notebook(cells=cells, metadata=refresh.METADATA), path)
    nbformat.write(new_notebook(), root / "chapters/workbook-2.ipynb")
    return path


def test_refresh_saves_the_keys_and_only_the_pages_own_workbook(tmp_path):
    path = write_book(tmp_path, "ex-3-1")
    other = tmp_path / "chapters/workbook-2.ipynb"
    modified_time = other.stat().st_mtime_ns
    assert refresh.refresh([path], tmp_path) == {}
    record = keys.read_records(path.stem)["ex-3-1"]["x2"]
    assert record["value"] == pytest.approx(3 * np.pi)
    assert other.stat().st_mtime_ns == modified_time
    cells = nbformat.read(tmp_path / "chapters/workbook-1.ipynb", 4).cells
    assert cells[-1].source.startswith("angle = pi\n\nx2 = ...")
    assert "Not answered yet" in cells[-1].outputs[0].data["text/markdown"]
    assert KEY_MIME_TYPE not in path.read_text()
    assert nbformat.read(path, 4).cells[6].metadata.jupyter.source_hidden


def test_refresh_rejects_a_mistyped_label(tmp_path):
    path = write_book(tmp_path, "ex-3-11")
    before = path.read_bytes()
    assert 'of="ex-3-11"' in refresh.refresh([path], tmp_path)[path]
    assert path.read_bytes() == before
    assert keys.read_records(path.stem) == {}


@pytest.mark.parametrize(
    ("fresh", "expected"),
    [
        (encode(V * (1 + 1e-9), {"a": 2e-10}, up_to="sign"), True),
        (encode(V * [1, -1], {"a": 0.0}, up_to="sign"), True),
        (encode(V * 1.00001, {"a": 0.0}, up_to="sign"), False),
        (encode(V, {"a": 0.001}, up_to="sign"), False),
        (encode(V, {"b": 0.0}, up_to="sign"), False),
        (encode(V, {"a": 0.0}), False),
        (encode(V[0], {"a": 0.0}, up_to="sign"), False),
    ],
)
def test_only_rounding_error_and_free_signs_are_ignored(fresh, expected):
    saved = encode(V, {"a": 0.0}, up_to="sign")
    answer_keys.save_records("page", {"ex": {"V": saved}})
    output = new_output("display_data", {KEY_MIME_TYPE: json.dumps(["V", fresh])})
    assert answer_keys.find_stale_keys("page", [output]) == ([] if expected else ["V"])
    answer_keys.save_records("page", {"ex": {"V": fresh}})
    assert keys.read_records("page")["ex"]["V"] == (saved if expected else fresh)


def test_a_formula_is_stored_without_its_dummy_indices():
    S = al.symmetric("S", al.sizes("p"))
    assert encode(al.diag(S)) == encode(al.diag(S))
    assert not answer_keys.is_current(encode(al.diag(S)), encode(al.diag(S @ S)))
