"""Decide whether an attempt equals the expected value, in any equivalent form."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal

import numpy as np

RTOL = 1e-6  # Relative to each entry, for values that were not rounded.
ATOL = 1e-9  # Relative to the largest entry.

type Rounding = Literal["none", "two digits", "any"]


@dataclass(frozen=True)
class EquivalenceOptions:
    """What may differ between two right answers. See `pcalib.practice.answer`.

    An attempt that carries `row_labels` or `column_labels` may have them in any order.
    """

    up_to: str | None = None
    eigenvalues: Any = None
    given: Any = ()
    row_labels: Any = ()
    column_labels: Any = ()


def is_match(
    attempt: Any,
    expected: Any,
    options: EquivalenceOptions,
    rounding: Rounding = "two digits",
) -> bool | None:
    """Return True or False, or None if two formulas could not be compared.

    `rounding` says how far the numbers in `attempt` may have been rounded.
    """
    if is_compound(expected):
        if not isinstance(attempt, tuple | list) or len(attempt) != len(expected):
            return False
        pairs = zip(attempt, expected, strict=True)
        return combine_verdicts([is_match(*pair, options, rounding) for pair in pairs])
    if has_symbols(expected) or has_symbols(attempt):
        from pcalib.practice.formulas import is_formula_match

        return is_formula_match(attempt, expected, options)
    if is_text(expected):
        return _normalize_text(attempt) == _normalize_text(expected)
    actual = to_array(sort_by_labels(attempt, options))
    return _is_array_match(actual, to_array(expected), options, rounding)


def combine_verdicts(verdicts: list[bool | None]) -> bool | None:
    """Return False if any verdict is False, otherwise None if any is None."""
    return False if False in verdicts else None if None in verdicts else True


def is_compound(value: Any) -> bool:
    """Whether `value` is a tuple of arrays or formulas, each compared separately."""
    return isinstance(value, tuple) and not all(map(np.isscalar, value))


def is_symbolic(value: Any) -> bool:
    """Whether `value` is a `Formula` or a SymPy object. Imports neither."""
    return any(
        base.__module__.startswith(("sympy.", "pcalib.algebra."))
        for base in type(value).__mro__
    )


def has_symbols(value: Any) -> bool:
    """Whether `value` contains a free symbol or a matrix of symbolic size."""
    if isinstance(value, list | tuple):
        return any(map(has_symbols, value))
    if isinstance(value, np.ndarray) and value.dtype == object:
        return has_symbols(value.tolist())
    if not is_symbolic(value):
        return False
    from pcalib.practice.formulas import is_constant

    return not is_constant(value)


def is_text(value: Any) -> bool:
    """Whether `value` is a string, or a list or array that contains one."""
    return any(isinstance(x, str) for x in np.asarray(value, dtype=object).flat)


def to_array(value: Any) -> np.ndarray:
    """Convert to floats, squeezed so that a row, a column and a list compare equal."""
    try:
        if is_symbolic(value):
            value = getattr(value, "value", value).doit()
        array = np.real_if_close(np.array(value, dtype=complex), tol=1e6)
    except TypeError, ValueError, OverflowError:
        array = None
    if array is None or np.iscomplexobj(array) or value is None:
        raise ValueError(
            "Expected a real number, or an array of them with rows of equal length, "
            f"but this {type(value).__name__} is neither."
        )
    return array.squeeze()


def sort_by_labels(value: Any, options: EquivalenceOptions) -> Any:
    """Put a pandas object's rows and columns in the order of the key's labels."""
    if not hasattr(value, "reindex"):
        return value
    expected_axes = options.row_labels, options.column_labels
    for axis, (labels, expected) in enumerate(
        zip(value.axes, expected_axes, strict=False)
    ):
        if labels.is_unique and set(labels) == set(expected):
            value = value.reindex(list(expected), axis=axis)
    return value


def _normalize_text(value: Any) -> list[str]:
    return [str(x).strip().casefold() for x in np.asarray(value, dtype=object).flat]


def _is_array_match(
    actual: np.ndarray,
    expected: np.ndarray,
    options: EquivalenceOptions,
    rounding: Rounding,
) -> bool:
    is_finite = np.isfinite(expected)
    if actual.shape != expected.shape or not np.array_equal(
        actual[~is_finite], expected[~is_finite], equal_nan=True
    ):
        return False
    if not np.isfinite(actual[is_finite]).all():
        return False
    actual, expected = np.where(is_finite, actual, 0), np.where(is_finite, expected, 0)
    is_integral = np.array_equal(expected, expected.round())
    expected, is_fitted = _align_columns(expected, actual, options)
    magnitudes = np.abs(expected)
    tolerance = RTOL * magnitudes + ATOL * (magnitudes.max() or 1.0)
    if rounding != "none" and (is_fitted or not is_integral):
        error = _bound_rounding_error(actual, magnitudes, rounding)
        # A rotation or length fitted to rounded entries spreads their errors.
        spread_error = min(2 * error.max(), 0.01 * magnitudes.max())
        tolerance += spread_error if is_fitted else error
    return bool(np.all(np.abs(actual - expected) <= tolerance))


def _align_columns(
    expected: np.ndarray, actual: np.ndarray, options: EquivalenceOptions
) -> tuple[np.ndarray, bool]:
    """Return the form of `expected` nearest to `actual`, and whether it was fitted.

    A change of signs alone does not count as a fit.
    """
    if options.up_to is None:
        return expected, False
    K, A = (x.reshape(len(np.atleast_1d(x)), -1).copy() for x in (expected, actual))
    groups = _group_tied_columns(options.eigenvalues, K.shape[1])
    for group in groups:
        overlap = K[:, group].T @ A[:, group]
        if options.up_to == "sign":  # The nearest orthogonal matrix to the overlap.
            left, _, right = np.linalg.svd(overlap)
            K[:, group] = K[:, group] @ left @ right
        elif np.linalg.matrix_rank(overlap) == len(group):
            K[:, group] = K[:, group] @ np.linalg.lstsq(K[:, group], A[:, group])[0]
    is_fitted = options.up_to == "scale" or len(groups) < K.shape[1]
    return K.reshape(expected.shape), is_fitted


def _group_tied_columns(eigenvalues: Any, column_count: int) -> list[np.ndarray]:
    """Split the column indices into runs whose eigenvalues are equal up to `ATOL`."""
    indices = np.arange(column_count)
    if eigenvalues is None or to_array(eigenvalues).size != column_count:
        return np.split(indices, column_count)
    values = to_array(eigenvalues).ravel()
    is_gap = np.abs(np.diff(values)) > ATOL * np.abs(values).max()
    return np.split(indices, np.flatnonzero(is_gap) + 1)


def _bound_rounding_error(
    actual: np.ndarray, magnitudes: np.ndarray, rounding: Rounding
) -> np.ndarray:
    """Return half a unit in the last digit of each entry, capped by `rounding`.

    "two digits" requires two significant digits, except of an entry whose error is
    below 0.5% of the largest entry.
    """
    exponents = [
        Decimal(f"{x:.12g}").normalize().as_tuple().exponent for x in actual.flat
    ]
    half_unit = 0.5 * 10.0 ** np.reshape(np.array(exponents, dtype=float), actual.shape)
    if rounding == "any":
        return np.minimum(half_unit, 0.05 * np.maximum(magnitudes, 1))
    leading = 10.0 ** np.floor(np.log10(np.maximum(magnitudes, 1e-300)))
    return np.minimum(half_unit, np.maximum(0.05 * leading, 0.005 * magnitudes.max()))
