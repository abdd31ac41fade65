"""A moving figure of small images, rebuilt from their leading components."""

from typing import Any

import numpy as np

from pcalib import pca
from pcalib.core.validation import validate_count, validate_table
from pcalib.interactive.display import MovingFigure

# The page stores one loading for each pixel and component, so both are limited.
MAX_PIXEL_COUNT = 256
MAX_COMPONENT_COUNT = 64
MAX_IMAGE_COUNT = 10


def rebuild_images(Y: Any, shape: tuple[int, int]) -> MovingFigure:
    """Slide the number of components q, and compare images with 1ȳᵀ + F_q V_qᵀ.

    The smallest entry of Y is drawn as the background and the largest as full ink.
    Rebuilt pixels outside that range are drawn at its ends.

    Parameters
    ----------
    Y : array or DataFrame, n x p
        One image in each row, its pixels listed row by row. The first 10 are drawn;
        the components use them all. The slider reaches at most 64 components.
    shape : (int, int)
        The height and width of an image, with at most 256 pixels in all.

    Examples
    --------
    >>> rebuild_images([[0, 1, 1, 0], [1, 0, 0, 1], [1, 1, 0, 0]], shape=(2, 2))
    <Interactive figure: images rebuilt from q components>
    """
    if not isinstance(shape, tuple | list) or len(shape) != 2:
        raise ValueError(f"shape must be a pair (height, width), not {shape!r}")
    height, width = (validate_count(side, "each side", 1, np.inf) for side in shape)
    pixel_count = height * width
    if pixel_count > MAX_PIXEL_COUNT:
        raise ValueError(
            f"shape {shape} has {pixel_count} pixels; the limit is {MAX_PIXEL_COUNT}"
        )
    values = validate_table(Y).values
    if values.shape[1] != pixel_count:
        raise ValueError(
            f"shape {shape} needs {pixel_count} columns, but Y has {values.shape[1]}"
        )
    if not np.ptp(values, axis=0).any():
        raise ValueError("every row of Y is the same image, so it has no components")

    ink = (values - values.min()) / np.ptp(values)
    fit = pca(ink, min(len(ink) - 1, pixel_count, MAX_COMPONENT_COUNT))
    # Four decimals keep the error of a rebuilt pixel far below one shade, 1/16.
    data = {
        "shape": [height, width],
        "images": ink[:MAX_IMAGE_COUNT].round(4).tolist(),
        "mean": fit.mean.round(4).tolist(),
        "scores": fit.scores[:MAX_IMAGE_COUNT].round(4).tolist(),
        "loadings": fit.directions.round(4).tolist(),
        "explained": [0, *fit.explained.cumsum().tolist()],
    }
    return MovingFigure("images rebuilt from q components", "images.js", data)
