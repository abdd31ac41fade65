"""The results that a data matrix and its covariance matrix both determine."""

from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np

from pcalib.core.blocks import compute_column_norms, multiply
from pcalib.core.labels import attach_labels, make_component_names
from pcalib.core.svd import SINGULAR_VALUE_RTOL, SVD
from pcalib.core.validation import validate_count

MAX_PRINTED_COMPONENTS = 20


@dataclass(frozen=True, eq=False, repr=False)
class Components:
    """The result of `pca_from_covariance`. For a DataFrame, it is labelled.

    Each attribute is a new copy, so changing one never changes the fit.
    """

    _factor: np.ndarray  # E, such that the covariance matrix is EᵀE / divisor
    _svd: SVD  # of E
    _divisor: int
    _columns: Any

    def __post_init__(self) -> None:
        largest = self._svd.d[0] / self._divisor**0.5 if len(self._svd.d) else 1
        if largest == 0:
            raise ValueError("every column is constant, so there are no components")
        if not 1e-154 / SINGULAR_VALUE_RTOL <= largest <= 1e154:
            raise ValueError(
                f"the largest standard deviation is {largest:.0e}, so the variances "
                "do not fit in a float64; change the units or use scale=True"
            )

    @property
    def directions(self) -> Any:
        """V, p x q: a unit vector in each column."""
        return attach_labels(self._svd.V.copy(), self._columns, self._names)

    @property
    def variances(self) -> Any:
        """The variance of each component, largest first."""
        return attach_labels((self._svd.d / np.sqrt(self._divisor)) ** 2, self._names)

    @property
    def explained(self) -> Any:
        """Each variance as a proportion of the total, components not kept included."""
        return attach_labels(self._svd.explained.copy(), self._names)

    @property
    def correlations(self) -> Any:
        """The correlation of each column with each component, p x q.

        It is NaN for a constant column or a component with no variance.
        """
        E, d, V = self._factor, self._svd.d, self._svd.V
        products = E.T @ divide_or_nan(multiply(E, V), d)
        cosines = divide_or_nan(products, compute_column_norms(E)[:, None])
        return attach_labels(cosines.clip(-1, 1), self._columns, self._names)

    @property
    def column_contributions(self) -> Any:
        """The squared entries of V, p x q. They sum to 1 in each component."""
        return self.directions**2

    @property
    def _names(self) -> list[str] | None:
        return None if self._columns is None else make_component_names(len(self._svd.d))

    def _format_title(self) -> str:
        return f"PCA of the covariances or correlations of {len(self._svd.V)} variables"

    def __repr__(self) -> str:
        header = "        variance  std. dev.  explained  cumulative"
        lines, explained = [self._format_title(), header], self._svd.explained
        for k, variance in enumerate(np.array(self.variances)[:MAX_PRINTED_COMPONENTS]):
            lines.append(
                f"PC{k + 1:<4}{variance:10.4g}{np.sqrt(variance):11.4g}"
                f"{explained[k]:11.1%}{explained[: k + 1].sum():12.1%}"
            )
        if len(explained) > MAX_PRINTED_COMPONENTS:
            lines.append(f"... and {len(explained) - MAX_PRINTED_COMPONENTS} more")
        return "\n".join(lines)


def validate_n_components(
    n_components: Any, maximum: int, reason: str
) -> tuple[int, float | None]:
    """How many components to compute, and the proportion to explain, if given."""
    if n_components is None:
        return maximum, None
    if isinstance(n_components, Real) and not isinstance(n_components, Integral):
        if 0 < float(n_components) < 1:
            return maximum, float(n_components)
        raise ValueError(
            "n_components must be a whole number, or a proportion above 0 and below 1, "
            f"not {n_components!r}"
        )
    return validate_count(n_components, "n_components", 1, maximum, reason), None


def divide_or_nan(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    """The quotient, with NaN where the denominator is 0."""
    return numerator / np.where(denominator > 0, denominator, np.nan)
