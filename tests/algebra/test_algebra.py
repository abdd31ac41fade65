"""The prover, against identities that are known to be true and known to be false."""

import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy.stats import Normal

from pcalib import algebra as al
from pcalib.algebra import proof
from pcalib.algebra.counterexample import Search
from pcalib.algebra.relation import read_relation
from pcalib.algebra.scope import classify_scope

n, p, q = al.sizes("n p q")
i, j, k = al.indices("i j k")
t, c = al.scalar("t"), al.scalar("c")
Y, A, B = al.matrix("Y", n, p), al.matrix("A", n, q), al.matrix("B", p, p)
M, S = al.matrix("M", p, p), al.symmetric("S", p)
L, D = al.diagonal(r"\Lambda", p), al.diagonal("D", p, positive=True)
V, W = al.orthonormal("V", p, p), al.orthonormal("W", p, q)
a, b, u = al.vector("a", p), al.vector("b", p), al.unit("u", p)
one, C, J = al.ones(n), al.centering(n), al.first_columns(p, q)
X, X1, X2 = al.random("X", p), al.random("X_1"), al.random("X_2")
mean, E, v_k = Y.T @ one / n, C @ Y, V @ al.basis(p, k)
G, U = al.matrix("G", n, p), al.orthonormal("U", n, p)
x, y = sp.symbols("x y", real=True)
N, R = al.matrix("N", 2, 2), al.orthonormal("R", 2, 2)

TRUE = {
    "idempotent": (C @ C, C),
    "trace of C": (al.tr(C), n - 1),
    "loss splits": (
        al.norm2(Y - one @ a.T - A @ W.T),
        al.norm2(E - C @ A @ W.T) + n * al.norm2(mean - a - W @ A.T @ one / n),
    ),
    "projection": (al.norm2(Y - Y @ W @ W.T), al.norm2(Y) - al.tr(W.T @ Y.T @ Y @ W)),
    "weighted rows": (
        al.tr(W.T @ L @ W),
        al.total(L[j, j] * al.total(W[j, k] ** 2, k, q), j, p),
    ),
    "leading eigenvalues": (
        al.tr((V @ J).T @ V @ L @ V.T @ V @ J),
        al.total(L[k, k], k, q),
    ),
    "trailing eigenvalues": (
        al.tr(L) - al.tr(J.T @ L @ J),
        al.total(L[k, k], k, p, start=q + 1),
    ),
    "spectral sum": (V @ L @ V.T, al.total(L[k, k] * v_k @ v_k.T, k, p)),
    "eigenvector": (V @ L @ V.T @ v_k, L[k, k] * v_k),
    "centred entry": (E[i, j], Y[i, j] - al.total(Y[i, j], i, n) / n),
    "inner index shadows outer": (
        al.total(Y[i, j] * al.total(Y[i, j], i, n), i, n),
        al.total(Y[i, j], i, n) ** 2,
    ),
    "variance": (al.var(a.T @ X), a.T @ al.var(X) @ a),
    "variance by sums": (
        al.var(al.total(a[i] * X[i], i, p)),
        al.total(al.total(a[i] * a[j] * al.cov(X[i], X[j]), j, p), i, p),
    ),
    "variance of a sum": (
        al.var(X1 + X2),
        al.var(X1) + 2 * al.cov(X1, X2) + al.var(X2),
    ),
    "roots": (D @ D**-al.half, D**al.half),
    "inverse of a diagonal product": (((U @ D).T @ (U @ D)) ** -1, D**-2),
    "inverse": (al.tr(B**-1 @ M @ B), al.tr(M)),
    "quotient": ((t * a).T @ S @ (t * a) / al.norm2(t * a), a.T @ S @ a / al.norm2(a)),
    "diagonal of S": (al.tr(al.diag(S)), al.tr(S)),
    "orthogonal inverse": (V**-1, V.T),
    "symmetric inverse": (((Y.T @ Y) ** -1).T, (Y.T @ Y) ** -1),
    "defined variable": (al.var(X1), 4 * al.var(X2), [(X1, 2 * X2)]),
    "symmetry given": (a.T @ B @ b, b.T @ B @ a, [(B.T, B)]),
    "gradient": (
        sp.Derivative(a.value.T * B.value * a.value, a.value),
        (B + B.T) @ a,
        [],
    ),
    "fixed size": (al.norm2(N @ R), al.norm2(N)),
    "trigonometry": (sp.sin(2 * x), 2 * sp.sin(x) * sp.cos(x)),
    "derivative": (sp.Derivative(x**2 * y, x), 2 * x * y),
    "hypothesis": (u.T @ S @ u, t, [(S @ u, t * u)]),
    "transposed hypothesis": (u.T @ S @ a, t * u.T @ a, [(S @ u, t * u)]),
    "second of two hypotheses": (
        u.T @ S @ a,
        c * u.T @ a,
        [(S @ u, t * u), (S @ a, c * a)],
    ),
    "hypothesis on a sum": (C @ G, G, [(one.T @ G, 0)]),
    "hypothesis on moments": (al.var(a.T @ X), a.T @ S @ a, [(al.var(X), S)]),
    "scalar hypothesis": ((x + y) ** 2, 1 + 2 * x * y, [(x**2 + y**2, 1)]),
    "uncorrelated": (
        al.var(t * X1 + c * X2),
        t**2 + c**2,
        [(al.var(X1), 1), (al.var(X2), 1), (al.cov(X1, X2), 0)],
    ),
}

