"""Mark an attempt, and diagnose a wrong one without revealing the answer."""

from collections.abc import Callable, Iterable
from contextlib import redirect_stdout
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pcalib.practice.common_errors import (
    ASCENDING,
    MESSAGES,
    UNSORTED,
    sort_eigenvalues,
)
from pcalib.practice.matching import (
    EquivalenceOptions,
    has_symbols,
    is_compound,
    is_match,
    is_symbolic,
    is_text,
    to_array,
)

MAX_ECHOED_ENTRIES = 24
MAX_ECHOED_CHARACTERS = 300
EIG_SOLVERS = ("eig", "eigvals")
EIGH_SOLVERS = ("eigh", "eigvalsh")
HEADINGS = {
    "right": "Right.",
    "wrong": "Not right.",
    "undecided": "Could not decide.",
    "blank": "Not answered yet.",
    "unreadable": "Could not read this.",  # Only for an answer that is typed as text.
}


@dataclass(frozen=True, repr=False)
class Feedback:
    """`status` is "right", "wrong", "undecided" or "blank"; `message` is Markdown.

    `subject` is the name and value that were marked, also as Markdown.
    """

    status: str
    message: str = ""
    subject: str = ""

    def _format(self, emphasis: str) -> str:
        prefix = f"{self.subject}: " if self.subject else ""
        heading = f"{emphasis}{HEADINGS[self.status]}{emphasis}"
        return f"{prefix}{heading} {self.message}".strip()

    def _repr_markdown_(self) -> str:
        return self._format("**")

    def __repr__(self) -> str:
        return self._format("")


@dataclass(frozen=True)
class ValueKey:
    """The key to a number, array, name or formula. See `pcalib.practice.answer`."""

    value: Any
    options: EquivalenceOptions = EquivalenceOptions()
    slips: dict[str, Any] = field(default_factory=dict)

    def mark(self, attempt: Any, slip_names: Iterable[str] | None = None) -> Feedback:
        """Mark `attempt`. `slip_names` restricts the slips that may be diagnosed."""
        if attempt is ...:
            return Feedback("blank")
        try:
            verdict = is_match(attempt, self.value, self.options)
        except ValueError as error:
            return Feedback("undecided", str(error))
        if verdict is None:
            message = "Found neither a proof nor a counterexample. Try a simpler form."
            return Feedback("undecided", message)
        is_formula = has_symbols(self.value) or has_symbols(attempt)
        if verdict and (is_formula or self._is_exact(attempt)):
            return Feedback("right")
        slip = next(
            (
                name
                for name in (self.slips if slip_names is None else slip_names)
                if self.matches_slip(name, attempt)
                and (is_formula or not self._is_exact(self.slips[name]))
            ),
            None,
        )
        if verdict and slip:
            message = "A common error rounds to this too. Give more digits."
            return Feedback("undecided", message)
        if verdict:
            return Feedback("right")
        if slip:
            return Feedback("wrong", MESSAGES.get(slip, slip))
        if is_formula:
            return Feedback("wrong", self._diagnose_formula(attempt))
        if is_match(attempt, self.value, self.options, "any"):
            return Feedback("undecided", "Give more significant digits.")
        return Feedback("wrong", self._diagnose_array(attempt))

    def matches_slip(self, name: str, attempt: Any) -> bool:
        """Whether `attempt` is the value that the slip `name` gives."""
        slip = self.slips[name]
        try:
            if name == "transposed" and not has_symbols([attempt, slip]):
                # Programs keep different numbers of components of a transposed matrix.
                actual, expected = np.atleast_1d(to_array(attempt), to_array(slip))
                if (count := min(actual.shape[-1], expected.shape[-1])) > 1:
                    attempt, slip = actual[..., :count], expected[..., :count]
            return bool(is_match(attempt, slip, self.options))
        except ValueError:
            return False

    def _is_exact(self, value: Any) -> bool:
        return bool(is_match(value, self.value, self.options, "none"))

    def _diagnose_formula(self, attempt: Any) -> str:
        from pcalib.practice.formulas import get_shape

        if not has_symbols(attempt):
            return "The answer is a formula in the question's symbols."
        if not is_compound(self.value):
            rows, columns = get_shape(attempt)
            if (rows, columns) != get_shape(self.value):
                return f"Its shape, ${rows} \\times {columns}$, is not the answer's."
        return "There are values of the symbols at which it differs from the answer."

    def _diagnose_array(self, attempt: Any) -> str:
        try:
            actual, expected = to_array(attempt), to_array(self.value)
        except ValueError:
            return ""
        if actual.ndim == 2 and is_match(actual.T, expected, self.options):
            return MESSAGES["transposed"]
        if actual.shape != expected.shape:
            sizes = _describe_size(actual), _describe_size(expected)
            return "You gave {}, and the answer is {}.".format(*sizes)
        if actual.ndim == 1 and is_match(actual[::-1], expected, self.options):
            return "The entries are in the reverse order."
        is_direction = actual.ndim and self.options.up_to == "sign"
        if is_direction and is_match(actual, expected, EquivalenceOptions("scale")):
            return "It lies along the right line, but its length is wrong."
        is_fraction = np.all(np.abs(expected) <= 1)
        if is_fraction and is_match(actual / 100, expected, self.options):
            return "Give a fraction of 1, not a percentage."
        if np.allclose(actual, expected, rtol=0.01, atol=0):
            return "It is close. If you rounded along the way, keep more digits."
        return ""


