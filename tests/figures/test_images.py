"""Input validation and page weight of `rebuild_images`."""

import gzip
from pathlib import Path

import numpy as np
import pytest

from pcalib import interactive, read_table

DIGITS = read_table(Path(__file__).parents[2] / "data/digits.csv").drop(columns="digit")
NOISE = np.random.default_rng(0).random((100, 256))


@pytest.mark.parametrize(("images", "side"), [(DIGITS, 8), (NOISE, 16)])
def test_output_is_under_100_kilobytes(images, side):
    html = interactive.rebuild_images(images, (side, side))._repr_html_()
    assert len(gzip.compress(html.encode())) < 100_000


def test_rounded_data_rebuild_the_digits_within_a_hundredth_of_a_shade():
    data = interactive.rebuild_images(DIGITS, (8, 8)).data
    rebuilt = data["mean"] + np.array(data["scores"]) @ np.transpose(data["loadings"])
    np.testing.assert_allclose(16 * rebuilt, DIGITS[:10], atol=0.01)


@pytest.mark.parametrize(
    ("images", "shape", "message"),
    [
        (DIGITS, 8, "must be a pair"),
        (DIGITS, (8, 8.0), "whole number"),
        (DIGITS, (-8, -8), "whole number"),
        (DIGITS, (8, 7), "needs 56 columns, but Y has 64"),
        (DIGITS, (28, 28), "784 pixels; the limit is 256"),
        ([[0, 1], [0, 1]], (1, 2), "same image"),
    ],
)
def test_invalid_input_is_rejected(images, shape, message):
    with pytest.raises(ValueError, match=message):
        interactive.rebuild_images(images, shape)
