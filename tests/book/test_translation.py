"""Run the tables of the notation page, reading each entry from the page itself.

Python entries are evaluated here. R entries are looked up, by their text, in the
results of tests/r/translation.R, which must be run again when one of them changes.
"""

import json
import re
from itertools import groupby
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sklearn.decomposition
import statsmodels.multivariate.pca
from numpy.testing import assert_allclose
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import pcalib

ROOT = Path(__file__).parents[2]


def read_tables():
    """Map (heading, header row) to the table's other rows."""
    page = json.loads((ROOT / "chapters/notation.ipynb").read_text(encoding="utf-8"))
    cells = [cell for cell in page["cells"] if cell["cell_type"] == "markdown"]
    lines = "\n\n".join("".join(cell["source"]) for cell in cells).splitlines()
    tables, heading = {}, ""
    for is_table, block in groupby(lines, lambda line: line.startswith("|")):
        if is_table:
            header, _, *rows = (tuple(line[2:-2].split(" | ")) for line in block)
            tables[heading, header] = rows
        else:
            headings = [line.lstrip("# ") for line in block if line.startswith("#")]
            heading = [heading, *headings][-1]
    return tables


TABLES = read_tables()
CALLS, ENTRIES = ("Our call", "Their call"), ("Ours", "From theirs")
R_RESULTS = {
    (row.call, row.entry): np.array(row.numbers.split(), dtype=float)
    for row in pd.read_csv(
        ROOT / "tests/r/translation.csv", na_filter=False
    ).itertuples()
}
y = R_RESULTS["input", "y"]
n, q = len(y), int(R_RESULTS["input", "q"][0])
Y = R_RESULTS["input", "Y"].reshape(n, -1, order="F")
NAMESPACE = {
    **vars(pcalib),
    "np": np,
    "make_pipeline": make_pipeline,
    "StandardScaler": StandardScaler,
    "X": Y,
    "Y": Y,
    "y": y,
    "n": n,
    "q": q,
    "new": R_RESULTS["input", "new"].reshape(-1, Y.shape[1], order="F"),
    "folds": list(R_RESULTS["input", "folds"].astype(int).reshape(4, -1) - 1),
}
CLASSES = {
    "scikit-learn": sklearn.decomposition.PCA,
    "statsmodels": statsmodels.multivariate.pca.PCA,
}

# The book's symbols from their definitions, without pcalib.
C = np.eye(n) - np.ones((n, n)) / n
E = C @ Y
S = E.T @ E
LAMBDA, V = (part[..., ::-1] for part in np.linalg.eigh(S))
F = E @ V


def extract_code(cell):
    return re.match("`([^`]+)`", cell)[1]


def evaluate(text, **names):
    return eval(text, {**NAMESPACE, **names})


def compute_reference(section, call, entry):
    language = section.split(":")[0]
    if language == "R":
        assert (call, entry) in R_RESULTS, "run Rscript tests/r/translation.R"
        return R_RESULTS[call, entry]
    return evaluate(entry, m=evaluate(call, PCA=CLASSES[language]))


def assert_equivalent(actual, expected, *, up_to_sign):
    actual = np.asarray(actual)
    if np.ndim(expected) == 1:  # R's results are listed column by column
        expected = np.reshape(expected, actual.shape, order="F")
    if up_to_sign:
        expected = expected * np.sign(np.sum(actual * expected, axis=0))
    assert_allclose(actual, expected, rtol=1e-9, atol=1e-9, strict=True)


def generate_translation_cases():
    for section, header in TABLES:
        if header != ENTRIES:
            continue
        for actual, entry in TABLES[section, ENTRIES]:
            condition = entry.split("`")[-1].strip()
            allowed = {"": [True, False], "if scaled": [True], "if not scaled": [False]}
            calls = [
                (extract_code(our_call), extract_code(their_call))
                for our_call, their_call in TABLES[section, CALLS]
                if ("scale=True" in our_call) in allowed[condition]
            ]
            assert calls, f"no call exercises {entry}"
            for our_call, their_call in calls:
                case = (
                    section,
                    our_call,
                    their_call,
                    extract_code(actual),
                    extract_code(entry),
                )
                yield pytest.param(*case, id=f"{their_call}: {extract_code(entry)}")


@pytest.mark.parametrize(
    "section, our_call, call, actual, entry", list(generate_translation_cases())
)
def test_translation(section, our_call, call, actual, entry):
    assert_equivalent(
        evaluate(actual, fit=evaluate(our_call)),
        compute_reference(section, call, entry),
        up_to_sign=bool(re.search("directions|scores|correlations|transform", actual)),
    )


SYMBOLS = {
    r"$\bar{y}$": Y.sum(axis=0) / n,
    "$C$": C,
    "$E$": E,
    "$S$": S,
    "$S / n$": S / n,
    "$S / (n - 1)$": S / (n - 1),
    "$V$": V,
    r"$\lambda_k$": LAMBDA,
    r"$\lambda_k / (n - 1)$": LAMBDA / (n - 1),
    r"$\lambda_k / \operatorname{tr} S$": LAMBDA / np.trace(S),
    "$F$": F,
    r"$F \Lambda^{-1/2} \sqrt{n - 1}$": F / F.std(axis=0, ddof=1),
    r"$F \Lambda^{-1/2}$": F / np.linalg.norm(F, axis=0),
    r"$V \Lambda^{1/2}$": V * LAMBDA**0.5,
    r"$V \Lambda^{1/2} / \sqrt{n - 1}$": V * (LAMBDA / (n - 1)) ** 0.5,
    r"$D^{-1/2} V \Lambda^{1/2}$": V * LAMBDA**0.5 / np.diag(S)[:, None] ** 0.5,
}


