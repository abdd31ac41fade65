"""Read an R table with pyreadr, and with rdata the parts that pyreadr loses."""

import warnings
from compression import bz2, gzip, lzma, zstd
from contextlib import suppress
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyreadr
from rdata import conversion, parser

from pcalib.io import files, layout

CODECS: Any = {b"\x1f\x8b": gzip, b"BZ": bz2, b"\xfd7": lzma, b"(\xb5": zstd}
CLASSES: Any = {
    "factor": conversion.factor_constructor,
    "Date": lambda days, _: pd.to_datetime(days, unit="D"),
    "POSIXct": lambda seconds, _: pd.to_datetime(seconds, unit="s"),
    # bit64 stores each integer's bits in a double. NA is the smallest integer.
    "integer64": lambda x, _: np.ma.masked_equal(np.asarray(x).view("i8"), -(2**63)),
}
convert = partial(conversion.convert, constructor_dict=CLASSES, default_encoding="utf8")


def read_r_table(file: Path, name: Any, header: Any) -> tuple[pd.DataFrame, bool]:
    """Return the matrix or data frame in an R file, and whether it is a matrix."""
    files.validate_size(file.stat().st_size)
    content = file.read_bytes()
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        try:
            if codec := CODECS.get(content[:2]):
                content = codec.open(BytesIO(content)).read(files.MAX_BYTES + 1)
            files.validate_size(len(content))
            node = parser.parse_data(content).object
        except Exception as error:  # rdata has no exception class of its own.
            raise ValueError(f"cannot read an intact R file: {error}") from None
        if content.startswith(b"RD"):
            objects = _parse_pairlist(node)
            visible = [x for x in objects if x == name or not x.startswith(".")]
            node = objects[name := files.select_name(visible, name, "objects")]
        elif name is not None:
            raise ValueError("an .rds file holds one unnamed object. Leave out name=.")
        is_matrix = "data.frame" not in _get_attribute(node, "class")
        if is_matrix and len(_get_attribute(node, "dim")) != 2:
            raise ValueError("found an R list, vector or array. Save the table alone.")
        parts = [node] if is_matrix else node.value
        names = list(map(str, _get_attribute(node, "names"))) or [""]
        table = None
        # pyreadr misreads integer64 columns and repeated names.
        classes = [x for part in parts for x in _get_attribute(part, "class")]
        if "integer64" not in classes and len(set(names)) == len(names):
            with suppress(pyreadr.PyreadrError, pyreadr.LibrdataError, ValueError):
                table = pyreadr.read_r(BytesIO(content), name and [name]).get(name)
        if table is None:  # It also fails on matrix columns and on ASCII files.
            table = pd.concat(map(_convert_column, names, parts, strict=True), axis=1)
            rows: Any = _get_attribute(node, "dimnames" if is_matrix else "row.names")
            if (rows := np.ravel(rows[:1] if is_matrix else rows)).dtype.kind == "U":
                table.index = list(map(str, rows))
    table = table.infer_objects().rename_axis(index=None)  # NA makes integers objects.
    table.columns = layout.assign_names(list(table.columns), header)
    if table.index.dtype == int:
        table.index += 1  # Error messages count the rows from 1, as R does.
    numeric = table.select_dtypes("number").columns
    return table.astype(dict.fromkeys(numeric, float)).copy(), is_matrix


def _parse_pairlist(node: Any) -> dict[str, Any]:
    items = {}
    while node is not None and node.value:
        items[str(convert(node.tag))], node = node.value
    return items


def _get_attribute(node: Any, name: str) -> list[Any]:
    attribute = _parse_pairlist(node.attributes).get(name)
    value = [] if attribute is None else convert(attribute)
    return list(value.values() if isinstance(value, dict) else value)


def _convert_column(name: str, node: Any) -> pd.DataFrame:
    """Return a vector, or the columns of a matrix under the names of R's write.csv."""
    if node.info.type.name == "VEC":
        raise ValueError(f"column {name!r} is an R list. Drop it in R.")
    values = convert(node)
    block = pd.DataFrame(values.to_numpy() if hasattr(values, "coords") else values)
    suffixes = (_get_attribute(node, "dimnames") or [None])[-1]
    suffixes = range(1, block.shape[1] + 1) if suffixes is None else suffixes
    names = [f"{name}.{suffix}".removeprefix(".") for suffix in suffixes]
    return block.set_axis([name] if len(names) == 1 and name else names, axis=1)
