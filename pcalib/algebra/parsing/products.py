"""Evaluate a term: its factors, their scripts, and the calls among them."""

from dataclasses import replace
from typing import Any, NamedTuple

from lark import Token, Tree

from pcalib.algebra import vocabulary as al
from pcalib.algebra.formula import Formula
from pcalib.algebra.nodes import is_matrix, shape
from pcalib.algebra.parsing import functions
from pcalib.algebra.parsing.indices import split_subscript
from pcalib.algebra.parsing.names import Resolver, UnknownSize
from pcalib.algebra.parsing.operators import apply_operator, is_derivative_operator
from pcalib.algebra.parsing.syntax import Node, is_token, is_tree, list_items, unwrap

ONES_ADVICE = r"For the vector of ones write ones, or \mathbf{1}."


class Factor(NamedTuple):
    """A factor, and the operator before it. `value` is None until I has a size."""

    operator: Node
    nodes: list[Node]
    value: Formula | None


def evaluate_product(resolver: Resolver, children: list[Node]) -> Formula:
    """Multiply from left to right. A sum or derivative takes all the rest."""
    pending, factors = list(children), []
    while pending:
        operator = pending.pop(0) if isinstance(pending[0], Token) else None
        is_negated = is_token(pending[0], "SIGN") and pending.pop(0) == "-"
        nodes, value = list(pending), None
        try:
            value = _take_factor(resolver, pending)
            value = -value if is_negated else value
        except UnknownSize:
            if len(children) == 1 or is_negated:
                raise
        factors.append(Factor(operator, nodes[: len(nodes) - len(pending)], value))
    result = factors[0].value or _size_factor(resolver, None, factors)
    for position, factor in enumerate(factors[1:], start=1):
        value = factor.value or _size_factor(resolver, result, factors[position:])
        with resolver.locate_errors(factor.nodes[0]):
            if factor.operator is None:
                _reject_ambiguity(resolver, factors[: position + 1], result, value)
            result = result / value if factor.operator == "/" else result * value
    return result


def _size_factor(
    resolver: Resolver, left: Formula | None, factors: list[Factor]
) -> Formula:
    """Evaluate the first of `factors`, giving I the size of the nearest matrix."""
    sizes = [shape(left.value)[1]] if left and is_matrix(left.value) else []
    sizes += [shape(x.value)[0] for *_, x in factors if x and is_matrix(x.value)]
    sized = replace(resolver, square_size=next(iter(sizes), None))
    return _take_factor(sized, list(factors[0].nodes))


def _reject_ambiguity(
    resolver: Resolver, factors: list[Factor], left: Formula, right: Formula
) -> None:
    """Refuse ``C 1``, ``2 3`` and ``a/bc``, where the last two factors are adjacent."""
    before, after = (unwrap(factor.nodes[0]) for factor in factors[-2:])
    if factors[-2].operator == "/":
        start = resolver.make_error("", after).position
        is_spaced = resolver.text[start - 1 : start].isspace()
        is_coefficient = len(factors) == 3 and is_token(
            unwrap(factors[0].nodes[0]), "NUMBER"
        )
        if not is_matrix(right.value) and not (is_coefficient and is_spaced):  # 1/n x
            raise ValueError("Add brackets: is this factor in the denominator?")
    elif is_token(before, "NUMBER") and is_token(after, "NUMBER"):
        raise ValueError("An operator is missing.")
    elif any(
        number in ("1", "11") and is_matrix(other.value)
        for number, other in [(before, right), (after, left)]
    ):
        raise ValueError(ONES_ADVICE)


def _take_factor(resolver: Resolver, pending: list[Node]) -> Formula:
    """Remove one factor from `pending`, with any arguments, and evaluate it."""
    factor = pending.pop(0)
    primary, *scripts = factor.children
    with resolver.locate_errors(factor):
        if is_token(primary, "OPERATOR") or is_derivative_operator(primary):
            operand, pending[:] = list(pending), []
            if not operand or isinstance(operand[0], Token):
                raise ValueError("This operator has nothing to act on.")
            return apply_operator(resolver, primary, scripts, Tree("term", operand))
        has_brackets = bool(pending) and _starts_with(pending[0], "brackets")
        is_expectation = primary == "E" and "E" not in resolver.scope and has_brackets
        if is_token(primary, "FUNCTION") or is_expectation:
            return _call_builtin(resolver, primary, scripts, pending)
        binding = resolver.scope.get(primary) if is_token(primary, "NAME") else None
        if binding and binding.parameters and has_brackets and not scripts:
            brackets, *scripts = pending.pop(0).children
            arguments = list(map(resolver.evaluate, list_items(brackets)))
            _check_arguments(binding, arguments)
            resolver.used.add(binding)
            listed = ", ".join(x.latex for x in arguments)
            value = al.named(
                f"{primary}({listed})", resolver.expand(binding, arguments)
            )
        else:
            value = _evaluate_base(resolver, primary, scripts)
        value = _apply_scripts(resolver, value, scripts)
        while pending and (entry := _read_brackets(resolver, value, pending[0])):
            value = _apply_scripts(resolver, entry, pending.pop(0).children[1:])
        return value


