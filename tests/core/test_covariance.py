"""`pca_from_covariance` against R's princomp, `pca` and 80-digit arithmetic."""

import high_precision
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from r_reference import read_dataset, read_r_values

from pcalib import bootstrap, cov, parallel_analysis, pca, pca_from_covariance

R = read_r_values("extensions.csv")
MATRICES = {
    "ability": R["ability matrix"].reshape(6, 6),
    "harman74": read_dataset("harman74"),
}
ARRESTS = read_dataset("usarrests")


@pytest.mark.parametrize("scaling", ["unscaled", "scaled"])
@pytest.mark.parametrize("name", MATRICES)
def test_matches_princomp(name, scaling):
    fit = pca_from_covariance(MATRICES[name], scale=scaling == "scaled")
    variances = R[f"{name} {scaling} variances"]
    assert_allclose(fit.variances, variances, rtol=1e-9)
    assert_allclose(fit.explained, variances / variances.sum(), rtol=1e-9)
    V = R[f"{name} {scaling} directions"].reshape(-1, 3)
    signs = np.sign(V[abs(V).argmax(axis=0), range(3)])
    assert_allclose(np.asarray(fit.directions)[:, :3], V * signs, atol=1e-9)


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("n_components", [None, 2, 0.9])
def test_matches_pca_of_the_data(n_components, scale):
    actual = pca_from_covariance(cov(ARRESTS), n_components, scale=scale)
    expected = pca(ARRESTS, n_components, scale=scale)
    for name in ("directions", "variances", "explained", "correlations"):
        assert_allclose(getattr(actual, name), getattr(expected, name), rtol=1e-9)
    assert repr(actual).splitlines()[1:] == repr(expected).splitlines()[1:]


@pytest.mark.parametrize("scale", [np.True_, 1, 1.0, 0.0])
def test_scale_accepts_the_same_values_as_in_pca(scale):
    actual = pca_from_covariance(cov(ARRESTS), scale=scale)
    assert_allclose(actual.variances, pca(ARRESTS, scale=scale).variances)


def test_small_variances_are_accurate_in_mixed_units():
    rng = np.random.default_rng(0)
    S = cov(rng.normal(size=(30, 6)) @ rng.normal(size=(6, 6)) * np.logspace(0, 5, 6))
    exact = high_precision.mp.eigsy(high_precision.mp.matrix(S.tolist()))[0]
    expected = np.array(exact.tolist(), float)[::-1, 0]
    assert_allclose(pca_from_covariance(S).variances, expected, rtol=1e-9)


@pytest.mark.parametrize("seed", range(5))
def test_a_singular_matrix_has_zero_variances(seed):
    Y = np.random.default_rng(seed).normal(size=(4, 9)) * np.logspace(-3, 3, 9)
    fit = pca_from_covariance(np.cov(Y.T))
    assert_allclose(fit.variances[:3], pca(Y).variances, rtol=1e-8)
    assert_array_equal(fit.variances[3:], 0)
    assert_allclose(fit.directions.T @ fit.directions, np.eye(9), atol=1e-9)
    single = pca_from_covariance(np.cov(Y.T).astype(np.float32), 1)
    assert_allclose(single.variances, fit.variances[:1], rtol=1e-5)


def test_a_constant_variable_has_no_correlations():
    fit = pca_from_covariance([[4, 0], [0, 0]])
    assert_array_equal(fit.variances, [4, 0])
    assert_array_equal(fit.correlations, [[1, np.nan], [np.nan, np.nan]])


@pytest.mark.parametrize(
    ("matrix", "options", "message"),
    [
        (ARRESTS, {}, "must be square, not 50 x 4; for data, use pca"),
        ([[2, 1], [0.9, 2]], {}, "not symmetric: row 0.* is 1.0, but row 1.* is 0.9"),
        ([[1e12, 0, 0], [0, 1e-6, 1e-7], [0, 0, 1e-6]], {}, "not symmetric"),
        ([[1, np.nan], [0.5, 1]], {}, "lacks a value in row 0.*both triangles"),
        ([[1, np.inf], [np.inf, 1]], {}, "infinite value"),
        ([[1, 2], [2, 1]], {}, "not positive semidefinite.*eigenvalue -1;"),
        ([[1e12, 0, 0], [0, 1e-6, 2e-6], [0, 2e-6, 1e-6]], {}, "not positive semi"),
        ([[1, 0], [0, -1]], {}, "column 1.*variance -1, so it is not positive"),
        ([[1, 1e-9], [1e-9, 0]], {}, "column 1.*variance 0, so it is not positive"),
        ([[1, 0], [0, 0]], {"scale": True}, "variance 0, so it cannot be scaled"),
        ([[0]], {}, "every column is constant"),
        (np.eye(2), {"n_components": 3}, r"from 1 to 2 \(covariance is 2 x 2\)"),
        (np.eye(2), {"scale": "no"}, "scale must be True or False"),
    ],
)
def test_an_invalid_matrix_is_rejected(matrix, options, message):
    with pytest.raises(ValueError, match=message):
        pca_from_covariance(matrix, **options)


@pytest.mark.parametrize("function", [pca, bootstrap, parallel_analysis])
@pytest.mark.parametrize("matrix", [MATRICES["harman74"], ARRESTS[:3].cov()])
def test_a_labelled_covariance_matrix_is_not_taken_for_data(function, matrix):
    with pytest.raises(ValueError, match=r"use pca_from_covariance\(Y\)"):
        function(matrix)


@pytest.mark.parametrize(
    ("values", "labels"),
    [
        ([[0, 1, 2], [1, 0, 3], [2, 3, 0]], list("abc")),
        ([[2, 1, 0], [0, 2, 0], [0, 0, 2]], list("abc")),
        (np.diag([1, 2, 3]), None),
    ],
    ids=["distances", "asymmetric", "default labels"],
)
def test_other_square_frames_are_data(values, labels):
    frame = pd.DataFrame(values, labels, labels)
    assert_allclose(pca(frame).variances, pca(frame.to_numpy()).variances)
