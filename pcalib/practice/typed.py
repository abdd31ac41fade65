"""Mark answers and derivations that are given as text, as on the website."""

import ast
import re
import traceback
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

import pcalib
from pcalib.practice.keys import Record, decode_value, read_records
from pcalib.practice.marking import Feedback, format_code
from pcalib.practice.matching import is_text
from pcalib.practice.typed_numbers import parse_numbers
from pcalib.practice.workbook import Workbook

MAX_TEXT_LENGTH = 100_000  # Enough for a pasted 1000 x 2 matrix.
MAX_TYPED_ENTRIES = 24  # A larger array is computed by code.
MAX_STEP_COUNT = 50
LIBRARY_NAMES = ["center", "cov", "low_rank", "pca", "pcr"]
FILENAME = "<answer>"

# LaTeX, a root sign, or a product with no operator: these need the formula parser.
_FORMULA_SYNTAX = re.compile(r"[\\√$²']|[\d)]\s*(sqrt|pi|\()")
# What a workbook answer would add. Spaces replace it, so an error's position holds.
_PYTHON_SYNTAX = re.compile(r"\b(?:al|np|sp)\.(?:array|Matrix)?|^\s*\w+\s*=(?!=)")


def classify_answer(record: Record) -> str:
    """Return "function", "formula", "text", "numbers", or "code" for a large value."""
    if "trials" in record:
        return "function"
    if isinstance(value := record["value"], dict):
        return "formula" if "formula" in value else "code"
    if is_text(value):
        return "text"
    return "code" if np.size(value) > MAX_TYPED_ENTRIES else "numbers"


def mark_text(
    page: str,
    label: str,
    name: str,
    text: str,
    variables: Mapping[str, Any] | None = None,
) -> Feedback:
    """Read `text` as the answer `name`, and mark it as the workbook does.

    `variables` holds the question's symbols or data, as `encode_value` gives them. The
    text of a "function" or "code" answer is executed; any other is only parsed.
    """
    if not text.strip():
        return Feedback("blank")
    record = read_records(page)[label][name]
    try:
        _require_short(text)
        attempt = _read_attempt(text, name, record, variables or {})
    except ValueError as error:
        return Feedback("unreadable", str(error))
    return Workbook(page).mark(label, name, attempt)


def mark_derivation(symbols: str, hypotheses: str, steps: str) -> Feedback:
    """Check a derivation in the syntax of `pcalib.algebra.Context`.

    The `subject` of the result lists the steps as they were read.
    """
    from pcalib.algebra import Context
    from pcalib.algebra.scope import classify_scope
    from pcalib.practice.derivations import mark_steps

    if not steps.strip():
        return Feedback("blank")
    context, field = Context(), "Symbols"
    try:
        _require_short(symbols + hypotheses + steps)
        context.declare(symbols)
        field = "Hypotheses"
        given = context.parse_hypotheses(hypotheses)
        field = "Steps"
        chains = context.parse_steps(steps)
        relations = [relation for chain in chains for relation in chain.relations]
        if not 1 <= len(relations) <= MAX_STEP_COUNT:
            raise ValueError(f"Write from 1 to {MAX_STEP_COUNT} steps, such as A = B.")
    except ValueError as error:
        return Feedback("unreadable", f"{field}: {error}")
    formulas = [formula for chain in chains for formula in chain.formulas]
    try:
        feedback = mark_steps(relations, given, classify_scope(formulas, given))
    except ValueError as error:  # The hypotheses are contradictory or malformed.
        feedback = Feedback("undecided", str(error))
    lines = [f"Given ${relation.latex}$" for relation in given]
    lines += [f"Step {k}: ${x.latex}$" for k, x in enumerate(relations, start=1)]
    return replace(feedback, subject="\n".join(lines))


def _require_short(text: str) -> None:
    if len(text) > MAX_TEXT_LENGTH:
        raise ValueError(f"The limit is {MAX_TEXT_LENGTH:,} characters.")


def _read_attempt(
    text: str, name: str, record: Record, variables: Mapping[str, Any]
) -> Any:
    kind = classify_answer(record)
    if kind == "function":
        return _execute_code(text, name, variables)
    if kind == "text":
        return [word.strip(" \"'") for word in text.strip().strip("[]()").split(",")]
    expression = text.replace("al.half", "(1/2)  ")
    expression = _PYTHON_SYNTAX.sub(lambda match: " " * len(match[0]), expression)
    symbols = {key: data for key, data in variables.items() if isinstance(data, dict)}
    if kind != "formula":
        try:
            return parse_numbers(expression, is_array=np.ndim(record["value"]) > 0)
        except ValueError:
            if kind == "code":
                return _execute_code(text, name, variables)
            if not (symbols or _FORMULA_SYNTAX.search(expression)):
                raise
    return _parse_formula(expression, symbols)


def _parse_formula(text: str, symbols: Mapping[str, Any]) -> Any:
    """Parse `text`, where a symbol has two names: its variable's, and its LaTeX."""
    from pcalib.algebra import Formula, parse_formula

    scope: dict[str, Formula] = {}
    for name, data in symbols.items():
        formula = Formula(decode_value(data), data["latex"])
        scope |= dict.fromkeys([name, *data["aliases"]], formula)
    return parse_formula(text, scope)


def _execute_code(source: str, name: str, variables: Mapping[str, Any]) -> Any:
    """Run `source`. Return its variable `name`, or else its last expression."""
    namespace = {"np": np, **{x: getattr(pcalib, x) for x in LIBRARY_NAMES}}
    namespace |= {x: decode_value(data) for x, data in variables.items()}
    namespace.pop(name, None)
    try:
        tree = ast.parse(source, FILENAME)
        last = (
            tree.body.pop()
            if tree.body and isinstance(tree.body[-1], ast.Expr)
            else None
        )
        exec(compile(tree, FILENAME, "exec"), namespace)
        if isinstance(last, ast.Expr):
            expression = compile(ast.Expression(last.value), FILENAME, "eval")
            namespace.setdefault(name, eval(expression, namespace))
    except ModuleNotFoundError:
        raise  # The caller may be able to install the package.
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == FILENAME]
        line = lines[-1] if lines else getattr(error, "lineno", 1)
        cause = format_code(f"{type(error).__name__}: {getattr(error, 'msg', error)}")
        raise ValueError(f"Line {line} raised {cause}.") from None
    if name not in namespace:
        raise ValueError(f"Your code must define `{name}`.")
    return namespace[name]
