"""The book's theorems, from their printed steps to their conclusions, for all sizes.

Each control removes an order hypothesis or changes a subscript, and must fail.
"""

import pytest

from pcalib import algebra as al
from pcalib.algebra.proof import prove


class Derivation:
    """Declarations, and the steps proved from them so far, by name."""

    def __init__(self, *declarations):
        self.context = al.Context({})
        self.steps = {}
        for line in ("n, p, q, r: size", "i, j, k, l: index", *declarations):
            self.context.declare(line)

    def read(self, text):
        return self.steps.get(text) or self.context.parse_hypotheses(text)

    def is_proved(self, claim, *given):
        hypotheses = [relation for text in given for relation in self.read(text)]
        return all(prove(x, hypotheses).is_proved for x in self.read(claim))

    def add_step(self, name, claim, *given):
        assert self.is_proved(claim, *given), claim
        self.steps[name] = self.read(claim)


def declare_spectrum(order="descending", *declarations):
    return Derivation(
        "alpha: unit p",
        "V: orthogonal p",
        f"Lambda: diagonal p {order}",
        "Sigma = V Lambda V'",
        "b = V' alpha",
        *declarations,
    )


def test_proposition_4_1_the_variance_exceeds_any_bound():
    proof = Derivation("X: random p", "e: basis p", "c, M: scalar", "a: vector p")
    assert proof.is_proved("Var((c a)' X) = c^2 Var(a' X) >= 0")
    claim, large = "Var((c e_j)' X) > M", "c^2 > M / Var(X_j)"
    assert proof.is_proved(claim, "Var(X_j) != 0", large)
    assert proof.is_proved(claim, "Var(X_j) > 0", "M > 0", "c = sqrt(2 M / Var(X_j))")
    assert not proof.is_proved(claim, "Var(X_j) > 0")


def test_proposition_4_3_bounds_and_attainment():
    proof = declare_spectrum()
    gap = "lambda_1 - alpha' Sigma alpha = sum_j (lambda_1 - lambda_j) b_j^2"
    proof.add_step("gap", f"{gap} >= 0")
    assert proof.is_proved("alpha' Sigma alpha <= lambda_1", "gap")
    assert proof.is_proved("lambda_p <= alpha' Sigma alpha <= lambda_1")
    assert proof.is_proved("v_1' Sigma v_1 = lambda_1")
    assert not proof.is_proved("alpha' Sigma alpha <= lambda_2", "gap")
    assert not proof.is_proved("alpha' Sigma alpha < lambda_1", "gap")
    assert not declare_spectrum("").is_proved("alpha' Sigma alpha <= lambda_1", gap)


def test_proposition_4_3_equality_case():
    proof = declare_spectrum()
    gap = "lambda_1 - alpha' Sigma alpha = sum_j (lambda_1 - lambda_j) b_j^2"
    maximum, eigenvector = (
        "alpha' Sigma alpha = lambda_1",
        "Sigma alpha = lambda_1 alpha",
    )
    assert proof.is_proved(maximum, eigenvector)
    assert proof.is_proved(eigenvector, maximum, gap)
    assert not declare_spectrum("").is_proved(eigenvector, maximum, gap)
    proof.add_step("zero", "b_j = 0 for j = 2..p", maximum, gap, "lambda_1 > lambda_2")
    assert not proof.is_proved("zero", maximum, gap)
    assert proof.is_proved("b_1^2 = 1", "zero")
    assert proof.is_proved("alpha = b_1 v_1", "zero")


def test_proposition_4_4_multipliers_vanish():
    proof = Derivation(
        "Sigma: symmetric p", "a, u: unit p", "t, s, phi: scalar", "x: vector p"
    )
    lagrangian = "x' Sigma x - t (x' x - 1) - phi x' u"
    assert proof.is_proved(f"grad_x ({lagrangian}) = 2 Sigma x - 2 t x - phi u")
    given = ["2 Sigma a - 2 t a - phi u = 0", "Sigma u = s u", "u' a = 0"]
    proof.add_step("multiplier", "phi = 0", *given)
    assert proof.is_proved("Sigma a = t a", given[0], "multiplier")
    assert not proof.is_proved("phi = 0", *given[:2])


def test_proposition_4_4_multipliers_vanish_for_any_k():
    proof = declare_spectrum("", "t: scalar", "phi: vector p")
    stationary = "2 Sigma alpha - 2 t alpha - sum_{j<k} phi_j v_j = 0"
    given = [stationary, "v_j' alpha = 0 for j < k"]
    proof.add_step("multipliers", "phi_i = 0 for i < k", *given)
    assert proof.is_proved("Sigma alpha = t alpha", stationary, "multipliers")
    assert not proof.is_proved("multipliers", stationary)


def test_proposition_4_4_bound_and_attainment():
    proof, constraints = declare_spectrum(), "b_j = 0 for j < k"
    gap = "lambda_k - alpha' Sigma alpha = sum_{j >= k} (lambda_k - lambda_j) b_j^2"
    bound = "alpha' Sigma alpha <= lambda_k"
    proof.add_step("gap", f"{gap} >= 0", constraints)
    assert proof.is_proved(bound, "gap")
    assert proof.is_proved("v_k' Sigma v_k = lambda_k")
    assert proof.is_proved("v_j' v_k = 0 for j < k")
    maximum = "alpha' Sigma alpha = lambda_k"
    assert proof.is_proved("Sigma alpha = lambda_k alpha", maximum, "gap", constraints)
    assert not proof.is_proved(bound)
    assert not declare_spectrum("").is_proved(bound, gap, constraints)


