"""Verdicts under hypotheses: no false proof, no false refutation, and no hang."""

import pytest
import sympy as sp

from pcalib import algebra as al
from pcalib import checks, practice
from pcalib.algebra import proof, verdict
from pcalib.algebra.counterexample import Search
from pcalib.algebra.relation import Relation, read_given, read_relation

n, p, q, r = al.sizes("n p q r")
i, j, k = al.indices("i j k")
a, b, lam = al.scalar("a"), al.scalar("b"), al.scalar(r"\lambda")
sigma = al.scalar(r"\sigma", positive=True)
x, h, alpha = al.vector("x", p), al.vector("h", p), al.vector(r"\alpha", p)
u, v, z = al.unit("u", p), al.unit("v", p), al.unit("z", n)
A, B, Y = al.matrix("A", p, p), al.matrix("B", p, p), al.matrix("Y", n, p)
F, T, W0 = al.matrix("F", n, q), al.matrix("T", q, q), al.matrix("W_0", p, q)
V, W, U = (al.orthonormal(*x) for x in [("V", p, p), ("W", p, q), ("U", n, p)])
U_r, V_r = al.orthonormal("U_r", n, r), al.orthonormal("V_r", p, r)
Sigma, L = al.symmetric(r"\Sigma", p), al.diagonal("L", p)
Lam = al.diagonal(r"\Lambda", p, descending=True, nonnegative=True)
D, D_r = al.diagonal("D", p, positive=True), al.diagonal("D_r", r, positive=True)
L_q = al.diagonal("L_q", q, positive=True)
J, C, one = al.first_columns(p, q), al.centering(n), al.ones(n)
S = Y.T @ C @ Y
X, noise = al.random("X", p), al.random("e", n)
X1, X2 = al.random("X_1"), al.random("X_2")
spectral = (Sigma, V @ Lam @ V.T)


def for_all(left, operator, right, *ranges):
    return Relation(al.Formula.of(left), operator, al.Formula.of(right), ranges)


def search(claim, given=()):
    return Search(read_relation(claim), read_given(given))


