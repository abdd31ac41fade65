"""Compare computed numbers with the rounded ones that a page prints."""

from collections.abc import Sequence
from decimal import Decimal

import numpy as np

from pcalib.pagecheck.errors import CheckFailed


def check_rounding(values: np.ndarray, texts: Sequence[str]) -> None:
    """Require each of `values` to round to its text, such as "1,900" or "64%"."""
    if len(values) != len(texts) or not texts:
        raise ValueError(f"Got {len(values)} numbers and {len(texts)} quotations.")
    for number, text in zip(values, texts, strict=True):
        written = Decimal(text.replace("−", "-").replace(",", "").removesuffix("%"))
        number *= 100 if text.endswith("%") else 1
        half_a_unit = 0.5 * 10.0 ** int(written.as_tuple().exponent)
        if not abs(number - float(written)) <= half_a_unit * (1 + 1e-9):
            raise CheckFailed(f"The text says {text}, but the value is {number:.10g}.")
