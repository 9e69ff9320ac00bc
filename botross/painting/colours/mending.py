"""Mending the colours of scanned landscapes. It is done once, to the palettes that a model carries."""

import colorsys
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from botross.painting.colours.layouts import LAYOUT_BANDS, Layout
from botross.painting.colours.palettes import LUMA, Palette

_EXPOSURES = (0.32, 0.62)  # a picture's mean lightness
_GRASS_HUES = (0.14, 0.7)  # from ochre to the violet of dusk
_WORST_FLAW = 0.14  # a palette that mending moves further is dropped


def mended_bank(names: Sequence[str], palettes: Palette, layouts: Layout) -> tuple[Palette, Layout]:
    """The palettes that can be mended, and their layouts."""
    totals = layouts.sum(0) + 1e-6
    heights = totals @ ((np.arange(LAYOUT_BANDS) + 0.5) / LAYOUT_BANDS) / totals.sum(1)  # where each brush usually is
    mended = np.stack([_mended(names, *each, heights[:, None]) for each in zip(palettes, layouts, strict=True)])
    flaws = np.sqrt(np.square(mended - palettes).mean((1, 2, 3)))
    usable = flaws <= max(_WORST_FLAW, flaws.min())
    return mended[usable], layouts[usable]


def _mended(names: Sequence[str], palette: Palette, layout: Layout, heights: NDArray[np.float64]) -> Palette:
    """`palette` with no bleached or murky scan, black blot, red grass, green sky, or trees as pale as the sky."""
    lightness = (palette[:, 0] * (1 - heights) + palette[:, 1] * heights) @ LUMA
    exposure = np.clip(np.average(lightness, weights=layout.sum(1) + 1e-6), 0.02, 0.98)
    gain = exposure.clip(*_EXPOSURES) / exposure
    palette, light = palette * gain, dict(zip(names, lightness * gain, strict=True))
    sky = np.clip(light.get("sky", 0.6), 0.42, 0.82)
    darkest = {"sky": sky, "pine": 0.11, "trunk": 0.11, "rock": 0.21, "grass": 0.2, "cabin": 0.27}
    palest = {"sky": sky, "snow": 0.9, "cloud": 0.9} | dict.fromkeys(("tree", "pine", "leafy"), sky - 0.12)
    for name, ends in zip(names, palette, strict=True):
        ends *= min(palest.get(name, 0.74) / (light[name] + 1e-6), 1)
        ends += max(darkest.get(name, 0.14) - light[name], 0)
        if name == "sky":
            ends[:, 1] = np.minimum(ends[:, 1], np.maximum(0.96 * ends[:, 0], ends[:, 2]))
        if name == "grass":
            ends[:] = [_grassy(colour) for colour in ends.clip(0, 1)]
    return palette.clip(0, 1).astype(np.float32)


def _grassy(colour: NDArray[np.float32]) -> NDArray[np.float32]:
    """`colour`, or if it is red or purple the nearest hue of grass, at the same lightness."""
    hue, saturation, value = colorsys.rgb_to_hsv(*colour)
    turned = np.array(colorsys.hsv_to_rgb(np.clip(hue - (hue > 0.85), *_GRASS_HUES), saturation, value), np.float32)
    return turned * float(colour @ LUMA / (turned @ LUMA + 1e-6))
