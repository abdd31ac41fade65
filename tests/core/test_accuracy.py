"""The guarantee in docs/accuracy.md, against 80-digit arithmetic on the same input."""

import high_precision
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import hadamard

from pcalib import center, cov, low_rank, pca, pcr, pcr_cv
from pcalib.core.blocks import sum_columns

SHAPES = {"tall": (40, 6), "square": (8, 8), "wide": (7, 12)}


def make_matrix_with_spectrum(rng, n, p, d):
    """A centred table whose singular values are d, up to rounding."""
    U = np.linalg.qr(np.column_stack([np.ones(n), rng.normal(size=(n, len(d)))])).Q
    return U[:, 1:] * d @ np.linalg.qr(rng.normal(size=(p, len(d)))).Q.T


def make_matrix(kind, n, p):
    rng = np.random.default_rng(n * p)
    Y, q = rng.normal(size=(n, p)), min(n - 1, p)
    if kind == "mixed units":
        return Y * rng.permutation(np.logspace(-4, 5, p))
    if kind == "nearly collinear":
        return Y[:, :2] @ rng.normal(size=(2, p)) + 1e-5 * Y
    if kind == "collinear":
        return np.round(8 * Y[:, :2]) @ rng.integers(1, 9, size=(2, p))
    if kind == "collinear, mixed units":
        return (Y[:, :1] + 1e-3 * Y) * np.logspace(0, 5, p)
    if kind == "ties":
        return make_matrix_with_spectrum(rng, n, p, np.resize([1, 1e-5**0.5, 3e-6], q))
    if kind == "decaying":
        return make_matrix_with_spectrum(rng, n, p, np.logspace(0, -5.9, q))
    return Y


KINDS = [
    "well-conditioned",
    "mixed units",
    "nearly collinear",
    "collinear",
    "collinear, mixed units",
    "ties",
    "decaying",
]
STORAGE = {
    "float64": lambda Y: Y,
    "offset 1e4": lambda Y: Y + 1e4,
    "offset 1e9": lambda Y: 100 * Y + 1e9,
    "float32": lambda Y: (Y + 0.1).astype(np.float32),
    "int32": lambda Y: (Y / abs(Y).max() * 2e9).astype(np.int32),
    "int64 near 2**62": lambda Y: (Y * 1e6).astype(np.int64) - 2**62,
    "times 1e140": lambda Y: Y * 1e140,
    "times 1e-140": lambda Y: Y * 1e-140,
}


def assert_orthonormal(V):
    assert_allclose(V.T @ V, np.eye(V.shape[1]), rtol=0, atol=1e-8)


def assert_guarantee(fit, expected):
    expected = expected[: len(fit.variances)]
    covered = expected > 1e-12 * expected[0]
    assert_allclose(fit.variances[covered], expected[covered], rtol=1e-8)
    assert (fit.variances[~covered] <= 1.001e-12 * expected[0]).all()
    assert (np.diff(fit.variances) <= 0).all()
    assert_orthonormal(fit.directions)
    score_variances = fit.scores[:, covered].var(axis=0, ddof=1)
    assert_allclose(score_variances, expected[covered], rtol=1e-8)


@pytest.mark.parametrize("storage", STORAGE)
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("kind", KINDS)
def test_variances_match_high_precision(kind, shape, storage):
    Y = STORAGE[storage](make_matrix(kind, *SHAPES[shape]))
    for scale in (False, True):
        fit = pca(Y, scale=scale)
        assert_guarantee(fit, high_precision.compute_variances(Y, scale))
        magnitude = abs(fit.scores).max()
        assert_allclose(fit.transform(Y), fit.scores, rtol=0, atol=1e-11 * magnitude)


def test_a_long_sorted_table_with_an_offset():
    Y = np.sort(np.random.default_rng(0).normal(size=(8000, 3)), axis=0) + 1e9
    assert_guarantee(pca(Y), high_precision.compute_variances(Y))


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("shape", [(600_001, 1), (160_001, 7), (601, 999)])
def test_large_tables_are_centred_in_every_row(shape, order):
    small = np.random.default_rng(0).integers(100, size=shape)
    Y = np.asarray(small + 1e9, order=order)
    exact = small - small.sum(axis=0) / len(small)
    assert_allclose(center(Y), exact, rtol=0, atol=1e-12)
    fit = pca(Y, 1)
    assert_allclose(fit.transform(Y), exact @ fit.directions, rtol=0, atol=1e-10)


def make_integer_matrix(d, n, p):
    """Integers with mean 2**30 and singular values exactly d * sqrt(n * p)."""
    rng = np.random.default_rng(1)
    U = hadamard(n)[rng.permutation(n)][:, 1 : len(d) + 1]
    V = hadamard(p)[:, : len(d)] * rng.choice([-1, 1], size=(p, 1))
    return (U * np.array(d, float)) @ V.T + 2**30, np.sort(d)[::-1] ** 2.0 * n * p / (
        n - 1
    )


