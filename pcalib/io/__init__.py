"""Read a data table, with its row labels, from an R, text or Excel file."""

from os import PathLike
from pathlib import Path

import pandas as pd
from pandas.api.types import is_integer

from pcalib.io import files, layout
from pcalib.io.labels import set_row_labels, validate_rows
from pcalib.io.text import TextParser


def read_table(
    path: str | PathLike[str],
    *,
    name: str | None = None,
    labels: str | bool | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    missing: str | float | list[str | float] | None = None,
    text_columns: str | list[str] | None = None,
    skip_rows: int = 0,
    check_rows: bool = True,
) -> pd.DataFrame:
    """Read a table from an R, text or Excel file of at most 250 MB.

    Row labels become the index, and numbers float64, with NaN where one is missing.
    If the file is ambiguous, a ValueError names the argument that resolves it.

    Parameters
    ----------
    path : str or path
        An .rds, .RData, .csv, .tsv, .txt, .dat, .data, .xlsx or .xls file.
    name : str, optional
        The object of an .RData file, or the sheet of a workbook, if it has several.
    labels : str or False, optional
        The column that holds the row labels, or False if no named column does.
    header : bool, optional
        Whether the table has column names. If False, they are V1, V2 and so on.
    decimal, separator, encoding : str, optional
        The decimal mark, the character between cells, and the encoding of text.
    missing, text_columns : list, optional
        Further codes for a missing number, such as -999; columns to keep as text.
    skip_rows : int, optional
        The number of lines to ignore at the top of a text file or a sheet.
    check_rows : bool, optional
        If False, accept rows that look like a total, a note or a second header.
    """
    file = Path(path).expanduser().absolute()
    suffix, is_matrix = file.suffix.lower(), False
    codes = layout.MISSING_CODES | set(pd.Series([missing]).explode().dropna().map(str))
    text_names = set(pd.Series([text_columns]).explode().dropna())
    is_r_file = suffix in (".rds", ".rdata", ".rda")
    try:
        if not is_integer(skip_rows) or skip_rows < 0 or (skip_rows and is_r_file):
            raise ValueError("skip_rows must be a count of lines, and 0 for R files.")
        if is_r_file:
            from pcalib.io.r_files import read_r_table  # Its imports are slow.

            table, is_matrix = read_r_table(file, name, header)
        else:
            content, separator = files.read_text(file, name, encoding, separator)
            *skipped, content = content.split(b"\n", skip_rows)
            content = b"\n" * len(skipped) + content  # Rows keep their numbers.
            separator = separator or layout.detect_separator(content)
            parser = TextParser(separator, decimal, codes, labels, text_names)
            table = parser.parse_table(content, header, suffix in (".dat", ".data"))
        if values := pd.to_numeric(pd.Series([*codes]), "coerce").dropna().tolist():
            table = table.replace(values, float("nan"))  # -999 also matches -999.0.
        if check_rows and not table.empty:
            validate_rows(table, labels, header)
        table = table.reset_index(drop=True) if table.index.dtype == int else table
        if not is_matrix or labels or text_names:
            table = set_row_labels(table, labels, text_names)
        if table.select_dtypes("number").empty:
            raise ValueError(f"no numbers under {[*table][:3]}. {layout.WIDTH_HINT}")
    except ValueError as error:
        raise ValueError(f"{file.name}: {error}") from None
    return table
