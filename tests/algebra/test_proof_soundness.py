"""No proof about ranges and signs is contradicted by exact evaluation.

Each claim relates two sums of one summand over ranges that may be empty, overlap or
mix fixed and symbolic limits, so that many claims are true and many are nearly true.
"""

import random

from pcalib import algebra as al
from pcalib.algebra.counterexample import Search
from pcalib.algebra.proof import prove
from pcalib.algebra.relation import Relation, read_relation

SEED_COUNT = 40
MIN_PROVED_COUNT = 5

p, q, j, k, m = al.sizes("p q j k m")
x, u, V = al.vector("x", p), al.unit("u", p), al.orthonormal("V", p, p)
L, J = al.diagonal("L", p, descending=True), al.first_columns(p, q)
STARTS = [1, 1, 2, 3, k, k + 1, q, q + 1]
STOPS = [p, p, p - 1, 2, k - 1, k, q]
SUMMANDS = [
    al.Formula.of(1),
    x[j],
    u[j] ** 2,
    V[j, k] ** 2,
    V[j, 1] * V[j, k],
    (J @ J.T @ x)[j],
    al.basis(p, k)[j] * x[j],
    (L[j, j] - L[k, k]) * x[j] ** 2,
    al.total(x[m] * x[j], m, j, start=2),
]


def draw_range(rng):
    return j, rng.choice(STARTS), rng.choice(STOPS)


def draw_claim(rng):
    summand = rng.choice(SUMMANDS)

    def draw_sum():
        index, start, stop = draw_range(rng)
        return al.total(summand, index, stop, start=start)

    right = rng.choice([draw_sum(), draw_sum() + draw_sum(), 0, 1])
    return read_relation((draw_sum(), rng.choice(["=", "<=", ">=", ">"]), right))


def draw_hypotheses(rng):
    zero = al.Formula.of(0)
    candidates = [
        Relation(x[j], "=", zero, (draw_range(rng),)),
        Relation(x[j], ">=", zero, (draw_range(rng),)),
        read_relation((J.T @ rng.choice([x, u]), 0)),
        read_relation((k, rng.choice(["<", "<=", ">", "=", "!="]), q)),
        read_relation((q, rng.choice(["<", "<=", "="]), p)),
    ]
    return rng.sample(candidates, rng.choice([0, 1, 2]))


def test_no_proved_claim_has_a_counterexample(monkeypatch):
    monkeypatch.setattr("pcalib.algebra.proof.MAX_STEPS", 300)  # Ends failures early.
    proved_count = 0
    for seed in range(SEED_COUNT):
        rng = random.Random(seed)
        claim, given = draw_claim(rng), draw_hypotheses(rng)
        try:
            is_proved = prove(claim, given).is_proved
        except ValueError:  # No instance may then satisfy the hypotheses and the claim.
            search = Search(claim, given)
            assert (search.run(), search.witness_count) == (None, 0), seed
            continue
        if is_proved:
            proved_count += 1
            assert Search(claim, given).run() is None, seed
    assert proved_count >= MIN_PROVED_COUNT