LARGE_SPECTRA = {
    "flat": np.arange(1000, 1255),
    "decaying": np.round(np.logspace(8, 0, 255)),
    "three dominant": np.r_[3e7, 2e7, 1e7, np.arange(100, 352)],
    "three levels": np.r_[3e8, 2e5, 1e5, np.arange(400, 652)],
    "rank two": np.r_[5, 3, np.zeros(253)],
    "triple at the top": np.r_[900, 900, 900, 800, 700, np.arange(250)],
    "all equal": np.ones(255),
    "near tie at the threshold": np.r_[1e8, 316228, 316227, np.arange(300, 552)],
}


@pytest.mark.parametrize("q", [1, 3, None])
@pytest.mark.parametrize("shape", [(256, 512), (512, 512)], ids=["wide", "square"])
@pytest.mark.parametrize("spectrum", LARGE_SPECTRA)
def test_large_tables_with_known_variances(spectrum, shape, q):
    Y, expected = make_integer_matrix(LARGE_SPECTRA[spectrum], *shape)
    expected = np.append(expected, np.zeros(256))
    fit = pca(Y, q)
    assert_guarantee(fit, expected)
    assert_array_equal(fit.variances == 0, expected[: len(fit.variances)] == 0)
    assert_allclose(fit.explained[0], expected[0] / expected.sum(), rtol=1e-12)
    S_V = (Y - 2**30).T @ fit.scores / (len(Y) - 1)
    assert abs(S_V - fit.directions * fit.variances).max() < 1e-12 * expected[0]


def test_the_same_input_gives_the_same_output():
    Y = np.random.default_rng(0).normal(size=(300, 300)) / np.arange(1, 301)
    assert_array_equal(pca(Y, 3).scores, pca(Y.copy(), 3).scores)


@pytest.mark.parametrize(
    "convert",
    [
        lambda k: k + (2**63 - 10),
        lambda k: k + np.iinfo(np.int64).min,
        lambda k: k + 2**53 - 2,
        lambda k: -k - 2**53 + 2,
        lambda k: k.astype(np.uint64) + np.uint64(2**64 - 10),
        lambda k: pd.DataFrame({"t": k[:, 0] + 2**60, "x": k[:, 1] + 0.5}),
        lambda k: pd.DataFrame(k + 2**60, dtype="Int64"),
        lambda k: (k + 2**60).astype(object),
        lambda k: (k + 2**60).tolist(),
        lambda k: k.astype(np.longdouble) + 0.25 / np.finfo(np.longdouble).eps,
    ],
)
def test_numbers_that_float64_cannot_hold_keep_their_last_digits(convert):
    k = np.array([[0, 1], [1, 5], [3, 2], [7, 4]])
    assert_allclose(cov(convert(k)), np.cov(k.T), rtol=1e-14)


@pytest.mark.parametrize("by", ["grand", "columns", "rows", "both"])
@pytest.mark.parametrize("offset", [1e15, 2**62])
def test_centring_ignores_an_offset(by, offset):
    k = np.random.default_rng(0).integers(0, 50, size=(7, 3))
    assert_allclose(center(k + offset, by), center(k, by), rtol=0, atol=1e-13)


def test_scaling_handles_any_units():
    Y = make_matrix("well-conditioned", 20, 4)
    fit, reference = (
        pca(Y * [1e-290, 1e-158, 1e160, 1e290], scale=True),
        pca(Y, scale=True),
    )
    assert_allclose(fit.scores, reference.scores, atol=1e-12)
    assert_allclose(fit.scale, reference.scale * [1e-290, 1e-158, 1e160, 1e290])


@pytest.mark.parametrize("magnitude", [1e-290, 1e-158, 1e160, 1e290])
@pytest.mark.parametrize("shape", SHAPES)
def test_low_rank_handles_any_magnitude(shape, magnitude):
    Y = make_matrix("well-conditioned", *SHAPES[shape])
    fit, reference = low_rank(Y * magnitude, 3), low_rank(Y, 3)
    assert_allclose(fit.d / magnitude, reference.d)
    assert_allclose(fit.u, reference.u, atol=1e-12)
    assert_allclose(fit.explained, reference.explained)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("kind", KINDS)
def test_low_rank_is_an_svd_whatever_the_rank(kind, shape):
    Y = make_matrix(kind, *SHAPES[shape])
    fit = low_rank(Y, min(Y.shape))
    assert_orthonormal(fit.u)
    assert_orthonormal(fit.v)
    assert abs(fit.u * fit.d @ fit.v.T - Y).max() < 1e-11 * fit.d[0]


def test_correlations_of_a_column_in_tiny_units():
    Y = make_matrix("well-conditioned", 30, 3) * [1, 1e-200, 3]
    fit = pca(Y, 2)
    expected = np.corrcoef(Y[:, 1] * 1e200, fit.scores.T)[0, 1:]
    assert_allclose(fit.correlations[1], expected)


