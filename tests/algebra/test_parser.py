"""LaTeX and plain text give the formula that the operators of `al` build."""

import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from pcalib import algebra as al
from pcalib.algebra import Context, ParseError, parse_formula

n, p, q = al.sizes("n p q")
i, j, k = al.indices("i j k")
X, Y = al.matrix("X", n, p), al.matrix("Y", n, p)
S, W = al.symmetric("S", p), al.orthonormal("W", p, q)
V, Lam = al.orthonormal("V", p, p), al.diagonal(r"\Lambda", p)
alpha, x, R = al.vector(r"\alpha", p), al.vector("x", p), al.random("R", p)
a, b, theta = al.scalar("a"), al.scalar("b"), al.scalar(r"\theta")
Theta = al.matrix(r"\Theta", p, p)
C, ones, J = al.centering(n), al.ones(n), al.first_columns(p, q)
mean = Y.T @ ones / n
SYMBOLS = {
    **dict(n=n, p=p, q=q, j=j, k=k, X=X, Y=Y, S=S, W=W, V=V, x=x, R=R, a=a, b=b, C=C),
    r"\Lambda": Lam,
    r"\alpha": alpha,
    r"\theta": theta,
    r"\Theta": Theta,
    r"\mathbf{1}": ones,
    r"\bar{y}": mean,
    "Lam": Lam,
}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("tr(W' S W)", al.tr(W.T @ S @ W)),
        (r"\operatorname{tr}(W^\top SW)", al.tr(W.T @ S @ W)),
        (r"\operatorname{tr} S - a", al.tr(S) - a),
        ("X^T C Y / (n-1)", X.T @ C @ Y / (n - 1)),
        ("X^TCY/(n-1)", X.T @ C @ Y / (n - 1)),
        ("X.T @ C @ Y / (n - 1)", X.T @ C @ Y / (n - 1)),
        (r"\frac{X^{\top} CY}{n-1}", X.T @ C @ Y / (n - 1)),
        ("1/n X'X", X.T @ X / n),
        ("1/n tr(S)", al.tr(S) / n),
        (r"I - \frac1n\mathbf{1}\mathbf{1}^\top", C),
        ("I - ones ones'/n", C),
        ("(I - W W') x", x - W @ W.T @ x),
        ("S + 2a I", S + 2 * a * al.identity(p)),
        ("I_q", al.identity(q)),
        ("V Lambda V'", V @ Lam @ V.T),
        ("V Lam**-1 Vᵀ", V @ Lam**-1 @ V.T),
        ("VΛ⁻¹", V @ Lam**-1),
        ("inv(S) alpha", S**-1 @ alpha),
        (r"Y - \mathbf{1}\bar y^\top", C @ Y),
        ("ybar", mean),
        (r"\lambda_kv_k", Lam[k, k] * V @ al.basis(p, k)),
        ("lambda1 V[:, 1]", Lam[1, 1] * V @ al.basis(p, 1)),
        ("s_{12} + S_{j,k} + S[1, 1] + x_1", S[1, 2] + S[j, k] + S[1, 1] + x[1]),
        ("v_{j1}", V[j, 1]),
        (r"\theta_{12}", Theta[1, 2]),
        ("x_{jk}", X[j, k]),
        (r"(S\alpha)_j", (S @ alpha)[j]),
        (r"V_q\Lambda_q", V @ J @ J.T @ Lam @ J),
        (r"\sum_j \lambda_j x_j^2", x.T @ Lam @ x),
        (r"\sum_{i,j} y_{ij}^2", al.norm2(Y)),
        (r"\sum_i \alpha_i \sum_j s_{ij} \alpha_j", alpha.T @ S @ alpha),
        (r"\sum_{k \le q} \lambda_k + \sum_{k > q} \lambda_k", al.tr(Lam)),
        (r"\lambda_{q+1} + \dots + \lambda_p", al.total(Lam[k, k], k, p, start=q + 1)),
        (r"\alpha_1 x_1 + \dots + \alpha_p x_p", alpha.T @ x),
        (r"a - x_1^2 - \dots - x_p^2", a - al.norm2(x)),
        (r"\Big\lVert x - \alpha \Big\rVert^2", al.norm2(x - alpha)),
        ("||x||^2 + |a||b|", al.norm2(x) + abs(a) * abs(b)),
        (r"\mathbb{E}[RR^\top]", al.E(R @ R.T)),
        (r"E[R'x]^2", al.E(R.T @ x) ** 2),
        (r"\operatorname{Var}\big((a\alpha)^\top R\big)", a**2 * al.var(alpha.T @ R)),
        (r"\operatorname{Cov}[X, Y]", X.T @ C @ Y / (n - 1)),
        (r"\nabla_x (x^\top Sx)", 2 * S @ x),
        (r"\frac{\partial}{\partial x_k} x^\top x", 2 * x[k]),
        (r"2\sin\theta\cos\theta", sp.sin(2 * theta.value)),
        (r"\sin^2\theta + \cos 2\theta", sp.cos(theta.value) ** 2),
        (r"\tfrac12 + \sqrt2", al.half + sp.sqrt(2)),
        (r"11{,}000 \times 64\%", 7040),
        ("-2^2 + 2*-3", -10),
        ("[[1, 2], [3, 4]] (1, -1)", sp.Matrix([-1, -1])),
        (r"\begin{pmatrix} a & 0 \\ 1 & b \end{pmatrix}", [[a, 0], [1, b]]),
        (r"\underbrace{a}_{\text{kept}} + b", a + b),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_text_means_the_expected_formula(text, expected):
    if isinstance(expected, list):
        expected = sp.Matrix(
            [[al.Formula.of(x).value for x in row] for row in expected]
        )
    assert al.compare(parse_formula(text, SYMBOLS), expected).equal


