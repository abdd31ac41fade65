"""PCA and PCR of exactly the numbers given, in 80-digit arithmetic."""

import mpmath
import numpy as np

mp = mpmath.mp.clone()
mp.dps = 80


def convert_exactly(Y):
    """The entries as mpmath numbers. Every float and integer converts exactly."""
    return np.array(np.frompyfunc(mp.mpf, 1, 1)(np.asarray(Y).astype(object)))


def compute_gram_eigenpairs(E):
    values, vectors = mp.eigsy(mp.matrix((E.T @ E).tolist()))
    return np.array(values.tolist())[::-1, 0], np.array(vectors.tolist())[:, ::-1]


def standardise(Y, scale):
    Y = convert_exactly(Y)
    mean = Y.sum(axis=0) / len(Y)
    E = Y - mean
    deviations = ((E * E).sum(axis=0) / (len(Y) - 1)) ** 0.5 if scale else 1
    return E / deviations, mean, deviations


def compute_variances(Y, scale=False):
    E = standardise(Y, scale)[0]
    n, p = E.shape
    values = compute_gram_eigenpairs(E if n >= p else E.T)[0]
    return (values[: min(n - 1, p)] / (n - 1)).astype(float)


def fit_regression(X, y, q, scale):
    """The coefficients for 0, ..., q components as columns, and the two means."""
    E, mean, deviations = standardise(X, scale)
    y_centred, y_mean, _ = standardise(y, False)
    values, V = compute_gram_eigenpairs(E)
    terms = V[:, :q] * (y_centred @ E @ V[:, :q] / values[:q])
    terms = np.hstack([0 * V[:, :1], terms])
    return (terms.cumsum(axis=1).T / deviations).T, mean, y_mean


def compute_rmsep(X, y, q, scale, folds):
    squared_errors = 0
    for fold in folds:
        training_rows = np.delete(np.arange(len(X)), fold)
        betas, mean, y_mean = fit_regression(
            X[training_rows], y[training_rows], q, scale
        )
        errors = (
            convert_exactly(y[fold])[:, None]
            - y_mean
            - (convert_exactly(X[fold]) - mean) @ betas
        )
        squared_errors += (errors * errors).sum(axis=0)
    return ((squared_errors / len(X)) ** 0.5).astype(float)
