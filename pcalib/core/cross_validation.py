"""Choosing the number of components for `pcr` by cross-validation."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pcalib.core.blocks import compute_column_norms
from pcalib.core.downdating import Downdater
from pcalib.core.labels import attach_labels
from pcalib.core.pcr import (
    check_rank,
    compute_coefficient_terms,
    estimate_rounding,
    validate_regression_data,
)
from pcalib.core.preprocessing import standardise
from pcalib.core.svd import compute_svd
from pcalib.core.validation import Table, validate_count

DEFAULT_FOLD_COUNT = 10


@dataclass(frozen=True, eq=False)
class CrossValidation:
    """The result of `pcr_cv`.

    Attributes
    ----------
    rmsep
        The root mean squared error of prediction over all n rows. Entry k is for k
        components; with 0, a row is predicted by the mean of its training rows.
    best
        The number of components with the least error; the smallest, if several tie.
    """

    rmsep: Any
    best: int


def pcr_cv(
    X: Any,
    y: Any,
    max_components: int | None = None,
    *,
    scale: bool = False,
    folds: Any = None,
    seed: int = 0,
) -> CrossValidation:
    """The cross-validated error of `pcr` for each number of components.

    Each fold is held out in turn and predicted from the other rows. The means, the
    scales and the components all come from those other rows alone.

    Parameters
    ----------
    X : array or DataFrame, n x p
    y : array or Series, n
    max_components : int, optional
        By default, as many as every training set has.
    scale : bool
        Whether to standardise the columns of X.
    folds : int, or a list of lists of row positions, optional
        How many random folds (n for leave-one-out), or the rows held out in each,
        counting from 0. Every row must be held out exactly once. By default 10 folds,
        or n if there are fewer rows.
    seed : int
        Fixes the random folds.

    Examples
    --------
    >>> cv = pcr_cv([[0], [1], [2], [3]], [1, 3, 5, 7], folds=4)
    >>> cv.rmsep.round(3), cv.best
    (array([2.981, 0.   ]), 1)
    """
    table, response = validate_regression_data(X, y, min_rows=3)
    n, p = table.values.shape
    fold_indices = _make_folds(folds, n, seed)
    min_training_rows = n - max(len(fold) for fold in fold_indices)
    q = min(min_training_rows - 1, p)
    if max_components is not None:
        reason = f"X has {p} columns, and a training set has {min_training_rows} rows"
        q = validate_count(max_components, "max_components", 0, q, reason)
    E, standardiser = standardise(table, scale)
    downdater = None
    if p < min_training_rows:
        y_centred = standardise(response)[0][:, 0]
        downdater = Downdater(E, y_centred, estimate_rounding(table, standardiser))

    error_norms = []
    for index, fold in enumerate(fold_indices):
        name = f"X without fold {index} (counting from 0)"
        result = downdater.fit_fold(fold, q, scale) if downdater else None
        if result is None:
            result = _refit_fold(replace(table, name=name), response, fold, q, scale)
        y_test, X_test, terms = result
        if max_components is not None:
            check_rank(terms, q, name)
        q = terms.shape[1]
        betas = np.hstack([np.zeros((len(terms), 1)), terms]).cumsum(axis=1)
        error_norms.append(compute_column_norms(X_test @ betas - y_test))
    norms = np.array([fold_norms[: q + 1] for fold_norms in error_norms])
    rmsep = compute_column_norms(norms) / np.sqrt(n)
    counts = None if table.columns is None else range(q + 1)
    return CrossValidation(attach_labels(rmsep, counts), int(rmsep.argmin()))


def _make_folds(folds: Any, n: int, seed: int) -> list[np.ndarray]:
    """The indices of the rows held out in each fold."""
    if folds is None:
        folds = min(DEFAULT_FOLD_COUNT, n)
    if isinstance(folds, str) or not isinstance(folds, Iterable):
        count = validate_count(folds, "folds", 2, n, f"X has {n} rows")
        rng = np.random.default_rng(validate_count(seed, "seed", 0, np.inf))
        indices = np.array_split(rng.permutation(n), count)
    else:
        indices = [_validate_fold(fold, index, n) for index, fold in enumerate(folds)]
        counts = np.bincount([row for fold in indices for row in fold], minlength=n)
        if (counts != 1).any():
            row = (counts != 1).argmax()
            raise ValueError(
                f"folds must hold out every row once, but row {row} (counting from 0) "
                f"is held out {counts[row]} times"
            )
    if max(len(fold) for fold in indices) > n - 2:
        raise ValueError("folds must each leave at least 2 rows to train on")
    return indices


def _validate_fold(fold: Any, index: int, n: int) -> np.ndarray:
    rows = list(fold) if isinstance(fold, Iterable) else []
    if not rows:
        raise ValueError(f"folds[{index}] must be a non-empty list of row positions")
    name, reason = f"each row in folds[{index}]", "positions count from 0"
    return np.array([validate_count(row, name, 0, n - 1, reason) for row in rows])


def _refit_fold(
    table: Table, response: Table, fold: np.ndarray, q: int, scale: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The fold's y and X minus the training means, and each component's term of β."""
    training_rows = np.delete(np.arange(len(table.values)), fold)
    training = table.take_rows(training_rows)
    E, standardiser = standardise(training, scale)
    y, y_standardiser = standardise(response.take_rows(training_rows))
    svd = compute_svd(E, q)
    terms = compute_coefficient_terms(training, E, standardiser, svd, y[:, 0])
    X_test = replace(standardiser, scale=None).transform(table.take_rows(fold))
    return y_standardiser.transform(response.take_rows(fold)), X_test, terms
