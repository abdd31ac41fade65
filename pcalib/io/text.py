"""Parse delimited text into columns of numbers or of text, with pandas' C parser."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from io import BytesIO
from itertools import repeat
from typing import Any

import numpy as np
import pandas as pd

from pcalib.io import files, layout
from pcalib.io.labels import is_label_name
from pcalib.io.layout import NUMBER

SAMPLE_BYTES, MIN_SAMPLE_ROWS = 100_000, 20  # The sample decides the layout and types.
CHUNK_CELLS, MIN_CHUNK_ROWS = 1_000_000, 500  # Chunks bound the parser's own memory.
# A number, possibly with a currency sign, thousands separators, a short unit or a flag.
NUMBER_LIKE = re.compile(
    NUMBER.pattern + r"|[-+−(<>$€£¥\s]*(\d{1,3}([.,'’\s]\d{3})+|\d+)([.,]\d+)?"
    r"([-)%$€£¥*\s]*|\s[^\W\d]{1,3})"
)
THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")


@dataclass
class TextParser:
    separator: str
    decimal: str | None
    missing: Any
    labels: str | bool | None
    text_columns: set[str]

    def parse_table(self, content: bytes, header: Any, is_raw: bool) -> pd.DataFrame:
        """Return the table in `content`, indexed by its rows' numbers in the file."""
        if self.decimal not in (None, ".", ",") or len(self.separator.encode()) != 1:
            raise ValueError('decimal must be "." or ",", and separator one character.')
        separator = re.escape(self.separator.encode())
        if b"\\" in content:  # R's write.table escapes a quotation mark as \", not "".
            content = re.sub(rb'\\"(?![,;\t\n]|"[^%b\n])' % separator, b'""', content)
        stream, rows = BytesIO(content), []
        for row in layout.iterate_rows(stream, self.separator, repeat(True)):
            rows += [row] if any(row[1]) else []
            if stream.tell() > SAMPLE_BYTES and len(rows) >= MIN_SAMPLE_ROWS:
                break
        names, rows = layout.split_header(rows, self.separator, header, is_raw)
        _find_blank_rows(rows, len(names))
        if b"\n" + self.separator.encode() * len(names) in content:  # Long blank rows.
            content = re.sub(rb"(?m)^%b+$" % separator, b"", content)
        sample = list(zip(*(cells for _, cells in rows), strict=True))
        numeric = [j for j, x in enumerate(sample) if self._is_numeric(names[j], x)]
        cells = ((names[j], x) for j in numeric for x in sample[j])
        self.decimal = self.decimal or self._detect_decimal(cells)
        table, text = self._parse_chunks(content, rows[0][0], names, numeric)
        for j in text:
            column = pd.Series(list(map(str.strip, text[j])), table.index, str)
            is_undecided = names[j] and self.missing.issuperset(sample[j])
            if is_undecided and self._is_numeric(names[j], column, default=True):
                column = self._parse_numbers(column, names[j])
            if names[j] or any(column):
                table.insert(table.columns.searchsorted(j), j, column)
        for j in table.columns[1:]:
            if not names[j]:
                raise ValueError(f"column {j + 1} has no name. {layout.RENAME_HINT}")
        return table.set_axis([names[j] for j in table], axis=1)

    def _parse_chunks(
        self, content: bytes, first_row: int, names: Any, numeric: Any
    ) -> tuple[Any, Any]:
        """Return the columns at the `numeric` indices, and the other columns."""
        width, line_count = len(names), content.count(b"\n") + 1
        files.validate_size(line_count * width // 2)  # Short rows count as padded.
        values = np.empty((line_count, len(numeric)), order="F")
        text: Any = sorted(set(range(width)) - set(numeric))
        last = max((j for j in range(width) if names[j]), default=0)
        stream, text_chunks, stop = BytesIO(content), [], 0
        list(layout.iterate_rows(stream, self.separator, repeat(False, first_row - 1)))
        for chunk in pd.read_csv(
            BytesIO(content),
            sep=r"\s+" if self.separator == " " else self.separator,
            names=range(width),
            skiprows=first_row - 1,
            dtype=dict.fromkeys(text, object) or None,
            decimal=self.decimal or "\a",  # If unknown, _parse_numbers finds it.
            na_values=dict.fromkeys(numeric, self.missing),
            keep_default_na=False,
            skipinitialspace=True,
            skip_blank_lines=False,
            low_memory=False,
            chunksize=max(CHUNK_CELLS // width, MIN_CHUNK_ROWS),
        ):
            chunk.index = pd.RangeIndex(first_row, first_row + len(chunk))
            # pandas pads short rows, and truncates a long one at the start of a chunk.
            mask = [True, *(chunk[last].isna() | chunk[last].eq("")).tolist()[1:]]
            rows = layout.iterate_rows(stream, self.separator, mask, first_row)
            first_row += len(chunk)
            if blank_rows := _find_blank_rows(rows, width):
                chunk = chunk.drop(blank_rows)
            for j in chunk.select_dtypes(exclude="number").columns.difference(text):
                chunk[j] = self._parse_numbers(chunk[j], names[j])
            start, stop = stop, stop + len(chunk)
            values[start:stop] = chunk[numeric].to_numpy(float)
            text_chunks.append(chunk[text])
        cells = pd.concat(text_chunks)
        return pd.DataFrame(values[:stop], cells.index, numeric, copy=False), cells

    def _is_numeric(self, name: str, cells: Any, default: bool = False) -> bool:
        """Say whether half of the cells look numeric; `default` if all are missing."""
        if name in self.text_columns or is_label_name(name, self.labels):
            return False
        present = [x for x in np.asarray(cells, object) if x not in self.missing]
        joined = "\n".join(present)
        if "." not in joined and re.search(r"(?m)^0\d+$", joined):  # Codes, such as 01.
            return False
        found = list(map(NUMBER_LIKE.fullmatch, present[:200]))
        return 2 * found.count(None) <= len(found) if found else default

    def _detect_decimal(self, cells: Iterable[tuple[str, str]]) -> str | None:
        """Return the decimal mark, from the first number that shows which it is."""
        ambiguous = None
        for name, cell in cells:
            if (mark := "," if "," in cell else ".") in cell and NUMBER.fullmatch(cell):
                # Spreadsheets that write 1234 as 1.234 save with semicolons or tabs.
                is_certain = mark == "." and self.separator not in ";\t"
                if is_certain or not THOUSANDS.fullmatch(cell):
                    return mark
                ambiguous = ambiguous or f"{cell!r} in column {name!r}"
        if ambiguous:
            raise ValueError(
                f"{ambiguous} may have a decimal mark or a thousands separator. "
                "Remove thousands separators, or give the mark with decimal=."
            )
        return None if self.separator in ";\t" else "."

    def _parse_numbers(self, column: pd.Series, name: str) -> pd.Series:
        """Convert the cells that pandas did not, or name one that is not a number."""
        cells = column.fillna("").astype(str).str.strip()
        self.decimal = self.decimal or self._detect_decimal(zip(repeat(name), cells))
        # "?" makes float() fail, as it must for 1_000 or for the wrong decimal mark.
        table = str.maketrans("−_.,", "-??." if self.decimal == "," else "-?.?")
        values = []
        for number, x in cells.items():
            try:
                values.append(float("nan" if x in self.missing else x.translate(table)))
            except ValueError:
                raise ValueError(
                    f"{x!r} in row {number}, column {name!r}, is not a plain number. "
                    f"Pass text_columns=[{name!r}] for text, or missing=[{x!r}] for a "
                    "missing value. Otherwise see decimal= and skip_rows=."
                ) from None
        return pd.Series(values, column.index, float)


def _find_blank_rows(rows: Iterable[layout.Row], width: int) -> list[int]:
    """Return the blank rows' numbers, and refuse other rows without `width` cells."""
    blank_rows = []
    for number, cells in rows:
        if not any(cells):
            blank_rows.append(number)
        elif len(cells) != width:
            problem = f"row {number} has {len(cells)} cells, not {width}."
            raise ValueError(f"{problem} {layout.WIDTH_HINT}")
    return blank_rows