@pytest.mark.parametrize(
    "symbol, python",
    [
        (re.match(r"\$.+?\$", row[0])[0], extract_code(row[-1]))
        for (_, header), rows in TABLES.items()
        if header[-1] == "In Python"
        for row in rows
    ],
)
def test_symbol(symbol, python):
    actual = evaluate(python, fit=pcalib.pca(Y))
    assert_equivalent(
        actual, SYMBOLS[symbol], up_to_sign=bool(re.search("[VF]", symbol))
    )


def get_table_rows(heading, column):
    """The rows of the table under `heading` that has this column."""
    (rows,) = [
        v for (h, header), v in TABLES.items() if h == heading and column in header
    ]
    return rows


def get_reported_values(function):
    """The default call's variances and directions, and the scales when it scales."""
    if function == "`pcalib`":
        fit = pcalib.pca(Y)
        return fit.variances, fit.directions, pcalib.pca(Y, scale=True).scale
    if function == "scikit-learn":
        m = CLASSES[function]().fit(Y)
        return m.explained_variance_, m.components_.T, StandardScaler().fit(Y).scale_
    if function == "statsmodels":
        m = CLASSES[function](Y)
        return m.eigenvals, m.loadings, E[0] / m.transformed_data[0]
    call, variances, directions, scaled = {
        "`prcomp`": ("prcomp(Y)", "m$sdev^2", "m$rotation", ", scale. = TRUE)"),
        "`princomp`": ("princomp(Y)", "m$sdev^2", "m$loadings", ", cor = TRUE)"),
        "`pls::pcr`": ("pcr(y ~ X, q)", "m$Xvar", "loadings(m)", ", scale = TRUE)"),
    }[function]
    return (
        R_RESULTS[call, variances],
        R_RESULTS[call, directions].reshape(len(S), -1, order="F"),
        R_RESULTS[call[:-1] + scaled, "m$scale"],
    )


SCALES = {
    row[0]: row[1]
    for row in get_table_rows("Software at a glance", "Scales by default")
}


@pytest.mark.parametrize(
    "function, divisor, in_scaling",
    get_table_rows("Software at a glance", "Divisor in scaling"),
)
def test_defaults_and_divisors(function, divisor, in_scaling):
    divisors = {"n": n, "n − 1": n - 1, "none": 1}
    variances, _, deviations = get_reported_values(function)
    assert_allclose(deviations, np.sqrt(np.diag(S) / divisors[in_scaling]), rtol=1e-9)
    analysed = {"yes": E / deviations, "no": E}[SCALES[function]]
    eigenvalues = np.linalg.svdvals(analysed)[: len(variances)] ** 2
    assert_allclose(variances, eigenvalues / divisors[divisor], rtol=1e-9)


@pytest.mark.parametrize(
    "function, rule",
    [
        row[::2]
        for row in get_table_rows("Software at a glance", "Sign of a loading vector")
    ],
)
def test_sign_rule(function, rule):
    directions = get_reported_values(function)[1]
    if function == "statsmodels":  # its signs depend on LAPACK: take enough to be sure
        wide = np.random.default_rng(0).normal(size=(60, 40))
        directions = CLASSES[function](wide).loadings
    satisfied = {
        "largest entry positive": all(v[abs(v).argmax()] > 0 for v in directions.T),
        "first entry positive": all(directions[0] > 0),
    }
    assert ([name for name in satisfied if satisfied[name]] or ["no rule"]) == [rule]


@pytest.mark.parametrize(
    "quantity, unscaled, scaled", get_table_rows("Changing the divisor", "Quantity")
)
def test_changing_the_divisor(quantity, unscaled, scaled):
    factors = {
        "$1$": 1,
        r"$\frac{n}{n - 1}$": n / (n - 1),
        r"$\sqrt{\frac{n - 1}{n}}$": np.sqrt((n - 1) / n),
        r"$\sqrt{\frac{n}{n - 1}}$": np.sqrt(n / (n - 1)),
    }
    for scale, factor in [(False, unscaled), (True, scaled)]:
        population, default = (
            getattr(pcalib.pca(Y, scale=scale, ddof=ddof), extract_code(quantity))
            for ddof in (0, 1)
        )
        assert_allclose(population * factors[factor], default, rtol=1e-9)


def test_every_table_with_code_is_tested():
    for (heading, header), rows in TABLES.items():
        if all("`" in "".join(row) for row in rows):
            assert (
                header in (CALLS, ENTRIES)
                or header[-1] == "In Python"
                or heading == "Changing the divisor"
            )
    libraries = {
        heading.split(":")[0] for heading, header in TABLES if header == ENTRIES
    }
    assert libraries == {"R", *CLASSES}
