"""The two class examples, drawn from the same random numbers as in R.

`rrng` repeats R's default generator (R 3.6 and later), so a seed means here what it
means to ``set.seed``. Each function draws in the order of the R code that it quotes.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from rrng import RRNG

from pcalib.core.validation import validate_count

type Array = NDArray[np.float64]

MEAN = (0.0, 10.0)
COVARIANCE = ((2.0, 1.0), (1.0, 1.5))
FOLD_COUNT = 10
MAX_R_INTEGER = 2**31 - 1


@dataclass(frozen=True)
class RegressionExample:
    """What `regression_example` draws.

    Attributes
    ----------
    beta : ndarray of shape (2,)
        The true coefficients.
    X, y : ndarray of shapes (n, 2) and (n,)
        The training data.
    X_test, y_test : ndarray of shapes (n, 2) and (n,)
        The test data.
    folds : list of ndarray
        The rows that each fold holds out, counted from 0 (R counts from 1).
    """

    beta: Array
    X: Array
    y: Array
    X_test: Array
    y_test: Array
    folds: list[NDArray[np.int64]]


def correlated_pair(seed: int = 20, n: int = 1000, rho: float = 0.8) -> Array:
    """Draw two standard normal variables with correlation `rho`.

    In R::

        set.seed(seed)
        w1 <- rnorm(n)
        w2 <- rnorm(n)
        cbind(w1, rho * w1 + sqrt(1 - rho^2) * w2)

    Parameters
    ----------
    seed : int
        The argument of R's ``set.seed``.
    n : int
        The number of rows.
    rho : float
        The population correlation, from -1 to 1.

    Returns
    -------
    ndarray of shape (n, 2)

    Examples
    --------
    >>> correlated_pair()[0].round(4)
    array([1.1627, 0.9615])
    """
    n = validate_count(n, "n", 1, np.inf)
    if not -1 <= rho <= 1:
        raise ValueError(f"rho is a correlation, from -1 to 1, but it is {rho}")
    rng = _create_generator(seed)
    w1, w2 = rng.rnorm(n), rng.rnorm(n)
    return np.column_stack([w1, rho * w1 + np.sqrt(1 - rho**2) * w2])


def regression_example(seed: int = 1, n: int = 100) -> RegressionExample:
    """Draw the coefficients, training set, test set and folds of the PCR example.

    In R::

        set.seed(seed)
        beta <- sample(seq(0, 0.1, by = 0.001), 2)
        draw <- function() {
          X <- MASS::mvrnorm(n, c(0, 10), matrix(c(2, 1, 1, 1.5), 2))
          data.frame(y = drop(X %*% beta) + rnorm(n), X)
        }
        train <- draw()
        test <- draw()
        fit <- pls::pcr(y ~ ., data = train, scale = TRUE, validation = "CV")

    The last line draws the ten folds: it shuffles the rows and assigns them cyclically.

    Parameters
    ----------
    seed : int
        The argument of R's ``set.seed``.
    n : int
        The number of rows in each set: at least 10, one for each fold.

    Returns
    -------
    RegressionExample

    Examples
    --------
    >>> regression_example().beta
    array([0.067, 0.038])
    """
    n = validate_count(n, "n", FOLD_COUNT, np.inf, "each fold needs a row")
    rng = _create_generator(seed)
    beta = rng.sample(101, 2) * 0.001

    def draw_sample() -> tuple[Array, Array]:
        X = _draw_multivariate_normal(rng, n)
        return X, X @ beta + rng.rnorm(n)

    train, test = draw_sample(), draw_sample()
    shuffled = rng.sample(n)
    folds = [shuffled[k::FOLD_COUNT] for k in range(FOLD_COUNT)]
    return RegressionExample(beta, *train, *test, folds)


def _draw_multivariate_normal(rng: RRNG, n: int) -> Array:
    """Draw as ``MASS::mvrnorm(n, MEAN, COVARIANCE)`` does: mean + W (V Λ^½)ᵀ.

    Flipping a column of V keeps the distribution but changes the draws, and each LAPACK
    may choose its own signs. For this covariance R's ``eigen`` returns the columns
    (-0.788, -0.615) and (0.615, -0.788), so we make the diagonal of V negative.
    """
    values, vectors = np.linalg.eigh(COVARIANCE)
    values, vectors = values[::-1], vectors[:, ::-1]
    vectors = -vectors * np.sign(np.diag(vectors))
    W = rng.rnorm(2 * n).reshape(n, 2, order="F")  # R fills a matrix by columns
    return MEAN + W @ (vectors * np.sqrt(values)).T


def _create_generator(seed: int) -> RRNG:
    return RRNG(validate_count(seed, "seed", -MAX_R_INTEGER, MAX_R_INTEGER))