def _check_arguments(binding: Any, arguments: list[Formula]) -> None:
    expected = [shape(binding.scope[x].value.value) for x in binding.parameters]
    if [shape(x.value) for x in arguments] != expected:
        raise ValueError(f"Expected arguments of the shapes {expected}.")


def _evaluate_base(resolver: Resolver, primary: Node, scripts: list[Node]) -> Formula:
    """Evaluate a primary, and remove from `scripts` those that belong to it."""
    first = scripts[0] if scripts else None
    is_transposed = is_token(first, "TRANSPOSE", "PRIME")
    if is_token(primary, "NAME"):
        name = str(primary)
        while scripts and scripts[0] == "'" and name + "'" in resolver.scope:
            name += scripts.pop(0)
        if subscripts := [x for x in scripts if is_tree(x, "subscript")]:
            scripts.remove(subscripts[0])
            return resolver.resolve_subscripted(
                name, subscripts[0].children[0], primary
            )
        if name == "e" and name not in resolver.scope and is_tree(first, "superscript"):
            return functions.call_function(
                "exp", [_read_exponent(resolver, scripts.pop(0))]
            )
        return resolver.resolve_name(name, primary)
    if is_token(primary, "NUMBER") and is_transposed:
        raise ValueError(f"A number has no transpose. {ONES_ADVICE}")
    if (
        is_tree(primary, "norm")
        and is_tree(first, "superscript")
        and _read_exponent(resolver, scripts[0]).value == 2
    ):
        scripts.pop(0)
        return al.norm2(resolver.evaluate(primary.children[1]))
    value = resolver.evaluate(primary)
    is_list = is_tree(primary, "brackets") and len(list_items(primary)) > 1
    if is_list and is_transposed and shape(value.value)[1] == 1:
        scripts.pop(0)  # (1, 2) and (1, 2)' both mean a column.
    return value


def _apply_scripts(resolver: Resolver, value: Formula, scripts: list[Node]) -> Formula:
    if sum(is_tree(script, "superscript") for script in scripts) > 1:
        raise ValueError("Put brackets around one of these two powers.")
    for script in scripts:
        if is_token(script, "TRANSPOSE", "PRIME"):
            value = value.T
        elif is_token(script, "PERCENT"):
            value = value / 100
        elif is_tree(script, "superscript"):
            value = functions.raise_to_power(value, _read_exponent(resolver, script))
        else:
            count = sum(size != 1 for size in shape(value.value))
            if not (nodes := split_subscript(script.children[0], count)):
                raise ValueError(f"{value.latex} takes {count} indices.")
            value = resolver.select_entry(
                value, list(map(resolver.evaluate_index, nodes))
            )
    return value


def _read_exponent(resolver: Resolver, script: Node) -> Formula:
    exponent = resolver.evaluate(script.children[-1])
    return -exponent if script.children[0] == "-" else exponent


def _read_brackets(resolver: Resolver, matrix: Formula, factor: Node) -> Formula | None:
    """Return ``A[i, j]``, ``x[i]`` or ``V[:, k]``, if `factor` is such an index."""
    if not (is_matrix(matrix.value) and _starts_with(factor, "brackets")):
        return None
    brackets = factor.children[0]
    items = list_items(brackets)
    is_attached = not resolver.text[brackets.children[0].start_pos - 1].isspace()
    if brackets.children[0] != "[" or not is_attached:
        return None
    if len(items) == 2 and items[0] == ":":
        return resolver.select_column(matrix, resolver.evaluate_index(items[1]))
    indices = list(map(resolver.evaluate, items))
    if all(index.value.is_integer for index in indices):
        return resolver.select_entry(matrix, indices)
    return None


def _call_builtin(
    resolver: Resolver, name: Token, scripts: list[Node], pending: list[Node]
) -> Formula:
    """With no brackets, the argument ends at the next function or operator."""
    unsized = replace(resolver, square_size=None)
    if pending and _starts_with(pending[0], "brackets"):
        brackets, *later_scripts = pending.pop(0).children
        arguments = list(map(unsized.evaluate, list_items(brackets)))
        value = functions.call_function(name, arguments, brackets.children[0])
        return _apply_scripts(resolver, value, scripts + later_scripts)
    operand: list[Node] = []
    while pending and is_tree(pending[0], "factor"):
        if operand and is_token(pending[0].children[0], "FUNCTION", "OPERATOR"):
            break
        operand.append(pending.pop(0))
    if not operand:
        raise ValueError(f"{name} has no argument.")
    value = functions.call_function(name, [evaluate_product(unsized, operand)])
    return _apply_scripts(resolver, value, scripts)


def _starts_with(factor: Node, rule: str) -> bool:
    return is_tree(factor, "factor") and is_tree(factor.children[0], rule)
