"""Principal component analysis of a data matrix."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pcalib.core.blocks import compute_column_norms, multiply
from pcalib.core.components import Components, divide_or_nan, validate_n_components
from pcalib.core.covariance import check_not_covariance
from pcalib.core.labels import attach_labels, make_component_names
from pcalib.core.preprocessing import Standardiser, standardise
from pcalib.core.svd import compute_svd, fix_signs
from pcalib.core.validation import validate_count, validate_new_rows, validate_table


def pca(
    Y: Any, n_components: float | None = None, *, scale: bool = False, ddof: int = 1
) -> PCA:
    """Principal components of a data matrix with a row per observation.

    With E = CY the centred matrix and S = EᵀE = VΛVᵀ, the directions are the columns of
    V, the variances are λ / (n - ddof), and the scores are F = EV.

    Parameters
    ----------
    Y : array or DataFrame, n x p
        With no missing values. For a covariance matrix, use `pca_from_covariance`.
    n_components : int or float, optional
        How many to keep, q. By default all there can be: min(n - 1, p). A proportion
        such as 0.9 keeps the fewest that explain at least that much of the variance.
    scale : bool
        Whether to divide each column by its standard deviation first.
    ddof : int
        Variances and standard deviations have the divisor n - ddof.

    Notes
    -----
    Every variance above 1e-12 of the largest has a relative error below 1e-8. One below
    1e-22 of the largest cannot be told from rounding, and is reported as 0. The
    largest entry of each direction is positive.

    Examples
    --------
    >>> pca([[2, 0], [-2, 0], [0, 1], [0, -1]])
    PCA of 4 rows and 2 columns (centred, divisor 3)
            variance  std. dev.  explained  cumulative
    PC1        2.667      1.633      80.0%       80.0%
    PC2       0.6667     0.8165      20.0%      100.0%
    """
    # 1. Validate.
    table = validate_table(Y)
    check_not_covariance(table)
    q, proportion = validate_n_components(n_components, *table.get_rank_limit())
    divisor, rows, columns = table.get_divisor(ddof), table.rows, table.columns

    # 2. Centre, and scale if requested.
    E, standardiser = standardise(table, scale, ddof)
    del table  # frees the float64 copy of Y, if validation made one

    # 3. Decompose: the eigenvectors of EᵀE are V, and its eigenvalues are d².
    svd = compute_svd(E, q).truncate(proportion)

    # 4. Fix the signs, since -v is an eigenvector whenever v is.
    return PCA(E, fix_signs(svd), divisor, columns, rows, standardiser)


@dataclass(frozen=True, eq=False, repr=False)
class PCA(Components):
    """The result of `pca`. For a DataFrame, every attribute is labelled.

    Each attribute is computed when it is read, so changing one (to flip a sign, say)
    never changes the fit. Assign `scores` to a variable before using it in a loop.
    """

    _rows: Any
    _standardiser: Standardiser

    @property
    def mean(self) -> Any:
        """The p column means."""
        mean = self._standardiser.mean + self._standardiser.mean_correction
        return attach_labels(mean, self._columns)

    @property
    def scale(self) -> Any:
        """What each column was divided by: its standard deviation, or 1."""
        scale = self._standardiser.scale
        scale = np.ones(len(self._svd.V)) if scale is None else scale.copy()
        return attach_labels(scale, self._columns)

    @property
    def scores(self) -> Any:
        """F = EV, n x q."""
        scores = self._svd.compute_scores(self._factor)
        return attach_labels(scores, self._rows, self._names)

    @property
    def row_contributions(self) -> Any:
        """Each row's fraction of each component's sum of squared scores, n x q.

        They sum to 1 in each component, or are NaN if it has no variance.
        """
        return divide_or_nan(self.scores, self._svd.d) ** 2

    @property
    def row_cos2(self) -> Any:
        """Each squared score over the row's squared distance from the mean, n x q.

        The distance includes the components not kept. A row at the mean gives NaN.
        """
        distances = compute_column_norms(self._factor.T)[:, None]
        return np.minimum(divide_or_nan(self.scores, distances) ** 2, 1)

    def transform(self, Y: Any) -> Any:
        """Scores of other rows, with this fit's mean, scale and directions.

        The columns of a DataFrame are matched by name, and others are ignored.
        """
        table = validate_new_rows(Y, "Y", self._columns, len(self._svd.V))
        scores = multiply(self._standardiser.transform(table), self._svd.V)
        return attach_labels(scores, table.rows, make_component_names(scores.shape[1]))

    def inverse_transform(self, scores: Any) -> Any:
        """The rows, in the original units, that have these scores.

        `scores` has a column for each kept component, named PC1, PC2, ... in a
        DataFrame. The result is 1ȳᵀ + FVᵀ with any scaling undone.
        """
        q = len(self._svd.d)
        table = validate_new_rows(scores, "scores", make_component_names(q), q)
        Y = self._standardiser.inverse_transform(table.values @ self._svd.V.T)
        return attach_labels(Y, table.rows, self._columns)

    def reconstruct(self, q: int | None = None) -> Any:
        """The data as the first q components give it, in the original units.

        This is 1ȳᵀ + F_q V_qᵀ with any scaling undone. q is every kept component by
        default; 0 gives the means.
        """
        V = self._svd.V
        if q is not None:
            V = V[:, : validate_count(q, "q", 0, V.shape[1], "the components kept")]
        Y = self._standardiser.inverse_transform(self._factor @ V @ V.T)
        return attach_labels(Y, self._rows, self._columns)

    def _format_title(self) -> str:
        n, p = self._factor.shape
        method = "centred" if self._standardiser.scale is None else "standardised"
        return f"PCA of {n} rows and {p} columns ({method}, divisor {self._divisor})"
