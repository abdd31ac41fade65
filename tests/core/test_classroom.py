"""The class examples against R's own results, from tests/r/classroom.R."""

from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pcalib
from pcalib import classroom

RESULTS = pd.read_csv(Path(__file__).parents[1] / "r" / "classroom.csv")


def generate_cases(example, settings):
    rows = RESULTS[RESULTS.example == example]
    for setting, group in rows.groupby(settings):
        values = [np.array(text.split(), dtype=float) for text in group["values"]]
        expected = dict(zip(group.quantity, values, strict=True))
        yield pytest.param(*setting, expected, id=" ".join(map(str, setting)))


PAIRS = pytest.mark.parametrize(
    "seed, n, rho, expected", list(generate_cases("pair", ["seed", "n", "rho"]))
)
REGRESSIONS = pytest.mark.parametrize(
    "seed, n, expected", list(generate_cases("regression", ["seed", "n"]))
)


def summarise_columns(*columns):
    M = np.column_stack(columns)
    return np.r_[M[[0, 1, -1]].ravel("F"), M.mean(axis=0), np.cov(M.T).ravel()]


@PAIRS
def test_pair_matches_r_draws(seed, n, rho, expected):
    Y = classroom.correlated_pair(seed, n, rho)
    assert Y.shape == (n, 2)
    assert_allclose(summarise_columns(Y), expected["data"], rtol=0, atol=1e-12)


@PAIRS
def test_pair_matches_r_components(seed, n, rho, expected):
    fit = pcalib.pca(classroom.correlated_pair(seed, n, rho))
    V = expected["directions"].reshape(2, 2, order="F")
    signs = np.sign(np.diag(V.T @ fit.directions))
    assert_allclose(fit.directions, V * signs, atol=1e-9)
    assert_allclose(fit.variances, expected["variances"], rtol=1e-9)


@REGRESSIONS
def test_regression_matches_r_draws_and_folds(seed, n, expected):
    data = classroom.regression_example(seed, n)
    assert_allclose(data.beta, expected["beta"], rtol=0, atol=1e-15)
    assert_allclose(
        summarise_columns(data.y, data.X), expected["train"], rtol=0, atol=1e-12
    )
    assert_allclose(
        summarise_columns(data.y_test, data.X_test),
        expected["test"],
        rtol=0,
        atol=1e-12,
    )
    assert_array_equal(np.concatenate(data.folds) + 1, expected["folds"])
    assert_array_equal([len(fold) for fold in data.folds], expected["fold_sizes"])


@REGRESSIONS
def test_regression_matches_r_errors(seed, n, expected):
    data = classroom.regression_example(seed, n)
    cv = pcalib.pcr_cv(data.X, data.y, scale=True, folds=data.folds)
    # pls leaves one row out for its zero-component error, whatever the folds.
    leave_one_out = pcalib.pcr_cv(data.X, data.y, scale=True, folds=n)
    assert_allclose([leave_one_out.rmsep[0], *cv.rmsep[1:]], expected["cv"], rtol=1e-9)
    fits = [pcalib.pcr(data.X, data.y, q, scale=True) for q in (1, 2)]
    predictions = [data.y.mean(), *(fit.predict(data.X_test) for fit in fits)]
    errors = [
        np.sqrt(np.mean((data.y_test - predicted) ** 2)) for predicted in predictions
    ]
    assert_allclose(errors, expected["test_error"], rtol=1e-9)


def test_defaults_are_the_class_examples():
    assert_array_equal(
        classroom.correlated_pair(), classroom.correlated_pair(20, 1000, 0.8)
    )
    assert_array_equal(
        classroom.regression_example().y, classroom.regression_example(1, 100).y
    )


@pytest.mark.parametrize("signs", list(product([1, -1], repeat=2)))
def test_draws_do_not_depend_on_lapacks_signs(monkeypatch, signs):
    expected = classroom.regression_example().X
    values, vectors = np.linalg.eigh(classroom.COVARIANCE)
    monkeypatch.setattr(np.linalg, "eigh", lambda _: (values, vectors * signs))
    assert_array_equal(classroom.regression_example().X, expected)


@pytest.mark.parametrize("rho", [1, -1])
def test_perfect_correlation_is_allowed(rho):
    Y = classroom.correlated_pair(rho=rho)
    assert_array_equal(Y[:, 1], rho * Y[:, 0])


@pytest.mark.parametrize(
    "function, name, value",
    [
        (classroom.correlated_pair, "rho", 1.01),
        (classroom.correlated_pair, "rho", -80),
        (classroom.correlated_pair, "rho", np.nan),
        (classroom.correlated_pair, "n", 0),
        (classroom.correlated_pair, "n", 10.5),
        (classroom.correlated_pair, "seed", None),
        (classroom.correlated_pair, "seed", 2**31),
        (classroom.regression_example, "seed", -(2**31)),
        (classroom.regression_example, "seed", 1.5),
        (classroom.regression_example, "n", 9),
    ],
)
def test_invalid_arguments_are_named(function, name, value):
    with pytest.raises(ValueError, match=f"^{name} "):
        function(**{name: value})
