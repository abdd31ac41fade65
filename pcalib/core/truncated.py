"""The few largest eigenpairs of a large symmetric matrix, from SciPy's `eigsh`.

This changes only the running time of `svd`, so a first reading can skip it.
"""

import numpy as np

# eigsh stops when ‖Gv - λv‖ < RESIDUAL_RTOL (λ + SHIFT max(diag G)). The shift spares
# it from resolving tiny eigenvalues, which the next pass computes anyway.
RESIDUAL_RTOL, SHIFT = 1e-12, 1e-2
# An eigenvalue left out may exceed the last one returned by this relative margin.
TIE_RTOL = 1e-9


def compute_leading_eigenpairs(
    G: np.ndarray, q: int, eigenvalue_rtol: float
) -> tuple[np.ndarray, np.ndarray] | None:
    """The q largest eigenpairs, less those below `eigenvalue_rtol` times the first.

    Returns None if a full decomposition is as fast, or the result cannot be verified.
    """
    p = len(G)
    if p < 400 + 20 * q:
        return None
    from scipy.linalg import blas, lapack
    from scipy.sparse.linalg import ArpackError, LinearOperator, eigsh

    unit, basis_size = G.diagonal().max(), 2 * q + 20
    operator = LinearOperator(
        G.shape, lambda x: blas.dsymv(1 / unit, G.T, x, SHIFT, x), dtype=float
    )
    try:  # at most about p / 2 products, which cost less than a full decomposition
        shifted, V = eigsh(
            operator,
            q,
            which="LA",
            ncv=basis_size,
            maxiter=p // (2 * (basis_size - q)),
            tol=RESIDUAL_RTOL,
            rng=0,
        )
    except ArpackError:
        return None
    eigenvalues, V = (shifted[::-1] - SHIFT) * unit, V[:, ::-1]  # eigsh sorts upwards
    is_accurate = eigenvalues > eigenvalue_rtol * eigenvalues[0]
    eigenvalues, V = eigenvalues[is_accurate], V[:, is_accurate]

    # Lanczos iteration can miss copies of a repeated eigenvalue. None was missed if
    # bound I - (G - VΛVᵀ) is positive definite, that is, if it has a Cholesky factor.
    difference = blas.dsyrk(1, V * np.sqrt(eigenvalues), beta=-1, c=G.T, lower=True)
    difference[np.diag_indices(p)] += eigenvalues[-1] * (1 + TIE_RTOL)
    _, status = lapack.dpotrf(difference, lower=True, clean=False, overwrite_a=True)
    return (eigenvalues, V) if status == 0 else None
