"""Find the built site's answer fields, and write a key as a student would type it."""

import json
from pathlib import Path

import numpy as np
from bs4 import BeautifulSoup, SoupStrainer
from sympy.printing.str import StrPrinter

from pcalib import practice
from pcalib.practice.keys import decode_value

SITE = Path(__file__).parents[2] / "_build" / "html"
LOOKUP_FUNCTION = """\
def {name}(*arguments):
    for stored, result in {table}:
        if all(np.array_equal(a, b, equal_nan=True) for a, b in zip(arguments, stored)):
            return result
"""


class AnswerPrinter(StrPrinter):
    """Prints a formula in the plain syntax, with the question's names for symbols."""

    def __init__(self, symbols):
        super().__init__()
        self.names = {decode_value(data): name for name, data in symbols.items()}

    def _print(self, expr, **options):
        is_named = hasattr(expr, "free_symbols") and expr in self.names
        return self.names[expr] if is_named else super()._print(expr, **options)

    def _print_Trace(self, expr):
        return f"tr({self._print(expr.arg)})"

    def _print_Abs(self, expr):
        return f"abs({self._print(expr.args[0])})"

    def _print_Identity(self, expr):
        return f"I_{{{expr.rows}}}"

    def _print_OneMatrix(self, expr):
        factors = [f"ones_{{{expr.rows}}}", f"(ones_{{{expr.cols}}})'"]
        kept = [x for x, size in zip(factors, expr.shape, strict=True) if size != 1]
        return f"({' '.join(kept)})"

    def _print_MatMul(self, expr):
        return " ".join(f"({self._print(factor)})" for factor in expr.args)

    def _print_Power(self, expr):
        return f"({self._print(expr.base)})^({self._print(expr.exp)})"

    def _print_MatrixBase(self, expr):
        return self._print(expr.tolist())


def list_fields():
    """Return the data attributes of every answer form, without their prefix."""
    return [
        {name.removeprefix("data-"): value for name, value in form.attrs.items()}
        for path in sorted(SITE.glob("chapters/*.html"))
        for form in BeautifulSoup(
            path.read_bytes(), "html.parser", parse_only=SoupStrainer("form")
        ).select("form.answer-form")
    ]


def format_key(field, *, offset=0):
    """Return the text of a right answer, or of a wrong one if `offset` is not 0."""
    key = practice.Workbook(field["page"]).key(field["label"])[field["name"]]
    if field["kind"] == "function":
        table = [
            (list(map(_to_lists, arguments)), _to_lists(case.value, offset))
            for arguments, case in key.trials
        ]
        source = LOOKUP_FUNCTION.format(name=field["name"], table=table)
        return f"nan = np.nan\n{source}"
    if field["kind"] == "formula":
        path = SITE / f"_static/marker/questions/{field['label']}.symbols.json"
        printer = AnswerPrinter(json.loads(path.read_bytes()))
        return printer.doprint(key.value * (1 + offset))
    if field["kind"] == "text":
        return ", ".join(np.ravel(key.value)) + "x" * offset
    return repr(_to_lists(key.value, offset))


def _to_lists(value, offset=0):
    if isinstance(value, tuple):
        return tuple(_to_lists(part, offset) for part in value)
    shifted = value + offset * (1 + np.abs(value)) if offset else value
    return np.asarray(shifted).tolist()
