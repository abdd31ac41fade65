"""A SymPy expression that remembers how it was written.

SymPy sorts terms and cancels them as it goes, which hides the steps of a derivation.
Each operation on a `Formula` builds the expression and its LaTeX together, so the
reader sees what was typed and the checker sees the same thing.
"""

import operator
import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import sympy as sp

from pcalib.algebra.nodes import (
    Entry,
    Power,
    build_basis_vector,
    build_first_columns,
    find_divisors,
    is_matrix,
    shape,
)

# How tightly a formula holds together; a looser one needs brackets inside a tighter.
SUM, NEGATIVE, SIGMA, PRODUCT, POWER, ATOM = range(6)
OPERATIONS = {sp.Add: operator.add, sp.Mul: operator.mul, sp.Pow: operator.pow}


class FormulaConversionError(sp.SympifyError):
    """A `Formula` was passed to one of SymPy's functions."""

    def __str__(self) -> str:
        return (
            f"SymPy's functions do not take the formula {self.expr}. Write al.sqrt(x), "
            "al.tr(A), al.det(A), al.total(x, k, n), al.derivative(f, x), A.T or "
            "A ** -1, or pass the SymPy object x.value, as in sp.sin(x.value)."
        )


def bracket(latex: str, pair: str = "()") -> str:
    if re.search(r"\\(frac|sum|prod|begin)", latex):
        return rf"\left{pair[0]}{latex}\right{pair[1]}"
    return pair[0] + latex + pair[1]


@lru_cache(4096, typed=True)
def _combine(operation: Any, a: Any, b: Any) -> Any:
    """Apply `sp.Add`, `sp.Mul` or `sp.Pow`, unevaluated if a divisor would cancel.

    A verdict must see that b/b divides by b.
    """
    value = OPERATIONS[operation](a, b)
    if find_divisors(a) | find_divisors(b) <= find_divisors(value) or value.has(
        sp.nan, sp.zoo
    ):
        return value
    if is_matrix(value):
        return (sp.MatAdd if operation is sp.Add else sp.MatMul)(a, b)
    return operation(a, b, evaluate=False)


