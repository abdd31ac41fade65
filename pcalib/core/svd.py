"""The singular value decomposition A = U diag(d) Vᵀ, computed from AᵀA.

The eigenvectors of AᵀA are V, and its eigenvalues are d². This is fast, but each
eigenvalue has an absolute error of about 1e-16 times the largest. So a pass accepts
only the large eigenvalues, and the next pass works on the rest of A, where the small
ones are the largest. Well-conditioned data needs one pass.
"""

from typing import NamedTuple

import numpy as np

from pcalib.core.blocks import compute_gram, limit_blas_threads, multiply
from pcalib.core.truncated import compute_leading_eigenpairs

# A pass accepts eigenvalues above this fraction of its largest: 11 digits are correct.
EIGENVALUE_RTOL = 1e-5
# A pass can leave 1e-16 / sqrt(EIGENVALUE_RTOL) of the largest singular value in the
# next as rounding error. Singular values below this larger fraction are reported as 0.
SINGULAR_VALUE_RTOL = 1e-11
# For the sign rule, entries within this relative distance count as equally large.
SIGN_TIE_RTOL = 1e-9
# A cumulative proportion this close to the requested one reaches it: 0.7 + 0.1 < 0.8.
PROPORTION_ATOL = 1e-12


class SVD(NamedTuple):
    """The first q terms of the SVD of an n x p matrix A."""

    d: np.ndarray  # singular values, largest first
    V: np.ndarray  # p x q, orthonormal columns
    explained: np.ndarray  # d² / ‖A‖², or NaN if A is 0
    U: np.ndarray | None = None  # n x q; stored only if n < p

    def compute_scores(self, A: np.ndarray) -> np.ndarray:
        """AV = U diag(d), as a new array."""
        return multiply(A, self.V) if self.U is None else self.U * self.d

    def truncate(self, proportion: float | None) -> SVD:
        """The fewest terms that explain at least `proportion`; all, if it is None."""
        if proportion is None:
            return self
        q = 1 + np.count_nonzero(self.explained.cumsum() < proportion - PROPORTION_ATOL)
        U = None if self.U is None else self.U[:, :q].copy()
        return SVD(self.d[:q], self.V[:, :q].copy(), self.explained[:q], U)


def compute_svd(A: np.ndarray, q: int) -> SVD:
    """The first q singular values and vectors of A, with arbitrary signs."""
    n, p = A.shape
    if n < p:  # AAᵀ is the smaller Gram matrix
        d, U, explained, _ = compute_svd(A.T, q)
        return SVD(d, normalise_scores(multiply(A.T, U), d), explained, U)
    if q == 0:
        return SVD(np.zeros(0), np.zeros((p, 0)), np.zeros(0))

    G = compute_gram(A)
    total = G.trace()
    if not is_safe_to_square(total):
        magnitude = abs(A).max()
        if magnitude == 0:
            return SVD(np.zeros(q), np.eye(p, q), np.full(q, np.nan))
        rescaled = compute_svd(A / magnitude, q)
        return rescaled._replace(d=rescaled.d * magnitude)

    with limit_blas_threads(A):
        eigenvalues, V = compute_eigenpairs(G, q)
    while len(eigenvalues) < q:
        eigenvalues, V = _run_next_pass(A, eigenvalues, V, q)
    return SVD(np.sqrt(eigenvalues[:q]), V[:, :q], eigenvalues[:q] / total)


def compute_eigenpairs(G: np.ndarray, q: int) -> tuple[np.ndarray, np.ndarray]:
    """The accurate eigenvalues of G, largest first, and at least their vectors."""
    if leading := compute_leading_eigenpairs(G, q, EIGENVALUE_RTOL):
        return leading
    negated, V = np.linalg.eigh(-G.T)  # eigh sorts upwards; G.T is in LAPACK's layout
    eigenvalues = -negated
    return eigenvalues[eigenvalues > EIGENVALUE_RTOL * eigenvalues[0]], V


