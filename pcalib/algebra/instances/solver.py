"""Satisfy hypotheses one at a time, by changing few symbols and keeping the rest."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from random import Random
from typing import Any

import sympy as sp

from pcalib.algebra import nodes
from pcalib.algebra.instances import linear
from pcalib.algebra.instances.arithmetic import (
    Undefined,
    compute_sign,
    convert_to_field,
    expand_surds,
    is_zero,
    list_entries,
    reflect,
    require,
)
from pcalib.algebra.instances.constraints import Constraint
from pcalib.algebra.instances.evaluation import (
    EVALUATION_ERRORS,
    RANDOM_SYMBOLS,
    Bindings,
    Instance,
    get_free_symbols,
)
from pcalib.algebra.instances.integers import is_integer_symbol
from pcalib.algebra.instances.moments import build_distribution, build_sign_distribution
from pcalib.algebra.instances.sampling import fits_declaration
from pcalib.algebra.instances.templates import Templates

REDRAW_COUNT = 8
# All random symbols are solved for together, through their joint moments.
MEAN = sp.MatrixSymbol("joint mean", sp.Dummy(integer=True), 1)
COVARIANCE = nodes.Symmetric("joint covariance", MEAN.rows, MEAN.rows)


class Solver:
    """One attempt to make `constraints` true in `instance`.

    The symbols in `aligned` start from `Templates`, and the others at random. Zero and
    irrational solutions are accepted only with `is_fallback`: they make poor examples.
    """

    def __init__(
        self,
        instance: Instance,
        constraints: Sequence[Constraint],
        aligned: set[Any],
        *,
        is_fallback: bool,
    ) -> None:
        self.instance, self.constraints = instance, constraints
        self.aligned, self.is_fallback = aligned, is_fallback
        self.rng = Random(instance.seed)
        sides = sp.Tuple(
            *(x.sides for x in constraints), *instance.definitions.values()
        )
        self.templates = Templates(instance, sides, self.rng)
        symbols = self._resolve(frozenset().union(*(x.symbols for x in constraints)))
        self.random_symbols = [x for x in symbols if isinstance(x, RANDOM_SYMBOLS)]
        self.unknowns = {x: self._list_unknowns(x) for x in constraints}
        self.orthonormal = {
            x
            for x in symbols
            if isinstance(x, nodes.Orthonormal)
            or any(_states_orthonormality(c, x) for c in constraints)
        }
        self.idempotent = {
            x for x in symbols if any(_states_idempotence(c, x) for c in constraints)
        }
        self.uses_signs = is_fallback and MEAN in aligned and self.rng.random() < 0.7
        self.satisfied: list[Constraint] = []

    def solve(self) -> set[Any] | None:
        """Return None on success, or else the unknowns to align in the next attempt."""
        unknowns = list(dict.fromkeys(x for xs in self.unknowns.values() for x in xs))
        for symbol in unknowns:
            if symbol is MEAN:
                self._assign(self._draw_moments())
            elif symbol is not COVARIANCE:
                self._assign({symbol: self._draw(symbol)})
        for constraint in self.constraints:
            if not (self._are_satisfied([constraint]) or self._repair(constraint)):
                failed = set(self.unknowns[constraint])
                is_local = constraint.operator == "=" and not failed <= self.aligned
                return failed if is_local else set(unknowns)
            self.satisfied.append(constraint)
        for symbol in unknowns:
            if type(symbol) is sp.MatrixSymbol and symbol is not MEAN:
                self._perturb(symbol)
        return None

    def _resolve(self, symbols: frozenset[Any]) -> list[Any]:
        """Replace defined symbols by those in their definitions, and drop integers."""
        definitions = self.instance.definitions
        while defined := symbols & definitions.keys():
            symbols = symbols.union(
                *(get_free_symbols(definitions[x]) for x in defined)
            )
            symbols -= defined
        unknowns = (x for x in symbols if not is_integer_symbol(x))
        return sorted(unknowns, key=lambda x: (x.name, type(x).__name__))

    def _list_unknowns(self, constraint: Constraint) -> list[Any]:
        symbols = self._resolve(constraint.symbols)
        unknowns = [x for x in symbols if not isinstance(x, RANDOM_SYMBOLS)]
        return unknowns if unknowns == symbols else [*unknowns, MEAN, COVARIANCE]

    def _draw(self, symbol: Any) -> Any:
        if symbol in self.idempotent:
            return self.templates.draw_projection(symbol.rows)
        is_orthonormal = symbol in self.orthonormal
        if symbol in self.aligned:
            value = self.templates.draw(symbol, is_orthonormal=is_orthonormal)
            if fits_declaration(symbol, value):
                return value
        kind = nodes.Orthonormal(*symbol.args) if is_orthonormal else symbol
        return self.instance.draw(kind, self.rng)

    def _draw_moments(self) -> Bindings:
        rng, is_aligned = self.rng, MEAN in self.aligned
        blocks = []
        for symbol in self.random_symbols:
            size = sp.prod(self.instance.evaluate_shape(symbol))
            if is_aligned and size > 1 and symbol.cols == 1:
                kind = nodes.Symmetric("block", symbol.rows, symbol.rows)
                blocks.append(self.templates.draw(kind))
            else:
                blocks.append(
                    sp.diag(*rng.choices([1] if self.uses_signs else [1, 4, 9], k=size))
                )
        covariance = sp.diag(*blocks)
        if is_aligned:
            return {MEAN: sp.zeros(covariance.rows, 1), COVARIANCE: covariance}
        mean, factor = (
            sp.Matrix(rng.choices([-2, -1, 1, 2], k=covariance.rows)) for _ in range(2)
        )
        return {MEAN: mean, COVARIANCE: covariance + factor * factor.T / 8}

    def _assign(self, values: Bindings) -> None:
        instance = self.instance
        instance.assign(values)
        if MEAN in values or COVARIANCE in values:
            moments = instance.values[MEAN], instance.values[COVARIANCE]
            build = build_sign_distribution if self.uses_signs else build_distribution
            outcomes, instance.probabilities = build(*moments)
            start = 0
            for symbol in self.random_symbols:
                shape = self.instance.evaluate_shape(symbol)
                stop = start + sp.prod(shape)
                blocks = [
                    x[start] if symbol.is_Symbol else x[start:stop, :].reshape(*shape)
                    for x in outcomes
                ]
                instance.assign({symbol: blocks})
                start = stop

    def _are_satisfied(self, constraints: Sequence[Constraint]) -> bool:
        with suppress(*EVALUATION_ERRORS):
            return all(x.is_satisfied(self.instance) for x in constraints)
        return False

    def _list_affected(self, symbols: Sequence[Any]) -> list[Constraint]:
        return [x for x in self.satisfied if set(self.unknowns[x]) & set(symbols)]

    def _repair(self, target: Constraint) -> bool:
        """Make `target` true while the constraints satisfied so far stay true."""
        unknowns = self.rng.sample(self.unknowns[target], len(self.unknowns[target]))
        unknowns.sort(key=lambda x: len(list_entries(self.instance.values[x])))
        related = [x for c in self._list_affected(unknowns) for x in self.unknowns[c]]
        scalars = [x for x in dict.fromkeys(unknowns + related) if x.is_Symbol]
        joint = [x for x in unknowns if x not in self.orthonormal]
        # A product of two unknowns is affine once one of them is held fixed.
        groups = [scalars, joint, *([x for x in joint if x != y] for y in joint[::-1])]
        singles = [[x] for x in unknowns]
        if target.operator == "=":
            plan = [
                (self._solve_linear, singles),
                (self._solve_gram, singles),
                (self._solve_linear, [x for x in groups if len(x) > 1]),
                (self._solve_scale, singles),
            ]
        else:
            plan = [(self._redraw, singles), (self._solve_linear, singles)]
        allows_zero = self.is_fallback or len(unknowns) == 1 or self.rng.random() < 0.2
        return any(
            self._try(partial(propose, target, symbols), symbols, [target], allows_zero)
            for propose, candidates in plan
            for symbols in candidates
        )

    def _try(
        self,
        propose: Callable[[], Iterator[list[Any]]],
        symbols: list[Any],
        targets: list[Constraint],
        allows_zero: bool = False,
    ) -> bool:
        """Keep the first proposed values that break nothing, if there are any."""
        previous = {x: self.instance.values[x] for x in symbols}
        with suppress(*EVALUATION_ERRORS):
            for proposal in propose():
                values = dict(zip(symbols, map(expand_surds, proposal), strict=True))
                if not all(
                    fits_declaration(x, value)
                    and (allows_zero or x is MEAN or not is_zero(value))
                    for x, value in values.items()
                ):
                    continue
                self._assign(values)
                if min(map(compute_sign, self.instance.probabilities)) > 0 and (
                    self._are_satisfied(targets + self._list_affected(symbols))
                ):
                    return True
        self._assign(previous)
        return False

    def _solve_linear(self, target: Constraint, symbols: list[Any]) -> Iterator[Any]:
        start = {x: self.instance.values[x] for x in symbols}
        axes = [(x, d) for x in symbols for d in linear.list_directions(x, start[x])]
        constraints = [target, *self._list_affected(symbols)]

        def move(step: list[Any]) -> Bindings:
            values = dict(start)
            for (symbol, direction), length in zip(axes, step, strict=True):
                if length != 0:
                    values[symbol] = values[symbol] + length * direction
            return values

        def compute_gaps(step: list[Any]) -> linear.Gaps:
            self._assign(move(step))
            return [x.compute_gaps(self.instance) for x in constraints]

        operators = [x.operator for x in constraints]
        rows = linear.fit_rows(compute_gaps, len(axes), operators, self.rng)
        has_inequalities = any(row.operator != "=" for row in rows)
        for _ in range(REDRAW_COUNT if has_inequalities else 2):
            try:
                yield list(move(linear.solve_rows(rows, self.rng)).values())
            except Undefined:
                if not has_inequalities:  # The equations are inconsistent.
                    break
        if symbols[0] in self.orthonormal:
            yield [linear.solve_orthonormal(rows, start[symbols[0]].shape, self.rng)]

    def _solve_gram(self, target: Constraint, symbols: list[Any]) -> Iterator[Any]:
        (symbol,) = symbols
        require(type(symbol) is sp.MatrixSymbol and symbol is not MEAN)
        for X in self.templates.generate_gram_factors(symbol, self.unknowns[target]):
            if self.is_fallback or all(x.is_Rational for x in list_entries(X)):
                yield [X]

    def _solve_scale(self, target: Constraint, symbols: list[Any]) -> Iterator[Any]:
        """Solve a nonlinear equation for a scalar, or for a multiple of a matrix."""
        (symbol,) = symbols
        require(symbol not in {MEAN, COVARIANCE, *self.orthonormal})
        direction = sp.S.One if symbol.is_Symbol else self.instance.values[symbol]
        if nodes.is_matrix(target.left) and not symbol.is_Symbol:  # XᵀX = cI, perhaps.
            require(self.is_fallback and type(symbol) is sp.MatrixSymbol)
            direction = self.templates.draw(symbol, is_orthonormal=True)
            require(direction.shape == self.instance.evaluate_shape(symbol))
        scale = sp.Dummy(real=True)
        self._assign({symbol: scale * direction})
        gaps = [gap for gap in target.compute_gaps(self.instance) if gap.has(scale)]
        require(gaps)
        roots = sp.solve(gaps[0], scale, cubics=False, quartics=False, simplify=False)
        for root in self.rng.sample(roots, len(roots)):
            if root.is_Rational or (self.is_fallback and root.is_real):
                yield [root * direction]

    def _redraw(self, target: Constraint, symbols: list[Any]) -> Iterator[Any]:
        (symbol,) = symbols
        require(symbol not in (MEAN, COVARIANCE))
        for turn in range(REDRAW_COUNT):
            scale = self.rng.choice([sp.Rational(1, 16), 4]) if turn > 3 else 1
            yield [scale * self._draw(symbol)]
        if self.is_fallback:
            yield [0 * self._draw(symbol)]

    def _perturb(self, symbol: Any) -> None:
        """Remove structure that the hypotheses do not require, such as zero means."""
        rng = self.rng
        rows, columns = self.instance.values[symbol].shape
        normal = sp.Matrix(rng.choices([-1, 1, 2], k=rows))
        offset = sp.Matrix([rng.choices([1, 2, 3], k=columns)] * rows)
        self._add_rank(symbol)
        for change in (lambda A: A + offset, lambda A: reflect(A, normal)):
            proposals = [[change(self.instance.values[symbol])]]
            if self._try(partial(iter, proposals), [symbol], []):
                return

    def _add_rank(self, symbol: Any) -> None:
        """Give a rank-deficient matrix one more nonzero singular value, if it may."""

        def propose() -> Iterator[Any]:
            A = self.instance.values[symbol]
            left, right = (
                convert_to_field(M).nullspace().to_Matrix() for M in (A.T, A)
            )
            if left.rows and right.rows:
                yield [A + left[0, :].T * right[0, :]]

        self._try(propose, [symbol], [])


def _states_idempotence(constraint: Constraint, symbol: Any) -> bool:
    """Return whether `constraint` is PP = P for the plain or symmetric `symbol`."""
    return (
        type(symbol) in (sp.MatrixSymbol, nodes.Symmetric)
        and symbol.rows == symbol.cols
        and constraint.operator == "="
        and {constraint.left, constraint.right} == {symbol, symbol * symbol}
    )


def _states_orthonormality(constraint: Constraint, symbol: Any) -> bool:
    """Return whether `constraint` is XᵀX = I for the plain matrix `symbol`."""
    if type(symbol) is not sp.MatrixSymbol or constraint.operator != "=":
        return False
    gram = symbol.T * symbol
    sides = (
        (sp.Trace(gram), 1) if symbol.cols == 1 else (gram, sp.Identity(symbol.cols))
    )
    return {constraint.left, constraint.right} == set(sides)
