"""Typeset a chain of steps, and show it in a notebook or a terminal."""

import builtins
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from pcalib.algebra.scope import ALL_SIZES, EXACT, FIXED_SIZE, NUMERICAL

LINE_WIDTH = 48  # Printed characters in a line, before a long sum is broken.
PAGE_WIDTH = 68  # Printed characters in a row, before reasons move under their steps.

_OPENING = {
    ALL_SIZES: "Checked for all sizes.",
    FIXED_SIZE: "Checked symbolically, at a fixed size.",
    EXACT: "Checked exactly, on one instance.",
    NUMERICAL: "Checked numerically.",
}
_BREAK = r" \\ &\qquad {}"
_SCRIPT = re.compile(r"[_^](?:\{[^{}]*\}|.)")
_UNPRINTED = re.compile(r"[{}$^_ ]")
_TOKEN = re.compile(r"\\lVert|\\rVert|\\begin|\\end|[][(){}]| [+-] ")


@dataclass(frozen=True, repr=False)
class Note:
    """Markdown for a notebook, with a plain summary and data for the book's ledger."""

    markdown: str
    plain: str
    metadata: dict[str, Any] = field(default_factory=dict)

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, str], dict[str, Any]]:
        return {"text/markdown": self.markdown}, self.metadata

    def __repr__(self) -> str:
        return self.plain

    def show(self) -> None:
        getattr(builtins, "display", print)(self)  # IPython provides `display`.


def report(
    claim: str,
    scope: str,
    *,
    of: str | None = None,
    clause: str | None = None,
    details: str = "",
) -> None:
    """Show that a check passed, with the output metadata that the ledger reads.

    `details` is Markdown that follows the claim in a notebook.
    """
    opening = _OPENING[scope]
    Note(
        f"**{opening}** {claim}\n\n{details}".strip(),
        f"{opening} {claim}",
        {"pcalib": {"of": of, "scope": scope, "claim": claim, "clause": clause}},
    ).show()


def format_chain(
    steps: Sequence[str], reasons: Sequence[str], signs: Sequence[str]
) -> str:
    """Return display mathematics for "first = second ≤ ...", with each step's reason.

    `signs` holds the LaTeX of the relation between each step and the next.
    """
    first, *later = map(_break_lines, steps)
    short = len(first) == 1 and _estimate_width(first[0]) <= 14
    if (
        len(later) == 1
        and not reasons[1]
        and _estimate_width("".join(steps)) <= LINE_WIDTH
    ):
        return f"$$\n{steps[0]} {signs[0]} {steps[1]}\n$$"
    widest = max(_estimate_width(line) for lines in later for line in lines)
    widest += _estimate_width(first[0]) if short else 0
    beside = widest + 0.8 * max(map(_estimate_width, reasons)) <= PAGE_WIDTH
    rows = [] if short else ["&" + _BREAK.join(first)]
    for lines, reason, sign in zip(later, reasons[1:], signs, strict=True):
        row = f"{'' if rows else first[0]} &{sign} " + _BREAK.join(lines)
        if reason:
            row += (" && " if beside else r" \\[-2pt] &\qquad ") + _format_reason(
                reason
            )
        rows.append(row)
    return "$$\n\\begin{aligned}\n" + " \\\\[3pt]\n".join(rows) + "\n\\end{aligned}\n$$"


def _format_reason(reason: str) -> str:
    """A reason in small type; what stands between dollar signs is mathematics."""
    parts = [
        part if at % 2 else r"\text{" + part + "}"
        for at, part in enumerate(reason.split("$"))
        if part
    ]
    return r"{\small " + "".join(parts) + "}"


def _estimate_width(latex: str) -> float:
    """Roughly how many characters wide this prints."""
    latex = re.sub(r"\\begin\{.*?\\\\|\\\\.*?\\end\{\w+\}", "xxxxxx", latex)
    latex = re.sub(r"\\(left|right|operatorname|math\w+|frac|[lr]Vert)", "", latex)
    latex = re.sub(r"\\[a-zA-Z]+", "x", latex.replace(r"\sum", "xxx"))
    scripts = "".join(_SCRIPT.findall(latex))
    latex = re.sub(r"[+=-]", "xx", _SCRIPT.sub("", latex))
    return 1.15 * len(_UNPRINTED.sub("", latex)) + 0.6 * len(
        _UNPRINTED.sub("", scripts)
    )


def _break_lines(latex: str) -> list[str]:
    """Break a long sum at plus and minus signs that stand outside all brackets."""
    depth, cuts = 0, [0]
    for token in _TOKEN.finditer(latex):
        if token[0].strip() in "+-":
            cuts += [token.start()] * (depth == 0)
        else:
            depth += 1 if token[0] in ("(", "[", "{", r"\lVert", r"\begin") else -1
    lines: list[str] = []
    for start, stop in zip(cuts, [*cuts[1:], len(latex)], strict=True):
        if lines and _estimate_width(lines[-1] + latex[start:stop]) <= LINE_WIDTH:
            lines[-1] += latex[start:stop]
        else:
            lines.append(latex[start:stop])
    return lines
