"""Compare the functions printed in Chapter 12 with scikit-learn and R.

R's results are saved by tests/r/relatives.R.
"""

import ast
import csv
from pathlib import Path
from types import SimpleNamespace

import nbformat
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from scipy.stats import multivariate_normal
from sklearn.decomposition import PCA, FactorAnalysis, KernelPCA
from sklearn.linear_model import Ridge
from sklearn.manifold import ClassicalMDS, Isomap

from pcalib import read_table

ROOT = Path(__file__).parents[2]
WINES = read_table(ROOT / "data/wine.csv").drop(columns="cultivar").to_numpy()
STANDARDISED = (WINES - WINES.mean(axis=0)) / WINES.std(axis=0, ddof=1)
CORRELATIONS = read_table(ROOT / "data/harman74.csv").to_numpy()
with open(ROOT / "tests/r/relatives.csv", newline="") as file:
    R = {key: np.array(values, float) for key, *values in csv.reader(file)}


@pytest.fixture(scope="module")
def chapter():
    """The functions that the page defines, executed without its other statements."""
    notebook = nbformat.read(ROOT / "chapters/12-relatives.ipynb", as_version=4)
    source = "\n".join(c.source for c in notebook.cells if c.cell_type == "code")
    functions = [s for s in ast.parse(source).body if isinstance(s, ast.FunctionDef)]
    namespace = {"np": np}
    exec(compile(ast.Module(functions, []), "12-relatives.ipynb", "exec"), namespace)
    return SimpleNamespace(**namespace)


def get_r_matrix(key, column_count):
    return R[key].reshape(column_count, -1).T


def assert_close_up_to_sign(actual, expected, atol=1e-9):
    signs = np.sign((actual * expected).sum(axis=0))
    assert_allclose(actual * signs, expected, atol=atol)


def sort_columns(loadings):
    return loadings[:, np.argsort(-(loadings**2).sum(axis=0))]


def test_whitening_matches_scikit_learn(chapter):
    expected = PCA(whiten=True).fit_transform(STANDARDISED + 5)
    assert_close_up_to_sign(chapter.whiten(STANDARDISED + 5), expected)


@pytest.mark.parametrize("data", [WINES, STANDARDISED], ids=["original", "scaled"])
def test_whitened_lengths_match_r_mahalanobis_in_any_units(chapter, data):
    assert_allclose((chapter.whiten(data) ** 2).sum(axis=1), R["mahalanobis"], 1e-7)


def test_classical_scaling_of_euclidean_distances_matches_scikit_learn(chapter):
    squared = chapter.compute_squared_distances(STANDARDISED)
    expected = ClassicalMDS(3).fit_transform(STANDARDISED)
    assert_close_up_to_sign(chapter.compute_gram_scores(-squared / 2, 3), expected)


def test_classical_scaling_of_manhattan_distances_matches_r(chapter):
    squared = cdist(STANDARDISED, STANDARDISED, "cityblock") ** 2
    actual = chapter.compute_gram_scores(-squared / 2, 2)
    assert_close_up_to_sign(actual, get_r_matrix("cmdscale", 2))


@pytest.mark.parametrize("row_count", [178, 6], ids=["tall", "wide"])
@pytest.mark.parametrize("kappa", [0.1, 150])
def test_ridge_matches_scikit_learn(chapter, kappa, row_count):
    X, y = STANDARDISED[:row_count, 1:] + 3, WINES[:row_count, 0]
    expected = Ridge(kappa).fit(X, y).coef_
    assert_allclose(chapter.fit_ridge(X, y, kappa), expected, atol=1e-9)


@pytest.mark.parametrize("q", [1, 2, 12])
def test_probabilistic_pca_matches_scikit_learn_with_its_divisor(chapter, q):
    W, noise_variance = chapter.fit_probabilistic_pca(np.cov(STANDARDISED.T), q)
    expected = PCA(q).fit(STANDARDISED).get_covariance()
    assert_allclose(W @ W.T + noise_variance * np.eye(13), expected, atol=1e-10)


