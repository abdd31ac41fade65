"""Marking: equivalent forms pass, known slips are named, and nothing else passes."""

import json
from itertools import count

import numpy as np
import pandas as pd
import pytest
import sympy as sp
from numpy.linalg import eig

from pcalib import algebra as al
from pcalib import pca, practice
from pcalib.practice.common_errors import ASCENDING, MESSAGES, UNSORTED
from pcalib.practice.declaration import encode_key
from pcalib.practice.keys import decode_key
from pcalib.practice.marking import Feedback, describe_attempt
from pcalib.practice.matching import EquivalenceOptions

(Y,) = practice.random_table(np.random.default_rng(3))
E = Y - Y.mean(axis=0)
FIT = pca(Y)
x, y = sp.symbols("x y", real=True)
p = al.sizes("p")
A, B, a = al.matrix("A", p, p), al.matrix("B", p, p), al.vector("a", p)


def make_key(value, slips=None, inputs=None, **options):
    """Build a key as a student gets it, after a round trip through JSON."""
    record = encode_key(value, EquivalenceOptions(**options), slips or {}, inputs)
    return decode_key(json.loads(json.dumps(record)))


def get_status(attempt, expected, **options):
    return make_key(expected, **options).mark(attempt).status


def compute_eigenvalues(S):
    return np.linalg.eigvalsh(S)[::-1]


@pytest.mark.parametrize(
    ("attempt", "key", "expected"),
    [
        (0.71, 0.70711, "right"),
        (0.707, 0.70711, "right"),
        (0.7, 0.70711, "undecided"),
        (0.708, 0.70711, "wrong"),
        (1, 0.70711, "wrong"),
        (0, 0.4, "wrong"),
        (1e-17, 0.0, "right"),
        (0.01, 0.0, "wrong"),
        ([7010, 202, 42.1, 6.16], [7011.1, 201.99, 42.11, 6.164], "right"),
        ([7011, 202, 42, 0], [7011.1, 201.99, 42.11, 6.164], "wrong"),
        ([[1.9], [0.19]], np.array([1.9003, 0.1856]), "right"),
        (150, 148, "wrong"),
        (130, 126.0, "wrong"),
        (130, 126.3, "right"),
        (100, 104.3, "right"),
        (140, 126.3, "wrong"),
        ([510, 340], [512.7, 338.1], "right"),
        (np.inf, np.nan, "wrong"),
        (-np.inf, np.inf, "wrong"),
        ([[1, 2], [3]], [[1, 2], [3, 4]], "undecided"),
        (sp.sqrt(2) / 2, 0.5**0.5, "right"),
        (0.707, 1 / sp.sqrt(2), "right"),
        (np.nan, 1.0, "wrong"),
        (" japan", "Japan", "right"),
        ("Chile", "Japan", "wrong"),
        ("seven", 7.0, "undecided"),
        (None, 7.0, "undecided"),
        (x, 7.0, "wrong"),
        (pd.Series({"b": 2, "a": 1}), pd.Series({"a": 1.0, "b": 2.0}), "right"),
        (..., 1.0, "blank"),
    ],
)
def test_numbers_and_rounding(attempt, key, expected):
    assert get_status(attempt, key) == expected


def test_signs_flip_by_whole_columns_only():
    V = FIT.directions
    flipped = V * np.resize([-1, 1], len(V))
    assert get_status(flipped.round(3), V, up_to="sign") == "right"
    assert get_status(flipped, V) == "wrong"
    assert get_status(np.abs(V), V, up_to="sign") == "wrong"
    assert get_status(2 * V, V, up_to="sign") == "wrong"


def test_any_basis_of_a_tied_eigenspace():
    c, s = np.cos(0.7), np.sin(0.7)
    rotation = np.array([[1, 0, 0], [0, c, -s], [0, s, c]])
    tied = {"up_to": "sign", "eigenvalues": [5, 2, 2]}
    assert get_status(rotation.round(2), np.eye(3), **tied) == "right"
    assert (
        get_status(rotation, np.eye(3), up_to="sign", eigenvalues=[5, 2, 1]) == "wrong"
    )
    assert get_status([[1, 0, 0], [0, 1, c], [0, 0, s]], np.eye(3), **tied) == "wrong"
    assert get_status(rotation[::-1, ::-1], np.eye(3), **tied) == "wrong"


