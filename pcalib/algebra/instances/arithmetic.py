"""Exact signs, matrix powers and orthogonal bases, rational wherever possible."""

from collections.abc import Iterable
from random import Random
from typing import Any

import sympy as sp
from sympy.core.evalf import PrecisionExhausted

MAX_EXPONENT = 1000  # Integer powers run in C, where the timeout cannot interrupt them.


class Undefined(Exception):
    """An expression has no value in this instance: its divisor is zero, for example."""


def require(condition: Any) -> None:
    """Raise `Undefined` unless `condition` is true."""
    if not condition:
        raise Undefined


def list_entries(value: Any) -> list[Any]:
    """Return the entries of a matrix row by row, or a scalar in a list."""
    return value.flat() if isinstance(value, sp.MatrixBase) else [value]


def _list_stored_entries(value: Any) -> list[Any]:
    """`list_entries` without a matrix's zeros, which is several times faster."""
    return value.values() if isinstance(value, sp.MatrixBase) else [value]


def expand_surds(value: Any) -> Any:
    """Multiply out irrational numbers, so that they cancel and do not nest."""
    is_rational = all(entry.is_Rational for entry in _list_stored_entries(value))
    return value if is_rational else value.expand()


def estimate_sign(number: Any) -> int | None:
    """Return -1, 0 or 1, or None if no precision separates `number` from zero."""
    if not number.is_Rational:
        try:
            parts = number.evalf(15, strict=True).as_real_imag()
        except PrecisionExhausted:
            return None
        require(all(part.is_Number and part.is_finite for part in parts))
        if (number := max(parts, key=abs)).is_zero:
            return None
    return 1 if number.is_positive else -1 if number.is_negative else 0


def compute_sign(number: Any) -> int:
    """Return -1, 0 or 1, with certainty, or raise `Undefined`.

    >>> compute_sign((1 + sp.sqrt(2)) ** 2 - 3 - sp.sqrt(8))
    0
    """
    if number.is_Rational:
        return (number.p > 0) - (number.p < 0)
    if (sign := estimate_sign(number)) is None:
        require(number.expand() == 0 or sp.simplify(number) == 0)
    return sign or 0


def is_zero(value: Any) -> bool:
    """Return whether a number, or every entry of a matrix, is exactly zero."""
    return not any(map(compute_sign, _list_stored_entries(value)))


def compute_power(base: Any, exponent: Any) -> Any:
    """Return a power of a number or matrix. A root is the nonnegative one.

    >>> compute_power(sp.Matrix([[5, 4], [4, 5]]), sp.S.Half)
    Matrix([
    [2, 1],
    [1, 2]])
    """
    require(not exponent.is_Rational or abs(exponent.p) <= MAX_EXPONENT)
    if isinstance(base, sp.MatrixBase):
        return expand_surds(_compute_matrix_power(base, exponent))
    if base.is_number and exponent.is_number:
        if exponent.is_negative:
            require(not is_zero(base))
        if not exponent.is_Integer:
            require(compute_sign(base) >= 0)
    return base**exponent


def _compute_matrix_power(matrix: Any, exponent: Any) -> Any:
    if exponent.is_Integer and exponent >= 0:
        return matrix**exponent
    if matrix.is_diagonal():
        return sp.diag(*(compute_power(entry, exponent) for entry in matrix.diagonal()))
    if exponent.is_Integer:
        return convert_to_field(matrix).inv().to_Matrix() ** -exponent
    require(is_zero(matrix - matrix.T))
    # Sylvester's formula. Roots of cubics are too slow to compute with.
    eigenvalues = sp.roots(matrix.charpoly(), cubics=False, quartics=False)
    require(sum(eigenvalues.values()) == matrix.rows)
    identity, result = sp.eye(matrix.rows), sp.zeros(matrix.rows)
    for eigenvalue in eigenvalues:
        projector = identity
        for other in eigenvalues.keys() - {eigenvalue}:
            projector *= (matrix - other * identity) / (eigenvalue - other)
        result += compute_power(eigenvalue, exponent) * projector
    return result


def convert_to_field(matrix: Any) -> Any:
    """Return a `DomainMatrix` over a field in which zero is recognised exactly."""
    return matrix.to_DM(field=True, extension=True)


def reflect(matrix: Any, normal: Any) -> Any:
    """Reflect the columns of `matrix` in the hyperplane orthogonal to `normal`."""
    squared_norm = normal.dot(normal)
    if squared_norm == 0:
        return matrix
    return matrix - normal * (normal.T * matrix) * (2 / squared_norm)


def normalize_columns(matrix: Any) -> Any:
    """Scale each column to length 1."""
    lengths = (sp.sqrt(expand_surds(x.dot(x))) for x in split_columns(matrix))
    return matrix * sp.diag(*(1 / length for length in lengths))


def split_columns(matrix: Any) -> list[Any]:
    """Return the columns of `matrix`."""
    return [matrix[:, j] for j in range(matrix.cols)]


def draw_orthogonal_matrix(size: int, rng: Random) -> Any:
    """Return a rational orthogonal matrix: a reflection with shuffled columns."""
    normal = [1, 2] if size == 2 else rng.choices([-2, -1, 1, 1, 2], k=size)
    columns = split_columns(reflect(sp.eye(size), sp.Matrix(normal)))
    rng.shuffle(columns)
    return sp.Matrix.hstack(*(rng.choice([-1, 1]) * column for column in columns))


def draw_complement_basis(normals: Iterable[Any], size: int, rng: Random) -> Any:
    """Return orthogonal columns that span the complement of the vectors `normals`.

    The columns have length 1 if Gram–Schmidt on `normals` needs no irrational root.

    >>> basis = draw_complement_basis([sp.ones(4, 1)], 4, Random(0))
    >>> basis.T * basis == sp.eye(3), sp.ones(1, 4) * basis
    (True, Matrix([[0, 0, 0]]))
    """
    normals, basis = list(normals), sp.eye(size)
    for normal in normals:
        coordinates = basis.T * normal
        length = sp.sqrt(expand_surds(coordinates.dot(coordinates)))
        if not length.is_Rational:
            return _orthogonalize_null_space(sp.Matrix.hstack(*normals).T, rng)
        if length != 0:  # A Householder reflection moves the normal to column 1.
            coordinates[0] -= length
            basis = expand_surds(reflect(basis.T, coordinates).T[:, 1:])
        if not basis.cols:
            return basis
    return basis * draw_orthogonal_matrix(basis.cols, rng)


def _orthogonalize_null_space(matrix: Any, rng: Random) -> Any:
    columns = split_columns(convert_to_field(matrix).nullspace().to_Matrix().T)
    if not columns:
        return sp.zeros(matrix.cols, 0)
    rng.shuffle(columns)
    columns[0] += sum(columns[1:], columns[0])
    return expand_surds(sp.Matrix.hstack(*sp.GramSchmidt(columns)))
