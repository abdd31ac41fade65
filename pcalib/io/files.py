"""Load a file within the size limit. Text and sheets both become UTF-8 text."""

import csv
from codecs import BOM_UTF8
from io import BytesIO, StringIO
from math import inf, prod
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from charset_normalizer import from_bytes
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

MAX_BYTES = 250_000_000
ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # Those that Excel writes.
TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".data")


def validate_size(byte_count: int) -> None:
    if byte_count > MAX_BYTES:
        raise ValueError(f"it holds more than {MAX_BYTES / 1e6:g} MB. Use pandas.")


def select_name(names: list[str], name: str | None, kind: str) -> str:
    if name in names or (name is None and len(names) == 1):
        return name or names[0]
    raise ValueError(f"found the {kind} {names}. Choose one with name=.")


def read_text(
    file: Path, name: str | None, encoding: str | None, separator: str | None
) -> tuple[bytes, str | None]:
    """Return a text file or a sheet as UTF-8, and its separator if that is known."""
    validate_size(file.stat().st_size)
    content = file.read_bytes()
    if file.suffix.lower() in (".xlsx", ".xls"):
        return _convert_sheet(content, name), ","
    if file.suffix.lower() not in TEXT_SUFFIXES and not separator:
        raise ValueError("unknown suffix. To read the file as text, pass separator=.")
    try:
        if not (encoding or content.isascii()):  # Valid UTF-8 takes precedence.
            matches = from_bytes(content, cp_isolation=ENCODINGS, threshold=inf)
            encoding = max((x.encoding for x in matches), key="utf_8".__eq__)
        if encoding and encoding != "utf_8":
            content = content.decode(encoding).encode()
    except ValueError, LookupError:
        raise ValueError("cannot decode the text. Pass its encoding=.") from None
    if b"\r" in content:
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return content.removeprefix(BOM_UTF8), separator


def _convert_sheet(content: bytes, name: str | None) -> bytes:
    """Return the sheet `name`, or the one visible sheet that has cells, as CSV."""
    try:
        if content.startswith(b"PK"):
            validate_size(sum(x.file_size for x in ZipFile(BytesIO(content)).filelist))
        book = CalamineWorkbook.from_filelike(BytesIO(content))
        sheets = {
            x.name: book.get_sheet_by_name(x.name, load_merged_cells=False)
            for x in book.sheets_metadata
            if x.name == name or x.visible == SheetVisibleEnum.Visible
        }
    except (BadZipFile, CalamineError) as error:
        raise ValueError(f"cannot read it as an Excel workbook ({error}).") from None
    sheet = sheets[select_name([x for x in sheets if sheets[x].height], name, "sheets")]
    validate_size(8 * prod(sheet.end or ()))  # Blank margins count, at 8 bytes a cell.
    # Excel stores every number as a float, and the header 2019 must not be 2019.0.
    csv.writer(output := StringIO(), lineterminator="\n").writerows(
        [str(x).removesuffix(".0") if isinstance(x, float) else x for x in row]
        for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)
    )
    return output.getvalue().encode()
