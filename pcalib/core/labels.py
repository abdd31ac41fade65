"""Row and column labels: a DataFrame as input gives labelled results."""

import sys
from typing import Any

import numpy as np


def is_pandas(data: Any) -> bool:
    """Whether `data` is a DataFrame or a Series, without importing pandas."""
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(data, pandas.DataFrame | pandas.Series)


def attach_labels(values: np.ndarray, index: Any, columns: Any = None) -> Any:
    """A Series or DataFrame with these labels, or just `values` if `index` is None."""
    if index is None:
        return values
    import pandas as pd

    if values.ndim == 1:
        return pd.Series(values, index, copy=False)
    return pd.DataFrame(values, index, columns, copy=False)


def make_component_names(q: int) -> list[str]:
    """PC1, ..., PCq, as in R."""
    return [f"PC{k + 1}" for k in range(q)]


def format_location(axis_name: str, labels: Any, index: Any) -> str:
    """A row or column for an error message, by its label if it has one."""
    if labels is None:
        return f"{axis_name} {index} (counting from 0)"
    return f"{axis_name} {labels.tolist()[index]!r}"


def align_columns(data: Any, columns: Any, name: str) -> Any:
    """Match a DataFrame, or a list with a Series per row, to `columns` by label.

    Without `columns`, a list is matched to its first Series. Other data is unchanged.
    """
    if is_pandas(data) and data.ndim == 2 and columns is not None:
        return _select_columns(data, columns, name)
    is_list = isinstance(data, list | tuple) and len(data) > 0
    if not (is_list and all(is_pandas(row) and row.ndim == 1 for row in data)):
        return data
    if any(len(row) != len(data[0]) for row in data):
        raise ValueError(f"the rows of {name} have different lengths")
    columns = data[0].index if columns is None else columns
    rows = (_select_columns(row, columns, f"{name}[{i}]") for i, row in enumerate(data))
    return [row.to_numpy() for row in rows]  # NumPy converts a list of Series slowly


def _select_columns(data: Any, columns: Any, name: str) -> Any:
    """The named columns of a DataFrame or of one row, in order."""
    if (labels := data.axes[-1]).equals(columns):
        return data
    columns = sys.modules["pandas"].Index(columns)
    is_repeated = columns.duplicated() | columns.isin(labels[labels.duplicated()])
    for index, label in enumerate(columns):
        if is_repeated[index] or label not in labels:
            problem = "has a repeated name for" if is_repeated[index] else "lacks"
            column = format_location("column", columns, index)
            raise ValueError(f"{name} {problem} {column}; columns are matched by name")
    return data.take(labels.get_indexer_for(columns), axis=data.ndim - 1)
