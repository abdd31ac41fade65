"""Check your own answers and derivations.

Students use `Workbook` and `steps`. The book's solutions use the rest. Marking a
numerical answer needs only NumPy; SymPy is imported when a formula is compared.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pcalib.practice.common_errors import pca_slips, random_table
from pcalib.practice.declaration import answer
from pcalib.practice.marking import Feedback
from pcalib.practice.workbook import Workbook

if TYPE_CHECKING:
    from pcalib.practice.derivations import steps

__all__ = ["Feedback", "Workbook", "answer", "pca_slips", "random_table", "steps"]


def __getattr__(name: str) -> Any:
    if name != "steps":
        raise AttributeError(f"module 'pcalib.practice' has no attribute {name!r}")
    return import_module("pcalib.practice.derivations").steps


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
