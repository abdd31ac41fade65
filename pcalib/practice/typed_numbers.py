"""Read a number or an array from typed text, without SymPy and without `eval`."""

import ast
import operator
import re
from collections.abc import Callable
from typing import Any

import numpy as np

OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
FUNCTIONS: dict[str, Callable[..., Any]] = {
    "sqrt": np.sqrt,
    "log": np.log,
    "ln": np.log,
    "exp": np.exp,
    "abs": np.abs,
    "diag": lambda *entries: np.diag(np.ravel(entries)),
    "array": np.asarray,
    "c": lambda *entries: np.array(entries),  # R's vectors.
}
CONSTANTS = {"pi": np.pi, "π": np.pi, "nan": np.nan, "inf": np.inf}
EXAMPLES = "Write numbers as in 35, 7/3, sqrt(2) or [[1, 2], [3, 4]]."

_SYNONYMS = str.maketrans({"−": "-", "–": "-", "×": "*", "·": "*", "^": "**"})
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
# As in MATLAB, a sign with a space before it and none after starts a new entry.
_ENTRY_GAP = re.compile(r"(?<=[\d.)\]])\s+(?=[-+]?[\d.\[])")


def parse_numbers(text: str, *, is_array: bool) -> Any:
    """Evaluate arithmetic on numbers and lists, or raise `ValueError`.

    With `is_array`, spaces separate entries too, and semicolons or lines separate rows.
    Otherwise a comma can separate thousands.

    >>> parse_numbers("[1 -2; 3 7/2]", is_array=True).tolist()
    [[1.0, -2.0], [3.0, 3.5]]
    """
    source = text.strip().translate(_SYNONYMS)
    source = re.sub(r"([\d.]+)\s*%", r"(\1/100)", source)
    if is_array:
        source = _ENTRY_GAP.sub(", ", _bracket_rows(source))
    elif _THOUSANDS.fullmatch(source):
        source = source.replace(",", "")
    try:
        with np.errstate(all="raise", under="ignore"):
            return _evaluate(ast.parse(source, mode="eval").body)
    except SyntaxError, TypeError, RecursionError, MemoryError:
        raise ValueError(f"This is not a number or an array. {EXAMPLES}") from None
    except ArithmeticError:
        message = "This has no finite real value. Check its divisors and its roots."
        raise ValueError(message) from None


def _bracket_rows(source: str) -> str:
    """Rewrite ``[1 2; 3 4]``, or one row on each line, as nested lists."""
    match = re.fullmatch(r"\[([^][]*)\](.*)|([^][]*)", source)
    rows = (
        re.split(r"\s*[;\n]\s*", (match[1] or match[3] or "").strip()) if match else []
    )
    if match is None or len(rows) < 2:
        return source
    return f"[{', '.join(f'[{row}]' for row in rows if row)}]{match[2] or ''}"


def _evaluate(node: ast.expr) -> Any:
    match node:
        case ast.Constant(value=int() | float() as value):
            return np.float64(value)
        case ast.Name(id=name) if name in CONSTANTS:
            return np.float64(CONSTANTS[name])
        case ast.List(elts=items) | ast.Tuple(elts=items) if items:
            entries = list(map(_evaluate, items))
            if len(set(map(np.shape, entries))) > 1:
                raise ValueError("The rows have different lengths.")
            return np.array(entries)
        case ast.UnaryOp(op=op, operand=operand) if type(op) in OPERATORS:
            return OPERATORS[type(op)](_evaluate(operand))
        case ast.BinOp(op=op, left=left, right=right) if type(op) in OPERATORS:
            a, b = _evaluate(left), _evaluate(right)
            is_sum = isinstance(op, ast.Add | ast.Sub) and np.shape(a) == np.shape(b)
            if np.ndim(a) and np.ndim(b) and not is_sum:
                raise ValueError("Multiply the arrays out, and give the entries.")
            return OPERATORS[type(op)](a, b)
        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]) if (
            name in FUNCTIONS and (len(arguments) == 1 or name in ("c", "diag"))
        ):
            return FUNCTIONS[name](*map(_evaluate, arguments))
        case ast.Attribute(value=matrix, attr="T"):
            return _evaluate(matrix).T
    raise TypeError(node)
