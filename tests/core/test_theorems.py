"""The book's theorems, stated about the library and tested on generated matrices.

Small whole numbers make ties, constant columns and collinear columns common.
"""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose

from pcalib import center, centering_matrix, cov, low_rank, pca, pcr, pcr_cv

property_settings = settings(
    derandomize=True, database=None, deadline=None, max_examples=40
)


def matrices(*shape):
    return arrays(float, shape, elements=st.integers(-9, 9), fill=st.nothing())


tables = (
    st.tuples(st.integers(2, 8), st.integers(1, 6))
    .flatmap(lambda shape: matrices(*shape))
    .filter(lambda Y: np.ptp(Y, axis=0).any())
)


def assert_close(left, right):
    assert_allclose(left, right, rtol=1e-9, atol=1e-9)


def sum_squares(A):
    return (A**2).sum()


@property_settings
@given(tables)
def test_centring_is_multiplication_by_a_projection(Y):
    C, D = (centering_matrix(size) for size in Y.shape)
    assert_close(C @ C, C.T)
    assert_close(C.sum(axis=1), 0)
    assert_close(center(Y), C @ Y)
    assert_close(center(Y, "rows"), Y @ D)
    assert_close(center(Y, "both"), C @ Y @ D)
    assert_close(center(Y, "grand"), Y - Y.mean())


@property_settings
@given(tables, st.data())
def test_variance_of_a_combination_is_a_quadratic_form(Y, data):
    a = data.draw(matrices(Y.shape[1]))
    assert_close(a @ cov(Y) @ a, np.var(Y @ a, ddof=1))
    assert_close(a @ cov(Y, ddof=0) @ a, np.var(Y @ a))


@property_settings
@given(tables, st.data())
def test_covariance_needs_only_one_side_centred(X, data):
    Y = data.draw(matrices(len(X), 2))
    for left, right in [(X, Y), (center(X), Y), (X, center(Y)), (center(X), center(Y))]:
        assert_close(
            cov(left, right), X.T @ centering_matrix(len(X)) @ Y / (len(X) - 1)
        )


@property_settings
@given(tables, st.sampled_from([0, 1]))
def test_directions_are_orthonormal_eigenvectors_and_the_trace_is_preserved(Y, ddof):
    fit, S = pca(Y, ddof=ddof), cov(Y, ddof=ddof)
    V = fit.directions
    assert_close(S @ V, V * fit.variances)
    assert_close(V.T @ V, np.eye(min(len(Y) - 1, Y.shape[1])))
    assert_close(fit.variances.sum(), S.trace())
    assert_close(fit.explained, fit.variances / S.trace())
    assert (V.max(axis=0) >= -V.min(axis=0) - 1e-9).all()


@property_settings
@given(tables, st.data())
def test_each_direction_maximises_the_remaining_variance(Y, data):
    fit, a = pca(Y), data.draw(matrices(Y.shape[1]))
    for v, variance in zip(fit.directions.T, fit.variances, strict=True):
        assert np.var(Y @ a, ddof=1) <= variance * sum_squares(a) + 1e-9
        a = a - (a @ v) * v


@property_settings
@given(tables)
def test_scores_are_centred_uncorrelated_projections(Y):
    fit = pca(Y)
    assert_close(fit.scores, (Y - Y.mean(axis=0)) @ fit.directions)
    assert_close(fit.scores.mean(axis=0), 0)
    assert_close(cov(fit.scores), np.diag(fit.variances))


@property_settings
@given(tables, st.data())
def test_the_components_give_the_best_affine_approximation(Y, data):
    (n, p), fit = Y.shape, pca(Y)
    q = data.draw(st.integers(0, len(fit.variances)))
    loss = sum_squares(Y - fit.reconstruct(q))
    assert_close(loss, (n - 1) * fit.variances[q:].sum())
    # A candidate near the best subspace, with the best A for its own mean and W.
    W = fit.directions[:, :q] + data.draw(matrices(p, q)) / 50
    E = Y - Y.mean(axis=0) + data.draw(matrices(p)) / 50
    assert sum_squares(E - E @ W @ np.linalg.pinv(W)) >= loss - 1e-9


