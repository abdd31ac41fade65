"""What each name means: a declared symbol, or a definition that may take arguments."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from pcalib.algebra.formula import Formula
from pcalib.algebra.parsing.tokens import GREEK, tokenize

_serial_numbers = count()


@dataclass(frozen=True, eq=False)
class Binding:
    """The meaning of one name.

    A definition with `parameters`, such as ``h_j`` or ``L(a, w)``, keeps its syntax
    tree in `body` and the names visible to it in `scope`, and is interpreted at each
    use. `source` is the line that made the binding, `dependencies` are the bindings
    that it used, and `assumption` names the theorem, if any, that justifies it.
    """

    value: Formula | None = None
    source: str = ""
    dependencies: frozenset[Binding] = frozenset()
    is_index: bool = False
    parameters: tuple[str, ...] = ()
    body: Any = None
    scope: Mapping[str, Binding] = field(default_factory=dict, repr=False)
    assumption: str = ""
    serial_number: int = field(default_factory=lambda: next(_serial_numbers))


def collect_dependencies(bindings: Iterable[Binding]) -> list[Binding]:
    """Return the bindings and all that they depend on, in order of creation."""
    found: set[Binding] = set()
    pending = list(bindings)
    while pending:
        if (binding := pending.pop()) not in found:
            found.add(binding)
            pending += binding.dependencies
    return sorted(found, key=lambda binding: binding.serial_number)


def make_key(name: str) -> str:
    r"""Return the one spelling under which a name is stored.

    >>> [make_key(name) for name in (r"\bar{y}", "V_q", "alpha_1", "Lam")]
    ['\\bar y', 'V_{q}', '\\alpha_{1}', 'Lam']
    """
    if is_word(name):
        return name
    tokens = tokenize(name, {word: "\\" + word for word in GREEK})
    base, _, subscript = "".join(tokens).replace("{", "").partition("_")
    if base.startswith(r"\mathbf"):
        base = base.replace("1", "{1", 1)
    return join_key(base, subscript) if subscript else base


def join_key(base: str, subscript: str) -> str:
    return f"{base}_{{{re.sub('[{},]', '', subscript)}}}"


def is_word(name: str) -> bool:
    """Whether a name is a run of letters, such as ``Lam``, that is not a Greek one."""
    return bool(re.fullmatch("[a-zA-Z]{2,}", name)) and name not in (*GREEK, "ones")


def list_words(keys: Iterable[str]) -> dict[str, str]:
    r"""Return the plain spellings of these names.

    >>> list_words([r"\Lambda", r"\bar y"])
    {'Lambda': '\\Lambda', 'lambda': '\\lambda', 'ybar': '\\bar y'}
    """
    words = {}
    for key in keys:
        base = key.partition("_")[0]
        if is_word(base):
            words[base] = base
        elif accented := re.fullmatch(r"\\(bar|hat|tilde) \\?([a-zA-Z]+)", base):
            words[accented[2] + accented[1]] = base
        elif base[1:] in GREEK:  # The entries of Lambda are written lambda_k.
            words |= {base[1:]: base, base[1:].lower(): base.lower()}
    return words
