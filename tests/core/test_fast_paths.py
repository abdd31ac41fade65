"""The truncated solver, threads and downdating: used where valid, and accurate."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.sparse.linalg
from numpy.testing import assert_allclose, assert_array_equal
from threadpoolctl import ThreadpoolController, threadpool_info, threadpool_limits

from pcalib import center, low_rank, pca, pcr, pcr_cv
from pcalib.core import blocks, cross_validation
from pcalib.core.downdating import Downdater


@pytest.fixture
def eigh_sizes(monkeypatch):
    """The size of each matrix that is decomposed in full."""
    sizes, eigh = [], np.linalg.eigh
    monkeypatch.setattr(np.linalg, "eigh", lambda G: sizes.append(len(G)) or eigh(G))
    return sizes


def draw_noise(n, p):
    return np.random.default_rng(0).normal(size=(n, p))


@pytest.mark.parametrize("shape", [(600, 500), (500, 600)])
@pytest.mark.parametrize("offset", [0, 1e4])
def test_a_small_rank_needs_no_full_decomposition(shape, offset, eigh_sizes):
    Y = draw_noise(*shape) + offset
    fit = low_rank(Y, 3)
    assert not eigh_sizes
    _, d, Vt = np.linalg.svd(Y, full_matrices=False)
    assert_allclose(fit.d, d[:3], rtol=1e-10)
    assert_allclose(abs(fit.v), abs(Vt[:3].T), atol=1e-9)


@pytest.mark.parametrize("shape", [(400, 200), (200, 400)])
def test_well_conditioned_data_takes_one_pass_on_the_smaller_side(shape, eigh_sizes):
    pca(draw_noise(*shape))
    assert eigh_sizes == [200]


def test_rounding_noise_gets_no_pass_of_its_own(eigh_sizes):
    fit = pca(draw_noise(50, 2) @ draw_noise(2, 9))
    assert eigh_sizes == [9]
    assert not fit.variances[2:].any()


def make_diagonal_matrix(leading, size=520):
    """Singular values `leading`, then distinct ones below 1."""
    d = np.r_[leading, 1 / np.arange(2, size + 2 - len(leading))]
    return np.diag(d), d


@pytest.mark.parametrize("rotate", [False, True])
@pytest.mark.parametrize(
    "leading",
    [
        [5, 5, 5, 5, 4],
        [9, 5, 5, 5, 4],
        [9, 5, 5 - 1e-8, 5, 4.999],
        [2] * 30,
        [1e7, 3, 3],
    ],
)
def test_a_repeated_singular_value_is_found_every_time(leading, rotate):
    A, d = make_diagonal_matrix(leading)
    A = A @ np.linalg.qr(draw_noise(*A.shape)).Q if rotate else A
    fit = low_rank(A, 4)
    assert_allclose(fit.d, np.sort(d)[::-1][:4], rtol=1e-9)
    assert_allclose(fit.v.T @ fit.v, np.eye(4), atol=1e-9)


def test_an_eigenvalue_that_eigsh_misses_is_detected(monkeypatch, eigh_sizes):
    eigsh = scipy.sparse.linalg.eigsh

    def skip_second_largest(operator, k, **options):
        values, vectors = eigsh(operator, k + 1, **options)
        return np.delete(values, -2), np.delete(vectors, -2, axis=1)

    monkeypatch.setattr(scipy.sparse.linalg, "eigsh", skip_second_largest)
    A, d = make_diagonal_matrix([9, 5, 5 - 1e-7])
    assert_allclose(low_rank(A, 2).d, d[:2], rtol=1e-12)
    assert eigh_sizes == [520]


def test_a_full_decomposition_follows_when_eigsh_does_not_converge(eigh_sizes):
    d = 1 - np.linspace(0, 1, 520) ** 2
    assert_allclose(low_rank(np.diag(d), 2).d, d[:2], rtol=1e-12)
    assert eigh_sizes == [520]


@pytest.mark.parametrize("magnitude", [1e-45, 1, 1e45])
def test_later_passes_use_the_truncated_solver_too(magnitude, eigh_sizes):
    A, d = make_diagonal_matrix([1e7, 1e4, 3, 2])
    assert_allclose(low_rank(magnitude * A, 4).d / magnitude, d[:4], rtol=1e-10)
    assert not eigh_sizes


def test_rank_deficiency_after_the_truncated_solver():
    fit = low_rank(draw_noise(520, 2) @ draw_noise(2, 500), 4)
    assert not fit.d[2:].any()
    assert_allclose(fit.v.T @ fit.v, np.eye(4), atol=1e-10)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("thread_count", [1, 3])
def test_a_threaded_fit_matches_lapack(thread_count, order):
    Y = np.asarray(draw_noise(140_001, 8) * np.logspace(0, 5, 8) + 1e6, order=order)
    U, d, _ = np.linalg.svd(Y - Y.mean(axis=0), full_matrices=False)
    with threadpool_limits(thread_count):
        fit = pca(Y)
        assert_allclose(fit.variances, d**2 / 140_000, rtol=1e-9)
        assert_allclose(abs(fit.scores) / d, abs(U), atol=1e-10)
        assert_array_equal(fit.scores, pca(Y).scores)


def test_a_blas_that_threadpoolctl_does_not_know_gets_one_thread(monkeypatch):
    no_libraries = ThreadpoolController().select(user_api="unknown")
    monkeypatch.setattr(blocks, "_get_blas_controller", lambda: no_libraries)
    assert_array_equal(blocks.sum_columns(np.ones((140_000, 8))), 140_000)


def test_concurrent_fits_restore_the_blas_thread_count():
    Y = draw_noise(140_000, 8)
    with threadpool_limits(2), ThreadPoolExecutor(3) as executor:
        expected = threadpool_info()
        list(executor.map(pca, [Y] * 6))
        assert threadpool_info() == expected


@pytest.mark.filterwarnings("error")
def test_opposite_infinities_in_different_threads_are_reported():
    Y = draw_noise(140_000, 8)
    Y[[0, -1], 3] = np.inf, -np.inf
    with threadpool_limits(2), pytest.raises(ValueError, match="infinite value"):
        pca(Y)


@pytest.mark.parametrize(
    ("scale", "units"), [(False, 1), (False, 1e-9), (True, [1e-9, 1, 1e9])]
)
def test_well_conditioned_folds_are_not_refitted(monkeypatch, scale, units):
    monkeypatch.delattr(cross_validation, "_refit_fold")
    Y = draw_noise(40, 3) + 1e6
    assert pcr_cv(Y * units, Y.sum(axis=1), scale=scale).best == 3


@pytest.mark.parametrize("magnitude", [1e-200, 1e200])
def test_downdating_rejects_extreme_magnitudes(magnitude):
    X, y = draw_noise(30, 3), np.arange(30)
    assert_allclose(pcr_cv(magnitude * X, y).rmsep, pcr_cv(X, y).rmsep)
    assert (
        Downdater(magnitude * center(X), y, np.zeros(3)).fit_fold([0], 3, False) is None
    )


def test_no_components_of_a_large_table(eigh_sizes):
    y = np.arange(210)
    model = pcr(draw_noise(210, 200), y, 0)
    assert_allclose(model.intercept, y.mean())
    assert model.pca.explained.shape == (0,)
    assert not eigh_sizes


def test_wide_data_gets_no_p_by_p_matrix(monkeypatch):
    monkeypatch.delattr(cross_validation, "Downdater")
    assert len(pcr_cv(draw_noise(6, 5), np.arange(6), folds=6).rmsep) == 5


def test_directions_stay_orthonormal_over_several_passes():
    Y = draw_noise(300, 160) * np.repeat([1e5, 1, 1e-4, 0], [3, 120, 20, 17])
    V = pca(Y).directions
    assert_allclose(V.T @ V, np.eye(160), atol=1e-10)


@pytest.mark.parametrize("magnitude", [1e-6, 1e6])
@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize(
    ("gap", "rounding", "factorised", "rejected"),
    [
        (3e-2, 0, False, False),
        (3e-3, 0, True, False),
        (1e-6, 0, True, False),
        (1e-7, 0, True, True),
        (1e-4, 1e-3, True, False),
        (1e-4, 1e-2, True, True),
    ],
)
def test_downdating_is_used_only_while_accurate(
    magnitude, scale, gap, rounding, factorised, rejected
):
    E = center(draw_noise(4000, 2) @ [[1, 1], [0, gap]])
    downdater = Downdater(magnitude * E, E[:, 0], np.full(2, magnitude * rounding))
    assert (downdater.fit_fold(np.arange(400), 2, scale) is None) == rejected
    assert (downdater.M is not None) == factorised


@pytest.mark.parametrize(("rest", "rejected"), [(1e-2, False), (1e-4, True), (0, True)])
def test_downdating_rejects_a_direction_that_lies_in_one_fold(rest, rejected):
    E = draw_noise(40, 2)
    E[:4] -= E[:4].mean(axis=0)
    E[4:, 1] *= rest
    E = 1e9 * center(E)
    result = Downdater(E, E[:, 0], np.zeros(2)).fit_fold(np.arange(4), 2, scale=True)
    assert (result is None) == rejected


def test_downdating_allows_for_a_component_too_small_to_keep():
    rejected = []
    for third in (0, 5e-12):
        E = center(draw_noise(400, 3) @ [[1, 1, 1], [0, 1e-4, 0], [0, 0, third]])
        downdater = Downdater(E, E[:, 0], np.zeros(3))
        rejected.append(downdater.fit_fold(np.arange(40), 2, scale=True) is None)
    assert rejected == [False, True]


ILL_CONDITIONED = {
    "collinear": lambda Z: Z[:, :2] @ draw_noise(2, 6) + 1e-5 * Z,
    "mixed units": lambda Z: (Z + Z[:, :1]) * np.logspace(-3, 3, 6),
    "proportions": lambda Z: np.exp(Z) / np.exp(Z).sum(axis=1, keepdims=True),
    "a constant column": lambda Z: (
        np.column_stack([Z, Z[:, 0] + 1e-4 * Z[::-1, 1]]) * [1, 1, 0, 1, 1, 1, 1]
    ),
}


@pytest.mark.parametrize("kind", ILL_CONDITIONED)
def test_ill_conditioned_folds_are_downdated_accurately(monkeypatch, kind):
    Z = draw_noise(60, 6)
    X, y = ILL_CONDITIONED[kind](Z), Z.sum(axis=1) + Z[::-1, 0]
    q = np.linalg.matrix_rank(center(X), rtol=1e-12)
    scales = [False] if kind == "a constant column" else [False, True]
    with monkeypatch.context() as patch:
        patch.delattr(cross_validation, "_refit_fold")
        downdated = [pcr_cv(X, y, q, scale=scale).rmsep for scale in scales]
    monkeypatch.setattr(Downdater, "fit_fold", lambda *_: None)
    refitted = [pcr_cv(X, y, q, scale=scale).rmsep for scale in scales]
    assert_allclose(downdated, refitted, rtol=1e-9)


def test_downdating_rejects_a_column_that_is_zero_in_the_training_rows():
    E = np.array([[1.0], [-1], [0], [0]])
    assert Downdater(E, E[:, 0], np.zeros(1)).fit_fold(np.arange(2), 1, True) is None