@pytest.mark.parametrize(
    ("attempt", "expected"),
    [
        ([-2, -4], "right"),
        ([0.447, 0.894], "right"),
        ([0, 0], "wrong"),
        ([1, 2.2], "wrong"),
        ([2, -1], "wrong"),
    ],
)
def test_any_multiple(attempt, expected):
    assert get_status(attempt, np.array([1.0, 2.0]), up_to="scale") == expected


@pytest.mark.parametrize(
    ("attempt", "key", "up_to", "expected"),
    [
        ((x + y) ** 2, x**2 + 2 * x * y + y**2, None, "right"),
        (0.5 * sp.Symbol("x"), x / 2, None, "right"),
        (x**2 + y**2, (x + y) ** 2, None, "wrong"),
        (3, x, None, "wrong"),
        (al.tr(B @ A), al.tr(A @ B), None, "right"),
        (B @ A, A @ B, None, "wrong"),
        ([-x, -1], sp.Matrix([x, 1]), "sign", "right"),
        ([-x, 1], sp.Matrix([x, 1]), "sign", "wrong"),
        (3 * A @ a, A @ a, "scale", "right"),
        (0 * a, A @ a, "scale", "wrong"),
        (
            al.det(al.identity(p) + A @ B),
            al.det(al.identity(p) + B @ A),
            None,
            "undecided",
        ),
    ],
)
def test_formulas(attempt, key, up_to, expected):
    assert get_status(attempt, key, up_to=up_to) == expected


@pytest.mark.parametrize(
    ("slip", "attempt"),
    [
        ("divisor", compute_eigenvalues(E.T @ E / len(Y))),
        ("centring", compute_eigenvalues(Y.T @ Y / (len(Y) - 1))),
        ("transposed", compute_eigenvalues(np.cov(Y))),
        ("transposed", pca(Y.T).variances),
        ("ascending", FIT.variances[::-1]),
        ("singular", np.linalg.svd(E)[1]),
        ("scaled", compute_eigenvalues(np.corrcoef(Y.T))),
        ("scatter", compute_eigenvalues(E.T @ E)),
    ],
)
def test_known_slips_are_named(slip, attempt):
    key = make_key(FIT.variances, slips=practice.pca_slips(Y, "variances"))
    feedback = key.mark(attempt.round(3))
    assert (feedback.status, feedback.message) == ("wrong", MESSAGES[slip])


def test_unscaled_for_scaled_is_named():
    slips = practice.pca_slips(Y, "directions", scale=True)
    key = make_key(pca(Y, scale=True).directions, slips, up_to="sign")
    assert key.mark(-FIT.directions).message == MESSAGES["unscaled"]


def test_rounding_that_hides_a_slip_is_not_marked_right():
    key = make_key(1.9003, slips={"divisor": 1.8984})
    assert [key.mark(v).status for v in (1.9, 1.9003, 1.898)] == [
        "undecided",
        "right",
        "wrong",
    ]


def test_functions_are_marked_on_test_inputs():
    key = make_key(
        lambda Y: pca(Y).variances,
        slips=practice.pca_slips(None, "variances"),
        inputs=practice.random_table,
    )
    assert key.mark(lambda Y: compute_eigenvalues(np.cov(Y.T))).status == "right"
    assert key.mark(lambda Y: FIT.variances).status == "wrong"
    assert key.mark(FIT.variances).status == "wrong"
    assert key.mark(lambda Y: pca(Y, ddof=0).variances).message == MESSAGES["divisor"]
    assert "ZeroDivisionError" in key.mark(lambda Y: 1 / 0).message
    assert "returns nothing" in key.mark(lambda Y: None).message