def test_probabilistic_pca_with_divisor_n_maximises_the_likelihood(chapter):
    data = STANDARDISED[:30, :4] - STANDARDISED[:30, :4].mean(axis=0)

    def build_covariance(parameters):
        W = parameters[1:].reshape(4, 2)
        return W @ W.T + np.exp(parameters[0]) * np.eye(4)

    def compute_loss(parameters):
        return (
            -multivariate_normal(cov=build_covariance(parameters)).logpdf(data).mean()
        )

    optimum = minimize(compute_loss, np.random.default_rng(0).normal(size=9), tol=1e-8)
    W, noise_variance = chapter.fit_probabilistic_pca(data.T @ data / 30, 2)
    actual = W @ W.T + noise_variance * np.eye(4)
    assert_allclose(actual, build_covariance(optimum.x), atol=1e-5)


def test_factor_analysis_matches_r(chapter):
    W, psi = chapter.fit_factors(CORRELATIONS, 4)
    assert_allclose(psi, R["factanal_uniquenesses"], atol=1e-6)
    expected = get_r_matrix("factanal_loadings", 4)
    assert_close_up_to_sign(sort_columns(W), sort_columns(expected), atol=1e-6)


def test_factor_analysis_matches_scikit_learn(chapter):
    expected = FactorAnalysis(2, svd_method="lapack", tol=1e-11).fit(STANDARDISED)
    W, psi = chapter.fit_factors(np.cov(STANDARDISED.T, ddof=0), 2)
    assert_allclose(W @ W.T + np.diag(psi), expected.get_covariance(), atol=1e-5)


def test_factor_loadings_scale_with_the_variables(chapter):
    original, _ = chapter.fit_factors(np.cov(WINES.T), 2)
    scaled, _ = chapter.fit_factors(np.cov(STANDARDISED.T), 2)
    assert_close_up_to_sign(original / WINES.std(axis=0, ddof=1)[:, None], scaled)


def test_varimax_matches_r(chapter):
    variances, V = chapter.decompose(CORRELATIONS)
    actual = chapter.rotate_varimax(V[:, :4] * np.sqrt(variances[:4]))
    expected = get_r_matrix("varimax", 4)
    assert_close_up_to_sign(sort_columns(actual), sort_columns(expected), atol=1e-6)


def test_kernel_pca_matches_scikit_learn(chapter):
    kernel = chapter.compute_gaussian_kernel(STANDARDISED, h=2)
    expected = KernelPCA(3, kernel="rbf", gamma=1 / 8).fit_transform(STANDARDISED)
    assert_close_up_to_sign(chapter.compute_gram_scores(kernel, 3), expected)


def test_path_scaling_matches_scikit_learn_isomap(chapter):
    lengths = chapter.compute_path_lengths(STANDARDISED, radius=4.5)
    expected = Isomap(n_neighbors=None, radius=4.5).fit_transform(STANDARDISED)
    assert_close_up_to_sign(chapter.compute_gram_scores(-(lengths**2) / 2, 2), expected)


def test_completion_recovers_an_exact_low_rank_matrix(chapter):
    rng = np.random.default_rng(0)
    expected = rng.normal(size=(60, 2)) @ rng.normal(size=(2, 12)) + np.arange(12)
    incomplete = np.where(rng.random(expected.shape) < 0.1, np.nan, expected)
    assert_allclose(chapter.complete_matrix(incomplete, 2), expected, atol=1e-8)


def test_completion_is_a_fixed_point_of_scikit_learn_pca(chapter):
    is_missing = np.random.default_rng(7).random(WINES.shape) < 0.1
    completed = chapter.complete_matrix(np.where(is_missing, np.nan, STANDARDISED), 3)
    fit = PCA(3).fit(completed)
    expected = fit.inverse_transform(fit.transform(completed))
    assert_allclose(completed, np.where(is_missing, expected, STANDARDISED), atol=1e-8)
