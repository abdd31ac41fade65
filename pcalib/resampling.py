"""Parallel analysis and bootstrap confidence intervals for a PCA."""

from collections.abc import Callable
from dataclasses import dataclass
from math import ceil
from numbers import Real
from typing import Any

import numpy as np
from tqdm import tqdm

from pcalib.core.labels import attach_labels, make_component_names
from pcalib.core.pca import PCA, pca
from pcalib.core.preprocessing import standardise
from pcalib.core.svd import SINGULAR_VALUE_RTOL, compute_svd
from pcalib.core.validation import validate_count, validate_table

# Small matrices are simulated in batches of about this many entries.
BATCH_SIZE = 100_000
# Variances within this ratio keep 8 digits in a plain eigendecomposition, which NumPy
# can do for a whole batch. Others go through `compute_svd`, one matrix at a time.
MIN_VARIANCE_RATIO = 1e-8
# Variances that differ by less than this, relatively, are equal but for rounding.
TIE_RTOL = 1e-10
# A run shows a progress bar once it has lasted this many seconds.
PROGRESS_DELAY_SECONDS = 3.0
# A direction that varies by more than this angle is flagged as a possible tie.
MAX_ANGLE_DEGREES = 45


@dataclass(frozen=True, eq=False, repr=False)
class ParallelAnalysis:
    """The result of `parallel_analysis`. For a DataFrame, the arrays are labelled.

    Attributes
    ----------
    variances
        The variances of the data's components.
    thresholds
        For each component, the `level` quantile of its variance with shuffled columns.
    n_components
        How many components exceed their thresholds before the first that does not.
    level
        The level that was asked for.
    """

    variances: Any
    thresholds: Any
    n_components: int
    level: float

    def __repr__(self) -> str:
        lines = [
            f"Parallel analysis at {100 * self.level:g}%: keep {self.n_components}",
            "        variance  threshold",
        ]
        rows = np.column_stack([self.variances, self.thresholds])
        for k, (variance, threshold) in enumerate(
            rows[: max(10, self.n_components + 1)]
        ):
            note = "  keep" if k < self.n_components else ""
            if k > self.n_components and variance > threshold * (1 + TIE_RTOL):
                note = "  above, but after the count stopped"
            lines.append(f"PC{k + 1:<4}{variance:10.4g}{threshold:11.4g}{note}")
        return "\n".join(lines)


def parallel_analysis(
    Y: Any,
    *,
    scale: bool = False,
    ddof: int = 1,
    level: float = 0.95,
    draws: int = 199,
    seed: int = 0,
) -> ParallelAnalysis:
    """Count the leading components that are larger than unrelated columns would give.

    Each column is shuffled on its own. That keeps its values, and so its variance and
    its tails, and destroys its relation to the others. Components are kept in order
    until one fails to exceed the same component of the shuffled matrices.

    Parameters
    ----------
    Y : array or DataFrame, n x p
    scale, ddof
        As in `pca`.
    level : float
        If the rows are a random sample and the columns independent, the chance of
        keeping any component is at most 1 - level, whatever their distributions.
    draws : int
        How many shuffled matrices to draw.
    seed : int
        Fixes the shuffles.

    Notes
    -----
    It counts components that columns share. A column unrelated to the rest is not one,
    and without scaling, a large such column stops the count at 0; the printed table
    marks any later component that exceeds its threshold. A very strong first component
    can hide a weak second.

    Examples
    --------
    >>> x = np.arange(20)
    >>> parallel_analysis(np.column_stack([x, x**2, x % 2]), scale=True).n_components
    1
    """
    rng, quantile_rank = _validate_options(level, draws, seed)
    variances = pca(Y, scale=scale, ddof=ddof).variances
    table = validate_table(Y)
    E = standardise(table, scale, ddof)[0] / np.sqrt(table.get_divisor(ddof))
    columns, q = np.ascontiguousarray(E.T), len(variances)
    column_variances = np.sort(np.square(columns).sum(axis=1))[::-1]

    def simulate_variances(count: int) -> np.ndarray:
        A = rng.permuted(np.broadcast_to(columns, (count, *columns.shape)), axis=2)
        if column_variances[q - 1] < MIN_VARIANCE_RATIO * column_variances[0]:
            return np.array([compute_svd(matrix.T, q).d ** 2 for matrix in A])
        gram = A @ A.mT if len(columns) <= len(E) else A.mT @ A
        return np.linalg.eigvalsh(gram)[:, ::-1][:, :q].clip(0)

    thresholds = _simulate_quantiles(simulate_variances, draws, quantile_rank, E.size)
    exceeds = np.asarray(variances) > thresholds * (1 + TIE_RTOL)
    names = None if table.columns is None else make_component_names(q)
    kept_count = int(np.cumprod(exceeds).sum())
    return ParallelAnalysis(
        variances, attach_labels(thresholds, names), kept_count, level
    )


