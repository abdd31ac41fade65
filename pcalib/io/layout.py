"""Find the rows, the separator and the header of delimited text."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from io import BytesIO
from itertools import chain, count, islice
from statistics import mode
from typing import Any

type Row = tuple[int, list[str]]  # The row's number in the file, and its cells.

NUMBER = re.compile(r"[-+−]?(?i:(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?|inf)")
# Numbers with spaces between them, except 1 234, which may be one number.
NUMBER_RUN = re.compile(r"(?!-?\d{1,3}( \d{3})+([.,]\d+)?$)[-\d.]+( +[-\d.]+)+$")
YEAR = re.compile(r"(18|19|20)\d\d")
MISSING_CODES = {"", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", *".?:"}
QUOTE = ord('"')
DIALECT: Any = {"skipinitialspace": True, "strict": True}
WIDTH_HINT = "Look for a note or decimal commas, or pass skip_rows= or separator=."
RENAME_HINT = "Correct the header, or pass header=False and skip it with skip_rows=."


def iterate_rows(
    stream: BytesIO, separator: str, mask: Iterable[Any], start: int = 1
) -> Iterator[Row]:
    """Yield the rows that `mask` selects, and consume none beyond its end."""
    for is_selected, number, line in zip(mask, count(start), stream):
        # An odd number of quotation marks may open a cell that spans several lines.
        if is_selected or (QUOTE in line and line.count(QUOTE) % 2):
            line = line.replace(b"\t", b" ").strip() if separator == " " else line
            lines = map(bytes.decode, chain([line], stream))
            rows = csv.reader(lines, delimiter=separator, **DIALECT)
            try:
                yield number, list(map(str.strip, next(rows)))
            except csv.Error:
                raise ValueError(f"check quotation marks in row {number}.") from None


def detect_separator(content: bytes) -> str:
    """Return the first separator that splits most rows; " " is any white space."""
    head = islice(filter(bytes.strip, BytesIO(content)), 50)
    lines = [re.sub('"[^"]*"', "x", x.decode(errors="ignore")) for x in head]
    cells = [line.split("\t") for line in lines]
    is_ragged = len(set(map(len, cells[1:]))) > 1
    is_mixed = is_ragged or any(map(NUMBER_RUN.match, chain(*cells)))
    if is_mixed and len({len(line.split()) for line in lines}) == 1:
        return " "
    # A comma can be a decimal mark and a space part of a name, so they come last.
    found = (x for x in "\t;, " if 2 * sum(x in line for line in lines) >= len(lines))
    return next(found, ",")


def assign_names(names: list[Any], header: bool | None) -> list[Any]:
    """Return `names` if they are distinct, or V1, V2, ... if header=False."""
    if header is False:
        return [f"V{index + 1}" for index in range(len(names))]
    for name, total in Counter(filter(None, names)).items():
        if total > 1:
            raise ValueError(f"{total} columns are named {name!r}. {RENAME_HINT}")
    return names


def split_header(
    rows: list[Row], separator: str, header: bool | None, is_raw: bool
) -> tuple[list[str], list[Row]]:
    """Return the column names and the data. If `is_raw`, numbers are never names."""
    if len(rows) < (1 if header is False or is_raw else 2):
        raise ValueError("there are no rows of data under a header. See header=.")
    width = mode(len(cells) for _, cells in rows[:-50:-1])
    filled = [sum(map(bool, cells)) for _, cells in rows[:50]]
    start = next(i for i, total in enumerate(filled) if total >= max(filled) - 1)
    # A preamble is rows of one cell, or any short rows that end in a blank row.
    if not start or rows[start][0] == rows[start - 1][0] + 1:
        start = next((i for i, n in enumerate(filled) if n > 1 and width > 2), 0)
    names, body = rows[start][1], rows[start + 1 :]
    below = rows[min(start + 1, len(rows) - 1)][1]
    above = [a for a, b in zip(names, below, strict=False) if NUMBER.fullmatch(b)]
    numbers = [name for name in above if name not in MISSING_CODES]
    is_data = header is None and numbers and all(map(NUMBER.fullmatch, numbers))
    if header is False or not body or (is_raw and is_data):
        return assign_names([""] * width, False), rows
    if len(names) == width - 1 and any(cells[-1] for _, cells in body):
        # R's write.table leaves out the name of its column of row labels.
        has_points = any("." in "".join(cells[1:]) for _, cells in body)
        if separator == "," and not (has_points or header):
            raise ValueError(
                "the rows have one cell more than the header. If that is a row label "
                "and no decimal comma, pass header=True. Skip a title with skip_rows=."
            )
        return assign_names(["", *names], header), body
    if len(names) < width - 1 or any(names[width:]):
        raise ValueError(f"{len(names)} names for {width} columns. {WIDTH_HINT}")
    is_years = len(numbers) > 1 and all(map(YEAR.fullmatch, numbers))
    has_blank_corner = not names[0] and below[0]
    if is_data and not (has_blank_corner or (is_years and numbers == sorted(numbers))):
        raise ValueError(
            f"the first row holds numbers, such as {numbers[0]}. Pass header=True if "
            "they name the columns, or header=False if they are data."
        )
    return assign_names([*names, ""][:width], header), body
