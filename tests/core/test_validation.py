"""Bad input gets a ValueError that names the cause, and the row or column."""

import re
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from pcalib import center, centering_matrix, cov, low_rank, pca, pcr, pcr_cv

rng = np.random.default_rng(0)
X, y = rng.normal(size=(12, 3)), rng.normal(size=12)
FRAME = pd.DataFrame(X, index=list("abcdefghijkl"), columns=["u", "v", "w"])
HALVES = [range(6), range(6, 12)]

# Each function that takes a data matrix, and the parameter name in its messages.
ENTRY_POINTS = {
    "pca": (pca, "Y"),
    "center": (center, "Y"),
    "cov": (cov, "X"),
    "cov, second": (lambda invalid: cov(X, invalid), "Y"),
    "low_rank": (lambda invalid: low_rank(invalid, 1), "Y"),
    "pcr": (lambda invalid: pcr(invalid, y, 1), "X"),
    "pcr_cv": (lambda invalid: pcr_cv(invalid, y), "X"),
    "transform": (lambda invalid: pca(FRAME).transform(invalid), "Y"),
    "predict": (lambda invalid: pcr(FRAME, y, 1).predict(invalid), "X"),
}


def raises_value_error(message):
    """The whole message must match; ... stands for any text."""
    pattern = ".*".join(re.escape(part) for part in message.split("..."))
    return pytest.raises(ValueError, match=f"^{pattern}$")


def replace_cell(value, dtype=float):
    Y = X.astype(dtype)
    Y[4, 1] = value
    return Y


CELL = "row 4 (counting from 0), column 1 (counting from 0)"
WITH_MISSING = [1, 2, 3, 4, None, 6, 7, 8, 9, 10, 11, 12]
MISSING = "{} has 1 missing value(s) (NaN) in...the first in row 'e', column 'v'; ..."
INVALID_TABLES = [
    (
        replace_cell(np.nan),
        "{} has 1 missing value(s) (NaN) in 1 of...first in " + CELL + "; ...",
    ),
    (
        replace_cell(None, object),
        "{} has 1 missing value(s) (NaN) in 1 of...first in " + CELL + "; ...",
    ),
    (
        np.ma.masked_equal(replace_cell(-99), -99),
        "{} has 1 missing value(s) (NaN) in 1 of...first in " + CELL + "; ...",
    ),
    (replace_cell(-np.inf), "{} has an infinite value in " + CELL),
    (replace_cell(-1e300), "{} has too large a value in " + CELL),
    (FRAME.assign(v=WITH_MISSING), MISSING),
    (FRAME.assign(v=pd.array(WITH_MISSING, dtype="Int64")), MISSING),
    (
        FRAME.assign(v="1.5"),
        "column 'v' of {} is not numeric: row 'a' has the text '1.5'",
    ),
    (
        replace_cell("n/a", object).tolist(),
        "column 1 (counting from 0) of {} is not numeric: row 4 (...the text 'n/a'",
    ),
    (replace_cell(b"x", object).tolist(), "column 1...{}...row 4...the value b'x'"),
    (X + 1j, "column 0 (counting from 0) of {} is not numeric: its type is complex128"),
    (FRAME.astype({"w": "category"}), "column 'w' of {} is not numeric: ...category"),
    (
        FRAME.assign(u=pd.Timestamp(0)),
        "column 'u' of {} is not numeric: ...datetime...",
    ),
    (
        FRAME.assign(u=pd.Timedelta(0)),
        "column 'u' of {} is not numeric: ...timedelta...",
    ),
    ([[1, 2, 3], [4, 5]], "the rows of {} have different lengths"),
    (X[:, :0], "{} must be a table with a row per observation...(12, 0)"),
    (X[None], "{} must be a table...(1, 12, 3)"),
    (
        "data.csv",
        "{} must be an array or a DataFrame, not a str; read a file with read_table",
    ),
    ({"u": y}, "{} must be an array or a DataFrame, not a dict"),
    (
        list(np.ma.masked_equal(replace_cell(-99), -99)),
        "{} has 1 missing value(s) (NaN) in 1 of...first in " + CELL + "; ...",
    ),
    (FRAME.to_records(), "{0} is a record array; pass pd.DataFrame({0}) instead"),
    (FRAME.to_records().view(np.ndarray), "{} is a record array..."),
    (
        [FRAME.iloc[0], FRAME.iloc[1].rename({"v": "x"})],
        "{}[1] lacks column 'v'; columns are matched by name",
    ),
    ([FRAME.iloc[0], FRAME.iloc[1, :2]], "the rows of {} have different lengths"),
    (X[:0], "{} has 0 row(s), and needs at least ..."),
]


