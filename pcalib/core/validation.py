"""Convert the caller's data to a matrix of finite numbers, or raise a ValueError."""

from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from numbers import Integral, Real
from os import PathLike
from typing import Any

import numpy as np

from pcalib.core.blocks import ignore_overflow, sum_columns
from pcalib.core.labels import align_columns, format_location, is_pandas

MAX_COLUMN_SUM = 1e300  # arithmetic on larger sums could overflow


@dataclass(frozen=True, eq=False)
class Table:
    """A validated n x p data matrix."""

    name: str  # for error messages
    rows: Any  # a DataFrame's labels, or None
    columns: Any
    values: np.ndarray  # float64; never written to, as it may be the caller's own array
    residual: np.ndarray | None  # input - values, as for integers over 2**53
    precision: Any  # machine epsilon of each column's input type; 0 for integers

    @cached_property
    def column_sums(self) -> np.ndarray:
        return sum_columns(self.values)

    def take_rows(self, indices: np.ndarray) -> Table:
        """The rows at `indices`, without row labels."""
        residual = None if self.residual is None else self.residual[indices]
        return replace(self, values=self.values[indices], residual=residual, rows=None)

    def get_divisor(self, ddof: int) -> int:
        """n - ddof, which must be positive."""
        n = len(self.values)
        return n - validate_count(ddof, "ddof", 0, n - 1, "the divisor is n - ddof")

    def get_rank_limit(self, is_centred: bool = True) -> tuple[int, str]:
        """The largest possible rank, and the reason. Centring removes one dimension."""
        n, p = self.values.shape
        return min(n - is_centred, p), f"{self.name} has {n} rows and {p} columns"

    def check_paired(self, other: Table) -> None:
        """Require `other` to describe the same observations in the same order."""
        both = f"{self.name} and {other.name}"
        if (n := len(self.values)) != (m := len(other.values)):
            raise ValueError(f"{both} must have the same length, not {n} and {m} rows")
        if self.rows is None or other.rows is None or self.rows.equals(other.rows):
            return
        if self.rows.tolist() != other.rows.tolist():
            raise ValueError(
                f"{both} have different row labels, or the same in another order; "
                "align them, or use .to_numpy() to pair the rows by position"
            )

    def format_column(self, j: Any) -> str:
        return f"{format_location('column', self.columns, j)} of {self.name}"

    def format_cell(self, i: Any, j: Any) -> str:
        row = format_location("row", self.rows, i)
        return f"{row}, {format_location('column', self.columns, j)}"


@ignore_overflow
def validate_table(
    data: Any,
    name: str = "Y",
    *,
    min_rows: int = 2,
    vector: bool = False,
    allow_missing: bool = False,
) -> Table:
    """Check an array, nested list or DataFrame, and convert it to float64.

    With `vector`, one-dimensional data is taken as a single column.
    """
    rows = columns = None
    if is_pandas(data):
        data = data.to_frame() if vector and data.ndim == 1 else data
        rows, columns = data.index, getattr(data, "columns", None)
    else:
        data = _convert_to_array(align_columns(data, None, name), name)
        data = data[:, None] if vector and data.ndim == 1 else data
    if data.ndim != 2 or data.shape[1] == 0:
        hint = "; for one row, write Y[[i]] or Y.iloc[[i]]" if data.ndim == 1 else ""
        raise ValueError(
            f"{name} must be a table with a row per observation and a column per "
            f"variable, but its shape is {data.shape}{hint}"
        )
    if (n := len(data)) < min_rows:
        raise ValueError(f"{name} has {n} row(s), and needs at least {min_rows}")

    table = Table(name, rows, columns, *_convert_columns(data, name, rows, columns))
    sums = np.nansum(table.values, axis=0) if allow_missing else table.column_sums
    if not abs(sums).max() < MAX_COLUMN_SUM:  # a NaN or inf propagates to its sum
        raise _make_non_finite_error(table, allow_missing)
    return table


def validate_new_rows(data: Any, name: str, columns: Any, p: int) -> Table:
    """`validate_table` for rows passed to a fit that has these p columns."""
    table = validate_table(align_columns(data, columns, name), name, min_rows=1)
    if (column_count := table.values.shape[1]) != p:
        raise ValueError(f"{name} has {column_count} column(s), but the fit has {p}")
    return table


def validate_count(
    value: Any, name: str, minimum: int, maximum: float, reason: str = ""
) -> int:
    """Require an integer from `minimum` to `maximum`; `reason` explains the limits."""
    is_integer = isinstance(value, Integral) and not isinstance(value, bool)
    if is_integer and minimum <= value <= maximum:
        return int(value)
    limits = f"from {minimum} to {maximum}"
    limits = limits if maximum < np.inf else f"of at least {minimum}"
    reason = f" ({reason})" if reason else ""
    raise ValueError(f"{name} must be a whole number {limits}{reason}, not {value!r}")


