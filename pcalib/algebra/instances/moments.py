"""Finite distributions with any given mean and covariance matrix."""

from math import isqrt
from typing import Any

import sympy as sp

from pcalib.algebra.instances.arithmetic import (
    compute_power,
    expand_surds,
    is_zero,
    require,
)


def build_distribution(mean: Any, covariance: Any) -> tuple[list[Any], list[Any]]:
    """Return the outcomes, as column vectors, and their probabilities.

    Write the covariance as Σ d·llᵀ. Each term contributes the outcomes mean + 2a·l and
    mean − a·l, so that third moments are not zero. If `covariance` is not positive
    semidefinite, some probability is negative; the moments are still right.

    >>> outcomes, probabilities = build_distribution(sp.Matrix([0]), sp.Matrix([1]))
    >>> [x[0] for x in outcomes], probabilities
    ([2, -1, 0], [1/6, 1/3, 1/2])
    """
    terms = _factor_covariance(covariance)
    total = int(sp.ceiling(sum(abs(pivot) for pivot, _ in terms)))
    step = isqrt(max(total - 1, 0)) + 1  # The least positive integer ≥ √total.
    outcomes, probabilities = [], []
    for pivot, direction in terms:
        outcomes += [mean + 2 * step * direction, mean - step * direction]
        probabilities += [pivot / (6 * step**2), pivot / (3 * step**2)]
    return [*outcomes, mean], [*probabilities, sp.S.One - sum(probabilities)]


def build_sign_distribution(mean: Any, covariance: Any) -> tuple[list[Any], list[Any]]:
    """Return the same moments from uncorrelated random signs.

    This meets hypotheses such as X² = 1 and 𝔼[X³] = 0, but may contain surds.

    >>> outcomes, probabilities = build_sign_distribution(sp.zeros(1), 4 * sp.eye(1))
    >>> [x[0] for x in outcomes], probabilities
    ([2, -2], [1/2, 1/2])
    """
    terms = _factor_covariance(covariance)
    count = 2 ** len(terms).bit_length()
    outcomes = [mean] * count
    for column, (pivot, direction) in enumerate(terms, start=1):
        step = compute_power(pivot, sp.S.Half) * direction
        # The signs are a column of Sylvester's Hadamard matrix.
        outcomes = [
            x + (-1) ** (row & column).bit_count() * step
            for row, x in enumerate(outcomes)
        ]
    return outcomes, [sp.Rational(1, count)] * count


def _factor_covariance(covariance: Any) -> list[tuple[Any, Any]]:
    """Return the pairs (d, l) of the LDLᵀ factorisation, without those with d = 0."""
    terms, remainder = [], covariance
    for k in range(covariance.rows):
        column = remainder[:, k]
        if is_zero(pivot := column[k]):
            require(is_zero(column))
            continue
        terms.append((pivot, expand_surds(column / pivot)))
        remainder = expand_surds(remainder - column * column.T / pivot)
    return terms