@pytest.mark.parametrize("entry_point", ENTRY_POINTS)
def test_every_entry_point_rejects_an_invalid_matrix(entry_point):
    call, name = ENTRY_POINTS[entry_point]
    for invalid, message in INVALID_TABLES:
        with raises_value_error(message.format(name)):
            call(invalid)


def test_every_kind_of_number_is_accepted():
    kinds = [bool, np.bool_, int, np.uint8, np.float16, Decimal, Fraction]
    frame = pd.DataFrame(
        {kind.__name__ + str(j): [kind(0), kind(1)] for j, kind in enumerate(kinds)}
    )
    for Y in (frame, frame.astype(object), np.ma.array([[0] * 7, [1] * 7], mask=False)):
        assert_allclose(cov(Y), np.full((7, 7), 0.5))


@pytest.mark.parametrize("value", [0, 0.1, 7, 1e9 + 0.1, [0.3, 0.1 + 0.2] * 6])
@pytest.mark.parametrize(
    "call",
    [
        lambda Y: pca(Y, scale=True),
        lambda Y: pcr(Y, y, 1, scale=True),
        lambda Y: pcr_cv(Y, y, scale=True),
    ],
)
def test_a_constant_column_cannot_be_scaled(call, value):
    with raises_value_error(
        "column 'v' of ... is constant, so it cannot be scaled; drop it..."
    ):
        call(FRAME.assign(v=value))


@pytest.mark.parametrize("n", [3, 10, 49, 1000, 100_003])
def test_a_repeated_tenth_centres_to_exactly_zero(n):
    Y = np.column_stack([np.arange(n), np.full(n, 0.1)])
    assert not center(Y)[:, 1].any()
    with raises_value_error("column 1 (counting from 0) of Y is constant..."):
        pca(Y, scale=True)


@pytest.mark.parametrize(
    "column",
    [
        1 + np.arange(12) * 2.0**-53 * 1.5,
        2**52 + np.arange(12) % 2,
        2**62 + np.arange(12) % 2,
        np.float32(2**23) + np.arange(12, dtype="f4") % 2,
    ],
)
def test_a_column_that_barely_varies_can_be_scaled(column):
    assert_allclose(pca(column[:, None], scale=True).variances, [1])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pca(X[:1]), "Y has 1 row(s), and needs at least 2"),
        (lambda: cov(X[:1]), "X has 1 row(s), and needs at least 2"),
        (lambda: pca(y), "Y must be a table...(12,); for one row, write..."),
        (lambda: pca(FRAME["u"]), "Y must be a table...(12,); for one row, write..."),
        (
            lambda: pca(FRAME).transform(FRAME.loc["a"]),
            "Y must be a table...(3,); for one row, write Y[[i]] or Y.iloc[[i]]",
        ),
        (lambda: pca(FRAME).transform(FRAME["u"]), "Y must be a table...(12,); ..."),
        (lambda: pcr(FRAME, y, 1).predict(FRAME["u"]), "X must be a table...(12,)..."),
        (
            lambda: pca(np.full((5, 2), 0.1)),
            "every column is constant, so there are no components",
        ),
        (
            lambda: pca(X * 1e160),
            "the largest standard deviation is 1e+160, ...units...",
        ),
        (lambda: pca(X * 1e-150, 1), "the largest standard deviation is 1e-150, ..."),
        (
            lambda: cov(X * 1e160),
            "the covariances are too large for float64; change the units",
        ),
        (
            lambda: pca(X, 0),
            "n_components...from 1 to 3 (Y has 12 rows and 3 columns), not 0",
        ),
        (
            lambda: pca(X, 4),
            "n_components must be a whole number from 1 to 3..., not 4",
        ),
        (lambda: pca(X.T, 3), "n_components...1 to 2 (Y has 3 rows and 12 columns)..."),
        (lambda: pca(X, 1.0), "n_components must be...above 0 and below 1, not 1.0"),
        (lambda: pca(X, 0.0), "n_components must be...above 0 and below 1, not 0.0"),
        (lambda: pca(X, np.nan), "n_components must be..., not nan"),
        (lambda: pcr_cv(X[:2], y[:2]), "X has 2 row(s), and needs at least 3"),
        (
            lambda: pca(X, 2).inverse_transform(X),
            "scores has 3 column(s), but the fit has 2",
        ),
        (lambda: pca(FRAME).inverse_transform(FRAME), "scores lacks column 'PC1'..."),
        (lambda: pca(X, 2.0), "n_components must be a whole number..., not 2.0"),
        (lambda: pca(X, True), "n_components must be a whole number..., not True"),
        (lambda: pca(X, scale="no"), "scale must be True or False, not 'no'"),
        (lambda: pca(X, ddof=12), "ddof...0 to 11 (the divisor is n - ddof), not 12"),
        (lambda: cov(X, ddof=-1), "ddof must be..., not -1"),
        (
            lambda: pca(X, 2).reconstruct(3),
            "q must...0 to 2 (the components kept), not 3",
        ),
        (lambda: pca(X).transform(X[:, :1]), "Y has 1 column(s), but the fit has 3"),
        (lambda: centering_matrix(0), "n must be a whole number of at least 1, not 0"),
        (lambda: center(X, "none"), "by must be...'rows' or..., not 'none'"),
        (lambda: low_rank(X, 1, center=True), "center must be...'none'..., not True"),
        (
            lambda: low_rank(X, 0),
            "rank must be...1 to 3 (Y has 12 rows and 3 columns)...",
        ),
        (lambda: low_rank(X.T, 4), "rank must be...1 to 3..., not 4"),
        (lambda: cov(X, y[:5]), "X and Y must have the same length...12 and 5 rows"),
        (lambda: pcr(X, y[:1], 1), "X and y must have the same length...12 and 1 rows"),
        (lambda: pcr_cv(X[:5], y), "X and y must have the same length...5 and 12 rows"),
        (lambda: pcr(X, X, 1), "y must be one column, but it has 3"),
        (
            lambda: pcr(X, WITH_MISSING, 1),
            "y has 1 missing...row 4...(.dropna() on a DataFrame)",
        ),
        (lambda: pcr(X, y, -1), "n_components...0 to 3 (X has 12 rows..., not -1"),
        (
            lambda: pcr(FRAME, FRAME["u"][::-1], 1),
            "X and y have different row labels...to_numpy()...",
        ),
        (
            lambda: pcr_cv(X, y, 4),
            "max_components...0 to 3 (X has 3 columns...10 rows)...",
        ),
        (
            lambda: pcr_cv(X, y, seed=None),
            "seed must be a whole number of at least 0...",
        ),
    ],
)
def test_invalid_arguments(call, message):
    with raises_value_error(message):
        call()


