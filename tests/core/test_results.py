"""What the calls return: labels, signs, summaries, and unchanged inputs."""

import pickle
import subprocess
import sys
import tracemalloc
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pcalib
from pcalib import center, centering_matrix, cov, low_rank, pca, pcr, pcr_cv

rng = np.random.default_rng(0)
X, y = rng.normal(5, size=(12, 3)), rng.normal(size=12)
ROWS, COLUMNS, PCS = list("abcdefghijkl"), ["u", "v", "w"], ["PC1", "PC2"]
FRAME = pd.DataFrame(X, index=ROWS, columns=COLUMNS)

RESULTS = {
    "mean": (lambda Y: pca(Y, 2).mean, [COLUMNS]),
    "scale": (lambda Y: pca(Y, 2, scale=True).scale, [COLUMNS]),
    "directions": (lambda Y: pca(Y, 2).directions, [COLUMNS, PCS]),
    "variances": (lambda Y: pca(Y, 2).variances, [PCS]),
    "explained": (lambda Y: pca(Y, 2).explained, [PCS]),
    "scores": (lambda Y: pca(Y, 2).scores, [ROWS, PCS]),
    "correlations": (lambda Y: pca(Y, 2).correlations, [COLUMNS, PCS]),
    "transform": (lambda Y: pca(Y, 2).transform(Y[:1]), [ROWS[:1], PCS]),
    "inverse_transform": (
        lambda Y: pca(Y, 2).inverse_transform(pca(Y, 2).scores),
        [ROWS, COLUMNS],
    ),
    "row_contributions": (lambda Y: pca(Y, 2).row_contributions, [ROWS, PCS]),
    "column_contributions": (lambda Y: pca(Y, 2).column_contributions, [COLUMNS, PCS]),
    "row_cos2": (lambda Y: pca(Y, 2).row_cos2, [ROWS, PCS]),
    "from covariance": (
        lambda Y: pcalib.pca_from_covariance(cov(Y), 2).correlations,
        [COLUMNS, PCS],
    ),
    "impute_low_rank": (lambda Y: pcalib.impute_low_rank(Y, 1), [ROWS, COLUMNS]),
    "reconstruct": (lambda Y: pca(Y, 2).reconstruct(), [ROWS, COLUMNS]),
    "center": (lambda Y: center(Y, "both"), [ROWS, COLUMNS]),
    "cov": (cov, [COLUMNS, COLUMNS]),
    "cov, first": (lambda Y: cov(Y, y), [COLUMNS, [0]]),
    "cov, second": (lambda Y: cov(X[:, :2], Y), [[0, 1], COLUMNS]),
    "u": (lambda Y: low_rank(Y, 2).u, [ROWS, PCS]),
    "d": (lambda Y: low_rank(Y, 2).d, [PCS]),
    "v": (lambda Y: low_rank(Y, 2).v, [COLUMNS, PCS]),
    "low-rank explained": (lambda Y: low_rank(Y, 2).explained, [PCS]),
    "fitted": (lambda Y: low_rank(Y, 2, center="grand").fitted, [ROWS, COLUMNS]),
    "coefficients": (lambda Y: pcr(Y, y, 2).coefficients, [COLUMNS]),
    "pcr scores": (lambda Y: pcr(Y, y, 2, scale=True).pca.scores, [ROWS, PCS]),
    "predict": (lambda Y: pcr(Y, y, 2).predict(Y), [ROWS]),
    "rmsep": (lambda Y: pcr_cv(Y, y).rmsep, [[0, 1, 2, 3]]),
}


@pytest.mark.parametrize("name", RESULTS)
def test_arrays_give_arrays_and_frames_give_labels(name):
    call, axes = RESULTS[name]
    unlabelled, labelled = call(X), call(FRAME)
    assert type(unlabelled) is np.ndarray
    assert [axis.tolist() for axis in labelled.axes] == axes
    assert_allclose(labelled, unlabelled, atol=1e-12)


@pytest.mark.parametrize("name", RESULTS)
def test_inputs_are_neither_changed_nor_shared(name):
    Y = X.copy()
    Y.flags.writeable = False
    assert not np.shares_memory(RESULTS[name][0](Y), Y)


def test_a_fit_does_not_follow_later_changes_to_its_input():
    Y = X.copy()
    fit = pca(Y)
    Y[:] = 0
    assert_array_equal(fit.correlations, pca(X).correlations)