# Hypotheses, a claim that follows from them, and a similar claim that does not.
INSTANCES = {
    "scatter matrix": (
        [(S, V @ L @ V.T)],
        (S @ V, V @ L),
        (V @ L, 2 * V @ L),
    ),
    "ordered scatter matrix": (
        [(S, V @ Lam @ V.T)],
        (u.T @ S @ u, "<=", Lam[1, 1]),
        (u.T @ S @ u, "<=", Lam[2, 2]),
    ),
    "data are not centred": (
        [(S, V @ Lam @ V.T)],
        (al.norm2(C @ Y), al.tr(Lam)),
        (al.norm2(Y), al.tr(Lam)),
    ),
    "sample covariance": (
        [(S / (n - 1), V @ Lam @ V.T)],
        (al.tr(S), (n - 1) * al.tr(Lam)),
        (al.tr(S), n * al.tr(Lam)),
    ),
    "tied eigenvalues": (
        [(S, V @ Lam @ V.T), (Lam[q, q], Lam[q + 1, q + 1])],
        (S @ V[:, q + 1], Lam[q, q] * V[:, q + 1]),
        (S @ V[:, q + 1], -Lam[q, q] * V[:, q + 1]),
    ),
    "eigenvector of the scatter matrix": (
        [(S @ v, lam * v), (u.T @ v, 0)],
        (u.T @ S @ v, 0),
        (u.T @ S @ u, lam),
    ),
    "two eigenvectors": (
        [(Sigma @ u, a * u), (Sigma @ v, b * v), (a, "!=", b)],
        (u.T @ v, 0),
        (u.T @ Sigma @ u, b),
    ),
    "eigenvector and spectral form": (
        [spectral, (Sigma @ alpha, lam * alpha), (alpha.T @ alpha, 1)],
        (lam, "<=", Lam[1, 1]),
        (lam, ">=", Lam[1, 1]),
    ),
    "invariant subspace": (
        [(Sigma @ W, W @ L_q), (W.T @ u, 0)],
        (W.T @ Sigma @ u, 0),
        (Sigma @ u, 0),
    ),
    "orthogonal to the leading columns": (
        [spectral, (J.T @ V.T @ u, 0)],
        (u.T @ Sigma @ u, "<=", Lam[q + 1, q + 1]),
        (u.T @ Sigma @ u, ">=", Lam[q + 1, q + 1]),
    ),
    "orthogonal to each earlier column": (
        [spectral, for_all(V[:, j].T @ u, "=", 0, (j, 1, k - 1))],
        (u.T @ Sigma @ u, "<=", Lam[k, k]),
        (u.T @ Sigma @ u, Lam[k, k]),
    ),
    "singular value decomposition": (
        [(Y, U_r @ D_r @ V_r.T)],
        (Y.T @ Y, V_r @ D_r**2 @ V_r.T),
        (Y.T @ Y, V_r @ D_r @ V_r.T),
    ),
    "centred singular value decomposition": (
        [(C @ Y, U @ D @ V.T)],
        (S, V @ D**2 @ V.T),
        (Y.T @ Y, V @ D**2 @ V.T),
    ),
    "right singular vectors": (
        [(Y.T @ Y @ V_r, V_r @ D_r**2)],
        (al.norm2(Y @ V_r), al.tr(D_r**2)),
        (al.norm2(Y), al.tr(D_r**2)),
    ),
    "QR factors": ([(W0, W @ T)], (W0.T @ W0, T.T @ T), (W0.T @ W0, T @ T.T)),
    "scores": (
        [(F.T @ F, L_q), (one.T @ F, 0), (F.T @ z, 0), (one.T @ z, 0)],
        (al.norm2(C @ F), al.tr(L_q)),
        (al.norm2(C @ F), q),
    ),
    "plain matrix with orthonormal columns": (
        [(W0.T @ W0, al.identity(q)), (W0.T @ u, 0)],
        (al.norm2(W0), q),
        (W0 @ W0.T, al.identity(p)),
    ),
    "projection": (
        [(Sigma @ Sigma, Sigma)],
        (Sigma[j, j], "<=", 1),
        (Sigma, al.identity(p)),
    ),
    "projection of a given rank": (
        [(A @ A, A), (A.T, A), (al.tr(A), q), (q, "<=", p)],
        (al.norm2(A), q),
        (al.norm2(A), p),
    ),
    "whitened data": (
        [(one.T @ Y, 0), (Y.T @ Y, (n - 1) * al.identity(p))],
        (al.tr(S), (n - 1) * p),
        (al.tr(S), n * p),
    ),
    "random sign": ([(X1**2, 1), (al.E(X1), 0)], (al.E(X1**4), 1), (X1, 1)),
    "zero norm": ([(al.norm2(x), "<=", 0)], (x, 0), (x, h)),
    "standardised variables": (
        [(al.E(X1), 0), (al.var(X1), 1), (al.var(X2), 3), (al.cov(X1, X2), 0)],
        (al.var(X1 - X2), 4),
        (al.E(X2), 0),
    ),
    "covariance matrix": (
        [(al.var(X), Sigma), spectral],
        (al.var(V.T @ X), Lam),
        (al.var(V @ X), Lam),
    ),
    "white noise": (
        [(al.E(noise), 0), (al.E(noise @ noise.T), sigma**2 * al.identity(n))],
        (al.E(al.norm2(noise)), n * sigma**2),
        (al.E(al.norm2(noise)), n * sigma),
    ),
    "equal means": (
        [for_all(al.E(X[i]), "=", a, (i, 1, p))],
        (al.E(al.total(X[i], i, p)), p * a),
        (al.E(al.total(X[i], i, p)), a),
    ),
    "bounded weights": (
        [
            for_all(h[j], ">=", 0, (j, 1, p)),
            for_all(h[j], "<=", 1, (j, 1, p)),
            (al.total(h[j], j, p), q),
        ],
        (al.total(Lam[j, j] * h[j], j, p), "<=", al.total(Lam[j, j], j, q)),
        (al.total(Lam[j, j] * h[j], j, p), ">=", al.total(Lam[j, j], j, q)),
    ),
    "ordered by hypothesis": (
        [for_all(L[j, j], ">=", L[k, k], (j, 1, p), (k, j, p))],
        (al.tr(L), "<=", p * L[1, 1]),
        (al.tr(L), "<=", p * L[p, p]),
    ),
    "unit ball": (
        [(al.norm2(x), "<=", 1)],
        for_all(x[j], "<=", 1, (j, 1, p)),
        for_all(x[j], "<=", 0, (j, 1, p)),
    ),
    "circle": ([(a**2 + b**2, 1)], (a * b, "<=", al.half), (a + b, "<=", 0)),
    "sizes": ([(q, "<", p), (n, ">=", 10)], (q + 1, "<=", p), (n, "<=", p)),
    "strict inequality": ([], (al.norm2(x), ">=", 0), (al.norm2(x), ">", 0)),
    "matrix root": ([], (S**al.half @ S**al.half, S), (S**al.half, S)),
}


@pytest.mark.parametrize("name", INSTANCES)
def test_instances_support_a_consequence_and_refute_a_near_miss(name):
    given, true_claim, false_claim = INSTANCES[name]
    supporting = search(true_claim, given)
    assert supporting.run(witness_goal=3) is None
    assert supporting.witness_count == 3
    refutation = verdict.decide(read_relation(false_claim), given)
    assert refutation.holds is False
    assert "the second is" in refutation.evidence


@pytest.mark.parametrize(
    "step",
    [
        (al.norm2(x), 0, [(J.T @ x, 0)]),
        (A, B, [(A @ J, B @ J)]),
        (al.E(al.total(X[i], i, p)), p * a, [(al.E(X[i]), a)]),
        (al.var(X1 + X2), 2, [(al.var(X1), 1), (al.var(X2), 1)]),
    ],
)
@pytest.mark.parametrize("is_prover_broken", [False, True])
def test_a_falsehood_is_refuted_whatever_the_prover_says(
    step, is_prover_broken, monkeypatch
):
    if is_prover_broken:
        monkeypatch.setattr(proof, "prove", lambda *_: proof.Proof([]))
    assert al.compare(*step).equal is False


