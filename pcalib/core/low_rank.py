"""The best approximation of a matrix by one of low rank."""

from dataclasses import dataclass
from typing import Any

from pcalib.core.labels import attach_labels, make_component_names
from pcalib.core.preprocessing import CENTRING_MODES, remove_means
from pcalib.core.svd import compute_svd, fix_signs, normalise_scores
from pcalib.core.validation import validate_choice, validate_count, validate_table


@dataclass(frozen=True, eq=False)
class LowRank:
    """The result of `low_rank`. For a DataFrame, every attribute is labelled.

    Attributes
    ----------
    u, v
        The left (n x rank) and right (p x rank) singular vectors, as columns. The
        largest entry of each column of v is positive.
    d
        The singular values, largest first.
    explained
        Each d² as a proportion of the centred sum of squares; NaN if that is 0.
    fitted
        u diag(d) vᵀ with the means added back, so on the scale of Y.
    """

    u: Any
    d: Any
    v: Any
    explained: Any
    fitted: Any


def low_rank(Y: Any, rank: int, *, center: str = "none") -> LowRank:
    """The closest matrix of a given rank to Y, after centring: its truncated SVD.

    Parameters
    ----------
    Y : array or DataFrame, n x p
    rank : int
        From 1 to min(n, p).
    center : {"none", "grand", "columns", "rows", "both"}
        Which means to take out first, as in `center`.

    Examples
    --------
    >>> low_rank([[3, 0], [0, 1]], 1).fitted
    array([[3., 0.],
           [0., 0.]])
    """
    validate_choice(center, "center", ("none", *CENTRING_MODES))
    table = validate_table(Y, min_rows=1)
    rank = validate_count(rank, "rank", 1, *table.get_rank_limit(is_centred=False))
    E = table.values if center == "none" else remove_means(table, center)
    svd = fix_signs(compute_svd(E, rank))
    d, V, F = svd.d, svd.V, svd.compute_scores(E)
    fitted = F @ V.T
    if center != "none":
        fitted -= E  # minus the residual, which is the same with or without the means
        fitted += table.values
    names = None if table.columns is None else make_component_names(rank)
    return LowRank(
        u=attach_labels(normalise_scores(F, d), table.rows, names),
        d=attach_labels(d, names),
        v=attach_labels(V, table.columns, names),
        explained=attach_labels(svd.explained, names),
        fitted=attach_labels(fitted, table.rows, table.columns),
    )