@dataclass(frozen=True, eq=False, repr=False)
class Bootstrap:
    """The result of `bootstrap`. For a DataFrame, the arrays are labelled.

    Attributes
    ----------
    fit
        The PCA of the data, which the intervals surround.
    variances
        q x 2: the lower and upper limit of each component's variance. An upper limit
        is infinite (or p, with scaling) if many resamples lacked that component.
    directions_lower, directions_upper
        p x q: the limits of each loading, for the signs that `fit.directions` has.
    angles
        For each direction, the angle in degrees that holds a proportion `level` of its
        resampled versions. One over 45 suggests a near tie, and is flagged in print.
        Like the limits of the loadings, it is NaN for a component with no variance.
    level
        The level that was asked for.
    """

    fit: PCA
    variances: Any
    directions_lower: Any
    directions_upper: Any
    angles: Any
    level: float

    def __repr__(self) -> str:
        lines = [
            f"Bootstrap intervals at {100 * self.level:g}%",
            "        variance     lower     upper  direction within",
        ]
        rows = np.column_stack([self.fit.variances, self.variances, self.angles])
        for k, (variance, lower, upper, angle) in enumerate(rows):
            angle_text = "undefined" if np.isnan(angle) else f"{angle:.0f} degrees"
            lines.append(
                f"PC{k + 1:<4}{variance:10.3g}{lower:10.3g}{upper:10.3g}"
                f"{angle_text:>18}" + (" (!)" if angle > MAX_ANGLE_DEGREES else "")
            )
        if (rows[:, -1] > MAX_ANGLE_DEGREES).any():
            lines.append("(!) may be tied with a neighbour: do not trust its intervals")
        return "\n".join(lines)


def bootstrap(
    Y: Any,
    n_components: int | None = None,
    *,
    scale: bool = False,
    ddof: int = 1,
    level: float = 0.95,
    draws: int = 999,
    seed: int = 0,
) -> Bootstrap:
    """Confidence intervals for the variances and directions, from resampled rows.

    Each resample is n rows drawn with replacement, and is centred and scaled afresh.
    A star marks a resample's value, and Q is the `level` quantile over the resamples.

    - A loading v gets v ± Q(|v* - v|), once each resampled direction has been given the
      sign that points it along the original.
    - A variance l is handled as g = log l or, with scaling, where l cannot exceed p, as
      g = log(l / (p - l)). With s the standard error of g, the interval is
      g ± s Q(|g* - g| / s*), and at least g ± Q(|g* - g|), since s can be too small.

    Parameters
    ----------
    Y : array or DataFrame, n x p
        The rows must be independent observations.
    n_components : int, optional
        How many components get intervals. By default all of them, up to 10.
    scale, ddof
        As in `pca`.
    level : float
        The intended coverage of each interval, taken on its own.
    draws : int
        How many resamples to make.
    seed : int
        Fixes the resamples.

    Notes
    -----
    Coverage falls short when variances are nearly tied, when tails are heavy, and when
    n is not well above p. The file docs/intervals.md gives the measurements.

    Examples
    --------
    >>> Y = np.random.default_rng(0).standard_normal((200, 2)) * [3, 1]
    >>> lower, upper = bootstrap(Y).variances[0]
    >>> bool(lower < 9 < upper)
    True
    """
    rng, quantile_rank = _validate_options(level, draws, seed)
    table = validate_table(Y)
    if n_components is None:
        n_components = min(table.get_rank_limit()[0], 10)
    fit = pca(Y, n_components, scale=scale, ddof=ddof)
    variances, V = np.asarray(fit.variances), np.asarray(fit.directions)
    (p, q), n = V.shape, len(table.values)
    E = standardise(table, scale, ddof)[0] / np.sqrt(variances[0])
    batched = p <= min(n, 40) and variances[-1] >= MIN_VARIANCE_RATIO * variances[0]
    log_variances, errors, _ = _estimate_batch(E[None], q, scale, batched)

    def simulate_deviations(count: int) -> np.ndarray:
        resamples = E.take(rng.integers(n, size=(count, n)), axis=0)
        resampled_logs, resampled_errors, W = _estimate_batch(
            resamples, q, scale, batched
        )
        cosines = np.einsum("bjk,jk->bk", W, V)
        W *= np.where(cosines < 0, -1, 1)[:, None]
        with np.errstate(invalid="ignore"):  # a variance of 0 in both
            distances = np.nan_to_num(
                abs(resampled_logs - log_variances), posinf=np.inf
            )
        studentised = errors * distances / resampled_errors
        angles = np.degrees(np.arccos(abs(cosines).clip(max=1)))
        return np.hstack(
            [distances, studentised, angles, abs(W - V).reshape(count, -1)]
        )

    quantiles = _simulate_quantiles(simulate_deviations, draws, quantile_rank, E.size)
    quantiles = quantiles.reshape(3 + p, q)
    widths, angles, loading_margins = (
        quantiles[:2].max(axis=0),
        quantiles[2],
        quantiles[3:],
    )
    offsets = np.outer(np.where(variances > 0, widths, 0), [-1, 1])
    with np.errstate(over="ignore"):
        if scale:
            limits = p / (1 + np.exp(-log_variances.T - offsets))
        else:
            limits = variances[:, None] * np.exp(offsets)
    limits[variances == 0] = 0
    angles[variances == 0] = loading_margins[:, variances == 0] = np.nan
    names = None if table.columns is None else make_component_names(q)
    return Bootstrap(
        fit,
        attach_labels(limits, names, ["lower", "upper"]),
        attach_labels((V - loading_margins).clip(-1, 1), table.columns, names),
        attach_labels((V + loading_margins).clip(-1, 1), table.columns, names),
        attach_labels(angles, names),
        level,
    )


