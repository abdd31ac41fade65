"""`impute_low_rank` against the textbook iteration, run with scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from r_reference import read_dataset
from sklearn.decomposition import PCA

from pcalib import impute_low_rank, pca

ARRESTS = read_dataset("usarrests")
WINE = read_dataset("wine").select_dtypes("number")


def mask_entries(Y, fraction=0.05):
    return Y.mask(np.random.default_rng(1).random(Y.shape) < fraction)


@pytest.mark.parametrize(
    ("Y", "rank", "scale"),
    [(ARRESTS, 1, True), (WINE, 2, True), (WINE / WINE.max(), 2, False)],
)
def test_matches_iterated_scikit_learn_fits(Y, rank, scale):
    incomplete = mask_entries(Y).to_numpy()
    missing = np.isnan(incomplete)
    expected = np.where(missing, np.nanmean(incomplete, axis=0), incomplete)
    for _ in range(100):
        deviations = expected.std(axis=0) if scale else 1
        model = PCA(rank, svd_solver="full")
        fitted = model.inverse_transform(model.fit_transform(expected / deviations))
        expected = np.where(missing, fitted * deviations, incomplete)
    assert_allclose(impute_low_rank(incomplete, rank, scale=scale), expected, rtol=1e-8)


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("Y", [ARRESTS, WINE], ids=["usarrests", "wine"])
def test_filled_values_lie_on_the_fit_and_observed_values_are_unchanged(Y, scale):
    incomplete = mask_entries(Y)
    filled, missing = impute_low_rank(incomplete, 2, scale=scale), incomplete.isna()
    assert_array_equal(filled.mask(missing), incomplete)
    residuals = (pca(filled, 2, scale=scale).reconstruct() - filled) / Y.std()
    assert abs(residuals[missing]).max(axis=None) < 1e-8


@pytest.mark.parametrize("offset", [0, 1e9])
@pytest.mark.parametrize("shape", [(40, 12), (12, 40)])
def test_an_exact_low_rank_matrix_is_recovered(shape, offset):
    rng = np.random.default_rng(0)
    Y = rng.integers(-9, 9, (shape[0], 2)) @ rng.integers(-9, 9, (2, shape[1])) + offset
    filled = impute_low_rank(mask_entries(pd.DataFrame(Y), 0.15), 2)
    assert_allclose(filled, Y, rtol=0, atol=1e-6)


def test_a_constant_column_is_filled_with_its_value():
    filled = impute_low_rank(mask_entries(WINE.assign(constant=0.1)), 1)
    assert_array_equal(filled["constant"], 0.1)


def test_a_complete_matrix_is_returned_unchanged():
    assert_array_equal(impute_low_rank(ARRESTS, 2), ARRESTS)


@pytest.mark.parametrize(
    ("Y", "rank", "options", "message"),
    [
        (mask_entries(WINE), 2, {"max_iterations": 1}, "not converge in 1 iterations"),
        (ARRESTS, 4, {}, "rank must be a whole number from 1 to 3 .*full-rank fit"),
        (ARRESTS, 1, {"max_iterations": 0}, "max_iterations must be"),
        (ARRESTS[["Rape"]], 1, {}, "at least 2 columns"),
        (ARRESTS.assign(Rape=ARRESTS["Rape"][:2]), 2, {}, "2 observed .* least 3"),
        (ARRESTS.assign(Rape=np.nan), 1, {}, "column 'Rape' of Y has 0 observed"),
        (ARRESTS.reindex([*ARRESTS.index, "Guam"]), 1, {}, "row 'Guam' of Y has 0"),
        (mask_entries(ARRESTS).assign(Rape=np.inf), 1, {}, "infinite .* column 'Rape'"),
        (ARRESTS.assign(Rape=1), 1, {"scale": True}, "'Rape' of Y is constant"),
        (ARRESTS.assign(Rape=2**60 + 1), 1, {}, "float64 would round"),
    ],
)
def test_invalid_input_and_non_convergence_are_errors(Y, rank, options, message):
    with pytest.raises(ValueError, match=message):
        impute_low_rank(Y, rank, **options)
