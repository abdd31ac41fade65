"""Values that share their eigenvectors and singular vectors.

Equations such as YᵀCY = VΛVᵀ and Sv = λv are not linear in Y or v. If Y, V and v are
built from one orthogonal basis for each size, they become linear in Λ and λ.
"""

from collections.abc import Iterator, Sequence
from random import Random
from typing import Any

import sympy as sp

from pcalib.algebra import nodes
from pcalib.algebra.instances.arithmetic import (
    compute_power,
    draw_complement_basis,
    draw_orthogonal_matrix,
    expand_surds,
    normalize_columns,
    split_columns,
)
from pcalib.algebra.instances.evaluation import Instance


class Templates:
    """Draws aligned values for the symbols in `sides`, a tuple of expressions."""

    def __init__(self, instance: Instance, sides: Any, rng: Random) -> None:
        self.instance, self.rng = instance, rng
        self.centered_sizes = {
            size for A in sides.atoms(sp.OneMatrix) for size in nodes.shape(A)
        } - {1}
        self.rotated_sizes = {W.rows for W in sides.atoms(nodes.Orthonormal)}
        self._column_index = rng.randrange(60)
        self._bases: dict[Any, Any] = {}

    def get_basis(self, size: Any) -> Any:
        """Return orthogonal columns; the last is constant if `size` is ever centred."""
        if size not in self._bases:
            count = int(self.instance.evaluate(size))
            if size in self.centered_sizes:
                ones = sp.ones(count, 1)
                basis = draw_complement_basis([ones], count, self.rng).row_join(ones)
            else:
                basis = draw_orthogonal_matrix(count, self.rng)
            self._bases[size] = basis
        return self._bases[size]

    def draw(self, symbol: Any, *, is_orthonormal: bool = False) -> Any:
        """Return an aligned value for `symbol`."""
        rng = self.rng
        if not isinstance(symbol, sp.MatrixSymbol):
            return abs(self.instance.draw(symbol, rng))
        rows, columns = nodes.shape(symbol)
        left = self.get_basis(rows)
        column_count = int(self.instance.evaluate(columns))
        roots = sorted(rng.sample(range(1, left.cols + 3), left.cols), reverse=True)
        if isinstance(symbol, nodes.Diagonal):
            return sp.diag(*roots) ** 2
        if columns == 1:
            # Successive vectors mostly get different columns, so are orthogonal.
            self._column_index += rng.random() < 0.85
            vector = left[:, self._column_index % left.cols]
            if is_orthonormal or rng.random() < 0.5:
                return normalize_columns(vector)
            return roots[0] * vector
        if is_orthonormal:
            return normalize_columns(left[:, :column_count])
        if isinstance(symbol, nodes.Symmetric):
            left = normalize_columns(left)
            return left * sp.diag(*roots) ** 2 * left.T
        if rng.random() < 0.2:
            roots = [1] * len(roots)
        is_rotated = rng.random() < (0.9 if columns in self.rotated_sizes else 0.3)
        right = self.get_basis(columns) if is_rotated else sp.eye(column_count)
        rank = min(left.cols - (rows in self.centered_sizes), column_count)
        # Dividing by the approximate lengths keeps the order of the singular values.
        scales = [
            root / _approximate_length(column)
            for root, column in zip(roots, split_columns(left), strict=True)
        ]
        return left[:, :rank] * sp.diag(*scales[:rank]) * right[:, :rank].T

    def draw_projection(self, size: Any) -> Any:
        """Return an orthogonal projection, often with an integer symbol as its rank."""
        basis = self.get_basis(size)
        integers = sorted(k for x, k in self.instance.values.items() if x.is_integer)
        ranks = [k for k in integers if 0 < k < basis.cols]
        rank = self.rng.choice([*ranks, *ranks, self.rng.randint(1, basis.cols)])
        columns = normalize_columns(basis[:, :rank])
        return expand_surds(columns * columns.T)

    def generate_gram_factors(
        self, symbol: Any, others: Sequence[Any]
    ) -> Iterator[Any]:
        """Yield matrices X with XᵀX = VΛVᵀ or VΛ²Vᵀ, for V and Λ among `others`."""
        rows, columns = nodes.shape(symbol)
        left = self.get_basis(rows)
        for diagonal in (x for x in others if isinstance(x, nodes.Diagonal)):
            entries = self.instance.evaluate(diagonal)
            rights = [
                self.instance.evaluate(V)
                for V in others
                if isinstance(V, nodes.Orthonormal)
                and V.shape == (columns, diagonal.rows)
            ]
            if diagonal.rows == columns:
                rights.append(sp.eye(entries.rows))
            rank = min(left.cols, entries.rows)
            for right in rights:
                for exponent in (sp.S.Half, sp.S.One):
                    scales = compute_power(entries[:rank, :rank], exponent)
                    yield normalize_columns(left[:, :rank]) * scales * right[:, :rank].T


def _approximate_length(column: Any) -> Any:
    length = sp.sqrt(column.dot(column))
    return length if length.is_Rational else sp.ceiling(2 * length) / 2
