"""Inverses, roots and determinants of matrices of any size.

An inverse in a claim is assumed to exist, and a root is the principal one.
"""

from typing import TYPE_CHECKING, Any

import sympy as sp

from pcalib.algebra import nodes
from pcalib.algebra.nodes import Delta, Entry, Orthonormal, Power
from pcalib.algebra.prover.indices import Index

if TYPE_CHECKING:
    from pcalib.algebra.prover.normalizer import Normalizer

MAX_EXPLICIT_DETERMINANT_SIZE = 4  # The expansion has size! terms.


class OpaquePower(Power):
    """An inverse or square root that is known only through its defining equations."""


class SymmetricOpaquePower(OpaquePower, nodes.SymmetricPower):
    """An `OpaquePower` of a symmetric matrix."""


def split_product(matrix: Any) -> tuple[Any, list[Any]]:
    """The scalar coefficient and the matrix factors of a product, fully flattened.

    >>> A, B = sp.MatrixSymbol("A", 2, 2), sp.MatrixSymbol("B", 2, 2)
    >>> split_product(sp.Transpose(3 * A * B**2))
    (3, [B.T, B.T, A.T])
    """
    match matrix:
        case sp.MatMul():
            scalars = [x for x in matrix.args if not nodes.is_matrix(x)]
            parts = [split_product(x) for x in matrix.args if nodes.is_matrix(x)]
            coefficient = sp.Mul(*scalars, *(c for c, _ in parts))
            return coefficient, [x for _, factors in parts for x in factors]
        case sp.MatPow() if matrix.exp.is_Integer and matrix.exp > 0:
            coefficient, factors = split_product(matrix.base)
            return coefficient**matrix.exp, factors * int(matrix.exp)
        case sp.Transpose():
            coefficient, factors = split_product(matrix.arg)
            return coefficient, [transpose_matrix(x) for x in reversed(factors)]
    return sp.S.One, [matrix]


def transpose_matrix(matrix: Any) -> Any:
    return matrix.arg if isinstance(matrix, sp.Transpose) else sp.Transpose(matrix)


def resolve_power(normalizer: Normalizer, base: Any, exponent: Any) -> Any:
    """``base ** exponent`` in terms of simpler matrices, or as an `OpaquePower`."""
    size = nodes.shape(base)[0]
    if exponent == 0:
        return sp.Identity(size)
    if exponent == -1 and isinstance(base, Orthonormal):
        return sp.Transpose(base)
    if exponent == -1 and isinstance(base, Power) and base.exp == -1:
        return base.base
    if decomposition := _diagonalize(normalizer, base):
        V, index, eigenvalue = decomposition
        power = nodes.build_matrix(
            (size, size),
            lambda i, j: (
                Delta(i, j, size) * eigenvalue.xreplace({index: i}) ** exponent
            ),
        )
        return power if V.is_Identity else sp.MatMul(V, power, sp.Transpose(V))
    if isinstance(base, sp.Transpose):
        return sp.Transpose(Power(base.arg, exponent))
    coefficient, factors = split_product(base)
    if exponent == -1 and len(factors) > 1 and all(x.is_square for x in factors):
        return sp.MatMul(1 / coefficient, *(Power(x, -1) for x in reversed(factors)))
    if coefficient != 1 and (exponent.is_Integer or coefficient.is_positive):
        product = sp.MatMul(*factors) if len(factors) > 1 else factors[0]
        return sp.MatMul(coefficient**exponent, Power(product, exponent))
    if (2 * exponent).is_Integer and exponent not in (-1, sp.S.Half):
        factor = base if exponent.is_Integer else Power(base, sp.S.Half)
        factor = factor if exponent > 0 else Power(factor, -1)
        return sp.MatMul(*[factor] * abs(exponent.p))
    return _intern_power(normalizer, base, exponent)


def _intern_power(normalizer: Normalizer, base: Any, exponent: Any) -> Any:
    """One node for all the powers whose bases are equal, or transposes."""
    for known in normalizer.opaque_powers:
        if known.exp == exponent and known.shape == base.shape:
            if normalizer.are_equal(known.base, base):
                return known
            if normalizer.are_equal(known.base, sp.Transpose(base)):
                return sp.Transpose(known)
    is_symmetric = normalizer.are_equal(base, sp.Transpose(base))
    power = (SymmetricOpaquePower if is_symmetric else OpaquePower)(base, exponent)
    normalizer.opaque_powers.append(power)
    if base.has(Index):
        return power
    if exponent == -1:
        normalizer.add_identity(sp.MatMul(power, base), sp.Identity(power.rows))
        normalizer.add_identity(sp.MatMul(base, power), sp.Identity(power.rows))
    elif exponent == sp.S.Half:
        normalizer.add_identity(sp.MatMul(power, power), base)
    return power


def _diagonalize(normalizer: Normalizer, matrix: Any) -> tuple[Any, Index, Any] | None:
    """An orthogonal V with VᵀMV diagonal, an index k, and diagonal entry k."""
    size = nodes.shape(matrix)[0]
    i, j = Index.over(size), Index.over(size)
    symbols = sorted(normalizer.normalize(matrix, i, j).atoms(Orthonormal), key=str)
    for V in [sp.Identity(size), *(V for V in symbols if V.shape == (size, size))]:
        rotated = matrix if V.is_Identity else sp.MatMul(sp.Transpose(V), matrix, V)
        entry = normalizer.normalize(rotated, i, j)
        if all(
            Delta(i, j, sp.oo) in sp.Mul.make_args(x) for x in sp.Add.make_args(entry)
        ):
            return V, i, normalizer.normalize(rotated, i, i)
    return None


def resolve_determinant(normalizer: Normalizer, matrix: Any) -> Any:
    """The determinant in terms of simpler ones, or a canonical `sp.Determinant`."""
    size = nodes.shape(matrix)[0]
    coefficient, factors = split_product(matrix)
    if all(x.is_square for x in factors) and (coefficient != 1 or len(factors) > 1):
        if not size.is_Integer and (decomposition := _diagonalize(normalizer, matrix)):
            return _multiply_eigenvalues(size, *decomposition[1:])
        return coefficient**size * sp.Mul(*map(sp.Determinant, factors))
    if isinstance(matrix, sp.Transpose):
        return sp.Determinant(matrix.arg)
    if isinstance(matrix, Power) and matrix.exp == -1:
        return 1 / sp.Determinant(matrix.base)
    if decomposition := _diagonalize(normalizer, matrix):
        return _multiply_eigenvalues(size, *decomposition[1:])
    if size.is_Integer and size <= MAX_EXPLICIT_DETERMINANT_SIZE and normalizer.unroll:
        entries = sp.Matrix(size, size, sp.symbols(f"x:{size**2}", cls=sp.Dummy))
        values = {
            entries[i, j]: Entry(matrix, sp.S(i + 1), sp.S(j + 1))
            for i in range(size)
            for j in range(size)
        }
        return entries.det(method="berkowitz").xreplace(values)
    for known in normalizer.opaque_determinants:
        if known.arg.shape == matrix.shape and any(
            normalizer.are_equal(known.arg, x) for x in (matrix, sp.Transpose(matrix))
        ):
            return known
    normalizer.opaque_determinants.append(determinant := sp.Determinant(matrix))
    if isinstance(matrix, Orthonormal):
        normalizer.add_identity(determinant**2, sp.S.One)
    return determinant


def _multiply_eigenvalues(size: Any, index: Index, eigenvalue: Any) -> Any:
    k = sp.Dummy("k", integer=True)
    return sp.Product(eigenvalue.xreplace({index: k}), (k, 1, size))
