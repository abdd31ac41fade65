"""Declare an answer in a solution, from which ``booktools.refresh`` generates a key."""

import builtins
import inspect
import json
import os
from collections.abc import Callable, Iterable
from copy import deepcopy
from typing import Any

import numpy as np

from pcalib.practice.common_errors import MESSAGES
from pcalib.practice.keys import Record, decode_value, encode_value
from pcalib.practice.matching import (
    EquivalenceOptions,
    has_symbols,
    is_match,
    sort_by_labels,
)

RECORDING_VARIABLE = "PCALIB_RECORD_KEYS"
KEY_MIME_TYPE = "application/vnd.pcalib.key"
TRIAL_COUNT = 12
TRIAL_SEED = 0

type InputFactory = Callable[[np.random.Generator], tuple[Any, ...]]


def answer(
    name: str,
    value: Any,
    *,
    up_to: str | None = None,
    eigenvalues: Any = None,
    slips: dict[str, Any] | None = None,
    inputs: InputFactory | None = None,
    given: Iterable[Any] = (),
) -> None:
    """Declare, in a solution, an answer that the student is asked for. Shows nothing.

    Refreshing the page saves the key, for the workbook and the website.

    Parameters
    ----------
    name
        The variable in which the student gives the answer.
    value
        A number, array, name, formula or function.
    up_to
        "sign" if each column may be negated; "scale" for any non-zero multiple.
    eigenvalues
        One for each column. Tied columns may then be any basis of their span.
    slips
        Wrong values (or functions), each under its diagnosis, or under a name that
        `pca_slips` uses. A function is diagnosed if it matches on every input.
    inputs
        For a function: returns a tuple of arguments (numbers and NumPy arrays) from
        a random generator. It is called 12 times, with a seeded generator.
    given
        For a formula: the definitions and hypotheses that the question states.
    """
    if not name.isidentifier():
        raise ValueError(f"{name!r} cannot be the name of a variable.")
    if up_to not in (None, "sign", "scale"):
        raise ValueError(f'up_to must be "sign" or "scale", not {up_to!r}.')
    if inputs is None and inspect.isfunction(value):
        raise ValueError(f"{name} is a function, so it needs inputs.")
    if os.environ.get(RECORDING_VARIABLE):
        options = EquivalenceOptions(up_to, eigenvalues, list(given))
        record = encode_key(value, options, slips or {}, inputs)
        bundle = {KEY_MIME_TYPE: json.dumps([name, record])}
        vars(builtins)["display"](bundle, raw=True)  # IPython provides `display`.


def encode_key(
    value: Any,
    options: EquivalenceOptions,
    slips: dict[str, Any],
    inputs: InputFactory | None = None,
) -> Record:
    """Return the record of a key. The parameters are those of `answer`."""
    settings: dict[str, Any] = {"up_to": options.up_to} if options.up_to else {}
    if options.eigenvalues is not None:
        settings["eigenvalues"] = encode_value(options.eigenvalues)
    if options.given:
        from pcalib.practice.formulas import serialize_hypotheses

        settings["given"] = serialize_hypotheses(options.given)
    if inputs is not None:
        parameters = list(inspect.signature(value).parameters)
        rng = np.random.default_rng(TRIAL_SEED)
        trials = [_encode_trial(value, slips, inputs(rng)) for _ in range(TRIAL_COUNT)]
        parameters = parameters[: len(trials[0]["arguments"])]
        return {"options": settings, "parameters": parameters, "trials": trials}
    labels = {
        axis_name: list(axis)
        for axis_name, axis in zip(
            ("row_labels", "column_labels"), getattr(value, "axes", []), strict=False
        )
        if axis.is_unique and all(isinstance(label, str) for label in axis)
    }
    order = EquivalenceOptions(**labels)  # type: ignore[arg-type]
    return {
        "options": settings | labels,
        "value": encode_value(value),
        "slips": {
            name: encode_value(sort_by_labels(slip, order))
            for name, slip in slips.items()
            # A standard slip may change nothing: a proportion has no divisor.
            if name not in MESSAGES
            or has_symbols(value)
            or not is_match(slip, value, options, "none")
        },
    }


def _encode_trial(
    function: Callable[..., Any], slips: dict[str, Any], arguments: tuple[Any, ...]
) -> Record:
    """Evaluate on the arguments as rounded for storage, which a student's code gets."""
    encoded = [encode_value(argument) for argument in arguments]
    decoded = [decode_value(data) for data in encoded]
    return {
        "arguments": encoded,
        "value": encode_value(function(*deepcopy(decoded))),
        "slips": {
            name: encode_value(slip(*deepcopy(decoded))) for name, slip in slips.items()
        },
    }
