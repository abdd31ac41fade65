"""Typed answers and derivations are read as a student would write them."""

import json
import subprocess
import sys
from functools import cache
from pathlib import Path

import nbformat
import numpy as np
import pytest
import yaml

from booktools.exercises import find_exercises
from booktools.marker import questions, service
from pcalib.practice.typed import mark_derivation, mark_text
from pcalib.practice.typed_numbers import parse_numbers

ROOT = Path(__file__).parents[2]
CHAPTERS = ROOT / "chapters"
EXAMPLES = yaml.safe_load(
    (CHAPTERS / "derivation.md")
    .read_text(encoding="utf-8")
    .split("```{derivation-form}")[1]
    .split("```")[0]
)
MATRIX = [[1, -2], [3, 4]]


@cache
def load_question(label):
    """Return the page of an exercise, and its variables as the site serves them."""
    number = label.split("-")[1]
    pattern = f"{int(number):02}-*" if label.startswith("ex") else label
    (path,) = CHAPTERS.glob(f"{pattern}.ipynb")
    notebook = nbformat.read(path, as_version=4)
    (exercise,) = (x for x in find_exercises(notebook) if x.item.label == label)
    symbols, data = questions.run_setup(CHAPTERS, notebook, exercise)
    return path.stem, symbols | data


def mark(label, name, text):
    page, variables = load_question(label)
    return mark_text(page, label, name, text, variables)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("35", 35),
        ("7/3", 7 / 3),
        ("−2^2", -4),
        ("5 -2", 3),
        ("1/sqrt(2)", 0.5**0.5),
        ("75%", 0.75),
        ("11,000", 11000),
        ("1e-3", 0.001),
        ("6, 1", [6, 1]),
        ("6 -1", [6, -1]),
        ("(2, 4)/2", [1, 2]),
        ("c(1, 2)", [1, 2]),
        ("diag(8, 2)", [[8, 0], [0, 2]]),
        ("[[1, -2], [3, 4]]", MATRIX),
        ("[1 -2; 3 4]", MATRIX),
        ("[2 -4; 6 8] / 2", MATRIX),
        ("1, -2\n3, 4", MATRIX),
        ("[[ 1. -2.]\n [ 3.  4.]]", MATRIX),
        ("[[1, 3], [-2, 4]].T", MATRIX),
    ],
)
def test_numbers(text, expected):
    actual = parse_numbers(text, is_array=np.ndim(expected) > 0)
    np.testing.assert_allclose(actual, expected, strict=False)
    assert np.shape(actual) == np.shape(expected)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("seven", "not a number"),
        ("1 +", "not a number"),
        ("[]", "not a number"),
        ("print(1)", "not a number"),
        ("-" * 5000 + "1", "not a number"),
        ("1/0", "no finite real value"),
        ("sqrt(-1)", "no finite real value"),
        ("9^9^9^9", "no finite real value"),
        ("[[1, 2], [3]]", "different lengths"),
        ("[1, 2] * [3, 4]", "Multiply the arrays out"),
    ],
    ids=lambda value: value[:20],
)
def test_unreadable_numbers(text, cause):
    with pytest.raises(ValueError, match=cause):
        parse_numbers(text, is_array=True)