FALSE = {
    "products commute": (B @ M, M @ B),
    "a tall W is orthogonal": (W @ W.T, al.identity(p)),
    "every matrix is symmetric": (a.T @ B @ b, b.T @ B @ a),
    "traces permute": (al.tr(B @ M @ S), al.tr(M @ B @ S)),
    "a partial sum is the whole": (al.total(L[k, k], k, q), al.tr(L)),
    "part of a column is a unit vector": (al.total(V[j, k] ** 2, j, q), 1),
    "a row of W is a unit vector": (al.total(W[j, k] ** 2, k, q), 1),
    "J keeps everything": (J @ J.T, al.identity(p)),
    "a shared index contracts": (
        al.total(V[i, j] * V[i, k] * a[i], i, p),
        (V.T @ V)[j, k],
    ),
    "expectation multiplies": (al.E(X1 * X2), al.E(X1) * al.E(X2)),
    "roots undo squares": (sp.sqrt(x**2), x),
    "triangle is square": (
        al.total(al.total(B[i, j], j, i), i, p),
        al.total(al.total(B[i, j], j, p), i, p),
    ),
    "shapes": (Y, Y.T),
    "roots undo matrix squares": ((L**2) ** al.half, L),
    "variances subtract": (al.var(X1 - X2), t - c, [(al.var(X1), t), (al.var(X2), c)]),
    "wrong eigenvalue": (u.T @ S @ u, -t, [(S @ u, t * u)]),
    "wrong on the circle": ((x + y) ** 2, 1, [(x**2 + y**2, 1)]),
}


@pytest.mark.parametrize("name", TRUE)
def test_true_identity_is_proved_and_its_negation_is_not(name):
    left, right, *hypotheses = TRUE[name]
    assert al.compare(left, right, *hypotheses).equal is True
    assert al.compare(left, -right, *hypotheses).equal is not True


@pytest.mark.parametrize("name", [name for name in TRUE if len(TRUE[name]) == 2])
def test_the_search_refutes_only_the_false_version(name):
    left, right = (al.Formula.of(side).value for side in TRUE[name])
    assert Search(read_relation((left, right)), []).run(3) is None
    assert Search(read_relation((left, 2 * right)), []).run() is not None


@pytest.mark.parametrize("name", FALSE)
def test_false_identity_is_refuted_with_evidence(name):
    verdict = al.compare(*FALSE[name])
    assert verdict.equal is False
    assert "the second is" in verdict.evidence


