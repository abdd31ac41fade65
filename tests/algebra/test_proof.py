"""The prover alone, with no counterexample search to cover for it."""

import pytest
import sympy as sp

from pcalib import algebra as al
from pcalib.algebra.proof import prove
from pcalib.algebra.relation import read_relation

DECLARATIONS = [
    "n, p, q: size",
    "i, j, k: index",
    "a, b, c: scalar",
    "t, s: scalar positive",
    "x, y, z: vector p",
    "g: vector n",
    "u: unit p",
    "A, B: matrix p x p",
    "G: matrix p x q",
    "H: matrix q x p",
    "K: matrix q x q",
    "X: matrix n x p",
    "S: symmetric p",
    "U: orthonormal n x p",
    "V: orthogonal p",
    "W: orthonormal p x q",
    "D: diagonal p positive",
    "L: diagonal p",
    "Lambda: diagonal p descending nonnegative",
    "Q: orthogonal 4",
    "w: vector 4",
    "T: matrix 3 x 2",
    "f: vector 3",
    "R: random p",
    "M, N: random",
    "C: centering n",
    "e: basis p",
]
SVD = "X = U D V'"

# Each entry is a claim followed by its hypotheses.
PROVED = [
    # Inverses, roots and determinants
    ["inv(A B) = inv(B) inv(A)"],
    ["inv(A') = inv(A)'"],
    ["inv(inv(A)) = A"],
    ["inv(t A + t B) (A + B) = I / t"],
    ["inv(X' X / n) = n inv(X' X)"],
    ["inv(X' C X)' = inv(X' C C X)"],
    ["inv(X' X) = inv(S)", "X' X = S"],
    ["inv(A + B) = inv(S)", "A + B - S = 0"],
    ["inv(X' X) X' g = V inv(D) U' g", SVD],
    ["inv(X' X + t I) X' g = V inv(D^2 + t I) D U' g", SVD],
    ["X inv(X' X + t I) X' g = sum_j d_j^2 / (d_j^2 + t) U[:, j] U[:, j]' g", SVD],
    ["inv(W K K' W' + t I) W = W inv(K K' + t I)"],
    ["inv(A + G K H) = inv(A) - inv(A) G inv(inv(K) + H inv(A) G) H inv(A)"],
    ["inv(A + x y') = inv(A) - inv(A) x y' inv(A) / (1 + y' inv(A) x)"],
    ["inv(X' X + t I) X' = X' inv(X X' + t I)"],
    ["x = inv(X' X) X' g", "X' X x = X' g"],
    ["S^(1/2) S^(1/2) = S"],
    ["S^(1/2) = V D^(1/2) V'", "S = V D V'"],
    ["S^(-1/2) S S^(-1/2) = I"],
    ["inv(X' C X) = V inv(D) V'", "X' C X = V D V'"],
    ["inv(V_q' V D V' V_q) = inv(D_q)"],
    ["V_q inv(D_q) V_q' = sum_{k <= q} v_k v_k' / d_k"],
    ["det(V L V') = det(V) det(L) det(V') = det(V' V) det(L) = prod_k l_k"],
    ["det(V L V' - a I) = prod_k (l_k - a)"],
    ["det(t A B) = t^p det(B') det(A)"],
    ["det(V)^2 = 1"],
    ["det([[5, 2], [2, 2]] - a I) = (5 - a)(2 - a) - 4"],
    # Fixed sizes
    ["norm(Q w)^2 = norm(w)^2"],
    ["T' (f - T inv(T' T) T' f) = 0"],
    ["norm(Q w)^2 = w_1^2 + w_2^2 + w_3^2 + w_4^2"],
    # Ranges of indices
    ["v_i' v_j = 0", "i != j"],
    ["v_i' v_j = 0", "i < j"],
    ["V_q V_q' + sum_{k > q} v_k v_k' = I"],
    ["V_q V_q' = I", "q = p"],
    ["sum_{j < k} x_j + x_k + sum_{j > k} x_j = sum_j x_j"],
    ["sum_{j=1}^{p-1} (x_j - x_{j+1}) = x_1 - x_p"],
    ["sum_{j=1}^p j = p (p + 1) / 2"],
    ["sum_{j=q+1}^p 1 = p - q", "q <= p"],
    ["sum_{j=3}^1 x_j = 0"],
    ["x' S x = sum_i s_{ii} x_i^2 + 2 sum_i sum_{j < i} s_{ij} x_i x_j"],
    ["sum_{j <= q} x_j = 0", "V_q' V x = 0"],
    ["sum_k l_k = p", "(V L V')_{jj} = 1 for j <= p"],
    ["sum_k v_{jk}^2 d_k / (V D V')_{jj} = 1"],
    ["E[sum_j R_j] = p a", "E[R_j] = a for j <= p"],
    # Equations as hypotheses
    ["x' y = 0", "S x = a x", "S y = b y", "a != b"],
    ["x = 0", "V' x = 0"],
    ["x = 0", "D x = 0"],
    ["x = y", "a x = a y", "a != 0"],
    ["x = y", "norm(x - y)^2 = 0"],
    ["B A = I", "A B = I", "B = A'"],
    ["A A' = I", "A' A = I"],
    ["a = c / b", "a b = c"],
    ["a = b", "a b = 1", "b^2 = 1"],
    ["a = b", "a <= b", "b <= a"],
    ["a = 0", "a^2 + b^2 = 0"],
    ["Var(x' R) = x' V L V' x", "Var(R) = S", "S = V L V'"],
    ["sqrt(t / (n - 1)) sqrt(s / (n - 1)) = sqrt(t s) / (n - 1)"],
    ["sqrt(a^2) = a", "a >= 0"],
    ["sqrt(a b) = sqrt(a) sqrt(b)", "a > 0", "b > 0"],
    [
        "sum_j l_j / sqrt(l_j s_{jj}) = sum_j sqrt(l_j) / sqrt(s_{jj})",
        "l_j > 0 for j <= p",
    ],
    ["sum_{k <= q} l_k x_k = sum_k l_k x_k", "q <= p", "l_k = 0 for k = q+1..p"],
    # Derivatives
    ["grad_x (x' A x) = (A + A') x"],
    ["grad_x norm(g - X x)^2 = -2 X' (g - X x)"],
    ["grad_x (x' S x / (x' x)) = 2 (S x - (x' S x / (x' x)) x) / (x' x)"],
    [r"\frac{\partial}{\partial x_k} \sum_k x_k^2 = 2 x_k"],
    # Inequalities
    ["a^2 + b^2 >= 2 a b"],
    ["a c <= b c", "a <= b", "c >= 0"],
    ["a < c", "a <= b", "b < c"],
    ["(2 a b, a) <= (a^2 + b^2, a + t)"],
    ["a / (1 + s) <= t", "a / t <= 1 + s"],
    ["1 / a <= 1 / b", "a >= b", "b > 0"],
    ["a != 0", "a b = c", "c > 0"],
    ["b / a < (t + b^2) / (a b)", "a b > 0"],
    ["sum_{j > q} lambda_j = 0", "lambda_{q+1} = 0"],
    ["x' x > 0", "x != 0"],
    ["u != 0"],
    ["g' C g >= 0"],
    ["x' V Lambda V' x >= 0"],
    ["x' inv(X' X) x >= 0"],
    ["x' S x >= 0", "S = Var(R)"],
    ["a >= 0", "X' X u = a u", "u' X' X u >= 0"],
    ["norm(W' x)^2 <= norm(x)^2", "norm(x - W W' x)^2 >= 0"],
    ["x' x + y' y >= 2 x' y", "norm(x - y)^2 >= 0"],
    ["E[M^2] >= E[M]^2", "Var(M) >= 0"],
    ["x_1^2 + x_2^2 <= 1", "sum_j x_j^2 = 1"],
    ["sum_{k <= q} lambda_k <= tr(Lambda)"],
    ["sum_j d_j / (d_j + t) <= p"],
    ["lambda_k > 0 for k <= q", "lambda_q > 0"],
    ["tr(W' Lambda W) <= q lambda_1"],
    ["abs(a) <= 1", "a^2 + b^2 = 1"],
    ["sqrt(x' x) >= abs(x_1)"],
]

