"""Separate row labels and row numbers from the variables, and refuse summary rows."""

import re
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

# What R, pandas and readr call the row labels that they export.
EXPORTED = re.compile(r"|Unnamed: 0(\.\d)?|\.\.\.1|level_0|(?i:row[._ ]?names)")
IDENTIFIER = re.compile(r"#|(?i:(.*[._ ])?id)|.*[a-z](ID|Id)")
COUNTER = re.compile(
    r"X(\.\d)?|(?i:(row|obs|observation|case|subject|sample|index|no|nr)"
    r"[._ ]?(no|num|number)?\.?)"
)
# Variables have these names too, so a counter must not exceed this many row counts.
MAX_COUNTER_RATIO = {"x": 1, "no": 1, "obs": 1, "index": 2}
INTEGER = re.compile(r"(0|-?[1-9]\d{0,14})(\.0)?")  # Exact as a float, and not 007.
FRACTION = re.compile(r"[-+]?(\d*[.,]\d*[1-9]\d*|[\d.,]+[eE]-\d+)")
SUMMARY = re.compile(r"All|(?i:(grand )?(totals?|sum|mean|median|average))( ?\(.*)?:?")


def is_label_name(name: object, labels: str | bool | None) -> bool:
    """Say whether a column of this name holds labels, whatever its values."""
    is_id = labels is None and IDENTIFIER.fullmatch(str(name))
    return bool(is_id or EXPORTED.fullmatch(str(name)) or name == (labels or ""))


def set_row_labels(table: pd.DataFrame, labels: Any, text_names: set[str]) -> Any:
    """Move the row labels to the index, and drop columns that only number the rows."""
    for name in {*text_names, labels or None} - {None, *table.columns}:
        raise ValueError(f"no column {name!r} is among {list(table.columns[:10])}.")
    has_names = not _is_integer(table.index)
    names: list[Any] = [x for x in table if x == labels or x not in text_names]
    found = [x for x in names if is_label_name(x, labels)]
    if labels is None:
        for name in filter(IDENTIFIER.fullmatch, found):
            if any(map(FRACTION.fullmatch, map(str, table[name].to_numpy()))):
                raise _make_error(name, "is named like an ID, but holds fractions")
        is_labelled = has_names or not all(_is_integer(table[x]) for x in found)
        found += _find_labels(table, [x for x in names if x not in found], is_labelled)
    for name in {*found, *text_names} & set(table.select_dtypes("float")):
        table[name] = table[name].astype(str).str.removesuffix(".0")
    found = [x for x in found if x == labels or table[x].is_unique]
    if labels or (found and not has_names):  # Names make better labels than numbers.
        named = (x for x in found if not _is_integer(table[x]))
        index = pd.Index(table[name := labels or next(named, found[-1])])
        index = index.astype(float).astype(int) if _is_integer(index) else index
        table.index = index.rename(name or None)
    return table.drop(columns=found)


def _find_labels(table: pd.DataFrame, names: list[str], is_labelled: bool) -> list[str]:
    """Return the leading counters, then distinct text. Refuse any other row numbers."""
    found, row_count = [], len(table)
    for name in names:
        column = table[name]
        if column.dtype.kind not in "fb" and not is_labelled and column.is_unique:
            found.append(name)
        is_coordinate = name == "X" and ("Y" in table or "y" in table)
        if column.dtype.kind != "f" or is_coordinate or not COUNTER.fullmatch(name):
            break
        if not (column.is_unique and column.min() >= 0 and _is_integer(column)):
            break
        if column.max() > MAX_COUNTER_RATIO.get(name.lower(), np.inf) * row_count:
            raise _make_error(name, "is named like row numbers, but has gaps")
        found.append(name)
    variables = table[names[len(found) :]].select_dtypes("float")
    for index, (key, column) in enumerate(variables.items()):
        # In up to five rows, 1, 2, 3, ... is often a variable, such as x or x1.
        min_rows = 6 if index or re.fullmatch(r"[^\W\d][_\d]*", str(key)) else 3
        values = column.to_numpy()
        if row_count >= min_rows and values[0] in (0, 1) and all(np.diff(values) == 1):
            raise _make_error(key, "goes up by 1 in each row, as row numbers do")
    return found


def _make_error(name: object, reason: str) -> ValueError:
    return ValueError(
        f"column {name!r} {reason}. Pass labels={name!r} if it labels the rows. If it "
        "is a variable, name another column with labels=, or pass labels=False."
    )


def _is_integer(values: pd.Series | pd.Index) -> bool:
    return values.dtype == int or all(map(INTEGER.fullmatch, map(str, values.array)))


def validate_rows(table: pd.DataFrame, labels: Any, header: bool | None) -> None:
    """Refuse a row that looks like a total, a note or a second header."""
    is_numbered, problems = table.index.dtype.kind == "i", {}
    numbers = table.select_dtypes("float")
    with np.errstate(all="ignore"):  # A column may hold both inf and -inf.
        pairs = ((x.iloc[-1], x.iloc[:-1].sum()) for _, x in numbers.items())
        # A printed total is rounded, and so are its terms: compare three digits.
        is_total = not any(abs(x - total) > 1e-3 * abs(total) for x, total in pairs)
    if is_total and len(table) > 3 and (numbers.iloc[-1].abs() > 0).sum() > 1:
        problems[-1] = "is the total of the rows above it"
    years = ((head := numbers[:200]) % 1 == 0) & (head >= 1800) & (head < 2100)
    is_years = (years | head.isna()).all(axis=1) & (years.sum(axis=1) > 1)
    if header is None and len(table) > 2 and is_years.iloc[0] and is_years.sum() == 1:
        problems[0] = "holds only years, like a header under a title (see skip_rows=)"
    if labels is None:
        first = table.iloc[:, 0] if is_numbered else table.index
        names = [] if first.dtype.kind == "f" else list(map(str, first.to_numpy()))
        suspects = dict(compress(enumerate(names), map(SUMMARY.fullmatch, names)))
        suspects |= {i: "" for i in (0, -1) if names and not names[i]}
        given = list(filter(None, names)) if suspects else []
        suspects = suspects if len(set(given)) == len(given) > len(names) / 2 else {}
        last = [x for x in table.iloc[-1] if pd.notna(x) and x != ""][:2]
        is_note = table.shape[1] > 2 and len(last) == 1 and isinstance(last[0], str)
        suspects.update((-1, x) for x in last if is_note or SUMMARY.fullmatch(str(x)))
        reason = "looks like a summary, a note or a second header"
        problems |= {i: f"({x or 'no label'}) {reason}" for i, x in suspects.items()}
    for index, problem in problems.items():
        number = table.index[index] if is_numbered else index % len(table) + 1
        raise ValueError(f"row {number} {problem}. Delete it or pass check_rows=False.")
