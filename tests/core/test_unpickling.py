"""Fits pickled by the release that had no `pcalib.core` still load and work.

fits-f8e6d03.pickle is `pickle.dumps(create_fits())`, run at that commit.
"""

import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import pcalib

PICKLE_PATH = Path(__file__).with_name("fits-f8e6d03.pickle")
X = np.arange(36.0).reshape(12, 3) ** 2 % 11
y = np.arange(12.0) % 5


def create_fits():
    return {
        "tall": pcalib.pca(X, scale=True),
        "wide": pcalib.pca(X.T),
        "pcr": pcalib.pcr(X, y, 2, scale=True),
        "low_rank": pcalib.low_rank(X, 2),
        "cv": pcalib.pcr_cv(X, y),
        "bootstrap": pcalib.bootstrap(X, 2, draws=19),
    }


@pytest.mark.parametrize(
    ("name", "read_result"),
    [
        ("tall", lambda fit: fit.scores),
        ("tall", lambda fit: fit.inverse_transform(fit.transform(X + 1))),
        ("wide", lambda fit: fit.row_cos2),
        ("pcr", lambda fit: fit.predict(X + 1)),
        ("pcr", lambda fit: fit.pca.correlations),
        ("low_rank", lambda fit: fit.fitted),
        ("cv", lambda fit: fit.rmsep),
        ("bootstrap", lambda result: result.fit.variances),
    ],
)
def test_a_stored_fit_equals_a_new_one(name, read_result):
    stored, expected = pickle.loads(PICKLE_PATH.read_bytes())[name], create_fits()[name]
    assert type(stored) is type(expected)
    for fit in (stored, pickle.loads(pickle.dumps(stored))):
        assert_allclose(read_result(fit), read_result(expected), atol=1e-12)


def test_loading_needs_no_prior_import():
    code = "import pickle, sys; print(pickle.load(sys.stdin.buffer)['tall'])"
    command = [sys.executable, "-c", code]
    output = subprocess.check_output(command, input=PICKLE_PATH.read_bytes())
    assert output.startswith(b"PCA of 12 rows and 3 columns")