FALSE = [
    # A rule, a delta or a sum outside its range
    ["x' x = 0", "V_q' V x = 0"],
    ["A = B", "A V' V_q = B V' V_q"],
    ["x_k = 0", "x_j = 0 for j < k"],
    ["x_i = 0", "x_j = 0"],
    ["sum_j x_j = 0", "x_j = 0 for j <= q"],
    ["sum_j x_j >= 0", "x_j >= 0 for j <= q"],
    ["sum_{j=q+1}^p 1 = p - q"],
    ["sum_{j=3}^p 1 = p - 2"],
    ["sum_{j < k} d_j > 0"],
    ["a > 0", "a > x_j^2 for j < k"],
    ["v_i' v_j = 0"],
    ["v_i' v_j = 0", "i <= j"],
    ["V_q' v_k = 0"],
    ["V_q V_q' v_k = v_k"],
    ["sum_{j <= q} (e_k)_j = 1"],
    ["sum_{j=1}^2 v_{jk}^2 = 1"],
    ["sum_{j=1}^3 Q[j, 1]^2 = 1"],
    ["sum_i sum_{j <= i} a_{ij} = sum_j sum_{i <= j} a_{ij}"],
    ["sum_i sum_{j < i} s_{ij} = sum_i sum_j s_{ij} / 2"],
    # Algebra that holds only for numbers
    ["inv(A B) = inv(A) inv(B)"],
    ["inv(A') = inv(A)"],
    ["inv(A + B) = inv(A) + inv(B)"],
    ["inv(V_q' A V_q) = V_q' inv(A) V_q"],
    ["(L^2)^(1/2) = L"],
    ["sqrt(a b) = sqrt(a) sqrt(b)", "a < 0", "b < 0"],
    ["det(V) = 1"],
    ["det(A + B) = det(A) + det(B)"],
    ["G G' = I", "G' G = I"],
    ["x = 0", "W' x = 0"],
    ["x = 0", "L x = 0"],
    ["x = y", "a x = a y"],
    ["x' y = 0", "S x = a x", "S y = b y"],
    ["x' y = 0", "A x = a x", "A y = b y", "a != b"],
    ["a = 0", "a^2 - b^2 = 0"],
    ["x = 0", "x' Lambda x = 0"],
    ["E[M N] = 0", "E[M] = 0"],
    # Signs
    ["a c <= b c", "a <= b"],
    ["a < c", "a <= b", "b <= c"],
    ["a^2 > 0"],
    ["b / a < (c + b^2) / (a b)", "a b > 0"],
    ["(a^2, t) > (0, 0)", "c > 0"],
    ["1 / a <= 1 / b", "a >= b"],
    ["a >= b c", "a / c >= b"],
    ["a <= b", "a^2 <= b^2"],
    ["x' S x >= 0"],
    ["x' A A x >= 0"],
    ["x' V L V' x >= 0"],
    ["x' Lambda x > 0", "x != 0"],
    ["tr(A A) >= 0"],
    ["(X' X)_{12} >= 0"],
    ["lambda_i >= lambda_j"],
    ["lambda_k > 0", "lambda_q > 0"],
    ["sum_{k <= q} l_k <= tr(L)"],
    ["M != N", "Var(M - N) > 0"],
    ["E[M N] >= 0", "E[M] >= 0", "E[N] >= 0"],
    # A divisor that the hypotheses make zero
    ["(a^2 - b^2) / (a b - b^2) = 1", "a = b"],
    ["(a - b) / (a - b) = 1", "a = b"],
]


