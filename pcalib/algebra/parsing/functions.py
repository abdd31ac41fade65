"""The named functions that a formula can call."""

from collections.abc import Callable
from functools import partial
from typing import Any

import sympy as sp

from pcalib.algebra import vocabulary as al
from pcalib.algebra.formula import POWER, Formula
from pcalib.algebra.nodes import is_matrix, is_random

MAX_POWER_BITS = 100_000  # A larger integer power could block the interpreter.
MAX_EXPONENT = 1000


def raise_to_power(base: Formula, exponent: Formula) -> Formula:
    if is_matrix(exponent.value):
        raise ValueError("An exponent cannot be a matrix.")
    if exponent.value.is_number and exponent.value.is_finite:
        numbers = base.value.atoms(sp.Rational)
        bits = max((x.p.bit_length() + x.q.bit_length() for x in numbers), default=1)
        magnitude = abs(exponent.value)
        if magnitude > MAX_EXPONENT or magnitude * bits > MAX_POWER_BITS:
            raise ValueError("This power is too large.")
    return base**exponent


def compute_norm(x: Formula) -> Formula:
    return Formula(sp.sqrt(al.norm2(x).value), rf"\lVert {x.latex} \rVert", POWER)


def compute_absolute(x: Formula) -> Formula:
    """Bars around a matrix mean its determinant."""
    return al.det(x) if is_matrix(x.value) else abs(x)


def stack_entries(rows: list[list[Formula]]) -> Formula:
    if len(set(map(len, rows))) != 1:
        raise ValueError("The rows have different lengths.")
    if any(is_matrix(entry.value) for row in rows for entry in row):
        raise ValueError("Each entry must be a scalar.")
    body = r" \\ ".join(" & ".join(entry.latex for entry in row) for row in rows)
    value = sp.ImmutableMatrix([[entry.value for entry in row] for row in rows])
    return Formula(value, rf"\begin{{pmatrix}} {body} \end{{pmatrix}}")


def _apply_scalar(name: str, x: Formula) -> Formula:
    if is_matrix(x.value):
        raise ValueError(f"The argument of {name} must be a scalar.")
    latex = al.group(x).latex
    return Formula(getattr(sp, name)(x.value), rf"\{name}{latex}")


def _compute_root(x: Formula) -> Formula:
    return x**al.half if is_matrix(x.value) else al.sqrt(x)


def call_function(name: str, arguments: list[Formula], bracket: str = "(") -> Formula:
    """Apply a function. ``Cov[X, Y]`` of data, in square brackets, is the sample's."""
    if name == "sample_cov":
        name, bracket = "Cov", "["
    is_data = all(is_matrix(x.value) and not is_random(x.value) for x in arguments)
    covariance = al.sample_cov if is_data and bracket == "[" else al.cov
    expected_count = 2 if name in ("Cov", "Corr") else 1
    if len(arguments) != expected_count:
        raise ValueError(
            f"{name} takes {expected_count}, not {len(arguments)}, arguments."
        )
    x, y = arguments[0], arguments[-1]
    if name == "Corr":
        deviations = al.sqrt(covariance(x, x)) * al.sqrt(covariance(y, y))
        value = (covariance(x, y) / deviations).value
        return Formula(value, rf"\operatorname{{Corr}}({x.latex}, {y.latex})")
    if name == "Var" and covariance is al.cov:
        return al.var(x)
    if name in ("Var", "Cov"):
        return covariance(x, y)
    functions: dict[str, Callable[[Any], Formula]] = {
        "E": al.E,
        "tr": al.tr,
        "diag": al.diag,
        "det": al.det,
        "inv": lambda matrix: matrix**-1,
        "norm": compute_norm,
        "norm2": al.norm2,
        "abs": compute_absolute,
        "sqrt": _compute_root,
    }
    return functions.get(name, partial(_apply_scalar, name))(x)
