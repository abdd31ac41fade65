"""Measure the bootstrap's coverage and parallel analysis's error rate, by simulation.

Run ``python -m benchmarks.coverage``. It prints the tables of docs/intervals.md.
"""

from collections.abc import Callable
from functools import partial
from itertools import product
from time import process_time

import numpy as np
from scipy.stats import random_correlation

from pcalib import bootstrap, parallel_analysis
from pcalib.resampling import MAX_ANGLE_DEGREES

SAMPLE_COUNT = 500
NOISE_SAMPLE_COUNT = 2000
SEPARATED_SPECTRUM = (27.0, 9.0, 3.0, 1.0)


def make_correlation_matrix(spectrum: tuple[float, ...]) -> np.ndarray:
    """A correlation matrix with eigenvalues in these proportions."""
    values = np.array(spectrum) * len(spectrum) / sum(spectrum)
    return random_correlation.rvs(values, np.random.default_rng(1), tol=1e-10)


def draw_sample(
    rng: np.random.Generator, n: int, Sigma: np.ndarray, tails: str
) -> np.ndarray:
    """n rows with covariance Sigma: normal, multivariate t, or mixed exponentials."""
    shape = (n, len(Sigma))
    Z = rng.exponential(size=shape) if tails == "skewed" else rng.normal(size=shape)
    if tails.startswith("t"):
        degrees_of_freedom = int(tails[1:])
        Z *= np.sqrt(
            (degrees_of_freedom - 2) / rng.chisquare(degrees_of_freedom, (n, 1))
        )
    return Z @ np.linalg.cholesky(Sigma).T


def compute_percentile_limits(
    rng: np.random.Generator, Y: np.ndarray, scale: bool, draws: int
) -> np.ndarray:
    """The plain percentile intervals for the variances, as a comparison."""
    resamples = Y.take(rng.integers(len(Y), size=(draws, len(Y))), axis=0)
    E = resamples - np.einsum("bij->bj", resamples)[:, None] / len(Y)
    M = E.mT @ E / (len(Y) - 1)
    if scale:
        deviations = np.sqrt(np.einsum("bjj->bj", M))
        M /= deviations[:, None] * deviations[:, :, None]
    return np.quantile(np.linalg.eigvalsh(M)[:, ::-1], [0.025, 0.975], axis=0).T


def measure_coverage(
    Sigma: np.ndarray, n: int, tails: str, scale: bool, draws: int = 999
) -> list[str]:
    """For up to four components: how often each interval covers, and is flagged."""
    rng, q = np.random.default_rng(0), min(len(Sigma), 4)
    values, vectors = np.linalg.eigh(Sigma)
    true_variances, V = values[::-1][:q], vectors[:, ::-1][:, :q]
    # A direction whose eigenvalue is tied has no true value to cover.
    defined = np.isclose(true_variances[:, None], values).sum(axis=1) == 1
    outcomes = []
    for seed in range(SAMPLE_COUNT):
        Y = draw_sample(rng, n, Sigma, tails)
        result = bootstrap(Y, q, scale=scale, draws=draws, seed=seed)
        percentile = compute_percentile_limits(rng, Y, scale, draws)[:q]
        cosines = (V * result.fit.directions).sum(axis=0)
        aligned = V * np.sign(cosines)
        inside = (result.directions_lower <= aligned) & (
            aligned <= result.directions_upper
        )
        outcomes.append(
            [
                (result.variances[:, 0] <= true_variances)
                & (true_variances <= result.variances[:, 1]),
                (percentile[:, 0] <= true_variances)
                & (true_variances <= percentile[:, 1]),
                inside.mean(axis=0),
                abs(cosines) >= np.cos(np.radians(result.angles)),
                result.angles > MAX_ANGLE_DEGREES,
            ]
        )
    rates = 100 * np.mean(outcomes, axis=0)
    rates[2:4, ~defined] = np.nan
    cells = [" ".join(f"{x:.0f}" for x in row).replace("nan", "–") for row in rates]
    return [str(n), tails, "yes" if scale else "no", *cells]