@pytest.mark.parametrize("Y", [X, FRAME], ids=["array", "frame"])
def test_changing_a_result_does_not_change_the_fit(Y):
    model = pcr(Y, y, 2, scale=True)
    fit = model.pca

    def read_all_results():
        names = ["mean", "scale", "directions", "variances", "explained", "scores"]
        results = [getattr(fit, name) for name in [*names, "correlations"]]
        return [
            *results,
            fit.transform(Y),
            fit.reconstruct(),
            model.coefficients,
            model.predict(Y),
        ]

    before = [result.copy() for result in read_all_results()]
    for result in read_all_results():
        result[:] = 0
    for actual, expected in zip(read_all_results(), before, strict=True):
        assert_array_equal(actual, expected)


def test_the_parts_of_a_low_rank_fit_are_independent():
    parts = vars(low_rank(X, 3)).values()
    assert not any(np.shares_memory(*pair) for pair in combinations(parts, 2))


@pytest.mark.parametrize("scale", [False, True])
def test_a_coarsely_recorded_column_is_still_a_variable(scale):
    Y = np.column_stack([1.7e9 + 128 * (np.arange(12) % 3), X]).astype(np.float32)
    assert pcr_cv(Y, Y[:, 2], scale=scale).best == 4
    assert_allclose(
        pcr(Y, Y[:, 2], 4, scale=scale).coefficients, [0, 0, 1, 0], atol=1e-12
    )


def test_new_rows_keep_the_last_digits_of_large_integers():
    Y = 2**62 + np.array([[0], [1001], [2002]])
    assert_allclose(pca(Y).transform(Y), [[-1001], [0], [1001]], atol=1e-9)


def test_labels_of_any_type():
    flags = pd.DataFrame(X[:, :2], columns=[True, False])
    assert_allclose(pca(flags).transform(flags.iloc[:, ::-1]), pca(flags).scores)
    response = pd.Series(y, index=pd.Index(range(12), dtype="Int64"))
    assert_allclose(pcr(flags, response, 2).intercept, pcr(flags, y, 2).intercept)


def test_a_regression_prints_its_coefficients():
    assert repr(pcr([[0], [1], [2]], [1, 3, 5], 1)) == (
        "PCR on 1 component(s), with intercept 1 and coefficients\n[2.]"
    )


def test_a_vector_is_one_column():
    assert_allclose(center(y), y - y.mean(), strict=True)
    assert center(FRAME["u"]).index.tolist() == ROWS
    assert cov(FRAME, FRAME["v"]).columns.tolist() == ["v"]
    assert_allclose(cov(y), [[y.var(ddof=1)]], strict=True)


def test_the_smallest_tables():
    assert_array_equal(centering_matrix(1), [[0]])
    assert_array_equal(center([[1, 3]], "rows"), [[-1, 1]])
    assert_allclose(low_rank([[3, 4]], 1).d, [5])
    assert len(pcr_cv(X[:3], y[:3], folds=3).rmsep) == 2
    assert len(pcr_cv(X, y, 0).rmsep) == 1


def test_new_rows_are_matched_by_column_name():
    shuffled = FRAME[["w", "u", "v"]].assign(note="ignored")
    fit, model = pca(FRAME, scale=True), pcr(FRAME, y, 2)
    assert_allclose(fit.transform(shuffled), fit.scores)
    assert_allclose(model.predict(shuffled), model.predict(X))
    assert_allclose(pca(X).transform(FRAME), pca(X).scores)
    repeated = FRAME.set_axis(["u", "u", "w"], axis=1)
    assert_allclose(pca(repeated).transform(repeated), pca(X).scores)


def test_the_component_analysis_inside_pcr_is_that_of_pca():
    for scale in (False, True):
        assert repr(pcr(X, y, 2, scale=scale).pca) == repr(pca(X, 2, scale=scale))
    assert_array_equal(pca(X).scale, [1.0, 1.0, 1.0], strict=True)


@pytest.mark.parametrize("rows", [2, 9], ids=["wide", "tall"])
@pytest.mark.parametrize(
    ("v", "sign"),
    [
        ([1, -2, 0], -1),
        ([1, -1 - 1e-12, 0], 1),
        ([0, -1, 1], -1),
        ([1, -1.000001, 0], -1),
    ],
)
def test_the_largest_entry_is_positive_and_ties_go_to_the_first(v, sign, rows):
    Y = np.outer(np.arange(rows), v)
    expected = sign * np.array(v) / np.linalg.norm(v)
    assert_allclose(pca(Y).directions[:, 0], expected, atol=1e-12)
    assert_allclose(low_rank(-Y, 1).v[:, 0], expected, atol=1e-12)


def test_a_matrix_that_centres_to_zero():
    fit = low_rank([[1, 2], [3, 4], [8, 9]], 2, center="both")
    assert_array_equal(fit.d, [0, 0])
    assert np.isnan(fit.explained).all()
    assert_allclose(fit.u.T @ fit.u, np.eye(2))
    assert_allclose(fit.fitted, [[1, 2], [3, 4], [8, 9]])


