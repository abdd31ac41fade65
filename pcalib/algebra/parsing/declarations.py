"""The short form of a declaration, such as ``W: orthonormal p x q``."""

import re
from collections.abc import Callable
from typing import Any

from pcalib.algebra import vocabulary as al
from pcalib.algebra.formula import Formula
from pcalib.algebra.parsing.tokens import ParseError

MAX_SIZE = 100
FLAGS = ("positive", "nonnegative", "descending")

# Each kind's constructor, and the numbers of sizes that it accepts.
KINDS: dict[str, tuple[Callable[..., Any], tuple[int, ...]]] = {
    "size": (lambda name: Formula(al.sizes(name), name), (0,)),
    "index": (lambda name: Formula(al.indices(name), name), (0,)),
    "scalar": (al.scalar, (0,)),
    "vector": (al.vector, (1,)),
    "unit": (al.unit, (1,)),
    "matrix": (al.matrix, (2,)),
    "symmetric": (al.symmetric, (1,)),
    "diagonal": (al.diagonal, (1,)),
    "orthogonal": (lambda name, size: al.orthonormal(name, size, size), (1,)),
    "orthonormal": (al.orthonormal, (2,)),
    "random": (al.random, (0, 1, 2)),
    "ones": (lambda name, size: al.named(name, al.ones(size)), (1,)),
    "centering": (lambda name, size: al.named(name, al.centering(size)), (1,)),
    "basis": (lambda _, size: Formula.of(size), (1,)),
}
_SYNONYMS = {"sizes": "size", "indices": "index", "centring": "centering"}


def split_declaration(line: str) -> tuple[list[str], str, str, list[str]] | None:
    """Return the names, kind, shape and flags, or None if `line` is a definition.

    >>> split_declaration("L, D: diagonal p, descending")
    (['L', 'D'], 'diagonal', 'p', ['descending'])
    """
    if not (match := re.fullmatch(r"([^=:]+):(.*)", line)):
        return None
    words = match[2].replace(",", " ").split()
    flags = [word for word in words if word in FLAGS]
    kind, *shape = [word for word in words if word not in FLAGS] or ["scalar"]
    kind = _SYNONYMS.get(kind, kind)
    if kind not in (*KINDS, "gradient"):
        cause = f"{kind} is not one of the kinds: {', '.join(KINDS)}."
        raise ParseError(cause, line, line.index(kind, match.end(1)))
    names = [name.strip() for name in match[1].split(",") if name.strip()]
    return names, kind, " ".join(shape), flags


def make_symbol(
    name: str, kind: str, arguments: list[Formula], flags: list[str], line: str
) -> Formula:
    """Return the symbol that `line` declares. For "gradient", that is the variable."""
    if kind == "gradient" and len(arguments) == 1:
        return arguments[0]
    constructor, counts = KINDS.get(kind, (al.scalar, (1,)))
    sizes = [argument.value for argument in arguments]
    if len(sizes) not in counts or not all(size.is_integer for size in sizes):
        example = ["no size", "one size, as in p", "two sizes, as in n x p"][counts[-1]]
        raise ParseError(f"The kind {kind} takes {example}.", line, line.index(":") + 1)
    if any(
        size.is_nonpositive or (size - MAX_SIZE).is_positive
        for size in sizes
        if size.is_number
    ):
        cause = f"A size is a letter, or a number from 1 to {MAX_SIZE}."
        raise ParseError(cause, line, line.index(":") + 1)
    try:
        return constructor(name, *sizes, **dict.fromkeys(flags, True))
    except TypeError:
        cause = f"The kind {kind} cannot be {' '.join(flags) or 'of this shape'}."
        raise ParseError(cause, line, line.index(":") + 1) from None
