"""Common errors in a PCA, their diagnoses, and test inputs that expose them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np

MESSAGES = {
    "divisor": "You have used the other divisor. Check whether it is n or n − 1 here.",
    "centring": "It looks as if the data were not centred.",
    "transposed": "Rows and columns are interchanged.",
    "ascending": "The order is reversed: the largest comes first.",
    "singular": "These come from the singular values, not from their squares.",
    "unscaled": "This is the answer for unscaled data. Standardise the columns first.",
    "scaled": "This is the answer for standardised data. Keep the original units.",
    "scatter": "This comes from the scatter matrix, which is not divided by anything.",
}
QUANTITIES = ("variances", "explained", "directions", "scores", "covariance")

UNSORTED = (
    "`np.linalg.eig` and `eigvals` return the eigenvalues in no particular order. Sort "
    "them, and any eigenvectors with them."
)
ASCENDING = "Check the order: `eigh` and `eigvalsh` list the smallest eigenvalue first."


def pca_slips(
    Y: Any, quantity: str, *, scale: bool = False, ddof: int = 1
) -> dict[str, Any]:
    """Return the value of `quantity` that each common error gives on the matrix Y.

    `quantity` is "variances", "explained", "directions", "scores" or "covariance".
    With ``Y=None`` each wrong value is a function of Y.
    """
    if quantity not in QUANTITIES:
        raise ValueError(f"quantity must be one of {QUANTITIES}, not {quantity!r}.")
    slips = {
        slip: partial(
            _compute_with_error, quantity=quantity, slip=slip, scale=scale, ddof=ddof
        )
        for slip in MESSAGES
        if slip != ("scaled" if scale else "unscaled")
    }
    return slips if Y is None else {name: compute(Y) for name, compute in slips.items()}


def random_table(
    rng: np.random.Generator, *, columns: int | None = None, allow_wide: bool = False
) -> tuple[np.ndarray]:
    """Return a small data matrix, as the only argument of a function under test.

    Its columns have unequal means, and unequal scales in a random order. Their
    correlations are weak in about half of the draws. `columns` fixes their number. With
    `allow_wide`, about a third of the draws have more columns than rows.
    """
    row_count, column_count = rng.integers(7, 13), columns or rng.integers(3, 6)
    if allow_wide and rng.random() < 1 / 3:
        row_count, column_count = rng.integers(4, 6), columns or rng.integers(6, 9)
    noise = rng.normal(size=(row_count, column_count))
    mixing = rng.normal(size=(column_count, column_count)) * rng.choice([0, 1])
    scales = rng.permutation(np.geomspace(0.5, 8, column_count))
    means = rng.uniform(2, 20, column_count) * rng.choice([-1, 1], column_count)
    return (((noise + noise @ mixing) * scales + means).round(2),)


@contextmanager
def sort_eigenvalues(
    solver_names: tuple[str, ...], is_descending: bool, caller: Callable[..., Any]
) -> Iterator[None]:
    """Make these `np.linalg` solvers sort their results, within the `with` block.

    A solver that the module of `caller` imported by name is replaced there too.
    """

    def solve_sorted(solver: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        result = solver(*args, **kwargs)
        values = result[0] if isinstance(result, tuple) else result
        order = np.argsort(values.real)[:: -1 if is_descending else 1]
        if isinstance(result, tuple):
            return type(result)(values[order], result[1][:, order])  # type: ignore
        return values[order]

    solvers = [getattr(np.linalg, name) for name in solver_names]
    bindings = [
        (namespace, name, value)
        for namespace in (vars(np.linalg), getattr(caller, "__globals__", {}))
        for name, value in namespace.items()
        if any(value is solver for solver in solvers)
    ]
    try:
        for namespace, name, solver in bindings:
            namespace[name] = partial(solve_sorted, solver)
        yield
    finally:
        for namespace, name, solver in bindings:
            namespace[name] = solver


def _compute_with_error(
    Y: Any, quantity: str, slip: str, scale: bool, ddof: int
) -> np.ndarray:
    """Compute `quantity` by a PCA that contains the error `slip`."""
    Y = np.array(Y, dtype=float)
    Y = Y.T if slip == "transposed" else Y
    ddof = 1 - ddof if slip == "divisor" else ddof
    E = Y if slip == "centring" else Y - Y.mean(axis=0)
    if scale != (slip in ("scaled", "unscaled")):
        deviations = Y.std(axis=0, ddof=ddof)
        E = E / np.where(deviations > 0, deviations, 1)
    divisor = 1 if slip == "scatter" else len(Y) - ddof
    U, d, Vt = np.linalg.svd(E, full_matrices=False)
    if slip == "transposed" and quantity == "directions":
        Vt = Vt[: np.linalg.matrix_rank(E)]  # The null directions depend on the BLAS.
    variances = d if slip == "singular" else d**2 / divisor
    value = {
        "variances": variances,
        "explained": variances / variances.sum(),
        "directions": Vt.T,
        "scores": U * d,
        "covariance": E.T @ E / divisor,
    }[quantity]
    return (
        value[..., ::-1] if slip == "ascending" and quantity != "covariance" else value
    )
