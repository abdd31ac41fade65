"""Check the displays of a saved notebook, reading their LaTeX from its Markdown."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np

from pcalib.algebra.parsing.bindings import Binding, collect_dependencies
from pcalib.algebra.parsing.context import Chain, Context
from pcalib.algebra.parsing.tokens import RELATION, ParseError
from pcalib.algebra.scope import NUMERICAL
from pcalib.display import Note
from pcalib.pagecheck import markdown
from pcalib.pagecheck.errors import CheckFailed
from pcalib.pagecheck.results import Result, prove_chains
from pcalib.pagecheck.rounding import check_rounding

ASSUMED = "assumed"
PROSE = "in prose only"


class Page:
    """The checks of one notebook, which is read from `path` as it was last saved.

    A display is named by its equation label, or by a first line ``% name``. A formula
    in the running text is named by quoting it, dollar signs included.
    """

    def __init__(self, path: str | Path) -> None:
        self.cells = json.loads(Path(path).read_text(encoding="utf-8"))["cells"]
        self.markdown = markdown.join_markdown(self.cells)
        self.displays = markdown.find_displays(self.cells)
        self.context = Context()
        # For each proved display, the functions that prove other LaTeX in its place.
        self.provers: dict[str, list[Callable[[str], Result]]] = {}
        self._results: dict[str, Result] = {}
        self._relation_counts: dict[str, Counter[str]] = {}
        self._definitions: dict[str, list[Binding]] = {}
        self._unused_premises: set[str] = set()
        self._used_bindings: set[Binding] = set()

    def declare(self, *lines: str, assuming: str = "") -> None:
        """Declare symbols, as in ``W: orthonormal p x q``, or define them, ``E = CY``.

        `assuming` names the theorem that justifies these lines, if they need one.
        """
        self.context.declare(*lines, assumption=assuming)

    def define(
        self, name: str, *, given: Iterable[str] = (), assuming: str = ""
    ) -> None:
        """Bind a display's left side to its right side, and prove any later steps."""
        latex, context = self._get_latex(name), self.context.copy()
        premises = self._read_given(given)

        def prove_latex(text: str) -> Result:
            chains = context.copy().define(text, assuming)[1]
            return prove_chains(name, [x for x in chains if x.operators], premises)

        bindings, chains = self._parse(name, self.context.define, latex, assuming)
        self._definitions[name] = bindings
        self._count_relations(name, defined=len(bindings))
        if _count_steps(chains):
            self._accept_proof(name, prove_latex(latex), premises)
            self.provers.setdefault(name, []).append(prove_latex)
            self._used_bindings.update(bindings)

    def suppose(self, name: str) -> None:
        """Take a display as a hypothesis, which a later check must list in `given`."""
        chains = self._parse(name, self.context.parse_chains, self._get_latex(name))
        self._results[name] = Result(chains, chains)
        self._unused_premises.add(name)
        self._count_relations(name, supposed=_count_steps(chains))

    def prove(
        self,
        name: str,
        *,
        given: Iterable[str] = (),
        for_all: str = "",
        example: Iterable[str] = (),
        of: str | None = None,
        clause: str | None = None,
    ) -> None:
        """Prove each step of a display. It can then be a hypothesis of later checks.

        `given` lists earlier results by name, and hypotheses as formulas. `for_all`
        quantifies an index, as in ``j <= q``. `clause` says which clause of the
        statement `of` this display is; it must then be printed in that statement.
        `example` lists equations for a case in which the hypotheses hold. They guide
        the instances, and are not hypotheses of the proof.
        """
        latex = self._get_latex(name, of if clause else None)
        premises, context = self._read_given(given), self.context.copy()
        case = context.parse_hypotheses("\n".join(example))

        def prove_latex(text: str) -> Result:
            text += f" for {for_all}" if for_all else ""
            chains = self._parse(name, context.parse_chains, text)
            return prove_chains(name, chains, premises, case)

        self._accept_proof(name, prove_latex(latex), premises, of, clause)
        self.provers.setdefault(name, []).append(prove_latex)

    def lemma(
        self,
        name: str,
        text: str,
        *,
        given: Iterable[str] = (),
        example: Iterable[str] = (),
    ) -> None:
        """Prove, silently, an intermediate result that the page does not print."""
        if any(display.name == name for display in self.displays):
            raise ValueError(f"{name} is already the name of a display.")
        chains = self._parse(name, self.context.parse_chains, text)
        case = self.context.parse_hypotheses("\n".join(example))
        self._results[name] = prove_chains(name, chains, self._read_given(given), case)

    def assume(
        self,
        title: str,
        *relations: str,
        of: str | None = None,
        clause: str | None = None,
    ) -> None:
        """Take a known theorem on trust. Checks that list `title` in `given` say so.

        Each of `relations` is a formula, or the name of a display.
        """
        chains = []
        for text in relations:
            if any(display.name == text for display in self.displays):
                self._report_unchecked(text, f"Assumed: {title}.", assumptions=[title])
                text = self._get_latex(text)
            chains += self._parse(title, self.context.parse_chains, text)
        self._results[title] = Result(chains, assumptions=frozenset([title]))
        if clause:
            _report(
                f"Assumed: {title}.", of=of, clause=clause, scope=ASSUMED, claim=title
            )

    def leave_in_prose(self, *, of: str, clause: str) -> None:
        """Record a clause of the statement `of` that only the written proof covers."""
        _report(f"In prose only: {clause}", of=of, clause=clause, scope=PROSE, claim="")

    def quote(self, name: str, *values: Any, of: str | None = None) -> None:
        """Check that the numbers of a display, in order, are roundings of `values`."""
        latex = self._get_latex(name)
        numbers = np.concatenate([np.array(x, dtype=float).ravel() for x in values])
        check_rounding(numbers, markdown.list_numbers(latex))
        self._count_relations(name, numerical=_count_signs(latex))
        claim = "The printed numbers agree with the computed ones."
        line = f"Checked numerically: {name}."
        _report(line, of=of, scope=NUMERICAL, claim=claim, display=name)

    def skip(self, name: str, reason: str) -> None:
        """Leave a display unchecked. The site shows `reason` beside it."""
        if not reason.strip():
            raise ValueError(f"{name} needs a reason to be left unchecked.")
        self._report_unchecked(name, reason)

    def finish(self) -> None:
        """Fail unless every display and every quoted number is accounted for."""
        faults = [
            f"No check accounts for the display {x.name or x.latex}"
            for x in self.displays
            if x.name not in self._relation_counts
        ]
        faults += [
            f"No proved step uses the definition {name}"
            for name, bindings in self._definitions.items()
            if not self._used_bindings.intersection(bindings)
        ]
        faults += [
            f"No check uses the hypothesis {x}" for x in sorted(self._unused_premises)
        ]
        faults += [
            f"The prose beside checks.quoted does not print {text}"
            for text in markdown.find_unprinted_quotations(self.cells)
        ]
        if faults:
            raise CheckFailed("\n".join(faults))
        counts = sum(self._relation_counts.values(), Counter[str]())
        listed = ", ".join(f"{count} {kind}" for kind, count in sorted(counts.items()))
        _report(f"Relations in displays: {listed or 'none'}.", relations=dict(counts))

    def _get_latex(self, name: str, statement_label: str | None = None) -> str:
        """Return the LaTeX of a display or of a quoted inline formula."""
        if name.startswith("$"):
            latex = printed = name
        else:
            matches = [x.latex for x in self.displays if x.name == name]
            if len(matches) != 1:
                raise CheckFailed(
                    f"The saved page has {len(matches)} displays named {name}."
                )
            latex = printed = matches[0]
        statement = markdown.find_statement(self.markdown, statement_label or "")
        if "".join(printed.split()) not in "".join(
            (statement or self.markdown).split()
        ):
            location = statement_label if statement else "the saved page"
            raise CheckFailed(f"{name} is not printed in {location}.")
        return latex.strip("$")

    def _parse[T](self, name: str, parse: Callable[..., T], *arguments: str) -> T:
        try:
            return parse(*arguments)
        except ParseError as error:
            error.add_note(f"This is in {name}.")
            raise

    def _read_given(self, given: Iterable[str]) -> list[Result]:
        results = []
        for text in [given] if isinstance(given, str) else given:
            if text in self._results:
                self._unused_premises.discard(text)
                results.append(self._results[text])
            elif text.startswith("$") or not _count_signs(text):
                raise ValueError(f"{text} has not been proved, supposed or assumed.")
            else:
                chains = self._parse(text, self.context.parse_chains, text)
                results.append(Result(chains, chains))
        return results

    def _count_relations(self, name: str, **counts: int) -> None:
        """Record a display's relations. A display that is proved twice counts once."""
        if not name.startswith("$"):
            known = self._relation_counts.get(name, Counter())
            self._relation_counts[name] = known | Counter(counts)

    def _report_unchecked(self, name: str, reason: str, **metadata: Any) -> None:
        self._count_relations(name, unchecked=_count_signs(self._get_latex(name)))
        line = f"Not checked: {name}. {reason}"
        _report(line, display=name, reason=reason, **metadata)

    def _accept_proof(
        self,
        name: str,
        result: Result,
        premises: list[Result],
        of: str | None = None,
        clause: str | None = None,
    ) -> None:
        self._results[name] = result
        self._used_bindings |= result.bindings
        self._count_relations(name, proved=_count_steps(result.chains))
        supports = [*result.hypotheses, *(x for p in premises for x in p.chains)]
        _report(
            f"Proved ({result.scope}): {name}.",
            of=of,
            clause=clause,
            scope=result.scope,
            claim=name if name.startswith("$") else "",
            display=name,
            hypotheses=[
                x.latex for chain in result.hypotheses for x in chain.relations
            ],
            assumptions=sorted(result.assumptions),
            provisos=sorted(result.provisos),
            problem={
                "symbols": _format_symbols(result.bindings),
                "hypotheses": "\n".join(
                    dict.fromkeys(" ".join(x.lines) for x in supports)
                ),
                "steps": "\n".join(
                    line for chain in result.chains for line in chain.lines
                ),
            },
        )


def _format_symbols(bindings: Iterable[Binding]) -> str:
    """Return the declarations and definitions in order, with the integers first."""
    sources = [binding.source for binding in collect_dependencies(bindings)]
    lines = []
    for suffix in (": size", ": index"):
        names = [x.removesuffix(suffix) for x in sources if x.endswith(suffix)]
        lines += [", ".join(dict.fromkeys(names)) + suffix] if names else []
    others = [x for x in sources if not x.endswith((": size", ": index"))]
    return "\n".join(lines + others)


def _count_steps(chains: list[Chain]) -> int:
    return sum(len(chain.operators) for chain in chains)


def _count_signs(latex: str) -> int:
    """Count the relation signs, other than those under a summation sign."""
    return len(RELATION.findall(re.sub(r"_\{[^{}]*\}", "", latex)))


def _report(line: str, **metadata: Any) -> None:
    """Show one line. nbval compares the plain text too, which holds the proved steps,
    so that it notices even an edit that leaves a display true."""
    steps = metadata.get("problem", {}).get("steps", "")
    Note(line, f"{line} {steps}".strip(), {"pcalib": metadata}).show()
