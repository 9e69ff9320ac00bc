"""Moving colours between pictures (Gatys, Bethge, Hertzmann and Shechtman, 2016). Pictures are RGB."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

SPREAD_FLOOR = 5.0
"""In 8-bit levels. Without it a grey or flat picture would be stretched without end."""


def match_colours(picture: Image.Image, model: Image.Image) -> Image.Image:
    """`picture` under the affine map that gives it the mean and the covariance of `model`'s colours."""
    (mean, spread), (model_mean, model_spread) = _moments(picture), _moments(model)
    matrix = model_spread @ np.linalg.inv(spread)
    return picture.convert("RGB", tuple(np.column_stack([matrix, model_mean - matrix @ mean]).flat))


def with_hues_of(picture: Image.Image, model: Image.Image) -> Image.Image:
    """The brightness of `picture` with the colours of `model`, which has the same size."""
    return Image.merge("YCbCr", [picture.convert("L"), *model.convert("YCbCr").split()[1:]]).convert("RGB")


def _moments(picture: Image.Image) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The mean colour, and the square root of the colours' covariance."""
    colours = np.asarray(picture.resize((128, 128), Image.Resampling.NEAREST), np.float64).reshape(-1, 3)
    variances, axes = np.linalg.eigh(np.cov(colours.T))
    return colours.mean(0), axes * np.sqrt(variances + SPREAD_FLOOR**2) @ axes.T