@pytest.mark.parametrize(
    ("folds", "message"),
    [
        (1, "folds must be a whole number from 2 to 12 (X has 12 rows), not 1"),
        (13, "folds must be a whole number from 2 to 12..., not 13"),
        ("LOO", "folds must be a whole number..., not 'LOO'"),
        ([range(12)], "folds must each leave at least 2 rows to train on"),
        ([], "folds must hold out every row once, but row 0...0 times"),
        ([*HALVES, []], "folds[2] must be a non-empty list of row positions"),
        ([0, 1] * 6, "folds[0] must be a non-empty list of row positions"),
        (
            [range(1, 7), range(7, 13)],
            "each row in folds[1]...0 to 11 (positions count from 0), not 12",
        ),
        ([[-1], range(11)], "each row in folds[0]..., not -1"),
        ([[0.5], range(1, 12)], "each row in folds[0] must be a whole number..."),
        ([y > 0, y <= 0], "each row in folds[0] must be a whole number..."),
        (
            [range(7), range(6, 12)],
            "folds must hold out every row once, but row 6...2 times",
        ),
        (
            [range(6), range(6, 11)],
            "folds must hold out every row once, but row 11...0 times",
        ),
        ([[0], range(1, 12)], "folds must each leave at least 2 rows to train on"),
    ],
)
def test_invalid_folds(folds, message):
    with raises_value_error(message):
        pcr_cv(X, y, folds=folds)


def test_absent_columns_are_reported_by_name():
    fit = pca(FRAME)
    with raises_value_error("Y lacks column 'v'; columns are matched by name"):
        fit.transform(FRAME.rename(columns={"v": "V"}))
    with raises_value_error("X lacks column 'w'..."):
        pcr(FRAME, y, 1).predict(FRAME[["v", "u"]])
    with raises_value_error("Y has a repeated name for column 'v'..."):
        fit.transform(FRAME[["u", "v", "v", "w"]])
    with raises_value_error("Y has a repeated name for column 'u'..."):
        pca(FRAME.set_axis(["u", "u", "w"], axis=1)).transform(FRAME)


