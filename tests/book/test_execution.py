"""Which edits invalidate a page's cached outputs."""

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from booktools.execution import hash_notebook


def hash_cells(markdown, code):
    cells = [new_markdown_cell(markdown), new_code_cell(code)]
    return hash_notebook(new_notebook(cells=cells))


@pytest.mark.parametrize(
    ("markdown", "code", "is_same"),
    [
        ("So $a$ and $$\nb\n$$", "f()", True),
        ("So 5 $a$ and $$\nb\n$$", "f()", False),
        ("So $c$ and $$\nb\n$$", "f()", False),
        ("So $a$ and $$\nc\n$$", "f()", False),
        ("So $a$ and $$\nb\n$$", "g()", False),
    ],
)
def test_the_hash_covers_code_formulas_and_prose(markdown, code, is_same):
    original = hash_cells("So $a$ and $$\nb\n$$", "f()")
    assert (hash_cells(markdown, code) == original) is is_same
