"""The trade explorer: the rank-2 fits of a square matrix of flows, name by name."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pcalib import low_rank
from pcalib.interactive.countries import get_aliases
from pcalib.interactive.display import MovingFigure

CENTRINGS = ("grand", "columns", "both")
MAX_COUNTRIES = 500  # every flow goes into the page: about 1 MB at this size


def trade_explorer(
    Y: Any,
    centring: str = "both",
    exporter: str | None = None,
    *,
    unit: str = "the units of Y",
) -> MovingFigure:
    """Explore the best rank-2 fits to Y minus its mean, to CY and to CYC.

    Each country is drawn twice: as an exporter at its row of U, and as an importer at
    its row of V. The reader can zoom, search, and pick an exporter i to compare its
    flows y_ij with the fitted ones: the means removed + d₁u_i1v_j1 + d₂u_i2v_j2.

    Parameters
    ----------
    Y : DataFrame, n x n
        Flows from row to column, labelled with the same names on both sides. A
        missing value on the diagonal counts as 0.
    centring : {"grand", "columns", "both"}
        The centring shown first, and in print.
    exporter : str, optional
        The exporter picked first. By default, the one with the largest row mean.
    unit : str
        What an entry of Y measures, such as "log(1 + tonnes)". It is shown as text.

    Examples
    --------
    >>> trade_explorer([[0, 5, 1], [4, 0, 2], [1, 3, 0]])
    <Interactive figure: trade explorer, 3 countries>
    """
    table = validate_trade_matrix(Y)
    names, flows = list(table.index), table.to_numpy()
    if len(names) > MAX_COUNTRIES:
        raise ValueError(
            f"the explorer shows at most {MAX_COUNTRIES} countries, not {len(names)}"
        )
    if centring not in CENTRINGS:
        raise ValueError(f"centring must be one of {CENTRINGS}, not {centring!r}")
    if exporter is not None and exporter not in names:
        raise ValueError(f"no row of Y is named {exporter!r}")
    fits = [_compute_fit(flows, each) for each in CENTRINGS]

    # Flows are quantised to the four digits that the figure prints of the largest.
    largest = np.abs(flows).max()
    step = 10 ** (np.floor(np.log10(largest)) - 3)
    exporter_index = (
        flows.mean(axis=1).argmax() if exporter is None else names.index(exporter)
    )
    data = {
        "names": names,
        "flows": np.rint(flows / step).astype(int).tolist(),
        "step": float(step),
        "unit": str(unit),
        "aliases": [get_aliases(name) for name in names],
        "largest": float(largest),
        "sizes": _round_significant(flows.mean(axis=0) + flows.mean(axis=1)),
        "fits": fits,
        "centring": CENTRINGS.index(centring),
        "exporter": int(exporter_index),
    }
    return MovingFigure(f"trade explorer, {len(names)} countries", "trade.js", data)


def validate_trade_matrix(Y: pd.DataFrame | ArrayLike) -> pd.DataFrame:
    """Return a square table of flows, ready to decompose.

    The columns are put in the order of the rows. A missing value on the diagonal,
    where a country would trade with itself, becomes 0. Nothing else is changed.
    """
    table = Y if isinstance(Y, pd.DataFrame) else pd.DataFrame(np.asarray(Y))
    rows, columns = table.index.map(str), table.columns.map(str)
    if len(rows) != len(columns) or len(rows) < 3:
        raise ValueError(
            "A trade matrix has a row and a column for each of three countries or "
            f"more. This table has {len(rows)} rows and {len(columns)} columns."
        )
    # If only one side has names, they serve for both.
    if isinstance(table.index, pd.RangeIndex):
        rows = columns
    elif isinstance(table.columns, pd.RangeIndex):
        columns = rows
    if rows.has_duplicates:
        raise ValueError(f"Two rows are named {rows[rows.duplicated()][0]!r}.")
    if len(unmatched := rows.difference(columns)):
        raise ValueError(f"{unmatched[0]!r} names a row but no column.")
    for name, dtype in table.dtypes.items():
        if dtype.kind not in "fiu":
            raise ValueError(f"Column {name!r} does not hold numbers.")
    flows = table.to_numpy(float, na_value=np.nan)[:, columns.get_indexer(rows)]
    flows[np.isnan(flows) & np.eye(len(rows), dtype=bool)] = 0
    if not np.isfinite(flows).all():
        i, j = np.argwhere(~np.isfinite(flows))[0].tolist()
        raise ValueError(
            f"The flow from {rows[i]!r} to {rows[j]!r} is {flows[i, j]}. If such "
            "entries mean no trade, use Y.replace(-np.inf, 0).fillna(0)."
        )
    return pd.DataFrame(flows, index=rows.rename(None), columns=rows.rename(None))


def _compute_fit(flows: np.ndarray, centring: str) -> dict[str, Any]:
    fit = low_rank(flows, 2, center=centring)
    if fit.d[0] <= 1e-13 * len(flows) * np.abs(flows).max():  # rounding error at most
        raise ValueError(f"nothing is left of Y to draw after centring by {centring!r}")
    # Whatever the centring, the means added back are a row's term plus a column's.
    means = fit.fitted - (fit.u * fit.d) @ fit.v.T
    return {
        "u": _round_significant(fit.u),
        "v": _round_significant(fit.v),
        "d": fit.d.tolist(),
        "explained": fit.explained.tolist(),
        "rowMeans": _round_significant(means[:, 0] - means[0, 0]),
        "columnMeans": _round_significant(means[0]),
    }


def _round_significant(A: np.ndarray) -> list[Any]:
    """A as lists, to seven significant digits: three more than the figure prints."""
    return np.char.mod("%.7g", A).astype(float).tolist()