@dataclass(frozen=True)
class FunctionKey:
    """The key to a function: test arguments, each with the key to its return value."""

    parameters: list[str]
    trials: list[tuple[tuple[Any, ...], ValueKey]]

    def mark(self, attempt: Any) -> Feedback:
        """Call `attempt` on each trial's arguments, and mark what it returns."""
        if attempt is ...:
            return Feedback("blank")
        if not callable(attempt):
            return Feedback("wrong", "The question asks for a function.")
        feedback = self._run_trials(attempt)
        if feedback.status == "blank":
            return feedback

        def is_right_if_sorted(solvers: tuple[str, ...], is_descending: bool) -> bool:
            with (
                sort_eigenvalues(solvers, is_descending, attempt),
                redirect_stdout(None),
            ):
                return self._run_trials(attempt).status == "right"

        # `eig` promises no order, so a right function is right with both of these.
        if len({is_right_if_sorted(EIG_SOLVERS, x) for x in (True, False)}) > 1:
            return Feedback("wrong", UNSORTED)
        if feedback.status != "right" and is_right_if_sorted(EIGH_SOLVERS, True):
            return Feedback("wrong", ASCENDING)
        return feedback

    def _run_trials(self, attempt: Callable[..., Any]) -> Feedback:
        results = []
        for arguments, _ in self.trials:
            try:
                results.append(attempt(*deepcopy(arguments)))
            except Exception as error:
                raised = format_code(f"{type(error).__name__}: {error}")
                call = self._describe_call(arguments)
                return Feedback("wrong", f"With {call}, your function raised {raised}.")
            if results[-1] is ...:
                return Feedback("blank")
            if results[-1] is None:
                return Feedback("wrong", "Your function returns nothing.")
        outcomes = list(zip(self.trials, results, strict=True))
        # Two errors can agree on one input, so a slip must match on every input.
        slip_names = [
            name
            for name in self.trials[0][1].slips
            if all(key.matches_slip(name, result) for (_, key), result in outcomes)
        ]
        marks = [(key.mark(x, slip_names), args) for (args, key), x in outcomes]
        failures = [mark for mark in marks if mark[0].status != "right"]
        if not failures:
            return Feedback("right", f"It agrees on {len(marks)} test inputs.")
        feedback, arguments = min(failures, key=lambda mark: mark[0].status != "wrong")
        if slip_names or feedback.status != "wrong":
            return feedback
        return Feedback(
            "wrong",
            f"It fails on {len(failures)} of {len(marks)} test inputs, such as one "
            f"with {self._describe_call(arguments)}. {feedback.message}".strip(),
        )

    def _describe_call(self, arguments: tuple[Any, ...]) -> str:
        return " and ".join(
            f"`{name}` of shape {np.shape(value)}"
            if np.ndim(value)
            else f"`{name} = {value}`"
            for name, value in zip(self.parameters, arguments, strict=False)
        )


def format_code(text: str) -> str:
    """Return `text` as one Markdown code span, truncated to a readable length."""
    text = " ".join(text.replace("`", "'").split())
    is_long = len(text) > MAX_ECHOED_CHARACTERS
    return f"`{text[:MAX_ECHOED_CHARACTERS]}{'…' * is_long}`"


def describe_attempt(name: str, attempt: Any) -> str:
    """Return ``name = attempt`` as Markdown, for `Feedback.subject`."""
    try:
        if has_symbols(attempt) or is_symbolic(attempt):
            from pcalib.practice.formulas import to_formula

            return f"`{name}` = ${to_formula(attempt).latex.strip()}$"
        if attempt is ... or callable(attempt):
            return f"`{name}`"
        if is_text(attempt):
            return format_code(f"{name} = {attempt!r}")
        array = to_array(attempt)
    except ValueError:
        return format_code(f"{name} = {attempt!r}")
    if array.size > MAX_ECHOED_ENTRIES:
        return f"`{name}` ({_describe_size(array)}, starting with {array.flat[0]:.6g})"
    entries = np.array2string(array, separator=", ", formatter={"all": "{:.7g}".format})
    return format_code(f"{name} = {entries}")


def _describe_size(array: np.ndarray) -> str:
    if not array.ndim:
        return "one number"
    return " × ".join(map(str, array.shape)) + " numbers"
