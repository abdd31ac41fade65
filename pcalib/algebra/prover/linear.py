"""Decide what linear equations and inequalities imply, in exact arithmetic.

Equations are eliminated by Gauss's method and inequalities by Fourier–Motzkin. The
variables are sizes and indices in `indices`, and whole monomials in `certificates`.
"""

from collections import Counter
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple

import sympy as sp

MAX_INEQUALITIES = 2000  # Elimination can square their number at each variable.
CONSTANT = sp.S.One  # The key of the constant term of a form.

type LinearForm = dict[Any, Fraction]


class Inequality(NamedTuple):
    """``form >= 0``, or ``form > 0`` if `is_strict`."""

    form: LinearForm
    is_strict: bool = False


def read_form(x: Any) -> LinearForm:
    """The rational coefficient of each term of a SymPy sum."""
    return {key: Fraction(c) for key, c in x.as_coefficients_dict().items() if c}


def add_multiple(form: LinearForm, other: LinearForm, factor: Any) -> LinearForm:
    """``form + factor * other``."""
    result = form | {key: form.get(key, 0) + factor * c for key, c in other.items()}
    return {key: c for key, c in result.items() if c}


def scale_form(form: LinearForm, factor: Any) -> LinearForm:
    return add_multiple({}, form, factor)


@dataclass
class LinearSystem:
    """A growing set of linear equations and inequalities.

    >>> x, y = sp.symbols("x y")
    >>> system = LinearSystem()
    >>> system.add_equation(read_form(x - 2 * y))
    >>> system.inequalities.append(Inequality(read_form(y - 1)))
    >>> [system.is_infeasible(Inequality(read_form(c - x))) for c in (1, 2)]  # x ≤ c
    [True, False]
    """

    pivots: dict[Any, LinearForm] = field(default_factory=dict)
    inequalities: list[Inequality] = field(default_factory=list)

    def copy(self) -> LinearSystem:
        return LinearSystem(dict(self.pivots), list(self.inequalities))

    def add_equation(self, form: LinearForm) -> None:
        form = self.reduce_form(form)
        if variables := [key for key in form if key is not CONSTANT]:
            self.pivots[variables[0]] = scale_form(form, 1 / form[variables[0]])
        elif form:
            self.inequalities.append(Inequality({CONSTANT: Fraction(-1)}))

    def reduce_form(self, form: LinearForm) -> LinearForm:
        """The remainder of `form`, which is empty if the equations make it zero."""
        for key, row in self.pivots.items():
            if key in form:
                form = add_multiple(form, row, -form[key])
        return form

    def is_infeasible(self, *extra: Inequality) -> bool:
        """Whether the system and `extra` provably have no real solution."""
        rows = [
            Inequality(self.reduce_form(form), is_strict)
            for form, is_strict in (*self.inequalities, *extra)
        ]
        while rows and len(rows) <= MAX_INEQUALITIES:
            if any(map(_is_false, rows)):
                return True
            rows = _eliminate_variable(_keep_tightest(rows))
        return False


def _is_false(row: Inequality) -> bool:
    constant = row.form.get(CONSTANT, 0)
    has_no_variable = row.form.keys() <= {CONSTANT}
    return has_no_variable and (constant <= 0 if row.is_strict else constant < 0)


def _keep_tightest(rows: list[Inequality]) -> list[Inequality]:
    """Of the rows that differ only in scale and constant term, keep the strongest."""
    tightest: dict[Any, tuple[Any, Inequality]] = {}
    for row in rows:
        variables = {key: c for key, c in row.form.items() if key is not CONSTANT}
        if variables:
            scale = max(map(abs, variables.values()))
            direction = frozenset((key, c / scale) for key, c in variables.items())
            slack = (row.form.get(CONSTANT, 0) / scale, not row.is_strict)
            if direction not in tightest or slack < tightest[direction][0]:
                tightest[direction] = (slack, row)
    return [row for _, row in tightest.values()]


def _eliminate_variable(rows: list[Inequality]) -> list[Inequality]:
    """Project the rows along the variable that creates the fewest new rows."""
    counts = Counter(
        (key, c > 0)
        for row in rows
        for key, c in row.form.items()
        if key is not CONSTANT
    )
    costs = {key: counts[key, True] * counts[key, False] for key, _ in counts}
    if not costs:
        return []
    # A variable with coefficients of one sign can satisfy every row that it is in.
    if unbounded := {key for key, cost in costs.items() if cost == 0}:
        return [row for row in rows if unbounded.isdisjoint(row.form)]
    key = min(costs, key=costs.__getitem__)
    if costs[key] > MAX_INEQUALITIES:
        return []
    lower = [row for row in rows if row.form.get(key, 0) > 0]
    upper = [row for row in rows if row.form.get(key, 0) < 0]
    return [row for row in rows if key not in row.form] + [
        Inequality(
            add_multiple(a.form, b.form, -a.form[key] / b.form[key]),
            a.is_strict or b.is_strict,
        )
        for a in lower
        for b in upper
    ]