@pytest.fixture(scope="module")
def is_proved():
    context = al.Context()
    context.declare(*DECLARATIONS)

    def is_proved(claim, *given):
        hypotheses = [x for text in given for x in context.parse_hypotheses(text)]
        claims = context.parse_hypotheses(claim)
        return all(prove(x, hypotheses).is_proved for x in claims)

    return is_proved


@pytest.mark.parametrize("texts", PROVED, ids="; ".join)
def test_true_claim_is_proved(is_proved, texts):
    assert is_proved(*texts)


@pytest.mark.parametrize("texts", FALSE, ids="; ".join)
def test_false_claim_is_not_proved(is_proved, texts):
    assert not is_proved(*texts)


@pytest.mark.parametrize(
    "given",
    [
        ["a = 1", "a = 2"],
        ["A u = 2 u", "A u = 3 u"],
        ["q < p", "p <= q"],
        ["a < b", "b <= a"],
        ["a^2 + 1 <= 0"],
    ],
    ids="; ".join,
)
def test_contradictory_hypotheses_are_refused(is_proved, given):
    with pytest.raises(ValueError, match="contradict"):
        is_proved("a > b + c" if "<" in given[0] else "u' B u = c", *given)


def test_step_limit_ends_an_exponential_expansion(monkeypatch):
    monkeypatch.setattr("pcalib.algebra.proof.MAX_STEPS", 500)
    p = al.sizes("p")
    A, B = al.matrix("A", p, p), al.matrix("B", p, p)
    assert not prove(read_relation(((A + B) ** 40, (B + A) ** 39 @ A))).is_proved


