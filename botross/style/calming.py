"""Smoothing a sky or a lake whose counterpart in the style is blended smooth.

A short descent leaves faint hatching everywhere. Brushwork hides it, but a smooth sky does not.
"""

from collections.abc import Iterable

import cv2
import numpy as np
import torch
from PIL import Image

from botross.core.vgg import resize_to_area
from botross.style.regions import SKY, WATER, at_size, source_region

AREA = 512 * 384
SMOOTH, ROUGH = 1.5, 3.0
"""The mean difference from a blurred copy, in 8-bit levels, of a region that is smoothed in full and not at all."""
EDGE_LEVELS = 22
"""Differences well under this are smoothed away, and edges well over it stay."""


def calm_map(regions: torch.Tensor, styles: Iterable[tuple[Image.Image, float, torch.Tensor | None]]) -> torch.Tensor:
    """(1, h, w): how far to smooth each place of the photo. `styles` are pictures with their shares and regions."""
    calm = torch.zeros_like(regions[:1])
    for style, share, style_regions in styles:
        grey = np.asarray(resize_to_area(style, AREA).convert("L"), np.float32)
        detail = torch.from_numpy(np.abs(grey - cv2.GaussianBlur(grey, (0, 0), 1.5)))
        for region in (SKY, WATER):
            if style_regions is not None and (source := source_region(region, style_regions)) is not None:
                part = at_size(style_regions[source, None], grey.shape) ** 4
                roughness = (part * detail).sum() / part.sum()
                calm += share * ((ROUGH - roughness) / (ROUGH - SMOOTH)).clamp(0, 1) * regions[region]
    return calm


def calmed(picture: Image.Image, calm: torch.Tensor) -> Image.Image:
    """`picture` with an edge-keeping blur where `calm` says. A large one is blurred as if it had the usual size."""
    small = np.asarray(picture if picture.width * picture.height < 1.5 * AREA else resize_to_area(picture, AREA))
    for _ in range(2):
        small = cv2.bilateralFilter(small, 7, EDGE_LEVELS, 2.5)
    smooth = Image.fromarray(small).resize(picture.size, Image.Resampling.BICUBIC)
    mask = Image.fromarray(calm[0].mul(255).clamp(0, 255).byte().numpy())
    return Image.composite(smooth, picture, mask.resize(picture.size, Image.Resampling.BILINEAR))
