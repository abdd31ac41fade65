"""Turn a syntax tree into a `Formula`. The declared types settle its meaning."""

from collections.abc import Sequence
from dataclasses import replace

import sympy as sp
from lark import Token, Tree

from pcalib.algebra import vocabulary as al
from pcalib.algebra.formula import Formula
from pcalib.algebra.nodes import is_matrix, shape
from pcalib.algebra.parsing import functions
from pcalib.algebra.parsing.names import Resolver, UnknownSize
from pcalib.algebra.parsing.operators import (
    evaluate_dots,
    strip_partial,
)
from pcalib.algebra.parsing.products import evaluate_product
from pcalib.algebra.parsing.syntax import Node, is_token, is_tree, list_items, unwrap


class Interpreter(Resolver):
    def evaluate(self, node: Node) -> Formula:
        node = unwrap(node)
        with self.locate_errors(node):
            if is_tree(node, "expression"):
                return self._evaluate_sum(node.children)
            if is_tree(node, "term"):
                return evaluate_product(self, node.children)
            if is_tree(node, "factor"):
                return evaluate_product(self, [node])
            return self._evaluate_primary(node)

    def evaluate_together(self, nodes: Sequence[Node]) -> list[Formula]:
        """Evaluate terms of one shape: a bare I takes the size of the others."""
        values: dict[int, Formula] = {}
        for position, node in enumerate(nodes):
            try:
                values[position] = self.evaluate(node)
            except UnknownSize:
                continue
        sizes = [shape(x.value)[0] for x in values.values() if is_matrix(x.value)]
        sized = replace(self, square_size=next(iter(sizes), None))
        return [values.get(k) or sized.evaluate(node) for k, node in enumerate(nodes)]

    def _evaluate_sum(self, children: list[Node]) -> Formula:
        children = children if is_token(children[0], "SIGN") else ["+", *children]
        signs, terms = children[::2], children[1::2]
        while dots := [k for k, x in enumerate(terms) if is_token(unwrap(x), "DOTS")]:
            k = dots[0]
            if (
                not 0 < k < len(terms) - 1
                or len(set(map(str, signs[k - 1 : k + 2]))) > 1
            ):
                cause = "Dots need a term on each side, all with one sign."
                raise self.make_error(cause, terms[k])
            terms[k - 1 : k + 2] = [Tree("dots", terms[k - 1 : k + 2])]
            del signs[k : k + 2]
        values = self.evaluate_together(terms)
        result = -values[0] if signs[0] == "-" else values[0]
        for sign, term, value in zip(signs[1:], terms[1:], values[1:], strict=True):
            if is_matrix(result.value) != is_matrix(value.value):
                result, value = _match_zero(result, value), _match_zero(value, result)
            with self.locate_errors(term):
                result = result - value if sign == "-" else result + value
        return result

    def _evaluate_primary(self, node: Node) -> Formula:
        if is_token(node, "NAME"):
            return self.resolve_name(str(node), node)
        if is_token(node, "NUMBER"):
            return Formula(sp.Rational(node.replace("{,}", "")), str(node))
        if isinstance(node, Token):
            raise ValueError(f"Unexpected {node}.")
        children = node.children
        match node.data:
            case "dots":
                return evaluate_dots(self, *children)
            case "brackets" if len(items := list_items(node)) == 1:
                return al.group(self.evaluate(items[0]))
            case "brackets":
                rows = [list_items(unwrap(item)) for item in items]
                return functions.stack_entries(
                    [list(map(self.evaluate, x)) for x in rows]
                )
            case "matrix":
                rows = [row.children[::2] for row in children[1:-1:2]]
                return functions.stack_entries(
                    [list(map(self.evaluate, x)) for x in rows]
                )
            case "norm":
                return functions.compute_norm(self.evaluate(children[1]))
            case "absolute":
                return functions.compute_absolute(self.evaluate(children[1]))
            case "root":
                return functions.call_function("sqrt", [self.evaluate(children[1])])
            case "underbrace":
                return al.group(self.evaluate(children[1]))
            case "fraction" if strip_partial(children[1]) and strip_partial(
                children[2]
            ):
                function, variable = map(strip_partial, children[1:])
                return al.derivative(self.evaluate(function), self.evaluate(variable))
            case "fraction":
                return self.evaluate(children[1]) / self.evaluate(children[2])
        raise ValueError("Expected one expression here.")


def _match_zero(value: Formula, other: Formula) -> Formula:
    """A plain 0 beside a matrix is the zero matrix."""
    if is_matrix(other.value) and value.value == 0:
        return Formula(sp.ZeroMatrix(*shape(other.value)), value.latex, value.level)
    return value
