"""Moving colours between pictures (Gatys, Bethge, Hertzmann and Shechtman, 2016). Pictures are RGB."""

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image

from botross.core.runtime import to_tensor
from botross.style.regions import at_size, source_region

SAMPLES = (128, 128)
SPREAD_FLOOR = 5.0
"""In 8-bit levels. Without it a grey or flat picture would be stretched without end."""
FAINT = 0.05
"""A region that is nowhere more likely than this is not worth a match of its own."""
OTHER_COLOUR = 0.55
"""In a landscape, how far buildings and people move towards the style's colours."""


def match_colours(
    picture: Image.Image, model: Image.Image, part: torch.Tensor | None = None, model_part: torch.Tensor | None = None
) -> Image.Image:
    """`picture` under the affine map that gives it the mean and the covariance of `model`'s colours.

    `part` and `model_part` are maps, of any size, of how much each place counts.
    """
    (mean, spread), (model_mean, model_spread) = _moments(picture, part), _moments(model, model_part)
    matrix = model_spread @ np.linalg.inv(spread)
    return picture.convert("RGB", tuple(np.column_stack([matrix, model_mean - matrix @ mean]).flat))


def recoloured(
    photo: Image.Image, style: Image.Image, regions: torch.Tensor | None, style_regions: torch.Tensor | None
) -> torch.Tensor:
    """The photo's pixels in the style's colours; with `regions`, each in the colours of its counterpart."""
    whole = to_tensor(match_colours(photo, style))
    if regions is None:
        return whole
    other, result = to_tensor(photo).lerp(whole, OTHER_COLOUR), torch.zeros_like(whole)
    for region, part in enumerate(regions):
        source = source_region(region, style_regions)
        if style_regions is None or source is None or part.max() < FAINT:
            pixels = other
        else:
            pixels = to_tensor(match_colours(photo, style, part**2, style_regions[source] ** 2))
        result.addcmul_(pixels, at_size(part[None], whole.shape[2:]))
    return result


def with_hues_of(picture: Image.Image, model: Image.Image) -> Image.Image:
    """The brightness of `picture` with the colours of `model`, which has the same size."""
    return Image.merge("YCbCr", [picture.convert("L"), *model.convert("YCbCr").split()[1:]]).convert("RGB")


def _moments(picture: Image.Image, part: torch.Tensor | None) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The mean colour, and the square root of the colours' covariance."""
    colours = np.asarray(picture.resize(SAMPLES, Image.Resampling.NEAREST), np.float64).reshape(-1, 3)
    weights = None if part is None else at_size(part[None], SAMPLES).numpy().ravel() + 1e-6
    variances, axes = np.linalg.eigh(np.cov(colours.T, aweights=weights))
    return np.average(colours, 0, weights), axes * np.sqrt(variances + SPREAD_FLOOR**2) @ axes.T
