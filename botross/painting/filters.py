"""Fixed filters for (N, 3, H, W) pictures."""

import torch
from torch.nn import functional


def softened(pixels: torch.Tensor, amount: torch.Tensor | float) -> torch.Tensor:
    """An `amount` of 1 is a 3 x 3 blur; below 0 it sharpens."""
    return pixels + amount * (functional.avg_pool2d(pixels, 3, 1, 1, count_include_pad=False) - pixels)


def without_grid(pixels: torch.Tensor) -> torch.Tensor:
    """Takes out any steady pattern that repeats every two pixels, as a pixel shuffle leaves. The sides are even."""
    blocks = functional.interpolate(pixels, scale_factor=0.5, mode="bilinear")
    residue = functional.pixel_unshuffle(pixels - functional.interpolate(blocks, scale_factor=2, mode="bilinear"), 2)
    steady = functional.avg_pool2d(residue, 7, 1, 3, count_include_pad=False).unflatten(1, (3, 4))
    return pixels - functional.pixel_shuffle((steady - steady.mean(2, keepdim=True)).flatten(1, 2), 2)


def halved(pixels: torch.Tensor) -> torch.Tensor:
    """Shrunk with Lanczos's filter, which `interpolate` lacks."""
    places = (torch.arange(12, device=pixels.device) - 5.5) / 2
    taps = places.sinc() * (places / 3).sinc()
    across = (taps / taps.sum()).expand(3, 1, 1, 12)
    narrow = functional.conv2d(functional.pad(pixels, [5] * 4, mode="replicate"), across, stride=(1, 2), groups=3)
    return functional.conv2d(narrow, across.mT, stride=(2, 1), groups=3)


def with_coarse_part(large: torch.Tensor, small: torch.Tensor) -> torch.Tensor:
    """`large`, changed so that it shrinks to about `small`, which is half its size."""
    return large - functional.interpolate(halved(large) - small, scale_factor=2, mode="bicubic")