def declare_data(order, *declarations):
    return Derivation(
        "Y: matrix n x p",
        "C: centering n",
        r"\mathbf{1}: ones n",
        "V: orthogonal p",
        f"Lambda: diagonal p {order}",
        "mu: vector p",
        "E = C Y",
        "S = E' E",
        "y = Y' ones / n",
        *declarations,
    )


SPECTRAL_THEOREM = "S = V Lambda V'"


@pytest.mark.parametrize("order", ["descending", ""])
def test_theorem_4(order):
    proof = declare_data(
        order, "a: vector n", "w: unit p", "m = y - mu - w (a' ones) / n", "x = V' w"
    )
    loss, least = "norm(Y - ones mu' - a w')^2", "sum_{j > 1} lambda_j"
    proof.add_step(
        "split", f"{loss} = n norm(m)^2 + norm(E w - C a)^2 + tr(S) - w' S w"
    )
    proof.add_step("form", "w' S w = sum_j lambda_j x_j^2", SPECTRAL_THEOREM)
    fit = f"norm(Y - ones y' - E v_1 v_1')^2 = {least}"
    assert proof.is_proved(fit, SPECTRAL_THEOREM)
    assert proof.is_proved("w' S w <= lambda_1", "form") == bool(order)
    assert proof.is_proved(f"{loss} >= {least}", "split", SPECTRAL_THEOREM) == bool(
        order
    )
    assert not proof.is_proved(f"{loss} >= tr(S) - lambda_2", "split", SPECTRAL_THEOREM)


ROW_SUMS = "X = V' W", "h_j = sum_k x_{jk}^2"
SHORTFALL = "Delta = sum_{j <= q} lambda_j - sum_j lambda_j h_j"
SPLIT_SHORTFALL = (
    "Delta = sum_{j <= q} (lambda_j - lambda_q)(1 - h_j)"
    " + sum_{j > q} (lambda_q - lambda_j) h_j"
)


def derive_row_bound(order):
    proof = declare_data(
        order,
        "A: matrix n x q",
        "W: orthonormal p x q",
        "m = y - mu - W A' ones / n",
        *ROW_SUMS,
        "H = X X'",
        SHORTFALL,
    )
    proof.add_step("square", "h_j = sum_l H_{jl}^2 >= H_{jj}^2 = h_j^2")
    proof.add_step("rows", "0 <= h_j <= 1 for j <= p", "h_j >= h_j^2 for j <= p")
    proof.add_step("gap", SPLIT_SHORTFALL)
    return proof


def test_theorem_6_bound_and_attainment():
    proof = derive_row_bound("descending")
    loss, least = "norm(Y - ones mu' - A W')^2", "sum_{j > q} lambda_j"
    proof.add_step("shortfall", "Delta >= 0", "gap", "rows")
    parts = f"{least} + n norm(m)^2 + norm(E W - C A)^2 + Delta"
    proof.add_step("whole", f"{loss} = {parts}", SPECTRAL_THEOREM)
    assert proof.is_proved(f"{loss} >= {least}", "whole", "shortfall")
    fit = f"norm(Y - ones y' - E V_q V_q')^2 = {least}"
    assert proof.is_proved(fit, SPECTRAL_THEOREM)
    assert not proof.is_proved(f"{loss} >= {least}", "whole")
    assert not proof.is_proved("Delta >= 0", "gap")
    assert not derive_row_bound("").is_proved("Delta >= 0", "gap", "rows")


def test_theorem_6_uniqueness():
    proof = derive_row_bound("descending")
    loss, least = "norm(Y - ones mu' - A W')^2", "sum_{j > q} lambda_j"
    whole = f"{loss} = {least} + n norm(m)^2 + norm(E W - C A)^2 + Delta"
    given = [whole, "Delta >= 0", f"{loss} = {least}"]
    proof.add_step("zeros", "m = 0, C A = E W, Delta = 0", *given)
    assert proof.is_proved("ones mu' + A W' = ones y' + E W W'", "m = 0", "C A = E W")
    given = ["Delta = 0", "gap", "rows"]
    proof.add_step("tail", "h_j = 0 for j = q+1..p", *given, "lambda_q > lambda_{q+1}")
    assert not proof.is_proved("tail", *given)
    assert proof.is_proved("W W' = V_q V_q'", "tail")


@pytest.mark.parametrize("order", ["descending", ""])
def test_eckart_young(order):
    """Z is assumed to exist: BZ = 0, and column k is in the span of V_{q+k}."""
    proof = Derivation(
        "U: orthonormal n x p",
        "V: orthogonal p",
        f"D: diagonal p nonnegative {order}",
        "B: matrix n x p",
        "Z: orthonormal p x (p - q)",
        "z: unit p",
        "M = U D V'",
        "R = M - B",
        "c = V' z",
    )
    tail = "sum_{k > q} d_k^2"
    assert proof.is_proved(f"norm(M - sum_{{k <= q}} d_k u_k v_k')^2 = {tail}")
    proof.add_step(
        "image", "norm(M z)^2 = sum_{j <= k} d_j^2 c_j^2", "c_j = 0 for j = k+1..p"
    )
    proof.add_step("length", "sum_{j <= k} c_j^2 = 1", "c_j = 0 for j = k+1..p")
    is_large = proof.is_proved("norm(M z)^2 >= d_k^2", "image", "length")
    assert is_large == bool(order)
    proof.add_step("split", "norm(R)^2 = norm(R Z)^2 + norm(R - R Z Z')^2")
    proof.add_step("projected", "norm(R)^2 >= norm(M Z)^2", "split", "B Z = 0")
    columns = "norm(M Z[:, k])^2 >= d_{q+k}^2 for k = 1..p-q"
    assert proof.is_proved(f"norm(R)^2 >= {tail}", "projected", columns)
    assert not proof.is_proved(f"norm(R)^2 >= {tail}", "projected")