def test_true_identity_beyond_the_rules_is_undecided():
    determinant = (
        al.det(al.identity(p) + B @ M),
        al.det(al.identity(p) + M @ B),
    )
    assert al.compare(*determinant).equal is None


@pytest.mark.parametrize(
    "step",
    [
        ((sp.eye(3) - (1 / 3) * sp.ones(3, 3)) * sp.ones(3, 1), 0),
        (t / 2**0.5, t / sp.sqrt(2)),
        (sp.Sum(sp.KroneckerDelta(i, k) * i**2, (i, 1, n)), k**2),
        (al.E(X1), al.E(X2), [(X1 + t, X2 + t)]),
        (sp.Determinant(2 * M.value), 2**p * sp.Determinant(M.value)),
    ],
)
def test_a_step_that_is_true_as_meant_is_never_refuted(step):
    assert al.compare(*step).equal is not False


@pytest.mark.parametrize("singular", [C, al.centering(3)])
def test_a_singular_matrix_does_not_cancel(singular):
    verdict = al.compare(singular**-1 @ singular, singular**0)
    assert (verdict.equal, "singular" in verdict.evidence) == (False, True)


def test_contradictory_hypotheses_prove_nothing():
    with pytest.raises(ValueError, match="contradict"):
        al.compare(x, y, [(x, 1), (x, 2)])


def test_circular_hypothesis_ends():
    assert (
        al.compare(B @ M, S, [(B @ M, B @ M + M @ B - B @ M), (M @ B, B @ M)]).equal
        is not True
    )


LEAVES = [B, S, L, V, W @ W.T, J @ J.T, u @ u.T, al.centering(p)]
squares = st.recursive(
    st.sampled_from(LEAVES),
    lambda inner: st.one_of(
        inner.map(lambda f: f.T),
        st.builds(lambda f, g: f @ g, inner, inner),
        st.builds(lambda f, g: f - g, inner, inner),
    ),
    max_leaves=3,
)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(squares, squares)
def test_prover_agrees_with_multiplying_out(f, g):
    for left, right in [(f @ g, g @ f), (f, f.T), (al.tr(f @ g), al.tr(f.T @ g))]:
        proved = proof.prove(read_relation((left, right))).is_proved
        assert not (proved and Search(read_relation((left, right)), []).run(3))
    assert al.compare(al.tr(f @ g), al.tr(g @ f)).equal


@pytest.mark.parametrize(
    ("formula", "latex"),
    [
        (Y - (G - Y), "Y - (G - Y)"),
        (a.T @ (S @ a), r"a^{\top} (S a)"),
        ((B @ M).T, r"(B M)^{\top}"),
        (-(t + c) * 2, r"-(t + c) \cdot 2"),
        ((-t) ** 2, "(-t)^{2}"),
        (Y.T @ Y / (n - 1), r"\frac{1}{n - 1} Y^{\top} Y"),
        (al.total(a[i], i, p) * t, r"\left(\sum_{i=1}^{p} a_{i}\right) t"),
        (L[k, k] * W[j, k] ** 2, r"\lambda_{k} w_{j k}^{2}"),
    ],
)
def test_typeset_as_written(formula, latex):
    assert formula.latex == latex


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        (al.tr(C), "all sizes"),
        (al.matrix("Z", n, 3), "symbolic at a fixed size"),
        (x + y, "symbolic at a fixed size"),
        (al.centering(3), "exact instance"),
        (sp.Matrix([[1, 2], [3, 4]]), "exact instance"),
    ],
)
def test_scope_never_overstates(formula, expected):
    assert classify_scope([formula]) == expected


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: Y + B,
        lambda: Y @ Y,
        lambda: a[0],
        lambda: Y**-1,
        lambda: al.E(Normal("U", 0, 1)),
        lambda: al.compare(S, al.matrix("S", p, p)),
        lambda: al.compare(t, c, given=(t, c)),
        lambda: B[i],
        lambda: t / B,
        lambda: t + "x",
    ],
)
def test_meaningless_formula_is_refused(mistake):
    with pytest.raises(ValueError):
        mistake()