def measure_false_positive_rate(n: int, p: int, kind: str, scale: bool) -> str:
    """How often parallel analysis keeps a component of independent columns."""
    rng = np.random.default_rng(0)
    generators: dict[str, Callable[[], np.ndarray]] = {
        "normal": lambda: rng.normal(size=(n, p)),
        "t3": lambda: rng.standard_t(3, (n, p)),
        "mixed units": lambda: rng.normal(size=(n, p)) * np.geomspace(1, 1000, p),
    }
    kept = [
        parallel_analysis(generators[kind](), scale=scale, seed=seed).n_components
        for seed in range(NOISE_SAMPLE_COUNT)
    ]
    return f"{100 * np.mean(np.array(kept) > 0):.1f}"


def measure_recovery_rate(n: int, scale: bool) -> str:
    """How often it keeps exactly the three factors behind twelve uneven columns."""
    rng, correct_count = np.random.default_rng(0), 0
    for seed in range(SAMPLE_COUNT):
        Y = np.tile(rng.normal(size=(n, 3)), 4) + rng.normal(size=(n, 12))
        result = parallel_analysis(Y * np.geomspace(10, 20, 12), scale=scale, seed=seed)
        correct_count += result.n_components == 3
    return f"{100 * correct_count / SAMPLE_COUNT:.0f}"


def measure_cpu_time(call: Callable[[], object]) -> str:
    start = process_time()
    call()
    return f"{process_time() - start:.2g} s"


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*names: str) -> None:
    print()
    print_row(*names)
    print("|" + "---|" * len(names))


def print_coverage_tables() -> None:
    names = ["n", "tails", "scaled", "variances", "percentile"]
    names += ["loadings", "angle", "flagged"]
    print_header(*names)
    for tails, scale, n in product(("normal", "t5"), (False, True), (20, 50, 200)):
        print_row(
            *measure_coverage(
                make_correlation_matrix(SEPARATED_SPECTRUM), n, tails, scale
            )
        )
    for scale in (False, True):
        print_row(
            *measure_coverage(
                make_correlation_matrix(SEPARATED_SPECTRUM), 50, "skewed", scale
            )
        )
    print_header("spectrum", *names)
    print_row(
        "50:5:2:1",
        *measure_coverage(make_correlation_matrix((50, 5, 2, 1)), 30, "normal", True),
    )
    uneven = np.array([[1, 0.8, 0.5], [0.8, 1, 0.3], [0.5, 0.3, 1]])
    print_row(
        "correlations 0.8, 0.5, 0.3", *measure_coverage(uneven, 30, "normal", True)
    )
    for scale in (False, True):
        for spectrum in ((8, 4, 2, 1), (10, 9, 3, 1), (9, 1, 1, 1)):
            name = ":".join(map(str, spectrum))
            print_row(
                name,
                *measure_coverage(
                    make_correlation_matrix(spectrum), 50, "normal", scale
                ),
            )
    print_row(
        "27:9:3:1",
        *measure_coverage(make_correlation_matrix(SEPARATED_SPECTRUM), 50, "t3", False),
    )
    spiked = (40.0, 4.0) + (1.0,) * 38
    print_row(
        "40:4:1:…:1 (p = 40)",
        *measure_coverage(
            make_correlation_matrix(spiked), 50, "normal", False, draws=99
        ),
    )


def print_parallel_analysis_tables() -> None:
    print_header("n × p", "columns", "unscaled", "scaled")
    kinds = ("normal", "t3", "mixed units")
    for (n, p), kind in product(((50, 4), (10, 20)), kinds):
        print_row(
            f"{n} × {p}",
            kind,
            *(measure_false_positive_rate(n, p, kind, s) for s in (False, True)),
        )
    print_header("n", "unscaled", "scaled")
    for n in (50, 200):
        print_row(n, measure_recovery_rate(n, False), measure_recovery_rate(n, True))


def print_time_table() -> None:
    print_header("n × p", "`parallel_analysis(Y)`", "`bootstrap(Y, 2)`")
    for n, p in ((50, 4), (1000, 20), (60, 400), (20_000, 50)):
        Y = np.random.default_rng(0).normal(size=(n, p))
        shuffling, resampling = partial(parallel_analysis, Y), partial(bootstrap, Y, 2)
        print_row(
            f"{n:,} × {p}", measure_cpu_time(shuffling), measure_cpu_time(resampling)
        )


if __name__ == "__main__":
    print_coverage_tables()
    print_parallel_analysis_tables()
    print_time_table()
