"""Read subscripts, index ranges, and sums that are written with dots."""

from lark import Token, Tree

from pcalib.algebra.parsing.syntax import Node, is_token, is_tree, list_items, unwrap

type Bound = tuple[Node, int] | None  # An expression and an offset; None is inferred.


def split_subscript(node: Node, expected_count: int) -> list[Node] | None:
    """Return the indices in ``_{jk}``, ``_{12}`` or ``_{j,k+1}``, or else None."""
    items = list_items(node)
    if len(items) == 1 and is_tree(term := unwrap(items[0]), "term"):
        atoms = [unwrap(factor) for factor in term.children]
        if all(is_token(atom, "NAME", "NUMBER") for atom in atoms):
            items = atoms
    if (
        len(items) == 1
        and is_token(number := unwrap(items[0]), "NUMBER")
        and expected_count == len(number) == 2
    ):
        items = [number.update(value=digit) for digit in number]
    return items if len(items) == expected_count else None


def read_range(node: Node) -> tuple[Token, Bound, Bound] | None:
    """Return the index, start and stop of ``j``, ``j < k`` or ``j = 1..q``."""
    if not is_tree(node, "condition"):
        return (index, None, None) if is_token(index := unwrap(node), "NAME") else None
    operands = node.children[::2]
    operators = [".." if x.type == "RANGE" else str(x) for x in node.children[1::2]]
    index = unwrap(operands[0])
    start: Bound = None
    stop: Bound = None
    match operators:
        case ["="] | [">="] | [">"]:
            start = operands[1], int(operators == [">"])
        case ["<="] | ["<"]:
            stop = operands[1], -int(operators == ["<"])
        case ["=", ".."]:
            start, stop = (operands[1], 0), (operands[2], 0)
        case ["<=" | "<" as first, "<=" | "<" as second]:
            index = unwrap(operands[1])
            start = operands[0], int(first == "<")
            stop = operands[2], -int(second == "<")
        case _:
            return None
    return (index, start, stop) if is_token(index, "NAME") else None


def generalize_terms(
    first: Node, last: Node, index: Token
) -> tuple[Node, Node, Node] | None:
    """Return the general term of ``first + ... + last``, and its first and last index.

    The two terms must differ only in one subscript, which `index` replaces.
    """
    differences: list[tuple[Node, Node]] = []

    def generalize(left: Node, right: Node) -> Node:
        if left == right:
            return left
        if is_tree(left, "subscript") and is_tree(right, "subscript"):
            return Tree("subscript", [generalize_subscript(left, right)])
        if (
            isinstance(left, Tree)
            and is_tree(right, left.data)
            and len(left.children) == len(right.children)
        ):
            return Tree(
                left.data,
                list(map(generalize, left.children, right.children, strict=False)),
            )
        raise LookupError

    def generalize_subscript(left: Node, right: Node) -> Node:
        for count in (2, 1):
            starts, stops = (
                split_subscript(x.children[0], count) for x in (left, right)
            )
            if starts and stops:
                pairs = list(zip(map(unwrap, starts), map(unwrap, stops), strict=True))
                differences.extend(pair for pair in pairs if pair[0] != pair[1])
                return Tree("braces", [a if a == b else index for a, b in pairs])
        raise LookupError

    try:
        term = generalize(first, last)
    except LookupError:
        return None
    return (term, *differences[0]) if len(set(differences)) == 1 else None
