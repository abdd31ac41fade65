import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from pcalib import bootstrap, parallel_analysis, pca, resampling

SIGMA = np.array([[1, 0.8, 0.5], [0.8, 1, 0.3], [0.5, 0.3, 1]])
parametrize_functions = pytest.mark.parametrize("call", [bootstrap, parallel_analysis])


def draw_correlated(n, seed=0):
    return np.random.default_rng(seed).normal(size=(n, 3)) @ np.linalg.cholesky(SIGMA).T


# Scaled, this population is a few points short at 30 rows: see docs/intervals.md.
@pytest.mark.parametrize("n, scale", [(30, False), (80, True)])
def test_intervals_cover_at_about_their_level(n, scale):
    values, vectors = np.linalg.eigh(SIGMA)
    expected, V = values[::-1], vectors[:, ::-1]
    variances, loadings, angles = [], [], []
    for seed in range(300):
        result = bootstrap(draw_correlated(n, seed), scale=scale, level=0.9, draws=99)
        lower, upper = result.variances.T
        variances.append((lower <= expected) & (expected <= upper))
        cosines = (V * result.fit.directions).sum(axis=0)
        W = V * np.sign(cosines)
        loadings.append((result.directions_lower <= W) & (result.directions_upper >= W))
        angles.append(np.degrees(np.arccos(abs(cosines))) <= result.angles)
    # Three standard errors of a rate of 0.9 in 300 samples, and one point to spare.
    assert_allclose(np.mean(variances, axis=0), 0.9, atol=0.062)
    assert_allclose(np.mean(loadings, axis=(0, 1)), 0.9, atol=0.062)
    assert_allclose(np.mean(angles, axis=0), 0.9, atol=0.062)


@pytest.mark.parametrize("scale", [False, True])
def test_standard_errors_agree_with_the_jackknife(scale):
    Y = draw_correlated(600)
    left_out = [pca(np.delete(Y, i, 0), scale=scale).variances for i in range(600)]
    g = np.log(left_out) - (np.log(3 - np.array(left_out)) if scale else 0)
    jackknife = g.std(axis=0) * np.sqrt(599)
    errors = resampling._estimate_batch(Y[None], 3, scale, True)[1][0]
    assert_allclose(errors, jackknife, rtol=0.02)


def test_signs_are_aligned_where_the_sign_rule_is_discontinuous():
    result = bootstrap(draw_correlated(200)[:, :2] * [1, -1])
    assert (result.directions_upper - result.directions_lower).max() < 0.15


def test_a_tie_shows_in_the_angle():
    Y = np.random.default_rng(0).normal(size=(300, 3)) * [5, 1, 1]
    result = bootstrap(Y)
    assert result.angles[0] < 5 and result.angles[1] > 45
    flagged = [line.endswith("(!)") for line in repr(result).splitlines()[2:5]]
    assert flagged == [False, True, True]


@pytest.mark.parametrize("scale", [False, True])
def test_batched_and_single_simulations_agree(scale, monkeypatch):
    def compute_results():
        result = bootstrap(draw_correlated(25), scale=scale, draws=59)
        noise = parallel_analysis(draw_correlated(25), scale=scale, draws=59)
        return np.c_[result.variances, result.directions_lower, noise.thresholds]

    batched = compute_results()
    monkeypatch.setattr(resampling, "MIN_VARIANCE_RATIO", 2)
    monkeypatch.setattr(resampling, "BATCH_SIZE", 1)
    assert_allclose(compute_results(), batched, rtol=1e-8)


@pytest.mark.parametrize("step", [1, 7, 200])
def test_the_running_order_statistic_is_the_sorted_one(step):
    values = np.random.default_rng(0).normal(size=(199, 4))
    rows = iter(values)
    actual = resampling._simulate_quantiles(
        lambda count: np.array([next(rows) for _ in range(count)]),
        199,
        resampling._validate_options(0.95, 199, 0)[1],
        resampling.BATCH_SIZE // step,
    )
    assert_array_equal(actual, np.sort(values, axis=0)[189])


def test_units_offsets_and_the_divisor_only_rescale_the_intervals():
    Y = np.round(100 * draw_correlated(40))
    reference = bootstrap(Y, draws=99).variances
    assert_allclose(bootstrap(Y + 1e9, draws=99).variances, reference)
    assert_allclose(bootstrap(Y * 1e100, draws=99).variances, reference * 1e200)
    assert_allclose(bootstrap(Y, ddof=0, draws=99).variances, reference * 39 / 40)


def test_tiny_variances_get_intervals_of_their_own_size():
    result = bootstrap(draw_correlated(100) * [1e9, 1, 1e4], draws=99)
    ratios = result.variances / result.fit.variances[:, None]
    assert ((ratios > 0.6) & (ratios < 1.6)).all()


