"""Mark answers against the keys that are installed with the library."""

import builtins
from dataclasses import replace
from pathlib import Path
from typing import Any

from pcalib.practice.keys import Record, decode_key, read_records
from pcalib.practice.marking import Feedback, FunctionKey, ValueKey, describe_attempt


class Workbook:
    """Marks answers to the exercises of one page, given by the name of its notebook.

    The keys are installed with `pcalib`, so the notebook itself need not be present.
    """

    def __init__(self, page: str | Path) -> None:
        self.path = Path(page)
        self._records = read_records(self.path.stem)
        if not self._records:
            raise ValueError(
                f"There are no answer keys for {self.path.name}. Check the name. For a "
                "page of your own, generate them with python -m booktools.refresh."
            )

    def check(self, label: str, /, **attempts: Any) -> None:
        """Show feedback on each attempt: ``check("ex-2-1", variance=3.5)``."""
        show = getattr(builtins, "display", print)  # IPython provides `display`.
        for name, attempt in attempts.items():
            show(self.mark(label, name, attempt))

    def mark(self, label: str, name: str, attempt: Any) -> Feedback:
        """Return the feedback on one attempt, without showing it."""
        records = self._get_records(label)
        if name not in records:
            raise ValueError(f"{label} asks for {', '.join(records)}, not for {name}.")
        feedback = decode_key(records[name]).mark(attempt)
        return replace(feedback, subject=describe_attempt(name, attempt))

    def key(self, label: str) -> dict[str, ValueKey | FunctionKey]:
        """Return the keys to the answers that the solution declares."""
        return {name: decode_key(x) for name, x in self._get_records(label).items()}

    def _get_records(self, label: str) -> dict[str, Record]:
        if label not in self._records:
            raise ValueError(
                f"{self.path.name} has no exercise {label!r}. Its exercises with "
                f"answers are {', '.join(self._records)}."
            )
        return self._records[label]
