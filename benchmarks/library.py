"""Time pcalib against other libraries, and rewrite the tables of docs/performance.md.

python -m benchmarks.library
"""

import os
import platform
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np
import sklearn
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_info

import pcalib
from benchmarks.timing import Call, benchmark_calls, format_milliseconds, format_table

PAGE = Path(__file__).parents[1] / "docs" / "performance.md"
R_SCRIPT = Path(__file__).with_name("pcr_cv.R")
TABLES = re.compile(r"(?<=<!-- benchmarks.library -->\n).*?(?=<!-- end -->)", re.DOTALL)

DATA_KINDS = ["well-conditioned", "mixed units", "collinear"]
# The group, rows, columns and n_components of each case.
SHAPES = [
    ("small", 50, 4, None),
    ("small", 1000, 2, None),
    ("small", 148, 148, None),
    ("tall", 5000, 50, None),
    ("tall", 200_000, 50, None),
    ("tall", 20_000, 200, None),
    ("square", 1000, 1000, None),
    ("wide", 60, 401, None),
    ("wide", 200, 20_000, None),
    ("top 10 of", 5000, 2000, 10),
    ("top 10 of", 2000, 2000, 10),
    ("top 10 of", 200, 20_000, 10),
]


def make_data(n: int, p: int, kind: str = "well-conditioned") -> np.ndarray:
    """A data matrix, as docs/performance.md describes it."""
    rng = np.random.default_rng(0)
    Y = rng.normal(size=(n, p))
    if kind == "mixed units":
        return Y * rng.permutation(np.logspace(-3, 3, p))
    if kind == "collinear":
        rank = min(5, p // 2)
        return rng.normal(size=(n, rank)) @ rng.normal(size=(rank, p)) + 1e-4 * Y
    return Y


def measure_errors(Y: np.ndarray, q: int | None) -> np.ndarray:
    """The largest relative error in a variance, for pcalib and for scikit-learn."""
    d = np.linalg.svdvals(Y - Y.mean(axis=0))[:q]
    expected = d[d > 1e-6 * d[0]] ** 2 / (len(Y) - 1)
    both = pcalib.pca(Y, q).variances, PCA(q, random_state=0).fit(Y).explained_variance_
    return np.array([abs(v[: len(expected)] / expected - 1).max() for v in both])


def benchmark_shape(n: int, p: int, q: int | None) -> tuple[list[float], list[str]]:
    """The speedup for each kind of data, and the table cells for this shape."""
    speedups, durations, memory, errors = [], [], np.zeros(2), np.zeros(2)
    for kind in DATA_KINDS:
        Y = make_data(n, p, kind)
        actual, baseline = benchmark_calls(
            lambda Y=Y: pcalib.pca(Y, q).scores,  # type: ignore[misc]
            partial(PCA(q, random_state=0).fit_transform, Y),
        )
        speedups.append(baseline.seconds / actual.seconds)
        durations.append(actual.seconds)
        memory = np.maximum(memory, [actual.peak_bytes, baseline.peak_bytes])
        errors = np.maximum(errors, measure_errors(Y, q))
    return speedups, [
        format_milliseconds(durations[0]),
        *(f"{speedup:.1f}×" for speedup in speedups),
        "{:.1f} / {:.1f}".format(*memory / Y.nbytes),
        "{:.0e} / {:.0e}".format(*errors),
    ]


def benchmark_pca() -> str:
    PCA().fit(make_data(50, 4))  # scikit-learn's first call allocates caches
    rows, speedups = [], []
    for group, n, p, q in SHAPES:
        shape_speedups, cells = benchmark_shape(n, p, q)
        speedups.append(shape_speedups)
        rows.append([f"{group} {n:,} × {p:,}", *cells])
        print(*rows[-1], sep=" | ", flush=True)
    means = (f"**{geometric_mean(column):.1f}×**" for column in np.transpose(speedups))
    rows.append(["**geometric mean**", "", *means, "", ""])
    return format_table(f"shape | ms | {' | '.join(DATA_KINDS)} | memory | error", rows)


def refit_in_loop(Y: np.ndarray, draws: int, resample: bool) -> list[np.ndarray]:
    """The scikit-learn loop that a bootstrap or a parallel analysis would need."""
    rng = np.random.default_rng(0)
    draw: Any = partial(rng.choice, size=len(Y)) if resample else rng.permuted
    return [PCA().fit(draw(Y, axis=0)).explained_variance_ for _ in range(draws)]


def time_r_cross_validation(X: np.ndarray, y: np.ndarray) -> float:
    """Seconds for pls::pcr. R must use OpenBLAS, as NumPy does."""
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "data.csv")
        np.savetxt(path, np.column_stack([y, X]), delimiter=",")
        output = subprocess.check_output(["Rscript", R_SCRIPT, path], text=True)
    seconds, blas = output.splitlines()
    if "openblas" not in blas:
        raise RuntimeError(f"R must use OpenBLAS for a fair comparison, not {blas}")
    return float(seconds)


