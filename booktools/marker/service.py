"""Answer the worker's requests. This module runs in the browser, beside `pcalib`."""

import io
import json
import re
from contextlib import redirect_stderr, redirect_stdout
from typing import Any

from pcalib.practice.marking import HEADINGS, Feedback, format_code
from pcalib.practice.typed import mark_derivation, mark_text

MAX_OUTPUT_LENGTH = 2000
SYMBOLIC_PACKAGES = ("sympy", "mpmath", "lark")
# A symbol's name can hold any TeX, and can come from a link. MathJax gets only these
# commands, none of which defines a macro or makes a link, a style or an element.
SAFE_COMMANDS = re.compile(
    r"""(var)?(epsilon|phi|theta)|(?i:alpha|beta|gamma|delta|zeta|eta|theta|iota|kappa
    |lambda|mu|nu|xi|pi|rho|sigma|tau|phi|chi|psi|omega)|ell|bar|hat|tilde|top|frac|sqrt
    |left|right|[lr](Vert|vert)|sum|prod|limits|substack|cdots?|[lvd]?dots|times|circ
    |[lg]eq?|neq?|in|infty|partial|nabla|q?quad|begin|end|operatorname|math(bb|bf|rm|cal)
    |text|det|exp|log|(arc)?(sin|cos|tan)|sec|csc|cot|min|max|wedge|vee""",
    re.VERBOSE,
)
_MARKUP = re.compile(r"`(?P<code>[^`]+)`|\$(?P<math>[^$]+)\$")


class _BoundedOutput(io.StringIO):
    """Keeps the start of what is printed, so that a loop cannot exhaust the memory."""

    def write(self, text: str) -> int:
        super().write(text[: MAX_OUTPUT_LENGTH - self.tell()])
        return len(text)


def handle_request(request_json: str, variables_json: str = "{}") -> str:
    """Mark an answer or a derivation. The reply is JSON, for ``form.js`` to show.

    If it is ``{"needsSympy": true}``, the worker installs SymPy and asks again.
    """
    request = json.loads(request_json)
    output = _BoundedOutput()
    try:
        with redirect_stdout(output), redirect_stderr(output):
            if "derivation" in request:
                feedback = mark_derivation(**request["derivation"])
            else:
                variables = json.loads(variables_json)
                feedback = mark_text(**request["answer"], variables=variables)
    except ModuleNotFoundError as error:
        if error.name in SYMBOLIC_PACKAGES:
            return json.dumps({"needsSympy": True})
        feedback = Feedback(
            "unreadable",
            f"{format_code(str(error.name))} is not available on this page, which has "
            "NumPy, SymPy and `pcalib`. Use the workbook for other packages.",
        )
    except BaseException as error:  # Such as SystemExit from the student's code.
        cause = format_code(f"{type(error).__name__}: {error}")
        feedback = Feedback("undecided", f"Marking stopped with {cause}.")
    subject = feedback.subject
    if "answer" in request:  # A function has only its name to echo.
        is_named_only = subject == f"`{request['answer']['name']}`"
        subject = f"Read as {subject}" if subject and not is_named_only else ""
    reply = {
        "status": feedback.status,
        "heading": HEADINGS[feedback.status],
        "message": split_markup(feedback.message),
        "subject": [split_markup(line) for line in subject.splitlines()],
        "output": output.getvalue(),
    }
    return json.dumps(reply)


def split_markup(text: str) -> list[Any]:
    """Split Markdown into [kind, text] pairs. A kind is "text", "code" or "math"."""
    segments, position = [], 0
    for match in _MARKUP.finditer(text):
        content = match["code"] or match["math"]
        commands = re.findall(r"\\(?:([a-zA-Z]+)|[\\{}|,;! _]|(.))", content, re.DOTALL)
        is_safe = all(
            not other and (not name or SAFE_COMMANDS.fullmatch(name))
            for name, other in commands
        )
        kind = "math" if match["math"] and is_safe else "code"
        segments += [["text", text[position : match.start()]], [kind, content]]
        position = match.end()
    return [x for x in [*segments, ["text", text[position:]]] if x[1]]