@dataclass(frozen=True, eq=False, repr=False)
class Formula:
    """A scalar or matrix: `value` is the SymPy object, `latex` its written form."""

    value: Any
    latex: str
    level: int = ATOM
    _op_priority = 100.0  # SymPy then hands `x + formula` to us.

    def __post_init__(self) -> None:
        if is_matrix(self.value) and self.value.shape == (1, 1):
            explicit = isinstance(self.value, sp.MatrixBase)
            scalar = self.value[0, 0] if explicit else sp.Trace(self.value)
            object.__setattr__(self, "value", scalar)

    @classmethod
    def of(cls, thing: Any) -> Formula:
        """Wrap a number or a SymPy object. A float is read as the fraction it shows."""
        if isinstance(thing, Formula):
            return thing
        try:
            value = sp.sympify(thing, strict=True)
        except sp.SympifyError:
            value = None
        if not isinstance(value, sp.Expr):
            raise ValueError(
                "Expected a number, a SymPy expression or a formula, "
                f"not {type(thing).__name__}."
            )
        exact = {x: sp.nsimplify(x, rational=True) for x in value.atoms(sp.Float)}
        latex = sp.latex(value, mat_delim="(").replace("^{T}", r"^\top ")
        level = ATOM if value.is_Atom or value.is_symbol else POWER
        if isinstance(value, sp.MatrixBase):
            level = ATOM
        elif isinstance(value, sp.Add):
            level = SUM
        elif latex.startswith("-"):
            level = NEGATIVE
        elif isinstance(value, sp.Mul | sp.Sum) or latex.startswith(r"\frac"):
            level = SIGMA if value.has(sp.Sum) else PRODUCT
        return cls(value.xreplace(exact), latex, level)

    def inside(self, level: int) -> str:
        """The LaTeX, in brackets if it holds together less tightly than `level`."""
        return self.latex if self.level >= level else bracket(self.latex)

    def _raised(self, value: Any, exponent: str) -> Formula:
        base = self.inside(ATOM)
        if "^" in base and base[-1] not in ")]":
            base = f"{{{base}}}"
        return Formula(value, f"{base}^{{{exponent}}}", POWER)

    def _plus(self, other: Any, sign: str) -> Formula:
        other = Formula.of(other)
        if shape(self.value) != shape(other.value):
            raise ValueError(
                f"Cannot add shapes {shape(self.value)} and {shape(other.value)}."
            )
        value = _combine(
            sp.Add, self.value, other.value if sign == "+" else -other.value
        )
        return Formula(value, f"{self.latex} {sign} {other.inside(SIGMA)}", SUM)

    def _times(self, other: Any, keep_brackets: bool) -> Formula:
        other = Formula.of(other)
        a, b = self.value, other.value
        if is_matrix(a) and is_matrix(b) and a.shape[1] != b.shape[0]:
            raise ValueError(f"Cannot multiply shapes {a.shape} and {b.shape}.")
        left = self.latex if self.level == NEGATIVE else self.inside(PRODUCT)
        right = other.inside(POWER if keep_brackets else SIGMA)
        joint = r" \cdot " if right[0].isdigit() else " "
        level = SIGMA if other.level == SIGMA and not keep_brackets else PRODUCT
        level = NEGATIVE if self.level == NEGATIVE else level
        return Formula(_combine(sp.Mul, a, b), left + joint + right, level)

    def __add__(self, other: Any) -> Formula:
        return self._plus(other, "+")

    def __radd__(self, other: Any) -> Formula:
        starts_a_sum = isinstance(other, int) and other == 0
        return self if starts_a_sum else Formula.of(other) + self

    def __sub__(self, other: Any) -> Formula:
        return self._plus(other, "-")

    def __rsub__(self, other: Any) -> Formula:
        return Formula.of(other) - self

    def __neg__(self) -> Formula:
        return Formula(-self.value, "-" + self.inside(SIGMA), NEGATIVE)

    def __mul__(self, other: Any) -> Formula:
        return self._times(other, keep_brackets=False)

    def __rmul__(self, other: Any) -> Formula:
        return Formula.of(other) * self

    def __matmul__(self, other: Any) -> Formula:
        return self._times(other, keep_brackets=True)

    def __rmatmul__(self, other: Any) -> Formula:
        return Formula.of(other) @ self

    def __truediv__(self, other: Any) -> Formula:
        other = Formula.of(other)
        if is_matrix(other.value):
            raise ValueError("Cannot divide by a matrix: multiply by A ** -1.")
        if is_matrix(self.value) or self.level == SIGMA:
            return 1 / other * self
        latex = rf"\frac{{{self.latex}}}{{{other.latex}}}"
        return Formula(
            _combine(
                sp.Mul, self.value, _combine(sp.Pow, other.value, sp.S.NegativeOne)
            ),
            latex,
            POWER,
        )

    def __rtruediv__(self, other: Any) -> Formula:
        return Formula.of(other) / self

    def __pow__(self, exponent: Any) -> Formula:
        power = Formula.of(exponent).value
        if not is_matrix(self.value):
            value = _combine(sp.Pow, self.value, power)
        elif isinstance(self.value, sp.MatrixBase):
            value = self.value**power
        elif self.value.rows != self.value.cols:
            raise ValueError(f"A matrix of shape {self.value.shape} has no powers.")
        elif power.is_Integer:
            value = (self.value if power >= 0 else Power(self.value, -1)) ** abs(power)
        else:
            value = Power(self.value, power)
        return self._raised(value, sp.latex(power, fold_short_frac=True))

    def __rpow__(self, base: Any) -> Formula:
        return Formula.of(base) ** self

    def __abs__(self) -> Formula:
        return Formula(abs(self.value), bracket(self.latex, "||"))

    @property
    def T(self) -> Formula:
        """The transpose."""
        value = self.value.T if is_matrix(self.value) else self.value
        return self._raised(value, r"\top")

    def __getitem__(self, key: Any) -> Formula:
        """``A[i, j]``, or ``a[i]`` for a column vector, counting from 1.

        ``A[:, k]`` is column k, ``A[i, :]`` row i and ``A[:, :q]`` the first q columns.
        """
        key = key if type(key) is tuple else (key,)
        rows, columns = shape(self.value)
        if not is_matrix(self.value) or len(key) != 2 - (columns == 1):
            raise ValueError("Write A[i, j] for a matrix and a[i] for a column vector.")
        if any(isinstance(part, slice) for part in key):
            return self._select_block(key)
        indices = [Formula.of(k) for k in key]
        i, j, *_ = *(k.value for k in indices), sp.S.One
        self._require_in_range(i, j)
        name = self._format_base(lowercase=columns != 1)
        separator = "" if all(k.level == ATOM for k in indices) else ","
        subscript = separator.join(k.latex + " " for k in indices)
        if name == r"\lambda" and i == j:
            subscript = indices[0].latex
        return Formula(Entry(self.value, i, j), f"{name}_{{{subscript.strip()}}}")

    def _select_block(self, key: tuple[Any, ...]) -> Formula:
        rows, columns = shape(self.value)
        match key:
            case (slice(start=None, stop=None, step=None), k) if type(k) is not slice:
                k = Formula.of(k)
                self._require_in_range(sp.S.One, k.value)
                value = self.value * build_basis_vector(columns, k.value)
                name = self._format_base(lowercase=True)
                dot = "" if name != self._format_base() else r"\cdot "
                return Formula(value, f"{name}_{{{dot}{k.latex}}}")
            case (i, slice(start=None, stop=None, step=None)) if type(i) is not slice:
                i = Formula.of(i)
                self._require_in_range(i.value, sp.S.One)
                value = build_basis_vector(rows, i.value).T * self.value
                return Formula(value, rf"{self._format_base()}_{{{i.latex} \cdot}}")
            case (
                slice(start=None, stop=None, step=None),
                slice(start=None, stop=q, step=None),
            ) if q is not None:
                q = Formula.of(q)
                self._require_in_range(sp.S.One, q.value)
                value = self.value * build_first_columns(columns, q.value)
                return Formula(value, f"{self._format_base()}_{{{q.latex}}}")
        raise ValueError("The supported slices are A[:, k], A[i, :] and A[:, :q].")

    def _require_in_range(self, i: Any, j: Any) -> None:
        rows, columns = shape(self.value)
        if any(
            (k - 1).is_negative or (k - size).is_positive
            for k, size in [(i, rows), (j, columns)]
        ):
            raise ValueError(
                f"No such entry: rows run from 1 to {rows}, columns to {columns}."
            )

    def _format_base(self, *, lowercase: bool = False) -> str:
        """The LaTeX to which a subscript is attached: V, v or (AB)."""
        if self.level != ATOM or re.search("[_^]", self.latex):
            return bracket(self.latex)
        is_capital = re.fullmatch(r"[A-Z]|\\Sigma|\\Lambda", self.latex)
        return self.latex.lower() if lowercase and is_capital else self.latex

    __iter__ = None  # Indexing from 1 must not make a formula look like a sequence.

    def _sympy_(self) -> Any:
        """SymPy's conversion hook. Converting would drop `latex` from ``n * A``."""
        raise FormulaConversionError(self)

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {self.latex}$"

    def __repr__(self) -> str:
        return self.latex
