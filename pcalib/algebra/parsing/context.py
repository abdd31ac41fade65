"""Read declarations, definitions, hypotheses and chains of relations from text."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

from pcalib.algebra.formula import Formula
from pcalib.algebra.parsing.bindings import Binding, join_key, list_words, make_key
from pcalib.algebra.parsing.declarations import make_symbol, split_declaration
from pcalib.algebra.parsing.indices import read_range, split_subscript
from pcalib.algebra.parsing.interpreter import Interpreter
from pcalib.algebra.parsing.operators import make_index, resolve_limits
from pcalib.algebra.parsing.syntax import (
    ChainSyntax,
    Node,
    is_token,
    is_tree,
    list_items,
    list_tokens,
    parse_chains,
    parse_tokens,
    split_at,
    unwrap,
)
from pcalib.algebra.parsing.tokens import ParseError, tokenize
from pcalib.algebra.relation import IndexRange, Relation
from pcalib.algebra.vocabulary import named, sizes


@dataclass(frozen=True)
class Chain:
    """Formulas joined by operators, for every index in `ranges`.

    `lines` is the chain as text, one step to a line. `bindings` are the names it uses.
    """

    formulas: list[Formula]
    operators: list[str]
    ranges: tuple[IndexRange, ...]
    lines: list[str]
    bindings: frozenset[Binding]

    @property
    def relations(self) -> list[Relation]:
        """One relation for each step."""
        pairs = zip(pairwise(self.formulas), self.operators, strict=True)
        return [Relation(a, operator, b, self.ranges) for (a, b), operator in pairs]


def parse_formula(text: str, symbols: Mapping[str, Any]) -> Formula:
    r"""Read a formula written in LaTeX, or as one would type it.

    `symbols` maps each name, as it is written, to its declaration. An undeclared name
    or a mismatch of shapes raises a `ValueError` that gives the position and the cause.

    Examples
    --------
    >>> from pcalib import algebra as al
    >>> p, q = al.sizes("p q")
    >>> symbols = {"W": al.matrix("W", p, q), "S": al.symmetric("S", p)}
    >>> parse_formula("tr(W' S W)", symbols)
    \operatorname{tr}(W^{\top} S W)
    """
    return Context(symbols).parse_formula(text)


class Context:
    """The symbols and definitions in force, and the reading of text in terms of them.

    Examples
    --------
    >>> context = Context()
    >>> context.declare("Y: matrix n x p", "C: centering n", "E = C Y")
    >>> context.parse_chains("E' E = Y' C Y")[0].operators
    ['=']
    """

    def __init__(self, symbols: Mapping[str, Any] | None = None) -> None:
        self.scope: dict[str, Binding] = {
            make_key(name): Binding(Formula.of(value), name)
            for name, value in (symbols or {}).items()
        }

    def copy(self) -> Context:
        duplicate = Context()
        duplicate.scope = dict(self.scope)
        return duplicate

    def declare(self, *texts: str, assumption: str = "") -> None:
        """Read lines such as ``A, B: matrix n x p``, or definitions such as ``E = CY``.

        A name that is declared again has its new meaning from then on.
        """
        for line in filter(str.strip, "\n".join(texts).splitlines()):
            if parts := split_declaration(line.strip()):
                for name in parts[0]:
                    self._declare_symbol(name, *parts[1:], assumption)
            elif any(chain.operators for chain in self.define(line, assumption)[1]):
                raise ParseError("A definition has one equals sign.", line, 0)

    def define(
        self, text: str, assumption: str = ""
    ) -> tuple[list[Binding], list[Chain]]:
        """Bind the name on the left of each chain to the expression after it.

        Return the bindings, and what remains of each chain, which needs a proof.
        """
        bindings, remainders = [], []
        words = {x: x for x in re.findall(r"^\s*([a-zA-Z]{2,})\s*=", text)}
        words = {x: make_key(x) for x in words} | list_words(self.scope)
        chains, quantifiers = parse_chains(tokenize(text, words), text)
        for chain in chains:
            if chain.operators[:1] != ["="]:
                cause = "Write a declaration, x: vector p, or a definition, E = C Y."
                raise ParseError(cause, text, 0)
            rest = ChainSyntax(
                chain.expressions[1:], chain.operators[1:], chain.sources[1:]
            )
            remainders.append(self._interpret(text, rest, quantifiers))
            key, binding = self._make_binding(text, chain, quantifiers, remainders[-1])
            self.scope[key] = replace(binding, assumption=assumption)
            bindings.append(self.scope[key])
        return bindings, remainders

    def parse_formula(self, text: str) -> Formula:
        """Read one expression."""
        tokens = tokenize(text, list_words(self.scope))
        return Interpreter(text, self.scope).evaluate(parse_tokens(tokens, text))

    def parse_chains(self, text: str) -> list[Chain]:
        """Read a display: chains of relations, with an optional ``for j < k``."""
        chains, quantifiers = parse_chains(tokenize(text, list_words(self.scope)), text)
        return [self._interpret(text, chain, quantifiers) for chain in chains]

    def parse_hypotheses(self, text: str) -> list[Relation]:
        """Read one hypothesis from each line."""
        relations = []
        for line in filter(str.strip, text.splitlines()):
            for chain in self.parse_chains(line):
                if not chain.operators:
                    raise ParseError("A hypothesis needs a relation sign.", line, 0)
                relations += chain.relations
        return relations

    def parse_steps(self, text: str) -> list[Chain]:
        """Read a derivation with one step to a line.

        A line that starts with a relation sign continues the chain, and so does a line
        that has none, as if it started with "=". Any other line starts a new chain.
        """
        statements: list[str] = []
        for line in filter(str.strip, text.splitlines()):
            parts, operators = split_at(tokenize(line), "RELATION")
            if statements and not (operators and parts[0]):
                statements[-1] += f"\n{'' if operators else '= '}{line}"
            else:
                statements.append(line)
        return [chain for text in statements for chain in self.parse_chains(text)]

    def _declare_symbol(
        self, name: str, kind: str, shape: str, flags: list[str], assumption: str
    ) -> None:
        source = " ".join(filter(None, [f"{name}:", kind, shape, *flags]))
        texts = re.split(r"\s+x\s+|\s*(?:×|\\times)\s*", shape) if shape else []
        if kind != "gradient":
            for size in re.findall(
                r"(?<![\\a-zA-Z])[a-zA-Z](?![a-zA-Z_])", " ".join(texts)
            ):
                if size not in self.scope:
                    self.scope[size] = Binding(
                        Formula(sizes(size), size), f"{size}: size"
                    )
        chains = [self.parse_chains(text)[0] for text in texts]
        key = r"\nabla" if kind == "gradient" else make_key(name)
        arguments = [chain.formulas[0] for chain in chains]
        used = frozenset(x for chain in chains for x in chain.bindings)
        value = make_symbol(key, kind, arguments, flags, source)
        if kind == "basis":  # The value is the size of the vectors e_j.
            key = join_key(key, "#")
        self.scope[key] = Binding(
            value, source, used, kind == "index", assumption=assumption
        )

    def _interpret(
        self, text: str, chain: ChainSyntax, quantifiers: list[Node]
    ) -> Chain:
        interpreter = Interpreter(text, self.scope)
        limits = []
        for quantifier in quantifiers:
            if not (bounds := read_range(quantifier)):
                cause = "Write the range as k, k < q, k > q or k = 1..q."
                raise interpreter.make_error(cause, quantifier)
            index = make_index(interpreter, str(bounds[0]))
            interpreter = interpreter.bind({str(bounds[0]): index})
            limits.append((index, *bounds[1:], quantifier))
        formulas = interpreter.evaluate_together(chain.expressions)
        for operator in chain.operators:
            if operator == "≈":
                raise interpreter.make_error("An approximation has no proof.", operator)
        ranges = tuple(
            (index.value, *resolve_limits(interpreter, index, *bounds))
            for index, *bounds in limits
            if len(limits) > 1 or any(x.value.has(index.value) for x in formulas)
        )
        lines = [_join_lines(source) for source in chain.sources]
        lines[1:] = [
            f"{a} {b}" for a, b in zip(chain.operators, lines[1:], strict=True)
        ]
        lines[:2] = [" ".join(lines[:2])]
        if ranges:
            lines[-1] += " for " + ", ".join(_get_source(x, text) for x in quantifiers)
        used = frozenset(binding for binding in interpreter.used if binding.source)
        return Chain(formulas, list(map(str, chain.operators)), ranges, lines, used)

    def _make_binding(
        self, text: str, chain: ChainSyntax, quantifiers: list[Node], rest: Chain
    ) -> tuple[str, Binding]:
        """Bind ``E``, ``V_q``, a family ``h_j``, or a function ``L(a, w)``."""
        head, body = unwrap(chain.expressions[0]), chain.expressions[1]
        source = f"{_join_lines(chain.sources[0])} = {_join_lines(chain.sources[1])}"
        if rest.ranges:
            source += " for " + ", ".join(_get_source(x, text) for x in quantifiers)
        factor, *calls = head.children if is_tree(head, "term") else [head]
        name, *scripts = factor.children if is_tree(factor, "factor") else [factor]
        while scripts and is_token(scripts[0], "PRIME"):
            name = name.update(value=name + scripts.pop(0))
        is_subscripted = len(scripts) == 1 and is_tree(scripts[0], "subscript")
        is_call = (
            len(calls) == 1 and is_tree(unwrap(calls[0]), "brackets") and not scripts
        )
        is_plain = not calls and (is_subscripted or not scripts)
        if not (is_token(name, "NAME") and (is_plain or is_call)):
            cause = "The left side of a definition must be one name."
            raise Interpreter(text, self.scope).make_error(cause, head)
        key, parameters = str(name), []
        if is_call:
            parameters = [_get_key(item) for item in list_items(unwrap(calls[0]))]
            if missing := [x for x in parameters if x not in self.scope]:
                raise ParseError(f"{missing[0]} is not declared.", text, name.start_pos)
        elif is_subscripted:
            subscript = scripts[0].children[0]
            nodes = split_subscript(subscript, 2) or [subscript]
            indices = {key for key, binding in self.scope.items() if binding.is_index}
            indices |= {str(index) for index, _, _ in rest.ranges}
            parameters = [_get_key(node) for node in nodes]
            if not indices.issuperset(parameters):
                parameters = []
            key = join_key(
                key, "#" * len(parameters) or "".join(list_tokens(subscript))
            )
        used = rest.bindings | {self.scope[x] for x in parameters if x in self.scope}
        value = named(key, rest.formulas[0])
        if not parameters:
            return key, Binding(value, source, used)
        scope = dict(self.scope)
        return key, Binding(value, source, used, False, tuple(parameters), body, scope)


def _get_key(node: Node) -> str:
    name, *subscript = list_tokens(node)
    return join_key(name, "".join(subscript)) if subscript else str(name)


def _get_source(node: Node, text: str) -> str:
    tokens = list_tokens(node)
    return text[tokens[0].start_pos : tokens[-1].end_pos]


def _join_lines(source: str) -> str:
    """Put an expression of an aligned display on one line."""
    if "matrix}" not in source:
        source = re.sub(r"\\\\(\[.*?\])?|&|\\q?quad|\{\}", " ", source)
    source = re.sub(r"\\(left|right|[bB]igg?[lr]?)(?![a-zA-Z])", "", source)
    return " ".join(source.split())
