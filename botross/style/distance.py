"""How far apart two styles are."""

import torch

from botross.core.images import ImageSource, load_image
from botross.core.runtime import best_device, to_tensor
from botross.core.vgg import Features, gram, load_vgg, resize_to_area

SIDE = 224


def style_distance(a: ImageSource, b: ImageSource, *, device: torch.device | str | None = None) -> float:
    """From 0 for the same style to at most 1: the relative difference of the Gram matrices, averaged over layers.

    Both pictures are first brought to one area, so their sizes do not matter.
    """
    first, second = (_grams(source, device or best_device()) for source in (a, b))
    gaps = [
        (one - two).norm() / one.norm().hypot(two.norm())
        for one, two in zip(first.values(), second.values(), strict=True)
    ]
    return torch.stack(gaps).mean().item()


def _grams(source: ImageSource, device: torch.device | str) -> Features:
    pixels = to_tensor(resize_to_area(load_image(source, max_side=4 * SIDE), SIDE**2))
    return {name: gram(values) for name, values in load_vgg(device)(pixels.to(device)).items()}