@property_settings
@given(tables, st.sampled_from(["none", "grand", "columns", "rows", "both"]), st.data())
def test_eckart_young(Y, by, data):
    rank = data.draw(st.integers(1, min(Y.shape)))
    fit, E = low_rank(Y, rank, center=by), Y if by == "none" else center(Y, by)
    d = np.linalg.svd(E, compute_uv=False)
    assert_close(fit.d, d[:rank])
    assert_close(fit.fitted, Y - E + fit.u * fit.d @ fit.v.T)
    assert_close(sum_squares(Y - fit.fitted), sum_squares(d[rank:]))
    assert_close(fit.u.T @ fit.u, np.eye(rank))
    assert_close(fit.v.T @ fit.v, np.eye(rank))


@property_settings
@given(tables)
def test_covariances_and_correlations_with_the_scores(Y):
    fit, varies = pca(Y), np.ptp(Y, axis=0) > 0
    assert_close(cov(Y, fit.scores), fit.directions * fit.variances)
    nonzero = np.arange(len(fit.variances)) < np.linalg.matrix_rank(Y - Y[0])
    assert (np.isnan(fit.correlations) == ~np.outer(varies, nonzero)).all()
    loadings = (fit.directions * np.sqrt(fit.variances))[varies][:, nonzero]
    correlations = fit.correlations[varies][:, nonzero]
    assert_close(correlations, loadings / Y[:, varies].std(axis=0, ddof=1)[:, None])
    assert_close((correlations**2).sum(axis=1), 1)
    assert abs(correlations).max() <= 1


@property_settings
@given(tables, st.sampled_from([0, 1]))
def test_scaling_gives_the_correlation_matrix_in_any_units(Y, ddof):
    Y = Y[:, np.ptp(Y, axis=0) > 0]
    rescaled = Y * 10.0 ** np.arange(Y.shape[1]) + 1e6
    fit = pca(rescaled, scale=True, ddof=ddof)
    R = np.atleast_2d(np.corrcoef(Y.T))
    assert_close(R @ fit.directions, fit.directions * fit.variances)
    assert_close(fit.mean, rescaled.mean(axis=0))
    assert_close(fit.scale, rescaled.std(axis=0, ddof=ddof))
    assert_allclose(fit.reconstruct(), rescaled, rtol=1e-13)


@property_settings
@given(tables, st.data())
def test_pcr_is_least_squares_on_the_scores(X, data):
    y, rank = data.draw(matrices(len(X))), np.linalg.matrix_rank(X - X[0])
    fit = pcr(X, y, data.draw(st.integers(0, rank)))
    F, V = fit.pca.scores, fit.pca.directions
    assert_close(fit.coefficients, V @ (y @ F / (F**2).sum(axis=0)))
    assert_close(fit.predict(X), fit.intercept + X @ fit.coefficients)
    assert_close(fit.predict(X).mean(), y.mean())
    assert_close(
        pcr(X, y, rank).coefficients, np.linalg.lstsq(center(X), y, rcond=1e-12)[0]
    )


@property_settings
@given(st.integers(5, 12), st.integers(1, 7), st.booleans(), st.data())
def test_cross_validation_is_pcr_refitted_in_each_fold(n, p, scale, data):
    rng = np.random.default_rng(data.draw(st.integers(0, 999)))
    X, y = rng.normal(5, rng.uniform(1, 9, p), size=(n, p)), rng.normal(5, size=n)
    folds = np.array_split(rng.permutation(n), data.draw(st.integers(2, n)))
    cv = pcr_cv(X, y, scale=scale, folds=folds)
    assert len(cv.rmsep) == min(n - len(folds[0]) - 1, p) + 1
    q, squared_errors = data.draw(st.integers(0, len(cv.rmsep) - 1)), 0
    for fold in folds:
        fit = pcr(np.delete(X, fold, axis=0), np.delete(y, fold), q, scale=scale)
        squared_errors += sum_squares(y[fold] - fit.predict(X[fold]))
    assert_close(cv.rmsep[q], np.sqrt(squared_errors / n))
    assert cv.rmsep[cv.best] == cv.rmsep.min()