def fix_signs(svd: SVD) -> SVD:
    """Make the largest entry of each column of V positive (the first, in a tie).

    The arrays of `svd` are changed in place.
    """
    _, V, _, U = svd
    highest, lowest = V.max(axis=0), V.min(axis=0)
    signs, largest = highest + lowest, np.maximum(highest, -lowest)
    for k in (abs(signs) <= SIGN_TIE_RTOL * largest).nonzero()[0]:
        signs[k] = V[(abs(V[:, k]) >= (1 - SIGN_TIE_RTOL) * largest[k]).argmax(), k]
    signs = np.sign(signs)
    V *= signs
    if U is not None:
        U *= signs
    return svd


def normalise_scores(F: np.ndarray, d: np.ndarray) -> np.ndarray:
    """Overwrite F = U diag(d) with U, orthonormal even where d is tiny or 0."""
    q, rank = len(d), np.count_nonzero(d)
    F /= np.where(d > 0, d, 1)
    large_count = np.count_nonzero(d > np.sqrt(EIGENVALUE_RTOL) * d.max(initial=0))
    if large_count < rank:  # dividing by a small d amplified the rounding error
        large, small = F[:, :large_count], F[:, large_count:rank]
        small -= large @ (large.T @ small)
        small[:] = small @ compute_orthonormaliser(small)
    if rank < q:  # any orthogonal columns are valid; these are 0 below row q
        F[:, rank:] = 0
        F[:q, rank:] = _compute_complement(F[:q, :rank])
    return F


def compute_orthonormaliser(U: np.ndarray) -> np.ndarray:
    """The upper triangular T that makes UT orthonormal, for nearly orthonormal U."""
    return np.linalg.inv(np.linalg.cholesky(compute_gram(U)).T)


def is_safe_to_square(trace: float) -> bool:
    """Whether a Gram matrix with this trace is far from overflow and underflow."""
    return bool(1e-100 < trace < 1e100)


def _run_next_pass(
    A: np.ndarray, eigenvalues: np.ndarray, V: np.ndarray, q: int
) -> tuple[np.ndarray, np.ndarray]:
    """Append the eigenpairs of the part of A orthogonal to the accepted ones."""
    accepted, basis = V[:, : len(eigenvalues)], V[:, len(eigenvalues) :]
    remaining_count = q - len(eigenvalues)
    zero_threshold = SINGULAR_VALUE_RTOL**2 * eigenvalues[0]
    # After the truncated solver, V has no basis for the remaining directions.
    G = compute_gram(multiply(A, basis) if basis.size else _deflate_matrix(A, accepted))
    if G.trace() <= zero_threshold:
        new_values = np.zeros(remaining_count)
        new_vectors = basis if basis.size else _compute_complement(accepted)
    elif basis.size:
        with limit_blas_threads(A):
            new_values, W = compute_eigenpairs(G, remaining_count)
            new_vectors = basis @ W
    else:  # a negative eigenvalue sorts the accepted directions last, to be dropped
        G -= G.diagonal().max() * accepted @ accepted.T
        new_values, W = compute_eigenpairs(G, remaining_count)
        new_vectors = _deflate_matrix(W[:, : len(G) - len(eigenvalues)].T, accepted).T
    eigenvalues = np.append(eigenvalues, new_values * (new_values > zero_threshold))
    # Equal eigenvalues from different passes can be out of order in their last digits.
    return np.minimum.accumulate(eigenvalues), np.hstack([accepted, new_vectors])


def _deflate_matrix(A: np.ndarray, V: np.ndarray) -> np.ndarray:
    """A - AVVᵀ, allocating one copy of A."""
    projection = np.matmul(A @ V, V.T, out=np.empty_like(A))
    return np.subtract(A, projection, out=projection)


def _compute_complement(V: np.ndarray) -> np.ndarray:
    """An orthonormal basis of the orthogonal complement of the columns of V."""
    return np.linalg.qr(V, mode="complete").Q[:, V.shape[1] :]