def validate_choice[T](value: T, name: str, choices: tuple[T, ...]) -> T:
    """Require one of `choices`."""
    if value not in choices:
        listed = " or ".join(map(repr, choices))
        raise ValueError(f"{name} must be {listed}, not {value!r}")
    return value


def _make_non_finite_error(table: Table, allow_missing: bool) -> ValueError:
    name, values = table.name, table.values
    missing = np.isnan(values)
    if allow_missing or not missing.any():
        i, j = divmod(int(np.nanargmax(abs(values))), values.shape[1])
        problem = "an infinite value" if np.isinf(values[i, j]) else "too large a value"
        return ValueError(f"{name} has {problem} in {table.format_cell(i, j)}")
    remedy = f", drop their columns, or fill them with impute_low_rank({name}, rank)"
    return ValueError(
        f"{name} has {missing.sum()} missing value(s) (NaN) in "
        f"{missing.any(axis=1).sum()} of its {len(values)} rows, the first in "
        f"{table.format_cell(*np.argwhere(missing)[0])}; drop those rows (.dropna() "
        f"on a DataFrame){remedy if values.shape[1] > 1 else ''}"
    )


def _convert_to_array(data: Any, name: str) -> np.ndarray:
    """Any array-like as an ndarray, with NaN for masked entries."""
    if type(data) is np.ndarray and data.ndim and not data.dtype.names:
        return data
    try:
        array = np.ma.asarray(data)
    except ValueError as error:
        raise ValueError(f"the rows of {name} have different lengths") from error
    if array.dtype.names:
        raise ValueError(f"{name} is a record array; pass pd.DataFrame({name}) instead")
    if array.ndim == 0:
        is_path = isinstance(data, str | PathLike)
        raise ValueError(
            f"{name} must be an array or a DataFrame, not a {type(data).__name__}"
            + ("; read a file with read_table" if is_path else "")
        )
    if array.dtype.kind in "US":  # one string in a list converts its numbers to text
        return np.asarray(data, dtype=object)
    values = np.asarray(array)
    return np.where(array.mask, np.nan, values) if array.mask.any() else values


def _convert_columns(data: Any, name: str, rows: Any, columns: Any) -> tuple[Any, ...]:
    """The `values`, `residual` and `precision` of a Table."""
    n, p = data.shape
    dtypes = {data.dtype} if columns is None else set(data.dtypes.to_numpy())
    if len(dtypes) == 1 and _is_numpy_real(*dtypes):
        return _convert_to_float(np.asarray(data))

    # Column by column, since a common dtype could round large integers.
    values, residual, precision = np.empty((n, p), order="F"), None, np.empty(p)
    for j in range(p):
        column = data[:, j] if columns is None else data.iloc[:, j]
        if not _is_numpy_real(column.dtype):
            location = f"{format_location('column', columns, j)} of {name}"
            column = _convert_objects(column, location, rows)
        values[:, j], remainder, precision[j] = _convert_to_float(np.asarray(column))
        if remainder is not None:
            residual = np.zeros((n, p)) if residual is None else residual
            residual[:, j] = remainder
    return values, residual, precision


def _is_numpy_real(dtype: Any) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "biuf"


def _convert_objects(column: Any, location: str, rows: Any) -> np.ndarray:
    """A column of Python objects as numbers, with NaN for the missing ones."""
    if column.dtype.kind in "cmM" or column.dtype.name == "category":
        raise ValueError(f"{location} is not numeric: its type is {column.dtype}")
    if is_pandas(column):
        column = column.to_numpy(dtype=object, na_value=None)
    cells = [np.nan if cell is None else cell for cell in column]
    for i, cell in enumerate(cells):
        if not isinstance(cell, Real | Decimal | np.bool_):
            kind = "text" if isinstance(cell, str) else "value"
            cause = f"{format_location('row', rows, i)} has the {kind} {cell!r}"
            raise ValueError(f"{location} is not numeric: {cause}")
    array = np.array(cells)
    return array if _is_numpy_real(array.dtype) else array.astype(float)


def _convert_to_float(array: np.ndarray) -> tuple[np.ndarray, np.ndarray | None, float]:
    """The array as float64, the conversion residual, and its dtype's epsilon."""
    values = array.astype(float, copy=False)
    if array.dtype.kind == "f":
        residual = (array - values).astype(float) if array.itemsize > 8 else None
        return values, residual, float(np.finfo(array.dtype).eps)
    if max(values.max(), -values.min()) < 2**53:
        return values, None, 0.0
    low_bits = array % 2**11  # without these, a 64-bit integer converts exactly
    return values, (array - low_bits) - values + low_bits, 0.0
