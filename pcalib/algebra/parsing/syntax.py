"""The grammar of an expression, and the division of a display into chains.

The grammar leaves a product as a flat list of factors. Whether ``L(x)`` is a call or a
product depends on the type of ``L``, which only the interpreter knows.
"""

from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from typing import Any

from lark import Lark, Token, Tree, UnexpectedInput

from pcalib.algebra.parsing.tokens import CLOSING, OPENING, ParseError

GRAMMAR = """
expression: SIGN? term (SIGN term)*
term: factor (((TIMES | SLASH) SIGN?)? factor)*
factor: primary (subscript | superscript | TRANSPOSE | PRIME | PERCENT)*
subscript: _SUBSCRIPT primary
superscript: _POWER SIGN? primary

?primary: NAME | NUMBER | FUNCTION | OPERATOR | DOTS | PARTIAL
    | OPEN _items CLOSE -> brackets
    | _LBRACE _items _RBRACE -> braces
    | NORM_OPEN expression NORM_CLOSE -> norm
    | ABS_OPEN expression ABS_CLOSE -> absolute
    | FRAC primary primary -> fraction
    | ROOT primary -> root
    | UNDERBRACE primary _SUBSCRIPT primary -> underbrace
    | BEGIN row (NEWLINE row)* END -> matrix
row: expression (ALIGN expression)*

_items: item (COMMA item)*
?item: expression | COLON | condition
condition: expression ((RELATION | RANGE) expression)+

%declare NAME NUMBER FUNCTION OPERATOR DOTS PARTIAL SIGN TIMES SLASH TRANSPOSE PRIME
%declare PERCENT OPEN CLOSE _LBRACE _RBRACE NORM_OPEN NORM_CLOSE ABS_OPEN ABS_CLOSE FRAC
%declare ROOT UNDERBRACE BEGIN END NEWLINE ALIGN COMMA COLON RELATION RANGE _SUBSCRIPT
%declare _POWER
"""
_CONTINUATIONS = {"SIGN", "TIMES", "SLASH", "RELATION"}

type Node = Any  # A lark Tree or Token.


@dataclass
class ChainSyntax:
    """Expressions joined by relations. `sources` has each expression's own text."""

    expressions: list[Node] = field(default_factory=list)
    operators: list[Token] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)


@cache
def _build_parser() -> Lark:
    return Lark(GRAMMAR, parser="lalr", lexer="basic", start=["expression", "item"])


def parse_tokens(tokens: list[Token], text: str, start: str = "expression") -> Node:
    """Return the syntax tree of one expression."""
    parser = _build_parser().parse_interactive("", start=start)
    try:
        for token in tokens:
            parser.feed_token(token)
        return parser.feed_eof()
    except UnexpectedInput as error:
        token = error.token  # type: ignore[attr-defined]
        if token.type == "$END":
            end = tokens[-1].end_pos if tokens else len(text)
            raise ParseError("An expression is missing.", text, end or 0) from None
        cause = {
            "RELATION": "Expected one expression here, with no relation sign.",
            "COMMA": "Unexpected comma. The decimal mark is a point.",
        }.get(token.type, f"Unexpected {text[token.start_pos : token.end_pos]}.")
        raise ParseError(cause, text, token.start_pos or 0) from None


def parse_chains(
    tokens: list[Token], text: str
) -> tuple[list[ChainSyntax], list[Node]]:
    """Return the chains of a display, and the quantifiers that follow them."""
    chains: list[ChainSyntax] = []
    quantifiers: list[Node] = []
    for segment in _split_segments(tokens, text):
        parts, operators = split_at(segment, "RELATION")
        if segment[0].type == "FOR":
            quantifiers.append(parse_tokens(segment[1:], text, "item"))
        elif quantifiers or split_at(segment, "RANGE")[1]:
            quantifiers.append(parse_tokens(segment, text, "item"))
        else:
            for part, operator in zip(parts, operators, strict=False):
                if not part:
                    cause = "An expression is missing before this relation."
                    raise ParseError(cause, text, operator.start_pos or 0)
            trees = [parse_tokens(part, text) for part in parts]
            sources = [text[part[0].start_pos : part[-1].end_pos] for part in parts]
            chains.append(ChainSyntax(trees, operators, sources))
    if not chains:
        raise ParseError("An expression is missing.", text, len(text))
    return chains, quantifiers