@pytest.mark.parametrize(
    "steps", [(2, (a**2 - b**2) / (a * b - b**2), 1), ((a - b) / (a - b), 1)]
)
def test_a_hypothesis_that_makes_a_divisor_zero_fails_the_step(steps):
    with pytest.raises(checks.CheckFailed, match="divides by zero"):
        checks.derivation("c", *steps, given=[(a, b)])


@pytest.mark.parametrize(
    "given",
    [
        [(A @ u, 2 * u), (A @ u, 3 * u)],
        [(a, "<", b), (b, "<", a)],
        [(al.var(X1), -1)],
        [(al.norm2(x), -1)],
        [(V.T @ u, 0)],
        [(p, "<", 1)],
    ],
)
def test_contradictory_hypotheses_prove_nothing(given, monkeypatch):
    monkeypatch.setattr(proof, "prove", lambda *_: proof.Proof([]))
    feedback = practice.steps(u.T @ A @ u, 3, given=given)
    assert feedback.status == "undecided"
    assert "contradict" in feedback.message


@pytest.mark.parametrize(
    ("left", "right", "given", "expected"),
    [
        ((a**2 - b**2) / (a - b), a + b, [], [r"a - b \ne 0"]),
        ((a**2 + a) / a, a + 1, [(a, ">", 0)], []),
        ((sigma**2 + sigma) / sigma, sigma + 1, [], []),
        (al.tr(A**-1 @ B @ A), al.tr(B), [], [r"A \text{ is invertible}"]),
        (D**-1 @ D, al.identity(p), [], []),
    ],
)
def test_a_proof_lists_its_provisos(left, right, given, expected, capsys):
    assert al.compare(left, right, given).provisos == tuple(expected)
    checks.equal("c", left, right, given=given)
    for text in (
        capsys.readouterr().out,
        repr(practice.steps(left, right, given=given)),
    ):
        assert ("provided" in text.lower()) == bool(expected)
        assert all(proviso in text for proviso in expected)


def test_a_matrix_that_is_singular_only_at_small_sizes_has_an_inverse():
    Z = al.matrix("Z", n, 4)
    M = Z.T @ C @ Z
    assert al.compare(M**-1 @ M, al.identity(4)).equal is True
    with pytest.raises(checks.CheckFailed, match="equal"):
        checks.differs("c", M**-1, M**-1)


def test_an_undefined_side_is_no_counterexample():
    with pytest.raises(checks.CheckFailed, match="singular"):
        checks.differs("c", C**-1, C**-1)


def test_a_matrix_of_rank_one_is_never_cancelled():
    result = al.compare((x @ x.T) ** -1 @ (x @ x.T), al.identity(p))
    assert (result.equal, "singular" in result.evidence) == (None, True)


def test_a_counterexample_is_the_same_on_every_run():
    results = {al.compare(S @ V, V @ L @ L, [(S, V @ L @ V.T)]).evidence for _ in "ab"}
    assert len(results) == 1


def test_a_prover_that_never_returns_gives_no_verdict(monkeypatch):
    def loop_forever(*_):
        while True:
            sp.expand(a.value + 1)

    monkeypatch.setattr(proof, "prove", loop_forever)
    result = verdict.decide(read_relation((C @ C, C)), timeout_seconds=0.3)
    assert result.holds is None


@pytest.mark.parametrize("name", ["root", "norm", "least squares"])
def test_a_slow_true_step_ends_without_a_refutation(name):
    Z, y = al.matrix("Z", 3, 2), al.vector("y", 3)
    Q, w = al.orthonormal("Q", 4, 4), al.vector("w", 4)
    claim = {
        "root": (Sigma**al.half @ Sigma**al.half, Sigma),
        "norm": (al.norm2(Q @ w), al.norm2(w)),
        "least squares": (Z.T @ (y - Z @ (Z.T @ Z) ** -1 @ Z.T @ y), 0),
    }[name]
    assert verdict.decide(read_relation(claim), timeout_seconds=2).holds is not False


def test_matrices_have_no_order():
    with pytest.raises(ValueError, match="scalars"):
        verdict.decide(read_relation((A, "<=", B)))


@pytest.mark.parametrize(
    "chain", [("<=", a, b), (a, b, "<="), (a, "<=", "<=", b), (a, "<=")]
)
def test_an_operator_needs_a_formula_on_each_side(chain):
    with pytest.raises(ValueError, match="two expressions"):
        practice.steps(*chain)


def test_steps_refutes_an_inequality():
    feedback = practice.steps((a - b) ** 2, (b - a) ** 2, "<=", a**2 + b**2)
    assert (feedback.status, feedback.message[:12]) == ("wrong", "Step 2 fails")
