"""Operators that bind a variable: sums, products, derivatives and gradients."""

from typing import Any

import sympy as sp
from lark import Token, Tree

from pcalib.algebra import vocabulary as al
from pcalib.algebra.formula import Formula
from pcalib.algebra.parsing.indices import Bound, generalize_terms, read_range
from pcalib.algebra.parsing.names import Resolver
from pcalib.algebra.parsing.syntax import Node, is_token, is_tree, list_items, unwrap


def apply_operator(
    resolver: Resolver, operator: Node, scripts: list[Node], operand: Node
) -> Formula:
    below, above = (
        next((x.children[-1] for x in scripts if is_tree(x, rule)), None)
        for rule in ("subscript", "superscript")
    )
    if is_tree(operator, "fraction"):
        variable = strip_partial(operator.children[2])
        return al.derivative(resolver.evaluate(operand), resolver.evaluate(variable))
    if operator == "nabla":
        default = Token("NAME", r"\nabla", operator.start_pos)
        if below is None and default not in resolver.scope:
            raise ValueError(r"Name the variable of the gradient: \nabla_x.")
        return al.gradient(
            resolver.evaluate(operand), resolver.evaluate(below or default)
        )
    if below is None:
        raise ValueError(rf"Name the index: {operator}_{{k=1}}^p.")
    first, *others = list_items(below)
    if not (limits := read_range(first)):
        raise ValueError("Write the range as k, k = 1, k < q or k > q.")
    name, start, stop = limits
    if others:
        inner = Tree("factor", [operator, Tree("subscript", [Tree("braces", others)])])
        operand = Tree("term", [inner, *operand.children])
    index = make_index(resolver, str(name))
    outer_sizes = resolver.index_sizes.pop(index.value, set())
    body = resolver.bind({str(name): index}).evaluate(operand)
    start, stop = resolve_limits(
        resolver, index, start, (above, 0) if above else stop, name
    )
    resolver.index_sizes[index.value] = outer_sizes
    combine = al.total if operator == "sum" else al.product
    return combine(body, index.value, stop, start=start)


def evaluate_dots(resolver: Resolver, first: Node, dots: Node, last: Node) -> Formula:
    name = next(x for x in [*"jklmst", "j'"] if x not in _list_names(first, last))
    placeholder = Token("NAME", "#", unwrap(dots).start_pos)
    if general := generalize_terms(first, last, placeholder):
        term, start, stop = general
        index = make_index(resolver, name)
        limits = [resolver.evaluate_index(bound) for bound in (start, stop)]
        ends = [resolver.bind({"#": limit}).evaluate(term).value for limit in limits]
        if ends == [resolver.evaluate(end).value for end in (first, last)]:
            while any(end.has(index.value) for end in ends):
                index = make_index(resolver, index.latex + "'")
            body = resolver.bind({"#": index}).evaluate(term)
            resolver.index_sizes.pop(index.value, None)
            return al.total(body, index.value, limits[1].value, start=limits[0].value)
    raise resolver.make_error("These two terms must differ in one index only.", first)


def make_index(resolver: Resolver, name: str) -> Formula:
    """Return a summation index that captures no index of an enclosing scope."""
    enclosing = {
        str(symbol)
        for binding in resolver.scope.values()
        if not binding.source and binding.value is not None
        for symbol in binding.value.value.atoms(sp.Symbol)
    }
    while name in enclosing:
        name += "'"
    return Formula(al.indices(name), name)


def resolve_limits(
    resolver: Resolver, index: Formula, start: Bound, stop: Bound, node: Node
) -> tuple[Any, Any]:
    """Return the limits. With no stop, it is the size that the index ran over."""
    limits = [
        bound and resolver.evaluate_index(bound[0]).value + bound[1]
        for bound in (start, stop)
    ]
    sizes = resolver.index_sizes.pop(index.value, set())
    if stop is None and len(sizes) != 1:
        cause = f"The range of {index.latex} is not clear. Write both its limits."
        raise resolver.make_error(cause, node)
    return limits[0] if start else sp.S.One, limits[1] if stop else sizes.pop()


def strip_partial(node: Node) -> Node | None:
    r"""Return the x of ``{\partial x}``, or None."""
    term = unwrap(node)
    if is_tree(term, "term") and is_token(unwrap(term.children[0]), "PARTIAL"):
        return Tree("term", term.children[1:])
    return None


def is_derivative_operator(node: Node) -> bool:
    return (
        is_tree(node, "fraction")
        and is_token(unwrap(node.children[1]), "PARTIAL")
        and strip_partial(node.children[2]) is not None
    )


def _list_names(*nodes: Node) -> set[str]:
    return {str(x) for node in nodes for x in node.scan_values(lambda _: True)}