@pytest.mark.parametrize(
    ("text", "position", "cause"),
    [
        ("X' Z", 3, "Z is not declared"),
        ("beta + 1", 0, "beta is not declared"),
        ("X Y", 2, "Cannot multiply shapes"),
        ("S + a", 4, "Cannot add shapes"),
        ("(a + b", 0, "never closed"),
        ("a + b)", 5, "no opening partner"),
        ("a +", 3, "missing"),
        ("", 0, "missing"),
        ("a = b", 2, "no relation sign"),
        ("a/2b", 3, "denominator"),
        ("C 1", 2, "vector of ones"),
        ("1' C", 0, "vector of ones"),
        ("2 3", 2, "operator is missing"),
        ("I", 0, "size of I"),
        (r"\sum_l a", 5, "range of l"),
        (r"x_1 + \dots + \alpha_p", 0, "differ in one index"),
        (r"x_1 - \dots + x_p", 6, "one sign"),
        (r"\mathcal{A}", 0, "not supported"),
        ("9^(9^9)", 0, "too large"),
        ("a^2^3", 0, "two powers"),
        ("x_a", 2, "not an index"),
        ("__import__('os')", 0, "Unexpected"),
        ("(" * 40 + "a" + ")" * 40, 30, "nest"),
        ("a+" * 3000, 5000, "limit"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_error_gives_the_position_and_the_cause(text, position, cause):
    with pytest.raises(ParseError, match=cause) as raised:
        parse_formula(text, SYMBOLS)
    assert raised.value.position == position


PIECES = [
    *"XSxab12+-/^_'(){}[]|,=:. I",
    r"\sum",
    r"\frac",
    r"\dots",
    "tr",
    r"\nabla",
    "k",
]


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=7).map("".join))
def test_any_text_gives_a_formula_or_a_parse_error(text):
    try:
        assert isinstance(parse_formula(text, SYMBOLS), al.Formula)
    except ParseError as error:
        assert 0 <= error.position <= len(text)


@pytest.fixture
def context():
    context = Context()
    context.declare("Y: matrix n x p", "a, b: scalar", "x, y: vector p", "j, k: index")
    return context


def test_a_family_does_not_capture_its_argument(context):
    context.declare("A: matrix p x p", r"h_j = \sum_k a_{jk}")
    total = context.parse_formula(r"\sum_k h_k")
    expected = context.parse_formula(r"\mathbf{1}_p' A \mathbf{1}_p")
    assert al.compare(total, expected).equal


def test_a_function_takes_arguments_of_its_parameters_shapes(context):
    context.declare("L(x, a) = a x'x")
    assert al.compare(*map(context.parse_formula, ["L(2y, b)", "4b y'y"])).equal
    assert al.compare(*map(context.parse_formula, ["L", "a x'x"])).equal
    with pytest.raises(ParseError, match="shapes"):
        context.parse_formula("L(a, x)")


def test_a_definition_keeps_the_meaning_that_its_names_had(context):
    context.declare("c = a + 1", "a = 5")
    assert str(context.parse_formula("c + a").value) == "a + 6"


def test_layout_and_reasons_carry_no_meaning(context):
    first, second = context.parse_chains(
        r"""\begin{aligned}
        (a + b)^2 &= a^2 + 2ab \\ &\quad {}+ b^2 && \text{expand, as $a^2$} \\
        &\ge 2ab , \\
        -a &= -a \quad \text{always} .
        \end{aligned}"""
    )
    assert first.lines == ["(a + b)^2 = a^2 + 2ab + b^2", ">= 2ab"]
    assert second.lines == ["-a = -a"]


def test_words_between_formulas_are_refused(context):
    with pytest.raises(ParseError, match="Only"):
        context.parse_chains(r"a = b \text{ if } a > 0")


@pytest.mark.parametrize(
    ("quantifier", "limits"),
    [
        (r"\text{ for } j < k", (1, k - 1)),
        ("for j > k", (k + 1, p)),
        (r", \qquad j = 2, \dots, k .", (2, k)),
        ("for 1 <= j <= k", (1, k)),
        ("for all j", (1, p)),
    ],
)
def test_a_quantifier_gives_a_range(context, quantifier, limits):
    (relation,) = context.parse_hypotheses(f"x_j = 0 {quantifier}")
    assert relation.ranges == ((j, *limits),)


def test_steps_continue_a_chain_or_start_one(context):
    chains = context.parse_steps("(a+b)^2\na^2+2ab+b^2\n>= 2ab\n\nx'y = y'x")
    assert [chain.operators for chain in chains] == [["=", ">="], ["="]]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("A: tensor p", "not one of the kinds"),
        ("A: matrix p", "two sizes"),
        ("A: vector 1000", "from 1 to"),
        ("A: vector p descending", "cannot be"),
        ("a + b = 2", "one name"),
        ("A", "Write a declaration"),
    ],
)
def test_a_bad_declaration_names_the_cause(context, line, cause):
    with pytest.raises(ParseError, match=cause):
        context.declare(line)