def test_gradient_agrees_with_sympy_at_a_point():
    x, A = al.vector("x", 2), sp.ImmutableMatrix([[1, 2], [-3, 5]])
    entries = sp.ImmutableMatrix(sp.symbols("a b", real=True))
    point = sp.ImmutableMatrix([3, 4])

    def build_objective(v):
        return al.sqrt(al.norm2(v)) * (v.T @ A @ v) ** 2 / (1 + al.norm2(A @ v))

    objective = build_objective(al.Formula.of(entries)).value
    expected = sp.ImmutableMatrix([objective.diff(entry) for entry in entries])
    expected = expected.subs(zip(entries, point, strict=True))
    gradient, given = al.gradient(build_objective(x), x), [read_relation((x, point))]
    assert prove(read_relation((gradient, expected)), given).is_proved


def test_sympy_function_names_what_to_write():
    a, n = al.scalar("a"), al.sizes("n")
    for function in (sp.sqrt, sp.sin, sp.expand, sp.trace):
        with pytest.raises(ValueError, match=r"al\.sqrt\(x\).*x\.value"):
            function(a)
    assert (n * a + sp.sin(a.value)).latex == r"n a + \sin{\left(a \right)}"


def test_sample_covariance_is_for_data_and_cov_for_random_variables():
    n, p = al.sizes("n p")
    X, Y, Z = al.matrix("X", n, p), al.matrix("Y", n, p), al.random("Z")
    covariance = al.sample_cov(X, Y)
    assert covariance.latex == r"\operatorname{Cov}[X, Y]"
    assert al.compare(covariance, X.T @ al.centering(n) @ Y / (n - 1)).equal
    assert al.compare(al.cov(Z, al.scalar("c")), 0).equal
    for build in (lambda: al.cov(X, Y), lambda: al.var(Y[:, 1])):
        with pytest.raises(ValueError, match="sample_cov"):
            build()


@pytest.mark.parametrize(
    "build",
    [
        lambda A, u: al.gradient(u.T @ A @ u, u),
        lambda A, u: al.gradient(A @ u, u),
        lambda A, u: al.derivative(al.tr(A), A),
        lambda A, u: al.det(u),
        lambda A, u: al.sample_cov(u.T, u),
        lambda A, u: A[:, 0],
        lambda A, u: A[1:, :],
    ],
)
def test_meaningless_operation_is_refused(build):
    p = al.sizes("p")
    with pytest.raises(ValueError):
        build(al.matrix("A", p, p), al.unit("u", p))
