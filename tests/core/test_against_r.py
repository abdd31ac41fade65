"""Agreement to 1e-9 with prcomp, svd and pls::pcr, as run by tests/r/numerics.R."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from r_reference import ROOT, read_r_values

from pcalib import low_rank, pca, pcr, pcr_cv

FILES = {
    "glass": ROOT / "tests/r/glass.csv",  # tall, 214 x 8
    "longley": ROOT / "tests/r/longley.csv",  # collinear, 16 x 6
    "gasoline": ROOT / "data/gasoline.csv",  # wide, 60 x 401
}
R = read_r_values("numerics.csv")

pytestmark = pytest.mark.parametrize("name", FILES)
parametrize_scaling = pytest.mark.parametrize("scaling", ["unscaled", "scaled"])


def load_dataset(name):
    table = pd.read_csv(FILES[name], index_col=0)
    return table.iloc[:, 1:], table.iloc[:, 0]


def assert_each_close(actual, key):
    assert_allclose(actual, R[key], rtol=1e-9, strict=np.ndim(actual) > 0)


def assert_columns_close(actual, key):
    """At the rows and columns that R saved, relative to each column's largest entry."""
    actual = np.asarray(actual).reshape(len(actual), -1)
    rows, columns = (
        np.unique(np.arange(k) * (n - 1) // (k - 1))
        for n, k in zip(actual.shape, (12, 8), strict=True)
    )
    actual = actual[np.ix_(rows, columns)]
    expected = R[key].reshape(actual.shape)
    assert (abs(actual - expected) / abs(expected).max(axis=0)).max() < 1e-9, key


@parametrize_scaling
def test_pca_matches_prcomp(name, scaling):
    fit = pca(load_dataset(name)[0], scale=scaling == "scaled")
    for attribute in ("variances", "explained"):
        assert_each_close(getattr(fit, attribute), f"{name} {scaling} {attribute}")
    for attribute in ("directions", "scores", "correlations"):
        assert_columns_close(getattr(fit, attribute), f"{name} {scaling} {attribute}")


@pytest.mark.parametrize("by", ["none", "grand", "columns", "rows", "both"])
def test_low_rank_matches_svd(name, by):
    fit = low_rank(load_dataset(name)[0], 3, center=by)
    for attribute in ("d", "explained"):
        assert_each_close(getattr(fit, attribute), f"{name} {by} {attribute}")
    for attribute in ("u", "v", "fitted"):
        assert_columns_close(getattr(fit, attribute), f"{name} {by} {attribute}")


@parametrize_scaling
@pytest.mark.parametrize("kept", ["two", "all"])
def test_pcr_matches_pls(name, scaling, kept):
    X, y = load_dataset(name)
    q = 2 if kept == "two" else min(len(X) - 1, X.shape[1])
    fit, key = pcr(X, y, q, scale=scaling == "scaled"), f"{name} {scaling} {kept}"
    assert_each_close(fit.intercept, f"{key} intercept")
    assert_columns_close(fit.coefficients, f"{key} coefficients")
    assert_columns_close(fit.predict(X), f"{key} predictions")


@parametrize_scaling
def test_pcr_cv_matches_pls(name, scaling):
    X, y = load_dataset(name)
    scale = scaling == "scaled"
    cv = pcr_cv(X, y, scale=scale, folds=len(X))
    assert_each_close(cv.rmsep, f"{name} {scaling} leave-one-out")
    assert cv.best == R[f"{name} {scaling} leave-one-out"].argmin()
    cv = pcr_cv(X, y, scale=scale, folds=[range(k, len(X), 5) for k in range(5)])
    assert_each_close(cv.rmsep.iloc[1:], f"{name} {scaling} five folds")
