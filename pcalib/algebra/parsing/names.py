"""Resolve a name and its subscript against the declared symbols."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, Self

import sympy as sp

from pcalib.algebra import vocabulary as al
from pcalib.algebra.formula import Formula
from pcalib.algebra.nodes import Diagonal, is_matrix, shape
from pcalib.algebra.parsing.bindings import Binding, join_key
from pcalib.algebra.parsing.indices import split_subscript
from pcalib.algebra.parsing.syntax import Node, list_tokens
from pcalib.algebra.parsing.tokens import ONES, ParseError


class UnknownSize(ParseError):
    """The size of I does not follow from its neighbours."""


@dataclass(frozen=True)
class Resolver:
    """The names in scope. `used` and `index_sizes` collect what a formula refers to.

    `square_size` is the size that the surrounding expression implies for I.
    """

    text: str
    scope: Mapping[str, Binding]
    used: set[Binding] = field(default_factory=set)
    index_sizes: dict[Any, set[Any]] = field(default_factory=dict)
    square_size: Any = None

    def evaluate(self, node: Node) -> Formula:
        raise NotImplementedError

    def make_error(self, cause: str, node: Node) -> ParseError:
        positions = [token.start_pos for token in list_tokens(node)]
        return ParseError(cause, self.text, next(iter(positions), None) or 0)

    @contextmanager
    def locate_errors(self, node: Node) -> Iterator[None]:
        """Give the position of `node` to an error that has none."""
        try:
            yield
        except ParseError:
            raise
        except (ValueError, TypeError) as error:
            raise self.make_error(str(error), node) from None

    def bind(self, values: Mapping[str, Formula]) -> Self:
        local = {name: Binding(value) for name, value in values.items()}
        return replace(self, scope={**self.scope, **local})

    def look_up(self, key: str) -> Binding | None:
        if binding := self.scope.get(key):
            self.used.add(binding)
        return binding

    def expand(self, binding: Binding, arguments: list[Formula]) -> Formula:
        """Return a binding's value. Parameters with no argument keep their meaning."""
        if binding.body is None and binding.value is not None:
            return binding.value
        inner = replace(self, text=binding.source, scope=binding.scope, used=set())
        values = dict(zip(binding.parameters, arguments, strict=False))
        return inner.bind(values).evaluate(binding.body)

    def resolve_name(self, name: str, node: Node) -> Formula:
        binding = self.look_up(name)
        value = self.expand(binding, []) if binding else None
        if name == "I" and (value is None or isinstance(value.value, sp.Identity)):
            if self.square_size is not None:
                return al.identity(self.square_size)
            if value is None:
                cause = "The size of I is not clear here. Write I_n, with its size."
                raise UnknownSize(cause, self.text, node.start_pos)
        if value is not None:
            return value if binding and binding.body is None else al.named(name, value)
        if name == r"\pi":
            return Formula.of(sp.pi)
        raise self.make_error(f"{name} is not declared.", node)

    def resolve_subscripted(self, name: str, subscript: Node, node: Node) -> Formula:
        """Interpret ``name_subscript``, trying in this order:

        a declared name; a defined family, such as h_j; I_n or 1_n; an entry of a vector
        or matrix; the first q columns, V_q; and for a small letter, a diagonal entry, a
        column or an entry of the matrix with that capital letter.
        """
        key = join_key(name, "".join(list_tokens(subscript)))
        if key in self.scope:
            return self.resolve_name(key, node)
        capital = name.title() if name[0] == "\\" and " " not in name else name.upper()
        for count in (1, 2):
            if not (nodes := split_subscript(subscript, count)):
                continue
            if (
                count == 1
                and len(key) == len(name) + 5
                and key[-3:-1].isdigit()
                and self._count_indices(name) != 1
            ):
                continue  # s_12 is the entry in row 1, column 2.
            if family := self.look_up(join_key(name, "#" * count)):
                indices = list(map(self.evaluate_index, nodes))
                if family.body is None and family.value is not None:
                    self.record_size(indices[0], family.value.value)
                    return al.basis(family.value.value, indices[0].value)
                label = ",".join(index.latex for index in indices)
                return al.named(f"{name}_{{{label}}}", self.expand(family, indices))
            if count == 1 and name in ("I", ONES):
                size = self.evaluate_index(nodes[0]).value
                return al.identity(size) if name == "I" else al.ones(size)
            for owner in dict.fromkeys([name, capital]):
                available_count = self._count_indices(owner)
                if available_count >= count:
                    matrix = self.resolve_name(owner, node)
                    indices = list(map(self.evaluate_index, nodes))
                    if available_count == count:
                        return self.select_entry(matrix, indices)
                    if owner != name:
                        return self._select_by_index(matrix, indices[0], name)
                    if not indices[0].value.is_number:
                        return _select_first_columns(matrix, indices[0], key)
        raise self.make_error(f"{key} is not declared.", node)

    def evaluate_index(self, node: Node) -> Formula:
        index = self.evaluate(node)
        if not index.value.is_integer:
            raise self.make_error(f"{index.latex} is not an index or a size.", node)
        return index

    def select_entry(self, matrix: Formula, indices: list[Formula]) -> Formula:
        if len(indices) == 1 and shape(matrix.value)[0] == 1:
            matrix = matrix.T
        for index, size in zip(indices, shape(matrix.value), strict=False):
            self.record_size(index, size)
        return matrix[tuple(indices)]

    def select_column(self, matrix: Formula, index: Formula) -> Formula:
        self.record_size(index, shape(matrix.value)[1])
        return matrix[:, index.value]

    def record_size(self, index: Formula, size: Any) -> None:
        self.index_sizes.setdefault(index.value, set()).add(size)

    def _select_by_index(self, matrix: Formula, index: Formula, name: str) -> Formula:
        if isinstance(matrix.value, Diagonal):
            value = self.select_entry(matrix, [index, index])
        else:
            value = self.select_column(matrix, index)
        return al.named(f"{name}_{{{index.latex}}}", value)

    def _count_indices(self, name: str) -> int:
        """Return 2 for a matrix, 1 for a vector, and 0 for a scalar or an unknown."""
        value = self.scope[name].value if name in self.scope else None
        if value is None or not is_matrix(value.value):
            return 0
        return sum(size != 1 for size in shape(value.value))


def _select_first_columns(matrix: Formula, count: Formula, name: str) -> Formula:
    """Return V_q, or the leading block of a diagonal matrix."""
    selector = al.first_columns(shape(matrix.value)[1], count.value)
    columns = matrix @ selector
    is_diagonal = isinstance(matrix.value, Diagonal)
    return al.named(name, selector.T @ columns if is_diagonal else columns)