def _estimate_batch(
    batch: np.ndarray, q: int, scale: bool, batched: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each matrix of a batch: g and s as in `bootstrap`, and the directions.

    To first order, the influence of row i on log l is (f²/l - 1)/n, where f is its
    score. With scaling it changes the standard deviations too, and the 1 becomes the
    sum of v²z² over its standardised entries z. The squared influences sum to the
    squared error; the second-order term 2/(n(n - 1)) keeps that from being 0.
    """
    _, n, p = batch.shape
    E = batch - np.full((1, n), 1 / n) @ batch
    if scale:
        deviations = np.sqrt(np.einsum("bij,bij->bj", E, E) / n)[:, None]
        # A column that is constant in this resample stays at 0.
        E /= np.where(deviations > SINGULAR_VALUE_RTOL, deviations, np.inf)
    if batched:
        V = np.linalg.eigh(E.mT @ E).eigenvectors[:, :, ::-1][:, :, :q].copy()
    else:
        V = np.array([compute_svd(matrix, q).V for matrix in E])
    influences = np.square(E @ V)
    variances = np.einsum("bik->bk", influences) / n
    positive = variances > SINGULAR_VALUE_RTOL**2 * variances[:, :1]
    influences /= np.where(positive, variances, np.inf)[:, None]
    influences -= np.square(E) @ np.square(V) if scale else 1
    errors = np.sqrt(
        np.einsum("bik,bik->bk", influences, influences) / n**2 + 2 / (n * (n - 1))
    )
    remainder = (p - variances).clip(p * np.finfo(float).eps) if scale else 1
    with np.errstate(divide="ignore"):
        log_variances = np.log(variances * positive / remainder)
    return log_variances, errors * p / remainder if scale else errors, V


def _validate_options(
    level: float, draws: int, seed: int
) -> tuple[np.random.Generator, int]:
    """The generator, and the rank (from 1) of the `level` quantile among the draws.

    The data would be one of draws + 1 exchangeable matrices, so the rank uses that.
    """
    if not isinstance(level, Real) or not 0.5 <= level < 1:
        raise ValueError(f"level must be at least 0.5 and below 1, not {level!r}")
    min_draws = ceil(round(level / (1 - level), 6))
    draws = validate_count(draws, "draws", min_draws, np.inf, f"for a level of {level}")
    rng = np.random.default_rng(validate_count(seed, "seed", 0, np.inf))
    return rng, min(ceil(round(level * (draws + 1), 6)), draws)


def _simulate_quantiles(
    simulate: Callable[[int], np.ndarray],
    draws: int,
    quantile_rank: int,
    matrix_size: int,
) -> np.ndarray:
    """For each statistic, the value of rank `quantile_rank` among `draws` draws.

    `simulate(count)` draws `count` matrices of `matrix_size` entries, and returns a row
    of statistics for each. Only the upper tail is retained in memory.
    """
    tail_count, batch_count = (
        draws - quantile_rank + 1,
        max(1, BATCH_SIZE // matrix_size),
    )
    retained: list[np.ndarray] = []
    with tqdm(
        total=draws, unit="draw", delay=PROGRESS_DELAY_SECONDS, leave=False
    ) as progress:
        for start in range(0, draws, batch_count):
            retained.append(simulate(min(batch_count, draws - start)))
            progress.update(len(retained[-1]))
            if sum(map(len, retained)) >= 2 * tail_count:
                retained = [
                    np.partition(np.vstack(retained), -tail_count, axis=0)[
                        -tail_count:
                    ].copy()
                ]
    return np.partition(np.vstack(retained), -tail_count, axis=0)[-tail_count].copy()