def test_random_folds_follow_the_seed():
    for seed, options in [(0, {}), (7, {"seed": 7})]:
        folds = np.array_split(np.random.default_rng(seed).permutation(12), 10)
        assert_array_equal(
            pcr_cv(X, y, **options).rmsep, pcr_cv(X, y, folds=folds).rmsep
        )


def test_the_summary_table():
    assert repr(pca([[2, 0], [-2, 0], [0, 1], [0, -1]])).splitlines() == [
        "PCA of 4 rows and 2 columns (centred, divisor 3)",
        "        variance  std. dev.  explained  cumulative",
        "PC1        2.667      1.633      80.0%       80.0%",
        "PC2       0.6667     0.8165      20.0%      100.0%",
    ]
    lines = repr(pca(np.eye(22), scale=True, ddof=0)).splitlines()
    assert lines[0] == "PCA of 22 rows and 22 columns (standardised, divisor 22)"
    assert lines[-2].startswith("PC20 ")
    assert lines[-1] == "... and 1 more"
    assert repr(pca(np.eye(21))).splitlines()[-1].startswith("PC20 ")


def test_a_fit_can_be_pickled():
    fit = pcr(FRAME, y, 2)
    assert_array_equal(pickle.loads(pickle.dumps(fit)).predict(X), fit.predict(X))


def measure_peak_bytes(call):
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


@pytest.mark.parametrize("dtype", [float, np.float32, int])
@pytest.mark.parametrize("p", [3, 40])
@pytest.mark.parametrize("scale", [False, True])
def test_tall_data_needs_little_over_twice_its_size(dtype, p, scale):
    Y = (rng.normal(size=(600_000 // p, p)) * np.logspace(1, 9, p)).astype(dtype)
    assert measure_peak_bytes(lambda: pca(Y, scale=scale).scores) <= 2.1 * 8 * Y.size


def test_labels_cost_no_extra_copy():
    Y = pd.DataFrame(rng.normal(size=(20_000, 30)))
    assert measure_peak_bytes(lambda: pca(Y).scores) <= 2.1 * 8 * Y.size


def test_a_small_pca_imports_no_large_dependency():
    large_modules = {
        "sympy",
        "matplotlib",
        "pyreadr",
        "pandas",
        "scipy",
        "threadpoolctl",
    }
    code = "import sys, pcalib; pcalib.pca([[1], [2]]); "
    code += f"print({large_modules} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b"set()"


def test_every_public_name_is_accessible():
    assert all(callable(getattr(pcalib, name)) for name in pcalib.__all__)
    assert set(pcalib.__all__) <= set(dir(pcalib))
    with pytest.raises(AttributeError, match="no attribute 'prcomp'"):
        pcalib.prcomp  # noqa: B018


def test_the_centring_matrix():
    assert_array_equal(centering_matrix(2), [[0.5, -0.5], [-0.5, 0.5]])


@pytest.mark.parametrize("ddof", [0, 1])
def test_scaling_uses_the_divisor_and_is_undone(ddof):
    fit = pca(X, scale=True, ddof=ddof)
    assert_allclose(fit.scale, X.std(axis=0, ddof=ddof))
    assert_allclose(fit.reconstruct(), X)
    assert_allclose(pca(X, ddof=ddof).reconstruct(), X)


def test_regression_does_not_scale_by_default():
    assert_array_equal(pcr(X, y, 1).pca.scale, 1)


def test_correlations_are_in_range_or_undefined():
    for seed in range(20):
        x = np.random.default_rng(seed).normal(size=9)
        actual = pca(np.column_stack([3 * x, -x, np.full(9, 0.1)])).correlations
        assert_allclose(
            actual, [[1, np.nan, np.nan], [-1, np.nan, np.nan], [np.nan] * 3]
        )
        assert np.nanmax(abs(actual)) <= 1


def test_a_zero_matrix_gives_results_of_the_requested_rank():
    fit = low_rank(np.zeros((4, 3)), 2)
    assert (fit.u.shape, fit.v.shape) == ((4, 2), (3, 2))


def test_a_second_pass_keeps_the_memory_bound():
    Y = rng.normal(size=(6000, 150)) + 1e4 * rng.normal(size=(6000, 1))
    assert (
        measure_peak_bytes(lambda: pca(Y)) <= 2.3 * Y.nbytes
    )  # p x p matrices add a little


def test_no_components_of_a_wide_table_predict_the_mean():
    assert_allclose(pcr(X.T, [1, 2, 6], 0).predict(X.T), 3)


def test_a_missing_row_label_pairs_with_itself():
    frame = FRAME.set_axis([np.nan, *range(11)])
    assert_allclose(cov(frame, frame.copy()), cov(X))