def append_sum_column(X):
    return np.column_stack([X, X[:, 0] + X[:, 1]])


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize(
    "deficient",
    [
        append_sum_column(X),
        append_sum_column(X + 1e9),
        append_sum_column(X + 1e9) * 1e-20,
        append_sum_column(X.astype(np.float32)),
        pd.DataFrame(append_sum_column(X.astype(np.float32))).astype({2: float}),
        append_sum_column((X * 100).astype(int)),
        append_sum_column(X + 1e12),
    ],
)
def test_regression_stops_at_the_rank(deficient, scale):
    with raises_value_error(
        "cannot use 4 components: X has rank 3 after centring...at most 3"
    ):
        pcr(deficient, y, 4, scale=scale)
    with raises_value_error(
        "cannot use 4 components: X without fold 0 (counting from 0) has rank 3..."
    ):
        pcr_cv(deficient, y, 4, scale=scale)
    assert len(pcr_cv(deficient, y, scale=scale).rmsep) == 4


@pytest.mark.parametrize("offset", [0, 0.1])
def test_a_column_that_is_constant_in_one_training_set(offset):
    rare = FRAME.assign(v=offset + (np.arange(12) == 8))
    with raises_value_error(
        "column 'v' of X without fold 1 (counting from 0) is constant..."
    ):
        pcr_cv(rare, y, scale=True, folds=HALVES)
    with raises_value_error(
        "cannot use 3 components: X without fold 1...has rank 2..."
    ):
        pcr_cv(rare, y, 3, folds=HALVES)
    default_rmsep = pcr_cv(rare, y, folds=HALVES).rmsep
    assert_allclose(default_rmsep, pcr_cv(rare, y, 2, folds=HALVES).rmsep)


def test_a_column_that_varies_by_one_last_digit_is_constant():
    with raises_value_error("column 0 (counting from 0) of Y is constant..."):
        pca([[1], [1 + 2**-52]], scale=True)


def test_a_column_lost_beside_far_larger_ones_is_not_silently_dropped():
    unbalanced = FRAME * [1e12, 1, 1e12]
    with raises_value_error(
        "column 'v' of X is so small beside the others...scale=True"
    ):
        pcr(unbalanced, y, 3)
    with raises_value_error("column 'v' of X without fold 0...is so small..."):
        pcr_cv(unbalanced, y)
    assert len(pcr_cv(unbalanced, y, scale=True).rmsep) == 4


def test_covariances_that_overflow_both_ways():
    with raises_value_error("the covariances are too large..."):
        cov(np.tile(X, (100, 1)) * 1e160, np.tile(y, 100) * 1e160)


def test_a_huge_decimal_is_rounded_to_a_float():
    assert_allclose(center([Decimal("1e40"), Decimal("3e40")]), [-1e40, 1e40])


def test_the_missing_value_error_gives_counts_and_remedies():
    Y = FRAME.copy()
    Y.iloc[[2, 2, 7], [0, 2, 2]] = np.nan
    Y.iloc[0, 0] = np.inf
    with raises_value_error(
        "Y has 4 missing value(s) (NaN) in 2 of its 12 rows, the first in row 'c', "
        "column 'u'; drop those rows (.dropna() on a DataFrame), drop their columns, "
        "or fill them with impute_low_rank(Y, rank)"
    ):
        pca(Y)


def test_a_list_of_series_is_matched_by_label():
    rows = [row[::-1] if i % 2 else row for i, (_, row) in enumerate(FRAME.iterrows())]
    assert_allclose(pca(rows).scores, pca(X).scores, strict=True)
    assert_allclose(pca(FRAME).transform(rows[1:2]), pca(X).scores[1:2])


def test_a_list_of_series_is_converted_without_array_protocol_calls(monkeypatch):
    """NumPy's attribute lookups on each Series would take most of the running time."""
    fit, rows = pca(FRAME), [row for _, row in FRAME.iterrows()]
    monkeypatch.setattr(pd.Series, "__array__", lambda *_, **__: pytest.fail())
    assert_allclose(pca(rows).scores, pca(X).scores)
    assert_allclose(fit.transform(rows), pca(X).scores)


def test_a_nullable_series_in_another_order_reports_its_missing_value():
    frame = FRAME.assign(v=WITH_MISSING).astype("Float64")
    with raises_value_error("Y has 1 missing value(s)...row 1...column 1..."):
        pca([frame.iloc[0], frame.iloc[4, ::-1]])


@pytest.mark.parametrize("n", [3, 9, 10])
def test_the_default_is_leave_one_out_up_to_ten_rows(n):
    assert_allclose(pcr_cv(X[:n], y[:n]).rmsep, pcr_cv(X[:n], y[:n], folds=n).rmsep)
