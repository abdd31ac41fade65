"""Random claims under hypotheses, against an evaluator that shares no code with pcalib.

Each expression is built twice: as a formula, and as NumPy arrays of fractions at values
that satisfy the hypotheses by construction.
"""

from contextlib import suppress
from fractions import Fraction
from functools import partial
from random import Random
from typing import Any, NamedTuple

import numpy as np
import pytest

from pcalib import algebra as al
from pcalib.algebra import proof
from pcalib.algebra.counterexample import Search
from pcalib.algebra.relation import normalize_relation, read_given, read_relation
from pcalib.algebra.timeout import run_with_timeout
from pcalib.algebra.verdict import decide

CLAIMS_PER_CASE = 6
PROVER_SECONDS = 0.2  # A failing search is slow at fixed sizes.
n, p, q = al.sizes("n p q")
# The sizes as declared, and the numbers at which they are evaluated.
SIZES = {
    "symbolic": ((n, p, q), [(5, 4, 2), (6, 3, 1), (7, 5, 3), (4, 2, 1)]),
    "fixed q": ((n, p, 2), [(5, 4, 2), (6, 3, 2), (7, 5, 2)]),
    "fixed p and q": ((n, 3, 2), [(5, 3, 2), (6, 3, 2), (7, 3, 2)]),
}


def declare_symbols(n, p, q):
    return {
        "A": al.matrix("A", p, p),
        "B": al.matrix("B", p, p),
        "S": al.symmetric("S", p),
        "L": al.diagonal("L", p),
        "V": al.orthonormal("V", p, p),
        "u": al.unit("u", p),
        "x": al.vector("x", p),
        "Y": al.matrix("Y", n, p),
        "J": al.first_columns(p, q),
        "C": al.centering(n),
        "I": al.identity(p),
        "one": al.ones(n),
    }


def draw_array(rng, rows, columns):
    return np.array(
        [[Fraction(rng.randint(-40, 40)) for _ in range(columns)] for _ in range(rows)]
    )


def create_identity(size):
    return np.eye(size, dtype=int) * Fraction(1)


def draw_rotation(rng, size):
    """A product of Givens rotations with rational sines and cosines."""
    Q = create_identity(size)
    for i, j in zip(*np.triu_indices(size, 1), strict=True):
        t = Fraction(rng.randint(1, 30), 7)
        c, s = (1 - t * t) / (1 + t * t), 2 * t / (1 + t * t)
        Q[[i, j]] = np.array([[c, -s], [s, c]]) @ Q[[i, j]]
    return Q


def draw_values(rng, n, p, q):
    G, one = draw_array(rng, p, p), np.full((n, 1), Fraction(1))
    return {
        "A": draw_array(rng, p, p),
        "B": draw_array(rng, p, p),
        "S": G + G.T,
        "L": create_identity(p) * draw_array(rng, 1, p),
        "V": draw_rotation(rng, p),
        "u": draw_rotation(rng, p)[:, :1],
        "x": draw_array(rng, p, 1),
        "Y": draw_array(rng, n, p),
        "J": create_identity(p)[:, :q],
        "C": create_identity(n) - one @ one.T / n,
        "I": create_identity(p),
        "one": one,
    }


class Hypothesis(NamedTuple):
    """An equation, an assignment that makes it true, and pairs of p x p matrices.

    The two in a pair are equal under the hypothesis, or would be if it were misapplied.
    """

    equation: str
    assignment: str
    pairs: Any


HYPOTHESES = {
    "leading entries are zero": Hypothesis(
        "J.T @ x, 0",
        "x = x - J @ J.T @ x",
        ["J @ J.T @ x @ x.T, A - A", "x @ x.T, A - A", "J @ J.T @ A @ x @ x.T, A - A"],
    ),
    "leading columns agree": Hypothesis(
        "A @ J, B @ J",
        "A = A + (B - A) @ J @ J.T",
        ["A @ J @ J.T, B @ J @ J.T", "A, B", "J @ J.T @ A, J @ J.T @ B"],
    ),
    "eigenvector": Hypothesis(
        "A @ u, 2 * u",
        "A = A + (2 * u - A @ u) @ u.T",
        ["A @ u @ u.T, 2 * u @ u.T", "u @ u.T @ A, 2 * u @ u.T", "A, 2 * I"],
    ),
    "spectral form": Hypothesis(
        "S, V @ L @ V.T",
        "S = V @ L @ V.T",
        ["S @ V, V @ L", "V @ S, L @ V", "S @ V @ J @ J.T, V @ J @ J.T @ L"],
    ),
    "orthogonal to leading columns": Hypothesis(
        "J.T @ V.T @ u, 0",
        "u = V[:, -1:]",
        ["V @ J @ J.T @ V.T @ u @ u.T, A - A", "J @ J.T @ u @ u.T, A - A"],
    ),
    "centred columns": Hypothesis(
        "one.T @ Y @ J, 0",
        "Y = Y + (C @ Y - Y) @ J @ J.T",
        ["Y.T @ C @ Y @ J @ J.T, Y.T @ Y @ J @ J.T", "Y.T @ C @ Y, Y.T @ Y"],
    ),
}
CONTEXTS = [
    "({0})",
    "({0}).T",
    "{1} @ ({0})",
    "({0}) @ {1}",
    "({0}) - {1}",
    "J.T @ ({0}) @ J",
    "x.T @ ({0}) @ {1} @ x",
    "tr(({0}) @ {1})",
]
OPERANDS = ["A", "L", "V", "(J @ J.T)", "(I - J @ J.T)", "(u @ u.T)"]


@pytest.mark.parametrize("sizes", SIZES)
@pytest.mark.parametrize("name", HYPOTHESES)
def test_verdicts_agree_with_an_independent_evaluator(name, sizes):
    rng, hypothesis = Random(f"{name} {sizes}"), HYPOTHESES[name]
    declared, numbers = SIZES[sizes]
    symbols = declare_symbols(*declared) | {"tr": al.tr}
    given = read_given([eval(hypothesis.equation, symbols)])
    samples = [draw_values(rng, *shape) | {"tr": np.trace} for shape in numbers]
    for values in samples:
        exec(hypothesis.assignment, values)
        assert np.all(np.equal(*eval(hypothesis.equation, values)))

    results = []
    for number in range(CLAIMS_PER_CASE):
        pair = hypothesis.pairs[number % len(hypothesis.pairs)].split(", ")
        context, operand = rng.choice(CONTEXTS), rng.choice(OPERANDS)
        text = ", ".join(context.format(side, operand) for side in pair)
        expected = all(np.all(np.equal(*eval(text, values))) for values in samples)
        claim = read_relation(eval(text, symbols))
        holds = decide(claim, given).holds
        # A false claim must be refuted. A true one may be undecided, never refuted.
        assert holds in ((True, None) if expected else (False,)), text
        results.append(holds)
        if not expected:  # Each half is sound alone, without the other to correct it.
            relations = [normalize_relation(x) for x in (claim, *given)]
            prove = partial(proof.prove, relations[0], relations[1:])
            with suppress(TimeoutError):
                assert not run_with_timeout(prove, PROVER_SECONDS).is_proved, text
            assert Search(claim, given).run(witness_goal=3, max_trials=5), text
    assert False in results
