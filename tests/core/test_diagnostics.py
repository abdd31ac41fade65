"""Contributions and cos² against FactoMineR; truncation against scikit-learn."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from r_reference import read_dataset, read_r_values
from sklearn.decomposition import PCA

from pcalib import pca

R = read_r_values("extensions.csv")
ARRESTS = read_dataset("usarrests")
SPECTRA = read_dataset("gasoline").drop(columns="octane")


@pytest.mark.parametrize("scaling", ["unscaled", "scaled"])
@pytest.mark.parametrize(
    "name", ["row_contributions", "column_contributions", "row_cos2"]
)
def test_matches_factominer(name, scaling):
    actual = getattr(pca(ARRESTS, 2, scale=scaling == "scaled"), name)
    assert_allclose(actual, R[f"usarrests {scaling} {name}"].reshape(-1, 2), rtol=1e-9)


def test_fractions_sum_to_one_on_wide_data():
    fit = pca(SPECTRA)
    assert_allclose(fit.row_contributions.sum(axis=0), 1)
    assert_allclose(fit.column_contributions.sum(axis=0), 1)
    assert_allclose(fit.row_cos2.sum(axis=1), 1)


@pytest.mark.filterwarnings("error")
def test_undefined_fractions_are_nan():
    fit = pca([[-1, -1], [0, 0], [1, 1]])
    assert_allclose(fit.row_cos2, [[1, 0], [np.nan, np.nan], [1, 0]], atol=1e-15)
    assert_allclose(fit.row_contributions, [[0.5, np.nan], [0, np.nan], [0.5, np.nan]])


@pytest.mark.parametrize("Y", [ARRESTS, SPECTRA], ids=["tall", "wide"])
@pytest.mark.parametrize("proportion", [0.01, 0.9, 0.99, np.float32(0.9995)])
def test_a_proportion_and_its_inverse_transform_match_scikit_learn(Y, proportion):
    fit = pca(Y, proportion)
    reference = PCA(float(proportion), svd_solver="full").fit(Y)
    assert_allclose(fit.variances, reference.explained_variance_, rtol=1e-9)
    assert_allclose(fit.explained, reference.explained_variance_ratio_, rtol=1e-9)
    expected = reference.inverse_transform(reference.transform(Y))
    assert_allclose(fit.inverse_transform(fit.scores), expected, atol=1e-9)


@pytest.mark.parametrize(
    ("proportion", "count"), [(0.8, 1), (0.8001, 2), (1 - 1e-16, 2)]
)
def test_a_proportion_that_is_reached_exactly_is_enough(proportion, count):
    Y = np.array([[2, 0, 0], [-2, 0, 0], [0, 1, 0], [0, -1, 0]]) * 0.3
    assert len(pca(Y, proportion).variances) == count


def test_inverse_transform_undoes_scaling_and_matches_components_by_name():
    fit = pca(ARRESTS[:40], scale=True)
    scores = fit.transform(ARRESTS[40:])
    assert_allclose(fit.inverse_transform(scores.iloc[:, ::-1]), ARRESTS[40:])
    assert_allclose(fit.inverse_transform([[0, 0, 0, 0]])[0], ARRESTS[:40].mean())
