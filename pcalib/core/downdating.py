"""The components of each training set in `pcr_cv`, without a pass over its rows.

A training set's scatter matrix is that of all rows minus that of the held-out rows. If
the subtraction would cancel a small variance, we write E = UM, where U holds the
unit-length scores of all rows, and subtract from UᵀU instead. This changes only the
running time, so a first reading can skip it.
"""

import numpy as np

from pcalib.core.blocks import compute_column_norms, compute_gram, multiply, sum_columns
from pcalib.core.svd import (
    EIGENVALUE_RTOL,
    compute_eigenpairs,
    compute_svd,
    is_safe_to_square,
)

# A singular value must exceed the error of the factorisation E = UM by this factor.
MIN_SIGNAL_TO_ERROR = 1e9


class Downdater:
    """Sums over all rows of the centred y and of U, which is E until it is factorised.

    `noise_norms` is the norm of the rounding error in each column of E.
    """

    def __init__(self, E: np.ndarray, y: np.ndarray, noise_norms: np.ndarray) -> None:
        self.y, self.noise_norms = y, noise_norms
        self.M: np.ndarray | None = None
        self._set_basis(E)

    def fit_fold(
        self, fold: np.ndarray, q: int, scale: bool
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray] | None:
        """The result of `_refit_fold`, with U for X; None if it would be inaccurate."""
        if q == 0 or not is_safe_to_square(self.S.trace()):
            return None
        U, y = self.U[fold], self.y[fold]
        m = len(self.U) - len(fold)
        mean, y_mean = (self.column_sums - sum_columns(U)) / m, -y.sum() / m
        S = self.S - compute_gram(U) - m * np.outer(mean, mean)
        # With the weights W, UW holds the training set's unit-length scores.
        if self.M is not None:
            W = self._compute_factorised_weights(S, self.M, q, scale)
        elif (W := self._compute_weights(S, q, scale)) is None:
            self._factorise()
            return self.fit_fold(fold, q, scale)
        if W is None:
            return None
        cross_products = self.cross_products - y @ U - m * y_mean * mean
        return (y - y_mean)[:, None], U - mean, W * (cross_products @ W)

    def _set_basis(self, U: np.ndarray) -> None:
        self.U, self.S, self.column_sums = U, compute_gram(U), sum_columns(U)
        self.cross_products = self.y @ U

    def _factorise(self) -> None:
        d, V, *_ = compute_svd(self.U, len(self.S))
        dropped_norm = np.linalg.norm(self.U @ V[:, d == 0])
        d, V = d[d > 0], V[:, d > 0]
        self.M = (V * d).T
        error = 1e-16 * compute_column_norms(self.M) + dropped_norm
        self.noise_norms = np.maximum(self.noise_norms, MIN_SIGNAL_TO_ERROR * error)
        self._set_basis(multiply(self.U, V / d))

    def _compute_weights(self, S: np.ndarray, q: int, scale: bool) -> np.ndarray | None:
        """V / d from the eigenpairs of S, if the first q are all accurate."""
        if S.diagonal().min() <= 0:
            return None
        norms = np.sqrt(S.diagonal()) if scale else np.ones(len(S))
        eigenvalues, V = compute_eigenpairs(S / np.outer(norms, norms), q)
        total = self.S.diagonal() @ norms**-2  # errors are about 1e-16 of this
        if np.count_nonzero(eigenvalues > EIGENVALUE_RTOL * total) < q:
            return None
        return V[:, :q] / np.outer(norms, np.sqrt(eigenvalues[:q]))

    def _compute_factorised_weights(
        self, S: np.ndarray, M: np.ndarray, q: int, scale: bool
    ) -> np.ndarray | None:
        """With S = RᵀR, the training rows are (UR⁻¹)(RM), and UR⁻¹ is orthonormal.

        So the left singular vectors of the small matrix RM give their scores.
        """
        try:
            R = np.linalg.cholesky(S).T
        except np.linalg.LinAlgError:
            return None
        inverse = np.linalg.inv(R)
        # A large inverse means that some direction lies almost wholly in this fold.
        if q > len(S) or np.vdot(inverse, inverse) > 1 / EIGENVALUE_RTOL:
            return None
        A = R @ M
        norms = compute_column_norms(A) if scale else 1
        d, left_vectors, *_ = compute_svd((A / norms).T, q)
        is_accurate = d[-1] > np.linalg.norm(self.noise_norms / norms)
        return inverse @ left_vectors if is_accurate else None
