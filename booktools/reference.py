"""Typeset signatures and docstrings, for the book's API reference."""

import inspect
import re
import textwrap
from dataclasses import is_dataclass
from functools import cached_property
from typing import Any

import pcalib
from pcalib.display import Note

SECTION = re.compile(r"^(\w[\w ]*)\n-{3,}\n", re.MULTILINE)
# An index on a single letter, as in V_q or f_i1, once its underscore has been escaped.
SUBSCRIPT = re.compile(r"(?<=\w)(?<![A-Za-z]{2})\\_([ijkq\d]{1,2})(?![a-z]{2})")


def describe(*objects: Any) -> None:
    """Show each function or class: its signature, its docstring and its members."""
    for each in objects:
        Note(_format_entry(each), each.__name__).show()


def _format_entry(target: Any) -> str:
    is_class = inspect.isclass(target)
    # Users never construct results or exceptions, so their signatures are omitted.
    is_result = is_class and (is_dataclass(target) or issubclass(target, Exception))
    heading = target.__name__ if is_result else _format_signature(target)
    kind = "class " if is_class else ""
    parts = ["<hr>", f"{kind}**`{heading}`**{_format_result(target)}"]
    parts.append(_format_docstring(target))
    bases = reversed(target.__mro__[:-1]) if is_class else ()
    inherited = [base for base in bases if base.__module__ != "builtins"]
    members = {name: item for base in inherited for name, item in vars(base).items()}
    for name, member in members.items():
        if name.startswith("_"):
            continue
        if isinstance(member, property | cached_property):
            parts.append("- " + _format_item(f"`.{name}`", _format_docstring(member)))
        elif inspect.isroutine(member) and member.__doc__:
            call = _format_signature(getattr(target, name))
            parts.append("- " + _format_item(f"`.{call}`", _format_docstring(member)))
    return "\n\n".join(parts)


def _format_signature(function: Any) -> str:
    """The call with its defaults; the docstring describes the types."""
    parameters = [
        parameter.replace(annotation=parameter.empty)
        for parameter in inspect.signature(function).parameters.values()
        if parameter.name != "self"
    ]
    return f"{function.__name__}{inspect.Signature(parameters)}"


def _format_result(target: Any) -> str:
    """The result class that a function returns, which has an entry of its own."""
    if not inspect.isfunction(target):
        return ""
    result: Any = inspect.get_annotations(target).get("return")
    is_result = is_dataclass(result) and getattr(pcalib, target.__name__, 0) is target
    return f" returns `{result.__name__}`" if is_result else ""


def _format_docstring(target: Any) -> str:
    """A NumPy-style docstring as Markdown."""
    summary, *sections = SECTION.split(inspect.getdoc(target) or "")
    parts = [_escape_markdown(summary)]
    for title, body in zip(sections[::2], sections[1::2], strict=True):
        fields = map(_format_field, re.split(r"\n(?=\S)", body.strip()))
        if title == "Examples":
            parts.append(f"```python\n{body.strip()}\n```")
        elif title in ("Parameters", "Attributes"):
            parts += [f"*{title}*", "\n".join(f"- {field}" for field in fields)]
        elif title in ("Returns", "Raises"):
            parts += [f"*{title}* {field}" for field in fields]
        else:
            parts.append(_escape_markdown(body))
    return "\n\n".join(parts)


def _format_field(text: str) -> str:
    """One "name : type" line and the description beneath it."""
    first, _, description = text.partition("\n")
    name, _, kind = first.partition(" : ")
    kind = (
        f"`{kind}`" if '"' in kind else _escape_markdown(kind)
    )  # quotes must stay straight
    term = f"`{name}` ({kind})" if kind else f"`{name}`"
    return _format_item(term, _escape_markdown(textwrap.dedent(description)))


def _format_item(term: str, description: str) -> str:
    text = f"{term}: {description}" if description else term
    return textwrap.indent(text, "  ").lstrip()


def _escape_markdown(text: str) -> str:
    """Escape what Markdown would act on, except in code, whether inline or indented."""
    pieces = re.split(r"(``.+?``|`[^`]+`|^ {4}.*)", text.strip(), flags=re.MULTILINE)
    pieces[::2] = [re.sub(r"([\\*_$<|\[])", r"\\\1", each) for each in pieces[::2]]
    pieces[::2] = [SUBSCRIPT.sub(r"<sub>\1</sub>", each) for each in pieces[::2]]
    return "".join(pieces).replace("::\n", ":\n")
