"""Encode answer keys as JSON, and load those that ``booktools.refresh`` generated.

`KEY_DIRECTORY` has one file for each page, ``{label: {name: record}}``. A record holds
data only: a function is stored as test arguments with the values that it returned.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np

from pcalib.practice.marking import FunctionKey, ValueKey
from pcalib.practice.matching import (
    EquivalenceOptions,
    has_symbols,
    is_compound,
    is_symbolic,
    is_text,
    to_array,
)

KEY_DIRECTORY = Path(__file__).parent / "answer_keys"
SIGNIFICANT_DIGITS = 10
ZERO_THRESHOLD = 1e-12  # Times the largest entry, or 1. Below it lies rounding error.

type Record = dict[str, Any]


def encode_value(value: Any) -> Any:
    """Convert a number, array, text, formula or tuple of them to JSON data."""
    if is_compound(value):
        return {"tuple": [encode_value(part) for part in value]}
    if has_symbols(value):
        from pcalib.practice.formulas import serialize_formula

        return {"formula": serialize_formula(value)}
    if not is_symbolic(value):
        array = np.asarray(value)
        if array.dtype.kind in "iub" or is_text(value):
            return array.tolist()
    floats = to_array(value)
    if not is_symbolic(value):
        floats = floats.reshape(np.shape(value))
    scale = np.max(np.abs(floats), where=np.isfinite(floats), initial=1)
    floats = np.where(np.abs(floats) < ZERO_THRESHOLD * scale, 0, floats)
    rounded = [float(f"{x:.{SIGNIFICANT_DIGITS}g}") for x in floats.flat]
    return np.reshape(rounded, floats.shape).tolist()


def decode_value(data: Any) -> Any:
    """Invert `encode_value`. A list becomes an array."""
    match data:
        case {"tuple": parts}:
            return tuple(map(decode_value, parts))
        case {"formula": text}:
            from pcalib.practice.formulas import deserialize_formula

            return deserialize_formula(text)
    return np.array(data) if isinstance(data, list) else data


def decode_key(record: Record) -> ValueKey | FunctionKey:
    """Build the key that `record` describes."""
    settings = dict(record.get("options", {}))
    if "given" in settings:
        from pcalib.practice.formulas import deserialize_hypotheses

        settings["given"] = deserialize_hypotheses(settings["given"])

    def decode_case(case: Record) -> ValueKey:
        slips = {name: decode_value(data) for name, data in case["slips"].items()}
        options = EquivalenceOptions(**settings)
        return ValueKey(decode_value(case["value"]), options, slips)

    if "trials" not in record:
        return decode_case(record)
    trials = [
        (tuple(map(decode_value, trial["arguments"])), decode_case(trial))
        for trial in record["trials"]
    ]
    return FunctionKey(record["parameters"], trials)


def read_records(page: str) -> dict[str, dict[str, Record]]:
    """Return the records of a page such as "01-variance", or {} if it has none."""
    path = KEY_DIRECTORY / f"{page}.json"
    return json.loads(path.read_bytes()) if path.exists() else {}