def test_a_slip_is_named_only_if_it_matches_every_input():
    def mark(attempt):
        inputs = count(2)  # The first is 2, where doubling and squaring agree.
        slips = {"doubled": lambda x: 2 * x, "squared": lambda x: x * x}
        key = make_key(lambda x: x, slips=slips, inputs=lambda rng: (next(inputs),))
        return key.mark(attempt)

    assert mark(lambda x: x + x) == Feedback("wrong", "doubled")
    assert mark(lambda x: x**2) == Feedback("wrong", "squared")
    assert mark(lambda x: x + 2).message.startswith("It fails on 12 of 12 test inputs")
    assert mark(lambda x: "two").status == "undecided"


def test_a_formula_of_the_wrong_shape_is_diagnosed():
    assert "shape" in make_key(A @ a).mark(a.T @ A).message


def test_a_direction_of_the_wrong_length_or_order_is_diagnosed():
    key = make_key(np.array([0.96, 0.28]), up_to="sign")
    assert "length" in key.mark([24, 7]).message
    assert "reverse order" in key.mark([0.28, 0.96]).message


def test_a_percentage_for_a_share_is_diagnosed():
    assert "percentage" in make_key(0.75).mark(75).message


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda Y: np.linalg.eig(np.cov(Y.T))[1][:, 0], UNSORTED),
        (lambda Y: np.linalg.eig(np.cov(Y.T)).eigenvectors[:, -1], UNSORTED),
        (lambda Y: eig(np.cov(Y.T))[1][:, 0], UNSORTED),
        (lambda Y: np.linalg.eigh(np.cov(Y.T))[1][:, 0], ASCENDING),
    ],
)
def test_an_error_in_the_order_of_eigenvalues_is_diagnosed(attempt, message):
    key = make_key(
        lambda Y: pca(Y).directions[:, 0], inputs=practice.random_table, up_to="sign"
    )
    solvers = np.linalg.eig, np.linalg.eigh, eig
    assert key.mark(attempt) == Feedback("wrong", message)
    assert (np.linalg.eig, np.linalg.eigh, eig) == solvers


def test_a_function_that_changes_its_argument_does_not_change_the_key():
    def center_in_place(Y):
        Y -= Y.mean(axis=0)
        return Y

    key = make_key(lambda Y: Y - Y.mean(axis=0), inputs=practice.random_table)
    assert key.mark(center_in_place).status == "right"
    assert key.mark(lambda Y: Y).status == "wrong"
    assert key.mark(lambda Y: ...).status == "blank"


def test_a_definition_is_expanded_inside_a_root():
    D, S = al.diagonal("D", p, positive=True), al.symmetric("S", p)
    key = make_key(D**-al.half @ a, given=[(D, al.diag(S @ S))])
    assert key.mark(al.diag(S @ S) ** -al.half @ a).status == "right"
    assert key.mark(D**-1 @ a).status == "wrong"


@pytest.mark.parametrize(
    ("attempt", "expected"),
    [
        (7 / 3, "`z = 2.333333`"),
        ([[1, 2], [3, 4]], "`z = [[1, 2], [3, 4]]`"),
        (np.ones((50, 2)), "`z` (50 × 2 numbers, starting with 1)"),
        (al.tr(A), r"`z` = $\operatorname{tr}(A)$"),
        ("`<b>\n", r"`z = ''<b>\n'`"),
        (None, "`z = None`"),
    ],
)
def test_the_verdict_echoes_the_attempt(attempt, expected):
    assert describe_attempt("z", attempt) == expected


def test_own_steps():
    square = (A + B) @ (A + B)
    expanded = A @ A + A @ B + B @ A + B @ B
    assert practice.steps(square, expanded).status == "right"
    feedback = practice.steps(square, expanded, A @ A + 2 * A @ B + B @ B, A)
    assert feedback.status == "wrong"
    assert feedback.message.startswith("Step 2 fails.")
    assert "the second is" in feedback.message


def test_an_undecided_step_is_neither_right_nor_wrong():
    sides = (al.det(al.identity(p) + M) for M in (A @ B, B @ A))  # True (Sylvester).
    assert practice.steps(*sides).status == "undecided"