def test_a_component_without_variance_has_no_direction():
    Y = draw_correlated(30)
    result = bootstrap(np.c_[Y, Y.sum(axis=1)], draws=39)
    assert_array_equal(result.variances[3], 0)
    assert np.isnan(result.angles).tolist() == [False, False, False, True]
    assert "undefined" in repr(result)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize(
    "Y",
    [
        np.c_[
            draw_correlated(20), np.arange(20) == 0
        ],  # constant in a third of resamples
        np.random.default_rng(0).normal(size=(6, 30)),
        [[0, 1], [1, 3]],
        [[0], [1], [0], [1]],
    ],
    ids=["rare value", "wide", "two rows", "one column"],
)
def test_degenerate_matrices_get_intervals_around_their_estimates(Y, scale):
    result = bootstrap(Y, scale=scale, draws=99)
    lower, upper = result.variances.T
    assert (lower <= result.fit.variances * (1 + 1e-12)).all()
    assert (upper >= result.fit.variances * (1 - 1e-12)).all()
    assert np.isfinite(parallel_analysis(Y, scale=scale).thresholds).all()


@pytest.mark.parametrize("scale", [False, True])
def test_parallel_analysis_has_its_stated_false_positive_rate(scale):
    tables = np.random.default_rng(0).standard_t(3, (800, 15, 4)) * [1, 3, 10, 30]
    kept = [
        parallel_analysis(Y, scale=scale, level=0.9, draws=19, seed=seed).n_components
        for seed, Y in enumerate(tables)
    ]
    assert np.mean(np.array(kept) > 0) == pytest.approx(0.1, abs=0.032)  # 3 s.e.


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("n, repeats", [(200, 4), (40, 30)])
def test_parallel_analysis_counts_shared_factors(n, repeats, scale):
    rng = np.random.default_rng(0)
    Y = np.tile(rng.normal(size=(n, 3)), repeats) + rng.normal(size=(n, 3 * repeats))
    assert parallel_analysis(1000 * Y, scale=scale).n_components == 3


def test_rounding_is_not_a_component():
    for seed in range(40):
        column = draw_correlated(30, seed)[:, :1]
        assert parallel_analysis(column, draws=19).n_components == 0


def test_structure_behind_one_large_column_is_flagged():
    large = 100 * np.random.default_rng(1).normal(size=200)
    noise = parallel_analysis(np.c_[large, draw_correlated(200)])
    assert noise.n_components == 0
    assert "above" in repr(noise).splitlines()[3]


def test_a_data_frame_gives_the_same_numbers_with_labels():
    Y = draw_correlated(30)
    frame = pd.DataFrame(Y.copy(), columns=list("abc"))
    result, noise = bootstrap(frame, 2), parallel_analysis(frame)
    assert_allclose(result.variances, bootstrap(Y, 2).variances)
    assert_allclose(noise.thresholds, parallel_analysis(Y).thresholds)
    assert result.variances.columns.tolist() == ["lower", "upper"]
    assert result.directions_upper.index.tolist() == ["a", "b", "c"]
    assert noise.thresholds.index.tolist() == ["PC1", "PC2", "PC3"]
    assert_array_equal(frame, Y)


@parametrize_functions
def test_the_seed_fixes_the_result(call):
    first, again, other = (repr(call(draw_correlated(30), seed=s)) for s in (1, 1, 2))
    assert first == again != other


@parametrize_functions
def test_only_a_long_run_shows_progress(call, capsys, monkeypatch):
    monkeypatch.setattr(resampling, "PROGRESS_DELAY_SECONDS", 600)
    call(draw_correlated(30), draws=39)
    assert capsys.readouterr() == ("", "")
    monkeypatch.setattr(resampling, "PROGRESS_DELAY_SECONDS", 0)
    call(draw_correlated(30), draws=39)
    assert "/39" in capsys.readouterr().err


@parametrize_functions
@pytest.mark.parametrize(
    "Y, options, message",
    [
        (draw_correlated(9), {"level": 95}, "level must be"),
        (draw_correlated(9), {"level": 0.05}, "level must be"),
        (draw_correlated(9), {"level": 0.99, "draws": 50}, "draws .* at least 99"),
        (draw_correlated(9), {"seed": None}, "seed"),
        ([[1, 2]], {}, "1 row"),
        (pd.DataFrame({"a": [1, 2, np.nan]}), {}, "missing .* column 'a'"),
        (pd.DataFrame({"a": [1, 2], "b": 0.1}), {"scale": True}, "'b' .* constant"),
    ],
)
def test_bad_input_names_its_cause(call, Y, options, message):
    with pytest.raises(ValueError, match=message):
        call(Y, **options)