def split_at(tokens: list[Token], *kinds: str) -> tuple[list[list[Token]], list[Token]]:
    """Split at the tokens of these types that are outside all brackets."""
    parts: list[list[Token]] = [[]]
    separators, depth = [], 0
    for token in tokens:
        depth += (token.type in OPENING) - (token.type in CLOSING)
        if depth == 0 and token.type in kinds:
            parts.append([])
            separators.append(token)
        else:
            parts[-1].append(token)
    return parts, separators


def _split_segments(tokens: list[Token], text: str) -> list[list[Token]]:
    """Join continuation lines, and split at commas and before each "for"."""
    statements: list[list[Token]] = [[]]
    for aligned in split_at(_drop_layout(tokens), "NEWLINE")[0]:
        columns = split_at(aligned, "ALIGN")[0]
        line = _strip_text([token for column in columns for token in column], text)
        current = statements[-1]
        if line and current and current[-1].type not in _CONTINUATIONS:
            has_left_side = len(columns) > 1 and bool(columns[0])
            if has_left_side or line[0].type not in _CONTINUATIONS:
                statements.append([])
        statements[-1] += line
    segments = []
    for statement in statements:
        parts, separators = split_at(statement, "COMMA", "FOR", "PERIOD", "COLON")
        for part, separator in zip(parts, [None, *separators], strict=True):
            if part:
                is_quantifier = separator is not None and separator.type == "FOR"
                segments.append([separator, *part] if is_quantifier else part)
    return segments  # type: ignore[return-value]


def _drop_layout(tokens: list[Token]) -> list[Token]:
    """Remove line breaks inside brackets, except those that lay out a matrix."""
    kept, stack = [], []
    for token in tokens:
        if token.type in OPENING:
            stack.append(token.type)
        elif token.type in CLOSING:
            stack.pop()
        if token.type not in ("NEWLINE", "ALIGN") or stack[-1:] in ([], ["BEGIN"]):
            kept.append(token)
    return kept


def _strip_text(line: list[Token], text: str) -> list[Token]:
    """Remove reasons. Words between two formulas could change their meaning."""
    for token, following in pairwise(line):
        is_last = following.type in ("TEXT", "COMMA", "PERIOD")
        if token.type == "TEXT" and not is_last:
            cause = 'Only "and" and "for" can stand before a formula.'
            raise ParseError(cause, text, token.start_pos or 0)
    return [token for token in line if token.type != "TEXT"]


def list_tokens(node: Node) -> list[Token]:
    """Return the tokens under a node, from left to right."""
    if isinstance(node, Token):
        return [node]
    return list(node.scan_values(lambda value: isinstance(value, Token)))


def list_items(node: Node) -> list[Node]:
    """Return the comma-separated items in brackets, or else the node alone."""
    if not is_tree(node, "brackets", "braces"):
        return [node]
    punctuation = ("OPEN", "CLOSE", "COMMA")
    return [child for child in node.children if not is_token(child, *punctuation)]


def unwrap(node: Node) -> Node:
    """Descend through the nodes that have a single child."""
    while is_tree(node, "expression", "term", "factor", "braces"):
        if len(node.children) != 1:
            break
        node = node.children[0]
    return node


def is_tree(node: Node, *rules: str) -> bool:
    return isinstance(node, Tree) and node.data in rules


def is_token(node: Node, *kinds: str) -> bool:
    return isinstance(node, Token) and node.type in kinds