@pytest.mark.parametrize(
    ("label", "name", "text", "status"),
    [
        ("ex-1-1", "variance_of_totals", "56/3", "right"),
        ("ex-1-1", "variance_of_totals", " ", "blank"),
        ("ex-0-1", "V", "[[2, 1], [1, -2]] / sqrt(5)", "right"),
        ("ex-0-1", "V", "V = np.array([[2, 1], [1, -2]]) / np.sqrt(5)", "right"),
        (
            "ex-0-1",
            "V",
            r"\frac{1}{\sqrt5}\begin{pmatrix}2&1\\1&-2\end{pmatrix}",
            "right",
        ),
        ("ex-3-2", "correlation", "2/(2sqrt(10))", "right"),
        ("ex-3-2", "correlation", "1/√10", "right"),
        ("ex-0-3", "larger", "t/2 + sp.sqrt(s/2 - t**2/4)", "right"),
        ("ex-1-3", "excess", r"n(\bar{y} - m)^2", "right"),
        ("ex-1-3", "excess", "n (m - ybar)^2", "right"),
        ("ex-1-3", "excess", "n (m - z)^2", "unreadable"),
        ("ex-2-3", "best", "s12/s11", "right"),
        ("ex-2-3", "best", r"\sigma_{12} / \sigma_{11}", "right"),
        ("ex-6-2", "turned", "c cos(2 theta) - (a - b) sin(2 theta) / 2", "right"),
        ("ex-7-4", "excess", "n ||mean - mu||^2", "right"),
        ("ex-7-4", "excess", r"n \lVert \mu - \bar y \rVert^2", "right"),
        ("ex-7-5", "square_loss", "4 sin(theta)^2 + 4 cos(theta)^2", "right"),
        ("ex-10-3", "tan_2theta", "2 epsilon / (a - b)", "right"),
        ("ex-10-3", "rows_needed", "11,000", "right"),
        ("problem-1", "remaining_loss", "tr(S) - tr(W' S W)", "right"),
        ("problem-2", "formula", "X' C Y / (n-1)", "right"),
        ("problem-2", "formula", "X' C Y / n", "wrong"),
        ("problem-2", "formula", "al.sample_cov(C @ X, Y)", "right"),
        ("problem-2", "formula", "X C Y", "unreadable"),
        ("problem-3", "correlations", "D**-al.half @ V @ Lam**al.half", "right"),
        ("problem-3", "correlations", r"diag(S)^{-1/2} V \Lambda^{1/2}", "right"),
        ("problem-4", "d_a", "510, 340", "right"),
        ("ex-5-2", "scores", "scores = pca(Y).scores", "right"),
        ("ex-5-2", "scores", "scores = ...", "blank"),
        ("ex-5-2", "scores", "E = Y - Y.mean(0)\nE", "wrong"),
        ("ex-0-4", "best", "def best(c):\n    return c / np.linalg.norm(c)", "right"),
        ("ex-0-4", "best", "lambda c: c", "wrong"),
        ("ex-0-4", "best", "def best(c):\n    return ...", "blank"),
        ("ex-0-4", "best", "def other(c):\n    return c", "unreadable"),
        ("ex-0-4", "best", "def best(c)", "unreadable"),
    ],
)
def test_typed_answers(label, name, text, status):
    feedback = mark(label, name, text)
    assert feedback.status == status, feedback


def test_an_error_in_code_names_its_line():
    assert mark("ex-0-4", "best", "x = 1\ny = x / 0").message.startswith(
        "Line 2 raised"
    )


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example["title"])
def test_each_worked_example_has_its_stated_verdict(example):
    texts = (example.get(name, "") for name in ("symbols", "hypotheses", "steps"))
    feedback = mark_derivation(*texts)
    assert feedback.status == example["status"], feedback


@pytest.mark.parametrize(
    ("symbols", "hypotheses", "steps", "start"),
    [
        ("A: matrx p", "", "A = A", "Symbols: matrx"),
        ("a: scalar", "a", "a = a", "Hypotheses:"),
        ("a: scalar", "", "a = b", "Steps: b is not declared"),
        ("a: scalar", "", "a", "Steps: Write from 1"),
        ("a: scalar", "", "a" + "\n= a" * 51, "Steps: Write from 1"),
        ("a: scalar", "", "a + a\n2 a\na^2\n0", "Step 2 fails."),
    ],
)
def test_a_faulty_derivation_is_located(symbols, hypotheses, steps, start):
    assert mark_derivation(symbols, hypotheses, steps).message.startswith(start)


@pytest.mark.parametrize(
    ("markdown", "kind"),
    [
        (r"$\frac{\lambda_1}{2} \begin{pmatrix} 1 \\ 2 \end{pmatrix}$", "math"),
        (r"$x_{\text{\(a\)}}$", "code"),
        (r"$\href{#a}{x}$", "code"),
        (r"$\def\top{x}$", "code"),
        ("`$x$`", "code"),
    ],
)
def test_only_known_commands_are_typeset(markdown, kind):
    assert service.split_markup(markdown) == [[kind, markdown[1:-1]]]


@pytest.mark.parametrize(
    ("text", "field", "expected"),
    [
        ("raise SystemExit", "status", "undecided"),
        ("import absent_package", "status", "unreadable"),
        ("print('a' * 9999)", "output", "a" * service.MAX_OUTPUT_LENGTH),
    ],
    ids=["exit", "import", "print"],
)
def test_the_service_replies_whatever_the_code_does(text, field, expected):
    answer = {"page": "00-refresher", "label": "ex-0-4", "name": "best", "text": text}
    reply = json.loads(service.handle_request(json.dumps({"answer": answer})))
    assert reply[field] == expected


def test_the_service_asks_for_sympy_only_for_a_formula():
    script = """
import json, runpy, sys
sys.modules.update(dict.fromkeys(["sympy", "pandas", "scipy", "matplotlib"]))
handle_request = runpy.run_path("booktools/marker/service.py")["handle_request"]
for text in ["56/3", "twenty", r"\\frac{56}{3}"]:
    answer = dict(page="01-variance", label="ex-1-1", name="variance_of_totals")
    reply = json.loads(handle_request(json.dumps({"answer": answer | {"text": text}})))
    print(reply.get("status", reply))
"""
    result = subprocess.run(
        [sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True
    )
    expected = ["right", "unreadable", "{'needsSympy': True}"]
    assert result.stdout.splitlines() == expected, result.stderr
