"""Solve constraints that are affine in some symbols, by evaluating them."""

from collections.abc import Callable, Sequence
from random import Random
from typing import Any, NamedTuple

import sympy as sp

from pcalib.algebra import nodes
from pcalib.algebra.instances.arithmetic import (
    compute_sign,
    convert_to_field,
    draw_complement_basis,
    expand_surds,
    is_zero,
    normalize_columns,
    require,
)
from pcalib.algebra.instances.constraints import ALLOWED_SIGNS

SLACKS = [sp.Rational(text) for text in ("1/4", "1/2", "1/3", "1", "1/10")]

type Gaps = list[list[Any]]  # For each constraint, the entries of left − right.


class Row(NamedTuple):
    """The relation ``coefficients · step + constant  operator  0``."""

    coefficients: list[Any]
    constant: Any
    operator: str


def list_directions(symbol: Any, value: Any) -> list[Any]:
    """Return a basis of the changes that keep `value` symmetric or diagonal."""
    if not isinstance(value, sp.MatrixBase):
        return [sp.S.One]
    directions = []
    for j in range(value.cols):
        for i in range(value.rows):
            is_symmetric = isinstance(symbol, nodes.Symmetric)
            if (is_symmetric and i < j) or (
                isinstance(symbol, nodes.Diagonal) and i != j
            ):
                continue
            direction = sp.zeros(*value.shape)
            direction[i, j] = 1
            if is_symmetric:
                direction[j, i] = 1
            directions.append(direction)
    return directions


def fit_rows(
    compute_gaps: Callable[[list[Any]], Gaps],
    dimension: int,
    operators: Sequence[str],
    rng: Random,
) -> list[Row]:
    """Return the rows of the constraints that are affine in the step.

    `compute_gaps` maps a step of `dimension` numbers to the gaps. `Undefined` is raised
    if the first constraint is not affine, or is constant in a random direction.

    >>> fit_rows(lambda step: [[3 * step[0] - 6]], 1, ["="], Random(0))
    [Row(coefficients=[3], constant=-6, operator='=')]
    """
    probe = [rng.randint(1, 999) for _ in range(dimension)]
    origin, near = (compute_gaps([sp.S(k * x) for x in probe]) for k in (0, 1))
    require(origin[0] != near[0])
    far = compute_gaps([sp.S(2 * x) for x in probe])
    is_affine = [
        len(a) == len(b) == len(c)
        and all(is_zero(x - 2 * y + z) for x, y, z in zip(a, b, c, strict=True))
        for a, b, c in zip(origin, near, far, strict=True)
    ]
    require(is_affine[0])
    moved = [
        compute_gaps([sp.S(int(k == axis)) for k in range(dimension)])
        for axis in range(dimension)
    ]
    require(all(list(map(len, x)) == list(map(len, origin)) for x in moved))
    return [
        Row([expand_surds(gaps[c][k] - constant) for gaps in moved], constant, operator)
        for c, operator in enumerate(operators)
        if is_affine[c] and operator != "!="
        for k, constant in enumerate(origin[c])
    ]


def solve_rows(rows: Sequence[Row], rng: Random) -> list[Any]:
    """Return a step that satisfies `rows`, with few nonzero entries.

    Each violated inequality in turn becomes an equation with a random slack.

    >>> solve_rows([Row([sp.S(3)], sp.S(-6), "=")], Random(0))
    [2]
    """
    require(rows)
    dimension = len(rows[0].coefficients)
    order = rng.sample(range(dimension), dimension)
    equations = [row for row in rows if row.operator == "="]
    inequalities = [row for row in rows if row.operator != "="]
    while True:
        step = [sp.S.Zero] * dimension
        if equations:
            augmented = sp.Matrix(
                [[*(x.coefficients[k] for k in order), -x.constant] for x in equations]
            )
            reduced, pivots = convert_to_field(augmented).rref()
            require(dimension not in pivots)
            constants = reduced[:, dimension:].to_Matrix()
            for position, pivot in enumerate(pivots):
                step[order[pivot]] = constants[position]
        violated = [row for row in inequalities if not _is_satisfied(row, step)]
        if not violated:
            return step
        row = rng.choice(violated)
        sign = rng.choice(sorted(ALLOWED_SIGNS[row.operator]))
        slack = sign * rng.choice(SLACKS)
        equations.append(row._replace(constant=row.constant - slack))


def solve_orthonormal(rows: Sequence[Row], shape: tuple[int, int], rng: Random) -> Any:
    """Return orthonormal columns in the null spaces of the equations on each column.

    An equation that involves two columns is ignored.
    """
    size, column_count = shape
    normals: list[list[Any]] = [[] for _ in range(column_count)]
    for row in (row for row in rows if row.operator == "="):
        blocks = [row.coefficients[j * size :][:size] for j in range(column_count)]
        involved = [j for j, block in enumerate(blocks) if any(block)]
        if len(involved) == 1:
            normals[involved[0]].append(sp.Matrix(blocks[involved[0]]))
    columns: dict[int, Any] = {}
    for j in sorted(range(column_count), key=lambda j: -len(normals[j])):
        basis = draw_complement_basis([*normals[j], *columns.values()], size, rng)
        require(basis.cols)
        columns[j] = basis[:, 0]
    return normalize_columns(sp.Matrix.hstack(*(columns[j] for j in sorted(columns))))


def _is_satisfied(row: Row, step: list[Any]) -> bool:
    gap = row.constant + sum(a * x for a, x in zip(row.coefficients, step, strict=True))
    return compute_sign(gap) in ALLOWED_SIGNS[row.operator]