def make_response(X):
    rng = np.random.default_rng(3)
    Z = center(X)
    return Z / abs(Z).max(axis=0) @ rng.normal(size=X.shape[1]) + rng.normal(
        size=len(X)
    )


REGRESSIONS = [
    "well-conditioned",
    "mixed units",
    "nearly collinear",
    "collinear, mixed units",
]


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("storage", ["float64", "offset 1e9", "int64 near 2**62"])
@pytest.mark.parametrize("shape", [(24, 5), (9, 10)], ids=["tall", "wide"])
@pytest.mark.parametrize("kind", REGRESSIONS)
def test_regression_matches_high_precision(kind, shape, storage, scale):
    X = STORAGE[storage](make_matrix(kind, *shape))
    y = make_response(X) + 1e6
    folds = np.arange(len(X)).reshape(-1, 3).T
    cv = pcr_cv(X, y, 4, scale=scale, folds=folds)
    assert_allclose(
        cv.rmsep, high_precision.compute_rmsep(X, y, 4, scale, folds), rtol=1e-8
    )

    betas, mean, y_mean = high_precision.fit_regression(X, y, 4, scale)
    fit, beta = pcr(X, y, 4, scale=scale), betas[:, 4]
    assert abs(fit.coefficients - beta).max() < 1e-8 * abs(beta).max()
    fitted = y_mean + (high_precision.convert_exactly(X) - mean) @ beta
    assert_allclose(fit.predict(X), fitted.astype(float), rtol=0, atol=1e-7)


def test_an_exact_linear_model_is_recovered_from_collinear_columns():
    X = np.round(make_matrix("nearly collinear", 40, 6) * 2**30)
    beta = np.arange(1.0, 7)
    assert_allclose(pcr(X, X @ beta, 6).coefficients, beta, rtol=1e-9)


@pytest.mark.parametrize("scale", [False, True])
def test_an_outlier_keeps_accuracy_in_the_fold_that_holds_it_out(scale):
    X = make_matrix("well-conditioned", 24, 3)
    X[5] *= 1e6
    y, folds = make_response(X), np.arange(24).reshape(4, 6)
    expected = high_precision.compute_rmsep(X, y, 3, scale, folds)
    assert_allclose(pcr_cv(X, y, scale=scale, folds=folds).rmsep, expected, rtol=1e-8)


@pytest.mark.parametrize("x_magnitude", [1e-130, 1e130])
@pytest.mark.parametrize("y_magnitude", [1e-170, 1e170])
def test_cross_validation_handles_any_magnitude(x_magnitude, y_magnitude):
    X = make_matrix("well-conditioned", 24, 3)
    y = make_response(X)
    assert_allclose(
        pcr_cv(X * x_magnitude, y * y_magnitude).rmsep / y_magnitude, pcr_cv(X, y).rmsep
    )


def test_rounding_does_not_accumulate_over_millions_of_equal_rows():
    """Two 0/1 columns that nearly agree: the second variance is just over 1e-5."""
    counts, rows = [1_100_003, 1_899_917, 40, 40], [[1, 1], [0, 0], [1, 0], [0, 1]]
    Y = np.repeat(np.array(rows, dtype=np.int8), counts, axis=0)
    assert_allclose(pca(Y).variances[1], 40 / (len(Y) - 1), rtol=2e-9)


@pytest.mark.parametrize("offset", [2.0**50, 2**62])
def test_new_rows_and_folds_ignore_an_offset(offset):
    k = np.random.default_rng(0).integers(0, 9, size=(7, 8))
    X, y = k + offset, k[:, 0] ** 2
    assert_allclose(pca(X, 2).transform(X), pca(k, 2).scores, atol=1e-12)
    shifted = pcr_cv(X, y + offset, 2, folds=7)
    assert_allclose(shifted.rmsep, pcr_cv(k, y, 2, folds=7).rmsep, rtol=1e-12)


def test_means_are_correct_to_the_last_digit():
    """Adding a thousand tenths and dividing does not give a tenth."""
    Y = np.column_stack([np.full(1000, 0.1), np.arange(1000)])
    fit = pca(Y)
    assert fit.mean[0] == fit.reconstruct(0)[0, 0] == 0.1
    assert pcr(Y, Y[:, 0], 0).intercept == 0.1


def test_scaling_handles_tiny_units_alone():
    Y = make_matrix("well-conditioned", 20, 4)
    assert_allclose(pca(Y * 1e-200, scale=True).scale / 1e-200, Y.std(axis=0, ddof=1))


def test_a_long_sum_of_equal_terms_is_accurate():
    assert_allclose(sum_columns(np.full((10**6, 2), 0.1)), 1e5, rtol=1e-12)