def time_import(statement: str) -> float:
    """The minimum time of `statement` in three new interpreters, less their startup."""
    code = f"from time import perf_counter as t; s = t(); {statement}; print(t() - s)"
    command = [sys.executable, "-c", code]
    return min(float(subprocess.check_output(command)) for _ in range(3))


def time_other_calls() -> Iterator[tuple[str, str, float, float]]:
    """Each call's name, its baseline's name, and the seconds for both."""
    X, y = make_data(5000, 50), make_data(5000, 1)[:, 0]
    for kind in DATA_KINDS:
        Z = make_data(5000, 50, kind)
        seconds = benchmark_calls(partial(pcalib.pcr_cv, Z, y))[0].seconds
        name = f"`pcr_cv`, 5,000 × 50, 10 folds, {kind}"
        yield name, "R's `pls::pcr`", seconds, time_r_cross_validation(Z, y)

    tall, large, small = (
        make_data(200_000, 50),
        make_data(2000, 1000),
        make_data(200, 10),
    )
    cases: list[tuple[str, str, Call, Call]] = [
        (
            "`pcr`, 10 of 5,000 × 50",
            "`PCA`, `LinearRegression`",
            partial(pcalib.pcr, X, y, 10),
            partial(make_pipeline(PCA(10), LinearRegression()).fit, X, y),
        ),
        (
            "`transform`, 200,000 × 50",
            "`PCA.transform`",
            partial(pcalib.pca(tall).transform, tall),
            partial(PCA().fit(tall).transform, tall),
        ),
        (
            "`cov`, 200,000 × 50",
            "`np.cov`",
            partial(pcalib.cov, tall),
            partial(np.cov, tall.T),
        ),
        (
            "`low_rank`, rank 2 of 2,000 × 1,000",
            "`np.linalg.svd`",
            partial(pcalib.low_rank, large, 2),
            partial(np.linalg.svd, large, full_matrices=False),
        ),
        (
            "`bootstrap`, 200 × 10, 199 draws",
            "a loop over `PCA.fit`",
            partial(pcalib.bootstrap, small, draws=199),
            partial(refit_in_loop, small, 199, resample=True),
        ),
        (
            "`parallel_analysis`, the same",
            "a loop over `PCA.fit`",
            partial(pcalib.parallel_analysis, small, draws=199),
            partial(refit_in_loop, small, 199, resample=False),
        ),
    ]
    for name, baseline_name, *calls in cases:
        actual, baseline = benchmark_calls(*calls)
        yield name, baseline_name, actual.seconds, baseline.seconds
    seconds = time_import("import pcalib")
    baseline_seconds = time_import("from sklearn.decomposition import PCA")
    yield "`import pcalib`", "importing `PCA`", seconds, baseline_seconds


def describe_machine() -> str:
    cpu_info = Path("/proc/cpuinfo")
    text = cpu_info.read_text() if cpu_info.exists() else ""
    model = [*re.findall(r"model name\s*: (.*)", text), platform.machine()][0]
    pools = {
        f"{pool['internal_api']} ({pool.get('architecture')} kernels, "
        f"thread count {pool['num_threads']})"
        for pool in threadpool_info()
        if pool["user_api"] == "blas"
    }
    return (
        f"Measured on {os.cpu_count()} cores of {model}, with Python "
        f"{platform.python_version()}, NumPy {np.__version__}, scikit-learn "
        f"{sklearn.__version__} and {', '.join(sorted(pools))}. The load average at "
        f"the start was {os.getloadavg()[0]:.1f}."
    )


def main() -> None:
    machine, pca_table = describe_machine(), benchmark_pca()
    rows = [
        [name, format_milliseconds(seconds), baseline, f"{other / seconds:.1f}×"]
        for name, baseline, seconds, other in time_other_calls()
    ]
    other_table = format_table("call | ms | baseline | speedup", rows)
    text = f"{machine}\n\n{pca_table}\n\n{other_table}\n"
    page = PAGE.read_text(encoding="utf-8")
    PAGE.write_text(TABLES.sub(lambda _: text, page), encoding="utf-8")
    print(text)


if __name__ == "__main__":
    main()
